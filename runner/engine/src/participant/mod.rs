//! What a bot can do to a document, wherever the document lives.

mod embedded;
mod remote;

use std::sync::Arc;

pub(crate) use embedded::Embedded;
pub(crate) use remote::{Assignment, Remote};

use crate::host::{Beginning, EditOutcome, HostError, Snapshot};
use crate::protocol::{Decision, Entry};
use crate::remote::RemoteError;
use crate::store::StoreError;

/// Why a document could not be read or changed. A stale or invalid edit is none of these.
#[derive(Debug, thiserror::Error)]
pub enum ParticipantError {
    #[error(transparent)]
    Host(#[from] HostError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Remote(#[from] RemoteError),
    /// The mission has not ended, and resuming its run takes it further.
    #[error(transparent)]
    Postponed(RemoteError),
    #[error("its edits are still on the server: {0}")]
    NotUndone(RemoteError),
    /// The server that runs a task could not do its own part.
    #[error("{0}")]
    Server(String),
}

impl ParticipantError {
    /// An outage leaves a mission to be resumed, unless its run is being ended for good.
    pub fn postponing(error: RemoteError, is_abandoned: bool) -> Self {
        if error.is_outage() && !is_abandoned { Self::Postponed(error) } else { error.into() }
    }
}

/// What a mission was in the middle of when it was interrupted.
pub enum Unfinished {
    /// Carrying out a decision, which may or may not have taken effect.
    Decision { decision: Decision, planned_on: u64 },
    /// Undoing its edits, after it had ended with this entry.
    Undo(Arc<Entry>),
}

/// One mission's access to its document, or to its scope of that.
pub trait Participant: Send {
    /// Gives what the mission starts from. It is called once, before all else.
    fn begin(&mut self) -> impl Future<Output = Result<Beginning, ParticipantError>> + Send;

    /// What has to be done again after an interruption.
    fn unfinished(&self) -> Option<Unfinished> {
        None
    }

    /// Takes in what has happened elsewhere, before and after a wait for a planner.
    fn catch_up(&mut self) -> impl Future<Output = ()> + Send {
        async {}
    }

    /// The document or scope as it is now.
    fn read(&mut self) -> impl Future<Output = Result<Snapshot, ParticipantError>> + Send;

    /// Makes all of the edits of a decision that was planned on `revision`, or none.
    fn edit(
        &mut self,
        step: usize,
        decision: &Decision,
        revision: u64,
    ) -> impl Future<Output = Result<EditOutcome, ParticipantError>> + Send;

    /// Passes a comment on to a server, once its step has been given to the journal.
    fn deliver_comment(
        &mut self,
        _step: usize,
        _comment: &Decision,
    ) -> impl Future<Output = Result<(), ParticipantError>> + Send {
        async { Ok(()) }
    }

    /// What the mission has changed so far.
    fn diff(&mut self) -> impl Future<Output = Result<String, ParticipantError>> + Send;

    /// Keeps the mission's edits or undoes them, and stores its entry. An undo that fails changes
    /// nothing, so this can then be called again to keep them.
    fn end(
        &mut self,
        entry: &Arc<Entry>,
        keeps_edits: bool,
    ) -> impl Future<Output = Result<(), ParticipantError>> + Send;
}
