//! The `check` command.

use serde_json::json;

use crate::support::project::{Project, assert_says};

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
