//! The document tree and what can be asked of it. No I/O.

mod align;
mod change;
mod digest;
mod from_json;
mod heading;
mod inline;
mod json;
mod marks;
mod node;
mod schema;
mod source;
mod target;

pub use align::{Hunk, Pairing, align, differences, split_words, text_hunks};
pub use change::{Change, Splice};
pub use digest::Digest;
pub use from_json::{JsonError, JsonReader};
pub use heading::{HeadingMatcher, HeadingText, section_end};
pub use inline::{Inline, OBJECT, Piece};
pub use marks::{Mark, MarkType, Marks};
pub use node::{Attrs, Block, Content, MOST_DEPTH, Node, NodeType, Path};
pub use schema::{AttrSpec, Child, Schema, SpecError, Violation};
pub use source::{Position, Segment, Source, SourceMap, Span};
pub use target::{Miss, NodeQuery, Place, Target, TextMatch};
