use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde_json::Value;

use super::{Inline, Span};
use crate::names::open_named;

/// Every pass over a tree recurses, so its depth has to be bounded.
pub const MOST_DEPTH: usize = 100;

open_named! {
    /// Tiptap's names, where it has one.
    pub enum NodeType {
        Doc = "doc",
        Paragraph = "paragraph",
        Heading = "heading",
        BulletList = "bulletList",
        OrderedList = "orderedList",
        ListItem = "listItem",
        Blockquote = "blockquote",
        CodeBlock = "codeBlock",
        Table = "table",
        TableRow = "tableRow",
        TableHeader = "tableHeader",
        TableCell = "tableCell",
        HorizontalRule = "horizontalRule",
        HtmlBlock = "htmlBlock",
        FootnoteDefinition = "footnoteDefinition",
        Text = "text",
        Image = "image",
        HardBreak = "hardBreak",
        HtmlInline = "htmlInline",
        FootnoteReference = "footnoteReference",
    }
}

impl NodeType {
    pub fn is_list(self) -> bool {
        matches!(self, Self::BulletList | Self::OrderedList)
    }

    pub fn is_cell(self) -> bool {
        matches!(self, Self::TableHeader | Self::TableCell)
    }
}

/// Child indexes from the root, which is `[]`.
pub type Path = Vec<usize>;

/// Revisions share the blocks that did not change.
pub type Block = Arc<Node>;

/// Two nodes are equal when they say the same, wherever they were read from.
#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeType,
    pub attrs: Attrs,
    pub content: Content,
    /// Where the node was read from. An edited node keeps it; one that a bot wrote has none.
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    Blocks(Vec<Block>),
    Inline(Inline),
    Leaf,
}

/// Attributes sorted by name. One that has no value is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attrs(Vec<(&'static str, Value)>);

impl Attrs {
    /// The root's attribute that holds its front matter, fences included.
    pub const FRONT_MATTER: &str = "frontMatter";

    #[must_use]
    pub fn with(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        self.set(name, value);
        self
    }

    /// A null removes the attribute.
    pub fn set(&mut self, name: &'static str, value: impl Into<Value>) {
        match value.into() {
            Value::Null => self.0.retain(|&(other, _)| other != name),
            value => self.set_even_null(name, value),
        }
    }

    pub fn set_even_null(&mut self, name: &'static str, value: Value) {
        match self.0.binary_search_by_key(&name, |&(name, _)| name) {
            Ok(at) => self.0[at].1 = value,
            Err(at) => {
                self.0.reserve_exact(1);
                self.0.insert(at, (name, value));
            }
        }
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find_map(|(key, value)| (key == name).then_some(value))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.get(name)?.as_u64()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&'static str, &Value)> {
        self.0.iter().map(|(name, value)| (*name, value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Node {
    pub fn new(kind: NodeType, attrs: Attrs, content: Content) -> Self {
        Self { kind, attrs, content, span: None }
    }

    /// The same node, from the same place, with other content.
    #[must_use]
    pub fn with_content(&self, content: Content) -> Self {
        Self { kind: self.kind, attrs: self.attrs.clone(), content, span: self.span }
    }

    /// The child blocks. A text block has none.
    pub fn children(&self) -> &[Block] {
        match &self.content {
            Content::Blocks(children) => children,
            _ => &[],
        }
    }

    pub fn inline(&self) -> Option<&Inline> {
        match &self.content {
            Content::Inline(inline) => Some(inline),
            _ => None,
        }
    }

    pub fn is_container(&self) -> bool {
        matches!(self.content, Content::Blocks(_))
    }

    /// All of its text as a person reads it, with a line for each text block.
    pub fn plain_text(&self) -> String {
        let own = self.inline().map(Inline::plain);
        own.unwrap_or_else(|| {
            self.children().iter().map(|child| child.plain_text()).collect::<Vec<_>>().join("\n")
        })
    }

    /// The level, if this is a heading.
    pub fn level(&self) -> Option<usize> {
        (self.kind == NodeType::Heading).then(|| self.attrs.number("level").unwrap_or(1) as usize)
    }

    pub fn front_matter(&self) -> Option<&str> {
        self.attrs.text(Attrs::FRONT_MATTER)
    }

    pub fn at(&self, path: &[usize]) -> Option<&Self> {
        path.iter().try_fold(self, |node, &index| node.children().get(index).map(Arc::as_ref))
    }

    /// Whether this block or one below it passes `test`.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    /// Visits this block, which is at `path`, and every block below it, in document order.
    pub fn walk<'a>(&'a self, path: &mut Path, visit: &mut impl FnMut(&[usize], &'a Self)) {
        visit(path, self);
        for (index, child) in self.children().iter().enumerate() {
            path.push(index);
            child.walk(path, visit);
            path.pop();
        }
    }
}

/// The labels of the footnote definitions or references in some blocks, in document order.
pub fn footnote_labels(blocks: &[Block], kind: NodeType) -> impl Iterator<Item = &str> {
    let mut labels = Vec::new();
    for block in blocks {
        block.walk(&mut Vec::new(), &mut |_, node| {
            let pieces = node.inline().into_iter().flat_map(|inline| inline.pieces());
            let nodes = pieces.filter_map(|piece| Some(&**piece.object?)).chain([node]);
            labels
                .extend(nodes.filter(|it| it.kind == kind).filter_map(|it| it.attrs.text("label")));
        });
    }
    labels.into_iter()
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.attrs == other.attrs && self.content == other.content
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.kind.hash(state);
        self.content.hash(state);
    }
}
