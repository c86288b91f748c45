//! Where API keys go, and the bots' keys in a manifest.

use serde_json::json;

use super::{DEFAULT_KEY, OWN_KEY, SERVICES, outcome, run, run_with_keys, with_bot};
use crate::support::mock::{Mock, Response};
use crate::support::project::{Project, append, assert_says, shell_bot};
use crate::support::provider::{done, error, reply};

#[test]
fn another_address_gets_only_the_key_that_is_named() {
    for (planner, header) in SERVICES.into_iter().zip(["authorization", "x-api-key"]) {
        let mock = Mock::new([reply(planner, &done())]);
        run(&with_bot(mock.bot(planner, json!({}))), 0);
        run(&with_bot(mock.bot(planner, json!({ "api_key_env": "OWN_KEY" }))), 0);
        let received = mock.received();
        assert_eq!(received[0].header(header), None);
        assert!(received[1].header(header).unwrap().ends_with(OWN_KEY));
        assert!(!format!("{received:?}").contains(DEFAULT_KEY));
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Mock::new([reply("anthropic", &done())]);
    let location = format!("http://{}/v1/messages", elsewhere.address);
    let mock = Mock::new([Response::text(307, "").with("location", &location)]);
    let (_, said) = run(&with_bot(mock.bot("anthropic", json!({ "api_key_env": "OWN_KEY" }))), 3);
    assert_says(&said, &["redirects are not followed", &location]);
    assert!(elsewhere.received().is_empty());
}

#[test]
fn a_missing_key_fails_the_first_call_and_not_the_loading() {
    let mock = Mock::new([reply("openai", &done())]);
    let project = with_bot(mock.bot("openai", json!({ "api_key_env": "OTHER_KEY" })));
    project.run("validate", 0);
    assert_says(&run(&project, 3).1, &["no key in the environment variable `OTHER_KEY`"]);
    let (_, said) = outcome(&project, run_with_keys(&project).env("OTHER_KEY", "two\nlines"), 3);
    assert_says(&said, &["characters that no key has"]);
    assert!(mock.received().is_empty());
}

#[test]
fn a_key_that_a_server_echoes_is_hidden() {
    let escaped = |text: String| text.replace("own-", "own\\u002d");
    let edit = json!({ "decision": append(OWN_KEY) }).to_string();
    for (response, exit) in [
        (error(401, "invalid_api_key", OWN_KEY), 3),
        (Response::text(400, escaped(json!([OWN_KEY]).to_string())), 3),
        (reply("openai", &escaped(json!({ "decision": { "action": OWN_KEY } }).to_string())), 3),
        (reply("openai", &edit), 3),
        (reply("openai", &escaped(edit)), 3),
    ] {
        let bot = Mock::new([response]).bot("openai", json!({ "api_key_env": "OWN_KEY" }));
        assert_says(&run(&with_bot(bot), exit).1, &["[key]"]);
    }
}

#[test]
fn a_command_cannot_print_any_bots_key() {
    let keys = "$OWN_KEY $OPENAI_API_KEY";
    let model = Mock::new([]).bot("openai", json!({ "id": "model", "api_key_env": "OWN_KEY" }));
    for (script, exit) in [
        (format!("echo {keys} >&2; exit 1"), 3),
        (format!("echo {keys}"), 3),
        (format!(r#"printf '{{"action":"needs_attention","message":"%s %s"}}' {keys}"#), 1),
    ] {
        let project = Project::new();
        project.manifest(
            json!({ "bots": [shell_bot("bot", &script), model], "missions": [{ "bot": "bot" }] }),
        );
        assert_says(&run(&project, exit).1, &["[key] [key]"]);
    }
}

#[test]
fn keys_that_do_not_fit_are_mistakes() {
    for (mut bot, mistake) in [
        (json!({ "planner": "openai" }), "missing key `model`"),
        (json!({ "planner": "script", "model": "m" }), "the planner `script` takes no `model`"),
        (json!({ "planner": "anthropic", "model": "m", "command": ["a"] }), "takes no `command`"),
        (json!({ "planner": "codex", "max_output_tokens": 9 }), "one of `claude`, `openai`"),
        (json!({ "planner": "claude", "base_url": "localhost:80" }), "not an HTTP address"),
        (
            json!({ "planner": "claude", "base_url": "http://a:b@localhost" }),
            "user name or password",
        ),
        (json!({ "planner": "codex", "api_key_env": "$KEY" }), "not the name of an environment"),
        (json!({ "planner": "codex", "max_input": 0 }), "1 or more"),
    ] {
        bot["id"] = "bot".into();
        assert_says(&with_bot(bot).run("validate", 2).stderr, &[mistake]);
    }
}
