//! Records, the selections that rest on them, saved profiles and `ask`.

use serde_json::json;

use crate::support::project::{Project, append, assert_says, each, in_place, shell_bot};

#[test]
fn records_are_listed_and_inspected() {
    let project = Project::new();
    project.manifest(json!({ "missions": [
        { "id": "tidy-up", "steps": [append("A.")] },
        { "id": "bad\u{1b}[2J", "brief": "done", "steps": [append("Done, Done.")] },
    ] }));
    let report = project.report("run", 1);
    let list = project.report("list", 0);
    assert_eq!(each(&list, "id"), json!(["rec-1", "rec-2"]));
    assert_eq!(each(&list, "status"), each(&report["missions"], "status"));
    assert!(!project.run("list", 0).stdout.contains('\u{1b}'));
    assert_eq!(each(&project.report("list --last 1", 0), "id"), json!(["rec-2"]));
    let mut inspected = project.report("inspect rec-2", 0);
    assert_eq!(inspected.as_object_mut().unwrap().remove("record").unwrap()["objective"], "Do it.");
    assert_eq!(inspected, report["missions"][1]);
    assert_says(
        &project.run("inspect rec-2", 0).stdout,
        &["[once]", "+Done, Done.", "2. finish, unverified"],
    );
    assert_says(&project.run("inspect tidyup", 2).stderr, &["did you mean `tidy-up`"]);
    assert_says(&project.run("undo tidy-up", 2).stderr, &["worked on a copy"]);
}

#[test]
fn failed_runs_what_did_not_pass_and_repeats_no_edit_in_place() {
    let project = Project::new();
    project.write("copy.md", "").manifest(json!({
        "documents": [in_place()[0], { "id": "copy", "path": "copy.md" }],
        "bots": [shell_bot("flaky", "cat >request.json; [ -e mended ] && finish")],
        "missions": [
            { "id": "placed", "steps": [append("A.")] },
            { "id": "copied", "document": "copy", "steps": [append("B.")] },
            { "id": "flaky", "document": "copy", "bot": "flaky", "needs": ["placed"] },
            { "id": "after", "needs": ["flaky"], "steps": [append("C.")] },
        ],
    }));
    assert_says(&project.run("run --failed", 2).stderr, &["no selected mission failed"]);
    project.run("run", 3);
    assert_eq!(
        project.write("mended", "").column("run --failed", 0, "id"),
        json!(["copied", "flaky", "after"])
    );
    assert_says(&project.read("request.json"), &["\"id\":\"placed\"", "+A."]);
    assert_eq!(project.read("doc.md"), "Plan.\n\nA.\n\nC.\n");
    project.run("run --failed", 2);
}

#[test]
fn fail_fast_starts_no_more_missions() {
    let project = Project::new();
    project.manifest(json!({ "documents": in_place(), "missions": [
        { "id": "a", "steps": [append("A.")] }, { "id": "b", "brief": "done" }, { "id": "c", "steps": [append("C.")] },
    ] }));
    assert_eq!(
        project.column("run --fail-fast", 1, "outcome"),
        json!(["passed", "failed", "skipped"])
    );
    assert_eq!(project.read("doc.md"), "Plan.\n\nA.\n");
    assert_eq!(project.column("run --failed", 1, "id"), json!(["b", "c"]));
}

#[test]
fn a_saved_profile_is_never_replaced_and_serves_manifests() {
    let project = Project::new();
    project.run("profile create mori --name Mori --role reviewer --character fox", 0);
    assert_says(&project.run("profile create mori --name Other", 2).stderr, &["exists already"]);
    assert_says(&project.run("profile create bad --color red", 2).stderr, &["not a colour"]);
    assert_says(&project.run("profile show mroi", 2).stderr, &["did you mean `mori`"]);
    assert_eq!(each(&project.report("profile list", 0), "name"), json!(["Mori"]));
    assert_says(&project.run("profile show mori", 0).stdout, &["reviewer", "#d05626"]);
    let manifest = |profile: &str| {
        let bots = json!([{ "id": "b", "profile": profile, "planner": "script" }]);
        project.manifest(
            json!({ "bots": bots, "missions": [{ "bot": "b", "steps": [append("A.")] }] }),
        )
    };
    assert_eq!(manifest("mori").column("run", 1, "reason"), json!(["edit_not_allowed"]));
    assert_says(&manifest("moir").run("validate", 2).stderr, &["did you mean `mori`"]);
}

#[test]
fn ask_runs_one_mission_in_place() {
    let project = Project::new();
    let bot = format!("cat >request.json; echo '{}'", append("Done."));
    project.write("my doc.md", "# A\n\n# B\n").write("bot.sh", bot);
    project.brief(json!([{ "id": "r", "kind": "text_occurrences", "text": "Done", "count": 1 }]));
    let ask = "ask 'my doc.md' 'Sign \"it\".' --command 'sh bot.sh' --brief brief.json --until verified --scope A";
    assert_says(&project.run(&format!("{ask} --dry-run"), 0).stdout, &["+Done."]);
    project.run(&format!("{ask} --name Mo --rule Short."), 0);
    assert_says(&project.read("request.json"), &["Sign \\\"it\\\".", "\"name\":\"Mo\"", "Short."]);
    assert_eq!(project.read("my doc.md"), "# A\n\nDone.\n\n# B\n");
    project.run("undo ask", 0);
    assert_eq!(project.read("my doc.md"), "# A\n\n# B\n");
    for (flags, said) in [
        ("--timeout soon", "length of time"),
        ("--profile nobody", "no saved profile"),
        ("--expect x", "unknown ending"),
    ] {
        let refusal = project.run(&format!("{ask} {flags}"), 2).stderr;
        assert!(refusal.contains(said) && !refusal.contains("[["), "{refusal}");
    }
}
