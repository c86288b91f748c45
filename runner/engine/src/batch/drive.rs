//! Takes one mission from its first read, or from where it was interrupted, to its entry.

use std::sync::Arc;
use std::time::SystemTime;

use docmuster_check::{Known, KnownFinding, Scene, Verification};
use docmuster_document::edit::Scope;
use tokio::sync::OnceCell;

use super::remote::mission_key;
use super::review::acting_profile;
use super::run::Run;
use super::verifying::Needed;
use crate::briefing::{Abort, concluded, entangled, entry, request, unopened};
use crate::host::{Beginning, EditRequest, EndRequest, HostError, Snapshot};
use crate::manifest::{Bot, MissionPlan, Plan, Planner};
use crate::mission::{Conclusion, Mission, Next};
use crate::participant::{Assignment, Embedded, Participant, ParticipantError, Remote, Unfinished};
use crate::protocol::{
    Act, Completion, ContextView, Decision, Ending, Entry, Outcome, StepResult, Usage, Whole,
};
use crate::remote::Work;
use crate::store::Event;

pub(super) enum Driven {
    /// The journal has the entry, together with the mission's end.
    Journalled(Arc<Entry>),
    Entry(Box<Entry>),
}

impl Driven {
    pub(super) fn entry(&self) -> &Entry {
        match self {
            Self::Journalled(entry) => entry,
            Self::Entry(entry) => entry,
        }
    }
}

pub(super) async fn drive(run: &Run, index: usize, began: SystemTime) -> Driven {
    let (plan, mission) = (&run.plan, &run.plan.missions[index]);
    let among = |scope: &Scope| scope.among(run.beside[index].get().cloned().unwrap_or_default());
    let (scope, number) = (mission.task.scope.as_ref().map(among), mission.document);
    let unjournalled = |conclusion| Driven::Entry(entry(plan, mission, conclusion).into());
    let scope = scope.as_ref();
    let has_edits_in_place = run.settings.selection.only_verified.contains(&index);
    let bot = mission.task.bot.as_deref().filter(|_| !has_edits_in_place);
    let driven = async {
        if let (Some(document), Some(bot)) = (run.remote(number), bot) {
            let key = mission_key(&run.key, index);
            let participant = Remote::new(Assignment {
                document,
                profile: &bot.profile,
                journal: &run.journal,
                number,
                work: Work { key: &key, scope },
                activity: &mission.task.terms.objective,
                is_abandoned: run.is_abandoned,
            })?;
            return Box::pin(Driver::new(run, index, bot, scope, participant).drive(began)).await;
        }
        let host = match run.open(number).await {
            Ok(host) => host,
            Err(error) => return Ok(unjournalled(unopened(&plan.documents[number], &error))),
        };
        match bot {
            Some(bot) => {
                let may_save = run.may_save_early(number);
                let participant =
                    Embedded { host, profile: acting_profile(mission.task.review, bot), may_save };
                Driver::new(run, index, bot, scope, participant).drive(began).await
            }
            None if run.is_abandoned => Ok(unjournalled(Abort::Cancelled.conclusion())),
            None => {
                let subject = host.read(scope)?.document;
                let Some(brief) = &mission.task.terms.brief else {
                    return Ok(unjournalled(Conclusion::of_verification(None)));
                };
                let scene = run.scenes.of(plan, mission);
                let verified = run.verify(index, brief, &subject, scene, Needed::Findings).await;
                let conclusion = verified.map_or_else(
                    |abort| abort.conclusion(),
                    |verification| Conclusion::of_verification(Some(verification)),
                );
                if has_edits_in_place && conclusion.verification.is_some() {
                    return Ok(Driven::Entry(
                        entry_of_standing_edits(plan, mission, conclusion).into(),
                    ));
                }
                Ok(unjournalled(conclusion))
            }
        }
    };
    driven.await.unwrap_or_else(|error| {
        let abort = Abort::from(error);
        let mut entry = entry(plan, mission, abort.conclusion());
        if let Abort::Postponed(_) = abort {
            entry.outcome = Outcome::Error;
        }
        Driven::Entry(entry.into())
    })
}

