//! Makes the smallest change to shared types that turns one tree into another. `None` means that
//! they did not hold the old tree.

use std::cell::RefCell;
use std::mem::{replace, take};

use yrs::block::{ItemContent, Prelim};
use yrs::branch::BranchPtr;
use yrs::types::Delta;
use yrs::updates::decoder::Decode;
use yrs::updates::encoder::Encode;
use yrs::{
    BranchID, GetString, IdSet, Text, TextRef, TransactionMut, Update, WriteTxn, Xml,
    XmlElementPrelim, XmlElementRef, XmlFragment, XmlOut,
};

use super::FRONT_MATTER;
use super::text::units;
use super::values::to_any;
use crate::model::{Block, Content, Node, Pairing, Schema, align_by_words, differences};

pub struct Writer<'a, 'doc> {
    pub txn: &'a mut TransactionMut<'doc>,
    pub schema: &'a Schema,
}

impl Writer<'_, '_> {
    /// Replaces the children `old`, which start at `at`, with `new`, and keeps an `index` of them true.
    pub fn children(
        &mut self,
        parent: &impl XmlFragment,
        index: Option<&mut Vec<BranchID>>,
        at: usize,
        old: &[Block],
        new: &[Block],
    ) -> Option<()> {
        (at + old.len() <= parent.len(self.txn) as usize).then_some(())?;
        let pairings = align_by_words(old, new);
        // Each access by position walks the children, so those that change are looked up in one pass.
        let (mut children, mut next) = (parent.children(self.txn), 0);
        let mut id_of = |from: usize| match &index {
            Some(index) => index.get(at + from).cloned(),
            None => Some(children.nth(at + from - replace(&mut next, at + from + 1))?.id()),
        };
        let (mut changed, mut removed) = (Vec::new(), IdSet::new());
        for &pairing in &pairings {
            match pairing {
                Pairing::Both { old: from, new: to } if old[from] != new[to] => {
                    let element = XmlOut::try_from(id_of(from)?.get_branch(self.txn)?).ok()?;
                    changed.push((element.into_xml_element()?, &old[from], &new[to]));
                }
                Pairing::Removed { old: from } => {
                    let BranchID::Nested(id) = id_of(from)? else { return None };
                    removed.insert(id, 1);
                }
                _ => {}
            }
        }
        changed.into_iter().try_for_each(|(element, old, new)| self.update(&element, old, new))?;
        self.delete(&removed)?;
        let mut added = self.add_children(parent, at, &pairings, new).into_iter();
        if let Some(index) = index {
            let ids = pairings.iter().filter_map(|pairing| match pairing {
                Pairing::Both { old: from, .. } => index.get(at + from).cloned(),
                Pairing::Added { .. } => Some(XmlOut::Element(added.next()?).id()),
                Pairing::Removed { .. } => None,
            });
            let ids: Vec<BranchID> = ids.collect();
            index.splice(at..at + old.len(), ids);
        }
        Some(())
    }

    /// Only an update deletes by id, which walks no children.
    fn delete(&mut self, items: &IdSet) -> Option<()> {
        const NO_INSERTIONS: &[u8] = &[0];
        if items.is_empty() {
            return Some(());
        }
        let update = Update::decode_v1(&[NO_INSERTIONS, &items.encode_v1()].concat()).ok()?;
        self.txn.apply_update(update).ok()
    }

    /// Only a text's delta inserts at many places in one walk. A text keeps elements in its list just
    /// as a fragment does, so the parent is taken for one.
    fn add_children(
        &mut self,
        parent: &impl XmlFragment,
        at: usize,
        pairings: &[Pairing],
        new: &[Block],
    ) -> Vec<XmlElementRef> {
        let (added, mut delta, mut passed) = (RefCell::default(), Vec::new(), at as u32);
        for &pairing in pairings {
            match pairing {
                Pairing::Both { .. } => passed += 1,
                Pairing::Added { new: to } => {
                    delta.extend((passed > 0).then(|| Delta::Retain(take(&mut passed), None)));
                    let element = Added { node: &new[to], schema: self.schema, all: &added };
                    delta.push(Delta::Inserted(element, None));
                }
                Pairing::Removed { .. } => {}
            }
        }
        TextRef::from(BranchPtr::from(parent.as_ref())).apply_delta(self.txn, delta);
        added.take()
    }

    pub fn insert(
        &mut self,
        parent: &impl XmlFragment,
        position: u32,
        node: &Node,
    ) -> XmlElementRef {
        let element = parent.insert(self.txn, position, XmlElementPrelim::empty(node.kind.name()));
        self.fill(&element, node);
        element
    }

    fn fill(&mut self, element: &XmlElementRef, node: &Node) {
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

    fn update(&mut self, element: &XmlElementRef, old: &Node, new: &Node) -> Option<()> {
        for (name, _) in old.attrs.iter().filter(|(name, _)| new.attrs.get(name).is_none()) {
            element.remove_attribute(self.txn, &name);
        }
        for (name, value) in
            new.attrs.iter().filter(|&(name, value)| old.attrs.get(name) != Some(value))
        {
            element.insert_attribute(self.txn, name, to_any(value));
        }
        match (old.inline(), new.inline()) {
            (Some(old), Some(new)) => self.update_inline(element, old, new),
            (None, None) => self.children(element, None, 0, old.children(), new.children()),
            // A block that broke its schema has been replaced.
            (_, inline) => {
                let count = element.len(self.txn);
                (count > 0).then(|| element.remove_range(self.txn, 0, count));
                inline.inspect(|inline| self.insert_inline(element, 0, inline, 0..inline.len()));
                self.children(element, None, 0, &[], new.children())
            }
        }
    }

    pub fn front_matter(&mut self, new: &str) {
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

/// A block on its way into a delta, which gives nothing back.
struct Added<'a> {
    node: &'a Node,
    schema: &'a Schema,
    all: &'a RefCell<Vec<XmlElementRef>>,
}

impl Prelim for Added<'_> {
    type Return = XmlElementRef;

    fn into_content(self, txn: &mut TransactionMut<'_>) -> (ItemContent, Option<Self>) {
        (XmlElementPrelim::empty(self.node.kind.name()).into_content(txn).0, Some(self))
    }

    fn integrate(self, txn: &mut TransactionMut<'_>, branch: BranchPtr) {
        Writer { txn, schema: self.schema }.fill(&branch.into(), self.node);
        self.all.borrow_mut().push(branch.into());
    }
}
