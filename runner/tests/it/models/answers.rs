//! Answers and errors that are easy to misread.

use serde_json::{Value, json};

use super::{SERVICES, outcome, run, run_with_keys, with_bot};
use crate::support::mock::{Mock, Response};
use crate::support::project::{Project, assert_says, each};
use crate::support::provider::{chat_reply, done, error, messages_reply, reply};

const NO_BALANCE: &str = "Your credit balance is too low to access the Anthropic API.";

/// The missions `a` and `b`, one after the other.
fn with_two_missions(bots: [Value; 2]) -> Project {
    let missions =
        json!([{ "id": "a", "bot": bots[0]["id"] }, { "id": "b", "bot": bots[1]["id"] }]);
    let mut bots = bots.to_vec();
    bots.dedup();
    let project = Project::new();
    project.manifest(json!({ "bots": bots, "missions": missions }));
    project
}

#[test]
fn a_wrapped_decision_and_an_enum_in_another_case_cost_one_call() {
    let answers = [
        format!("Here:\n```json\n{}\n```", done()),
        format!("<think>{}</think>\n{}", "Hm. ".repeat(20_000), done()),
        done().replace(r#""edit""#, r#""Edit""#).replace("append", "APPEND"),
    ];
    for planner in SERVICES {
        for answer in &answers {
            let mock = Mock::new([reply(planner, answer)]);
            let project = with_bot(mock.bot(planner, json!({})));
            run(&project, 0);
            assert_eq!((&*project.read("out.md"), mock.received().len()), ("Plan.\n\nDone.\n", 1));
        }
    }
}

#[test]
fn an_answer_that_is_no_decision_goes_back_once() {
    for (planner, first, told) in [
        ("openai", reply("openai", "Gladly!"), "Gladly!"),
        ("openai", chat_reply(json!({ "content": null, "reasoning": "Hm." }), "stop"), "nothing"),
        ("anthropic", reply("anthropic", r#"{"decision":{"action":"finsh"}}"#), "did you mean"),
        ("anthropic", messages_reply("{", "schema_enforcement_failed"), "not to fit"),
    ] {
        let mock = Mock::new([first, reply(planner, &done())]);
        let project = with_bot(mock.bot(planner, json!({})));
        let said = project.run("run --record tape.json --report r.json", 0).stdout;
        assert_says(&said, &["2 calls", "200 input tokens"]);
        assert_says(&mock.received()[1].body.to_string(), &["was not a decision", told]);
        let recorded: Value = serde_json::from_str(&project.read("r.json")).unwrap();
        assert_eq!(each(&recorded["missions"][0]["steps"], "result"), json!(["confirmed"]));
        assert_eq!(project.report("run --replay tape.json", 0), recorded);
        assert_eq!(mock.received().len(), 2);
    }
}

#[test]
fn the_second_chance_is_within_the_budget() {
    for budget in [json!({ "calls": 1 }), json!({ "tokens": 100 })] {
        let mock = Mock::new([reply("openai", "Gladly!"), reply("openai", &done())]);
        let project = Project::new();
        let bots = [mock.bot("openai", json!({}))];
        project.manifest(json!({ "budget": budget, "bots": bots, "missions": [{ "bot": "bot" }] }));
        assert_eq!(project.column("run", 3, "reason"), json!(["budget_exceeded"]));
        assert_eq!(mock.received().len(), 1);
    }
}

#[test]
fn an_error_inside_a_success_is_retried_if_it_may_pass() {
    let broken_off = json!({ "message": { "content": done() }, "finish_reason": "error" });
    for (planner, body) in [
        ("openai", json!({ "error": { "code": 502, "message": "Upstream failed." } })),
        ("openai", json!({ "error": { "code": "429" } })),
        ("openai", json!({ "error": { "code": null, "type": "server_error" } })),
        ("openai", json!({ "choices": [broken_off] })),
        ("openai", json!({ "choices": [{ "error": { "code": 503 } }] })),
        ("openai", json!({ "object": "error", "code": 500 })),
        ("anthropic", json!({ "type": "error", "error": { "type": "overloaded_error" } })),
    ] {
        let trouble = Response::json(200, &body).with("retry-after-ms", "1");
        let mock = Mock::new([trouble, reply(planner, &done())]);
        run(&with_bot(mock.bot(planner, json!({}))), 0);
        assert_eq!(mock.received().len(), 2, "{body}");
    }
}

#[test]
fn an_error_inside_a_success_that_will_not_pass_is_named() {
    for (error, expected) in [
        (json!({ "code": 401, "message": "Who?" }), ["401; check the key", "Who?"]),
        (json!({ "code": 402, "message": "Pay." }), ["quota is used up", "Pay."]),
        (json!("No such model."), ["reported an error", "No such model."]),
    ] {
        let mock = Mock::new([Response::json(200, &json!({ "error": error }))]);
        assert_says(&run(&with_bot(mock.bot("openai", json!({}))), 3).1, &expected);
        assert_eq!(mock.received().len(), 1);
    }
}

#[test]
fn an_empty_error_beside_an_answer_is_none() {
    for error in [Value::Null, json!({}), json!(""), json!({ "code": 0, "message": "" })] {
        let body = json!({ "error": error, "choices": [{ "message": { "content": done() } }] });
        run(&with_bot(Mock::new([Response::json(200, &body)]).bot("openai", json!({}))), 0);
    }
}

#[test]
fn an_empty_account_is_asked_once_by_all_the_bots_that_share_it() {
    for (planner, refusal) in [
        ("openai", Response::text(402, "Pay.")),
        ("anthropic", error(400, "invalid_request_error", NO_BALANCE)),
    ] {
        for (other_key, requests) in [("OWN_KEY", 1), ("OPENAI_API_KEY", 2)] {
            let mock = Mock::new([refusal.clone()]);
            let bots = [("one", "OWN_KEY"), ("other", other_key)]
                .map(|(id, key)| mock.bot(planner, json!({ "id": id, "api_key_env": key })));
            let (_, said) = run(&with_two_missions(bots), 3);
            assert_eq!(
                (said.matches("quota is used up").count(), mock.received().len()),
                (2, requests)
            );
        }
    }
}

#[test]
fn a_402_for_too_many_calls_at_once_is_retried() {
    let error =
        json!({ "code": 402, "metadata": { "limit_source": "openrouter_in_flight_budget" } });
    let throttled = Response::json(402, &json!({ "error": error })).with("retry-after", "0");
    run(&with_bot(Mock::new([throttled, reply("openai", &done())]).bot("openai", json!({}))), 0);
}

#[test]
fn a_schema_that_is_refused_goes_into_the_prompt_from_then_on() {
    let finish = r#"{"decision":{"action":"finish"}}"#;
    for (planner, status, message) in [
        ("anthropic", 400, "The compiled grammar is too large."),
        ("anthropic", 400, "Schema is too complex for compilation."),
        ("openai", 400, "This response_format type is unavailable now"),
        ("openai", 500, "Failed to parse grammar"),
    ] {
        let mock =
            Mock::new([error(status, "invalid_request_error", message), reply(planner, finish)]);
        let bot = mock.bot(planner, json!({}));
        let (_, said) = run(&with_two_missions([bot.clone(), bot]), 0);
        assert_says(&said, &["2 calls"]);
        let places = mock.received().into_iter().map(|request| {
            let is_beside = ["response_format", "output_config"].map(|key| request.body.get(key));
            (is_beside != [None, None], request.body.to_string().contains("fit this JSON Schema"))
        });
        assert_eq!(places.collect::<Vec<_>>(), [(true, false), (false, true), (false, true)]);
    }
}

#[test]
fn a_schema_that_was_not_to_blame_is_sent_again() {
    let refusal = error(400, "invalid_request_error", "The request does not match our schema.");
    let mock = Mock::new([refusal.clone(), refusal, reply("openai", &done())]);
    let bot = mock.bot("openai", json!({}));
    let project = with_two_missions([bot.clone(), bot]);
    assert_says(&outcome(&project, &mut run_with_keys(&project), 3).1, &["status 400"]);
    assert!(mock.received()[2].body.get("response_format").is_some());
}

#[test]
fn a_prompt_that_the_server_cut_short_is_an_error() {
    let chat = |answer: &str, usage: Value| json!({ "choices": [{ "message": { "content": answer } }], "usage": usage });
    let messages = |usage: Value| {
        let content = [json!({ "type": "text", "text": done() })];
        json!({ "content": content, "stop_reason": "end_turn", "usage": usage })
    };
    for (planner, body, is_cut) in [
        ("openai", chat(&done(), json!({ "prompt_tokens": 4096 })), true),
        ("openai", chat("What plan?", json!({ "prompt_tokens": 2050 })), true),
        ("openai", chat(&done(), json!({ "prompt_tokens": 15_000 })), false),
        ("openai", chat(&done(), Value::Null), false),
        ("anthropic", messages(json!({ "input_tokens": 8192 })), true),
        (
            "anthropic",
            messages(json!({ "input_tokens": 2048, "cache_read_input_tokens": 13_000 })),
            false,
        ),
    ] {
        let mock = Mock::new([Response::json(200, &body)]);
        let project = with_bot(mock.bot(planner, json!({})));
        project.write("doc.md", "The plan has many plain words in it.\n\n".repeat(1000));
        let (_, said) = run(&project, if is_cut { 3 } else { 0 });
        assert_eq!(said.contains("OLLAMA_CONTEXT_LENGTH"), is_cut, "{body}");
        assert_eq!((project.has("out.md"), mock.received().len()), (!is_cut, 1));
    }
}

#[test]
fn a_prompt_that_may_just_fill_ollamas_context_is_counted_again() {
    let counting = |count: u64| {
        let body = json!({
            "choices": [{ "message": { "content": done() } }],
            "usage": { "prompt_tokens": count },
            "system_fingerprint": "fp_ollama",
        });
        Response::json(200, &body)
    };
    for (paragraphs, counts, is_cut) in [
        (75, [2048, 2056], false),
        (200, [4096, 4104], false),
        (200, [4096, 2050], false),
        (200, [4096, 4096], true),
    ] {
        let mock = Mock::new(counts.map(counting));
        let project = with_bot(mock.bot("openai", json!({})));
        project.write("doc.md", "The plan has many plain words in it.\n\n".repeat(paragraphs));
        let (_, said) = run(&project, if is_cut { 3 } else { 0 });
        assert_eq!(said.contains("OLLAMA_CONTEXT_LENGTH"), is_cut, "{counts:?}");
        assert_says(&said, &["1 call"]);
        let sizes: Vec<_> = mock.received().iter().map(|it| it.body.to_string().len()).collect();
        assert!(matches!(sizes[..], [first, second] if first < second), "{counts:?}: {sizes:?}");
    }
}

#[test]
fn a_mission_gives_the_same_whether_or_not_another_met_the_refused_schema_first() {
    // The prompt fits, fits only without the schema, or does not fit at all.
    for (words, exit) in [(1, 0), (700, 3), (2000, 3)] {
        let results = [["a", "b"], ["b", "a"]].map(|order| {
            let mock =
                Mock::answering(|all| match all.last().unwrap().body.get("response_format") {
                    Some(_) => error(400, "invalid_request_error", "No response_format here."),
                    None => reply("openai", &done()),
                });
            let documents = [("a", 1), ("b", words)]
                .map(|(id, words)| json!({ "id": id, "text": "Words ".repeat(words) }));
            let project = Project::new();
            project.manifest(json!({
                "jobs": 1,
                "budget": { "calls": 2 },
                "bots": [mock.bot("openai", json!({ "max_input": 9000 }))],
                "documents": documents,
                "missions": order.map(|id| json!({ "id": id, "document": id, "bot": "bot" })),
            }));
            let report = project.report("run --record tape.json", exit);
            let tape: Value = serde_json::from_str(&project.read("tape.json")).unwrap();
            let place = usize::from(order[1] == "b");
            [report["missions"][place].clone(), tape["calls"][place].clone()]
        });
        assert_eq!(results[0], results[1]);
    }
}
