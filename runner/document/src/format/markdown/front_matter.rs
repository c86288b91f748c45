//! Where front matter begins and ends.
//!
//! Between `---` or `+++` lines that start the file, it may hold anything. Every other form could
//! also be ordinary Markdown, such as a rule above a heading, so it has to hold keys.

use super::lines::{LINE_ENDS, first_line, line_end, line_start, lines, with_line_feeds};
use crate::input::Syntax;

/// The front matter that `text` starts with, and the offset of what follows it. The front matter
/// has its fences, the blank lines before it, and a line feed after each line.
pub(crate) fn split_front_matter(text: &str) -> (Option<String>, usize) {
    let (start, syntax) = opening(text);
    let end = match syntax {
        Syntax::Json => end_of_object(text, start),
        Syntax::Yaml | Syntax::Toml => end_of_fenced(text, start),
    };
    let Some(end) = end else { return (None, 0) };
    let body = text.len() - first_line(&text[end..]).1.map_or(0, str::len);
    (Some(format!("{}\n", with_line_feeds(&text[..end]))), body)
}

/// Where the first line that is not blank starts, and the syntax of front matter that opens so.
pub(crate) fn opening(text: &str) -> (usize, Syntax) {
    let content = text.trim_start_matches([' ', '\t', '\n', '\r']);
    let syntax = match content.as_bytes().first() {
        Some(b'{') => Syntax::Json,
        Some(b'+') => Syntax::Toml,
        _ => Syntax::Yaml,
    };
    (line_start(text, text.len() - content.len()), syntax)
}

/// A line without the white space at its end.
pub(crate) fn trimmed(line: &str) -> &str {
    line.trim_end_matches([' ', '\t'])
}

/// The end of the line that closes the fence at `start`.
fn end_of_fenced(text: &str, start: usize) -> Option<usize> {
    let (fence, rest) = first_line(&text[start..]);
    let fence = trimmed(fence);
    if !matches!(fence, "---" | "+++") {
        return None;
    }
    let inner_start = text.len() - rest?.len();
    let mut may_end_in_dots = fence == "---";
    let mut at = inner_start;
    loop {
        let (line, rest) = first_line(&text[at..]);
        let inner = &text[inner_start..at];
        if trimmed(line) == fence {
            let is_certain = start == 0 || fence == "+++";
            return (is_certain || holds_keys(inner, Syntax::Yaml)).then_some(at + line.len());
        }
        if may_end_in_dots && trimmed(line) == "..." {
            may_end_in_dots = false;
            if holds_keys(inner, Syntax::Yaml) {
                // Generators that do not know the dots take a fence straight after them.
                let fenced = rest.filter(|rest| trimmed(first_line(rest).0) == fence);
                return Some(line_end(text, fenced.map_or(at, |rest| text.len() - rest.len())));
            }
        }
        at = text.len() - rest?.len();
    }
}

/// The end of the line that closes the JSON object at `start`, which has its lines to itself.
fn end_of_object(text: &str, start: usize) -> Option<usize> {
    // This leaves out shortcodes, Liquid tags and attribute lists.
    if !text[start..].strip_prefix('{')?.trim_ascii_start().starts_with(['"', '}']) {
        return None;
    }
    let end = start + balanced_length(&text[start..])?;
    let is_alone = trimmed(first_line(&text[end..]).0).is_empty();
    (is_alone && holds_keys(&text[start..end], Syntax::Json)).then(|| line_end(text, end))
}

/// How far it is to just past the brace that matches the first.
fn balanced_length(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let mut is_in_string = false;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' if is_in_string => _ = bytes.next(),
            b'"' => is_in_string = !is_in_string,
            // A missing quote spoils only its own line.
            b'\n' | b'\r' => is_in_string = false,
            b'{' if !is_in_string => depth += 1,
            b'}' if !is_in_string && depth == 1 => return Some(at + 1),
            b'}' if !is_in_string => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Whether a text is meant as keys with values. One with a mistake has to count too, or the
/// mistake would go unreported.
fn holds_keys(inner: &str, syntax: Syntax) -> bool {
    let is_blank = |line: &str| trimmed(line).is_empty();
    let keys = if syntax == Syntax::Json { inner[1..].trim_ascii_start() } else { inner };
    if matches!(keys, "" | "}") || starts_with_key(keys) && !lines(inner).any(is_blank) {
        return true;
    }
    let is_between_rules =
        lines(inner).next().is_some_and(is_blank) && lines(inner).last().is_some_and(is_blank);
    !is_between_rules
        && syntax.parse(&with_line_feeds(inner)).is_ok_and(|root| !root.entries().is_empty())
}

fn starts_with_key(text: &str) -> bool {
    let line = first_line(text).0;
    if let Some(quoted) = line.strip_prefix('"') {
        return quoted.split_once('"').is_some_and(|(_, rest)| rest.trim_start().starts_with(':'));
    }
    line.split_once(':').is_some_and(|(key, value)| {
        key.starts_with(char::is_alphanumeric)
            && !key.contains(char::is_whitespace)
            && (value.is_empty() || value.starts_with([' ', '\t']))
    })
}

/// New front matter in which each line that stays ends as it did, since a file may mix line ends.
pub(super) fn with_old_line_ends(text: &str, old: &str, newline: &str) -> String {
    let mut old: Vec<&str> = old.split_inclusive('\n').collect();
    let ended = |line: &str| {
        let is_same = |was: &&str| {
            was.ends_with('\n') && Some(was.trim_end_matches(LINE_ENDS)) == line.strip_suffix('\n')
        };
        match old.iter().position(is_same) {
            Some(index) => old.remove(index).to_owned(),
            None => line.replace('\n', newline),
        }
    };
    let mixed: String = text.split_inclusive('\n').map(ended).collect();
    // A lone carriage return and a line feed after it would be one line end.
    if with_line_feeds(&mixed) == text { mixed } else { text.replace('\n', newline) }
}
