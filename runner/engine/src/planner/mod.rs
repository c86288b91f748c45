//! Request in, decision out.

mod account;
mod agent;
mod answer;
mod anthropic;
mod claude;
mod codex;
mod command;
mod decision_schema;
mod error;
mod function;
mod io_thread;
mod keeper;
mod model;
mod openai;
mod process;
mod prompt;
mod recording;
mod script;
mod server_error;
mod service;
mod template;
mod truncation;

use std::sync::Arc;

pub use account::{Account, Accounts};
pub use agent::{Agent, Preset};
pub use command::Command;
pub use error::{Cause, ModelFault, PlannerError};
pub use function::{Answer, Function};
pub use model::Model;
pub use process::GRACE;
pub use prompt::Correction;
pub use recording::{Recorded, Recording, essence};
pub use script::Script;
pub use service::{Api, Service};
pub use template::{Template, TemplateError};

use crate::cancel::Cancel;
use crate::protocol::{Decision, Request, Usage};
use crate::secrets::Secrets;

/// A planner that is sent a request. A script needs none.
pub enum Asked {
    Command(Command),
    Function {
        /// None where a run is only being ended.
        function: Option<Arc<dyn Function>>,
        secrets: Secrets,
    },
    /// `openai` or `anthropic`.
    Service(Box<Service>),
    /// `codex` or `claude`.
    Agent(Box<Agent>),
}

impl Asked {
    /// Gives the usage of this one call too, which is none if nothing was sent. Only a model is
    /// ever given a `correction`.
    pub async fn decide(
        &self,
        request: &Request<'_>,
        correction: Option<&Correction>,
        cancel: &Cancel,
    ) -> (Result<Decision, PlannerError>, Usage) {
        match self {
            Self::Command(command) => (command.decide(request, cancel).await, Usage::CALL),
            Self::Service(service) => service.decide(request, correction, cancel).await,
            Self::Agent(agent) => agent.decide(request, correction, cancel).await,
            Self::Function { function: None, .. } => {
                (Err(Cause::Cancelled.into()), Usage::default())
            }
            Self::Function { function: Some(function), secrets } => {
                let answer = tokio::select! {
                    biased;
                    answer = function::ask(&**function, request, secrets) => answer,
                    () = cancel.cancelled() => Err(Cause::Cancelled),
                };
                (answer.map_err(PlannerError::from), Usage::CALL)
            }
        }
    }
}
