//! A run from its locks to its reports.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use docmuster_document::files;
use docmuster_document::files::{HeldFiles, LockError, RealPaths};
use docmuster_document::format::FileType;
use docmuster_document::input::Problems;
use serde::{Deserialize, Serialize};

use super::dispatch::{Event, Milestones, dispatch};
use super::pending::{Answer, AnswerError};
use super::remote::{self, RemoteMission};
use super::run::Run;
use crate::cancel::Cancel;
use crate::host::{OpenError, SaveFailure};
use crate::manifest::{Blueprint, Plan, Selection};
use crate::remote::RemoteError;
use crate::report::{GoldenFile, Report, settle_baseline};
use crate::store::{InPlace, Journal, NewRecord, NewRun, RecordId, Refused, Store, StoreError};

pub struct Options {
    pub settings: Settings,
    pub keeping: Keeping,
    /// Stops the planners and starts no more missions. A journalled run can then be resumed.
    pub cancel: Cancel,
}

/// What a run keeps to, also when it is resumed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    pub selection: Selection,
    /// Most missions in flight.
    pub jobs: usize,
    /// Start no more missions once one has not passed.
    pub fail_fast: bool,
    /// Write the golden file, if every mission passes.
    pub bless: bool,
    /// Leave the golden file out.
    pub skips_golden: bool,
    /// The command to suggest if only the golden file does not match.
    pub bless_command: Option<String>,
}

pub enum Keeping {
    /// Journal the run in this state directory.
    Journal(PathBuf),
    /// Keep no journal, which documents that are edited in place cannot do without.
    Ephemeral,
    /// Work on copies, and write only the reports.
    DryRun,
}

/// What the journal knows a run by.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Work {
    Missions {
        blueprint: Blueprint,
        settings: Box<Settings>,
        #[serde(default)]
        key: String,
    },
    Undo {
        record: RecordId,
        participant: String,
    },
    Serve,
    Answer(Answer),
}

