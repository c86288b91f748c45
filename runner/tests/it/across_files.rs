//! Briefs that read other files see what earlier missions left, and still hold at the end of a run.

use serde_json::{Value, json};

use crate::support::project::{Project, append, assert_says, each, pausing_bot, shell_bot, swap};
use crate::support::served::Served;

/// Has a.md with the heading "Setup" and b.md with a link to it, both in place unless `keys` says
/// otherwise, and the briefs `links`, `unique` and `done`.
fn linked(keys: Value) -> Project {
    let project = Project::new();
    project.write("a.md", "## Setup\n").write("b.md", "[x](a.md#setup)\n");
    let mut all = json!({
        "documents": [
            { "id": "a", "path": "a.md", "in_place": true },
            { "id": "b", "path": "b.md", "in_place": true },
        ],
        "briefs": [
            { "id": "links", "requirements": [{ "id": "links", "kind": "links" }] },
            { "id": "unique", "requirements": [{ "id": "unique", "kind": "unique", "key": "n" }] },
            { "id": "done", "requirements": [{ "id": "done", "kind": "matches", "pattern": "Done" }] },
        ],
    });
    all.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    project.manifest(all);
    project
}

fn rename() -> Value {
    json!({ "id": "rename", "document": "a", "steps": [swap("Setup", "Install")] })
}

fn verify() -> Value {
    json!({ "id": "verify", "document": "b", "bot": null, "brief": "links" })
}

fn mend() -> Value {
    let edits = json!([{ "op": "replace", "markdown": "[x](a.md#install)\n" }]);
    let steps = json!([{ "action": "edit", "edits": edits }]);
    json!({ "id": "mend", "document": "b", "brief": "links", "steps": steps })
}

fn number(value: usize) -> Value {
    json!({ "action": "edit", "edits": [{ "op": "set_metadata", "name": "n", "value": value }] })
}

/// The line with which a shell bot makes a step's edits and finishes.
fn say_done(step: Value) -> String {
    format!("printf %s '{}'", json!({ "action": "edit", "done": true, "edits": step["edits"] }))
}

fn pages(names: &[&str]) -> Value {
    let page = |name| json!({ "id": name, "text": "", "output": format!("out/{name}.md") });
    names.iter().map(page).collect()
}

#[test]
fn a_brief_sees_what_earlier_missions_did_to_other_files() {
    let project = linked(json!({ "missions": [rename(), verify()] }));
    assert_eq!(project.column("run --dry-run", 1, "outcome"), json!(["passed", "failed"]));
    assert_eq!(project.column("run", 1, "reason"), json!([null, "verification_failed"]));

    let project = linked(json!({ "missions": [rename(), mend()] }));
    project.run("run", 0);
    assert_eq!(project.read("b.md"), "[x](a.md#install)\n");
}

#[test]
fn a_brief_does_not_see_later_missions_however_quick_they_are() {
    let slow = format!("await renamed; {}", say_done(mend()["steps"][0].clone()));
    let project = linked(json!({
        "bots": [shell_bot("slow", &slow), shell_bot("signal", "touch renamed; finish")],
        "missions": [
            { "id": "mend", "document": "b", "bot": "slow", "brief": "links", "max_steps": 1 },
            rename(),
            { "id": "signal", "document": "a", "bot": "signal" },
        ],
    }));
    assert_eq!(project.column("run", 1, "reason"), json!(["verification_failed", null, null]));
}

#[test]
fn planners_work_side_by_side_and_only_the_verification_waits() {
    let renamer = format!("await planned; sleep 0.2; {}", say_done(swap("Setup", "Install")));
    let mender = format!("touch planned; {}", say_done(mend()["steps"][0].clone()));
    let project = linked(json!({
        "bots": [shell_bot("renamer", &renamer), shell_bot("mender", &mender)],
        "missions": [
            { "id": "rename", "document": "a", "bot": "renamer" },
            { "id": "mend", "document": "b", "bot": "mender", "brief": "links" },
        ],
    }));
    project.run("run", 0);
}

