//! A golden file is a JSON report. It is compared mission by mission, so that filters work.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use docmuster_document::files;
use docmuster_document::files::FileError;
use docmuster_document::format::json_diff;
use docmuster_document::model::Digest;
use docmuster_document::names::Named;
use serde_json::Value;

use super::Report;
use super::json::{self, VERSION};
use crate::manifest::{Plan, Selection};
use crate::protocol::{Compare, Outcome};

#[derive(Debug)]
pub struct Golden {
    pub path: PathBuf,
    pub state: GoldenState,
    /// The command that accepts this run, if the caller knows it.
    pub accept: Option<String>,
}

#[derive(Debug, serde::Serialize, serde::Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum GoldenState {
    Matches,
    Blessed,
    /// It was to be written, but not every mission passed.
    NotBlessed,
    Missing,
    Unreadable {
        cause: String,
    },
    Differs {
        differences: Vec<Difference>,
    },
}

#[derive(Debug, serde::Serialize, serde::Deserialize)]
#[serde(tag = "change", rename_all = "snake_case")]
pub enum Difference {
    /// The golden file has no entry for the mission.
    Added {
        mission: String,
    },
    /// The manifest has no mission for the entry.
    Removed {
        mission: String,
    },
    Changed {
        mission: String,
        diff: String,
    },
}

impl Golden {
    pub fn fails(&self) -> bool {
        !matches!(self.state, GoldenState::Matches | GoldenState::Blessed)
    }
}

impl Difference {
    pub fn mission(&self) -> &str {
        let (Self::Added { mission } | Self::Removed { mission } | Self::Changed { mission, .. }) =
            self;
        mission
    }
}

/// A golden file, and what a report is of it.
pub struct GoldenFile<'a> {
    pub path: &'a Path,
    /// The report has all that the file should.
    pub is_whole: bool,
    /// The ids that the file may have, in their order.
    pub order: Vec<String>,
}

impl<'a> GoldenFile<'a> {
    pub fn of(plan: &'a Plan, selection: &Selection) -> Option<Self> {
        let ids =
            plan.missions.iter().map(|it| &it.id).chain(plan.scenarios.iter().map(|it| &it.id));
        Some(Self {
            path: plan.golden.as_ref()?,
            is_whole: selection.is_whole,
            order: ids.cloned().collect(),
        })
    }

    /// Compares the report with the file or, with `bless`, writes the file.
    pub fn settle(&self, report: &mut Report, bless: bool) {
        let &Self { path, is_whole, .. } = self;
        report.golden = None;
        // An empty shard passes, whatever the others find.
        if report.interrupted || report.entries().next().is_none() {
            return;
        }
        let state = match (read(path), bless) {
            (_, true) if report.outcome() != Outcome::Passed => GoldenState::NotBlessed,
            (Ok(entries), false) => self.compare(report, &entries),
            (Err(state), false) => state,
            // Writing over what cannot be read would lose the entries that were not selected, or a file
            // that is something else.
            (Err(state @ GoldenState::Unreadable { .. }), true)
                if !is_whole || !is_damaged_report(path) =>
            {
                state
            }
            (old, true) => {
                let kept = old.ok().filter(|_| !is_whole).unwrap_or_default();
                if let Err(error) = write(path, self.merged(report, kept)) {
                    let name = files::relative(path, &report.folder);
                    return report
                        .problems
                        .push(format!("cannot write the golden file `{name}`: {error}"));
                }
                GoldenState::Blessed
            }
        };
        report.golden = Some(Golden { path: path.to_owned(), state, accept: None });
    }

    fn compare(&self, report: &mut Report, golden: &[Value]) -> GoldenState {
        let pinned: HashMap<&str, &Value> =
            golden.iter().map(|entry| (id_of(entry), entry)).collect();
        let difference = |actual: Value| {
            let mission = id_of(&actual).to_owned();
            match pinned.get(&*mission) {
                None => Some(Difference::Added { mission }),
                Some(&expected) => (*expected != actual)
                    .then(|| Difference::Changed { mission, diff: json_diff(expected, &actual) }),
            }
        };
        let mut differences: Vec<Difference> = entries(report).filter_map(difference).collect();
        let known: HashSet<&str> = self.order.iter().map(String::as_str).collect();
        let unknown = golden.iter().map(id_of).filter(|id| !known.contains(id)).map(str::to_owned);
        match &mut report.shard {
            Some(note) if note.shard.of_whole => note.only_in_golden = unknown.collect(),
            _ if self.is_whole => {
                differences.extend(unknown.map(|mission| Difference::Removed { mission }))
            }
            _ => {}
        }
        if differences.is_empty() {
            GoldenState::Matches
        } else {
            GoldenState::Differs { differences }
        }
    }

