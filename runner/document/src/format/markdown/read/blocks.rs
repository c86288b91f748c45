//! Builds blocks from the parser's events.

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, Tag, TagEnd};

use super::super::context::Context;
use super::super::lines::{BLANK, line_end, line_start, without_line_end};
use super::inlines::InlineBuilder;
use super::{ParseError, Parsed, Places};
use crate::model::{Attrs, Block, Content, Inline, MOST_DEPTH, Node, NodeType, Span};

pub(super) struct Builder<'a> {
    text: &'a str,
    places: Places,
    /// The blocks that have started and not ended, outermost first.
    open: Vec<Open>,
    /// The finished children of all open blocks, and of the root.
    finished: Vec<Block>,
    inline: InlineBuilder<'a>,
    html: String,
    columns: Vec<Alignment>,
    cell_kind: NodeType,
    last_cell_end: usize,
    is_in_indented_code: bool,
    pub context: Context,
}

struct Open {
    kind: NodeType,
    attrs: Attrs,
    range: Range<usize>,
    /// Where its children start in `finished`.
    first_child: usize,
}

impl<'a> Builder<'a> {
    pub(super) fn new(text: &'a str, places: Places) -> Self {
        Self {
            text,
            places,
            open: Vec::new(),
            finished: Vec::new(),
            inline: InlineBuilder::new(text, places),
            html: String::new(),
            columns: Vec::new(),
            cell_kind: NodeType::TableCell,
            last_cell_end: 0,
            is_in_indented_code: false,
            context: Context::default(),
        }
    }

    pub(super) fn finish(self) -> Parsed {
        Parsed { blocks: self.finished, context: self.context }
    }

    pub(super) fn event(
        &mut self,
        event: &Event<'_>,
        range: Range<usize>,
    ) -> Result<(), ParseError> {
        match event {
            Event::Text(text) => match self.open.last().map(|open| open.kind) {
                Some(NodeType::HtmlBlock) => self.html.push_str(text),
                Some(NodeType::CodeBlock) => self.inline.push_code(text, range),
                _ => self.inline.event(event, range, &mut self.context.style),
            },
            Event::Html(html) => self.html.push_str(html),
            Event::Start(tag) if is_block(tag.to_end()) => self.start(tag, range)?,
            Event::End(TagEnd::TableCell) => {
                self.last_cell_end = range.end;
                self.end();
            }
            // The parser drops them, which for a bot's text would be a silent loss.
            Event::End(TagEnd::TableRow)
                if self.places == Places::Drop && self.has_surplus_cells(range.end) =>
            {
                return Err(ParseError::SurplusCell);
            }
            Event::End(tag) if is_block(*tag) => self.end(),
            Event::Rule => {
                self.end_bare_paragraph();
                self.open(NodeType::HorizontalRule, Attrs::default(), range)?;
                self.end();
            }
            Event::TaskListMarker(checked) => {
                if let Some(item) =
                    self.open.iter_mut().rfind(|open| open.kind == NodeType::ListItem)
                {
                    item.attrs.set("checked", *checked);
                }
            }
            event => self.inline.event(event, range, &mut self.context.style),
        }
        Ok(())
    }

    fn has_surplus_cells(&self, row_end: usize) -> bool {
        self.text
            .get(self.last_cell_end..row_end)
            .is_some_and(|rest| rest.contains(|c: char| c != '|' && !c.is_whitespace()))
    }

    fn is_in(&self, kind: NodeType) -> bool {
        self.open.last().is_some_and(|open| open.kind == kind)
    }

    fn start(&mut self, tag: &Tag<'_>, range: Range<usize>) -> Result<(), ParseError> {
        self.end_bare_paragraph();
        self.inline.is_outermost = self.open.is_empty() && matches!(tag, Tag::Paragraph);
        let none = Attrs::default();
        let (kind, attrs) = match tag {
            Tag::Heading { level, .. } => (NodeType::Heading, none.with("level", *level as u8)),
            Tag::BlockQuote(_) => (NodeType::Blockquote, none),
            Tag::CodeBlock(CodeBlockKind::Indented) => {
                self.is_in_indented_code = true;
                (NodeType::CodeBlock, none)
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                let style = &mut self.context.style;
                style.fence = style.fence.or(self.text[range.start..].trim_start().chars().next());
                (NodeType::CodeBlock, code_attrs(info))
            }
            Tag::HtmlBlock => (NodeType::HtmlBlock, none),
            Tag::List(None) => (NodeType::BulletList, none),
            Tag::List(Some(start)) => (NodeType::OrderedList, none.with("start", *start)),
            Tag::Item => (NodeType::ListItem, none),
            Tag::FootnoteDefinition(label) => {
                self.context.definitions.footnotes.push(label.to_string());
                (NodeType::FootnoteDefinition, none.with("label", &**label))
            }
            Tag::Table(columns) => {
                self.columns.clone_from(columns);
                (NodeType::Table, none)
            }
            Tag::TableHead | Tag::TableRow => {
                let head = matches!(tag, Tag::TableHead);
                self.cell_kind = if head { NodeType::TableHeader } else { NodeType::TableCell };
                (NodeType::TableRow, none)
            }
            Tag::TableCell => (self.cell_kind, none.with("align", self.next_cell_alignment())),
            _ => (NodeType::Paragraph, none),
        };

        self.open(kind, attrs, range)
    }

