//! What a brief sees beyond a served document: the same as under `run`, with the other documents as
//! they are now.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use docmuster_check::{Brief, Known, Overlay, StandIn, Surroundings};
use docmuster_document::model::Node;
use docmuster_engine::driver::{Places, by_brief, known_findings, library_of, surroundings_of};
use docmuster_engine::manifest::{MissionPlan, MissionSpec};

use super::Server;
use super::room::Room;

/// The open documents, whose files lag behind by up to a save.
struct OpenDocuments {
    places: Arc<Places>,
    /// By the document's number, with its name.
    versions: HashMap<usize, (String, Arc<StandIn>)>,
}

impl OpenDocuments {
    fn any_of(&self, documents: &[usize]) -> Option<Arc<StandIn>> {
        documents.iter().find_map(|number| Some(self.versions.get(number)?.1.clone()))
    }
}

impl Overlay for OpenDocuments {
    fn file(&self, path: &Path) -> Option<Arc<StandIn>> {
        self.any_of(self.places.read_from(&self.places.real(path)))
    }

    fn document(&self, name: &str) -> Option<Arc<StandIn>> {
        self.any_of(self.places.named(name))
    }

    fn may_hold(&self, _key: &str, _value: &str) -> Vec<String> {
        self.versions.values().map(|(name, _)| name.clone()).collect()
    }
}

impl Server {
    /// Lets `work` verify a served document against a brief. `spec` is that of the task that asks, if any,
    /// and `before` the tree that it found.
    pub(super) fn with_surroundings<T>(
        &self,
        room: &Room,
        brief: &Brief,
        spec: Option<(&MissionSpec, &Node)>,
        work: impl FnOnce(Surroundings<'_>) -> T,
    ) -> T {
        // A library caches the files that it reads, and those may have changed since the last call.
        let library = library_of(&self.plan, brief, &self.held_against(brief));
        let surroundings = surroundings_of(&self.plan, room.number, &library);
        let live = brief
            .reads_other_documents()
            .then(|| surroundings.library.with_overlay(Arc::new(self.open_documents())));
        let mission = self.declared_mission(room, brief, spec.map(|(spec, _)| spec));
        work(Surroundings {
            library: live.as_ref().unwrap_or(surroundings.library),
            known: mission.map_or(Known::These(&[]), |it| known_findings(&self.plan, it)),
            before: spec.map(|(_, before)| before),
            ..surroundings
        })
    }

    /// The documents that the manifest checks against a brief or, if it checks none, all served ones.
    fn held_against(&self, brief: &Brief) -> Vec<usize> {
        match by_brief(&self.plan).find(|(other, _)| std::ptr::eq(&***other, brief)) {
            Some((_, documents)) => documents,
            None => self.rooms.values().map(|(number, _)| *number).collect(),
        }
    }

    /// The mission under whose id the baseline lists the document's findings: the task's own, or else
    /// the first that holds the document against this brief.
    fn declared_mission(
        &self,
        room: &Room,
        brief: &Brief,
        spec: Option<&MissionSpec>,
    ) -> Option<&MissionPlan> {
        let has_brief = |mission: &&MissionPlan| {
            mission.original(&self.plan) == room.number
                && mission.spec.terms.brief.as_deref().is_some_and(|own| std::ptr::eq(own, brief))
        };
        let missions = || self.plan.missions.iter().filter(has_brief);
        let own = spec.and_then(|spec| missions().find(|it| std::ptr::eq(&*it.spec, spec)));
        own.or_else(|| missions().next())
    }

    fn open_documents(&self) -> OpenDocuments {
        let version = |room: &Arc<Room>| {
            let name = self.plan.documents[room.number].name.clone();
            Some((room.number, (name, room.stand_in().ok()?)))
        };
        // A read-only copy is no newer than its file.
        let in_place = self.open_rooms().filter(|room| room.path.is_some());
        OpenDocuments {
            places: self.places.get_or_init(|| Places::new(&self.plan).into()).clone(),
            versions: in_place.filter_map(version).collect(),
        }
    }
}
