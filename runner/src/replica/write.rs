//! Makes the smallest change to shared types that turns one tree into another. `None` means that
//! they did not hold the old tree.

use std::mem::discriminant;

use yrs::{
    BranchID, GetString, Text, TransactionMut, WriteTxn, Xml, XmlElementPrelim, XmlElementRef,
    XmlFragment,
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
        mut index: Option<&mut Vec<BranchID>>,
        at: usize,
        old: &[Block],
        new: &[Block],
    ) -> Option<()> {
        (at + old.len() <= parent.len(self.txn) as usize).then_some(())?;
        let pairings = align_by_words(old, new);
        // Each access by position walks the children, so those that change are looked up in one pass.
        let (mut elements, mut next, mut changed) = (parent.children(self.txn), 0, Vec::new());
        for &pairing in &pairings {
            if let Pairing::Both { old: from, new: to } = pairing
                && old[from] != new[to]
            {
                let element = match &index {
                    Some(index) => index.get(at + from)?.get_branch(self.txn)?.into(),
                    None => elements.nth(at + from - next)?.into_xml_element()?,
                };
                changed.push((element, &old[from], &new[to]));
                next = at + from + 1;
            }
        }
        changed.into_iter().try_for_each(|(element, old, new)| self.update(&element, old, new))?;
        // Backwards, so that positions hold, and so that filling a parent never walks its children.
        let mut end = at + old.len();
        for run in pairings.chunk_by(|a, b| discriminant(a) == discriminant(b)).rev() {
            match run[0] {
                Pairing::Added { new: first } => {
                    let blocks = new[first..first + run.len()].iter().rev();
                    let added: Vec<BranchID> = blocks
                        .map(|block| {
                            yrs::XmlOut::Element(self.insert(parent, end as u32, block)).id()
                        })
                        .collect();
                    index.iter_mut().for_each(|index| {
                        drop(index.splice(end..end, added.iter().rev().cloned()))
                    });
                }
                Pairing::Removed { .. } => {
                    end -= run.len();
                    parent.remove_range(self.txn, end as u32, run.len() as u32);
                    index.iter_mut().for_each(|index| drop(index.drain(end..end + run.len())));
                }
                Pairing::Both { .. } => end -= run.len(),
            }
        }
        Some(())
    }

    pub fn insert(
        &mut self,
        parent: &impl XmlFragment,
        position: u32,
        node: &Node,
    ) -> XmlElementRef {
        let element = parent.insert(self.txn, position, XmlElementPrelim::empty(node.kind.name()));
        for (name, value) in node.attrs.iter() {
            element.insert_attribute(self.txn, name, to_any(value));
        }
        match &node.content {
            Content::Blocks(blocks) => {
                for block in blocks.iter().rev() {
                    self.insert(&element, 0, block);
                }
            }
            Content::Inline(inline) => self.insert_inline(&element, 0, inline, 0..inline.len()),
            Content::Leaf => {}
        }
        element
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
