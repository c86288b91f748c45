//! Makes plain text stay plain text.

use std::ops::Range;

use crate::model::{Inline, NodeType};

/// Where a piece of text stands, which decides what in it could be taken for markup.
pub(super) struct Position {
    holder: NodeType,
    starts_line: bool,
    ends_line: bool,
    /// Emphasis has just closed after punctuation, which a letter must not follow.
    pub after_emphasis: bool,
}

impl Position {
    pub(super) fn within(inline: &Inline, range: &Range<usize>, holder: NodeType) -> Self {
        let before = range.start.checked_sub(1).and_then(|offset| inline.run_at(offset));
        let starts_line = before.is_none_or(|piece| piece.is_hard_break());
        Self { holder, starts_line, ends_line: range.end == inline.len(), after_emphasis: false }
    }

    pub(super) fn inside(holder: NodeType) -> Self {
        Self { holder, starts_line: false, ends_line: false, after_emphasis: false }
    }

    /// Escapes, with an entity for a letter that follows emphasis or stands before it.
    pub(super) fn escaped_firmly(
        &self,
        text: &str,
        after_emphasis: bool,
        before_emphasis: bool,
    ) -> String {
        let is_letter = |c: &char| !c.is_whitespace() && !c.is_ascii_punctuation();
        let first = text.chars().next().filter(|c| after_emphasis && is_letter(c));
        let text = &text[first.map_or(0, char::len_utf8)..];
        let last = text.chars().next_back().filter(|c| before_emphasis && is_letter(c));
        let text = &text[..text.len() - last.map_or(0, char::len_utf8)];
        let [first, last] = [first, last].map(|c| c.map(entity).unwrap_or_default());
        [first, self.escaped(text), last].concat()
    }

    /// Pipes are left to [`escaped_pipes`].
    pub(super) fn escaped(&self, text: &str) -> String {
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        let mut out = String::with_capacity(text.len() + 8);
        let mut previous = None;
        for (at, c) in text.char_indices() {
            let rest = &text[at + c.len_utf8()..];
            let next = rest.chars().next();
            let between =
                |test: fn(char) -> bool| previous.is_some_and(test) && next.is_some_and(test);
            let at_edge = at == 0 && self.starts_line || rest.is_empty() && self.ends_line;
            let backslash = match c {
                '`' | '[' | ']' => true,
                '\\' => next.is_none_or(|next| !next.is_alphanumeric()),
                '*' | '~' => !between(|c| c == ' '),
                '_' => !between(char::is_alphanumeric),
                '<' => next != Some(' '),
                '&' => looks_like_entity(rest),
                '#' if self.holder == NodeType::Heading => {
                    previous != Some('#') && rest.trim_start_matches('#').is_empty()
                }
                '#' | '>' | '-' | '+' | '=' | ':' => at == 0 && self.starts_line,
                '.' | ')' => {
                    self.starts_line
                        && digits > 0
                        && at == digits
                        && next.is_none_or(char::is_whitespace)
                }
                _ => false,
            };
            if matches!(c, '\n' | '\r')
                || at_edge && c.is_whitespace()
                || at == 0 && self.after_emphasis && c.is_alphanumeric()
            {
                out.push_str(&entity(c));
            } else {
                out.extend(backslash.then_some('\\').into_iter().chain([c]));
            }
            previous = Some(c);
        }
        out
    }
}

pub(super) fn entity(c: char) -> String {
    format!("&#{};", u32::from(c))
}

/// Whether an ampersand before `rest` could start an entity, here or with the text that follows.
fn looks_like_entity(rest: &str) -> bool {
    let after = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#');
    after.is_empty() || after.len() < rest.len() && after.starts_with(';')
}

/// Escapes an address, title or info string, in which only escapes, entities and `special` count.
pub(super) fn escaped_literal(text: &str, special: &[char]) -> String {
    let mut out = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        match c {
            '\n' | '\r' => out.push_str(&entity(c)),
            '&' if !text[at..].contains(';') => out.push(c),
            _ if matches!(c, '\\' | '&') || special.contains(&c) => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    out
}

/// Whether text is so plain that it reads as itself anywhere.
pub(super) fn is_ordinary(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && text.chars().all(|c| c.is_alphanumeric() || " .,;:?!'\"-()/%".contains(c))
}

/// In a table a pipe ends the cell, even in code or an address.
pub(super) fn escaped_pipes(markdown: String, holder: NodeType) -> String {
    if holder.is_cell() { markdown.replace('|', "\\|") } else { markdown }
}
