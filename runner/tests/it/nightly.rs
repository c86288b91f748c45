//! Templates, context, budgets, recordings and bots side by side.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::project::{
    Project, append, assert_says, each, in_place, pausing_bot, shell_bot, swap,
};

fn template_bot() -> Value {
    json!({ "id": "t", "planner": "template" })
}

/// It saves each request as `MISSION.json`, and finishes.
fn listener() -> Value {
    shell_bot(
        "listener",
        r#"cat >$$; mv $$ "$(sed 's/.*"mission":{"id":"\([^"]*\)".*/\1/' $$).json"; finish"#,
    )
}

fn request(project: &Project, mission: &str) -> Value {
    serde_json::from_str(&project.read(&format!("{mission}.json"))).unwrap()
}

#[test]
fn a_template_replaces_its_scope_and_takes_documents_as_data() {
    let project = Project::new();
    project.write("doc.md", "# A\r\n\r\nOld.\r\n\r\n# B\r\n").manifest(json!({
        "vars": { "day": "never", "team": 7 },
        "bots": [template_bot()],
        "documents": [{ "id": "doc", "path": "doc.md", "output": "out.md" }, { "id": "notes", "text": "{{ 1 + 1 }} <b> & co" }],
        "missions": [{ "bot": "t", "scope": "A", "context": ["notes"], "objective": null,
            "template": "{{ vars.day }} {{ vars.team }} {{ document.markdown }}\n{{ context[0].markdown }}\n" }],
    }));
    assert_eq!(
        each(&project.column("run --var day=a=b", 0, "steps")[0], "result"),
        json!(["confirmed"])
    );
    assert_eq!(
        project.read("out.md"),
        "# A\r\n\r\na=b 7 Old.\r\n\r\n{{ 1 + 1 }} <b> & co\r\n\r\n# B\r\n"
    );
}

#[test]
fn a_template_that_cannot_be_used_says_why() {
    for (template, command, exit, said) in [
        ("ok\n{% for %}", "validate", 2, "line 2 of the template"),
        ("{{ vars.dya }}", "run", 3, "vars.dya"),
        ("{% include 'doc.md' %}", "run", 3, "planner_failed"),
        (
            "{% for a in range(99999) %}{% for b in range(99999) %}{{ 'x' * 999 }}{% endfor %}{% endfor %}",
            "run",
            3,
            "planner_failed",
        ),
        ("Not what was asked.", "run", 1, "verification_failed"),
    ] {
        let project = Project::new();
        project.manifest(json!({ "bots": [template_bot()], "missions": [{ "bot": "t", "brief": "done", "template": template }] }));
        let done = project.run(command, exit);
        assert_says(&(done.stdout + &done.stderr), &[said]);
    }
}

#[test]
fn context_is_as_earlier_missions_left_it_at_any_jobs() {
    let project = Project::new();
    project.write("in/a.md", "# S\n\nA.\n\n# T\n").write("in/b.md", "# S\n\nB.\n").manifest(json!({
        "bots": [listener(), shell_bot("slow", &format!("sleep 0.2; echo '{}'", json!({ "action": "edit", "done": true, "edits": swap("Plan", "Early")["edits"] })))],
        "documents": [{ "id": "doc", "path": "doc.md" }, { "id": "in", "glob": "in/*.md" }, { "id": "own", "text": "" }],
        "missions": [
            { "id": "early", "bot": "slow" },
            { "id": "reader", "document": "own", "bot": "listener", "context": ["doc", { "document": "in", "section": "s" }] },
            { "id": "late", "steps": [append("Late.")] },
            { "id": "peer", "document": "in", "bot": "listener", "context": ["in"] },
        ],
    }));
    for arguments in ["run -j 1", "run -j 8", "run --filter reader"] {
        project.run(&format!("{arguments} --ephemeral"), 0);
        let context = &request(&project, "reader")["context"];
        assert_eq!(each(context, "id"), json!(["doc", "in:a.md", "in:b.md"]));
        assert_eq!(each(context, "markdown"), json!(["Early.\n", "A.\n", "B.\n"]));
    }
    assert_eq!(each(&request(&project, "peer:a.md")["context"], "id"), json!(["in:b.md"]));
    assert_says(
        &project.write("in/b.md", "").run("run", 3).stdout,
        &["cannot read `in/b.md` for its `context`", "no section"],
    );
}

