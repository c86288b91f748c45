use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::ownership::{Claim, Ownership};
use super::{Plan, ReportFile};
use crate::files;
use crate::input::Problem;
use crate::planner::Function;

/// By the id of a bot whose planner is "function".
pub type Functions = HashMap<String, Arc<dyn Function>>;

/// What the command line, or the program that uses the library, adds to a plan.
#[derive(Default)]
pub struct Overrides {
    /// Written besides the manifest's own. They start at the working directory.
    pub reports: Vec<PathBuf>,
    /// Take every finding as known, to write the baseline.
    pub update_baseline: bool,
    /// Where saved profiles are looked for.
    pub state_dir: Option<PathBuf>,
    pub functions: Functions,
    /// The manifest's `reports` are not written.
    pub has_own_reports_only: bool,
    /// The plan is only checked, or its run only ended, so it needs no `functions`.
    pub asks_no_planner: bool,
}

impl Overrides {
    /// Adds the reports, and gives the mistakes that have no place in a file.
    pub(super) fn finish(&self, plan: &mut Plan, mut ownership: Ownership<'_>) -> Vec<Problem> {
        let mut problems = Vec::new();
        let claimed: Vec<PathBuf> = plan.reports.iter().map(|report| report.path.clone()).collect();
        plan.reports.retain(|_| !self.has_own_reports_only);
        for path in &self.reports {
            match ReportFile::new(files::resolve(
                &std::env::current_dir().unwrap_or_default(),
                path,
            )) {
                Ok(report) if plan.reports.iter().any(|known| known.path == report.path) => {}
                Ok(report) => {
                    if !claimed.contains(&report.path) {
                        ownership.writes(Claim::new(&report.path, "a report", None));
                    }
                    plan.reports.push(report);
                }
                Err(problem) => problems.push(problem),
            }
        }
        if !plan.inputs.is_replay() {
            problems.extend(ownership.conflicts(plan));
        }
        problems
    }
}
