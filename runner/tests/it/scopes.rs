//! Missions that are confined to a section, or must leave one alone.

use serde_json::json;

use crate::support::project::{Project, append, assert_says, shell_bot};

fn two_sections() -> Project {
    let project = Project::new();
    project.write("doc.md", "# A\n\na\n\n# B\n\nb\n");
    project
}

#[test]
fn disjoint_scopes_run_together_and_are_undone_alone() {
    let project = two_sections();
    let bot = |id: &str, other: &str, text: &str| {
        let mut decision = append(text);
        decision["done"] = true.into();
        shell_bot(id, &format!("touch {id}; await {other}; echo '{decision}'"))
    };
    project.manifest(json!({
        "jobs": 2,
        "bots": [bot("one", "two", "Wrong"), bot("two", "one", "Done")],
        "missions": [
            { "id": "a", "bot": "one", "scope": "A", "brief": "done", "max_steps": 1, "expect": "verification_failed" },
            { "id": "b", "bot": "two", "scope": "B", "brief": "done" },
        ],
    }));
    project.run("run", 0);
    assert_eq!(project.read("out.md"), "# A\n\na\n\n# B\n\nb\n\nDone\n");
}

#[test]
fn an_edit_cannot_leave_its_scope() {
    let project = two_sections();
    project.manifest(json!({ "missions": [{ "scope": "A", "steps": [append("# C")] }] }));
    assert_eq!(project.column("run", 1, "reason"), json!(["invalid_edit"]));
}

#[test]
fn unchanged_holds_only_for_what_the_bot_left_alone() {
    for (section, exit) in [("A", 0), ("B", 1)] {
        let requirements = json!([{ "id": "same", "kind": "unchanged", "section": section }]);
        two_sections()
            .manifest(json!({
                "briefs": [{ "id": "keep", "requirements": requirements }],
                "missions": [{ "brief": "keep", "steps": [append("More")] }],
            }))
            .run("run", exit);
    }
}

#[test]
fn a_dry_run_shows_the_diff_and_writes_nothing() {
    let project = two_sections();
    project.manifest(json!({ "missions": [{ "steps": [append("Done")] }] }));
    assert_says(&project.run("run --dry-run", 0).stdout, &["+Done"]);
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 2);
}

#[test]
fn a_scope_that_grew_or_shrank_is_undone() {
    let delete = json!({ "action": "edit", "edits": [{ "op": "delete", "path": [0] }] });
    for scope in ["A", "B"] {
        for step in [append("x\n\ny"), delete.clone()] {
            let (project, steps) = (two_sections(), json!([step, { "action": "needs_attention" }]));
            let mission = json!({ "scope": scope, "steps": steps, "expect": "planner_gave_up" });
            project.manifest(json!({ "missions": [mission] })).run("run", 0);
            assert_eq!(project.read("out.md"), project.read("doc.md"));
        }
    }
}

#[test]
fn a_scope_that_moves_between_sections_is_found_in_manifest_order() {
    let project = Project::new();
    project.write("doc.md", "# A\n\n## Notes\n\n# B\n");
    let delete = json!({ "action": "edit", "done": true, "edits": [{ "op": "delete", "section": "Notes" }] });
    project.manifest(json!({
        "jobs": 4,
        "bots": [shell_bot("slow", &format!("sleep 0.2; echo '{delete}'"))],
        "missions": [
            { "id": "a", "scope": "A", "bot": "slow" },
            { "id": "b", "scope": "B", "steps": [append("## Notes")] },
            { "id": "c", "scope": "Notes", "steps": [append("Done")] },
        ],
    }));
    project.run("run", 0);
    assert_eq!(project.read("out.md"), "# A\n\n# B\n\n## Notes\n\nDone\n");
}

#[test]
fn a_scope_cannot_remove_a_link_definition() {
    let project = Project::new();
    project.write("doc.md", "# A\n\n> q\n>\n> [x]: /url\n\n# B\n");
    let delete = json!({ "action": "edit", "edits": [{ "op": "delete", "path": [0] }] });
    project.manifest(json!({ "missions": [{ "scope": "A", "steps": [delete] }] }));
    assert_says(&project.run("run", 1).stdout, &["beyond the mission's scope"]);
}