#[test]
fn changes_count_from_the_last_mission_that_completed() {
    let project = Project::new();
    project.write("notes.md", "One.\n").manifest(json!({
        "bots": [listener()],
        "documents": [{ "id": "doc", "path": "doc.md" }, { "id": "notes", "path": "notes.md" }],
        "missions": [{ "bot": "listener", "context": ["notes"], "brief": "done" }],
    }));
    let changes = |doc: &str, notes: &str, exit| {
        project.write("doc.md", doc).write("notes.md", notes).run("run", exit);
        request(&project, "m")["context"][0]["changes"].clone()
    };
    assert_eq!(changes("Done", "One.\n", 0), Value::Null);
    assert_eq!(changes("Done", "One.\n", 0), "");
    assert_eq!(changes("Not yet", "Two.\n", 1), "@@ -1,1 +1,1 @@\n-One.\n+Two.\n");
    project.run("prune --all", 0);
    assert_eq!(changes("Done", "Three.\n", 0), "@@ -1,1 +1,1 @@\n-One.\n+Three.\n");
}

#[test]
fn each_bot_has_a_private_scratch_folder() {
    let project = Project::new();
    let other = json!({ "id": "../other", "planner": "command", "command": listener()["command"] });
    project.manifest(json!({ "bots": [listener(), other], "missions": [{ "bot": "listener" }, { "id": "n", "bot": "../other" }] }));
    let scratch =
        |mission| std::path::PathBuf::from(request(&project, mission)["scratch"].as_str().unwrap());
    project.run("run", 0);
    let root = project.path(".docmuster/scratch").canonicalize().unwrap();
    assert_eq!([scratch("m"), scratch("n")], [root.join("listener"), root.join("%2E%2E%2Fother")]);
    assert_eq!(scratch("m").metadata().unwrap().permissions().mode() & 0o077, 0);
    project.run("run --dry-run", 0);
    assert!(!scratch("m").starts_with(&root) && !scratch("m").exists());
}

#[test]
fn the_budget_holds_across_missions_in_flight_and_a_resume() {
    let project = Project::new();
    (0..9).for_each(|number| _ = project.write(&format!("in/{number}.md"), ""));
    project.manifest(json!({
        "budget": { "calls": 4 },
        "bots": [shell_bot("bot", "echo >>calls; sleep 0.1; finish")],
        "documents": [{ "id": "doc", "glob": "in/*.md" }],
        "missions": [{ "bot": "bot" }],
    }));
    let reasons = project.column("run", 3, "reason");
    assert_eq!(
        reasons.as_array().unwrap().iter().filter(|it| **it == "budget_exceeded").count(),
        5
    );
    assert_eq!(project.read("calls").len(), 4);

    let project = Project::new();
    project.manifest(json!({ "budget": { "calls": 2 }, "bots": [pausing_bot()], "missions": [{ "bot": "pauser" }, { "id": "n", "bot": "pauser" }] }));
    project.killed("run");
    assert_eq!(project.column("resume", 3, "reason"), json!([null, "budget_exceeded"]));
    assert_eq!(project.report("inspect m", 0)["record"]["usage"]["calls"], 2);
}

fn recordable() -> Project {
    let project = Project::new();
    project.write("notes.md", "One.\n").manifest(json!({
        "bots": [pausing_bot(), shell_bot("broken", "echo >>calls; exit 4")],
        "documents": [{ "id": "doc", "path": "doc.md" }, { "id": "notes", "path": "notes.md" }],
        "missions": [
            { "id": "z", "bot": "pauser", "context": ["notes"] },
            { "id": "a", "document": "notes", "bot": "broken", "expect": "planner_failed" },
        ],
    }));
    project
}

#[test]
fn a_recording_is_stable_and_replays_with_no_call() {
    let project = recordable();
    let report = project.write("go", "").report("run --record tape.json", 0);
    let tape = project.read("tape.json");
    assert_says(
        &tape,
        &["\"markdown\": [\n            \"Plan.\",", "\"reason\": \"planner_failed\""],
    );
    assert!(!tape.contains("scratch") && !tape.contains("changes"));
    project.run("run --record tape.json -j 1", 0);
    project.run("run --record tape.json --filter z", 0);
    assert_eq!(project.read("tape.json"), tape);

    let calls = project.read("calls");
    project
        .write("tape.json", format!("\u{feff}{}", tape.replace('\n', "\r\n")))
        .write("doc.md", "Plan.\r\n");
    assert_eq!(project.report("run --replay tape.json --state-dir other", 0), report);
    let said = project.write("doc.md", "Plan.\n\nMore.\n").run("run --replay tape.json", 3).stdout;
    assert_says(&said, &["its `document` changed", "+document.markdown | More.", "--record"]);
    assert_eq!(project.read("calls"), calls);

    assert_says(&project.run("run --replay none.json", 2).stderr, &["cannot read the recording"]);
    assert_says(&project.run("run --record notes.md", 2).stderr, &["cannot read the recording"]);
    assert_says(
        &project.run("run --replay tape.json --report tape.json", 2).stderr,
        &["is also the recording"],
    );
}

