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

const STRIDE: usize = 4096;

/// The text of an input file.
#[derive(Debug)]
pub struct Source {
    text: String,
    /// For each [`STRIDE`] bytes, how many lines end before them.
    lines_before: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(text: String) -> Self {
        Self { text, lines_before: OnceLock::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn line_ends(&self, range: Range<usize>) -> usize {
        let (bytes, part) = (self.text.as_bytes(), &self.text.as_bytes()[range.clone()]);
        let lone_returns = memchr::memchr_iter(b'\r', part)
            .filter(|at| bytes.get(range.start + at + 1) != Some(&b'\n'));
        memchr::memchr_iter(b'\n', part).count() + lone_returns.count()
    }

    /// The position of a byte, and its line up to it and from it on.
    pub fn locate(&self, offset: usize) -> (Position, &str, &str) {
        let (bytes, offset) = (self.text.as_bytes(), offset.min(self.text.len()));
        let first = self.text.len() - crate::files::without_bom(&self.text).len();
        let start = memchr::memrchr2(b'\n', b'\r', &bytes[..offset]).map_or(first, |at| at + 1);
        let end = memchr::memchr2(b'\n', b'\r', &bytes[start..])
            .map_or(bytes.len(), |length| start + length);
        let earlier = self.lines_before.get_or_init(|| {
            let count = |lines: &mut usize, at| {
                Some(std::mem::replace(
                    lines,
                    *lines + self.line_ends(at..(at + STRIDE).min(bytes.len())),
                ))
            };
            (0..=bytes.len()).step_by(STRIDE).scan(0, count).collect()
        });
        let line = 1 + earlier[start / STRIDE] + self.line_ends(start / STRIDE * STRIDE..start);
        let text = &self.text[start..end];
        let (before, from) = text.split_at(text.floor_char_boundary(offset.saturating_sub(start)));
        (Position { line, column: before.chars().count() + 1 }, before, from)
    }
}
