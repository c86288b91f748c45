//! The plan of a check: one brief, and a mission without a bot for each file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::documents::missing;
use super::load::add_reports;
use super::ownership::Ownership;
use super::{DocumentPlan, DocumentSource, MissionPlan, Plan, Task};
use crate::brief::Brief;
use crate::files::{self, Glob, Ignored};
use crate::input::{Problem, Problems};
use crate::mission::Terms;
use crate::model::Schema;

/// `paths` are files, folders or globs, and all paths start at the working directory.
pub fn plan_check(brief: &Path, paths: &[PathBuf], reports: &[PathBuf]) -> Result<Plan, Problems> {
    let here = std::env::current_dir()
        .map_err(|error| Problem::new(format!("cannot read the working directory: {error}")))?;
    let origin = files::normalize(&here.join(brief));
    let (brief, mut problems) = match Brief::load(&origin, Schema::markdown()) {
        Ok(brief) => (Some(Arc::new(brief)), Vec::new()),
        Err(problems) => (None, problems.0),
    };
    let mut by_name = BTreeMap::new();
    for path in paths {
        match expand(&here, path) {
            Ok(found) => {
                by_name.extend(found.into_iter().map(|path| (files::relative(&path, &here), path)))
            }
            Err(problem) => problems.push(problem),
        }
    }
    let terms = Terms { brief, ..Terms::default() };
    let task = Task {
        id: "check".to_owned(),
        bot: None,
        script: Default::default(),
        terms,
        expect: vec![None],
        tags: Vec::new(),
    };
    let task = Arc::new(task);
    let (documents, missions) = (by_name.into_iter().enumerate())
        .map(|(document, (name, path))| {
            let mission =
                MissionPlan { id: name.clone(), document, needs: Vec::new(), task: task.clone() };
            (
                DocumentPlan {
                    name,
                    source: DocumentSource::File(path.into()),
                    output: None,
                    from_glob: true,
                },
                mission,
            )
        })
        .unzip();

    let mut ownership = Ownership::default();
    ownership.reads(&origin, "the brief");
    let mut plan = Plan {
        origin,
        jobs: 1,
        rules: Vec::new(),
        documents,
        missions,
        reports: Vec::new(),
        golden: None,
    };
    add_reports(&mut plan, reports, &mut ownership, &mut problems);
    problems.extend(ownership.conflicts(&plan.documents));
    if problems.is_empty() { Ok(plan) } else { Err(Problems(problems)) }
}

fn expand(here: &Path, given: &Path) -> Result<Vec<PathBuf>, Problem> {
    let (path, typed) = (files::normalize(&here.join(given)), given.to_string_lossy());
    let (glob, nothing) = match path.metadata() {
        Ok(metadata) if metadata.is_dir() => {
            (Glob::folder(&path), "has no .md or .markdown file below it")
        }
        Ok(_) => return Ok(vec![path]),
        Err(_) if Glob::is_pattern(&typed) => (Glob::new(here, &typed), "matches no document"),
        Err(_) => return Err(missing(&path, &typed)),
    };
    let found = glob.and_then(|glob| glob.find(Ignored::Skip));
    match found.map_err(|error| Problem::new(format!("cannot search `{typed}`: {error}")))? {
        found if found.is_empty() => Err(Problem::new(format!("`{typed}` {nothing}"))
            .help("files that .gitignore lists are left out")),
        found => Ok(found.into_iter().map(|found| found.path).collect()),
    }
}
