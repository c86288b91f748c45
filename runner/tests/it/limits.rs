//! What lies past a limit is refused, with its cause.

use docmuster_engine::wire::Message;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message as Frame;

use crate::support::project::{Project, assert_says};
use crate::support::served::Served;

#[track_caller]
fn checks(document: &str, mut requirement: Value, exit: i32, says: &str) {
    requirement["id"] = "r".into();
    let project = Project::new();
    // Several go to worker threads, which have less stack.
    project.write("a.md", document).write("b.md", document).brief(json!([requirement]));
    let done = project.run("check --brief brief.json a.md b.md", exit);
    assert_says(&(done.stdout + &done.stderr), &[says]);
}

#[test]
fn markdown_that_is_too_deep_or_too_padded_is_unreadable() {
    let table = |columns, rows| {
        format!("{}\n{}\n{}\n", "|a".repeat(columns), "|-".repeat(columns), "x\n".repeat(rows))
    };
    let quoted = table(500, 500).replace('\n', "\n> ").repeat(60);
    for (document, exit, says) in [
        (">".repeat(50_000), 3, "100 blocks deep"),
        ("- ".repeat(50_000) + "a", 3, "100 blocks deep"),
        (table(500, 500).repeat(60), 3, "leave out more than 250000 cells"),
        (format!("> {quoted}"), 3, "leave out more than 250000 cells"),
        (table(500, 2) + &"x\n".repeat(5000), 0, "Passed"),
    ] {
        checks(&document, json!({ "kind": "not_empty" }), exit, says);
    }
}

#[test]
fn metadata_that_is_too_deep_or_too_aliased_is_a_finding() {
    let keys = "a.".repeat(70);
    let toml = format!("+++\nb = {}1{}\n+++\n", format!("{{{keys}a = ").repeat(70), "}".repeat(70));
    let alias = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let aliases = format!("---\na0: &a0 x\n{}---\n", (1..30).map(alias).collect::<String>());
    for (document, says) in [
        (toml, "more than 200 deep"),
        (aliases, "stand for more than 100000 values"),
        (format!("---\na:\n{}x\n---\n", "- ".repeat(50_000)), "nests more than 32 deep"),
    ] {
        checks(&document, json!({ "kind": "metadata" }), 1, says);
    }
}

#[test]
fn one_anchor_may_be_used_often() {
    let document = format!("---\na: &o ann\nb:\n{}---\n", "  - owner: *o\n".repeat(5000));
    checks(&document, json!({ "kind": "metadata" }), 0, "Passed");
}

#[test]
fn a_huge_pattern_is_a_mistake() {
    let long = r"\w".repeat(20_000);
    let schema = json!({ "properties": { "a": { "pattern": long } } });
    checks("", json!({ "kind": "matches", "pattern": long }), 2, "limit of 32 KiB");
    checks("", json!({ "kind": "metadata", "schema": schema }), 2, "limit of 32 KiB");
    checks("", json!({ "kind": "matches", "pattern": "((a{999}){999}){999}" }), 2, "size limit");
}

#[test]
fn a_schema_may_refer_to_itself_only_within_bounds() {
    let meets = |schema: Value| json!({ "kind": "metadata", "schema": schema });
    let mut doubling = json!({ "$ref": "#/$defs/0", "$defs": { "40": { "required": ["z"] } } });
    for n in 0..40 {
        let next = json!({ "$ref": format!("#/$defs/{}", n + 1) });
        doubling["$defs"][n.to_string()] = json!({ "allOf": [next, next] });
    }
    let by_id = json!({ "$id": "urn:example:a", "not": { "$ref": "urn:example:a" } });
    for schema in [json!({ "$ref": "#" }), by_id, doubling] {
        checks("", meets(schema), 2, "go in a circle");
    }
    let with = |key| json!({ "properties": { "a": { "$ref": "#" } }, "required": [key] });
    let deep = format!("---\na: {}{{}}{}\n---\n", "{a: ".repeat(25), "}".repeat(25));
    let either = json!({ "anyOf": [with("y"), with("z")] });
    let circle = json!({ "properties": { "a": { "$ref": "#/properties/a" } } });
    for schema in [either, circle] {
        checks(&deep, meets(schema), 1, "cannot be held against the schema");
    }
    checks(&deep, meets(with("a")), 1, "the metadata has no `a.a.a.");
}

