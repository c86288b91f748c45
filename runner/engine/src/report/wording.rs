//! The sentences that several formats share.

use std::collections::BTreeMap;

use docmuster_check::{Severity, VerificationStatus};
use docmuster_document::files::shown;
use docmuster_document::names::{Named, counted};

use super::notice::unmet;
use super::{BaselineUse, Golden, GoldenState, Report};
use crate::protocol::{Completion, Entry, Explored, Outcome, Reason, Usage};

/// How a mission ended.
pub(super) fn ending(entry: &Entry) -> String {
    let is_skipped = entry
        .verification
        .as_ref()
        .is_some_and(|verification| verification.status == VerificationStatus::Skipped);
    match (entry.completion, entry.reason) {
        (_, Some(reason)) if entry.outcome == Outcome::Passed => format!("{reason}, as expected"),
        (_, Some(reason)) => reason.to_string(),
        _ if entry.is_overturned() => "verified, but that no longer holds".to_owned(),
        (Some(_), _) if entry.outcome != Outcome::Passed => {
            "completed, but `expect` wants it to stop".to_owned()
        }
        (Some(Completion::Verified), _) if is_skipped => "no requirement applies".to_owned(),
        (Some(Completion::Verified), _) => "verified".to_owned(),
        (Some(Completion::ModelReported), _) => "finished, with no brief to verify".to_owned(),
        (None, None) => entry.status.to_string(),
    }
}

/// One word for why a mission did not pass.
pub(super) fn cause(entry: &Entry) -> &'static str {
    let overturned = entry.is_overturned().then_some(Reason::VerificationFailed);
    entry.reason.or(overturned).map_or(entry.status.name(), Named::name)
}

pub(super) fn findings_explain(entry: &Entry) -> bool {
    entry.verification.is_some()
        && matches!(entry.reason, Some(Reason::VerificationFailed | Reason::ManualReview))
}

/// Such as `Failed` and `3 missions: 2 passed, 1 failed`.
pub(super) fn summary(report: &Report) -> (&'static str, String) {
    let summary = report.summary();
    let counts = [
        (summary.passed, format!("{} passed", summary.passed)),
        (summary.failed, format!("{} failed", summary.failed)),
        (summary.errors, counted(summary.errors, "error")),
        (summary.skipped, format!("{} skipped", summary.skipped)),
    ];
    let counts: Vec<String> =
        counts.into_iter().filter(|&(count, _)| count > 0).map(|(_, text)| text).collect();
    let noun = if report.is_check { "file" } else { "mission" };
    let kinds = [(report.missions.len(), noun), (report.scenarios.len(), "scenario")];
    let kinds: Vec<String> =
        kinds.into_iter().filter(|it| it.0 > 0).map(|(n, noun)| counted(n, noun)).collect();
    let mut parts = vec![match summary.total {
        0 if report.shard.is_some() || !report.is_check => "no missions".to_owned(),
        0 => format!("no {noun} to check has changed"),
        _ => format!("{}: {}", kinds.join(" and "), counts.join(", ")),
    }];
    let shard = report.shard.as_ref().map(|note| note.shard.number);
    parts.extend(shard.map(|number| format!("shard {} of {}", number.index, number.count)));
    let warnings: usize = tally(report)
        .iter()
        .filter(|row| row.severity == Severity::Warning)
        .map(|row| row.findings)
        .sum();
    let notes = [
        (warnings > 0, counted(warnings, "warning")),
        (!report.problems.is_empty(), "something could not be done".to_owned()),
        (!report.failures.is_empty(), "the brief does not fit the documents".to_owned()),
        (
            report.golden.as_ref().is_some_and(Golden::fails),
            "the golden file does not match".to_owned(),
        ),
    ];
    parts.extend(notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)));
    parts.extend(report.passed_over.phrases());
    let verdict = match report.outcome() {
        _ if report.interrupted => "Interrupted",
        Outcome::Passed => "Passed",
        Outcome::Error => "Error",
        Outcome::Failed | Outcome::Skipped => "Failed",
    };
    (verdict, parts.join("; "))
}

pub(super) fn explored(explored: &Explored) -> String {
    let &Explored { schedules, failing, complete, .. } = explored;
    match (failing, schedules, complete) {
        (0, 1, true) => "its one schedule passes".to_owned(),
        (_, 1, true) => "its one schedule fails".to_owned(),
        (0, _, true) => format!("all {schedules} schedules pass"),
        (0, _, false) => {
            format!("the search stopped after {}", counted(schedules as usize, "schedule"))
        }
        (_, _, true) => {
            format!("it fails in {failing} of {schedules} schedules; this is a shortest")
        }
        (_, _, false) => {
            format!("it fails in {failing} of the {schedules} tried; this is the shortest of them")
        }
    }
}

/// Such as `3 calls, 1200 input tokens (800 cached), 90 output tokens`.
pub fn usage(Usage { calls, input_tokens, cached_tokens, output_tokens }: Usage) -> String {
    let calls = counted(calls as usize, "call");
    let cached =
        if cached_tokens > 0 { format!(" ({cached_tokens} cached)") } else { String::new() };
    match (input_tokens, output_tokens) {
        (0, 0) => calls,
        _ => format!("{calls}, {input_tokens} input tokens{cached}, {output_tokens} output tokens"),
    }
}

pub(super) fn golden(golden: &Golden) -> String {
    let name = shown(&golden.path);
    match &golden.state {
        GoldenState::Matches => format!("Matches the golden file {name}"),
        GoldenState::Blessed => format!("Wrote the golden file {name}"),
        GoldenState::NotBlessed => {
            format!("Did not write the golden file {name}: every mission has to pass first")
        }
        GoldenState::Missing => format!("The golden file {name} is missing"),
        GoldenState::Unreadable { cause } => {
            format!(
                "Cannot read the golden file {name}: {cause}. Mend it, or delete it and bless a full run"
            )
        }
        GoldenState::Differs { differences } => {
            format!(
                "Differs from the golden file {name} in {}",
                counted(differences.len(), "mission")
            )
        }
    }
}

pub(super) fn stale(baseline: &BaselineUse) -> String {
    let (count, name) = (baseline.stale.len(), shown(&baseline.path));
    let (entries, verb, them) =
        if count == 1 { ("entry", "applies", "it") } else { ("entries", "apply", "them") };
    format!(
        "{count} {entries} of the baseline {name} no longer {verb}; `--update-baseline` removes {them}"
    )
}

pub(super) struct Tally<'a> {
    pub requirement: &'a str,
    pub severity: Severity,
    pub findings: usize,
    pub missions: usize,
}

/// The findings of each requirement, most first.
pub(super) fn tally(report: &Report) -> Vec<Tally<'_>> {
    let mut rows = BTreeMap::new();
    for verdict in report.entries().flat_map(|entry| unmet(entry)) {
        let (requirement, severity) = (&*verdict.id, verdict.severity);
        let row = rows.entry((requirement, severity)).or_insert(Tally {
            requirement,
            severity,
            findings: 0,
            missions: 0,
        });
        row.findings += verdict.findings.len().max(1);
        row.missions += 1;
    }
    let mut rows: Vec<Tally<'_>> = rows.into_values().collect();
    rows.sort_by_key(|row| (row.severity, std::cmp::Reverse(row.findings)));
    rows
}
