//! A scenario with all that it takes to play it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use docmuster_check::{Brief, Surroundings};
use docmuster_document::edit::Scope;
use docmuster_document::format::{FileType, unified_diff};
use docmuster_document::model::Digest;

use super::Race;
use crate::driver::{Abort, Libraries, blank_entry, context_view, unopened};
use crate::host::{Host, HostError, OpenError};
use crate::manifest::{Bot, MissionPlan, MissionSpec, Order, Plan, ScenarioPlan};
use crate::mission::Conclusion;
use crate::planner::PlannerError;
use crate::protocol::{ContextView, Decision, Entry, Journalled, Outcome, Request, ScenarioEntry};

/// Asks a planner, and blocks until it has answered.
pub type Ask<'a> = &'a (dyn Fn(&MissionSpec, &Bot, Request<'_>) -> Answer + Sync);

type Answer = Result<Decision, Arc<PlannerError>>;

pub struct Stage<'a> {
    pub(super) plan: &'a Plan,
    pub(super) scenario: &'a ScenarioPlan,
    libraries: &'a Libraries,
    ask: Ask<'a>,
    /// By the digest of the request, which names the mission and so the bot.
    answers: Mutex<HashMap<Digest, Arc<OnceLock<Answer>>>>,
    /// For each mission, once it has been read from the sources.
    contexts: Vec<OnceLock<Vec<ContextView>>>,
}

impl<'a> Stage<'a> {
    pub fn new(
        plan: &'a Plan,
        scenario: &'a ScenarioPlan,
        libraries: &'a Libraries,
        ask: Ask<'a>,
    ) -> Self {
        Self {
            plan,
            scenario,
            libraries,
            ask,
            answers: Mutex::default(),
            contexts: scenario.missions.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    pub(super) fn surroundings(&self, brief: Option<&Arc<Brief>>) -> Surroundings<'a> {
        self.libraries.without_baseline(self.plan, self.scenario.document, brief)
    }

    pub(super) fn scopes(&self) -> impl Iterator<Item = &'a Scope> {
        self.scenario.missions.iter().filter_map(|mission| mission.spec.scope.as_ref())
    }

    pub(super) fn context(
        &self,
        number: usize,
        mission: &MissionPlan,
    ) -> Result<&[ContextView], Abort> {
        if let Some(views) = self.contexts[number].get() {
            return Ok(views);
        }
        let view = |(document, source)| {
            let read = self.plan.read(document);
            context_view(
                &self.plan.documents[document],
                source,
                read.as_ref().map_err(ToString::to_string),
            )
        };
        let views = mission.context(self.plan).map(view).collect::<Result<_, _>>()?;
        Ok(self.contexts[number].get_or_init(|| views))
    }

    /// A planner is asked once for each distinct request.
    pub(super) fn decide(&self, spec: &MissionSpec, bot: &Bot, request: Request<'_>) -> Answer {
        let key = Digest::of_bytes(&serde_json::to_vec(&request).unwrap_or_default());
        let answer = self
            .answers
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_default()
            .clone();
        answer.get_or_init(|| (self.ask)(spec, bot, request)).clone()
    }

    pub fn start(&'a self) -> Result<Race<'a>, OpenError> {
        Ok(Race::new(self, self.plan.read(self.scenario.document)?)?)
    }

    /// Plays the scenario in its own order. Also gives its Yjs updates as JSON, if they are wanted.
    pub fn play(&'a self) -> (ScenarioEntry, Option<serde_json::Value>) {
        let played = self.start().and_then(|start| {
            let (mut entry, end) = self.play_from(&start, &self.scenario.order)?;
            let overall = Arc::make_mut(&mut entry.overall.0);
            match overall.outcome {
                Outcome::Failed if self.scenario.is_to_fail => overall.outcome = Outcome::Passed,
                Outcome::Passed if self.scenario.is_to_fail => {
                    (overall.outcome, overall.message) =
                        (Outcome::Failed, Some("`expect` wants it to fail".to_owned()));
                }
                _ => {}
            }
            let updates = self.scenario.updates.as_ref().map(|_| self.updates(&end)).transpose()?;
            Ok((entry, updates))
        });
        played.unwrap_or_else(|error| (self.failed(&error), None))
    }

    pub(super) fn play_from(
        &self,
        start: &Race<'a>,
        order: &Order,
    ) -> Result<(ScenarioEntry, Race<'a>), HostError> {
        let (mut race, mut turns) = (start.clone(), Vec::new());
        let (mut written, mut draws) = match order {
            Order::Written(actors) => (actors.iter().copied(), None),
            Order::Seeded(seed) => ([].iter().copied(), Some((0..).map(|turn| draw(*seed, turn)))),
        };
        while let movers @ [first, ..] = &race.movers().collect::<Vec<_>>()[..] {
            let actor = match draws.as_mut().and_then(Iterator::next) {
                Some(draw) => movers[draw % movers.len()],
                None => written.find(|actor| movers.contains(actor)).unwrap_or(*first),
            };
            race = race.turn(actor)?;
            turns.push((actor, race.describe(actor)));
        }
        let (document, judged) = (race.document()?, race.judge()?);
        let diff = unified_diff(&race.first().text(), &document.text());
        let is_markdown = matches!(document.file_type(), FileType::Markdown | FileType::Text);
        let entry = ScenarioEntry {
            turns,
            markdown: document.markdown(),
            model: (!is_markdown || document.may_break_its_schema())
                .then(|| serde_json::json!(document.tree())),
            missions: race.missions().cloned().map(Journalled).collect(),
            ..entry_without_turns(self.scenario, Entry { diff, ..judged })
        };
        Ok((entry, race))
    }

    /// The whole first state, and then each update in the order in which the host took them.
    fn updates(&self, end: &Race<'_>) -> Result<serde_json::Value, HostError> {
        let (actors, first): (Vec<&str>, _) =
            (self.scenario.actors().collect(), Host::new(end.first().clone()).checkpoint()?.yjs);
        let later = end.updates().iter().map(|(actor, update)| (Some(actors[*actor]), &**update));
        let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        let all = [(None, &first[..])].into_iter().chain(later);
        Ok(all
            .map(|(actor, update)| serde_json::json!({ "actor": actor, "update": hex(update) }))
            .collect())
    }

    pub(super) fn failed(&self, error: &OpenError) -> ScenarioEntry {
        Self::not_played(
            self.plan,
            self.scenario,
            unopened(&self.plan.documents[self.scenario.document], error),
        )
    }

    /// The entry of a scenario in which no turn was taken.
    pub fn not_played(
        plan: &Plan,
        scenario: &ScenarioPlan,
        conclusion: Conclusion,
    ) -> ScenarioEntry {
        entry_without_turns(
            scenario,
            blank_entry(&scenario.id, &plan.documents[scenario.document], conclusion),
        )
    }
}

fn entry_without_turns(scenario: &ScenarioPlan, overall: Entry) -> ScenarioEntry {
    ScenarioEntry {
        overall: Journalled(overall.into()),
        actors: scenario.actors().map(str::to_owned).collect(),
        turns: Vec::new(),
        markdown: String::new(),
        model: None,
        missions: Vec::new(),
        explored: None,
    }
}

/// Golden files rest on this, so it must never change, as a library's generator may.
fn draw(seed: u64, turn: u64) -> usize {
    Digest::of_bytes([seed, turn].map(u64::to_le_bytes).as_flattened()).short() as usize
}
