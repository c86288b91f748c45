//! The server over plain HTTP. Editors and MCP are in `interop/`.

mod access;

use serde_json::{Value, json};

use crate::support::project::{Project, append, assert_says, each, in_place, pausing_bot, swap};
use crate::support::served::Served;

pub(crate) fn project() -> Project {
    let project = Project::new();
    let mut steps = [append("Wrong."), append("Done.")];
    steps[0]["message"] = "Starting.".into();
    project.manifest(json!({
        "documents": in_place(),
        "bots": [pausing_bot()],
        "missions": [{ "brief": "done", "steps": steps }, { "id": "proposing", "bot": "reviewer", "review": true, "steps": [append("Maybe.")] }],
    }));
    project
}

#[test]
fn a_task_under_review_leaves_a_proposal_that_only_a_writer_can_accept() {
    let project = project();
    let server = Served::start(&project, "");
    let task = server.ask("POST /api/tasks", json!({ "document": "doc", "mission": "proposing" }));
    let id = server.events(&task, 0).last().unwrap()["proposals"][0].clone();
    assert_eq!(server.markdown(), "Plan.\n");
    assert_says(&project.run("review list", 0).stdout, &[id.as_str().unwrap(), "Maybe."]);
    let reviewer = server.ask("POST /api/tokens", json!({ "name": "ana", "role": "reviewer" }));
    let decision = json!({ "document": "doc", "proposal": id, "accept": true });
    assert_eq!(
        server
            .send("POST /api/tools/decide", reviewer["token"].as_str().unwrap(), &[], &decision)
            .0,
        403
    );
    server.tool("decide", decision);
    drop(server);
    project.run("resume", 0);
    assert_eq!(project.read("doc.md"), "Plan.\n\nMaybe.\n");
}

#[test]
fn a_reviewer_cannot_edit_by_claiming_a_profile_and_a_withdrawn_token_is_dead() {
    let project = project();
    let server = Served::start(&project, "");
    server.edit(append("Kept."), json!({}));
    let token =
        server.ask("POST /api/tokens", json!({ "name": "ana", "role": "reviewer" }))["token"]
            .as_str()
            .unwrap()
            .to_owned();
    drop(server);
    let server = Served::start(&project, "");
    let (owner, revision) = (
        json!({ "id": "owner", "role": "writer" }),
        server.tool("read_document", json!({}))["revision"].clone(),
    );
    let edit = json!({ "document": "doc", "profile": owner, "revision": revision, "edits": append("No.")["edits"] });
    assert_says(&server.send("POST /api/tools/edit_document", &token, &[], &edit).1, &["refused"]);
    assert_says(
        &server
            .send(
                "POST /api/tools/undo",
                &token,
                &[],
                &json!({ "document": "doc", "profile": owner }),
            )
            .1,
        &["nothing_left"],
    );
    for request in ["POST /api/tasks", "POST /api/tokens", "PATCH /api/workspace"] {
        assert_eq!(server.send(request, &token, &[], &json!({})).0, 403, "{request}");
    }
    assert_eq!(server.markdown(), "Plan.\n\nKept.\n");
    server.ask("DELETE /api/tokens/ana", json!({}));
    assert_eq!(server.send("GET /api/tasks", &token, &[], &json!({})).0, 401);
}

