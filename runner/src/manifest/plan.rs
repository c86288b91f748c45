use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::format::{Document, ReadError};
use crate::input::Problem;
use crate::mission::Terms;
use crate::planner::Command;
use crate::protocol::{Profile, Reason, ReportFormat};

/// Everything that a run will do. All paths are absolute.
pub struct Plan {
    /// The manifest, or for a check the brief.
    pub origin: PathBuf,
    /// Most missions in flight.
    pub jobs: usize,
    pub rules: Vec<String>,
    /// A glob has been replaced by its matches.
    pub documents: Vec<DocumentPlan>,
    /// In manifest order, which is what a run means.
    pub missions: Vec<MissionPlan>,
    pub reports: Vec<ReportFile>,
    pub golden: Option<PathBuf>,
}

pub struct DocumentPlan {
    /// What reports call it: its path from the manifest, or the id of an inline text.
    pub name: String,
    pub source: DocumentSource,
    pub output: Option<PathBuf>,
    pub from_glob: bool,
}

pub enum DocumentSource {
    File(Arc<Path>),
    Text(String),
}

pub struct MissionPlan {
    pub id: String,
    /// Indexes into [`Plan::documents`].
    pub document: usize,
    /// Indexes into [`Plan::missions`], all before this one.
    pub needs: Vec<Range<usize>>,
    pub task: Arc<Task>,
}

/// A mission as the manifest declares it, shared by its runs on each match of a glob.
pub struct Task {
    pub id: String,
    /// Without one, the mission only verifies.
    pub bot: Option<Arc<Bot>>,
    pub script: crate::planner::Script,
    pub terms: Terms,
    /// The reasons that pass, with `None` for completing.
    pub expect: Vec<Option<Reason>>,
    pub tags: Vec<String>,
}

pub struct Bot {
    pub id: String,
    pub profile: Arc<Profile>,
    pub planner: Planner,
}

pub enum Planner {
    /// Follows each mission's own script.
    Script,
    Command(Command),
}

pub struct ReportFile {
    pub path: PathBuf,
    pub format: ReportFormat,
}

impl Plan {
    /// A path as a report names it, which is the same wherever the run was started.
    pub fn name_of(&self, path: &Path) -> String {
        crate::files::relative(path, self.origin.parent().unwrap_or(&self.origin))
    }
}

impl DocumentPlan {
    pub fn file(&self) -> Option<&Arc<Path>> {
        if let DocumentSource::File(path) = &self.source { Some(path) } else { None }
    }

    pub fn read(&self) -> Result<Document, ReadError> {
        match &self.source {
            DocumentSource::File(path) => Document::open(path),
            DocumentSource::Text(text) => Ok(Document::from_markdown(text.clone())?),
        }
    }
}

impl Task {
    pub fn may_edit(&self) -> bool {
        self.bot.as_ref().is_some_and(|bot| bot.profile.role.may_edit())
    }
}

impl ReportFile {
    pub(super) fn new(path: PathBuf) -> Result<Self, Problem> {
        let format = ReportFormat::of(&path).ok_or_else(|| {
            let extensions = ReportFormat::EXTENSIONS.map(|(extension, _)| format!(".{extension}"));
            Problem::new(format!(
                "the name of the report `{}` does not tell its format",
                crate::files::shown(&path)
            ))
            .help(format!("end it in one of {}", crate::names::list(extensions)))
        })?;
        Ok(Self { path, format })
    }
}
