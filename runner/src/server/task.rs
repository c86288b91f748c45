//! Missions that are started over HTTP, and run beside the people in a document.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tokio::sync::watch;

use super::presence::Presence;
use super::room::Room;
use super::tools::Call;
use super::{CallError, Caller, Rank, Server, locked};
use crate::batch::{acting_profile, comment_place};
use crate::briefing::{Abort, Asker, concluded, context_view, entangled, entry, request};
use crate::cancel::Cancel;
use crate::format::Document;
use crate::host::{EditRequest, Host, HostError};
use crate::manifest::{Bot, MissionPlan, Task};
use crate::mission::{Mission, Next};
use crate::protocol::{
    Decision, Ending, Entry, Origin, Profile, Status, StepResult, Turn, Usage, WorkState,
};
use crate::store::{Enrolment, Journal, StoreError, StoredTask, TaskId, Write};

#[derive(Default)]
pub struct Tasks {
    /// Each with its document and its participant.
    running: Mutex<HashMap<TaskId, (usize, String, Cancel)>>,
    /// Moves whenever any task has a new event.
    pub news: watch::Sender<()>,
}

impl Tasks {
    /// False if it is not running.
    pub fn cancel(&self, task: TaskId) -> bool {
        locked(&self.running).get(&task).map(|(.., cancel)| cancel.cancel()).is_some()
    }

    /// Cancels all, and waits until they have been undone.
    pub async fn wait(&self) {
        locked(&self.running).values().for_each(|(.., cancel)| cancel.cancel());
        let _ = self.news.subscribe().wait_for(|()| locked(&self.running).is_empty()).await;
    }
}

fn key_of(task: TaskId) -> String {
    format!("task-{task}")
}

impl Server {
    pub(super) fn declared_tasks(&self) -> impl Iterator<Item = &Arc<Task>> {
        self.plan.missions.iter().map(|mission| &mission.task).filter(|task| task.bot.is_some())
    }

    /// With `is_review`, its edits become proposals.
    pub(super) fn start_task(
        self: &Arc<Self>,
        room: Arc<Room>,
        task: Arc<Task>,
        is_review: bool,
    ) -> Result<TaskId, CallError> {
        let bot =
            task.bot.clone().ok_or(CallError::BadRequest("the mission has no bot".to_owned()))?;
        let mut running = locked(&self.tasks.running);
        if self.stop.is_cancelled()
            || running
                .values()
                .any(|(number, profile, _)| (*number, profile) == (room.number, &bot.profile.id))
        {
            return Err(CallError::Busy(format!(
                "`{}` is at work on this document; wait for it, or cancel its task",
                bot.profile.id
            )));
        }
        let Task { terms, .. } = &*task;
        let asked = json!({
            "document": room.name, "bot": bot.id, "profile": bot.profile, "objective": terms.objective, "review": is_review,
            "on_failure": if terms.keep_on_failure { "keep" } else { "undo" },
        });
        let (id, cancel, server) =
            (self.store.add_task(&self.key, &asked)?, Cancel::default(), self.clone());
        running.insert(id, (room.number, bot.profile.id.clone(), cancel.clone()));
        let work = async move {
            let (caller, planned) = (
                Caller::new("owner", Rank::Owner),
                MissionPlan { id: key_of(id), document: room.number, needs: Vec::new(), task },
            );
            let call = Call::new(
                &server,
                room,
                &caller,
                Profile::clone(&bot.profile),
                planned.task.scope.clone(),
            );
            let draft =
                is_review.then(|| call.room.host.read(None)).transpose()?.map(|read| read.document);
            let draft = draft.map(|base| (Host::new(Document::clone(&base)), base));
            let asker = Asker::new(cancel.clone(), server.served.journal.scratch());
            Running { id, call, planned: &planned, bot: &bot, cancel, asker, draft }.run().await
        };
        let server = self.clone();
        tokio::spawn(async move {
            let ended = tokio::spawn(work)
                .await
                .unwrap_or_else(|error| Err(CallError::Failed(error.to_string())));
            let result = ended.unwrap_or_else(|error| json!({ "status": Status::NeedsAttention, "outcome": "error", "message": error.to_string() }));
            locked(&server.tasks.running).remove(&id);
            server.tell(id, "result", result);
        });
        Ok(id)
    }

