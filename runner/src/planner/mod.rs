//! Request in, decision out.

mod agent;
mod answer;
mod anthropic;
mod apart;
mod claude;
mod codex;
mod command;
mod decision_schema;
mod error;
mod function;
pub(crate) mod http;
mod keeper;
mod model;
mod openai;
mod process;
mod prompt;
mod recording;
mod script;
mod secrets;
mod service;
mod template;

use std::sync::Arc;

pub use agent::{Agent, Preset};
pub use command::Command;
pub use error::{Cause, ModelFault, PlannerError};
pub use function::{Answer, Function};
pub use model::Model;
pub use process::GRACE;
pub use recording::{Recorded, Recording, essence};
pub use script::Script;
pub use secrets::Secrets;
pub use service::{Api, Service};
pub use template::{Template, TemplateError};

use crate::cancel::Cancel;
use crate::protocol::{Decision, Request, Usage};

/// A planner that is sent a request. A script needs none.
pub enum Asked {
    Command(Command),
    /// None where a run is only being ended.
    Function(Option<Arc<dyn Function>>),
    /// `openai` or `anthropic`.
    Service(Box<Service>),
    /// `codex` or `claude`.
    Agent(Box<Agent>),
}

impl Asked {
    /// Gives the usage of this one call too, which is none if nothing was sent.
    pub async fn decide(
        &self,
        request: &Request<'_>,
        cancel: &Cancel,
    ) -> (Result<Decision, PlannerError>, Usage) {
        match self {
            Self::Command(command) => (command.decide(request, cancel).await, Usage::CALL),
            Self::Service(service) => service.decide(request, cancel).await,
            Self::Agent(agent) => agent.decide(request, cancel).await,
            Self::Function(None) => (Err(Cause::Cancelled.into()), Usage::default()),
            Self::Function(Some(function)) => {
                let answer = tokio::select! {
                    biased;
                    answer = function.decide(request) => answer.map_err(Cause::Function),
                    () = cancel.cancelled() => Err(Cause::Cancelled),
                };
                (answer.map_err(PlannerError::from), Usage::CALL)
            }
        }
    }
}