#[test]
fn a_resumed_run_records_all_of_its_calls() {
    let (project, undisturbed) = (recordable(), recordable());
    project.killed("run --record tape.json");
    project.run("resume", 0);
    undisturbed.write("go", "").run("run --record tape.json", 0);
    assert_eq!(project.read("tape.json"), undisturbed.read("tape.json"));
}

#[test]
fn each_of_several_bots_gets_its_own_copy_of_what_earlier_missions_made() {
    let project = Project::new();
    project.manifest(json!({
        "documents": in_place(),
        "bots": [pausing_bot(), listener()],
        "missions": [
            { "id": "early", "steps": [append("Early.")] },
            { "bot": null, "bots": ["pauser", "writer"], "brief": "done", "steps": [append("No.")], "expect": ["completed", "verification_failed"] },
            { "id": "late", "bot": "listener" },
        ],
    }));
    project.killed("run");
    let report = project.report("resume", 0);
    assert_eq!(each(&report["missions"], "id"), json!(["early", "m@pauser", "m@writer", "late"]));
    assert_eq!(report["missions"][1]["diff"], "@@ -2,2 +2,6 @@\n \n Early.\n+\n+One.\n+\n+Done.\n");
    assert_eq!(report["missions"][2]["reason"], "verification_failed");
    assert_eq!(project.read("doc.md"), "Plan.\n\nEarly.\n");
    assert_eq!(request(&project, "late")["document"]["markdown"], project.read("doc.md"));
    assert_says(
        &project.run("run --filter m", 0).stdout,
        &["m       │ pauser │ writer", "steps   │ 2      │ 3"],
    );
}

#[test]
fn an_output_that_lacks_the_edits_of_compared_bots_comes_with_one_warning() {
    let project = Project::new();
    let missions = json!([{ "bot": null, "bots": ["writer", "reviewer"] }]);
    project.manifest(json!({ "missions": missions }));
    for command in ["validate", "run"] {
        assert_eq!(project.run(command, 0).stderr.matches("`output` gets none").count(), 1);
    }
    project.manifest(json!({ "missions": missions, "documents": [{ "id": "doc", "text": "" }] }));
    assert_eq!(project.run("validate", 0).stderr, "");
}

#[test]
fn bots_on_a_glob_are_needed_file_by_file() {
    let project = Project::new();
    project.write("in/a.md", "Done").write("in/b.md", "").manifest(json!({
        "documents": [{ "id": "doc", "glob": "in/*.md" }],
        "missions": [{ "bot": null, "bots": ["writer", "reviewer"], "brief": "done" }, { "id": "n", "needs": ["m"] }],
    }));
    let report = project.report("run", 1);
    let ids = [
        "m@writer:a.md",
        "m@reviewer:a.md",
        "m@writer:b.md",
        "m@reviewer:b.md",
        "n:a.md",
        "n:b.md",
    ];
    assert_eq!(each(&report["missions"], "id"), json!(ids));
    assert_eq!(
        each(&report["missions"], "outcome"),
        json!(["passed", "passed", "failed", "failed", "passed", "skipped"])
    );
}

#[test]
fn verdicts_pin_the_ending_and_not_the_wording() {
    let project = Project::new();
    let run = |steps: Value, arguments: &str, exit| {
        let mission = json!({ "brief": "done", "compare": "verdicts", "expect": ["completed", "verification_failed"], "steps": steps });
        project
            .manifest(json!({ "golden": "g.json", "missions": [mission] }))
            .run(arguments, exit)
            .stdout
    };
    run(json!([append("Done today.")]), "run --bless", 0);
    let golden = project.read("g.json");
    run(json!([append("All"), append("Done.")]), "run", 0);
    run(json!([append("Done at last.")]), "run --bless", 0);
    assert_eq!(project.read("g.json"), golden);
    assert_says(&run(json!([append("Undone.")]), "run", 1), &["+reason: \"verification_failed\""]);
}

#[test]
fn mistakes_in_these_keys_are_named() {
    for (mission, said) in [
        (json!({ "bots": ["writer"] }), "both `bot` and `bots`"),
        (json!({ "bot": null, "bots": ["writer", "writer"] }), "listed twice"),
        (json!({ "bot": "t" }), "no `template`"),
        (json!({ "template": "x" }), "`template`"),
        (json!({ "context": ["dco"] }), "did you mean `doc`"),
        (json!({ "context": [{ "document": "doc", "sectoin": "A" }] }), "did you mean `section`"),
        (json!({ "compare": "verdict" }), "did you mean `verdicts`"),
    ] {
        let project = Project::new();
        assert_says(
            &project
                .manifest(json!({ "bots": [template_bot()], "missions": [mission] }))
                .run("validate", 2)
                .stderr,
            &[said],
        );
    }
}

