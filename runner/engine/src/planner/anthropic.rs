//! The Messages API.

use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::decision_schema::DECISION_SCHEMA;
use super::model::tokens;
use super::prompt::Prompt;
use super::{Model, ModelFault};
use crate::protocol::Usage;

/// The API demands a limit. This is about what the longest decision takes.
const DEFAULT_MAX_TOKENS: usize = 16_384;

pub(super) fn request(
    post: RequestBuilder,
    model: &Model,
    prompt: &Prompt,
    key: Option<&str>,
) -> RequestBuilder {
    let cached =
        |text| json!({ "type": "text", "text": text, "cache_control": { "type": "ephemeral" } });
    let mut body = json!({
        "model": model.name,
        "max_tokens": model.max_output_tokens.unwrap_or(DEFAULT_MAX_TOKENS),
        "system": [cached(&prompt.standing)],
        "messages": [{
            "role": "user",
            "content": [cached(&prompt.mission), { "type": "text", "text": prompt.step }],
        }],
    });
    if !prompt.holds_schema {
        body["output_config"] =
            json!({ "format": { "type": "json_schema", "schema": *DECISION_SCHEMA } });
    }
    let post = key.into_iter().fold(post, |post, key| post.header("x-api-key", key));
    post.header("anthropic-version", "2023-06-01").body(body.to_string())
}

pub(super) fn answer(reply: &Value) -> Result<String, ModelFault> {
    match (reply["stop_reason"].as_str(), reply["content"].as_array()) {
        // A block of thinking has no `text`.
        (Some("end_turn"), Some(blocks)) => {
            Ok(blocks.iter().filter_map(|block| block["text"].as_str()).collect())
        }
        (Some("refusal"), _) => Err(ModelFault::Declined),
        (Some("schema_enforcement_failed"), _) => {
            Err(ModelFault::NotADecision("the server found it not to fit the schema".to_owned()))
        }
        (Some("model_context_window_exceeded"), _) => Err(ModelFault::ContextFull),
        (Some(_), Some(_)) => Err(ModelFault::CutOff),
        _ => Err(ModelFault::ForeignReply),
    }
}

pub(super) fn says_no_quota(error: &Value) -> bool {
    let text = |pointer| error.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    error["type"] == "billing_error"
        || text("/details/error_code").ends_with("_spend_limit_reached")
        || words_say_no_quota(&error.to_string())
}

/// An empty balance and a limit that the user set come as bad requests, with no code.
pub(super) fn words_say_no_quota(error: &str) -> bool {
    let error = error.to_ascii_lowercase();
    error.contains("credit balance is too low") || error.contains("you have reached your specified")
}

/// Its `input_tokens` leaves out what was read from the cache or written to it.
pub(super) fn usage(usage: &Value) -> Usage {
    let cached_tokens = tokens(&usage["cache_read_input_tokens"]);
    let others = ["input_tokens", "cache_creation_input_tokens"].map(|name| tokens(&usage[name]));
    Usage {
        input_tokens: others.into_iter().fold(cached_tokens, u64::saturating_add),
        cached_tokens,
        output_tokens: tokens(&usage["output_tokens"]),
        ..Usage::CALL
    }
}
