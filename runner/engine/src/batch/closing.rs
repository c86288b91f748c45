//! Writes a document whose missions have ended: its `output`, or its own file.

use std::path::Path;
use std::sync::Arc;

use docmuster_document::files;
use docmuster_document::files::{FileError, RealPaths};
use docmuster_document::format::{Document, FileType, SaveError};

use super::run::Run;
use crate::host::{Host, HostError, OpenError};
use crate::manifest::DocumentPlan;
use crate::store::{Event, Write};

pub(super) enum Closing {
    /// Nothing is left to do for the document, as the journal now says.
    Done { is_written: bool, problem: Option<String> },
    /// Resuming the run tries again.
    Pending { problem: Option<String> },
}

#[derive(Debug, thiserror::Error)]
enum OutputError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Save(#[from] SaveError),
    #[error(transparent)]
    Host(#[from] HostError),
    #[error(
        "another program changed it during the run, so it was left alone; look at it before you run again"
    )]
    Changed,
}

/// With `is_suspended`, some of its missions are yet to be resumed.
pub(super) async fn close(run: Arc<Run>, number: usize, is_suspended: bool) -> Closing {
    let name = run.plan.documents[number]
        .destination()
        .map(|path| run.plan.name_of(path))
        .unwrap_or_default();
    let closing = match &run.open(number).await {
        Ok(host) if run.in_place.contains_key(&number) => {
            save(&run, number, host, &name, is_suspended).await
        }
        Ok(host) if run.recheck_changes(number, host) => {
            Closing::Done { is_written: false, problem: None }
        }
        Ok(host) => {
            let written = write_output(&run, number, host).await;
            let problem =
                written.err().map(|cause| format!("cannot write the output `{name}`: {cause}"));
            match run.journal.room().await {
                Ok(()) => Closing::Done { is_written: problem.is_none(), problem },
                Err(_) => Closing::Pending { problem },
            }
        }
        Err(error) if run.remote(number).is_some() => {
            let problem = Some(format!("cannot write the output `{name}`: {error}"));
            Closing::Done { is_written: false, problem }
        }
        // Its missions have said so, and made no edit.
        Err(error) if matches!(**error, OpenError::Read(_)) => {
            Closing::Done { is_written: false, problem: None }
        }
        Err(error) => Closing::Pending { problem: Some(format!("cannot write `{name}`: {error}")) },
    };
    match &closing {
        Closing::Done { .. } if is_suspended => return Closing::Pending { problem: None },
        Closing::Done { is_written, problem } => {
            let event = Event::Closed { is_written: *is_written, problem: problem.clone() };
            let unsaved = problem
                .clone()
                .map(|problem| Write::Unsaved { missions: unsaved(&run, number), problem });
            let has_seen = *is_written && run.has_context;
            run.journal.add(
                number,
                unsaved
                    .into_iter()
                    .chain(has_seen.then_some(Write::Published))
                    .chain([event.into()]),
            );
        }
        Closing::Pending { .. } => {}
    }
    closing
}

/// For a document that is not written, but was edited after its last verdict. `is_due` says that only
/// a dry run keeps it from being written.
pub(super) async fn close_unwritten(run: Arc<Run>, number: usize, is_due: bool) -> Closing {
    let is_overturned = run.open(number).await.is_ok_and(|it| run.recheck_changes(number, &it));
    Closing::Done { is_written: is_due && !is_overturned, problem: None }
}

/// The missions whose work is lost if the document is not written.
fn unsaved(run: &Run, number: usize) -> Vec<usize> {
    match run.opened(number) {
        _ if run.remote(number).is_some() => Vec::new(),
        Some(Ok(host)) if run.in_place.contains_key(&number) => host.unsaved(),
        _ => (0..run.plan.missions.len())
            .filter(|&index| run.plan.missions[index].document == number)
            .collect(),
    }
}

async fn save(run: &Run, number: usize, host: &Host, name: &str, is_suspended: bool) -> Closing {
    if is_suspended {
        host.keep_up(run.may_save_early(number)).await;
        return Closing::Pending { problem: None };
    }
    let failure = match host.save().await.and_then(|()| Ok(host.compact()?)) {
        Ok(()) => {
            // Afterwards, since saving takes in what other programs did to the file.
            run.recheck_changes(number, host);
            return Closing::Done { is_written: host.has_written(), problem: None };
        }
        Err(failure) => failure,
    };
    let problem = format!("cannot save `{name}`: {failure}");
    let set_aside = || {
        let content = host.settled_content().ok()?;
        run.journal.set_aside(number, &run.in_place[&number], &content).ok()
    };
    match (failure.is_conflict() || run.is_abandoned).then(set_aside).flatten() {
        Some(path) => {
            let path = run.plan.name_of(&path);
            let problem =
                format!("{problem}. It was left alone, and the bots' version is `{path}`");
            Closing::Done { is_written: false, problem: Some(problem) }
        }
        None => Closing::Pending { problem: Some(problem) },
    }
}

async fn write_output(run: &Arc<Run>, number: usize, host: &Host) -> Result<(), OutputError> {
    let (document, plan) = (host.read(None)?.document, run.plan.clone());
    run.journal.durable().await.map_err(HostError::from)?;
    let write = move || {
        let plan = &plan.documents[number];
        plan.output.iter().try_for_each(|output| write(plan, output, &document))
    };
    tokio::task::spawn_blocking(write).await.map_err(|error| FileError::Io(error.into()))?
}

fn write(plan: &DocumentPlan, output: &Path, document: &Document) -> Result<(), OutputError> {
    let bytes = document.to_bytes(FileType::of(output).unwrap_or(document.file_type()))?;
    let mut real = RealPaths::default();
    let is_own_source = plan.file().is_some_and(|source| real.of(source) == real.of(output));
    let is_as_read = || files::read_bytes(output).is_ok_and(|now| now == document.bytes_as_read());
    let Some(draft) = files::Draft::new(output, &bytes)? else { return Ok(()) };
    // Asked last, to leave another program the least time to be overwritten in.
    if is_own_source && !is_as_read() {
        return Err(OutputError::Changed);
    }
    Ok(draft.commit()?)
}
