//! Writes inline content that has no text to copy from.

use std::ops::Range;

use super::super::read::parse_fragment;
use super::escape::{Position, entity, escaped_literal, escaped_pipes, is_ordinary};
use super::{Effort, Writer};
use crate::format::emphasis::is_emphasis;
use crate::model::{Attrs, Inline, Mark, MarkType, Node, NodeType, Piece};

impl Writer<'_> {
    /// All of a block's content: as the bot typed it if that reads back, and else escaped only if it
    /// has to be.
    pub(super) fn whole_inline(&self, inline: &Inline, holder: NodeType) -> String {
        let write = |escape| self.inline(inline, 0..inline.len(), holder, escape, &[]);
        if self.effort >= Effort::Neighbours {
            return write(true);
        }
        let will_do = |text: &String| {
            text == inline.text() && is_ordinary(text) || self.reads_back(text, inline, holder)
        };
        let typed = inline.map.typed.as_deref().map(str::to_owned);
        // In a table an escaped pipe reads differently than it would here.
        let typed = typed.filter(|typed| {
            if holder.is_cell() {
                !typed.replace("\\|", "").contains(['|', '\n'])
            } else {
                will_do(typed)
            }
        });
        typed.or_else(|| Some(write(false)).filter(will_do)).unwrap_or_else(|| write(true))
    }

    pub(super) fn reads_back(&self, text: &str, inline: &Inline, holder: NodeType) -> bool {
        let before = if holder == NodeType::Paragraph { "" } else { "# " };
        let parsed = parse_fragment(&[before, text].concat(), self.context);
        parsed.is_ok_and(|parsed| matches!(&parsed.blocks[..], [only] if only.inline() == Some(inline) && only.kind != NodeType::CodeBlock))
    }

    /// A range of a block's content that no markup crosses into. The spaces at the offsets in
    /// `breaks` end a line.
    pub(super) fn inline(
        &self,
        inline: &Inline,
        range: Range<usize>,
        holder: NodeType,
        escape: bool,
        breaks: &[usize],
    ) -> String {
        let pieces: Vec<Piece<'_>> = inline.pieces_in(range).collect();
        let mut out =
            Output { writer: self, holder, escape, text: String::new(), open: Vec::new() };
        for (index, piece) in pieces.iter().enumerate() {
            let staying =
                out.open.iter().take_while(|mark| piece.marks.as_slice().contains(mark)).count();
            let follows_emphasis = out.open.get(staying).is_some_and(|mark| is_emphasis(mark));
            let closed_emphasis = out.close(staying);
            if let Some(autolink) = autolink(&pieces, index) {
                out.text.push_str(&autolink);
                continue;
            }
            let position = Position::within(inline, &piece.range(), holder);
            // The mark that lasts longest goes outermost.
            let lasts = |mark: &Mark| {
                pieces[index..].iter().take_while(|p| p.marks.as_slice().contains(mark)).count()
            };
            let mut opening: Vec<&Mark> = piece.marks.as_slice().iter().collect();
            opening.retain(|mark| mark.kind != MarkType::Code && !out.open.contains(mark));
            opening.sort_by_key(|mark| std::cmp::Reverse(lasts(mark)));
            let is_text = piece.object.is_none() && !piece.marks.has(MarkType::Code);
            let content = if self.is_firm && escape && is_text {
                let next = pieces.get(index + 1).map_or(&[][..], |next| next.marks.as_slice());
                let before = next.iter().any(|it| is_emphasis(it) && !piece.marks.has(it.kind));
                position.escaped_firmly(piece.text, follows_emphasis && opening.is_empty(), before)
            } else {
                out.content(piece, position, closed_emphasis)
            };
            out.open(&opening, &content);
            out.text.push_str(&broken(content, piece, breaks));
        }
        out.close(0);
        escaped_pipes(out.text, holder)
    }
}

struct Output<'a> {
    writer: &'a Writer<'a>,
    holder: NodeType,
    escape: bool,
    text: String,
    /// Outermost first.
    open: Vec<&'a Mark>,
}

