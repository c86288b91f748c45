//! What each mission of a run left in its document, for the briefs that read other files.
//!
//! No file is written before the last mission has ended, so the disk shows the start of the run and
//! the ledger all that has happened since.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use docmuster_check::StandIn;
use docmuster_document::edit::Scope;
use docmuster_document::model::{Block, Content, Node};
use docmuster_document::sync::locked;
use tokio::sync::watch;

use crate::driver::{Abort, Places};
use crate::manifest::{Plan, Selection};

pub(super) struct Ledger {
    pub plan: Arc<Plan>,
    pub places: Places,
    /// The documents whose output the run may write, by the real path of that.
    pub outputs: BTreeMap<PathBuf, usize>,
    /// Those of them that were not on disk when the run began.
    pub new_outputs: BTreeMap<PathBuf, usize>,
    /// For each document, its selected missions in order.
    missions_on: Vec<Vec<usize>>,
    /// For each document, its tree before any mission.
    first: Vec<OnceLock<Arc<StandIn>>>,
    /// For each document in place, its tree after all missions, with what other programs did to it.
    last: Vec<OnceLock<Arc<StandIn>>>,
    /// For each mission that has edited, what it left.
    left: Vec<OnceLock<Left>>,
    /// The metadata keys that have to be `unique` under some brief.
    compared_keys: BTreeSet<String>,
    progress: Mutex<Progress>,
    /// Moves whenever a mission ends.
    news: watch::Sender<()>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    NotEnded,
    /// It was cut short, and waits for the run to be resumed.
    Suspended,
    Passed,
    NotPassed,
}

enum Left {
    Whole(Arc<StandIn>),
    /// Later missions may have been at work in other scopes, so only this one's own counts. The
    /// whole is put together when it is first asked for.
    Scope {
        body: Vec<Block>,
        whole: OnceLock<Arc<StandIn>>,
    },
}

struct Progress {
    standings: Vec<Standing>,
    /// The missions that may change front matter, and have not ended for good.
    metadata_editors: BTreeSet<usize>,
    /// For a compared key and a value, the documents in which some mission left it.
    holders: HashMap<(String, String), BTreeSet<usize>>,
}

impl Standing {
    pub(super) fn is_final(self) -> bool {
        matches!(self, Self::Passed | Self::NotPassed)
    }
}

impl Ledger {
    /// None if no selected brief can see another mission's work.
    pub(super) fn new(plan: &Arc<Plan>, selection: &Selection) -> Option<Self> {
        if !plan.has_briefs_that_see_edits(&selection.missions) {
            return None;
        }
        let may_edit_metadata = |&index: &usize| {
            let mission = &plan.missions[index];
            plan.documents[mission.document].is_seen_by_others()
                && mission.spec.may_edit()
                && mission.spec.scope.is_none()
        };
        let metadata_editors =
            selection.missions.iter().copied().filter(may_edit_metadata).collect();
        let places = Places::new(plan);
        let unselected = (0..plan.missions.len()).filter(|&index| !selection.has(index));
        let incomplete: HashSet<usize> =
            unselected.map(|index| plan.missions[index].document).collect();
        let output_of =
            |number: usize| Some((places.real(plan.documents[number].output.as_ref()?), number));
        let complete = (0..plan.documents.len()).filter(|number| !incomplete.contains(number));
        let keys = plan.briefs.iter().flat_map(|(_, brief)| brief.compared_keys());
        let standings = vec![Standing::NotEnded; plan.missions.len()];
        let outputs: BTreeMap<PathBuf, usize> = complete.filter_map(output_of).collect();
        let mut new_outputs = outputs.clone();
        new_outputs.retain(|path, _| !path.exists());
        Some(Self {
            plan: plan.clone(),
            outputs,
            new_outputs,
            places,
            missions_on: selection.by_document(plan),
            first: plan.documents.iter().map(|_| OnceLock::new()).collect(),
            last: plan.documents.iter().map(|_| OnceLock::new()).collect(),
            left: plan.missions.iter().map(|_| OnceLock::new()).collect(),
            compared_keys: keys.map(str::to_owned).collect(),
            progress: Progress { standings, metadata_editors, holders: HashMap::new() }.into(),
            news: watch::Sender::default(),
        })
    }

    /// Notes a document's tree as the run found it.
    pub(super) fn note_first(&self, document: usize, tree: &Node) {
        if self.plan.documents[document].is_seen_by_others() {
            self.first[document].get_or_init(|| StandIn::new(tree.clone()));
        }
    }

