//! The `check` command.

mod tracked;

use serde_json::json;

use crate::support::project::{Project, assert_says, each};

const CHECK: &str = "check --brief brief.json";

fn project() -> Project {
    let project = Project::new();
    project
        .brief(json!([{ "id": "open", "kind": "text_occurrences", "text": "TODO", "count": 0 }]));
    project
}

#[test]
fn folders_hold_markdown_that_git_does_not_ignore() {
    let project = project();
    for name in [
        "b.md",
        "a/é z.MARKDOWN",
        ".github/c.md",
        ".git/d.md",
        "build/e.md",
        "a/skip.md",
        "a/f.txt",
    ] {
        project.write(name, "Fine.\n");
    }
    project.write(".gitignore", "build/\nskip.md\n");
    assert_eq!(
        project.column(&format!("{CHECK} . ./b.md"), 0, "id"),
        json!([".github/c.md", "a/é z.MARKDOWN", "b.md"])
    );
    assert_eq!(
        project.column(&format!("{CHECK} a 'build/*.md'"), 0, "id"),
        json!(["a/é z.MARKDOWN", "build/e.md"])
    );
    assert!(!project.has(".docmuster"));
    for nothing in ["absent.md", "b.md 'a/*.rst'", ".git/../a/x"] {
        project.run(&format!("{CHECK} {nothing}"), 2);
    }
}

#[test]
fn a_finding_shows_its_line() {
    let said = project()
        .write("a.md", "# Title\n\n日本 \u{1b}TODO\n")
        .run(&format!("{CHECK} a.md"), 1)
        .stdout;
    assert_says(&said, &["a.md:3:5: [open]", "    3 | 日本 \\u{1b}TODO\n        |            ^\n"]);
}

#[test]
fn an_unreadable_document_costs_one_mission() {
    let project = project();
    let utf16: Vec<u8> = "Fine.".encode_utf16().flat_map(u16::to_le_bytes).collect();
    project
        .write("a.md", b"ok\ncaf\xe9")
        .write("b.md", ">".repeat(100_000))
        .write("c.md", utf16)
        .write("d.md", "Fine.");
    std::os::unix::fs::symlink("absent", project.path("e.md")).unwrap();
    assert_eq!(
        project.column(&format!("{CHECK} ."), 3, "outcome"),
        json!(["error", "error", "error", "passed", "error"])
    );
    assert_says(
        &project.run(&format!("{CHECK} ."), 3).stdout,
        &["`a.md`: line 2 is not UTF-8", "nest more than", "NUL"],
    );
}

fn findings(project: &Project, arguments: &str, exit: i32) -> Vec<String> {
    let said = project.run(&format!("{CHECK} {arguments} --format github"), exit).stdout;
    said.lines()
        .filter_map(|line| Some(line.strip_prefix("::")?.split_once("::")?.1.to_owned()))
        .collect()
}

fn git(project: &Project, arguments: &str) {
    let mut command = std::process::Command::new("git");
    command
        .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
        .args(arguments.split(' '));
    let command = command
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .current_dir(project.path(""));
    assert!(command.output().unwrap().status.success(), "git {arguments}");
}

#[test]
fn each_named_file_is_the_one_that_the_system_means() {
    use std::os::unix::ffi::OsStrExt;
    let project = project();
    project.write("a.md", "Fine.").write("real/a.md", "TODO").write("real/sub/b.md", "Fine.");
    std::os::unix::fs::symlink("real/sub", project.path("link")).unwrap();
    assert_eq!(project.column(&format!("{CHECK} link/../a.md"), 1, "id"), json!(["real/a.md"]));
    // Some file systems refuse such names.
    let odd = |name: &[u8]| project.path("real/sub").join(std::ffi::OsStr::from_bytes(name));
    if std::fs::write(odd(b"\xe8.md"), "TODO").and(std::fs::write(odd(b"\xe9.md"), "Fine.")).is_ok()
    {
        assert_eq!(
            project.column(&format!("{CHECK} real/sub"), 1, "outcome"),
            json!(["passed", "failed", "passed"])
        );
    }
}

