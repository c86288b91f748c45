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
