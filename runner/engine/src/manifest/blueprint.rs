//! A plan in a form that can be stored: the files that it was loaded from, as they were.

use std::path::Path;

use docmuster_document::files::StoredPath;
use docmuster_document::input::{Answers, Inputs, Problems};
use serde::{Deserialize, Serialize};

use super::load::load_from;
use super::{Functions, Overrides, Plan, TapeFile};

#[derive(Serialize, Deserialize)]
pub struct Blueprint {
    inputs: Answers,
    reports: Vec<StoredPath>,
    update_baseline: bool,
    vars: std::collections::BTreeMap<String, String>,
    tape: Option<TapeFile<StoredPath>>,
}

impl Blueprint {
    pub fn of(plan: &Plan) -> Self {
        let stored = |report: &super::ReportFile| StoredPath::relative(&report.path, &plan.folder);
        Self {
            inputs: plan.inputs.answers(),
            reports: plan.reports.iter().map(stored).collect(),
            update_baseline: plan.is_updating_baseline(),
            vars: plan.vars.clone(),
            tape: plan
                .tape_file
                .as_ref()
                .map(|it| it.map(|path| StoredPath::relative(path, &plan.folder))),
        }
    }

    /// The plan again, whatever has become of the manifest at `origin` and of the files it names.
    pub fn plan(self, origin: &Path, functions: Option<&Functions>) -> Result<Plan, Problems> {
        let folder = origin.parent().unwrap_or(origin);
        let overrides = Overrides {
            reports: self.reports.iter().map(|report| report.from(folder)).collect(),
            update_baseline: self.update_baseline,
            vars: self.vars,
            tape: self.tape.map(|it| it.map(|path| path.from(folder))),
            functions: functions.cloned().unwrap_or_default(),
            asks_no_planner: functions.is_none(),
            ..Overrides::default()
        };
        load_from(origin, Inputs::remembering(folder, Some(self.inputs)), &overrides)
    }
}
