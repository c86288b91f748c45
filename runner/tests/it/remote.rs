//! Missions on a docmuster server. `interop/remote.test.js` has what holds on every back end.

use std::os::unix::process::ExitStatusExt;

use serde_json::{Value, json};

use crate::support::project::{
    Project, all_said, append, assert_says, each, eventually, shell_bot, swap,
};
use crate::support::relay::{Fate, Relay, TOKEN};
use crate::support::served::Served;

struct Remote {
    project: Project,
    relay: Relay,
}

impl Remote {
    fn new(missions: Value) -> Self {
        let project = Project::new();
        let relay = Relay::start(project.write("live.md", "Plan.\n"));
        let remote = Self { project, relay };
        remote.declare(json!({}), json!({ "missions": missions }));
        remote
    }

    fn declare(&self, more: Value, mut keys: Value) {
        let url = format!("http://{}/", self.relay.address);
        let mut document =
            json!({ "id": "doc", "url": url, "name": "live.md", "token_env": "TOKEN" });
        document.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        keys["documents"] = json!([document, { "id": "copy", "text": "Mine." }]);
        self.project.manifest(keys);
    }

    /// Gives all that it printed.
    #[track_caller]
    fn run(&self, arguments: &str, exit: i32) -> String {
        let output = self.project.command(arguments).env("TOKEN", TOKEN).output().unwrap();
        let said = all_said(output, exit);
        assert!(!said.contains(TOKEN), "{said}");
        said
    }

    #[track_caller]
    fn entries(&self, arguments: &str, exit: i32) -> Value {
        let said = self.run(&format!("{arguments} --format json"), exit);
        let mut values = serde_json::Deserializer::from_str(&said).into_iter::<Value>();
        let report = values.next().unwrap().unwrap();
        assert!(!report.to_string().contains("127.0.0.1"), "{report}");
        report["missions"].clone()
    }

    fn kill_at(&self, point: &str) {
        let mut command = self.project.command("run");
        let output = command.env("TOKEN", TOKEN).env("DOCMUSTER_FAIL_POINT", point).output();
        assert_eq!(output.unwrap().status.signal(), Some(9));
    }

    #[track_caller]
    fn becomes(&self, text: &str) {
        eventually(|| self.project.read("live.md") == text);
    }

    fn request_ids(&self, tool: &str) -> Vec<Value> {
        self.relay.calls(tool).iter().map(|call| call["request_id"].clone()).collect()
    }
}

fn done() -> Value {
    json!([{ "steps": [append("Done.")], "brief": "done" }])
}

#[test]
fn a_lost_answer_is_settled_by_sending_the_same_request_again() {
    let remote = Remote::new(done());
    remote.relay.rule(|tool, earlier| match (tool, earlier) {
        ("edit_document", 0 | 1) => Fate::AnswerLost,
        _ => Fate::Answered,
    });
    let entry = &remote.entries("run", 0)[0];
    assert_eq!(each(&entry["steps"], "result"), json!(["confirmed", "verified"]));
    assert_eq!(entry["document"], "live.md");
    let calls = remote.relay.calls("edit_document");
    assert_eq!(calls, [&calls[0]; 3].map(Value::clone));
    remote.becomes("Plan.\n\nDone.\n");
    eventually(|| remote.relay.calls("set_presence").iter().any(|it| it["state"] == "happy"));
}

#[test]
fn or_else_by_its_receipt_and_without_one_the_edits_are_kept() {
    for (receipt, exit, reason) in
        [(Fate::Answered, 0, Value::Null), (Fate::AnswerLost, 3, "unknown_receipt".into())]
    {
        let remote = Remote::new(done());
        remote.relay.rule(move |tool, earlier| match (tool, earlier) {
            ("edit_document", 0) => Fate::AnswerLost,
            ("edit_document", _) => Fate::TurnedAway,
            ("get_receipt", _) => receipt,
            _ => Fate::Answered,
        });
        assert_eq!(remote.entries("run", exit)[0]["reason"], reason);
        remote.becomes("Plan.\n\nDone.\n");
    }
}

