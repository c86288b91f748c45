//! Which nodes a document may have, and where.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use super::{Digest, MarkType, NodeType};
use crate::names::{self, Named};

#[derive(Debug)]
pub struct Schema {
    nodes: Vec<NodeSpec>,
    spec: Value,
    digest: Digest,
}

#[derive(Debug)]
struct NodeSpec {
    kind: NodeType,
    holds: Holds,
    attrs: &'static [&'static str],
}

#[derive(Clone, Copy, Debug)]
enum Holds {
    /// Any number of [`BLOCKS`].
    Blocks,
    OneOrMore(&'static [NodeType]),
    One(&'static [NodeType; 1]),
    Inline,
    PlainText,
    Nothing,
}

const BLOCKS: &[NodeType] = &[
    NodeType::Paragraph,
    NodeType::Heading,
    NodeType::BulletList,
    NodeType::OrderedList,
    NodeType::Blockquote,
    NodeType::CodeBlock,
    NodeType::Table,
    NodeType::HorizontalRule,
    NodeType::HtmlBlock,
    NodeType::FootnoteDefinition,
];

const INLINES: &[NodeType] = &[
    NodeType::Text,
    NodeType::Image,
    NodeType::HardBreak,
    NodeType::HtmlInline,
    NodeType::FootnoteReference,
];

/// Children that their parent cannot have.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Violation {
    #[error("a `{parent}` cannot hold a `{child}`; it holds {}", names::list(*.allowed))]
    Child { parent: NodeType, child: NodeType, allowed: &'static [NodeType] },
    #[error("a `{0}` cannot be empty")]
    Empty(NodeType),
    #[error("a `{0}` holds exactly one block")]
    Crowded(NodeType),
}

impl Schema {
    /// The schema of Markdown documents, which admits all that Markdown can say.
    pub fn markdown() -> &'static Self {
        static MARKDOWN: LazyLock<Schema> = LazyLock::new(|| {
            let nodes: Vec<NodeSpec> =
                NodeType::ALL.iter().copied().map(NodeSpec::markdown).collect();
            let spec = prosemirror_spec(&nodes);
            Schema { digest: Digest::of_bytes(spec.to_string().as_bytes()), nodes, spec }
        });
        &MARKDOWN
    }

    /// As a ProseMirror schema spec.
    pub fn spec(&self) -> &Value {
        &self.spec
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub fn top(&self) -> NodeType {
        NodeType::Doc
    }

    pub fn node_types(&self) -> impl Iterator<Item = NodeType> {
        self.nodes.iter().map(|spec| spec.kind)
    }

    /// The types that a path can end at.
    pub fn block_types(&self) -> impl Iterator<Item = NodeType> {
        self.node_types().filter(|kind| !INLINES.contains(kind))
    }

    pub fn attribute_names(&self, kind: NodeType) -> &'static [&'static str] {
        self.nodes[kind as usize].attrs
    }

    pub fn mark_attribute_names(&self, kind: MarkType) -> &'static [&'static str] {
        mark_attrs(kind)
    }

    /// The types of block that `parent` may hold.
    pub fn children_of(&self, parent: NodeType) -> &'static [NodeType] {
        match self.nodes[parent as usize].holds {
            Holds::Blocks => BLOCKS,
            Holds::OneOrMore(kinds) => kinds,
            Holds::One(kind) => kind,
            Holds::Inline | Holds::PlainText | Holds::Nothing => &[],
        }
    }

    pub fn holds_text(&self, kind: NodeType) -> bool {
        matches!(self.nodes[kind as usize].holds, Holds::Inline | Holds::PlainText)
    }

    pub fn check_child(&self, parent: NodeType, child: NodeType) -> Result<(), Violation> {
        let allowed = self.children_of(parent);
        if allowed.contains(&child) {
            Ok(())
        } else {
            Err(Violation::Child { parent, child, allowed })
        }
    }

    pub fn check_children(
        &self,
        parent: NodeType,
        mut children: impl ExactSizeIterator<Item = NodeType>,
    ) -> Result<(), Violation> {
        let count = children.len();
        children.try_for_each(|child| self.check_child(parent, child))?;
        match self.nodes[parent as usize].holds {
            Holds::OneOrMore(_) | Holds::One(_) if count == 0 => Err(Violation::Empty(parent)),
            Holds::One(_) if count > 1 => Err(Violation::Crowded(parent)),
            _ => Ok(()),
        }
    }
}

impl NodeSpec {
    fn markdown(kind: NodeType) -> Self {
        use NodeType::*;
        let (holds, attrs): (Holds, &[&str]) = match kind {
            Doc => (Holds::Blocks, &[super::Attrs::FRONT_MATTER]),
            Paragraph => (Holds::Inline, &[]),
            Heading => (Holds::Inline, &["level"]),
            BulletList => (Holds::OneOrMore(&[ListItem]), &[]),
            OrderedList => (Holds::OneOrMore(&[ListItem]), &["start"]),
            ListItem => (Holds::Blocks, &["checked"]),
            Blockquote => (Holds::Blocks, &[]),
            CodeBlock => (Holds::PlainText, &["language", "meta"]),
            Table => (Holds::OneOrMore(&[TableRow]), &[]),
            TableRow => (Holds::OneOrMore(&[TableHeader, TableCell]), &[]),
            TableHeader | TableCell => (Holds::One(&[Paragraph]), &["align"]),
            FootnoteDefinition => (Holds::Blocks, &["label"]),
            HtmlBlock | HtmlInline => (Holds::Nothing, &["source"]),
            Image => (Holds::Nothing, &["alt", "src", "title"]),
            FootnoteReference => (Holds::Nothing, &["label"]),
            HorizontalRule | HardBreak | Text => (Holds::Nothing, &[]),
        };
        Self { kind, holds, attrs }
    }

    fn to_json(&self) -> Value {
        let mut spec = match self.holds {
            Holds::Blocks => json!({ "content": "block*" }),
            Holds::OneOrMore([only]) => json!({ "content": format!("{only}+") }),
            Holds::OneOrMore(kinds) => {
                let names: Vec<&str> = kinds.iter().map(|kind| kind.name()).collect();
                json!({ "content": format!("({})+", names.join(" | ")) })
            }
            Holds::One([only]) => json!({ "content": only }),
            Holds::Inline => json!({ "content": "inline*" }),
            Holds::PlainText => json!({ "content": "text*", "marks": "", "code": true }),
            Holds::Nothing => json!({}),
        };
        if BLOCKS.contains(&self.kind) {
            spec["group"] = "block".into();
        } else if INLINES.contains(&self.kind) {
            spec["group"] = "inline".into();
            spec["inline"] = true.into();
        }
        with_attrs(spec, self.attrs)
    }
}

fn mark_attrs(kind: MarkType) -> &'static [&'static str] {
    if kind == MarkType::Link { &["href", "title"] } else { &[] }
}

fn with_attrs(mut spec: Value, names: &[&str]) -> Value {
    for &name in names {
        let default = if matches!(name, "level" | "start") { 1.into() } else { Value::Null };
        spec["attrs"][name] = json!({ "default": default });
    }
    spec
}

fn prosemirror_spec(nodes: &[NodeSpec]) -> Value {
    let nodes: Map<_, _> =
        nodes.iter().map(|spec| (spec.kind.to_string(), spec.to_json())).collect();
    let marks: Map<_, _> = MarkType::ALL
        .iter()
        .map(|&kind| (kind.to_string(), with_attrs(json!({}), mark_attrs(kind))))
        .collect();
    json!({ "topNode": NodeType::Doc, "nodes": nodes, "marks": marks })
}
