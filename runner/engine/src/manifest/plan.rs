use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use docmuster_check::{Baseline, Brief};
use docmuster_document::edit::Scope;
use docmuster_document::files;
use docmuster_document::files::Fence;
use docmuster_document::format::{Document, FileType, ReadError, Reading};
use docmuster_document::input::{Inputs, Problem};
use docmuster_document::model::Schema;

use super::{ReportFile, ScenarioPlan};
use crate::mission::Terms;
use crate::planner::{Asked, Recording, Script, Template};
use crate::protocol::{Compare, Profile, Reason};
use crate::remote::{Protocol, RemoteDocument};
use crate::secrets::Secrets;

/// Everything that a run will do. All paths are absolute.
pub struct Plan {
    /// The manifest, or for a check the brief.
    pub origin: PathBuf,
    /// Where the names in reports start: the manifest's folder, or for a check the working directory.
    pub folder: PathBuf,
    pub fence: Fence,
    /// Its files were named one by one, so they may be just a part of a set.
    pub is_partial_set: bool,
    /// The files that a folder or a glob passed over because of their type.
    pub unread: BTreeSet<PathBuf>,
    /// Most missions in flight.
    pub jobs: usize,
    pub rules: Vec<String>,
    pub vars: BTreeMap<String, String>,
    pub budget: Budget,
    /// No request that has one of them is sent or recorded.
    pub keys: Secrets,
    pub tape: Option<Tape>,
    pub profiles: Vec<Arc<Profile>>,
    pub bots: Vec<Arc<Bot>>,
    /// With their ids.
    pub briefs: Vec<(String, Arc<Brief>)>,
    /// A glob has been replaced by its matches.
    pub documents: Vec<DocumentPlan>,
    /// The patterns that those matches came from.
    pub globs: Vec<GlobPlan>,
    /// In manifest order, which is what a run means. Those of a scenario are not among them.
    pub missions: Vec<MissionPlan>,
    pub scenarios: Vec<ScenarioPlan>,
    pub reports: Vec<ReportFile>,
    pub golden: Option<PathBuf>,
    pub baseline: Option<BaselinePlan>,
    /// The files that it was loaded from.
    pub(super) inputs: Inputs,
    pub(super) tape_file: Option<super::TapeFile>,
}

/// The most that a whole run may ask of planners.
#[derive(Default)]
pub struct Budget {
    pub calls: Option<u64>,
    pub tokens: Option<u64>,
}

pub enum Tape {
    /// `earlier` is what the file holds now.
    Record {
        path: PathBuf,
        earlier: Recording,
    },
    Replay(Recording),
}

pub struct BaselinePlan {
    pub path: PathBuf,
    pub known: Baseline,
    /// Every finding counts as known, and the file is to be written.
    pub update: bool,
    /// Its entries are by file, so that it holds from any working directory.
    pub by_file: bool,
}

#[derive(Clone)]
pub struct DocumentPlan {
    /// Its entry's, and for a match of a glob `ENTRY:PATH`.
    pub id: String,
    /// What reports call it: its path from the manifest, the id of an inline text, or its name on a server.
    pub name: String,
    pub source: DocumentSource,
    pub reading: Reading,
    pub output: Option<PathBuf>,
    /// Its file is edited, and its history is kept.
    pub in_place: bool,
    pub from_glob: bool,
    /// It is one bot's copy of that document, as earlier missions have left it.
    pub fork_of: Option<usize>,
}

/// A `glob` of the manifest.
pub struct GlobPlan {
    /// As written, from the manifest's folder.
    pub pattern: String,
    /// The patterns of the files that it leaves out.
    pub exclude: Vec<String>,
    /// The pattern's fixed leading folders, with every link followed.
    pub real_base: PathBuf,
}

#[derive(Clone)]
pub enum DocumentSource {
    File(PathBuf),
    Text(String),
    Remote(Arc<RemoteDocument>),
}

#[derive(Clone)]
pub struct MissionPlan {
    pub id: String,
    /// Indexes into [`Plan::documents`].
    pub document: usize,
    /// Indexes into [`Plan::missions`], all before this one.
    pub needs: Vec<Range<usize>>,
    pub spec: Arc<MissionSpec>,
}

/// A mission as the manifest declares it, shared by its runs on each match of a glob.
pub struct MissionSpec {
    pub id: String,
    /// Without one, the mission only verifies.
    pub bot: Option<Arc<Bot>>,
    pub script: Script,
    pub template: Option<Arc<Template>>,
    pub context: Vec<ContextSource>,
    pub scope: Option<Scope>,
    pub terms: Terms,
    /// The reasons that pass, with `None` for completing.
    pub expect: Vec<Option<Reason>>,
    pub compare: Compare,
    /// It works on a fork, and its edits become proposals.
    pub review: bool,
    pub tags: Vec<String>,
}

