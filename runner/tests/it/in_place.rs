//! Files that are edited in place, beside other programs, and undoing missions on them.

mod writers;

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::support::project::{Project, append, assert_says, each, in_place, pausing_bot, swap};

/// Runs missions called a, b and so on, each with one step.
fn after(text: &str, steps: &[Value]) -> Project {
    let project = Project::new();
    let missions: Vec<Value> =
        ('a'..).zip(steps).map(|(id, step)| json!({ "id": id, "steps": [step] })).collect();
    project
        .write("doc.md", text)
        .manifest(json!({ "documents": in_place(), "missions": missions }))
        .run("run", 0);
    project
}

fn retype(project: &Project, from: &str, to: &str) {
    assert!(project.read("doc.md").contains(from));
    project.write("doc.md", project.read("doc.md").replace(from, to));
}

#[track_caller]
fn undo(project: &Project, id: &str) -> String {
    project.run(&format!("undo {id}"), 0);
    project.read("doc.md")
}

#[test]
fn saving_keeps_the_link_and_the_mode_and_leaves_an_unchanged_file_alone() {
    let project = Project::new();
    project.write("real/doc.md", "Plan.\n").manifest(json!({
        "documents": [{ "id": "doc", "path": "link.md", "in_place": true }],
        "missions": [{ "id": "add", "steps": [append("A.")] }, { "id": "idle" }],
    }));
    symlink("real/doc.md", project.path("link.md")).unwrap();
    fs::set_permissions(project.path("real/doc.md"), Permissions::from_mode(0o640)).unwrap();
    assert_says(&project.run("run", 0).stdout, &["Wrote link.md"]);
    assert!(project.path("link.md").is_symlink());
    assert_eq!(project.path("link.md").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(!project.run("run --filter idle", 0).stdout.contains("Wrote"));
    project.run("run --dry-run", 0);
    assert_says(&project.run("run --ephemeral", 2).stderr, &["link.md", "needs the journal"]);
    assert_eq!(project.read("real/doc.md"), "Plan.\n\nA.\n");
}

#[test]
fn in_place_needs_a_file_of_its_own() {
    for (documents, said) in [
        (
            json!([{ "id": "doc", "path": "doc.md", "in_place": true, "output": "o.md" }]),
            "both `in_place`",
        ),
        (json!([{ "id": "doc", "text": "", "in_place": true }]), "no file"),
        (json!([in_place()[0], { "id": "again", "path": "./doc.md" }]), "declare the file once"),
    ] {
        let project = Project::new();
        assert_says(
            &project
                .manifest(json!({ "documents": documents, "missions": [{}] }))
                .run("run", 2)
                .stderr,
            &[said],
        );
    }
}

#[test]
fn an_edit_during_a_run_is_merged_and_is_not_the_missions() {
    for (expect, saved) in [
        ("completed", "A  __new__\r\nplan.\r\n\r\nOne.\r\n\r\nDone.\r\n"),
        ("step_limit", "A  __new__\r\nplan.\r\n"),
    ] {
        let project = Project::new();
        let mission = json!({ "bot": "pauser", "expect": expect, "max_steps": if expect == "completed" { 3 } else { 2 } });
        project.write("doc.md", "Plan.\r\n").manifest(
            json!({ "documents": in_place(), "bots": [pausing_bot()], "missions": [mission] }),
        );
        let child = project.paused("run");
        project.write("doc.md", "A  __new__\r\nplan.\r\n").go(child, 0);
        assert_eq!(project.read("doc.md"), saved);
        let entry = project.report("inspect m", 0);
        assert_eq!(entry["steps"][1]["result"], "stale");
        assert!(!entry["diff"].as_str().unwrap().contains("-Plan"), "{entry}");
        assert_eq!(undo(&project, "m"), "A  __new__\r\nplan.\r\n");
    }
}

#[test]
fn a_conflict_leaves_the_file_alone_and_keeps_both_versions() {
    for theirs in [&b"We ship in July.\n"[..], b"\xff"] {
        let project = Project::new();
        let script = format!(
            "grep -q June && {{ : >waiting; await go; finish; }} || echo '{}'",
            swap("May", "June")
        );
        project.write("doc.md", "We ship in May.\n").manifest(json!({
            "documents": in_place(),
            "bots": [crate::support::project::shell_bot("bot", &script)],
            "missions": [{ "bot": "bot" }],
        }));
        let child = project.paused("run");
        let said = project.write("doc.md", theirs).go(child, 3);
        assert_says(&said, &["another program changed it", ".docmuster/unsaved/1-0/doc.md"]);
        assert_eq!(fs::read(project.path("doc.md")).unwrap(), theirs);
        assert_eq!(project.read(".docmuster/unsaved/1-0/doc.md"), "We ship in June.\n");
        assert_says(&project.run("list", 0).stdout, &["completed (not saved)"]);
        project.write("doc.md", "We ship in May, really.\n").run("run --failed", 0);
        assert_eq!(project.read("doc.md"), "We ship in June, really.\n");
    }
}

#[test]
fn undo_spares_what_others_typed_and_deleted() {
    let project = after("Plan.\n", &[append("The bot wrote all of this."), swap("Plan", "Scheme")]);
    retype(&project, "this.", "this. Mine!\n\nAlso  mine.");
    assert_eq!(undo(&project, "a"), "Scheme.\n\nMine!\n\nAlso  mine.\n");
    retype(&project, "Scheme.\n\n", "");
    assert_says(&project.run("undo b", 0).stdout, &["no edit of `b`"]);
    assert_eq!(project.read("doc.md"), "Mine!\n\nAlso  mine.\n");
}

#[test]
fn missions_are_undone_like_a_stack_down_to_the_old_bytes() {
    let old = "\u{feff}Title\r\n=====\r\n\r\n__Bold__ and\r\nwrapped.\r\n\r\n+ item\r\n";
    let delete = json!({ "action": "edit", "edits": [{ "op": "delete", "path": [1] }] });
    let project = after(old, &[append("First."), swap("First.", "Second!"), delete]);
    retype(&project, "item", "thing");
    ["c", "b", "a"].into_iter().for_each(|id| drop(undo(&project, id)));
    assert_eq!(project.read("doc.md"), old.replace("item", "thing"));
    assert_says(&project.run("list", 0).stdout, &["completed (undone)"]);
}

#[test]
fn the_same_words_written_again_after_a_checkout_are_not_the_old_missions() {
    let project = after("Plan.\n", &[append("One.")]);
    project.write("doc.md", "Plan.\n").run("run", 0);
    assert_eq!(each(&project.report("list", 0), "id"), json!(["rec-1", "rec-2"]));
    assert_eq!(undo(&project, "rec-1"), "Plan.\n\nOne.\n");
    assert_eq!(undo(&project, "a"), "Plan.\n");
}

#[test]
fn a_mission_can_be_undone_when_a_checkout_brings_its_text_back() {
    let project = after("Plan.\n", &[append("One.")]);
    let on_branch = project.read("doc.md");
    project.write("doc.md", "Main.\n").run("run", 0);
    assert_says(&project.run("undo rec-1", 0).stdout, &["no edit"]);
    for _ in 0..2 {
        assert_says(&project.write("doc.md", &on_branch).run("undo rec-1", 0).stdout, &["-One."]);
        assert_eq!(project.read("doc.md"), "Plan.\n");
        assert_says(&project.run("undo rec-1", 0).stdout, &["already"]);
    }
}

#[test]
fn a_mission_on_a_glob_is_undone_in_all_of_its_files() {
    let project = Project::new();
    project.write("in/a.md", "A.\n").write("in/b.md", "B.\n").manifest(json!({
        "documents": [{ "id": "doc", "glob": "in/*.md", "in_place": true }],
        "missions": [{ "steps": [append("Signed.")] }],
    }));
    ["run", "run", "undo m"].into_iter().for_each(|command| drop(project.run(command, 0)));
    assert_eq!(
        project.read("in/a.md") + &project.read("in/b.md"),
        "A.\n\nSigned.\nB.\n\nSigned.\n"
    );
}

#[test]
fn an_edit_that_a_person_makes_too_outlives_the_mission() {
    for (expect, last) in [("planner_failed", "exit 1"), ("completed", "finish")] {
        let (project, delete) = (
            Project::new(),
            json!({ "action": "edit", "edits": [{ "op": "delete", "path": [1] }] }),
        );
        let script = format!(
            "if grep -q Secret; then echo '{delete}'; else : >waiting; await go; {last}; fi"
        );
        project.write("doc.md", "Plan.\n\nSecret.\n").manifest(json!({
            "documents": in_place(),
            "bots": [crate::support::project::shell_bot("bot", &script)],
            "missions": [{ "bot": "bot", "expect": expect }],
        }));
        let child = project.paused("run");
        project.write("doc.md", "Plan.\n").go(child, 0);
        assert_eq!(undo(&project, "m"), "Plan.\n");
    }
}

#[test]
fn undo_refuses_where_it_cannot_spare_other_work() {
    let column =
        json!({ "action": "edit", "edits": [{ "op": "move", "path": [0], "to": [1, 1] }] });
    let project = after("A sentence that someone will delete.\n\n> Quote.\n", &[column]);
    project.write("doc.md", "> Quote.\n");
    assert_says(&project.run("undo a", 3).stderr, &["cannot undo", "nothing was changed"]);
    assert_eq!(project.read("doc.md"), "> Quote.\n");
    assert_says(&project.run("resume", 0).stderr, &["nothing"]);
}

#[test]
fn every_type_of_file_is_edited_in_place_and_undone() {
    for name in ["a.txt", "a.json", "a.yjs"] {
        let project = Project::new();
        project.manifest(json!({ "documents": [{ "id": "doc", "path": "doc.md", "output": name }], "missions": [{}] })).run("run", 0);
        project.manifest(json!({
            "documents": [{ "id": "doc", "path": name, "in_place": true }],
            "missions": [{ "id": "a", "steps": [append("One.")] }, { "id": "b", "steps": [swap("Plan", "Plot")] }],
        }));
        let shown = || {
            project.run(&format!("show {name} --format markdown"), 0).stdout.replace("\n\n", "\n")
        };
        project.run("run", 0);
        assert_eq!(shown(), "Plot.\nOne.\n");
        project.run("undo a", 0);
        assert_eq!(shown(), "Plot.\n");
    }
}
