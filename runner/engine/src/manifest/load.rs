//! The top of a manifest.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use docmuster_document::input::{Field, Inputs, Problem, Problems, Reader, Syntax, Table, Value};
use docmuster_document::{files, names};

use super::model_keys::secrets_of;
use super::ownership::{Claim, Ownership};
use super::remote::Remotes;
use super::{
    BaselinePlan, Budget, GlobPlan, Overrides, Plan, ReportFile, bots, briefs, documents, missions,
    scenarios,
};
use crate::protocol::ReportFormat;

const MANIFEST: &str = "manifest";

/// What the readers of a manifest's parts share.
pub(super) struct Loading<'a> {
    /// The manifest's folder.
    pub folder: &'a Path,
    pub paths: Ownership<'a>,
    pub remotes: Remotes<'a>,
    pub unread: BTreeSet<PathBuf>,
    pub globs: Vec<GlobPlan>,
    pub overrides: &'a Overrides,
}

impl Loading<'_> {
    pub(super) fn path(&self, field: Field<'_>) -> Option<PathBuf> {
        Some(files::resolve(self.folder, field.filled()?.as_ref()))
    }
}

/// Reads a manifest and all that it names but the documents.
pub fn load(manifest: &Path, overrides: &Overrides) -> Result<Plan, Problems> {
    let text = files::read_text(manifest).map_err(|error| match manifest.exists() {
        true => unreadable(manifest, &error),
        false => unreadable(manifest, &error)
            .help("name the manifest, or start one with `docmuster init`"),
    })?;
    load_text(manifest, text, overrides)
}

/// Reads `text` as if it were the file `manifest`, whose folder exists.
pub fn load_text(manifest: &Path, text: String, overrides: &Overrides) -> Result<Plan, Problems> {
    let folder = folder_of(manifest).map_err(|error| unreadable(manifest, &error))?;
    let inputs = Inputs::remembering(&folder, None);
    inputs.recall(MANIFEST, || Ok::<_, Problem>(text))?;
    load_from(&folder.join(manifest.file_name().unwrap_or_default()), inputs, overrides)
}

/// The reports that a run of the manifest would write, found without loading the rest of it.
pub fn reports_of(manifest: &Path, overrides: &Overrides) -> Vec<ReportFile> {
    let text = files::read_text(manifest).unwrap_or_default();
    let text = files::without_bom(&text);
    // The keys that are wanted stand before the first table, so a slip further down does not hide them.
    let top = text.split("\n[").next().unwrap_or(text);
    let root = Syntax::Toml.parse(text).or_else(|_| Syntax::Toml.parse(top)).ok();
    let folder = folder_of(manifest).unwrap_or_default();
    let path_of = |value: &Value| Some(files::resolve(&folder, value.text()?.as_ref()));
    let key = |name| root.as_ref()?.get(name);
    let declared = key("reports").filter(|_| !overrides.has_own_reports_only).map(Value::items);
    let declared = declared.unwrap_or_default().iter().filter_map(path_of);
    let paths = declared.chain(overrides.reports.iter().flat_map(std::path::absolute));
    // A golden file looks like a report, and naming it as one is a mistake.
    let mut real = files::RealPaths::default();
    let golden = key("golden").and_then(path_of).map(|path| real.of(&path));
    paths
        .filter(|path| Some(real.of(path)) != golden)
        .flat_map(ReportFile::new)
        .filter(|report| root.is_some() || report.format != ReportFormat::Json)
        .filter(|report| report.check_replaceable().is_ok())
        .collect()
}

fn folder_of(manifest: &Path) -> std::io::Result<PathBuf> {
    let folder = manifest.parent().filter(|folder| !folder.as_os_str().is_empty());
    folder.unwrap_or(Path::new(".")).canonicalize()
}

fn unreadable(manifest: &Path, cause: &dyn std::fmt::Display) -> Problem {
    Problem::new(format!("cannot read the manifest `{}`: {cause}", files::shown(manifest)))
}

