//! CommonMark with GitHub's tables, task lists, strikethrough and footnotes, and front matter.

mod context;
mod file;
mod front_matter;
mod layout;
mod lines;
mod read;
mod rows;
mod write;

pub(super) use context::Context;
pub(super) use file::{File, draft, draft_firmly, spelling_from};
pub(super) use front_matter::{opening, split_front_matter, trimmed};
pub(super) use lines::{
    Replacement, first_line, line_end, line_start, lines, newline_of, with_line_feeds,
};
pub use read::ParseError;
pub(super) use read::{parse_fragment, parse_overridden};
