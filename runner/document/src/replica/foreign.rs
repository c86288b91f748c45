//! Syncing with editors, whose bytes are not trusted.

use std::panic::{AssertUnwindSafe, catch_unwind};

use yrs::branch::BranchPtr;
use yrs::types::TypeRef;
use yrs::updates::decoder::Decode;
use yrs::updates::encoder::Encode;
use yrs::{BranchID, ClientID, ID, Map, ReadTxn, StateVector, Transact, Update, WriteTxn};

use super::{Replica, ReplicaError, guard};
use crate::model::{MOST_DEPTH, Node};

/// Each client id from here up stands for one instance of a host, which stores what it writes before
/// anyone sees it. So a replica that has more from one of them than the host does comes from another
/// history, and merging it would double the text. They are only a millionth of all ids, since an
/// editor built on yrs draws its own from all 53 bits.
pub const FIRST_INSTANCE: u64 = (1 << 53) - (1 << 33);
/// A map that holds the document's identity.
const OWN: &str = "docmuster.own";
const IDENTITY: &str = "identity";

pub fn instance_id() -> u64 {
    FIRST_INSTANCE + u64::from(fastrand::u32(..))
}

#[derive(Debug, thiserror::Error)]
pub enum ForeignError {
    #[error("it builds on updates that have not arrived")]
    Early,
    #[error(
        "it comes from another history of the document; keep any unsaved typing elsewhere, and open the document anew"
    )]
    OtherHistory,
    #[error("{0}")]
    Unsound(String),
    /// The replica may hold a part of it, and must be dropped.
    #[error(transparent)]
    Harmful(#[from] ReplicaError),
}

/// What an update brought that was new.
pub struct Taken {
    pub yjs: Vec<u8>,
    /// The clients that wrote in it.
    pub writers: Vec<u64>,
    /// What it typed into blocks that are no more, and so is in no block.
    pub stranded: String,
}

/// Several updates of one replica as one.
pub fn merged_updates(updates: &[Vec<u8>]) -> Result<Vec<u8>, ReplicaError> {
    yrs::merge_updates_v1(updates).map_err(|error| ReplicaError::Damaged(error.to_string()))
}

fn depth(node: &Node) -> usize {
    1 + node.children().iter().map(|child| depth(child)).max().unwrap_or(0)
}

/// Whether only shared texts changed. `changed` has each type that did, with its ancestors after it.
fn only_texts(changed: &[BranchPtr]) -> Result<bool, ReplicaError> {
    let mut only_texts = !changed.is_empty();
    for chain in changed.split_inclusive(|branch| matches!(branch.id(), BranchID::Root(_))) {
        if chain.len() > MOST_DEPTH + 3 {
            return Err(ReplicaError::Damaged(format!("it nests more than {MOST_DEPTH} deep")));
        }
        // A text of the root's own reads as nothing while it is empty.
        only_texts &= matches!(chain[0].type_ref(), TypeRef::XmlText) && chain.len() > 2;
    }
    Ok(only_texts)
}

impl Replica {
    pub fn state_vector(&self) -> Vec<u8> {
        self.doc.transact().state_vector().encode_v1()
    }

    /// What a replica with this state vector lacks.
    pub fn missing_from(&self, state_vector: &[u8]) -> Result<Vec<u8>, ForeignError> {
        let theirs = guard::read_state_vector(state_vector).map_err(ForeignError::Unsound)?;
        let txn = self.doc.transact();
        let (ours, mut shared) = (txn.state_vector(), StateVector::default());
        for (client, clock) in theirs {
            let known = ours.get(&ClientID::new(client));
            if client >= FIRST_INSTANCE && clock > known {
                return Err(ForeignError::OtherHistory);
            }
            if known > 0 {
                shared.set_max(ClientID::new(client), clock.min(known));
            }
        }
        // A clock may point into the middle of a character.
        catch_unwind(AssertUnwindSafe(|| txn.encode_diff_v1(&shared))).map_err(|_| {
            ForeignError::Unsound("its state vector does not fit the document".to_owned())
        })
    }

