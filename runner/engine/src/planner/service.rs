//! A model behind an HTTP API.

use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::{Client, RequestBuilder, StatusCode, Url};
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::model::{Reply, key_in};
use super::openai::TokenLimit;
use super::prompt::{Correction, Prompt};
use super::server_error::ServerError;
use super::{Cause, Model, ModelFault, PlannerError, anthropic, io_thread, openai};
use crate::cancel::Cancel;
use crate::http::{self, Response};
use crate::protocol::{Decision, Request, Usage};
use crate::retry::{Failure, Retries};
use crate::secrets::{ANTHROPIC_ADDRESS, OPENAI_ADDRESS};

/// Far more than a decision, since a reply may hold the model's reasoning too.
pub(super) const MOST_RESPONSE: usize = 8 << 20;
const MOST_RETRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// Chat completions, which llama.cpp, Ollama and vLLM serve too.
    OpenAi,
    Anthropic,
}

pub struct Service {
    api: Api,
    model: Model,
    /// For one call, with all its retries.
    timeout: Duration,
    endpoint: Url,
    is_providers_own: bool,
    /// Made by the first call, since loading root certificates takes time.
    client: OnceLock<Client>,
}

impl Service {
    pub fn new(api: Api, model: Model, timeout: Duration) -> Self {
        let (own, path) = match api {
            Api::OpenAi => ("https://api.openai.com/v1", "chat/completions"),
            Api::Anthropic => ("https://api.anthropic.com", "v1/messages"),
        };
        let own = Url::parse(own).expect("a provider's address is valid");
        let mut endpoint = model.base_url.clone().unwrap_or_else(|| own.clone());
        endpoint.set_path(&format!("{}/{path}", endpoint.path().trim_end_matches('/')));
        let is_providers_own = endpoint.origin() == own.origin();
        Self { api, model, timeout, endpoint, is_providers_own, client: OnceLock::new() }
    }

    pub(super) async fn decide(
        &self,
        request: &Request<'_>,
        correction: Option<&Correction>,
        cancel: &Cancel,
    ) -> (Result<Decision, PlannerError>, Usage) {
        let call = |prompt: Arc<Prompt>| async move {
            self.model.check_address(match self.api {
                Api::OpenAi => OPENAI_ADDRESS,
                Api::Anthropic => ANTHROPIC_ADDRESS,
            })?;
            let key = self.key_variable().map(key_in).transpose()?;
            Ok(tokio::select! {
                biased;
                () = cancel.cancelled() => Reply::failed(Cause::Cancelled),
                body = self.converse(&prompt, key.as_deref()) => body.map_or_else(Reply::failed, |body| self.read(&body)),
            })
        };
        self.model.decide(request, correction, call).await
    }

    fn key_variable(&self) -> Option<&str> {
        let own = match self.api {
            Api::OpenAi => "OPENAI_API_KEY",
            Api::Anthropic => "ANTHROPIC_API_KEY",
        };
        self.model.api_key_env.as_deref().or(self.is_providers_own.then_some(own))
    }

    /// Gives the body of the first response that holds no error.
    async fn converse(&self, prompt: &Prompt, key: Option<&str>) -> Result<Vec<u8>, PlannerError> {
        let began = Instant::now();
        let uses_current_limit = AtomicBool::new(self.is_providers_own);
        let retries =
            Retries { most: MOST_RETRIES, first_pause: FIRST_PAUSE, patience: self.timeout };
        retries.run(|| self.attempt(prompt, key, &uses_current_limit, began)).await
    }

    /// A server that wants the token limit's current name is asked again at once.
    async fn attempt(
        &self,
        prompt: &Prompt,
        key: Option<&str>,
        uses_current_limit: &AtomicBool,
        began: Instant,
    ) -> Result<Vec<u8>, Failure<PlannerError>> {
        self.model.check_quota().map_err(PlannerError::from)?;
        loop {
            let is_current = uses_current_limit.load(Ordering::Relaxed);
            let limit = if is_current { TokenLimit::Current } else { TokenLimit::Older };
            let request =
                self.post(prompt, key, limit).map_err(|error| self.unreachable(&error))?;
            let mut response = self.send(request, began).await?;
            let Some(error) = ServerError::of(&response) else { return Ok(response.body) };
            if error.says_no_quota() {
                return Err(self.model.error(ModelFault::NoQuota, &response.body).into());
            }
            if !is_current && error.wants_current_limit() {
                uses_current_limit.store(true, Ordering::Relaxed);
                continue;
            }
            if !prompt.holds_schema && error.refuses_schema() {
                return Err(self.model.error(ModelFault::SchemaRefused, &response.body).into());
            }
            response.status = error.status;
            return Err(response.failure(self.explain(&response)));
        }
    }

