//! The one place that starts missions and hears of their end.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use tokio::task::{Id, JoinError, JoinSet};

use super::drive::{Run, drive};
use super::empty_passes::empty_passes;
use super::entry::{entry, unreadable};
use super::output;
use super::scenes::Scenes;
use super::schedule::{Ready, Schedule};
use super::turns::Sharing;
use crate::cancel::Cancel;
use crate::format::ReadError;
use crate::host::{Host, Snapshot};
use crate::manifest::{MissionPlan, Plan, Selection};
use crate::mission::Conclusion;
use crate::protocol::{Ending, Entry, Outcome, Status};
use crate::report::Report;
use crate::store::{Journal, Record, StoreError};

/// With this many outputs waiting for the disk, no more documents are opened.
const MOST_SAVING: usize = 64;

pub struct Options {
    pub selection: Selection,
    /// Most missions in flight.
    pub jobs: usize,
    pub state_dir: PathBuf,
    /// Write no document and keep no journal.
    pub dry_run: bool,
    /// Stops the planners, ends the missions in flight and starts no more.
    pub cancel: Cancel,
}

/// Progress, in the order in which it happens.
pub enum Event<'a> {
    Started(&'a MissionPlan),
    Ended(&'a Entry),
}

/// Runs the selected missions and writes their documents' outputs. It fails only if nothing ran.
pub async fn run(
    plan: Arc<Plan>,
    options: &Options,
    observe: impl FnMut(Event<'_>),
) -> Result<Report, StoreError> {
    let journal = Arc::new(if options.dry_run {
        Journal::none()
    } else {
        Journal::open(&options.state_dir, &plan.origin.to_string_lossy())?
    });
    let entries = plan.missions.iter().map(|_| OnceLock::new()).collect();
    let mut documents: Vec<Progress> = plan.documents.iter().map(|_| Progress::default()).collect();
    plan.missions.iter().for_each(|mission| documents[mission.document].not_passed += 1);
    options
        .selection
        .missions
        .iter()
        .for_each(|&index| documents[plan.missions[index].document].not_ended += 1);
    let briefs = || plan.missions.iter().filter_map(|mission| mission.task.terms.brief.as_ref());
    let dispatcher = Dispatcher {
        held_back: briefs().any(|brief| brief.reads_other_documents()).then(Vec::new),
        report: Report { is_dry_run: options.dry_run, ..Report::new(&plan) },
        sharing: JoinSet::new(),
        schedule: Schedule::new(&plan, &options.selection),
        run: Arc::new(Run {
            scenes: Scenes::new(&plan),
            beside: plan.missions.iter().map(|_| OnceLock::new()).collect(),
            plan,
            journal,
            cancel: options.cancel.clone(),
            entries,
        }),
        documents,
        in_flight: JoinSet::new(),
        flying: HashMap::new(),
        saving: JoinSet::new(),

        observe,
    };
    Ok(dispatcher.dispatch(options).await)
}

/// Loaded by the first of its missions to run.
type SharedDocument = Arc<tokio::sync::OnceCell<Result<Arc<Host>, ReadError>>>;

async fn load<'a>(
    run: &Run,
    document: &'a SharedDocument,
    number: usize,
) -> &'a Result<Arc<Host>, ReadError> {
    let host = |read| Arc::new(Host::new(read, number, run.journal.clone()));
    document.get_or_init(|| async { run.plan.read(number).map(host) }).await
}

#[derive(Default)]
struct Progress {
    /// From the start of its first mission to the end of its last.
    document: Option<SharedDocument>,
    /// Of the selected missions.
    not_ended: usize,
    /// Of all missions.
    not_passed: usize,
    is_closed: bool,
}

struct Dispatcher<F> {
    run: Arc<Run>,
    schedule: Schedule,
    documents: Vec<Progress>,
    in_flight: JoinSet<Entry>,
    /// The mission of each task in flight.
    flying: HashMap<Id, usize>,
    /// Each gives its gate, and which of the missions behind that wait for which.
    sharing: JoinSet<(usize, Vec<(usize, usize)>)>,
    saving: JoinSet<Result<PathBuf, String>>,
    /// The outputs that wait for the last mission, where briefs look at other files and must find
    /// them as they were when the run began.
    held_back: Option<Vec<(usize, Snapshot)>>,
    report: Report,
    observe: F,
}

