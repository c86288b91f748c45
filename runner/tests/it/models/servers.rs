//! Servers, well and badly behaved.

use std::process::Stdio;
use std::time::{Duration, Instant};

use docmuster_engine::protocol::Usage;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{SERVICES, USAGE, ask, run, with_bot};
use crate::support::mock::{Mock, Response};
use crate::support::project::{Project, append, assert_says, each, eventually};
use crate::support::provider::{chat_reply, done, error, messages_reply, reply};

const HALF_A_BODY: &str = "HTTP/1.1 200 OK\r\ncontent-length: 100\r\n\r\n{";

#[test]
fn a_right_first_edit_costs_one_call() {
    for planner in SERVICES {
        let mock = Mock::new([reply(planner, &done())]);
        let project = with_bot(mock.bot(planner, json!({})));
        assert_eq!(run(&project, 0).0["completion"], "verified");
        assert_eq!((&*project.read("out.md"), mock.received().len()), ("Plan.\n\nDone.\n", 1));
    }
}

#[test]
fn ask_takes_the_bots_keys_as_flags() {
    let (mock, project) = (Mock::new([reply("openai", &done())]), Project::new());
    let flags = format!("--model m --base-url http://{}/v1/ --max-output-tokens 9", mock.address);
    project.write("a.md", "").run(&format!("ask a.md Go --planner openai {flags}"), 0);
    assert_eq!(
        (&*project.read("a.md"), &mock.received()[0].body["max_tokens"]),
        ("Done.\n", &json!(9))
    );
}

#[test]
fn passing_trouble_is_retried_and_costs_no_step() {
    for (planner, statuses) in SERVICES.into_iter().zip([[429, 408, 500], [529, 409, 503]]) {
        let troubles = statuses.map(|status| error(status, "busy", "Later."));
        let responses =
            [&[Response::Break(HALF_A_BODY)], &troubles[..], &[reply(planner, &done())]];
        let mock = Mock::new(responses.concat());
        let (entry, _) = run(&with_bot(mock.bot(planner, json!({}))), 0);
        assert_eq!(
            (each(&entry["steps"], "result"), mock.received().len()),
            (json!(["confirmed"]), 5)
        );
    }
}

#[test]
fn a_retry_waits_as_long_as_the_server_asks() {
    let mock =
        Mock::new([Response::text(429, "").with("retry-after", "2"), reply("openai", &done())]);
    let began = Instant::now();
    run(&with_bot(mock.bot("openai", json!({}))), 0);
    assert!(began.elapsed() >= Duration::from_secs(2));
}

#[test]
fn usage_is_one_call_however_it_went() {
    let usage = |planner, responses: &[Response], keys| {
        ask(&with_bot(Mock::new(responses).bot(planner, keys)), vec![])
    };
    for planner in SERVICES {
        let throttled = [error(429, "busy", ""), reply(planner, &done())];
        assert_eq!(usage(planner, &throttled, json!({})), (true, USAGE));
        assert_eq!(usage(planner, &[reply(planner, "Gladly!")], json!({})), (false, USAGE));
        assert_eq!(usage(planner, &throttled[..1], json!({})), (false, Usage::CALL));
        assert_eq!(
            usage(planner, &throttled, json!({ "max_input": 9 })),
            (false, Usage::default())
        );
    }
    assert_eq!(usage("anthropic", &[messages_reply("{", "max_tokens")], json!({})), (false, USAGE));
}