    fn tell(&self, task: TaskId, kind: &str, mut event: Value) {
        event["type"] = kind.into();
        if let Err(error) = self.store.add_task_event(task, &event, kind == "result") {
            (self.notice)(&error.to_string());
        }
        self.tasks.news.send_replace(());
    }

    /// Gives a result to the tasks that a kill cut short, whose edits have been seen to.
    pub(super) fn end_interrupted_tasks(&self) -> Result<(), StoreError> {
        // Another server may have the same key, and then has other documents.
        let is_own = |task: &StoredTask| {
            task.request["document"].as_str().is_some_and(|name| self.rooms.contains_key(name))
        };
        for task in self.store.tasks(&self.key, None, 0)?.into_iter().filter(is_own) {
            let message = "the server stopped before it ended";
            self.tell(
                task.id,
                "result",
                json!({ "status": Status::Cancelled, "outcome": "skipped", "message": message }),
            );
        }
        Ok(())
    }
}

struct Running<'a> {
    id: TaskId,
    call: Call<'a>,
    planned: &'a MissionPlan,
    bot: &'a Bot,
    cancel: Cancel,
    /// Its own, so that the budget is for each task.
    asker: Asker,
    /// For a task under review, its own copy, and the document that this began as.
    draft: Option<(Host, Arc<Document>)>,
}

impl From<CallError> for Abort {
    fn from(error: CallError) -> Self {
        match error {
            CallError::Scope(miss) => HostError::Scope(miss).into(),
            _ => HostError::Broken.into(),
        }
    }
}

