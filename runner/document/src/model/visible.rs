//! The text that a block shows once its raw HTML is rendered.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::html::{self, Tag, Token};
use super::{Attrs, Content, Inline, MarkType, Marks, Node, NodeType, OBJECT, Piece, Segment};

/// Elements that are laid out as blocks or cells, besides the headings.
const BLOCKS: &[&str] = &[
    "address",
    "article",
    "aside",
    "blockquote",
    "body",
    "caption",
    "center",
    "dd",
    "details",
    "dialog",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "header",
    "hr",
    "legend",
    "li",
    "main",
    "menu",
    "nav",
    "ol",
    "option",
    "p",
    "pre",
    "section",
    "summary",
    "table",
    "tbody",
    "td",
    "textarea",
    "tfoot",
    "th",
    "thead",
    "tr",
    "ul",
];

/// Elements that part the text on their two sides, as an image or a footnote's number does.
const SET_APART: &[&str] =
    &["audio", "embed", "iframe", "img", "input", "object", "rp", "rt", "sup", "svg", "video"];

const MARKING: [(MarkType, &[&str]); 5] = [
    (MarkType::Link, &["a"]),
    (MarkType::Bold, &["b", "strong"]),
    (MarkType::Italic, &["i", "em"]),
    (MarkType::Strike, &["s", "del", "strike"]),
    (MarkType::Code, &["code", "tt", "samp"]),
];

/// Text that is read in one go: a text block, or one paragraph or cell of raw HTML.
pub struct Passage<'a> {
    /// Borrowed if the block has no HTML. Otherwise tags have become marks and objects, and its
    /// map leads to the [`origin`](Self::origin).
    inline: Cow<'a, Inline>,
    /// It is a code block or a `<pre>`.
    pub is_code: bool,
}

impl<'a> Passage<'a> {
    /// The passages of the block itself, without those of its children.
    pub fn all_of(block: &'a Node) -> SmallVec<[Self; 1]> {
        match (block.inline(), block.attrs.text("source")) {
            (Some(inline), _) if inline.pieces().all(|piece| html_of(&piece).is_none()) => {
                let is_code = block.kind == NodeType::CodeBlock;
                smallvec![Self { inline: Cow::Borrowed(inline), is_code }]
            }
            (Some(inline), _) => Renderer::default().render_inline(inline),
            (None, Some(source)) if block.kind == NodeType::HtmlBlock => {
                Renderer::default().render_html(source)
            }
            (None, _) => SmallVec::new(),
        }
    }

    pub fn inline(&self) -> &Inline {
        &self.inline
    }

    /// Where a byte of the passage stands in its block's text or, for an HTML block, in its HTML.
    pub fn origin(&self, offset: usize) -> usize {
        match &self.inline {
            Cow::Borrowed(_) => offset,
            Cow::Owned(inline) => inline.map.locate(offset).unwrap_or(0),
        }
    }

    /// As [`Self::origin`], for a range.
    pub fn origin_range(&self, range: Range<usize>) -> Range<usize> {
        match &self.inline {
            Cow::Borrowed(_) => range,
            Cow::Owned(inline) => inline.map.locate_range(range).unwrap_or_default(),
        }
    }
}

fn html_of<'a>(piece: &Piece<'a>) -> Option<&'a str> {
    piece.object.filter(|object| object.kind == NodeType::HtmlInline)?.attrs.text("source")
}

#[derive(Default)]
struct Renderer<'a> {
    finished: SmallVec<[Passage<'a>; 1]>,
    open: Inline,
    /// For each of [`MARKING`], whether its element is open.
    marking: [bool; MARKING.len()],
    is_in_pre: bool,
    is_hidden: bool,
    /// The last thing read shows nothing, so the spaces on its two sides are one.
    is_after_markup: bool,
}

impl<'a> Renderer<'a> {
    fn render_inline(mut self, inline: &Inline) -> SmallVec<[Passage<'a>; 1]> {
        for piece in inline.pieces() {
            match (html_of(&piece), piece.object) {
                (Some(source), _) => {
                    self.is_after_markup = true;
                    if let Some(Token::Tag(tag)) = html::tokens(source).next() {
                        self.tag(&tag, piece.start);
                    }
                }
                (None, Some(object)) => self.object(object.clone(), piece.marks, piece.start),
                (None, None) => self.text(piece.text, piece.marks, piece.range()),
            }
        }
        self.end_passage();
        self.finished
    }

