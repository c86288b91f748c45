//! What all of a run's missions share.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use docmuster_document::edit::Scope;
use docmuster_document::format::{Document, FileType};

use super::Settings;
use super::ledger::Ledger;
use super::review::as_if_read;
use crate::cancel::Cancel;
use crate::driver::{Abort, Asker, Call, Libraries};
use crate::host::{CopyKind, Host, OpenError, Opening};
use crate::manifest::{DocumentSource, Plan};
use crate::mission::Conclusion;
use crate::planner::PlannerError;
use crate::protocol::{Decision, Ending, Entry, Usage};
use crate::remote::RemoteDocument;
use crate::store::{Event, InPlace, Journal};

pub(super) struct Run {
    /// Whether any mission has a `context`.
    pub has_context: bool,
    pub plan: Arc<Plan>,
    pub settings: Settings,
    pub journal: Arc<Journal>,
    pub cancel: Cancel,
    /// Missions that are cut short end for good, and do not wait to be resumed.
    pub is_abandoned: bool,
    pub is_dry: bool,
    /// Tells this run's requests to servers from those of any other run, anywhere.
    pub key: String,
    /// The real path of each document that this run edits in place.
    pub in_place: HashMap<usize, PathBuf>,
    /// Only if briefs can see other missions' work. No file is then written before the end.
    pub ledger: Option<Arc<Ledger>>,
    pub libraries: Libraries,
    pub asker: Asker,
    /// What each mission had used when the run was interrupted.
    pub earlier_usage: HashMap<usize, Usage>,
    /// Each is opened by the first that needs it.
    hosts: Vec<tokio::sync::Mutex<Option<Opened>>>,
    forked: HashSet<usize>,
    /// The forks whose edits become proposals.
    reviewed: HashSet<usize>,
    /// For each scoped mission, the scopes that are at work beside it.
    pub beside: Vec<OnceLock<Arc<[Scope]>>>,
    /// For each mission of the plan, once it has ended.
    pub entries: Vec<OnceLock<Arc<Entry>>>,
    /// For each mission whose brief no longer held at the end, the entry that replaces its own.
    pub overturned: Vec<OnceLock<Arc<Entry>>>,
    /// For each document, its selected missions in order.
    missions_on: Vec<Vec<usize>>,
}

pub(super) type Opened = Result<Arc<Host>, Arc<OpenError>>;

impl Run {
    pub(super) fn new(
        plan: Arc<Plan>,
        settings: Settings,
        journal: Journal,
        in_place: Vec<(usize, InPlace)>,
        cancel: Cancel,
    ) -> Self {
        let run = Self {
            ledger: Ledger::new(&plan, &settings.selection).map(Arc::new),
            missions_on: settings.selection.by_document(&plan),
            overturned: plan.missions.iter().map(|_| OnceLock::new()).collect(),
            has_context: plan.missions.iter().any(|mission| !mission.spec.context.is_empty()),
            libraries: Libraries::new(&plan),
            beside: plan.missions.iter().map(|_| OnceLock::new()).collect(),
            entries: plan.missions.iter().map(|_| OnceLock::new()).collect(),
            in_place: in_place.into_iter().map(|(number, file)| (number, file.path)).collect(),
            plan: plan.clone(),
            settings,
            asker: Asker::new(cancel.clone(), journal.scratch()),
            earlier_usage: HashMap::new(),
            hosts: plan.documents.iter().map(|_| Default::default()).collect(),
            forked: plan.documents.iter().filter_map(|it| it.fork_of).collect(),
            reviewed: plan
                .missions
                .iter()
                .filter(|it| it.spec.review)
                .map(|it| it.document)
                .collect(),
            journal: journal.into(),
            cancel,
            is_abandoned: false,
            is_dry: false,
            key: String::new(),
        };
        for (index, entry) in &run.settings.selection.settled {
            run.entries.get(*index).map(|place| place.set(entry.clone()));
        }
        run
    }

    /// None until the mission has ended.
    pub(super) fn entry(&self, mission: usize) -> Option<&Arc<Entry>> {
        self.overturned[mission].get().or(self.entries[mission].get())
    }

    /// The selected missions on a document that have ended, in order.
    pub(super) fn ended_on(
        &self,
        document: usize,
    ) -> impl DoubleEndedIterator<Item = (usize, &Arc<Entry>)> {
        self.missions_on[document].iter().filter_map(|&index| Some((index, self.entry(index)?)))
    }

