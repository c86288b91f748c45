//! The pieces that schemas are built from.

use docmuster_document::edit::KeyType;
use docmuster_document::model::Schema;
use docmuster_document::names::Named;
use serde_json::{Map, Value, json};

/// Each key with its schema. A name that ends in `!` is required.
pub type Keys = Vec<(&'static str, Value)>;

pub(super) fn open_object(keys: Vec<(impl AsRef<str>, Value)>) -> Value {
    let required: Vec<&str> =
        keys.iter().filter_map(|(name, _)| name.as_ref().strip_suffix('!')).collect();
    let properties: Map<_, _> = keys
        .iter()
        .map(|(name, schema)| (name.as_ref().trim_end_matches('!').to_owned(), schema.clone()))
        .collect();
    json!({ "type": "object", "properties": properties, "required": required })
}

/// An object with these [`Keys`] and no others.
pub fn object(keys: Vec<(impl AsRef<str>, Value)>) -> Value {
    let mut schema = open_object(keys);
    schema["additionalProperties"] = false.into();
    schema
}

/// An object whose other keys depend on the value of `tag`.
pub(super) fn tagged<T: Named, K>(
    tag: &'static str,
    keys_of: impl Fn(T) -> Vec<(K, Value)>,
) -> Value
where
    K: AsRef<str> + From<&'static str>,
{
    let branch = |&value: &T| {
        let mut keys = keys_of(value);
        keys.insert(0, (tag.into(), json!({ "const": value.name() })));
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

/// The schema of what an edit's key holds.
pub fn edit_value(value_type: KeyType) -> Value {
    match value_type {
        KeyType::Text => text(),
        KeyType::Number { least } => whole(least),
        KeyType::Path => list(whole(0)),
        KeyType::Nodes => list(json!({ "type": "object" })),
        KeyType::Cells => list(json!({ "type": ["string", "number"] })),
        KeyType::Any => json!({}),
    }
}

pub(super) fn target_keys() -> Keys {
    let node = object(vec![("type!", node_type()), ("containing", text())]);
    vec![("section", one_or_more(heading())), ("path", list(whole(0))), ("node", node)]
}