#[test]
fn exclude_applies_to_folders_and_to_named_files() {
    let project = project();
    project.write("d/a.md", "Fine.").write("d/old/b.md", "TODO").write("d/template.md", "TODO");
    for excludes in
        ["--exclude old --exclude template.md", "--exclude 'd/old/**' --exclude '/d/t*'"]
    {
        assert_eq!(
            project.column(&format!("{CHECK} d d/template.md {excludes}"), 0, "id"),
            json!(["d/a.md"])
        );
    }
    assert_says(
        &project.run(&format!("{CHECK} d --exclude '*.md'"), 2).stderr,
        &["no file is left"],
    );
}

#[test]
fn conditions_and_warnings() {
    let project = Project::new();
    let absent = |id: &str, key: &str, tests| json!({ "id": id, "kind": "text_occurrences", "text": "x", "min": 1, key: tests });
    project.write("d/a.md", "---\nstatus: Draft\nn: 007\ntags: [a, b]\n---\n").brief(json!([
        absent("both", "when", json!({ "status": "Draft", "n": 8 })),
        absent("exempt", "unless", json!({ "tags": "b", "n": [7] })),
        absent("mild", "severity", json!("warning")),
    ]));
    let verification = &project.column(&format!("{CHECK} d"), 0, "verification")[0];
    assert_eq!(
        (&verification["status"], each(&verification["requirements"], "status")),
        (&json!("passed"), json!(["skipped", "skipped", "fail"]))
    );
    assert_says(&project.run(&format!("{CHECK} d"), 0).stdout, &["warning [mild]", "1 warning"]);
    assert_says(&findings(project.write("d/a.md", "---\n[\n---\n"), "d", 1)[0], &["invalid YAML"]);
}

#[test]
fn a_whole_set_cannot_pass_unchecked() {
    let project = Project::new();
    let when = |key: &str| json!({ "id": "r", "kind": "not_empty", "when": { key: "Final" } });
    project.write("d/a.md", "---\nstatus: Draft\n---\nText.").brief(json!([when("status")]));
    assert_says(&findings(&project, "d", 1)[0], &["every requirement was skipped"]);
    project.run(&format!("{CHECK} d/a.md"), 0);
    project.brief(json!([when("staus"), { "id": "m", "kind": "metadata" }]));
    assert_says(&findings(&project, "d", 1)[0], &["names `staus`"]);
    project.brief(json!([when("stage"), { "id": "m", "kind": "metadata", "schema": { "properties": { "stage": {} } } }]));
    project.run(&format!("{CHECK} d"), 0);
}

#[test]
fn links_reach_across_files() {
    let project = Project::new();
    let links = "[a](../b%20c.md#there) [b](<../b c.md#nowhere>) [c](..) ![d](img.png?raw=1) [e](other) [f](/b%20c.md) [g](/gone.md)";
    project
        .write("b c.md", "# There")
        .write("d/img.png", "")
        .write("d/other.md", "")
        .write("d/a.md", links);
    let found =
        findings(project.brief(json!([{ "id": "r", "kind": "links", "root": "." }])), "d/a.md", 1);
    assert_says(
        &found.join("\n"),
        &["d/a.md:1:24: the link to `../b c.md#nowhere`", "did you mean `other.md`?", "`/gone.md`"],
    );
    assert_eq!(found.len(), 3);
}

