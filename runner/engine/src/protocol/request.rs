//! What a planner is told.

use docmuster_check::Verdict;
use docmuster_document::edit::Selection;
use docmuster_document::model::Node;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Comment, Decision, Profile, Status, StepResult};

#[derive(Serialize)]
pub struct Request<'a> {
    /// From 1.
    pub step: usize,
    /// How many more calls may follow this one.
    pub steps_left: usize,
    pub mission: MissionView<'a>,
    pub profile: &'a Profile,
    pub rules: &'a [String],
    pub vars: &'a std::collections::BTreeMap<String, String>,
    /// A folder that is the bot's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scratch: Option<String>,
    pub brief: Option<&'a Value>,
    pub schema: &'a Value,
    pub document: DocumentView<'a>,
    pub history: &'a [PastStep],
    pub feedback: Option<&'a Feedback>,
    pub context: Vec<ContextView>,
    pub needs: Vec<NeedView<'a>>,
}

#[derive(Serialize)]
pub struct MissionView<'a> {
    pub id: &'a str,
    pub objective: &'a str,
    /// For a planner that does not render it, the shape to follow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<&'a str>,
}

#[derive(Serialize)]
pub struct DocumentView<'a> {
    pub name: &'a str,
    pub markdown: String,
    pub blocks: Vec<BlockView<'a>>,
}

#[derive(Serialize)]
pub struct BlockView<'a> {
    pub path: [usize; 1],
    pub markdown: String,
    pub node: &'a Node,
}

/// Another document, or one section of it, that the planner may read.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ContextView {
    pub id: String,
    pub section: Option<String>,
    pub markdown: String,
    /// A unified diff since this participant last saw it.
    pub changes: Option<String>,
}

/// The result of a mission that this one needs.
#[derive(Serialize)]
pub struct NeedView<'a> {
    pub id: &'a str,
    /// Only so that a prompt can leave it out of the id.
    #[serde(skip)]
    pub bot: Option<&'a str>,
    pub document: &'a str,
    pub status: Status,
    pub message: Option<&'a str>,
    pub diff: &'a str,
    pub comments: &'a [Comment],
}

/// An earlier step of the mission.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PastStep {
    pub decision: Decision,
    pub result: StepResult,
    /// Why an edit was not made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// What an `inspect` found, or where a comment is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selection: Option<Selection>,
}

/// What was wrong with the last decision.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Feedback {
    StaleEdit { message: String },
    InvalidEdit { message: String },
    VerificationFailed { message: String, requirements: Vec<Verdict> },
}

impl PastStep {
    /// Whether it is a comment whose place was found.
    pub fn is_comment(&self) -> bool {
        matches!(self.decision, Decision::Comment { .. }) && self.selection.is_some()
    }
}
