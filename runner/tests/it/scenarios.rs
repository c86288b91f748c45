//! Bots and people in an exact order.

use serde_json::{Value, json};

use crate::support::project::{
    Project, append, assert_says, each, in_place, pausing_bot, shell_bot, swap,
};

pub(crate) fn person(id: &str, steps: &[Value]) -> Value {
    let edit = |step: &Value| step.get("edits").map_or(step.clone(), |edits| edits[0].clone());
    json!({ "id": id, "edits": steps.iter().map(edit).collect::<Vec<_>>() })
}

/// The scenario `s` has the missions, which default to the script bots `writer` and then `other`.
pub(crate) fn racing(text: &str, mut missions: Value, mut scenario: Value) -> Project {
    if let Some(second) = missions.get_mut(1).filter(|second| second.get("bot").is_none()) {
        second["bot"] = "other".into();
    }
    (scenario["id"], scenario["missions"], scenario["document"]) =
        ("s".into(), each(&missions, "id"), "doc".into());
    let project = Project::new();
    project.write("doc.md", text).manifest(json!({
        "documents": [{ "id": "doc", "path": "doc.md" }],
        "bots": [{ "id": "other", "planner": "script" }, shell_bot("broken", "echo oops >&2; exit 7")],
        "missions": missions,
        "scenarios": [scenario],
    }));
    project
}

#[track_caller]
fn played(project: &Project, exit: i32) -> Value {
    project.report("run", exit)["scenarios"][0].take()
}

#[test]
fn turns_follow_the_schedule_and_then_the_order_of_the_actors() {
    let insert =
        json!({ "action": "edit", "edits": [{ "op": "insert", "path": [0], "markdown": "Top." }] });
    let people = [person("ada", &[append("Hello.")]), person("bo", &[append("Hi.")])];
    let schedule = ["m", "ada", "ada", "ada", "m"];
    let project = racing(
        "Plan.\n",
        json!([{ "id": "m", "steps": [insert] }]),
        json!({ "people": people, "schedule": schedule }),
    );
    let scenario = played(&project, 0);
    assert_eq!(
        scenario["schedule"],
        json!(["m", "ada", "ada", "m", "m", "m", "m", "m", "bo", "bo"])
    );
    assert_eq!(
        each(&scenario["missions"][0]["steps"], "result"),
        json!(["stale", "confirmed", "reported"])
    );
    assert_eq!(scenario["markdown"], "Top.\n\nPlan.\n\nHello.\n\nHi.\n");
    assert_eq!(project.read("doc.md"), "Plan.\n");
}

#[test]
fn a_scope_goes_stale_only_by_typing_inside_it() {
    for (typed, results) in [
        ("One", json!(["stale", "confirmed", "reported"])),
        ("Two", json!(["confirmed", "reported"])),
    ] {
        let scenario = json!({ "people": [person("ada", &[swap(typed, "Typed")])], "schedule": ["m", "ada", "ada"] });
        let project = racing(
            "# A\n\nOne.\n\n# B\n\nTwo.\n",
            json!([{ "id": "m", "scope": "A", "steps": [append("Bot.")] }]),
            scenario,
        );
        assert_eq!(each(&played(&project, 0)["missions"][0]["steps"], "result"), results);
    }
}

#[test]
fn a_mission_whose_scope_a_person_renames_is_undone() {
    let scenario = json!({ "people": [person("ada", &[swap("Alpha", "Beta")])], "schedule": ["m", "m", "m", "ada", "ada"] });
    let missions = json!([{ "id": "m", "scope": "Alpha", "expect": "verification_failed", "steps": [append("Bot."), append("More.")] }]);
    let scenario = played(&racing("# Alpha\n\nOne.\n", missions, scenario), 0);
    assert_eq!(each(&scenario["missions"][0]["steps"], "result"), json!(["confirmed", "stale"]));
    assert_eq!(scenario["markdown"], "# Beta\n\nOne.\n");
}

#[test]
fn people_undo_and_redo_only_their_own_edits() {
    let (undo, redo) = (json!({ "op": "undo" }), json!({ "op": "redo" }));
    for (edits, markdown) in [
        (vec![append("A."), append("B."), undo.clone(), undo.clone()], "Plan.\n\nBot.\n"),
        (vec![append("A."), append("B."), undo.clone(), undo, redo], "Plan.\n\nA.\n\nBot.\n"),
    ] {
        let scenario =
            json!({ "people": [person("ada", &edits)], "schedule": ["ada", "ada", "m", "m"] });
        assert_eq!(
            played(
                &racing("Plan.\n", json!([{ "id": "m", "steps": [append("Bot.")] }]), scenario),
                0
            )["markdown"],
            markdown
        );
    }
}

