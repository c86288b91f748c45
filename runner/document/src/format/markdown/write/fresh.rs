//! Writes blocks that have no text to copy from, in the file's style. Lines end in a line feed
//! and have no prefix.

use std::fmt;

use super::escape::escaped_literal;
use super::gaps::indented;
use super::kept::is_unit;
use super::{Effort, Writer, wrap};
use crate::model::{Node, NodeType};

/// What starts a list item: a bullet, or a number and its delimiter.
#[derive(Clone, Copy)]
pub(super) struct Marker {
    pub number: Option<u64>,
    pub sign: char,
}

impl Marker {
    /// The length of the marker that `text` starts with.
    pub(super) fn width(text: &str) -> Option<usize> {
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        let signs: &[u8] = if digits == 0 { b"-*+" } else { b".)" };
        signs.contains(text.as_bytes().get(digits)?).then_some(digits + 1)
    }

    pub(super) fn of(text: &str) -> Option<Self> {
        let digits = Self::width(text)? - 1;
        Some(Self { number: text[..digits].parse().ok(), sign: text.as_bytes()[digits].into() })
    }

    #[must_use]
    pub(super) fn next(self) -> Self {
        Self { number: self.number.map(|number| number + 1), ..self }
    }

    /// An item's text with this marker in place of its own.
    pub(super) fn replacing(self, item: &str) -> Option<String> {
        Some(format!("{self}{}", &item[Self::width(item)?..]))
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number {
            Some(number) => write!(f, "{number}{}", self.sign),
            None => write!(f, "{}", self.sign),
        }
    }
}

#[derive(Default)]
pub(super) struct Surroundings {
    /// The type of the parent, for a first child.
    pub first_in: Option<NodeType>,
    /// The markers of the neighbours, where they are lists of the same type.
    pub previous: Option<Marker>,
    pub next: Option<Marker>,
    /// Indented code would become a part of a neighbour.
    pub absorbs_code: bool,
}

/// Whether indented code would become a part of the block before it, which may be indented itself.
pub(super) fn absorbs_code(previous: &Node, is_indented: bool) -> bool {
    match previous.kind {
        NodeType::CodeBlock => is_indented,
        kind => kind.is_list() || kind == NodeType::FootnoteDefinition,
    }
}

/// Whether `next` goes without a blank line before it, as a list nested in a tight item does.
pub(super) fn can_follow_directly(parent: NodeType, previous: &Node, next: &Node) -> bool {
    parent == NodeType::ListItem
        && previous.kind == NodeType::Paragraph
        && next.kind.is_list()
        && next.attrs.number("start").is_none_or(|start| start == 1)
        && next.children().first().is_some_and(|item| !item.children().is_empty())
}

