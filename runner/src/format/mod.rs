//! Files to and from the tree.

mod additions;
mod diff;
mod document;
mod markdown;

pub use additions::{AdditionError, Additions};
pub use diff::unified_diff;
pub use document::{Document, ReadError, Unwritable};
pub use markdown::ParseError;
