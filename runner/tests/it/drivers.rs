//! A mission ends the same way under `run`, alone in a scenario, and as a server's task.

use serde_json::{Value, json};

use crate::support::project::{Project, append, each, in_place, shell_bot, swap};
use crate::support::served::Served;

const TEXT: &str = "# Intro\n\nPlan.\n\n# Notes\n\nOld.\n";

/// The fields of a report's entry that a task's result has too.
const COMPARED: [&str; 8] =
    ["outcome", "status", "completion", "reason", "message", "steps", "verification", "diff"];

/// A fresh project with the mission `m`. Its command bot `shell` runs `script`.
fn project(mission: &Value, script: &str) -> Project {
    let once = json!({ "id": "once", "kind": "text_occurrences", "text": "Done", "count": 1 });
    let manual = json!({ "id": "tone", "kind": "manual", "description": "It is friendly." });
    let unchanged = json!({ "id": "kept", "kind": "unchanged", "section": "Intro" });
    let mut documents = in_place();
    documents.as_array_mut().unwrap().push(json!({ "id": "other", "path": "other.md" }));
    let project = Project::new();
    project.write("doc.md", TEXT).write("other.md", "Other.\n").manifest(json!({
        "documents": documents,
        "briefs": [
            { "id": "done", "requirements": [once] },
            { "id": "manual", "requirements": [once, manual] },
            { "id": "unchanged", "requirements": [unchanged] },
        ],
        "bots": [shell_bot("shell", script), {
            "id": "critic",
            "profile": "nuri",
            "planner": "command",
            "command": shell_bot("critic", script)["command"],
        }],
        "missions": [mission],
    }));
    project
}

fn result(entry: &Value, text: impl Into<Value>) -> Value {
    let mut result: Value = COMPARED.into_iter().map(|key| (key, entry[key].clone())).collect();
    result["text"] = text.into();
    result
}

