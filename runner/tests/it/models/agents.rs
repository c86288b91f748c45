//! Fake `codex` and `claude` programs.

use std::fs::{Permissions, set_permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};

use super::{DEFAULT_KEY, OWN_KEY, USAGE, ask, outcome, run, run_with_keys, with_bot};
use crate::support::mock::Mock;
use crate::support::project::{Project, assert_says};
use crate::support::provider::done;

const AGENTS: [&str; 2] = ["codex", "claude"];
/// Notes how it was called, and prints the file `reply`.
const FAKE: &str = r#"#!/bin/sh
here=$(dirname "$0")
printf '[%s]' "$@" >"$here/arguments"
cat >"$here/input"; env >"$here/environment"; pwd >"$here/folder"; ls -A >"$here/files"
cat "$here/reply"
"#;

fn output_of(agent: &str, answer: &str) -> String {
    if agent == "claude" {
        let usage =
            json!({ "input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 7 });
        let answer: Value = serde_json::from_str(answer).unwrap_or_default();
        return json!({ "type": "result", "is_error": false, "structured_output": answer, "usage": usage }).to_string();
    }
    let said = |text| json!({ "type": "item.completed", "item": { "type": "agent_message", "text": text } });
    let usage = json!({ "input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 7 });
    format!(
        "{}\n{}\n{}\n",
        said("Let me see."),
        said(answer),
        json!({ "type": "turn.completed", "usage": usage })
    )
}

/// The fake ends with the shell's line `last`.
fn with_fake(agent: &str, reply: &str, last: &str) -> Project {
    let project = with_bot(json!({ "id": "bot", "planner": agent, "command": ["sh", "fake.sh"] }));
    project.write("fake.sh", [FAKE, last].concat()).write("reply", reply);
    project
}

#[test]
fn an_agent_is_found_on_the_path_and_gets_no_tools_or_configuration() {
    let flags = [
        ["[exec][--ignore-user-config]", "[--disable][shell_tool]", "[--output-schema]"],
        ["[--tools][]", "[--setting-sources][]", "[--json-schema]"],
    ];
    for (agent, flags) in AGENTS.into_iter().zip(flags) {
        let project = with_bot(json!({ "id": "bot", "planner": agent, "model": "m" }));
        project.write(agent, FAKE).write("reply", output_of(agent, &done()));
        set_permissions(project.path(agent), Permissions::from_mode(0o755)).unwrap();
        let path = format!("{}:/usr/bin:/bin", project.path("").display());
        let (entry, _) = outcome(&project, run_with_keys(&project).env("PATH", path), 0);
        assert_eq!(entry["completion"], "verified");
        assert_says(&project.read("arguments"), &[&flags[..], &["[--model=m]"]].concat());
        assert_says(&project.read("input"), &["Objective: Do it.", "[0] \"Plan.\""]);
        assert_eq!(project.read("files"), "");
        assert!(!Path::new(project.read("folder").trim()).exists());
    }
}

#[test]
fn an_agent_gets_only_the_key_for_its_address() {
    for (agent, own) in AGENTS.into_iter().zip(["OPENAI_API_KEY", "ANTHROPIC_API_KEY"]) {
        let (mock, project) = (Mock::new([]), with_fake(agent, &output_of(agent, &done()), ""));
        let elsewhere = ["OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"]
            .map(|name| (name, format!("http://{}", mock.address)));
        let refused = outcome(&project, run_with_keys(&project).envs(elsewhere.clone()), 3);
        assert_says(&refused.1, &["_BASE_URL`, so its key may not be"]);
        assert!(!project.has("environment"));
        outcome(&project, &mut run_with_keys(&project), 0);
        let environment = project.read("environment");
        let keys: Vec<_> = environment.lines().filter(|line| line.ends_with(DEFAULT_KEY)).collect();
        assert_eq!(keys, [format!("{own}={DEFAULT_KEY}")]);

        let bot =
            mock.bot(agent, json!({ "command": ["sh", "fake.sh"], "api_key_env": "OWN_KEY" }));
        project.manifest(json!({ "bots": [bot], "missions": [{ "bot": "bot" }] }));
        outcome(&project, run_with_keys(&project).envs(elsewhere), 0);
        assert!(!project.read("environment").contains("OPENAI_BASE_URL"));
        assert_says(&project.read("environment"), &[&format!("={OWN_KEY}")]);
        assert!(!project.read("environment").contains(DEFAULT_KEY));
        assert!(!project.read("arguments").contains(OWN_KEY));
    }
}

#[test]
fn an_agents_usage_is_counted_with_or_without_a_decision() {
    for agent in AGENTS {
        assert_eq!(ask(&with_fake(agent, &output_of(agent, &done()), ""), vec![]), (true, USAGE));
        assert_eq!(ask(&with_fake(agent, &output_of(agent, "{}"), ""), vec![]), (false, USAGE));
    }
}

#[test]
fn a_verbose_claude_has_its_result_in_a_list() {
    let session = format!(r#"[{{"type":"system"}},{}]"#, output_of("claude", &done()));
    assert_eq!(ask(&with_fake("claude", &session, ""), vec![]), (true, USAGE));
}

#[test]
fn an_agent_that_gives_no_decision_is_an_error() {
    let failed =
        |message| json!({ "type": "turn.failed", "error": { "message": message } }).to_string();
    let claude_failed =
        json!({ "type": "result", "is_error": true, "result": DEFAULT_KEY }).to_string();
    for (agent, reply, last, cause) in [
        ("codex", output_of("codex", "Gladly!"), "", "invalid JSON"),
        ("codex", output_of("codex", ""), "", "declined"),
        ("codex", output_of("codex", &done()), "exit 4", "status 4"),
        ("codex", failed(DEFAULT_KEY), "exit 1", "reported an error"),
        ("codex", failed("Quota exceeded."), "exit 1", "quota is used up"),
        ("codex", failed("It has reached its spend limit."), "exit 1", "quota is used up"),
        ("codex", String::new(), "echo $OPENAI_API_KEY >&2; exit 2", "status 2"),
        ("claude", output_of("claude", "Gladly!"), "", "declined"),
        ("claude", claude_failed, "exit 1", "reported an error"),
        ("claude", "Hello".to_owned(), "", "not in the form"),
    ] {
        let (entry, _) = run(&with_fake(agent, &reply, last), 3);
        assert_eq!(entry["reason"], "planner_failed");
        assert_says(entry["message"].as_str().unwrap(), &[cause]);
    }
}

#[test]
fn an_agents_own_timers_last_as_long_as_the_timeout() {
    let mock = Mock::new([]);
    for (agent, keys, file, expected) in [
        ("claude", json!({}), "environment", "CLAUDE_STREAM_IDLE_TIMEOUT_MS=600000\n"),
        ("claude", json!({ "timeout": "1h" }), "environment", "API_TIMEOUT_MS=3600000\n"),
        ("codex", json!({}), "arguments", "stream_idle_timeout_ms=600000,"),
    ] {
        let project = with_fake(agent, &output_of(agent, &done()), "");
        let mut bot = mock.bot(agent, keys);
        bot["command"] = json!(["sh", "fake.sh"]);
        run(project.manifest(json!({ "bots": [bot], "missions": [{ "bot": "bot" }] })), 0);
        assert_says(&project.read(file), &[expected]);
    }
}
