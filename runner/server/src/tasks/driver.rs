//! Takes one task from its first step, or from where it was interrupted, to its result.

use std::convert::Infallible;
use std::sync::Arc;

use docmuster_document::edit;
use docmuster_document::fail_point::FailPoint;
use docmuster_document::format::{Document, unified_diff};
use docmuster_document::model::Digest;
use docmuster_document::replica::Origin;
use docmuster_engine::batch::comment_place;
use docmuster_engine::briefing::{
    Abort, Asker, concluded, context_view, entangled, entry, request,
};
use docmuster_engine::cancel::Cancel;
use docmuster_engine::host::{EditOutcome, HostError, Snapshot, within};
use docmuster_engine::manifest::{Bot, MissionPlan, Task};
use docmuster_engine::mission::{Mission, Next};
use docmuster_engine::protocol::{
    Act, Decision, Ending, Entry, Status, StepResult, TaskEvent, TaskOrder, TaskResult, Turn,
    Whole, WorkState,
};
use docmuster_engine::store::{Enrolment, Journal, Progress, TaskId, Write, task_key};

use super::content_of;
use crate::arguments::Place;
use crate::presence::{Mode, Position, Presence};
use crate::room::Room;
use crate::tools::Call;
use crate::{CallError, Caller, Rank, Server};

pub(super) struct Job {
    pub id: TaskId,
    pub room: Arc<Room>,
    pub order: TaskOrder,
    pub task: Arc<Task>,
    pub progress: Progress,
    /// The document as the task found it.
    pub base: Arc<Document>,
    /// Under review, `base` with the task's edits.
    pub draft: Option<Arc<Document>>,
}

struct Driver<'a> {
    job: Job,
    call: Call<'a>,
    planned: &'a MissionPlan,
    bot: &'a Bot,
    cancel: Cancel,
    /// Its own, so that the budget is for each task.
    asker: Asker,
    /// The whole document as the pending decision was planned on it. None if that has been lost.
    seen: Option<Snapshot>,
    /// Where it last pointed.
    position: Option<Position>,
}

impl From<CallError> for Abort {
    fn from(error: CallError) -> Self {
        match error {
            CallError::Scope(miss) => HostError::Scope(miss).into(),
            other => Self::Server(other.to_string()),
        }
    }
}

fn digest_of(document: &Document) -> Digest {
    Digest::of_bytes(document.text().as_bytes())
}

impl Job {
    /// None if the server's stopping interrupted it.
    pub(super) async fn run(
        self,
        server: Arc<Server>,
        cancel: Cancel,
    ) -> Result<Option<TaskResult>, CallError> {
        let (task, room) = (self.task.clone(), self.room.clone());
        let bot = task.bot.clone().ok_or(HostError::Broken)?;
        let planned =
            MissionPlan { id: task_key(self.id), document: room.number, needs: Vec::new(), task };
        let (caller, scope) = (Caller::new("owner", Rank::Owner), planned.task.scope.clone());
        let call = Call::new(&server, room, &caller, self.order.profile.clone(), scope);
        let asker = Asker::new(cancel.clone(), server.served.journal.scratch());
        asker.recall(self.progress.usage, None);
        let (seen, position) = (None, None);
        Driver { job: self, call, planned: &planned, bot: &bot, cancel, asker, seen, position }
            .drive()
            .await
    }
}

