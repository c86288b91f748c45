//! What a scenario's people do, and its entry in a report.

use std::sync::Arc;

use docmuster_check::Verification;
use docmuster_document::edit::Edit;
use docmuster_document::input::Field;
use docmuster_document::model::Schema;
use docmuster_document::names::{Named, named};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Completion, Ending, Entry, Journalled, Outcome, Reason};

named! {
    pub enum HistoryOp {
        Undo = "undo",
        Redo = "redo",
    }
}

pub enum Keystroke {
    Edit(Box<Edit>),
    History(HistoryOp),
}

impl Keystroke {
    pub fn read(field: Field<'_>, schema: Option<&Schema>) -> Option<Self> {
        match field.value().get("op").and_then(docmuster_document::input::Value::text) {
            Some(op) if HistoryOp::from_name(op).is_some() => {
                field.table(|table| table.tag("op")).map(Self::History)
            }
            _ => Edit::read(field, schema).map(|edit| Self::Edit(edit.into())),
        }
    }
}

/// It is stored whole. A report shows what [`ScenarioEntry::reported`] gives.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScenarioEntry {
    /// The scenario as if it were one mission: its outcome, its causes and the merged result.
    pub overall: Journalled<Arc<Entry>>,
    /// Its missions, and then its people.
    pub actors: Vec<String>,
    /// Every turn that was taken: an index into `actors`, and what happened in words.
    pub turns: Vec<(usize, String)>,
    pub markdown: String,
    /// ProseMirror JSON, where Markdown may not say it all.
    pub model: Option<Value>,
    pub missions: Vec<Journalled<Arc<Entry>>>,
    pub explored: Option<Explored>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Explored {
    /// Counting those that were not played because they cannot differ from one that was.
    pub schedules: u64,
    pub failing: u64,
    pub complete: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl ScenarioEntry {
    pub fn overall(&self) -> &Arc<Entry> {
        &self.overall.0
    }

    pub fn schedule(&self) -> Vec<&str> {
        self.turns.iter().filter_map(|&(actor, _)| Some(&**self.actors.get(actor)?)).collect()
    }

    /// Ready to paste into a manifest.
    pub fn schedule_line(&self) -> String {
        format!("schedule = {}", toml::Value::from(self.schedule()))
    }

    /// Whether its schedule fails, and not merely a search that was stopped.
    pub fn has_failing_schedule(&self) -> bool {
        self.overall().is_failure()
            && !self.turns.is_empty()
            && self.explored.as_ref().is_none_or(|it| {
                it.complete || it.failing > 0 || self.overall().outcome == Outcome::Failed
            })
    }

    pub fn missions(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.missions.iter().map(|entry| &entry.0)
    }

    pub fn reported(&self) -> ReportedScenario {
        let overall = self.overall();
        ReportedScenario {
            id: overall.id.clone(),
            document: overall.document.clone(),
            outcome: overall.outcome,
            message: overall.message.clone(),
            schedule: self.schedule().into_iter().map(str::to_owned).collect(),
            markdown: self.markdown.clone(),
            model: self.model.clone(),
            verification: overall.verification.clone(),
            missions: self.missions().cloned().collect(),
            explored: self.explored.clone(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct ReportedScenario {
    id: String,
    document: String,
    outcome: Outcome,
    message: Option<String>,
    schedule: Vec<String>,
    markdown: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<Value>,
    verification: Option<Verification>,
    missions: Vec<Arc<Entry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explored: Option<Explored>,
}

/// A report does not say what happened in each turn.
impl From<ReportedScenario> for ScenarioEntry {
    fn from(reported: ReportedScenario) -> Self {
        let ReportedScenario { outcome, message, verification, markdown, model, explored, .. } =
            reported;
        let ending = match outcome {
            Outcome::Passed => Ending::Completed(Completion::Verified),
            Outcome::Skipped => Ending::Skipped,
            _ if message.is_none() => Ending::Stopped(Reason::VerificationFailed),
            _ => Ending::Broken,
        };
        let overall = Entry {
            outcome,
            message,
            verification,
            ..Entry::new(reported.id, reported.document, ending)
        };
        let mut actors: Vec<String> = Vec::new();
        let turn = |actor: String| {
            let known = actors.iter().position(|other| *other == actor);
            actors.extend(known.is_none().then_some(actor));
            (known.unwrap_or(actors.len() - 1), "•".to_owned())
        };
        let turns = reported.schedule.into_iter().map(turn).collect();
        let missions = reported.missions.into_iter().map(Journalled).collect();
        Self {
            overall: Journalled(overall.into()),
            actors,
            turns,
            markdown,
            model,
            missions,
            explored,
        }
    }
}
