//! Splitting a selection among machines.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::str::FromStr;

use docmuster_document::files::RealPaths;
use docmuster_document::model::Digest;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Plan, Selection};

/// One of several, counting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShardNumber {
    pub index: usize,
    pub count: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shard {
    #[serde(flatten)]
    pub number: ShardNumber,
    /// Of all that the shards have to agree on: the manifest, the files that it names, and the selection.
    pub plan: Digest,
    /// Of the documents and sidecars, but for those that the run writes.
    pub contents: Option<Digest>,
    /// Together, the shards are all of the manifest.
    pub of_whole: bool,
}

impl FromStr for ShardNumber {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = text
            .split_once('/')
            .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let number = read
            .filter(|(index, count)| (1..=*count).contains(index))
            .map(|(index, count)| Self { index, count });
        number.ok_or("write it as in 2/3; shards count from 1")
    }
}

/// Sets of documents that have to stay together, each known by one of its members.
struct Groups(Vec<usize>);

impl Groups {
    fn of(&mut self, mut document: usize) -> usize {
        while self.0[document] != document {
            self.0[document] = self.0[self.0[document]];
            document = self.0[document];
        }
        document
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.of(a), self.of(b));
        self.0[a.max(b)] = a.min(b);
    }
}

impl Selection {
    /// Whatever can affect each other stays in one shard, and the shards get about as many missions.
    #[must_use]
    pub fn shard(self, plan: &Plan, number: ShardNumber) -> Self {
        // After the documents, each scenario is a member too.
        let first_scenario = plan.documents.len();
        let (mut groups, may_change) =
            (Groups((0..first_scenario + plan.scenarios.len()).collect()), plan.edited());
        let mut ranges = HashSet::new();
        for mission in self.missions.iter().map(|&index| &plan.missions[index]) {
            mission
                .reads(plan)
                .filter(|&read| may_change[read])
                .for_each(|read| groups.join(mission.document, read));
            for range in &mission.needs {
                // The others of a range that has been seen are with its first already.
                let needed = range.clone().take(if ranges.insert(range) { usize::MAX } else { 1 });
                needed.for_each(|need| groups.join(mission.document, plan.missions[need].document));
            }
        }
        // Which files a brief reads is known only once the bots have written their links.
        let missions = || self.missions.iter().map(|&index| &plan.missions[index]);
        let reading_missions = missions().filter(|it| it.spec.reads_other_documents());
        let reading_scenarios =
            self.scenarios.iter().filter(|&&it| plan.scenarios[it].reads_other_documents());
        let readers: Vec<usize> = reading_missions
            .map(|mission| mission.document)
            .chain(reading_scenarios.map(|index| first_scenario + index))
            .collect();
        let writers: Vec<usize> = missions()
            .filter(|it| it.changes_what_briefs_see(plan))
            .map(|it| it.document)
            .collect();
        if let (Some(&first), false) = (readers.first(), writers.is_empty()) {
            for &member in readers.iter().chain(&writers) {
                groups.join(first, member);
            }
        }
        for (&index, scenario) in
            self.scenarios.iter().map(|index| (index, &plan.scenarios[*index]))
        {
            let read = scenario
                .missions
                .iter()
                .flat_map(|mission| mission.reads(plan))
                .chain([scenario.document]);
            let rewritten = read
                .filter(|&read| may_change[read] && plan.documents[read].destination().is_some());
            rewritten.for_each(|read| groups.join(first_scenario + index, read));
        }
        let of_missions: Vec<usize> =
            self.missions.iter().map(|&it| groups.of(plan.missions[it].document)).collect();
        let of_scenarios: Vec<usize> =
            self.scenarios.iter().map(|&it| groups.of(first_scenario + it)).collect();
        let own = share(of_missions.iter().chain(&of_scenarios).copied(), number);
        let kept = |all: &[usize], groups: &[usize]| {
            all.iter()
                .zip(groups)
                .filter(|(_, group)| own.contains(group))
                .map(|(&index, _)| index)
                .collect()
        };
        let agreed =
            serde_json::json!([plan.inputs.answers(), plan.vars, self.missions, self.scenarios]);
        let shard = Shard {
            number,
            plan: Digest::of_bytes(agreed.to_string().as_bytes()),
            contents: Some(contents_of(plan, &may_change)),
            of_whole: self.is_whole,
        };
        Self {
            missions: kept(&self.missions, &of_missions),
            scenarios: kept(&self.scenarios, &of_scenarios),
            is_whole: false,
            shard: Some(shard),
            ..self
        }
    }
}

/// One digest for the files that all shards have to find the same. Those that the run writes are left
/// out, since shards may take turns in one folder.
fn contents_of(plan: &Plan, may_change: &[bool]) -> Digest {
    let mut real = RealPaths::default();
    let documents = plan.documents.iter().zip(may_change);
    let written: HashSet<PathBuf> = documents
        .filter(|(document, may_change)| **may_change || document.output.is_some())
        .filter_map(|(document, _)| Some(real.of(document.destination()?)))
        .collect();
    let sources = plan.documents.iter().filter_map(|document| document.file().map(PathBuf::from));
    let mut paths: Vec<PathBuf> = sources.chain(plan.sidecars()).collect();
    let mut seen = HashSet::new();
    paths.retain(|path| {
        let path = real.of(path);
        !written.contains(&path) && seen.insert(path)
    });
    let digest = |path: &PathBuf| {
        plan.fence.for_named(path).read_bytes(path).ok().map(|bytes| Digest::of_bytes(&bytes))
    };
    let digests: Vec<Option<Digest>> = paths.par_iter().map(digest).collect();
    Digest::of_bytes(serde_json::json!(digests).to_string().as_bytes())
}

/// The groups of one shard, if the largest that is left always goes to the shard with the least.
fn share(
    members: impl Iterator<Item = usize>,
    ShardNumber { index, count }: ShardNumber,
) -> HashSet<usize> {
    let mut sizes = BTreeMap::new();
    members.for_each(|group| *sizes.entry(group).or_insert(0_usize) += 1);
    let mut groups: Vec<(usize, usize)> = sizes.into_iter().collect();
    groups.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
    let mut loads: std::collections::BTreeSet<(usize, usize)> =
        (1..=count.min(groups.len())).map(|shard| (0, shard)).collect();
    let own = groups.into_iter().filter(|&(_, size)| {
        let (load, shard) = loads.pop_first().unwrap_or_default();
        loads.insert((load + size, shard));
        shard == index
    });
    own.map(|(group, _)| group).collect()
}
