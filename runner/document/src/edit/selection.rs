//! A place in a document that a bot has pointed at.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::model::{Inline, Node, NodeType, Path};

/// Some text within one block, as `inspect` reports it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub path: Path,
    #[serde(rename = "type")]
    pub kind: String,
    /// In characters of the block's text, from 0.
    pub start: usize,
    pub end: usize,
    pub text: String,
    /// Those that all of it has.
    pub marks: Vec<serde_json::Value>,
}

impl Selection {
    /// `range` is bytes of the text of `block`.
    pub fn new(path: Path, block: &Node, range: Range<usize>) -> Self {
        let text = block.inline().map_or("", Inline::text);
        let mut pieces =
            block.inline().into_iter().flat_map(|inline| inline.pieces_in(range.clone()));
        let mut marks =
            pieces.next().map(|piece| piece.marks.as_slice().to_vec()).unwrap_or_default();
        pieces.for_each(|piece| marks.retain(|mark| piece.marks.as_slice().contains(mark)));
        let start = text[..range.start].chars().count();
        let (text, kind) = (text[range].to_owned(), block.kind.to_string());
        let marks = marks.iter().map(|mark| serde_json::json!(mark)).collect();
        Self { path, kind, start, end: start + text.chars().count(), text, marks }
    }

    /// The whole document, whose root is of this kind.
    pub fn of_all(kind: NodeType) -> Self {
        Self {
            path: Vec::new(),
            kind: kind.to_string(),
            start: 0,
            end: 0,
            text: String::new(),
            marks: Default::default(),
        }
    }
}
