//! The forms of front matter, and values that other readers of YAML take as we do.

use docmuster_document::format::Document;
use docmuster_document::model::{Attrs, Node};
use serde_json::{Value, json};

use super::at;
use crate::support::live::{Live, check, document};
use crate::support::project::{Project, assert_says};

fn set(name: &str, value: Value) -> Value {
    json!({ "op": "set_metadata", "name": name, "value": value })
}

const FORMS: [&str; 9] = [
    "---\na: 1\n...\n",
    "---\na: 1\n...\n---\n",
    "\n---\na: 1\n---\n",
    " \n\n---\n# Note\na: 1\n\nb: 2\n...\n",
    "\n+++\na = 1\n+++\n",
    "{\n  \"a\": 1\n}\n",
    "{\n  \"a\": 1,\n\n  \"b\": { \"c\": \"\\\"}\" }\n} \n",
    "{\"a\": 1}\n",
    "\n{ \"a\": 1 }\n",
];

#[test]
fn every_form_is_read() {
    for form in FORMS {
        for (bom, newline) in [("", "\n"), ("\u{feff}", "\r\n")] {
            let text = format!("{bom}{form}Text.\n\n---\n").replace('\n', newline);
            let read = document(&text);
            assert_eq!(read.tree().front_matter(), Some(form));
            assert_eq!(read.tree().children().len(), 2, "{text:?}");
        }
    }
}

#[test]
fn markdown_is_not_taken_for_front_matter() {
    for text in [
        "\n---\nA heading\n---\n",
        "\n---\n# A heading\n---\n",
        "\n---\n\nNote: this is prose.\n\n---\n",
        "\n---\nNote: this is prose.\n\nAnd so is this.\n\n---\n",
        "---\nHe paused\n...\nand went on.\n",
        "---\na: 1\n",
        "Text.\n\n---\na: 1\n---\n",
        "{{< note >}}\nText.\n{{< /note >}}\n",
        "{% raw %}\n",
        "{: .lead }\n",
        "{\" \"}\n",
        "{\"a\": 1} is an object.\n",
        "    {\"a\": 1}\n",
        "{\n\"a\": 1\n",
    ] {
        assert_eq!(document(text).tree().front_matter(), None, "{text:?}");
    }
}

#[test]
fn checks_see_every_form_and_its_mistakes() {
    let project = Project::new();
    for (index, form) in FORMS.iter().enumerate() {
        project.write(&format!("d/{index}.md"), format!("{form}\nTODO\n"));
    }
    project.brief(json!([
        { "id": "t", "kind": "matches", "pattern": "TODO", "max": 0, "when": { "a": 1 } },
    ]));
    for index in 0..FORMS.len() {
        project.run(&format!("check --brief brief.json d/{index}.md"), 1);
    }
    project.brief(json!([{ "id": "m", "kind": "metadata", "schema": { "required": ["a"] } }]));
    project.run("check --brief brief.json d", 0);
    for (text, place, syntax) in [
        ("\n\n---\na: 1\nb: x: y\n---\n", "bad.md:5:", "invalid YAML"),
        ("{\n  \"a\": 1,\n  \"b\": x\n}\n", "bad.md:3:", "invalid JSON"),
    ] {
        let said = project.write("bad.md", text).run("check --brief brief.json bad.md", 1).stdout;
        assert_says(&said, &[place, syntax]);
    }
}

