//! The plain types that the layers share, and how users spell them.

mod aim;
mod decision;
mod edit;
mod outcome;
mod profile;
mod request;
mod review;
mod scenario;
mod task;
mod usage;
mod verification;
mod whole;

pub use aim::{Aim, read_block_type, read_heading, read_pattern, read_pattern_text, read_target};
pub use decision::{Action, Decision, Judgement, Selection};
pub use edit::{Addition, Edit, Find, Op, OpName};
pub use outcome::{
    Comment, Compare, Completion, Ending, Entry, Origin, Outcome, Reason, ReportFormat, Status,
    Step, StepResult,
};
pub use profile::{Character, Personality, Profile, Role, WorkState};
pub use request::{
    BlockView, ContextView, DocumentView, Feedback, MissionView, NeedView, Request, Turn,
};
pub use review::{AuthoredSpan, Proposal, Proposed, Thread, ThreadMessage};
pub use scenario::{Explored, HistoryOp, Keystroke, ReportedScenario, ScenarioEntry};
pub use task::{EditGist, TaskEvent, TaskOrder, TaskResult, TaskStep};
pub use usage::Usage;
pub use verification::{
    Excerpt, Finding, KnownFinding, Severity, Spot, UncheckedLinks, Verdict, VerdictStatus,
    Verification, VerificationStatus,
};
pub use whole::{Act, Whole};
