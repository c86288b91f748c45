//! Tasks: missions that a server runs beside the people in a document.

use docmuster_check::Verification;
use docmuster_document::edit::OpName;
use docmuster_document::names::Named;
use serde::{Deserialize, Serialize};

use super::{
    Action, Completion, Decision, Entry, Outcome, PastStep, Profile, Reason, Status, Step,
    StepResult, Usage,
};

/// What was asked for.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct TaskOrder {
    pub document: String,
    /// The mission of the manifest that it follows, if any.
    pub mission: Option<String>,
    pub bot: String,
    #[serde(serialize_with = "Profile::serialize_whole")]
    pub profile: Profile,
    pub objective: String,
    pub brief: Option<String>,
    /// Its edits become proposals.
    pub review: bool,
}

/// A planner's decision, in brief, and what became of it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct TaskStep {
    pub action: Action,
    pub message: Option<String>,
    /// What it looked at, or commented on.
    pub quote: Option<String>,
    pub edits: Vec<EditGist>,
    /// None while it is being carried out.
    pub result: Option<StepResult>,
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct EditGist {
    pub op: OpName,
    pub find: Option<String>,
    /// What it writes.
    pub text: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct TaskResult {
    pub status: Status,
    pub outcome: Outcome,
    pub completion: Option<Completion>,
    pub reason: Option<Reason>,
    pub message: Option<String>,
    #[cfg_attr(feature = "typescript", ts(skip))]
    pub steps: Vec<Step>,
    pub diff: String,
    /// The ids of those that it made.
    pub proposals: Vec<String>,
    pub verification: Option<Verification>,
    #[cfg_attr(feature = "typescript", ts(skip))]
    pub usage: Usage,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TaskEvent<'a> {
    Text { step: usize, text: &'a str },
    ToolStart { step: usize, decision: &'a Decision },
    ToolResult { step: usize, result: StepResult, message: Option<&'a str> },
    Result(&'a TaskResult),
}

impl TaskStep {
    pub fn pending(decision: &Decision) -> Self {
        let message = match decision {
            Decision::Comment { message, .. } => Some(&**message),
            other => other.message(),
        };
        let gist = |edit| {
            let edit = serde_json::json!(edit);
            let text = |key: &str| edit[key].as_str().map(str::to_owned);
            let op = OpName::from_name(edit["op"].as_str()?)?;
            Some(EditGist { op, find: text("find"), text: text("markdown").or(text("with")) })
        };
        Self {
            action: decision.action(),
            message: message.map(str::to_owned),
            quote: None,
            edits: decision.edits().iter().filter_map(gist).collect(),
            result: None,
            problem: None,
        }
    }

    pub fn taken(turn: &PastStep) -> Self {
        Self {
            quote: turn.selection.as_ref().map(|it| it.text.clone()).filter(|it| !it.is_empty()),
            result: Some(turn.result),
            problem: turn.problem.clone(),
            ..Self::pending(&turn.decision)
        }
    }
}

impl TaskResult {
    pub fn of(entry: Entry, proposals: Vec<String>) -> Self {
        let Entry { status, outcome, completion, reason, message, steps, diff, .. } = entry;
        let Entry { verification, usage, .. } = entry;
        Self {
            status,
            outcome,
            completion,
            reason,
            message,
            steps,
            diff,
            proposals,
            verification,
            usage,
        }
    }

    /// Of a task that could not go on.
    pub fn cut_short(ending: super::Ending, message: String) -> Self {
        let blank = Entry::new(String::new(), String::new(), ending);
        Self::of(Entry { message: Some(message), ..blank }, Vec::new())
    }
}
