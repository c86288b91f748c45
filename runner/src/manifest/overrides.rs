use std::path::PathBuf;

use super::ownership::{Claim, Ownership};
use super::{Plan, ReportFile};
use crate::files;
use crate::input::Problem;

/// What the command line adds to a plan.
#[derive(Default)]
pub struct Overrides {
    /// Written besides the manifest's own. They start at the working directory.
    pub reports: Vec<PathBuf>,
    /// Take every finding as known, to write the baseline.
    pub update_baseline: bool,
}

impl Overrides {
    /// Adds the reports, and gives the mistakes that have no place in a file.
    pub(super) fn finish(&self, plan: &mut Plan, mut ownership: Ownership<'_>) -> Vec<Problem> {
        let mut problems = Vec::new();
        for path in &self.reports {
            match ReportFile::new(files::resolve(
                &std::env::current_dir().unwrap_or_default(),
                path,
            )) {
                Ok(report) if plan.reports.iter().any(|known| known.path == report.path) => {}
                Ok(report) => {
                    ownership.writes(Claim::new(&report.path, "a report", None));
                    plan.reports.push(report);
                }
                Err(problem) => problems.push(problem),
            }
        }
        problems.extend(ownership.conflicts(plan));
        problems
    }
}
