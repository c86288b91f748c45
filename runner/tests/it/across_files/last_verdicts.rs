//! The last brief that a document passed has to hold at the end of a run.

use serde_json::{Value, json};

use super::{linked, mend, pages, rename, verify};
use crate::support::project::{Project, append, assert_says, each, shell_bot, swap};

#[test]
fn a_later_mission_that_breaks_a_verdict_fails_the_run() {
    let project = linked(json!({ "missions": [verify(), rename()] }));
    let said = project.run("run --report r.json", 1).stdout;
    assert_says(&said, &["no longer holds", "`rename` edited what it reads", "b.md:1:1"]);
    let report: Value = serde_json::from_str(&project.read("r.json")).unwrap();
    assert_eq!(each(&report["missions"], "outcome"), json!(["failed", "passed"]));
    assert_eq!(project.column("run --failed", 1, "id"), json!(["verify"]));

    // Only a document's last verdict has to hold.
    linked(json!({ "missions": [verify(), rename(), mend()] })).run("run", 0);
}

#[test]
fn a_later_edit_of_the_document_itself_can_break_its_verdict() {
    let missions = json!([
        { "id": "write", "brief": "done", "steps": [append("Done.")] },
        { "id": "spoil", "steps": [swap("Done", "Open")] },
    ]);
    let places = [json!({ "output": "out.md" }), json!({ "in_place": true }), json!({})];
    for mut document in places {
        (document["id"], document["path"]) = ("doc".into(), "doc.md".into());
        let project = Project::new();
        project.manifest(json!({ "documents": [document], "missions": missions }));
        for arguments in ["run --dry-run", "run"] {
            assert_eq!(project.column(arguments, 1, "outcome"), json!(["failed", "passed"]));
        }
        assert!(!project.has("out.md"));
    }
}

#[test]
fn running_what_failed_does_not_make_an_overturned_missions_edits_again() {
    let add =
        json!({ "id": "add", "document": "b", "brief": "links", "steps": [append("Added.")] });
    let project = linked(json!({ "missions": [add, rename()] }));
    project.run("run", 1);
    project.run("run --failed", 1);
    project.write("a.md", "## Setup\n").run("run --failed", 0);
    assert_eq!(project.read("b.md"), "[x](a.md#setup)\n\nAdded.\n");
}

#[test]
fn an_overturned_mission_stays_completed_while_its_scope_is_gone() {
    let steps = json!([append("Done.")]);
    let add =
        json!({ "id": "add", "document": "a", "scope": "Setup", "brief": "done", "steps": steps });
    let project = linked(json!({ "missions": [add, rename()] }));
    project.run("run", 1);
    assert_says(&project.run("run --failed", 1).stdout, &["cannot be found", "in an earlier run"]);
    project.write("a.md", "## Setup\n\nDone.\n").run("run --failed", 0);
    assert_eq!(project.read("a.md"), "## Setup\n\nDone.\n");
}

#[test]
fn a_later_verdict_replaces_those_whose_scopes_overlap_its_own() {
    let open = json!([{ "id": "open", "kind": "matches", "pattern": "Open" }]);
    let done = json!([{ "id": "done", "kind": "matches", "pattern": "Done" }]);
    for scope in [json!("one"), json!(["Top", "One"]), json!("Top"), json!("Inner")] {
        let project = linked(json!({
            "briefs": [{ "id": "open", "requirements": open }, { "id": "done", "requirements": done }],
            "missions": [
                { "id": "before", "document": "a", "bot": null, "scope": "One", "brief": "open" },
                { "id": "close", "document": "a", "scope": scope, "brief": "done", "steps": [swap("Open", "Done")] },
            ],
        }));
        project.write("a.md", "# Top\n\n## One\n\n### Inner\n\nOpen.\n").run("run", 0);
    }
}

#[test]
fn what_other_programs_do_during_a_run_can_break_a_verdict_too() {
    let edit = json!({ "id": "edit", "document": "a", "steps": [append("More.")] });
    let meddle = json!({ "id": "meddle", "document": "b", "bot": "meddler" });
    for script in ["echo '## Install' >a.md", "rm c.md"] {
        let project = linked(json!({
            "bots": [shell_bot("meddler", &format!("{script}; finish"))],
            "missions": [edit, verify(), meddle],
        }));
        project.write("b.md", "[x](a.md#setup) [y](c.md)\n").write("c.md", "");
        let outcomes = project.column("run", 1, "outcome");
        assert_eq!(outcomes, json!(["passed", "failed", "passed"]), "{script}");
    }
}

#[test]
fn each_scope_has_its_own_last_verdict() {
    let passes =
        |id: &str| json!({ "id": id, "document": "a", "bot": null, "scope": id, "brief": "done" });
    let spoil = json!({ "id": "spoil", "document": "a", "steps": [swap("Done here", "Open")] });
    let whole = json!({ "id": "whole", "document": "a", "bot": null, "brief": "done" });
    for (last, exit) in [(passes("Two"), 1), (whole, 0)] {
        let project = linked(json!({ "missions": [passes("One"), spoil, last] }));
        project.write("a.md", "## One\n\nDone here.\n\n## Two\n\nDone.\n").run("run", exit);
    }
}

#[test]
fn unchanged_is_not_asked_again() {
    let requirements = json!([{ "id": "same", "kind": "unchanged", "section": "Setup" }]);
    let project = linked(json!({
        "briefs": [{ "id": "same", "requirements": requirements }],
        "missions": [{ "id": "look", "document": "a", "brief": "same" }, rename()],
    }));
    project.run("run", 0);
}

#[test]
fn an_output_is_withheld_if_one_that_it_links_to_is() {
    let project = linked(json!({
        "documents": pages(&["top", "index", "team"]),
        "missions": [
            { "id": "team", "document": "team", "steps": [append("# Team")] },
            { "id": "index", "document": "index", "brief": "links", "steps": [append("[t](team.md)")] },
            { "id": "top", "document": "top", "brief": "links", "steps": [append("[i](index.md)")] },
            { "id": "fails", "document": "team", "bot": null, "brief": "done" },
        ],
    }));
    let outcomes = project.column("run", 1, "outcome");
    assert_eq!(outcomes, json!(["passed", "failed", "failed", "failed"]));
    assert!(!project.has("out"));
}
