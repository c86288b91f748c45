//! Proposals, comment threads and people's decisions on them. They are notes in the document's
//! Y.Doc, so every editor gets them, and they leave the content and its revision as they are.

mod block_range;
mod decisions;
mod proposals;
mod threads;

use docmuster_document::model::{Change, Digest};
use docmuster_document::replica::{Note, Shelf};
pub use proposals::ShownProposal;
use serde::Deserialize;
use serde::de::IgnoredAny;
pub use threads::commented;

use super::{Host, HostError, Maker, State};
use crate::store::Write;

/// A handle on the proposals and comment threads of a host's document.
#[derive(Clone, Copy)]
pub struct Review<'a> {
    host: &'a Host,
}

/// Why a request about a proposal or a thread was not carried out.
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

/// An id that is the same for a request that is made again.
fn id_of(prefix: char, actor: &str, key: &str, number: usize) -> String {
    let digest = Digest::of_bytes(serde_json::json!([actor, key, number]).to_string().as_bytes());
    format!("{prefix}-{:010x}", digest.half() >> 88)
}

/// A place in a list after all of these.
fn next_order(orders: impl Iterator<Item = u32>) -> u32 {
    orders.max().map_or(0, |last| last.saturating_add(1))
}

impl State {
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

    /// Publishes notes, and gives what has to be stored.
    fn note(&mut self, notes: &[Note], maker: Maker<'_>) -> Result<[Write; 2], HostError> {
        let update = self.publish_noted(&Change::default(), notes, maker)?;
        Ok([Write::Update(update), self.awaits_review()?])
    }
}

impl Host {
    /// Its proposals and comment threads.
    pub fn review(&self) -> Review<'_> {
        Review { host: self }
    }
}

impl Review<'_> {
    /// Publishes notes and journals them.
    fn note(&self, state: &mut State, notes: &[Note], maker: Maker<'_>) -> Result<(), HostError> {
        self.host.record(state.note(notes, maker)?);
        Ok(())
    }
}
