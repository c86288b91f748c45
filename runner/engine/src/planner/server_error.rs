//! What a server's error means, in any of the shapes that providers and gateways give it.

use reqwest::StatusCode;
use serde_json::Value;

use super::{anthropic, openai};
use crate::http::Response;

/// A response that holds no answer.
pub(super) struct ServerError {
    /// The status that the error stands for, which is not always the response's.
    pub status: StatusCode,
    /// An object with such keys as `code`, `type` and `message`, or only text.
    details: Value,
}

impl ServerError {
    /// A gateway that keeps the connection alive has sent its 200 before the model fails.
    pub(super) fn of(response: &Response) -> Option<Self> {
        let details = serde_json::from_slice(&response.body).ok().and_then(details_in);
        let (status, details) = match (response.status.is_success(), details) {
            (true, None) => return None,
            (true, Some(details)) => (status_meant_by(&details), details),
            (false, Some(details)) => (response.status, details),
            (false, None) => (response.status, String::from_utf8_lossy(&response.body).into()),
        };
        // OpenRouter says 402 too while the calls in flight could together empty the account.
        let is_throttled = details["metadata"]["limit_source"] == "openrouter_in_flight_budget";
        let status = if is_throttled { StatusCode::TOO_MANY_REQUESTS } else { status };
        Some(Self { status, details })
    }

    /// A gateway may pass on either provider's error.
    pub(super) fn says_no_quota(&self) -> bool {
        self.status == StatusCode::PAYMENT_REQUIRED
            || openai::says_no_quota(&self.details)
            || anthropic::says_no_quota(&self.details)
    }

    pub(super) fn wants_current_limit(&self) -> bool {
        self.status == StatusCode::BAD_REQUEST && openai::wants_current_limit(&self.details)
    }

    /// Local servers say 500 when they cannot compile it.
    pub(super) fn refuses_schema(&self) -> bool {
        matches!(self.status.as_u16(), 400 | 404 | 422 | 500 | 501)
            && blames_schema(&self.details.to_string())
    }
}

/// No server has a code for this, so their words have to do.
pub(super) fn blames_schema(error: &str) -> bool {
    const SIGNS: [&str; 6] = [
        "schema",
        "grammar",
        "response_format",
        "output_config",
        "structured output",
        "structured_output",
    ];
    let error = error.to_ascii_lowercase();
    SIGNS.iter().any(|sign| error.contains(sign))
}

fn details_in(body: Value) -> Option<Value> {
    let is_filled = |error: &&Value| match error {
        Value::Object(keys) => {
            keys.values().any(|value| !value.is_null() && value != "" && value != 0)
        }
        Value::String(text) => !text.is_empty(),
        _ => false,
    };
    let choice = &body["choices"][0];
    // Google's is in a list.
    let places = [&body["error"], &choice["error"], &body[0]["error"]];
    if let Some(error) = places.into_iter().find(is_filled) {
        return Some(error.clone());
    }
    if choice["finish_reason"] == "error" {
        return Some(serde_json::json!({ "code": StatusCode::BAD_GATEWAY.as_u16() }));
    }
    // Older releases of vLLM have the keys at the top.
    (body["object"] == "error").then_some(body)
}

/// It is 200 if the error does not say.
fn status_meant_by(details: &Value) -> StatusCode {
    let of_name = |name: &str| match name {
        "invalid_request_error" => Some(400),
        "authentication_error" | "invalid_api_key" => Some(401),
        "permission_error" => Some(403),
        "not_found_error" | "model_not_found" => Some(404),
        "rate_limit_error" | "rate_limit_exceeded" => Some(429),
        "api_error" | "server_error" | "internal_error" => Some(500),
        "unavailable_error" | "service_unavailable" => Some(503),
        "timeout_error" | "timeout" => Some(504),
        "overloaded_error" => Some(529),
        digits => digits.parse().ok(),
    };
    let status_in = |key: &str| {
        let number = details[key].as_u64().or_else(|| of_name(details[key].as_str()?))?;
        let number = u16::try_from(number).ok().filter(|number| (400..600).contains(number))?;
        StatusCode::from_u16(number).ok()
    };
    ["code", "status", "type"].into_iter().find_map(status_in).unwrap_or(StatusCode::OK)
}
