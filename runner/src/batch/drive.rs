//! Takes one mission from its first read, or from where it was interrupted, to its entry.

use std::sync::Arc;
use std::time::SystemTime;

use tokio::sync::OnceCell;

use super::run::Run;
use crate::brief::{Known, Scene};
use crate::briefing::{Abort, concluded, entangled, entry, request};
use crate::edit::Scope;
use crate::host::{Beginning, EditRequest, EndRequest, Host, HostError, Snapshot};
use crate::manifest::{Bot, MissionPlan, Planner};
use crate::mission::{Conclusion, Mission, Next};
use crate::participant::{Embedded, Participant};

use crate::protocol::{
    Act, ContextView, Decision, Ending, Entry, KnownFinding, StepResult, Usage, Whole,
};
use crate::store::Event;

pub enum Driven {
    /// The journal has the entry, together with the mission's end.
    Journalled(Arc<Entry>),
    Entry(Box<Entry>),
}

pub async fn drive(run: &Run, index: usize, host: &Arc<Host>, began: SystemTime) -> Driven {
    let mission = &run.plan.missions[index];
    let among = |scope: &Scope| scope.among(run.beside[index].get().cloned().unwrap_or_default());
    let scope = mission.task.scope.as_ref().map(among);
    let unjournalled = |conclusion| Driven::Entry(entry(&run.plan, mission, conclusion).into());
    let driven = match &mission.task.bot {
        Some(bot) => {
            let may_save = run.may_save_early(mission.document);
            let participant =
                Embedded { host: host.clone(), profile: bot.profile.clone(), may_save };
            Driver {
                run,
                index,
                plan: mission,
                bot,
                scope: scope.as_ref(),
                participant,
                context: OnceCell::new(),
            }
            .drive(began)
            .await
        }
        None if run.is_abandoned => Ok(unjournalled(Abort::Cancelled.conclusion())),
        None => host.read(scope.as_ref()).map(|read| {
            let scene = run.scenes.of(&run.plan, mission);
            unjournalled(Conclusion::of_verifying(&mission.task.terms, &read.document, scene))
        }),
    };
    driven.unwrap_or_else(|error| unjournalled(Abort::from(error).conclusion()))
}

struct Driver<'a, P> {
    run: &'a Run,
    index: usize,
    plan: &'a MissionPlan,
    bot: &'a Bot,
    scope: Option<&'a Scope>,
    participant: P,
    /// Read when the planner is first asked.
    context: OnceCell<Vec<ContextView>>,
}