#[test]
fn a_tree_of_several_kinds_meets_its_recursive_schema() {
    let kind = |name| json!({ "properties": { "kind": { "const": name }, "children": { "items": { "$ref": "#" } } } });
    let schema = json!({ "oneOf": (["a", "b", "c", "d", "e"].map(kind)) });
    let tree =
        (1..6).fold(json!({ "kind": "a" }), |it, _| json!({ "kind": "b", "children": [it, it] }));
    checks(
        &format!("---\n{tree}\n---\n"),
        json!({ "kind": "metadata", "schema": schema }),
        0,
        "Passed",
    );
}

#[test]
fn wildcards_that_lead_back_do_not_multiply() {
    let rule =
        json!({ "kind": "references", "key": "a", "template": "*/../".repeat(40) + "{value}" });
    checks("---\na: absent\n---\n", rule, 1, "does not exist");
}

#[test]
fn a_huge_content_expression_is_a_mistake() {
    let project = Project::new();
    for (content, says) in [("(".repeat(999), "too deeply"), ("doc{999}{999}".into(), "too often")]
    {
        let schema = json!({ "nodes": { "doc": { "content": content }, "text": {} } });
        project.write("a.md", "").write("schema.json", schema.to_string());
        assert_says(&project.run("show a.md --schema schema.json", 2).stderr, &[says]);
    }
}

#[test]
fn a_huge_or_special_file_is_not_read() {
    let project = Project::new();
    project.brief(json!([{ "id": "r", "kind": "not_empty" }]));
    std::fs::File::create(project.path("huge.md")).unwrap().set_len(129 << 20).unwrap();
    let made = std::process::Command::new("mkfifo").arg(project.path("pipe.md")).status();
    assert!(made.unwrap().success());
    let said = project.run("check --brief brief.json .", 3).stdout;
    assert_says(&said, &["limit of 128 MiB", "not a regular file"]);
}

#[test]
fn a_runaway_template_fails_its_mission() {
    let project = Project::new();
    let doubling = "{% set n = namespace(s='x') %}{% for _ in range(60) %}{% set n.s = n.s ~ n.s %}{% endfor %}";
    for (template, says) in [
        (doubling, "limit of 8000000 steps"),
        (&format!("{{{{ {}lost }}}}", "n+".repeat(15_000)), "undefined"),
        (
            "{% set n = namespace(l=[]) %}{% for _ in range(99) %}{% for _ in range(99999) %}{% set n.l = [n.l] %}{% endfor %}{% endfor %}",
            "limit of 8000000 steps",
        ),
        ("{% for _ in range(99) %}{{ 'x' * 999999 }}{% endfor %}", "limit of 32 MiB"),
    ] {
        project.manifest(json!({
            "bots": [{ "id": "t", "planner": "template" }],
            "missions": [{ "bot": "t", "template": template }],
        }));
        assert_says(&project.run("run --ephemeral", 3).stdout, &[says]);
    }
}

#[tokio::test]
async fn a_socket_may_send_little_before_its_token_and_much_after() {
    let project = Project::new();
    let server = Served::start(project.write("a.md", "Plan.\n"), "a.md");
    let address = server.url.replace("http", "ws") + "/sync";
    let large = "x".repeat(1 << 20);
    let (token, large) = (Message::Token(&server.token), Message::Stateless(&large));
    for (messages, is_heard) in [([large, token, token], false), ([token, large, token], true)] {
        let (mut socket, _) = tokio_tungstenite::connect_async(&address).await.unwrap();
        for message in messages {
            let _ = socket.send(Frame::binary(message.frame(Some("a.md")))).await;
        }
        let mut admissions = 0;
        while admissions < 2
            && let Some(Ok(Frame::Binary(frame))) = socket.next().await
        {
            let message = Message::read_named(&frame).unwrap().1;
            admissions += usize::from(matches!(message, Message::Authenticated { .. }));
        }
        assert_eq!(admissions, if is_heard { 2 } else { 0 });
    }
}