/// The JSON report of `run`, whatever its exit code.
fn report(project: &Project) -> Value {
    let output = project.command("run --format json").output().unwrap();
    serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

fn under_run(project: &Project) -> Value {
    result(&report(project)["missions"][0], project.read("doc.md"))
}

fn in_a_scenario(project: &Project) -> Value {
    let manifest = project.read("docmuster.toml") + "[[scenarios]]\nid = 's'\nmissions = ['m']\n";
    let scenario = &report(project.write("docmuster.toml", manifest))["scenarios"][0];
    result(&scenario["missions"][0], scenario["markdown"].clone())
}

fn as_a_task(project: &Project) -> Value {
    let server = Served::start(project, "");
    let task = server.ask("POST /api/tasks", json!({ "document": "doc", "mission": "m" }));
    let ended = server.events(&task, 0).pop().unwrap();
    server.stop();
    result(&ended, project.read("doc.md"))
}

/// Gives the result that all three have.
#[track_caller]
fn agreed(mission: Value, script: &str) -> Value {
    let expected = under_run(&project(&mission, script));
    assert_eq!(in_a_scenario(&project(&mission, script)), expected, "in a scenario");
    assert_eq!(as_a_task(&project(&mission, script)), expected, "as a task");
    expected
}

/// `ending` is a completion or a reason, and `steps` has the result of each step.
#[track_caller]
fn assert_ends(result: &Value, ending: &str, steps: &[&str], text: &str) {
    let found = result["completion"].as_str().or(result["reason"].as_str());
    assert_eq!(found, Some(ending), "{result:#}");
    assert_eq!(each(&result["steps"], "result"), json!(steps));
    assert_eq!(result["text"], text);
}

fn text_with(paragraph: &str) -> String {
    format!("{TEXT}\n{paragraph}\n")
}

#[test]
fn a_mission_that_passes_keeps_its_edits() {
    let steps = [append("Done.")];
    let result = agreed(json!({ "brief": "done", "steps": steps }), "");
    assert_ends(&result, "verified", &["confirmed", "verified"], &text_with("Done."));
    let result = agreed(json!({ "steps": steps }), "");
    assert_ends(&result, "model_reported", &["confirmed", "reported"], &text_with("Done."));
}

#[test]
fn a_failed_brief_is_undone_unless_the_edits_are_to_be_kept() {
    let steps = ["confirmed", "unverified", "unverified"];
    for (on_failure, text) in [("undo", TEXT), ("keep", &text_with("Wrong."))] {
        let mission =
            json!({ "brief": "done", "on_failure": on_failure, "steps": [append("Wrong.")] });
        let result = agreed(mission, "");
        assert_ends(&result, "verification_failed", &steps, text);
        assert!(result["diff"].as_str().unwrap().contains("+Wrong."));
    }
}

#[test]
fn until_verified_stops_at_the_first_pass() {
    let steps = [append("Done."), append("More.")];
    let result = agreed(json!({ "brief": "done", "until": "verified", "steps": steps }), "");
    assert_ends(&result, "verified", &["confirmed"], &text_with("Done."));
    let result = agreed(json!({ "brief": "unchanged", "until": "verified", "steps": steps }), "");
    assert_ends(&result, "verified", &[], TEXT);
}

#[test]
fn a_scope_bounds_the_edits_and_the_diff() {
    let result =
        agreed(json!({ "brief": "done", "scope": "Intro", "steps": [append("Done.")] }), "");
    let text = TEXT.replace("Plan.", "Plan.\n\nDone.");
    assert_ends(&result, "verified", &["confirmed", "verified"], &text);
    let result = agreed(json!({ "brief": "done", "scope": "Notes", "steps": [append("No.")] }), "");
    assert_ends(&result, "verification_failed", &["confirmed", "unverified", "unverified"], TEXT);
}

#[test]
fn a_missing_scope_fails_before_the_first_step() {
    let result = agreed(json!({ "scope": "Nowhere", "steps": [append("Done.")] }), "");
    assert_ends(&result, "verification_failed", &[], TEXT);
}

#[test]
fn a_scope_that_the_mission_removes_ends_it() {
    let result = agreed(json!({ "scope": "Notes", "steps": [swap("Notes", "Other")] }), "");
    assert_eq!((&result["status"], &result["text"]), (&json!("needs_attention"), &json!(TEXT)));
}

#[test]
fn an_invalid_edit_stops_a_script() {
    let result = agreed(json!({ "steps": [append("One."), swap("Absent", "Two")] }), "");
    assert_ends(&result, "invalid_edit", &["confirmed", "invalid"], TEXT);
}

#[test]
fn a_repeated_edit_is_refused() {
    for scope in [Value::Null, json!("Notes")] {
        let result =
            agreed(json!({ "scope": scope, "steps": [append("One."), append("One.")] }), "");
        assert_ends(&result, "repeated_edit", &["confirmed", "refused"], TEXT);
    }
}

#[test]
fn the_step_limit_ends_a_mission() {
    let result = agreed(json!({ "max_steps": 2, "steps": [append("One."), append("Two.")] }), "");
    assert_ends(&result, "step_limit", &["confirmed", "confirmed"], TEXT);
}

#[test]
fn a_reviewer_comments_and_cannot_edit() {
    let comment = json!({ "action": "comment", "find": "Plan", "message": "Why?" });
    let result = agreed(json!({ "bot": "reviewer", "steps": [comment] }), "");
    assert_ends(&result, "model_reported", &["reported", "reported"], TEXT);
    let result = agreed(json!({ "bot": "reviewer", "steps": [append("Done.")] }), "");
    assert_ends(&result, "edit_not_allowed", &["refused"], TEXT);
}

#[test]
fn a_manual_requirement_keeps_the_edits_for_a_person() {
    let result = agreed(json!({ "brief": "manual", "steps": [append("Done.")] }), "");
    assert_ends(&result, "manual_review", &["confirmed", "unverified"], &text_with("Done."));
}

#[test]
fn unchanged_compares_with_the_document_as_the_mission_found_it() {
    let result = agreed(json!({ "brief": "unchanged", "steps": [swap("Old", "New")] }), "");
    assert_ends(&result, "verified", &["confirmed", "verified"], &TEXT.replace("Old", "New"));
    let result = agreed(json!({ "brief": "unchanged", "steps": [swap("Plan", "Plot")] }), "");
    assert_ends(&result, "verification_failed", &["confirmed", "unverified", "unverified"], TEXT);
}

#[test]
fn a_command_that_crashes_is_undone() {
    let script =
        format!("if grep -q '\"step\":1,'; then echo '{}'; else exit 7; fi", append("One."));
    let result = agreed(json!({ "bot": "shell" }), &script);
    assert_ends(&result, "planner_failed", &["confirmed", "failed"], TEXT);
}

#[test]
fn a_command_mends_its_work_after_feedback() {
    let script = format!(
        "case $(cat) in *'\"step\":1,'*) echo '{}';; *verification_failed*) echo '{}';; *) finish;; esac",
        append("Wrong."),
        swap("Wrong", "Done"),
    );
    let result = agreed(json!({ "bot": "shell", "brief": "done" }), &script);
    let steps = ["confirmed", "unverified", "confirmed", "verified"];
    assert_ends(&result, "verified", &steps, &text_with("Done."));
}

#[test]
fn only_a_bot_that_reads_its_context_fails_for_lack_of_it() {
    let context = json!([{ "document": "other", "section": "Nowhere" }]);
    let result = agreed(json!({ "bot": "shell", "context": context }), "finish");
    assert_ends(&result, "unreadable_document", &[], TEXT);
    let result = agreed(json!({ "context": context, "steps": [] }), "");
    assert_ends(&result, "model_reported", &["reported"], TEXT);
}

#[test]
fn under_review_the_diff_is_that_of_the_scope() {
    let mission = json!({ "review": true, "scope": "Notes", "steps": [swap("Old", "New")] });
    let expected = under_run(&project(&mission, ""));
    assert_eq!(as_a_task(&project(&mission, "")), expected);
    assert_ends(&expected, "model_reported", &["confirmed", "reported"], TEXT);
}

#[test]
fn under_review_a_reviewer_is_told_that_it_may_edit() {
    let mission = json!({ "review": true, "bot": "critic" });
    for drive in [under_run, as_a_task] {
        let project = project(&mission, "cat >request.json; finish");
        drive(&project);
        let request: Value = serde_json::from_str(&project.read("request.json")).unwrap();
        assert_eq!(request["profile"]["role"], "writer");
    }
}

/// The result of a task whose server is killed at a fail point, and started again.
fn as_a_killed_task(project: &Project, point: &str) -> Value {
    Served::start_until(project, point, json!({ "document": "doc", "mission": "m" }));
    let server = Served::start(project, "");
    let ended = server.events(&json!({ "id": 1 }), 0).pop().unwrap();
    server.stop();
    result(&ended, project.read("doc.md"))
}

#[test]
fn a_kill_does_not_let_a_task_repeat_an_edit() {
    let mission = json!({ "steps": [append("One."), append("One.")] });
    let expected = under_run(&project(&mission, ""));
    for point in ["task_edited:1", "task_planned:2"] {
        assert_eq!(as_a_killed_task(&project(&mission, ""), point), expected, "{point}");
    }
}

#[test]
fn an_edit_is_no_repeat_once_the_file_has_changed_during_a_kill() {
    let project = project(&json!({ "steps": [append("One."), append("One.")] }), "");
    Served::start_until(&project, "task_edited:1", json!({ "document": "doc", "mission": "m" }));
    project.write("doc.md", project.read("doc.md").replace("Plan", "Our plan"));
    let ended = Served::start(&project, "").events(&json!({ "id": 1 }), 0).pop().unwrap();
    assert_eq!(each(&ended["steps"], "result"), json!(["confirmed", "confirmed", "reported"]));
}

#[test]
fn a_kill_after_its_undo_does_not_cost_a_task_its_diff() {
    let mission = json!({ "brief": "done", "steps": [append("Wrong.")] });
    let expected = under_run(&project(&mission, ""));
    assert_eq!(as_a_killed_task(&project(&mission, ""), "task_settled:1"), expected);
}
