//! The plan of a check: one brief, and a mission without a bot for each file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use docmuster_check::Brief;
use docmuster_document::files::{Fence, FileError, Found, Glob, Ignored};
use docmuster_document::format::{FileType, Reading, load_schema};
use docmuster_document::input::{Problem, Problems};
use docmuster_document::model::Schema;
use docmuster_document::{files, names};

use super::documents::{add_once, missing};
use super::ownership::{Claim, Ownership};
use super::{
    BaselinePlan, DocumentPlan, DocumentSource, MissionPlan, MissionSpec, Overrides, Plan,
};
use crate::mission::Terms;

/// What to check. All paths start at the working directory.
#[derive(Default)]
pub struct Check {
    pub brief: PathBuf,
    /// Files, folders or globs.
    pub paths: Vec<PathBuf>,
    pub exclude: Vec<String>,
    pub baseline: Option<PathBuf>,
    /// A custom schema for the documents.
    pub schema: Option<PathBuf>,
    /// The XML fragment of Yjs documents.
    pub fragment: Option<String>,
}

pub fn plan_check(check: &Check, overrides: &Overrides) -> Result<Plan, Problems> {
    let here = std::env::current_dir()
        .map_err(|error| Problem::new(format!("cannot read the working directory: {error}")))?;
    let mut plan = Plan::new(files::resolve(&here, &check.brief), here);
    plan.fence = fence_for(&plan.folder, check, overrides)?;
    let (mut problems, mut ownership) = (Vec::new(), Ownership::default());
    let schema = check.schema.as_ref().map(|path| files::resolve(&plan.folder, path));
    schema.iter().for_each(|path| ownership.reads(path, "the schema"));
    let reading = Reading {
        schema: schema.as_deref().map(|path| load_schema(path, &plan.inputs)).transpose()?,
        fragment: check.fragment.as_deref().map(Into::into),
    };

    let reports: Vec<PathBuf> =
        overrides.reports.iter().map(|path| files::resolve(&plan.folder, path)).collect();
    let mut found = Vec::new();
    for path in &check.paths {
        match expand(&plan, path, &check.exclude, &reports) {
            Ok(Found { matches, unread }) => {
                found.extend(matches.into_iter().map(|path| (plan.name_of(&path), path)));
                plan.unread.extend(unread);
            }
            Err(problem) => problems.push(problem),
        }
    }
    found.sort();
    found.dedup();
    if found.is_empty() && problems.is_empty() {
        problems.push(Problem::new(format!(
            "no file is left after excluding {}",
            names::list(&check.exclude)
        )));
    }
    plan.is_partial_set = check.paths.iter().all(|path| path.is_file());
    // A hook names a few files, which need not include those that its `--exclude` is for.
    if !plan.is_partial_set && problems.is_empty() {
        problems.extend(idle_excludes(&plan.folder, check, &reports).into_iter().map(|pattern| {
            Problem::new(format!("`--exclude {pattern}` matches no document"))
                .help("correct it or remove it")
        }));
    }
    let mut schemas = Vec::new();
    found
        .iter()
        .filter_map(|(_, path)| FileType::of(path))
        .for_each(|file_type| add_once(&mut schemas, reading.schema_for(file_type)));
    schemas.extend(schemas.is_empty().then(|| reading.schema_for(FileType::Markdown)));
    let brief = load_brief(&plan.origin, &schemas)
        .map_err(|found| drop(problems.splice(..0, found.0)))
        .ok();
    brief
        .iter()
        .flat_map(|brief| brief.files())
        .for_each(|file| ownership.reads(file, "part of the brief"));
    let spec = Arc::new(MissionSpec::verifying("check", Terms { brief, ..Terms::default() }));
    for (document, (name, path)) in found.into_iter().enumerate() {
        plan.missions.push(MissionPlan {
            id: name.clone(),
            document,
            needs: Vec::new(),
            spec: spec.clone(),
        });
        plan.documents.push(DocumentPlan {
            id: String::new(),
            fork_of: None,
            name,
            source: DocumentSource::File(path),
            reading: reading.clone(),
            output: None,
            in_place: false,
            from_glob: true,
        });
    }

    if let Some(path) = check.baseline.as_ref().map(|path| files::resolve(&plan.folder, path)) {
        ownership.writes(Claim::new(&path, "the baseline", None));
        match BaselinePlan::load(path, overrides.update_baseline, &plan.inputs) {
            Ok(baseline) => plan.baseline = Some(BaselinePlan { by_file: true, ..baseline }),
            Err(problem) => problems.push(problem),
        }
    }
    problems.extend(overrides.finish(&mut plan, ownership));
    if problems.is_empty() { Ok(plan) } else { Err(Problems(problems)) }
}

