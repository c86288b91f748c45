//! The files that a run writes.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::support::project::{Project, append, assert_says, shell_bot};

#[test]
fn a_failed_mission_leaves_the_last_good_output() {
    let project = Project::new();
    let missions = json!([{ "id": "a", "steps": [append("A.")] }, { "id": "b", "brief": "done" }]);
    project.write("out.md", "Yesterday.\n").manifest(json!({ "missions": missions }));
    assert_says(
        &project.run("run", 1).stdout,
        &["Did not write out.md", "[once] \"Done\" occurs 0 times"],
    );
    assert_eq!(project.read("out.md"), "Yesterday.\n");
}

#[test]
fn an_output_keeps_its_link_and_its_mode() {
    let project = Project::new();
    project
        .write("real/file.md", "Old.\n")
        .manifest(json!({ "missions": [{ "steps": [append("A.")] }] }));
    symlink("real/file.md", project.path("out.md")).unwrap();
    fs::set_permissions(project.path("real/file.md"), fs::Permissions::from_mode(0o664)).unwrap();
    project.run("run", 0);
    assert_eq!(project.read("real/file.md"), "Plan.\n\nA.\n");
    assert_eq!(
        project.path("real/file.md").metadata().unwrap().permissions().mode() & 0o777,
        0o664
    );
    assert_eq!(fs::read_dir(project.path("real")).unwrap().count(), 1);
}

#[test]
fn a_document_is_written_over_itself_unless_it_changed_meanwhile() {
    let project = Project::new();
    project.manifest(json!({
        "bots": [shell_bot("typist", "[ ! -e type ] || echo Typed. >doc.md; finish")],
        "documents": [{ "id": "doc", "path": "doc.md", "output": "doc.md" }],
        "missions": [{ "id": "a", "steps": [append("A.")] }, { "id": "b", "bot": "typist" }],
    }));
    project.run("run", 0);
    assert_eq!(project.read("doc.md"), "Plan.\n\nA.\n");
    let report = project.write("type", "").report("run", 3);
    assert_says(report["problems"][0].as_str().unwrap(), &["doc.md", "changed it during the run"]);
    assert_eq!(project.read("doc.md"), "Typed.\n");
}

#[test]
fn a_file_that_cannot_be_written_is_exit_3() {
    let project = Project::new();
    project.write("file", "").manifest(json!({ "missions": [{}] }));
    assert_says(
        &project.run("run --report file/r.json --report r.txt", 3).stdout,
        &["cannot write the report `file/r.json`"],
    );
    assert_says(&project.read("r.txt"), &["passed  m"]);
}

#[test]
fn an_output_of_a_type_that_cannot_be_written_is_refused() {
    let project = Project::new();
    for (output, exit) in [("out.pdf", 2), ("out.html", 2), ("out.MD", 0), ("NOTES", 0)] {
        let documents = json!([{ "id": "doc", "path": "doc.md", "output": output }]);
        project.manifest(json!({ "documents": documents, "missions": [{}] })).run("run", exit);
        assert_eq!(project.has(output), exit == 0);
    }
}

const REPORTS: [&str; 6] = ["r.md", "r.txt", "r.json", "r.xml", "r.sarif", "r.html"];

#[test]
fn a_report_replaces_only_an_earlier_report_or_a_blank_file() {
    let project = Project::new();
    project.manifest(json!({ "missions": [{}] })).brief(json!([{ "id": "l", "kind": "links" }]));
    for name in REPORTS {
        for command in ["run", "check --brief brief.json doc.md"] {
            let command = format!("{command} --report {name}");
            project.write(name, "{ \"mine\": true }\n");
            assert_says(&project.run(&command, 2).stderr, &["which is not a report"]);
            assert_eq!(project.read(name), "{ \"mine\": true }\n");
            project.write(name, "\n");
            project.run(&command, 0);
            project.run(&command, 0);
        }
    }
}

