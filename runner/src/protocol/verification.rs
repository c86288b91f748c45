use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use crate::model::{Digest, Path};
use crate::names::named;

named! {
    /// In rising order of precedence.
    pub enum VerificationStatus {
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
    }
}

/// A brief, held against one revision of a document.
#[derive(Clone, Debug, Serialize)]
pub struct Verification {
    pub status: VerificationStatus,
    pub revision: Digest,
    pub schema: Digest,
    pub requirements: Vec<Verdict>,
}

/// How one requirement fared.
#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub id: Arc<str>,
    pub status: VerdictStatus,
    /// For a manual requirement, what a person should check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Finding {
    pub message: String,
    pub path: Path,
    /// In the input file, so absent for text that a bot wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
    pub expected: Value,
    pub actual: Value,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

/// The source around a finding, for people to read.
#[derive(Clone, Debug)]
pub struct Excerpt {
    /// The line up to the finding, and from it on. Both are cut if they are long.
    pub before: String,
    pub from: String,
}