/// Documents that a planner reads.
#[derive(Clone)]
pub struct ContextSource {
    /// Indexes into [`Plan::documents`].
    pub documents: Range<usize>,
    /// With its name.
    pub section: Option<(String, Scope)>,
}

pub struct Bot {
    pub id: String,
    pub profile: Arc<Profile>,
    pub planner: Planner,
    /// How long it waits before each step of a served task.
    pub pause: std::time::Duration,
}

pub enum Planner {
    /// Follows each mission's own script.
    Script,
    /// Renders each mission's own template.
    Template,
    Asked(Asked),
}

impl Plan {
    pub(super) fn new(origin: PathBuf, folder: PathBuf) -> Self {
        Self {
            origin,
            fence: Fence::around(&folder),
            folder,
            is_partial_set: false,
            unread: BTreeSet::new(),
            jobs: 8,
            rules: Vec::new(),
            vars: BTreeMap::new(),
            budget: Budget::default(),
            keys: Secrets::default(),
            tape: None,
            profiles: Vec::new(),
            bots: Vec::new(),
            briefs: Vec::new(),
            documents: Vec::new(),
            globs: Vec::new(),
            missions: Vec::new(),
            scenarios: Vec::new(),
            reports: Vec::new(),
            golden: None,
            baseline: None,
            inputs: Inputs::default(),
            tape_file: None,
        }
    }

    pub fn brief_id(&self, spec: &MissionSpec) -> Option<&str> {
        let brief = spec.terms.brief.as_ref()?;
        self.briefs.iter().find(|(_, other)| Arc::ptr_eq(brief, other)).map(|(id, _)| &**id)
    }

    pub fn is_updating_baseline(&self) -> bool {
        self.baseline.as_ref().is_some_and(|baseline| baseline.update)
    }

    /// For each document, whether any mission may edit it.
    pub fn edited(&self) -> Vec<bool> {
        let mut edited = vec![false; self.documents.len()];
        self.missions
            .iter()
            .for_each(|mission| edited[mission.document] |= mission.spec.may_edit());
        edited
    }

    /// Whether the brief of one of these missions may read what another of them edits or writes.
    pub fn has_briefs_that_see_edits(&self, missions: &[usize]) -> bool {
        let missions = || missions.iter().map(|&index| &self.missions[index]);
        missions().any(|mission| mission.spec.reads_other_documents())
            && missions().any(|mission| mission.changes_what_briefs_see(self))
    }

    /// Every file that a run may write.
    pub fn written(&self) -> impl Iterator<Item = &Path> {
        let own = self.reports.iter().map(|report| &report.path).chain(&self.golden);
        let own = own.chain(self.baseline.iter().map(|baseline| &baseline.path));
        let own =
            own.chain(self.tape.iter().filter_map(|it| {
                if let Tape::Record { path, .. } = it { Some(path) } else { None }
            }));
        let own = own.chain(self.scenarios.iter().flat_map(|scenario| &scenario.updates));
        own.map(PathBuf::as_path).chain(self.documents.iter().filter_map(DocumentPlan::destination))
    }

    /// The sidecar of each mission whose brief has one.
    pub fn sidecars(&self) -> impl Iterator<Item = PathBuf> {
        self.missions.iter().filter_map(|mission| {
            let brief = mission.spec.terms.brief.as_ref()?;
            brief.sidecar_of(self.documents[mission.document].file()?)
        })
    }

    /// The document that one is a fork of, or else that one itself.
    pub fn original(&self, document: usize) -> usize {
        self.documents[document].fork_of.unwrap_or(document)
    }

    /// A path as a report names it.
    pub fn name_of(&self, path: &Path) -> String {
        files::relative(path, &self.folder)
    }

    pub fn read(&self, document: usize) -> Result<Document, ReadError> {
        let DocumentPlan { source, reading, .. } = &self.documents[document];
        match source {
            DocumentSource::File(path) => {
                Document::open(path, reading, &self.fence.for_named(path))
            }
            DocumentSource::Text(text) => {
                Document::parse(text.clone(), FileType::Markdown, reading)
            }
            DocumentSource::Remote(remote) => Ok(remote.copy_blocking()?),
        }
    }
}

