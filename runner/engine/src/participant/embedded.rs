//! A participant in the host's own process.

use std::sync::Arc;

use docmuster_document::edit::Scope;

use super::{Participant, ParticipantError};
use crate::host::{Beginning, EditOutcome, EditRequest, EndRequest, Host, Snapshot};
use crate::protocol::{Decision, Entry, Profile};

/// A mission of a run, on a document that the run has opened.
pub(crate) struct Embedded<'a> {
    pub host: &'a Host,
    pub profile: &'a Profile,
    /// The mission's number in the plan.
    pub mission: usize,
    pub scope: Option<&'a Scope>,
    /// The work of ended missions may be saved while others go on.
    pub may_save: bool,
}

impl Participant for Embedded<'_> {
    async fn begin(&mut self) -> Result<Beginning, ParticipantError> {
        Ok(self.host.begin(self.mission, self.scope)?)
    }

    async fn catch_up(&mut self) {
        self.host.keep_up(self.may_save).await;
    }

    async fn read(&mut self) -> Result<Snapshot, ParticipantError> {
        Ok(self.host.read(self.scope)?)
    }

    async fn edit(
        &mut self,
        step: usize,
        decision: &Decision,
        revision: u64,
    ) -> Result<EditOutcome, ParticipantError> {
        let Self { mission, scope, .. } = *self;
        Ok(self
            .host
            .edit(self.profile, &EditRequest { mission, step, scope, revision, decision })?)
    }

    async fn diff(&mut self) -> Result<String, ParticipantError> {
        Ok(self.host.diff(self.mission, self.scope)?)
    }

    async fn end(&mut self, entry: &Arc<Entry>, keeps_edits: bool) -> Result<(), ParticipantError> {
        let request = EndRequest { mission: self.mission, keeps_edits, entry: Some(entry) };
        Ok(self.host.end(self.profile, &request)?)
    }
}
