//! What a scenario's people do, and its entry in a report.

use std::sync::Arc;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::{Edit, Entry, Whole};
use crate::input::Field;
use crate::model::Schema;
use crate::names::{Named, named};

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
        match field.value().get("op").and_then(crate::input::Value::text) {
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
    pub overall: Whole<Arc<Entry>>,
    /// Its missions, and then its people.
    pub actors: Vec<String>,
    /// Every turn that was taken: an index into `actors`, and what happened in words.
    pub turns: Vec<(usize, String)>,
    pub markdown: String,
    /// ProseMirror JSON, where Markdown may not say it all.
    pub model: Option<Value>,
    pub missions: Vec<Whole<Arc<Entry>>>,
    pub explored: Option<Explored>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Explored {
    /// Counting those that were not played because they cannot differ from one that was.
    pub schedules: u64,
    pub failing: u64,
    pub complete: bool,
}

impl ScenarioEntry {
    pub fn overall(&self) -> &Arc<Entry> {
        &self.overall.0
    }

    pub fn schedule(&self) -> Vec<&str> {
        self.turns.iter().filter_map(|&(actor, _)| Some(&**self.actors.get(actor)?)).collect()
    }

    pub fn missions(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.missions.iter().map(|entry| &entry.0)
    }

    pub fn reported(&self) -> impl Serialize {
        Reported(self)
    }
}

struct Reported<'a>(&'a ScenarioEntry);

impl Serialize for Reported<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Self(scenario), mut map) = (self, serializer.serialize_map(None)?);
        let overall = scenario.overall();
        map.serialize_entry("id", &overall.id)?;
        map.serialize_entry("document", &overall.document)?;
        map.serialize_entry("outcome", &overall.outcome)?;
        map.serialize_entry("message", &overall.message)?;
        map.serialize_entry("schedule", &scenario.schedule())?;
        map.serialize_entry("markdown", &scenario.markdown)?;
        scenario.model.iter().try_for_each(|model| map.serialize_entry("model", model))?;
        map.serialize_entry("verification", &overall.verification)?;
        map.serialize_entry("missions", &scenario.missions().collect::<Vec<_>>())?;
        scenario
            .explored
            .iter()
            .try_for_each(|explored| map.serialize_entry("explored", explored))?;
        map.end()
    }
}
