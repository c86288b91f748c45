//! A server holds its files as a run does, so a kill leaves nothing that `resume` cannot finish.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use docmuster_document::files;
use docmuster_document::files::{HeldFiles, RealPaths};

use super::Interrupted;
use super::start::{RunError, Work, file_in_place};
use super::stored_file::open_in_place;
use crate::host::{Host, HostError, SaveFailure};
use crate::manifest::Plan;
use crate::protocol::{Ending, TaskResult};
use crate::store::{InPlace, Journal, NewRun, Store, TaskId, task_key};

/// The files of a plan that are edited in place, held for as long as this lives.
pub struct Served {
    pub journal: Arc<Journal>,
    pub files: Vec<(usize, InPlace)>,
    _held: HeldFiles,
}

pub struct Saved {
    pub problems: Vec<String>,
    /// Otherwise an edit is nowhere but in the journal, and the run stays unfinished.
    pub is_all_kept: bool,
}

impl Served {
    /// First saves what a server that was killed had confirmed, and gives the problems with that.
    /// `holder` is what others who want a file are told. The `resumed` tasks keep their edits.
    pub async fn take(
        store: &Store,
        plan: &Plan,
        holder: &str,
        resumed: &[TaskId],
    ) -> Result<(Self, Vec<String>), RunError> {
        let (numbers, mut real) = (0..plan.documents.len(), RealPaths::default());
        let numbers = numbers.filter(|&number| plan.documents[number].in_place);
        let files: Vec<(usize, InPlace)> =
            numbers.filter_map(|number| file_in_place(plan, number, &mut real)).collect();
        let paths: Vec<&Path> = files.iter().map(|(_, file)| &*file.path).collect();
        let own: HashSet<&Path> = paths.iter().copied().collect();
        let (mut problems, mut inherits) = (Vec::new(), Vec::new());
        for run in store.unfinished_runs()? {
            if let Some(killed) = Interrupted::claim(store, run)?.filter(|it| it.was_serving(&own))
            {
                let saved = killed.hand_over(resumed).await?;
                problems.extend(saved.problems);
                inherits.extend(
                    (saved.is_all_kept && !store.unfinished_tasks_of(run)?.is_empty())
                        .then_some(run),
                );
            }
        }
        let _held = HeldFiles::take(&paths, holder)?;
        let new =
            NewRun { inherits: &inherits, ..NewRun::holding(&plan.origin, &Work::Serve, &files) };
        let journal = store.begin(&new)?.into();
        Ok((Self { journal, files, _held }, problems))
    }
}

/// Keeps the version that could not be saved, and says so.
fn set_aside(
    journal: &Journal,
    number: usize,
    path: &Path,
    host: &Host,
    failure: &SaveFailure,
) -> Result<String, String> {
    let problem = format!("cannot save `{}`: {failure}", files::shown(path));
    match host
        .settled_content()
        .ok()
        .and_then(|content| journal.set_aside(number, path, &content).ok())
    {
        Some(kept) => Ok(format!(
            "{problem}. It was left alone, and the other version is `{}`",
            files::shown(&kept)
        )),
        None => Err(problem),
    }
}

/// Saves each file that the server had opened, and ends its run unless it `has_tasks`.
pub async fn finish_serving(
    journal: &Journal,
    opened: impl Iterator<Item = (usize, &Path, Arc<Host>)>,
    all: &[(usize, InPlace)],
    has_tasks: bool,
) -> Result<Saved, RunError> {
    let (mut problems, mut is_finished) = (Vec::new(), true);
    for (number, path, host) in opened {
        for output in host.take_late_output(path, true).await {
            problems.push(format!("`{}`: {output}", files::shown(path)));
        }
        if let Err(failure) = host.save().await.and_then(|()| Ok(host.compact()?)) {
            let kept = set_aside(journal, number, path, &host, &failure);
            is_finished &= kept.is_ok();
            problems.push(kept.unwrap_or_else(|problem| problem));
        }
    }
    journal.durable().await?;
    if is_finished {
        journal.sweep_beside(all.iter().map(|(_, file)| &*file.path));
    }
    journal.close(is_finished && !has_tasks).await?;
    Ok(Saved { problems, is_all_kept: is_finished })
}

/// Tasks that were cut short are cancelled first, but for the `resumed`.
pub(super) async fn recover_serving(
    journal: Journal,
    files: &[(usize, InPlace)],
    resumed: &[TaskId],
) -> Result<Saved, RunError> {
    let mut spared: Vec<String> = Vec::new();
    if let Some((store, run)) = journal.store().zip(journal.run()) {
        let result = TaskResult::cut_short(
            Ending::Cancelled,
            "the server stopped before it ended".to_owned(),
        );
        for task in store.unfinished_tasks_of(run)? {
            match resumed.contains(&task) {
                true => spared.push(task_key(task)),
                false => store.end_task(task, &result)?,
            }
        }
    }

    let (journal, mut opened, mut problems) = (Arc::new(journal), Vec::new(), Vec::new());
    for (number, file) in files {
        let open = journal.open_records(*number)?;
        if open.is_empty() && !journal.has_earlier(*number) {
            continue;
        }
        let host = open_in_place(&journal, *number, file)?;
        let failed = |error: HostError| RunError::Open(file.path.clone(), error.into());
        host.go_live(&files::shown(&file.path)).map_err(failed)?;
        for (record, participant, _) in open.into_iter().filter(|(.., key)| !spared.contains(key)) {
            match host.undo_now(&participant, record, None, true).await {
                Err(error @ HostError::Entangled(_)) => problems.push(format!(
                    "`{}` keeps the edits of a task of `{participant}`: {error}",
                    files::shown(&file.path)
                )),
                undone => undone.map(drop).map_err(failed)?,
            }
        }
        opened.push((*number, &*file.path, Arc::new(host)));
    }
    let saved = finish_serving(&journal, opened.into_iter(), files, !spared.is_empty()).await?;
    Ok(Saved { problems: [problems, saved.problems].concat(), ..saved })
}
