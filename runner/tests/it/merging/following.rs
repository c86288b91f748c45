//! A document follows a tree that people typed, even one that its file cannot say.

use docmuster_document::edit::change_for;
use docmuster_document::format::{Document, FileType, Overlap};
use docmuster_document::model::{Change, Node};
use serde_json::{Value, json};

use super::{document, saved};
use crate::support::live::decision;

const PLAIN: &str = "__a__\nb\n\n\n* z\n";

fn text(text: &str) -> Value {
    json!({ "type": "paragraph", "content": [{ "type": "text", "text": text }] })
}

fn holding(kind: &str, content: Value) -> Value {
    json!({ "type": kind, "content": content })
}

/// The tree of [`PLAIN`] with one more block in the middle.
fn with_block(block: &Value) -> Node {
    let mut tree = serde_json::to_value(document(PLAIN).tree()).unwrap();
    tree["content"].as_array_mut().unwrap().insert(1, block.clone());
    Document::parse(tree.to_string(), FileType::Json, &Default::default()).unwrap().tree().clone()
}

/// Blocks that Markdown cannot say, with the nearest that it can.
fn unsayable() -> Vec<(Value, &'static str)> {
    let cell = |kind, word| holding(kind, json!([text(word)]));
    let rows = json!([
        holding("tableRow", json!([cell("tableHeader", "h")])),
        holding("tableRow", json!([cell("tableCell", "1"), cell("tableCell", "2")])),
    ]);
    let marked = json!([{ "type": "text", "text": "m", "marks": [{ "type": "glow" }] }]);
    let note = json!([{ "type": "text", "text": "n" }, { "type": "footnoteReference", "attrs": { "label": "x" } }]);
    vec![
        (json!({ "type": "bulletList" }), ""),
        (json!({ "type": "paragraph" }), ""),
        (text("m "), "m"),
        (text(" m"), "m"),
        (holding("blockquote", json!([text("m\t")])), "> m"),
        (
            holding("paragraph", json!([{ "type": "text", "text": "m" }, { "type": "hardBreak" }])),
            "m",
        ),
        (holding("table", rows), "| h |  |\n| --- | --- |\n| 1 | 2 |"),
        (holding("callout", json!([text("one"), text("two")])), "> one\n>\n> two"),
        (holding("paragraph", marked), "m"),
        (holding("paragraph", note), "n[^x]"),
    ]
}

fn edit(document: &mut Document, edit: Value) {
    let batch = decision(&json!({ "action": "edit", "edits": [edit] }));
    document.apply(&change_for(document, batch.edits()).unwrap()).unwrap();
}

#[test]
fn a_writable_tree_keeps_untouched_bytes_and_places() {
    let mut followed = document(PLAIN);
    followed.follow(document("new\n\n**a** b c\n\n- z\n").tree());
    assert_eq!(saved(&followed), "new\n\n__a__\nb c\n\n\n* z\n");
    assert!(!followed.may_break_its_schema());
    let starts = followed.tree().children().iter().map(|block| block.span.map(|span| span.start()));
    assert_eq!(starts.collect::<Vec<_>>(), [None, Some(0), Some(10)]);
}

#[test]
fn an_unsayable_tree_is_held_exactly_and_saved_as_the_nearest() {
    for (block, nearest) in unsayable() {
        let (mut followed, tree) = (document(PLAIN), with_block(&block));
        followed.follow(&tree);
        assert!(*followed.tree() == tree && followed.may_break_its_schema(), "{block}");
        assert_eq!(followed.block_texts(), ["__a__\nb", nearest, "* z"]);
        let file = saved(&followed);
        assert!(file.starts_with("__a__\nb\n\n") && file.ends_with("\n\n* z\n"), "{file:?}");
        assert!(file.contains(nearest), "{file:?}");

        followed.follow(document(PLAIN).tree());
        assert!(!followed.may_break_its_schema());
        assert_eq!(saved(&followed), PLAIN, "{block}");
    }
}

