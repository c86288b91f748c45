//! Shared types to a tree. Reading never repairs: what the schema lacks is an error.

use std::sync::Arc;

use serde_json::Value;
use yrs::types::text::YChange;
use yrs::{
    Any, GetString, Out, Text, TextRef, Transaction, Xml, XmlElementRef, XmlFragment,
    XmlFragmentRef, XmlOut,
};

use super::{OBJECT_MARKS, ReplicaError};
use crate::model::{Attrs, Block, Content, Inline, Mark, MarkType, Marks, Node, NodeType, Schema};
use crate::names::Named;

pub struct Reader<'a> {
    pub txn: &'a Transaction<'a>,
    pub schema: &'a Schema,
}

fn unknown(name: &str) -> ReplicaError {
    ReplicaError::Unknown(name.to_owned())
}

impl Reader<'_> {
    pub fn root(
        &self,
        root: &XmlFragmentRef,
        front_matter: &TextRef,
    ) -> Result<Node, ReplicaError> {
        let front_matter = Some(front_matter.get_string(self.txn)).filter(|text| !text.is_empty());
        let attrs = Attrs::default().with(Attrs::FRONT_MATTER, front_matter);
        Ok(Node::new(self.schema.top(), attrs, Content::Blocks(self.blocks(root)?)))
    }

    fn blocks(&self, parent: &impl XmlFragment) -> Result<Vec<Block>, ReplicaError> {
        let block = |child: XmlOut| {
            self.node(&child.into_xml_element().ok_or_else(|| unknown("text between blocks"))?)
        };
        parent.children(self.txn).map(block).collect()
    }

    fn node(&self, element: &XmlElementRef) -> Result<Block, ReplicaError> {
        let kind = NodeType::from_name(element.tag()).ok_or_else(|| unknown(element.tag()))?;
        let attrs = attrs(self.schema.attribute_names(kind), |name| {
            match element.get_attribute(self.txn, name)? {
                Out::Any(value) => Some(value),
                _ => None,
            }
        });
        let content = match self.schema.children_of(kind) {
            _ if self.schema.holds_text(kind) => Content::Inline(self.inline(element)?),
            [] => Content::Leaf,
            _ => Content::Blocks(self.blocks(element)?),
        };
        Ok(Arc::new(Node::new(kind, attrs, content)))
    }

    fn inline(&self, element: &XmlElementRef) -> Result<Inline, ReplicaError> {
        let mut inline = Inline::default();
        for child in element.children(self.txn) {
            match child {
                XmlOut::Text(text) => {
                    for run in text.diff(self.txn, YChange::identity) {
                        let Out::Any(Any::String(text)) = run.insert else {
                            return Err(unknown("an embed"));
                        };
                        let format = run.attributes.unwrap_or_default();
                        inline.push_text(
                            &text,
                            &self.marks(format.iter().map(|(name, attrs)| (&**name, attrs)))?,
                        );
                    }
                }
                XmlOut::Element(object) => {
                    let marks = match object.get_attribute(self.txn, OBJECT_MARKS) {
                        Some(Out::Any(Any::Map(marks))) => {
                            self.marks(marks.iter().map(|(name, attrs)| (&**name, attrs)))?
                        }
                        _ => Marks::default(),
                    };
                    inline.push_object(self.node(&object)?, &marks);
                }
                XmlOut::Fragment(_) => return Err(unknown("a fragment in a text block")),
            }
        }
        Ok(inline)
    }

    fn marks<'m>(
        &self,
        format: impl Iterator<Item = (&'m str, &'m Any)>,
    ) -> Result<Marks, ReplicaError> {
        let mark = |(name, value): (&str, &Any)| {
            let kind = MarkType::from_name(name).ok_or_else(|| unknown(name))?;
            let get =
                |name: &str| if let Any::Map(map) = value { map.get(name).cloned() } else { None };
            Ok(Mark { kind, attrs: attrs(self.schema.mark_attribute_names(kind), get) })
        };
        format.map(mark).collect()
    }
}

fn attrs(names: &[&'static str], get: impl Fn(&str) -> Option<Any>) -> Attrs {
    names.iter().fold(Attrs::default(), |attrs, name| {
        let value = match get(name) {
            Some(Any::String(text)) => Value::from(&*text),
            Some(Any::Bool(flag)) => flag.into(),
            Some(other) => other.cast::<i64>().ok().into(),
            None => Value::Null,
        };
        attrs.with(name, value)
    })
}