/// `inputs` has the manifest's text.
pub(super) fn load_from(
    origin: &Path,
    inputs: Inputs,
    overrides: &Overrides,
) -> Result<Plan, Problems> {
    let text: String = inputs.recall(MANIFEST, || Err(unreadable(origin, &"it was not kept")))?;
    let reader = Reader::new(&files::shown(origin), &text, Syntax::Toml)?.with_inputs(&inputs);
    let folder = origin.parent().unwrap_or(origin);
    let mut loading = Loading {
        folder,
        paths: Ownership::default(),
        remotes: Remotes::default(),
        unread: BTreeSet::new(),
        globs: Vec::new(),
        overrides,
    };
    loading.paths.reads(origin, "the manifest");
    let defaults = Plan { inputs, ..Plan::new(origin.to_owned(), folder.to_owned()) };
    let mut plan = reader.root("manifest").table(|table| read(table, defaults, &mut loading));
    let problems =
        plan.as_mut().map(|plan| overrides.finish(plan, loading.paths)).unwrap_or_default();
    match reader.finish(plan) {
        Ok(plan) if problems.is_empty() => Ok(plan),
        result => Err(Problems(
            result.err().into_iter().flat_map(|found| found.0).chain(problems).collect(),
        )),
    }
}

fn read<'a>(table: &mut Table<'a>, defaults: Plan, loading: &mut Loading<'a>) -> Option<Plan> {
    table.need("version").and_then(|version| version.number(1, 1));
    let jobs =
        table.get("jobs").and_then(|jobs| jobs.number(1, usize::MAX)).unwrap_or(defaults.jobs);
    let rules = table.get("rules").and_then(|rules| rules.list(Field::string)).unwrap_or_default();
    let budget = table.get("budget").and_then(|field| field.table(read_budget)).unwrap_or_default();
    let vars = read_vars(table.get("vars"), &loading.overrides.vars);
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

    let baseline = table.get("baseline").and_then(|field| {
        let path = loading.path(field)?;
        loading.paths.writes(Claim::new(&path, "the baseline", Some(field)));
        field.adopt(
            BaselinePlan::load(path, loading.overrides.update_baseline, field.inputs())
                .map_err(Into::into),
        )
    });

    let profiles = bots::read_profiles(table.get("profiles"), loading);
    let secrets = secrets_of(table);
    let keys = secrets.unmistakable();
    let bots = bots::read_bots(secrets, table.get("bots"), &profiles, loading);
    let (entries, mut documents) = documents::read(table.get("documents"), loading);
    let races = table.get("scenarios");
    let needs_missions = !loading.overrides.needs_no_missions;
    let list = if races.is_some() || !needs_missions {
        table.get("missions")
    } else {
        table.need("missions")
    };
    let briefs = briefs::read(table.get("briefs"), list, races, &entries, loading);
    let known =
        missions::Known { bots: &bots, documents: &entries, plans: &documents, briefs: &briefs };
    let missions::Missions { planned: missions, raced, forks, .. } =
        missions::read(list, &known, &scenarios::raced_missions(races));
    let scenarios = scenarios::read(races, &raced, &known, loading);
    documents.extend(forks);
    loading.remotes.check_writers(&documents, &missions);
    let is_empty = |list: &Field<'_>| list.is_list() && list.value().items().is_empty();
    if let Some(list) =
        list.or(races).filter(|_| needs_missions && list.iter().chain(&races).all(is_empty))
    {
        list.reject::<()>("the manifest has no missions", "add one under `[[missions]]`");
    }
    Some(Plan {
        unread: std::mem::take(&mut loading.unread),
        globs: std::mem::take(&mut loading.globs),
        jobs,
        rules,
        vars,
        budget,
        keys,
        profiles: profiles.into_entries().map(|(_, profile)| profile).collect(),
        bots: bots.into_entries().map(|(_, bot)| bot).collect(),
        briefs: briefs.into_entries().collect(),
        documents,
        missions,
        scenarios,
        reports,
        golden,
        baseline,
        ..defaults
    })
}

/// A manifest that declares variables takes no others, since a slip would leave the default in use.
fn read_vars(
    field: Option<Field<'_>>,
    given: &BTreeMap<String, String>,
) -> BTreeMap<String, String> {
    let var = |name: &str, value: Field<'_>| Some((name.to_owned(), value.text_or_number()?));
    let mut vars = BTreeMap::new();
    if let Some((field, declared)) = field.and_then(|field| Some((field, field.pairs(var)?))) {
        vars.extend(declared);
        for name in given.keys().filter(|&name| !vars.contains_key(name)) {
            let help = names::suggest(name, vars.keys().map(String::as_str));
            field.reject::<()>(format!("`--var {name}` is not among the manifest's `vars`"), help);
        }
    }
    vars.extend(given.clone());
    vars
}

fn read_budget(table: &mut Table<'_>) -> Option<Budget> {
    let [calls, tokens] = ["calls", "tokens"]
        .map(|key| table.get(key).and_then(Field::count).map(|most| most as u64));
    Some(Budget { calls, tokens })
}
