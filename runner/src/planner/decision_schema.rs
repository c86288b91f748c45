//! The JSON Schema of a model's answer, in the part of the language that every provider enforces.
//!
//! Every key is required, so an optional one is a union with null. Anthropic compiles at most 16
//! unions, which is why only the edits that can take a whole section have `section`.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use crate::names::Named;
use crate::protocol::{Action, Judgement, OpName};

pub static DECISION_SCHEMA: LazyLock<Value> =
    LazyLock::new(|| object(vec![("decision", decision())]));

type Keys = Vec<(&'static str, Value)>;

fn object(keys: Keys) -> Value {
    let required: Vec<&str> = keys.iter().map(|&(name, _)| name).collect();
    let properties: Map<_, _> =
        keys.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// The tag comes first, since a model writes keys in the schema's order and must choose it first.
fn variant<T: Named>(tag: &'static str, values: &[T], keys: Keys) -> Value {
    object([vec![(tag, choice(values))], keys].concat())
}

fn choice<T: Named>(values: &[T]) -> Value {
    json!({ "type": "string", "enum": values.iter().map(|value| value.name()).collect::<Vec<_>>() })
}

fn one(kind: &str) -> Value {
    json!({ "type": kind })
}

fn optional(kind: &str) -> Value {
    json!({ "type": [kind, "null"] })
}

fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

fn text(name: &'static str) -> (&'static str, Value) {
    (name, one("string"))
}

fn path(name: &'static str) -> (&'static str, Value) {
    (name, list(one("integer")))
}

fn decision() -> Value {
    let action = |action: Action, keys| variant("action", &[action], keys);
    let verdict = json!({ "anyOf": [choice(Judgement::ALL), one("null")] });
    json!({ "anyOf": [
        action(Action::Edit, vec![("edits", list(edit())), ("done", one("boolean")), text("message")]),
        action(Action::Comment, vec![path("path"), ("find", optional("string")), ("occurrence", optional("integer")), text("message")]),
        action(Action::Finish, vec![("verdict", verdict), text("message")]),
        action(Action::NeedsAttention, vec![text("message")]),
    ] })
}

fn edit() -> Value {
    use OpName::*;
    let on_block = |op, keys| variant("op", &[op], [vec![path("path")], keys].concat());
    let on_section_or_block = |ops, keys| {
        variant("op", ops, [vec![("section", optional("string")), path("path")], keys].concat())
    };
    let on_text = |op, keys| {
        on_block(op, [vec![text("find"), ("occurrence", optional("integer"))], keys].concat())
    };
    let value = |more: &[Value]| {
        let scalars = ["string", "number", "boolean", "null"].map(one);
        ("value", json!({ "anyOf": ([&scalars, more].concat()) }))
    };
    let cells = || ("cells", list(one("string")));
    json!({ "anyOf": [
        on_section_or_block(&[Append, Insert, Replace], vec![text("markdown")]),
        on_section_or_block(&[Delete], vec![]),
        on_section_or_block(&[Move], vec![path("to")]),
        on_text(ReplaceText, vec![text("with")]),
        on_text(Format, vec![text("mark"), value(&[])]),
        on_text(Split, vec![]),
        on_block(Merge, vec![]),
        on_block(SetAttribute, vec![text("name"), value(&[])]),
        variant("op", &[SetMetadata], vec![text("name"), value(&[list(one("string"))])]),
        on_block(SetCell, vec![("row", one("integer")), ("column", one("integer")), text("markdown")]),
        on_block(InsertRow, vec![("row", optional("integer")), cells()]),
        on_block(InsertColumn, vec![("column", optional("integer")), cells()]),
        on_block(DeleteColumn, vec![("column", one("integer"))]),
    ] })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Decision;

    fn example(schema: &Value) -> Value {
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            Some("object") => {
                let keys = schema["properties"].as_object().unwrap();
                keys.iter().map(|(name, schema)| (name.clone(), example(schema))).collect()
            }
            Some("array") => json!([example(&schema["items"])]),
            Some("string") => schema["enum"][0].as_str().unwrap_or("text").into(),
            Some("integer") => 1.into(),
            Some("boolean") => true.into(),
            _ => example(&schema["anyOf"][0]),
        }
    }

    #[test]
    fn the_reader_takes_every_variant_and_no_edit_is_missing() {
        let (decisions, edits) = (decision(), edit());
        let edits = edits["anyOf"].as_array().unwrap();
        let whole = edits.iter().map(|edit| json!({ "action": "edit", "edits": [example(edit)] }));
        for decision in decisions["anyOf"].as_array().unwrap().iter().map(example).chain(whole) {
            assert!(Decision::from_json(&decision.to_string()).is_ok(), "{decision}");
        }
        let ops =
            edits.iter().flat_map(|edit| edit["properties"]["op"]["enum"].as_array().unwrap());
        assert!(ops.eq(OpName::names()));
    }
}