#[test]
fn a_run_that_is_refused_leaves_no_green_report() {
    let project = Project::new();
    project.manifest(json!({ "reports": REPORTS, "missions": [{}] })).write("file", "");
    project.run("run --report own.txt", 0);
    project.run("run --report own.txt --state-dir file/state", 3);
    for name in REPORTS.into_iter().chain(["own.txt"]) {
        assert_says(&project.read(name), &["the run did not start"]);
    }
    assert_says(&project.read("r.json"), &["\"outcome\": \"error\""]);
    project.run("run --report own.txt", 0);
}

#[test]
fn a_missing_input_replaces_old_reports_but_makes_none_and_spares_the_golden_file() {
    let project = Project::new();
    project.manifest(json!({ "reports": ["r.json"], "golden": "g.json", "missions": [{}] }));
    project.run("run --bless", 0);
    let golden = project.read("g.json");
    fs::remove_file(project.path("doc.md")).unwrap();
    project.run("run --report new.json --report g.json", 2);
    assert_says(&project.read("r.json"), &["\"outcome\": \"error\"", "`doc.md` does not exist"]);
    assert!(!project.has("new.json"));
    assert_eq!(project.read("g.json"), golden);

    let top = "reports = [\"r.json\"]\ngolden = \"g.json\"\n";
    project.write("docmuster.toml", format!("{top}[[bots]]\nid = \"b\n")).write("r.json", &golden);
    project.run("run --report g.json", 2);
    assert_says(&project.read("r.json"), &["\"outcome\": \"error\""]);
    project.write("docmuster.toml", format!("jobs = \n{top}")).run("run --report g.json", 2);
    assert_eq!(project.read("g.json"), golden);
}

#[test]
fn a_server_that_is_down_leaves_no_green_report_either() {
    let project = Project::new();
    project.manifest(json!({ "reports": ["r.json"], "missions": [{}] })).run("run", 0);
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let documents = json!([{ "id": "doc", "url": format!("http://{closed}") }]);
    project.manifest(json!({ "reports": ["r.json"], "documents": documents, "missions": [{}] }));
    project.run("run", 3);
    assert_says(&project.read("r.json"), &["\"outcome\": \"error\""]);
}

#[test]
fn the_summary_counts_what_was_passed_over() {
    let links =
        "[a](/root) [b]({{url}}) [c](code.rs#x) [d](vendor/x) [e](https://example.com) [f](b.md)";
    let project = Project::new();
    project.write("docs/a.md", links).write("docs/b.md", "## Risks\n").write("docs/code.rs", "");
    for unread in ["docs/c.mdx", "docs/sub/d.MDX", "docs/e.rst", "docs/old/f.rst"] {
        project.write(unread, "TODO\n");
    }
    project.brief(json!([
        { "id": "links", "kind": "links", "ignore": ["^vendor/"] },
        { "id": "risks", "kind": "matches", "pattern": "x", "max": 0, "section": "Risks", "if_present": true },
    ]));
    let counts = "1 requirement skipped; 2 .mdx files not read; 1 .rst file not read; 4 local links not checked; 1 URL not fetched";
    let check = "check --brief brief.json docs docs/sub docs/a.md --exclude old";
    project.write("docs/sub/g.md", "## Risks\n");
    assert_says(&project.run(check, 0).stdout, &[counts]);
    assert_eq!(
        project.report(check, 0)["passed_over"],
        json!({ "requirements": 1, "files": { "mdx": 2, "rst": 1 }, "links": { "external": 1, "undecided": 4 } })
    );

    project.manifest(json!({
        "documents": [{ "id": "doc", "glob": "docs/**", "exclude": "old" }],
        "briefs": [{ "id": "b", "file": "brief.json" }],
        "missions": [{ "bot": null, "brief": "b" }],
    }));
    assert_says(&project.run("run", 0).stdout, &[counts]);
    project.run("run --shard 1/2 --report 1.json", 0);
    project.run("run --shard 2/2 --report 2.json", 0);
    assert_says(&project.run("merge 1.json 2.json", 0).stdout, &[counts]);
}
