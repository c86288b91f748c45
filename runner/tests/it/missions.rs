//! The step loop and its guards.

use docmuster_engine::host::EditOutcome;
use docmuster_engine::mission::{Mission, Next, Terms};
use docmuster_engine::protocol::{Ending, Reason};
use serde_json::{Value, json};

use crate::support::live::decision;
use crate::support::project::{Project, append, each};

/// Runs one mission. Gives its entry, and the output if there is one.
fn run(mission: Value, exit: i32) -> (Value, Option<String>) {
    let project = Project::new();
    let entry = project.manifest(json!({ "missions": [mission] })).report("run", exit)["missions"]
        [0]
    .take();
    assert_eq!(project.read("doc.md"), "Plan.\n");
    (entry, project.has("out.md").then(|| project.read("out.md")))
}

#[test]
fn a_verified_mission_has_its_steps_diff_and_revision() {
    let (entry, output) = run(json!({ "brief": "done", "steps": [append("Done.")] }), 0);
    assert_eq!(output.unwrap(), "Plan.\n\nDone.\n");
    assert_eq!(
        entry["steps"],
        json!([{ "action": "edit", "result": "confirmed" }, { "action": "finish", "result": "verified" }])
    );
    assert_eq!(entry["diff"], "@@ -1,1 +1,3 @@\n Plan.\n+\n+Done.\n");
    assert_eq!([&entry["completion"], &entry["participant"]], ["verified", "writer"]);

    let project = Project::new();
    project
        .write("same.md", "Plan&#46;\r\n\r\n\r\nDone.")
        .brief(json!([{ "id": "r", "kind": "not_empty" }]));
    let checked = project.column("check --brief brief.json same.md", 0, "verification");
    assert_eq!(checked[0]["revision"], entry["verification"]["revision"]);
}

#[test]
fn done_and_until_save_steps() {
    let mut edit = append("Done.");
    let (entry, _) =
        run(json!({ "brief": "done", "until": "verified", "steps": [edit, append("More.")] }), 0);
    assert_eq!(each(&entry["steps"], "action"), json!(["edit"]));
    edit["done"] = true.into();
    let (entry, _) = run(json!({ "max_steps": 1, "steps": [edit] }), 0);
    assert_eq!(
        (each(&entry["steps"], "action"), &entry["completion"]),
        (json!(["edit"]), &json!("model_reported"))
    );
}

#[test]
fn a_stopped_mission_leaves_nothing() {
    let absent = json!({ "action": "edit", "edits": [{ "op": "replace_text", "find": "absent", "with": "x" }] });
    let cases = [
        (
            "verification_failed",
            json!({ "brief": "done", "steps": [append("A.")] }),
            json!(["confirmed", "unverified", "unverified"]),
        ),
        ("verification_failed", json!({ "brief": "done", "max_steps": 1 }), json!(["unverified"])),
        (
            "invalid_edit",
            json!({ "steps": [append("A."), absent] }),
            json!(["confirmed", "invalid"]),
        ),
        (
            "repeated_edit",
            json!({ "steps": [append("A."), append("A.")] }),
            json!(["confirmed", "refused"]),
        ),
        ("step_limit", json!({ "max_steps": 1, "steps": [append("A.")] }), json!(["confirmed"])),
        (
            "edit_not_allowed",
            json!({ "bot": "reviewer", "steps": [append("A.")] }),
            json!(["refused"]),
        ),
        (
            "planner_gave_up",
            json!({ "steps": [append("A."), { "action": "needs_attention" }] }),
            json!(["confirmed", "reported"]),
        ),
    ];
    for (reason, mut mission, results) in cases {
        let (entry, output) = run(mission.clone(), 1);
        assert_eq!(
            (&entry["reason"], each(&entry["steps"], "result"), output),
            (&json!(reason), results, None)
        );
        mission["expect"] = json!(["step_limit", reason]);
        assert_eq!(run(mission, 0).1.unwrap(), "Plan.\n", "{reason}");
    }
}

#[test]
fn the_guards_can_be_switched_off() {
    let (_, output) =
        run(json!({ "allow_repeat": true, "steps": [append("A."), append("A.")] }), 0);
    assert_eq!(output.unwrap(), "Plan.\n\nA.\n\nA.\n");
    let kept = json!({ "on_failure": "keep", "brief": "done", "expect": "verification_failed", "steps": [append("A.")] });
    assert_eq!(run(kept, 0).1.unwrap(), "Plan.\n\nA.\n");
}

#[test]
fn completing_fails_a_mission_that_should_not() {
    let (entry, output) = run(json!({ "expect": "step_limit" }), 1);
    assert_eq!(
        (&entry["outcome"], &entry["status"], output),
        (&json!("failed"), &json!("completed"), None)
    );
}

#[test]
fn edits_wait_for_a_manual_review() {
    let project = Project::new();
    project.manifest(json!({
        "briefs": [{ "id": "b", "requirements": [{ "id": "tone", "kind": "manual", "description": "Reads well." }] }],
        "missions": [{ "brief": "b", "expect": "manual_review", "steps": [append("A.")] }],
    }));
    assert_eq!(project.column("run", 0, "verification")[0]["status"], "not_checked");
    assert_eq!(project.read("out.md"), "Plan.\n\nA.\n");
}

#[test]
fn findings_point_into_the_input_file_after_edits() {
    let project = Project::new();
    let swap = json!({ "op": "replace_text", "find": "One", "with": "A longer TBD" });
    project.write("doc.md", "One *é* TBD\n").manifest(json!({
        "briefs": [{ "id": "b", "requirements": [
            { "id": "written", "kind": "text_occurrences", "text": "TBD", "max": 0 },
            { "id": "read", "kind": "text_occurrences", "text": "TBD", "max": 1 },
        ] }],
        "missions": [{ "brief": "b", "steps": [{ "action": "edit", "edits": [{ "op": "insert", "path": [0], "markdown": "New." }, swap] }] }],
    }));
    let findings = each(&project.column("run", 1, "verification")[0]["requirements"], "findings");
    let place = |finding: &Value| json!([finding["path"], finding["line"], finding["column"]]);
    assert_eq!(
        [place(&findings[0][0]), place(&findings[1][0])],
        [json!([[1], null, null]), json!([[1], 1, 9])]
    );
}

#[test]
fn a_script_repeats_a_stale_edit_unless_it_names_a_path() {
    let terms = Terms { scripted: true, ..Terms::default() };
    let by_path = json!({ "action": "edit", "edits": [{ "op": "delete", "path": [0] }] });
    for (edit, next) in
        [(append("A."), Next::Plan), (by_path, Next::End(Ending::Stopped(Reason::InvalidEdit)))]
    {
        let (mut mission, _) = Mission::start(&terms);
        mission.decided(decision(&edit), 0);
        assert_eq!(mission.edited(EditOutcome::Stale), next);
        assert!(mission.feedback().is_some());
    }
}
