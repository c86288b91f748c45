//! A participant on a server. Whatever changes the document is in the journal before it is sent.

use std::sync::Arc;

use docmuster_document::fail_point::FailPoint;

use super::{Participant, ParticipantError, Unfinished};
use crate::host::{Beginning, EditOutcome, Snapshot};
use crate::protocol::{
    Act, Decision, Entry, Journalled, PastStep, Profile, Status, StepResult, WorkState,
};
use crate::remote::{Link, Prepared, Presence, RemoteDocument, RemoteError, Request, Work};
use crate::store::{Event, Journal, Logged, Write};

/// What a run knows about one mission on a remote document.
pub(crate) struct Assignment<'a> {
    pub document: &'a Arc<RemoteDocument>,
    pub profile: &'a Arc<Profile>,
    pub journal: &'a Journal,
    /// The document's number in the journal.
    pub number: usize,
    /// The mission's number in the plan.
    pub mission: usize,
    pub work: Work<'a>,
    /// What the people on the document are told that it does.
    pub activity: &'a str,
    /// The mission ends now, even if the server is away.
    pub is_abandoned: bool,
}

/// A mission of a run, on a document that a server holds.
pub(crate) struct Remote<'a> {
    assignment: Assignment<'a>,
    link: Arc<Link>,
    presence: Presence,
    sent: Sent,
}

#[derive(Default)]
struct Sent {
    /// Those that were confirmed, and then the one whose answer is not known.
    requests: Vec<Request>,
    /// The last of them is from before an interruption, and has no answer in the journal.
    is_unanswered: bool,
    /// The mission had ended like this, and was being undone.
    undoing: Option<Arc<Entry>>,
}

impl Sent {
    /// Gives what the mission began with, if it has begun, and what it did since.
    fn recall(&mut self, own: usize, log: Vec<Logged>) -> Option<(Vec<u8>, Vec<Act>)> {
        let (mut began, mut acts) = (None, Vec::new());
        for Logged { event, content, .. } in log {
            match event {
                Event::Began { mission } if mission == own => began = Some(content),
                Event::Sending { mission, step, planned_on, decision } if mission == own => {
                    self.requests.push(Request {
                        step,
                        planned_on,
                        decision: *decision,
                        prepared: content,
                    });
                    self.is_unanswered = true;
                }
                Event::Acted { mission, act } if mission == own => {
                    let is_confirmed = matches!(*act, Act::Step { made: Some(_), .. });
                    if std::mem::take(&mut self.is_unanswered) && !is_confirmed {
                        self.requests.pop();
                    }
                    acts.push(*act);
                }
                Event::Undoing { mission, entry } if mission == own => self.undoing = Some(entry.0),
                _ => {}
            }
        }
        Some((began?, acts))
    }
}

impl<'a> Remote<'a> {
    pub(crate) fn new(assignment: Assignment<'a>) -> Result<Self, RemoteError> {
        let link = Arc::new(Link::new(assignment.document, Some(assignment.profile.clone()))?);
        let presence = Presence::new(link.clone(), assignment.activity.to_owned());
        Ok(Self { assignment, link, presence, sent: Sent::default() })
    }

    fn record(&self, writes: impl IntoIterator<Item = Write>) {
        self.assignment.journal.add(self.assignment.number, writes);
    }

    async fn record_durably(&self, write: Write) -> Result<(), ParticipantError> {
        self.record([write]);
        Ok(self.assignment.journal.durable().await?)
    }

    fn postponed(&self, error: RemoteError) -> ParticipantError {
        ParticipantError::postponing(error, self.assignment.is_abandoned)
    }

    /// Makes sure that the server is back, and has the comment that was journalled last.
    async fn take_up(&self, acts: &[Act]) -> Result<(), RemoteError> {
        let steps = acts.iter().filter(|act| matches!(act, Act::Step { .. })).count();
        match acts.last() {
            _ if self.assignment.is_abandoned => Ok(()),
            Some(Act::Step { turn, .. }) if turn.is_comment() => {
                self.link.comment(self.assignment.work, steps, &turn.decision).await
            }
            _ => self.link.fetch(None).await.map(drop),
        }
    }

    async fn undo(&self, entry: &Arc<Entry>) -> Result<(), ParticipantError> {
        // Otherwise a resumed mission would carry on with a document that lacks its edits.
        let undoing =
            Event::Undoing { mission: self.assignment.mission, entry: Journalled(entry.clone()) };
        self.record_durably(undoing.into()).await?;
        let undone = self.link.undo(self.assignment.work, Some(&self.sent.requests)).await;
        FailPoint::Answered.pass();
        undone.map(drop).map_err(|error| match self.postponed(error) {
            ParticipantError::Remote(error) => ParticipantError::NotUndone(error),
            postponed => postponed,
        })
    }
}