#[test]
fn sidecars_names_and_references() {
    let project = Project::new();
    let brief = json!({ "version": 1, "sidecar": "meta.yaml", "requirements": [
        { "id": "name", "kind": "file_name", "template": "{n:03}-*/README.md" },
        { "id": "unique", "kind": "unique", "key": "n" },
        { "id": "needs", "kind": "references", "key": "needs", "split": ",", "template": "../{value:03}-*/README.md", "schema": "final.toml" },
    ] });
    project
        .write("brief.json", brief.to_string())
        .write("final.toml", "properties.status.const = 'final'");
    for (folder, metadata) in [
        ("001-a", "n: 1\nstatus: final"),
        ("002-b", "n: 002\nneeds: 1, 9, 3"),
        ("003-c", "n: '1'\nstatus: draft\nneeds: [1]"),
    ] {
        project
            .write(&format!("p/{folder}/README.md"), "")
            .write(&format!("p/{folder}/meta.yaml"), metadata);
    }
    let expected = [
        "p/001-a/meta.yaml:1:4: `n` is \"1\", which is not unique: it is also in `p/003-c/README.md`",
        "p/002-b/meta.yaml:2:11: `needs` points to \"9\", but `../009-*/README.md` does not exist",
        "p/002-b/meta.yaml:2:14: `needs` points to \"3\", but in `../003-c/README.md`, `status`: \"final\" was expected",
        "p/003-c/meta.yaml:1:4: the file is named `003-c/README.md`, expected `001-*/README.md`",
        "p/003-c/meta.yaml:1:4: `n` is \"1\", which is not unique: it is also in `p/001-a/README.md`",
    ];
    assert_eq!(findings(&project, "p", 1), expected);
    assert_says(
        &findings(project.write("q/README.md", ""), "q", 1)[0],
        &["cannot read the metadata in `meta.yaml`"],
    );
}

#[test]
fn nothing_outside_the_work_tree_is_quoted() {
    let project = Project::new();
    project
        .write("secret.md", "---\nkey: hunter2\n---\n# hunter2 TODO")
        .write("repo/.git/HEAD", "");
    project.write("repo/a.md", "---\nsee: ../secret.md\n---\n[a](../secret.md#hunter)").brief(json!([
        { "id": "open", "kind": "matches", "pattern": "TODO", "max": 0 },
        { "id": "links", "kind": "links" },
        { "id": "see", "kind": "references", "key": "see", "schema": { "properties": { "key": { "enum": [1] } } } },
    ]));
    std::os::unix::fs::symlink("../secret.md", project.path("repo/link.md")).unwrap();
    let output = project
        .command("check --brief ../brief.json .")
        .current_dir(project.path("repo"))
        .output()
        .unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert_says(&said, &["`link.md`: it leads outside the git work tree"]);
    assert!(!said.contains("hunter2"), "{said}");
}

#[test]
fn a_baseline_lets_only_new_findings_fail() {
    let project = Project::new();
    project.brief(json!([
        { "id": "open", "kind": "matches", "pattern": "TODO", "max": 0 },
        { "id": "short", "kind": "word_count", "section": "Long", "if_present": true, "max": 1 },
    ]));
    project
        .write("d/a.md", "Old TODO\n\n# Long\na b c")
        .write("d/b.md", "TODO")
        .write("d/c.md", "TODO");
    assert_says(
        &project.run(&format!("{CHECK} d --baseline k.json"), 2).stderr,
        &["--update-baseline"],
    );
    project.run(&format!("{CHECK} d --baseline k.json --update-baseline"), 0);
    let found =
        |text: &str, exit| findings(project.write("d/a.md", text), "d --baseline k.json", exit);
    assert!(found("Moved.\n\nOld TODO\n\n# Long\na b c", 0).is_empty());
    assert_says(&found("New TODO\n\nOld TODO\n\n# Long\na b c", 1).concat(), &["d/a.md:1:5"]);
    assert_eq!(
        found("Old TODO\n\n# Long\na b c d", 1),
        ["d/a.md:3:1: the section \"Long\" has 4 words, expected at most 1"]
    );
    assert_says(
        &found("Old TODO\n\n# Long\na b", 0)[0],
        &["1 entry of the baseline k.json no longer applies"],
    );

    std::fs::remove_file(project.path("d/c.md")).unwrap();
    let mut from_below =
        project.command("check --brief ../brief.json a.md --baseline ../k.json --update-baseline");
    assert!(
        from_below
            .current_dir(project.write("d/a.md", "").path("d"))
            .output()
            .unwrap()
            .status
            .success()
    );
    let baseline: serde_json::Value = serde_json::from_str(&project.read("k.json")).unwrap();
    assert_eq!(baseline["missions"].as_object().unwrap().keys().collect::<Vec<_>>(), ["d/b.md"]);
    project.run(&format!("{CHECK} d --baseline brief.json --update-baseline"), 2);
}

