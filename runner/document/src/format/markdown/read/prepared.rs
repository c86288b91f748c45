//! The text that the parser is given, and the way back from its offsets.

use std::borrow::Cow;
use std::ops::Range;

use super::super::lines::{BLANK, line_end, line_start, with_line_feeds};

/// The parser reads some things differently with CRLF, a lone CR or no final line end, so it only
/// ever sees lines that end in a line feed.
pub(super) struct Prepared<'a> {
    pub text: Cow<'a, str>,
    /// The length of what was put before the text.
    preamble: usize,
    /// The offsets, past the preamble, of the line feeds that stand for CRLF.
    returns: Vec<usize>,
    /// Where the original stands in its file.
    original: Range<usize>,
}

impl<'a> Prepared<'a> {
    /// `footnotes` are defined elsewhere. The parser has a hook for such links, but not for these.
    pub(super) fn new(file: &'a str, from: usize, footnotes: &[String]) -> Self {
        let original = &file[from..];
        let mut text = with_line_feeds(original);
        let returns = match text {
            Cow::Borrowed(_) => Vec::new(),
            Cow::Owned(_) => {
                original.match_indices("\r\n").zip(0..).map(|((at, _), nth)| at - nth).collect()
            }
        };
        for range in tabs_after_fences(&text) {
            text.to_mut().replace_range(range.clone(), &" ".repeat(range.len()));
        }
        if !text.ends_with('\n') {
            text.to_mut().push('\n');
        }
        let mut preamble = 0;
        if !footnotes.is_empty() && text.contains("[^") {
            let stubs = footnotes.iter().flat_map(|label| ["[^", label, "]:\n\n"]);
            let stubs: String = stubs.chain(["***\n\n"]).collect();
            (preamble, text) = (stubs.len(), Cow::Owned(stubs + &text));
        }
        Self { text, preamble, returns, original: from..file.len() }
    }

    /// The same range in the file, unless it is in the preamble.
    #[inline]
    pub(super) fn in_file(&self, range: Range<usize>) -> Option<Range<usize>> {
        let Range { start, end } = self.original;
        if self.preamble == 0 && self.returns.is_empty() {
            return Some((start + range.start).min(end)..(start + range.end).min(end));
        }
        let offset = |offset: usize| {
            let offset = offset.checked_sub(self.preamble)?;
            let returns = self.returns.partition_point(|&at| at < offset);
            Some((self.original.start + offset + returns).min(self.original.end))
        };
        Some(offset(range.start)?..offset(range.end)?)
    }
}

/// The parser does not let a fence close if a tab follows it, as CommonMark and GitHub do.
fn tabs_after_fences(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(tab) = memchr::memchr(b'\t', &text.as_bytes()[at..]).map(|tab| at + tab) {
        at = line_end(text, tab);
        let line = &text[line_start(text, tab)..at];
        let (fence, tail) = (line.trim_matches(BLANK), &line[line.trim_end().len()..]);
        let is_fence =
            fence.len() >= 3 && ['`', '~'].iter().any(|&sign| fence.trim_matches(sign).is_empty());
        found.extend((is_fence && tail.contains('\t')).then_some(at - tail.len()..at));
    }
    found
}
