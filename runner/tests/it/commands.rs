//! `init`, `show`, and how the binary treats its streams.

use std::process::Stdio;

use serde_json::json;

use crate::support::project::{Project, assert_says};

#[test]
fn init_gives_a_project_that_passes_and_overwrites_nothing() {
    let project = Project::new();
    assert_says(
        &project.run("init 'my demo'", 0).stdout,
        &["docmuster run 'my demo/docmuster.toml'"],
    );
    project.run("run 'my demo/docmuster.toml'", 0);
    assert_says(&project.read("my demo/out/plan.md"), &["on Friday"]);
    project.write("documents/plan.md", "Mine.").run("init", 2);
    assert_eq!(project.read("documents/plan.md"), "Mine.");
    assert!(!project.has("docmuster.toml"));
}

#[test]
fn show_has_three_formats() {
    let (project, source) = (Project::new(), "## Hi\r\n- [x] **a**");
    project.write("a.md", source);
    assert_eq!(project.run("show a.md --format markdown", 0).stdout, source);
    assert_says(
        &project.run("show a.md", 0).stdout,
        &["[0]          heading level=2 \"Hi\"\n", "[1, 0, 0]        paragraph \"a\"\n"],
    );
    let text = json!({ "type": "text", "text": "a", "marks": [{ "type": "bold" }] });
    let item = json!({ "type": "listItem", "attrs": { "checked": true }, "content": [{ "type": "paragraph", "content": [text] }] });
    assert_eq!(
        project.report("show a.md", 0)["content"][1],
        json!({ "type": "bulletList", "content": [item] })
    );
    project.run("show absent.md", 2);
    project.write("b.md", b"\xff").run("show b.md", 3);
}

#[test]
fn completions_know_the_flags() {
    assert_says(&Project::new().run("completions bash", 0).stdout, &["--changed-since"]);
}

#[test]
fn a_closed_pipe_does_not_change_the_exit_code() {
    let project = Project::new();
    project.manifest(json!({ "missions": [{ "brief": "done" }] }));
    for (arguments, exit) in [
        ("run", 1),
        ("run --format json", 1),
        ("show doc.md", 0),
        ("completions zsh", 0),
        ("run absent.toml", 2),
    ] {
        let (_, writer) = std::io::pipe().unwrap();
        let status = project
            .command(arguments)
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .status()
            .unwrap();
        assert_eq!(status.code(), Some(exit), "{arguments}");
    }
}

#[test]
fn progress_is_plain_lines_and_colour_is_optional() {
    let project = Project::new();
    project.manifest(json!({ "missions": [{}] }));
    assert_eq!(project.run("run", 0).stderr, "[1/1] passed  m\n");
    let colored = |variables: &[&str]| {
        let mut command = project.command("run");
        let output =
            command.envs(variables.iter().map(|name| (name, "1"))).stderr(Stdio::null()).output();
        output.unwrap().stdout.contains(&0x1b)
    };
    assert_eq!(
        [&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(colored),
        [false, true, false]
    );
}
