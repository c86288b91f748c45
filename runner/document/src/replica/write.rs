//! Makes the smallest change to shared types that turns one tree into another. `None` means that
//! they did not hold the old tree.

use yrs::{
    GetString, Text, TransactionMut, WriteTxn, Xml, XmlElementPrelim, XmlElementRef, XmlFragment,
};

use super::FRONT_MATTER;
use super::text::units;
use super::values::to_any;
use crate::model::{Content, Node, Schema, Splice, differences};

pub(super) struct Writer<'a, 'doc> {
    pub txn: &'a mut TransactionMut<'doc>,
    pub schema: &'a Schema,
}

impl Writer<'_, '_> {
    pub(super) fn insert(
        &mut self,
        parent: &impl XmlFragment,
        position: u32,
        node: &Node,
    ) -> XmlElementRef {
        let element = parent.insert(self.txn, position, XmlElementPrelim::empty(node.kind.name()));
        self.fill(&element, node);
        element
    }

    pub(super) fn fill(&mut self, element: &XmlElementRef, node: &Node) {
        for (name, value) in node.attrs.iter() {
            element.insert_attribute(self.txn, name, to_any(value));
        }
        match &node.content {
            Content::Blocks(blocks) => {
                // Backwards, so that no child is walked over.
                for block in blocks.iter().rev() {
                    self.insert(element, 0, block);
                }
            }
            Content::Inline(inline) => self.insert_inline(element, 0, inline, 0..inline.len()),
            Content::Leaf => {}
        }
    }

    pub(super) fn update(&mut self, element: &XmlElementRef, old: &Node, new: &Node) -> Option<()> {
        for (name, _) in old.attrs.iter().filter(|(name, _)| new.attrs.get(name).is_none()) {
            element.remove_attribute(self.txn, &name);
        }
        for (name, value) in
            new.attrs.iter().filter(|&(name, value)| old.attrs.get(name) != Some(value))
        {
            element.insert_attribute(self.txn, name, to_any(value));
        }
        let splice =
            |old: &[_]| [Splice { at: 0, old: old.to_vec(), new: new.children().to_vec() }];
        match (old.inline(), new.inline()) {
            (Some(old), Some(new)) => self.update_inline(element, old, new),
            (None, None) => {
                let mut index = self.index(element)?;
                self.children(element, &mut index, &splice(old.children()))
            }
            // A block that broke its schema has been replaced.
            (_, inline) => {
                let count = element.len(self.txn);
                (count > 0).then(|| element.remove_range(self.txn, 0, count));
                inline.inspect(|inline| self.insert_inline(element, 0, inline, 0..inline.len()));
                self.children(element, &mut Vec::new(), &splice(&[]))
            }
        }
    }

    pub(super) fn front_matter(&mut self, new: &str) {
        let text = self.txn.get_or_insert_text(FRONT_MATTER);
        let old = text.get_string(self.txn);
        let (old, new): (Vec<&str>, Vec<&str>) =
            (old.split_inclusive('\n').collect(), new.split_inclusive('\n').collect());
        for hunk in differences(&old, &new).into_iter().rev() {
            let start = units(&old[..hunk.old.start].concat());
            text.remove_range(self.txn, start, units(&old[hunk.old].concat()));
            text.insert(self.txn, start, &new[hunk.new].concat());
        }
    }
}
