//! What all model planners share: settings, the checks before a call, and those of its answer.

use std::sync::atomic::{AtomicBool, Ordering};

use reqwest::Url;
use serde_json::Value;

use super::prompt::Prompt;
use super::{Cause, ModelFault, PlannerError, Secrets, answer};
use crate::protocol::{Decision, Request, Usage};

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
    /// Set by the first call that hears so, to spare all later ones.
    pub has_no_quota: AtomicBool,
}

/// What came of a call that was made.
pub struct Reply {
    pub answer: Result<String, PlannerError>,
    pub usage: Usage,
}

impl Reply {
    pub fn failed(error: impl Into<PlannerError>) -> Self {
        Self { answer: Err(error.into()), usage: Usage::CALL }
    }
}

const BYTES_PER_TOKEN: usize = 4;

/// A count that a server left out is 0.
pub fn tokens(count: &Value) -> u64 {
    count.as_u64().unwrap_or_default()
}

impl Model {
    /// `call` gives an error only if it sent nothing.
    pub(super) async fn decide<F: Future<Output = Result<Reply, PlannerError>>>(
        &self,
        request: &Request<'_>,
        call: impl FnOnce(Prompt) -> F,
    ) -> (Result<Decision, PlannerError>, Usage) {
        let mut size = 0;
        let called =
            async { call(self.prompt(request).inspect(|prompt| size = prompt.size())?).await };
        let Reply { answer, mut usage } = match called.await {
            Ok(reply) => reply,
            Err(error) => return (Err(error), Usage::default()),
        };
        // So that a budget also holds with a server that counts nothing.
        if let (Ok(text), 0) = (&answer, usage.tokens()) {
            [usage.input_tokens, usage.output_tokens] =
                [size, text.len()].map(|bytes| bytes.div_ceil(BYTES_PER_TOKEN) as u64);
        }
        if let Err(PlannerError { cause: Cause::Model(ModelFault::NoQuota), .. }) = answer {
            self.has_no_quota.store(true, Ordering::Relaxed);
        }
        let read = |text: String| {
            answer::of_model(&text, &self.secrets)
                .map_err(|why| self.error(ModelFault::NotADecision(why), text.as_bytes()))
        };
        (answer.and_then(read), usage)
    }

    fn prompt(&self, request: &Request<'_>) -> Result<Prompt, ModelFault> {
        let prompt = Prompt::new(request);
        if prompt.size() > self.max_input {
            return Err(ModelFault::InputTooLarge { size: prompt.size(), most: self.max_input });
        }
        self.check_quota().map(|()| prompt)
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
        if self.has_no_quota.load(Ordering::Relaxed) { Err(ModelFault::NoQuota) } else { Ok(()) }
    }

    /// With what the other side said, less any key.
    pub(super) fn error(&self, cause: impl Into<Cause>, said: &[u8]) -> PlannerError {
        PlannerError::new(cause, self.secrets.tail(said))
    }
}

pub fn key_in(variable: &str) -> Result<String, ModelFault> {
    let value = std::env::var_os(variable).unwrap_or_default();
    match value.to_string_lossy().trim() {
        "" => Err(ModelFault::NoKey(variable.to_owned())),
        key if key.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(key.to_owned()),
        _ => Err(ModelFault::BadKey(variable.to_owned())),
    }
}
