//! Requirements that need files around them. `check/tests/kinds` has the others.

use serde_json::json;

use crate::support::project::{Project, all_said, append, assert_says};

#[test]
fn a_schema_file_is_refused_at_its_line() {
    let project = Project::new();
    project.brief(json!([{ "id": "m", "kind": "metadata", "schema": "meta.yaml" }]));
    project.write("meta.yaml", "properties:\n  day:\n    formatMinimum: '2026-01-01'\n");
    project.write("a.md", "Text.\n");
    let output = project.command("check --brief brief.json a.md").output().unwrap();
    assert_says(&all_said(output, 2), &["meta.yaml:3:5", "`pattern`"]);
}

#[test]
fn a_bots_undefined_reference_fails_unless_it_is_escaped() {
    for (markdown, exit) in [("See [the guide][guide].", 1), ("See \\[the guide\\]\\[guide\\].", 0)]
    {
        let project = Project::new();
        project.write("doc.md", "# Title\n").manifest(json!({
            "briefs": [{ "id": "b", "requirements": [{ "id": "links", "kind": "links" }] }],
            "missions": [{ "brief": "b", "steps": [append(markdown), { "action": "finish" }] }],
        }));
        project.run("run", exit);
    }
}

#[test]
fn a_folder_has_the_anchors_of_its_readme() {
    let project = Project::new();
    project.brief(json!([{ "id": "links", "kind": "links" }]));
    project.write("sub/Readme.md", "# Intro\n\n[a](./#intro) [b](../#front)\n");
    project.write(".git/HEAD", "").write(".github/README.md", "# Front\n");
    project.write("README.md", "# Other\n\n[a](sub/#intro) [b](sub#intro) [c](sub/#readme)\n");
    project.run("check --brief brief.json .", 0);
    project.write("a.md", "[a](sub/#intor) [b](./#other)\n");
    let report = project.report("check --brief brief.json a.md", 1).to_string();
    assert_says(&report, &["did you mean `#intro`?", "the link to `./#other` is broken"]);
}

#[test]
fn a_baseline_knows_a_match_by_its_own_spelling() {
    let project = Project::new();
    project.brief(json!([{ "id": "r", "kind": "matches", "pattern": r"it.s\s+so.*", "max": 0 }]));
    project.write("a.md", "<b>it’s\u{a0} so</b>,<br>too\n");
    let known =
        json!([{ "requirement": "r", "finding": "\"it’s\u{a0} so,too\" matches", "count": 1 }]);
    project.write("known.json", json!({ "version": 1, "missions": { "a.md": known } }).to_string());
    project.run("check --brief brief.json --baseline known.json a.md", 0);
}
