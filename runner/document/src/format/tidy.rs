//! The nearest blocks that a file can say, with none of their text lost.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use super::markdown::{opening, split_front_matter};
use super::{FileType, emphasis, plain_text};
use crate::input::Syntax;
use crate::model::{
    Attrs, Block, Content, Inline, MOST_DEPTH, Mark, MarkType, Marks, Node, NodeType, Schema,
    Splice,
};

/// Tidies the blocks that a splice brings, but nothing in them that the file says already.
pub(super) fn splice(splice: &mut Splice, file_type: FileType) {
    let mut said = HashSet::new();
    for block in &splice.old {
        block.walk(&mut Vec::new(), &mut |_, node| _ = said.insert(std::ptr::from_ref(node)));
    }
    let tidy = |block: &Block| match file_type {
        FileType::Text => {
            Some(plain_text::paragraph(&block.plain_text().replace(['\n', '\r', '\0'], " "), None))
        }
        _ => Tidier { said: &said }.block(block, 0),
    };
    splice.new = splice.new.iter().filter_map(tidy).collect();
}

pub(super) fn for_markdown(block: &Block) -> Option<Block> {
    Tidier { said: &HashSet::new() }.block(block, 0)
}

/// A root, with any text that stands outside all blocks as a paragraph.
pub(super) fn with_blocks(root: &Node) -> Cow<'_, Node> {
    match root.inline() {
        Some(text) => Cow::Owned(root.with_content(Content::Blocks(vec![paragraph(text.clone())]))),
        None => Cow::Borrowed(root),
    }
}

/// Front matter with both its fences, and nothing after them.
pub(super) fn front_matter(text: &str) -> String {
    if let (Some(found), end) = split_front_matter(text)
        && text[end..].trim().is_empty()
        && !text.contains('\0')
    {
        return found;
    }
    let (start, syntax) = opening(text);
    let fence = if syntax == Syntax::Toml { "+++" } else { "---" };
    let is_fence = |line: &str| line.trim_end() == fence || line.trim_end() == "...";
    let lines = super::markdown::lines(&text[start..]).filter(|line| !is_fence(line));
    let lines = [fence].into_iter().chain(lines).chain([fence]);
    lines.map(|line| line.replace('\0', " ") + "\n").collect()
}

/// Markdown that any text can be put in.
pub(super) fn as_code(block: &Node) -> String {
    format!("    {}", block.plain_text().replace('\0', " ").replace(['\n', '\r'], "\n    "))
}

struct Tidier<'a> {
    said: &'a HashSet<*const Node>,
}

impl Tidier<'_> {
    fn block(&self, block: &Block, depth: usize) -> Option<Block> {
        use NodeType::{
            Blockquote, CodeBlock, FootnoteDefinition, Heading, ListItem, Paragraph, Table,
        };
        if self.said.contains(&Arc::as_ptr(block)) {
            return Some(block.clone());
        }
        let children = || block.children().iter().filter_map(|child| self.block(child, depth + 1));
        let (kind, content) = match (block.kind, &block.content) {
            (CodeBlock, Content::Inline(code)) => {
                let mut text = Inline::default();
                text.push_text(
                    &code.plain().replace('\0', " ").replace('\r', ""),
                    &Default::default(),
                );
                (CodeBlock, Content::Inline(text))
            }
            (Heading, Content::Inline(text)) => (Heading, Content::Inline(prose(text, true))),
            (NodeType::HorizontalRule | NodeType::HtmlBlock, Content::Leaf) => {
                (block.kind, Content::Leaf)
            }
            (Table, Content::Blocks(rows)) => (Table, Content::Blocks(self.rows(rows)?)),
            (kind, Content::Blocks(_)) if depth < MOST_DEPTH / 2 => match kind {
                _ if kind.is_list() => {
                    let items: Vec<Block> =
                        block.children().iter().map(|it| self.item(it, depth + 1)).collect();
                    (kind, Content::Blocks((!items.is_empty()).then_some(items)?))
                }
                Blockquote | FootnoteDefinition => (kind, Content::Blocks(children().collect())),
                _ if block.children().iter().any(|child| child.kind == ListItem) => {
                    let list =
                        Node::new(NodeType::BulletList, Attrs::default(), block.content.clone());
                    return self.block(&Arc::new(list), depth);
                }
                _ => match children().collect::<Vec<_>>() {
                    mut few if few.len() < 2 => return few.pop(),
                    many => (Blockquote, Content::Blocks(many)),
                },
            },
            _ => (
                Paragraph,
                Content::Inline(Some(prose(&all_text(block), false)).filter(|it| !it.is_empty())?),
            ),
        };
        Some(retyped(block, kind, content))
    }

    fn item(&self, item: &Block, depth: usize) -> Block {
        let blocks = match item.kind {
            _ if self.said.contains(&Arc::as_ptr(item)) => return item.clone(),
            NodeType::ListItem if item.is_container() => item.children(),
            _ => std::slice::from_ref(item),
        };
        let mut kept: Vec<Block> = Vec::new();
        for block in blocks.iter().filter_map(|block| self.block(block, depth + 1)) {
            let is_under_text = kept.last().is_some_and(|last| last.kind == NodeType::Paragraph);
            kept.extend(if is_under_text && block.kind.is_list() {
                self.begun(block)
            } else {
                Some(block)
            });
        }
        retyped(item, NodeType::ListItem, Content::Blocks(kept))
    }

    /// A list from its first item that holds something. Under text, an empty one needs a blank line
    /// before it, which would stay in the file once the item is typed.
    fn begun(&self, list: Block) -> Option<Block> {
        let is_begun =
            |item: &Block| !item.children().is_empty() || self.said.contains(&Arc::as_ptr(item));
        match list.children().iter().position(is_begun)? {
            0 => Some(list),
            first => Some(Arc::new(
                list.with_content(Content::Blocks(list.children()[first..].to_vec())),
            )),
        }
    }

    /// A grid with one header row, and one line of text in each cell.
    fn rows(&self, rows: &[Block]) -> Option<Vec<Block>> {
        fn cells(row: &Block) -> &[Block] {
            if row.inline().is_some() { std::slice::from_ref(row) } else { row.children() }
        }
        let width = rows.iter().map(|row| cells(row).len()).max().filter(|&width| width > 0)?;
        let tidy = |(index, row): (usize, &Block)| {
            let kind = if index == 0 { NodeType::TableHeader } else { NodeType::TableCell };
            let cell = |column: usize| {
                let align = cells(&rows[0]).get(column).and_then(|cell| cell.attrs.text("align"));
                let attrs = Attrs::default().with("align", align);
                let content = match cells(row).get(column) {
                    Some(cell) if self.said.contains(&Arc::as_ptr(cell)) => cell.content.clone(),
                    cell => {
                        let text = cell.map(|cell| prose(&all_text(cell), true));
                        Content::Blocks(vec![paragraph(text.unwrap_or_default())])
                    }
                };
                Arc::new(Node::new(kind, attrs, content))
            };
            retyped(row, NodeType::TableRow, Content::Blocks((0..width).map(cell).collect()))
        };
        Some(rows.iter().enumerate().map(tidy).collect())
    }
}