    fn next_cell_alignment(&self) -> Option<&'static str> {
        match self.columns.get(self.finished.len() - self.open.last()?.first_child)? {
            Alignment::None => None,
            Alignment::Left => Some("left"),
            Alignment::Center => Some("center"),
            Alignment::Right => Some("right"),
        }
    }

    fn open(
        &mut self,
        kind: NodeType,
        attrs: Attrs,
        range: Range<usize>,
    ) -> Result<(), ParseError> {
        self.open.push(Open { kind, attrs, range, first_child: self.finished.len() });
        if self.open.len() > MOST_DEPTH { Err(ParseError::TooDeep) } else { Ok(()) }
    }

    fn end(&mut self) {
        if self.is_in(NodeType::ListItem) {
            self.end_bare_paragraph();
        }
        let Some(Open { kind, mut attrs, range, first_child }) = self.open.pop() else { return };
        let content = match kind {
            NodeType::Paragraph => return self.end_bare_paragraph(),
            NodeType::Heading => Content::Inline(self.inline.take()),
            NodeType::CodeBlock => {
                let mut code = self.inline.take();
                code.pop_line_end();
                code.map.is_indented = std::mem::take(&mut self.is_in_indented_code);
                Content::Inline(code)
            }
            NodeType::HtmlBlock => {
                attrs.set("source", self.html.trim_matches([' ', '\t', '\n']));
                self.html.clear();
                Content::Leaf
            }
            NodeType::HorizontalRule => Content::Leaf,
            NodeType::TableHeader | NodeType::TableCell => {
                let inline = self.inline.take();
                Content::Blocks(vec![self.paragraph(inline, range.start)])
            }
            _ => Content::Blocks(self.finished.split_off(first_child)),
        };
        let mut node = Node::new(kind, attrs, content);
        if self.places == Places::Keep {
            let span = self.span(&node, range);
            self.note_style(kind, span.start());
            node.span = Some(span);
        }
        self.finished.push(Arc::new(node));
    }

    /// Ends the paragraph whose text has been collected. In a tight list it has no events of its own.
    fn end_bare_paragraph(&mut self) {
        if self.inline.has_begun() {
            let inline = self.inline.take();
            self.finished.push(self.paragraph(inline, 0));
        }
    }

    fn paragraph(&self, inline: Inline, empty_at: usize) -> Block {
        let span = inline.map.extent.unwrap_or((empty_at..empty_at).into());
        let span = (self.places == Places::Keep).then_some(span);
        let content = Content::Inline(inline);
        Arc::new(Node { kind: NodeType::Paragraph, attrs: Attrs::default(), content, span })
    }

    /// From a block's first mark to the end of its last line. The parser's ranges take in more.
    fn span(&self, node: &Node, range: Range<usize>) -> Span {
        let whole = &self.text[range.clone()];
        let (from_start, to_end) = match node.kind {
            // A cell that its row leaves out is placed on the next line.
            NodeType::TableHeader | NodeType::TableCell => {
                let row = self
                    .open
                    .last()
                    .map_or(0, |row| self.text[..row.range.end].trim_ascii_end().len());
                return (range.start.min(row)..range.end.min(row)).into();
            }
            NodeType::CodeBlock => (whole, without_line_end(whole)),
            NodeType::BulletList | NodeType::OrderedList | NodeType::ListItem => {
                (whole.trim_start_matches(BLANK), whole.trim_end_matches(BLANK))
            }
            NodeType::FootnoteDefinition => {
                (whole.trim_ascii_start(), whole.trim_end_matches(BLANK))
            }
            _ => (whole.trim_ascii_start(), whole.trim_ascii_end()),
        };
        let start = range.end - from_start.len();
        let last_child = node.children().last().and_then(|child| child.span);
        let (sure, claimed) = (last_child.map_or(start, Span::end), range.start + to_end.len());
        let is_indented = node.kind.is_list()
            || matches!(node.kind, NodeType::ListItem | NodeType::FootnoteDefinition);
        let end =
            if is_indented { self.indented_end(start, sure, claimed) } else { claimed.max(sure) };
        (start..line_end(self.text, end)).into()
    }

    /// How far the lines past `sure` are indented under `start`. The parser also claims a link
    /// definition that merely follows the block.
    fn indented_end(&self, start: usize, sure: usize, claimed: usize) -> usize {
        let (mut end, mut at) = (sure, line_end(self.text, sure));
        while at < claimed {
            let line = &self.text[at + 1..line_end(self.text, at + 1)];
            let indent = &line[..line.len() - line.trim_start_matches(BLANK).len()];
            at += 1 + line.len();
            match indent.len() + 3 * indent.matches('\t').count() {
                _ if indent == line => {}
                width if width > start - line_start(self.text, start) + 1 => end = at,
                _ => break,
            }
        }
        end
    }

    fn note_style(&mut self, kind: NodeType, start: usize) {
        let style = &mut self.context.style;
        let noted = match kind {
            // An inner list ends first, but the outermost sets the style.
            _ if !self.open.is_empty() => return,
            NodeType::BulletList => &mut style.bullet,
            NodeType::OrderedList => &mut style.delimiter,
            NodeType::HorizontalRule => &mut style.rule,
            _ => return,
        };
        *noted = noted.or(self.text[start..].chars().find(|c| !c.is_ascii_digit()));
    }
}

fn is_block(tag: TagEnd) -> bool {
    use TagEnd::{Emphasis, Image, Link, Strikethrough, Strong};
    !matches!(tag, Emphasis | Strong | Strikethrough | Link | Image)
}

fn code_attrs(info: &str) -> Attrs {
    let (language, meta) = info.trim().split_once([' ', '\t']).unwrap_or((info.trim(), ""));
    let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    Attrs::default().with("language", given(language)).with("meta", given(meta.trim()))
}
