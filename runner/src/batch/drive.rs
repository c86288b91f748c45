//! Takes one mission from its first read to its entry in the report.

use std::sync::{Arc, OnceLock};

use super::entry::entry;
use super::scenes::Scenes;
use crate::brief::{Known, Scene};
use crate::cancel::Cancel;
use crate::edit::Scope;
use crate::format::{Document, unified_diff};
use crate::host::{EditRequest, Host, HostError};
use crate::manifest::{Bot, MissionPlan, Plan, Planner};
use crate::mission::{Conclusion, Mission, Next};
use crate::participant::{Embedded, Participant};
use crate::planner::{Cause, PlannerError};
use crate::protocol::{
    BlockView, Decision, DocumentView, Ending, Entry, KnownFinding, MissionView, NeedView, Reason,
    Request, StepResult,
};
use crate::store::{Journal, Record, StepRecord, StoreError};

/// What all of a run's missions share.
pub struct Run {
    pub plan: Arc<Plan>,
    pub journal: Arc<Journal>,
    pub cancel: Cancel,
    pub scenes: Scenes,
    /// For each scoped mission, the scopes that are at work beside it.
    pub beside: Vec<OnceLock<Arc<[Scope]>>>,
    /// For each mission of the plan, once it has ended.
    pub entries: Vec<OnceLock<Arc<Entry>>>,
}

