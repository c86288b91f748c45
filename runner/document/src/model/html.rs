//! Cuts raw HTML into tags and text, as a browser would. It builds no tree.

use std::borrow::Cow;
use std::ops::Range;

pub enum Token<'a> {
    /// Text with its entities still encoded, and where it starts.
    Text(&'a str, usize),
    Tag(Tag<'a>),
}

/// An opening or a closing tag.
pub struct Tag<'a> {
    pub start: usize,
    pub is_closing: bool,
    name: &'a str,
    /// At the end of the name.
    after_name: Cursor<'a>,
}

pub struct Attribute<'a> {
    name: &'a str,
    spelt_value: &'a str,
    /// Where the value is spelt in the HTML, inside its quotes.
    pub value_range: Range<usize>,
}

impl<'a> Tag<'a> {
    pub fn is_any_of(&self, names: &[&str]) -> bool {
        is_any_of(self.name, names)
    }

    pub fn is_heading(&self) -> bool {
        matches!(self.name.as_bytes(), [b'h' | b'H', b'1'..=b'6'])
    }

    /// Whether the element's content is a program, which has no tags and is not shown.
    pub fn holds_a_program(&self) -> bool {
        self.is_any_of(&["script", "style"])
    }

    /// The attributes that have a value.
    pub fn attributes(&self) -> impl Iterator<Item = Attribute<'a>> + use<'a> {
        let mut cursor = self.after_name;
        std::iter::from_fn(move || cursor.attribute())
    }
}

impl<'a> Attribute<'a> {
    pub fn is_any_of(&self, names: &[&str]) -> bool {
        is_any_of(self.name, names)
    }

    pub fn value(&self) -> Cow<'a, str> {
        htmlize::unescape_attribute(self.spelt_value)
    }
}

fn is_any_of(name: &str, names: &[&str]) -> bool {
    names.iter().any(|other| other.eq_ignore_ascii_case(name))
}

/// Text with its entities decoded.
pub fn decoded(text: &str) -> Cow<'_, str> {
    htmlize::unescape(text)
}

/// The tags and the text. Comments, declarations and the content of scripts and styles are left out.
pub fn tokens(html: &str) -> impl Iterator<Item = Token<'_>> {
    let mut cursor = Cursor { html, at: 0 };
    std::iter::from_fn(move || cursor.token())
}

/// The attributes of all tags.
pub fn attributes(html: &str) -> impl Iterator<Item = Attribute<'_>> {
    let tags = tokens(html).filter_map(|token| match token {
        Token::Tag(tag) => Some(tag),
        Token::Text(..) => None,
    });
    tags.flat_map(|tag| tag.attributes())
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    html: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a str {
        &self.html[self.at..]
    }

    /// Moves up to the first byte that `stops`, or to the end.
    fn take_until(&mut self, stops: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().position(stops).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn skip(&mut self, prefix: char) -> bool {
        let is_there = self.rest().starts_with(prefix);
        self.at += usize::from(is_there);
        is_there
    }

    fn skip_past(&mut self, end: &str) {
        self.at = self.rest().find(end).map_or(self.html.len(), |at| self.at + at + end.len());
    }

    fn token(&mut self) -> Option<Token<'a>> {
        loop {
            let start = self.at;
            match self.rest().as_bytes() {
                [] => return None,
                [b'<', b'!', b'-', b'-', ..] => {
                    // `<!-->` is a whole comment.
                    self.at += "<!".len();
                    self.skip_past("-->");
                }
                [b'<', b'/', first, ..] | [b'<', first, ..] if first.is_ascii_alphabetic() => {
                    return self.tag().map(Token::Tag);
                }
                [b'<', b'!' | b'?' | b'/', ..] => self.skip_past(">"),
                _ => {
                    self.skip('<');
                    self.take_until(|byte| byte == b'<');
                    return Some(Token::Text(&self.html[start..self.at], start));
                }
            }
        }
    }

    /// None if the tag never ends.
    fn tag(&mut self) -> Option<Tag<'a>> {
        let start = self.at;
        self.skip('<');
        let is_closing = self.skip('/');
        let name = self.take_until(|byte| byte.is_ascii_whitespace() || b"/>".contains(&byte));
        let tag = Tag { start, is_closing, name, after_name: *self };
        while self.attribute().is_some() {}
        if !self.skip('>') {
            return None;
        }
        if tag.holds_a_program() && !is_closing {
            self.skip_to_closing(name);
        }
        Some(tag)
    }

    fn skip_to_closing(&mut self, name: &str) {
        let rest = self.rest();
        let closes = |at: &usize| {
            rest[at + "</".len()..]
                .get(..name.len())
                .is_some_and(|it| it.eq_ignore_ascii_case(name))
        };
        self.at += rest.match_indices("</").map(|(at, _)| at).find(closes).unwrap_or(rest.len());
    }

    /// The next attribute that has a value. None at the end of the tag.
    fn attribute(&mut self) -> Option<Attribute<'a>> {
        loop {
            self.take_until(|byte| !byte.is_ascii_whitespace() && byte != b'/');
            if self.rest().is_empty() || self.rest().starts_with('>') {
                return None;
            }
            let name = self.take_until(|byte| byte.is_ascii_whitespace() || b"/>=".contains(&byte));
            self.take_until(|byte| !byte.is_ascii_whitespace());
            if !self.skip('=') {
                continue;
            }
            self.take_until(|byte| !byte.is_ascii_whitespace());
            let quote = ['"', '\''].into_iter().find(|&quote| self.skip(quote));
            let value_start = self.at;
            let spelt_value = self.take_until(|byte| match quote {
                Some(quote) => char::from(byte) == quote,
                None => byte.is_ascii_whitespace() || byte == b'>',
            });
            if let Some(quote) = quote {
                self.skip(quote);
            }
            let value_range = value_start..value_start + spelt_value.len();
            return Some(Attribute { name, spelt_value, value_range });
        }
    }
}

/// Where a node's HTML stands in its file. The node has it without the indentation and the `>`
/// of the blocks around it, and without carriage returns.
pub struct Placement {
    /// Where each line starts in the HTML and in the file.
    lines: Vec<(usize, usize)>,
}

impl Placement {
    /// `start` is where the HTML starts in `file`.
    pub fn new(html: &str, file: &str, start: usize) -> Self {
        let mut lines = Vec::new();
        let mut in_html = 0;
        let mut in_file = start;
        for line in html.split('\n') {
            let rest = file.get(in_file..).unwrap_or_default();
            let spelt =
                &rest[..memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())];
            let content = line.trim_start();
            let prefix = spelt.find(content).unwrap_or(0);
            lines.push((in_html + line.len() - content.len(), in_file + prefix));
            in_html += line.len() + 1;
            in_file += spelt.len() + if rest[spelt.len()..].starts_with("\r\n") { 2 } else { 1 };
        }
        Self { lines }
    }

    /// Where a range of the HTML stands in the file.
    pub fn in_file(&self, range: Range<usize>) -> Range<usize> {
        self.byte_in_file(range.start)..self.byte_in_file(range.end)
    }

    fn byte_in_file(&self, offset: usize) -> usize {
        let line = self.lines.partition_point(|&(start, _)| start <= offset).saturating_sub(1);
        let (in_html, in_file) = self.lines[line];
        in_file + offset.saturating_sub(in_html)
    }
}
