//! Checkable requirements: a tree goes in, and findings come out.

mod bounds;
mod findings;
mod read;
mod sections;
mod structure;
mod text;

use std::sync::Arc;

use crate::format::Document;
use crate::model::{Digest, Place, Target};
use crate::protocol::{Verdict, VerdictStatus, Verification, VerificationStatus};
use findings::Findings;

/// A brief, compiled once and held against a schema.
pub struct Brief {
    pub objective: Option<String>,
    requirements: Vec<Requirement>,
    /// As the user wrote it, for planners and the journal.
    written: serde_json::Value,
}

struct Requirement {
    id: Arc<str>,
    target: Target,
    check: Check,
}

enum Check {
    Rule(Box<dyn Rule>),
    /// What a person should look for.
    Manual(String),
}

/// One kind of requirement.
trait Rule: Send + Sync {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>);
}

impl Brief {
    pub fn as_json(&self) -> &serde_json::Value {
        &self.written
    }

    pub fn verify(&self, document: &Document) -> Verification {
        let requirements: Vec<Verdict> =
            self.requirements.iter().map(|each| each.verify(document)).collect();
        let status = requirements.iter().map(|verdict| match verdict.status {
            VerdictStatus::Pass => VerificationStatus::Passed,
            VerdictStatus::Fail => VerificationStatus::Failed,
            VerdictStatus::NotChecked => VerificationStatus::NotChecked,
        });
        Verification {
            status: status.max().unwrap_or(VerificationStatus::NotChecked),
            revision: Digest::of_tree(document.tree()),
            schema: document.schema().digest(),
            requirements,
        }
    }
}

impl Requirement {
    fn verify(&self, document: &Document) -> Verdict {
        let mut findings = Findings::new(document);
        let mut description = None;
        match (self.target.resolve(document.tree()), &self.check) {
            (Err(miss), _) => drop(findings.at_block(&miss.culprit(), miss.to_string())),
            (Ok(place), Check::Rule(rule)) => rule.check(&place, &mut findings),
            (Ok(_), Check::Manual(text)) => description = Some(text.clone()),
        }
        let findings = findings.into_vec();
        let status = match (findings.is_empty(), &description) {
            (false, _) => VerdictStatus::Fail,
            (true, Some(_)) => VerdictStatus::NotChecked,
            (true, None) => VerdictStatus::Pass,
        };
        Verdict { id: self.id.clone(), status, description, findings }
    }
}