#[test]
fn a_brief_does_not_wait_for_files_that_it_does_not_read() {
    let mut after = json!({ "id": "after", "document": "b", "bot": "signal" });
    after["needs"] = json!(["verify"]);
    let project = linked(json!({
        "bots": [shell_bot("waiter", "await verified; finish"), shell_bot("signal", "touch verified; finish")],
        "missions": [{ "id": "wait", "document": "a", "bot": "waiter" }, verify(), after],
    }));
    project.write("b.md", "[x](a.md)\n").run("run", 0);
}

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
fn a_mission_that_has_work_to_do_anyway_does_not_wait_before_it_plans() {
    let both = json!([
        { "id": "done", "kind": "matches", "pattern": "Done" },
        { "id": "unique", "kind": "unique", "key": "n" },
    ]);
    let mission =
        |id| json!({ "id": id, "document": id, "bot": id, "brief": "both", "until": "verified" });
    let take =
        json!({ "action": "edit", "edits": [append("Done.")["edits"][0], number(2)["edits"][0]] });
    let gives_up = json!({ "action": "needs_attention", "message": "No." });
    let project = linked(json!({
        "briefs": [{ "id": "both", "requirements": both }],
        "bots": [
            shell_bot("a", &format!("await planned; sleep 0.2; {}", say_done(take))),
            shell_bot("b", &format!("touch planned; echo '{gives_up}'")),
        ],
        "missions": [mission("a"), mission("b")],
    }));
    project.write("a.md", "---\nn: 1\n---\n").write("b.md", "---\nn: 1\n---\n");
    let verifications = project.column("run", 1, "verification");
    assert_eq!(each(&verifications[1]["requirements"], "status"), json!(["fail", "pass"]));
}

