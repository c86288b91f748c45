//! What users are told about a bad manifest, brief or profile.

use serde_json::{Value, json};

use crate::examples::files_in;
use crate::support::project::{Project, assert_says};

/// Both commands refuse, name one mistake only, and change no file.
#[track_caller]
fn assert_refused(project: &Project, expected: &[&str]) {
    let before = files_in(&project.path(""));
    for command in ["validate", "run"] {
        let said = project.run(command, 2).stderr;
        assert_says(&said, expected);
        assert_eq!(said.matches('×').count(), 1, "{said}");
    }
    assert_eq!(files_in(&project.path("")), before);
}

#[test]
fn every_mistake_is_shown_at_its_own_line() {
    let manifest = "version = 1\njbos = 2\n\n[[bots]]\nid = \"mori\"\nplanner = \"scrpt\"\n\n\
        [[missions]]\nid = \"m\"\ndocument = \"doc\"\nbot = \"morri\"\nmax_steps = 0\n";
    let said = Project::new().write("docmuster.toml", manifest).run("validate", 2).stderr;
    assert_says(
        &said,
        &[
            "docmuster.toml:2:1",
            "docmuster.toml:6:11",
            "docmuster.toml:10:12",
            "docmuster.toml:11:7",
            "docmuster.toml:12:13",
        ],
    );
    assert_says(
        &said,
        &["did you mean `jobs`?", "did you mean `script`?", "did you mean `mori`?", "5 mistakes"],
    );
}

#[test]
fn mistakes_in_a_manifest() {
    let document = |keys: Value| json!({ "documents": [keys] });
    let cases = [
        (json!({ "version": 2 }), "`version` must be 1"),
        (json!({ "missions": [] }), "no missions"),
        (json!({ "missions": [{}, {}] }), "two missions have the id `m`"),
        (json!({ "missions": [{ "needs": ["z"] }, { "id": "z" }] }), "`z` does not come before"),
        (json!({ "missions": [{ "expect": "step_limt" }] }), "did you mean `step_limit`?"),
        (json!({ "missions": [{ "until": "verified" }] }), "without a `brief`"),
        (json!({ "missions": [{ "bot": null }] }), "nothing to do"),
        (
            json!({ "missions": [{ "bot": null, "brief": "done", "steps": [] }] }),
            "only a script bot",
        ),
        (
            json!({ "bots": [{ "id": "b", "planner": "command", "command": "python3 bot.py" }] }),
            "list of words",
        ),
        (
            json!({ "bots": [{ "id": "b", "planner": "command", "command": ["x"], "timeout": 5 }] }),
            "\"90s\"",
        ),
        (json!({ "profiles": [{ "id": "nuri", "color": "red" }] }), "not a colour"),
        (
            json!({ "profiles": [{ "file": "absent.toml" }] }),
            "cannot read the profile `absent.toml`",
        ),
        (json!({ "reports": ["r.pdf"] }), "does not tell its format"),
        (document(json!({ "id": "doc", "path": "dok.md" })), "did you mean `doc.md`?"),
        (document(json!({ "id": "doc", "pth": "doc.md" })), "did you mean `path`?"),
        (document(json!({ "id": "doc", "path": "doc.md", "text": "" })), "exactly one of"),
        (
            document(json!({ "id": "doc", "glob": "*.md", "exclude": ["doc.md"] })),
            "matches no document",
        ),
    ];
    for (mut keys, expected) in cases {
        keys.as_object_mut().unwrap().entry("missions").or_insert(json!([{}]));
        assert_refused(Project::new().manifest(keys), &[expected]);
    }
}

#[test]
fn mistakes_in_a_script() {
    let cases = [
        (json!({ "op": "apend", "markdown": "x" }), "did you mean `append`?"),
        (json!({ "op": "append", "markdwon": "x" }), "did you mean `markdown`?"),
        (json!({ "op": "delete", "node": { "type": "tabel" } }), "did you mean `table`?"),
        (json!({ "op": "delete", "pth": [0] }), "did you mean `path`?"),
        (json!({ "op": "insert", "markdown": "x" }), "names no block"),
        (
            json!({ "op": "append", "markdown": "x", "node": { "type": "heading" } }),
            "cannot hold other blocks",
        ),
        (json!({ "op": "delete", "section": { "pattern": "(" } }), "unclosed group"),
    ];
    for (edit, expected) in cases {
        let missions = json!([{ "steps": [{ "action": "edit", "edits": [edit] }] }]);
        assert_refused(Project::new().manifest(json!({ "missions": missions })), &[expected]);
    }
}

#[test]
fn a_written_path_has_one_owner_and_is_no_input() {
    let doc = |output: &str| json!({ "id": "doc", "path": "doc.md", "output": output });
    let cases = [
        (json!({ "reports": ["g.json"], "golden": "sub/../g.json" }), "is also a report"),
        (json!({ "documents": [doc("docmuster.toml")] }), "is also the manifest"),
        (
            json!({ "documents": [doc("a.md"), { "id": "b", "text": "", "output": "a.md" }] }),
            "is also an output",
        ),
        (
            json!({ "documents": [doc("link.md"), { "id": "b", "path": "doc.md" }] }),
            "is also a document",
        ),
        (
            json!({ "documents": [{ "id": "doc", "glob": "*.md", "output": "out" }] }),
            "would be an input next time",
        ),
    ];
    for (mut keys, expected) in cases {
        let project = Project::new();
        std::os::unix::fs::symlink("doc.md", project.path("link.md")).unwrap();
        keys["missions"] = json!([{}]);
        assert_refused(project.manifest(keys), &[expected]);
    }
    let project = Project::new();
    project.write("a.md", "A").brief(json!([{ "id": "r", "kind": "not_empty" }]));
    assert_says(
        &project.run("check --brief brief.json a.md --report brief.json", 2).stderr,
        &["is also part of the brief"],
    );
}

#[test]
fn a_brief_is_underlined_in_each_syntax() {
    let briefs = [
        (
            "b.json",
            "{\"version\": 1, \"requirements\": [\n{\"id\": \"é\", \"kind\": \"not_empty\",\n  \"secton\": \"A\"}]}",
            "b.json:3:3",
        ),
        (
            "b.toml",
            "version = 1\r\n[[requirements]]\r\nid = \"é\"\r\nkind = \"not_empty\"\r\nsecton = \"A\"\r\n",
            "b.toml:5:1",
        ),
        (
            "b.yaml",
            "\u{feff}version: 1\nrequirements:\n  - id: é\n    kind: not_empty\n    secton: A\n",
            "b.yaml:5:5",
        ),
        ("b.json", "{\"version\": 1,\n\"version\": 1}", "b.json:2:1"),
        ("b.yml", "version: 1\nversion: 1\n", "b.yml:2:1"),
        ("b.toml", "version = 1\nversion = 1\n", "b.toml:2:1"),
    ];
    for (name, text, place) in briefs {
        let project = Project::new();
        project.write(name, text).manifest(
            json!({ "briefs": [{ "id": "b", "file": name }], "missions": [{ "brief": "b" }] }),
        );
        assert_refused(&project, &[place]);
    }
}

#[test]
fn a_manifest_cannot_write_to_the_terminal() {
    let said = Project::new()
        .write("docmuster.toml", "\"\\u001b[2J\" = 1 # \u{202e}\n")
        .run("run", 2)
        .stderr;
    assert!(!said.contains(['\u{1b}', '\u{202e}']), "{said:?}");
}
