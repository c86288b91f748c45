//! What a run did not check, so that a pass is not taken for more than it is.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use docmuster_check::{UncheckedLinks, VerdictStatus};
use docmuster_document::files::other_document_extension;
use docmuster_document::names::counted;
use serde::{Deserialize, Serialize};

use super::Report;
use crate::manifest::Plan;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PassedOver {
    /// Each counts once for each mission in which it did not apply.
    pub requirements: usize,
    /// The documents of a type that is not read, by their extension.
    pub files: BTreeMap<String, usize>,
    pub links: UncheckedLinks,
}

impl PassedOver {
    /// Adds what another shard of the same plan passed over.
    pub(super) fn add_shard(&mut self, other: &Self) {
        self.requirements += other.requirements;
        self.links += other.links;
        self.files.clone_from(&other.files);
    }

    /// Such as `2 requirements skipped` and `3 .mdx files not read`.
    pub(super) fn phrases(&self) -> Vec<String> {
        let files = self
            .files
            .iter()
            .map(|(extension, &count)| (count, format!(".{extension} file"), "not read"));
        let counts = [(self.requirements, "requirement".to_owned(), "skipped")]
            .into_iter()
            .chain(files)
            .chain([
                (self.links.undecided, "local link".to_owned(), "not checked"),
                (self.links.external, "URL".to_owned(), "not fetched"),
            ]);
        counts
            .filter(|&(count, ..)| count > 0)
            .map(|(count, noun, fate)| format!("{} {fate}", counted(count, &noun)))
            .collect()
    }
}

impl Report {
    /// Once it has all of its entries.
    pub fn note_passed_over(&mut self, plan: &Plan) {
        let mut passed_over = PassedOver { files: unread_files(plan), ..PassedOver::default() };
        for verification in self.verifications() {
            let verdicts = verification.requirements.iter();
            passed_over.requirements +=
                verdicts.filter(|verdict| verdict.status == VerdictStatus::Skipped).count();
            passed_over.links += verification.unchecked_links;
        }
        self.passed_over = passed_over;
    }
}

fn unread_files(plan: &Plan) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    if plan.unread.is_empty() {
        return counts;
    }
    // A text file is read after all if it is named, and a report is no document.
    let read = plan.documents.iter().filter_map(|document| document.file());
    let used: HashSet<&Path> = read.chain(plan.written()).collect();
    let unread = plan.unread.iter().filter(|file| !used.contains(file.as_path()));
    for extension in unread.filter_map(|file| other_document_extension(file)) {
        *counts.entry(extension.to_owned()).or_default() += 1;
    }
    counts
}