impl<'a> Output<'a> {
    fn delimiter(&self, kind: MarkType) -> &'static str {
        // Underscores do not work inside a word, so the more careful attempts use stars.
        let style = &self.writer.context.style;
        let underscore = |usual: Option<char>| usual == Some('_') && !self.escape;
        match kind {
            MarkType::Bold if underscore(style.bold) => "__",
            MarkType::Bold => "**",
            MarkType::Italic if underscore(style.italic) => "_",
            MarkType::Italic if self.writer.is_firm && self.escape => "_",
            MarkType::Italic if self.writer.effort >= Effort::Containers => "_",
            MarkType::Italic => "*",
            MarkType::Strike => "~~",
            MarkType::Link => "[",
            MarkType::Code | MarkType::Other(_) => "",
        }
    }

    fn open(&mut self, marks: &[&'a Mark], content: &str) {
        let Some(first) = marks.first() else { return };
        let before_punctuation = marks.len() > 1 || !content.starts_with(char::is_alphanumeric);
        match self.text.chars().next_back() {
            Some('!') if first.kind == MarkType::Link => {
                self.text.insert(self.text.len() - 1, '\\')
            }
            // Emphasis cannot open between a letter and punctuation, but an entity is no letter.
            Some(last)
                if self.escape
                    && first.kind != MarkType::Link
                    && before_punctuation
                    && last.is_alphanumeric() =>
            {
                self.text.pop();
                self.text.push_str(&entity(last));
            }
            _ => {}
        }
        for mark in marks {
            self.text.push_str(self.delimiter(mark.kind));
            self.open.push(mark);
        }
    }

    /// Closes all marks but the outer `staying`. Tells whether emphasis closed after punctuation.
    fn close(&mut self, staying: usize) -> bool {
        let mut after_punctuation = false;
        for mark in self.open.split_off(staying).into_iter().rev() {
            after_punctuation =
                mark.kind != MarkType::Link && !self.text.ends_with(char::is_alphanumeric);
            match mark.kind {
                MarkType::Link => self.text += &self.destination(&mark.attrs, "href"),
                kind => self.text.push_str(self.delimiter(kind)),
            }
        }
        after_punctuation
    }

    /// From the bracket that closes a link's text on.
    fn destination(&self, attrs: &Attrs, name: &str) -> String {
        let (url, title) =
            (attrs.text(name).unwrap_or_default(), attrs.text("title").unwrap_or_default());
        if let Some(label) = self
            .writer
            .context
            .definitions
            .label_for(url, title)
            .filter(|_| self.writer.effort < Effort::TextBlocks)
        {
            return format!("][{label}]");
        }
        let bracketed = url.contains(|c: char| c == ' ' || c.is_control())
            || url.is_empty() && !title.is_empty();
        let url = match (bracketed, self.escape) {
            (true, _) => format!("<{}>", escaped_literal(url, &['<', '>'])),
            (false, true) => escaped_literal(url, &['<', '(', ')']),
            (false, false) => url.to_owned(),
        };
        match title {
            "" => format!("]({url})"),
            title => format!("]({url} \"{}\")", escaped_literal(title, &['"'])),
        }
    }

    fn content(&self, piece: &Piece<'_>, mut position: Position, after_emphasis: bool) -> String {
        match piece.object {
            Some(object) => self.object(object),
            None if piece.marks.has(MarkType::Code) => code_span(piece.text),
            None if !self.escape => piece.text.to_owned(),
            None => {
                position.after_emphasis = after_emphasis;
                position.escaped(piece.text)
            }
        }
    }

    fn object(&self, object: &Node) -> String {
        let attr = |name| object.attrs.text(name).unwrap_or_default();
        match object.kind {
            NodeType::Image => {
                let alt = if self.escape {
                    Position::inside(self.holder).escaped(attr("alt"))
                } else {
                    attr("alt").to_owned()
                };
                format!("![{alt}{}", self.destination(&object.attrs, "src"))
            }
            NodeType::HardBreak => "\\\n".to_owned(),
            NodeType::FootnoteReference => format!("[^{}]", attr("label")),
            _ => attr("source").to_owned(),
        }
    }
}

/// A piece's Markdown with those of its spaces as line ends. Padded code stays on one line.
fn broken(content: String, piece: &Piece<'_>, breaks: &[usize]) -> String {
    if breaks.is_empty() || content.matches(' ').count() != piece.text.matches(' ').count() {
        return content;
    }
    let mut spaces = piece.text.match_indices(' ').map(|(at, _)| piece.start + at);
    let mut is_break = || spaces.next().is_some_and(|at| breaks.contains(&at));
    content.chars().map(|c| if c == ' ' && is_break() { '\n' } else { c }).collect()
}

/// `<https://example.com>`, for a link that shows its own address.
fn autolink(pieces: &[Piece<'_>], index: usize) -> Option<String> {
    let piece = &pieces[index];
    let [link] = piece.marks.as_slice() else { return None };
    let href = link.attrs.text("href").filter(|_| link.attrs.get("title").is_none())?;
    let shows_itself = href == piece.text && href.starts_with("http") && href.contains("://")
        || href.strip_prefix("mailto:") == Some(piece.text) && piece.text.contains('@');
    let neighbours = [index.wrapping_sub(1), index + 1].map(|at| pieces.get(at));
    let alone = neighbours.iter().flatten().all(|other| !other.marks.as_slice().contains(link));
    let simple = !piece.text.contains(|c: char| c <= ' ' || "<>|".contains(c));
    (shows_itself && alone && simple).then(|| format!("<{}>", piece.text))
}

fn code_span(code: &str) -> String {
    let runs: Vec<usize> = code.split(|c| c != '`').map(str::len).collect();
    let ticks = "`".repeat((1..).find(|length| !runs.contains(length)).unwrap_or(1));
    let padded = code.starts_with('`')
        || code.ends_with('`')
        || code.starts_with(' ') && code.ends_with(' ') && !code.trim_matches(' ').is_empty();
    let padding = if padded { " " } else { "" };
    [&ticks, padding, code, padding, &ticks].concat()
}
