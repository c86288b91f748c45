//! Comparing with a golden file, and blessing one.

use serde_json::{Value, json};

use crate::support::project::{Project, append, assert_says, each};

fn declare(project: &Project, missions: &[(&str, &str)]) {
    let documents = ["a", "b"].map(|id| json!({ "id": id, "text": "Plan." }));
    let missions: Vec<Value> = missions
        .iter()
        .map(|(id, text)| json!({ "id": id, "document": id, "steps": [append(text)] }))
        .collect();
    project.manifest(
        json!({ "golden": "golden/g.json", "documents": documents, "missions": missions }),
    );
}

#[test]
fn a_difference_is_shown_with_the_command_that_accepts_it() {
    let project = Project::new();
    declare(&project, &[("a", "Monday.")]);
    assert_says(
        &project.run("run", 1).stdout,
        &["golden/g.json is missing", "docmuster run --bless"],
    );
    assert!(!project.has("golden"));
    project.run("run --bless", 0);
    assert!(!project.run("run", 0).stdout.contains("--bless"));
    declare(&project, &[("a", "Tuesday."), ("b", "B.")]);
    let expected = [
        "-diff | +Monday.",
        "+diff | +Tuesday.",
        "docmuster run --filter '*' --bless",
        "b is not in the golden file",
    ];
    assert_says(&project.run("run --filter '*'", 1).stdout, &expected);
    let done = project.run("run --format json", 1);
    assert_says(&done.stderr, &expected[..2]);
    assert_says(&done.stdout, &["\"outcome\": \"failed\"", "\"status\": \"differs\""]);
}

#[test]
fn a_selection_spares_the_other_entries() {
    let project = Project::new();
    declare(&project, &[("a", "A."), ("b", "B.")]);
    project.run("run --bless --filter b", 0);
    project.run("run --bless --filter a", 0);
    assert_eq!(project.run("run --format json", 0).stdout, project.read("golden/g.json"));
    declare(&project, &[("a", "A.")]);
    project.run("run --filter a", 0);
    assert_says(
        &project.run("run", 1).stdout,
        &["b is in the golden file, but not in the manifest"],
    );
    project.run("run --bless", 0);
    assert_eq!(
        each(
            &serde_json::from_str::<Value>(&project.read("golden/g.json")).unwrap()["missions"],
            "id"
        ),
        json!(["a"])
    );
}

#[test]
fn a_failure_is_never_blessed() {
    let project = Project::new();
    project
        .manifest(json!({ "golden": "g.json", "missions": [{ "brief": "done" }] }))
        .run("run --bless", 1);
    assert!(!project.has("g.json"));
    assert_says(
        &project.manifest(json!({ "missions": [{}] })).run("run --bless", 2).stderr,
        &["no golden file"],
    );
}

#[test]
fn a_damaged_file_fails_and_only_a_full_run_replaces_it() {
    let project = Project::new();
    declare(&project, &[("a", "A."), ("b", "B.")]);
    for damaged in ["<<<<<<< HEAD", "{\"version\": 1, \"missions\": [7]}"] {
        project.write("golden/g.json", damaged);
        assert_says(&project.run("run", 1).stdout, &["Cannot read the golden file"]);
        project.run("run --bless --filter a", 1);
        assert_eq!(project.read("golden/g.json"), damaged);
    }
    project.run("run --bless", 0);
    project.run("run", 0);
}

#[test]
fn a_file_that_is_no_report_is_never_blessed_over() {
    let project = Project::new();
    declare(&project, &[("a", "A.")]);
    project.write("golden/g.json", "{\"name\": \"mine\"}").run("run --bless", 1);
    assert_says(&project.read("golden/g.json"), &["mine"]);
}
