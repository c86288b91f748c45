//! Findings that are known, so that only new ones fail.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use docmuster_document::files;
use docmuster_document::input::{Inputs, Problem, Reader, Syntax};
use serde::{Deserialize, Serialize};

use crate::{Finding, KnownFinding};

const VERSION: u64 = 1;

/// A baseline file. It names no line numbers, so it survives moved lines.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u64,
    /// By mission id or, for `check`, by the file's path from the baseline's folder.
    pub missions: BTreeMap<String, Vec<KnownFinding>>,
}

/// Which of one document's findings are known.
#[derive(Clone, Copy)]
pub enum Known<'a> {
    /// Those that the baseline lists for it.
    These(&'a [KnownFinding]),
    /// All of them, because the baseline is being written.
    All,
}

impl Default for Baseline {
    fn default() -> Self {
        Self { version: VERSION, missions: BTreeMap::new() }
    }
}

impl Baseline {
    /// Reads a baseline file, and refuses one of another version.
    pub fn load(path: &Path, inputs: &Inputs) -> Result<Self, Problem> {
        let name = files::shown(path);
        let unreadable = |cause: &dyn std::fmt::Display| {
            Problem::new(format!("cannot read the baseline `{name}`: {cause}"))
        };
        let text = inputs
            .read_text(path)
            .map_err(|error| unreadable(&error).help("write it with `--update-baseline`"))?;
        match serde_json::from_str::<Self>(files::without_bom(&text)) {
            Ok(baseline) if baseline.version == VERSION => Ok(baseline),
            Ok(baseline) => Err(unreadable(&format_args!(
                "it has version {}, from a newer docmuster",
                baseline.version
            ))),
            Err(error) => {
                let problem = Reader::new(&name, &text, Syntax::Json)
                    .err()
                    .unwrap_or_else(|| unreadable(&error));
                Err(problem.help("if this is a damaged baseline, delete it and write it with `--update-baseline`"))
            }
        }
    }

    /// The findings that are known under one key of [`Self::missions`].
    pub fn of(&self, mission: &str) -> &[KnownFinding] {
        self.missions.get(mission).map_or(&[], Vec::as_slice)
    }
}

impl Known<'_> {
    /// Moves the findings of one requirement that are known into `excused`, one entry for each.
    pub(super) fn excuse(
        self,
        requirement: &str,
        findings: &mut Vec<Finding>,
        excused: &mut Vec<KnownFinding>,
    ) {
        let source_line = |finding: &Finding| {
            finding
                .excerpt
                .as_ref()
                .map(|excerpt| [&*excerpt.before, &excerpt.from].concat().trim().to_owned())
        };
        let mut excuse = |finding: &Finding| {
            let (requirement, lines) =
                (requirement.to_owned(), source_line(finding).into_iter().collect());
            excused.push(KnownFinding {
                requirement,
                finding: finding.identity.clone(),
                count: finding.weight,
                lines,
            });
        };
        let entries = match self {
            Self::All => return findings.drain(..).for_each(|finding| excuse(&finding)),
            Self::These(entries) if entries.is_empty() || findings.is_empty() => return,
            Self::These(entries) => entries.iter().filter(|entry| entry.requirement == requirement),
        };
        let mut left: HashMap<&str, (usize, HashSet<&String>)> = entries
            .map(|entry| (&*entry.finding, (entry.count, entry.lines.iter().collect())))
            .collect();
        // Of identical findings, those on a line that the baseline has seen are the old ones.
        for same_line in [true, false] {
            findings.retain(|finding| match left.get_mut(&*finding.identity) {
                Some((count, lines))
                    if *count >= finding.weight
                        && (!same_line
                            || source_line(finding).is_some_and(|line| lines.contains(&line))) =>
                {
                    *count -= finding.weight;
                    excuse(finding);
                    false
                }
                _ => true,
            });
        }
    }
}
