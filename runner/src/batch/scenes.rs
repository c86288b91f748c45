//! What each mission's brief can see beyond its document.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::brief::{Brief, Known, Library, Scene};
use crate::manifest::{MissionPlan, Plan};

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
pub fn by_brief(plan: &Plan) -> impl Iterator<Item = (&Arc<Brief>, Vec<&MissionPlan>)> {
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