#[test]
fn a_killed_run_blocks_its_document_and_waits_for_the_server() {
    let remote = Remote::new(done());
    remote.kill_at("answered:1");
    assert_says(&remote.run("run", 3), &["live.md", "docmuster resume", "docmuster cancel"]);
    for file in std::fs::read_dir(remote.project.path(".docmuster")).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains(TOKEN));
    }
    remote.relay.rule(|_, _| Fate::TurnedAway);
    assert_says(&remote.run("resume", 3), &["refuses the token", "has not ended"]);
    remote.relay.rule(|_, _| Fate::Answered);
    remote.run("resume", 0);
    let ids = remote.request_ids("edit_document");
    assert_eq!(ids, [&ids[0]; 2].map(Value::clone));
    remote.becomes("Plan.\n\nDone.\n");
}

#[test]
fn a_kill_at_any_commit_leaves_each_edit_once() {
    for count in 1..=3 {
        for point in ["committing", "committed"] {
            let steps = [append("One."), append("Done.")];
            let remote = Remote::new(json!([{ "steps": steps, "brief": "done" }]));
            remote.kill_at(&format!("{point}:{count}"));
            remote.run("resume", 0);
            remote.becomes("Plan.\n\nOne.\n\nDone.\n");
        }
    }
}

#[test]
fn an_undo_that_cannot_be_delivered_holds_later_missions_back_until_resumed() {
    let remote = Remote::new(json!([
        { "id": "bad", "steps": [append("One.")], "brief": "done" },
        { "id": "good", "steps": [append("Done.")] },
    ]));
    remote.relay.rule(|tool, earlier| match (tool, earlier) {
        ("undo", 1) => Fate::TurnedAway,
        _ => Fate::Answered,
    });
    assert_eq!(each(&remote.entries("run", 3), "outcome"), json!(["error", "skipped"]));
    assert_eq!(each(&remote.entries("resume", 1), "outcome"), json!(["failed", "passed"]));
    remote.becomes("Plan.\n\nDone.\n");
}

#[test]
fn a_comment_reaches_the_server_although_the_run_is_killed() {
    let comment = json!({ "action": "comment", "find": "Plan", "message": "Which?" });
    let remote = Remote::new(json!([{ "bot": "reviewer", "steps": [comment] }]));
    remote.kill_at("sending:1");
    remote.run("resume", 0);
    assert_says(&remote.relay.ask("list_comments").to_string(), &["Which?", "Plan"]);
}

#[test]
fn a_mission_under_review_proposes_once_and_leaves_the_document_alone() {
    let steps = [swap("Plan", "Idea")];
    let remote = Remote::new(json!([{ "bot": "reviewer", "review": true, "steps": steps }]));
    assert_says(&remote.run("run --ephemeral", 2), &["needs the journal"]);
    remote.relay.rule(|tool, earlier| match (tool, earlier) {
        ("propose", 0) => Fate::AnswerLost,
        ("propose", 1) => Fate::TurnedAway,
        _ => Fate::Answered,
    });
    assert_says(&remote.run("run", 3), &["has not ended"]);
    assert_eq!(each(&remote.entries("resume", 0)[0]["proposals"], "after"), json!(["Idea."]));
    assert_eq!(each(&remote.relay.ask("list_proposals")["proposals"], "author"), json!(["nuri"]));
    assert_eq!(remote.relay.ask("read_document")["markdown"], "Plan.\n");
}

#[test]
fn an_ended_mission_is_undone_and_a_selection_brings_in_no_earlier_writer() {
    let remote = Remote::new(json!([
        { "id": "first", "steps": [append("One.")] },
        { "id": "second", "steps": [swap("Plan", "Idea")] },
    ]));
    remote.run("run --filter second", 0);
    remote.becomes("Idea.\n");
    remote.run("run --filter first", 0);
    assert_says(&remote.run("undo second", 0), &["-Idea.", "+Plan."]);
    remote.becomes("Plan.\n\nOne.\n");
    assert_says(&remote.run("undo second", 0), &["undone already"]);
    assert_says(&remote.run("list", 0), &["(undone)"]);
}

