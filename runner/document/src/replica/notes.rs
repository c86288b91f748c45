//! Plain values in maps beside the fragment, and the ids by which they hold on to blocks.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use yrs::{BranchID, Map, Out, ReadTxn, Transact, TransactionMut, WriteTxn, XmlFragment, XmlOut};

use super::Replica;
use super::values::{from_any, to_any};
use crate::model::{MOST_DEPTH, Path};
use crate::names::{Named, named};

/// The names of all these maps begin with it.
pub(super) const PREFIX: &str = "docmuster.";

named! {
    /// One of the maps.
    pub enum Shelf {
        Proposals = "docmuster.proposals",
        /// The requests that made proposals, which outlive them.
        Proposed = "docmuster.proposed",
        /// The latest proposals that were accepted or rejected.
        Decided = "docmuster.decided",
        Threads = "docmuster.threads",
        Messages = "docmuster.messages",
        Authors = "docmuster.authors",
    }
}

/// A change to one entry of a map.
pub struct Note {
    shelf: Shelf,
    key: String,
    value: Option<Value>,
}

/// The Yjs id of a block's element. It means the same on every replica of the document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct BlockId {
    pub(super) client: u64,
    pub(super) clock: u32,
}

impl Shelf {
    pub fn put(self, key: &str, value: &impl Serialize) -> Note {
        Note { shelf: self, key: key.to_owned(), value: serde_json::to_value(value).ok() }
    }

    pub fn remove(self, key: &str) -> Note {
        Note { shelf: self, key: key.to_owned(), value: None }
    }
}

impl Note {
    pub(super) fn write(&self, txn: &mut TransactionMut<'_>) {
        let map = txn.get_or_insert_map(self.shelf.name());
        match &self.value {
            Some(value) => drop(map.insert(txn, &*self.key, to_any(value))),
            None => drop(map.remove(txn, &self.key)),
        }
    }
}

impl BlockId {
    pub(super) fn of(node: &XmlOut) -> Option<Self> {
        let BranchID::Nested(id) = node.id() else { return None };
        Some(Self { client: id.client.get(), clock: id.clock })
    }
}

impl Replica {
    /// None too for an entry of another shape, since any writer can put anything there.
    pub fn note<T: DeserializeOwned>(&self, shelf: Shelf, key: &str) -> Option<T> {
        let txn = self.doc.transact();
        read(txn.get_map(shelf.name())?.get(&txn, key)?)
    }

    /// The entries that have the right shape, by key.
    pub fn notes<T: DeserializeOwned>(&self, shelf: Shelf) -> Vec<(String, T)> {
        let txn = self.doc.transact();
        let Some(map) = txn.get_map(shelf.name()) else { return Vec::new() };
        let mut notes: Vec<_> = map
            .iter(&txn)
            .filter_map(|(key, value)| Some((key.to_owned(), read(value)?)))
            .collect();
        notes.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        notes
    }

    /// The elements whose path is no longer than `depth`, in document order.
    pub fn block_ids(&self, depth: usize) -> Vec<(Path, BlockId)> {
        let root = self.doc.get_or_insert_xml_fragment(self.fragment.clone());
        let mut ids = Vec::new();
        collect(&self.doc.transact(), &root, &[], depth.min(MOST_DEPTH), &mut ids);
        ids
    }
}

fn collect(
    txn: &impl ReadTxn,
    parent: &impl XmlFragment,
    path: &[usize],
    depth: usize,
    ids: &mut Vec<(Path, BlockId)>,
) {
    for (index, child) in parent.children(txn).enumerate() {
        let (XmlOut::Element(element), Some(id)) = (&child, BlockId::of(&child)) else { continue };
        let path = [path, &[index]].concat();
        ids.push((path.clone(), id));
        if path.len() < depth {
            collect(txn, element, &path, depth, ids);
        }
    }
}

fn read<T: DeserializeOwned>(value: Out) -> Option<T> {
    let Out::Any(value) = value else { return None };
    serde_json::from_value(Some(from_any(&value)).filter(has_safe_numbers)?).ok()
}

/// yrs takes it for granted that a client's id has 53 bits.
fn has_safe_numbers(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.as_u64().is_none_or(|number| number >> 53 == 0),
        Value::Array(items) => items.iter().all(has_safe_numbers),
        Value::Object(fields) => fields.values().all(has_safe_numbers),
        _ => true,
    }
}