#[test]
fn an_edit_that_does_not_apply_fails_unless_its_person_is_optional() {
    let mut ada = person("ada", &[swap("Nothing", "x"), json!({ "op": "undo" }), append("Later.")]);
    let scenario = played(&racing("Plan.\n", json!([]), json!({ "people": [ada] })), 1);
    assert_says(
        scenario["message"].as_str().unwrap(),
        &["edit 1 of `ada` does not apply", "Nothing"],
    );
    ada["optional"] = true.into();
    assert_eq!(
        played(&racing("Plan.\n", json!([]), json!({ "people": [ada] })), 0)["markdown"],
        "Plan.\n\nLater.\n"
    );
}

#[test]
fn valid_edits_that_merge_into_an_invalid_document_are_reported_and_not_repaired() {
    let deletes =
        |id: &str, item: usize| person(id, &[json!({ "op": "delete", "path": [1, item] })]);
    let scenario =
        json!({ "people": [deletes("ada", 0), deletes("bo", 1)], "schedule": ["ada", "bo"] });
    let project = racing("Before.\n\n- a\n- b\n\nAfter.\n", json!([]), scenario);
    let scenario = played(&project, 1);
    assert_eq!(each(&scenario["verification"]["requirements"], "id"), json!(["document-schema"]));
    assert_eq!(
        each(&scenario["model"]["content"], "type"),
        json!(["paragraph", "bulletList", "paragraph"])
    );
    assert_eq!(scenario["markdown"], "Before.\n\nAfter.\n");
    assert_says(&project.run("run --format junit", 1).stdout, &["name=\"s\"", "document-schema"]);
}

#[test]
fn a_merge_that_spoils_a_table_or_the_front_matter_fails_and_can_be_expected_to() {
    let set = |value: &str| json!({ "op": "set_metadata", "name": "status", "value": value });
    let column = json!({ "op": "insert_column", "path": [0], "column": 0, "cells": ["Z", "0"] });
    let row = json!({ "op": "insert_row", "path": [0], "cells": ["5", "6"] });
    for (text, edits, said) in [
        ("---\nstatus: draft\n---\n", [set("done"), set("gone")], "front matter"),
        ("Plan.\n", [set("done"), set("gone")], "front matter"),
        ("| A | B |\n|---|---|\n| 1 | 2 |\n", [column, row], "different numbers of cells"),
    ] {
        let mut scenario = json!({ "people": [person("ada", &edits[..1]), person("bo", &edits[1..])], "schedule": ["ada", "bo"] });
        assert_says(
            &racing(text, json!([]), scenario.clone()).run("run", 1).stdout,
            &["[document-schema]", said],
        );
        scenario["expect"] = "failed".into();
        assert_says(
            &racing(text, json!([]), scenario.clone()).run("run", 0).stdout,
            &["as expected"],
        );
        scenario["schedule"] = json!([]);
        assert_says(&racing(text, json!([]), scenario).run("run", 1).stdout, &["wants it to fail"]);
    }
}

#[test]
fn two_who_replace_one_word_keep_their_words_whole() {
    let people = [person("ada", &[swap("May", "March")]), person("bo", &[swap("May", "July")])];
    let scenario = played(
        &racing("In May.\n", json!([]), json!({ "people": people, "schedule": ["ada", "bo"] })),
        0,
    );
    assert_eq!(scenario["markdown"], "In MarchJuly.\n");
}

#[test]
fn only_a_delivery_that_changes_something_makes_an_edit_stale() {
    let delete = [json!({ "op": "delete", "path": [1] })];
    let scenario = json!({ "people": [person("ada", &delete), person("bo", &delete)], "schedule": ["ada", "bo", "ada", "m", "bo", "m"] });
    let project =
        racing("One.\n\nTwo.\n", json!([{ "id": "m", "steps": [append("Bot.")] }]), scenario);
    assert_eq!(played(&project, 0)["missions"][0]["steps"][0]["result"], "confirmed");
}

#[test]
fn a_failed_planner_is_an_error_and_shows_its_output() {
    let project = racing("Plan.\n", json!([{ "id": "m", "bot": "broken" }]), json!({}));
    assert_says(
        &project.run("run", 3).stdout,
        &["ended with planner_failed", "| oops", "schedule = [\"m\"]"],
    );
}