#[test]
fn copies_context_and_outputs_come_from_the_server() {
    let remote = Remote::new(done());
    let reader = shell_bot("reader", "cat >request.json; finish");
    let missions = json!([
        { "id": "try", "bot": null, "bots": ["writer"], "steps": [append("Tried.")] },
        { "id": "write", "steps": [append("Done.")] },
        { "id": "read", "document": "copy", "bot": "reader", "context": ["doc"] },
    ]);
    remote
        .declare(json!({ "output": "out.md" }), json!({ "bots": [reader], "missions": missions }));
    assert_says(remote.entries("run", 0)[0]["diff"].as_str().unwrap(), &["Plan.", "+Tried."]);
    let request: Value = serde_json::from_str(&remote.project.read("request.json")).unwrap();
    assert_eq!(request["context"][0]["markdown"], "Plan.\n\nDone.\n");
    assert_eq!(remote.project.read("out.md"), "Plan.\n\nDone.\n");
}

#[test]
fn a_scenario_starts_from_a_copy() {
    let remote = Remote::new(done());
    let scenarios = json!([{ "id": "race", "missions": ["m"], "schedule": ["m"] }]);
    remote.declare(json!({}), json!({ "missions": done(), "scenarios": scenarios }));
    assert_says(&remote.run("run --format json", 0), &[r"Plan.\n\nDone.\n"]);
    assert_eq!(remote.relay.ask("read_document")["markdown"], "Plan.\n");
}

#[test]
fn ask_edits_a_served_document_and_a_failing_bot_cannot_show_the_token() {
    let remote = Remote::new(done());
    let ask = format!("ask live.md Go. --url http://{} --token-env TOKEN", remote.relay.address);
    remote.run(&format!("{ask} --planner template --template New."), 0);
    remote.becomes("New.\n");
    let said = remote.run(&format!("{ask} --command 'sh -c \"echo $TOKEN >&2; exit 1\"'"), 3);
    assert_says(&said, &["[key]"]);
}

#[test]
fn mistakes_are_exit_2_and_a_servers_refusals_exit_3() {
    let remote = Remote::new(done());
    assert_says(&remote.run("run --ephemeral", 2), &["needs the journal"]);
    let with_token = format!("http://{}/?token={TOKEN}", remote.relay.address);
    for (keys, exit, words) in [
        (json!({ "url": with_token }), 2, "`token_env`"),
        (json!({ "url": "notes.md" }), 2, "not a URL"),
        (json!({ "in_place": true }), 2, "both `url` and `in_place`"),
        (json!({ "protocol": "hocuspocus" }), 2, "ws://"),
        (json!({ "name": "other.md" }), 3, "no such document"),
        (json!({ "token_env": "UNSET" }), 3, "`UNSET`"),
        (json!({ "token_env": "PATH" }), 3, "refuses the token"),
    ] {
        remote.declare(keys, json!({ "missions": done() }));
        assert_says(&remote.run("run", exit), &[words]);
    }
    let entry = |id: &str, slash: &str| {
        let url = format!("http://{}{slash}", remote.relay.address);
        json!({ "id": id, "url": url, "name": "live.md", "token_env": "TOKEN" })
    };
    let documents = [entry("doc", ""), entry("again", "//")];
    remote.project.manifest(json!({ "documents": documents, "missions": done() }));
    assert_says(&remote.run("run", 2), &["the same document"]);
    assert_eq!(remote.relay.calls("edit_document").len(), 0);
}

#[test]
fn a_redirect_is_not_followed() {
    let remote = Remote::new(done());
    remote.relay.rule(|_, earlier| if earlier == 0 { Fate::Redirected } else { Fate::Answered });
    assert_says(&remote.run("run", 3), &["redirects"]);
    assert_eq!(remote.relay.calls("get_schema").len(), 1);
}

#[test]
fn a_writer_on_a_served_copy_is_not_called_a_reviewer() {
    let project = Project::new();
    let server = Served::start(project.manifest(json!({ "missions": [{}] })), "");
    let ask = "ask doc Go --planner template --template New. --token-env TOKEN --url";
    for (role, why) in [("writer", "read-only"), ("reviewer", "a reviewer cannot edit")] {
        let mut command = project.command(&format!("{ask} {} --role {role}", server.url));
        let said = all_said(command.env("TOKEN", &server.token).output().unwrap(), 1);
        assert_says(&said, &["edit_not_allowed", why]);
        assert_eq!(said.contains("reviewer"), role == "reviewer", "{said}");
    }
}
