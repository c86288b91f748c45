//! A model behind a coding agent's program, which is given no tools and no user configuration.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::model::{Reply, key_in};
use super::prompt::{Correction, Prompt};
use super::{Cause, Command, Model, ModelFault, PlannerError, claude, codex};
use crate::cancel::Cancel;
use crate::protocol::{Decision, Request, Usage};
use crate::secrets::{ANTHROPIC_ADDRESS, KEY_VARIABLES, OPENAI_ADDRESS};

/// A JavaScript timer that is set to more than this fires at once.
const LONGEST_TIMER_MS: u128 = i32::MAX as u128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    Codex,
    Claude,
}

pub struct Agent {
    pub preset: Preset,
    pub model: Model,
    /// The preset's arguments follow its own.
    pub command: Command,
}

/// One call, as a preset is to set it up.
pub(super) struct Call<'a> {
    pub model: &'a Model,
    pub prompt: &'a Prompt,
    /// What `api_key_env` names.
    pub key: Option<&'a str>,
    /// For files of its own. It is removed after the call.
    pub scratch: &'a Path,
    /// The bot's `timeout`, for the agent's own timers, which must not end a call sooner.
    pub timeout_ms: u128,
}

impl Preset {
    pub fn program(self) -> &'static str {
        match self {
            Self::Codex => "codex",
            Self::Claude => "claude",
        }
    }

    fn own_key_variables(self) -> &'static [&'static str] {
        match self {
            Self::Codex => &codex::KEY_VARIABLES,
            Self::Claude => &claude::KEY_VARIABLES,
        }
    }
}

impl Agent {
    pub(super) async fn decide(
        &self,
        request: &Request<'_>,
        correction: Option<&Correction>,
        cancel: &Cancel,
    ) -> (Result<Decision, PlannerError>, Usage) {
        self.model.decide(request, correction, |prompt| self.call(prompt, cancel)).await
    }

    async fn call(&self, prompt: Arc<Prompt>, cancel: &Cancel) -> Result<Reply, PlannerError> {
        self.model.check_address(match self.preset {
            Preset::Codex => OPENAI_ADDRESS,
            Preset::Claude => ANTHROPIC_ADDRESS,
        })?;
        let key = self.model.api_key_env.as_deref().map(key_in).transpose()?;
        // The error's own text names the folder.
        let unprepared = |error: std::io::Error| {
            PlannerError::new(Cause::NotStarted(error.kind().into()), error.to_string())
        };
        let scratch =
            tempfile::Builder::new().prefix("docmuster-").tempdir().map_err(unprepared)?;
        let call = Call {
            model: &self.model,
            prompt: &prompt,
            key: key.as_deref(),
            scratch: scratch.path(),
            timeout_ms: self.command.timeout.as_millis().min(LONGEST_TIMER_MS),
        };
        let mut process = self.process(call.scratch).map_err(unprepared)?;
        let input = match self.preset {
            Preset::Codex => codex::prepare(&mut process, &call),
            Preset::Claude => claude::prepare(&mut process, &call),
        };
        let output =
            self.command.run(process, input.map_err(unprepared)?.into_bytes(), cancel).await?;
        let (answer, usage) = match self.preset {
            Preset::Codex => codex::read(&output.stdout),
            Preset::Claude => claude::read(&output.stdout),
        };
        let cause = match (answer, output.failure) {
            (Ok(answer), None) => {
                return Ok(Reply { answer: Ok(answer), usage, is_from_ollama: false });
            }
            (Ok(_) | Err(ModelFault::ForeignReply), Some(cause))
            | (_, Some(cause @ (Cause::Cancelled | Cause::TimedOut(_)))) => cause,
            (Err(ModelFault::SchemaRefused), _) if prompt.holds_schema => {
                ModelFault::AgentFailed.into()
            }
            (Err(fault), _) => fault.into(),
        };
        let said = self.command.said(&output.stdout, &output.stderr);
        Ok(Reply { answer: Err(PlannerError::new(cause, said)), usage, is_from_ollama: false })
    }

    /// It runs in an empty folder, where it finds no project's instructions or settings.
    fn process(&self, scratch: &Path) -> std::io::Result<tokio::process::Command> {
        let empty = scratch.join("empty");
        std::fs::create_dir(&empty)?;
        let mut process = tokio::process::Command::new(self.command.program_path());
        let from_manifest = |word: &String| {
            Some(self.command.folder.join(word))
                .filter(|file| file.is_file())
                .unwrap_or_else(|| PathBuf::from(word))
        };
        process.args(self.command.arguments.iter().map(from_manifest)).current_dir(empty);
        let uses_own_login = self.model.base_url.is_none() && self.model.api_key_env.is_none();
        for variable in KEY_VARIABLES {
            if !(uses_own_login && self.preset.own_key_variables().contains(&variable)) {
                process.env_remove(variable);
            }
        }
        // They would send the provider's key to an address that the manifest does not name.
        process.env_remove(OPENAI_ADDRESS).env_remove(ANTHROPIC_ADDRESS);
        Ok(process)
    }
}
