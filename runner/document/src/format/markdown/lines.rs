//! Lines, which end in LF, CRLF or a lone CR.

use std::borrow::Cow;
use std::ops::Range;

pub(super) const LINE_ENDS: [char; 2] = ['\n', '\r'];

pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset]).map_or(0, |at| at + 1)
}

/// The offset of the next line end, or of the end of the text.
pub(crate) fn line_end(text: &str, offset: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[offset..]).map_or(text.len(), |at| offset + at)
}

/// The first line, and what follows its end if it has one.
pub(crate) fn first_line(text: &str) -> (&str, Option<&str>) {
    let (line, rest) = text.split_at(line_end(text, 0));
    (line, rest.strip_prefix("\r\n").or_else(|| rest.get(1..)))
}

/// Each line without its end.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let (line, after) = first_line(rest.filter(|rest| !rest.is_empty())?);
        rest = after;
        Some(line)
    })
}

pub(super) fn without_line_end(text: &str) -> &str {
    text.strip_suffix("\r\n").or_else(|| text.strip_suffix(LINE_ENDS)).unwrap_or(text)
}

pub(crate) fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

/// The line end that the text uses first.
pub(crate) fn newline_of(text: &str) -> &'static str {
    match text.as_bytes()[line_end(text, 0)..] {
        [b'\r', b'\n', ..] => "\r\n",
        [b'\r', ..] => "\r",
        _ => "\n",
    }
}

/// What a blank line may hold, in a quote too.
pub(super) const BLANK: [char; 5] = [' ', '\t', '>', '\n', '\r'];

pub(super) fn is_blank(text: &str) -> bool {
    text.trim_start_matches(BLANK).is_empty()
}

/// Text for a range of a buffer.
pub(crate) type Replacement = (Range<usize>, String);

/// The text of `range`, with replacements that lie inside it and are in order.
pub(super) fn replaced(
    buffer: &str,
    range: Range<usize>,
    replacements: &[Replacement],
) -> Option<String> {
    let mut text = String::with_capacity(range.len() + 16);
    let mut at = range.start;
    for (range, with) in replacements {
        text.extend([buffer.get(at..range.start)?, with]);
        at = range.end;
    }
    text.push_str(buffer.get(at..range.end)?);
    Some(text)
}
