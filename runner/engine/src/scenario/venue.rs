//! What the driver sees of a race during one turn.

use std::sync::Arc;

use docmuster_check::{Brief, Surroundings, Verification};
use docmuster_document::edit::Scope;
use docmuster_document::format::Document;
use docmuster_document::model::Node;

use super::Stage;
use crate::driver::{Abort, Needed, Observer, Venue};
use crate::host::{Beginning, EditOutcome, EditRequest, EndRequest, Host, HostError, Snapshot};
use crate::manifest::{Bot, MissionPlan};
use crate::participant::{Participant, ParticipantError};
use crate::protocol::{ContextView, Decision, Entry, Profile, Request};

pub(super) struct RaceVenue<'a> {
    pub stage: &'a Stage<'a>,
    /// The mission's number among the actors.
    pub number: usize,
    pub planned: &'a MissionPlan,
    pub bot: &'a Bot,
    pub hosting: Hosting<'a>,
}

/// A race stores nothing.
impl Observer for RaceVenue<'_> {}

impl<'a> Venue for RaceVenue<'a> {
    type Participant = Hosting<'a>;

    fn participant(&mut self) -> &mut Hosting<'a> {
        &mut self.hosting
    }

    async fn context(&mut self) -> Result<Vec<ContextView>, Abort> {
        Ok(self.stage.context(self.number, self.planned)?.to_vec())
    }

    async fn ask(&mut self, request: Request<'_>) -> Result<Decision, Abort> {
        Ok(self.stage.decide(&self.planned.spec, self.bot, request)?)
    }

    async fn verify(
        &mut self,
        brief: &Brief,
        subject: &Document,
        before: Option<&Node>,
        _: Needed,
    ) -> Result<Verification, Abort> {
        let surroundings = self.stage.surroundings(self.planned.spec.terms.brief.as_ref());
        Ok(brief.verify(subject, Surroundings { before, ..surroundings }))
    }
}

/// A mission's participant for one turn. Other schedules share the host, so it changes only a fork.
pub(super) struct Hosting<'a> {
    shared: &'a Host,
    mission: usize,
    profile: &'a Profile,
    scope: Option<&'a Scope>,
    /// None until the turn changes something.
    pub fork: Option<Host>,
    /// The mission has ended, and had edits that were taken back.
    pub is_undone: bool,
}

impl<'a> Hosting<'a> {
    pub(super) fn new(
        shared: &'a Host,
        mission: usize,
        profile: &'a Profile,
        scope: Option<&'a Scope>,
    ) -> Self {
        Self { shared, mission, profile, scope, fork: None, is_undone: false }
    }

    fn host(&self) -> &Host {
        self.fork.as_ref().unwrap_or(self.shared)
    }

    fn writable(&mut self) -> Result<&Host, HostError> {
        let fork = self.fork.take().map_or_else(|| self.shared.fork(), Ok)?;
        Ok(self.fork.insert(fork))
    }
}

impl Participant for Hosting<'_> {
    async fn begin(&mut self) -> Result<Beginning, ParticipantError> {
        Ok(self.host().begin(self.mission, self.scope)?)
    }

    async fn read(&mut self) -> Result<Snapshot, ParticipantError> {
        Ok(self.host().read(self.scope)?)
    }

    async fn edit(
        &mut self,
        step: usize,
        decision: &Decision,
        revision: u64,
    ) -> Result<EditOutcome, ParticipantError> {
        let Self { mission, profile, scope, .. } = *self;
        let is_current = self.host().read(scope).is_ok_and(|now| now.revision == revision);
        // A stale edit changes nothing, and so needs no fork.
        let host = if is_current { self.writable()? } else { self.host() };
        let outcome =
            host.edit(profile, &EditRequest { mission, step, scope, revision, decision })?;
        if !matches!(outcome, EditOutcome::Confirmed { .. }) {
            self.fork = None;
        }
        Ok(outcome)
    }

    async fn diff(&mut self) -> Result<String, ParticipantError> {
        Ok(self.host().diff(self.mission, self.scope)?)
    }

    async fn end(&mut self, _: &Arc<Entry>, keeps_edits: bool) -> Result<(), ParticipantError> {
        let Self { mission, profile, .. } = *self;
        if self.host().has_edits(mission)? {
            self.writable()?.end(profile, &EndRequest { mission, keeps_edits, entry: None })?;
            self.is_undone = !keeps_edits;
        }
        Ok(())
    }
}