#[test]
fn changes_are_used_up_only_by_a_report_that_is_written_and_replay_as_recorded() {
    let project = Project::new();
    let night = |verdict: &str, notes: &str, flags: &str, exit| {
        project.write("notes.md", notes).manifest(json!({
            "bots": [template_bot(), shell_bot("judge", &format!(r#"echo '{{"action":"finish","verdict":"{verdict}"}}'"#))],
            "documents": [{ "id": "doc", "path": "doc.md", "output": "out.md" }, { "id": "notes", "path": "notes.md" }],
            "missions": [
                { "bot": template_bot()["id"], "context": ["notes"], "template": "{{ 'News' if context[0].changes else 'Calm' }}" },
                { "id": "review", "bot": "judge" },
            ],
        }));
        project.run(&format!("run {flags}"), exit);
        project.read("out.md")
    };
    assert_eq!(night("approve", "One.", "", 0), "Calm\n");
    night("reject", "Two.", "", 1);
    night("approve", "Two.", "--dry-run --record calm.json", 0);
    assert_eq!(night("approve", "Two.", "--replay calm.json", 0), "Calm\n");
    assert_eq!(night("approve", "Two.", "--record news.json", 0), "News\n");
    assert_eq!(night("approve", "Two.", "", 0), "Calm\n");
    assert_eq!(night("approve", "Two.", "--replay news.json", 0), "News\n");
}

#[test]
fn an_outage_keeps_the_recorded_answers() {
    let project = Project::new();
    let missions = json!([{ "bot": "b" }, { "id": "n", "bot": "b", "needs": ["m"] }]);
    project.manifest(
        json!({ "bots": [shell_bot("b", "[ -e down ] && exit 4; finish")], "missions": missions }),
    );
    project.run("run --record tape.json", 0);
    let tape = project.read("tape.json");
    project.write("down", "").run("run --record tape.json", 3);
    assert_eq!(project.read("tape.json"), tape);
}

#[test]
fn a_request_with_a_key_is_not_recorded_and_an_edit_with_one_is_not_rewritten() {
    let project = Project::new();
    let bot = shell_bot(
        "b",
        r#"echo '{"action":"edit","done":true,"edits":[{"op":"append","markdown":"Get lm-studio."}]}'"#,
    );
    project.manifest(json!({ "bots": [bot], "missions": [{ "bot": "b" }] }));
    let run = |key: &str| {
        project
            .command(&format!("run --record tape.json --var word={key}"))
            .env("OPENAI_API_KEY", key)
            .output()
            .unwrap()
    };
    assert_says(
        &String::from_utf8(run("lm-studio").stdout).unwrap(),
        &["its edits have an API key"],
    );
    assert!(run("none").status.success());
    assert_eq!(project.read("out.md"), "Plan.\n\nGet lm-studio.\n");
    assert_says(&String::from_utf8(run("sk-0123456789").stdout).unwrap(), &["has an API key"]);
    assert!(!project.files().values().any(|content| content.contains("0123456789")));
}

#[test]
fn a_night_can_leave_out_the_golden_file_which_merge_never_writes_a_report_over() {
    let project = Project::new();
    project
        .manifest(json!({ "golden": "golden.json", "missions": [{ "steps": [append("Done.")] }] }));
    project.run("run --no-golden", 0);
    project.run("run --bless", 0);
    project.run("run --shard 1/1 --report part.json", 0);
    assert_says(&project.run("merge part.json --report golden.json", 2).stderr, &["two purposes"]);
}

#[test]
fn undo_takes_the_newest_run_of_a_mission_that_has_moved_to_a_glob() {
    let project = Project::new();
    project.write("teams/a.md", "Old.\n");
    for (key, path) in [("path", "doc.md"), ("glob", "teams/*.md")] {
        project.manifest(json!({
            "documents": [{ "id": "doc", key: path, "in_place": true }],
            "bots": [template_bot()],
            "missions": [{ "bot": template_bot()["id"], "template": "New{{ none }}." }],
        }));
        project.run("run", 0);
    }
    project.run("undo m", 0);
    assert_eq!([project.read("doc.md"), project.read("teams/a.md")], ["New.\n", "Old.\n"]);
}
