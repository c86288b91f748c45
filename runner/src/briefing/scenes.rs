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

/// Each brief, with the document of everything that has it.
pub fn by_brief(plan: &Plan) -> impl Iterator<Item = (&Arc<Brief>, Vec<usize>)> {
    let raced = plan.scenarios.iter().flat_map(|scenario| &scenario.missions);
    let of_missions =
        plan.missions.iter().chain(raced).map(|it| (&it.task.terms.brief, it.document));
    let mut briefs: HashMap<usize, (&Arc<Brief>, Vec<usize>)> = HashMap::new();
    for (brief, document) in
        of_missions.chain(plan.scenarios.iter().map(|it| (&it.brief, it.document)))
    {
        if let Some(brief) = brief {
            briefs.entry(identity(brief)).or_insert((brief, Vec::new())).1.push(document);
        }
    }
    briefs.into_values()
}

impl Scenes {
    /// A brief sees all of the documents that the plan holds against it, whichever are selected.
    pub fn new(plan: &Plan) -> Self {
        let library = |(brief, documents): (&Arc<Brief>, Vec<usize>)| {
            let documents = documents.iter().map(|&document| &plan.documents[document]);
            let files: Vec<(&str, &Path)> = documents
                .filter_map(|document| Some((&*document.name, document.file()?)))
                .collect();
            (identity(brief), Library::new(brief, &files, plan.fence.clone()))
        };
        Self { libraries: by_brief(plan).map(library).collect(), empty: Library::default() }
    }

    pub fn of<'a>(&'a self, plan: &'a Plan, mission: &MissionPlan) -> Scene<'a> {
        let known = match &plan.baseline {
            None => Known::These(&[]),
            Some(baseline) if baseline.update => Known::All,
            Some(baseline) => Known::These(baseline.known.of(&baseline.key(plan, mission))),
        };
        Scene {
            known,
            ..self.without_baseline(plan, mission.document, mission.task.terms.brief.as_ref())
        }
    }

    pub fn without_baseline<'a>(
        &'a self,
        plan: &'a Plan,
        document: usize,
        brief: Option<&Arc<Brief>>,
    ) -> Scene<'a> {
        let document = &plan.documents[document];
        let file = document.file().or(document.output.as_deref());
        let library =
            brief.and_then(|brief| self.libraries.get(&identity(brief))).unwrap_or(&self.empty);
        let folder = file.and_then(Path::parent).unwrap_or(&plan.folder);
        Scene {
            name: &document.name,
            file,
            folder,
            library: document.file().map_or(library, |file| library.of(file)),
            known: Known::These(&[]),
            before: None,
        }
    }
}
