//! Keeps users' text from acting on a terminal.

use std::fmt::{self, Write};

/// Characters that move the cursor, start an escape sequence or reorder what is shown.
fn is_active(c: char) -> bool {
    c.is_control() && c != '\t'
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
}

/// Shows text on one line, with each active character as its escape. A backslash breaks what a CI
/// runner would take for a command.
pub struct Inert<'a>(pub &'a str);

impl fmt::Display for Inert<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let guarded;
        let mut rest = self.0;
        if rest.contains("##") {
            guarded = rest.replace("##[", "##\\[").replace("##vso[", "##vso\\[");
            rest = &guarded;
        }
        if rest.trim_start().starts_with("::") {
            f.write_char('\\')?;
        }
        while let Some((at, c)) = rest.char_indices().find(|&(_, c)| is_active(c)) {
            f.write_str(&rest[..at])?;
            c.escape_default().try_for_each(|c| f.write_char(c))?;
            rest = &rest[at + c.len_utf8()..];
        }
        f.write_str(rest)
    }
}

/// A file's text with question marks for its active characters. Offsets and line ends stay.
pub fn inert_source(text: &str) -> String {
    let mut inert = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        if is_active(c) && c != '\n' && !text[at..].starts_with("\r\n") {
            inert.extend(std::iter::repeat_n('?', c.len_utf8()));
        } else {
            inert.push(c);
        }
    }
    inert
}

/// The same for text that keeps its line feeds.
pub(super) fn inert_lines(text: &str) -> String {
    text.split('\n').map(|line| Inert(line).to_string()).collect::<Vec<_>>().join("\n")
}