#[test]
fn a_manifest_has_a_baseline_too() {
    let project = Project::new();
    project
        .manifest(json!({ "baseline": "k.json", "missions": [{ "brief": "done" }] }))
        .run("run --update-baseline", 0);
    assert!(!project.has("out.md"));
    assert_eq!(project.column("run", 0, "verification")[0]["requirements"][0]["baselined"], 1);
    assert!(project.has("out.md"));
}

#[test]
fn changed_since_selects_from_the_merge_base_and_still_sees_the_whole_set() {
    let project = Project::new();
    project.brief(json!([{ "id": "r", "kind": "unique", "key": "n" }]));
    let note = |name: &str, n: u8| {
        project.write(&format!("d/{name}.md"), format!("---\nn: {n}\n---\n"));
    };
    (1..5).for_each(|n| note(&n.to_string(), n));
    ["init -b trunk", "add .", "commit -m a", "branch work"]
        .iter()
        .for_each(|arguments| git(&project, arguments));
    note("4", 40);
    ["commit -am b", "checkout work"].iter().for_each(|arguments| git(&project, arguments));
    let since = format!("{CHECK} d --changed-since trunk");
    assert_eq!(project.column(&since, 0, "id"), json!([]));
    note("2", 20);
    git(&project, "commit -am c");
    note("3", 30);
    note("né w", 1);
    assert_eq!(project.column(&since, 1, "id"), json!(["d/2.md", "d/3.md", "d/né w.md"]));
    project.write("brief.json", project.read("brief.json") + "\n");
    assert_eq!(project.report(&since, 1)["summary"]["total"], 5);
    assert_says(
        &project.run(&format!("{CHECK} d --changed-since=--all"), 2).stderr,
        &["fetch-depth"],
    );
}

#[test]
fn changed_since_sees_into_a_submodule_and_minds_the_baseline() {
    let project = Project::new();
    project.brief(json!([{ "id": "r", "kind": "not_empty" }]));
    project.write("a.md", "A.\n").write("lib/b.md", "B.\n").write("lib/c.md", "C.\n");
    project.run(&format!("{CHECK} . --baseline known.json --update-baseline"), 0);
    for arguments in
        ["-C lib init", "-C lib add .", "-C lib commit -m a", "init", "add .", "commit -m a"]
    {
        git(&project, arguments);
    }
    let selected = || {
        project.column(&format!("{CHECK} . --baseline known.json --changed-since HEAD"), 0, "id")
    };
    assert_eq!(selected(), json!([]));
    project.write("lib/b.md", "Changed.\n");
    assert_eq!(selected(), json!(["lib/b.md"]));
    git(&project, "-C lib commit -am b");
    assert_eq!(selected(), json!(["lib/b.md", "lib/c.md"]));
    project.write("known.json", project.read("known.json") + "\n");
    assert_eq!(selected(), json!(["a.md", "lib/b.md", "lib/c.md"]));
}

#[test]
fn a_file_with_two_names_does_not_clash_with_itself() {
    let project = Project::new();
    project
        .brief(json!([{ "id": "r", "kind": "unique", "key": "n" }]))
        .write("d/1.md", "---\nn: 1\n---\n");
    std::os::unix::fs::symlink("1.md", project.path("d/latest.md")).unwrap();
    project.run(&format!("{CHECK} d"), 0);
    project.write("d/2.md", "---\nn: 1\n---\n").run(&format!("{CHECK} d"), 1);
}

