//! What concerns the run as a whole.

use std::path::PathBuf;

use docmuster_document::files::shown;
use docmuster_document::names::counted;
use serde_json::{Value, json};

use super::chart::Span;
use super::diff::Diff;
use super::text::{duration, grouped};
use crate::protocol::Outcome;
use crate::report::golden::Difference;
use crate::report::{BaselineUse, Golden, GoldenState, Report, wording};

pub(super) fn view(report: &Report, span: Option<Span>) -> Value {
    let ((verdict, details), summary) = (wording::summary(report), report.summary());
    let counts = [
        (Outcome::Error, summary.errors),
        (Outcome::Failed, summary.failed),
        (Outcome::Skipped, summary.skipped),
        (Outcome::Passed, summary.passed),
    ];
    let counts = counts.into_iter().filter(|it| it.1 > 0).map(|(it, n)| (it, grouped(n as u64)));
    let tally = wording::tally(report).into_iter().map(|row| {
        json!({ "id": row.requirement, "severity": row.severity, "findings": row.findings, "missions": row.missions })
    });
    let names = |paths: &[PathBuf]| paths.iter().map(|path| shown(path)).collect::<Value>();
    json!({
        "verdict": verdict,
        "details": details,
        "outcome": report.outcome(),
        "is_check": report.is_check,
        "is_dry_run": report.is_dry_run,
        "began": span.and_then(Span::began),
        "counts": counts.collect::<Vec<_>>(),
        "costs": costs(report, span),
        "problems": report.problems.iter().chain(&report.failures).collect::<Vec<_>>(),
        "golden": report.golden.as_ref().map(golden),
        "baseline": report.baseline.as_ref().map(baseline),
        "written": names(&report.outputs.written),
        "withheld": names(&report.outputs.withheld),
        "tally": tally.collect::<Value>(),
    })
}

fn costs(report: &Report, span: Option<Span>) -> Vec<(&'static str, String)> {
    let usage = report.usage();
    let counts = [
        ("Calls", usage.calls),
        ("Input tokens", usage.input_tokens),
        ("Of them cached", usage.cached_tokens),
        ("Output tokens", usage.output_tokens),
    ];
    let counts = counts.into_iter().filter(|it| it.1 > 0).map(|(name, n)| (name, grouped(n)));
    span.map(|span| ("Wall time", duration(span.length))).into_iter().chain(counts).collect()
}

fn golden(golden: &Golden) -> Value {
    let differences = match &golden.state {
        GoldenState::Differs { differences } => &differences[..],
        _ => &[],
    };
    let difference = |difference: &Difference| {
        let (what, diff) = match difference {
            Difference::Added { .. } => ("is not in the golden file", ""),
            Difference::Removed { .. } => ("is in the golden file, but not in the manifest", ""),
            Difference::Changed { diff, .. } => ("has changed (− golden, + this run)", &**diff),
        };
        // The line numbers are those of an outline that nobody sees.
        let lines = diff.lines().skip(1).map(|it| if it.starts_with("@@") { " …" } else { it });
        let diff = lines.collect::<Vec<_>>().join("\n");
        json!({ "mission": difference.mission(), "what": what, "diff": Diff::of(&diff) })
    };
    json!({
        "sentence": wording::golden(golden),
        "fails": golden.fails(),
        "accept": golden.accept,
        "differences": differences.iter().map(difference).collect::<Value>(),
    })
}

fn baseline(baseline: &BaselineUse) -> Value {
    let (name, known) = (shown(&baseline.path), counted(baseline.known, "finding"));
    let sentence = match baseline.written {
        true => format!("Wrote the baseline {name} with {known}"),
        false => format!("The baseline {name} excused {known}"),
    };
    json!({ "sentence": sentence, "warning": wording::stale(baseline), "stale": baseline.stale })
}
