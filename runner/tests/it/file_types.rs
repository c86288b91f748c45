//! Plain text, ProseMirror JSON and Yjs documents, and custom schemas.

use serde_json::{Value, json};

use crate::support::project::{Project, assert_says};

fn run_edit(project: &Project, document: Value, find: &str, with: &str) {
    let edits = json!([{ "op": "replace_text", "find": find, "with": with }]);
    let missions = json!([{ "steps": [{ "action": "edit", "edits": edits }] }]);
    project.manifest(json!({ "documents": [document], "missions": missions })).run("run", 0);
}

fn between(path: &str, output: &str) -> Value {
    json!({ "id": "doc", "path": path, "output": output })
}

/// A project with a document that has a `callout`, and the schema that allows it.
fn with_callout() -> Project {
    let block = |kind, text| json!({ "type": kind, "content": [{ "type": "text", "text": text }] });
    let content = [block("callout", "Careful"), block("paragraph", "one")];
    let nodes = json!({
        "doc": { "content": "callout paragraph+" },
        "paragraph": { "content": "text*" },
        "callout": { "content": "text*" },
        "text": {},
    });
    let project = Project::new();
    project.write("schema.json", json!({ "nodes": nodes }).to_string());
    project.write("in.json", json!({ "type": "doc", "content": content }).to_string());
    project.brief(json!([{ "id": "some", "kind": "not_empty" }]));
    project
}

#[test]
fn plain_text_has_no_markup() {
    let project = Project::new();
    project.write("in.txt", "# a *b*\r\n\r\n  old\nend");
    run_edit(&project, between("in.txt", "out.txt"), "old", "<_new_>");
    assert_eq!(project.read("out.txt"), "# a *b*\r\n\r\n  <_new_>\nend");
}

#[test]
fn markdown_passes_through_json_and_yjs() {
    let (project, text) = (Project::new(), "# T\n\n- [x] **one** [![i](a.png)](/b)\n");
    project.write("a.md", text);
    run_edit(&project, between("a.md", "b.json"), "one", "two");
    run_edit(&project, between("b.json", "c.yjs"), "two", "three");
    run_edit(&project, between("c.yjs", "d.md"), "three", "four");
    assert_eq!(project.read("d.md"), text.replace("one", "four"));
}

#[test]
fn a_node_that_the_schema_lacks_is_reported_and_never_removed() {
    let project = with_callout();
    let mut document = between("in.json", "a.yjs");
    document["schema"] = "schema.json".into();
    run_edit(&project, document, "one", "two");
    run_edit(&project, between("a.yjs", "b.yjs"), "two", "three");
    assert_says(&project.run("check --brief brief.json b.yjs", 1).stdout, &["callout"]);
    project.run("check --brief brief.json --schema schema.json b.yjs", 0);
    assert_says(&project.run("show --schema schema.json b.yjs", 0).stdout, &["Careful", "three"]);
}

#[test]
fn an_edit_must_fit_the_content_expression() {
    let project = with_callout();
    let step = json!({ "action": "edit", "edits": [{ "op": "delete", "path": [0] }] });
    project.manifest(json!({
        "documents": [{ "id": "doc", "path": "in.json", "schema": "schema.json" }],
        "missions": [{ "steps": [step] }],
    }));
    assert_says(&project.run("run", 1).stdout, &["callout"]);
}

#[test]
fn a_file_that_is_no_yjs_update_is_unreadable() {
    let project = with_callout();
    for bytes in [&b"# Markdown\n"[..], &[1, 200, 1, 1, 0, 7]] {
        project.write("a.yjs", bytes);
        let reasons = project.column("check --brief brief.json a.yjs", 3, "reason");
        assert_eq!(reasons, json!(["unreadable_document"]));
    }
}

#[test]
fn an_emptied_line_does_not_join_two_line_ends() {
    let project = Project::new();
    project.write("in.txt", "x\rb\nc\n");
    run_edit(&project, between("in.txt", "out.txt"), "b", "");
    assert_eq!(project.read("out.txt"), "x\r\rc\n");
}

#[test]
fn table_edits_refuse_cells_that_they_would_misplace() {
    let nodes = json!({
        "doc": { "content": "table" },
        "table": { "content": "tableRow+" },
        "tableRow": { "content": "tableCell+" },
        "tableCell": { "content": "text*", "attrs": { "colspan": { "default": 1 } } },
        "paragraph": { "content": "text*" },
        "text": {},
    });
    let holding = |kind, child| json!({ "type": kind, "content": [child] });
    let cell = json!({ "type": "tableCell", "attrs": { "colspan": 2.0 } });
    let project = Project::new();
    project.write("schema.json", json!({ "nodes": nodes }).to_string());
    project
        .write("in.json", holding("doc", holding("table", holding("tableRow", cell))).to_string());
    for (edit, reason) in [
        (json!({ "op": "delete_column", "path": [0] }), "merged cells"),
        (json!({ "op": "set_cell", "path": [0], "markdown": "x" }), "cannot hold other blocks"),
    ] {
        project.manifest(json!({
            "documents": [{ "id": "doc", "path": "in.json", "schema": "schema.json" }],
            "missions": [{ "steps": [{ "action": "edit", "edits": [edit] }] }],
        }));
        assert_says(&project.run("run", 1).stdout, &[reason]);
    }
}
