//! One way in which a document falls short of a requirement.

use std::ops::Range;

use docmuster_document::model::{Path, Position};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One way in which a document falls short of a requirement.
///
/// It is serialised as the JSON report shows it, which leaves out the end of its range, its fix and
/// what only a baseline or the terminal needs.
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "typescript",
    derive(ts_rs::TS),
    ts(as = "crate::views::FindingView<'static>")
)]
pub struct Finding {
    /// What is wrong, for a person to read.
    pub message: String,
    /// The sidecar, if the finding is there and not in the document.
    pub file: Option<String>,
    /// The block, by its index at each level of the tree. Empty for the whole document.
    pub path: Path,
    /// Where it is within that block.
    pub spot: Spot,
    /// Where it is in the input file, so absent for text that a bot wrote.
    pub range: Option<SourceRange>,
    /// The line on which its range starts.
    pub excerpt: Option<Excerpt>,
    /// What the requirement asks for, or null.
    pub expected: Value,
    /// What the document has instead, or null.
    pub actual: Value,
    /// A change to the input file that would mend it. No requirement offers one yet.
    pub fix: Option<Box<Fix>>,
    /// What a baseline knows it by. It says nothing of where the finding is.
    pub identity: String,
    /// How many identical findings a baseline counts it as.
    pub weight: usize,
}

/// A stretch of an input file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceRange {
    /// Its first character.
    pub start: Position,
    /// Just past its last character. Absent if the requirement knows only the start, and in a
    /// finding that was read back from a report or the journal.
    pub end: Option<Position>,
}

/// A replacement for a part of the file that a finding is in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// The bytes to replace, in the file as it was read.
    pub bytes: Range<usize>,
    /// What takes their place.
    pub replacement: String,
    /// Whether it is sure to keep the author's meaning. If not, a person has to confirm it.
    pub is_safe: bool,
}

/// Where a finding is, more closely than its path says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spot {
    /// The block as a whole.
    #[default]
    Block,
    /// From this byte of the block's text.
    Text(usize),
    /// The document's front matter.
    Metadata,
}

/// The source around a finding, for people to read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Excerpt {
    /// Its line, up to the finding.
    pub before: String,
    /// Its line, from the finding on.
    pub from: String,
}

impl Finding {
    /// Where it starts in the input file.
    pub fn start(&self) -> Option<Position> {
        self.range.map(|range| range.start)
    }
}

impl Excerpt {
    /// Takes a line up to the finding and from it on, and cuts each if it is long.
    pub fn new(before: &str, from: &str) -> Self {
        let before = match before.char_indices().nth_back(40) {
            Some((at, cut)) => format!("…{}", &before[at + cut.len_utf8()..]),
            None => before.to_owned(),
        };
        let from = from
            .char_indices()
            .nth(60)
            .map_or_else(|| from.to_owned(), |(at, _)| format!("{}…", &from[..at]));
        Self { before, from }
    }
}
