//! Which missions run, and which of them at the same time.

use serde_json::json;

use crate::support::project::{Project, append, shell_bot};

fn with_notes(count: usize) -> Project {
    let project = Project::new();
    for n in 0..count {
        project.write(&format!("in/{n}.md"), format!("Note {n}.\n"));
    }
    project
}

#[test]
fn exactly_jobs_missions_are_in_flight() {
    // No bot ends until three have begun, so fewer in flight would hang.
    let script = "echo 1 >>log; until [ $(grep -c '^1' log) -ge 3 ]; do sleep 0.02; done; sleep 0.1; echo -1 >>log; finish";
    let project = with_notes(8);
    project.manifest(json!({
        "jobs": 3,
        "bots": [shell_bot("bot", script)],
        "documents": [{ "id": "doc", "glob": "in/*.md" }],
        "missions": [{ "bot": "bot" }],
    }));
    project.run("run", 0);
    let moves: Vec<i32> = project.read("log").lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!((0..moves.len()).map(|n| moves[..n].iter().sum::<i32>()).max(), Some(3));
}

#[test]
fn reviewers_share_a_document_but_one_participant_takes_turns() {
    let reviewer = |id: &str, profile: &str, script: &str| {
        let mut bot = shell_bot(id, script);
        bot["profile"] = profile.into();
        bot
    };
    let project = Project::new();
    project.manifest(json!({
        "profiles": [{ "id": "nuri", "role": "reviewer" }, { "id": "other", "role": "reviewer" }],
        "bots": [
            reviewer("a", "nuri", "touch a; await b; sleep 0.2; touch a-ended; finish"),
            reviewer("again", "nuri", "[ -e a-ended ] && finish"),
            reviewer("b", "other", "touch b; await a; finish"),
        ],
        "missions": [{ "id": "a", "bot": "a" }, { "id": "again", "bot": "again" }, { "id": "b", "bot": "b" }],
    }));
    project.run("run", 0);
}

#[test]
fn the_bytes_are_the_same_at_any_jobs_and_from_any_folder() {
    let slow = format!(
        "sleep 0.1; echo '{}'",
        json!({ "action": "edit", "done": true, "edits": append("Slow.")["edits"] })
    );
    let project = with_notes(3);
    project.manifest(json!({
        "bots": [shell_bot("slow", &slow)],
        "documents": [{ "id": "doc", "glob": "in/*.md", "output": "out" }],
        "missions": [
            { "id": "a", "bot": "slow" },
            { "id": "early", "bot": null, "brief": "done", "expect": "verification_failed" },
            { "id": "b", "steps": [append("Done.")] },
            { "id": "late", "bot": null, "brief": "done" },
        ],
    }));
    let serial = project.run("run -j 1 --format json", 0).stdout;
    let elsewhere = project
        .command("run ../docmuster.toml -j 16 --format json")
        .current_dir(project.path("in"))
        .output();
    assert_eq!(String::from_utf8(elsewhere.unwrap().stdout).unwrap(), serial);
    assert_eq!(project.read("out/2.md"), "Note 2.\n\nSlow.\n\nDone.\n");
}

#[test]
fn needs_go_file_by_file_on_one_glob_and_otherwise_by_all() {
    let project = with_notes(2);
    project.write("in/0.md", b"caf\xe9").manifest(json!({
        "documents": [{ "id": "doc", "glob": "in/*.md" }, { "id": "sum", "text": "" }],
        "missions": [{ "id": "a" }, { "id": "b", "needs": ["a"] }, { "id": "c", "document": "sum", "needs": ["b"] }],
    }));
    assert_eq!(
        project.column("run", 3, "id"),
        json!(["a:0.md", "a:1.md", "b:0.md", "b:1.md", "c"])
    );
    assert_eq!(
        project.column("run", 3, "outcome"),
        json!(["error", "passed", "skipped", "passed", "skipped"])
    );
}

#[test]
fn a_selection_brings_in_what_it_depends_on() {
    let project = with_notes(2);
    project.manifest(json!({
        "documents": [{ "id": "doc", "path": "doc.md", "output": "out.md" }, { "id": "notes", "glob": "in/*.md" }],
        "missions": [
            { "id": "write", "steps": [append("Done.")] },
            { "id": "look", "bot": "reviewer" },
            { "id": "notes", "document": "notes" },
            { "id": "verify", "bot": null, "brief": "done", "tags": ["ci"] },
            { "id": "last", "needs": ["notes"] },
        ],
    }));
    assert_eq!(project.column("run --tag ci", 0, "id"), json!(["write", "verify"]));
    assert_eq!(
        project.column("run --filter notes --filter 'w*'", 0, "id"),
        json!(["write", "notes:0.md", "notes:1.md"])
    );
    assert_eq!(project.column("run --filter '*:1.md'", 0, "id"), json!(["notes:1.md"]));
    assert_eq!(
        project.column("run --filter last", 0, "id"),
        json!(["write", "notes:0.md", "notes:1.md", "last"])
    );
    assert!(!project.has("out.md"));
    for nothing in ["--filter write --filter absent", "--tag cj", "--filter look --tag ci"] {
        project.run(&format!("run {nothing}"), 2);
    }
}

#[test]
fn globs_are_gitignores() {
    let project = Project::new();
    for name in
        ["doc.md", "in/a.md", "in/logo.png", "in/sub/b.md", "in/sub/é b.markdown", "in/drafts/c.md"]
    {
        project.write(name, "Text.\n");
    }
    let cases = [
        (json!({ "glob": "in/*.md" }), json!(["m:a.md"])),
        (json!({ "glob": "./*.md" }), json!(["m:doc.md"])),
        (
            json!({ "glob": "*.md", "exclude": "drafts" }),
            json!(["m:doc.md", "m:in/a.md", "m:in/sub/b.md"]),
        ),
        (
            json!({ "glob": "in/**", "exclude": ["in/drafts/", "b.md"] }),
            json!(["m:a.md", "m:sub/é b.markdown"]),
        ),
    ];
    for (mut document, ids) in cases {
        document["id"] = "doc".into();
        assert_eq!(
            project
                .manifest(json!({ "documents": [document], "missions": [{}] }))
                .column("run", 0, "id"),
            ids
        );
    }
}
