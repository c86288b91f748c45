//! The chat completions API.

use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::decision_schema::DECISION_SCHEMA;
use super::model::tokens;
use super::prompt::Prompt;
use super::{Model, ModelFault};
use crate::protocol::Usage;

/// The two names of one limit. OpenAI refuses the older, and Ollama ignores the current.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TokenLimit {
    Current,
    Older,
}

pub(super) fn request(
    post: RequestBuilder,
    model: &Model,
    prompt: &Prompt,
    key: Option<&str>,
    limit: TokenLimit,
) -> RequestBuilder {
    let mut body = json!({
        "model": model.name,
        "messages": [
            { "role": "system", "content": prompt.standing },
            { "role": "user", "content": prompt.task() },
        ],
    });
    if !prompt.holds_schema {
        body["response_format"] = json!({
            "type": "json_schema",
            "json_schema": { "name": "decision", "strict": true, "schema": *DECISION_SCHEMA },
        });
    }
    if let Some(most) = model.max_output_tokens {
        let name = match limit {
            TokenLimit::Current => "max_completion_tokens",
            TokenLimit::Older => "max_tokens",
        };
        body[name] = most.into();
    }
    key.into_iter().fold(post, RequestBuilder::bearer_auth).body(body.to_string())
}

pub(super) fn answer(reply: &Value) -> Result<String, ModelFault> {
    let choice = &reply["choices"][0];
    let has_refused = choice["message"]["refusal"].as_str().is_some_and(|why| !why.is_empty());
    match choice["finish_reason"].as_str() {
        _ if has_refused => Err(ModelFault::Declined),
        Some("content_filter") => Err(ModelFault::Declined),
        Some("length") => Err(ModelFault::CutOff),
        _ if !choice["message"].is_object() => Err(ModelFault::ForeignReply),
        _ => Ok(text_of(&choice["message"]["content"])),
    }
}

/// Some servers give a list of parts, and a model that only reasoned has no content at all.
fn text_of(content: &Value) -> String {
    match content {
        Value::Array(parts) => {
            let texts = parts.iter().filter(|part| part["type"] == "text");
            texts.filter_map(|part| part["text"].as_str()).collect()
        }
        content => content.as_str().unwrap_or_default().to_owned(),
    }
}

pub(super) fn usage(usage: &Value) -> Usage {
    Usage {
        input_tokens: tokens(&usage["prompt_tokens"]),
        cached_tokens: tokens(&usage["prompt_tokens_details"]["cached_tokens"]),
        output_tokens: tokens(&usage["completion_tokens"]),
        ..Usage::CALL
    }
}

pub(super) fn says_no_quota(error: &Value) -> bool {
    const CODES: [&str; 5] = [
        "insufficient_quota",
        "credit_balance_exhausted",
        "organization_spend_limit_exceeded",
        "organization_usage_limit_exceeded",
        "project_spend_limit_exceeded",
    ];
    CODES.into_iter().any(|code| error["code"] == code || error["type"] == code)
}

/// As a gateway in front of OpenAI does.
pub(super) fn wants_current_limit(error: &Value) -> bool {
    error["code"] == "unsupported_parameter" && error["param"] == "max_tokens"
}
