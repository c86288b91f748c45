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
    /// It is code that was indented, and not fenced.
    pub is_indented: bool,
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

    /// The source of a range of the text. It is empty if only its start stands in the source.
    pub fn locate_range(&self, range: Range<usize>) -> Option<Range<usize>> {
        let start = self.locate(range.start)?;
        let last_segment = range.clone().next_back().and_then(|last| self.segment_at(last));
        let end = last_segment.map(|last| self.after(range.end).unwrap_or(last.source.end()));
        Some(start..end.unwrap_or(start))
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

/// A place in a file, as a person counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
}

impl Position {
    /// Where a stretch of UTF-8 that starts here ends. It may cut a character or a CRLF.
    fn after(self, text: &[u8], range: Range<usize>) -> Self {
        let part = &text[range.clone()];
        let lone_returns = memchr::memchr_iter(b'\r', part)
            .filter(|at| text.get(range.start + at + 1) != Some(&b'\n'));
        let line = self.line + memchr::memchr_iter(b'\n', part).count() + lone_returns.count();
        let (column, rest) = memchr::memrchr2(b'\n', b'\r', part)
            .map_or((self.column, part), |at| (1, &part[at + 1..]));
        let starts_character = |byte: &&u8| *byte & 0xc0 != 0x80;
        Self { line, column: column + rest.iter().filter(starts_character).count() }
    }
}

/// No more than this is read to place a byte, however long its line.
const STRIDE: usize = 4096;
/// How much of a line is given on each side of a byte.
const NEAR: usize = 512;

/// The text of an input file.
#[derive(Debug)]
pub struct Source {
    text: String,
    /// The position of every [`STRIDE`]th byte after a byte-order mark.
    milestones: OnceLock<Vec<Position>>,
}

impl Source {
    pub fn new(text: String) -> Self {
        Self { text, milestones: OnceLock::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text without a byte-order mark, and the start in it of the character that holds a byte.
    fn character_at(&self, offset: usize) -> (&str, usize) {
        let text = crate::files::without_bom(&self.text);
        (text, text.floor_char_boundary(offset.saturating_sub(self.text.len() - text.len())))
    }

    /// The position of a byte.
    pub fn position(&self, offset: usize) -> Position {
        let (text, offset) = self.character_at(offset);
        let milestones = self.milestones.get_or_init(|| {
            let mut all = vec![Position { line: 1, column: 1 }];
            for end in (STRIDE..=text.len()).step_by(STRIDE) {
                all.push(all[all.len() - 1].after(text.as_bytes(), end - STRIDE..end));
            }
            all
        });
        let nth = offset / STRIDE;
        milestones[nth].after(text.as_bytes(), nth * STRIDE..offset)
    }

    /// The position of a byte, and the near part of its line up to it and from it on.
    pub fn locate(&self, offset: usize) -> (Position, &str, &str) {
        const LINE_ENDS: [char; 2] = ['\n', '\r'];
        let position = self.position(offset);
        let (text, offset) = self.character_at(offset);
        let before = &text[text.floor_char_boundary(offset.saturating_sub(NEAR))..offset];
        let from = &text[offset..text.floor_char_boundary(offset + NEAR)];
        (
            position,
            before.rsplit(LINE_ENDS).next().unwrap_or_default(),
            from.split(LINE_ENDS).next().unwrap_or_default(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_placed_alike_on_either_side_of_a_milestone() {
        for (mark, end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
            for padding in STRIDE - 3..STRIDE + 2 {
                let long = "é🙂".repeat(STRIDE);
                let head = format!("{mark}{}{end}{end}{long}", "a".repeat(padding));
                let source = Source::new(format!("{head}here{end}more"));
                let (position, before, from) = source.locate(head.len());
                assert_eq!(position, Position { line: 3, column: 2 * STRIDE + 1 });
                assert!(long.ends_with(before) && (NEAR..NEAR + 4).contains(&before.len()));
                assert_eq!(from, "here");
                assert_eq!(source.locate(0).0, Position { line: 1, column: 1 });
                assert_eq!(
                    source.locate(usize::MAX),
                    (Position { line: 4, column: 5 }, "more", "")
                );
            }
        }
    }
}
