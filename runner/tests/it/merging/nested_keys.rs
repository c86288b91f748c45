//! A name with dots goes into the tables of front matter.

use docmuster_document::edit::change_for;
use docmuster_document::format::Overlap::Refuse;
use serde_json::json;

use super::{check, document, saved, undo};
use crate::support::live::decision;

fn with_reviewer(text: &str) -> Option<String> {
    let edit = json!({ "op": "set_metadata", "name": "review.by", "value": "bot" });
    let batch = decision(&json!({ "action": "edit", "edits": [edit] }));
    let mut edited = document(text);
    edited.apply(&change_for(&edited, batch.edits()).ok()?).unwrap();
    Some(saved(&edited))
}

#[test]
fn missing_tables_are_made() {
    for [before, after] in [
        ["---\na: 1\n---\n", "---\na: 1\nreview:\n  by: bot\n---\n"],
        ["---\nreview.by: me\n---\n", "---\nreview.by: bot\n---\n"],
        ["+++\na = 1\n[t]\nb = 2\n+++\n", "+++\na = 1\nreview.by = \"bot\"\n[t]\nb = 2\n+++\n"],
        ["+++\nreview.at = 1\n+++\n", "+++\nreview.at = 1\nreview.by = \"bot\"\n+++\n"],
    ] {
        assert_eq!(with_reviewer(before).as_deref(), Some(after));
    }
    assert_eq!(with_reviewer("---\nreview: done\n---\n"), None);
}

#[test]
#[rustfmt::skip]
fn their_keys_stay_in_their_table() {
    undo::check([
        ["---\na: 1\n---\n", "---\na: 1\nr:\n  by: bot\n---\n", "---\na: 1\nr:\n  by: bot\n  at: now\n---\n", "---\na: 1\nr:\n  at: now\n---\n"],
        ["---\na:\n- x\n---\n", "---\na:\n- x\nb:\n- y\n---\n", "---\na:\n- x\nb:\n- y\n- z\n---\n", "---\na:\n- x\nb:\n- z\n---\n"],
        ["+++\na = 1\n+++\n", "+++\na = 1\n[r]\nb = 2\n+++\n", "+++\na = 1\n[r]\nb = 2\nc = 3\n+++\n", "+++\na = 1\n[r]\nc = 3\n+++\n"],
    ]);
    check(Refuse, [
        ["---\na: 1\n---\n", "---\na: 1\nr:\n  by: bot\n---\n", "---\na: 1\nr:\n  by: me\n---\n", "!both changed the front matter"],
        ["---\na: 1\nr:\n  b: 2\n---\n", "---\na: 1\n---\n", "---\na: 1\nr:\n  b: 2\n  c: 3\n---\n", "!both changed the front matter"],
    ]);
}
