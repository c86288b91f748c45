//! What a shard's report says of itself, and joining the reports of all shards.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use docmuster_document::input::{Problem, Problems};
use docmuster_document::{files, names};
use serde::{Deserialize, Serialize};

use super::golden::Difference;
use super::json::VERSION;
use super::{BaselineUse, Golden, GoldenState, PassedOver, Report};
use crate::manifest::{Plan, Selection, Shard};
use crate::protocol::{Entry, ReportedScenario, ScenarioEntry};

/// All that it takes to give the report that an unsharded run would.
#[derive(Debug, Serialize, Deserialize)]
pub struct ShardNote {
    #[serde(flatten)]
    pub shard: Shard,
    /// The places of its entries in the plan.
    missions: Vec<usize>,
    scenarios: Vec<usize>,
    /// The manifest's, from the top of the git work tree. Names start there.
    folder: String,
    unseen_keys: BTreeSet<String>,
    golden: Option<String>,
    /// The entries of the golden file that the manifest has no mission for.
    pub(super) only_in_golden: Vec<String>,
    baseline: Option<String>,
    baselined: usize,
    #[serde(default)]
    passed_over: PassedOver,
}

#[derive(Deserialize)]
struct Part {
    missions: Vec<Entry>,
    scenarios: Vec<ReportedScenario>,
    #[serde(default)]
    problems: Vec<String>,
    baseline: Option<BaselineUse>,
    #[serde(default)]
    interrupted: bool,
    golden: Option<GoldenState>,
    shard: ShardNote,
}

fn top(folder: &Path) -> PathBuf {
    files::work_tree(folder)
        .map_or_else(|| std::env::current_dir().unwrap_or_default(), Path::to_owned)
}

impl Report {
    /// Once the baseline is settled, and before the golden file is.
    pub fn note_shard(&mut self, plan: &Plan, selection: &Selection) {
        self.shard = selection.shard.clone().map(|shard| ShardNote {
            shard,
            missions: selection.missions.clone(),
            scenarios: selection.scenarios.clone(),
            folder: files::relative(&plan.folder, &top(&plan.folder)),
            unseen_keys: self.unseen_keys(plan),
            golden: plan.golden.as_ref().map(|path| plan.name_of(path)),
            only_in_golden: Vec::new(),
            baseline: self.baseline.as_ref().map(|baseline| plan.name_of(&baseline.path)),
            baselined: self.baseline.as_ref().map_or(0, |baseline| baseline.known),
            passed_over: self.passed_over.clone(),
        });
    }
}

fn read(path: &Path) -> Result<Part, Problem> {
    let unusable = |cause: &dyn std::fmt::Display| {
        Problem::new(format!("cannot merge `{}`: {cause}", path.display()))
    };
    let text = files::read_text(path).map_err(|error| unusable(&error))?;
    let json: serde_json::Value =
        serde_json::from_str(files::without_bom(&text)).map_err(|error| unusable(&error))?;
    if json["version"] != VERSION || json.get("shard").is_none() {
        return Err(unusable(&"it is not the report of a shard")
            .help("write one with `run --shard 1/3 --report part-1.json`"));
    }
    match serde_json::from_value::<Part>(json).map_err(|error| unusable(&error))? {
        part if part.interrupted => {
            Err(unusable(&"its run was interrupted").help("`docmuster resume` finishes it"))
        }
        part if (part.missions.len(), part.scenarios.len())
            != (part.shard.missions.len(), part.shard.scenarios.len()) =>
        {
            Err(unusable(&"it lacks some of its shard's entries"))
        }
        part => Ok(part),
    }
}

/// Each shard of one plan has to be there exactly once.
fn check(parts: &[(&PathBuf, Part)]) -> Result<(), Problems> {
    let Some((first_path, first)) = parts.first() else {
        return Err(Problem::new("there is no report to merge").into());
    };
    let (mut problems, mut seen, Shard { number, plan, contents, .. }) =
        (Vec::new(), HashMap::new(), &first.shard.shard);
    for (path, Part { shard: ShardNote { shard, .. }, .. }) in parts {
        let both = |other: &Path| format!("`{}` and `{}`", other.display(), path.display());
        if (shard.plan, shard.number.count) != (*plan, number.count) {
            let problem =
                Problem::new(format!("{} are shards of different plans", both(first_path)));
            problems.push(problem.help(
                "run all shards on the same files, with the same selection, `--var`s and count",
            ));
        } else if shard.contents != *contents {
            let problem = Problem::new(format!(
                "{} ran on documents with different contents",
                both(first_path)
            ));
            problems
                .push(problem.help("run all shards on one commit, and change no file in between"));
        } else if let Some(other) = seen.insert(shard.number.index, path) {
            problems.push(Problem::new(format!(
                "{} are both shard {}",
                both(other),
                shard.number.index
            )));
        }
    }
    let missing: Vec<String> = (1..=number.count)
        .filter(|index| !seen.contains_key(index))
        .take(20)
        .map(|index| format!("{index}/{}", number.count))
        .collect();
    if !missing.is_empty() && problems.is_empty() {
        problems.push(
            Problem::new(format!("there is no report of shard {}", names::list(missing)))
                .help("name the reports of all shards"),
        );
    }
    if problems.is_empty() { Ok(()) } else { Err(Problems(problems)) }
}