impl<F: FnMut(Event<'_>)> Dispatcher<F> {
    async fn dispatch(mut self, options: &Options) -> Report {
        loop {
            while self.in_flight.len() + self.sharing.len() < options.jobs.max(1)
                && self.saving.len() < MOST_SAVING
                && let Some(ready) = self.schedule.next()
            {
                match ready {
                    Ready::Mission { index, unmet } => self.start(index, unmet).await,
                    Ready::Scopes { gate, missions } => {
                        self.share(gate, missions, &options.selection)
                    }
                }
            }
            tokio::select! {
                Some(joined) = self.in_flight.join_next_with_id() => self.land(joined),
                Some(Ok((gate, waits))) = self.sharing.join_next() => self.schedule.shared(gate, &waits),
                Some(saved) = self.saving.join_next() => self.note(saved),
                else => if !self.save_held_back() { break },
            }
        }
        let Self { run, mut report, documents, .. } = self;
        report.missions = run.entries.iter().filter_map(OnceLock::get).cloned().collect();
        report.failures = empty_passes(&run.plan, &options.selection, &report.missions);
        let unused =
            run.plan.documents.iter().zip(&documents).filter(|(_, progress)| !progress.is_closed);
        report.outputs.withheld.extend(
            unused
                .filter(|_| options.selection.is_whole)
                .filter_map(|(document, _)| document.output.clone()),
        );
        report.interrupted = run.cancel.is_cancelled();
        report.problems.sort();
        report.outputs.written.sort();
        report.outputs.withheld.sort();
        run.journal.add(Record::RunEnded);
        if let Err(error) = run.journal.close().await {
            report.problems.push(format!("cannot write the journal: {}", error.cause));
        }
        report
    }

    /// Finds the scopes of a run of missions, in the document as the missions before have left it.
    fn share(&mut self, gate: usize, missions: Vec<usize>, selection: &Selection) {
        let (run, number) = (self.run.clone(), self.run.plan.missions[missions[0]].document);
        let document = self.documents[number].document.get_or_insert_default().clone();
        let selected: Vec<usize> =
            missions.iter().copied().filter(|&index| selection.has(index)).collect();
        self.sharing.spawn(async move {
            // In a task of its own, so that even after a panic the missions get their turns.
            let loading = run.clone();
            let read = tokio::spawn(async move {
                load(&loading, &document, number).await.as_ref().ok()?.read(None).ok()
            });
            let read = read.await.ok().flatten();
            let is_selected = |index| selected.binary_search(&index).is_ok();
            let Sharing { waits, scopes } = Sharing::of(
                &run.plan,
                &missions,
                is_selected,
                read.as_ref().map(|read| read.document.tree()),
            );
            for index in selected {
                run.beside[index].get_or_init(|| scopes.clone());
            }
            (gate, waits)
        });
    }

    async fn start(&mut self, index: usize, unmet: Option<usize>) {
        let run = self.run.clone();
        let obstacle = match unmet {
            _ if run.cancel.is_cancelled() => {
                Some((Ending::Cancelled, "the run was interrupted".to_owned()))
            }
            _ if run.journal.room().await.is_err() => {
                Some((Ending::Cancelled, "the journal could not be written".to_owned()))
            }
            Some(need) => Some((
                Ending::Skipped,
                format!("it needs `{}`, which did not complete", run.plan.missions[need].id),
            )),
            None => None,
        };
        if let Some((ending, message)) = obstacle {
            return self
                .end(index, entry(&run.plan, index, Conclusion::without_steps(ending, message)));
        }
        let mission = &self.run.plan.missions[index];
        (self.observe)(Event::Started(mission));
        let (number, progress) = (mission.document, &mut self.documents[mission.document]);
        let document = progress.document.get_or_insert_default().clone();
        // The last mission frees the document on its own thread, while the memory is still warm.
        if progress.not_ended == 1 && run.plan.documents[number].output.is_none() {
            progress.document = None;
        }
        let task = self.in_flight.spawn(async move {
            let began = Instant::now();
            let entry = match load(&run, &document, number).await {
                Ok(host) => drive(&run, index, host).await,
                Err(error) => entry(&run.plan, index, unreadable(&run.plan, index, error)),
            };
            Entry { elapsed: began.elapsed(), ..entry }
        });
        self.flying.insert(task.id(), index);
    }

    fn land(&mut self, joined: Result<(Id, Entry), JoinError>) {
        let id = joined.as_ref().map_or_else(JoinError::id, |(id, _)| *id);
        let Some(index) = self.flying.remove(&id) else { return };
        let entry = joined.map(|(_, entry)| entry).unwrap_or_else(|_| {
            let message = "docmuster failed on this document; please report it as a bug".to_owned();
            entry(&self.run.plan, index, Conclusion::without_steps(Ending::Broken, message))
        });
        self.end(index, entry);
    }

    fn end(&mut self, mission: usize, entry: Entry) {
        let (entry, document) = (Arc::new(entry), self.run.plan.missions[mission].document);
        self.run.journal.add(Record::MissionEnded { mission, document, entry: entry.clone() });
        (self.observe)(Event::Ended(&entry));
        self.schedule.ended(mission, entry.status == Status::Completed);
        let progress = &mut self.documents[document];
        progress.not_passed -= usize::from(entry.outcome == Outcome::Passed);
        progress.not_ended -= 1;
        self.run.entries[mission].get_or_init(|| entry);
        if progress.not_ended == 0 {
            self.close(document);
        }
    }

    /// Lets go of a document whose missions have all ended, and writes it if they all passed.
    fn close(&mut self, number: usize) {
        let Progress { document, not_passed, .. } = std::mem::replace(
            &mut self.documents[number],
            Progress { is_closed: true, ..Progress::default() },
        );
        let Some(path) = self.run.plan.documents[number].output.clone() else { return };
        let read = document.and_then(|document| document.get()?.as_ref().ok()?.read(None).ok());
        // While a baseline is written every finding is excused, so passing says nothing.
        let is_updating = self.run.plan.baseline.as_ref().is_some_and(|baseline| baseline.update);
        match (read.filter(|_| not_passed == 0 && !is_updating), &mut self.held_back) {
            (None, _) => self.report.outputs.withheld.push(path),
            (Some(_), _) if self.report.is_dry_run => self.report.outputs.written.push(path),
            (Some(read), Some(held_back)) => held_back.push((number, read)),
            (Some(read), None) => self.save(number, read),
        }
    }

    /// Tells whether there may have been any.
    fn save_held_back(&mut self) -> bool {
        self.held_back
            .take()
            .map(|outputs| outputs.into_iter().for_each(|(number, read)| self.save(number, read)))
            .is_some()
    }

    fn note(&mut self, saved: Result<Result<PathBuf, String>, JoinError>) {
        match saved.unwrap_or_else(|error| Err(error.to_string())) {
            Ok(path) => self.report.outputs.written.push(path),
            Err(problem) => self.report.problems.push(problem),
        }
    }

    fn save(&mut self, number: usize, read: Snapshot) {
        let run = self.run.clone();
        let Some(path) = run.plan.documents[number].output.clone() else { return };
        self.saving.spawn(async move {
            let name = run.plan.name_of(&path);
            let fail = |cause: &dyn std::fmt::Display| {
                format!("cannot write the output `{name}`: {cause}")
            };
            run.journal.durable().await.map_err(|_| fail(&"the journal could not be written"))?;
            let write = move || {
                output::write(&run.plan.documents[number], &path, &read.document).map(|()| path)
            };
            tokio::task::spawn_blocking(write)
                .await
                .map_err(|error| fail(&error))?
                .map_err(|error| fail(&error))
        });
    }
}
