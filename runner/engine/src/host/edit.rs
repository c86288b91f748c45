//! The one way in which a participant's edits reach a document: check the role and the revision,
//! apply them to the tree, publish them in the Y.Doc, and journal them.

use docmuster_document::edit::{self, Edit, Refusal, Scope};
use docmuster_document::format::{Document, Overlap};
use docmuster_document::model::Change;
use docmuster_document::replica::Origin;

use super::{Host, HostError, Maker, State};
use crate::protocol::{Act, Decision, PastStep, Profile, StepResult};
use crate::store::{Enrolment, Event, MissionId, RecordId, Write};

/// A served edit stands at once, so no two are ever open together, and one number does for all.
const SERVED_AUTHOR: usize = 0;

/// A mission's step that edits.
pub struct EditRequest<'a> {
    /// Any number that no other mission on this host has.
    pub mission: usize,
    /// The number of the step in its mission.
    pub step: usize,
    /// The section that the edits are confined to.
    pub scope: Option<&'a Scope>,
    /// The revision that the edits were planned on.
    pub revision: u64,
    /// It holds the edits, and is journalled with the update.
    pub decision: &'a Decision,
}

/// Edits, and what they were planned on.
pub struct PlannedEdits<'a> {
    /// All of them are made, or none.
    pub edits: &'a [Edit],
    /// The section that they are confined to.
    pub scope: Option<&'a Scope>,
    /// That of the scope, or else of the whole document.
    pub revision: u64,
    /// The whole document at that revision. With it, the edits are stale only where others have
    /// changed the same words since.
    pub planned_on: Option<&'a Document>,
}

/// What came of some edits. Unless they are confirmed, the document is as it was.
#[derive(Debug)]
pub enum EditOutcome {
    /// They were made.
    Confirmed {
        /// The revision that they made.
        revision: u64,
    },
    /// The document has changed since they were planned.
    Stale,
    /// They do not apply to the document.
    Invalid(Refusal),
    /// The participant may not edit, or the document is read-only.
    NotAllowed,
}

/// What edits count to, which decides how they are journalled and undone.
#[derive(Clone, Copy)]
enum Owner<'a> {
    /// They stand once the mission ends, and a resumed run makes them again from the decision.
    Mission(&'a EditRequest<'a>),
    /// They stand at once, as a stored version. `request` is as in [`Host::edit_now`].
    Record { record: RecordId, request: Option<(&'a str, &'a str)> },
}

impl State {
    /// Checks the role and the revision. Gives the older document that the edits were planned on,
    /// if they have to be merged.
    fn admit<'a>(
        &mut self,
        actor: &Profile,
        planned: &PlannedEdits<'a>,
    ) -> Result<Option<&'a Document>, EditOutcome> {
        if !actor.role.may_edit() {
            return Err(EditOutcome::NotAllowed);
        }
        // A scope that has gone has changed too.
        if self.revisions.revision(planned.scope) == Ok(planned.revision) {
            return Ok(None);
        }
        planned.planned_on.map(Some).ok_or(EditOutcome::Stale)
    }

    /// Admits the edits. For those on an older document, gives the present one with them merged in.
    fn prepare(
        &mut self,
        actor: &Profile,
        planned: &PlannedEdits<'_>,
    ) -> Result<Option<Document>, EditOutcome> {
        let Some(base) = self.admit(actor, planned)? else { return Ok(None) };
        let edited =
            edit::edited(base, planned.scope, planned.edits).map_err(EditOutcome::Invalid)?;
        let merged = edited.merged(base, self.revisions.document(), Overlap::Refuse);
        merged.map(Some).map_err(|_| EditOutcome::Stale)
    }
}

impl Host {
    /// Applies all of the edits or none, and only to the revision that they were planned on.
    pub fn edit(
        &self,
        actor: &Profile,
        request: &EditRequest<'_>,
    ) -> Result<EditOutcome, HostError> {
        let &EditRequest { scope, revision, decision, .. } = request;
        let planned = PlannedEdits { edits: decision.edits(), scope, revision, planned_on: None };
        self.commit(actor, &planned, Owner::Mission(request))
    }

    /// Edits a served document. The edits count to the actor's record under `key`, for undoing. If
    /// they are confirmed, a receipt is stored with them under the id and the digest of `request`.
    pub fn edit_now(
        &self,
        actor: &Profile,
        planned: &PlannedEdits<'_>,
        key: &str,
        request: Option<(&str, &str)>,
    ) -> Result<EditOutcome, HostError> {
        // Edits that cannot be made need no record. Making one waits for the disk, so the state is
        // unlocked meanwhile, and people can go on typing.
        let name = {
            let state = &mut *self.state()?;
            if let Err(refused) = state.admit(actor, planned) {
                return Ok(refused);
            }
            state.live()?.name.clone()
        };
        let enrolment = Enrolment { participant: &actor.id, key, objective: "", is_open: false };
        match self.journal.enroll((self.number, &name), &enrolment)? {
            Some(record) => self.commit(actor, planned, Owner::Record { record, request }),
            // A served copy has no records, and is read-only.
            None => Ok(EditOutcome::NotAllowed),
        }
    }

    fn commit(
        &self,
        actor: &Profile,
        planned: &PlannedEdits<'_>,
        owner: Owner<'_>,
    ) -> Result<EditOutcome, HostError> {
        let state = &mut *self.state()?;
        state.check_open()?;
        let merged = match state.prepare(actor, planned) {
            Ok(merged) => merged,
            Err(refused) => return Ok(refused),
        };
        self.seed(state)?;
        let (mission, author, step) = match owner {
            Owner::Mission(request) => {
                (MissionId::Planned(request.mission), request.mission, Some(request.step))
            }
            Owner::Record { record, .. } => {
                // What people have typed must not count to the record's version.
                self.record(state.version_by_others());
                (MissionId::Enrolled(record), SERVED_AUTHOR, None)
            }
        };
        let change = match merged {
            Some(merged) => {
                let change = Change::by_content(state.revisions.document().tree(), merged.tree());
                state.revisions.replace(None, merged.into());
                change
            }
            None => match state.revisions.edit(author, planned.scope, planned.edits) {
                Ok(change) => change,
                Err(refusal) => return Ok(EditOutcome::Invalid(refusal)),
            },
        };
        let maker = Maker { mission: Some(mission), step, ..Maker::new(Origin::Agent, &actor.id) };
        let update = state.publish(&change, maker)?;
        let revision = state.revisions.current.revision;
        match owner {
            Owner::Mission(request) => {
                let act = confirmed_step(request, revision).into();
                let event = Event::Acted { mission: request.mission, act };
                self.record([Write::Event { event, content: None, update }]);
            }
            Owner::Record { record, request } => {
                state.revisions.keep(author);
                let version = state.version_of(record)?;
                let receipt = request.map(|(id, digest)| Write::Receipt {
                    digest: digest.to_owned(),
                    participant: actor.id.clone(),
                    request: id.to_owned(),
                    revision,
                });
                self.record(update.map(Write::Update).into_iter().chain(version).chain(receipt));
            }
        }
        Ok(EditOutcome::Confirmed { revision })
    }
}

fn confirmed_step(request: &EditRequest<'_>, made: u64) -> Act {
    let turn = PastStep {
        decision: request.decision.clone(),
        result: StepResult::Confirmed,
        problem: None,
        selection: None,
    };
    Act::Step { turn, planned_on: request.revision, made: Some(made) }
}
