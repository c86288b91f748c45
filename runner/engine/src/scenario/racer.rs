//! A mission in a race. One turn reads and plans, and the next acts.

use std::sync::Arc;

use docmuster_check::Scene;
use docmuster_document::format::Document;

use super::Stage;
use crate::briefing::{Abort, concluded, entangled, entry, request};
use crate::host::{EditOutcome, EditRequest, EndRequest, Host, HostError};
use crate::manifest::{Bot, MissionPlan, Planner};
use crate::mission::{Conclusion, Mission, Next};
use crate::protocol::{Decision, Entry};

#[derive(Clone)]
pub(super) struct Racer<'a> {
    /// Its number among the actors.
    number: usize,
    planned: &'a MissionPlan,
    mission: Mission<'a>,
    next: Next,
    /// It has planned on this revision, and acts in its next turn.
    planned_on: Option<u64>,
    /// Its document or scope in its first turn.
    before: Option<Arc<Document>>,
    /// How many steps had a result before its latest turn.
    settled: usize,
    is_undone: bool,
    pub entry: Option<Arc<Entry>>,
}

/// The host of a turn, which is forked only to be changed.
pub(super) struct Hosting<'h> {
    pub shared: &'h Host,
    pub fork: Option<Host>,
}

impl Hosting<'_> {
    fn get(&self) -> &Host {
        self.fork.as_ref().unwrap_or(self.shared)
    }

    fn writable(&mut self) -> Result<&Host, HostError> {
        let fork = self.fork.take().map_or_else(|| self.shared.fork(), Ok)?;
        Ok(self.fork.insert(fork))
    }
}

impl<'a> Racer<'a> {
    pub(super) fn new(number: usize, planned: &'a MissionPlan) -> Self {
        let (mission, next) = Mission::start(&planned.task.terms);
        Self {
            number,
            planned,
            mission,
            next,
            planned_on: None,
            before: None,
            settled: 0,
            is_undone: false,
            entry: None,
        }
    }

    pub(super) fn turn(
        &mut self,
        stage: &Stage<'_>,
        hosting: &mut Hosting<'_>,
    ) -> Result<(), HostError> {
        let (planned, scene) = (self.planned, stage.scene(self.planned.task.terms.brief.as_ref()));
        let Some(bot) = &planned.task.bot else {
            let verify = |read: crate::host::Snapshot| {
                Conclusion::of_verifying(&planned.task.terms, &read.document, scene)
            };
            let read = hosting.get().read(planned.task.scope.as_ref());
            let conclusion = read.map_or_else(|error| Abort::from(error).conclusion(), verify);
            self.entry = Some(entry(stage.plan, planned, conclusion).into());
            return Ok(());
        };
        self.settled = self.mission.history().len();
        let ending = match (self.advance(stage, bot, hosting, scene), &self.next) {
            (Ok(()), Next::End(ending)) if self.planned_on.is_none() => Ok(*ending),
            (Ok(()), _) => return Ok(()),
            (Err(abort), _) => Err(abort),
        };
        let (conclusion, planner_output) = concluded(self.mission.clone(), ending);
        let keeps_edits = planned.task.terms.keeps_edits(conclusion.ending);
        let diff = hosting.get().diff(self.number, planned.task.scope.as_ref())?;
        let mut entry = Entry { diff, planner_output, ..entry(stage.plan, planned, conclusion) };
        if hosting.get().has_edits(self.number)? {
            let host = hosting.writable()?;
            let end = |keeps_edits| {
                host.end(
                    &bot.profile,
                    &EndRequest { mission: self.number, keeps_edits, entry: None },
                )
            };
            match end(keeps_edits) {
                Err(error @ HostError::Entangled(_)) => {
                    end(true).map(|()| entangled(&mut entry, &error))?
                }
                ended => ended.map(|()| self.is_undone = !keeps_edits)?,
            }
        }
        self.entry = Some(entry.into());
        Ok(())
    }

    /// Goes on until the mission has planned, or has acted and would plan again.
    fn advance(
        &mut self,
        stage: &Stage<'_>,
        bot: &Bot,
        hosting: &mut Hosting<'_>,
        scene: Scene<'_>,
    ) -> Result<(), Abort> {
        let (scope, planned_on) = (self.planned.task.scope.as_ref(), self.planned_on.take());
        let before = match &self.before {
            Some(before) => before.clone(),
            None => self.before.insert(hosting.get().begin(self.number, scope)?.document).clone(),
        };
        let scene = Scene { before: Some(before.tree()), ..scene };
        loop {
            let read = hosting.get().read(scope);
            self.next = match (&self.next, planned_on) {
                (Next::End(_), _) | (Next::Plan, Some(_)) => return Ok(()),
                (Next::Plan, None) => {
                    let read = read?;
                    let decision = self.decide(stage, bot, &read.document)?;
                    (self.next, self.planned_on) =
                        (self.mission.decided(decision, read.revision), Some(read.revision));
                    return Ok(());
                }
                (Next::Inspect, _) => self.mission.inspect(&read?.document),
                (Next::Verify, _) => self.mission.verify(&read?.document, scene),
                (Next::Edit(decision), revision) => {
                    let (mission, step, revision) =
                        (self.number, self.mission.step(), revision.unwrap_or_default());
                    let request = EditRequest { mission, step, scope, revision, decision };
                    // A stale edit changes nothing, and so needs no fork.
                    let host = if read.is_ok_and(|read| read.revision == revision) {
                        hosting.writable()?
                    } else {
                        hosting.get()
                    };
                    let outcome = host.edit(&bot.profile, &request)?;
                    hosting.fork.take_if(|_| !matches!(outcome, EditOutcome::Confirmed { .. }));
                    self.mission.edited(outcome)
                }
            };
        }
    }

    fn decide(&self, stage: &Stage<'_>, bot: &Bot, document: &Document) -> Result<Decision, Abort> {
        if let Planner::Script = bot.planner {
            return Ok(self.planned.task.script.decide(self.mission.history()));
        }
        let request = request(
            stage.plan,
            self.planned,
            &bot.profile,
            &self.mission,
            document,
            stage.context(self.number, self.planned)?,
            [].into_iter(),
        );
        Ok(stage.decide(&self.planned.task, bot, request)?)
    }

    /// What the turn that it has just taken did.
    pub(super) fn describe(&self) -> String {
        let ending = |entry: &Arc<Entry>| {
            entry.reason.map_or(entry.status.to_string(), |reason| reason.to_string())
        };
        let turn = match self.planned_on.and(self.mission.latest_decision()) {
            Some(decision) => Some(format!("plans {}", super::wording::decision(decision))),
            None => self
                .mission
                .history()
                .get(self.settled)
                .map(|turn| format!("{}: {}", turn.decision.action(), turn.result)),
        };
        let ended = self.entry.as_ref().map(|entry| format!("ends {}", ending(entry)));
        let parts = [turn, ended, self.is_undone.then(|| "undone".to_owned())];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }
}