    /// Takes in an editor's update, unless it would leave the document unreadable.
    pub fn take(&mut self, update: &[u8]) -> Result<Option<Taken>, ForeignError> {
        let survey = guard::survey(update).map_err(ForeignError::Unsound)?;
        let known = self.doc.transact().state_vector();
        let known = |client: u64| known.get(&ClientID::new(client));
        let mut reaches =
            survey.reaches.iter().map(|(&client, reach)| (client, known(client), reach));
        if reaches.clone().any(|(client, known, reach)| {
            client >= FIRST_INSTANCE && reach.end.max(reach.needed) > known
        }) {
            return Err(ForeignError::OtherHistory);
        }
        let writers =
            reaches.clone().filter(|(_, known, reach)| reach.end > *known).map(|it| it.0).collect();
        if reaches.any(|(_, known, reach)| {
            reach.unbroken_from > known || reach.needed > known.max(reach.end)
        }) {
            return Err(ForeignError::Early);
        }
        let repeats_nothing = survey
            .reaches
            .iter()
            .all(|(&client, reach)| reach.end == 0 || reach.first == Some(known(client)));
        // A keystroke is all new, and can be passed on as it came.
        let is_all_new = repeats_nothing && survey.deletions.is_empty();
        self.index = None;

        let damaged = |error: &dyn std::fmt::Display| ReplicaError::Damaged(error.to_string());
        let apply = || {
            let mut txn = self.doc.transact_mut();
            // Cut to what others will get. yrs would believe a repeated text that names another parent.
            let news = (!repeats_nothing)
                .then(|| yrs::diff_updates_v1(update, &txn.state_vector().encode_v1()));
            let news = news.transpose().map_err(|error| damaged(&error))?;
            let decoded = Update::decode_v1(news.as_deref().unwrap_or(update))
                .map_err(|error| damaged(&error))?;
            txn.apply_update(decoded).map_err(|error| damaged(&error))?;
            if txn.has_missing_updates() {
                return Err(ReplicaError::Incomplete);
            }
            let is_new = !txn.insert_set().is_empty() || !txn.delete_set().is_empty();
            txn.commit();
            txn.changed_parent_types()
                .iter()
                .for_each(|changed| drop(self.remembered.remove(&changed.id())));
            let yjs = || if is_all_new { update.to_vec() } else { txn.encode_update_v1() };
            is_new.then(|| Ok((yjs(), only_texts(txn.changed_parent_types())?))).transpose()
        };
        let applied = catch_unwind(AssertUnwindSafe(apply))
            .unwrap_or_else(|_| Err(damaged(&"its parts contradict each other")));
        let Some((yjs, is_in_texts)) = applied? else { return Ok(None) };
        // Typing cannot spoil the tree, and is nearly all that editors send.
        if !(survey.is_typing && is_in_texts) {
            let tree = self.tree()?;
            if tree.inline().is_some() {
                Err(ReplicaError::Foreign("text outside any block"))?;
            }
            if depth(&tree) > MOST_DEPTH {
                Err(damaged(&format_args!("it nests more than {MOST_DEPTH} deep")))?;
            }
        }
        let is_keystroke = survey.is_typing && is_in_texts && survey.texts.len() <= 1;
        let stranded =
            if is_keystroke { String::new() } else { self.stranded(&survey, update, known) };
        Ok(Some(Taken { yjs, writers, stranded }))
    }

    fn stranded(
        &self,
        survey: &guard::Survey,
        update: &[u8],
        known: impl Fn(u64) -> u32,
    ) -> String {
        let mut new =
            survey.texts.iter().filter(|((client, _), last, _)| *last >= known(*client)).peekable();
        if new.peek().is_none() {
            return String::new();
        }
        let (deleted, mut stranded) = (self.doc.transact().snapshot().delete_set, Vec::new());
        for &((client, clock), last, ref bytes) in new {
            let is_its_own_doing = || {
                survey
                    .deletions
                    .iter()
                    .any(|(other, range)| *other == client && range.contains(&last))
            };
            if deleted.contains(&ID::new(ClientID::new(client), last)) && !is_its_own_doing() {
                let text = String::from_utf8_lossy(&update[bytes.clone()]);
                stranded
                    .extend(text.encode_utf16().skip(known(client).saturating_sub(clock) as usize));
            }
        }
        String::from_utf16_lossy(&stranded)
    }

    /// Whether an update has anything that this replica lacks. One that is unsound has.
    pub fn is_news(&self, update: &[u8]) -> bool {
        let Ok(survey) = guard::survey(update) else { return true };
        let known = self.doc.transact().snapshot();
        let adds = survey
            .reaches
            .iter()
            .any(|(&client, reach)| reach.end > known.state_map.get(&ClientID::new(client)));
        let mut deleted = survey.deletions.iter().flat_map(|(client, range)| {
            [range.start, range.end - 1].map(|clock| ID::new(ClientID::new(*client), clock))
        });
        adds || deleted.any(|id| !known.delete_set.contains(&id))
    }

    /// What tells this history of a document from any other, and the update that gives it one if it
    /// had none. With that, even a client of an empty document has something from an instance.
    pub fn identity(&mut self) -> (String, Option<Vec<u8>>) {
        let mut txn = self.doc.transact_mut();
        let own = txn.get_or_insert_map(OWN);
        if let Some(identity) = own.get(&txn, IDENTITY).and_then(|it| it.cast::<String>().ok()) {
            return (identity, None);
        }
        let identity = format!("{:x}", self.client);
        own.insert(&mut txn, IDENTITY, identity.clone());
        txn.commit();
        (identity, Some(txn.encode_update_v1()))
    }

    /// A replica under the same id that has only these updates, which are all that it ever wrote.
    pub fn rebuilt<'a>(
        &self,
        updates: impl IntoIterator<Item = &'a Vec<u8>>,
    ) -> Result<Self, ReplicaError> {
        let mut replica = Self::new(self.client, &self.fragment, self.schema.clone());
        updates.into_iter().try_for_each(|update| replica.receive(update))?;
        replica.tree().map(|_| replica)
    }
}
