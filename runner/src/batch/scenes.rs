//! What each mission's brief can see beyond its document, and the checks on a run as a whole.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use crate::brief::{Brief, Known, Library, Scene};
use crate::manifest::{MissionPlan, Plan, Selection};
use crate::names;
use crate::protocol::{Entry, VerificationStatus};

pub struct Scenes {
    /// By [`identity`] of the brief.
    libraries: HashMap<usize, Library>,
    /// For the missions that have no brief.
    empty: Library,
}

fn identity(brief: &Arc<Brief>) -> usize {
    Arc::as_ptr(brief).addr()
}

/// Each brief, with all of the missions that have it.
fn by_brief(plan: &Plan) -> impl Iterator<Item = (&Arc<Brief>, Vec<&MissionPlan>)> {
    let mut briefs: HashMap<usize, (&Arc<Brief>, Vec<&MissionPlan>)> = HashMap::new();
    for mission in &plan.missions {
        if let Some(brief) = &mission.task.terms.brief {
            briefs.entry(identity(brief)).or_insert((brief, Vec::new())).1.push(mission);
        }
    }
    briefs.into_values()
}

impl Scenes {
    /// A brief sees all of the documents that the plan holds against it, whichever are selected.
    pub fn new(plan: &Plan) -> Self {
        let library = |(brief, missions): (&Arc<Brief>, Vec<&MissionPlan>)| {
            let documents = missions.iter().map(|mission| &plan.documents[mission.document]);
            let files: Vec<(&str, &Path)> = documents
                .filter_map(|document| Some((&*document.name, document.file()?)))
                .collect();
            (identity(brief), Library::new(brief, &files, plan.fence.clone()))
        };
        Self { libraries: by_brief(plan).map(library).collect(), empty: Library::default() }
    }

    pub fn of<'a>(&'a self, plan: &'a Plan, mission: &MissionPlan) -> Scene<'a> {
        let document = &plan.documents[mission.document];
        let file = document.file().or(document.output.as_deref());
        let library = mission
            .task
            .terms
            .brief
            .as_ref()
            .and_then(|brief| self.libraries.get(&identity(brief)))
            .unwrap_or(&self.empty);
        let known = match &plan.baseline {
            None => Known::These(&[]),
            Some(baseline) if baseline.update => Known::All,
            Some(baseline) => Known::These(baseline.known.of(&baseline.key(plan, mission))),
        };
        let folder = file.and_then(Path::parent).unwrap_or(&plan.folder);
        Scene {
            name: &document.name,
            file,
            folder,
            library: document.file().map_or(library, |file| library.of(file)),
            known,
            before: None,
        }
    }
}

/// Signs that a whole set of documents passed only because nothing was checked.
pub fn empty_passes(plan: &Plan, selection: &Selection, entries: &[Arc<Entry>]) -> Vec<String> {
    let verifications = || entries.iter().filter_map(|entry| entry.verification.as_ref());
    if !selection.is_whole || plan.is_partial_set || verifications().next().is_none() {
        return Vec::new();
    }
    let briefs: Vec<&Arc<Brief>> = by_brief(plan).map(|(brief, _)| brief).collect();
    let mut unseen: BTreeSet<&str> =
        briefs.iter().flat_map(|brief| brief.undeclared_keys()).collect();
    for key in verifications().flat_map(|verification| &verification.condition_keys) {
        unseen.remove(&**key);
    }
    let mut failures = Vec::new();
    if !unseen.is_empty() {
        failures.push(format!(
            "`when`, `unless` or `key` names {}, which no document's metadata has; if that is no slip, declare it in the brief's metadata schema",
            names::list(unseen),
        ));
    }
    if verifications().all(|verification| verification.status == VerificationStatus::Skipped) {
        failures.push("every requirement was skipped, so nothing was checked; look at `when`, `unless` and `if_present`".to_owned());
    }
    failures
}