/// The report that one unsharded run would have given, and whether that was all of the manifest.
pub fn merge(paths: &[PathBuf]) -> Result<(Report, bool), Problems> {
    let (parts, problems): (Vec<_>, Vec<_>) =
        paths.iter().map(|path| read(path).map(|part| (path, part))).partition(Result::is_ok);
    if !problems.is_empty() {
        return Err(Problems(problems.into_iter().filter_map(Result::err).collect()));
    }
    let parts: Vec<(&PathBuf, Part)> = parts.into_iter().flatten().collect();
    check(&parts)?;
    let mut parts: Vec<Part> = parts.into_iter().map(|(_, part)| part).collect();
    parts.sort_by_key(|part| part.shard.shard.number.index);
    let here = std::env::current_dir().unwrap_or_default();
    let folder = files::resolve(&top(&here), parts[0].shard.folder.as_ref());
    let (mut missions, mut scenarios, mut report) =
        (Vec::new(), Vec::new(), Report { folder, ..Report::default() });
    for part in &mut parts {
        missions.extend(part.shard.missions.iter().copied().zip(part.missions.drain(..)));
        scenarios.extend(
            part.shard
                .scenarios
                .iter()
                .copied()
                .zip(part.scenarios.drain(..).map(ScenarioEntry::from)),
        );
        report.problems.append(&mut part.problems);
        report.passed_over.add_shard(&part.shard.passed_over);
    }
    missions.sort_by_key(|&(place, _)| place);
    scenarios.sort_by_key(|&(place, _)| place);
    report.problems.sort();
    let located = |(_, entry): (_, Entry)| {
        Arc::new(Entry { is_file: report.folder.join(&entry.document).is_file(), ..entry })
    };
    report.missions = missions.into_iter().map(located).collect();
    report.scenarios = scenarios.into_iter().map(|(_, scenario)| scenario).collect();
    let is_whole = parts[0].shard.shard.of_whole;
    if is_whole {
        let everywhere =
            |key: &&String| parts.iter().all(|part| part.shard.unseen_keys.contains(*key));
        report.failures = report
            .empty_passes(&parts[0].shard.unseen_keys.iter().filter(everywhere).cloned().collect());
    }
    (report.baseline, report.golden) =
        (merged_baseline(&mut parts, &report), merged_golden(&mut parts, &report));
    Ok((report, is_whole))
}

fn merged_baseline(parts: &mut [Part], report: &Report) -> Option<BaselineUse> {
    let path = files::joined(&report.folder, parts[0].shard.baseline.as_ref()?);
    let mut stale: Vec<_> =
        parts.iter_mut().filter_map(|part| part.baseline.take()).flat_map(|it| it.stale).collect();
    stale.sort_by(|a, b| a.mission.cmp(&b.mission));
    Some(BaselineUse {
        path,
        written: false,
        known: parts.iter().map(|part| part.shard.baselined).sum(),
        stale,
    })
}

fn merged_golden(parts: &mut [Part], report: &Report) -> Option<Golden> {
    let (path, mut differences) =
        (files::joined(&report.folder, parts[0].shard.golden.as_ref()?), Vec::new());
    for state in parts.iter_mut().filter_map(|part| part.golden.take()) {
        match state {
            GoldenState::Differs { differences: own } => differences.extend(own),
            state => return Some(Golden { path, state, accept: None }),
        }
    }
    let places: HashMap<&str, usize> = report.entries().map(|entry| &*entry.id).zip(0..).collect();
    differences.sort_by_key(|difference| places.get(difference.mission()).copied());
    differences.extend(
        parts[0].shard.only_in_golden.drain(..).map(|mission| Difference::Removed { mission }),
    );
    let state = if differences.is_empty() {
        GoldenState::Matches
    } else {
        GoldenState::Differs { differences }
    };
    Some(Golden { path, state, accept: None })
}
