//! What the providers' servers refuse, and the form of what they send.

use serde_json::{Value, json};

use super::mock::{Received, Response};

/// The reason for which a real server would refuse the request.
pub(crate) fn fault(request: &Received) -> Option<String> {
    let body = &request.body;
    let checked = match request.path.as_str() {
        _ if request.header("content-type") != Some("application/json") => Err("not JSON".into()),
        _ if !body["model"].is_string() => Err("no model".into()),
        "/v1/chat/completions" => chat(body),
        "/v1/messages" => messages(request),
        // Codex.
        "/v1/responses" if body["text"]["format"].is_null() => has_schema_in_prompt(body),
        "/v1/responses" => strict(&body["text"]["format"]["schema"]),
        // Claude Code, whose other fields are its own affair.
        "/v1/messages?beta=true" => Ok(()),
        path => Err(format!("no such path: {path}")),
    };
    checked.err()
}

type Checked = Result<(), String>;

fn demand(holds: bool, fault: &str) -> Checked {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

fn only(object: &Value, known: &[&str]) -> Checked {
    let mut keys = object.as_object().ok_or("not an object")?.keys();
    keys.try_for_each(|key| demand(known.contains(&&**key), &format!("unknown key {key}")))
}

fn chat(body: &Value) -> Checked {
    only(body, &["model", "messages", "response_format", "max_tokens", "max_completion_tokens"])?;
    let format = &body["response_format"];
    demand(body["messages"][0]["content"].is_string(), "no messages")?;
    if format.is_null() {
        return has_schema_in_prompt(body);
    }
    demand(
        format["type"] == "json_schema" && format["json_schema"]["strict"] == true,
        "not strict",
    )?;
    demand(format["json_schema"]["name"].is_string(), "the schema has no name")?;
    strict(&format["json_schema"]["schema"])
}

fn messages(request: &Received) -> Checked {
    let body = &request.body;
    only(body, &["model", "max_tokens", "system", "messages", "output_config"])?;
    demand(request.header("anthropic-version") == Some("2023-06-01"), "no version")?;
    demand(body["max_tokens"].is_u64(), "no max_tokens")?;
    demand(body["messages"][0]["role"] == "user", "the first message is not the user's")?;
    demand(!body.to_string().contains(r#""text":"""#), "an empty text block")?;
    demand(body.to_string().matches(r#""cache_control":"#).count() <= 4, "too many breakpoints")?;
    let format = &body["output_config"]["format"];
    if format.is_null() {
        return has_schema_in_prompt(body);
    }
    demand(format["type"] == "json_schema", "no schema")?;
    let schema = format["schema"].to_string();
    let unions = schema.matches(r#""anyOf":"#).count() + schema.matches(r#""type":["#).count();
    demand(unions <= 16, "too many unions")?;
    strict(&format["schema"])
}

/// No server demands this, but a model that is shown no schema at all could only guess.
fn has_schema_in_prompt(body: &Value) -> Checked {
    demand(body.to_string().contains(r#"\"additionalProperties\":false"#), "no schema")
}

fn strict(root: &Value) -> Checked {
    demand(root["type"] == "object" && root["anyOf"].is_null(), "the root is not a plain object")?;
    portable(root)
}

fn portable(schema: &Value) -> Checked {
    only(
        schema,
        &["type", "enum", "anyOf", "items", "properties", "required", "additionalProperties"],
    )?;
    if let Some(variants) = schema["anyOf"].as_array() {
        return variants.iter().try_for_each(portable);
    }
    demand(!schema["type"].is_null(), "no type")?;
    if schema["type"] == "array" {
        return portable(&schema["items"]);
    }
    if schema["type"] != "object" {
        return Ok(());
    }
    let properties = schema["properties"].as_object().ok_or("an open map")?;
    demand(schema["additionalProperties"] == false, "additionalProperties is not false")?;
    demand(schema["required"] == json!(properties.keys().collect::<Vec<_>>()), "an optional key")?;
    properties.values().try_for_each(portable)
}

pub(crate) fn error(status: u16, code: &str, message: &str) -> Response {
    let body =
        json!({ "type": "error", "error": { "type": code, "code": code, "message": message } });
    Response::json(status, &body).with("retry-after-ms", "1")
}

pub(crate) fn chat_reply(message: Value, finish_reason: &str) -> Response {
    Response::json(
        200,
        &json!({
            "choices": [{ "index": 0, "message": message, "finish_reason": finish_reason }],
            "usage": { "prompt_tokens": 100, "completion_tokens": 7, "prompt_tokens_details": { "cached_tokens": 60 } },
        }),
    )
}

fn message(content: Value, stop_reason: Value) -> Value {
    json!({
        "id": "m1", "type": "message", "role": "assistant", "model": "m", "content": content, "stop_reason": stop_reason,
        "usage": { "input_tokens": 10, "cache_creation_input_tokens": 30, "cache_read_input_tokens": 60, "output_tokens": 7 },
    })
}

pub(crate) fn messages_reply(text: &str, stop_reason: &str) -> Response {
    let content =
        json!([{ "type": "thinking", "thinking": "Hm." }, { "type": "text", "text": text }]);
    Response::json(200, &message(content, stop_reason.into()))
}

/// A model's `text`, as the server that `planner` talks to sends it. It counts 100 tokens of input,
/// 60 of them cached, and 7 of output.
pub(crate) fn reply(planner: &str, text: &str) -> Response {
    match planner {
        "openai" => {
            chat_reply(json!({ "role": "assistant", "content": text, "refusal": null }), "stop")
        }
        "anthropic" => messages_reply(text, "end_turn"),
        "codex" => Response::events(&[
            json!({ "type": "response.output_item.done", "item": {
                "type": "message", "role": "assistant", "id": "m1", "content": [{ "type": "output_text", "text": text }],
            } }),
            json!({ "type": "response.completed", "response": { "id": "r1", "usage": {
                "input_tokens": 100, "input_tokens_details": { "cached_tokens": 60 }, "output_tokens": 7, "total_tokens": 107,
            } } }),
        ]),
        _ => Response::events(&[
            json!({ "type": "message_start", "message": message(json!([]), Value::Null) }),
            json!({ "type": "content_block_start", "index": 0, "content_block": {
                "type": "tool_use", "id": "t1", "name": "StructuredOutput", "input": {},
            } }),
            json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "input_json_delta", "partial_json": text } }),
            json!({ "type": "content_block_stop", "index": 0 }),
            json!({ "type": "message_delta", "delta": { "stop_reason": "tool_use" }, "usage": { "output_tokens": 7 } }),
            json!({ "type": "message_stop" }),
        ]),
    }
}

/// What Claude Code gets from a model that calls no tool.
pub(crate) fn claude_text(text: &str) -> Response {
    Response::events(&[
        json!({ "type": "message_start", "message": message(json!([]), Value::Null) }),
        json!({ "type": "content_block_start", "index": 0, "content_block": { "type": "text", "text": "" } }),
        json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "text_delta", "text": text } }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": { "output_tokens": 7 } }),
        json!({ "type": "message_stop" }),
    ])
}

/// An answer that meets both the decision schema and the brief `done`.
pub(crate) fn done() -> String {
    let edit = json!({ "op": "append", "section": "", "path": [], "markdown": "Done." });
    json!({ "decision": { "action": "edit", "edits": [edit], "done": true, "message": "Added." } })
        .to_string()
}
