//! Missions and scenarios, worst first.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use docmuster_check::{Finding, Verdict, VerdictStatus};
use docmuster_document::files::shown;
use docmuster_document::model::Position;
use docmuster_document::names::{Named, counted};
use serde_json::{Value, json};

use super::diff::Diff;
use super::text::duration;
use crate::protocol::{Entry, Outcome, ScenarioEntry};
use crate::report::notice::unmet;
use crate::report::{Report, wording};

pub(super) struct Entries<'a> {
    report: &'a Report,
    /// An entry's place here makes its id in the page, so that no user's text does.
    pub all: Vec<(&'a Entry, Option<&'a ScenarioEntry>)>,
    /// Sorted. The filter knows a bot by its place.
    pub bots: Vec<&'a str>,
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Entries<'a> {
    pub(super) fn new(report: &'a Report) -> Self {
        let missions = report.missions.iter().map(|entry| (&**entry, None));
        let scenarios = report.scenarios.iter().map(|it| (&**it.overall(), Some(it)));
        let all: Vec<_> = missions.chain(scenarios).collect();
        let bots: BTreeSet<&str> = all.iter().flat_map(|&(entry, it)| bots_of(entry, it)).collect();
        let numbers = report.missions.iter().map(|entry| &*entry.id).zip(0..).collect();
        Self { report, all, bots: bots.into_iter().collect(), numbers }
    }

    pub(super) fn number_of(&self, mission: &Entry) -> Option<usize> {
        self.numbers.get(&*mission.id).copied()
    }

    /// Those that passed, or the others. Among equals, one with something to say comes first.
    pub(super) fn views(&self, passed: bool) -> impl Iterator<Item = Value> {
        let mut own: Vec<_> = self.all.iter().enumerate().collect();
        own.retain(|(_, (entry, _))| (entry.outcome == Outcome::Passed) == passed);
        own.sort_by_key(|(_, (entry, _))| {
            let has_remarks =
                passed && (unmet(entry).next().is_some() || !entry.comments.is_empty());
            Reverse((entry.outcome, has_remarks))
        });
        own.into_iter().map(|(number, &(entry, scenario))| {
            let places =
                bots_of(entry, scenario).filter_map(|it| self.bots.binary_search(&it).ok());
            let mut view = match scenario {
                Some(scenario) => self.scenario(scenario),
                None => self.mission(entry),
            };
            view["number"] = number.into();
            view["bots"] = places.collect();
            view
        })
    }

    fn mission(&self, entry: &Entry) -> Value {
        let steps = entry.steps.iter().map(|step| {
            json!({
                "action": step.action.map_or("no decision", Named::name),
                "result": step.result,
                "message": step.message,
                "selected": step.selection.as_ref().map(|selection| &selection.text),
            })
        });
        let comments = entry.comments.iter().map(|comment| {
            let place = match &comment.path[..] {
                [] => "the document".to_owned(),
                path => format!("block {path:?}"),
            };
            json!({ "place": place, "quote": comment.quote, "message": comment.message })
        });
        let verdicts = || entry.verification.iter().flat_map(|it| &it.requirements);
        let with = |status| verdicts().filter(move |verdict| verdict.status == status);
        let ids = |status| with(status).map(|verdict| &*verdict.id).collect::<Vec<_>>();
        // Unlike `unmet`, these include a failure that was expected.
        let open = with(VerdictStatus::Fail).chain(with(VerdictStatus::NotChecked));
        json!({
            "id": entry.id,
            "outcome": entry.outcome,
            "ending": wording::ending(entry),
            "remarks": remarks(entry),
            "document": self.file(entry, None),
            "bot": entry.bot,
            "participant": entry.participant.as_ref().filter(|&it| Some(it) != entry.bot.as_ref()),
            "time": entry.started.filter(|_| !self.report.is_check).map(|_| duration(entry.elapsed)),
            "usage": (entry.usage.calls > 0).then(|| wording::usage(entry.usage)),
            "message": entry.message,
            "steps": steps.collect::<Value>(),
            "comments": comments.collect::<Value>(),
            "unmet": open.map(|verdict| self.verdict(entry, verdict)).collect::<Value>(),
            "met": ids(VerdictStatus::Pass),
            "inapplicable": ids(VerdictStatus::Skipped),
            "diff": Diff::of(&entry.diff),
            "scenario": null,
        })
    }

    fn scenario(&self, scenario: &ScenarioEntry) -> Value {
        let mut view = self.mission(scenario.overall());
        view["ending"] = match &scenario.explored {
            Some(explored) => format!("scenario; {}", wording::explored(explored)),
            None => format!("scenario; {}", counted(scenario.turns.len(), "turn")),
        }
        .into();
        view["scenario"] = json!({
            "actors": scenario.actors,
            "turns": scenario.turns,
            "schedule": toml::Value::from(scenario.schedule()).to_string(),
            "markdown": scenario.markdown,
            "missions": scenario.missions().map(|entry| self.mission(entry)).collect::<Value>(),
        });
        view
    }

    fn verdict(&self, entry: &Entry, verdict: &Verdict) -> Value {
        let findings = verdict.findings.iter().map(|finding| {
            let file = self.file(entry, Some(finding));
            let place = match finding.start() {
                Some(Position { line, column }) => format!("{file}:{line}:{column}"),
                None if finding.path.is_empty() => file,
                None => format!("{file} at {:?}", finding.path),
            };
            json!({ "place": place, "message": finding.message, "excerpt": finding.excerpt })
        });
        json!({
            "id": verdict.id,
            "severity": verdict.severity,
            "description": verdict.description,
            "advice": verdict.message,
            "findings": findings.collect::<Value>(),
        })
    }

    fn file(&self, entry: &Entry, finding: Option<&Finding>) -> String {
        let file = self.report.file_of(entry, finding);
        file.map_or_else(|| entry.document.clone(), |path| shown(&path))
    }
}

fn bots_of<'a>(
    entry: &'a Entry,
    scenario: Option<&'a ScenarioEntry>,
) -> impl Iterator<Item = &'a str> {
    let missions = scenario.into_iter().flat_map(ScenarioEntry::missions).map(|it| &**it);
    missions.chain([entry]).filter_map(|entry| entry.bot.as_deref())
}

/// What a closed entry holds that is worth opening it for, such as `2 findings, 1 comment`.
pub(super) fn remarks(entry: &Entry) -> String {
    let findings = unmet(entry).map(|verdict| verdict.findings.len().max(1)).sum();
    let noun = if entry.outcome == Outcome::Passed { "warning" } else { "finding" };
    let counts =
        [(findings, noun), (entry.comments.len(), "comment"), (entry.proposals.len(), "proposal")];
    let counts = counts.into_iter().filter(|it| it.0 > 0).map(|(n, noun)| counted(n, noun));
    counts.collect::<Vec<_>>().join(", ")
}