#[test]
#[rustfmt::skip]
fn every_form_is_edited_in_place() {
    check([
        ("---\na: 1\n...\n\nA.\n", set("b", json!("x")), "---\na: 1\nb: x\n...\n\nA.\n"),
        ("---\na: 1\n...\nA.\n", set("a", json!(null)), "---\n...\nA.\n"),
        ("---\n# Why\na: 1\n...\nA.\n", set("a", json!(null)), "---\n# Why\n---\nA.\n"),
        ("---\na: 1\n...\n---\nA.\n", set("b", json!(2)), "---\na: 1\nb: 2\n...\n---\nA.\n"),
        ("\n---\na: 1\n---\n\nA.\n", set("a", json!(2)), "\n---\na: 2\n---\n\nA.\n"),
        ("\n---\na: 1\n---\nA.\n", set("a", json!(null)), "\n---\n---\nA.\n"),
        ("\n\n+++\na = 1\n+++\nA.\n", set("b", json!("x")), "\n\n+++\na = 1\nb = \"x\"\n+++\nA.\n"),
        ("{\n\t\"a\": 1\n}\nA.\n", set("b", json!(["x", 2])), "{\n\t\"a\": 1,\n\t\"b\": [\"x\", 2]\n}\nA.\n"),
        ("{\n  \"a\" : 1.50,\n  \"b\": 2\n}\n", set("b", json!("é")), "{\n  \"a\" : 1.50,\n  \"b\": \"é\"\n}\n"),
        ("{\n  \"a\": 1,\n  \"b\": 2\n}\n", set("a", json!(null)), "{\n  \"b\": 2\n}\n"),
        ("{\n  \"a\": 1,\n  \"b\": 2\n}\n", set("b", json!(null)), "{\n  \"a\": 1\n}\n"),
        ("{\n  \"a\": 1\n}\nA.\n", set("a", json!(null)), "{\n}\nA.\n"),
        ("{\n}\nA.\n", set("a.b", json!(1)), "{\n  \"a\": {\"b\": 1}\n}\nA.\n"),
        ("{\"a\":{\"b\":1}}\n", set("a.c", json!(true)), "{\"a\":{\"b\":1,\"c\":true}}\n"),
        ("{\n \"a\": [\n  1\n ]\n}\n", set("a", json!([1, 2])), "{\n \"a\": [\n  1,\n  2\n ]\n}\n"),
        ("{ \"a\": 1 }\nA.\n", at("insert", &[0], "B."), "{ \"a\": 1 }\nB.\n\nA.\n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn blocks_do_not_turn_into_front_matter() {
    let delete = || json!({ "op": "delete", "path": [0] });
    check([
        ("A.\n\n{\"a\": 1}\n", delete(), " {\"a\": 1}\n"),
        ("A.\n\n---\na: 1\n---\n", delete(), " ---\na: 1\n---\n"),
        ("A.\n\n---\nB\n---\n", delete(), "\n---\nB\n---\n"),
        ("---\na: 1\n...\nA.\n\n---\n", delete(), "---\na: 1\n...\n\n---\n"),
    ]);
}

#[test]
fn texts_that_older_yaml_takes_for_something_else_are_quoted() {
    let saved = |source: &str, edit: Value| {
        let mut live = Live::new(&format!("---\n{source}\n---\n"));
        live.edit(&edit).unwrap();
        live.saved().unwrap().lines().rev().nth(1).unwrap().to_owned()
    };
    for text in [
        "12:30",
        "-1:20:30.5",
        "1_000",
        "1,000",
        "0b11",
        "0x_F",
        "017",
        "1_0.5",
        "1.",
        ".5",
        "1e3",
        "+.INF",
        ".NaN",
        "oFF",
        "nULL",
        "~",
        "=",
        "<<",
        ":name",
        "2027-01-04",
        "2027-1-4 5:06:07 -8",
        "2027-01-04T05:06:07.5Z",
    ] {
        assert_eq!(saved("a: b", set("a", json!(text))), format!("a: \"{text}\""));
        assert_eq!(saved("a: b", set("c", json!([text]))), format!("c: [\"{text}\"]"));
        assert_eq!(saved("a:\n- b", set("a", json!([text]))), format!("- \"{text}\""));
    }
    for text in ["1.2.3", "12:30 sharp", "v1", "none", "2027-01", "a?b", "https://example.com"] {
        assert_eq!(saved("a: b", set("a", json!(text))), format!("a: {text}"));
    }
    assert_eq!(saved("a: 2026-01-01", set("a", json!("2027-01-04"))), "a: 2027-01-04");
    assert_eq!(saved("a: b", set("on", json!(["a?b"]))), "\"on\": [\"a?b\"]");
    assert_eq!(saved("a: 'b'", set("a", json!("x\t\u{85}"))), "a: \"x\\t\\u0085\"");
}

/// As version 0.1.0 stored a file whose front matter it did not know.
fn misread(text: &str, stacked: Option<&str>) -> Node {
    let tree = document(&format!("---\n---\n{text}")).tree().clone();
    Node { attrs: tree.attrs.clone().with(Attrs::FRONT_MATTER, stacked), ..tree }
}

#[test]
fn a_tree_that_was_stored_with_its_front_matter_as_blocks_is_migrated() {
    let saved = |it: Option<Document>| it.unwrap().text().into_owned();
    for form in ["---\na: 1\n...\n", "\n---\na: 1\n---\n", "{\n  \"a\": 1\n}\n"] {
        let text = format!("{form}\n__Old__\ntext.\n");
        let edited = format!("{text}\nNew.\n");
        assert_eq!(saved(document(&text).migrated(&misread(&edited, None))), edited);
        assert!(document(&text).migrated(document(&edited).tree()).is_none());
    }
    let text = "---\na: 1\n...\n\nA.\n";
    let stacked = misread(text, Some("---\nb: 2\n---\n"));
    assert_eq!(saved(document(text).migrated(&stacked)), "---\na: 1\nb: 2\n...\n\nA.\n");
}
