//! Choosing some of a plan's missions.

use std::collections::{BTreeSet, HashSet};

use globset::GlobBuilder;

use super::{MissionPlan, Plan};
use crate::input::{Problem, Problems};
use crate::names;

/// The missions to run, as indexes into the plan, in order.
#[derive(Clone, Debug)]
pub struct Selection {
    pub missions: Vec<usize>,
    /// Nothing was filtered.
    pub is_whole: bool,
}

impl Selection {
    pub fn whole(plan: &Plan) -> Self {
        Self { missions: (0..plan.missions.len()).collect(), is_whole: true }
    }

    pub fn has(&self, mission: usize) -> bool {
        self.missions.binary_search(&mission).is_ok()
    }

    /// The missions that match one of the `filters` and have one of the `tags`, where any are
    /// given, and the earlier missions that they depend on.
    pub fn new(plan: &Plan, filters: &[String], tags: &[String]) -> Result<Self, Problems> {
        if filters.is_empty() && tags.is_empty() {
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
        add_dependencies(plan, &mut chosen);
        Ok(Self {
            missions: (0..chosen.len()).filter(|&index| chosen[index]).collect(),
            is_whole: false,
        })
    }
}

type Matcher = fn(&Plan, &str) -> Result<Vec<bool>, Problem>;

fn matching_any(
    plan: &Plan,
    wanted: &[String],
    problems: &mut Vec<Problem>,
    matcher: Matcher,
) -> Vec<bool> {
    let mut any = vec![wanted.is_empty(); plan.missions.len()];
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
    let matches: Vec<bool> =
        plan.missions.iter().map(|mission| fits(&mission.id) || fits(&mission.task.id)).collect();
    if matches.contains(&true) {
        return Ok(matches);
    }
    let ids: BTreeSet<&str> = plan.missions.iter().map(|mission| &*mission.task.id).collect();
    let help = glob.map_or_else(|error| error.to_string(), |_| names::suggest(filter, ids));
    Err(Problem::new(format!("the filter `{filter}` matches no mission")).help(help))
}

fn by_tag(plan: &Plan, tag: &str) -> Result<Vec<bool>, Problem> {
    let has_tag = |mission: &MissionPlan| mission.task.tags.iter().any(|own| own == tag);
    if plan.missions.iter().any(has_tag) {
        return Ok(plan.missions.iter().map(has_tag).collect());
    }
    let tags: BTreeSet<&str> =
        plan.missions.iter().flat_map(|mission| &mission.task.tags).map(String::as_str).collect();
    Err(Problem::new(format!("no mission has the tag `{tag}`")).help(names::suggest(tag, tags)))
}

/// A mission depends on those that it needs, and on the earlier writers of its document.
fn add_dependencies(plan: &Plan, chosen: &mut [bool]) {
    let mut in_use = vec![false; plan.documents.len()];
    let mut needed = HashSet::new();
    for (index, mission) in plan.missions.iter().enumerate().rev() {
        chosen[index] |= in_use[mission.document] && mission.task.may_edit();
        if chosen[index] {
            in_use[mission.document] = true;
            for range in mission.needs.iter().filter(|&range| needed.insert(range)) {
                chosen[range.clone()].fill(true);
            }
        }
    }
}