#[test]
fn a_failure_names_its_cause_and_nothing_of_the_machine() {
    let answer = |decision: Value| reply("openai", &json!({ "decision": decision }).to_string());
    let edits = vec![json!({ "op": "append", "markdown": "A." }); 21];
    let cases = [
        ("openai", chat_reply(json!({ "content": done() }), "length"), "cut off", 1),
        ("openai", chat_reply(json!({ "content": done() }), "content_filter"), "declined", 1),
        ("openai", chat_reply(json!({ "content": null, "refusal": "No." }), "stop"), "declined", 1),
        ("anthropic", messages_reply(&done(), "max_tokens"), "cut off", 1),
        ("anthropic", messages_reply(&done(), "refusal"), "declined", 1),
        ("anthropic", messages_reply(&done(), "schema_enforcement_failed"), "not a decision", 2),
        ("anthropic", messages_reply("{", "model_context_window_exceeded"), "context was full", 1),
        ("anthropic", reply("openai", &done()), "not in the form", 1),
        ("openai", Response::text(200, "<html>"), "not in the form", 1),
        ("openai", Response::text(200, "[".repeat(100_000)), "not in the form", 1),
        ("openai", Response::text(200, " ".repeat(9 << 20)), "more than 8 MiB", 1),
        ("openai", reply("openai", "Gladly!"), "invalid JSON", 2),
        ("openai", reply("openai", &"[".repeat(60_000)), "not a decision", 2),
        ("openai", reply("openai", r#"{"action":"finish"}"#), "missing key `decision`", 2),
        ("openai", answer(json!({ "action": "finsh" })), "did you mean `finish`?", 2),
        ("openai", answer(json!({ "action": "edit", "edits": edits })), "21 edits", 2),
        ("openai", answer(append(&"a".repeat(64 << 10))), "longer than 64 KiB", 2),
        ("openai", error(401, "invalid_api_key", "Who?"), "401; check the key", 1),
        ("openai", Response::text(404, "[]"), "404; check `model`", 1),
        ("anthropic", error(529, "overloaded_error", ""), "529; retrying did not help", 5),
        ("openai", Response::text(429, "").with("retry-after", "86400"), "429", 1),
    ];
    for (planner, response, cause, requests) in cases {
        let mock = Mock::new([response]);
        let (entry, _) = run(&with_bot(mock.bot(planner, json!({}))), 3);
        assert_eq!((&entry["reason"], mock.received().len()), (&json!("planner_failed"), requests));
        assert_says(entry["message"].as_str().unwrap(), &[cause]);
        assert!(!entry.to_string().contains("127.0.0.1"));
    }
}

#[test]
fn the_timeout_covers_stalls_and_retries() {
    for (response, cause) in [
        (Response::Stall(""), "`timeout` of 1s"),
        (Response::Stall(HALF_A_BODY), "`timeout` of 1s"),
        (Response::Break(""), "could not be reached"),
    ] {
        let bot = Mock::new([response]).bot("openai", json!({ "timeout": "1s" }));
        assert_says(run(&with_bot(bot), 3).0["message"].as_str().unwrap(), &[cause]);
    }
}

#[test]
fn a_signal_ends_a_call_and_a_pause() {
    for response in [Response::Stall(""), Response::text(429, "").with("retry-after", "500")] {
        let mock = Mock::new([response]);
        let project = with_bot(mock.bot("openai", json!({ "timeout": "1h" })));
        let mut child =
            project.command("run").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually(|| mock.received().len() == 1);
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        eventually(|| child.try_wait().unwrap().is_some());
        assert_eq!(child.wait().unwrap().code(), Some(130));
    }
}

#[test]
fn a_used_up_quota_stops_all_calls_of_that_bot_only() {
    let mock = Mock::new([error(429, "insufficient_quota", "Pay."), reply("openai", &done())]);
    let bots = ["bot", "other"].map(|id| mock.bot("openai", json!({ "id": id })));
    let missions = [("a", "bot"), ("b", "bot"), ("c", "other")]
        .map(|(id, bot)| json!({ "id": id, "bot": bot }));
    let messages = Project::new()
        .manifest(json!({ "bots": bots, "missions": missions }))
        .column("run", 3, "message");
    assert_says(messages[0].as_str().unwrap(), &["quota is used up"]);
    assert_eq!(
        (&messages[1], &messages[2], mock.received().len()),
        (&messages[0], &json!("Added."), 2)
    );
}

#[test]
fn a_spend_limit_is_a_used_up_quota_and_is_not_retried() {
    let limited =
        |code: &str| json!({ "type": "rate_limit_error", "details": { "error_code": code } });
    let own_limit = "You have reached your specified workspace API usage limits.";
    for (planner, status, error, is_quota) in [
        ("openai", 429, json!({ "code": "credit_balance_exhausted" }), true),
        ("openai", 429, json!({ "code": "project_spend_limit_exceeded" }), true),
        ("openai", 429, json!({ "code": "rate_limit_exceeded" }), false),
        ("anthropic", 402, json!({ "type": "billing_error" }), true),
        ("anthropic", 400, json!({ "type": "invalid_request_error", "message": own_limit }), true),
        ("anthropic", 429, limited("enforced_spend_limit_reached"), true),
        ("anthropic", 429, limited("ramp_limit_exceeded"), false),
    ] {
        let refusal =
            Response::json(status, &json!({ "error": error })).with("retry-after-ms", "1");
        let mock = Mock::new([refusal]);
        let (_, said) = run(&with_bot(mock.bot(planner, json!({}))), 3);
        assert_eq!(
            (said.contains("quota is used up"), mock.received().len() == 1),
            (is_quota, is_quota),
            "{error}"
        );
    }
}

#[test]
fn a_gateway_to_openai_gets_the_token_limit_under_its_current_name() {
    let refusal = json!({ "error": { "code": "unsupported_parameter", "param": "max_tokens" } });
    let mock = Mock::new([Response::json(400, &refusal), reply("openai", &done())]);
    run(&with_bot(mock.bot("openai", json!({ "max_output_tokens": 9 }))), 0);
    let body = &mock.received()[1].body;
    assert_eq!(json!([body["max_tokens"], body["max_completion_tokens"]]), json!([null, 9]));
}

#[test]
fn too_large_an_input_is_not_sent() {
    let mock = Mock::new([reply("openai", &done())]);
    let project = with_bot(mock.bot("openai", json!({})));
    let (entry, _) = run(project.write("doc.md", "Words. ".repeat(75_000)), 3);
    assert_eq!(json!([entry["reason"], entry["steps"]]), json!(["input_too_large", []]));
    assert_says(entry["message"].as_str().unwrap(), &["`max_input` allows 524288"]);
    assert!(mock.received().is_empty());
}
