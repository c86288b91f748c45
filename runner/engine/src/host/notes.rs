//! What proposals, threads and authors share: their errors, ids and way into the Y.Doc.

use std::sync::MutexGuard;

use docmuster_document::model::{Change, Digest};
use docmuster_document::replica::{Note, Shelf};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Host, HostError, Maker, State};
use crate::store::{Update, Write};

#[derive(Debug, thiserror::Error)]
pub enum ReviewError {
    #[error("there is no pending proposal `{0}`; it may have been accepted or rejected already")]
    UnknownProposal(String),
    #[error(
        "the proposal `{0}` is outdated, because its text has changed or gone; reject it, and ask for a new one"
    )]
    Outdated(String),
    #[error("you have made no decision on the proposal `{0}` that can still be taken back")]
    Undecided(String),
    #[error("you have no such message in the thread `{0}`")]
    NotSaid(String),
    #[error("a comment that has replies cannot be taken back; resolve it instead")]
    Answered,
    #[error("there is no comment thread `{0}`")]
    UnknownThread(String),
    #[error(transparent)]
    Host(#[from] HostError),
}

/// The same for a request that is made again.
pub(super) fn id_of(prefix: char, actor: &str, key: &str, number: usize) -> String {
    let digest = Digest::of_bytes(serde_json::json!([actor, key, number]).to_string().as_bytes());
    format!("{prefix}-{:010x}", digest.half() >> 88)
}

/// A place in a list after all of these.
pub(super) fn next_order(orders: impl Iterator<Item = u32>) -> u32 {
    orders.max().map_or(0, |last| last.saturating_add(1))
}

impl State {
    /// Makes a change and notes in one transaction.
    pub(super) fn publish_noted(
        &mut self,
        change: &Change,
        notes: &[Note],
        maker: Maker<'_>,
    ) -> Result<Update, HostError> {
        let yjs = self.replica()?.apply_noted(change, notes).inspect_err(|_| self.broken = true)?;
        Ok(self.made(yjs, maker))
    }

    /// Lets the documents with something to review be found without opening the others.
    pub(super) fn awaits_review(&mut self) -> Result<Write, HostError> {
        #[derive(Deserialize)]
        struct Status {
            resolved: bool,
        }
        let replica = self.replica()?;
        let has_proposals = !replica.notes::<IgnoredAny>(Shelf::Proposals).is_empty();
        let is_open = |(_, thread): &(String, Status)| !thread.resolved;
        Ok(Write::AwaitsReview(has_proposals || replica.notes(Shelf::Threads).iter().any(is_open)))
    }

    /// What has to be stored for notes, which leave the content and its revision as they are.
    pub(super) fn note(
        &mut self,
        notes: &[Note],
        maker: Maker<'_>,
    ) -> Result<[Write; 2], HostError> {
        let update = self.publish_noted(&Change::default(), notes, maker)?;
        Ok([Write::Update(update), self.awaits_review()?])
    }
}

impl Host {
    /// The state, with a Y.Doc.
    pub(super) fn seeded(&self) -> Result<MutexGuard<'_, State>, HostError> {
        let mut state = self.state()?;
        state.check_open()?;
        self.seed(&mut state)?;
        Ok(state)
    }

    pub(super) fn note(
        &self,
        state: &mut State,
        notes: &[Note],
        maker: Maker<'_>,
    ) -> Result<(), HostError> {
        self.record(state.note(notes, maker)?);
        Ok(())
    }
}
