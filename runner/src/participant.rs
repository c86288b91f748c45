//! What a bot can do to a document, wherever the document lives.

use std::sync::Arc;

use crate::edit::Scope;
use crate::host::{Beginning, EditOutcome, EditRequest, EndRequest, Host, HostError, Snapshot};
use crate::protocol::Profile;

/// One profile on one document. Its missions never overlap.
pub trait Participant: Send + Sync {
    fn begin(
        &self,
        mission: usize,
        scope: Option<&Scope>,
    ) -> impl Future<Output = Result<Beginning, HostError>> + Send;

    /// Takes in what has happened elsewhere, before and after a wait for a planner.
    fn catch_up(&self) -> impl Future<Output = ()> + Send;

    fn read(
        &self,
        scope: Option<&Scope>,
    ) -> impl Future<Output = Result<Snapshot, HostError>> + Send;

    fn edit(
        &self,
        request: &EditRequest<'_>,
    ) -> impl Future<Output = Result<EditOutcome, HostError>> + Send;

    /// What a mission has changed so far.
    fn diff(
        &self,
        mission: usize,
        scope: Option<&Scope>,
    ) -> impl Future<Output = Result<String, HostError>> + Send;

    fn end(&self, request: &EndRequest<'_>) -> impl Future<Output = Result<(), HostError>> + Send;
}

/// A participant in the host's own process.
pub struct Embedded {
    pub host: Arc<Host>,
    pub profile: Arc<Profile>,
    /// The work of ended missions may be saved while others go on.
    pub may_save: bool,
}

impl Participant for Embedded {
    async fn begin(&self, mission: usize, scope: Option<&Scope>) -> Result<Beginning, HostError> {
        self.host.begin(mission, scope)
    }

    async fn catch_up(&self) {
        self.host.keep_up(self.may_save).await;
    }

    async fn read(&self, scope: Option<&Scope>) -> Result<Snapshot, HostError> {
        self.host.read(scope)
    }

    async fn edit(&self, request: &EditRequest<'_>) -> Result<EditOutcome, HostError> {
        self.host.edit(&self.profile, request)
    }

    async fn diff(&self, mission: usize, scope: Option<&Scope>) -> Result<String, HostError> {
        self.host.diff(mission, scope)
    }

    async fn end(&self, request: &EndRequest<'_>) -> Result<(), HostError> {
        self.host.end(&self.profile, request)
    }
}
