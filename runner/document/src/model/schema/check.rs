//! Holds nodes against a schema, with the verdicts of ProseMirror's own `check`.

use serde_json::Value;

use super::{AttrSpec, NodeSpec, Schema};
use crate::model::{Attrs, Inline, MarkType, Node, NodeType};
use crate::names;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Violation {
    #[error("the schema has no {what} `{name}`; {help}")]
    Unknown { what: &'static str, name: &'static str, help: String },
    #[error("a `{parent}` cannot hold a `{child}` there; it holds {holds}")]
    Child { parent: NodeType, child: NodeType, holds: String },
    #[error("a `{0}` cannot be empty")]
    Empty(NodeType),
    #[error("a `{parent}` lacks a further {}; it holds {holds}", .expected.iter().map(|kind| format!("`{kind}`")).collect::<Vec<_>>().join(" or "))]
    Incomplete { parent: NodeType, expected: Vec<NodeType>, holds: String },
    #[error("the content of a `{parent}` cannot have the mark `{mark}`")]
    Mark { parent: NodeType, mark: MarkType },
    #[error("the mark `{0}` cannot go with `{1}`")]
    Marks(MarkType, MarkType),
    #[error("`{owner}` has no attribute `{name}`; {help}")]
    UnknownAttribute { owner: &'static str, name: String, help: String },
    #[error("`{owner}` needs the attribute `{name}`{}", if .types.is_empty() { String::new() } else { format!(" to be a {}", .types.join(" or ")) })]
    Attribute { owner: &'static str, name: &'static str, types: Vec<String> },
}

impl Schema {
    fn known_node(&self, kind: NodeType) -> Result<&NodeSpec, Violation> {
        let help = || names::suggest(kind.name(), self.node_types().map(NodeType::name));
        self.node(kind).ok_or_else(|| Violation::Unknown {
            what: "node type",
            name: kind.name(),
            help: help(),
        })
    }

    pub fn check_mark_type(&self, kind: MarkType) -> Result<(), Violation> {
        let help = || names::suggest(kind.name(), self.mark_types().map(MarkType::name));
        self.mark(kind).map(drop).ok_or_else(|| Violation::Unknown {
            what: "mark",
            name: kind.name(),
            help: help(),
        })
    }

    /// Whether a parent may have a child of this type anywhere.
    pub fn check_child(&self, parent: NodeType, child: NodeType) -> Result<(), Violation> {
        let spec = self.known_node(parent)?;
        self.known_node(child)?;
        if spec.content.types().contains(&child) {
            Ok(())
        } else {
            Err(Violation::Child { parent, child, holds: spec.holds() })
        }
    }

    pub fn check_children(
        &self,
        parent: NodeType,
        children: impl Iterator<Item = NodeType> + Clone,
    ) -> Result<(), Violation> {
        let spec = self.known_node(parent)?;
        let Err(mismatch) = spec.content.check(children.clone()) else { return Ok(()) };
        Err(match children.clone().nth(mismatch.at) {
            Some(child) => self.known_node(child).err().unwrap_or(Violation::Child {
                parent,
                child,
                holds: spec.holds(),
            }),
            None if mismatch.at == 0 => Violation::Empty(parent),
            None => {
                Violation::Incomplete { parent, expected: mismatch.expected, holds: spec.holds() }
            }
        })
    }

    /// One node: its attributes, its children's types, and all of its inline content.
    pub fn check_node(&self, node: &Node) -> Result<(), Violation> {
        let spec = self.known_node(node.kind)?;
        check_attrs(node.kind.name(), &spec.attrs, &node.attrs)?;
        match node.inline() {
            Some(inline) => self.check_inline(spec, inline),
            None => self.check_children(node.kind, node.children().iter().map(|child| child.kind)),
        }
    }

    fn check_inline(&self, parent: &NodeSpec, inline: &Inline) -> Result<(), Violation> {
        let kinds: Vec<NodeType> = inline
            .pieces()
            .map(|piece| piece.object.map_or(NodeType::Text, |object| object.kind))
            .collect();
        self.check_children(parent.kind, kinds.into_iter())?;
        for piece in inline.pieces() {
            let marks = piece.marks.as_slice();
            for (index, mark) in marks.iter().enumerate() {
                self.check_mark_type(mark.kind)?;
                check_attrs(mark.kind.name(), self.mark_attributes(mark.kind), &mark.attrs)?;
                if !parent.marks.contains(&mark.kind) {
                    return Err(Violation::Mark { parent: parent.kind, mark: mark.kind });
                }
                let clashes = |other: &&crate::model::Mark| {
                    self.excludes(mark.kind, other.kind)
                        || self.excludes(other.kind, mark.kind)
                        || *other == mark
                };
                if let Some(other) = marks[..index].iter().find(clashes) {
                    return Err(Violation::Marks(mark.kind, other.kind));
                }
            }
            piece.object.iter().try_for_each(|object| self.check_tree(object))?;
        }
        Ok(())
    }

    pub fn check_tree(&self, node: &Node) -> Result<(), Violation> {
        self.check_node(node)?;
        node.children().iter().try_for_each(|child| self.check_tree(child))
    }

    /// What a bot adds is held to more: ProseMirror drops an attribute that it does not know.
    pub fn check_addition(&self, node: &Node) -> Result<(), Violation> {
        self.check_tree(node)?;
        let mut result = Ok(());
        node.walk(&mut Vec::new(), &mut |_, block| {
            let pieces = || block.inline().into_iter().flat_map(Inline::pieces);
            let nodes = pieces().filter_map(|piece| piece.object.map(AsRef::as_ref)).chain([block]);
            let nodes =
                nodes.map(|node| (node.kind.name(), self.attributes(node.kind), &node.attrs));
            let marks = pieces()
                .flat_map(|piece| piece.marks.as_slice())
                .map(|mark| (mark.kind.name(), self.mark_attributes(mark.kind), &mark.attrs));
            for (owner, specs, attrs) in nodes.chain(marks) {
                result = result.clone().and_then(|()| {
                    attrs
                        .iter()
                        .try_for_each(|(name, _)| AttrSpec::find(specs, owner, name).map(drop))
                });
            }
        });
        result
    }
}

impl NodeSpec {
    fn holds(&self) -> String {
        if self.content.types().is_empty() {
            "nothing".to_owned()
        } else {
            format!("`{}`", self.content.source())
        }
    }
}

impl AttrSpec {
    pub fn find<'a>(
        specs: &'a [Self],
        owner: &'static str,
        name: &str,
    ) -> Result<&'a Self, Violation> {
        let help = || names::suggest(name, specs.iter().map(|spec| spec.name));
        specs.iter().find(|spec| spec.name == name).ok_or_else(|| Violation::UnknownAttribute {
            owner,
            name: name.to_owned(),
            help: help(),
        })
    }
}

fn check_attrs(owner: &'static str, specs: &[AttrSpec], attrs: &Attrs) -> Result<(), Violation> {
    let is_wrong = |spec: &&AttrSpec| {
        let found = match attrs.get(spec.name).or(spec.default.as_ref()) {
            None => return true,
            Some(Value::Null) => "null",
            Some(Value::Bool(_)) => "boolean",
            Some(Value::Number(_)) => "number",
            Some(Value::String(_)) => "string",
            Some(Value::Array(_) | Value::Object(_)) => "object",
        };
        !spec.types.is_empty() && !spec.types.iter().any(|allowed| allowed == found)
    };
    specs.iter().find(is_wrong).map_or(Ok(()), |spec| {
        Err(Violation::Attribute { owner, name: spec.name, types: spec.types.clone() })
    })
}
