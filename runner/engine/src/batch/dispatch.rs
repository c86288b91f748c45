//! The one place that starts missions and hears of their end.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::SystemTime;

use tokio::task::{Id, JoinError, JoinSet};

use super::closing::{Closing, close, close_unwritten};
use super::drive::{Driven, drive, note_standing_edits};
use super::ledger::Standing;
use super::racing::play_all;
use super::run::Run;
use super::schedule::{Ready, Schedule};
use super::turns::Sharing;
use crate::driver::{Abort, entry};
use crate::mission::Conclusion;
use crate::protocol::{Ending, Entry, Outcome, ScenarioEntry, Status};
use crate::report::Report;
use crate::store::{self, Write};

/// With this many documents waiting for the disk, no more are opened.
const MOST_SAVING: usize = 64;
const BUG: &str = "docmuster failed on this document; please report it as a bug";

/// Progress, in the order in which it happens.
pub enum Event<'a> {
    /// The id of a mission or a scenario.
    Started(&'a str),
    Ended(&'a Entry),
}

/// How far a run had got when it was interrupted.
#[derive(Default)]
pub(super) struct Milestones {
    begun: HashSet<usize>,
    /// The documents that something has happened to.
    touched: HashSet<usize>,
    played: HashMap<usize, ScenarioEntry>,
    /// By their first mission.
    sharings: HashMap<usize, Sharing>,
    /// By document.
    closings: HashMap<usize, Closing>,
}

impl From<Vec<(usize, store::Event)>> for Milestones {
    fn from(events: Vec<(usize, store::Event)>) -> Self {
        let mut past = Self::default();
        for (document, event) in events {
            past.touched.insert(document);
            match event {
                store::Event::Began { mission } => past.begun.extend([mission]),
                store::Event::Played { scenario, entry } => {
                    past.played.extend([(scenario, *entry)])
                }
                store::Event::Shared { first, waits, found } => {
                    past.sharings.insert(first, Sharing { waits, found });
                }
                store::Event::Closed { is_written, problem } => {
                    past.closings.insert(document, Closing::Done { is_written, problem });
                }
                _ => {}
            }
        }
        past
    }
}

#[derive(Default)]
struct Progress {
    /// Of the selected missions that work on it or read it.
    not_ended: usize,
    /// Its missions, whether they are selected or not.
    missions: usize,
    is_selected: bool,
    /// One of its missions waits to be resumed.
    is_suspended: bool,
}

struct Dispatcher<'a, F> {
    run: &'a Arc<Run>,
    past: Milestones,
    schedule: Schedule,
    documents: Vec<Progress>,
    in_flight: JoinSet<Driven>,
    /// The mission of each task in flight.
    flying: HashMap<Id, usize>,
    /// Each gives its gate and the missions behind that.
    sharing: JoinSet<(usize, Vec<usize>, Sharing)>,
    /// Each gives its document.
    saving: JoinSet<(usize, Closing)>,
    /// The documents that are closed only after the last mission, since briefs read each other's.
    held_back: Vec<usize>,
    /// The first that did not pass.
    failure: Option<Arc<Entry>>,
    /// A mission waits to be resumed.
    is_suspended: bool,
    report: Report,
    observe: F,
}

