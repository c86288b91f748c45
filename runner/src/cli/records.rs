//! `list`, `inspect` and `prune`.

use std::collections::BTreeSet;
use std::io::Write;
use std::time::SystemTime;

use docmuster_document::files::shown;
use docmuster_document::names::{counted, nearest};
use docmuster_engine::report::{Inert, describe_usage, write_entry_in_full};
use docmuster_engine::store::{Pruned, Record, Store};
use serde_json::{Value, json};

use super::args::{ListFormat, PruneArgs, StateArgs};
use super::exit::{Exit, Failure};
use super::output::{self, say};
use super::session::note;

/// The same, or all the files of a mission on a glob, whichever ran last.
pub(super) fn find_all(state: &StateArgs, id: &str) -> Result<(Store, Vec<Record>), Failure> {
    let one = find(state, id).map(|(store, record)| (store, vec![record]));
    let Some(store) = state.store()? else { return one };
    let on_glob = store.records_on_glob(id)?;
    let is_newer = |record: &Record| on_glob[0].id > record.id && record.name() != id;
    match &one {
        _ if on_glob.is_empty() => one,
        Ok((_, records)) if !is_newer(&records[0]) => one,
        _ => Ok((store, on_glob)),
    }
}

pub(super) fn find(state: &StateArgs, id: &str) -> Result<(Store, Record), Failure> {
    const MOST_COMPARED: usize = 10_000;
    let (store, mut recent) = (state.store()?, Vec::new());
    if let Some(store) = store {
        match store.record(id)? {
            Some(record) => return Ok((store, record)),
            None => recent = store.records(MOST_COMPARED)?,
        }
    }
    let missions: BTreeSet<&str> = recent.iter().map(|record| &*record.mission).collect();
    let on_a_glob = missions.iter().copied().find(|mission| mission.starts_with(&format!("{id}:")));
    let help = match on_a_glob.or_else(|| nearest(id, missions.iter().copied())) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("`{}` shows those in {}", state.command("list"), shown(&state.folder()?)),
    };
    Err(Failure::bad_input(format!("there is no record `{id}`"), help))
}

fn time(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string()
}

fn as_json(record: &Record) -> Value {
    json!({
        "id": record.name(),
        "mission": record.mission,
        "status": record.status,
        "outcome": record.outcome,
        "document": record.document,
        "participant": record.participant,
        "objective": record.objective,
        "in_place": record.is_in_place(),
        "remote": record.is_remote,
        "run": record.run,
        "manifest": shown(&record.manifest),
        "interrupted": record.is_interrupted,
        "started": time(record.started),
        "ended": record.ended.map(time),
        "undone": record.undone.map(time),
    "problem": record.problem,
    })
}

fn status(record: &Record) -> String {
    match (record.undone, record.is_interrupted) {
        (Some(_), _) => format!("{} (undone)", record.status),
        _ if record.problem.is_some() => format!("{} (not saved)", record.status),
        (None, true) => format!("{} (run interrupted)", record.status),
        (None, false) => record.status.to_string(),
    }
}

pub(super) fn list(
    last: Option<usize>,
    format: ListFormat,
    state: &StateArgs,
) -> Result<Exit, Failure> {
    let records = state.store()?.map(|store| store.records(last.unwrap_or(usize::MAX)));
    let records = records.transpose()?.unwrap_or_default();
    match format {
        ListFormat::Json => return output::print_json_list(records.iter().map(as_json)),
        ListFormat::Human if records.is_empty() => note("There are no records"),
        ListFormat::Human => {
            let row = |it: &Record| {
                let participant = it.participant.clone().unwrap_or_else(|| "-".to_owned());
                [
                    it.name(),
                    it.mission.clone(),
                    status(it),
                    participant,
                    it.document.clone(),
                    time(it.started),
                ]
            };
            let head = ["ID", "MISSION", "STATUS", "PARTICIPANT", "DOCUMENT", "STARTED"];
            output::print_table(head, records.iter().map(row).collect())?;
        }
    }
    Ok(Exit::Passed)
}

pub(super) fn inspect(id: &str, format: ListFormat, state: &StateArgs) -> Result<Exit, Failure> {
    let (store, record) = find(state, id)?;
    let entry = store.entry(record.id)?;
    if let ListFormat::Json = format {
        let unended =
            json!({ "id": record.mission, "document": record.document, "status": record.status });
        let mut shown = entry.as_ref().map_or(unended, |entry| json!(entry));
        shown["record"] = as_json(&record);
        shown["record"]["seconds"] = json!(entry.as_ref().map(|entry| entry.elapsed.as_secs_f64()));
        shown["record"]["usage"] = json!(entry.as_ref().map(|entry| entry.usage));
        shown["record"]["planner_output"] =
            json!(entry.and_then(|entry| entry.planner_output.clone()));
        return output::print_json(&shown);
    }
    let kind = match () {
        () if record.is_in_place() => "in place",
        () if record.is_remote => "on a server",
        () => "a copy",
    };
    let facts = [
        (
            "Record",
            Some(format!(
                "{}, of run {} of {}",
                record.name(),
                record.run,
                shown(&record.manifest)
            )),
        ),
        ("Mission", Some(record.mission.clone())),
        ("Objective", Some(record.objective.clone()).filter(|objective| !objective.is_empty())),
        ("Document", Some(format!("{} ({kind})", record.document))),
        ("Participant", record.participant.clone()),
        ("Status", Some(status(&record))),
        ("Problem", record.problem.clone()),
        ("Ended", record.ended.map(time)),
        ("Took", entry.as_ref().map(|entry| format!("{:.3} s", entry.elapsed.as_secs_f64()))),
        (
            "Used",
            entry
                .as_ref()
                .filter(|entry| entry.usage.calls > 0)
                .map(|entry| describe_usage(entry.usage)),
        ),
        ("Undone", record.undone.map(time)),
    ];
    output::print_styled(|out| {
        for (name, fact) in facts.into_iter().filter_map(|(name, fact)| Some((name, fact?))) {
            writeln!(out, "{name:12} {}", Inert(&fact))?;
        }
        let folder = record.manifest.parent().unwrap_or(&record.manifest);
        entry.iter().try_for_each(|entry| {
            writeln!(out).and_then(|()| write_entry_in_full(entry, folder, out))
        })
    })?;
    Ok(Exit::Passed)
}

pub(super) fn prune(args: &PruneArgs) -> Result<Exit, Failure> {
    if !args.all && args.keep.is_none() && args.older_than.is_none() {
        return Err(Failure::bad_input(
            "`prune` has to be told what to remove, since a pruned mission cannot be undone",
            "give `--older-than 30d`, `--keep N` or `--all`",
        ));
    }
    let age = args.older_than.unwrap_or_default();
    let pruned = args.state.store()?.map(|store| store.prune(age, args.keep.unwrap_or(0)));
    let Pruned { removed, kept } = pruned.transpose()?.unwrap_or_default();
    say(&format!("Removed {}, and kept {kept}", counted(removed, "record")))
}
