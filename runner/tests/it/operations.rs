//! Edits that reshape what is there: marks, moves, attributes, tables and front matter.

use serde_json::{Value, json};

use crate::support::live::{Live, check, refusal};
use crate::support::project::assert_says;

fn format(find: &str, mark: &str, value: Value) -> Value {
    json!({ "op": "format", "find": find, "mark": mark, "value": value })
}

fn set(path: &[usize], name: &str, value: Value) -> Value {
    json!({ "op": "set_attribute", "path": path, "name": name, "value": value })
}

fn metadata(name: &str, value: Value) -> Value {
    json!({ "op": "set_metadata", "name": name, "value": value })
}

#[test]
fn marks_follow_the_files_style() {
    check([
        ("__a__ and b\n", format("b", "bold", json!(true)), "__a__ and __b__\n"),
        ("a **b** &copy;\n", format("b", "bold", json!(false)), "a b &copy;\n"),
        ("see docs\n", format("docs", "link", json!("/d")), "see [docs](/d)\n"),
        ("> - x y\n", format("y", "code", json!(true)), "> - x `y`\n"),
    ]);
}

#[test]
fn blocks_are_moved_split_and_merged() {
    check([
        (
            "A\n===\n\nb &amp; c\n",
            json!({ "op": "move", "path": [1], "to": [0] }),
            "b &amp; c\n\nA\n===\n",
        ),
        ("1. a\n2. b\n", json!({ "op": "move", "path": [0, 1], "to": [0, 0] }), "1. b\n2. a\n"),
        (
            "# A\n\na\n\n# B\n\nb\n",
            json!({ "op": "move", "section": "A", "to": [4] }),
            "# B\n\nb\n\n# A\n\na\n",
        ),
        ("> One. Two.\n", json!({ "op": "split", "find": "Two" }), "> One.\n>\n> Two.\n"),
        ("One.\n\nTwo.\n", json!({ "op": "merge", "path": [1] }), "One. Two.\n"),
    ]);
}

#[test]
fn an_attribute_changes_its_own_characters() {
    check([
        ("* [ ] a  b\n* [ ] c\n", set(&[0, 0], "checked", json!(true)), "* [x] a  b\n* [ ] c\n"),
        ("# _A_\n", set(&[0], "level", json!(3)), "### _A_\n"),
        ("~~~~sh\nls\n~~~~\n", set(&[0], "language", json!("bash")), "~~~~bash\nls\n~~~~\n"),
    ]);
}

#[test]
fn tables_keep_their_layout() {
    let table = "| a   | b   |\n| --- | --: |\n| 1   | 2   |\n";
    let cell = |column, text| json!({ "op": "set_cell", "path": [0], "row": 1, "column": column, "markdown": text });
    let piped = "| a | b |\n|---|---|\n| `x \\| y` z | 2 |\n";
    check([
        (table, cell(0, "x"), "| a   | b   |\n| --- | --: |\n| x   | 2   |\n"),
        (
            table,
            json!({ "op": "insert_row", "path": [0], "cells": ["3", "4"] }),
            &format!("{table}| 3   | 4   |\n"),
        ),
        (
            table,
            json!({ "op": "delete_column", "path": [0], "column": 0 }),
            "| b   |\n| --: |\n| 2   |\n",
        ),
        (
            "a|b\n-|-\n1|2\n",
            json!({ "op": "insert_column", "path": [0], "cells": ["c", "3"] }),
            "a|b|c\n-|-|-\n1|2|3\n",
        ),
        (piped, cell(1, "3"), &piped.replace('2', "3")),
        (
            piped,
            json!({ "op": "replace_text", "find": "z", "with": "p|q" }),
            &piped.replace('z', "p\\|q"),
        ),
    ]);
}

#[test]
fn front_matter_keeps_comments_quoting_and_order() {
    let yaml = "---\n# about\nb: 'x' # why\na: 1\n---\nText\n";
    check([
        (yaml, metadata("b", json!("y")), &yaml.replace("'x'", "'y'")),
        (yaml, metadata("c", json!(true)), &yaml.replace("a: 1\n", "a: 1\nc: true\n")),
        (yaml, metadata("a", Value::Null), &yaml.replace("a: 1\n", "")),
        ("+++\na = 1 # why\n+++\nText\n", metadata("a", json!(2)), "+++\na = 2 # why\n+++\nText\n"),
    ]);
}

#[test]
fn what_was_typed_beside_an_edit_stays() {
    let typed = "“Quoted” – a\u{a0}b — old  \nnext\n";
    let edit = json!({ "op": "replace_text", "find": "old", "with": "new" });
    let entities = "&#32;a *b&nbsp;* c\nold\n";
    check([
        (typed, edit.clone(), &typed.replace("old", "new")),
        (entities, edit, &entities.replace("old", "new")),
    ]);
}

