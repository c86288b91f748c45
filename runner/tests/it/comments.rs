//! Comments and verdicts.

use serde_json::{Value, json};

use crate::support::project::{Project, assert_says, each, in_place, shell_bot};

fn reviewing(mut mission: Value) -> Project {
    let project = Project::new();
    mission["bot"] = "reviewer".into();
    project
        .write("doc.md", "# Plan\n\nShip **on Friday**.\n\n- Test\n")
        .manifest(json!({ "missions": [mission] }));
    project
}

#[test]
fn comments_are_anchored_and_shown_though_the_mission_passed() {
    let project = reviewing(json!({ "steps": [
        { "action": "comment", "find": "Friday", "message": "Too soon?" },
        { "action": "comment", "section": "Plan", "message": "Whose?" },
        { "action": "comment", "path": [2], "message": "Short." },
        { "action": "comment", "message": "Fine.\u{1b}" },
        { "action": "finish", "verdict": "approve" },
    ] }));
    assert_eq!(
        project.column("run", 0, "comments")[0],
        json!([
            { "path": [1], "quote": "Friday", "message": "Too soon?" },
            { "path": [0], "quote": "Plan", "message": "Whose?" },
            { "path": [2], "quote": "", "message": "Short." },
            { "path": [], "quote": "", "message": "Fine.\u{1b}" },
        ])
    );
    for command in ["run", "inspect m"] {
        let shown =
            ["Comment on \"Friday\" at [1]:\n    Too soon?", "on the document:\n    Fine.\\u{1b}"];
        assert_says(&project.run(command, 0).stdout, &shown);
    }
}

#[test]
fn a_comment_needs_a_place_and_a_message() {
    let lost = reviewing(
        json!({ "steps": [{ "action": "comment", "find": "Monday", "message": "Why?" }] }),
    );
    let entry = &lost.report("run", 1)["missions"][0];
    assert_eq!(json!([entry["reason"], entry["comments"]]), json!(["invalid_edit", []]));
    let mute = reviewing(json!({ "steps": [{ "action": "comment" }] }));
    assert_says(&mute.run("validate", 2).stderr, &["missing key `message`"]);
}

#[test]
fn a_rejection_ends_the_mission_whatever_the_brief_says() {
    let steps = json!([{ "action": "finish", "verdict": "reject", "message": "No owner." }]);
    for (brief, text, result) in [
        (None, "", "reported"),
        (Some("done"), "Done.", "verified"),
        (Some("done"), "", "unverified"),
    ] {
        let project = reviewing(json!({ "steps": steps, "brief": brief }));
        let entry = &project.write("doc.md", text).report("run", 1)["missions"][0];
        assert_eq!([&entry["reason"], &entry["message"]], ["rejected", "No owner."]);
        assert_eq!(each(&entry["steps"], "result"), json!([result]));
    }
}

#[test]
fn a_resumed_mission_has_its_comments_once() {
    let script = r#"case $(cat) in
        '{"step":1,'*) echo '{"action":"comment","find":"Plan","message":"Which?"}';;
        '{"step":2,'*) echo '{"action":"comment","find":"Gone","message":"Where?"}';;
        *) : >waiting; await go; echo '{"action":"finish","verdict":"reject"}';; esac"#;
    let project = Project::new();
    project.manifest(json!({
        "documents": in_place(), "reports": ["r.json"], "bots": [shell_bot("bot", script)], "missions": [{ "bot": "bot" }],
    }));
    project.killed("run");
    project.run("resume", 1);
    let entry = &serde_json::from_str::<Value>(&project.read("r.json")).unwrap()["missions"][0];
    assert_eq!(each(&entry["steps"], "result"), json!(["reported", "invalid", "reported"]));
    assert_eq!(
        json!([entry["reason"], each(&entry["comments"], "quote")]),
        json!(["rejected", ["Plan"]])
    );
}
