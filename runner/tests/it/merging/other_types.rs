//! Merges of text, JSON and Yjs files, and under a custom schema.

use std::sync::Arc;

use docmuster_document::format::{Document, FileType, Overlap, Reading};
use docmuster_document::model::Schema;
use serde_json::json;

use super::{document, merged};

fn converted(markdown: &str, file_type: FileType, reading: &Reading) -> Document {
    let bytes = document(markdown).to_bytes(file_type).unwrap().into_owned();
    Document::from_bytes(bytes, file_type, reading).unwrap()
}

#[test]
fn text_files_keep_each_line_end() {
    let [base, ours, theirs] = ["a to b\nc\r\n\nd", "a to B\nc\r\n\nd\ne", "A to b\n\nd"]
        .map(|text| Document::parse(text.into(), FileType::Text, &Reading::default()).unwrap());
    assert_eq!(merged(&base, &ours, &theirs, Overlap::Refuse), "A to B\n\nd\ne");
}

#[test]
fn json_and_yjs_files_merge() {
    for file_type in [FileType::Json, FileType::Yjs] {
        let [base, ours, theirs, expected] = [
            "a to b\n\n- c",
            "a to B\n\n- c\n- d",
            "A to b\n\n- c\n\ne",
            "A to B\n\n- c\n- d\n\ne",
        ]
        .map(|text| converted(text, file_type, &Reading::default()));
        let merged = ours.merged(&base, &theirs, Overlap::Refuse).unwrap();
        let bytes = merged.to_bytes(file_type).unwrap().into_owned();
        let read = Document::from_bytes(bytes, file_type, &Reading::default()).unwrap();
        assert!(read.tree() == expected.tree() && merged.tree() == expected.tree());
    }
}

#[test]
fn undo_gives_a_json_file_its_old_bytes() {
    let old = r#"{ "content": [ {"type": "horizontalRule"} ], "type": "doc" }"#;
    let before = Document::parse(old.into(), FileType::Json, &Reading::default()).unwrap();
    let after = converted("***\n\nbot", FileType::Json, &Reading::default());
    assert_eq!(merged(&after, &before, &after, Overlap::SpareTheirs), old);
}

#[test]
fn a_result_keeps_to_a_custom_schema() {
    let nodes = json!({
        "doc": { "content": "block+" },
        "paragraph": { "group": "block", "content": "text*" },
        "bulletList": { "group": "block", "content": "listItem+" },
        "listItem": { "content": "paragraph block*" },
        "text": {},
    });
    let schema = Schema::from_spec(json!({ "nodes": nodes })).unwrap();
    let reading = Reading { schema: Some(Arc::new(schema)), fragment: None };
    let read = |text| converted(text, FileType::Json, &reading);
    let conflict = merged(&read("a\n\nb"), &read("a"), &read("b"), Overlap::Refuse);
    assert_eq!(conflict, "!the result would break the schema: a `doc` cannot be empty");

    let (after, later) = (read("a\n\n- bot"), read("a\n\n- bot\n  - mine"));
    let undone = read("a").merged(&after, &later, Overlap::SpareTheirs).unwrap();
    assert_eq!(undone.tree().plain_text(), "a\nmine");
}
