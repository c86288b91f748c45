//! Shared types to a tree. Reading never repairs: what the schema lacks is kept.

use yrs::types::text::YChange;
use yrs::{
    Any, BranchID, GetString, Out, Text, TextRef, Transaction, Xml, XmlElementRef, XmlFragment,
    XmlFragmentRef, XmlOut,
};

use super::values::{from_any, from_format};
use super::{OBJECT_MARKS, ReplicaError};
use crate::model::{AttrSpec, Attrs, Block, Child, Marks, Node, NodeType, Schema};

/// Children of the root that need no reading, since they are known to be these blocks.
pub(super) type Remembered = foldhash::HashMap<BranchID, Block>;

pub(super) struct Reader<'a> {
    pub remembered: &'a Remembered,
    pub txn: &'a Transaction<'a>,
    pub schema: &'a Schema,
}

impl Reader<'_> {
    pub(super) fn root(
        &self,
        root: &XmlFragmentRef,
        front_matter: &TextRef,
    ) -> Result<Node, ReplicaError> {
        let (top, front_matter) = (
            self.schema.top(),
            Some(front_matter.get_string(self.txn)).filter(|text| !text.is_empty()),
        );
        let attrs = AttrSpec::complete(self.schema.attributes(top), std::iter::empty())
            .with(Attrs::FRONT_MATTER, front_matter);
        Ok(self.schema.assemble(top, attrs, self.children(root)?))
    }

    fn children(&self, parent: &impl XmlFragment) -> Result<Vec<Child>, ReplicaError> {
        let (mut children, mut count) = (Vec::new(), 0);
        for child in parent.children(self.txn) {
            count += 1;
            if let Some(block) = self.remembered.get(&child.id()) {
                children.push(Child::Node(block.clone(), Marks::default()));
                continue;
            }
            match child {
                XmlOut::Element(element) => children.push(self.element(&element)?),
                XmlOut::Fragment(_) => {
                    return Err(ReplicaError::Foreign("a fragment within a fragment"));
                }
                XmlOut::Text(text) => {
                    for run in text.diff(self.txn, YChange::identity) {
                        let Out::Any(Any::String(text)) = run.insert else {
                            return Err(ReplicaError::Foreign("an embed"));
                        };
                        let format = run.attributes.unwrap_or_default();
                        let marks = from_format(
                            format.iter().map(|(key, attrs)| (&**key, attrs)),
                            self.schema,
                        );
                        children.push(Child::Text(text.to_string(), marks));
                    }
                }
            }
        }
        if count == parent.len(self.txn) {
            Ok(children)
        } else {
            Err(ReplicaError::Foreign("something other than XML"))
        }
    }

    fn element(&self, element: &XmlElementRef) -> Result<Child, ReplicaError> {
        let (kind, mut marks) = (NodeType::named(element.tag()), Marks::default());
        let given = element.attributes(self.txn).filter_map(|attribute| match attribute {
            (OBJECT_MARKS, Out::Any(Any::Map(format))) => {
                marks = from_format(format.iter().map(|(key, attrs)| (&**key, attrs)), self.schema);
                None
            }
            (name, Out::Any(value)) if value != Any::Undefined => Some((name, from_any(&value))),
            _ => None,
        });
        let attrs = AttrSpec::complete(self.schema.attributes(kind), given);
        Ok(Child::Node(self.schema.assemble(kind, attrs, self.children(element)?).into(), marks))
    }
}
