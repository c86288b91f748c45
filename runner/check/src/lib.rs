//! Checkable requirements: a tree goes in, and findings come out.
//!
//! This is a part of `docmuster`, which has the supported interface.

#![warn(missing_docs)]
#![cfg_attr(not(test), deny(clippy::print_stdout, clippy::print_stderr, clippy::exit))]

mod across;
mod baseline;
mod bounds;
mod condition;
mod content;
mod derive;
mod disk;
mod finding;
mod findings;
mod heading_order;
mod holders;
mod integrity;
mod library;
mod links;
mod merged;
mod metadata;
mod overlay;
mod read;
mod requirement;
mod sections;
mod structure;
mod template;
mod text;
mod verification;
mod views;

use std::path::{Path, PathBuf};

pub use baseline::{Baseline, Known};
use condition::Conditions;
pub use derive::derive;
use docmuster_document::format::Document;
use docmuster_document::model::{Digest, Node, Place};
pub use finding::{Excerpt, Finding, Fix, SourceRange, Spot};
use findings::{Findings, Subject};
pub use library::{Library, Member, MemberSource};
pub use overlay::{Overlay, StandIn};
pub use read::Kind;
use requirement::Requirement;
pub use verification::{
    KnownFinding, Severity, UncheckedLinks, Verdict, VerdictStatus, Verification,
    VerificationStatus,
};
pub use views::Unreported;

/// The requirements that documents have to meet, compiled once for their schema.
#[derive(Default)]
pub struct Brief {
    /// What a bot should achieve, in the brief's own words.
    pub objective: Option<String>,
    requirements: Vec<Requirement>,
    conditions: Conditions,
    /// The file beside each document that holds its metadata.
    sidecar: Option<String>,
    /// The files that it was read from.
    files: Vec<PathBuf>,
    /// As the user wrote it, for planners.
    written: serde_json::Value,
}

/// Where a document stands, for the requirements that look beyond its tree.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// What reports call it.
    pub name: &'a str,
    /// Its file, or for an inline text the file that it is written to.
    pub file: Option<&'a Path>,
    /// Where its relative links start.
    pub folder: &'a Path,
    /// The other files that requirements may read.
    pub library: &'a Library,
    /// The findings that a baseline excuses.
    pub known: Known<'a>,
    /// For a bot's mission, the tree as it was when that began.
    pub before: Option<&'a Node>,
}

/// One kind of requirement.
trait Rule: Send + Sync {
    /// Adds a finding for each way in which one target falls short.
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>);

    /// Whether its verdict can change when another file does.
    fn reads_other_documents(&self) -> bool {
        self.compared_key().is_some()
    }

    /// The metadata key whose values it compares among all documents.
    fn compared_key(&self) -> Option<&str> {
        None
    }

    /// The metadata key without which it has nothing to check.
    fn optional_key(&self) -> Option<&str> {
        self.compared_key()
    }

    /// Whether it has a schema for the metadata that names this key.
    fn declares(&self, _key: &str) -> bool {
        false
    }
}

impl Brief {
    /// The brief as the user wrote it.
    pub fn as_json(&self) -> &serde_json::Value {
        &self.written
    }

    /// The files that it was read from.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The file that holds a document's metadata, if the brief names a sidecar.
    pub fn sidecar_of(&self, document: &Path) -> Option<PathBuf> {
        Some(metadata::sidecar_path(document, self.sidecar.as_ref()?))
    }

    /// Whether it compares a document with how it was before a bot's edits.
    pub fn needs_a_bot(&self) -> bool {
        self.requirements.iter().any(|each| matches!(each.check, requirement::Check::Unchanged))
    }

    /// Whether its verdict on a document can change when another file does.
    pub fn reads_other_documents(&self) -> bool {
        self.rules().any(Rule::reads_other_documents)
    }

