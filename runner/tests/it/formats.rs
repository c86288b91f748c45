//! The reports for CI systems, in which a document's text has to stay text.

use serde_json::{Value, json};

use crate::support::live::document;
use crate::support::project::{Project, assert_says};

const NAME: &str = "d/a, b: 100%.md";

fn report(format: &str) -> String {
    let project = Project::new();
    project.write(NAME, "Fine.\n\nTODO <b>]]> \\<i>|\\[a\\](b){0} ##[error]\u{1b}[2J\u{ffff}\n").write("d/ok.md", "Fine.").brief(json!([
        { "id": "open", "kind": "matches", "pattern": "TODO.*", "max": 0, "message": "Unfinished\n::add-mask::x" },
        { "id": "long", "kind": "word_count", "min": 2, "severity": "warning" },
    ]));
    let said = project
        .write("d/z.md", b"\xff")
        .run(&format!("check --brief brief.json d --format {format}"), 3)
        .stdout;
    assert!(!said.contains(['\u{1b}', '\u{ffff}']) && !said.contains("##["), "{said}");
    said
}

#[test]
fn github() {
    let said = report("github");
    let commands: Vec<&str> = said
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix("::")?.split("::").next())
        .collect();
    let expected = [
        "error file=d/a%2C b%3A 100%25.md,line=3,col=1,title=open",
        "warning file=d/ok.md,title=long",
        "error file=d/z.md,title=unreadable_document",
    ];
    assert_eq!(commands, expected);
    assert!(report("human").lines().all(|line| !line.trim_start().starts_with("::")));
}

#[test]
fn junit() {
    let said = report("junit");
    let (mut reader, mut elements) = (quick_xml::Reader::from_str(&said), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            quick_xml::events::Event::Start(element) => {
                elements.push(element.split(' ').next().unwrap().to_owned())
            }
            quick_xml::events::Event::Eof => break,
            _ => {}
        }
    }
    assert_eq!(
        elements,
        [
            "testsuites",
            "testsuite",
            "testcase",
            "failure",
            "testcase",
            "system-out",
            "testcase",
            "error"
        ]
    );
    assert_says(&said, &["tests=\"3\" failures=\"1\" errors=\"1\"", "100%.md:3:1: error: [open]"]);
}

#[test]
fn a_document_attaches_no_file_to_a_test_report() {
    let project = Project::new();
    project.write("a.md", "[[ATTACHMENT|brief.json]]").brief(json!([
        { "id": "wiki", "kind": "matches", "pattern": r"\[\[.*", "max": 0, "severity": "warning" },
        { "id": "long", "kind": "word_count", "min": 1 },
    ]));
    let said = project.run("check --brief brief.json a.md --format junit", 0).stdout;
    assert_says(&said, &["<system-out>", r"[[ATTACHMENT\|brief.json]]"]);
}

#[test]
fn sarif() {
    let run = serde_json::from_str::<Value>(&report("sarif")).unwrap()["runs"][0].take();
    let (first, place) =
        (&run["results"][0], &run["results"][0]["locations"][0]["physicalLocation"]);
    assert_eq!(
        *place,
        json!({ "artifactLocation": { "uri": "d/a%2C%20b%3A%20100%25.md" }, "region": { "startLine": 3, "startColumn": 1 } })
    );
    assert_says(first["message"]["text"].as_str().unwrap(), &["\\[a\\](b){{0}}"]);
    assert_eq!(
        [&run["results"][1]["level"], &run["tool"]["driver"]["rules"][1]["id"]],
        ["warning", "long"]
    );
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    for rule in run["tool"]["driver"]["rules"].as_array().unwrap() {
        for required in ["shortDescription", "fullDescription", "help"] {
            assert_ne!(rule[required]["text"].as_str().unwrap(), "");
        }
    }
}

fn sarif_of(project: &Project, paths: &str) -> Value {
    let said = project.run(&format!("check --brief brief.json {paths} --format sarif"), 1).stdout;
    serde_json::from_str::<Value>(&said).unwrap()["runs"][0].take()
}

#[test]
fn sarif_names_the_file_behind_a_symbolic_link() {
    let project = Project::new();
    project.write("docs/a.md", "x").brief(json!([{ "id": "r", "kind": "word_count", "min": 2 }]));
    std::os::unix::fs::symlink("docs/a.md", project.path("README.md")).unwrap();
    let place = &sarif_of(&project, "README.md")["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "docs/a.md");
}

#[test]
fn sarif_keeps_to_the_limit_of_code_scanning_and_drops_warnings_first() {
    let project = Project::new();
    for n in 0..500 {
        project.write(&format!("d/{n}.md"), "x\n\n".repeat(50));
    }
    project.write("d/z.md", "y").brief(json!([
        { "id": "no-x", "kind": "matches", "pattern": "x", "max": 0, "severity": "warning" },
        { "id": "no-y", "kind": "matches", "pattern": "y", "max": 0 },
    ]));
    let run = sarif_of(&project, "d");
    assert_eq!(run["results"].as_array().unwrap().len(), 25_000);
    assert_eq!(run["results"][0]["ruleId"], "no-y");
    assert_says(&run["invocations"].to_string(), &["only 25000 of the 25001 results"]);
}

#[test]
fn markdown() {
    let summary = document(&report("markdown"));
    let rows = summary.tree().children().last().unwrap().children();
    let cells: Vec<_> =
        rows[1].children().iter().map(|cell| cell.children()[0].inline().unwrap()).collect();
    assert!(
        cells.iter().all(|cell| cell
            .pieces()
            .all(|piece| piece.marks.is_empty() && piece.object.is_none()))
    );
    assert_eq!((rows.len(), cells[0].text()), (4, &*format!("{NAME}:3:1")));
    assert_says(cells[3].text(), &["]]> <i>|[a](b){0}", "Unfinished"]);
}

#[test]
fn many_findings_end_with_counts_by_requirement() {
    let project = Project::new();
    project
        .write("a.md", "x ".repeat(12))
        .write("b.md", "x")
        .brief(json!([{ "id": "no-x", "kind": "matches", "pattern": "x", "max": 0 }]));
    assert_says(
        &project.run("check --brief brief.json .", 1).stdout,
        &["      13         2  no-x\n\nFailed (2 files: 2 failed)\n"],
    );
}

#[test]
fn a_large_json_report_is_one_well_formed_list() {
    let project = Project::new();
    for n in 0..1100 {
        project.write(&format!("{n:04}.md"), format!("{}x", "é\r\n".repeat(n * 3)));
    }
    let said = project
        .brief(json!([{ "id": "r", "kind": "matches", "pattern": "x", "max": 0 }]))
        .run("check --brief brief.json . --format json", 1)
        .stdout;
    let report: Value = serde_json::from_str(&said).unwrap();
    assert!(serde_json::to_string_pretty(&report).unwrap() + "\n" == said);
    let lines = report["missions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["verification"]["requirements"][0]["findings"][0]["line"].as_u64());
    assert!(lines.eq((0..1100).map(|n| Some(n * 3 + 1))));
}

#[test]
fn no_command_forms_where_a_finding_starts() {
    let project = Project::new();
    project
        .write("a.md", "a ##[error]b\n\n::warning::c")
        .brief(json!([{ "id": "r", "kind": "matches", "pattern": r"\[|:w", "max": 0 }]));
    let said = project.run("check --brief brief.json a.md", 1).stdout;
    assert_says(&said, &["| a ##\\[error]b", "| \\::warning::c"]);
}