#[test]
fn the_workspace_comes_back_after_a_restart_and_its_rules_reach_the_planner() {
    let project = Project::new();
    let bot = crate::support::project::shell_bot("spy", "cat >request.json; finish");
    project.manifest(
        json!({ "documents": in_place(), "rules": ["Be brief."], "bots": [bot], "missions": [] }),
    );
    let workspace = json!({ "tabs": ["doc"], "active": "doc", "rules": ["Write in English."] });
    Served::start(&project, "").ask("PATCH /api/workspace", workspace.clone());
    let server = Served::start(&project, "");
    assert_eq!(server.ask("GET /api/workspace", json!({})), workspace);
    server.events(
        &server.ask(
            "POST /api/tasks",
            json!({ "document": "doc", "bot": "spy", "objective": "Look." }),
        ),
        0,
    );
    assert_says(&project.read("request.json"), &[r#"["Be brief.","Write in English."]"#]);
}

#[test]
fn receipts_and_undo_outlast_a_kill_and_the_command_line_can_undo_too() {
    let project = project();
    let server = Served::start(&project, "");
    server.edit(append("One."), json!({ "mission": "first" }));
    let receipt = server.edit(append("Two."), json!({ "mission": "second", "request_id": "r" }));
    server.edit(append("Three."), json!({ "mission": "first" }));
    drop(server);
    let server = Served::start(&project, "");
    assert_eq!(project.read("doc.md"), "Plan.\n\nOne.\n\nTwo.\n\nThree.\n");
    assert_eq!(server.edit(append("Two."), json!({ "request_id": "r" })), receipt);
    assert_eq!(server.edit(append("Other."), json!({ "request_id": "r" }))["result"], "invalid");
    assert_eq!(server.tool("undo", json!({ "mission": "first" }))["result"], "undone");
    assert_eq!(server.tool("undo", json!({ "mission": "first" }))["result"], "already_undone");
    assert_eq!(server.markdown(), "Plan.\n\nTwo.\n");
    assert_says(&project.run("undo second", 3).stderr, &["docmuster server"]);
    server.stop();
    assert_says(&project.run("inspect second", 0).stdout, &["second"]);
    project.run("undo second", 0);
    assert_eq!(project.read("doc.md"), "Plan.\n");
}

#[test]
fn a_tool_sees_what_was_just_written_to_the_file() {
    let project = project();
    let server = Served::start(&project, "");
    let revision = server.tool("read_document", json!({}))["revision"].clone();
    project.write("doc.md", "Another plan.\n");
    assert_eq!(
        server.tool(
            "edit_document",
            json!({ "revision": revision, "edits": append("No.")["edits"] })
        )["result"],
        "stale"
    );
}

#[test]
fn each_version_that_loses_to_the_file_is_kept() {
    let project = project();
    let server = Served::start(&project, "");
    let mut word = "Plan".to_owned();
    for round in ["first", "second"] {
        // While the file is away, the edit cannot be saved.
        server.markdown();
        std::fs::remove_file(project.path("doc.md")).unwrap();
        server.edit(swap(&word, &format!("ours{round}")), json!({}));
        if round == "second" {
            server.edit(append("Spared."), json!({}));
        }
        word = format!("theirs{round}");
        project.write("doc.md", format!("{word}.\n"));
        assert!(server.markdown().as_str().unwrap().starts_with(&word));
    }
    assert_eq!(server.markdown(), "theirssecond.\n\nSpared.\n");
    let kept = crate::examples::files_in(&project.path(".docmuster/unsaved"));
    let mut kept: Vec<String> =
        kept.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    kept.sort();
    assert_eq!(kept, ["oursfirst.\n", "ourssecond.\n\nSpared.\n"]);
    assert_says(&project.read("server.log"), &["another program changed it", "unsaved"]);
}

#[test]
fn a_link_in_a_served_folder_brings_in_nothing_from_outside() {
    let project = Project::new();
    project.write("docs/a.md", "A.\n").write("private.md", "Private.\n");
    std::os::unix::fs::symlink("../private.md", project.path("docs/link.md")).unwrap();
    let listed = Served::start(&project, "docs").ask("POST /api/tools/list_documents", json!({}));
    assert_eq!(each(&listed["documents"], "name"), json!(["docs/a.md"]));
}

#[test]
fn a_file_is_served_under_its_own_name_whatever_links_point_at_it() {
    let project = Project::new();
    project.write("docs/README.md", "Read me.\n");
    for (target, link) in
        [("README.md", "docs/AGENTS.md"), ("README.md", "docs/z.md"), ("docs", "alias")]
    {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    for (arguments, name) in [
        ("docs", "docs/README.md"),
        ("docs/z.md docs/README.md", "docs/README.md"),
        ("alias docs", "docs/README.md"),
        ("alias", "alias/README.md"),
        ("docs/z.md docs/AGENTS.md", "docs/z.md"),
    ] {
        let server = Served::start(&project, arguments);
        let listed = server.ask("POST /api/tools/list_documents", json!({}));
        assert_eq!(each(&listed["documents"], "name"), json!([name]), "{arguments}");
    }
}

#[test]
fn a_file_that_is_empty_while_it_is_written_keeps_its_comments() {
    let project = project();
    let server = Served::start(&project, "");
    server.tool("comment", json!({ "find": "Plan", "message": "Whose?" }));
    project.write("doc.md", "");
    std::thread::sleep(std::time::Duration::from_millis(500));
    project.write("doc.md", "Plan.\n\nMore.\n");
    assert_eq!(server.tool("list_comments", json!({}))["threads"][0]["outdated"], false);
}

fn proposed(server: &Served, edit: Value) -> Value {
    let revision = server.tool("read_document", json!({}))["revision"].clone();
    let arguments =
        json!({ "profile": { "id": "mori" }, "revision": revision, "edits": edit["edits"] });
    server.tool("propose", arguments)["proposals"][0].clone()
}

#[test]
fn a_decision_is_taken_back_around_other_work_also_after_a_kill() {
    let project = project();
    let server = Served::start(&project, "");
    let (accepted, rejected) =
        (proposed(&server, swap("Plan", "Scheme")), proposed(&server, append("No.")));
    server.tool("decide", json!({ "proposal": accepted, "accept": true }));
    server.tool("decide", json!({ "proposal": rejected, "accept": false }));
    server.edit(append("By a bot."), json!({ "profile": { "id": "bori" } }));
    assert_eq!(server.tool("undo", json!({}))["result"], "nothing_left");
    drop(server);
    let server = Served::start(&project, "");
    let by_another = json!({ "document": "doc", "profile": { "id": "ana" }, "proposal": accepted });
    assert_eq!(server.send("POST /api/tools/reconsider", &server.token, &[], &by_another).0, 404);
    for id in [&rejected, &accepted] {
        assert_eq!(server.tool("reconsider", json!({ "proposal": id }))["proposals"], json!([id]));
    }
    assert_eq!(server.markdown(), "Plan.\n\nBy a bot.\n");
    assert_eq!(
        each(&server.tool("list_proposals", json!({}))["proposals"], "author"),
        json!(["mori", "mori"])
    );
    for _ in 0..2 {
        server.tool("decide", json!({ "proposal": accepted, "accept": true }));
        assert_eq!(server.markdown(), "Scheme.\n\nBy a bot.\n");
        server.tool("reconsider", json!({ "proposal": accepted }));
        assert_eq!(server.markdown(), "Plan.\n\nBy a bot.\n");
    }
}

#[test]
fn only_ones_own_messages_are_retracted() {
    let project = project();
    let server = Served::start(&project, "");
    let thread = server
        .tool("comment", json!({ "origin": "user", "find": "Plan", "message": "Why?" }))["id"]
        .clone();
    let bot = json!({ "id": "nuri" });
    server.tool("reply", json!({ "profile": bot, "thread": thread, "message": "Because." }));
    let messages = || server.tool("list_comments", json!({}))["threads"][0]["messages"].clone();
    assert_eq!(each(&messages(), "origin"), json!(["user", "agent"]));
    for (message, status) in [("Why?", 409), ("Because.", 404)] {
        let arguments = json!({ "document": "doc", "thread": thread, "message": message });
        assert_eq!(
            server.send("POST /api/tools/retract", &server.token, &[], &arguments).0,
            status
        );
    }
    server.tool("retract", json!({ "profile": bot, "thread": thread, "message": "Because." }));
    assert_eq!(each(&messages(), "text"), json!(["Why?"]));
    server.tool("retract", json!({ "thread": thread, "message": "Why?" }));
    assert_eq!(messages(), Value::Null);
}

#[test]
fn the_page_needs_no_token_and_may_load_nothing_from_elsewhere() {
    let project = project();
    let (status, page) = Served::start(&project, "").send("GET /", "", &[], &json!({}));
    assert_eq!((status, page.contains("--features editor")), (200, !cfg!(feature = "editor")));
    assert!(!page.contains("://"));
}

#[test]
fn servers_in_one_folder_keep_their_own_tabs() {
    let project = Project::new();
    project.write("a.md", "A.\n").write("b.md", "B.\n");
    let servers = ["a.md", "b.md"].map(|name| (Served::start(&project, name), json!([name])));
    for (server, tabs) in &servers {
        server.ask("PATCH /api/workspace", json!({ "tabs": tabs }));
    }
    for (server, tabs) in &servers {
        assert_eq!(server.ask("GET /api/workspace", json!({}))["tabs"], *tabs);
    }
}
