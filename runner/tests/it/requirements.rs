//! Each kind of requirement, on documents that pass and fail it.

use docmuster::brief::Brief;
use docmuster::input::{Problems, Reader, Syntax};
use docmuster::model::Schema;
use serde_json::{Value, json};

use crate::support::live::document;

fn compile(mut requirement: Value) -> Result<Brief, Problems> {
    requirement["id"] = "r".into();
    let reader =
        Reader::new("brief", &json!({ "requirements": [requirement] }).to_string(), Syntax::Json)?;
    reader.finish(reader.root("brief").table(|table| Brief::read(table, Schema::markdown())))
}

/// Each case is a document and its findings, as "LINE:COLUMN message" or a part of that.
#[track_caller]
pub fn check(requirement: Value, cases: &[(&str, &[&str])]) {
    let brief = compile(requirement).unwrap();
    for (source, expected) in cases {
        let verification = brief.verify(&document(source));
        let found: Vec<String> = (verification.requirements[0].findings.iter())
            .map(|finding| {
                format!(
                    "{}:{} {}",
                    finding.line.unwrap_or(0),
                    finding.column.unwrap_or(0),
                    finding.message
                )
            })
            .collect();
        let agrees = found.len() == expected.len()
            && found.iter().zip(*expected).all(|(found, part)| found.contains(part));
        assert!(agrees, "{source:?} gave {found:#?}");
    }
}

#[test]
fn text_occurrences() {
    check(
        json!({ "kind": "text_occurrences", "text": "go on", "count": 1 }),
        &[
            ("g**o** [on](x)", &[]),
            ("go\non", &[]),
            ("```\ngo on\n```", &[]),
            ("go\n\non", &["occurs 0 times"]),
            ("go ![](x)on <!-- go on --> [a](<go on>) Go on", &["occurs 0 times"]),
            ("---\na: go on\n---\n", &["occurs 0 times"]),
            (
                "\u{feff}go on\r\n> é &amp; *go* on",
                &["2:12 \"go on\" occurs 2 times in the document, expected 1"],
            ),
        ],
    );
    check(
        json!({ "kind": "text_occurrences", "text": "aa", "min": 2, "max": 2 }),
        &[("aaaaa", &[])],
    );
}

#[test]
fn exact_text() {
    check(
        json!({ "kind": "exact_text", "path": [0], "text": "a b" }),
        &[
            ("# *a* b", &[]),
            ("a  b", &["found \"a  b\""]),
            ("a b![](x)", &["inline `image`"]),
            ("> a b", &["not one text block"]),
            ("", &["no block at path [0]"]),
        ],
    );
    check(
        json!({ "kind": "exact_text", "section": "S", "text": "a" }),
        &[("# S\na", &[]), ("# S\na\n\nb", &["not one text block"])],
    );
}

#[test]
fn node_and_child_types() {
    check(
        json!({ "kind": "node_type", "path": [0, 1, 0], "type": "tableCell" }),
        &[
            ("a|b\n-|-\nc|d", &[]),
            ("- a\n- b", &["2:3 expected `tableCell` at [0, 1, 0], found `paragraph`"]),
        ],
    );
    check(
        json!({ "kind": "child_types", "types": ["heading", "htmlBlock"] }),
        &[
            ("+++\n+++\n# a\n[r]: /u\n\n<hr>", &[]),
            ("# a", &["`htmlBlock` is missing"]),
            ("# a\n<hr>\n\nb", &["4:1 expected no more blocks"]),
        ],
    );
}

#[test]
fn not_empty() {
    check(
        json!({ "kind": "not_empty", "section": "S" }),
        &[
            ("# S\n```\nx\n```", &[]),
            ("# S\n![](x)", &[]),
            ("# S\na|b\n-|-", &[]),
            ("# S\n## Sub\nx", &[]),
            ("# S\n<!-- a --> b", &[]),
            (
                "# S\n<!-- a -->\n<!--\nb\n-->\n## Sub\n[r]: /u\n\n-\n\n&nbsp;\n# T\nx",
                &["1:1 the section \"S\" is empty"],
            ),
        ],
    );
}

