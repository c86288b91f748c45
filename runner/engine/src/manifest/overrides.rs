use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use docmuster_document::files;
use docmuster_document::input::Problem;

use super::ownership::{Claim, Ownership};
use super::{Plan, ReportFile, Tape};
use crate::planner::{Function, Recording};

/// By the id of a bot whose planner is "function".
pub type Functions = HashMap<String, Arc<dyn Function>>;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TapeFile<P = PathBuf> {
    Record(P),
    Replay(P),
}

impl<P> TapeFile<P> {
    pub(super) fn map<Q>(&self, convert: impl FnOnce(&P) -> Q) -> TapeFile<Q> {
        match self {
            Self::Record(path) => TapeFile::Record(convert(path)),
            Self::Replay(path) => TapeFile::Replay(convert(path)),
        }
    }
}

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
    /// They go before the manifest's own.
    pub vars: BTreeMap<String, String>,
    /// It starts at the working directory.
    pub tape: Option<TapeFile>,
    /// The manifest's `reports` are not written.
    pub has_own_reports_only: bool,
    /// The plan is only checked, or its run only ended, so it needs no `functions`.
    pub asks_no_planner: bool,
    /// Its documents are served, which is of use without any.
    pub needs_no_missions: bool,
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
        plan.tape_file = self.tape.as_ref().map(|it| {
            it.map(|path| files::resolve(&std::env::current_dir().unwrap_or_default(), path))
        });
        match plan.tape_file.as_ref().map(|file| open_tape(file, plan, &mut ownership)).transpose()
        {
            Ok(tape) => plan.tape = tape,
            Err(problem) => problems.push(problem),
        }
        if !plan.inputs.is_replay() {
            problems.extend(ownership.conflicts(plan));
        }
        problems
    }
}

fn open_tape(file: &TapeFile, plan: &Plan, ownership: &mut Ownership<'_>) -> Result<Tape, Problem> {
    let (TapeFile::Record(path) | TapeFile::Replay(path)) = file;
    let parsed = |text: Result<String, files::FileError>| {
        let recording =
            text.map_err(|error| error.to_string()).and_then(|text| Recording::parse(&text));
        recording.map_err(|cause| {
            Problem::new(format!("cannot read the recording `{}`: {cause}", files::shown(path)))
        })
    };
    if let TapeFile::Replay(_) = file {
        ownership.reads(path, "the recording");
        return parsed(plan.inputs.read_text(path))
            .map(Tape::Replay)
            .map_err(|it| it.help("make one with `--record`"));
    }
    ownership.writes(Claim::new(path, "a recording", None));
    // A file that is something else is not written over.
    let earlier = match path.metadata().is_ok_and(|found| found.len() > 0) {
        true => parsed(files::read_text(path)).map_err(|it| {
            it.help("record to another file, or delete it if it is a spoilt recording")
        })?,
        false => Recording::default(),
    };
    Ok(Tape::Record { path: path.clone(), earlier })
}
