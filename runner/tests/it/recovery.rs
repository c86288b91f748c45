//! `resume` and `cancel`, locks, and files that cannot be written.

mod restored;

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::project::{Project, append, assert_says, each, in_place, pausing_bot};

const FINISHED: &str = "Plan.\n\nFirst.\n\nOne.\n\nDone.\n";

fn pausing(more: Value) -> Project {
    let project = Project::new();
    let mut mission = json!({ "bot": "pauser", "brief": "done" });
    mission.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    project
        .brief(json!([{ "id": "r", "kind": "text_occurrences", "text": "Done", "count": 1 }]))
        .manifest(json!({
            "documents": [{ "id": "doc", "glob": "doc*.md", "in_place": true }],
            "briefs": [{ "id": "done", "file": "brief.json" }],
            "bots": [pausing_bot()],
            "reports": ["report.json"],
            "missions": [{ "id": "first", "steps": [append("First.")] }, mission],
        }));
    project
}

#[test]
fn a_resumed_run_keeps_its_manifest_and_asks_nothing_twice() {
    let project = pausing(json!({}));
    project.killed("run");
    assert_eq!(project.read("doc.md"), "Plan.\n\nFirst.\n", "only ended missions are saved");
    assert_says(&project.run("run", 3).stderr, &["doc.md", "docmuster resume", "docmuster cancel"]);
    assert_says(&project.run("undo first:doc.md", 3).stderr, &["docmuster resume"]);
    assert_says(&project.run("list", 0).stdout, &["running (run interrupted)"]);
    assert_eq!(project.run("prune --all", 0).stdout, "Removed 0 records, and kept 2\n");
    project.write("docmuster.toml", "broken").write("doc2.md", "New.\n");
    fs::remove_file(project.path("brief.json")).unwrap();
    assert_eq!(
        project.column("resume m:doc.md", 0, "completion"),
        json!(["model_reported", "verified"])
    );
    assert_eq!(
        (project.read("doc.md").as_str(), project.read("doc2.md").as_str()),
        (FINISHED, "New.\n")
    );
    assert_eq!(project.read("calls").len(), 3, "only the call that was cut short is made again");
    assert_says(&project.run("resume", 0).stderr, &["nothing to resume"]);
}

#[test]
fn signals_save_the_state() {
    for signal in [Signal::INT, Signal::TERM] {
        let project = pausing(json!({}));
        let child = project.paused("run --state-dir 'my state'");
        kill_process(Pid::from_child(&child), signal).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(130));
        assert_says(
            &String::from_utf8_lossy(&output.stderr),
            &["docmuster resume --state-dir 'my state'"],
        );
        assert_says(&project.read("report.json"), &["\"interrupted\": true"]);
        project.write("go", "").run("resume --state-dir 'my state'", 0);
        assert_eq!(project.read("doc.md"), FINISHED);
        assert!(!project.read("report.json").contains("interrupted"));
    }
}

#[test]
fn cancel_applies_on_failure() {
    for (on_failure, left) in [("undo", "Plan.\n\nFirst.\n"), ("keep", "Plan.\n\nFirst.\n\nOne.\n")]
    {
        let project = pausing(json!({ "on_failure": on_failure }));
        project.killed("run");
        assert_eq!(project.run("cancel", 0).stdout, "Cancelled 1 mission of docmuster.toml\n");
        assert_eq!(project.read("doc.md"), left);
        assert_eq!(each(&project.report("list", 0), "status"), json!(["completed", "cancelled"]));
        assert_says(&project.run("inspect m:doc.md", 0).stdout, &["+One."]);
        project.run("run", 0);
    }
}

#[test]
fn a_run_that_cannot_be_read_can_still_be_cancelled() {
    for spoilt in ["replace(work, 'version = 1', 'version = 7')", "'{'"] {
        let project = pausing(json!({}));
        project.killed("run");
        let journal =
            rusqlite::Connection::open(project.path(".docmuster/journal.sqlite")).unwrap();
        journal.execute_batch(&format!("UPDATE runs SET work = {spoilt}")).unwrap();
        project.run("resume", 3);
        assert_says(&project.run("cancel", 3).stderr, &["was ended"]);
        project.run("run", 0);
    }
}

