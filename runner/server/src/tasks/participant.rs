//! How a task reads and edits its document: the served one, or under review a draft of its own.

use std::sync::Arc;

use docmuster_document::edit;
use docmuster_document::fail_point::FailPoint;
use docmuster_document::format::{Document, unified_diff};
use docmuster_document::model::Digest;
use docmuster_engine::host::{Beginning, EditOutcome, HostError, Snapshot, within};
use docmuster_engine::manifest::MissionPlan;
use docmuster_engine::participant::{Participant, ParticipantError, Unfinished};
use docmuster_engine::protocol::{Act, Decision, Entry};
use docmuster_engine::store::{Enrolment, Progress, RecordId, Write};

use crate::CallError;
use crate::tools::Call;

pub(super) struct TaskParticipant<'a> {
    pub call: &'a Call<'a>,
    pub planned: &'a MissionPlan,
    /// What the task has done, which a restart goes on from.
    pub progress: Progress,
    /// Under review, `base` with the task's edits.
    pub draft: Option<Arc<Document>>,
    /// The ids of the proposals that the draft became.
    pub proposals: Vec<String>,
    /// The whole document as the task found it.
    base: Arc<Document>,
    /// The whole document at the latest read, which a pending decision was planned on. None if a
    /// restart has lost it.
    seen: Option<Snapshot>,
    record: Option<RecordId>,
}

fn digest_of(document: &Document) -> Digest {
    Digest::of_bytes(document.text().as_bytes())
}

impl<'a> TaskParticipant<'a> {
    /// Also makes the task's record, unless it has one.
    pub(super) fn enrol(
        call: &'a Call<'a>,
        planned: &'a MissionPlan,
        progress: Progress,
        base: Arc<Document>,
        draft: Option<Arc<Document>>,
    ) -> Result<Self, CallError> {
        let terms = &planned.spec.terms;
        let enrolment = Enrolment {
            participant: &call.actor.id,
            key: &planned.id,
            objective: &terms.objective,
            is_open: !terms.keep_on_failure,
        };
        let journal = &call.server.served.journal;
        let record = journal.enroll((planned.document, &call.room.name), &enrolment)?;
        Ok(Self { call, planned, progress, draft, proposals: Vec::new(), base, seen: None, record })
    }

    /// Notes a decision that was planned on the latest read.
    pub(super) fn note_pending(&mut self, decision: &Decision) {
        let planned_on = self.seen.as_ref().map(|seen| digest_of(&seen.document));
        self.progress.pending = planned_on.map(|digest| (decision.clone(), digest));
    }

    /// The same after a restart, so that a step counts once.
    pub(super) fn request_id(&self, step: usize) -> String {
        format!("{}/{step}", self.planned.id)
    }

    /// Gives the scope, and the whole document. A draft's revision is the number of its edits.
    fn read_with_whole(&self) -> Result<(Snapshot, Arc<Document>), HostError> {
        let scope = self.call.scope.as_ref();
        let Some(draft) = &self.draft else { return self.call.room.host.read_with_whole(scope) };
        let is_edit = |act: &&Act| matches!(act, Act::Step { made: Some(_), .. });
        let revision = self.progress.acts.iter().filter(is_edit).count() as u64;
        Ok((Snapshot { revision, document: within(draft, scope)? }, draft.clone()))
    }

    /// The present revision, if nobody has changed the document since the task's last edit.
    ///
    /// A restart numbers revisions anew, and the guard against a repeated edit compares them.
    fn revision_as_left(&self) -> Result<Option<u64>, HostError> {
        let (Some(record), None) = (self.record, &self.draft) else { return Ok(None) };
        let journal = &self.call.server.served.journal;
        let versions = journal.versions_from(self.planned.document, record)?;
        if versions.last().is_none_or(|version| version.record != Some(record)) {
            return Ok(None);
        }
        Ok(self.read_with_whole().ok().map(|(now, _)| now.revision))
    }

    /// Gives the last edit, and the steps that were planned on it, the revision that it has now.
    fn renumber_last_edit(&mut self, revision: u64) {
        for act in self.progress.acts.iter_mut().rev() {
            match act {
                Act::Step { made: Some(made), .. } => {
                    *made = revision;
                    return;
                }
                Act::Step { planned_on, .. } => *planned_on = revision,
                Act::Verified(_) => {}
            }
        }
    }

