//! Files to and from the tree.

mod additions;
mod diff;
mod document;
mod file_type;
mod front_matter;
mod markdown;
mod plain_text;
mod save;
mod structured;

pub use additions::{AdditionError, Additions};
pub use diff::unified_diff;
pub use document::{Document, ReadError, Reading, Unwritable};
pub use file_type::{FileType, load_schema};
pub use front_matter::{FrontMatterError, unfenced, with_key};
pub use markdown::ParseError;
pub use save::SaveError;