#[test]
fn a_copy_of_the_project_resumes_on_its_own_files() {
    let (project, copy) = (pausing(json!({})), Project::new());
    project.killed("run");
    let copied = std::process::Command::new("cp")
        .arg("-R")
        .args([project.path("."), copy.path("")])
        .status();
    assert!(copied.unwrap().success());
    copy.run("resume", 0);
    assert_eq!(
        (copy.read("doc.md").as_str(), project.read("doc.md").as_str()),
        (FINISHED, "Plan.\n\nFirst.\n")
    );
}

#[test]
fn a_new_run_on_copies_supersedes_an_interrupted_one() {
    let project = Project::new();
    project
        .manifest(json!({ "bots": [pausing_bot()], "missions": [{ "bot": "pauser" }] }))
        .killed("run");
    project.write("doc.md", "Newer.\n").run("run", 0);
    project.run("resume", 0);
    assert_eq!(project.read("out.md"), "Newer.\n\nOne.\n\nDone.\n");
    assert_eq!(each(&project.report("list", 0), "status"), json!(["cancelled", "completed"]));
}

#[test]
fn a_file_is_locked_by_its_real_path_across_state_directories() {
    let project = pausing(json!({}));
    let child = project.paused("run");
    symlink("doc.md", project.path("link.md")).unwrap();
    let ask = |file: &str, flags: &str| {
        format!(r#"ask {file} Look. --command "echo '{{\"action\":\"finish\"}}'" {flags}"#)
    };
    let refusal = project.run(&ask("link.md", "--state-dir other"), 3).stderr;
    assert_says(&refusal, &["doc.md", &format!("process {}", child.id())]);
    project.write("another.md", "").run(&ask("another.md", ""), 0);
    project.run("run --dry-run --filter first", 0);
    assert_says(&project.run("cancel", 0).stderr, &["still at work"]);
    assert_says(&project.run("resume m:doc.md", 3).stderr, &["still at work"]);
    project.go(child, 0);
    assert_eq!(project.read("doc.md"), FINISHED);
}

#[test]
fn a_file_that_cannot_be_saved_stays_whole_and_its_edits_wait() {
    for command in ["resume", "cancel"] {
        let project = Project::new();
        project.manifest(
            json!({ "documents": in_place(), "missions": [{ "steps": [append("A.")] }] }),
        );
        fs::set_permissions(project.path("doc.md"), Permissions::from_mode(0o444)).unwrap();
        let done = project.run("run", 3);
        assert_says(
            &(done.stdout + &done.stderr),
            &["cannot save `doc.md`: it is read-only", "docmuster resume"],
        );
        assert_eq!(project.read("doc.md"), "Plan.\n");
        if command == "cancel" {
            assert_says(&project.run("cancel", 3).stderr, &[".docmuster/unsaved/1-0/doc.md"]);
            assert_eq!(project.read(".docmuster/unsaved/1-0/doc.md"), "Plan.\n\nA.\n");
        }
        fs::set_permissions(project.path("doc.md"), Permissions::from_mode(0o644)).unwrap();
        project.run(if command == "cancel" { "run" } else { "resume" }, 0);
        assert_eq!(project.read("doc.md"), "Plan.\n\nA.\n");
    }
}

/// A limit on the size of files makes writes fail as a full disk does, at one place after another.
#[test]
fn a_full_disk_leaves_the_old_file_whole() {
    let old = "A paragraph of some length, which makes the file large.\n\n".repeat(1500) + "End.\n";
    let (new, mut failures) = (old.clone() + "\nA.\n", 0);
    for blocks in (1..).map(|step| 40 * step * step) {
        let project = Project::new();
        project.write("doc.md", &old).manifest(
            json!({ "documents": in_place(), "missions": [{ "steps": [append("A.")] }] }),
        );
        let status = std::process::Command::new("sh")
            .args([
                "-c",
                &format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" run >/dev/null 2>&1"),
            ])
            .arg(project.command("").get_program())
            .current_dir(project.path(""))
            .status();
        let (code, saved) = (status.unwrap().code(), project.read("doc.md"));
        assert!(
            code == Some(0) && saved == new || code == Some(3) && (saved == old || saved == new),
            "{code:?}"
        );
        project.run("resume", 0);
        let has_begun = project.report("list", 0) != json!([]);
        assert!(project.read("doc.md") == *if has_begun { &new } else { &old });
        assert_eq!(project.files().len(), 2, "a temporary file is left");
        if code == Some(0) {
            break;
        }
        failures += usize::from(has_begun);
    }
    assert!(failures > 0);
}
