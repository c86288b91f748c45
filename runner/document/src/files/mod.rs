//! Reading, finding, locking and safely replacing files.

mod draft;
mod fence;
mod git_index;
mod glob;
mod ignore_files;
mod lock;
mod paths;
mod stored_path;
mod text;
mod unread;

pub use draft::{Draft, create_folders, process_token, replace, sweep_drafts, sync_folder_of};
pub use fence::Fence;
pub use git_index::IndexError;
pub use glob::{FindError, Found, Glob, Ignored, is_markdown};
pub use ignore_files::is_ignored;
pub use lock::{HeldFiles, Lock, LockError};
pub use paths::{RealPaths, joined, names_in, portable_name, relative, resolve, shown, work_tree};
pub use stored_path::StoredPath;
pub use text::{FileError, into_text, read_bytes, read_text, without_bom};
pub use unread::other_document_extension;

pub use crate::os::create_private_folders;
