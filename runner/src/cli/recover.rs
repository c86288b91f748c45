//! `resume`, `cancel` and `undo`.

use docmuster_document::files::shown;
use docmuster_document::input::Problem;
use docmuster_document::names::counted;
use docmuster_engine::batch;
use docmuster_engine::batch::{Interrupted, Recovered, RunError};
use docmuster_engine::host::TakenBack;
use docmuster_engine::protocol::{Outcome, ReportFormat, Status};
use docmuster_engine::report::{write_diff, write_run_notes};
use docmuster_engine::store::{Cause, Record, Refused, RunId, Store};

use super::args::StateArgs;
use super::exit::{Exit, Failure};
use super::output::say;
use super::progress::Progress;
use super::session::{block_on, note};
use super::{records, system};

/// The unfinished runs, or the one among them that has this record.
fn unfinished(state: &StateArgs, id: Option<&str>) -> Result<Option<(Store, Vec<RunId>)>, Failure> {
    let (store, only) = match id {
        Some(id) => records::find_all(state, id)
            .map(|(store, records)| (Some(store), Some(records[0].run)))?,
        None => (state.store()?, None),
    };
    let Some(store) = store else { return Ok(None) };
    let mut runs = store.unfinished_runs()?;
    runs.retain(|&run| only.is_none_or(|only| only == run));
    Ok(Some((store, runs)))
}

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Resume,
    Cancel,
}

/// So that there is always a way out.
fn abandon(store: &Store, run: RunId, cause: &RunError) -> Result<Exit, Failure> {
    store.abandon(run)?;
    let problem =
        Problem::new(format!("run {run} was ended without saving anything more: {cause}"));
    Err(Failure::NotDone(problem.help("`docmuster inspect` shows the edits of its missions")))
}

/// Does `work` on each interrupted run, and gives the worst exit.
fn each_interrupted(
    state: &StateArgs,
    id: Option<&str>,
    verb: Verb,
    mut work: impl AsyncFnMut(
        Interrupted,
        docmuster_engine::cancel::Cancel,
    ) -> Result<Result<Exit, Failure>, RunError>,
) -> Result<Exit, Failure> {
    let nothing = || {
        note(if verb == Verb::Resume {
            "There is nothing to resume"
        } else {
            "There is nothing to cancel"
        })
    };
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
                    Ok(Err(Failure::NotDone(
                        problem.help("wait for it, or stop it with Ctrl-C or SIGTERM"),
                    )))
                }
                Ok(None) => {
                    note(&format!("Run {run} is still at work in another process"));
                    continue;
                }
                Err(error) => Err(error.into()),
            };
            let done = done.unwrap_or_else(|error| {
                let is_unreadable = match &error {
                    RunError::Refused(Refused::Store(error)) => {
                        matches!(error.cause, Cause::Damaged(_))
                    }
                    other => matches!(other, RunError::Plan(_)),
                };
                if is_unreadable && verb == Verb::Cancel {
                    abandon(&store, run, &error)
                } else {
                    Err(state.failure(error))
                }
            });
            worst = worst.max(Some(done.unwrap_or_else(Failure::print)));
        }
        worst.unwrap_or_else(|| {
            nothing();
            Exit::Passed
        })
    })
}

fn after_server(problems: &[String]) -> Exit {
    problems.iter().for_each(|problem| note(problem));
    if !problems.is_empty() {
        return Exit::NotDone;
    }
    note("Saved the files of a server that was killed");
    Exit::Passed
}

pub(super) fn resume(
    id: Option<&str>,
    format: ReportFormat,
    state: &StateArgs,
) -> Result<Exit, Failure> {
    each_interrupted(state, id, Verb::Resume, async |mut run, cancel| {
        run.limit_jobs(system::most_jobs());
        let mut progress = Progress::new(run.missions());
        let resumed =
            run.resume(&Default::default(), cancel, |event| progress.observe(event)).await;
        drop(progress);
        Ok(match resumed? {
            Recovered::Run(report) => state.deliver(*report, format),
            Recovered::Served(problems) => Ok(after_server(&problems)),
            Recovered::Undo(file) => {
                note(&format!("Finished undoing a mission in {}", shown(&file)));
                Ok(Exit::Passed)
            }
            Recovered::Answer(file) => {
                note(&format!("Finished answering a proposal in {}", shown(&file)));
                Ok(Exit::Passed)
            }
        })
    })
}

pub(super) fn cancel(id: Option<&str>, state: &StateArgs) -> Result<Exit, Failure> {
    each_interrupted(state, id, Verb::Cancel, async |run, _| {
        let manifest = shown(run.manifest());
        let report = match run.cancel().await? {
            Recovered::Run(report) => report,
            Recovered::Served(problems) => return Ok(Ok(after_server(&problems))),
            Recovered::Undo(file) => return Ok(say(&format!("Ended an undo in {}", shown(&file)))),
            Recovered::Answer(file) => {
                return Ok(say(&format!("Ended the answer to a proposal in {}", shown(&file))));
            }
        };
        let _ = write_run_notes(&report, &mut anstream::stderr());
        let count =
            report.missions.iter().filter(|entry| entry.status == Status::Cancelled).count();
        let mut is_clean = report.problems.is_empty();
        for entry in &report.missions {
            if (entry.status, entry.outcome) == (Status::Cancelled, Outcome::Error) {
                note(&format!("`{}`: {}", entry.id, entry.message.as_deref().unwrap_or_default()));
                is_clean = false;
            }
        }
        let said = say(&format!("Cancelled {} of {manifest}", counted(count, "mission")));
        Ok(said.map(|exit| if is_clean { exit } else { Exit::NotDone }))
    })
}

pub(super) fn undo(ids: &[String], state: &StateArgs) -> Result<Exit, Failure> {
    let mut found = Vec::new();
    for id in ids {
        let (store, records) = records::find_all(state, id)?;
        found.extend(records.into_iter().map(|record| (store.clone(), record)));
    }
    found.sort_by_key(|(_, record)| std::cmp::Reverse(record.id));
    if let Some((_, record)) = found.iter().find(|(_, record)| record.is_on_a_copy()) {
        let message = format!("{} worked on a copy of `{}`", described(record), record.document);
        return Err(Failure::bad_input(
            message,
            "only the missions on a document with `in_place` or `url` can be undone",
        ));
    }
    block_on(async |cancel| {
        let mut worst = Exit::Passed;
        for (store, record) in &found {
            if cancel.is_cancelled() {
                return Exit::Interrupted;
            }
            let taken_back = batch::undo(store, record).await.map_err(|error| state.failure(error));
            worst = worst.max(
                taken_back.and_then(|it| tell(record, it, state)).unwrap_or_else(Failure::print),
            );
        }
        worst
    })
}

fn described(record: &Record) -> String {
    format!("`{}` ({})", record.mission, record.name())
}

fn tell(
    record: &Record,
    taken_back: Option<TakenBack>,
    state: &StateArgs,
) -> Result<Exit, Failure> {
    let (mission, file) = (described(record), &record.document);
    match taken_back {
        Some(TakenBack::Now(diff)) => {
            say(&format!("Undid {mission} in {file}"))?;
            super::output::print_styled(|out| write_diff(&diff, usize::MAX, out))
                .map(|()| Exit::Passed)
        }
        Some(TakenBack::Already) => say(&format!(
            "{mission} has been undone already; `{}` shows older records",
            state.command("list")
        )),
        Some(TakenBack::NothingLeft) | None => {
            say(&format!("{file} has no edit of {mission} to undo"))
        }
    }
}
