//! How to call Claude Code, and to read its result.

use std::{fs, io};

use serde_json::Value;
use tokio::process::Command;

use super::agent::Call;
use super::decision_schema::DECISION_SCHEMA;
use super::server_error::blames_schema;
use super::{ModelFault, anthropic};
use crate::protocol::Usage;

pub(super) const KEY_VARIABLES: [&str; 3] =
    ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];

const ARGUMENTS: [&str; 11] = [
    "--print",
    "--output-format",
    "json",
    "--tools",
    "",
    "--strict-mcp-config",
    "--setting-sources",
    "",
    "--safe-mode",
    "--disable-slash-commands",
    "--no-session-persistence",
];

/// By default, some of these end a call after three or five minutes of silence.
const TIMERS: [&str; 4] = [
    "API_TIMEOUT_MS",
    "CLAUDE_STREAM_FIRST_BYTE_TIMEOUT_MS",
    "CLAUDE_STREAM_IDLE_TIMEOUT_MS",
    "CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS",
];

/// Gives its standard input.
pub(super) fn prepare(process: &mut Command, call: &Call<'_>) -> io::Result<String> {
    let standing = call.scratch.join("system.txt");
    fs::write(&standing, &call.prompt.standing)?;
    process.args(ARGUMENTS).arg("--system-prompt-file").arg(standing);
    if !call.prompt.holds_schema {
        process.arg("--json-schema").arg(DECISION_SCHEMA.to_string());
    }
    process.envs(TIMERS.map(|timer| (timer, call.timeout_ms.to_string())));
    process.env("API_FORCE_IDLE_TIMEOUT", "0");
    process.args(call.model.name.iter().map(|name| format!("--model={name}")));
    process.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1").env("ENABLE_TOOL_SEARCH", "false");
    if let Some(most) = call.model.max_output_tokens {
        process.env("CLAUDE_CODE_MAX_OUTPUT_TOKENS", most.to_string());
    }
    match &call.model.base_url {
        // It follows redirects, and takes an API key along but not a token. With no token it
        // would send the user's login, so there is one even if the server wants none.
        Some(url) => process
            .env("ANTHROPIC_BASE_URL", url.as_str().trim_end_matches('/'))
            .env("ANTHROPIC_AUTH_TOKEN", call.key.unwrap_or("none"))
            .env("CLAUDE_CONFIG_DIR", call.scratch)
            .env_remove("ANTHROPIC_CUSTOM_HEADERS"),
        None => process.envs(call.key.map(|key| ("ANTHROPIC_API_KEY", key))),
    };
    Ok(call.prompt.task())
}

pub(super) fn read(stdout: &[u8]) -> (Result<String, ModelFault>, Usage) {
    let result = match serde_json::from_slice(stdout).unwrap_or_default() {
        // With `verbose` in the user's configuration, it lists the whole session.
        Value::Array(messages) => {
            messages.into_iter().rfind(|message| message["type"] == "result").unwrap_or_default()
        }
        result => result,
    };
    let text = result["result"].as_str().unwrap_or_default();
    let answer = match &result["structured_output"] {
        _ if result["type"] != "result" => Err(ModelFault::ForeignReply),
        _ if result["stop_reason"] == "refusal" => Err(ModelFault::Declined),
        _ if result["is_error"] == true => Err(fault_in(text, &result["api_error_status"])),
        Value::Null if text.is_empty() => Err(ModelFault::Declined),
        Value::Null => Ok(text.to_owned()),
        answer => Ok(answer.to_string()),
    };
    (answer, anthropic::usage(&result["usage"]))
}

fn fault_in(error: &str, status: &Value) -> ModelFault {
    if status == 402 || anthropic::words_say_no_quota(error) {
        ModelFault::NoQuota
    } else if blames_schema(error) {
        ModelFault::SchemaRefused
    } else {
        ModelFault::AgentFailed
    }
}