/// The entry of a mission that completed in an earlier run, and has only been verified again.
fn entry_of_standing_edits(plan: &Plan, mission: &MissionPlan, found: Conclusion) -> Entry {
    let completed = Ending::Completed(Completion::Verified);
    let outcome = if found.ending == completed { Outcome::Passed } else { Outcome::Failed };
    let message =
        Some("its edits are in place from an earlier run, so its bot was not asked".into());
    Entry { outcome, ..entry(plan, mission, Conclusion { ending: completed, message, ..found }) }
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

impl<'a, P: Participant> Driver<'a, P> {
    fn new(
        run: &'a Run,
        index: usize,
        bot: &'a Bot,
        scope: Option<&'a Scope>,
        participant: P,
    ) -> Self {
        let (plan, context) = (&run.plan.missions[index], OnceCell::new());
        Self { run, index, plan, bot, scope, participant, context }
    }

    async fn drive(&self, began: SystemTime) -> Result<Driven, ParticipantError> {
        let terms = &self.plan.task.terms;
        let Beginning { document: before, acts } =
            self.participant.begin(self.index, self.scope).await?;
        let mut scene =
            Scene { before: Some(before.tree()), ..self.run.scenes.of(&self.run.plan, self.plan) };
        // A baseline takes in what the bot found, never what it did.
        let mut found = None;
        if let (Some(brief), Known::All) = (&terms.brief, scene.known) {
            match Box::pin(self.run.verify(self.index, brief, &before, scene, Needed::Findings))
                .await
            {
                Ok(verification) => found = Some(KnownFinding::merged(verification.known)),
                Err(abort) => {
                    return Ok(Driven::Entry(
                        entry(&self.run.plan, self.plan, abort.conclusion()).into(),
                    ));
                }
            }
        }
        scene.known = found.as_deref().map_or(scene.known, Known::These);
        let (mut mission, first) = Mission::start(terms);
        let next = acts.into_iter().fold(first, |_, act| mission.recall(act));
        let (next, planned_on) = match self.participant.unfinished().await {
            Some(Unfinished::Undo(entry)) => {
                return self.end(entry, false).await.map(Driven::Journalled);
            }
            Some(Unfinished::Edit { decision, planned_on }) => {
                (mission.decided(decision, planned_on), planned_on)
            }
            None => (next, 0),
        };
        let mut usage = self.run.earlier_usage.get(&self.index).copied().unwrap_or_default();
        let mut ending = self.steps(&mut mission, (next, planned_on), scene, &mut usage).await;
        let last_findings = Box::pin(self.last_findings(&mission, &ending, scene)).await;
        let last_findings = last_findings.map_err(|abort| ending = Err(abort)).unwrap_or_default();
        let reviewed = self.plan.task.review.then(|| mission.history().to_vec());
        let (mut conclusion, planner_output) = concluded(mission, ending);
        conclusion.verification = last_findings.or(conclusion.verification);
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
        if let Some(history) = reviewed.filter(|_| terms.keeps_edits(ending)) {
            Box::pin(self.run.hand_in(self.index, &history, &mut entry)).await?;
        }
        self.end(entry.into(), terms.keeps_edits(ending)).await.map(Driven::Journalled)
    }

    /// A mission with `until = "verified"` that stops may have last been verified without waiting for
    /// other files. This gives that verification in full.
    async fn last_findings(
        &self,
        mission: &Mission<'_>,
        ending: &Result<Ending, Abort>,
        scene: Scene<'_>,
    ) -> Result<Option<Verification>, Abort> {
        let terms = &self.plan.task.terms;
        let ending = ending.as_ref().map_or_else(Abort::ending, |ending| *ending);
        let may_be_partial = terms.until_verified
            && self.run.ledger.is_some()
            && matches!(ending, Ending::Stopped(_))
            && mission.verification().is_some();
        let Some(brief) = terms.brief.as_ref().filter(|_| may_be_partial) else { return Ok(None) };
        let subject = self.participant.read(self.scope).await?.document;
        self.run.verify(self.index, brief, &subject, scene, Needed::Findings).await.map(Some)
    }

    async fn end(
        &self,
        mut entry: Arc<Entry>,
        keeps_edits: bool,
    ) -> Result<Arc<Entry>, ParticipantError> {
        let mission = self.index;
        match self.participant.end(&EndRequest { mission, keeps_edits, entry: Some(&entry) }).await
        {
            Err(
                error @ (ParticipantError::Host(HostError::Entangled(_))
                | ParticipantError::NotUndone(_)),
            ) => {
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
        (mut next, mut planned_on): (Next, u64),
        scene: Scene<'_>,
        usage: &mut Usage,
    ) -> Result<Ending, Abort> {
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
                    let next = mission.inspect(&self.participant.read(self.scope).await?.document);
                    Box::pin(self.run.post_comment(self.index, mission.history())).await?;
                    next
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
                    // Otherwise its findings are only for the entry, where `last_findings` mends them.
                    let needed =
                        if mission.is_finishing() { Needed::Findings } else { Needed::PassOrFail };
                    let subject = self.participant.read(self.scope).await?.document;
                    match &self.plan.task.terms.brief {
                        Some(brief) => mission.verified(
                            self.run.verify(self.index, brief, &subject, scene, needed).await?,
                        ),
                        None => mission.verify(&subject, scene),
                    }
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
            if let Some(turn) = turn.filter(|turn| turn.is_comment()) {
                self.participant.deliver_comment(step, &turn.decision).await?;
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
            let profile = acting_profile(self.plan.task.review, self.bot);
            let request =
                request(&run.plan, self.plan, &profile, mission, &document, context, needs);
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