#[test]
fn a_scenario_gives_the_same_bytes_every_time_at_any_jobs() {
    let project = Project::new();
    let people: Vec<Value> = ["ada", "bo", "cy"]
        .map(|id| {
            person(
                id,
                &[
                    append(&format!("[**{id}** *was*](x) here")),
                    swap("Plan", &format!("Plan {id}")),
                    json!({ "op": "undo" }),
                ],
            )
        })
        .into();
    let scenario = |seed| json!({ "id": format!("s{seed}"), "missions": ["m"], "people": people, "seed": seed, "updates": format!("{seed}.json") });
    project.manifest(json!({ "missions": [{ "steps": [append("Bot.")] }], "scenarios": (0..3).map(scenario).collect::<Vec<_>>() }));
    let run = |jobs: usize| {
        (
            project.run(&format!("run --ephemeral --format json -j {jobs}"), 0).stdout,
            project.read("1.json"),
        )
    };
    let first = run(1);
    (1..100).for_each(|round| assert!(run(1 + round % 4) == first, "round {round}"));
    let schedules =
        each(&serde_json::from_str::<Value>(&first.0).unwrap()["scenarios"], "schedule");
    assert!(schedules[0] != schedules[1] && schedules[1] != schedules[2]);
}

#[test]
fn scenarios_are_selected_recorded_and_pinned_like_missions() {
    let project = Project::new();
    let manifest = |typed: &str| {
        project.manifest(json!({
            "golden": "golden.json",
            "missions": [{ "id": "alone", "steps": [append("A.")] }, { "id": "raced", "steps": [append("R.")] }],
            "scenarios": [
                { "id": "one", "missions": ["raced"], "tags": ["t"] },
                { "id": "two", "document": "doc", "brief": "done", "people": [person("ada", &[append(typed)])] },
            ],
        }))
    };
    assert_says(
        &manifest("Done.").run("run --bless", 0).stdout,
        &["1 mission and 2 scenarios: 3 passed"],
    );
    assert_eq!(project.read("out.md"), "Plan.\n\nA.\n");
    assert_eq!(project.run("run --format json", 0).stdout, project.read("golden.json"));
    for selection in ["--filter one", "--filter raced", "--tag t"] {
        let report = project.report(&format!("run {selection}"), 0);
        assert_eq!(
            (each(&report["scenarios"], "id"), &report["missions"]),
            (json!(["one"]), &json!([]))
        );
    }
    assert_says(&manifest("Done!").run("run", 1).stdout, &["two has changed", "+markdown | Done!"]);
    project.run("run --filter two --bless", 0);
    project.run("run", 0);
    manifest("No.").run("run", 1);
    assert_eq!(project.report("run --failed", 1)["summary"]["total"], 1);
}

#[test]
fn a_resumed_run_keeps_the_scenarios_that_it_had_played() {
    let project = Project::new();
    project.manifest(json!({
        "documents": in_place(),
        "bots": [pausing_bot()],
        "missions": [{ "id": "first", "steps": [append("First.")] }, { "bot": "pauser" }],
        "scenarios": [{ "id": "s", "document": "doc", "people": [person("ada", &[append("Typed.")])] }],
    }));
    project.killed("run");
    assert_eq!(project.report("resume", 0)["scenarios"][0]["markdown"], "Plan.\n\nTyped.\n");
}

#[test]
fn mistakes_in_a_scenario_are_named() {
    let (m, ada) = (json!({ "id": "m" }), person("ada", &[append("A.")]));
    for (missions, scenario, said) in [
        (json!([m]), json!({ "schedule": ["mm"] }), "unknown actor `mm`"),
        (json!([m]), json!({ "schedule": [], "seed": 1 }), "both `schedule` and `seed`"),
        (json!([m, { "id": "n", "bot": "writer" }]), json!({}), "both have the profile `writer`"),
        (json!([m]), json!({ "people": [person("m", &[append("A.")])] }), "two actors"),
        (json!([{ "id": "s" }]), json!({}), "a mission has the id `s` too"),
        (json!([m, { "id": "n", "needs": ["m"] }]), json!({}), "cannot have `needs`"),
        (json!([]), json!({}), "nobody in it"),
        (
            json!([]),
            json!({ "people": [ada, { "id": "bo", "edits": [{ "op": "undo", "path": [0] }] }] }),
            "unknown key `path`",
        ),
    ] {
        assert_says(&racing("Plan.\n", missions, scenario).run("validate", 2).stderr, &[said]);
    }
    assert_says(
        &Project::new().manifest(json!({ "missions": [{}] })).run("explore", 2).stderr,
        &["no scenario"],
    );
}
