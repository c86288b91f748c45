//! Every keyword of a metadata schema is obeyed or refused.

use serde_json::{Value, json};

use super::{check, compile};

const DRAFT_4: &str = "http://json-schema.org/draft-04/schema#";
const DRAFT_6: &str = "http://json-schema.org/draft-06/schema#";
const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";
const DRAFT_2019: &str = "https://json-schema.org/draft/2019-09/schema";
const DRAFT_2020: &str = "https://json-schema.org/draft/2020-12/schema";

fn meets(schema: Value) -> Value {
    json!({ "kind": "metadata", "schema": schema })
}

#[test]
fn a_keyword_that_would_check_nothing_is_refused() {
    let odd = json!({ "formatMinimum": "2026-01-01" });
    let unknown = "unknown JSON Schema keyword `formatMinimum`";
    let cases = [
        (json!({ "properties": { "a": { "anyOf": [true, { "not": odd }] } } }), unknown),
        (json!({ "$schema": DRAFT_7, "items": [odd] }), unknown),
        (json!({ "$schema": DRAFT_7, "dependencies": { "a": ["b"], "c": odd } }), unknown),
        (json!({ "unevaluatedItems": odd }), unknown),
        (json!({ "$ref": "#/x-parts/a~1b", "x-parts": { "a/b": odd } }), unknown),
        (json!({ "status": { "enum": ["Draft"] } }), "keyword `status`"),
        (json!({ "$rfe": "#" }), "keyword `$rfe`"),
        (
            json!({ "$schema": DRAFT_7, "$ref": "#/$defs/a", "$defs": { "a": {} }, "required": ["a"] }),
            "beside `$ref`",
        ),
        (json!({ "$recursiveRef": "#" }), "nothing in draft 2020-12"),
        (json!({ "items": {}, "additionalItems": false }), "unless `items` is a list"),
        (json!({ "then": false }), "without `if`"),
        (json!({ "minContains": 2 }), "without `contains`"),
    ];
    for (schema, expected) in cases {
        let said = compile(meets(schema)).err().unwrap().to_string();
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn no_draft_lets_a_value_past_a_keyword() {
    let cases = [
        (json!({ "const": 1 }), "2"),
        (json!({ "contains": { "type": "string" } }), "[1]"),
        (json!({ "contains": {}, "maxContains": 1 }), "[1, 2]"),
        (json!({ "propertyNames": { "maxLength": 1 } }), "{ ab: 1 }"),
        (json!({ "if": {}, "then": { "type": "string" } }), "1"),
        (json!({ "dependencies": { "a": ["b"] } }), "{ a: 1 }"),
        (json!({ "dependentRequired": { "a": ["b"] } }), "{ a: 1 }"),
        (json!({ "dependentSchemas": { "a": { "required": ["b"] } } }), "{ a: 1 }"),
        (json!({ "unevaluatedProperties": false }), "{ a: 1 }"),
        (json!({ "unevaluatedItems": false }), "[1]"),
        (json!({ "prefixItems": [{ "type": "string" }] }), "[1]"),
        (json!({ "items": [{}], "additionalItems": false }), "[1, 2]"),
    ];
    for (schema, value) in cases {
        let in_draft = |draft| meets(json!({ "$schema": draft, "properties": { "v": schema } }));
        let drafts = [DRAFT_4, DRAFT_6, DRAFT_7, DRAFT_2019, DRAFT_2020].map(in_draft);
        let accepted: Vec<_> =
            drafts.into_iter().filter(|it| compile(it.clone()).is_ok()).collect();
        assert!(!accepted.is_empty(), "{schema}");
        for requirement in accepted {
            check(requirement, &[(&format!("---\nv: {value}\n---"), &[""])]);
        }
    }
}

#[test]
fn annotations_and_names_of_keys_are_no_keywords() {
    let schema = json!({
        "$schema": DRAFT_7,
        "$comment": "a",
        "x-owner": { "team": "docs" },
        "definitions": { "any": { "default": { "odd": 1 }, "deprecated": true } },
        "properties": {
            "formatMinimum": { "$ref": "#/definitions/any", "description": "b" },
            "a": { "const": { "odd": 1 }, "markdownDescription": "c" },
        },
    });
    check(meets(schema), &[("---\na: { odd: 1 }\n---", &[])]);
}

#[test]
fn a_later_drafts_format_is_obeyed() {
    for draft in [DRAFT_4, DRAFT_7, DRAFT_2020] {
        let properties = json!({ "id": { "format": "uuid" }, "for": { "format": "duration" } });
        check(
            meets(json!({ "$schema": draft, "properties": properties })),
            &[
                ("---\nid: 0b9c1f2e-6a3d-4c58-9e71-2f4a8d6b0c13\nfor: P3D\n---", &[]),
                ("---\nid: 0b9c\nfor: soon\n---", &["is not a \"uuid\"", "is not a \"duration\""]),
            ],
        );
    }
}