#[test]
fn edits_beside_an_unsayable_block_work() {
    for (block, nearest) in unsayable() {
        let mut followed = document(PLAIN);
        followed.follow(&with_block(&block));
        let before = followed.clone();
        edit(
            &mut followed,
            json!({ "op": "append", "path": [2], "markdown": "- [y][r]\n\n[r]: /r" }),
        );
        assert!(saved(&followed).contains("* z\n* [y][r]\n\n[r]: /r"), "{}", saved(&followed));
        assert!(followed.tree().children()[1] == before.tree().children()[1]);
        assert_eq!(followed.part(1..3).block_texts(), [nearest, "* z\n* [y][r]"]);

        let theirs = document(&saved(&before).replacen('b', "B", 1));
        let merged = followed.merged(&document(&saved(&before)), &theirs, Overlap::Refuse).unwrap();
        assert_eq!(saved(&merged), saved(&followed).replacen('b', "B", 1), "{block}");

        let worse = Change::by_content(followed.part(0..0).tree(), followed.part(1..2).tree());
        assert!(followed.apply(&worse).is_err(), "{block}");
        followed.restore(2..3, &before, 2..3);
        assert!(followed.tree() == before.tree());
        assert_eq!(saved(&followed), saved(&before));
    }
}

#[test]
fn a_text_file_keeps_the_text_of_any_block() {
    let mut followed =
        Document::parse("a\r\n".into(), FileType::Text, &Default::default()).unwrap();
    let typed = document("a\n\n# **b**\n\n- c\n- d\n");
    followed.follow(typed.tree());
    assert!(followed.tree() == typed.tree());
    assert_eq!(saved(&followed), "a\r\nb\r\nc d\r\n");

    let earlier = followed.clone();
    followed.follow(document("a\n").tree());
    followed.restore(1..1, &earlier, 1..3);
    followed.follow(document("a\n\nb\n\nlast\n").tree());
    assert_eq!(saved(&followed), "a\r\nb\r\nlast\r\n");
}

#[test]
fn half_typed_front_matter_stays_front_matter() {
    let mut followed = document("---\na: 1\n---\nx\n");
    let mut tree = followed.tree().clone();
    tree.attrs.set("frontMatter", "---\na: 1\n--");
    followed.follow(&tree);
    assert!(*followed.tree() == tree);
    assert_eq!(saved(&followed), "---\na: 1\n--\n---\nx\n");
}

#[test]
fn a_pause_after_a_space_leaves_no_entity_whatever_else_happens_meanwhile() {
    let tree = |blocks: [&str; 2]| {
        let json = holding("doc", json!(blocks.map(text))).to_string();
        Document::parse(json, FileType::Json, &Default::default()).unwrap().tree().clone()
    };
    let mut paused = document("One\n\nOld\n");
    paused.follow(&tree(["One ", "Old"]));
    let (base, other) = (document("One\n\nOld\n"), document("One\n\nNew\n"));
    let edit = decision(&crate::support::project::swap("Old", "New"));
    let edited = docmuster_document::edit::edited(&paused, None, edit.edits()).unwrap();
    let merged = [(&paused, &other), (&other, &paused)]
        .map(|(ours, theirs)| ours.merged(&base, theirs, Overlap::Refuse).unwrap());
    for mut document in merged.into_iter().chain([edited]) {
        assert_eq!((&*document.text(), document.tree()), ("One\n\nNew\n", &tree(["One ", "New"])));
        document.follow(&tree(["One more", "New"]));
        assert_eq!(document.text(), "One more\n\nNew\n");
    }
}

#[test]
fn a_pause_in_an_empty_nested_item_leaves_no_blank_line() {
    for (before, after) in [
        ("- one\n", "- one\n  - two\n"),
        ("1. one\n2. end\n", "1. one\n   1. two\n2. end\n"),
        ("- one\n  - three\n", "- one\n  - two\n  - three\n"),
        ("> - one\n>   - old\n", "> - one\n>   - two\n"),
    ] {
        let typed = serde_json::to_string(document(after).tree()).unwrap();
        let word = serde_json::to_string(document("two").tree().children()[0].as_ref()).unwrap();
        let empty = typed.replace(&word, r#"{"type":"paragraph"}"#);
        assert_ne!(empty, typed);
        let empty = Document::parse(empty, FileType::Json, &Default::default()).unwrap();
        let mut followed = document(before);
        followed.follow(empty.tree());
        assert!(followed.tree() == empty.tree());
        followed.follow(document(after).tree());
        assert_eq!(saved(&followed), after);
    }
}