fn paragraph(text: Inline) -> Block {
    Arc::new(Node::new(NodeType::Paragraph, Attrs::default(), Content::Inline(text)))
}

/// Keeps the attributes that Markdown has for the type.
fn retyped(block: &Node, kind: NodeType, content: Content) -> Block {
    let known = Schema::markdown().attributes(kind).iter();
    let attrs = known.fold(Attrs::default(), |attrs, spec| {
        attrs.with(spec.name, block.attrs.get(spec.name).cloned())
    });
    Arc::new(Schema::markdown().complete(&Node { kind, attrs, content, span: block.span }))
}

/// All inline content below a block, with spaces where its blocks meet.
fn all_text(block: &Node) -> Inline {
    let mut all = Inline::default();
    block.walk(&mut Vec::new(), &mut |_, node| {
        if let Some(text) = node.inline().filter(|text| !text.is_empty()) {
            all.push_text(if all.is_empty() { "" } else { " " }, &Default::default());
            all.push_part(text, 0..text.len());
        }
    });
    all
}

/// Known marks and objects only, and no white space or break at the edges of it or its emphasis.
fn prose(text: &Inline, is_one_line: bool) -> Inline {
    let mut known = Inline::default();
    for piece in text.pieces() {
        let marks = piece.marks.as_slice().iter();
        let marks: Marks = marks.filter_map(|mark| sayable(mark, piece.object.is_some())).collect();
        let one_line = |text: &str| text.replace(['\n', '\r', '\0'], " ");
        match piece.object {
            None => known.push_text(&one_line(piece.text), &marks),
            Some(_) if piece.is_hard_break() && is_one_line => known.push_text(" ", &marks),
            Some(object) if matches!(object.kind, NodeType::Other(_)) => {
                known.push_text(&one_line(&object.plain_text()), &marks);
            }
            Some(object) => known.push_object(object.clone(), &marks),
        }
    }
    let shows = |&(at, c): &(usize, char)| {
        !matches!(c, ' ' | '\t') && !known.run_at(at).is_some_and(|run| run.is_hard_break())
    };
    let mut shown = known.text().char_indices().filter(shows).map(|(at, c)| at..at + c.len_utf8());
    let mut trimmed = Inline::default();
    if let Some(first) = shown.next() {
        trimmed.push_part(&known, first.start..shown.next_back().unwrap_or(first).end);
    }
    emphasis::tightened(&trimmed)
}

/// A mark with only the attributes that Markdown has for it.
fn sayable(mark: &Mark, is_on_object: bool) -> Option<Mark> {
    match mark.kind {
        MarkType::Other(_) => None,
        MarkType::Code if is_on_object => None,
        MarkType::Link => {
            let attrs = Attrs::default()
                .with("href", mark.attrs.text("href").unwrap_or_default())
                .with("title", mark.attrs.text("title").filter(|title| !title.is_empty()));
            Some(Mark { kind: MarkType::Link, attrs })
        }
        kind => Some(kind.into()),
    }
}