impl Writer<'_> {
    pub(crate) fn draft(&self, block: &Node) -> Option<String> {
        self.block(block, &Surroundings::default())
    }

    pub(super) fn block(&self, node: &Node, around: &Surroundings) -> Option<String> {
        let sign = |marker: Option<Marker>| marker.map(|marker| marker.sign);
        let would_join = |text: &str| {
            node.kind.is_list()
                && [around.previous, around.next].map(sign).contains(&sign(Marker::of(text)))
        };
        let moved = match self.moved_text(node) {
            Some(text) if would_join(text) => {
                self.with_sign(text, self.list_sign(node.kind, around))
            }
            Some(text) if around.absorbs_code && text.starts_with("    ") => None,
            text => text.map(str::to_owned),
        };
        if moved.is_some() {
            return moved;
        }
        if self.is_sparing && is_unit(node) {
            let write = |writer: Self| writer.block(node, around);
            return self.with_least_effort(node, write, |text| Some(text.to_owned()));
        }
        if let Some(text) = self.former_text(node) {
            return Some(text);
        }
        Some(match node.kind {
            NodeType::Paragraph => self.wrapped(self.whole_inline(node.inline()?, node.kind), node),
            NodeType::Heading => self.heading(node)?,
            NodeType::BulletList | NodeType::OrderedList => self.list(node, around)?,
            NodeType::Blockquote => marked(">", "> ", self.indented_by(2).blocks(node)?),
            NodeType::FootnoteDefinition => marked(
                &format!("[^{}]:", node.attrs.text("label")?),
                "    ",
                self.indented_by(4).blocks(node)?,
            ),
            NodeType::CodeBlock => self.indented_code(node, around).or_else(|| self.code(node))?,
            NodeType::Table => self.table(node)?,
            NodeType::HtmlBlock => node.attrs.text("source")?.to_owned(),
            // After a bullet, dashes or stars would make one rule of the whole line.
            NodeType::HorizontalRule => match around.first_in {
                Some(NodeType::ListItem) => "___".to_owned(),
                _ => self.context.style.rule.unwrap_or('-').to_string().repeat(3),
            },
            _ => return None,
        })
    }

    fn wrapped(&self, text: String, paragraph: &Node) -> String {
        let width =
            self.width.filter(|&width| text.chars().count() > width && !text.contains('\n'));
        let wrapped = width.map(|width| wrap::wrapped(&text, width));
        wrapped
            .filter(|wrapped| {
                paragraph
                    .inline()
                    .is_some_and(|inline| self.reads_back(wrapped, inline, paragraph.kind))
            })
            .unwrap_or(text)
    }

    fn blocks(&self, parent: &Node) -> Option<String> {
        let mut text = String::new();
        let mut before: Option<(&Node, Option<Marker>)> = None;
        let mut is_absorbing = false;
        for child in parent.children() {
            let previous =
                before.filter(|(node, _)| node.kind == child.kind).and_then(|(_, marker)| marker);
            let around = Surroundings {
                first_in: before.is_none().then_some(parent.kind),
                previous,
                next: None,
                absorbs_code: is_absorbing,
            };
            let block = self.block(child, &around)?;
            text.push_str(match before {
                None => "",
                Some((node, _)) if can_follow_directly(parent.kind, node, child) => "\n",
                Some(_) => "\n\n",
            });
            text.push_str(&block);
            before = Some((child, Marker::of(&block)));
            is_absorbing = absorbs_code(child, block.starts_with(' '));
        }
        Some(text)
    }

    fn heading(&self, node: &Node) -> Option<String> {
        let (level, inline) =
            (node.level().filter(|level| (1..=6).contains(level))?, node.inline()?);
        let text = self.whole_inline(inline, node.kind);
        // Only an underlined heading can run over several lines.
        Some(match (text.contains('\n'), level) {
            (true, 1) => format!("{text}\n==="),
            (true, _) => format!("{text}\n---"),
            (false, _) => marked(&"#".repeat(level), "", text),
        })
    }

    /// The file's bullet or delimiter, unless that would join the list to a neighbour.
    pub(super) fn list_sign(&self, kind: NodeType, around: &Surroundings) -> char {
        let (usual, signs) = match kind {
            NodeType::BulletList => (self.context.style.bullet, "-*+"),
            _ => (self.context.style.delimiter, ".)"),
        };
        let differs =
            |sign: char, marker: Option<Marker>| marker.is_none_or(|marker| marker.sign != sign);
        let mut candidates =
            usual.into_iter().chain(signs.chars()).filter(|&sign| differs(sign, around.previous));
        let clear_of_both = candidates.clone().find(|&sign| differs(sign, around.next));
        clear_of_both.or_else(|| candidates.next()).unwrap_or('-')
    }

    fn list(&self, list: &Node, around: &Surroundings) -> Option<String> {
        let mut marker =
            Marker { number: list.attrs.number("start"), sign: self.list_sign(list.kind, around) };
        let tight = list.children().iter().all(|item| {
            item.children()
                .windows(2)
                .all(|pair| can_follow_directly(item.kind, &pair[0], &pair[1]))
        });
        let mut items = Vec::with_capacity(list.children().len());
        for item in list.children() {
            items.push(self.item(item, marker)?);
            marker = marker.next();
        }
        Some(items.join(if tight { "\n" } else { "\n\n" }))
    }

    pub(super) fn item(&self, item: &Node, marker: Marker) -> Option<String> {
        if let Some(text) = self
            .moved_text(item)
            .filter(|text| Marker::width(text) == Some(marker.to_string().len()))
        {
            return marker.replacing(text);
        }
        let marker = marker.to_string();
        let indent = " ".repeat(marker.len() + 1);
        let text = self
            .indented_by(indent.len() + if item.attrs.get("checked").is_some() { 4 } else { 0 })
            .blocks(item)?;
        let starts_with = |test: fn(NodeType) -> bool| {
            item.children().first().is_some_and(|child| test(child.kind))
        };
        Some(match item.attrs.get("checked") {
            Some(checked) => {
                let marker = format!("{marker} [{}]", if checked == true { 'x' } else { ' ' });
                let same_line = text.is_empty() || starts_with(|kind| kind == NodeType::Paragraph);
                marked(&marker, &indent, if same_line { text } else { format!("\n{text}") })
            }
            // Three bullets alone on a line are a rule.
            None if self.effort >= Effort::TextBlocks && starts_with(NodeType::is_list) => {
                marked(&marker, &indent, format!("\n{text}"))
            }
            None => marked(&marker, &indent, text),
        })
    }

    /// Code that came indented stays so where it can. To some generators it is not code at all,
    /// but the body of the admonition above it.
    fn indented_code(&self, node: &Node, around: &Surroundings) -> Option<String> {
        let code = node.inline().filter(|code| code.map.is_indented)?.text();
        let follows_a_marker =
            matches!(around.first_in, Some(NodeType::ListItem | NodeType::FootnoteDefinition));
        let fits = !around.absorbs_code && !follows_a_marker && code_info(node).is_empty();
        (fits && self.may_copy()).then(|| indented(format!("    {code}"), "    ", "\n"))
    }

    fn code(&self, node: &Node) -> Option<String> {
        let code = node.inline()?.text();
        let info = code_info(node);
        let sign = if info.contains('`') { '~' } else { self.context.style.fence.unwrap_or('`') };
        let longest = code.split(|c| c != sign).map(str::len).max().unwrap_or(0);
        let fence = sign.to_string().repeat((longest + 1).max(3));
        let space = if info.starts_with(sign) { " " } else { "" };
        Some(format!(
            "{fence}{space}{info}\n{code}{}{fence}",
            if code.is_empty() { "" } else { "\n" }
        ))
    }
}

/// What follows a code block's opening fence.
pub(super) fn code_info(node: &Node) -> String {
    let info: Vec<&str> =
        ["language", "meta"].into_iter().filter_map(|name| node.attrs.text(name)).collect();
    escaped_literal(&info.join(" "), &[])
}

/// Puts `marker` before the first line and `indent` before the others.
fn marked(marker: &str, indent: &str, text: String) -> String {
    let space = if text.is_empty() || text.starts_with('\n') { "" } else { " " };
    [marker, space, &indented(text, indent, "\n")].concat()
}