impl Participant for Remote<'_> {
    async fn begin(&mut self) -> Result<Beginning, ParticipantError> {
        let Assignment { mission, work: Work { scope, .. }, .. } = self.assignment;
        let log = self.assignment.journal.earlier(self.assignment.number)?;
        let recalled = self.sent.recall(mission, log);
        let Some((content, acts)) = recalled else {
            let content = self.link.fetch(scope).await?.content;
            let document = self.link.view(&content, scope)?.into();
            let event = Event::Began { mission };
            self.record([Write::Event { event, content: Some(content), update: None }]);
            return Ok(Beginning { document, acts: Vec::new() });
        };
        // The mission meets any other trouble again, once it can deal with its edits.
        if let Some(outage) = self.take_up(&acts).await.err().filter(RemoteError::is_outage) {
            return Err(self.postponed(outage));
        }
        Ok(Beginning { document: self.link.view(&content, scope)?.into(), acts })
    }

    fn unfinished(&self) -> Option<Unfinished> {
        if let Some(entry) = &self.sent.undoing {
            return Some(Unfinished::Undo(entry.clone()));
        }
        let Request { decision, planned_on, .. } =
            self.sent.requests.last().filter(|_| self.sent.is_unanswered)?;
        Some(Unfinished::Decision { decision: decision.clone(), planned_on: *planned_on })
    }

    async fn read(&mut self) -> Result<Snapshot, ParticipantError> {
        self.presence.show(WorkState::Thinking);
        Ok(self.link.read(self.assignment.work.scope).await?)
    }

    async fn edit(
        &mut self,
        step: usize,
        decision: &Decision,
        planned_on: u64,
    ) -> Result<EditOutcome, ParticipantError> {
        let mission = self.assignment.mission;
        if !self.assignment.profile.role.may_edit() {
            return Ok(EditOutcome::NotAllowed);
        }
        self.presence.show(WorkState::Editing);
        let is_resent = std::mem::take(&mut self.sent.is_unanswered);
        let request = match self.sent.requests.pop_if(|_| is_resent) {
            Some(journalled) => journalled,
            None => {
                let plain =
                    Request { step, planned_on, decision: decision.clone(), prepared: Vec::new() };
                let request = match self.link.prepare(self.assignment.work, plain).await? {
                    Prepared::Ready(request) => request,
                    Prepared::Settled(outcome) => return Ok(outcome),
                };
                let event =
                    Event::Sending { mission, step, planned_on, decision: decision.clone().into() };
                let content = Some(request.prepared.clone());
                self.record_durably(Write::Event { event, content, update: None }).await?;
                request
            }
        };
        FailPoint::Sending.pass();
        let outcome = self.link.send(self.assignment.work, &request, is_resent).await;
        FailPoint::Answered.pass();
        if let Ok(EditOutcome::Confirmed { revision }) = outcome {
            let (decision, result) = (decision.clone(), StepResult::Confirmed);
            let turn = PastStep { decision, result, problem: None, selection: None };
            let act = Act::Step { turn, planned_on, made: Some(revision) }.into();
            self.record([Event::Acted { mission, act }.into()]);
        }
        if let Ok(EditOutcome::Confirmed { .. }) | Err(RemoteError::UnknownReceipt(_)) = outcome {
            self.sent.requests.push(request);
        }
        Ok(outcome?)
    }

    async fn deliver_comment(
        &mut self,
        step: usize,
        comment: &Decision,
    ) -> Result<(), ParticipantError> {
        self.assignment.journal.durable().await?;
        FailPoint::Sending.pass();
        Ok(self.link.comment(self.assignment.work, step, comment).await?)
    }

    /// Empty if the server does not say, which is no reason to treat the edits differently.
    async fn diff(&mut self) -> Result<String, ParticipantError> {
        let requests = &self.sent.requests;
        if requests.is_empty() {
            return Ok(String::new());
        }
        Ok(self.link.diff(self.assignment.work, requests).await.unwrap_or_default())
    }

    async fn end(&mut self, entry: &Arc<Entry>, keeps_edits: bool) -> Result<(), ParticipantError> {
        let mission = self.assignment.mission;
        let has_edits = !self.sent.requests.is_empty();
        if has_edits && !keeps_edits {
            self.undo(entry).await?;
        }
        let ended = has_edits.then(|| Event::Ended { mission, is_undone: !keeps_edits }.into());
        self.record(ended.into_iter().chain([Write::Entry { mission, entry: entry.clone() }]));
        let has_completed = entry.status == Status::Completed;
        self.presence
            .part(if has_completed { WorkState::Happy } else { WorkState::Concerned })
            .await;
        Ok(())
    }
}
