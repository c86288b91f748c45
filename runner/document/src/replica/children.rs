//! Adds and removes the children of an element. yrs walks them all for each access by position, so
//! a change takes one walk to find them and one to add them, in however many places.

use std::cell::RefCell;
use std::mem::replace;

use yrs::block::{ItemContent, Prelim};
use yrs::branch::BranchPtr;
use yrs::types::Delta;
use yrs::updates::decoder::Decode;
use yrs::updates::encoder::Encode;
use yrs::{
    BranchID, IdSet, Text, TextRef, TransactionMut, Update, XmlElementPrelim, XmlFragment, XmlOut,
};

use super::write::Writer;
use crate::model::{Node, Pairing, Schema, Splice, align_by_words};

/// A block to add, in front of the child that was at this position before the change.
type Addition<'a> = (usize, &'a Node);

impl Writer<'_, '_> {
    /// Makes the splices among a parent's children, whose ids are in `index`, and keeps that true.
    pub(super) fn children(
        &mut self,
        parent: &impl XmlFragment,
        index: &mut Vec<BranchID>,
        splices: &[Splice],
    ) -> Option<()> {
        let (mut changed, mut removed, mut added) = (Vec::new(), Vec::new(), Vec::new());
        for splice in splices {
            (splice.range().end <= index.len()).then_some(())?;
            let mut at = splice.at;
            for pairing in align_by_words(&splice.old, &splice.new) {
                match pairing {
                    Pairing::Both { old, new } if splice.old[old] != splice.new[new] => {
                        let child = XmlOut::try_from(index[at].get_branch(self.txn)?).ok()?;
                        changed.push((
                            child.into_xml_element()?,
                            &splice.old[old],
                            &splice.new[new],
                        ));
                    }
                    Pairing::Both { .. } => {}
                    Pairing::Removed { .. } => removed.push(at),
                    Pairing::Added { new } => added.push((at, &*splice.new[new])),
                }
                at += usize::from(!matches!(pairing, Pairing::Added { .. }));
            }
        }
        changed.into_iter().try_for_each(|(element, old, new)| self.update(&element, old, new))?;
        let ids = self.add_blocks(parent, &added);
        self.delete(removed.iter().map(|&at| &index[at]))?;
        let added = added.iter().zip(ids).map(|(&(at, _), id)| (at, Some(id)));
        let mut steps: Vec<_> = added.chain(removed.iter().map(|&at| (at, None))).collect();
        steps.sort_by_key(|&(at, _)| at);
        follow(index, steps);
        Some(())
    }

    /// The ids of a parent's children. An empty text among them is deleted: it reads as nothing, so
    /// it would put their positions out.
    pub(super) fn index(&mut self, parent: &impl XmlFragment) -> Option<Vec<BranchID>> {
        let (mut kept, mut empty) = (Vec::new(), Vec::new());
        for child in parent.children(self.txn) {
            match &child {
                XmlOut::Text(text) if text.len(self.txn) == 0 => empty.push(child.id()),
                _ => kept.push(child.id()),
            }
        }
        self.delete(empty.iter()).map(|()| kept)
    }

    /// Only an update deletes by id.
    fn delete<'a>(&mut self, children: impl Iterator<Item = &'a BranchID>) -> Option<()> {
        const NO_INSERTIONS: &[u8] = &[0];
        let mut items = IdSet::new();
        for child in children {
            let &BranchID::Nested(id) = child else { return None };
            items.insert(id, 1);
        }
        if items.is_empty() {
            return Some(());
        }
        let update = Update::decode_v1(&[NO_INSERTIONS, &items.encode_v1()].concat()).ok()?;
        self.txn.apply_update(update).ok()
    }

    /// Only a text's delta inserts in many places at once. A text keeps elements in its list just as
    /// a fragment does, so the parent is taken for one. A block lands after any deleted neighbours.
    fn add_blocks(&mut self, parent: &impl XmlFragment, blocks: &[Addition<'_>]) -> Vec<BranchID> {
        let (ids, schema, mut passed) = (RefCell::default(), self.schema, 0);
        let delta = blocks.iter().flat_map(|&(at, node)| {
            let kept = (at - replace(&mut passed, at)) as u32;
            let block = Delta::Inserted(NewBlock { node, schema, ids: &ids }, None);
            (kept > 0).then_some(Delta::Retain(kept, None)).into_iter().chain([block])
        });
        TextRef::from(BranchPtr::from(parent.as_ref())).apply_delta(self.txn, delta);
        ids.take()
    }
}

/// Each step puts an id in front of a position, or takes out the one that is there.
fn follow(index: &mut Vec<BranchID>, steps: Vec<(usize, Option<BranchID>)>) {
    let Some(&(start, _)) = steps.first() else { return };
    let (mut ids, mut next) = (Vec::new(), start);
    for (at, added) in steps {
        ids.extend_from_slice(&index[next..at]);
        next = at + usize::from(added.is_none());
        ids.extend(added);
    }
    index.splice(start..next, ids);
}

/// A block on its way into a delta. It tells its id itself, since a delta gives nothing back.
struct NewBlock<'a> {
    node: &'a Node,
    schema: &'a Schema,
    ids: &'a RefCell<Vec<BranchID>>,
}

impl Prelim for NewBlock<'_> {
    type Return = yrs::XmlElementRef;

    fn into_content(self, txn: &mut TransactionMut<'_>) -> (ItemContent, Option<Self>) {
        (XmlElementPrelim::empty(self.node.kind.name()).into_content(txn).0, Some(self))
    }

    fn integrate(self, txn: &mut TransactionMut<'_>, branch: BranchPtr) {
        Writer { txn, schema: self.schema }.fill(&branch.into(), self.node);
        self.ids.borrow_mut().push(branch.id());
    }
}