impl Running<'_> {
    fn host(&self) -> &Host {
        self.draft.as_ref().map_or(&self.call.room.host, |(host, _)| host)
    }

    fn show(&self, state: WorkState) {
        self.call.show(Presence {
            activity: Some(self.planned.task.terms.objective.chars().take(200).collect()),
            ..Presence::of(state)
        });
    }

    /// Gives its entry, with its usage.
    async fn run(&self) -> Result<Value, CallError> {
        let (Call { server, room, actor, scope, .. }, terms) =
            (&self.call, &self.planned.task.terms);
        let ((mut mission, first), mut usage) = (Mission::start(terms), Usage::default());
        let enrolment = Enrolment {
            participant: &actor.id,
            key: &self.planned.id,
            objective: &terms.objective,
            is_open: !terms.keep_on_failure,
        };
        let record = server.served.journal.enroll((room.number, &room.name), &enrolment)?;
        let ending = self.steps(&mut mission, first, &mut usage).await;
        let (conclusion, _) = concluded(mission, ending);
        let (keeps_edits, key) = (terms.keeps_edits(conclusion.ending), &self.planned.id);
        let mut entry: Entry = entry(&server.plan, self.planned, conclusion);
        let mut proposals = Vec::new();
        self.call
            .finish(false, async {
                match &self.draft {
                    Some((draft, base)) => {
                        entry.diff = draft.diff(0, scope.as_ref())?;
                        if keeps_edits {
                            proposals = room.host.propose(
                                actor,
                                key,
                                base,
                                &draft.read(None)?.document,
                                entry.message.as_deref(),
                            )?;
                        }
                    }
                    None => match self.call.take_back(Some(key), !keeps_edits).await {
                        Err(HostError::Entangled(_)) if keeps_edits => {}
                        Err(error @ HostError::Entangled(_)) => entangled(&mut entry, &error),
                        diff => entry.diff = diff?.unwrap_or_default(),
                    },
                }
                entry.usage = usage;
                let ended = record.map(|record| Write::Entry {
                    mission: Journal::number_of(record),
                    entry: entry.clone().into(),
                });
                server.served.journal.add(room.number, ended);
                Ok(())
            })
            .await?;
        self.show(if entry.status == Status::Completed {
            WorkState::Happy
        } else {
            WorkState::Concerned
        });
        let mut result = json!(entry);
        (result["usage"], result["proposals"]) = (json!(usage), json!(proposals));
        Ok(result)
    }

    async fn steps(
        &self,
        mission: &mut Mission<'_>,
        mut next: Next,
        usage: &mut Usage,
    ) -> Result<Ending, Abort> {
        let (Call { server, room, scope, .. }, none) = (&self.call, Default::default());
        let (scope, brief) =
            (scope.as_ref(), self.planned.task.terms.brief.as_ref().unwrap_or(&none));
        let (before, mut revision) = (self.host().read(scope)?.document, 0);
        loop {
            let step = mission.step();
            next = match next {
                Next::End(ending) => return Ok(ending),
                Next::Plan => {
                    let decision;
                    (decision, revision) = self.decide(mission, usage).await?;
                    decision.message().into_iter().for_each(|text| {
                        server.tell(self.id, "text", json!({ "step": step, "text": text }))
                    });
                    server.tell(
                        self.id,
                        "tool_start",
                        json!({ "step": step, "decision": decision }),
                    );
                    mission.decided(decision, revision)
                }
                Next::Edit(decision) => {
                    self.show(WorkState::Editing);
                    mission.edited(match &self.draft {
                        Some((draft, _)) => draft.edit(
                            &acting_profile(true, self.bot),
                            &EditRequest { mission: 0, step, scope, revision, decision: &decision },
                        )?,
                        None => {
                            self.call
                                .finish(false, async {
                                    self.call.edit(
                                        &self.planned.id,
                                        revision,
                                        decision.edits(),
                                        None,
                                    )
                                })
                                .await?
                        }
                    })
                }
                Next::Inspect => {
                    self.show(WorkState::Focused);
                    let next = mission.inspect(&self.host().read(scope)?.document);
                    self.post_comment(mission.history()).await?;
                    next
                }
                Next::Verify => {
                    let document = self.host().read(scope)?.document;
                    server.in_scene(room, brief, Some(before.tree()), |scene| {
                        mission.verify(&document, scene)
                    })
                }
            };
            if let Some(turn) = mission.history().get(step - 1) {
                server.tell(
                    self.id,
                    "tool_result",
                    json!({ "step": step, "result": turn.result, "message": turn.problem }),
                );
            }
        }
    }

    /// Makes a thread of the last turn, if that is a comment.
    async fn post_comment(&self, history: &[Turn]) -> Result<(), CallError> {
        let Some(Turn {
            decision: Decision::Comment { target, find, message },
            selection: Some(seen),
            ..
        }) = history.last()
        else {
            return Ok(());
        };
        let is_shifted =
            self.draft.is_some() && history.iter().any(|turn| turn.result == StepResult::Confirmed);
        let place = |document: &Document| {
            Ok::<_, Infallible>(comment_place(
                document,
                &self.planned.task,
                (target, find.as_ref()),
                seen,
                is_shifted,
            ))
        };
        let comment = async {
            Ok(self.call.room.host.comment_where(
                &self.bot.profile.id,
                Origin::Agent,
                None,
                message,
                place,
            )?)
        };
        self.call.finish(false, comment).await.map(drop)
    }

    async fn decide(
        &self,
        mission: &Mission<'_>,
        usage: &mut Usage,
    ) -> Result<(Decision, u64), Abort> {
        let (server, plan) = (self.call.server, &self.call.server.plan);
        if self.cancel.is_cancelled() {
            return Err(Abort::Cancelled);
        }
        self.show(WorkState::Thinking);
        let view = |(number, source): (usize, _)| {
            let read = server
                .room(&plan.documents[number].id)
                .and_then(|room| Ok(room.host.read(None)?.document));
            context_view(
                &plan.documents[number],
                source,
                read.as_deref().map_err(ToString::to_string),
            )
        };
        let context = self.planned.context(plan).map(view).collect::<Result<Vec<_>, _>>()?;
        let (read, rules) = (
            self.host().read(self.call.scope.as_ref())?,
            [plan.rules.clone(), server.workspace()?.rules].concat(),
        );
        server.served.journal.durable().await?;
        let mut request = request(
            plan,
            self.planned,
            &self.bot.profile,
            mission,
            &read.document,
            &context,
            [].into_iter(),
        );
        request.rules = &rules;
        let call = self.asker.ask(plan, &self.planned.task, self.bot, request).await;
        *usage += call.usage;
        Ok((call.answer.map_err(Arc::new)?, read.revision))
    }
}
