//! What a bot can do to a document, wherever the document lives.

mod embedded;
mod remote;

use std::sync::Arc;

use docmuster_document::edit::Scope;
pub use embedded::Embedded;
pub use remote::{Assignment, Remote};

use crate::host::{Beginning, EditOutcome, EditRequest, EndRequest, HostError, Snapshot};
use crate::protocol::{Decision, Entry};
use crate::remote::RemoteError;
use crate::store::StoreError;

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
}

impl ParticipantError {
    /// An outage leaves a mission to be resumed, unless its run is being ended for good.
    pub fn postponing(error: RemoteError, is_abandoned: bool) -> Self {
        if error.is_outage() && !is_abandoned { Self::Postponed(error) } else { error.into() }
    }
}

/// What a mission had asked of a server when it was interrupted, and has to ask again.
pub enum Unfinished {
    Edit {
        decision: Decision,
        planned_on: u64,
    },
    /// It had ended, with this entry.
    Undo(Arc<Entry>),
}

/// One profile on one document. Its missions never overlap.
pub trait Participant: Send + Sync {
    fn begin(
        &self,
        mission: usize,
        scope: Option<&Scope>,
    ) -> impl Future<Output = Result<Beginning, ParticipantError>> + Send;

    /// Asked after [`Self::begin`].
    fn unfinished(&self) -> impl Future<Output = Option<Unfinished>> + Send {
        async { None }
    }

    /// Takes in what has happened elsewhere, before and after a wait for a planner.
    fn catch_up(&self) -> impl Future<Output = ()> + Send;

    fn read(
        &self,
        scope: Option<&Scope>,
    ) -> impl Future<Output = Result<Snapshot, ParticipantError>> + Send;

    fn edit(
        &self,
        request: &EditRequest<'_>,
    ) -> impl Future<Output = Result<EditOutcome, ParticipantError>> + Send;

    /// Passes a comment on to a server, once its step has been given to the journal.
    fn deliver_comment(
        &self,
        _step: usize,
        _comment: &Decision,
    ) -> impl Future<Output = Result<(), ParticipantError>> + Send {
        async { Ok(()) }
    }

    /// What a mission has changed so far.
    fn diff(
        &self,
        mission: usize,
        scope: Option<&Scope>,
    ) -> impl Future<Output = Result<String, ParticipantError>> + Send;

    fn end(
        &self,
        request: &EndRequest<'_>,
    ) -> impl Future<Output = Result<(), ParticipantError>> + Send;
}