/// Why nothing was done.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Refused(#[from] Refused),
    #[error(transparent)]
    Lock(#[from] LockError),
    #[error("`{0}` is edited in place or on a server, which needs the journal")]
    NeedsJournal(String),
    #[error("the interrupted run's manifest cannot be read any more: {0}")]
    Plan(#[from] Problems),
    #[error("cannot open `{}`: {}", files::shown(.0), .1)]
    Open(PathBuf, OpenError),
    #[error("cannot undo the mission in `{}`: {}", files::shown(.0), .1)]
    Undo(PathBuf, SaveFailure),
    #[error("cannot undo the mission in `{0}`: {1}")]
    UndoRemotely(String, RemoteError),
    #[error("`{}`: {}", files::shown(.0), .1)]
    Answer(PathBuf, Box<AnswerError>),
}

impl From<StoreError> for RunError {
    fn from(error: StoreError) -> Self {
        Self::Refused(error.into())
    }
}

impl Options {
    /// All of a plan, as it asks to be run.
    pub fn new(plan: &Plan, keeping: Keeping) -> Self {
        let (selection, jobs) = (Selection::whole(plan), plan.jobs);
        let settings = Settings {
            selection,
            jobs,
            fail_fast: false,
            bless: false,
            skips_golden: false,
            bless_command: None,
        };
        Self { settings, keeping, cancel: Cancel::default() }
    }
}

/// Runs the selected missions, and writes their documents, the baseline, the golden file and the
/// reports. It fails only if nothing ran.
pub async fn run(
    plan: Arc<Plan>,
    options: Options,
    observe: impl FnMut(Event<'_>),
) -> Result<Report, RunError> {
    let Options { settings, keeping, cancel } = options;
    let is_dry = matches!(keeping, Keeping::DryRun);
    let in_place = match is_dry || plan.is_updating_baseline() {
        true => Vec::new(),
        false => files_in_place(&plan, &settings.selection),
    };
    let selected = settings.selection.missions.iter().map(|&index| &plan.missions[index]);
    let selected = selected.map(|it| it.proposes_to(&plan).unwrap_or(it.document));
    if let Keeping::Ephemeral = keeping
        && !plan.is_updating_baseline()
        && let Some(document) = selected.map(|it| &plan.documents[it]).find(|it| !it.is_copy())
    {
        return Err(RunError::NeedsJournal(document.name.clone()));
    }
    let key = remote::new_run_key();
    let _held = hold(&in_place)?;
    let journal = match keeping {
        Keeping::Journal(folder) => {
            begin(&Store::open(&folder)?, &plan, &settings, &in_place, &key)?
        }
        Keeping::Ephemeral | Keeping::DryRun => Journal::default(),
    };
    let mut run = Run::new(plan, settings, journal, in_place, cancel);
    (run.is_dry, run.key) = (is_dry, key);
    Ok(carry_out(run, Milestones::default(), observe).await)
}

fn files_in_place(plan: &Plan, selection: &Selection) -> Vec<(usize, InPlace)> {
    let numbers = selection
        .missions
        .iter()
        .map(|&index| &plan.missions[index])
        .map(|it| it.proposes_to(plan).unwrap_or(it.document));
    let numbers: BTreeSet<usize> =
        numbers.filter(|&number| plan.documents[number].in_place).collect();
    let mut real = RealPaths::default();
    numbers.into_iter().filter_map(|number| file_in_place(plan, number, &mut real)).collect()
}

pub(super) fn file_in_place(
    plan: &Plan,
    number: usize,
    real: &mut RealPaths,
) -> Option<(usize, InPlace)> {
    let (file, reading) = (plan.documents[number].file()?, &plan.documents[number].reading);
    let schema = reading.schema.as_ref().map(|schema| schema.spec().clone());
    let (path, file_type) = (real.of(file), FileType::of(file)?);
    Some((number, InPlace { path, file_type, fragment: reading.fragment().to_owned(), schema }))
}

pub(super) fn hold(files: &[(usize, InPlace)]) -> Result<HeldFiles, LockError> {
    let paths: Vec<&Path> = files.iter().map(|(_, file)| &*file.path).collect();
    HeldFiles::take(&paths, &format!("another docmuster, process {}", std::process::id()))
}

fn begin(
    store: &Store,
    plan: &Plan,
    settings: &Settings,
    in_place: &[(usize, InPlace)],
    key: &str,
) -> Result<Journal, Refused> {
    let record = |&number: &usize| {
        let mission = &plan.missions[number];
        NewRecord {
            number,
            mission: &mission.id,
            document: (mission.document, &plan.documents[mission.document].name),
            participant: mission.spec.bot.as_ref().map(|bot| &*bot.profile.id),
            objective: &mission.spec.terms.objective,
            remote: RemoteMission::of(plan, number, key).map(RemoteMission::into_record),
        }
    };
    let of_scenario = |&number: &usize| {
        let scenario = &plan.scenarios[number];
        // It works on a copy, whatever the missions do with the document.
        let document = (usize::MAX, &*plan.documents[scenario.document].name);
        NewRecord {
            number: plan.missions.len() + number,
            mission: &scenario.id,
            document,
            participant: None,
            objective: "",
            remote: None,
        }
    };
    let Selection { missions, scenarios, .. } = &settings.selection;
    store.begin(&NewRun {
        manifest: &plan.origin,
        work: &Work::Missions {
            blueprint: Blueprint::of(plan),
            settings: settings.clone().into(),
            key: key.to_owned(),
        },
        records: scenarios.iter().map(of_scenario).chain(missions.iter().map(record)).collect(),
        in_place,
        supersedes: settings.selection.is_whole,
        inherits: &[],
    })
}

pub(super) async fn carry_out(
    run: Run,
    past: Milestones,
    observe: impl FnMut(Event<'_>),
) -> Report {
    let run = Arc::new(run);
    let (plan, journal) = (&run.plan, &run.journal);
    let Settings { selection, bless, bless_command, .. } = &run.settings;
    let mut report = dispatch(&run, past, observe).await;
    let unwritten = |error: StoreError| format!("cannot write the journal: {}", error.cause);
    if let Err(error) = journal.durable().await {
        report.problems.push(unwritten(error));
        report.is_resumable = true;
    } else {
        settle_baseline(&mut report, plan, selection);
        report.note_shard(plan, selection);
        if let Some(golden) = GoldenFile::of(plan, selection).filter(|_| {
            !(plan.is_updating_baseline() || run.settings.skips_golden || run.is_dry && *bless)
        }) {
            golden.settle(&mut report, *bless);
        }
        report.suggest_blessing(bless_command.clone().filter(|_| !bless));
    }
    // Half a recording would replace a whole one.
    if !report.interrupted
        && let Err((path, error)) = run.asker.write_recording(plan, selection)
    {
        report
            .problems
            .push(format!("cannot write the recording `{}`: {error}", plan.name_of(path)));
    }
    report.write_files(&plan.reports);
    report.is_resumable &= !journal.keeps_nothing();
    if !report.is_resumable {
        journal.sweep_beside(plan.written());
    }
    if let Err(problem) = journal.close(!report.is_resumable).await.map_err(unwritten) {
        report.problems.extend((!report.problems.contains(&problem)).then_some(problem));
        report.is_resumable = true;
    }
    report
}
