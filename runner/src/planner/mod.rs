//! Request in, decision out.

mod command;
mod function;
mod process;
mod script;

use std::sync::Arc;
use std::time::Duration;

pub use command::Command;
pub use function::{Answer, Function};
pub use process::GRACE;
pub use script::Script;

use crate::cancel::Cancel;
use crate::protocol::{Decision, Request};

/// A planner that is sent a request. A script needs none.
pub enum Asked {
    Command(Command),
    /// None where a run is only being ended.
    Function(Option<Arc<dyn Function>>),
}

impl Asked {
    pub async fn decide(
        &self,
        request: &Request<'_>,
        cancel: &Cancel,
    ) -> Result<Decision, PlannerError> {
        let answer = match self {
            Self::Command(command) => return command.decide(request, cancel).await,
            Self::Function(None) => Err(Cause::Cancelled),
            Self::Function(Some(function)) => tokio::select! {
                biased;
                answer = function.decide(request) => answer.map_err(Cause::Function),
                () = cancel.cancelled() => Err(Cause::Cancelled),
            },
        };
        answer.map_err(|cause| PlannerError { cause, output: String::new() })
    }
}

/// Why a planner gave no decision. The message has nothing that varies between machines.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("the command could not be started: {0}")]
    NotStarted(std::io::Error),
    #[error("the command could not be talked to: {0}")]
    Io(#[from] std::io::Error),
    #[error("the command exited with status {0}")]
    Exited(i32),
    #[error("the command was ended by signal {0}")]
    Killed(i32),
    #[error("the command gave no answer within its `timeout` of {}", humantime::format_duration(*.0))]
    TimedOut(Duration),
    #[error("the command wrote more than {} MiB to standard output", process::MOST_OUTPUT >> 20)]
    Flooded,
    #[error("the command's answer is not a decision: {0}")]
    NotADecision(String),
    #[error("the function failed: {0}")]
    Function(Box<dyn std::error::Error + Send + Sync>),
    #[error("the run was interrupted")]
    Cancelled,
}

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct PlannerError {
    pub cause: Cause,
    /// The end of what the planner printed, for a person.
    pub output: String,
}