impl<P: Participant> Driver<'_, P> {
    async fn drive(&self, began: SystemTime) -> Result<Driven, HostError> {
        let terms = &self.plan.task.terms;
        let Beginning { document: before, acts } =
            self.participant.begin(self.index, self.scope).await?;
        let mut scene =
            Scene { before: Some(before.tree()), ..self.run.scenes.of(&self.run.plan, self.plan) };
        // A baseline takes in what the bot found, never what it did.
        let found = terms
            .brief
            .as_ref()
            .filter(|_| matches!(scene.known, Known::All))
            .map(|brief| brief.verify(&before, scene).known);
        let found = found.map(KnownFinding::merged);
        scene.known = found.as_deref().map_or(scene.known, Known::These);
        let (mut mission, first) = Mission::start(terms);
        let next = acts.into_iter().fold(first, |_, act| mission.recall(act));
        let mut usage = self.run.earlier_usage.get(&self.index).copied().unwrap_or_default();
        let ending = self.steps(&mut mission, next, scene, &mut usage).await;
        let (conclusion, planner_output) = concluded(mission, ending);
        let (ending, diff) =
            (conclusion.ending, self.participant.diff(self.index, self.scope).await?);
        let entry = entry(&self.run.plan, self.plan, conclusion);
        let mut entry = Entry { diff, planner_output, usage, ..entry };
        entry.timed(began);
        let has_read = !entry.steps.is_empty()
            && !self.plan.task.context.is_empty()
            && !matches!(self.bot.planner, Planner::Script);
        if let (true, Ending::Completed(_)) = (has_read, ending)
            && let Ok(views) = Box::pin(self.context()).await
        {
            self.run.note_seen(self.plan, views);
        }
        if ending == Ending::Cancelled && !self.run.is_abandoned {
            return Ok(Driven::Entry(entry.into()));
        }
        self.end(entry.into(), terms.keeps_edits(ending)).await.map(Driven::Journalled)
    }

    async fn end(&self, mut entry: Arc<Entry>, keeps_edits: bool) -> Result<Arc<Entry>, HostError> {
        let mission = self.index;
        match self.participant.end(&EndRequest { mission, keeps_edits, entry: Some(&entry) }).await
        {
            Err(error @ HostError::Entangled(_)) => {
                entangled(Arc::make_mut(&mut entry), &error);
                self.participant
                    .end(&EndRequest { mission, keeps_edits: true, entry: Some(&entry) })
                    .await?;
            }
            ended => ended?,
        }
        Ok(entry)
    }

    async fn steps(
        &self,
        mission: &mut Mission<'_>,
        mut next: Next,
        scene: Scene<'_>,
        usage: &mut Usage,
    ) -> Result<Ending, Abort> {
        let mut planned_on = 0;
        loop {
            let (step, verifies) = (mission.step(), next == Next::Verify);
            next = match next {
                _ if self.run.is_abandoned => return Err(Abort::Cancelled),
                Next::End(ending) => return Ok(ending),
                Next::Plan if self.run.cancel.is_cancelled() => return Err(Abort::Cancelled),
                Next::Plan => {
                    let decision;
                    (decision, planned_on) = self.decide(mission, usage).await?;
                    mission.decided(decision, planned_on)
                }
                Next::Inspect => {
                    mission.inspect(&self.participant.read(self.scope).await?.document)
                }
                Next::Edit(decision) => {
                    let (scope, revision) = (self.scope, planned_on);
                    let request = EditRequest {
                        mission: self.index,
                        step,
                        scope,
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
            let turn =
                mission.history().get(step - 1).filter(|turn| turn.result != StepResult::Confirmed);
            let stepped = turn.map(|turn| Act::Step { turn: turn.clone(), planned_on, made: None });
            // A verification that ends the mission is in its entry, or else is made again.
            let verification =
                mission.verification().filter(|_| verifies && !matches!(next, Next::End(_)));
            let verified =
                verification.map(|verification| Act::Verified(Whole(verification.clone())));
            if stepped.is_some() || verified.is_some() {
                let acted = |act: Act| Event::Acted { mission: self.index, act: act.into() }.into();
                self.run
                    .journal
                    .add(self.plan.document, stepped.into_iter().chain(verified).map(acted));
            }
        }
    }

    async fn context(&self) -> Result<&Vec<ContextView>, Abort> {
        self.context.get_or_try_init(|| self.run.context(self.plan)).await
    }

    /// Gives the decision, and the revision that it was made on.
    async fn decide(
        &self,
        mission: &Mission<'_>,
        usage: &mut Usage,
    ) -> Result<(Decision, u64), Abort> {
        let (run, is_outside) = (self.run, matches!(self.bot.planner, Planner::Asked(_)));
        if let Planner::Script = self.bot.planner {
            let revision = self.participant.read(self.scope).await?.revision;
            return Ok((self.plan.task.script.decide(mission.history()), revision));
        }
        let ask = async {
            let context = self.context().await?;
            if is_outside {
                self.participant.catch_up().await;
            }
            let Snapshot { revision, document } = self.participant.read(self.scope).await?;
            if is_outside {
                // The request shows earlier edits to the outside, so they have to be on disk.
                run.journal.durable().await?;
            }
            let needs = self.plan.needs.iter().cloned().flatten();
            let needs = needs.filter_map(|need| Some(&**run.entries[need].get()?));
            let request = request(
                &run.plan,
                self.plan,
                &self.bot.profile,
                mission,
                &document,
                context,
                needs,
            );
            let call = run.asker.ask(&run.plan, &self.plan.task, self.bot, request).await;
            *usage += call.usage;
            let decision = run.settle(self.plan.document, Some(self.index), call)?;
            if is_outside {
                self.participant.catch_up().await;
            }
            Ok((decision, revision))
        };
        // Boxed, so that a scripted mission does not carry the room for all this.
        Box::pin(ask).await
    }
}
