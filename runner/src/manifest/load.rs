//! The top of a manifest.

use std::path::{Path, PathBuf};

use super::ownership::{Claim, Ownership};
use super::{Plan, ReportFile, bots, briefs, documents, missions};
use crate::files;
use crate::input::{Field, Problem, Problems, Reader, Syntax, Table};

const DEFAULT_JOBS: usize = 8;

/// What the readers of a manifest's parts share.
pub struct Loading<'a> {
    /// The manifest's folder.
    pub folder: &'a Path,
    pub paths: Ownership<'a>,
}

impl Loading<'_> {
    pub fn path(&self, field: Field<'_>) -> Option<PathBuf> {
        Some(files::normalize(&self.folder.join(field.filled()?)))
    }
}

/// Reads a manifest and all that it names but the documents. `reports` are written besides its own.
pub fn load(manifest: &Path, reports: &[PathBuf]) -> Result<Plan, Problems> {
    let name = files::shown(manifest);
    let unreadable = |cause: &dyn std::fmt::Display| {
        Problem::new(format!("cannot read the manifest `{name}`: {cause}"))
    };
    let text = files::read_text(manifest).map_err(|error| match manifest.exists() {
        true => unreadable(&error),
        false => unreadable(&error).help("name the manifest, or start one with `docmuster init`"),
    })?;
    let folder =
        manifest.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let folder = folder.canonicalize().map_err(|error| unreadable(&error))?;
    let origin = folder.join(manifest.file_name().unwrap_or_default());

    let reader = Reader::new(&name, &text, Syntax::Toml)?;
    let mut loading = Loading { folder: &folder, paths: Ownership::default() };
    loading.paths.reads(&origin, "the manifest");
    let mut plan = reader.root("manifest").table(|table| read(table, origin, &mut loading));
    let mut problems = Vec::new();
    if let Some(plan) = &mut plan {
        add_reports(plan, reports, &mut loading.paths, &mut problems);
        problems.extend(loading.paths.conflicts(&plan.documents));
    }
    match reader.finish(plan) {
        Ok(plan) if problems.is_empty() => Ok(plan),
        result => Err(Problems(
            result.err().into_iter().flat_map(|found| found.0).chain(problems).collect(),
        )),
    }
}

/// Adds the reports that the command line asks for.
pub fn add_reports(
    plan: &mut Plan,
    reports: &[PathBuf],
    paths: &mut Ownership<'_>,
    problems: &mut Vec<Problem>,
) {
    for path in reports {
        let path = files::normalize(&std::path::absolute(path).unwrap_or_default());
        match ReportFile::new(path) {
            Ok(report) if plan.reports.iter().any(|known| known.path == report.path) => {}
            Ok(report) => {
                paths.writes(Claim::new(&report.path, "a report", None));
                plan.reports.push(report);
            }
            Err(problem) => problems.push(problem),
        }
    }
}

fn read<'a>(table: &mut Table<'a>, origin: PathBuf, loading: &mut Loading<'a>) -> Option<Plan> {
    table.need("version").and_then(|version| version.number(1, 1));
    let jobs =
        table.get("jobs").and_then(|jobs| jobs.number(1, usize::MAX)).unwrap_or(DEFAULT_JOBS);
    let rules = table.get("rules").and_then(|rules| rules.list(Field::string)).unwrap_or_default();
    let report = |field: Field<'a>| {
        let report =
            ReportFile::new(loading.path(field)?).map_err(|problem| field.report(problem)).ok()?;
        loading.paths.writes(Claim::new(&report.path, "a report", Some(field)));
        Some(report)
    };
    let reports = table.get("reports").and_then(|reports| reports.list(report)).unwrap_or_default();
    let golden = table.get("golden").and_then(|field| {
        loading
            .path(field)
            .inspect(|path| loading.paths.writes(Claim::new(path, "the golden file", Some(field))))
    });

    let profiles = bots::read_profiles(table.get("profiles"), loading);
    let bots = bots::read_bots(table.get("bots"), &profiles, loading);
    let (entries, documents) = documents::read(table.get("documents"), loading);
    let briefs = briefs::read(table.get("briefs"), loading);
    let known = missions::Known { bots: &bots, documents: &entries, briefs: &briefs };
    let missions =
        table.need("missions").map(|list| missions::read(list, &known)).unwrap_or_default();
    Some(Plan { origin, jobs, rules, documents, missions, reports, golden })
}
