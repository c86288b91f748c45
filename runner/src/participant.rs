//! What a bot can do to a document, wherever the document lives.

use std::sync::Arc;

use crate::edit::Scope;
use crate::host::{EditOutcome, EditRequest, Host, HostError, Snapshot};
use crate::protocol::Profile;

/// One profile on one document. Its missions never overlap.
pub trait Participant: Send + Sync {
    fn read(
        &self,
        scope: Option<&Scope>,
    ) -> impl Future<Output = Result<Snapshot, HostError>> + Send;

    fn edit(
        &self,
        request: &EditRequest<'_>,
    ) -> impl Future<Output = Result<EditOutcome, HostError>> + Send;

    /// Ends a mission and lets its edits stand.
    fn keep(&self, mission: usize) -> impl Future<Output = Result<(), HostError>> + Send;

    /// Ends a mission and takes back its edits.
    fn undo(&self, mission: usize) -> impl Future<Output = Result<(), HostError>> + Send;
}

/// A participant in the host's own process.
pub struct Embedded {
    pub host: Arc<Host>,
    pub profile: Arc<Profile>,
}

impl Participant for Embedded {
    async fn read(&self, scope: Option<&Scope>) -> Result<Snapshot, HostError> {
        self.host.read(scope)
    }

    async fn edit(&self, request: &EditRequest<'_>) -> Result<EditOutcome, HostError> {
        self.host.edit(&self.profile, request)
    }

    async fn keep(&self, mission: usize) -> Result<(), HostError> {
        self.host.keep(mission)
    }

    async fn undo(&self, mission: usize) -> Result<(), HostError> {
        self.host.undo(&self.profile, mission)
    }
}
