//! The document tree and what can be asked of it. No I/O.

mod align;
mod change;
mod digest;
mod from_json;
mod heading;
mod inline;
mod json;
mod likeness;
mod marks;
mod merge;
mod node;
mod schema;
mod source;
mod target;
mod toward;

pub use align::{Hunk, Pairing, align, align_by_words, differences, split_words, text_hunks};
pub use change::{Change, Splice};
pub use digest::Digest;
pub use from_json::{JsonError, JsonReader};
pub use heading::{HeadingMatcher, HeadingText, section_end};
pub use inline::{Inline, OBJECT, Piece};
pub(crate) use likeness::{counterparts, matches};
pub use marks::{Mark, MarkType, Marks};
pub(crate) use merge::{Clash, Sides, merge, merge_spelling};
pub use merge::{Conflict, Overlap};
pub use node::{Attrs, Block, Content, MOST_DEPTH, Node, NodeType, Path, footnote_labels};
pub use schema::{AttrSpec, Child, Schema, SpecError, Violation};
pub use source::{Position, Segment, Source, SourceMap, Span};
pub use target::{Miss, NodeQuery, Place, Target, TextMatch};
