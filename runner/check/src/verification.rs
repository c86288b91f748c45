//! What holding a brief against a document gives.

use std::sync::Arc;

use docmuster_document::model::Digest;
use docmuster_document::names::named;
use serde::{Deserialize, Serialize};

use crate::Finding;

named! {
    /// In rising order of precedence.
    pub enum VerificationStatus {
        Skipped = "skipped",
        Passed = "passed",
        NotChecked = "not_checked",
        Failed = "failed",
    }
}

named! {
    pub enum VerdictStatus {
        Pass = "pass",
        Fail = "fail",
        NotChecked = "not_checked",
        Skipped = "skipped",
    }
}

named! {
    pub enum Severity {
        Error = "error",
        /// Is reported, and fails nothing.
        Warning = "warning",
    }
}

/// A brief, held against one revision of a document.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Verification {
    pub status: VerificationStatus,
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub revision: Digest,
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub schema: Digest,
    pub requirements: Vec<Verdict>,
    /// The findings that the baseline excused.
    #[serde(skip)]
    pub known: Vec<KnownFinding>,
    /// The keys of `when`, `unless`, `unique` and `references` that the document has.
    #[serde(skip)]
    pub optional_keys: Vec<String>,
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

/// How one requirement fared.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Verdict {
    pub id: Arc<str>,
    pub status: VerdictStatus,
    #[serde(default = "Severity::error", skip_serializing_if = "Severity::is_error")]
    pub severity: Severity,
    /// The brief's own words for a requirement that is not met.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<Arc<str>>,
    /// For a manual requirement, what a person should check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub findings: Vec<Finding>,
    /// How many more findings the baseline knows.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub baselined: usize,
}

/// Identical findings, as a baseline lists them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFinding {
    pub requirement: String,
    pub finding: String,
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
