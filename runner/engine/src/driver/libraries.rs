//! What each mission's brief can see beyond its document.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use docmuster_check::{Brief, Known, Library, Member, MemberSource, Surroundings};

use crate::manifest::{DocumentSource, MissionPlan, Plan};

pub struct Libraries {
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
        plan.missions.iter().chain(raced).map(|it| (&it.spec.terms.brief, it.document));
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

/// What a brief sees of the files around a set of the plan's documents.
pub fn library_of(plan: &Plan, brief: &Brief, documents: &[usize]) -> Library {
    let member = |&number: &usize| {
        let document = &plan.documents[plan.original(number)];
        let source = match &document.source {
            DocumentSource::File(path) => MemberSource::File(path),
            DocumentSource::Text(text) if document.output.is_some() => MemberSource::Text(text),
            DocumentSource::Text(_) | DocumentSource::Remote(_) => return None,
        };
        Some(Member { name: &document.name, source })
    };
    let members: Vec<Member<'_>> = documents.iter().filter_map(member).collect();
    Library::new(brief, &members, plan.fence.clone())
}

/// The findings that the plan's baseline excuses in a mission.
pub fn known_findings<'a>(plan: &'a Plan, mission: &MissionPlan) -> Known<'a> {
    match &plan.baseline {
        None => Known::These(&[]),
        Some(baseline) if baseline.update => Known::All,
        Some(baseline) => Known::These(baseline.known.of(&baseline.key(plan, mission))),
    }
}

/// Where a document stands in `library`, with no finding excused.
pub fn surroundings_of<'a>(
    plan: &'a Plan,
    document: usize,
    library: &'a Library,
) -> Surroundings<'a> {
    // A fork stands where its original does, which for an inline text is at its output.
    let document = &plan.documents[plan.original(document)];
    let file = document.home();
    Surroundings {
        name: &document.name,
        file,
        folder: file.and_then(Path::parent).unwrap_or(&plan.folder),
        library: document.file().map_or(library, |file| library.of(file)),
        known: Known::These(&[]),
        before: None,
    }
}

impl Libraries {
    /// A brief sees all of the documents that the plan holds against it, whichever are selected.
    pub fn new(plan: &Plan) -> Self {
        let library = |(brief, documents): (&Arc<Brief>, Vec<usize>)| {
            (identity(brief), library_of(plan, brief, &documents))
        };
        Self { libraries: by_brief(plan).map(library).collect(), empty: Library::default() }
    }

    pub fn of<'a>(&'a self, plan: &'a Plan, mission: &MissionPlan) -> Surroundings<'a> {
        Surroundings {
            known: known_findings(plan, mission),
            ..self.without_baseline(plan, mission.document, mission.spec.terms.brief.as_ref())
        }
    }

    pub fn without_baseline<'a>(
        &'a self,
        plan: &'a Plan,
        document: usize,
        brief: Option<&Arc<Brief>>,
    ) -> Surroundings<'a> {
        let library = brief.and_then(|brief| self.libraries.get(&identity(brief)));
        surroundings_of(plan, document, library.unwrap_or(&self.empty))
    }
}
