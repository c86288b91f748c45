//! A model behind an HTTP API.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::{Client, RequestBuilder, StatusCode, Url};
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout};

use super::http::{self, Failure, Response};
use super::model::{Reply, key_in};
use super::openai::TokenLimit;
use super::prompt::{Correction, Prompt};
use super::server_error::ServerError;
use super::{Cause, Model, ModelFault, PlannerError, anthropic, apart, openai};
use crate::cancel::Cancel;
use crate::protocol::{Decision, Request, Usage};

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
                Api::OpenAi => super::secrets::OPENAI_ADDRESS,
                Api::Anthropic => super::secrets::ANTHROPIC_ADDRESS,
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
        let mut limit = if self.is_providers_own { TokenLimit::Current } else { TokenLimit::Older };
        let (began, mut retries) = (Instant::now(), 0);
        let time_left = || self.timeout.saturating_sub(began.elapsed());
        loop {
            let request =
                self.post(prompt, key, limit).map_err(|error| self.explain(Err(error.into())))?;
            let left = time_left();
            let sent = apart::run(async move { timeout(left, http::send(request)).await });
            let sent = sent.await.map_err(Cause::Io)?;
            let mut failed = sent.map_err(|_| ModelFault::Stalled(self.timeout))?;
            if let Ok(response) = &mut failed {
                let Some(error) = ServerError::of(response) else {
                    return Ok(std::mem::take(&mut response.body));
                };
                if error.says_no_quota() {
                    return Err(self.model.error(ModelFault::NoQuota, &response.body));
                }
                if limit == TokenLimit::Older && error.wants_current_limit() {
                    limit = TokenLimit::Current;
                    continue;
                }
                if !prompt.holds_schema && error.refuses_schema() {
                    return Err(self.model.error(ModelFault::SchemaRefused, &response.body));
                }
                response.status = error.status;
            }
            match http::pause(&failed, retries).filter(|&pause| pause < time_left()) {
                Some(pause) => sleep(pause).await,
                None => return Err(self.explain(failed)),
            }
            self.model.check_quota()?;
            retries += 1;
        }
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

    fn explain(&self, failed: Result<Response, Failure>) -> PlannerError {
        match failed {
            Ok(response) => {
                let moved =
                    response.header("location").filter(|_| response.status.is_redirection());
                let said = moved.map_or(&*response.body, str::as_bytes);
                match response.status {
                    StatusCode::OK => self.model.error(ModelFault::ErrorReported, said),
                    status => self.model.error(ModelFault::Status(status), said),
                }
            }
            Err(Failure(fault, details)) => self.model.error(fault, details.as_bytes()),
        }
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
    use crate::planner::Secrets;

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
