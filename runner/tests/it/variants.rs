//! Files as people really save them, and the machines that they are run on.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::project::{Project, assert_says};

const FOLDER: &str = "mes décisions";
const FILES: [(&str, &str); 4] = [
    ("my profile.toml", "id = 'p'\nname = 'Zoë'\n"),
    ("café 1.md", "---\ndate: 2024-12-31\n---\n# TITLE\n\nTODO\nsoon\n"),
    (
        "my brief.yaml",
        "version: 1\nobjective: |\n  One.\n  Two.\nrequirements:\n\
         - { id: a, kind: matches, pattern: TODO, max: 0 }\n\
         - { id: b, kind: sections, headings: [title] }\n\
         - { id: c, kind: metadata, schema: { properties: { date: { const: 2024-12-31 } } } }\n",
    ),
    (
        "run.toml",
        r#"version = 1
golden = "golden é.json"
baseline = "known é.json"
rules = ["""
One.
Two."""]
profiles = [{ file = "my profile.toml" }]
bots = [{ id = "b", profile = "p", planner = "command", command = ["echo", '{"action":"finish"}'] }]
documents = [{ id = "d", glob = "café*.md" }]
briefs = [{ id = "b", file = "my brief.yaml" }]
missions = [{ id = "m", document = "d", bot = "b", brief = "b" }]
"#,
    ),
];

#[test]
fn a_run_is_the_same_in_any_checkout_and_locale() {
    let project = Project::new();
    let inside = |name: &str| format!("{FOLDER}/{name}");
    for (name, text) in FILES {
        project.write(&inside(name), text);
    }
    let run = format!("run '{FOLDER}/run.toml' --ephemeral --format json");
    project.command(&format!("{run} --update-baseline")).output().unwrap();
    project.run(&format!("{run} --bless --record '{FOLDER}/tape.json'"), 0);
    let replay = format!("{run} --replay '{FOLDER}/tape.json'");
    let expected = project.run(&replay, 0).stdout;

    let written = ["golden é.json", "known é.json", "tape.json"];
    for name in FILES.map(|(name, _)| name).into_iter().chain(written).map(inside) {
        project.write(&name, format!("\u{feff}{}", project.read(&name).replace('\n', "\r\n")));
        std::fs::set_permissions(project.path(&name), PermissionsExt::from_mode(0o444)).unwrap();
    }
    let before = project.files();
    let mut command = project.command(&replay);
    let output = command.env("LC_ALL", "tr_TR.UTF-8").env("TZ", "XXX-14").output().unwrap();
    assert_eq!(
        (output.status.code(), String::from_utf8(output.stdout).unwrap()),
        (Some(0), expected)
    );
    assert_eq!(project.files(), before);
    assert!(!project.has(".docmuster"));
}

#[test]
fn a_mistyped_variable_is_a_mistake() {
    let project = Project::new();
    project.manifest(json!({ "vars": { "day": "today" }, "missions": [{ "steps": [] }] }));
    assert_says(&project.run("run --var dya=Monday", 2).stderr, &["`--var dya`", "mean `day`?"]);
}
