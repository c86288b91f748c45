//! The results of a run, their renderings, and the comparison with a golden file.

mod baseline;
mod github;
mod golden;
mod human;
mod junit;
mod markdown;
mod notice;
mod sarif;
mod terminal;
mod wording;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use serde::ser::{Serialize, SerializeMap, Serializer};

pub use baseline::{BaselineUse, Stale, settle_baseline};
pub use golden::{Golden, GoldenState, settle_golden};
pub use human::write_run_notes;
pub use terminal::{Inert, inert_source};

use crate::manifest::Plan;
use crate::protocol::{Entry, Finding, Outcome, ReportFormat};

/// The format of JSON reports, and so of golden files.
const VERSION: u64 = 1;

#[derive(Debug, Default)]
pub struct Report {
    /// In manifest order.
    pub missions: Vec<Arc<Entry>>,
    /// What could not be done outside any mission, such as writing an output.
    pub problems: Vec<String>,
    /// Why the run fails although its missions may have passed.
    pub failures: Vec<String>,
    pub interrupted: bool,
    pub baseline: Option<BaselineUse>,
    /// Where the documents' names start.
    pub folder: PathBuf,
    /// Its missions are files, and are called that.
    pub is_check: bool,
    pub golden: Option<Golden>,
    /// What became of the outputs. It depends on the selection, so the JSON leaves it out.
    pub outputs: Outputs,
}

#[derive(Debug, Default)]
pub struct Outputs {
    pub written: Vec<PathBuf>,
    /// Those whose missions did not all run and pass.
    pub withheld: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Summary {
    pub total: usize,
    pub passed: usize,
    pub failed: usize,
    pub errors: usize,
    pub skipped: usize,
}

impl FromIterator<Outcome> for Summary {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Self {
        let mut summary = Self::default();
        for outcome in outcomes {
            summary.total += 1;
            *match outcome {
                Outcome::Passed => &mut summary.passed,
                Outcome::Failed => &mut summary.failed,
                Outcome::Error => &mut summary.errors,
                Outcome::Skipped => &mut summary.skipped,
            } += 1;
        }
        summary
    }
}

impl Report {
    pub fn new(plan: &Plan) -> Self {
        Self { folder: plan.folder.clone(), ..Self::default() }
    }

    /// The file that a mission, or one of its findings, is about.
    fn file_of(&self, entry: &Entry, finding: Option<&Finding>) -> Option<PathBuf> {
        let name = finding.and_then(|finding| finding.file.as_ref()).unwrap_or(&entry.document);
        entry.is_file.then(|| crate::files::normalize(&self.folder.join(name)))
    }

    pub fn summary(&self) -> Summary {
        self.missions.iter().map(|entry| entry.outcome).collect()
    }

    pub fn outcome(&self) -> Outcome {
        let summary = self.summary();
        if summary.errors > 0 || !self.problems.is_empty() {
            Outcome::Error
        } else if summary.passed < summary.total
            || self.interrupted
            || !self.failures.is_empty()
            || self.golden.as_ref().is_some_and(Golden::fails)
        {
            Outcome::Failed
        } else {
            Outcome::Passed
        }
    }

    /// The human format has terminal colours, which the caller strips where they are not wanted.
    pub fn write(&self, format: ReportFormat, out: &mut impl Write) -> io::Result<()> {
        match format {
            ReportFormat::Human => human::write(self, out),
            ReportFormat::Json => write_json(self, out),
            ReportFormat::Github => github::write(self, out),
            ReportFormat::Junit => junit::write(self, out),
            ReportFormat::Sarif => sarif::write(self, out),
            ReportFormat::Markdown => markdown::write(self, out),
        }
    }

    /// The report as the content of a file.
    pub fn to_bytes(&self, format: ReportFormat) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(1024 * self.missions.len());
        self.write(format, &mut bytes)?;
        Ok(if format == ReportFormat::Human {
            anstream::adapter::strip_bytes(&bytes).into_vec()
        } else {
            bytes
        })
    }
}

fn write_json(value: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    out.write_all(b"\n")
}

/// The fields that every JSON report starts with.
fn serialize_fields<M: SerializeMap>(
    map: &mut M,
    outcome: Outcome,
    summary: Summary,
    missions: &impl Serialize,
) -> Result<(), M::Error> {
    map.serialize_entry("version", &VERSION)?;
    map.serialize_entry("outcome", &outcome)?;
    map.serialize_entry("summary", &summary)?;
    map.serialize_entry("missions", missions)?;
    map.serialize_entry("scenarios", &[(); 0])
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        serialize_fields(&mut map, self.outcome(), self.summary(), &self.missions)?;
        // A clean run has none of these, so its report is its golden file byte for byte.
        if !self.problems.is_empty() {
            map.serialize_entry("problems", &self.problems)?;
        }
        if !self.failures.is_empty() {
            map.serialize_entry("failures", &self.failures)?;
        }
        if let Some(baseline) = self.baseline.as_ref().filter(|baseline| !baseline.stale.is_empty())
        {
            map.serialize_entry("baseline", baseline)?;
        }
        if self.interrupted {
            map.serialize_entry("interrupted", &true)?;
        }
        if let Some(golden) = self.golden.as_ref().filter(|golden| golden.fails()) {
            map.serialize_entry("golden", &golden.state)?;
        }
        map.end()
    }
}
