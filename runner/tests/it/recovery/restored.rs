//! An older copy of the state directory is put back, as a cache does.

use std::fs;

use serde_json::json;

use super::{FINISHED, pausing};
use crate::support::project::{
    Project, all_said, append, assert_says, eventually, in_place, shell_bot, swap,
};
use crate::support::served::Served;

const KEEP: &str = "cp -a .docmuster cache";
const RESTORE: &str = "rm -r .docmuster; cp -a cache .docmuster";

#[track_caller]
fn shell(project: &Project, script: &str) {
    all_said(project.shell(script).output().unwrap(), 0);
}

#[test]
fn a_run_that_has_gone_on_since_makes_no_edit_again() {
    let ways = [
        (KEEP, RESTORE),
        (KEEP, "cp -R cache/. .docmuster"),
        // The original itself comes back.
        ("mv .docmuster cache; cp -R cache .docmuster", "rm -r .docmuster; mv cache .docmuster"),
    ];
    for (keep, restore) in ways {
        for command in ["resume", "cancel"] {
            let project = pausing(json!({}));
            project.killed("run");
            shell(&project, keep);
            project.run("resume", 0);
            let mine = format!("{FINISHED}Mine.\n");
            project.write("doc.md", &mine);
            shell(&project, restore);
            project.run("run", 3);
            let done = project.run(command, if command == "resume" { 3 } else { 0 });
            if command == "resume" {
                assert_says(&(done.stdout + &done.stderr), &["is a copy", "unsaved/1-0/doc.md"]);
            }
            assert_says(&project.run("resume", 0).stderr, &["nothing to resume"]);
            assert_eq!(project.read("doc.md"), mine, "{restore}, then {command}");
        }
    }
}

#[test]
fn a_file_that_has_just_the_runs_result_counts_as_saved() {
    let project = pausing(json!({}));
    project.killed("run");
    shell(&project, KEEP);
    project.run("resume", 0);
    shell(&project, RESTORE);
    project.run("resume", 0);
    assert_eq!(project.read("doc.md"), FINISHED);
    project.run("undo m:doc.md", 0);
    assert_eq!(project.read("doc.md"), "Plan.\n\nFirst.\n");
}

#[test]
fn a_copy_from_before_the_first_edit_makes_none_twice() {
    let project = Project::new();
    let mut decision = append("Signed.");
    decision["done"] = true.into();
    project.write("a.md", "A.\n").write("b.md", "B.\n").manifest(json!({
        "documents": [{ "id": "doc", "glob": "[ab].md", "in_place": true }],
        "bots": [shell_bot("signer", &format!(": >waiting; await go; echo '{decision}'"))],
        "missions": [{ "bot": "signer" }],
    }));
    // The run is alive when it is copied. It has opened one file, and not the other.
    let child = project.paused("run --jobs 1");
    shell(&project, KEEP);
    project.go(child, 0);
    shell(&project, RESTORE);
    let done = project.run("resume", 3);
    assert_says(&(done.stdout + &done.stderr), &["b.md", "is a copy"]);
    assert_eq!(
        [project.read("a.md"), project.read("b.md")],
        ["A.\n\nSigned.\n", "B.\n\nSigned.\n"]
    );
    assert_says(&project.run("resume", 0).stderr, &["nothing to resume"]);
}

#[test]
fn the_original_still_merges_what_changed_after_a_kill() {
    let harmless = [
        "mv .docmuster moved; mv moved .docmuster",
        "chmod -R u+w .",
        "touch .docmuster/*",
        "cp -al .docmuster linked",
    ];
    for script in harmless {
        let project = pausing(json!({}));
        project.killed("run");
        shell(&project, script);
        project.write("doc.md", "Our plan.\n\nFirst.\n").run("resume", 0);
        assert_eq!(project.read("doc.md"), FINISHED.replace("Plan", "Our plan"), "{script}");
    }
}

#[test]
fn seals_and_notes_do_not_pile_up() {
    let project = Project::new();
    project
        .write("doc.md", "Plan.\n")
        .manifest(json!({ "documents": in_place(), "missions": [{ "steps": [append("More.")] }] }));
    let runtime = project.path("runtime");
    for _ in 0..3 {
        let mut run = project.command("run");
        all_said(run.env("DOCMUSTER_RUNTIME_DIR", &runtime).output().unwrap(), 0);
        shell(&project, &format!("{KEEP}; {RESTORE}; rm -r cache"));
    }
    let names = fs::read_dir(project.path(".docmuster")).unwrap().flatten();
    assert_eq!(names.filter(|it| it.file_name().to_string_lossy().contains("seal")).count(), 1);
    assert_eq!(fs::read_dir(runtime.join("notes")).unwrap().count(), 1);
}

#[test]
fn a_server_does_not_do_a_task_again() {
    let project = crate::serving::project();
    let server = Served::start(&project, "");
    let order = json!({ "document": "doc", "bot": "pauser", "objective": "Do it." });
    let task = server.ask("POST /api/tasks", order);
    eventually(|| project.has("waiting"));
    drop(server);
    shell(&project, KEEP);
    project.write("go", "");
    let server = Served::start(&project, "");
    server.events(&task, 0);
    server.stop();
    let mine = "Plan.\n\nOne.\n\nDone.\nMine.\n";
    assert_eq!(project.read("doc.md") + "Mine.\n", mine);
    project.write("doc.md", mine);
    shell(&project, RESTORE);
    let server = Served::start(&project, "");
    assert_eq!(server.events(&task, 0).last().unwrap()["status"], "cancelled");
    assert_eq!(server.markdown(), mine);
    server.stop();
    assert_eq!(project.read("doc.md"), mine);
}

#[test]
fn a_mission_that_has_been_undone_since_is_not_undone_again() {
    let text = "Intro.\n\nThe old plan has three steps.\n\nEnd.\n";
    let delete = json!({ "action": "edit", "edits": [{ "op": "delete", "path": [1] }] });
    for step in [append("Signed."), swap("three ", ""), swap("old", "new"), delete] {
        for (from, to) in [("", ""), ("Intro", "Start"), ("steps.", "steps. Mine."), ("three", "3")]
        {
            let project = Project::new();
            project
                .write("doc.md", text)
                .manifest(json!({ "documents": in_place(), "missions": [{ "steps": [step] }] }))
                .run("run", 0);
            shell(&project, KEEP);
            project.run("undo m", 0);
            let mine = text.replacen(from, to, 1);
            fs::write(project.path("doc.md"), &mine).unwrap();
            shell(&project, RESTORE);
            let code = project.command("undo m").output().unwrap().status.code();
            assert!(matches!(code, Some(0 | 3)));
            assert_eq!(project.read("doc.md"), mine, "{step}");
        }
    }
}

#[test]
fn a_copy_undoes_a_mission_whose_text_is_as_it_left_it() {
    let project = Project::new();
    project
        .write("doc.md", "Intro.\n\nThe old plan.\n")
        .manifest(
            json!({ "documents": in_place(), "missions": [{ "steps": [swap("old", "new")] }] }),
        )
        .run("run", 0);
    shell(&project, &format!("{KEEP}; {RESTORE}"));
    project.write("doc.md", "Start.\n\nThe new plan.\n").run("undo m", 0);
    assert_eq!(project.read("doc.md"), "Start.\n\nThe old plan.\n");
}