#[test]
fn a_scenario_that_reads_other_files_shares_a_shard_with_their_editors() {
    let project = linked(json!({
        "missions": [rename(), { "id": "raced", "document": "b", "steps": [append("More.")] }],
        "scenarios": [{ "id": "race", "missions": ["raced"], "brief": "links" }],
    }));
    project.run("run --shard 1/2", 0);
    project.run("run --shard 2/2", 0);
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
fn an_index_finds_earlier_outputs_on_its_first_night() {
    let index = "[t](team.md#team), [all](../out), [near](tean.md)";
    let project = linked(json!({
        "documents": pages(&["team", "index"]),
        "missions": [
            { "id": "team", "document": "team", "steps": [append("# Team")] },
            { "id": "index", "document": "index", "brief": "links", "steps": [append(index)] },
        ],
    }));
    let first = project.run("run", 1).stdout;
    assert_eq!(first.matches("is broken").count(), 1, "{first}");
    assert_says(&first, &["`tean.md` is broken", "did you mean `team.md`?"]);
    assert_eq!(project.run("run", 1).stdout, first);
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

#[test]
fn copies_see_each_other_but_a_file_in_place_sees_only_what_will_be_on_disk() {
    let a = json!({ "id": "a", "path": "a.md", "output": "out/a.md" });
    for (b, exit) in [(json!({ "output": "out/b.md" }), 0), (json!({ "in_place": true }), 1)] {
        let mut b = b;
        (b["id"], b["path"]) = ("b".into(), "b.md".into());
        linked(json!({ "documents": [a, b], "missions": [rename(), mend()] })).run("run", exit);
    }
}

#[test]
fn an_output_cannot_rest_on_edits_that_are_not_written() {
    let b = json!({ "id": "b", "path": "b.md", "output": "out/b.md" });
    let fails = json!({ "id": "fails", "document": "a", "bot": null, "brief": "done" });
    for a in [
        json!({ "id": "a", "path": "a.md" }),
        json!({ "id": "a", "path": "a.md", "output": "out/a.md" }),
    ] {
        let project = linked(json!({ "documents": [a, b], "missions": [rename(), mend(), fails] }));
        assert_eq!(project.column("run", 1, "outcome"), json!(["passed", "failed", "failed"]));
        assert!(!project.has("out"));
    }
}

#[test]
fn unique_values_can_be_taken_and_given_up() {
    let set = |id: &str, document: &str, value| json!({ "id": id, "document": document, "brief": "unique", "steps": [number(value)] });
    let missions = [set("a3", "a", 3), set("b3", "b", 3), set("b1", "b", 1)];
    let project = linked(json!({ "missions": missions }));
    project.write("a.md", "---\nn: 1\n---\n").write("b.md", "---\nn: 2\n---\n");
    assert_eq!(project.column("run", 1, "outcome"), json!(["passed", "failed", "passed"]));

    let missions = [set("x", "x", 7), set("y", "y", 7)];
    let project = linked(json!({ "documents": pages(&["x", "y"]), "missions": missions }));
    assert_eq!(project.column("run", 1, "outcome"), json!(["passed", "failed"]));
}

#[test]
fn values_that_read_the_same_are_not_unique() {
    let project = Project::new();
    project
        .write("a.md", "---\nt: Caf\u{e9}'s\n---\n")
        .write("b.md", "---\nt: Cafe\u{301}\u{2019}s\n---\n");
    project.brief(json!([{ "id": "u", "kind": "unique", "key": "t" }]));
    assert_eq!(
        project.column("check --brief brief.json .", 1, "outcome"),
        json!(["failed", "failed"])
    );
}

#[test]
fn references_see_new_outputs_and_their_metadata() {
    let schema = json!({ "properties": { "n": { "const": 2 } }, "required": ["n"] });
    let requirement = json!({
        "id": "r", "kind": "references", "key": "n", "template": "page-{value}*.md", "schema": schema,
    });
    for (value, exit) in [(2, 0), (3, 1)] {
        let project = linked(json!({
            "documents": pages(&["page-1-intro", "index"]),
            "briefs": [{ "id": "r", "requirements": [requirement] }],
            "missions": [
                { "id": "page", "document": "page-1-intro", "steps": [number(value)] },
                { "id": "index", "document": "index", "brief": "r", "steps": [number(1)] },
            ],
        }));
        project.run("run", exit);
    }
}

#[test]
fn a_scoped_mission_sees_earlier_scopes_and_not_later_ones() {
    let link = |to: &str| say_done(append(&format!("[x](#{to})")));
    let project = linked(json!({
        "bots": [
            shell_bot("early", &format!("await last; sleep 0.2; {}", link("late"))),
            shell_bot("last", &format!("touch last; {}", link("new"))),
        ],
        "missions": [
            { "id": "new", "document": "a", "scope": "One", "steps": [append("### New")] },
            { "id": "early", "document": "a", "scope": "Two", "bot": "early", "brief": "links", "max_steps": 1 },
            { "id": "late", "document": "a", "scope": "Three", "steps": [append("### Late")] },
            { "id": "last", "document": "a", "scope": "Three", "bot": "last", "brief": "links" },
        ],
    }));
    project.write("a.md", "## One\n\n## Two\n\n## Three\n");
    let outcomes = project.column("run", 1, "outcome");
    assert_eq!(outcomes, json!(["passed", "failed", "passed", "passed"]));
}

#[test]
fn a_resumed_brief_sees_the_same_versions() {
    let again = json!({ "id": "again", "document": "a", "steps": [swap("Install", "Use")] });
    let pause = json!({ "id": "pause", "document": "b", "bot": "pauser", "brief": "links" });
    let back = json!({ "id": "back", "document": "b", "bot": null, "brief": "done" });
    let project = linked(json!({
        "bots": [pausing_bot()],
        "missions": [rename(), pause, again, back],
    }));
    project.write("b.md", "[x](a.md#install)\n").killed("run");
    assert_eq!(project.read("a.md"), "## Setup\n");
    project.run("resume", 0);
    assert_eq!(project.read("a.md"), "## Use\n");
}

/// Pages that link to random headings, which other missions rename, add and take away.
#[test]
fn the_bytes_are_the_same_at_any_jobs_and_in_shards() {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut mission = |index: usize| {
            let (page, heading) = (random.usize(..5), random.usize(..3));
            let step = match random.usize(..4) {
                0 => append(&format!("## H{heading}")),
                1 => swap(&format!("H{heading}"), "Gone"),
                2 => number(heading),
                _ => append(&format!("[x](p{page}.md#h{heading})")),
            };
            let brief = [json!("links"), json!("unique"), Value::Null][random.usize(..3)].clone();
            let document = format!("p{}", random.usize(..5));
            json!({ "id": format!("m{index}"), "document": document, "brief": brief, "steps": [step] })
        };
        let missions: Value = (0..30).map(&mut mission).collect();
        let run = |commands: &[&str]| {
            let page =
                |n| json!({ "id": format!("p{n}"), "path": format!("p{n}.md"), "in_place": true });
            let documents: Value = (0..5).map(page).collect();
            let project = linked(json!({ "documents": documents, "missions": missions }));
            for n in 0..5 {
                project.write(&format!("p{n}.md"), "## H0\n");
            }
            for command in commands {
                project.command(command).output().unwrap();
            }
            let mut files = project.files();
            files.retain(|name, _| !name.starts_with("part"));
            files
        };
        let serial = run(&["run -j 1 --report r.json"]);
        assert_says(&serial["r.json"], &["verification_failed", "verified"]);
        assert_eq!(run(&["run -j 16 --report r.json"]), serial);
        let sharded = [
            "run --shard 2/2 --report part2.json",
            "run --shard 1/2 --report part1.json",
            "merge part1.json part2.json --report r.json",
        ];
        assert_eq!(run(&sharded), serial);
    }
}

#[test]
fn two_missions_on_a_glob_do_not_block_each_other_with_one_job() {
    let project = linked(json!({
        "documents": [{ "id": "doc", "glob": "in/*.md", "in_place": true }],
        "missions": [
            { "id": "head", "steps": [append("## New")] },
            { "id": "link", "brief": "links", "steps": [append("[z](z.md#new)")] },
        ],
    }));
    project.write("in/a.md", "A.\n").write("in/z.md", "Z.\n").run("run -j 1", 0);
}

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

#[test]
fn no_mission_is_verified_without_the_forked_edits_that_it_needs() {
    let verify = json!({ "id": "verify", "document": "a", "bot": null, "brief": "links", "needs": ["first"] });
    let compared =
        json!({ "id": "first", "document": "a", "bot": null, "bots": ["writer", "reviewer"] });
    let reviewed = json!({ "id": "first", "document": "a", "review": true });
    for (first, cause) in [(&compared, "copies of its `bots`"), (&reviewed, "only proposals")] {
        let said = linked(json!({ "missions": [first, verify] })).run("run", 2).stderr;
        assert_says(&said, &["without the edits of `first`", cause]);
    }
    let mut elsewhere = verify;
    elsewhere["document"] = "b".into();
    linked(json!({ "missions": [compared, elsewhere] })).run("run", 0);
}

/// Set `TMPDIR` to a file system that ignores case to try that.
#[test]
fn a_link_in_the_wrong_case_is_broken() {
    let links = "[a](setup.md) [b](img/Logo.png) [c](Img/logo.PNG) [d](../Docs/Setup.md)";
    let project = Project::new();
    project.write("docs/Setup.md", "[a](Img/Logo.png)\n").write("docs/Img/Logo.png", "");
    project.write("docs/index.md", links).brief(json!([{ "id": "l", "kind": "links" }]));
    let said = project.run("check --brief brief.json docs", 1).stdout;
    assert_says(&said, &["1 passed, 1 failed", "mean `Setup.md`?", "mean `Img/Logo.png`?"]);
    assert_eq!(said.matches("no such file").count(), 4, "{said}");
    assert_eq!(said.matches("did you mean").count(), 2, "{said}");
}
