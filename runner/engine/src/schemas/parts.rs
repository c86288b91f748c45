//! The pieces that schemas are built from.

use docmuster_document::model::Schema;
use docmuster_document::names::Named;
use serde_json::{Map, Value, json};

/// Each key with its schema. A name that ends in `!` is required.
pub type Keys = Vec<(&'static str, Value)>;

pub(super) fn open_object(keys: Keys) -> Value {
    let required: Vec<&str> = keys.iter().filter_map(|(name, _)| name.strip_suffix('!')).collect();
    let properties: Map<_, _> = keys
        .iter()
        .map(|(name, schema)| (name.trim_end_matches('!').to_owned(), schema.clone()))
        .collect();
    json!({ "type": "object", "properties": properties, "required": required })
}

pub fn object(keys: Keys) -> Value {
    let mut schema = open_object(keys);
    schema["additionalProperties"] = false.into();
    schema
}

/// An object whose other keys depend on the value of `tag`.
pub(super) fn tagged<T: Named>(tag: &'static str, keys_of: impl Fn(T) -> Keys) -> Value {
    let branch = |&value: &T| {
        let keys = [vec![(tag, json!({ "const": value.name() }))], keys_of(value)].concat();
        json!({ "if": { "properties": { tag: { "const": value.name() } }, "required": [tag] }, "then": object(keys) })
    };
    let branches: Vec<Value> = T::ALL.iter().map(branch).collect();
    json!({ "type": "object", "properties": { tag: choice::<T>() }, "required": [tag], "allOf": branches })
}

pub(super) fn choice<T: Named>() -> Value {
    json!({ "enum": T::names().collect::<Vec<_>>() })
}

pub fn text() -> Value {
    json!({ "type": "string" })
}

pub fn flag() -> Value {
    json!({ "type": "boolean" })
}

pub fn whole(least: u8) -> Value {
    json!({ "type": "integer", "minimum": least })
}

pub(super) fn version() -> Value {
    json!({ "const": 1 })
}

pub fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

pub(super) fn either(schemas: impl IntoIterator<Item = Value>) -> Value {
    json!({ "anyOf": schemas.into_iter().collect::<Value>() })
}

pub(super) fn one_or_more(item: Value) -> Value {
    either([item.clone(), list(item)])
}

pub(super) fn or_null(schema: Value) -> Value {
    either([schema, json!({ "type": "null" })])
}

pub(super) fn heading() -> Value {
    either([text(), object(vec![("pattern!", text())])])
}

pub(super) fn node_type() -> Value {
    // A custom schema has names of its own.
    json!({ "type": "string", "examples": Schema::markdown().node_types().collect::<Vec<_>>() })
}

pub(super) fn target_keys() -> Keys {
    let node = object(vec![("type!", node_type()), ("containing", text())]);
    vec![("section", one_or_more(heading())), ("path", list(whole(0))), ("node", node)]
}