#[test]
fn sections_are_found_as_people_type_them() {
    check(
        json!({ "kind": "not_empty", "section": "Café  Straße" }),
        &[
            ("## **CAFE\u{301}** [strasse](x) ##\nx", &[]),
            ("Café\nStraße <a id=x></a>\n---\nx", &[]),
            ("> # Café Straße\n> x", &["there is no section"]),
            (
                "x\n# Cafe Straße\nx",
                &[
                    "2:1 there is no section \"Café Straße\"; the nearest heading is \"Cafe Straße\"",
                ],
            ),
            ("# Café Straße\n## café straße", &["2:1 there are 2 sections"]),
        ],
    );
}

#[test]
fn sections_give_one_finding_for_each_fault() {
    let headings = json!(["Intro", { "title": ["Use", "Usage"] }, { "title": "Notes", "optional": true }, "Licence"]);
    check(
        json!({ "kind": "sections", "level": 2, "headings": headings }),
        &[
            ("# T\n## Intro\n## Other\n## usage\n### Intro\n## Licence", &[]),
            ("## Intro\n## Licence", &["2:1 the heading \"Use\" or \"Usage\" is missing"]),
            (
                "## Licence\n## Intro\n## Use",
                &["1:1 the heading \"Licence\" is out of place: it belongs after \"Use\""],
            ),
            (
                "## Intro\n## Use\n## Licence\n## Notes",
                &["4:1 the heading \"Notes\" is out of place"],
            ),
            (
                "## Intro\n## Use\n## Usage\n## Licence",
                &["3:1 the heading \"Usage\" is there more than once"],
            ),
            ("## Intro\n## Use\n## Lisence", &["3:1 Lisence: did you mean Licence?"]),
            (
                "# Intro\n## Use\n## Licence",
                &["1:1 the heading \"Intro\" has level 1, expected level 2"],
            ),
        ],
    );
    check(
        json!({ "kind": "sections", "headings": ["A", "Beta"], "extra": false, "ordered": false }),
        &[
            ("# Beta\n## A", &[]),
            (
                "# A\n# Other\n# Betta",
                &["did you mean Beta?", "2:1 the heading \"Other\" is not one of those allowed"],
            ),
        ],
    );
}

#[test]
fn a_pattern_does_not_swallow_a_required_heading() {
    let headings =
        json!(["Intro", { "pattern": ".*", "optional": true, "repeat": true }, "Licence"]);
    check(
        json!({ "kind": "sections", "headings": headings, "extra": false }),
        &[
            ("# Intro\n# Use", &["\"Licence\" is missing"]),
            ("# Intro\n# Use\n# More\n# Licence", &[]),
            ("# Intro\n# Licence", &[]),
        ],
    );
    let overlapping = json!([{ "pattern": "." }, { "pattern": "^step" }]);
    check(
        json!({ "kind": "sections", "headings": overlapping, "ordered": false }),
        &[("# Step 1\n# Other", &[])],
    );
}

#[test]
fn what_the_schema_can_never_allow_is_a_mistake() {
    let cases = [
        (
            json!({ "kind": "node_type", "path": [0], "type": "listItem" }),
            "can never be a `listItem`",
        ),
        (json!({ "kind": "node_type", "path": [0], "type": "image" }), "inline content"),
        (json!({ "kind": "node_type", "section": "A", "type": "paragraph" }), "can never be"),
        (json!({ "kind": "child_types", "types": ["tableCell"] }), "can never be `tableCell`"),
        (
            json!({ "kind": "child_types", "path": [0], "types": ["listItem", "paragraph"] }),
            "can never be",
        ),
        (
            json!({ "kind": "child_types", "node": { "type": "table" }, "types": [] }),
            "can never be",
        ),
        (json!({ "kind": "text_occurrences", "text": "a" }), "no bound"),
        (json!({ "kind": "text_occurrences", "text": "a", "min": 2, "max": 1 }), "above `max`"),
        (json!({ "kind": "text_occurrences", "text": "", "count": 1 }), "`text` is empty"),
    ];
    for (requirement, expected) in cases {
        let said = compile(requirement).err().unwrap().to_string();
        assert!(said.contains(expected), "{said}");
    }
}
