//! The bytes that edits leave in a file.

mod front_matter;
mod untouched;

use serde_json::{Value, json};

use crate::support::live::{Live, check, refusal};
use crate::support::random::AWKWARD;

fn swap(find: &str, with: &str) -> Value {
    json!({ "op": "replace_text", "find": find, "with": with })
}

fn at(op: &str, path: &[usize], markdown: &str) -> Value {
    json!({ "op": op, "path": path, "markdown": markdown })
}

fn delete(path: &[usize]) -> Value {
    json!({ "op": "delete", "path": path })
}

#[test]
fn replacing_text_keeps_all_other_bytes() {
    let sources = [
        "one two\nthree old\nfive\n",
        "\\# a &copy; old \\*b\\*\n",
        "“curly” – old\u{a0}x  \nnext\n",
        "[old][r]\n\n[r]: /u 't'\n",
        "| a | b |\n|---|--:|\n| `x \\| y` | old |\n",
        "a|b\n-|-\n`old \\| y`|z\n",
        "A[^n]\n\n[^n]: An old note.\n",
        "~~~ sh\n\told\n~~~\n",
        "> 1. a\n>\n>        old\n>        code\n",
        ">lazy\nold line\n",
        "\u{feff}---\na: 1\n---\nAn old\n======",
        "##  __old__  ##\n",
        "-\t[x] `old`\n",
        "> `a\n> old` b\n",
        ">\t\told\n",
        "a|b|c\n-|-|-\n|old\nx|y\n",
    ];
    for source in sources {
        check([(source, swap("old", "new"), &source.replace("old", "new"))]);
    }
}

#[test]
fn replacing_text_minds_marks_and_edges() {
    check([
        (
            "x, x, x\n",
            json!({ "op": "replace_text", "find": "x", "with": "y", "occurrence": 2 }),
            "x, y, x\n",
        ),
        ("a **b** c d\n", swap("b c", "x"), "a **x** d\n"),
        ("a **b** c d\n", swap("a b c", "x"), "x d\n"),
        ("a **b** c\n", swap("b ", ""), "a c\n"),
        ("**very old** plan\n", swap("old", ""), "**very**  plan\n"),
        ("old plan\n", swap("old", ""), "plan\n"),
        ("a old\nb\n", swap("old ", ""), "a\nb\n"),
        ("a\n\nold\n\nb\n", swap("old", ""), "a\n\nb\n"),
        ("see [old]\n\n[old]: /u\n", swap("old", "new"), "see [new][old]\n\n[old]: /u\n"),
        ("a|b\n-|-\nold|z\n", swap("old", "p|q"), "a|b\n-|-\np\\|q|z\n"),
        ("old\n", swap("old", "1. *a* <b>"), "1\\. \\*a\\* \\<b>\n"),
        ("old\n", swap("old", "snake_case [1] 2 * 3"), "snake_case [1] 2 * 3\n"),
        ("<https://old.x>\n", swap("old", "new"), "<https://new.x>\n"),
        ("a `old`\n", swap("old", "x`y"), "a ``x`y``\n"),
        ("```\nold\n```\n", swap("old", "a\n```"), "````\na\n```\n````\n"),
    ]);
}

#[test]
fn plain_text_stays_text_wherever_it_goes() {
    let sources = [
        "old\n",
        "a old b\n",
        "# old\n",
        "- a\n  old\n",
        "> **old** b\n",
        "a[old](x)b\n",
        "a|b\n-|-\nold|c\n",
    ];
    for source in sources {
        for with in AWKWARD {
            let mut live = Live::new(&format!("{source}\n[r]: /u\n\n[^n]: Note.\n"));
            live.edit(&swap("old", with))
                .unwrap_or_else(|error| panic!("{source:?} with {with:?}: {error}"));
            let mut text = String::new();
            let saved = crate::support::live::document(&live.saved().unwrap());
            saved.tree().walk(&mut Vec::new(), &mut |_, node| {
                text.extend(node.inline().map(|inline| inline.text()))
            });
            assert!(text.contains(with.trim()), "{source:?} with {with:?} reads {text:?}");
        }
    }
}