    /// For a document that is worked on at its server, each call gives a new copy.
    pub(super) async fn open(&self, number: usize) -> Opened {
        let base = match self.plan.documents[number].fork_of {
            Some(base) => Some(self.open_from(base, None).await?),
            None => None,
        };
        self.open_from(number, base).await
    }

    /// None also for a remote document of which this run edits only a copy.
    pub(super) fn remote(&self, number: usize) -> Option<&Arc<RemoteDocument>> {
        let has_only_copies = self.is_dry || self.plan.is_updating_baseline();
        self.plan.documents[number].remote().filter(|_| !has_only_copies)
    }

    /// None while it is not open.
    pub(super) fn opened(&self, number: usize) -> Option<Opened> {
        self.hosts[number].try_lock().ok()?.clone()
    }

    /// For a document that nothing is using any more.
    pub(super) fn release(&self, number: usize) {
        drop(self.hosts[number].try_lock().map(|mut host| host.take()));
    }

    /// Journals a planner's call, and gives its answer.
    pub(super) fn settle(
        &self,
        document: usize,
        mission: Option<usize>,
        call: Call,
    ) -> Result<Decision, Arc<PlannerError>> {
        let Call { answer, usage, recorded } = call;
        if usage != Usage::default() || recorded.is_some() {
            self.journal.add(document, [Event::Called { mission, usage, recorded }.into()]);
        }
        answer.map_err(Arc::new)
    }

    async fn open_from(&self, number: usize, base: Option<Arc<Host>>) -> Opened {
        if let Some(remote) = self.remote(number) {
            let copy = remote.copy().await.map_err(|error| OpenError::Read(error.into()))?;
            return Ok(Host::new(copy).into());
        }
        let planned = &self.plan.documents[number];
        let mission = |index: usize| {
            let scope = self.plan.missions.get(index).and_then(|it| it.spec.scope.as_ref());
            (scope, self.entries.get(index).is_none_or(|entry| entry.get().is_some()))
        };
        let opening = Opening {
            number,
            journal: &self.journal,
            in_place: self.in_place.get(&number).map(PathBuf::as_path),
            copy: match base {
                // A server's document may have moved on by the time that the run is resumed.
                Some(_) if matches!(planned.source, DocumentSource::Remote(_)) => CopyKind::Pinned,
                Some(_) if self.reviewed.contains(&number) => CopyKind::Pinned,
                Some(_) => CopyKind::Fork,
                None if planned.output.is_some() || self.forked.contains(&number) => {
                    CopyKind::Pinned
                }
                None => CopyKind::Plain,
            },
            file_type: self.file_type(number),
            reading: &planned.reading,
            mission: &mission,
        };
        let read = || match base {
            Some(base) if self.reviewed.contains(&number) => as_if_read(&base.read(None)?.document),
            Some(base) => Ok(Arc::unwrap_or_clone(base.read(None)?.document)),
            None => Ok(self.plan.read(number)?),
        };
        let note = |ended: Option<usize>, document: &Document| match (&self.ledger, ended) {
            (Some(ledger), Some(mission)) => ledger.note_left(mission, document.tree()),
            (Some(ledger), None) => ledger.note_first(number, document.tree()),
            (None, _) => {}
        };
        let open = || opening.open_observed(read, &note).map(Arc::new).map_err(Arc::new);
        self.hosts[number].lock().await.get_or_insert_with(open).clone()
    }

    /// Why no more work is to be started. `failed` is the first that did not pass.
    pub(super) async fn obstacle(&self, failed: Option<&str>) -> Option<Conclusion> {
        if self.cancel.is_cancelled() {
            return Some(Abort::Cancelled.conclusion());
        }
        if let Err(error) = self.journal.room().await {
            return Some(Abort::from(error).conclusion());
        }
        let message = format!(
            "the run stopped when `{}` did not pass",
            failed.filter(|_| self.settings.fail_fast)?
        );
        Some(Conclusion::without_steps(Ending::Skipped, message))
    }

    fn file_type(&self, number: usize) -> FileType {
        self.plan.documents[number].file_type().unwrap_or(FileType::Markdown)
    }

    /// A Yjs file gains one change a run, since two that both began from it would not merge.
    pub(super) fn may_save_early(&self, number: usize) -> bool {
        self.ledger.is_none() && self.file_type(number) != FileType::Yjs
    }
}