    /// Waits for what is left of the `timeout` since the call `began`.
    async fn send(
        &self,
        request: RequestBuilder,
        began: Instant,
    ) -> Result<Response, Failure<PlannerError>> {
        let time_left = self.timeout.saturating_sub(began.elapsed());
        let sending = async move { timeout(time_left, http::send(request, MOST_RESPONSE)).await };
        let cause = match io_thread::run(sending).await {
            Ok(Ok(Ok(Some(response)))) => return Ok(response),
            Ok(Ok(Ok(None))) => ModelFault::Flooded.into(),
            Ok(Ok(Err(error))) => {
                return Err(Failure { may_pass: true, ..self.unreachable(&error).into() });
            }
            Ok(Err(_elapsed)) => ModelFault::Stalled(self.timeout).into(),
            Err(error) => Cause::Io(error),
        };
        Err(PlannerError::from(cause).into())
    }

    fn post(
        &self,
        prompt: &Prompt,
        key: Option<&str>,
        limit: TokenLimit,
    ) -> reqwest::Result<RequestBuilder> {
        let client = match self.client.get() {
            Some(client) => client,
            None => {
                http::client(&self.endpoint).map(|client| self.client.get_or_init(|| client))?
            }
        };
        let post = client.post(self.endpoint.clone()).header("content-type", "application/json");
        Ok(match self.api {
            Api::OpenAi => openai::request(post, &self.model, prompt, key, limit),
            Api::Anthropic => anthropic::request(post, &self.model, prompt, key),
        })
    }

    fn explain(&self, response: &Response) -> PlannerError {
        let moved = response.header("location").filter(|_| response.status.is_redirection());
        let said = moved.map_or(&*response.body, str::as_bytes);
        match response.status {
            StatusCode::OK => self.model.error(ModelFault::ErrorReported, said),
            status => self.model.error(ModelFault::Status(status), said),
        }
    }

    /// The causes may name addresses, so they go only into the output for a person.
    fn unreachable(&self, error: &reqwest::Error) -> PlannerError {
        let causes = std::iter::successors(Some(error as &dyn Error), |&error| error.source());
        let details = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
        self.model.error(ModelFault::Unreachable, details.as_bytes())
    }

    fn read(&self, body: &[u8]) -> Reply {
        let reply: Value = serde_json::from_slice(body).unwrap_or_default();
        let (answer, usage) = match self.api {
            Api::OpenAi => (openai::answer(&reply), openai::usage(&reply["usage"])),
            Api::Anthropic => (anthropic::answer(&reply), anthropic::usage(&reply["usage"])),
        };
        let answer = answer.map_err(|fault| self.model.error(fault, body));
        Reply { answer, usage, is_from_ollama: reply["system_fingerprint"] == "fp_ollama" }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::Secrets;

    fn service(api: Api, base_url: Option<&str>) -> Service {
        let model = Model {
            name: None,
            base_url: base_url.map(|url| url.parse().unwrap()),
            api_key_env: None,
            max_output_tokens: None,
            max_input: 1,
            secrets: Secrets::from_environment([]),
            account: Default::default(),
            needs_schema_in_prompt: false.into(),
        };
        Service::new(api, model, Duration::ZERO)
    }

    #[test]
    fn a_providers_key_is_only_for_its_own_address() {
        assert_eq!(service(Api::Anthropic, None).key_variable(), Some("ANTHROPIC_API_KEY"));
        for own in [None, Some("https://API.openai.com:443/v1/")] {
            let service = service(Api::OpenAi, own);
            assert_eq!(service.endpoint.as_str(), "https://api.openai.com/v1/chat/completions");
            assert_eq!(service.key_variable(), Some("OPENAI_API_KEY"));
        }
        for other in [
            "http://api.openai.com/v1",
            "https://api.openai.com:8443/v1",
            "https://api.openai.com.example/v1",
            "https://api.anthropic.com/v1",
        ] {
            assert_eq!(service(Api::OpenAi, Some(other)).key_variable(), None, "{other}");
        }
    }
}