impl Driver<'_> {
    async fn drive(mut self) -> Result<Option<TaskResult>, CallError> {
        let (server, planned) = (self.call.server, self.planned);
        let (terms, journal) = (&planned.task.terms, &server.served.journal);
        let enrolment = Enrolment {
            participant: &self.call.actor.id,
            key: &planned.id,
            objective: &terms.objective,
            is_open: !terms.keep_on_failure,
        };
        let record = journal.enroll((planned.document, &self.call.room.name), &enrolment)?;
        let (Whole(entry), keeps_edits) = match self.job.progress.ended.clone() {
            Some(ended) => ended,
            None => {
                let (mut mission, first) = Mission::start(terms);
                let ending = self.steps(&mut mission, first).await;
                if ending.is_err() && server.stop.is_cancelled() {
                    return Ok(None);
                }
                let (conclusion, planner_output) = concluded(mission, ending);
                if let Some(output) = planner_output.as_deref().filter(|it| !it.trim().is_empty()) {
                    (server.notice)(&format!(
                        "The bot of `{}` failed, and printed:\n{}",
                        planned.id,
                        output.trim_end()
                    ));
                }
                let keeps_edits = terms.keeps_edits(conclusion.ending);
                let (participant, usage) =
                    (Some(self.call.actor.id.clone()), self.job.progress.usage);
                let entry = Entry {
                    participant,
                    usage,
                    planner_output,
                    ..entry(&server.plan, planned, conclusion)
                };
                let ended =
                    self.job.progress.ended.insert((Whole(entry.into()), keeps_edits)).clone();
                self.store(false, &[])?;
                ended
            }
        };
        let mut entry = Arc::unwrap_or_clone(entry);
        let settled = async {
            let proposals = self.settle(&mut entry, keeps_edits).await?;
            let ended = |record| Write::Entry {
                mission: Journal::number_of(record),
                entry: entry.clone().into(),
            };
            journal.add(planned.document, record.map(ended));
            Ok(proposals)
        };
        let proposals = self.call.finish(false, settled).await?;
        FailPoint::TaskSettled.pass();
        self.position = None;
        self.show(if entry.status == Status::Completed {
            WorkState::Happy
        } else {
            WorkState::Concerned
        });
        Ok(Some(TaskResult::of(entry, proposals)))
    }

    /// Keeps its edits, takes them back, or makes them proposals, whose ids it gives.
    async fn settle(&self, entry: &mut Entry, keeps_edits: bool) -> Result<Vec<String>, CallError> {
        let (Job { base, draft, room, .. }, key) = (&self.job, &self.planned.id);
        let Some(draft) = draft else {
            match self.call.take_back(Some(key), !keeps_edits).await {
                Err(HostError::Entangled(_)) if keeps_edits => {}
                Err(error @ HostError::Entangled(_)) => entangled(entry, &error),
                diff => entry.diff = diff?.unwrap_or_default(),
            }
            return Ok(Vec::new());
        };
        entry.diff = unified_diff(&base.text(), &draft.text());
        if !keeps_edits {
            return Ok(Vec::new());
        }
        Ok(room.host.propose(&self.call.actor, key, base, draft, entry.message.as_deref())?)
    }

    async fn steps(&mut self, mission: &mut Mission<'_>, first: Next) -> Result<Ending, Abort> {
        let mut next = self.recall(mission, first)?;
        self.show(WorkState::Curious);
        loop {
            let (step, mut made) = (mission.step(), None);
            let is_verifying = next == Next::Verify;
            next = match next {
                Next::End(ending) => return Ok(ending),
                Next::Plan => self.plan(mission).await?,
                Next::Edit(decision) => {
                    self.show(WorkState::Editing);
                    let outcome = self.edit(step, &decision).await?;
                    FailPoint::TaskEdited.pass();
                    if let EditOutcome::Confirmed { revision } = outcome {
                        made = Some(revision);
                    }
                    mission.edited(outcome)
                }
                Next::Inspect => {
                    let next = mission.inspect(&*self.in_scope(&self.read()?.document)?);
                    self.point(step, mission.history()).await?;
                    next
                }
                Next::Verify => self.verify(mission)?,
            };
            let turn = mission.history().get(step - 1);
            if turn.is_some() || is_verifying {
                let (progress, planned_on) =
                    (&mut self.job.progress, self.seen.as_ref().map_or(0, |it| it.revision));
                progress.pending = None;
                progress.acts.extend(turn.map(|turn| Act::Step {
                    turn: turn.clone(),
                    planned_on,
                    made,
                }));
                let verified = mission.verification().filter(|_| is_verifying).cloned();
                progress.acts.extend(verified.map(|it| Act::Verified(Whole(it))));
                let event = turn.map(|it| TaskEvent::ToolResult {
                    step,
                    result: it.result,
                    message: it.problem.as_deref(),
                });
                self.store(made.is_some(), event.as_slice())?;
            }
            match turn.map(|turn| turn.result) {
                Some(StepResult::Stale) => self.show(WorkState::Surprised),
                Some(StepResult::Invalid | StepResult::Unverified) => {
                    self.show(WorkState::Concerned)
                }
                _ => {}
            }
        }
    }

    /// Goes through what it had done before a restart.
    fn recall(&mut self, mission: &mut Mission<'_>, first: Next) -> Result<Next, Abort> {
        let progress = &self.job.progress;
        let next = progress.acts.iter().fold(first, |_, act| mission.recall(act.clone()));
        let Some((decision, planned_on)) = &progress.pending else { return Ok(next) };
        self.seen = Some(self.read()?).filter(|now| digest_of(&now.document) == *planned_on);
        Ok(mission.decided(decision.clone(), u64::MAX))
    }

    fn store(&self, has_edited: bool, events: &[TaskEvent<'_>]) -> Result<(), CallError> {
        let (Job { id, room, progress, draft, .. }, server) = (&self.job, self.call.server);
        let draft = draft.as_deref().filter(|_| has_edited).map(content_of).transpose()?;
        server.store.advance_task(*id, progress, draft.as_deref(), events)?;
        server.announce_task(room, *id);
        Ok(())
    }

    /// The whole document, with the revision of the scope. A draft's is the number of its edits.
    fn read(&self) -> Result<Snapshot, HostError> {
        let Some(draft) = self.job.draft.clone() else {
            let (read, document) = self.job.room.host.read_with_whole(self.call.scope.as_ref())?;
            return Ok(Snapshot { revision: read.revision, document });
        };
        let is_edit = |act: &&Act| matches!(act, Act::Step { made: Some(_), .. });
        Ok(Snapshot {
            revision: self.job.progress.acts.iter().filter(is_edit).count() as u64,
            document: draft,
        })
    }

    /// The same after a restart, so that a step counts once.
    fn request_id(&self, step: usize) -> String {
        format!("{}/{step}", self.planned.id)
    }

    fn in_scope(&self, whole: &Arc<Document>) -> Result<Arc<Document>, HostError> {
        Ok(within(whole, self.call.scope.as_ref())?)
    }

    fn show(&self, state: WorkState) {
        let is_current = |it: &Position| {
            self.job.room.host.read(None).is_ok_and(|now| now.revision == it.revision)
        };
        self.call.show(Presence::new(
            state,
            Some(&self.job.order.objective),
            self.position.clone().filter(is_current),
        ));
    }

    /// Lets people follow a bot that would otherwise be done in a blink.
    async fn pause(&self) -> Result<(), Abort> {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(Abort::Cancelled),
            () = async { if !self.bot.pause.is_zero() { tokio::time::sleep(self.bot.pause / 2).await } } => Ok(()),
        }
    }

    async fn plan(&mut self, mission: &mut Mission<'_>) -> Result<Next, Abort> {
        let (server, plan) = (self.call.server, &self.call.server.plan);
        self.pause().await?;
        self.show(WorkState::Thinking);
        self.pause().await?;
        let view = |(number, source): (usize, _)| {
            let room = server.room(&plan.documents[number].id);
            let read = room.and_then(|room| Ok(room.host.read(None)?.document));
            context_view(
                &plan.documents[number],
                source,
                read.as_deref().map_err(ToString::to_string),
            )
        };
        let context = self.planned.context(plan).map(view).collect::<Result<Vec<_>, _>>()?;
        let (seen, rules) =
            (self.read()?, [plan.rules.clone(), server.workspace()?.rules].concat());
        server.served.journal.durable().await?;
        let (document, profile) = (self.in_scope(&seen.document)?, &self.call.actor);
        let mut request =
            request(plan, self.planned, profile, mission, &document, &context, [].into_iter());
        request.rules = &rules;
        let call = self.asker.ask(plan, &self.planned.task, self.bot, request).await;
        self.job.progress.usage += call.usage;
        let (decision, step) = (call.answer.map_err(Arc::new)?, mission.step());
        self.job.progress.pending = Some((decision.clone(), digest_of(&seen.document)));
        let text = decision.message().map(|text| TaskEvent::Text { step, text });
        let events: Vec<_> =
            text.into_iter().chain([TaskEvent::ToolStart { step, decision: &decision }]).collect();
        self.store(false, &events)?;
        FailPoint::TaskPlanned.pass();
        Ok(mission.decided(decision, self.seen.insert(seen).revision))
    }

    async fn edit(&mut self, step: usize, decision: &Decision) -> Result<EditOutcome, CallError> {
        let (call, edits) = (&self.call, decision.edits());
        // The edit may have been made just before a kill.
        let request = self.request_id(step);
        if let Some((revision, _)) = call.receipt(Some(&request))? {
            return Ok(EditOutcome::Confirmed { revision });
        }
        let Some(Snapshot { revision, document }) = &self.seen else {
            return Ok(EditOutcome::Stale);
        };
        let Some(draft) = &mut self.job.draft else {
            let edit = async {
                call.edit(
                    &self.planned.id,
                    (*revision, Some(document)),
                    edits,
                    Some((&request, "")),
                )
            };
            return call.finish(false, edit).await;
        };
        Ok(edit::edited(document, call.scope.as_ref(), edits).map_or_else(
            EditOutcome::Invalid,
            |edited| {
                *draft = edited.into();
                EditOutcome::Confirmed { revision: revision + 1 }
            },
        ))
    }

    fn verify(&self, mission: &mut Mission<'_>) -> Result<Next, HostError> {
        let (before, now) =
            (self.in_scope(&self.job.base)?, self.in_scope(&self.read()?.document)?);
        let none = Default::default();
        let brief = self.planned.task.terms.brief.as_ref().unwrap_or(&none);
        let task = Some((&*self.planned.task, before.tree()));
        Ok(self.call.server.in_scene(&self.job.room, brief, task, |it| mission.verify(&now, it)))
    }

    /// Shows people the place of the last turn, and makes a thread there if that is a comment.
    async fn point(&mut self, step: usize, history: &[Turn]) -> Result<(), CallError> {
        let Some(Turn {
            decision:
                decision @ (Decision::Comment { target, find, .. }
                | Decision::Inspect { target, find, .. }),
            selection: Some(seen),
            ..
        }) = history.last()
        else {
            return Ok(());
        };
        // A draft's paths may mean other blocks in the document itself.
        let found = self.call.locate(&Place { target: target.clone(), find: find.clone() })?.ok();
        let mode = if find.is_some() { Mode::Selection } else { Mode::Caret };
        self.position =
            found.filter(|(_, it, _)| it.text == seen.text).map(|(.., it)| Position { mode, ..it });
        self.show(WorkState::Focused);
        let Decision::Comment { message, .. } = decision else { return Ok(()) };
        let place = |document: &Document| {
            let is_shifted =
                self.job.draft.as_ref().is_some_and(|it| {
                    it.tree().children().len() != document.tree().children().len()
                });
            Ok::<_, Infallible>(comment_place(
                document,
                &self.planned.task,
                (target, find.as_ref()),
                seen,
                is_shifted,
            ))
        };
        let (host, key) = (&self.job.room.host, self.request_id(step));
        let comment = async {
            Ok(host.comment_where(
                &self.call.actor.id,
                Origin::Agent,
                Some(&key),
                message,
                place,
            )?)
        };
        self.call.finish(false, comment).await.map(drop)
    }
}
