//! Builds a text block's content, and its map to the source, from the parser's events.

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::super::context::Style;
use super::super::lines::{BLANK, LINE_ENDS, line_start, replaced, with_line_feeds};
use super::Places;
use crate::model::{Attrs, Content, Inline, Mark, MarkType, Marks, Node, NodeType, Segment};

pub(super) struct InlineBuilder<'a> {
    text: &'a str,
    places: Places,
    inline: Inline,
    extent: Option<Range<usize>>,
    marks: Marks,
    outer_marks: Vec<Marks>,
    image: Option<OpenImage>,
    /// Where the source that has been accounted for ends.
    consumed: usize,
    after_break: bool,
    /// What has to change in a bot's Markdown for it to fit the file: prefixes and emphasis marks.
    touch_ups: Vec<(Range<usize>, String)>,
    /// No block is around the paragraph, so what its lines start with is their own indentation.
    pub is_outermost: bool,
    /// Where the parser says that the latest `[label][]` ends, which is before the empty brackets.
    collapsed_end: Option<usize>,
}

struct OpenImage {
    attrs: Attrs,
    alt: String,
    /// An image's description may hold images.
    depth: usize,
}

impl<'a> InlineBuilder<'a> {
    pub(super) fn new(text: &'a str, places: Places) -> Self {
        Self {
            text,
            places,
            inline: Inline::default(),
            extent: None,
            marks: Marks::default(),
            outer_marks: Vec::new(),
            image: None,
            consumed: 0,
            after_break: false,
            touch_ups: Vec::new(),
            is_outermost: false,
            collapsed_end: None,
        }
    }

    pub(super) fn has_begun(&self) -> bool {
        self.extent.is_some()
    }

    pub(super) fn take(&mut self) -> Inline {
        let mut inline = self.inline.take();
        match (self.places, self.extent.take()) {
            (Places::Keep, extent) => inline.map.extent = extent.map(Into::into),
            (Places::Drop, extent) => {
                inline.map.typed = extent.and_then(|extent| self.typed(extent))
            }
        }
        self.after_break = false;
        inline
    }

    fn typed(&mut self, extent: Range<usize>) -> Option<Box<str>> {
        let mut touch_ups = std::mem::take(&mut self.touch_ups);
        // Between dollar signs, what looks like emphasis may be mathematics.
        let has_math = self.text.get(extent.clone())?.contains('$');
        touch_ups.retain(|(_, with)| with.is_empty() || !has_math);
        touch_ups.sort_by_key(|(range, _)| range.start);
        Some(with_line_feeds(&replaced(self.text, extent, &touch_ups)?).into())
    }

    /// Notes how emphasis is spelt, and gives a bot's the spelling of the file.
    fn emphasis(&mut self, range: Range<usize>, width: usize, usual: &mut Option<char>) {
        let own = self.text[range.start..].chars().next();
        let in_word = self.text[..range.start].ends_with(char::is_alphanumeric)
            || self.text[range.end..].starts_with(char::is_alphanumeric);
        match *usual {
            Some(sign) if self.places == Places::Drop && !in_word => {
                let ends = [range.start..range.start + width, range.end - width..range.end];
                self.touch_ups.extend(ends.map(|end| (end, sign.to_string().repeat(width))));
            }
            _ => *usual = usual.or(own),
        }
    }

    /// Adds a part of a code block.
    pub(super) fn push_code(&mut self, code: &str, range: Range<usize>) {
        self.push_lines(code, range);
    }

    pub(super) fn event(&mut self, event: &Event<'_>, range: Range<usize>, style: &mut Style) {
        let range = self.with_empty_brackets(event, range);
        if self.image.is_some() {
            return self.describe_image(event, range);
        }
        if let Event::End(_) = event {
            self.marks = self.outer_marks.pop().unwrap_or_default();
            (self.consumed, self.after_break) = (range.end, false);
            return;
        }
        // The parser leaves the backslash of an escape out of every range.
        let escaped = matches!(event, Event::Text(_))
            && range.start > self.consumed
            && self.text.as_bytes()[range.start - 1] == b'\\';
        self.begin(range.start - usize::from(escaped)..range.end);
        match event {
            Event::Start(tag) => self.start(tag, range, style),
            Event::Text(text) if escaped && text.is_char_boundary(1) => {
                self.push_text(&text[..1], range.start - 1..range.start + 1);
                self.push_text(&text[1..], range.start + 1..range.end);
            }
            Event::Text(text) => self.push_text(text, range),
            Event::Code(code) => self.push_code_span(code, range),
            // A break takes in the space before it and the next line's prefix.
            Event::SoftBreak => {
                self.push_segment(1, self.consumed.min(range.start)..range.end, false);
                self.inline.push_text(" ", &self.marks);
                self.after_break = true;
            }
            Event::HardBreak => {
                self.push_object(NodeType::HardBreak, Attrs::default(), range);
                self.after_break = true;
            }
            Event::InlineHtml(html) => {
                // How far its later lines are indented depends on the blocks around it.

                let source = html.split('\n').map(str::trim_start).collect::<Vec<_>>().join("\n");
                self.push_object(
                    NodeType::HtmlInline,
                    Attrs::default().with("source", source),
                    range,
                );
            }
            Event::FootnoteReference(label) => {
                let attrs = Attrs::default().with("label", &**label);
                self.push_object(NodeType::FootnoteReference, attrs, range);
            }
            _ => {}
        }
    }