#[test]
fn new_blocks_follow_the_files_style() {
    check([
        ("* a\n* b\n", at("append", &[0], "- c"), "* a\n* b\n* c\n"),
        ("- a\n\n- b\n", at("append", &[0], "- c"), "- a\n\n- b\n\n- c\n"),
        ("1) a\n2) b\n", at("append", &[0], "1. c"), "1) a\n2) b\n3) c\n"),
        ("1. a\n1. b\n", at("append", &[0], "- c"), "1. a\n1. b\n1. c\n"),
        ("- a\n  - b\n", at("append", &[0, 0, 1], "- [x] c"), "- a\n  - b\n  - [x] c\n"),
        ("- a\n- b\n", at("append", &[0, 0], "- c"), "- a\n  - c\n- b\n"),
        ("> a\n", at("append", &[0], "b"), "> a\n>\n> b\n"),
        ("> a\n", at("insert", &[0, 0], "b"), "> b\n>\n> a\n"),
        ("-\n- b\n", at("append", &[0, 0], "a"), "- a\n- b\n"),
        ("x[^n]\n\n[^n]: a\n", at("append", &[1], "b"), "x[^n]\n\n[^n]: a\n\n    b\n"),
        ("_a_ __b__\n", at("append", &[], "*c* **d**"), "_a_ __b__\n\n_c_ __d__\n"),
        ("a\n", at("append", &[], "+ _c_ __d__"), "a\n\n- *c* **d**\n"),
        ("a\n", at("append", &[], "> [!NOTE]\n> {{ a_b }}"), "a\n\n> [!NOTE]\n> {{ a_b }}\n"),
        (
            "- a\n",
            at("append", &[0, 0], ":::note\nFrom \\$5, &lt;b>\n:::"),
            "- a\n\n  :::note\n  From \\$5, &lt;b>\n  :::\n",
        ),
        ("a\n", at("append", &[], "$$\na_{1} + b}_2 \\\\\n$$"), "a\n\n$$\na_{1} + b}_2 \\\\\n$$\n"),
        ("> a b\n", at("replace", &[0], "> [!TIP]\n> a b"), "> [!TIP]\n> a b\n"),
        (
            "a\n\n[r]: /u\n",
            at("append", &[], "[b][r] <https://c.example>"),
            "a\n\n[b][r] <https://c.example>\n\n[r]: /u\n",
        ),
        ("a\n", at("append", &[], "x|y\n-:|-\n1|2"), "a\n\n| x | y |\n| --: | --- |\n| 1 | 2 |\n"),
        (
            "| a | b |\n|-|-|\n|   | c |\n",
            at("replace", &[0, 1, 0], "x"),
            "| a | b |\n|-|-|\n| x | c |\n",
        ),
    ]);
}

#[test]
fn the_edges_of_a_file_stay_as_they_are() {
    check([
        ("", at("append", &[], "a"), "a\n"),
        ("a", at("append", &[], "b"), "a\n\nb"),
        ("---\na: 1\n---", at("append", &[], "b"), "---\na: 1\n---\nb\n"),
        ("---\na: 1\n---\n\nb\n", at("insert", &[0], "c"), "---\na: 1\n---\n\nc\n\nb\n"),
        ("[r]: /u\n", at("append", &[], "b"), "[r]: /u\n\nb\n"),
        ("a\n", at("insert", &[1], "b"), "a\n\nb\n"),
        ("a\n", delete(&[0]), ""),
        ("a\n\n---\n\nb\n\n---\n", delete(&[0]), "\n---\n\nb\n\n---\n"),
        ("---\na: 1\n---\nx\n", at("replace", &[], "y"), "y\n"),
        (
            "---\na: 1\n---\n__x__\n",
            at("replace", &[], "---\na: 2\n---\n[x]\n\n[x]: /u"),
            "---\na: 2\n---\n[x]\n\n[x]: /u\n",
        ),
    ]);
}

#[test]
fn blocks_that_meet_are_kept_apart() {
    check([
        ("- a\n\nx\n\n- b\n", delete(&[1]), "- a\n\n* b\n"),
        ("- a\n", at("append", &[], "- b"), "- a\n\n* b\n"),
        ("```\ncode\n", at("append", &[], "After."), "```\ncode\n```\n\nAfter.\n"),
        ("- a\n\nx\n\n    code\n", delete(&[1]), "- a\n\n```\ncode\n```\n"),
        ("a\n# H\nb\n", delete(&[1]), "a\n\nb\n"),
        ("a\n\n[r]: /u\n\n[b][r]\n", delete(&[0]), "[r]: /u\n\n[b][r]\n"),
        ("1. a\n2. b\n", delete(&[0, 0]), "1. b\n"),
        ("- *a*\n- _a_\n", delete(&[0, 0]), "- _a_\n"),
        ("a|b\n-|-\n1|2\n3|4\n", delete(&[0, 1]), "a|b\n-|-\n3|4\n"),
    ]);
}