    async fn make_edits(
        &mut self,
        step: usize,
        decision: &Decision,
    ) -> Result<EditOutcome, CallError> {
        let call = self.call;
        let request = self.request_id(step);
        // The edit may have been made just before a kill.
        if let Some((revision, _)) = call.receipt(Some(&request))? {
            let revision = self.revision_as_left()?.unwrap_or(revision);
            return Ok(EditOutcome::Confirmed { revision });
        }
        let Some(Snapshot { revision, document }) = &self.seen else {
            return Ok(EditOutcome::Stale);
        };
        let Some(draft) = &mut self.draft else {
            let planned_on = (*revision, Some(&**document));
            let edit = async {
                call.edit(&self.planned.id, planned_on, decision.edits(), Some((&request, "")))
            };
            return call.do_durably(false, edit).await;
        };
        Ok(match edit::edited(document, call.scope.as_ref(), decision.edits()) {
            Ok(edited) => {
                *draft = edited.into();
                EditOutcome::Confirmed { revision: revision + 1 }
            }
            Err(refusal) => EditOutcome::Invalid(refusal),
        })
    }

    /// Undoes the task's edits, keeps them, or makes proposals of its draft. Then it journals the entry.
    async fn settle(&mut self, entry: &Arc<Entry>, keeps_edits: bool) -> Result<(), HostError> {
        let Self { call, planned, .. } = *self;
        match (&self.draft, keeps_edits) {
            (None, false) => drop(call.take_back(Some(&planned.id), true).await?),
            (Some(draft), true) => {
                let message = entry.message.as_deref();
                self.proposals = call.room.host.review().propose(
                    &call.actor,
                    &planned.id,
                    &self.base,
                    draft,
                    message,
                )?;
            }
            (None, true) | (Some(_), false) => {}
        }
        let ended = |record| Write::TaskEntry { record, entry: entry.clone() };
        call.server.served.journal.add(planned.document, self.record.map(ended));
        Ok(())
    }
}

impl Participant for TaskParticipant<'_> {
    async fn begin(&mut self) -> Result<Beginning, ParticipantError> {
        let document = within(&self.base, self.call.scope.as_ref()).map_err(HostError::Scope)?;
        if !self.progress.acts.is_empty() || self.progress.pending.is_some() {
            // Opening the document has journalled what others did to it meanwhile.
            self.call.server.served.journal.durable().await?;
            if let Some(revision) = self.revision_as_left()? {
                self.renumber_last_edit(revision);
            }
        }
        // Only the digest of what a pending decision was planned on is stored.
        if let Some((_, planned_on)) = &self.progress.pending
            && let Ok((now, whole)) = self.read_with_whole()
            && digest_of(&whole) == *planned_on
        {
            self.seen = Some(Snapshot { revision: now.revision, document: whole });
        }
        Ok(Beginning { document, acts: self.progress.acts.clone() })
    }

    fn unfinished(&self) -> Option<Unfinished> {
        let (decision, _) = self.progress.pending.clone()?;
        // No edit makes the revision 0, so a lost one is never taken for that of a repeated edit.
        let planned_on = self.seen.as_ref().map_or(0, |seen| seen.revision);
        Some(Unfinished::Decision { decision, planned_on })
    }

    async fn read(&mut self) -> Result<Snapshot, ParticipantError> {
        let (now, whole) = self.read_with_whole()?;
        self.seen = Some(Snapshot { revision: now.revision, document: whole });
        Ok(now)
    }

    /// It goes by the document that it last read, which says more than the revision does.
    async fn edit(
        &mut self,
        step: usize,
        decision: &Decision,
        _: u64,
    ) -> Result<EditOutcome, ParticipantError> {
        let outcome = self.make_edits(step, decision).await?;
        FailPoint::TaskEdited.pass();
        Ok(outcome)
    }

    async fn diff(&mut self) -> Result<String, ParticipantError> {
        let Self { call, planned, .. } = *self;
        if let Some(draft) = &self.draft {
            let scope = call.scope.as_ref();
            return Ok(match (within(&self.base, scope), within(draft, scope)) {
                (Ok(before), Ok(after)) => unified_diff(&before.text(), &after.text()),
                _ => unified_diff(&self.base.text(), &draft.text()),
            });
        }
        let dry_undo = async {
            match call.take_back(Some(&planned.id), false).await {
                // Its edits cannot be told apart from other people's.
                Err(HostError::Entangled(_)) => Ok(String::new()),
                diff => Ok(diff?.unwrap_or_default()),
            }
        };
        Ok(call.do_durably(false, dry_undo).await?)
    }

    async fn end(&mut self, entry: &Arc<Entry>, keeps_edits: bool) -> Result<(), ParticipantError> {
        let call = self.call;
        // The driver has to see the host's own error, to tell that the edits cannot be undone.
        let settled = async { Ok(self.settle(entry, keeps_edits).await) };
        Ok(call.do_durably(false, settled).await??)
    }
}
