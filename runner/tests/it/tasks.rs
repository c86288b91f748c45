//! Missions that a server runs.

use docmuster_engine::protocol::Profile;
use serde_json::{Value, json};

use crate::serving::project;
use crate::support::project::{
    Project, append, assert_says, each, eventually, in_place, shell_bot, swap,
};
use crate::support::served::Served;

fn paused_task(project: &Project, server: &Served) -> Value {
    let task = server.ask(
        "POST /api/tasks",
        json!({ "document": "doc", "bot": "pauser", "objective": "Finish.", "brief": "done" }),
    );
    eventually(|| project.has("waiting"));
    task
}

#[test]
fn a_task_streams_its_steps_and_a_client_can_go_on_from_any_of_them() {
    let project = project();
    let server = Served::start(&project, "");
    let task = server.ask("POST /api/tasks", json!({ "document": "doc", "mission": "m" }));
    let events = server.events(&task, 0);
    let kinds = [
        "text",
        "tool_start",
        "tool_result",
        "tool_start",
        "tool_result",
        "tool_start",
        "tool_result",
        "result",
    ];
    assert_eq!(each(&json!(events), "type"), json!(kinds));
    assert_eq!(
        (&events[7]["status"], &events[7]["completion"]),
        (&json!("completed"), &json!("verified"))
    );
    assert_says(events[7]["diff"].as_str().unwrap(), &["+Wrong.", "+Done."]);
    assert_eq!(server.stop(), Some(130));
    assert_eq!(project.read("doc.md"), "Plan.\n\nWrong.\n\nDone.\n");
    let server = Served::start(&project, "");
    assert_eq!(server.events(&task, 5), events[5..]);
    let task = server.ask("GET /api/tasks", json!({}))[0].clone();
    assert_eq!(task["result"]["diff"], events[7]["diff"]);
    assert_eq!(each(&task["steps"], "result"), json!(["confirmed", "confirmed", "verified"]));
}

#[test]
fn a_cancelled_task_is_undone_around_other_work() {
    let project = project();
    let server = Served::start(&project, "");
    let task = paused_task(&project, &server);
    let again = json!({ "document": "doc", "bot": "pauser", "objective": "More." });
    assert_eq!(server.send("POST /api/tasks", &server.token, &[], &again).0, 409);
    server.edit(swap("Plan", "Our plan"), json!({}));
    server.ask(&format!("POST /api/tasks/{}/cancel", task["id"]), json!({}));
    assert_eq!(server.events(&task, 0).last().unwrap()["status"], "cancelled");
    assert_eq!(server.markdown(), "Our plan.\n");
}

#[test]
fn cancel_undoes_a_task_that_a_kill_cut_short() {
    let project = project();
    let task = paused_task(&project, &Served::start(&project, ""));
    project.write("go", "");
    project.run("cancel", 0);
    assert_eq!(
        (project.read("doc.md"), &project.report("list", 0)[0]["status"]),
        ("Plan.\n".into(), &json!("cancelled"))
    );
    let server = Served::start(&project, "");
    assert_eq!(server.events(&task, 0).last().unwrap()["status"], "cancelled");
}

fn result_of(server: &Served, task: &Value) -> Value {
    server.events(task, 0).pop().unwrap()
}

#[test]
fn a_task_goes_on_while_others_change_other_words() {
    let project = project();
    let server = Served::start(&project, "");
    let task = paused_task(&project, &server);
    server.edit(swap("Plan", "Our plan"), json!({}));
    project.write("go", "");
    assert_eq!(
        each(&result_of(&server, &task)["steps"], "result"),
        json!(["confirmed", "confirmed"])
    );
    assert_eq!(server.markdown(), "Our plan.\n\nOne.\n\nDone.\n");
}

#[test]
fn a_task_plans_again_when_others_have_changed_its_words() {
    let project = Project::new();
    let script = format!(
        "if grep -q '\"step\":1,'; then : >waiting; await go; echo '{}'; else finish; fi",
        swap("Plan", "Scheme")
    );
    project.manifest(
        json!({ "documents": in_place(), "bots": [shell_bot("pauser", &script)], "missions": [] }),
    );
    let server = Served::start(&project, "");
    let task = server.ask(
        "POST /api/tasks",
        json!({ "document": "doc", "bot": "pauser", "objective": "Do it." }),
    );
    eventually(|| project.has("waiting"));
    server.edit(swap("Plan", "Design"), json!({}));
    project.write("go", "");
    assert_eq!(each(&result_of(&server, &task)["steps"], "result"), json!(["stale", "reported"]));
    assert_eq!(server.markdown(), "Design.\n");
}

#[test]
fn a_task_goes_on_after_a_stop_and_after_a_kill_and_can_still_be_undone() {
    for is_cancelled in [false, true] {
        let project = project();
        let server = Served::start(&project, "");
        let task = paused_task(&project, &server);
        assert_eq!(server.stop(), Some(130));
        assert_says(&project.read("server.log"), &["1 task had not ended", "docmuster cancel"]);
        std::fs::remove_file(project.path("waiting")).unwrap();
        let server = Served::start(&project, "");
        eventually(|| project.has("waiting"));
        drop(server);
        if is_cancelled {
            project.run("cancel", 0);
            assert_eq!(project.read("doc.md"), "Plan.\n");
            continue;
        }
        project.write("go", "");
        let server = Served::start(&project, "");
        assert_eq!(result_of(&server, &task)["completion"], "verified");
        assert_eq!(server.stop(), Some(130));
        assert_eq!(project.read("doc.md"), "Plan.\n\nOne.\n\nDone.\n");
        project.run("undo task-1", 0);
        assert_eq!(project.read("doc.md"), "Plan.\n");
    }
}