#[test]
fn sections_and_nodes_aim_edits() {
    let source = "# R\n\n## Risks\n\nNone.\n\n## Costs\n\nLow.\n";
    check([
        (
            source,
            json!({ "op": "append", "section": "risks", "markdown": "More." }),
            &source.replace("None.", "None.\n\nMore."),
        ),
        (
            source,
            json!({ "op": "replace", "section": ["R", "Risks"], "markdown": "- Two" }),
            &source.replace("None.", "- Two"),
        ),
        (
            source,
            json!({ "op": "delete", "section": { "pattern": "^ri" } }),
            "# R\n\n## Costs\n\nLow.\n",
        ),
        (
            source,
            json!({ "op": "insert", "section": "Costs", "path": [0], "markdown": "X" }),
            &source.replace("Low.", "X\n\nLow."),
        ),
        (
            "- a\n  - b\n  - c\n",
            json!({ "op": "delete", "node": { "type": "listItem", "containing": "b" } }),
            "- a\n  - c\n",
        ),
    ]);
}

#[test]
fn a_batch_means_the_document_as_it_was_read() {
    check([
        (
            "A\n\nB\n\nC\n\nD\n",
            json!([delete(&[0]), at("insert", &[2], "X"), at("replace", &[3], "Y")]),
            "B\n\nX\n\nC\n\nY\n",
        ),
        (
            "# A\n\n# B\n",
            json!([at("insert", &[1], "# New"), { "op": "append", "section": "A", "markdown": "a" }]),
            "# A\n\na\n\n# New\n\n# B\n",
        ),
        (
            "a\n",
            json!([at("replace", &[0], "a[^1]"), at("append", &[], "[^1]: b")]),
            "a[^1]\n\n[^1]: b\n",
        ),
        (
            "A\n",
            json!([at("append", &[], "1"), at("append", &[], "2"), swap("A", "B")]),
            "B\n\n1\n\n2\n",
        ),
        (
            "one two\nthree\n",
            json!([swap("three", "one"), swap("one", "three")]),
            "three two\none\n",
        ),
    ]);
}

#[test]
fn a_refusal_names_the_edit_and_the_way_out() {
    let cases = [
        (
            "a\n",
            json!([at("append", &[], "b"), swap("z", "y")]),
            "edit 2: \"z\" does not occur in the document",
        ),
        (
            "a a\n",
            swap("a", "b"),
            "occurs 2 times in the document; give an `occurrence` from 1 to 2",
        ),
        ("a\n", delete(&[3]), "no block at path [3]: the document has 1 block"),
        ("a\n", at("append", &[0], "b"), "use `insert`"),
        ("a\n", at("append", &[], " "), "holds no block"),
        ("a\n", json!({ "op": "delete" }), "has no target"),
        ("- a\n", at("append", &[0], "b"), "write the new items as a list"),
        ("- a\n", delete(&[0, 0]), "delete the block that holds it"),
        (
            "> a\n",
            json!([swap("a", "b"), delete(&[0])]),
            "edit 2: it changes the same part as edit 1",
        ),
        (
            "# Risks\n",
            json!({ "op": "delete", "section": "Riks" }),
            "the nearest heading is \"Risks\"",
        ),
        (
            "a\n",
            json!({ "op": "delete", "node": { "type": "paragrap" } }),
            "did you mean `paragraph`?",
        ),
        ("a[^n]\n\nb\n\nc\n\n[^n]: x\n", delete(&[3]), "`[^n]` would lose its definition"),
        ("a[^n]\n\n[^n]: x\n", at("append", &[], "[^N]: y"), "would be defined twice"),
        ("[r]: /u\n", at("append", &[], "a\n\n[r]: /other"), "`[r]` is defined already"),
        ("a\n", at("append", &[], "a|b\n-|-\n`x|y`|z"), "more cells than the header"),
        ("<!-- open\n", at("append", &[], "b"), "would read back differently"),
    ];
    for (source, edit, expected) in cases {
        let said = refusal(source, edit);
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn link_definitions_are_kept_and_added() {
    let log = "* fix\n\n[b]: /b\n[a]: /a\n";
    check([
        (log, delete(&[0]), "[b]: /b\n[a]: /a\n"),
        (log, swap("fix", "new"), &log.replace("fix", "new")),
        (log, at("append", &[0], "- [b]"), "* fix\n* [b]\n\n[b]: /b\n[a]: /a\n"),
        (
            log,
            at("insert", &[0], "## [c]\n\n[c]: /c 'C'\n[a]: /a"),
            &format!("## [c]\n\n{log}[c]: /c 'C'\n"),
        ),
        ("a\n", at("append", &[], "[//]: # (note)"), "a\n\n[//]: # (note)\n"),
        ("- a\n\n  [r]: /u\n\n[r]\n", at("append", &[0], "- b"), "- a\n\n  [r]: /u\n- b\n\n[r]\n"),
        ("> - a\n>\n> [r]: /u\n", delete(&[0, 0]), "> [r]: /u\n"),
        ("[^n]: a\n\n[r]: /u\n", delete(&[0]), "[r]: /u\n"),
    ]);
}