    /// The whole of a collapsed reference, for the events that start and end it.
    fn with_empty_brackets(&mut self, event: &Event<'_>, range: Range<usize>) -> Range<usize> {
        let is_collapsed = match event {
            Event::Start(Tag::Link { link_type, .. } | Tag::Image { link_type, .. }) => {
                matches!(link_type, LinkType::Collapsed | LinkType::CollapsedUnknown)
            }
            Event::End(TagEnd::Link | TagEnd::Image) => self.collapsed_end == Some(range.end),
            _ => false,
        };
        if !is_collapsed || !self.text[range.end..].starts_with("[]") {
            return range;
        }
        self.collapsed_end = Some(range.end);
        range.start..range.end + 2
    }

    fn begin(&mut self, range: Range<usize>) {
        if std::mem::take(&mut self.after_break) {
            match self.inline.map.segments.last_mut() {
                Some(last) => {
                    last.source = (last.source.start()..range.start.max(last.source.end())).into()
                }
                None if self.is_outermost => {}
                None => self
                    .touch_ups
                    .push((line_start(self.text, range.start)..range.start, String::new())),
            }
        }
        let extent = self.extent.get_or_insert(range.clone());
        extent.end = extent.end.max(range.end);
    }

    fn start(&mut self, tag: &Tag<'_>, range: Range<usize>, style: &mut Style) {
        let at = range.start;
        let titled =
            |title: &str| Attrs::default().with("title", (!title.is_empty()).then_some(title));
        let mark = match tag {
            Tag::Emphasis => {
                self.emphasis(range, 1, &mut style.italic);
                MarkType::Italic.into()
            }
            Tag::Strong => {
                self.emphasis(range, 2, &mut style.bold);
                MarkType::Bold.into()
            }
            Tag::Link { link_type, dest_url, title, .. } => {
                let scheme = if *link_type == LinkType::Email { "mailto:" } else { "" };
                Mark {
                    kind: MarkType::Link,
                    attrs: titled(title).with("href", [scheme, dest_url].concat()),
                }
            }
            Tag::Image { dest_url, title, .. } => {
                let attrs = titled(title).with("src", &**dest_url);
                self.image = Some(OpenImage { attrs, alt: String::new(), depth: 1 });
                return;
            }
            _ => MarkType::Strike.into(),
        };
        let inner = self.marks.with(mark);
        self.outer_marks.push(std::mem::replace(&mut self.marks, inner));
        self.consumed = at + 1;
    }

    fn describe_image(&mut self, event: &Event<'_>, range: Range<usize>) {
        let Some(image) = &mut self.image else { return };
        match event {
            Event::Start(Tag::Image { .. }) => image.depth += 1,
            Event::End(TagEnd::Image) => image.depth -= 1,
            Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => {
                image.alt.push_str(text);
            }
            Event::SoftBreak | Event::HardBreak => image.alt.push(' '),
            _ => {}
        }
        if let Some(OpenImage { attrs, alt, .. }) = self.image.take_if(|image| image.depth == 0) {
            self.push_object(
                NodeType::Image,
                attrs.with("alt", (!alt.is_empty()).then_some(alt)),
                range,
            );
        }
    }

    fn push_code_span(&mut self, code: &str, range: Range<usize>) {
        let whole = &self.text[range.clone()];
        let ticks = (whole.len() - whole.trim_start_matches('`').len()).min(whole.len() / 2);
        let inner = self.marks.with(MarkType::Code.into());
        let outer = std::mem::replace(&mut self.marks, inner);
        self.push_lines(code, range.start + ticks..range.end - ticks);
        self.marks = outer;
        self.consumed = range.end;
    }

    /// Adds code, whose source differs from it only around line ends, padding and escaped pipes.
    fn push_lines(&mut self, mut code: &str, source: Range<usize>) {
        let (mut at, mut part_start) = (source.start, source.start);
        let whole = &self.text[source.clone()];
        if is_same(whole, code) {
            return self.push_text(code, source);
        }
        for part in whole.split_inclusive(|c| LINE_ENDS.contains(&c) || c == '\\') {
            let core = part.trim_start_matches(BLANK);
            let start = part_start + part.len() - core.len();
            let core = core.trim_end_matches(BLANK).trim_end_matches('\\');
            part_start += part.len();
            if let Some(found) = code.find(core).filter(|_| !core.is_empty()) {
                self.push_text(&code[..found], at..start);
                at = start + core.len();
                self.push_text(core, start..at);
                code = &code[found + core.len()..];
            }
        }
        self.push_text(code, at..source.end);
    }

    fn push_text(&mut self, text: &str, source: Range<usize>) {
        if !text.is_empty() {
            let literal = self.text.get(source.clone()).is_some_and(|source| is_same(source, text));
            self.push_segment(text.len(), source, literal);
            self.inline.push_text(text, &self.marks);
        }
    }

    fn push_object(&mut self, kind: NodeType, attrs: Attrs, source: Range<usize>) {
        self.push_segment(crate::model::OBJECT.len(), source, false);
        self.inline.push_object(Arc::new(Node::new(kind, attrs, Content::Leaf)), &self.marks);
    }

    fn push_segment(&mut self, length: usize, source: Range<usize>, literal: bool) {
        self.consumed = source.end;
        if self.places == Places::Drop {
            return;
        }
        let text = self.inline.len()..self.inline.len() + length;
        match self.inline.map.segments.last_mut() {
            Some(last) if literal && last.literal && last.source.end() == source.start => {
                last.text = (last.text.start()..text.end).into();
                last.source = (last.source.start()..source.end).into();
            }
            _ => self.inline.map.segments.push(Segment {
                text: text.into(),
                source: source.into(),
                literal,
            }),
        }
    }
}

/// The parser mostly gives slices of the source, which need no comparing.
fn is_same(a: &str, b: &str) -> bool {
    std::ptr::eq(a, b) || a == b
}