/// Why a mission could not go on.
#[derive(Debug, thiserror::Error)]
enum Abort {
    #[error(transparent)]
    Planner(#[from] PlannerError),
    #[error(transparent)]
    Host(#[from] HostError),
    #[error("the journal could not be written")]
    Store(#[from] StoreError),
    #[error("the run was interrupted")]
    Cancelled,
}

impl Abort {
    fn ending(&self) -> Ending {
        match self {
            Self::Planner(PlannerError { cause: Cause::Cancelled, .. })
            | Self::Store(_)
            | Self::Cancelled => Ending::Cancelled,
            Self::Planner(_) => Ending::Stopped(Reason::PlannerFailed),
            Self::Host(HostError::Scope(_)) => Ending::Stopped(Reason::VerificationFailed),
            Self::Host(_) => Ending::Broken,
        }
    }
}

pub async fn drive(run: &Run, index: usize, host: &Arc<Host>) -> Entry {
    let mission = &run.plan.missions[index];
    let among = |scope: &Scope| scope.among(run.beside[index].get().cloned().unwrap_or_default());
    let scope = mission.task.scope.as_ref().map(among);
    let driven = match &mission.task.bot {
        Some(bot) => {
            let participant = Embedded { host: host.clone(), profile: bot.profile.clone() };
            Driver { run, index, plan: mission, bot, scope: scope.as_ref(), participant }
                .drive()
                .await
        }
        None => host.read(scope.as_ref()).map(|read| {
            let scene = run.scenes.of(&run.plan, mission);
            entry(
                &run.plan,
                index,
                Conclusion::of_verifying(&mission.task.terms, &read.document, scene),
            )
        }),
    };
    driven.unwrap_or_else(|error| {
        let abort = Abort::from(error);
        entry(&run.plan, index, Conclusion::without_steps(abort.ending(), abort.to_string()))
    })
}

struct Driver<'a, P> {
    run: &'a Run,
    index: usize,
    plan: &'a MissionPlan,
    bot: &'a Bot,
    scope: Option<&'a Scope>,
    participant: P,
}

impl<P: Participant> Driver<'_, P> {
    async fn drive(&self) -> Result<Entry, HostError> {
        let terms = &self.plan.task.terms;
        let before = self.participant.read(self.scope).await?;
        let mut scene = Scene {
            before: Some(before.document.tree()),
            ..self.run.scenes.of(&self.run.plan, self.plan)
        };
        // A baseline takes in what the bot found, never what it did.
        let found = terms
            .brief
            .as_ref()
            .filter(|_| matches!(scene.known, Known::All))
            .map(|brief| brief.verify(&before.document, scene).known);
        let found = found.map(KnownFinding::merged);
        scene.known = found.as_deref().map_or(scene.known, Known::These);
        let (mut mission, first) = Mission::start(terms);
        let mut planner_output = None;
        let conclusion = match self.steps(&mut mission, first, scene).await {
            Ok(ending) => mission.conclude(ending),
            Err(abort) => {
                let (ending, message) = (abort.ending(), abort.to_string());
                if let (Abort::Planner(error), Ending::Stopped(_)) = (abort, ending) {
                    self.record(mission.step(), None, StepResult::Failed);
                    planner_output = Some(error.output);
                }
                mission.abort(ending, message)
            }
        };
        let after = self.participant.read(self.scope).await?;
        let changed = after.revision != before.revision;
        let diff = if changed {
            unified_diff(&before.document.text(), &after.document.text())
        } else {
            String::new()
        };
        if terms.keeps_edits(conclusion.ending) {
            self.participant.keep(self.index).await?;
        } else {
            self.participant.undo(self.index).await?;
        }
        Ok(Entry { diff, planner_output, ..entry(&self.run.plan, self.index, conclusion) })
    }

    async fn steps(
        &self,
        mission: &mut Mission<'_>,
        mut next: Next,
        scene: Scene<'_>,
    ) -> Result<Ending, Abort> {
        let mut revision = 0;
        loop {
            let step = mission.step();
            next = match next {
                Next::End(ending) => return Ok(ending),
                Next::Plan if self.run.cancel.is_cancelled() => return Err(Abort::Cancelled),
                Next::Plan => {
                    let read = self.participant.read(self.scope).await?;
                    revision = read.revision;
                    let decision = self.decide(mission, &read.document).await?;
                    mission.decided(decision, revision)
                }
                Next::Inspect => {
                    mission.inspect(&self.participant.read(self.scope).await?.document)
                }
                Next::Edit(decision) => {
                    let request = EditRequest {
                        mission: self.index,
                        step,
                        scope: self.scope,
                        revision,
                        decision: &decision,
                    };
                    mission.edited(self.participant.edit(&request).await?)
                }
                Next::Verify => {
                    mission.verify(&self.participant.read(self.scope).await?.document, scene)
                }
            };
            // The host has journalled a confirmed step, together with its update.
            if let Some(turn) =
                mission.history().get(step - 1).filter(|turn| turn.result != StepResult::Confirmed)
            {
                self.record(step, Some(turn.decision.clone()), turn.result);
            }
        }
    }

    fn record(&self, step: usize, decision: Option<Decision>, result: StepResult) {
        self.run.journal.add(Record::Step(StepRecord {
            mission: self.index,
            step,
            decision,
            result,
        }));
    }

    async fn decide(&self, mission: &Mission<'_>, document: &Document) -> Result<Decision, Abort> {
        match &self.bot.planner {
            Planner::Script => Ok(self.plan.task.script.decide(mission.history())),
            Planner::Command(command) => {
                // The request shows earlier edits to the outside, so they have to be on disk.
                self.run.journal.durable().await?;
                Ok(Box::pin(command.decide(&self.request(mission, document), &self.run.cancel))
                    .await?)
            }
        }
    }

    fn request<'a>(&'a self, mission: &'a Mission<'_>, document: &'a Document) -> Request<'a> {
        let (plan, terms) = (&self.run.plan, &self.plan.task.terms);
        let blocks = document.block_texts().into_iter().zip(document.tree().children()).enumerate();
        let blocks =
            blocks.map(|(index, (markdown, node))| BlockView { path: [index], markdown, node });
        let needs = self
            .plan
            .needs
            .iter()
            .cloned()
            .flatten()
            .filter_map(|need| self.run.entries[need].get());
        let needs = needs.map(|entry| NeedView {
            id: &entry.id,
            document: &entry.document,
            status: entry.status,
            message: entry.message.as_deref(),
            diff: &entry.diff,
        });
        Request {
            step: mission.step(),
            steps_left: terms.max_steps - mission.step(),
            mission: MissionView { id: &self.plan.id, objective: &terms.objective },
            profile: &self.bot.profile,
            rules: &plan.rules,
            brief: terms.brief.as_ref().map(|brief| brief.as_json()),
            schema: document.schema().spec(),
            document: DocumentView {
                name: &plan.documents[self.plan.document].name,
                markdown: document.markdown(),
                blocks: blocks.collect(),
            },
            history: mission.history(),
            feedback: mission.feedback(),
            context: [],
            needs: needs.collect(),
        }
    }
}
