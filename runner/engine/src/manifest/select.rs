//! Choosing some of a plan's missions.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use docmuster_document::input::{Problem, Problems};
use docmuster_document::names;
use globset::GlobBuilder;
use serde::{Deserialize, Serialize};

use super::{MissionSpec, Plan};
use crate::protocol::{Entry, Outcome, Status};
use crate::store::{Store, StoreError};

/// The missions and scenarios to run, as indexes into the plan, in order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Selection {
    pub missions: Vec<usize>,
    pub scenarios: Vec<usize>,
    /// Nothing was filtered.
    pub is_whole: bool,
    pub shard: Option<super::Shard>,
    /// The needed missions that do not run again, since their edits are in place already.
    pub settled: BTreeMap<usize, Arc<Entry>>,
    /// The selected missions whose edits are in place already, and of which only the verdict failed.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub only_verified: BTreeSet<usize>,
}

/// How each mission fared when it last ran.
pub struct LastResults {
    has_failed: Vec<bool>,
    /// Those that completed on a document that is no copy, and have not been undone.
    standing: BTreeMap<usize, Arc<Entry>>,
}

impl LastResults {
    pub fn of(plan: &Plan, store: Option<&Store>) -> Result<Self, StoreError> {
        let mut results =
            Self { has_failed: vec![false; candidates(plan).count()], standing: BTreeMap::new() };
        let Some(store) = store else { return Ok(results) };
        let records =
            store.newest_records(&plan.origin, candidates(plan).map(|it| it.id).collect())?;
        for (index, candidate) in candidates(plan).enumerate() {
            let Some(record) = records.get(candidate.id) else { continue };
            results.has_failed[index] = record.outcome != Some(Outcome::Passed);
            if !record.is_on_a_copy() && record.undone.is_none() {
                let stands = |entry: &Arc<Entry>| {
                    entry.status == Status::Completed
                        && (!results.has_failed[index] || entry.is_overturned())
                };
                let entry = store.entry(record.id)?.filter(stands);
                results.standing.extend(entry.map(|entry| (index, entry)));
            }
        }
        Ok(results)
    }
}

impl Selection {
    pub fn whole(plan: &Plan) -> Self {
        Self {
            missions: (0..plan.missions.len()).collect(),
            scenarios: (0..plan.scenarios.len()).collect(),
            is_whole: true,
            ..Self::default()
        }
    }

    pub fn count(&self) -> usize {
        self.missions.len() + self.scenarios.len()
    }

    pub fn has(&self, mission: usize) -> bool {
        self.missions.binary_search(&mission).is_ok()
    }

    /// For each document, the selected missions on it, in order.
    pub fn by_document(&self, plan: &Plan) -> Vec<Vec<usize>> {
        let mut missions = vec![Vec::new(); plan.documents.len()];
        for &index in &self.missions {
            missions[plan.missions[index].document].push(index);
        }
        missions
    }

    /// The missions that match one of the `filters` and have one of the `tags`, where any are
    /// given, and the earlier missions that they depend on. With `last`, only those that did not pass.
    pub fn new(
        plan: &Plan,
        filters: &[String],
        tags: &[String],
        last: Option<LastResults>,
    ) -> Result<Self, Problems> {
        if filters.is_empty() && tags.is_empty() && last.is_none() {
            return Ok(Self::whole(plan));
        }
        let mut problems = Vec::new();
        let by_id = matching_any(plan, filters, &mut problems, by_filter);
        let by_tag = matching_any(plan, tags, &mut problems, by_tag);
        let mut chosen: Vec<bool> = by_id.iter().zip(by_tag).map(|(&id, tag)| id && tag).collect();
        if problems.is_empty() && !chosen.contains(&true) {
            let (filters, tags) = (names::list(filters), names::list(tags));
            problems.push(Problem::new(format!(
                "no mission both matches {filters} and has the tag {tags}"
            )));
        }
        if !problems.is_empty() {
            return Err(Problems(problems));
        }
        let mut settled = BTreeMap::new();
        if let Some(LastResults { has_failed, standing }) = last {
            chosen
                .iter_mut()
                .zip(has_failed)
                .for_each(|(chosen, has_failed)| *chosen &= has_failed);
            settled = standing;
        }
        if !chosen.contains(&true) {
            let problem = Problem::new("no selected mission failed when it last ran");
            return Err(problem
                .help("leave out `--failed`; `docmuster list` shows the records")
                .into());
        }
        let is_overturned =
            |(&index, entry): (&usize, &Arc<Entry>)| entry.is_overturned().then_some(index);
        let only_verified: BTreeSet<usize> = settled.iter().filter_map(is_overturned).collect();
        settled.retain(|index, _| !only_verified.contains(index));
        let needed = add_dependencies(plan, &mut chosen, &settled);
        settled.retain(|index, _| needed.contains(index));
        let among = |chosen: &[bool]| (0..chosen.len()).filter(|&index| chosen[index]).collect();
        let (missions, scenarios) = chosen.split_at(plan.missions.len());
        Ok(Self {
            missions: among(missions),
            scenarios: among(scenarios),
            is_whole: false,
            shard: None,
            settled,
            only_verified,
        })
    }
}

