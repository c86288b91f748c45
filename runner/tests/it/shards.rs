//! Shards run as separate processes, and their merged report is the unsharded one.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::scenarios::person;
use crate::support::project::{Project, append, assert_says, each};

fn sharded() -> Project {
    let project = Project::new();
    (0..7).for_each(|number| {
        _ = project.write(&format!("in/{number}.md"), format!("Note {number}.\n"))
    });
    project.manifest(json!({
        "golden": "golden.json",
        "bots": [{ "id": "t", "planner": "template" }],
        "documents": [
            { "id": "doc", "path": "doc.md", "output": "out.md" },
            { "id": "in", "glob": "in/*.md", "output": "out" },
            { "id": "reader", "text": "", "output": "reader.md" },
            { "id": "needy", "text": "" },
        ],
        "missions": [
            { "id": "each", "document": "in", "brief": "done", "steps": [append("Done.")] },
            { "id": "write", "steps": [append("Written.")] },
            { "id": "read", "document": "reader", "bot": "t", "context": ["doc"], "template": "{{ context[0].markdown }}" },
            { "id": "both", "bot": null, "bots": ["writer", "reviewer"] },
            { "id": "need", "document": "needy", "needs": ["read"] },
        ],
        "scenarios": [{ "id": "s", "document": "doc", "people": [person("ada", &[append("Typed.")])] }],
    }));
    project
}

/// Gives the arguments that merge them.
fn run_shards(project: &Project, count: usize, flags: &str) -> String {
    let start = |index| {
        let mut command = project
            .command(&format!("run --shard {index}/{count} --report part-{index}.json {flags}"));
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    for mut child in (1..=count).map(start).collect::<Vec<_>>() {
        assert!(matches!(child.wait().unwrap().code(), Some(0 | 1 | 3)));
    }
    (1..=count).rev().fold("merge".to_owned(), |words, index| format!("{words} part-{index}.json"))
}

#[track_caller]
fn assert_merges_to_the_whole(project: &Project, count: usize, flags: &str, exit: i32) {
    let whole = project.run(&format!("run --format json {flags}"), exit).stdout;
    assert_eq!(
        project.run(&format!("{} --format json", run_shards(project, count, flags)), exit).stdout,
        whole
    );
}

#[test]
fn shards_give_the_report_and_the_files_of_one_run() {
    let whole = sharded();
    whole.run("run --bless", 0);
    for count in [1, 3, 12] {
        let project = sharded();
        let merge = run_shards(&project, count, "");
        assert_says(
            &project.run(&merge, 1).stdout,
            &["golden.json is missing", "--golden golden.json --bless"],
        );
        project.run(&format!("{merge} --golden golden.json --bless"), 0);
        let mut files = project.files();
        files.retain(|name, _| !name.starts_with("part-"));
        assert_eq!(files, whole.files());
        assert_merges_to_the_whole(&project, count, "", 0);
    }
    let sizes: Vec<Value> = (1..=3)
        .map(|it| whole.report(&format!("run --shard {it}/3"), 0)["summary"]["total"].take())
        .collect();
    assert_eq!(sizes, [6, 4, 3]);
    assert_eq!(whole.report("run --shard 12/12", 0)["missions"], json!([]));
    assert_merges_to_the_whole(&whole, 2, "--filter 'each*'", 0);
}

#[test]
fn what_concerns_the_whole_run_is_merged_too() {
    let project = sharded();
    project.run("run --bless", 0);
    std::fs::remove_file(project.path("in/3.md")).unwrap();
    project.write("in/1.md", "Changed.\n").write("in/5.md", "Done.\n").write("in/9.md", [0xff]);
    assert_merges_to_the_whole(&project, 3, "", 3);

    let requirements = json!([{ "id": "r", "kind": "text_occurrences", "text": "Note", "count": 0, "unless": { "stauts": "x" } }]);
    project.manifest(json!({
        "baseline": "baseline.json",
        "briefs": [{ "id": "b", "requirements": requirements }],
        "documents": [{ "id": "doc", "glob": "in/[0-6].md" }],
        "missions": [{ "bot": null, "brief": "b" }],
    }));
    project.run("run --update-baseline", 1);
    std::fs::remove_file(project.path("in/4.md")).unwrap();
    let report = project.write("in/2.md", "Mended.\n").report("run", 1);
    assert_eq!(each(&report["baseline"]["stale"], "mission"), json!(["m:2.md", "m:4.md"]));
    assert_merges_to_the_whole(&project, 3, "", 1);
}

#[test]
fn merge_wants_each_shard_of_one_plan_once() {
    let project = sharded();
    run_shards(&project, 2, "");
    project.run("run --shard 2/2 --var a=b --report other.json", 1);
    project.run("run --report whole.json", 1);
    for (arguments, said) in [
        ("merge part-1.json", "no report of shard `2/2`"),
        ("merge part-1.json part-2.json part-1.json", "are both shard 1"),
        ("merge part-1.json other.json", "different plans"),
        ("merge whole.json", "not the report of a shard"),
        ("merge part-1.json part-2.json --report part-1.json", "two purposes"),
        ("run --shard 0/2", "count from 1"),
        ("run --shard 1/2 --bless", "cannot be used with"),
    ] {
        assert_says(&project.run(arguments, 2).stderr, &[said]);
    }
}

#[test]
fn shards_have_to_agree_on_the_files_that_the_run_does_not_write() {
    let cases = [("in/a.md", 2), ("context.md", 2), ("own/a.md", 0), ("unrelated.md", 0)];
    for (changed, exit) in cases {
        let project = Project::new();
        for name in ["in/a.md", "in/b.md", "own/a.md", "own/b.md", "context.md"] {
            project.write(name, "Plan.\n");
        }
        project.manifest(json!({
            "documents": [
                { "id": "doc", "glob": "in/*.md", "output": "out" },
                { "id": "own", "glob": "own/*.md", "in_place": true },
                { "id": "context", "path": "context.md" },
            ],
            "missions": [{}, { "id": "own", "document": "own", "steps": [append("More.")] }],
        }));
        project.run("run --shard 1/2 --report 1.json", 0);
        project.write(changed, "Changed.\n").run("run --shard 2/2 --report 2.json", 0);
        let said = project.run("merge 1.json 2.json", exit).stderr;
        assert_eq!(said.contains("different contents"), exit == 2);
    }
}