    fn render_html(mut self, source: &str) -> SmallVec<[Passage<'a>; 1]> {
        for token in html::tokens(source) {
            self.is_after_markup = true;
            match token {
                Token::Tag(tag) => self.tag(&tag, tag.start),
                Token::Text(text, start) if self.is_in_pre => self.encoded_text(text, start),
                Token::Text(text, start) => self.wrapped_text(text, start),
            }
        }
        self.end_passage();
        self.finished
    }

    fn tag(&mut self, tag: &Tag<'_>, origin: usize) {
        if tag.holds_a_program() || tag.is_any_of(&["template"]) {
            self.is_hidden = !tag.is_closing;
        } else if tag.is_heading() || tag.is_any_of(BLOCKS) {
            self.end_passage();
            if tag.is_any_of(&["pre"]) {
                self.is_in_pre = !tag.is_closing;
            }
        } else if tag.is_any_of(&["br"]) {
            self.is_after_markup = false;
            self.text("\n", &Marks::default(), origin..origin);
            self.is_after_markup = true;
        } else if tag.is_any_of(SET_APART) {
            let object = Node::new(NodeType::HtmlInline, Attrs::default(), Content::Leaf);
            self.object(Arc::new(object), &Marks::default(), origin);
        } else if let Some(index) = MARKING.iter().position(|(_, names)| tag.is_any_of(names)) {
            let is_link = || tag.attributes().any(|attribute| attribute.is_any_of(&["href"]));
            self.marking[index] = !tag.is_closing && (!tag.is_any_of(&["a"]) || is_link());
        }
    }

    /// A line end and the indentation around it are one space.
    fn wrapped_text(&mut self, text: &str, mut start: usize) {
        for line in text.split_inclusive('\n') {
            let is_ended = line.ends_with('\n');
            let content = if is_ended { line.trim_ascii_end() } else { line };
            self.encoded_text(content, start);
            if is_ended {
                self.is_after_markup = true;
                self.text(" ", &Marks::default(), start + content.len()..start + line.len());
                self.is_after_markup = true;
            }
            start += line.len();
        }
    }

    /// Each entity is decoded apart, so that the text after it keeps its exact place.
    fn encoded_text(&mut self, mut text: &str, mut start: usize) {
        while !text.is_empty() {
            let length = match text.strip_prefix('&') {
                Some(entity) => {
                    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '#';
                    let rest = entity.trim_start_matches(is_in_name);
                    text.len() - rest.strip_prefix(';').unwrap_or(rest).len()
                }
                None => text.find('&').unwrap_or(text.len()),
            };
            self.text(&html::decoded(&text[..length]), &Marks::default(), start..start + length);
            text = &text[length..];
            start += length;
        }
    }

    fn text(&mut self, text: &str, marks: &Marks, mut origin: Range<usize>) {
        let is_literal = text.len() == origin.len();
        let is_space_shown = self.is_in_pre || !self.is_after_markup || !self.ends_in_a_gap();
        let shown = if is_space_shown { text } else { text.trim_ascii_start() };
        if shown.is_empty() || self.is_hidden {
            return;
        }
        if is_literal {
            origin.start += text.len() - shown.len();
        }
        self.note_origin(shown.len(), origin);
        self.open.push_text(shown, &self.with_open_marks(marks));
    }

    fn object(&mut self, object: Arc<Node>, marks: &Marks, origin: usize) {
        if !self.is_hidden {
            self.note_origin(OBJECT.len(), origin..origin);
            self.open.push_object(object, &self.with_open_marks(marks));
        }
    }

    fn ends_in_a_gap(&self) -> bool {
        let last = self.open.len().checked_sub(1).and_then(|at| self.open.run_at(at));
        last.is_none_or(|run| run.is_hard_break() || run.text.ends_with([' ', '\n']))
    }

    fn note_origin(&mut self, length: usize, origin: Range<usize>) {
        let start = self.open.len();
        self.is_after_markup = false;
        self.open.map.segments.push(Segment {
            text: (start..start + length).into(),
            literal: length == origin.len(),
            source: origin.into(),
        });
    }

    fn with_open_marks(&self, marks: &Marks) -> Marks {
        let open = MARKING.iter().zip(self.marking).filter(|&(_, is_open)| is_open);
        open.fold(marks.clone(), |marks, (&(kind, _), _)| marks.with(kind.into()))
    }

    fn end_passage(&mut self) {
        let whole = std::mem::take(&mut self.open);
        let mut inline = Inline::default();
        inline.push_part(&whole, 0..whole.text().trim_ascii_end().len());
        if !inline.is_empty() {
            self.finished.push(Passage { inline: Cow::Owned(inline), is_code: self.is_in_pre });
        }
    }
}
