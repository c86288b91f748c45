//! Who wrote which characters. An entry says whose a client's writing is from one clock value on.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use yrs::types::text::YChange;
use yrs::{
    Any, ClientID, IdSet, Out, ReadTxn, Snapshot, Text, Transact, TransactionMut, XmlFragment,
    XmlOut,
};

use super::{BlockId, Note, Replica, Shelf};
use crate::model::{MOST_DEPTH, NodeType, Path, Schema};
use crate::names::named;

named! {
    /// What kind of actor made an update.
    pub enum Origin {
        Agent = "agent",
        /// A person, who types or asks for an undo.
        User = "user",
        /// docmuster itself, for a file that it read or that another program changed.
        System = "system",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Author {
    pub actor: String,
    pub origin: Origin,
}

/// Characters of one text block that one client wrote in a row.
pub struct Written {
    pub path: Path,
    pub range: Range<usize>,
    pub client: u64,
    pub author: Option<Author>,
}

fn key(client: u64, clock: u32) -> String {
    format!("{client}:{clock}")
}

fn read_key(key: &str) -> Option<(u64, u32)> {
    let (client, clock) = key.split_once(':')?;
    client.parse().ok().zip(clock.parse().ok())
}

impl Replica {
    /// The note that has to go with this replica's next change, if its last was someone else's.
    pub fn sign(&mut self, author: Author) -> Option<Note> {
        if self.signed.as_ref() == Some(&author) {
            return None;
        }
        let clock = self.doc.transact().state_vector().get(&ClientID::new(self.client));
        Some(Shelf::Authors.put(&key(self.client, clock), self.signed.insert(author)))
    }

    /// The note that all of another client's writing is by `author`, unless it has an author.
    pub fn credit(&self, client: u64, author: &Author) -> Option<Note> {
        let key = key(client, 0);
        self.note::<Author>(Shelf::Authors, &key)
            .is_none()
            .then(|| Shelf::Authors.put(&key, author))
    }

    /// All text, in document order.
    pub fn written(&self) -> Vec<Written> {
        let notes = self.notes(Shelf::Authors).into_iter();
        let authors = notes.filter_map(|(key, author)| Some((read_key(&key)?, author))).collect();
        let root = self.doc.get_or_insert_xml_fragment(self.fragment.clone());
        let txn = self.doc.transact_mut();
        // Deleted text has been collected, so there is no need to go through the deletions.
        let now = Snapshot::new(txn.state_vector(), IdSet::default());
        let mut walk = Walk { txn, now, authors, schema: &self.schema, written: Vec::new() };
        walk.children(&root, false, &[]);
        walk.written
    }
}

struct Walk<'a> {
    txn: TransactionMut<'a>,
    now: Snapshot,
    authors: BTreeMap<(u64, u32), Author>,
    schema: &'a Schema,
    written: Vec<Written>,
}

impl Walk<'_> {
    fn children(&mut self, parent: &impl XmlFragment, holds_text: bool, path: &[usize]) {
        let children: Vec<XmlOut> = parent.children(&self.txn).collect();
        let holds_text = holds_text || children.iter().any(|it| matches!(it, XmlOut::Text(_)));
        let mut end = 0;
        for (index, child) in children.iter().enumerate() {
            let runs = match child {
                XmlOut::Text(text) => self.runs(text),
                _ if holds_text => BlockId::of(child).map(|id| (id, 1)).into_iter().collect(),
                XmlOut::Element(element) if path.len() < MOST_DEPTH => {
                    let holds_text = self.schema.holds_text(NodeType::named(element.tag()));
                    self.children(element, holds_text, &[path, &[index]].concat());
                    continue;
                }
                _ => continue,
            };
            for (BlockId { client, clock }, length) in runs {
                let noted = self.authors.range((client, 0)..=(client, clock)).next_back();
                let (author, range) = (noted.map(|(_, it)| it.clone()), end..end + length);
                end = range.end;
                self.written.push(Written { path: path.to_vec(), range, client, author });
            }
        }
    }

    /// Seen from the empty document, every run is a change, which comes with its id.
    fn runs(&mut self, text: &impl Text) -> Vec<(BlockId, usize)> {
        let (now, empty) = (Some(&self.now), Snapshot::default());
        let runs = text.diff_range(&mut self.txn, now, Some(&empty), YChange::identity).into_iter();
        let run = |run: yrs::types::text::Diff<YChange>| {
            let (Out::Any(Any::String(text)), id) = (run.insert, run.ychange?.id) else {
                return None;
            };
            Some((BlockId { client: id.client.get(), clock: id.clock }, text.chars().count()))
        };
        runs.filter_map(run).collect()
    }
}
