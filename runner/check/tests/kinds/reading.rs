//! Text is matched as a reader sees it.

use serde_json::{Value, json};

use super::check;

fn forbid(pattern: &str) -> Value {
    json!({ "kind": "matches", "pattern": pattern, "max": 0 })
}

#[test]
fn raw_html_shows_its_text() {
    check(
        forbid(r"\bTODO\b|Q & A"),
        &[
            ("<table><tr><td>a</td><td>TODO</td></tr></table>", &["1:26"]),
            (
                "> <div>\r\n>   &eacute;&#x20;TODO\r\n> TO<b>DO</b> Q\r\n>  &amp; A",
                &["2:19", "3:3", "3:15"],
            ),
            ("- <details>\n  <summary>1 < 2 TODO</summary>", &["2:18"]),
            ("é T<span>OD</span><!-- c -->O, TODO<sup>1</sup>", &["1:3", "1:32"]),
            ("<p title='a > TODO'><!-- TODO --><img alt=TODO>TO</p><p>DO", &[]),
            (
                "<script>\n'<p>TODO'\n</script>\n\n<style>TODO</style>\n\na <script>TODO</script>",
                &[],
            ),
            ("<pre>TODO</pre>\n\n<p><code>TODO</code></p>\n\na <code>TODO</code>", &[]),
            ("<!-- never closed\n\nTODO", &[]),
        ],
    );
    check(
        json!({ "kind": "matches", "pattern": "^b$", "max": 0, "code": true }),
        &[("<pre>a\nb\n</pre>", &["2:1"]), ("<p>a<br>\nb</p>", &["2:1"]), ("<p>a\nb</p>", &[])],
    );
    check(
        json!({ "kind": "word_count", "count": 3 }),
        &[("<ul><li>a</li><li>b<i>c</i>&nbsp;d</li></ul>", &[]), ("a<br>b<b>c</b> d", &[])],
    );
    check(
        json!({ "kind": "text_occurrences", "text": "a & b", "count": 0 }),
        &[("<p>\n  <b>a</b> &amp;\n  b", &["2:6"]), ("<p>a&nbsp;&amp; b</p>", &[])],
    );
    check(
        json!({ "kind": "marked", "text": "MUST", "mark": "bold" }),
        &[
            ("<p><strong>MUST</strong></p>\n\na <b>MUST</b>", &[]),
            ("<p><b>a</b> MUST</p>", &["1:13"]),
        ],
    );
}

