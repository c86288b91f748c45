//! Reading, finding and safely replacing files.

mod fence;
mod glob;
mod paths;
mod text;

pub use fence::Fence;
pub use glob::{FindError, Found, Glob, Ignored, is_ignored, is_markdown};
pub use paths::{RealPaths, joined, names_in, relative, resolve, shown, work_tree};
pub use text::{Draft, FileError, into_text, read_bytes, read_text, replace, without_bom};
