//! The text between blocks: from the end of one's last line to the start of the next one's first.
//! It holds line ends, blank lines and link definitions.

use super::super::lines::{BLANK, LINE_ENDS, first_line, is_blank, line_end};

/// The blank line of one container.
pub(super) struct Spacing<'a> {
    pub newline: &'a str,
    /// What a blank line holds here: the `>` of each quote around it.
    pub blank: &'a str,
}

impl Spacing<'_> {
    /// A gap between two blocks that begins and ends with a blank line.
    pub(super) fn separating(&self, gap: &str) -> String {
        self.ending_blank(&self.starting_blank(gap))
    }

    /// A gap that follows a block, with a blank line at its start.
    pub(super) fn starting_blank(&self, gap: &str) -> String {
        match first_line(gap).1.map(first_line) {
            Some((line, Some(_))) if is_blank(line) => gap.to_owned(),
            Some(_) => [self.newline, self.blank, gap].concat(),
            None => [self.newline, self.blank, self.newline].concat(),
        }
    }

    /// A gap that comes before a block, with a blank line after any definitions.
    pub(super) fn ending_blank(&self, gap: &str) -> String {
        let (content, mut rest) = split_blank_end(gap);
        let mut line_ends = 0;
        while let Some(after) = first_line(rest).1 {
            (line_ends, rest) = (line_ends + 1, after);
        }
        if content.is_empty() || line_ends >= 2 {
            return gap.to_owned();
        }
        [content, self.newline, self.blank, self.newline].concat()
    }
}

/// Splits a gap at the end of its last definition.
fn split_blank_end(gap: &str) -> (&str, &str) {
    match gap.trim_end_matches(BLANK).len() {
        0 => ("", gap),
        end => gap.split_at(line_end(gap, end)),
    }
}

/// The one gap that is left of two when the block between them goes.
pub(super) fn joined(before: &str, after: &str) -> String {
    [split_blank_end(before).0, after].concat()
}

/// The same, when that block was the first.
pub(super) fn joined_at_start(before: &str, after: &str) -> String {
    let blank = after.len() - after.trim_start_matches(BLANK).len();
    let content = after[..blank].rfind(LINE_ENDS).map_or(0, |at| at + 1);
    [before, if is_blank(after) { "" } else { &after[content..] }].concat()
}

/// Takes a container's prefix off a line that may spell it with less white space.
pub(super) fn without_prefix<'a>(line: &'a str, prefix: &str) -> &'a str {
    prefix.chars().fold(line, |rest, c| match c {
        '>' => rest.trim_start_matches(' ').strip_prefix('>').unwrap_or(rest),
        _ => rest.strip_prefix([' ', '\t']).unwrap_or(rest),
    })
}

/// Puts `prefix` before each line but the first, and ends the lines with `newline`.
pub(super) fn indented(text: String, prefix: &str, newline: &str) -> String {
    if prefix.is_empty() && newline == "\n" || !text.contains('\n') {
        return text;
    }
    let mut lines = text.split('\n');
    let mut result = lines.next().unwrap_or_default().to_owned();
    for line in lines {
        result.extend([newline, if line.is_empty() { prefix.trim_end() } else { prefix }, line]);
    }
    result
}
