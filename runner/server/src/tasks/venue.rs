//! What the driver sees of a server. Each step is stored, streamed, and shown to the people in the
//! document.

use std::convert::Infallible;
use std::sync::Arc;

use docmuster_check::{Brief, Verification};
use docmuster_document::fail_point::FailPoint;
use docmuster_document::format::Document;
use docmuster_document::model::Node;
use docmuster_document::replica::Origin;
use docmuster_engine::batch::comment_place;
use docmuster_engine::cancel::Cancel;
use docmuster_engine::driver::{Abort, Acted, Asker, Needed, Observer, Venue, context_view};
use docmuster_engine::manifest::Bot;
use docmuster_engine::mission::Next;
use docmuster_engine::participant::ParticipantError;
use docmuster_engine::protocol::{
    ContextView, Decision, PastStep, Request, StepResult, TaskEvent, WorkState,
};
use docmuster_engine::store::TaskId;

use super::content_of;
use super::participant::TaskParticipant;
use crate::CallError;
use crate::arguments::Place;
use crate::presence::{Mode, Position, Presence};

pub(super) struct TaskVenue<'a> {
    id: TaskId,
    bot: &'a Bot,
    objective: &'a str,
    cancel: Cancel,
    /// Its own, so that the budget is for each task.
    asker: Asker,
    participant: TaskParticipant<'a>,
    /// Where it last pointed.
    position: Option<Position>,
}

impl From<CallError> for Abort {
    fn from(error: CallError) -> Self {
        ParticipantError::from(error).into()
    }
}

impl<'a> TaskVenue<'a> {
    pub(super) fn new(
        id: TaskId,
        bot: &'a Bot,
        objective: &'a str,
        cancel: Cancel,
        participant: TaskParticipant<'a>,
    ) -> Self {
        let asker = Asker::new(cancel.clone(), participant.call.server.served.journal.scratch());
        asker.recall(participant.progress.usage, None);
        Self { id, bot, objective, cancel, asker, participant, position: None }
    }

    /// Stores the task's progress with some new events, and tells those who follow it.
    pub(super) fn store(
        &self,
        has_edited: bool,
        events: &[TaskEvent<'_>],
    ) -> Result<(), CallError> {
        let TaskParticipant { call, progress, draft, .. } = &self.participant;
        let draft = draft.as_deref().filter(|_| has_edited).map(content_of).transpose()?;
        call.server.store.advance_task(self.id, progress, draft.as_deref(), events)?;
        call.server.announce_task(&call.room, self.id);
        Ok(())
    }

    /// Shows the people in the document what the bot is doing.
    pub(super) fn show(&self, state: WorkState) {
        let call = self.participant.call;
        let is_current = |position: &Position| {
            call.room.host.read(None).is_ok_and(|now| now.revision == position.revision)
        };
        let position = self.position.clone().filter(is_current);
        call.show(Presence::new(state, Some(self.objective), position));
    }

    /// Shows a last state, without a place in the document.
    pub(super) fn leave(&mut self, state: WorkState) {
        self.position = None;
        self.show(state);
    }

    /// Lets people follow a bot that would otherwise be done in a blink.
    async fn pause(&self) -> Result<(), Abort> {
        let half_a_pause = async {
            if !self.bot.pause.is_zero() {
                tokio::time::sleep(self.bot.pause / 2).await;
            }
        };
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(Abort::Cancelled),
            () = half_a_pause => Ok(()),
        }
    }

