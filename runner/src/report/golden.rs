//! A golden file is a JSON report. It is compared mission by mission, so that filters work.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Report;
use super::json::{self, VERSION};
use crate::files::{self, FileError};
use crate::format::unified_diff;
use crate::manifest::{Plan, Selection};
use crate::protocol::Outcome;

#[derive(Debug)]
pub struct Golden {
    pub path: PathBuf,
    pub state: GoldenState,
    /// The command that accepts this run, if the caller knows it.
    pub accept: Option<String>,
}

#[derive(Debug, serde::Serialize)]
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

#[derive(Debug, serde::Serialize)]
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

/// Compares the report with the plan's golden file or, with `bless`, writes that file.
pub fn settle_golden(report: &mut Report, plan: &Plan, selection: &Selection, bless: bool) {
    let Some(path) = plan.golden.as_ref().filter(|_| !report.interrupted) else { return };
    let state = match (read(path), bless) {
        (_, true) if report.outcome() != Outcome::Passed => GoldenState::NotBlessed,
        (Ok(entries), false) => compare(report, &entries, selection),
        (Err(state), false) => state,
        // Writing over what cannot be read would lose the entries that were not selected, or a file
        // that is something else.
        (Err(state @ GoldenState::Unreadable { .. }), true)
            if !selection.is_whole || !is_damaged_report(path) =>
        {
            state
        }
        (old, true) => {
            let kept = old.ok().filter(|_| !selection.is_whole).unwrap_or_default();
            if let Err(error) = write(path, merged(report, plan, kept)) {
                report.problems.push(format!(
                    "cannot write the golden file `{}`: {error}",
                    plan.name_of(path)
                ));
                return;
            }
            GoldenState::Blessed
        }
    };
    report.golden = Some(Golden { path: path.clone(), state, accept: None });
}

fn is_damaged_report(path: &Path) -> bool {
    files::read_text(path).is_ok_and(|text| {
        text.trim().is_empty() || text.contains("\"missions\"") || text.contains("<<<<<<<")
    })
}

/// Missions and scenarios share one set of ids.
fn entries(report: &Report) -> impl Iterator<Item = Value> {
    let scenarios = report.scenarios.iter().map(|scenario| serde_json::json!(scenario.reported()));
    report.missions.iter().map(|entry| serde_json::json!(entry)).chain(scenarios)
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

fn compare(report: &Report, golden: &[Value], selection: &Selection) -> GoldenState {
    let mut unmet: HashMap<&str, &Value> =
        golden.iter().map(|entry| (id_of(entry), entry)).collect();
    let mut differences = Vec::new();
    for actual in entries(report) {
        let mission = id_of(&actual).to_owned();
        match unmet.remove(&*mission) {
            None => differences.push(Difference::Added { mission }),
            Some(expected) if *expected == actual => {}
            Some(expected) => {
                let diff = unified_diff(&outline(expected, &actual), &outline(&actual, &actual));
                differences.push(Difference::Changed { mission, diff });
            }
        }
    }
    if selection.is_whole {
        let stale = golden.iter().map(id_of).filter(|id| unmet.contains_key(id));
        differences.extend(stale.map(|id| Difference::Removed { mission: id.to_owned() }));
    }
    if differences.is_empty() { GoldenState::Matches } else { GoldenState::Differs { differences } }
}

/// A value as one line for each leaf, and for each line of a text, so that a diff is easy to read.
/// Keys come in the order that `model` has them.
fn outline(value: &Value, model: &Value) -> String {
    fn add(out: &mut String, name: &str, value: &Value, model: &Value) {
        match value {
            Value::Object(fields) => {
                let known = model
                    .as_object()
                    .into_iter()
                    .flatten()
                    .filter_map(|(key, _)| fields.get_key_value(key));
                for (key, value) in
                    known.chain(fields.iter().filter(|(key, _)| model.get(key).is_none()))
                {
                    add(out, format!("{name}.{key}").trim_start_matches('.'), value, &model[key]);
                }
            }
            Value::Array(items) if items.iter().any(Value::is_object) => {
                for (index, item) in items.iter().enumerate() {
                    add(out, &format!("{name}[{index}]"), item, &model[index]);
                }
            }
            Value::String(text) if text.contains('\n') => {
                out.extend(text.lines().flat_map(|line| [name, " | ", line, "\n"]));
            }
            _ => out.push_str(&format!("{name}: {value}\n")),
        }
    }
    let mut out = String::new();
    add(&mut out, "", value, model);
    out
}

/// This run's entries and the `kept` ones that it does not replace, in manifest order.
fn merged(report: &Report, plan: &Plan, kept: Vec<Value>) -> Vec<Value> {
    let ran: HashSet<&str> = report.entries().map(|entry| &*entry.id).collect();
    let order: HashMap<&str, usize> = plan
        .missions
        .iter()
        .map(|mission| &*mission.id)
        .chain(plan.scenarios.iter().map(|it| &*it.id))
        .zip(0..)
        .collect();
    let kept = kept.into_iter().filter(|entry| !ran.contains(id_of(entry)));
    let mut entries: Vec<Value> = entries(report).chain(kept).collect();
    entries.sort_by_cached_key(|entry| order.get(id_of(entry)).copied().unwrap_or(usize::MAX));
    entries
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
