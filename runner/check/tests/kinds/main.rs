//! Each kind of requirement, on documents that pass and fail it.

mod keywords;
mod links;
mod ranges;
mod reading;

use docmuster_check::{Brief, Finding, Known, Library, Surroundings};
use docmuster_document::format::{Document, FileType};
use docmuster_document::input::{Problems, Reader, Syntax};
use docmuster_document::model::Schema;
use serde_json::{Value, json};

fn document(text: &str) -> Document {
    Document::parse(text.to_owned(), FileType::Markdown, &Default::default()).unwrap()
}

fn compile(mut requirement: Value) -> Result<Brief, Problems> {
    requirement["id"] = "r".into();
    let reader =
        Reader::new("brief", &json!({ "requirements": [requirement] }).to_string(), Syntax::Json)?;
    reader.finish(
        reader.root("brief").table(|table| Brief::read(table, Schema::markdown(), "/".as_ref())),
    )
}

fn findings(brief: &Brief, document: &Document) -> Vec<Finding> {
    let surroundings = Surroundings {
        name: "doc",
        file: None,
        folder: "/".as_ref(),
        library: &Library::default(),
        known: Known::These(&[]),
        before: None,
    };
    brief.verify(document, surroundings).requirements.remove(0).findings
}

/// Each case is a document and its findings, as "LINE:COLUMN message" or a part of that.
#[track_caller]
pub fn check(requirement: Value, cases: &[(&str, &[&str])]) {
    let brief = compile(requirement).unwrap();
    for (source, expected) in cases {
        let found: Vec<String> = (findings(&brief, &document(source)).iter())
            .map(|finding| {
                let (line, column) = finding.start().map_or((0, 0), |it| (it.line, it.column));
                format!("{line}:{column} {}", finding.message)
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
        &[("a|b\n-|-\nc|d", &[]), ("- a\n- b", &["2:3 expected `tableCell`, found `paragraph`"])],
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
            ("```\na\n``` \t\n# S\nx", &[]),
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
                &["2:1 the heading \"Other\" is not one of those allowed", "did you mean Beta?"],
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
        (json!({ "kind": "word_count", "min": 0 }), "no bound"),
        (json!({ "kind": "not_empty", "section": null }), "`section` has no value"),
        (json!({ "kind": "node_count", "type": "imag", "min": 1 }), "unknown node type"),
        (json!({ "kind": "marked", "text": "a", "mark": "strong" }), "unknown mark"),
        (
            json!({ "kind": "attribute_equals", "node": { "type": "heading" }, "attribute": "start", "value": 1 }),
            "no attribute `start`",
        ),
        (json!({ "kind": "metadata", "schema": { "requried": ["a"] } }), "keyword `requried`"),
        (json!({ "kind": "metadata", "schema": { "type": "text" } }), "invalid JSON Schema"),
        (json!({ "kind": "metadata", "schema": { "format": "dat" } }), "invalid JSON Schema"),
        (
            json!({ "kind": "metadata", "schema": { "$ref": "elsewhere.json" } }),
            "invalid JSON Schema",
        ),
        (json!({ "kind": "unique", "key": "a", "section": "A" }), "unknown key `section`"),
        (json!({ "kind": "file_name", "template": "{a.md" }), "malformed placeholder"),
        (json!({ "kind": "references", "key": "a", "template": "{a}.md" }), "needs `{value}`"),
        (json!({ "kind": "text_occurrences", "text": "a", "min": 2, "max": 1 }), "above `max`"),
        (json!({ "kind": "text_occurrences", "text": "", "count": 1 }), "`text` is empty"),
    ];
    for (requirement, expected) in cases {
        let said = compile(requirement).err().unwrap().to_string();
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn matches() {
    check(
        json!({ "kind": "matches", "pattern": r"\bTODO\b|^Note$", "max": 0 }),
        &[
            ("`TODO` <!-- TODO --> ![TODO](x) TODOS\n\n    TODO", &[]),
            ("`a`Note", &[]),
            ("a\n> é TO**DO** and `x` TODO", &["2:5 \"TODO\" matches", "2:22"]),
        ],
    );
    check(
        json!({ "kind": "matches", "pattern": "^b", "max": 1, "code": true }),
        &[("> ```\r\n> b\r\n> b\r\n", &["3:3"])],
    );
    check(
        json!({ "kind": "matches", "pattern": r"v\d" }),
        &[("v1", &[]), ("`v1`", &["matches 0 times in the document, expected at least 1"])],
    );
    check(
        json!({ "kind": "matches", "pattern": r"[^\x01-\x7f]", "max": 0 }),
        &[("![](x) `é`", &[])],
    );
}

#[test]
fn counts() {
    check(
        json!({ "kind": "word_count", "count": 3 }),
        &[
            ("# One\n\nt*w*o\nthree", &[]),
            ("é![alt text](x)two\u{a0}`three` <!-- no -->", &[]),
            ("---\na: b\n---\nOne two", &["has 2 words, expected 3"]),
        ],
    );
    check(
        json!({ "kind": "node_count", "type": "image", "max": 1 }),
        &[("![](a)", &[]), ("- ![](a) ![](b)", &["1:10"])],
    );
    check(
        json!({ "kind": "node_count", "type": "blockquote", "path": [0], "max": 0 }),
        &[("> a", &[]), ("> > a", &["1:3"])],
    );
}

#[test]
fn attributes_and_marks() {
    check(
        json!({ "kind": "attribute_equals", "path": [0], "attribute": "language", "value": "sh" }),
        &[("```sh x\n```", &[]), ("```\n```", &["has `language` null, expected \"sh\""])],
    );
    check(
        json!({ "kind": "marked", "text": "MÜST", "mark": "bold" }),
        &[
            ("__MÜST__ ***MÜST***", &[]),
            ("**MÜ**ST and MÜST", &["1:3", "1:14"]),
            ("**MU\u{308}ST**", &[]),
            ("**MUST**", &["does not occur in the document"]),
        ],
    );
}

#[test]
fn checklists_and_tables() {
    check(
        json!({ "kind": "checklist", "pattern": r"^\(R\)" }),
        &[
            ("- [X] (R) a\n- [ ] b", &[]),
            ("- [x] (R) a\n\n  1. [ ] (R) b", &["3:3 the box \"(R) b\" is not ticked"]),
            ("- (R) a", &["has no check box matching"]),
        ],
    );
    check(
        json!({ "kind": "table", "columns": ["Risk", "Owner"], "min_rows": 1 }),
        &[
            ("a|b\n-|-\n\n**risk**|Due|Owner\n-|-|-\n1|2|3", &[]),
            (
                "a|b\n-|-\n\nRisk|Onwer\n-|-\n1|2",
                &["4:1 the table has no column \"Owner\"; the nearest is \"Onwer\""],
            ),
            ("Owner|Risk\n-|-", &["not in the order", "0 rows"]),
            ("Risk, Owner", &["has no table"]),
        ],
    );
}

#[test]
fn heading_order() {
    check(
        json!({ "kind": "heading_order", "pattern": r"^\[?(v?\d[^\] ]*)", "by": "version", "descending": true }),
        &[
            (
                "# Log\n## Unreleased\n## [1.10.0] - x\n## v1.9\n## 1.9.0-rc.10\n## 1.9.0-rc.9+b\n## 1.9.0-alpha",
                &[],
            ),
            (
                "## 1.0.0-rc.1\n## 1.0.0",
                &["2:1 \"1.0.0\" is out of descending order: it belongs before \"1.0.0-rc.1\""],
            ),
            ("## 1.x", &["is not a version"]),
        ],
    );
    check(
        json!({ "kind": "heading_order", "by": "date" }),
        &[("# 1968-02-29\n# 2026-01-01", &[]), ("# 2026-02-29", &["is not a date"])],
    );
    check(
        json!({ "kind": "heading_order", "level": 2 }),
        &[("# Z\n## apple\n## Berry", &[]), ("## Éclair\n## Zebra", &[]), ("## b\n## A", &["2:1"])],
    );
}

#[test]
fn metadata() {
    let schema = json!({
        "required": ["title"],
        "additionalProperties": false,
        "properties": { "title": { "type": "string" }, "status": { "enum": ["Draft", "no"] }, "on": { "type": "array", "items": { "format": "date" } } },
    });
    check(
        json!({ "kind": "metadata", "schema": schema, "key_order": true }),
        &[
            ("\u{feff}---\r\ntitle: 2026-01-01\r\nstatus: no\r\n---", &[]),
            ("+++\ntitle = 'a'\non = [2026-03-01]\n+++\n", &[]),
            ("Text.", &["1:1 the metadata has no `title`"]),
            ("---\n# nothing\n---\n", &["1:1 the metadata has no `title`"]),
            ("\n---\ntitle: a\n", &["has no `title`; front matter has to be closed"]),
            (
                "---\ntitel: é\n---\n",
                &[
                    "2:1 the metadata has no `title`; is `titel` a slip",
                    "2:1 the key `titel` is not allowed",
                ],
            ),
            (
                "---\ntitle: é\nstatus: Drafty\n---\n",
                &["3:9 `status` is \"Drafty\"; did you mean \"Draft\"?"],
            ),
            (
                "---\ntitle: a\non:\n  - 2026-02-30\n---\n",
                &["4:5 `on[0]`: \"2026-02-30\" is not a \"date\""],
            ),
            (
                "---\non: []\ntitle: a\nstatus: Draft\n---\n",
                &["2:1 the key `on` is out of order: it belongs after `status`"],
            ),
            ("---\ntitle: a\ntitle: b\n---\n", &["3:1 the front matter is invalid YAML"]),
            ("---\ntitle: é\nstatus: x: y\n---\n", &["3:10 the front matter is invalid YAML"]),
            ("---\n- a\n---\n", &["the front matter is a list"]),
        ],
    );
}

#[test]
fn anchors_are_githubs() {
    let headings = "\n\n# Café / `tea`?\n> ## Note\n\nNote\n---\n## 🎉 A_b\n<h3 align=center>In <b>HTML</b></h3>\n\nx <a\nname='Here'></a> <!-- <a id=gone> -->";
    let fine = format!(
        "[a](#caf%C3%A9--tea) [b](#note-1) [c](#-a_b) [d](#in-html) [e](#Here) [f](#) [g](#top) [h](#cafe\u{301}--tea){headings}"
    );
    check(
        json!({ "kind": "links" }),
        &[
            (&fine, &[]),
            (
                &format!("[**a** b](#note-2) <a href=\"#gone\">x</a>{headings}"),
                &["1:1 the link to `#note-2` is broken", "1:29 the link to `#gone`"],
            ),
            ("[a][r] `[b](#x)`\n\n[r]: #motivaton\n# Motivation", &["did you mean `#motivation`?"]),
        ],
    );
}

#[test]
fn addresses_meet_the_lists() {
    check(
        json!({ "kind": "links", "allow": ["^https?://a\\.example/"], "deny": ["^http:"] }),
        &[
            (
                "[a](https://a.example/x) `http://b.example` [b](/from/the/root) [c]({{site}}/x)",
                &[],
            ),
            (
                "www.b.example and HTTP://a.example/ [a](HTTP://a.example/)",
                &["`http://www.b.example`", "is denied"],
            ),
            ("https://b.example/__x__/y", &["`https://b.example/__x__/y`"]),
            (
                "See http://a.example/x. ![](//b.example) <me@c.example>",
                &[
                    "1:5 the link to `http://a.example/x` is denied",
                    "none of the allowed",
                    "mailto:",
                ],
            ),
        ],
    );
}

#[test]
fn a_fraction_in_a_condition_keeps_its_spelling() {
    check(
        json!({ "kind": "not_empty", "when": { "v": "1.10" } }),
        &[("---\nv: 1.10\n---", &["is empty"]), ("---\nv: 1.1\n---", &[])],
    );
}

#[test]
fn each_and_if_present() {
    let each = json!({ "level": 2, "pattern": "^v" });
    check(
        json!({ "kind": "node_type", "each": each, "path": [0], "type": "bulletList" }),
        &[
            ("## v2\n- a\n## Other\nb", &[]),
            (
                "## v2\na\n## v1",
                &["2:1 expected `bulletList`", "3:1 there is no block at path [0]"],
            ),
            ("## Other", &["there is no section of level 2 matching /^v/"]),
        ],
    );
    check(
        json!({ "kind": "not_empty", "section": "A", "if_present": true }),
        &[("# B", &[]), ("# A\nx\n# A\nx", &["there are 2 sections"])],
    );
}

#[test]
fn a_pattern_for_any_heading_does_not_claim_the_extra_ones() {
    check(
        json!({ "kind": "sections", "headings": [{ "pattern": ".+" }, "Context"] }),
        &[("# Title\n## Context\n## More", &[]), ("## Context", &["is missing"])],
    );
}