#[test]
fn a_derived_brief_minds_optional_and_placeholder_headings() {
    let project = Project::new();
    let template = "---\ndate: {{ today }}\nstatus: {a | b}\n---\n# {Title}\n## Context\n## Notes (optional)\n### Sources\n## Options\n### Option {1}\n### Option {2}";
    project.write("t.md", template).write("brief.json", project.run("derive t.md", 0).stdout);
    let good = "---\ndate: 1\nstatus: a\n---\n# Mine\n## Context\n## Extra\n## Options\n### Option A\n### Option B\n### Option C\n";
    project
        .write("a.md", good)
        .write("b.md", good.replace("## Extra", "## Notes\n### Sources"))
        .run(&format!("{CHECK} a.md b.md"), 0);
    for (from, to, finding) in [
        ("date", "day", "`date`"),
        ("Extra", "Notes (Optional)", "Sources"),
        ("### Option", "### Idea", "/^Option .+$/"),
    ] {
        assert_says(
            &findings(project.write("a.md", good.replace(from, to)), "a.md", 1).concat(),
            &[finding],
        );
    }
    project
        .write("t.md", "## [Unreleased]\n## [{version}] - <The date>\n### Added")
        .write("brief.json", project.run("derive t.md", 0).stdout);
    let log = "## [Unreleased]\n## [1.0] - today\n### Added\n\n[1.0]: /a\n[unreleased]: /b";
    project.write("a.md", log).run(&format!("{CHECK} a.md"), 0);
    project.write("a.md", log.replace("Added", "Other")).run(&format!("{CHECK} a.md"), 1);
    project.write("t.md", "Only text.").run("derive t.md", 2);
}

#[test]
fn a_baseline_tells_the_same_fault_from_a_new_one() {
    let metadata = |schema| json!({ "kind": "metadata", "schema": schema });
    let either = json!({ "anyOf": [{ "required": ["a"], "properties": { "n": { "const": 1 } } }, { "required": ["x", "y", "z"] }] });
    for (mut requirement, [old, same, new]) in [
        (
            metadata(json!({ "required": ["title"] })),
            ["---\ntitel: a\n---", "---\nb: a\n---", "---\n[\n---"],
        ),
        (metadata(either), ["---\nn: 1\n---", "---\nn: 1\nb: 1\n---", "---\nn: 2\n---"]),
        (json!({ "kind": "table", "columns": ["Owner"] }), ["Onwer|b\n-|-", "a|b\n-|-", "a"]),
        (json!({ "kind": "matches", "pattern": r"v\d", "max": 1 }), ["v1 v2", "v2 v1", "v1 v2 v3"]),
        (
            json!({ "kind": "child_types", "types": ["heading", "paragraph"] }),
            ["> a\n\nb", "- a\n\nb", "> a\n\nb\n\n- c"],
        ),
    ] {
        let (project, check) = (Project::new(), format!("{CHECK} a.md --baseline k.json"));
        requirement["id"] = "r".into();
        project
            .brief(json!([requirement]))
            .write("a.md", old)
            .run(&format!("{check} --update-baseline"), 0);
        project.write("a.md", same).run(&check, 0);
        project.write("a.md", new).run(&check, 1);
    }
}

#[test]
fn a_key_that_no_document_has_is_taken_for_a_slip() {
    let project = Project::new();
    project.write("d/a.md", "---\nsee: a.md\n---\n");
    for kind in ["unique", "references"] {
        let rule = |key: &str| json!({ "id": "r", "kind": kind, "key": key });
        project.brief(json!([rule("see")])).run(&format!("{CHECK} d"), 0);
        assert_says(&findings(project.brief(json!([rule("se")])), "d", 1)[0], &["names `se`"]);
        project.run(&format!("{CHECK} d/a.md"), 0);
        project.brief(json!([rule("se"), { "id": "m", "kind": "metadata", "schema": { "properties": { "se": {} } } }]));
        project.run(&format!("{CHECK} d"), 0);
    }
}