impl BaselinePlan {
    pub(super) fn load(path: PathBuf, update: bool, inputs: &Inputs) -> Result<Self, Problem> {
        let is_empty =
            || Ok::<_, Problem>(path.metadata().map_or(true, |metadata| metadata.len() == 0));
        let is_new = update && inputs.recall("baseline is new", is_empty)?;
        let known = if is_new { Baseline::default() } else { Baseline::load(&path, inputs)? };
        Ok(Self { path, known, update, by_file: false })
    }

    /// What the file lists a mission's findings under.
    pub fn key(&self, plan: &Plan, mission: &MissionPlan) -> String {
        match (plan.documents[mission.document].file(), self.path.parent()) {
            (Some(file), Some(folder)) if self.by_file => files::relative(file, folder),
            _ => mission.id.clone(),
        }
    }
}

impl DocumentPlan {
    /// None for a file of no known type.
    pub fn schema(&self) -> Option<&Arc<Schema>> {
        Some(self.reading.schema_for(self.file_type()?))
    }

    pub fn file_type(&self) -> Option<FileType> {
        match &self.source {
            DocumentSource::File(path) => FileType::of(path),
            DocumentSource::Text(_) => Some(FileType::Markdown),
            DocumentSource::Remote(remote) => Some(remote.served.file_type),
        }
    }

    /// The document on a server that its missions work on. Each of `bots` has a copy instead.
    pub fn remote(&self) -> Option<&Arc<RemoteDocument>> {
        match &self.source {
            DocumentSource::Remote(remote) if self.fork_of.is_none() => Some(remote),
            _ => None,
        }
    }

    /// Whether each run starts again from its source.
    pub fn is_copy(&self) -> bool {
        !self.in_place && self.remote().is_none()
    }

    /// Whether it has somewhere to keep proposals.
    pub fn takes_proposals(&self) -> bool {
        self.in_place || self.remote().is_some_and(|it| it.served.protocol == Protocol::Docmuster)
    }

    /// The file from which its links start: its source, or for an inline text its output.
    pub fn home(&self) -> Option<&Path> {
        self.file().or(self.output.as_deref())
    }

    /// Whether the briefs of other documents can come upon it.
    pub fn is_seen_by_others(&self) -> bool {
        self.fork_of.is_none() && self.home().is_some()
    }

    /// Where its missions' work ends up.
    pub fn destination(&self) -> Option<&Path> {
        self.output.as_deref().or(self.file().filter(|_| self.in_place))
    }

    pub fn file(&self) -> Option<&Path> {
        if let DocumentSource::File(path) = &self.source { Some(path) } else { None }
    }
}

impl MissionPlan {
    /// The documents that its planner is shown. Its own is not among a glob's, unless for a section.
    pub fn context<'a>(
        &'a self,
        plan: &'a Plan,
    ) -> impl Iterator<Item = (usize, &'a ContextSource)> {
        let own = self.original(plan);
        let all = self
            .spec
            .context
            .iter()
            .flat_map(|source| source.documents.clone().map(move |it| (it, source)));
        all.filter(move |&(it, source)| {
            it != own || !plan.documents[own].from_glob || source.section.is_some()
        })
    }

    /// The document that it works on, or on a fork of.
    pub fn original(&self, plan: &Plan) -> usize {
        plan.original(self.document)
    }

    /// Whether it may edit, or helps to write, a document that other documents' briefs can read.
    pub fn changes_what_briefs_see(&self, plan: &Plan) -> bool {
        let document = &plan.documents[self.document];
        document.is_seen_by_others() && (self.spec.may_edit() || document.output.is_some())
    }

    /// The document that gets its edits as proposals.
    pub fn proposes_to(&self, plan: &Plan) -> Option<usize> {
        plan.documents[self.document].fork_of.filter(|_| self.spec.review)
    }

    /// The documents that it reads besides working on its own. One may come twice.
    pub fn reads<'a>(&'a self, plan: &'a Plan) -> impl Iterator<Item = usize> {
        self.context(plan)
            .map(|(document, _)| document)
            .chain(plan.documents[self.document].fork_of)
    }
}

impl MissionSpec {
    pub fn verifying(id: &str, terms: Terms) -> Self {
        Self {
            id: id.to_owned(),
            bot: None,
            script: Script::default(),
            template: None,
            context: Vec::new(),
            compare: Compare::All,
            review: false,
            scope: None,
            terms,
            expect: vec![None],
            tags: Vec::new(),
        }
    }

    pub fn reads_other_documents(&self) -> bool {
        self.terms.brief.as_ref().is_some_and(|brief| brief.reads_other_documents())
    }

    pub fn may_edit(&self) -> bool {
        self.bot.as_ref().is_some_and(|bot| bot.profile.role.may_edit())
    }
}