    /// Shows people the place of a step, and makes a thread there if the step is a comment.
    async fn point(&mut self, step: usize, turn: &PastStep) -> Result<(), CallError> {
        let (
            Decision::Comment { target, find, .. } | Decision::Inspect { target, find, .. },
            Some(seen),
        ) = (&turn.decision, &turn.selection)
        else {
            return Ok(());
        };
        let TaskParticipant { call, planned, draft, .. } = &self.participant;
        // A draft's paths may mean other blocks in the document itself.
        let found = call.locate(&Place { target: target.clone(), find: find.clone() })?.ok();
        let mode = if find.is_some() { Mode::Selection } else { Mode::Caret };
        self.position =
            found.filter(|(_, it, _)| it.text == seen.text).map(|(.., it)| Position { mode, ..it });
        self.show(WorkState::Focused);
        let Decision::Comment { message, .. } = &turn.decision else { return Ok(()) };
        let place = |document: &Document| {
            let blocks = document.tree().children().len();
            let is_shifted = draft.as_ref().is_some_and(|it| it.tree().children().len() != blocks);
            let wanted = (target, find.as_ref());
            Ok::<_, Infallible>(comment_place(document, &planned.spec, wanted, seen, is_shifted))
        };
        let key = self.participant.request_id(step);
        let comment = async {
            let host = &call.room.host;
            Ok(host.review().comment_where(
                &call.actor.id,
                Origin::Agent,
                Some(&key),
                message,
                place,
            )?)
        };
        call.do_durably(false, comment).await.map(drop)
    }
}

impl<'a> Venue for TaskVenue<'a> {
    type Participant = TaskParticipant<'a>;

    fn participant(&mut self) -> &mut TaskParticipant<'a> {
        &mut self.participant
    }

    /// The documents as they are now, since people go on typing in them.
    async fn context(&mut self) -> Result<Vec<ContextView>, Abort> {
        let server = self.participant.call.server;
        let view = |(number, source): (usize, _)| {
            let document = &server.plan.documents[number];
            let read =
                server.room(&document.id).and_then(|room| Ok(room.host.read(None)?.document));
            context_view(document, source, read.as_deref().map_err(ToString::to_string))
        };
        self.participant.planned.context(&server.plan).map(view).collect()
    }

    async fn ask(&mut self, request: Request<'_>) -> Result<Decision, Abort> {
        let server = self.participant.call.server;
        let rules = [request.rules, &server.workspace()?.rules].concat();
        // The request shows earlier edits to the outside, so they have to be on disk.
        server.served.journal.durable().await?;
        let task = &self.participant.planned.spec;
        let request = Request { rules: &rules, ..request };
        let call = self.asker.ask(&server.plan, task, self.bot, request).await;
        self.participant.progress.usage += call.usage;
        Ok(call.answer.map_err(Arc::new)?)
    }

    async fn verify(
        &mut self,
        brief: &Brief,
        subject: &Document,
        before: Option<&Node>,
        _: Needed,
    ) -> Result<Verification, Abort> {
        let TaskParticipant { call, planned, .. } = self.participant;
        let task = before.map(|before| (&*planned.spec, before));
        Ok(call.server.with_surroundings(&call.room, brief, task, |surroundings| {
            brief.verify(subject, surroundings)
        }))
    }
}

impl Observer for TaskVenue<'_> {
    async fn starting(&mut self, next: &Next) -> Result<(), Abort> {
        match next {
            Next::Plan => {
                self.pause().await?;
                self.show(WorkState::Thinking);
                self.pause().await?;
            }
            Next::Edit(_) => self.show(WorkState::Editing),
            Next::Inspect | Next::Verify | Next::End(_) => {}
        }
        Ok(())
    }

    fn decided(&mut self, step: usize, decision: &Decision) -> Result<(), Abort> {
        self.participant.note_pending(decision);
        let text = decision.message().map(|text| TaskEvent::Text { step, text });
        let events: Vec<_> =
            text.into_iter().chain([TaskEvent::ToolStart { step, decision }]).collect();
        self.store(false, &events)?;
        FailPoint::TaskPlanned.pass();
        Ok(())
    }

    async fn acted(&mut self, acted: Acted<'_>) -> Result<(), Abort> {
        let step = acted.history.len();
        if let Some(turn) = acted.turn {
            self.point(step, turn).await?;
        }
        self.participant.progress.pending = None;
        self.participant.progress.acts.extend(acted.acts());
        let event = acted.turn.map(|turn| TaskEvent::ToolResult {
            step,
            result: turn.result,
            message: turn.problem.as_deref(),
        });
        self.store(acted.made.is_some(), event.as_slice())?;
        match acted.turn.map(|turn| turn.result) {
            Some(StepResult::Stale) => self.show(WorkState::Surprised),
            Some(StepResult::Invalid | StepResult::Unverified) => self.show(WorkState::Concerned),
            _ => {}
        }
        Ok(())
    }
}