    /// This run's entries and the `kept` ones that it does not replace, in order.
    fn merged(&self, report: &Report, kept: Vec<Value>) -> Vec<Value> {
        let ran: HashSet<&str> = report.entries().map(|entry| &*entry.id).collect();
        let order: HashMap<&str, usize> = self.order.iter().map(String::as_str).zip(0..).collect();
        let kept = kept.into_iter().filter(|entry| !ran.contains(id_of(entry)));
        let mut entries: Vec<Value> = entries(report).chain(kept).collect();
        entries.sort_by_cached_key(|entry| order.get(id_of(entry)).copied().unwrap_or(usize::MAX));
        entries
    }
}

impl Report {
    /// Notes the command that accepts the run, if only the golden file is against it.
    pub fn suggest_blessing(&mut self, command: Option<String>) {
        let all_passed = self.entries().all(|entry| entry.outcome == Outcome::Passed);
        if let Some(golden) = self.golden.as_mut().filter(|golden| golden.fails() && all_passed) {
            golden.accept = command;
        }
    }
}

/// Blanks what varies in an entry that has `compare = "verdicts"`, or a scenario with such a mission.
fn pinned(mut entry: Value) -> Value {
    let varies = |entry: &Value| entry["compare"] == Compare::Verdicts.name();
    if !varies(&entry)
        && !entry["missions"].as_array().is_some_and(|missions| missions.iter().any(varies))
    {
        return entry;
    }
    for (key, value) in entry.as_object_mut().into_iter().flatten() {
        match (&**key, value) {
            ("steps" | "comments" | "proposals" | "schedule", Value::Array(items)) => items.clear(),
            ("diff" | "markdown", Value::String(text)) => text.clear(),
            ("model", Value::Object(fields)) => fields.clear(),
            ("message", message) => *message = Value::Null,
            ("missions", Value::Array(missions)) => missions.iter_mut().for_each(|mission| {
                mission["compare"] = Compare::Verdicts.name().into();
                *mission = pinned(mission.take());
            }),
            ("verification", verification @ Value::Object(_)) => {
                verification["revision"] = serde_json::json!(Digest::of_bytes(b""));
                for verdict in verification["requirements"].as_array_mut().into_iter().flatten() {
                    verdict["findings"] = Value::Array(Vec::new());
                }
            }
            _ => {}
        }
    }
    entry
}

fn is_damaged_report(path: &Path) -> bool {
    files::read_text(path).is_ok_and(|text| {
        text.trim().is_empty() || text.contains("\"missions\"") || text.contains("<<<<<<<")
    })
}

/// Missions and scenarios share one set of ids.
fn entries(report: &Report) -> impl Iterator<Item = Value> {
    let scenarios = report.scenarios.iter().map(|scenario| serde_json::json!(scenario.reported()));
    report.missions.iter().map(|entry| serde_json::json!(entry)).chain(scenarios).map(pinned)
}

fn id_of(entry: &Value) -> &str {
    entry["id"].as_str().unwrap_or_default()
}

fn read(path: &Path) -> Result<Vec<Value>, GoldenState> {
    let unreadable =
        |cause: &dyn std::fmt::Display| GoldenState::Unreadable { cause: cause.to_string() };
    let text = files::read_text(path).map_err(|error| match error {
        FileError::Io(error) if error.kind() == std::io::ErrorKind::NotFound => {
            GoldenState::Missing
        }
        other => unreadable(&other),
    })?;
    let mut golden: Value = serde_json::from_str(files::without_bom(&text))
        .map_err(|error| unreadable(&format_args!("invalid JSON: {error}")))?;
    let has_ids = |entries: &[Value]| {
        let mut ids = HashSet::new();
        entries.iter().all(|entry| entry["id"].as_str().is_some_and(|id| ids.insert(id)))
    };
    let mut entries = golden.get_mut("missions").map(Value::take);
    if let Some((entries, scenarios)) =
        entries.as_mut().and_then(Value::as_array_mut).zip(golden["scenarios"].as_array())
    {
        entries.extend(scenarios.iter().cloned());
    }
    match (golden["version"].as_u64(), entries) {
        (Some(VERSION), Some(Value::Array(entries))) if has_ids(&entries) => Ok(entries),
        (Some(VERSION), Some(Value::Array(_))) => {
            Err(unreadable(&"its missions do not each have an id of their own"))
        }
        _ => Err(unreadable(&format_args!("it is not a report of version {VERSION}"))),
    }
}

fn write(path: &Path, entries: Vec<Value>) -> Result<(), FileError> {
    let mut frame = json::frame(Outcome::Passed, entries.iter().map(|_| Outcome::Passed).collect());
    let (scenarios, entries): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|it| it.get("schedule").is_some());
    frame["scenarios"] = scenarios.into();
    let mut bytes = Vec::new();
    json::write_framed(&frame, &entries, &mut bytes)?;
    files::replace(path, &bytes)
}
