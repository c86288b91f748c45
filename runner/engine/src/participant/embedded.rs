//! A participant in the host's own process.

use std::sync::Arc;

use docmuster_document::edit::Scope;

use super::{Participant, ParticipantError};
use crate::host::{Beginning, EditOutcome, EditRequest, EndRequest, Host, Snapshot};
use crate::protocol::Profile;

pub struct Embedded {
    pub host: Arc<Host>,
    pub profile: Arc<Profile>,
    /// The work of ended missions may be saved while others go on.
    pub may_save: bool,
}

impl Participant for Embedded {
    async fn begin(
        &self,
        mission: usize,
        scope: Option<&Scope>,
    ) -> Result<Beginning, ParticipantError> {
        Ok(self.host.begin(mission, scope)?)
    }

    async fn catch_up(&self) {
        self.host.keep_up(self.may_save).await;
    }

    async fn read(&self, scope: Option<&Scope>) -> Result<Snapshot, ParticipantError> {
        Ok(self.host.read(scope)?)
    }

    async fn edit(&self, request: &EditRequest<'_>) -> Result<EditOutcome, ParticipantError> {
        Ok(self.host.edit(&self.profile, request)?)
    }

    async fn diff(
        &self,
        mission: usize,
        scope: Option<&Scope>,
    ) -> Result<String, ParticipantError> {
        Ok(self.host.diff(mission, scope)?)
    }

    async fn end(&self, request: &EndRequest<'_>) -> Result<(), ParticipantError> {
        Ok(self.host.end(&self.profile, request)?)
    }
}
