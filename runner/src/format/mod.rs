//! Files to and from the tree.

mod diff;
mod document;
mod markdown;

pub use diff::unified_diff;
pub use document::{Document, Fragment, ReadError, Unwritable};
pub use markdown::ParseError;