/// A mission or a scenario. A scenario is also chosen by way of its missions.
struct Candidate<'a> {
    id: &'a str,
    specs: Vec<&'a MissionSpec>,
    tags: &'a [String],
}

impl Candidate<'_> {
    fn tags(&self) -> impl Iterator<Item = &str> {
        self.specs.iter().flat_map(|spec| &spec.tags).chain(self.tags).map(String::as_str)
    }
}

fn candidates(plan: &Plan) -> impl Iterator<Item = Candidate<'_>> {
    let missions =
        plan.missions.iter().map(|it| Candidate { id: &it.id, specs: vec![&it.spec], tags: &[] });
    missions.chain(plan.scenarios.iter().map(|scenario| Candidate {
        id: &scenario.id,
        specs: scenario.missions.iter().map(|mission| &*mission.spec).collect(),
        tags: &scenario.tags,
    }))
}

type Matcher = fn(&Plan, &str) -> Result<Vec<bool>, Problem>;

fn matching_any(
    plan: &Plan,
    wanted: &[String],
    problems: &mut Vec<Problem>,
    matcher: Matcher,
) -> Vec<bool> {
    let mut any = vec![wanted.is_empty(); plan.missions.len() + plan.scenarios.len()];
    for each in wanted {
        match matcher(plan, each) {
            Ok(matches) => any.iter_mut().zip(matches).for_each(|(any, matches)| *any |= matches),
            Err(problem) => problems.push(problem),
        }
    }
    any
}

fn by_filter(plan: &Plan, filter: &str) -> Result<Vec<bool>, Problem> {
    let glob = GlobBuilder::new(filter).build().map(|glob| glob.compile_matcher());
    // An id may itself look like a glob, as `check:[draft].md` does.
    let fits = |id: &str| id == filter || glob.as_ref().is_ok_and(|glob| glob.is_match(id));
    let matches: Vec<bool> = candidates(plan)
        .map(|it| fits(it.id) || it.specs.iter().any(|spec| fits(&spec.id)))
        .collect();
    if matches.contains(&true) {
        return Ok(matches);
    }
    let ids: BTreeSet<&str> = plan
        .missions
        .iter()
        .map(|it| &*it.spec.id)
        .chain(plan.scenarios.iter().map(|it| &*it.id))
        .collect();
    let help = glob.map_or_else(|error| error.to_string(), |_| names::suggest(filter, ids));
    Err(Problem::new(format!("the filter `{filter}` matches no mission or scenario")).help(help))
}

fn by_tag(plan: &Plan, tag: &str) -> Result<Vec<bool>, Problem> {
    let all: Vec<Candidate<'_>> = candidates(plan).collect();
    let tags: BTreeSet<&str> = all.iter().flat_map(Candidate::tags).collect();
    if tags.contains(tag) {
        return Ok(all.iter().map(|it| it.tags().any(|own| own == tag)).collect());
    }
    Err(Problem::new(format!("no mission or scenario has the tag `{tag}`"))
        .help(names::suggest(tag, tags)))
}

/// A mission depends on those that it needs, and on the earlier writers of the copies that it uses. Gives those of
/// the `settled` missions that are needed.
fn add_dependencies(
    plan: &Plan,
    chosen: &mut [bool],
    settled: &BTreeMap<usize, Arc<Entry>>,
) -> HashSet<usize> {
    let mut in_use = vec![false; plan.documents.len()];
    let (mut ranges, mut needed) = (HashSet::new(), HashSet::new());
    for (index, mission) in plan.missions.iter().enumerate().rev() {
        chosen[index] |= in_use[mission.document] && mission.spec.may_edit();
        if chosen[index] {
            for document in mission.reads(plan).chain([mission.document]) {
                in_use[document] = plan.documents[document].is_copy();
            }
            for need in
                mission.needs.iter().filter(|&range| ranges.insert(range)).cloned().flatten()
            {
                chosen[need] |= !settled.contains_key(&need);
                needed.insert(need);
            }
        }
    }
    needed
}
