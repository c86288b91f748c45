//! A brief on a server sees what it would under `run`, with the open documents as they are now.

use serde_json::{Value, json};

use super::{linked, mend, number, rename};
use crate::support::project::append;
use crate::support::served::Served;

fn outcome_as_task(server: &Served, document: &str, mission: &str) -> Value {
    let task = server.ask("POST /api/tasks", json!({ "document": document, "mission": mission }));
    server.events(&task, 0).last().unwrap()["status"].clone()
}

#[test]
fn a_served_task_sees_other_documents_before_they_are_saved() {
    let project = linked(json!({ "missions": [rename(), mend()] }));
    let server = Served::start(&project, "");
    assert_eq!(outcome_as_task(&server, "b", "mend"), "needs_attention");
    assert_eq!(outcome_as_task(&server, "a", "rename"), "completed");
    assert_eq!(outcome_as_task(&server, "b", "mend"), "completed");
}

#[test]
fn a_served_brief_follows_each_change_to_another_open_document() {
    let project = linked(json!({ "missions": [rename()] }));
    let server = Served::start(&project, "");
    let verify = || {
        let arguments = json!({ "document": "b", "brief": "links" });
        server.ask("POST /api/tools/verify", arguments)["result"].clone()
    };
    server.ask("POST /api/tools/read_document", json!({ "document": "a" }));
    assert_eq!([verify(), verify()], ["verified", "verified"]);
    assert_eq!(outcome_as_task(&server, "a", "rename"), "completed");
    assert_eq!(verify(), "unverified");
}

#[test]
fn a_served_task_has_the_baseline_and_the_set_of_a_run() {
    let project = linked(json!({
        "baseline": "known.json",
        "missions": [
            { "id": "links", "document": "b", "brief": "links", "steps": [append("More.")] },
            { "id": "unique", "document": "b", "brief": "unique", "steps": [number(1)] },
            { "id": "worse", "document": "b", "brief": "links", "steps": [append("[y](new.md)")], "expect": "verification_failed" },
        ],
    }));
    project.write("a.md", "---\nn: 1\n---\n").write("b.md", "[x](gone.md)\n");
    project.run("run --update-baseline", 0);
    project.run("run --dry-run", 0);
    let server = Served::start(&project, "");
    assert_eq!(outcome_as_task(&server, "b", "links"), "completed");
    assert_eq!(outcome_as_task(&server, "b", "unique"), "completed");
    assert_eq!(outcome_as_task(&server, "b", "worse"), "needs_attention");
    let verified =
        server.ask("POST /api/tools/verify", json!({ "document": "b", "brief": "links" }));
    assert_eq!(verified["result"], "verified");
}
