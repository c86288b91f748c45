//! How to call `codex exec`, and to read its events.

use std::{fs, io};

use serde_json::Value;
use tokio::process::Command;

use super::ModelFault;
use super::agent::Call;
use super::decision_schema::DECISION_SCHEMA;
use super::model::tokens;
use super::server_error::blames_schema;
use crate::protocol::Usage;

pub(super) const KEY_VARIABLES: [&str; 2] = ["OPENAI_API_KEY", "CODEX_API_KEY"];

const ARGUMENTS: [&str; 8] = [
    "exec",
    "--ignore-user-config",
    "--ignore-rules",
    "--ephemeral",
    "--skip-git-repo-check",
    "--sandbox",
    "read-only",
    "--json",
];

/// A read-only sandbox still offers the model tools, and documents are not to be trusted with any.
const SETTINGS: [&str; 10] = [
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "web_search=\"disabled\"",
    "agents.enabled=false",
    "project_doc_max_bytes=0",
    "approval_policy=\"never\"",
    "analytics.enabled=false",
    "feedback.enabled=false",
    "otel.metrics_exporter=\"none\"",
    "check_for_update_on_startup=false",
];
const DISABLED: [&str; 11] = [
    // Its newer models are always shown a tool that runs JavaScript, which without this cannot run.
    "code_mode_host",
    "goals",
    "sleep_tool",
    "shell_tool",
    "plugins",
    "apps",
    "hooks",
    "multi_agent",
    "view_image",
    "image_generation",
    "unbounded_connection_retries",
];

/// Gives its standard input.
pub(super) fn prepare(process: &mut Command, call: &Call<'_>) -> io::Result<String> {
    process.args(ARGUMENTS);
    if !call.prompt.holds_schema {
        let schema = call.scratch.join("schema.json");
        fs::write(&schema, DECISION_SCHEMA.to_string())?;
        process.arg("--output-schema").arg(schema);
    }
    process.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    process.args(DISABLED.iter().flat_map(|feature| ["--disable", feature]));
    process.args(call.model.name.iter().map(|name| format!("--model={name}")));
    process.envs(call.key.map(|key| ("CODEX_API_KEY", key)));
    if let Some(url) = &call.model.base_url {
        let url = toml::Value::from(url.as_str());
        let key = call.key.map_or("", |_| ",env_key=\"CODEX_API_KEY\"");
        let patience = format!("stream_idle_timeout_ms={}", call.timeout_ms);
        let provider =
            format!("{{name=\"docmuster\",wire_api=\"responses\",{patience},base_url={url}{key}}}");
        process.args(["-c", "model_provider=\"docmuster\""]);
        process.args(["-c", &format!("model_providers.docmuster={provider}")]);
    }
    if call.model.base_url.is_some() || call.key.is_some() {
        // The user's login is there, which is not needed and must not go to another address.
        process.env("CODEX_HOME", call.scratch);
    }
    process.arg("-");
    Ok([&*call.prompt.standing, &call.prompt.task()].concat())
}

/// It exits with 0 whatever the model says, so only the events tell whether there is an answer.
pub(super) fn read(stdout: &[u8]) -> (Result<String, ModelFault>, Usage) {
    let (mut last_message, mut answer, mut usage) =
        (None, Err(ModelFault::ForeignReply), Usage::CALL);
    let lines = stdout.split(|&byte| byte == b'\n');
    for event in lines.filter_map(|line| serde_json::from_slice::<Value>(line).ok()) {
        match event["type"].as_str() {
            Some("item.completed") if event["item"]["type"] == "agent_message" => {
                last_message = event["item"]["text"].as_str().map(str::to_owned);
            }
            Some("turn.completed") => {
                answer =
                    last_message.take().filter(|text| !text.is_empty()).ok_or(ModelFault::Declined);
                usage.input_tokens = tokens(&event["usage"]["input_tokens"]);
                usage.cached_tokens = tokens(&event["usage"]["cached_input_tokens"]);
                usage.output_tokens = tokens(&event["usage"]["output_tokens"]);
            }
            Some("turn.failed") => answer = Err(fault_in(&event["error"].to_string())),
            _ => {}
        }
    }
    (answer, usage)
}

/// It passes on no code of the server's, only its own words for them.
fn fault_in(error: &str) -> ModelFault {
    const NO_QUOTA: [&str; 3] = ["Quota exceeded", "reached its spend limit", "status 402"];
    if NO_QUOTA.iter().any(|words| error.contains(words)) {
        ModelFault::NoQuota
    } else if blames_schema(error) {
        ModelFault::SchemaRefused
    } else {
        ModelFault::AgentFailed
    }
}