#[test]
fn each_document_has_the_fence_of_its_own_place() {
    let project = Project::new();
    let see = "---\nsee: ../other.md\n---\n";
    project.write("other.md", "---\nkey: 2\n---\n").write("repo/.git/HEAD", "").write("out/a.md", see).brief(json!([
        { "id": "see", "kind": "references", "key": "see", "schema": { "properties": { "key": { "const": 2 } } } },
    ]));
    // These sort before and after the name of the file outside.
    for inside in ["+.md", "z.md"] {
        let output = project
            .write(&format!("repo/{inside}"), see)
            .command(&format!("check --brief ../brief.json ../out {inside}"))
            .current_dir(project.path("repo"))
            .output()
            .unwrap();
        let said = String::from_utf8(output.stdout).unwrap();
        assert_says(&said, &[&format!("{inside}:2:6"), "outside the git work tree", "1 failed"]);
    }
}

#[test]
fn documents_that_share_a_sidecar_do_not_clash() {
    let project = Project::new();
    let brief = json!({ "version": 1, "sidecar": "meta.yaml", "requirements": [{ "id": "r", "kind": "unique", "key": "n" }] });
    project.write("brief.json", brief.to_string()).write("p/meta.yaml", "n: 1");
    project.write("p/a.md", "").write("p/b.md", "").run(&format!("{CHECK} p"), 0);
    let found = findings(project.write("q/meta.yaml", "n: 1").write("q/c.md", ""), "p q", 1);
    assert!(
        found[1].ends_with("also in `q/c.md`") && found[2].ends_with("also in `p/a.md`"),
        "{found:?}"
    );
}

#[test]
fn an_anchor_in_an_unreadable_file_is_a_finding() {
    let project = Project::new();
    project
        .write("a.md", "[a](b.md#x) [b](b.md) [c](c.md#x)")
        .write("b.md", b"\xff")
        .write("c.md/d", "");
    let found = findings(project.brief(json!([{ "id": "r", "kind": "links" }])), "a.md", 1);
    assert_says(&found[0], &["`b.md#x` cannot be checked", "not UTF-8"]);
    assert_eq!(found.len(), 1);
}

#[test]
fn a_report_cannot_become_an_input() {
    let project = project();
    project.write("a.md", "Fine.").write(".gitignore", "build/\n");
    assert_says(
        &project.run(&format!("{CHECK} . --report x.md"), 2).stderr,
        &["an input next time"],
    );
    for report in ["build/x.md", "build/x.md", "x.md --exclude x.md", "x.md --exclude x.md"] {
        assert_eq!(
            project.column(&format!("{CHECK} . --report {report}"), 0, "id"),
            json!(["a.md"])
        );
    }
}

#[test]
fn an_exclude_has_to_match_unless_only_files_are_named() {
    let project = project();
    project.write("d/a.md", "Fine.").write("d/build/b.md", "TODO").write(".gitignore", "build/\n");
    assert_says(
        &project.run(&format!("{CHECK} d --exclude b.md --exclude biuld"), 2).stderr,
        &["`--exclude biuld` matches no"],
    );
    project.run(&format!("{CHECK} d --exclude build"), 0);
    project.run(&format!("{CHECK} d/a.md --exclude biuld"), 0);
}

#[test]
fn hints_and_wildcards_find_their_names_among_many() {
    let project = Project::new();
    let mut text = "---\nsee: [450, é, 500]\n---\n[a](450-nmae.md) [b](#part-45o)\n".to_owned();
    for n in 0..500 {
        project.write(&format!("{n}-name.md"), "");
        text += &format!("# Part {n}\n# Zone {n}\n# Area {n}\n");
    }
    project.write("a.md", text).write("e\u{301}-name.md", "").brief(json!([
        { "id": "links", "kind": "links" },
        { "id": "see", "kind": "references", "key": "see", "template": "{value}-*.md" },
    ]));
    let found = findings(&project, "a.md", 1);
    assert_says(&found.concat(), &["mean `450-name.md`", "mean `#part-45`", "`500-*.md` does not"]);
    assert_eq!(found.len(), 3);
}
