//! CommonMark with GitHub's tables, task lists, strikethrough and footnotes, and front matter.

mod context;
mod front_matter;
mod layout;
mod lines;
mod read;
mod write;

pub(super) use context::Context;
pub(super) use front_matter::split_front_matter;
pub(super) use layout::Layout;
pub(super) use lines::{lines, with_line_feeds};
pub use read::ParseError;
pub(super) use read::{parse_document, parse_fragment, parse_replacement};