    /// Notes a document's whole tree at the end of a mission that edited it.
    pub(super) fn note_left(&self, mission: usize, tree: &Node) {
        let planned = &self.plan.missions[mission];
        if !self.plan.documents[planned.document].is_seen_by_others() {
            return;
        }
        let body = planned.spec.scope.as_ref().and_then(|scope| scope.locate(tree).ok());
        // A server's document has no missions at work side by side, and no first tree to build on.
        let left = match body.filter(|_| self.first[planned.document].get().is_some()) {
            Some(body) => {
                Left::Scope { body: tree.children()[body].to_vec(), whole: OnceLock::new() }
            }
            None => {
                let whole = StandIn::new(tree.clone());
                self.note_values(planned.document, &whole);
                Left::Whole(whole)
            }
        };
        self.left[mission].get_or_init(|| left);
    }

    /// Notes the tree that a document in place is about to be saved with.
    pub(super) fn note_last(&self, document: usize, tree: &Node) {
        self.note_values(document, self.last[document].get_or_init(|| StandIn::new(tree.clone())));
    }

    pub(super) fn last(&self, document: usize) -> Option<&Arc<StandIn>> {
        self.last[document].get()
    }

    fn note_values(&self, document: usize, stand_in: &StandIn) {
        for key in &self.compared_keys {
            for value in stand_in.values(key) {
                let holders = &mut locked(&self.progress).holders;
                holders.entry((key.clone(), value)).or_default().insert(document);
            }
        }
    }

    /// Called after [`Self::note_left`].
    pub(super) fn note_standing(&self, mission: usize, standing: Standing) {
        let mut progress = locked(&self.progress);
        progress.standings[mission] = standing;
        if standing.is_final() {
            progress.metadata_editors.remove(&mission);
        }
        drop(progress);
        self.news.send_replace(());
    }

    pub(super) fn standing(&self, mission: usize) -> Standing {
        locked(&self.progress).standings[mission]
    }

    /// Waits until these missions have ended. If one waits to be resumed, so must the caller.
    pub(super) async fn wait_for(&self, missions: &BTreeSet<usize>) -> Result<(), Abort> {
        let mut news = self.news.subscribe();
        for &mission in missions {
            while self.standing(mission) == Standing::NotEnded && news.changed().await.is_ok() {}
            if self.standing(mission) == Standing::Suspended {
                return Err(Abort::Cancelled);
            }
        }
        Ok(())
    }

    /// The selected missions on a document that come before the mission `end`.
    pub(super) fn missions_before(&self, document: usize, end: usize) -> &[usize] {
        let all = &self.missions_on[document];
        &all[..all.partition_point(|&mission| mission < end)]
    }

    pub(super) fn metadata_editors_before(&self, end: usize) -> Vec<usize> {
        locked(&self.progress).metadata_editors.range(..end).copied().collect()
    }

    pub(super) fn holders(&self, key: &str, value: &str) -> BTreeSet<usize> {
        let holders = &locked(&self.progress).holders;
        holders.get(&(key.to_owned(), value.to_owned())).cloned().unwrap_or_default()
    }

    /// The last of these missions that edited.
    pub(super) fn last_editor(&self, missions: &[usize]) -> Option<usize> {
        missions.iter().copied().rfind(|&mission| self.left[mission].get().is_some())
    }

    /// A document as its first `missions`, which have all ended, left it. None if it was not read.
    pub(super) fn version(&self, document: usize, missions: &[usize]) -> Option<Arc<StandIn>> {
        let mut version = self.first[document].get();
        let mut scoped = Vec::new();
        for &mission in missions.iter().rev() {
            match self.left[mission].get() {
                None => {}
                Some(Left::Scope { body, whole }) if whole.get().is_none() => {
                    scoped.push((mission, body, whole))
                }
                Some(Left::Scope { whole, .. }) => {
                    version = whole.get();
                    break;
                }
                Some(Left::Whole(whole)) => {
                    version = Some(whole);
                    break;
                }
            }
        }
        let mut version = version?;
        for (mission, body, whole) in scoped.into_iter().rev() {
            let scope = self.plan.missions[mission].spec.scope.as_ref()?;
            version = whole.get_or_init(|| with_body(version, scope, body));
        }
        Some(version.clone())
    }
}

/// A version with another body in one of its scopes.
pub(super) fn with_body(version: &Arc<StandIn>, scope: &Scope, body: &[Block]) -> Arc<StandIn> {
    let tree = version.tree();
    let Ok(range) = scope.locate(tree) else { return version.clone() };
    let mut children = tree.children().to_vec();
    children.splice(range, body.iter().cloned());
    StandIn::new(tree.with_content(Content::Blocks(children)))
}
