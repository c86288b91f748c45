//! Finishing, or ending for good, a run that was interrupted.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::dispatch::{Event, Milestones};
use super::pending::{Attempt, finish_answer};
use super::run::Run;
use super::serving::{Saved, recover_serving};
use super::start::{RunError, Work, carry_out, hold};
use super::undo::finish_undo;
use crate::cancel::Cancel;
use crate::host::HostError;
use crate::manifest::Functions;
use crate::report::Report;
use crate::store::{self, Claimed, InPlace, RunId, Store, StoreError, TaskId};

/// A run that no process was working on, and that this one now has.
pub struct Interrupted(Claimed<Work>);

#[derive(Clone, Copy)]
enum Intent<'a> {
    Resume(&'a Functions),
    Cancel,
}

pub enum Recovered {
    Run(Box<Report>),
    /// It was the undoing of a mission in this file.
    Undo(PathBuf),
    /// It was a server, whose files have been saved but for these problems.
    Served(Vec<String>),
    /// It was the answer to a proposal in this file.
    Answer(PathBuf),
}

impl Interrupted {
    /// None if the run is still at work, or has ended.
    pub fn claim(store: &Store, run: RunId) -> Result<Option<Self>, StoreError> {
        Ok(store.claim(run)?.map(Self))
    }

    pub fn manifest(&self) -> &Path {
        &self.0.manifest
    }

    /// Whether it was a server that had one of these files.
    pub(super) fn was_serving(&self, files: &HashSet<&Path>) -> bool {
        matches!(self.0.work, Work::Serve)
            && self.0.in_place.iter().any(|(_, file)| files.contains(&*file.path))
    }

    /// Saves a server's files, and leaves the `resumed` tasks to the next one.
    pub(super) async fn hand_over(self, resumed: &[TaskId]) -> Result<Saved, RunError> {
        let _held = hold(&self.0.in_place)?;
        recover_serving(self.0.journal, &self.0.in_place, resumed).await
    }

    /// How many missions it has in all.
    pub fn missions(&self) -> usize {
        match &self.0.work {
            Work::Missions { settings, .. } => settings.selection.count(),
            Work::Undo { .. } | Work::Serve | Work::Answer(_) => 0,
        }
    }

    /// Keeps the number of missions in flight to what this machine can take.
    pub fn limit_jobs(&mut self, most: usize) {
        if let Work::Missions { settings, .. } = &mut self.0.work {
            settings.jobs = settings.jobs.min(most);
        }
    }

    /// Does what is left, with the manifest and the briefs as they were when the run began.
    pub async fn resume(
        self,
        functions: &Functions,
        cancel: Cancel,
        observe: impl FnMut(Event<'_>),
    ) -> Result<Recovered, RunError> {
        self.take_up(Intent::Resume(functions), cancel, observe).await
    }

    /// Ends the missions that are left as their `on_failure` says, and saves the work of the others.
    pub async fn cancel(self) -> Result<Recovered, RunError> {
        let cancel = Cancel::default();
        cancel.cancel();
        self.take_up(Intent::Cancel, cancel, |_| {}).await
    }

    async fn take_up(
        self,
        intent: Intent<'_>,
        cancel: Cancel,
        observe: impl FnMut(Event<'_>),
    ) -> Result<Recovered, RunError> {
        let Claimed { journal, manifest, work, in_place, entries, milestones } = self.0;
        let (_held, is_abandoned) = (hold(&in_place)?, matches!(intent, Intent::Cancel));
        let functions = if let Intent::Resume(functions) = intent { Some(functions) } else { None };
        match work {
            Work::Missions { blueprint, settings, key } => {
                let plan = blueprint.plan(&manifest, functions)?.into();
                let mut run = Run::new(plan, *settings, journal, in_place, cancel);
                (run.is_abandoned, run.key) = (is_abandoned, key);
                for (_, event) in &milestones {
                    if let store::Event::Called { mission, usage, recorded } = event {
                        run.asker.recall(*usage, recorded.as_deref().cloned());
                        mission
                            .iter()
                            .for_each(|&it| *run.earlier_usage.entry(it).or_default() += *usage);
                    }
                }
                for (index, entry) in entries {
                    run.entries.get(index).map(|place| place.set(entry));
                }
                Ok(Recovered::Run(
                    carry_out(run, Milestones::from(milestones), observe).await.into(),
                ))
            }
            Work::Serve => recover_serving(journal, &in_place, &[])
                .await
                .map(|it| Recovered::Served(it.problems)),
            Work::Undo { record, participant } => {
                let file = only_file(&in_place, manifest)?;
                finish_undo(journal, file, (&participant, record), is_abandoned).await?;
                Ok(Recovered::Undo(file.path.clone()))
            }
            Work::Answer(answer) => {
                let file = only_file(&in_place, manifest)?;
                let attempt = if is_abandoned { Attempt::Abandoned } else { Attempt::Resumed };
                finish_answer(journal, file, &answer, attempt).await?;
                Ok(Recovered::Answer(file.path.clone()))
            }
        }
    }
}

fn only_file(in_place: &[(usize, InPlace)], manifest: PathBuf) -> Result<&InPlace, RunError> {
    let file = in_place.first().map(|(_, file)| file);
    file.ok_or(RunError::Open(manifest, HostError::DamagedHistory.into()))
}
