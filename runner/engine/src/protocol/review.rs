//! What people review: proposals, comment threads, and who wrote what.

use std::ops::Range;

use docmuster_document::model::Path;
use docmuster_document::replica::Origin;
use serde::{Deserialize, Serialize};

/// An edit that waits for a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Proposal {
    pub id: String,
    pub author: String,
    pub message: Option<String>,
    /// That of the mission or request that made it.
    pub key: String,
    /// Of its first block, `[]` for front matter and link definitions, and none once that is gone.
    pub path: Option<Path>,
    pub before: String,
    pub after: String,
    pub diff: String,
    /// Its text has gone or been rewritten, so it can only be rejected.
    pub outdated: bool,
}

/// A proposal as a report lists it, without anything that varies between runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposed {
    pub path: Path,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Thread {
    pub id: String,
    /// None once its place is gone.
    pub path: Option<Path>,
    /// In characters of the block's text. None too if it is on a whole block or document.
    pub range: Option<Range<usize>>,
    /// The text as it was when the thread began.
    pub quote: String,
    pub outdated: bool,
    pub resolved: bool,
    pub messages: Vec<ThreadMessage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ThreadMessage {
    pub author: String,
    pub origin: Origin,
    pub text: String,
}

/// Characters of one text block that have one author.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AuthoredSpan {
    pub path: Path,
    pub range: Range<usize>,
    /// Empty for a person whose name is not known.
    pub actor: String,
    pub origin: Origin,
}
