//! `resume`, `cancel` and `undo`.

use docmuster::batch::{self, Interrupted, Recovered, Undone};
use docmuster::files::shown;
use docmuster::input::Problem;
use docmuster::names::counted;
use docmuster::protocol::{ReportFormat, Status};
use docmuster::report::write_run_notes;
use docmuster::store::{RunId, Store};

use super::args::StateArgs;
use super::exit::{Exit, Failure};
use super::output::say;
use super::progress::Progress;
use super::session::{block_on, note};
use super::{records, system};

/// The unfinished runs, or the one among them that has this record.
fn unfinished(state: &StateArgs, id: Option<&str>) -> Result<Option<(Store, Vec<RunId>)>, Failure> {
    let (store, only) = match id {
        Some(id) => {
            records::find(state, id).map(|(store, record)| (Some(store), Some(record.run)))?
        }
        None => (state.store()?, None),
    };
    let Some(store) = store else { return Ok(None) };
    let mut runs = store.unfinished_runs()?;
    runs.retain(|&run| only.is_none_or(|only| only == run));
    Ok(Some((store, runs)))
}

/// Does `work` on each interrupted run, and gives the worst exit.
fn each_interrupted(
    state: &StateArgs,
    id: Option<&str>,
    verb: &str,
    mut work: impl AsyncFnMut(Interrupted, docmuster::cancel::Cancel) -> Result<Exit, Failure>,
) -> Result<Exit, Failure> {
    let nothing = || note(&format!("There is nothing to {verb}"));
    let Some((store, runs)) = unfinished(state, id)?.filter(|(_, runs)| !runs.is_empty()) else {
        nothing();
        return Ok(Exit::Passed);
    };
    block_on(async |cancel| {
        let mut worst = None;
        for run in runs.into_iter().take_while(|_| !cancel.is_cancelled()) {
            let done = match Interrupted::claim(&store, run) {
                Ok(Some(interrupted)) => work(interrupted, cancel.clone()).await,
                Ok(None) if id.is_some() => {
                    let problem = Problem::new("its run is still at work in another process");
                    Err(Failure::NotDone(
                        problem.help("wait for it, or stop it with Ctrl-C or SIGTERM"),
                    ))
                }
                Ok(None) => {
                    note(&format!("Run {run} is still at work in another process"));
                    continue;
                }
                Err(error) => Err(error.into()),
            };
            worst = worst.max(Some(done.unwrap_or_else(Failure::print)));
        }
        worst.unwrap_or_else(|| {
            nothing();
            Exit::Passed
        })
    })
}

pub fn resume(id: Option<&str>, format: ReportFormat, state: &StateArgs) -> Result<Exit, Failure> {
    each_interrupted(state, id, "resume", async |mut run, cancel| {
        run.limit_jobs(system::most_jobs());
        let mut progress = Progress::new(run.missions());
        let resumed =
            run.resume(&Default::default(), cancel, |event| progress.observe(event)).await;
        drop(progress);
        match resumed.map_err(|error| state.failure(error))? {
            Recovered::Run(report) => state.deliver(*report, format),
            Recovered::Undo(file, _) => {
                note(&format!("Finished undoing a mission in {}", shown(&file)));
                Ok(Exit::Passed)
            }
        }
    })
}

pub fn cancel(id: Option<&str>, state: &StateArgs) -> Result<Exit, Failure> {
    each_interrupted(state, id, "cancel", async |run, _| {
        let manifest = shown(run.manifest());
        let report = match run.cancel().await.map_err(|error| state.failure(error))? {
            Recovered::Run(report) => report,
            Recovered::Undo(file, _) => return say(&format!("Ended an undo in {}", shown(&file))),
        };
        let _ = write_run_notes(&report, &mut anstream::stderr());
        let count =
            report.missions.iter().filter(|entry| entry.status == Status::Cancelled).count();
        say(&format!("Cancelled {} of {manifest}", counted(count, "mission")))?;
        Ok(if report.problems.is_empty() { Exit::Passed } else { Exit::NotDone })
    })
}

pub fn undo(id: &str, state: &StateArgs) -> Result<Exit, Failure> {
    let (store, record) = records::find(state, id)?;
    let undone = block_on(async |_| batch::undo(&store, &record).await)?;
    let (mission, file) = (format!("`{}` ({})", record.mission, record.name()), &record.document);
    say(&match undone.map_err(|error| state.failure(error))? {
        Undone::Now => format!("Undid {mission} in {file}"),
        Undone::Already => format!("{mission} has been undone already"),
        Undone::NothingLeft => format!("{file} has no edit of {mission} to undo"),
        Undone::Copy => {
            let problem = Problem::new(format!("{mission} worked on a copy of `{file}`"));
            let help = "only the missions on an `in_place` document can be undone";
            return Err(Failure::BadInput(problem.help(help).into()));
        }
    })
}