/// The command line is trusted, but any name on it may be a link that a pull request has made.
fn fence_for(here: &Path, check: &Check, overrides: &Overrides) -> Result<Fence, Problems> {
    let own = [&check.brief].into_iter().chain(&check.schema).chain(&check.baseline);
    let own: Vec<PathBuf> =
        own.chain(&overrides.reports).map(|path| files::resolve(here, path)).collect();
    let sets = check.paths.iter().map(|path| files::resolve(here, path));
    let fence = Fence::around_all([here.to_owned()].into_iter().chain(sets).chain(own.clone()));
    own.iter().try_for_each(|path| admit(&fence, path))?;
    Ok(fence)
}

fn admit(fence: &Fence, path: &Path) -> Result<(), Problem> {
    if fence.for_named(path).allows(path) {
        return Ok(());
    }
    let message = format!("cannot use `{}`: {}", files::shown(path), FileError::Outside);
    Err(Problem::new(message).help("if the link is your own, name what it leads to"))
}

/// Holds the brief against each of the schemas, of which there is at least one.
fn load_brief(path: &Path, schemas: &[&Arc<Schema>]) -> Result<Arc<Brief>, Problems> {
    schemas[1..]
        .iter()
        .try_for_each(|schema| Brief::load(path, schema, &Default::default()).map(drop))?;
    let brief = Brief::load(path, schemas[0], &Default::default())?;
    if brief.needs_a_bot() {
        let problem = Problem::new(format!(
            "the brief `{}` has an `unchanged` requirement",
            files::shown(path)
        ));
        return Err(problem.help("it compares a document before and after a bot, so it needs a mission in a manifest").into());
    }
    Ok(Arc::new(brief))
}

/// The files that one argument stands for. It may be left with none only by `exclude`.
fn expand(
    plan: &Plan,
    given: &Path,
    exclude: &[String],
    reports: &[PathBuf],
) -> Result<Found, Problem> {
    let here = &*plan.folder;
    let (path, typed) = (files::resolve(here, given), given.to_string_lossy());
    let cannot_search = |error| Problem::new(format!("cannot search `{typed}`: {error}"));
    let only = |matches| Found { matches, unread: Vec::new() };
    let is_file = path.symlink_metadata().is_ok() && !path.is_dir();
    let (glob, nothing) = match () {
        () if is_file && exclude.is_empty() => return Ok(only(vec![path])),
        () if is_file => (Glob::folder(path.parent().unwrap_or(here)), ""),
        () if path.is_dir() => (Glob::folder(&path), "has no .md or .markdown file below it"),
        () if Glob::is_pattern(&typed) => (Glob::new(here, &typed), "matches no document"),
        () => return Err(missing(&path, &typed)),
    };
    let whole = glob.map_err(cannot_search)?;
    let mut glob = whole.clone();
    for pattern in exclude {
        glob.exclude(here, pattern)
            .map_err(|error| Problem::new(format!("invalid `--exclude`: {error}")))?;
    }
    if is_file {
        return Ok(only(if glob.excludes(&path, false) { Vec::new() } else { vec![path] }));
    }
    admit(&plan.fence, glob.base())?;
    // One that exists is among the documents, where it is refused too.
    let is_next_input =
        |report: &&PathBuf| !report.exists() && glob.matches(report) && !files::is_ignored(report);
    if let Some(report) = reports.iter().find(is_next_input) {
        let problem = Problem::new(format!(
            "`{}` is written as a report, but would be an input next time, since `{typed}` matches it",
            files::shown(report)
        ));
        return Err(problem.help("write it somewhere else, or leave it out with `--exclude`"));
    }
    let found = glob.search(Ignored::Skip).map_err(cannot_search)?;
    if found.matches.is_empty() && whole.find(Ignored::Skip).map_err(cannot_search)?.is_empty() {
        return Err(Problem::new(format!("`{typed}` {nothing}"))
            .help("files that .gitignore lists are left out, unless git tracks them"));
    }
    Ok(found)
}

/// The patterns that match nothing, not even a report or a file that git ignores.
fn idle_excludes<'a>(here: &Path, check: &'a Check, reports: &[PathBuf]) -> Vec<&'a String> {
    let mut idle: Vec<&String> =
        check.exclude.iter().filter(|pattern| !here.join(pattern).exists()).collect();
    // Ignored folders can be huge, so they are searched last.
    for ignored in [Ignored::Skip, Ignored::Keep] {
        for given in &check.paths {
            if idle.is_empty() {
                return idle;
            }
            let path = files::resolve(here, given);
            let glob = match () {
                () if path.is_dir() => Glob::folder(&path),
                () if path.exists() => Glob::folder(path.parent().unwrap_or(here)),
                () => Glob::new(here, &given.to_string_lossy()),
            };
            let Ok(glob) = glob else { continue };
            let paths = match () {
                () if path.is_file() => vec![path],
                () => match glob.search(ignored) {
                    Ok(found) => [found.matches, found.unread].concat(),
                    // A folder that cannot be searched may be just what is excluded.
                    Err(_) => return Vec::new(),
                },
            };
            idle.retain(|pattern| {
                let mut glob = glob.clone();
                glob.exclude(here, pattern).is_ok()
                    && !paths.iter().chain(reports).any(|path| glob.excludes(path, false))
            });
        }
    }
    idle
}
