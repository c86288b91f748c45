use std::time::Duration;

use humantime::format_duration;
use reqwest::StatusCode;

use super::{Correction, process, service};
use crate::http;
use crate::protocol::Reason;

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
    #[error("the command gave no answer within its `timeout` of {}", format_duration(*.0))]
    TimedOut(Duration),
    #[error("the command wrote more than {} MiB to standard output", process::MOST_OUTPUT >> 20)]
    Flooded,
    #[error("the command's answer is not a decision: {0}")]
    NotADecision(String),
    #[error(
        "the bot's decision was refused, because {holder} an API key or another secret from the environment; if the value is no secret, put it in `vars`, or for a key use a stand-in of fewer than 8 characters"
    )]
    LeaksSecret { holder: &'static str },
    #[error("the function failed: {0}")]
    Function(String),
    #[error(transparent)]
    Model(#[from] ModelFault),
    #[error("{0}")]
    Template(super::TemplateError),
    #[error("the bot's scratch folder cannot be made: {0}")]
    NoScratch(std::io::ErrorKind),
    #[error("the run has used up its `budget` of {unit} = {most}")]
    OverBudget { unit: &'static str, most: u64 },
    #[error("the recording does not have this request: {0}; record it again with `--record`")]
    NotRecorded(String),
    #[error(
        "the request has an API key or a token in it, so it was not sent; take that out of the documents and variables"
    )]
    HoldsKey,
    /// A failure that is replayed.
    #[error("{1}")]
    Recorded(Reason, String),
    #[error("the run was interrupted")]
    Cancelled,
}

/// What can go wrong only with a model.
#[derive(Debug, thiserror::Error)]
pub enum ModelFault {
    #[error(
        "the prompt has {size} bytes, and `max_input` allows {most}; raise that, or give the mission a `scope` or less `context`"
    )]
    InputTooLarge { size: usize, most: usize },
    #[error(
        "there is no key in the environment variable `{0}`; set it, or name another in `api_key_env`"
    )]
    NoKey(String),
    #[error(
        "the environment variable `{0}` has characters that no key has; set it to the key alone"
    )]
    BadKey(String),
    #[error(
        "the environment has `{0}`, so its key may not be the provider's; give the bot a `base_url` and an `api_key_env`, or unset that"
    )]
    OtherAddress(&'static str),
    #[error("the account's quota is used up, so no more calls are made to it; see to its billing")]
    NoQuota,
    #[error("the server could not be reached; check `base_url`, and that the server is running")]
    Unreachable,
    #[error("the server gave no answer within the bot's `timeout` of {}", format_duration(*.0))]
    Stalled(Duration),
    #[error("the server answered with status {}; {}", .0.as_u16(), advice(*.0))]
    Status(StatusCode),
    #[error(
        "the server reported an error in place of an answer; check `model`, and the server's log"
    )]
    ErrorReported,
    #[error("the server refused the decision's schema; check `model`")]
    SchemaRefused,
    #[error(
        "the server counted only {counted} tokens in a prompt of {size} bytes, so it has cut the prompt short; raise its context size (for Ollama, set OLLAMA_CONTEXT_LENGTH where it runs), or give the mission a `scope` or less `context`"
    )]
    PromptCut { counted: u64, size: usize },
    #[error("the server sent more than {} MiB", service::MOST_RESPONSE >> 20)]
    Flooded,
    #[error(
        "the reply is not in the form that this `planner` reads; check `base_url` or `command`"
    )]
    ForeignReply,
    #[error("the agent reported an error; check its login and the bot's `model`")]
    AgentFailed,
    #[error("the model declined to answer")]
    Declined,
    #[error("the model's answer was cut off; raise `max_output_tokens`, or ask for less at a time")]
    CutOff,
    #[error(
        "the model's context was full before its answer ended; give the mission a `scope` or less `context`"
    )]
    ContextFull,
    #[error("the model's answer is not a decision: {0}")]
    NotADecision(String),
}

fn advice(status: StatusCode) -> &'static str {
    match status.as_u16() {
        300..=399 => "redirects are not followed, so give the final address in `base_url`",
        401 | 403 => "check the key; a `base_url` is given only the one that `api_key_env` names",
        404 | 405 => {
            "check `model` and `base_url`, which ends in /v1 for `openai` but not for `anthropic`"
        }
        429 => "retrying did not help, so lower `jobs` or raise `timeout`",
        _ if http::may_pass(status) => "retrying did not help, so try again later",
        _ => "check `model`, and that it takes a prompt of this size",
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct PlannerError {
    pub cause: Cause,
    /// The end of what the planner printed or its server said, for a person.
    pub output: String,
}

impl PlannerError {
    pub fn new(cause: impl Into<Cause>, output: impl Into<String>) -> Self {
        Self { cause: cause.into(), output: output.into() }
    }

    /// What to tell a model whose answer was no decision. Asking again mends no other error.
    pub fn correction(&self) -> Option<Correction> {
        let Cause::Model(ModelFault::NotADecision(problem)) = &self.cause else { return None };
        Some(Correction { problem: problem.clone(), end_of_answer: self.output.clone() })
    }

    /// What a mission ends with, unless it was cancelled.
    pub fn reason(&self) -> Reason {
        match self.cause {
            Cause::Model(ModelFault::InputTooLarge { .. }) => Reason::InputTooLarge,
            Cause::OverBudget { .. } => Reason::BudgetExceeded,
            Cause::Recorded(reason, _) => reason,
            _ => Reason::PlannerFailed,
        }
    }
}

impl From<Cause> for PlannerError {
    fn from(cause: Cause) -> Self {
        Self::new(cause, "")
    }
}

impl From<ModelFault> for PlannerError {
    fn from(fault: ModelFault) -> Self {
        Self::new(fault, "")
    }
}
