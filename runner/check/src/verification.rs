//! What holding a brief against a document gives.

use std::sync::Arc;

use docmuster_document::model::Digest;
use docmuster_document::names::named;
use serde::{Deserialize, Serialize};

use crate::Finding;

named! {
    /// How a whole brief fared: the last of these that any requirement gives.
    pub enum VerificationStatus {
        /// No requirement applied.
        Skipped = "skipped",
        /// All that applied were met, or were only warnings.
        Passed = "passed",
        /// None failed, but a person has to check one.
        NotChecked = "not_checked",
        /// A requirement of severity `error` is not met.
        Failed = "failed",
    }
}

named! {
    /// How one requirement fared.
    pub enum VerdictStatus {
        /// It is met, apart from what a baseline excuses.
        Pass = "pass",
        /// It has findings.
        Fail = "fail",
        /// It is for a person to check.
        NotChecked = "not_checked",
        /// Its conditions do not hold, or its optional target is absent.
        Skipped = "skipped",
    }
}

named! {
    /// What follows when a requirement is not met.
    pub enum Severity {
        /// The verification fails.
        Error = "error",
        /// Is reported, and fails nothing.
        Warning = "warning",
    }
}

/// A brief, held against one revision of a document.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Verification {
    /// How the brief fared as a whole.
    pub status: VerificationStatus,
    /// The digest of the tree that was checked.
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub revision: Digest,
    /// The digest of the document's schema.
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub schema: Digest,
    /// In the brief's order, and then `document-schema` if the tree breaks its schema.
    pub requirements: Vec<Verdict>,
    /// The findings that the baseline excused.
    #[serde(skip)]
    pub known: Vec<KnownFinding>,
    /// The keys of `when`, `unless`, `unique` and `references` that the document has.
    #[serde(skip)]
    pub optional_keys: Vec<String>,
    /// The links that were passed over.
    #[serde(skip)]
    pub unchecked_links: UncheckedLinks,
}

/// The links that `links` found neither working nor broken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UncheckedLinks {
    /// URLs, which are never fetched.
    pub external: usize,
    /// Those that are ignored, or of which the files cannot tell whether they work.
    pub undecided: usize,
}

impl std::ops::AddAssign for UncheckedLinks {
    fn add_assign(&mut self, other: Self) {
        self.external += other.external;
        self.undecided += other.undecided;
    }
}

/// The result of one requirement.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Verdict {
    /// The requirement's id in the brief.
    pub id: Arc<str>,
    /// How it fared.
    pub status: VerdictStatus,
    /// What follows if it failed.
    #[serde(default = "Severity::error", skip_serializing_if = "Severity::is_error")]
    pub severity: Severity,
    /// The brief's own words for a requirement that is not met.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<Arc<str>>,
    /// For a manual requirement, what a person should check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// In the order of the document.
    pub findings: Vec<Finding>,
    /// How many more findings the baseline knows.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub baselined: usize,
}

/// Identical findings, as a baseline lists them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFinding {
    /// The requirement's id in the brief.
    pub requirement: String,
    /// Their [identity](Finding::identity).
    pub finding: String,
    /// How many of them are excused.
    pub count: usize,
    /// The text of their lines, to tell them from a new one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<String>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl KnownFinding {
    /// One entry for each set of identical findings, in an order that does not depend on their lines.
    pub fn merged(mut findings: Vec<Self>) -> Vec<Self> {
        findings.sort();
        findings.dedup_by(|next, kept| {
            let same = (&next.requirement, &next.finding) == (&kept.requirement, &kept.finding);
            if same {
                kept.count += next.count;
                kept.lines.append(&mut next.lines);
            }
            same
        });
        findings.iter_mut().for_each(|finding| finding.lines.dedup());
        findings
    }
}

impl Severity {
    fn error() -> Self {
        Self::Error
    }

    fn is_error(&self) -> bool {
        *self == Self::Error
    }
}

impl VerificationStatus {
    /// Whether it passed, or had nothing to check.
    pub fn passes(self) -> bool {
        self <= Self::Passed
    }
}

impl Verdict {
    /// What it makes of a verification, if no other requirement fares worse.
    pub fn weight(&self) -> VerificationStatus {
        match (self.status, self.severity) {
            (VerdictStatus::Skipped, _) => VerificationStatus::Skipped,
            (VerdictStatus::Pass, _) | (_, Severity::Warning) => VerificationStatus::Passed,
            (VerdictStatus::NotChecked, _) => VerificationStatus::NotChecked,
            (VerdictStatus::Fail, _) => VerificationStatus::Failed,
        }
    }
}