#[test]
fn a_kill_anywhere_in_a_task_loses_and_doubles_nothing() {
    let points = [
        "task_planned:1",
        "task_planned:2",
        "task_planned:3",
        "task_planned:4",
        "task_edited:1",
        "task_edited:2",
        "task_settled:1",
    ];
    for (point, review, last) in points
        .into_iter()
        .flat_map(|it| [(it, false, "Done."), (it, true, "Done."), (it, false, "Wrong.")])
    {
        let (project, case) = (Project::new(), format!("{point} {review} {last}"));
        let steps = [
            append("One."),
            json!({ "action": "comment", "find": "Plan", "message": "Why?" }),
            append(last),
        ];
        project.manifest(
            json!({ "documents": in_place(), "missions": [{ "brief": "done", "steps": steps }] }),
        );
        Served::start_until(
            &project,
            point,
            json!({ "document": "doc", "mission": "m", "review": review }),
        );
        let server = Served::start(&project, "");
        let result = result_of(&server, &json!({ "id": 1 }));
        let (is_done, edited) = (last == "Done.", "Plan.\n\nOne.\n\nDone.\n");
        assert_eq!(
            result["status"],
            if is_done { "completed" } else { "needs_attention" },
            "{case}"
        );
        assert_eq!(
            server.markdown(),
            if is_done && !review { edited } else { "Plan.\n" },
            "{case}"
        );
        let listed =
            |tool: &str, key: &str, field: &str| each(&server.tool(tool, json!({}))[key], field);
        assert_eq!(listed("list_comments", "threads", "quote"), json!(["Plan"]), "{case}");
        let proposed = if review { json!(["One.\n\nDone."]) } else { json!([]) };
        assert_eq!(listed("list_proposals", "proposals", "after"), proposed, "{case}");
    }
}

#[test]
fn a_server_that_lacks_the_bot_of_an_interrupted_task_undoes_it() {
    let project = project();
    let task = paused_task(&project, &Served::start(&project, ""));
    project.manifest(json!({ "documents": in_place(), "missions": [] }));
    let server = Served::start(&project, "");
    assert_eq!(
        (&result_of(&server, &task)["status"], server.markdown()),
        (&json!("cancelled"), json!("Plan.\n"))
    );
    project.write("go", "");
}

#[test]
fn a_server_on_other_files_leaves_interrupted_tasks_alone() {
    let project = project();
    let task = paused_task(&project, &Served::start(&project, ""));
    project.write("other.md", "Other.\n").write("go", "");
    Served::start(&project, "other.md").stop();
    assert_eq!(result_of(&Served::start(&project, ""), &task)["status"], "completed");
}

#[test]
fn any_profile_can_use_the_bot_and_keeps_its_last_twenty_tasks() {
    let project = Project::new();
    project.write("doc.md", "Plan.\n").run("profile create ada --role reviewer", 0);
    let server = Served::start(
        &project,
        r#"doc.md --command "sh -c 'cat >request.json; echo {\\\"action\\\":\\\"finish\\\"}'""#,
    );
    let profiles = server.ask("GET /api/overview", json!({}))["profiles"].clone();
    assert_eq!(each(&profiles, "id"), json!(["mori", "nuri", "bori", "tobi", "ada"]));
    for profile in ["tobi"].into_iter().chain(["ada"; 22]) {
        let order = json!({ "document": "doc.md", "bot": "mori", "profile": profile, "objective": "Look." });
        assert_eq!(
            result_of(&server, &server.ask("POST /api/tasks", order))["status"],
            "completed"
        );
    }
    assert_says(&project.read("request.json"), &[r#""id":"ada""#]);
    let kept: Vec<_> = (4..=23).rev().chain([1]).collect();
    assert_eq!(each(&server.ask("GET /api/tasks?document=doc.md", json!({})), "id"), json!(kept));
}

#[test]
fn the_built_in_profiles_are_those_of_the_profile_files() {
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/../manifests/workspace.toml");
    let plan = docmuster_engine::manifest::load(manifest.as_ref(), &Default::default()).unwrap();
    assert!(plan.profiles.iter().map(|it| &**it).eq(&Profile::built_in()));
}

#[test]
fn a_start_that_fails_or_is_killed_leaves_interrupted_tasks_to_be_cancelled() {
    for is_killed in [false, true] {
        let project = project();
        paused_task(&project, &Served::start(&project, ""));
        let manifest = project.read("docmuster.toml")
            + "[[documents]]\nid = 'o'\npath = 'o.md'\nin_place = true\n";
        project.write("o.md", "Other.\n").write("docmuster.toml", manifest).write("go", "");
        if is_killed {
            let mut command = project.command("serve --port 0");
            assert_eq!(
                command.env("DOCMUSTER_FAIL_POINT", "begun:2").status().unwrap().code(),
                None
            );
        } else {
            let holder = Served::start(&project, "o.md");
            project.run("serve --port 0", 3);
            holder.stop();
        }
        assert_eq!(project.read("doc.md"), "Plan.\n\nOne.\n");
        project.run("cancel", 0);
        assert_eq!(project.read("doc.md"), "Plan.\n");
    }
}
