//! The stretch of the file that a finding covers.

use docmuster_check::{Finding, SourceRange};
use docmuster_document::model::Position;
use serde_json::{Value, json};

use super::{compile, document, findings};

fn byte_at(source: &str, position: Position) -> usize {
    let lines_before = source.split_inclusive('\n').take(position.line - 1);
    let line_start: usize = lines_before.map(str::len).sum();
    let before = source[line_start..].chars().take(position.column - 1);
    line_start + before.map(char::len_utf8).sum::<usize>()
}

/// Each case is a document, and the source that each finding covers: nothing if it has no end.
/// All are tried with both kinds of line end, and with a byte-order mark.
#[track_caller]
fn covers(requirement: Value, cases: &[(&str, &[&str])]) {
    let brief = compile(requirement).unwrap();
    for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        for (source, expected) in cases {
            let source = source.replace('\n', line_end);
            let covered = |finding: &Finding| {
                let SourceRange { start, end } = finding.range.unwrap();
                let bytes = byte_at(&source, start)..byte_at(&source, end.unwrap_or(start));
                source[bytes].replace(line_end, "\n")
            };
            let found = findings(&brief, &document(&format!("{mark}{source}")));
            assert_eq!(found.iter().map(covered).collect::<Vec<_>>(), *expected, "{source:?}");
        }
    }
}

#[test]
fn a_match_is_covered_as_it_is_spelt() {
    covers(
        json!({ "kind": "matches", "pattern": "go o.", "max": 0, "code": true }),
        &[
            ("é🙂 go on, go oé!", &["go on", "go oé"]),
            ("> a g**o**\n> on b", &["g**o**\n> on"]),
            ("go o&amp; go o\\* b", &["go o&amp;", "go o\\*"]),
            ("a go <b>on</b> b", &["go <b>on"]),
            ("> <p>\n> a go o&amp; b</p>", &["go o&amp;"]),
            ("```\na go on\n```", &["go on"]),
            ("a|b\n-|-\nc|go on", &["go on"]),
        ],
    );
    covers(
        json!({ "kind": "text_occurrences", "text": "a b", "max": 1 }),
        &[("a b, a *b* c", &["a *b"])],
    );
    covers(json!({ "kind": "marked", "text": "ab", "mark": "code" }), &[("`ab` ab c", &["ab"])]);
}

#[test]
fn a_link_is_covered_from_its_first_bracket_to_its_last() {
    covers(
        json!({ "kind": "links", "deny": ["example"] }),
        &[
            ("(see [a](#x)) b", &["[a](#x)"]),
            ("# [a](#x) #", &["[a](#x)"]),
            ("*[**a** `b`](#x \"c)\")*", &["[**a** `b`](#x \"c)\")"]),
            ("[a](#x)[b](#y)*c*", &["[a](#x)", "[b](#y)"]),
            ("> [a\n> b](#x)\n> c", &["[a\n> b](#x)"]),
            ("[a][r] [r][] [r]\n\n[r]: #x", &["[a][r]", "[r][]", "[r]"]),
            ("[![a](#x)](#y) b", &["[![a](#x)](#y)", "![a](#x)"]),
            ("a <https://example.org> b", &["<https://example.org>"]),
            ("At https://example.org/a.", &["https://example.org/a"]),
            ("a <a href=\"#x\">b</a>\n\n<p>\n<img src='#y'>", &["#x", "#y"]),
            ("[a][b], [c][] and d[^e].", &["[a][b]", "[c][]", "[^e]"]),
        ],
    );
}

#[test]
fn a_block_is_covered_without_its_line_end() {
    covers(
        json!({ "kind": "heading_order" }),
        &[("# b\n\n# a #\n\ntext", &["# a #"]), ("# b\n\na\n===\n\ntext", &["a\n==="])],
    );
    covers(json!({ "kind": "not_empty", "section": "S" }), &[("## S\n\n## T\n\nb", &["## S"])]);
    covers(
        json!({ "kind": "node_count", "type": "image", "max": 0 }),
        &[("a ![b](c) d", &["![b](c)"])],
    );
}

#[test]
fn a_metadata_value_or_key_is_covered() {
    let schema =
        json!({ "properties": { "n": { "type": "integer" } }, "additionalProperties": false });
    covers(
        json!({ "kind": "metadata", "schema": schema }),
        &[
            ("---\nn: é b # c\nmore: 1\n---\n", &["é b", "more"]),
            ("---\nn: \"a\" # b\n---\n", &["\"a\""]),
            ("+++\nn = 'a' # b\n+++\n", &["'a'"]),
            ("---\nn:\n  - a\n---\n", &[""]),
        ],
    );
    covers(
        json!({ "kind": "references", "key": "see", "split": "," }),
        &[("---\nsee: no-a.md, no-b.md\n---\n", &["no-a.md", "no-b.md"])],
    );
}

#[test]
fn a_report_shows_only_the_start() {
    let brief = compile(json!({ "kind": "links" })).unwrap();
    let found = findings(&brief, &document("a [b]()")).remove(0);
    let reported = serde_json::to_string(&found).unwrap();
    assert_eq!(
        reported,
        r#"{"message":"the link has an empty address","path":[0],"line":1,"column":3,"expected":null,"actual":""}"#
    );
    let read: Finding = serde_json::from_str(&reported).unwrap();
    let start = Position { line: 1, column: 3 };
    assert_eq!(read.range, Some(SourceRange { start, end: None }));
}
