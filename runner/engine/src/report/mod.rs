//! The results of a run, their renderings, and the comparison with a golden file.

mod baseline;
mod comparison;
mod empty_passes;
mod files;
mod github;
mod golden;
mod html;
mod human;
mod json;
mod junit;
mod markdown;
mod merge;
mod notice;
mod passed_over;
mod sarif;
mod tables;
mod terminal;
mod wording;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

pub use baseline::{BaselineUse, Stale, settle_baseline};
pub use comparison::{Comparison, Contender};
use docmuster_check::Finding;
pub use golden::{Golden, GoldenFile, GoldenState};
pub use human::{write_diff, write_entry_in_full, write_run_notes};
pub use merge::{ShardNote, merge};
pub use passed_over::PassedOver;
pub use terminal::{Inert, inert_source};
pub use wording::usage as describe_usage;

use crate::manifest::Plan;
use crate::protocol::{Entry, Outcome, ReportFormat, ScenarioEntry};

#[derive(Debug, Default)]
pub struct Report {
    /// In manifest order.
    pub missions: Vec<Arc<Entry>>,
    pub scenarios: Vec<ScenarioEntry>,
    /// What could not be done outside any mission, such as writing an output.
    pub problems: Vec<String>,
    /// Why the run fails although its missions may have passed.
    pub failures: Vec<String>,
    pub passed_over: PassedOver,
    pub interrupted: bool,
    /// The run has not ended, and the journal has what it takes to finish it.
    pub is_resumable: bool,
    pub baseline: Option<BaselineUse>,
    /// Where the documents' names start.
    pub folder: PathBuf,
    /// Its missions are files, and are called that.
    pub is_check: bool,
    /// Nothing was written, and every mission's edits are to be shown.
    pub is_dry_run: bool,
    pub golden: Option<Golden>,
    pub shard: Option<ShardNote>,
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
        entry.is_file.then(|| docmuster_document::files::joined(&self.folder, name))
    }

    /// The missions, and then each scenario as one.
    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.missions.iter().chain(self.scenarios.iter().map(ScenarioEntry::overall))
    }

    pub fn usage(&self) -> crate::protocol::Usage {
        self.entries().map(|entry| entry.usage).sum()
    }

    pub fn summary(&self) -> Summary {
        self.entries().map(|entry| entry.outcome).collect()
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
            ReportFormat::Json => json::write(self, out),
            ReportFormat::Github => github::write(self, out),
            ReportFormat::Junit => junit::write(self, out),
            ReportFormat::Sarif => sarif::write(self, out),
            ReportFormat::Markdown => markdown::write(self, out),
            ReportFormat::Html => html::write(self, out),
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
