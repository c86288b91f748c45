//! The GitHub action's `check` step, run as a runner would run it.

use std::fs;

use serde_json::{Value, json};

use crate::examples::repository;
use crate::support::project::{Project, all_said, assert_says};

fn action() -> Value {
    serde_saphyr::from_str(&fs::read_to_string(repository().join("action.yml")).unwrap()).unwrap()
}

fn project() -> Project {
    let project = Project::new();
    project
        .brief(json!([{ "id": "done", "kind": "text_occurrences", "text": "TODO", "count": 0 }]));
    project.write("my docs/good.md", "Fine.").write("my docs/bad.md", "TODO");
    project.write("--help.md", "Fine.");
    project
}

/// Gives all that it printed.
#[track_caller]
fn check(project: &Project, mut inputs: Value, exit: i32) -> String {
    let action = action();
    let step = action["runs"]["steps"].as_array().unwrap().last().unwrap();
    (inputs["brief"], inputs["program"]) = ("brief.json".into(), "docmuster".into());
    let mut shell = project.shell(step["run"].as_str().unwrap());
    for (variable, expression) in step["env"].as_object().unwrap() {
        let name = expression.as_str().unwrap().trim_start_matches("${{ inputs.");
        let name = name.trim_end_matches(" }}");
        let value = inputs.get(name).unwrap_or(&action["inputs"][name]["default"]);
        shell.env(variable, value.as_str().unwrap());
    }
    let runner = Project::new();
    shell.env("RUNNER_TEMP", runner.path("")).env("GITHUB_STEP_SUMMARY", project.path("summary"));
    all_said(shell.output().unwrap(), exit)
}

#[test]
fn a_finding_fails_the_step_and_is_annotated_and_summed_up() {
    let project = project();
    let said = check(&project, json!({ "reports": "out/a.sarif\nout/b c.xml\n" }), 1);
    assert_says(&said, &["::error file=my docs/bad.md"]);
    assert_says(&project.read("summary"), &["docmuster: Failed", "my docs/bad"]);
    assert!(project.has("out/a.sarif") && project.has("out/b c.xml"));
}

#[test]
fn each_input_reaches_its_flag() {
    let project = project();
    check(&project, json!({ "paths": "my docs/*.md\n\n--help.md\n", "exclude": "b*.md" }), 0);
    project.run("check --brief brief.json 'my docs' --baseline known.json --update-baseline", 0);
    check(&project, json!({ "paths": "my docs", "baseline": "known.json" }), 0);
    check(&project, json!({ "changed-since": "HEAD" }), 2);
    let commit = "git init -q; git add .; git -c user.name=a -c user.email= commit -qm A";
    all_said(project.shell(commit).output().unwrap(), 0);
    check(&project, json!({ "changed-since": "HEAD" }), 0);
}

#[test]
fn an_input_is_never_shell_text() {
    for step in action()["runs"]["steps"].as_array().unwrap() {
        assert!(!step["run"].to_string().contains("${{"), "{step}");
    }
    let project = project();
    all_said(project.shell("git init -q").output().unwrap(), 0);
    for name in ["paths", "exclude", "baseline", "changed-since", "reports"] {
        let said = check(&project, json!({ name: "\"; touch made; $(touch made)" }), 2);
        assert_says(&said, &["$(touch made)"]);
    }
    assert!(!project.has("made"));
}
