//! Files to and from the tree.

mod additions;
mod changes;
mod definitions;
mod diff;
mod document;
mod emphasis;
mod file_type;
mod follow;
mod front_matter;
mod interface;
mod json_diff;
mod json_front_matter;
mod key_path;
mod markdown;
mod merge;
mod patch;
mod patching;
mod plain_text;
mod released;
mod respell;
mod save;
mod structured;
mod tidy;
mod yaml;
#[cfg(feature = "yjs")]
mod yjs;

pub use additions::{AdditionError, Additions};
pub use diff::{around_changes, unified_diff};
pub use document::{DEFAULT_FRAGMENT, Document, ReadError, Reading, Unwritable};
pub use file_type::{FileType, load_schema};
pub use front_matter::{FrontMatterError, unfenced, with_key};
pub use json_diff::json_diff;
pub use markdown::ParseError;
pub use patch::{Patch, PlacedPatch, Swap};
pub use save::SaveError;

pub use crate::model::{Conflict, Overlap};