#[test]
fn spellings_that_read_the_same_match() {
    check(
        forbid(r#"^Top Secret|\bcafé\b|don't "go"|\bfile\b|e-mail"#),
        &[
            (
                "Top\u{a0}Secret\n\n&nbsp;Top \t\u{2009}Secret\n\nTop\\\nSecret",
                &["1:1", "3:7", "5:1"],
            ),
            ("ééé cafe\u{301} and café", &["1:5 \"cafe\u{301}\" matches", "1:15"]),
            ("don’t “go”", &["1:1 \"don’t “go”\" matches"]),
            ("fi\u{ad}l\u{200b}e, ﬁle, ｆｉｌｅ, e\u{2011}mail", &["1:1", "1:9", "1:14", "1:20"]),
            ("pro\u{ad}file file\u{ad}s TopSecret Top `x` Secret", &[]),
        ],
    );
    check(forbid("cafe\u{301}"), &[("café", &["1:1"])]);
    check(forbid("cafe"), &[("cafe\u{301}", &[])]);
    check(forbid("한글"), &[("\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af}", &["1:1"])]);
    check(
        json!({ "kind": "matches", "pattern": "a b", "count": 2, "code": true }),
        &[("a b, a\u{a0}b", &[]), ("```\na b a\u{a0}b a  b a\nb\n```", &[])],
    );
}

#[test]
fn a_pattern_can_ask_for_one_spelling() {
    check(forbid(r"\. {2}"), &[("a.  b", &["1:2"]), ("a. b. <!-- c --> d\n\n<p>a.\n   b", &[])]);
    check(forbid("[“’]"), &[("“a’", &["1:1", "1:3"]), ("\"a'", &[])]);
    check(forbid("\"| :"), &[("“a”\u{a0}:", &[]), ("\"a :", &["1:1", "1:3"])]);
    check(forbid(r"\w\x27\w|\d\x20kg"), &[("it’s 5\u{a0}kg", &[]), ("it's 5 kg", &["1:2", "1:6"])]);
    check(forbid("\u{ad}|\u{a0}"), &[("a\u{ad}b\u{a0}c d", &["1:2", "1:4"])]);
    check(forbid(r"(?-u:\xa9)"), &[("é", &["1:1"])]);
}

#[test]
fn scripts_without_spaces_have_words() {
    check(
        forbid(r"\b(Java|JavaScript|机密|ภาษา|ตา)\b|東京 大阪"),
        &[
            ("这是JavaScript的机密文件", &["1:3 \"JavaScript\"", "1:14"]),
            ("机\n密", &["1:1"]),
            ("東京\u{3000}大阪", &["1:1"]),
            ("ฉันรักภาษาไทย", &["1:7"]),
            ("เขาตายแล้ว 用Javaé和xJava", &[]),
        ],
    );
    for (text, count) in [
        ("你好，世界。", 4),
        ("コーヒーか\u{3099}好き！", 7),
        ("用Rust 1.95写的“CLI”、TUI", 7),
        ("ฉันรักภาษาไทย", 4),
        ("안녕 하세요", 2),
        ("hy\u{ad}phen \u{200b} two\u{1680}three", 3),
    ] {
        check(json!({ "kind": "word_count", "count": count }), &[(text, &[])]);
    }
}

#[test]
fn headings_columns_boxes_and_targets_read_the_same_way() {
    let spelt = "What’s\u{a0}ne\u{ad}w";
    let cases = [
        (json!({ "kind": "sections", "headings": ["What's new"] }), "# TEXT"),
        (json!({ "kind": "sections", "headings": [{ "pattern": "^what's new$" }] }), "# TEXT"),
        (json!({ "kind": "not_empty", "section": "What's new" }), "# TEXT\na"),
        (json!({ "kind": "not_empty", "section": spelt }), "# What's new\na"),
        (json!({ "kind": "table", "columns": ["What's new"] }), "a|TEXT\n-|-"),
        (json!({ "kind": "checklist", "pattern": "What's new" }), "- [x] TEXT"),
        (json!({ "kind": "marked", "text": "What's new", "mark": "bold" }), "**TEXT**"),
        (
            json!({ "kind": "not_empty", "node": { "type": "paragraph", "containing": "'s new" } }),
            "TEXT",
        ),
        (
            json!({ "kind": "not_empty", "node": { "type": "paragraph", "containing": "'s new" } }),
            "TEXT\n\nWhat's new",
        ),
        (json!({ "kind": "not_empty", "unless": { "a": "What's new" } }), "---\na: TEXT\n---"),
    ];
    for (requirement, document) in cases {
        check(requirement, &[(&document.replace("TEXT", spelt), &[])]);
    }
    check(
        json!({ "kind": "heading_order", "pattern": "^It's (.+)", "by": "date" }),
        &[(
            "# It’s 2027\u{2011}02\u{2011}01\n# It's 2027-01-01",
            &["2:1 \"2027-01-01\" is out of"],
        )],
    );
    check(json!({ "kind": "not_empty" }), &[("\u{200b}", &["is empty"])]);
}

#[test]
fn the_exact_kinds_stay_exact() {
    check(
        json!({ "kind": "text_occurrences", "text": "it's so", "min": 1 }),
        &[("it’s so", &["with other spaces or quotes"]), ("it's  so", &["occurs 0 times"])],
    );
    check(json!({ "kind": "exact_text", "path": [0], "text": "a b" }), &[("a\u{a0}b", &["found"])]);
}
