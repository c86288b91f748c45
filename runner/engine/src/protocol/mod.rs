//! The plain types that missions, planners, the journal and reports share.

mod decision;
mod journalled;
mod outcome;
mod profile;
mod request;
mod review;
mod scenario;
mod task;
mod usage;

pub use decision::{Action, Decision, Judgement};
pub use journalled::{Act, Journalled};
pub use outcome::{
    Comment, Compare, Completion, Ending, Entry, Outcome, Reason, ReportFormat, Status, Step,
    StepResult,
};
pub use profile::{Character, Personality, Profile, Role, WorkState};
pub use request::{
    BlockView, ContextView, DocumentView, Feedback, MissionView, NeedView, PastStep, Request,
};
pub use review::{AuthoredSpan, Proposal, Proposed, Thread, ThreadMessage};
pub use scenario::{Explored, HistoryOp, Keystroke, ReportedScenario, ScenarioEntry};
pub use task::{EditGist, TaskEvent, TaskOrder, TaskResult, TaskStep};
pub use usage::Usage;