pub(super) async fn dispatch(
    run: &Arc<Run>,
    mut past: Milestones,
    mut observe: impl FnMut(Event<'_>),
) -> Report {
    let (plan, selection) = (&run.plan, &run.settings.selection);
    let mut documents: Vec<Progress> = plan.documents.iter().map(|_| Progress::default()).collect();
    plan.missions.iter().for_each(|mission| documents[mission.document].missions += 1);
    for &index in &selection.missions {
        let progress = &mut documents[plan.missions[index].document];
        (progress.not_ended, progress.is_selected) = (progress.not_ended + 1, true);
        plan.missions[index].reads(plan).for_each(|read| documents[read].not_ended += 1);
        plan.missions[index].proposes_to(plan).inspect(|&it| documents[it].is_selected = true);
    }
    let mut report = Report { is_dry_run: run.is_dry, ..Report::new(plan) };
    play_all(run, std::mem::take(&mut past.played), &mut report, &mut observe).await;
    let ended = selection.missions.iter().filter_map(|&index| run.entries[index].get());
    let failure = report.entries().chain(ended).find(|entry| entry.is_failure()).cloned();
    restore_ledger(run, &past).await;
    let mut dispatcher = Dispatcher {
        run,
        past,
        schedule: Schedule::new(plan, selection),
        documents,
        in_flight: JoinSet::new(),
        flying: HashMap::new(),
        sharing: JoinSet::new(),
        saving: JoinSet::new(),
        held_back: Vec::new(),
        failure,
        is_suspended: false,
        report,
        observe,
    };
    dispatcher.work().await;
    dispatcher.close_held_back().await;
    let Dispatcher { mut report, documents, is_suspended, .. } = dispatcher;
    report.missions =
        selection.missions.iter().filter_map(|&index| run.entry(index)).cloned().collect();
    report.note_empty_passes(plan, selection);
    report.note_passed_over(plan);
    let unused = plan
        .documents
        .iter()
        .zip(&documents)
        .filter(|(_, it)| selection.is_whole && !it.is_selected);
    report.outputs.withheld.extend(unused.filter_map(|(document, _)| document.output.clone()));
    report.interrupted = run.cancel.is_cancelled();
    report.is_resumable |= is_suspended || report.interrupted;
    report.is_resumable &= !run.is_abandoned;
    report.problems.sort();
    report.outputs.written.sort();
    report.outputs.withheld.sort();
    report
}

/// Opening a document tells the ledger what missions left in it before the run was interrupted.
async fn restore_ledger(run: &Run, past: &Milestones) {
    let Some(ledger) = &run.ledger else { return };
    for (number, document) in run.plan.documents.iter().enumerate() {
        if run.remote(number).is_some() {
            for (mission, entry) in run.ended_on(number) {
                run.note_left(ledger, mission, entry).await;
            }
        } else if document.is_seen_by_others()
            && past.touched.contains(&number)
            // Once it is saved, its file shows it.
            && !(run.in_place.contains_key(&number) && past.closings.contains_key(&number))
        {
            // Its missions, or its closing, tell of a failure.
            let _ = run.open(number).await;
        }
    }
}

impl<F: FnMut(Event<'_>)> Dispatcher<'_, F> {
    async fn work(&mut self) {
        loop {
            while self.in_flight.len() + self.sharing.len() < self.run.settings.jobs.max(1)
                && self.saving.len() < MOST_SAVING
                && let Some(ready) = self.schedule.next()
            {
                match ready {
                    Ready::Mission { index, unmet } => self.start(index, unmet).await,
                    Ready::Scopes { gate, missions } => self.share(gate, missions),
                }
            }
            tokio::select! {
                Some(joined) = self.in_flight.join_next_with_id() => self.land(joined),
                Some(Ok((gate, missions, sharing))) = self.sharing.join_next() => self.shared(gate, &missions, &sharing),
                Some(Ok((number, closing))) = self.saving.join_next() => self.note(number, closing),
                else => break,
            }
        }
    }

    /// Finds the scopes of a run of missions, in the document as the missions before have left it.
    fn share(&mut self, gate: usize, missions: Vec<usize>) {
        let (run, number) = (self.run.clone(), self.run.plan.missions[missions[0]].document);
        if let Some(sharing) = self.past.sharings.remove(&missions[0]) {
            return self.shared(gate, &missions, &sharing);
        }
        // Missions that are cut short leave the document in a state that the resumed run never has.
        if run.cancel.is_cancelled() || self.is_suspended {
            return self.shared(gate, &missions, &Sharing::default());
        }
        self.sharing.spawn(async move {
            let (first, listed, journal) = (missions[0], missions.clone(), run.journal.clone());
            // In a task of its own, so that even after a panic the missions get their turns.
            let found = tokio::spawn(async move {
                let read = run.open(number).await.ok().and_then(|host| host.read(None).ok());
                let is_selected = |index| run.settings.selection.has(index);
                Sharing::of(
                    &run.plan,
                    &listed,
                    is_selected,
                    read.as_ref().map(|it| it.document.tree()),
                )
            });
            let sharing = found.await.unwrap_or_else(|_| Sharing::one_by_one(&missions));
            let Sharing { waits, found } = sharing.clone();
            journal.add(number, [store::Event::Shared { first, waits, found }.into()]);
            (gate, missions, sharing)
        });
    }

    fn shared(&mut self, gate: usize, missions: &[usize], sharing: &Sharing) {
        let scopes = sharing.scopes(&self.run.plan);
        missions.iter().for_each(|&index| _ = self.run.beside[index].set(scopes.clone()));
        let selection = &self.run.settings.selection;
        self.schedule.shared(
            gate,
            sharing.waits.iter().copied().filter(|&(a, b)| selection.has(a) && selection.has(b)),
        );
    }

    /// Why a mission is not to be started.
    async fn obstacle(&self, index: usize, unmet: Option<usize>) -> Option<Conclusion> {
        let (run, has_begun) = (self.run, self.past.begun.contains(&index));
        // Its edits have to be dealt with.
        if run.is_abandoned && has_begun {
            return None;
        }
        // It waits for one that waits for a server, and is resumed together with that.
        let planned = &run.plan.missions[index];
        let mut used = planned.reads(&run.plan).chain([planned.document]);
        if self.is_suspended && (unmet.is_some() || used.any(|it| self.documents[it].is_suspended))
        {
            return Some(Abort::Cancelled.conclusion());
        }
        let failed = self.failure.as_ref().filter(|_| !has_begun && unmet.is_none());
        run.obstacle(failed.map(|entry| &*entry.id)).await.or_else(|| {
            let message =
                format!("it needs `{}`, which did not complete", run.plan.missions[unmet?].id);
            Some(Conclusion::without_steps(Ending::Skipped, message))
        })
    }

    async fn start(&mut self, index: usize, unmet: Option<usize>) {
        let run = self.run.clone();
        if let Some(entry) = run.entries[index].get() {
            return self.end(index, Driven::Journalled(entry.clone()));
        }
        if let Some(conclusion) = self.obstacle(index, unmet).await {
            let entry = entry(&run.plan, &run.plan.missions[index], conclusion);
            return self.end(index, Driven::Entry(entry.into()));
        }
        let mission = &self.run.plan.missions[index];
        (self.observe)(Event::Started(&mission.id));
        let number = mission.document;
        let is_last = matches!(self.documents[number], Progress { missions: 1, not_ended: 1, .. })
            && run.plan.documents[number].destination().is_none()
            && run.ledger.is_none();
        let task = self.in_flight.spawn(async move {
            let began = SystemTime::now();
            let mut driven = drive(&run, index, began).await;
            if let Driven::Entry(entry) = &mut driven {
                entry.timed(began);
            }
            if let Some(ledger) = &run.ledger {
                Box::pin(run.note_left(ledger, index, driven.entry())).await;
            }
            // The only mission frees the document on its own thread, while the memory is still warm.
            is_last.then(|| run.release(number));
            driven
        });
        self.flying.insert(task.id(), index);
    }

    fn land(&mut self, joined: Result<(Id, Driven), JoinError>) {
        let id = joined.as_ref().map_or_else(JoinError::id, |(id, _)| *id);
        let Some(index) = self.flying.remove(&id) else { return };
        let driven = joined.map(|(_, driven)| driven).unwrap_or_else(|_| {
            let conclusion = Conclusion::without_steps(Ending::Broken, BUG.to_owned());
            Driven::Entry(entry(&self.run.plan, &self.run.plan.missions[index], conclusion).into())
        });
        self.end(index, driven);
    }

    fn end(&mut self, mission: usize, driven: Driven) {
        let (run, number) = (self.run, self.run.plan.missions[mission].document);
        let progress = &mut self.documents[number];
        let is_suspended = !run.is_abandoned
            && matches!(&driven, Driven::Entry(entry) if entry.status == Status::Cancelled);
        let entry: Arc<Entry> = match driven {
            Driven::Journalled(entry) => entry,
            Driven::Entry(entry) if is_suspended => {
                (progress.is_suspended, self.is_suspended) = (true, true);
                entry.into()
            }
            Driven::Entry(mut entry) => {
                if run.settings.selection.only_verified.contains(&mission) {
                    note_standing_edits(&mut entry);
                }
                let entry: Arc<Entry> = entry.into();
                run.journal.add(number, [Write::Entry { mission, entry: entry.clone() }]);
                entry
            }
        };
        (self.observe)(Event::Ended(&entry));
        self.schedule.ended(mission, entry.status == Status::Completed);
        if entry.is_failure() {
            self.failure.get_or_insert_with(|| entry.clone());
        }
        let standing = match entry.outcome {
            _ if is_suspended => Standing::Suspended,
            Outcome::Passed => Standing::Passed,
            _ => Standing::NotPassed,
        };
        run.entries[mission].get_or_init(|| entry);
        if let Some(ledger) = &run.ledger {
            ledger.note_standing(mission, standing);
        }
        for used in run.plan.missions[mission].reads(&run.plan).chain([number]) {
            self.documents[used].not_ended -= 1;
            match self.documents[used] {
                Progress { not_ended: 0, is_selected: true, .. } if run.ledger.is_some() => {
                    self.held_back.push(used)
                }
                Progress { not_ended: 0, is_selected: true, .. } => self.close(used),
                Progress { not_ended: 0, .. } => run.release(used),
                _ => {}
            }
        }
    }

    /// Lets go of a document whose missions have all ended, and writes it if it should be.
    fn close(&mut self, number: usize) {
        let (run, progress) = (self.run, &self.documents[number]);
        let is_touched = run.opened(number).is_some() || self.past.touched.contains(&number);
        let passed = run.ended_on(number).filter(|(_, entry)| entry.outcome == Outcome::Passed);
        let is_due = match &run.plan.documents[number].output {
            // While a baseline is written every finding is excused, so passing says nothing.
            Some(_) => passed.count() == progress.missions && !run.plan.is_updating_baseline(),
            None => is_touched && run.in_place.contains_key(&number),
        };
        let (owned, is_suspended) = (run.clone(), progress.is_suspended);
        match self.past.closings.remove(&number) {
            Some(closing) => self.note(number, closing),
            None if is_due && !run.is_dry => {
                self.spawn_closing(number, close(owned, number, is_suspended))
            }
            None if !is_suspended && run.is_edited_since_a_verdict(number) => {
                self.spawn_closing(number, close_unwritten(owned, number, is_due))
            }
            None => self.note(number, Closing::Done { is_written: is_due, problem: None }),
        }
    }

    async fn close_held_back(&mut self) {
        // The missions that are yet to be resumed still need the files as the run found them.
        if self.is_suspended {
            return;
        }
        let mut documents = std::mem::take(&mut self.held_back);
        documents.sort_unstable();
        let is_open = |number: &usize| !self.past.closings.contains_key(number);
        let open: Vec<usize> = documents.iter().copied().filter(is_open).collect();
        self.run.recheck_all(&open).await;
        for some in documents.chunks(MOST_SAVING) {
            for &number in some {
                self.close(number);
            }
            self.work().await;
        }
    }

    fn spawn_closing(
        &mut self,
        number: usize,
        closing: impl Future<Output = Closing> + Send + 'static,
    ) {
        let failed = |_| Closing::Pending { problem: Some(BUG.to_owned()) };
        self.saving
            .spawn(async move { (number, tokio::spawn(closing).await.unwrap_or_else(failed)) });
    }

    fn note(&mut self, number: usize, closing: Closing) {
        if self.failure.is_none() {
            let overturned = self.run.ended_on(number).find(|(_, entry)| entry.is_failure());
            self.failure = overturned.map(|(_, entry)| entry.clone());
        }
        let (planned, outputs) = (&self.run.plan.documents[number], &mut self.report.outputs);
        match closing {
            Closing::Pending { problem } => {
                self.report.problems.extend(problem);
                self.report.is_resumable = true;
                return;
            }
            Closing::Done { problem: Some(problem), .. } => self.report.problems.push(problem),
            Closing::Done { is_written: true, .. } => {
                outputs.written.extend(planned.destination().map(Into::into))
            }
            Closing::Done { .. } => outputs.withheld.extend(planned.output.clone()),
        }
        self.run.release(number);
    }
}
