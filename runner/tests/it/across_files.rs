//! Briefs that read other files see what earlier missions left.

mod last_verdicts;
mod served;

use serde_json::{Value, json};

use crate::support::project::{Project, append, assert_says, each, pausing_bot, shell_bot, swap};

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
