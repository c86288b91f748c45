//! Places in the text that a tree was read from.

use std::ops::Range;
use std::sync::OnceLock;

use smallvec::SmallVec;

/// A range of bytes. Files are limited to a size that 32 bits can address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

/// A stretch of a block's text and the source that spells it.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub text: Span,
    pub source: Span,
    /// The two have the same bytes, so the stretch can be cut anywhere.
    pub literal: bool,
}

/// Where a text block's characters stand in the source. Those that a bot wrote stand nowhere.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    /// All of the inline content, the markup at its edges included.
    pub extent: Option<Span>,
    pub segments: SmallVec<[Segment; 1]>,
    /// For a bot's text, the Markdown that it typed, with its line breaks and escapes.
    pub typed: Option<Box<str>>,
}

impl SourceMap {
    fn segment_at(&self, offset: usize) -> Option<&Segment> {
        let index = self.segments.partition_point(|segment| segment.text.end() <= offset);
        self.segments.get(index).filter(|segment| segment.text.start() <= offset)
    }

    /// Where the source of the character at `offset` starts, if it can be cut there.
    pub fn before(&self, offset: usize) -> Option<usize> {
        let segment = self.segment_at(offset)?;
        let into = offset - segment.text.start();
        (segment.literal || into == 0).then(|| segment.source.start() + into)
    }

    /// Where the source of the character that ends at `offset` ends, if it can be cut there.
    pub fn after(&self, offset: usize) -> Option<usize> {
        let segment = self.segment_at(offset.checked_sub(1)?)?;
        let short = segment.text.end() - offset;
        (segment.literal || short == 0).then(|| segment.source.end() - short)
    }

    pub fn is_literal(&self, offset: usize) -> bool {
        self.segment_at(offset).is_some_and(|segment| segment.literal)
    }

    /// The place to show a person for the character at `offset`.
    pub fn locate(&self, offset: usize) -> Option<usize> {
        self.before(offset).or_else(|| Some(self.segment_at(offset)?.source.start()))
    }

    /// Adds what `other` knows about its text in `range`, which now starts at `at`.
    pub(super) fn copy(&mut self, other: &Self, range: Range<usize>, at: usize) {
        let first = other.segments.partition_point(|segment| segment.text.end() <= range.start);
        for segment in other.segments[first..].iter().take_while(|s| s.text.start() < range.end) {
            let (start, end) =
                (segment.text.start().max(range.start), segment.text.end().min(range.end));
            let from = segment.source.start() + (start - segment.text.start());
            self.segments.push(Segment {
                text: (start - range.start + at..end - range.start + at).into(),
                source: if segment.literal {
                    (from..from + end - start).into()
                } else {
                    segment.source
                },
                literal: segment.literal,
            });
        }
    }
}

/// Both count from 1, and the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// The text of an input file.
#[derive(Debug)]
pub struct Source {
    text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn new(text: String) -> Self {
        Self { text, line_starts: OnceLock::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The position of a byte, and its line up to it and from it on.
    pub fn locate(&self, offset: usize) -> (Position, &str, &str) {
        let starts = self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
                .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            let first = self.text.len() - crate::files::without_bom(&self.text).len();
            std::iter::once(first).chain(ends.map(|at| at + 1)).map(|at| at as u32).collect()
        });
        let line = starts.partition_point(|&start| start as usize <= offset).max(1);
        let start = starts[line - 1] as usize;
        let end = starts.get(line).map_or(self.text.len(), |&next| next as usize);
        let text = self.text[start..end].trim_end_matches(['\r', '\n']);
        let (before, from) = text.split_at(text.floor_char_boundary(offset.saturating_sub(start)));
        (Position { line, column: before.chars().count() + 1 }, before, from)
    }
}