#[test]
fn nodes_stand_in_for_markdown() {
    let nodes = json!([{ "type": "paragraph", "content": [{ "type": "text", "text": "1. *b*" }] }]);
    check([("a\n", json!({ "op": "append", "nodes": nodes }), "a\n\n1\\. \\*b\\*\n")]);
}

#[test]
fn a_refused_batch_names_its_edit() {
    let batch = json!([metadata("a", json!(1)), set(&[0], "level", json!(9))]);
    assert_says(&refusal("# A\n", batch), &["edit 2", "level"]);
}

#[test]
fn a_mark_can_cross_the_edge_of_another() {
    check([("a *b c*\n", format("a b", "strike", json!(true)), "~~a *b*~~ *c*\n")]);
}

#[test]
fn only_replacing_its_own_text_changes_a_links_address() {
    let links = "<https://a.org/x> or [https://a.org](https://a.org/x) now\n";
    let swap = |find, with| json!({ "op": "replace_text", "find": find, "with": with });
    check([
        (links, swap("now", "then"), &links.replace("now", "then")),
        (links, swap("/x", "/y"), &links.replacen("/x", "/y", 1)),
        (
            "<https://a.org/x>\n",
            format("x", "bold", json!(true)),
            "[https://a.org/**x**](https://a.org/x)\n",
        ),
    ]);
}

#[test]
fn a_list_in_front_matter_keeps_the_comments_of_its_items() {
    let yaml = "---\ntags:\n  # first\n  - 'a' # why\n  - b\nz: 1\n---\n";
    check([(yaml, metadata("tags", json!(["a", "b", "c"])), &yaml.replace("z:", "  - 'c'\nz:"))]);
}

#[test]
fn a_table_stays_a_grid() {
    let table = "a|b\n-|-\none two|2\n";
    let both = json!([
        { "op": "insert_row", "path": [0], "cells": ["3", "4"] },
        { "op": "delete_column", "path": [0], "column": 0 },
    ]);
    assert_says(&refusal(table, both), &["separate steps"]);
    assert_says(&refusal(table, json!({ "op": "split", "find": "two" })), &["`set_cell`"]);
}

#[test]
fn a_block_that_is_passed_over_keeps_its_bytes() {
    let down = |path: &[usize], to: &[usize]| json!({ "op": "move", "path": path, "to": to });
    check([
        ("a\nb\n\nc\n&copy;\n", down(&[0], &[2]), "c\n&copy;\n\na\nb\n"),
        ("- a\n- b\n  c\n", down(&[0, 0], &[0, 2]), "- b\n  c\n- a\n"),
    ]);
}

#[test]
fn formatting_keeps_line_breaks_and_titles() {
    check([
        (
            "> One from\n> the farm.\n",
            format("from the", "bold", json!(true)),
            "> One **from\n> the** farm.\n",
        ),
        ("[a](u \"T\")\n", format("a", "link", json!("v")), "[a](v \"T\")\n"),
    ]);
}

#[test]
fn words_that_are_only_quoted_keep_their_marks() {
    let edit = json!({ "op": "replace_text", "find": "v1 of the guide is old", "with": "v2 of the guide is new" });
    check([("v1 of [the guide](g.md) is old\n", edit, "v2 of [the guide](g.md) is new\n")]);
}

#[test]
fn footnotes_at_the_end_do_not_belong_to_the_last_section() {
    let text = "# A\n\nx[^1]\n\n# B\n\ntwo\n\n[^1]: n\n";
    let on_b = |op| json!({ "op": op, "section": "B", "markdown": "new" });
    check([
        (text, on_b("replace"), &text.replace("two", "new")),
        (text, on_b("append"), &text.replace("two", "two\n\nnew")),
        (text, json!({ "op": "delete", "section": "B" }), &text.replace("# B\n\ntwo\n\n", "")),
    ]);
}

#[test]
fn tables_and_bracketed_lists_in_front_matter_keep_their_comments() {
    let (yaml, toml) =
        ("---\nm:\n  z: '1' # c\n  a: 2\n---\n", "+++\nl = [\n  \"a\" # c\n]\n+++\n");
    check([
        (yaml, metadata("m", json!({ "z": "1", "a": 3 })), &yaml.replace('2', "3")),
        (toml, metadata("l", json!(["a", "b"])), &toml.replace(" # c", ", # c\n  \"b\",")),
    ]);
}

#[test]
fn front_matter_keeps_mixed_line_ends() {
    let mut live = Live::new("---\na: 1\r\nb: 2\n---\r\nText\n");
    live.edit(&metadata("b", json!(3))).unwrap();
    assert_eq!(live.saved().unwrap(), "---\na: 1\r\nb: 3\n---\r\nText\n");
}
