//! The JSON Schema of a model's answer, and the way from such an answer to a decision.
//!
//! It keeps to the part of the language that every provider enforces, in which every key is
//! required. A server compiles it to a grammar, and refuses one with many unions or objects. So
//! edits that are alike share one object, and a key that is not needed is blank rather than null.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use docmuster_document::edit::{EditKey, KeyType, OpName};
use docmuster_document::input::Problem;
use docmuster_document::names::Named;
use serde_json::{Map, Value, json};

use crate::protocol::{Action, Judgement};

pub(super) static DECISION_SCHEMA: LazyLock<Value> =
    LazyLock::new(|| object(vec![("decision", decision())]));

const NO_VERDICT: &str = "none";

/// The operations that share one object, and whether that has `section`.
const GROUPS: [(&[OpName], bool); 5] = {
    use OpName::*;
    [
        (&[Append, Insert, Replace], true),
        (&[Delete, Move, Merge], true),
        (&[ReplaceText, Split], false),
        (&[Format, SetAttribute, SetMetadata], false),
        (&[SetCell, InsertRow, InsertColumn, DeleteColumn], false),
    ]
};

type Keys = Vec<(&'static str, Value)>;

fn object(keys: Keys) -> Value {
    let required: Vec<&str> = keys.iter().map(|&(name, _)| name).collect();
    let properties: Map<_, _> =
        keys.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// The tag comes first, since a model writes keys in the schema's order and must choose it first.
fn variant<T: Named>(tag: &'static str, values: &[T], keys: Keys) -> Value {
    let names = values.iter().map(|value| value.name());
    object([vec![(tag, choice(names))], keys].concat())
}

fn choice(names: impl Iterator<Item = &'static str>) -> Value {
    json!({ "type": "string", "enum": names.collect::<Vec<_>>() })
}

fn one(kind: &str) -> Value {
    json!({ "type": kind })
}

fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

fn text(name: &'static str) -> (&'static str, Value) {
    (name, one("string"))
}

fn number(name: &'static str) -> (&'static str, Value) {
    (name, one("integer"))
}

fn path(name: &'static str) -> (&'static str, Value) {
    (name, list(one("integer")))
}

fn decision() -> Value {
    use Action::{Comment, Edit, Finish, NeedsAttention};
    let action = |actions, keys| variant("action", actions, [keys, vec![text("message")]].concat());
    let verdict = choice([NO_VERDICT].into_iter().chain(Judgement::names()));
    json!({ "anyOf": [
        action(&[Edit][..], vec![("edits", list(edit())), ("done", one("boolean"))]),
        action(&[Comment], vec![path("path"), text("find"), number("occurrence")]),
        action(&[Finish, NeedsAttention], vec![("verdict", verdict)]),
    ] })
}

fn edit() -> Value {
    let group = |(ops, has_section): (&[OpName], bool)| {
        let target = has_section.then(|| text("section")).into_iter().chain([path("path")]);
        let own = keys_of(ops).into_iter().map(|key| (key.name(), value_of(key)));
        variant("op", ops, target.chain(own).collect())
    };
    json!({ "anyOf": GROUPS.map(group) })
}

/// The keys that a model gives for these operations. Two go by the name of a key that the others in
/// their group have anyway, which [`translate_edit`] takes back.
fn keys_of(ops: &[OpName]) -> BTreeSet<EditKey> {
    let keys = ops.iter().flat_map(|&op| op.keys().iter().map(move |&(key, _)| (op, key)));
    let for_a_model = keys.filter_map(|key_of_op| match key_of_op {
        (_, EditKey::Nodes) => None,
        (OpName::Format, EditKey::Mark) => Some(EditKey::Name),
        (OpName::SetCell, EditKey::Markdown) => Some(EditKey::Cells),
        (_, key) => Some(key),
    });
    for_a_model.collect()
}

fn value_of(key: EditKey) -> Value {
    let texts = list(one("string"));
    match key.value_type() {
        KeyType::Text => one("string"),
        KeyType::Number { .. } => one("integer"),
        KeyType::Path => list(one("integer")),
        KeyType::Nodes => list(one("object")),
        KeyType::Cells => texts,
        KeyType::Any => {
            json!({ "anyOf": [one("string"), one("number"), one("boolean"), one("null"), texts] })
        }
    }
}

/// The keys that an edit has only because it shares its object with others.
fn unused_keys(op: OpName) -> Vec<&'static str> {
    let group = GROUPS.into_iter().find(|(ops, _)| ops.contains(&op));
    let shared = group.map(|(ops, _)| keys_of(ops)).unwrap_or_default();
    let unused = &shared - &keys_of(&[op]);
    unused.into_iter().map(EditKey::name).chain((!op.has_target()).then_some("path")).collect()
}

/// Rewrites a model's decision as a command would give it. One that is in that form already stays
/// as it is, and so does any mistake, which is for the reader to name.
pub(super) fn translate(decision: &mut Value) -> Result<(), Problem> {
    let Some(keys) = decision.as_object_mut() else { return Ok(()) };
    let action = respell::<Action>(keys, "action");
    respell::<Judgement>(keys, "verdict");
    let verdict = keys.get("verdict").and_then(Value::as_str).unwrap_or_default();
    if action == Some(Action::NeedsAttention) || verdict.eq_ignore_ascii_case(NO_VERDICT) {
        keys.shift_remove("verdict");
    }
    drop_blanks(keys);
    let edits = keys.get_mut("edits").and_then(Value::as_array_mut);
    edits.into_iter().flatten().filter_map(Value::as_object_mut).try_for_each(translate_edit)
}

fn translate_edit(keys: &mut Map<String, Value>) -> Result<(), Problem> {
    let Some(op) = respell::<OpName>(keys, "op") else { return Ok(()) };
    let unused = unused_keys(op);
    keys.retain(|key, _| !unused.contains(&&**key));
    drop_blanks(keys);
    if op == OpName::Format
        && !keys.contains_key("mark")
        && let Some(mark) = keys.shift_remove("name")
    {
        keys.insert("mark".to_owned(), mark);
    }
    if op == OpName::SetCell
        && !keys.contains_key("markdown")
        && let Some(cells) = keys.shift_remove("cells")
    {
        let Some([cell]) = cells.as_array().map(Vec::as_slice) else {
            return Err(Problem::new("`set_cell` takes a list of one text in `cells`"));
        };
        keys.insert("markdown".to_owned(), cell.clone());
    }
    Ok(())
}

fn drop_blanks(keys: &mut Map<String, Value>) {
    let finds_nothing = keys.get("find").is_some_and(|find| find == "");
    keys.retain(|key, value| match &**key {
        "section" | "find" | "verdict" => value != "",
        "occurrence" => !finds_nothing && value != 0 && value != -1,
        "row" | "column" => value != -1,
        _ => true,
    });
}

/// Not every provider holds a model to the case of an enum's values.
fn respell<T: Named>(keys: &mut Map<String, Value>, key: &str) -> Option<T> {
    let letters = |name: &str| name.replace(['_', '-', ' '], "").to_ascii_lowercase();
    let value = keys.get_mut(key)?;
    let given = letters(value.as_str()?);
    let meant = T::ALL.iter().copied().find(|known| letters(known.name()) == given)?;
    *value = meant.name().into();
    Some(meant)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::planner::answer::read_from_model;
    use crate::protocol::Decision;

    fn example(schema: &Value) -> Value {
        match schema["type"].as_str() {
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

    /// One for each value of the tag.
    fn examples(union: &Value, tag: &str) -> Vec<Value> {
        let mut examples = Vec::new();
        for variant in union["anyOf"].as_array().unwrap() {
            for name in variant["properties"][tag]["enum"].as_array().unwrap() {
                examples.push_mut(example(variant))[tag] = name.clone();
            }
        }
        examples
    }

    fn read(decision: &Value) -> Decision {
        read_from_model(&json!({ "decision": decision }).to_string()).unwrap()
    }

    fn editing(edit: &Value) -> Value {
        json!({ "action": "edit", "edits": [edit] })
    }

    #[test]
    fn the_reader_takes_every_variant_and_no_edit_is_missing() {
        for decision in examples(&decision(), "action") {
            assert_eq!(decision["action"], read(&decision).action().name());
        }
        let mut ops = BTreeSet::new();
        for edit in examples(&edit(), "op") {
            assert_eq!(json!(read(&editing(&edit)))["edits"][0]["op"], edit["op"]);
            ops.insert(OpName::from_name(edit["op"].as_str().unwrap()).unwrap());
        }
        assert!(ops.iter().eq(OpName::ALL));
    }

    #[test]
    fn blanks_and_shared_keys_mean_what_a_command_would_say() {
        let edits = [
            (
                json!({ "op": "Delete", "section": "", "path": [1], "to": [] }),
                json!({ "op": "delete", "path": [1] }),
            ),
            (
                json!({ "op": "ReplaceText", "path": [], "find": "a", "occurrence": 0, "with": "" }),
                json!({ "op": "replace_text", "find": "a", "with": "" }),
            ),
            (
                json!({ "op": "format", "path": [0], "find": "a", "occurrence": 2, "name": "bold", "value": false }),
                json!({ "op": "format", "path": [0], "find": "a", "occurrence": 2, "mark": "bold", "value": false }),
            ),
            (
                json!({ "op": "set_metadata", "path": [], "find": "", "occurrence": 0, "name": "a", "value": null }),
                json!({ "op": "set_metadata", "name": "a", "value": null }),
            ),
            (
                json!({ "op": "set_cell", "path": [0], "row": 0, "column": -1, "cells": ["A"] }),
                json!({ "op": "set_cell", "path": [0], "row": 0, "markdown": "A" }),
            ),
        ];
        let decisions = [
            (
                json!({ "action": "FINISH", "verdict": "Reject" }),
                json!({ "action": "finish", "verdict": "reject" }),
            ),
            (json!({ "action": "finish", "verdict": "None" }), json!({ "action": "finish" })),
            (
                json!({ "action": "comment", "path": [0], "find": "", "occurrence": 1, "message": "A" }),
                json!({ "action": "comment", "path": [0], "message": "A" }),
            ),
        ];
        let edits = edits.map(|(given, meant)| (editing(&given), editing(&meant)));
        for (given, meant) in edits.into_iter().chain(decisions) {
            let expected = Decision::from_json(&meant.to_string()).unwrap();
            assert_eq!(read(&given), expected);
            assert_eq!(read(&meant), expected);
        }
    }

    #[test]
    fn the_instructions_give_each_edit_its_keys() {
        let instructions = include_str!("instructions.txt");
        for &op in OpName::ALL {
            let keys: Vec<_> = keys_of(&[op]).into_iter().map(EditKey::name).collect();
            let start =
                if keys.is_empty() { ":".to_owned() } else { format!(" ({}", keys.join(", ")) };
            assert!(instructions.contains(&format!(" {op}{start}")), "{op}{start}");
        }
    }

    #[test]
    fn a_number_in_a_cell_keeps_its_spelling() {
        let answer =
            r#"{"decision":{"action":"edit","edits":[{"op":"insert_row","cells":[2.50]}]}}"#;
        assert_eq!(json!(read_from_model(answer).unwrap())["edits"][0]["cells"], json!(["2.50"]));
    }

    /// Anthropic allows 16 unions and 24 optional keys, and does not say how large a grammar.
    #[test]
    fn it_is_small() {
        let text = DECISION_SCHEMA.to_string();
        assert_eq!(text.matches("anyOf").count() + text.matches(r#""type":["#).count(), 3);
        assert_eq!(text.matches(r#""object""#).count(), 9);
        assert!(text.len() < 2900, "{}", text.len());
    }
}
