//! Which nodes, attributes and marks a document may have, and where. It is ProseMirror's schema.

mod built_in;
mod check;
mod expression;
mod spec;

pub use check::Violation;
use expression::Expression;
use serde_json::Value;
pub use spec::SpecError;

use super::{Attrs, Block, Content, Digest, Inline, Mark, MarkType, Marks, Node, NodeType, Piece};

#[derive(Debug)]
pub struct Schema {
    top: NodeType,
    nodes: Vec<NodeSpec>,
    marks: Vec<MarkSpec>,
    spec: Value,
    digest: Digest,
}

#[derive(Debug)]
struct NodeSpec {
    kind: NodeType,
    content: Expression,
    is_inline: bool,
    holds_text: bool,
    /// The marks that its content may have.
    marks: Vec<MarkType>,
    attrs: Vec<AttrSpec>,
}

#[derive(Debug)]
struct MarkSpec {
    kind: MarkType,
    excludes: Vec<MarkType>,
    attrs: Vec<AttrSpec>,
}

#[derive(Debug)]
pub struct AttrSpec {
    pub name: &'static str,
    /// Without one, the attribute is required.
    default: Option<Value>,
    /// The types that it may have, by their names in JavaScript. Empty for any.
    types: Vec<String>,
}

/// A child as JSON and Yjs give it, before the schema says what its parent holds.
pub enum Child {
    Text(String, Marks),
    Node(Block, Marks),
}

impl Schema {
    /// As a ProseMirror schema spec.
    pub fn spec(&self) -> &Value {
        &self.spec
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub fn top(&self) -> NodeType {
        self.top
    }

    fn node(&self, kind: NodeType) -> Option<&NodeSpec> {
        self.nodes.iter().find(|spec| spec.kind == kind)
    }

    fn mark(&self, kind: MarkType) -> Option<&MarkSpec> {
        self.marks.iter().find(|spec| spec.kind == kind)
    }

    pub fn node_types(&self) -> impl Iterator<Item = NodeType> + Clone {
        self.nodes.iter().map(|spec| spec.kind)
    }

    /// The types that a path can end at.
    pub fn block_types(&self) -> impl Iterator<Item = NodeType> + Clone {
        self.nodes.iter().filter(|spec| !spec.is_inline).map(|spec| spec.kind)
    }

    pub fn mark_types(&self) -> impl Iterator<Item = MarkType> + Clone {
        self.marks.iter().map(|spec| spec.kind)
    }

    pub fn attributes(&self, kind: NodeType) -> &[AttrSpec] {
        self.node(kind).map_or(&[], |spec| &spec.attrs)
    }

    pub fn mark_attributes(&self, kind: MarkType) -> &[AttrSpec] {
        self.mark(kind).map_or(&[], |spec| &spec.attrs)
    }

    /// The types of block that `parent` may hold.
    pub fn children_of(&self, parent: NodeType) -> &[NodeType] {
        self.node(parent).filter(|spec| !spec.holds_text).map_or(&[], |spec| spec.content.types())
    }

    /// Whether text with the mark `by` cannot have `other` too.
    pub fn excludes(&self, by: MarkType, other: MarkType) -> bool {
        self.mark(by).map_or(by == other, |spec| spec.excludes.contains(&other))
    }

    /// Whether one part of the root can change with no regard to the others.
    pub fn has_independent_sections(&self) -> bool {
        self.node(self.top).is_some_and(|spec| spec.content.takes_any_order())
    }

    pub fn holds_text(&self, kind: NodeType) -> bool {
        self.node(kind).is_some_and(|spec| spec.holds_text)
    }

    /// A node with the defaults of all attributes in it.
    pub fn complete(&self, node: &Node) -> Node {
        let filled = |specs, attrs: &Attrs| {
            AttrSpec::complete(specs, attrs.iter().map(|(name, value)| (name, value.clone())))
        };
        let child = |piece: Piece<'_>| {
            let mark = |mark: &Mark| Mark {
                kind: mark.kind,
                attrs: filled(self.mark_attributes(mark.kind), &mark.attrs),
            };
            let marks = piece.marks.as_slice().iter().map(mark).collect();
            match piece.object {
                Some(object) => Child::Node(self.complete(object).into(), marks),
                None => Child::Text(piece.text.to_owned(), marks),
            }
        };
        let blocks = node
            .children()
            .iter()
            .map(|block| Child::Node(self.complete(block).into(), Marks::default()));
        let children = blocks.chain(node.inline().into_iter().flat_map(Inline::pieces).map(child));
        self.assemble(
            node.kind,
            filled(self.attributes(node.kind), &node.attrs),
            children.collect(),
        )
    }

    /// Makes a node from what a file has. It keeps all that the schema does not allow.
    pub fn assemble(&self, kind: NodeType, attrs: Attrs, children: Vec<Child>) -> Node {
        let spec = self.node(kind);
        let is_inline = |child: &Child| match child {
            Child::Text(..) => true,
            Child::Node(node, marks) => {
                !marks.is_empty() || self.node(node.kind).is_some_and(|spec| spec.is_inline)
            }
        };
        let content =
            match spec {
                _ if spec.is_some_and(|spec| spec.holds_text) || children.iter().any(is_inline) => {
                    let mut inline = Inline::default();
                    for child in children {
                        match child {
                            Child::Text(text, marks) => inline.push_text(&text, &marks),
                            Child::Node(node, marks) => inline.push_object(node, &marks),
                        }
                    }
                    Content::Inline(inline)
                }
                _ if children.is_empty() && self.children_of(kind).is_empty() => Content::Leaf,
                _ => Content::Blocks(
                    children
                        .into_iter()
                        .filter_map(|child| {
                            if let Child::Node(node, _) = child { Some(node) } else { None }
                        })
                        .collect(),
                ),
            };
        Node::new(kind, attrs, content)
    }
}

/// JavaScript has one kind of number, so 2.0 is 2.
fn with_whole_numbers(value: Value) -> Value {
    match value {
        Value::Number(number) => match number.as_f64() {
            Some(float) if float.fract() == 0.0 && float.abs() < 9e15 => (float as i64).into(),
            _ => number.into(),
        },
        Value::Array(items) => items.into_iter().map(with_whole_numbers).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, value)| (key, with_whole_numbers(value))).collect()
        }
        other => other,
    }
}

impl AttrSpec {
    /// The given attributes with the defaults of the others, so that a node equals itself however
    /// it was spelt. A null is left out where it says nothing.
    pub fn complete<'a>(specs: &[Self], given: impl Iterator<Item = (&'a str, Value)>) -> Attrs {
        let mut attrs = Attrs::default();
        for spec in specs {
            attrs.set(spec.name, spec.default.clone().map(with_whole_numbers));
        }
        for (name, value) in given {
            let value = with_whole_numbers(value);
            match specs.iter().find(|spec| spec.name == name) {
                Some(spec) if spec.default != Some(Value::Null) => {
                    attrs.set_even_null(spec.name, value)
                }
                Some(spec) => attrs.set(spec.name, value),
                None => attrs.set(crate::names::Interned::new(name).as_str(), value),
            }
        }
        attrs
    }
}