    /// Whether a requirement that reads no other file is enough to fail this verification of the brief.
    pub fn fails_whatever_others_hold(&self, verification: &Verification) -> bool {
        self.requirements.iter().zip(&verification.requirements).any(|(requirement, verdict)| {
            !verdict.weight().passes()
                && !requirement.rule().is_some_and(Rule::reads_other_documents)
        })
    }

    /// The metadata keys that have to be `unique`.
    pub fn compared_keys(&self) -> impl Iterator<Item = &str> {
        self.rules().filter_map(Rule::compared_key)
    }

    /// The optional keys that no schema in the brief names.
    pub fn undeclared_keys(&self) -> impl Iterator<Item = &str> {
        self.optional_keys().filter(|key| !self.rules().any(|rule| rule.declares(key)))
    }

    /// The metadata keys that a document may lack without a finding, so that a slip in one is silent.
    fn optional_keys(&self) -> impl Iterator<Item = &str> {
        self.conditions
            .keys()
            .chain(self.requirements.iter().flat_map(|each| each.conditions.keys()))
            .chain(self.rules().filter_map(Rule::optional_key))
    }

    fn rules(&self) -> impl Iterator<Item = &dyn Rule> {
        self.requirements.iter().filter_map(Requirement::rule)
    }

    /// Checks each requirement on a document.
    pub fn verify(&self, document: &Document, surroundings: Surroundings<'_>) -> Verification {
        // No edit can break a schema, so a bot is not to blame for what it finds.
        let severity =
            if surroundings.before.is_some() { Severity::Warning } else { Severity::Error };
        let own = document
            .may_break_its_schema()
            .then(|| Requirement::of_schema(integrity::MeetsOwnSchema, severity));
        self.verify_with(document, surroundings, own)
    }

    /// For a document that has passed before. `unchanged` keeps its `earlier` verdict, since it spoke
    /// only of the mission that has ended.
    pub fn verify_again(
        &self,
        document: &Document,
        surroundings: Surroundings<'_>,
        earlier: &Verification,
    ) -> Verification {
        let mut verification =
            self.verify(document, Surroundings { before: Some(document.tree()), ..surroundings });
        let verdicts = verification.requirements.iter_mut().zip(&earlier.requirements);
        for (requirement, (verdict, earlier)) in self.requirements.iter().zip(verdicts) {
            if matches!(requirement.check, requirement::Check::Unchanged) {
                verdict.clone_from(earlier);
            }
        }
        verification.status = status_of(&verification.requirements);
        verification
    }

    /// For the result of a race, in which edits that were each valid may have broken the schema.
    pub fn verify_merged(
        &self,
        document: &Document,
        surroundings: Surroundings<'_>,
    ) -> Verification {
        self.verify_with(
            document,
            surroundings,
            Some(Requirement::of_schema(merged::MergedSoundly, Severity::Error)),
        )
    }

    fn verify_with(
        &self,
        document: &Document,
        surroundings: Surroundings<'_>,
        own: Option<Requirement>,
    ) -> Verification {
        let subject = Subject::new(document, surroundings, self.sidecar.as_deref());
        let mut known = Vec::new();
        let verdicts = self
            .requirements
            .iter()
            .map(|each| each.verify(&subject, &self.conditions, &mut known));
        let mut requirements: Vec<Verdict> = verdicts.collect();
        if let Some(own) = own {
            let verdict = own.verify(&subject, &Conditions::default(), &mut known);
            requirements.extend(Some(verdict).filter(|verdict| !verdict.findings.is_empty()));
        }
        let is_there =
            |key: &&str| subject.metadata().is_ok_and(|metadata| metadata.get(key).is_some());
        Verification {
            status: status_of(&requirements),
            revision: Digest::of_tree(document.tree()),
            schema: document.schema().digest(),
            requirements,
            known,
            unchecked_links: subject.unchecked_links.get(),
            optional_keys: self.optional_keys().filter(is_there).map(str::to_owned).collect(),
        }
    }
}

fn status_of(verdicts: &[Verdict]) -> VerificationStatus {
    verdicts.iter().map(Verdict::weight).max().unwrap_or(VerificationStatus::Skipped)
}
