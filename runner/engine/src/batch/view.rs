//! The run's documents and outputs as one mission's brief sees them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use docmuster_check::{Overlay, StandIn};
use docmuster_document::format::Document;
use docmuster_document::model::Block;
use docmuster_document::sync::locked;

use super::ledger::{Ledger, Standing, with_body};
use crate::manifest::DocumentPlan;

/// It never waits. Where an answer rests on a mission that has not ended, it notes that mission, and
/// the verification has to be made again afterwards.
pub(super) struct View {
    ledger: Arc<Ledger>,
    /// The mission whose brief is verified.
    mission: usize,
    /// It shows the work of the missions before this one.
    end: usize,
    /// If the mission has a scope, the blocks that are in it now.
    own_body: Option<Vec<Block>>,
    awaited: Mutex<BTreeSet<usize>>,
    /// The documents that were asked about.
    consulted: Mutex<BTreeSet<usize>>,
}

impl View {
    /// Shows the work of the earlier missions. `subject` is the mission's document or scope.
    pub(super) fn during(ledger: &Arc<Ledger>, mission: usize, subject: &Document) -> Arc<Self> {
        Self::new(ledger, mission, mission, subject)
    }

    /// Shows the work of all missions, which have ended.
    pub(super) fn at_end(ledger: &Arc<Ledger>, mission: usize, subject: &Document) -> Arc<Self> {
        Self::new(ledger, mission, usize::MAX, subject)
    }

    fn new(ledger: &Arc<Ledger>, mission: usize, end: usize, subject: &Document) -> Arc<Self> {
        Arc::new(Self {
            ledger: ledger.clone(),
            mission,
            end,
            own_body: subject.is_part().then(|| subject.tree().children().to_vec()),
            awaited: Mutex::default(),
            consulted: Mutex::default(),
        })
    }

    /// The missions that have to end before its answers hold.
    pub(super) fn awaited(&self) -> BTreeSet<usize> {
        locked(&self.awaited).clone()
    }

    pub(super) fn consulted(&self) -> BTreeSet<usize> {
        locked(&self.consulted).clone()
    }

    /// The missions on a document whose work it shows. None while one that `matters` has not ended.
    fn ended_on(&self, document: usize, matters: impl Fn(usize) -> bool) -> Option<&[usize]> {
        locked(&self.consulted).insert(document);
        let missions = self.ledger.missions_before(document, self.end);
        let is_awaited =
            |mission: &usize| matters(*mission) && !self.ledger.standing(*mission).is_final();
        let awaited: Vec<usize> = missions.iter().copied().filter(is_awaited).collect();
        locked(&self.awaited).extend(&awaited);
        awaited.is_empty().then_some(missions)
    }

    fn edits_ended_on(&self, document: usize) -> Option<&[usize]> {
        self.ended_on(document, |mission| self.ledger.plan.missions[mission].spec.may_edit())
    }

    /// Of several copies of one file, the one that was edited last. None if none was.
    fn last_edited(&self, documents: impl Iterator<Item = usize>) -> Option<Arc<StandIn>> {
        let with_editor = |document| {
            let missions = self.edits_ended_on(document)?;
            let editor = self.ledger.last_editor(missions);
            let has_changed = editor.is_some() || self.ledger.last(document).is_some();
            has_changed.then_some((editor, document, missions))
        };
        let (_, document, missions) = documents.filter_map(with_editor).max()?;
        self.version(document, missions)
    }

    fn version(&self, document: usize, missions: &[usize]) -> Option<Arc<StandIn>> {
        self.ledger.last(document).cloned().or_else(|| self.ledger.version(document, missions))
    }

    /// The missions that have made a document's output so far. None unless some have, and all passed.
    fn authors_of_output(&self, document: usize) -> Option<&[usize]> {
        let missions = self.ended_on(document, |_| true)?;
        let has_passed = |&mission: &usize| self.ledger.standing(mission) == Standing::Passed;
        (!missions.is_empty() && missions.iter().all(has_passed)).then_some(missions)
    }

    /// The document that the mission works on, or on a fork of.
    fn own_document(&self) -> usize {
        self.ledger.plan.missions[self.mission].original(&self.ledger.plan)
    }

    fn own_version(&self) -> Option<Arc<StandIn>> {
        let document = self.own_document();
        let version = self.version(document, self.edits_ended_on(document)?)?;
        let scope = self.ledger.plan.missions[self.mission].spec.scope.as_ref();
        Some(match scope.zip(self.own_body.as_ref()) {
            Some((scope, body)) => with_body(&version, scope, body),
            None => version,
        })
    }
}

impl Overlay for View {
    fn file(&self, path: &Path) -> Option<Arc<StandIn>> {
        let Ledger { plan, places, outputs, .. } = &*self.ledger;
        let own = &plan.documents[self.own_document()];
        if own.home() == Some(path) {
            return self.own_version();
        }
        let real = places.real(path);
        if let Some(&document) = outputs.get(&real) {
            return self.ledger.version(document, self.authors_of_output(document)?);
        }
        // A document that is saved has to fit the files that will be beside it.
        let is_seen = |&document: &usize| match (&plan.documents[document], own.destination()) {
            (DocumentPlan { in_place: true, .. }, _) | (_, None) => true,
            // The edits of a copy never reach its source.
            _ if own.destination() == own.home() => false,
            (copy, _) => copy.output.is_some() && self.authors_of_output(document).is_some(),
        };
        self.last_edited(places.read_from(&real).iter().copied().filter(is_seen))
    }

    fn document(&self, name: &str) -> Option<Arc<StandIn>> {
        self.last_edited(self.ledger.places.named(name).iter().copied())
    }

    fn may_hold(&self, key: &str, value: &str) -> Vec<String> {
        locked(&self.awaited).extend(self.ledger.metadata_editors_before(self.end));
        let name = |document: usize| self.ledger.plan.documents[document].name.clone();
        self.ledger.holders(key, value).into_iter().map(name).collect()
    }

    fn creates(&self, path: &Path) -> bool {
        let real = self.ledger.places.real(path);
        within(&self.ledger.outputs, &real)
            .any(|(_, &document)| self.authors_of_output(document).is_some())
    }

    fn created_in(&self, folder: &Path) -> Vec<String> {
        let real = self.ledger.places.real(folder);
        let name = |(output, &document): (&PathBuf, &usize)| {
            let name = output.strip_prefix(&real).ok()?.iter().next()?.to_str()?;
            self.authors_of_output(document).map(|_| name.to_owned())
        };
        within(&self.ledger.new_outputs, &real).filter_map(name).collect()
    }
}

/// The outputs at or below a real path.
fn within<'a>(
    outputs: &'a BTreeMap<PathBuf, usize>,
    real: &'a Path,
) -> impl Iterator<Item = (&'a PathBuf, &'a usize)> {
    let from_here = outputs.range::<Path, _>((Bound::Included(real), Bound::Unbounded));
    from_here.take_while(move |(output, _)| output.starts_with(real))
}
