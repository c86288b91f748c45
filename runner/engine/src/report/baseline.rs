//! Holding a run against its baseline, and writing one.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use docmuster_check::{Baseline, KnownFinding};
use docmuster_document::files;
use docmuster_document::files::FileError;

use super::{Report, json};
use crate::manifest::{BaselinePlan, Plan, Selection};

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct BaselineUse {
    #[serde(skip)]
    pub path: PathBuf,
    #[serde(skip)]
    pub written: bool,
    /// How many findings it excused.
    pub known: usize,
    /// The entries, or the part of their count, that no longer apply.
    pub stale: Vec<Stale>,
}

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Stale {
    pub mission: String,
    pub requirement: String,
    pub finding: String,
    pub count: usize,
}

/// Notes which entries of the plan's baseline no longer apply or, if asked to, writes it anew.
pub fn settle_baseline(report: &mut Report, plan: &Plan, selection: &Selection) {
    let Some(planned) = plan.baseline.as_ref().filter(|_| !report.interrupted) else { return };
    let now = current(report, plan, planned, selection);
    let verifications = report.missions.iter().filter_map(|entry| entry.verification.as_ref());
    let known = verifications.map(|verification| verification.known.len()).sum();
    let mut stale = if planned.update { Vec::new() } else { stale(&planned.known, &now) };
    // A count that got worse is not excused, yet its entry has not stopped applying.
    let worse = worse(report, plan, planned, selection);
    stale.retain(|stale| {
        !worse.contains(&(stale.mission.clone(), &*stale.requirement, &*stale.finding))
    });
    let write = || -> Result<(), FileError> {
        let mut bytes = Vec::new();
        json::write_pretty(&now, &mut bytes)?;
        files::replace(&planned.path, &bytes)
    };
    match planned.update.then(write).transpose() {
        Ok(_) => {
            report.baseline = Some(BaselineUse {
                path: planned.path.clone(),
                written: planned.update,
                known,
                stale,
            })
        }
        Err(error) => report
            .problems
            .push(format!("cannot write the baseline `{}`: {error}", plan.name_of(&planned.path))),
    }
}

/// What was excused in this run, and the old entries of the missions that were not verified.
fn current(
    report: &Report,
    plan: &Plan,
    planned: &BaselinePlan,
    selection: &Selection,
) -> Baseline {
    let planned_keys: HashSet<String> =
        plan.missions.iter().map(|mission| planned.key(plan, mission)).collect();
    let is_gone = |key: &str| match planned.by_file {
        true => !planned.path.with_file_name(key).exists(),
        // Of shards, the first speaks for the missions that none has.
        false => selection
            .shard
            .as_ref()
            .map_or(selection.is_whole, |it| it.of_whole && it.number.index == 1),
    };
    let mut now = Baseline::default();
    let kept = planned
        .known
        .missions
        .iter()
        .filter(|(key, _)| planned_keys.contains(*key) || !is_gone(key));
    now.missions.extend(kept.map(|(key, entries)| (key.clone(), entries.clone())));
    for (entry, &index) in report.missions.iter().zip(&selection.missions) {
        if let Some(verification) = &entry.verification {
            now.missions.insert(
                planned.key(plan, &plan.missions[index]),
                KnownFinding::merged(verification.known.clone()),
            );
        }
    }
    now.missions.retain(|_, entries| !entries.is_empty());
    now
}

/// The findings that fail: each one's mission, requirement and identity.
fn worse<'a>(
    report: &'a Report,
    plan: &Plan,
    planned: &BaselinePlan,
    selection: &Selection,
) -> HashSet<(String, &'a str, &'a str)> {
    let mut failing = HashSet::new();
    for (entry, &index) in report.missions.iter().zip(&selection.missions) {
        for verdict in entry.verification.iter().flat_map(|verification| &verification.requirements)
        {
            let key = || planned.key(plan, &plan.missions[index]);
            failing.extend(
                verdict.findings.iter().map(|finding| (key(), &*verdict.id, &*finding.identity)),
            );
        }
    }
    failing
}

fn stale(old: &Baseline, now: &Baseline) -> Vec<Stale> {
    let mut stale = Vec::new();
    for (mission, entries) in &old.missions {
        let used: BTreeMap<_, _> = now
            .of(mission)
            .iter()
            .map(|entry| ((&entry.requirement, &entry.finding), entry.count))
            .collect();
        for KnownFinding { requirement, finding, count, .. } in entries {
            let count =
                count.saturating_sub(used.get(&(requirement, finding)).copied().unwrap_or(0));
            if count > 0 {
                stale.push(Stale {
                    mission: mission.clone(),
                    requirement: requirement.clone(),
                    finding: finding.clone(),
                    count,
                });
            }
        }
    }
    stale
}
