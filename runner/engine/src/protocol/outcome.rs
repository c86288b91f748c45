//! How missions end, and their entries in a report.

use std::path::Path;

use docmuster_check::Verification;
use docmuster_document::edit::Selection;
use docmuster_document::names::named;
use serde::{Deserialize, Serialize};

use super::Action;

named! {
    /// Whether a mission, or a whole run, ended as expected.
    pub enum Outcome {
        Passed = "passed",
        Skipped = "skipped",
        Failed = "failed",
        Error = "error",
    }
}

named! {
    pub enum Status {
        Completed = "completed",
        NeedsAttention = "needs_attention",
        Cancelled = "cancelled",
        Skipped = "skipped",
    }
}

named! {
    pub enum Completion {
        Verified = "verified",
        /// There was no brief, so there is only the planner's word.
        ModelReported = "model_reported",
    }
}

named! {
    /// Why a mission needs attention.
    pub enum Reason {
        VerificationFailed = "verification_failed",
        ManualReview = "manual_review",
        StepLimit = "step_limit",
        RepeatedEdit = "repeated_edit",
        InvalidEdit = "invalid_edit",
        EditNotAllowed = "edit_not_allowed",
        PlannerGaveUp = "planner_gave_up",
        Rejected = "rejected",
        PlannerFailed = "planner_failed",
        InputTooLarge = "input_too_large",
        BudgetExceeded = "budget_exceeded",
        UnreadableDocument = "unreadable_document",
        SchemaChanged = "schema_changed",
        UnknownReceipt = "unknown_receipt",
    }
}

named! {
    pub enum StepResult {
        Confirmed = "confirmed",
        Stale = "stale",
        Invalid = "invalid",
        Refused = "refused",
        Verified = "verified",
        Unverified = "unverified",
        Reported = "reported",
        /// The planner was called and gave no decision.
        Failed = "failed",
        /// An edit was sent to a server, which did not say what became of it.
        Unanswered = "unanswered",
    }
}

named! {
    /// What a golden file pins of a mission.
    pub enum Compare {
        All = "all",
        /// How it ended and how each requirement fared, but no wording.
        Verdicts = "verdicts",
    }
}

impl Compare {
    fn all() -> Self {
        Self::All
    }

    fn is_all(&self) -> bool {
        *self == Self::All
    }
}

named! {
    pub enum ReportFormat {
        Human = "human",
        Json = "json",
        Github = "github",
        Junit = "junit",
        Sarif = "sarif",
        Markdown = "markdown",
        Html = "html",
    }
}

impl ReportFormat {
    pub const EXTENSIONS: [(&str, Self); 7] = [
        ("json", Self::Json),
        ("xml", Self::Junit),
        ("sarif", Self::Sarif),
        ("md", Self::Markdown),
        ("txt", Self::Human),
        ("html", Self::Html),
        ("htm", Self::Html),
    ];

    pub fn of(path: &Path) -> Option<Self> {
        if path.to_string_lossy().ends_with(".sarif.json") {
            return Some(Self::Sarif);
        }
        let extension = path.extension()?;
        let known =
            Self::EXTENSIONS.into_iter().find(|(name, _)| extension.eq_ignore_ascii_case(name));
        known.map(|(_, format)| format)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Completed(Completion),
    Stopped(Reason),
    Cancelled,
    Skipped,
    /// docmuster itself failed, which no mission can expect.
    Broken,
}

impl Ending {
    /// `expected` lists the reasons that pass, with `None` for completing.
    pub fn outcome(self, expected: &[Option<Reason>]) -> Outcome {
        match self {
            Self::Cancelled | Self::Skipped => Outcome::Skipped,
            Self::Broken => Outcome::Error,
            _ if expected.contains(&self.reason()) => Outcome::Passed,
            Self::Stopped(
                Reason::PlannerFailed
                | Reason::InputTooLarge
                | Reason::BudgetExceeded
                | Reason::UnreadableDocument
                | Reason::SchemaChanged
                | Reason::UnknownReceipt,
            ) => Outcome::Error,
            _ => Outcome::Failed,
        }
    }

    pub fn status(self) -> Status {
        match self {
            Self::Completed(_) => Status::Completed,
            Self::Stopped(_) | Self::Broken => Status::NeedsAttention,
            Self::Cancelled => Status::Cancelled,
            Self::Skipped => Status::Skipped,
        }
    }

    pub fn completion(self) -> Option<Completion> {
        if let Self::Completed(completion) = self { Some(completion) } else { None }
    }

    pub fn reason(self) -> Option<Reason> {
        if let Self::Stopped(reason) = self { Some(reason) } else { None }
    }
}

/// One planner call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Null when the planner gave no decision.
    pub action: Option<Action>,
    pub result: StepResult,
    /// Why an edit was not made, or nothing was selected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selection: Option<Selection>,
}

/// What a bot said about a place in the document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comment {
    pub path: docmuster_document::model::Path,
    /// Empty if the place is no text, as a table or the whole document is not.
    pub quote: String,
    pub message: String,
}

/// A mission's entry in a report. Its JSON holds nothing that varies between runs or machines.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    pub document: String,
    pub bot: Option<String>,
    pub participant: Option<String>,
    pub outcome: Outcome,
    pub status: Status,
    pub completion: Option<Completion>,
    pub reason: Option<Reason>,
    pub steps: Vec<Step>,
    /// What the mission changed, or tried to.
    pub diff: String,
    pub message: Option<String>,
    pub comments: Vec<Comment>,
    pub proposals: Vec<super::Proposed>,
    pub verification: Option<Verification>,
    #[serde(default = "Compare::all", skip_serializing_if = "Compare::is_all")]
    pub compare: Compare,
    /// The end of a failed planner's output, which may hold paths, times or secrets.
    #[serde(skip)]
    pub planner_output: Option<String>,
    /// The document is a file, not an inline text.
    #[serde(skip)]
    pub is_file: bool,
    #[serde(skip)]
    pub started: Option<std::time::SystemTime>,
    #[serde(skip)]
    pub elapsed: std::time::Duration,
    #[serde(skip)]
    pub usage: super::Usage,
}

impl Entry {
    /// Of something with no bot and no steps, which is expected to complete.
    pub fn new(id: String, document: String, ending: Ending) -> Self {
        Self {
            id,
            document,
            bot: None,
            participant: None,
            outcome: ending.outcome(&[None]),
            status: ending.status(),
            completion: ending.completion(),
            reason: ending.reason(),
            steps: Vec::new(),
            diff: String::new(),
            message: None,
            comments: Vec::new(),
            proposals: Vec::new(),
            verification: None,
            compare: Compare::All,
            planner_output: None,
            is_file: false,
            started: None,
            elapsed: std::time::Duration::ZERO,
            usage: Default::default(),
        }
    }

    /// Notes that it has taken from `started` until now.
    pub fn timed(&mut self, started: std::time::SystemTime) {
        (self.started, self.elapsed) = (Some(started), started.elapsed().unwrap_or_default());
    }

    /// Whether any of its edits was made, even if it was undone later.
    pub fn has_edited(&self) -> bool {
        self.steps.iter().any(|step| step.result == StepResult::Confirmed)
    }

    /// Whether it passed its brief, which then no longer held at the end of the run.
    pub fn is_overturned(&self) -> bool {
        self.completion == Some(Completion::Verified)
            && self.outcome != Outcome::Passed
            && self.verification.as_ref().is_none_or(|verification| !verification.status.passes())
    }

    pub fn is_failure(&self) -> bool {
        matches!(self.outcome, Outcome::Failed | Outcome::Error)
    }
}
