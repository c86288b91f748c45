//! The JSON report.

use std::io::{self, Write};

use rayon::prelude::*;
use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter, Serializer};
use serde_json::{Value, json};

use super::{PassedOver, Report, Summary};
use crate::protocol::Outcome;

/// The format of JSON reports, and so of golden files.
pub(super) const VERSION: u64 = 1;

pub(super) fn write_pretty(value: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    out.write_all(b"\n")
}

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let mut frame = frame(report.outcome(), report.summary());
    frame["scenarios"] = report.scenarios.iter().map(|it| json!(it.reported())).collect();
    // A clean run has none of these, so its report is its golden file byte for byte.
    let extras = [
        ("problems", (!report.problems.is_empty()).then(|| json!(report.problems))),
        ("failures", (!report.failures.is_empty()).then(|| json!(report.failures))),
        (
            "baseline",
            report
                .baseline
                .as_ref()
                .filter(|baseline| !baseline.stale.is_empty())
                .map(|baseline| json!(baseline)),
        ),
        // A run's would keep its report from being its golden file.
        (
            "passed_over",
            (report.is_check && report.passed_over != PassedOver::default())
                .then(|| json!(report.passed_over)),
        ),
        ("shard", report.shard.as_ref().map(|shard| json!(shard))),
        ("interrupted", report.interrupted.then_some(json!(true))),
        (
            "golden",
            report
                .golden
                .as_ref()
                .filter(|golden| golden.fails())
                .map(|golden| json!(golden.state)),
        ),
    ];
    for (key, value) in extras.into_iter().filter_map(|(key, value)| Some((key, value?))) {
        frame[key] = value;
    }
    write_framed(&frame, &report.missions, out)
}

/// A report with no missions in it.
pub(super) fn frame(outcome: Outcome, summary: Summary) -> Value {
    json!({ "version": VERSION, "outcome": outcome, "summary": summary, "missions": [], "scenarios": [] })
}

/// Writes a frame with its missions, which are nearly all of it and are rendered on all cores.
pub(super) fn write_framed(
    frame: &Value,
    missions: &[impl Serialize + Sync],
    out: &mut impl Write,
) -> io::Result<()> {
    const CHUNK: usize = 64;
    const OPENING: &str = "\"missions\": [";
    let frame = serde_json::to_string_pretty(frame)?;
    let (head, tail) = frame.split_at(frame.find(OPENING).map_or(0, |at| at + OPENING.len()));
    out.write_all(head.as_bytes())?;
    let mut is_first = true;
    // A few chunks at a time, so that the whole report is never in memory.
    for batch in missions.chunks(16 * CHUNK) {
        let chunks: Vec<Vec<u8>> = match batch.len() {
            0..=CHUNK => vec![render(batch)?],
            _ => batch.par_chunks(CHUNK).map(render).collect::<io::Result<_>>()?,
        };
        for chunk in chunks {
            out.write_all(&chunk[usize::from(std::mem::take(&mut is_first))..])?;
        }
    }
    writeln!(out, "{}{tail}", if missions.is_empty() { "" } else { "\n  " })
}

/// Each mission after a comma, indented as an item of a list in the report.
fn render(missions: &[impl Serialize]) -> io::Result<Vec<u8>> {
    let mut formatter = PrettyFormatter::new();
    formatter.begin_object(&mut io::sink())?;
    formatter.begin_array(&mut io::sink())?;
    let mut bytes = Vec::with_capacity(1024 * missions.len());
    for mission in missions {
        bytes.extend_from_slice(b",\n    ");
        mission.serialize(&mut Serializer::with_formatter(&mut bytes, formatter.clone()))?;
    }
    Ok(bytes)
}
