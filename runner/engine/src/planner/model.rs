//! What all model planners share: settings, the checks before a call, and those of its answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use reqwest::Url;
use serde_json::Value;

use super::prompt::{Correction, Prompt};
use super::truncation::{self, Loss};
use super::{Account, Cause, ModelFault, PlannerError, answer};
use crate::protocol::{Decision, Request, Usage};
use crate::secrets::Secrets;

/// A bot's keys that concern its model.
pub struct Model {
    /// An agent has a default.
    pub name: Option<String>,
    pub base_url: Option<Url>,
    pub api_key_env: Option<String>,
    pub max_output_tokens: Option<usize>,
    /// In bytes of the prompt.
    pub max_input: usize,
    pub secrets: Secrets,
    pub account: Account,
    /// Its server has refused the decision's schema, and answered once that was in the prompt.
    /// Missions share this in any order, so it may only save a request, never change a result.
    pub needs_schema_in_prompt: AtomicBool,
}

/// What came of a call that was made.
pub(super) struct Reply {
    pub answer: Result<String, PlannerError>,
    pub usage: Usage,
    pub is_from_ollama: bool,
}

impl Reply {
    pub(super) fn failed(error: impl Into<PlannerError>) -> Self {
        Self { answer: Err(error.into()), usage: Usage::CALL, is_from_ollama: false }
    }

    fn fault(&self) -> Option<&ModelFault> {
        match &self.answer {
            Err(PlannerError { cause: Cause::Model(fault), .. }) => Some(fault),
            _ => None,
        }
    }
}

const BYTES_PER_TOKEN: usize = 4;

/// A count that a server left out is 0.
pub(super) fn tokens(count: &Value) -> u64 {
    count.as_u64().unwrap_or_default()
}

impl Model {
    /// `call` gives an error only if it sent nothing.
    pub(super) async fn decide<F: Future<Output = Result<Reply, PlannerError>>>(
        &self,
        request: &Request<'_>,
        correction: Option<&Correction>,
        call: impl Fn(Arc<Prompt>) -> F,
    ) -> (Result<Decision, PlannerError>, Usage) {
        let (prompt, reply) = match self.reply(request, correction, &call).await {
            Ok(replied) => replied,
            Err(error) => return (Err(error), Usage::default()),
        };
        if let Some(ModelFault::NoQuota) = reply.fault() {
            self.account.note_empty();
        }
        let Reply { answer, mut usage, is_from_ollama } = reply;
        // The providers themselves refuse a prompt that is too long.
        if self.base_url.is_some()
            && let Err(error) = self.check_whole(&prompt, &mut usage, is_from_ollama, call).await
        {
            return (Err(error), usage);
        }
        // So that a budget also holds with a server that counts nothing.
        if let (Ok(text), 0) = (&answer, usage.tokens()) {
            [usage.input_tokens, usage.output_tokens] =
                [prompt.size(), text.len()].map(|bytes| bytes.div_ceil(BYTES_PER_TOKEN) as u64);
        }
        let read = |text: String| {
            answer::of_model(&text, request, &self.secrets)
                .map_err(|cause| self.error(cause, text.as_bytes()))
        };
        (answer.and_then(read), usage)
    }

    /// A refusal of the schema costs no tokens, so it counts as a retry and not as a call.
    async fn reply<F: Future<Output = Result<Reply, PlannerError>>>(
        &self,
        request: &Request<'_>,
        correction: Option<&Correction>,
        call: impl Fn(Arc<Prompt>) -> F,
    ) -> Result<(Arc<Prompt>, Reply), PlannerError> {
        let with_schema = || self.checked(Prompt::new(request, correction, true));
        // A prompt that may not be sent takes the long way, so that it fails with the same message
        // whether or not another mission has met the refusal first.
        if self.needs_schema_in_prompt.load(Ordering::Relaxed)
            && let Ok(prompt) = with_schema()
        {
            return Ok((prompt.clone(), call(prompt).await?));
        }
        let prompt = self.checked(Prompt::new(request, correction, false))?;
        let reply = call(prompt.clone()).await?;
        if !matches!(reply.fault(), Some(ModelFault::SchemaRefused)) {
            return Ok((prompt, reply));
        }
        let prompt = with_schema()?;
        let reply = call(prompt.clone()).await?;
        // Only an answer shows that the schema was to blame.
        self.needs_schema_in_prompt.fetch_or(reply.answer.is_ok(), Ordering::Relaxed);
        Ok((prompt, reply))
    }

    /// Fails if the server has cut the prompt short. Where its count leaves that open, a longer
    /// prompt settles it: only a full context counts the same again. Its tokens go into `usage`.
    async fn check_whole<F: Future<Output = Result<Reply, PlannerError>>>(
        &self,
        prompt: &Prompt,
        usage: &mut Usage,
        is_from_ollama: bool,
        call: impl Fn(Arc<Prompt>) -> F,
    ) -> Result<(), PlannerError> {
        let counted = usage.input_tokens;
        let is_cut = match truncation::loss(prompt, *usage, is_from_ollama) {
            Loss::None => false,
            Loss::Certain => true,
            Loss::Possible => {
                let longer = call(self.checked(prompt.lengthened())?).await?;
                *usage += Usage { calls: 0, ..longer.usage };
                match longer.usage.input_tokens {
                    // Without a second count, the doubt remains.
                    0 => longer.answer.map(|_| true)?,
                    recounted => recounted == counted,
                }
            }
        };
        if is_cut {
            return Err(ModelFault::PromptCut { counted, size: prompt.size() }.into());
        }
        Ok(())
    }

    fn checked(&self, prompt: Prompt) -> Result<Arc<Prompt>, ModelFault> {
        if prompt.size() > self.max_input {
            return Err(ModelFault::InputTooLarge { size: prompt.size(), most: self.max_input });
        }
        self.check_quota().map(|()| prompt.into())
    }

    /// The providers' own programs take an address from `variable`. Where that is set, the key
    /// beside it is for that address, and the documents may be meant to stay there too.
    pub(super) fn check_address(&self, variable: &'static str) -> Result<(), ModelFault> {
        let is_set = std::env::var_os(variable).is_some_and(|address| !address.is_empty());
        if is_set && self.base_url.is_none() {
            Err(ModelFault::OtherAddress(variable))
        } else {
            Ok(())
        }
    }

    pub(super) fn check_quota(&self) -> Result<(), ModelFault> {
        if self.account.is_empty() { Err(ModelFault::NoQuota) } else { Ok(()) }
    }

    /// With what the other side said, less any key.
    pub(super) fn error(&self, cause: impl Into<Cause>, said: &[u8]) -> PlannerError {
        PlannerError::new(cause, self.secrets.tail(said))
    }
}

pub(super) fn key_in(variable: &str) -> Result<String, ModelFault> {
    let value = std::env::var_os(variable).unwrap_or_default();
    match value.to_string_lossy().trim() {
        "" => Err(ModelFault::NoKey(variable.to_owned())),
        key if key.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(key.to_owned()),
        _ => Err(ModelFault::BadKey(variable.to_owned())),
    }
}
