//! Attributes and marks as Yjs values, and back.

use std::collections::HashMap;

use serde_json::Value;
use yrs::Any;
use yrs::types::Attrs as Format;

use crate::model::{AttrSpec, Digest, Mark, MarkType, Marks, Schema};

pub(super) fn to_any(value: &Value) -> Any {
    match value {
        Value::Null => Any::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => {
            number.as_i64().map(Any::from).or(number.as_f64().map(Any::from)).unwrap_or(Any::Null)
        }
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(to_any).collect::<Vec<_>>().into(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| (key.clone(), to_any(value)))
            .collect::<HashMap<_, _>>()
            .into(),
    }
}

pub(super) fn from_any(value: &Any) -> Value {
    match value {
        Any::Array(items) => items.iter().map(from_any).collect(),
        Any::Map(fields) => {
            let sorted: std::collections::BTreeMap<_, _> = fields.iter().collect();
            sorted.into_iter().map(|(key, value)| (key.clone(), from_any(value))).collect()
        }
        other => serde_json::to_value(other).unwrap_or_default(),
    }
}

/// Whether text can have several marks of this type, which then need keys of their own.
pub(super) fn overlaps(mark: &Mark, schema: &Schema) -> bool {
    !schema.excludes(mark.kind, mark.kind)
}

pub(super) fn to_format(marks: &Marks, schema: &Schema) -> Format {
    let entry = |mark: &Mark| {
        let key = match overlaps(mark, schema) {
            true => {
                let digest = Digest::of_bytes(serde_json::json!(mark).to_string().as_bytes());
                format!("{}--{:08x}", mark.kind, digest.short()).into()
            }
            false => mark.kind.name().into(),
        };
        (
            key,
            mark.attrs
                .iter()
                .map(|(name, value)| (name.to_owned(), to_any(value)))
                .collect::<HashMap<_, _>>()
                .into(),
        )
    };
    marks.as_slice().iter().map(entry).collect()
}

pub(super) fn from_format<'a>(
    format: impl Iterator<Item = (&'a str, &'a Any)>,
    schema: &Schema,
) -> Marks {
    let mark = |(key, attrs): (&str, &Any)| {
        let kind = MarkType::named(without_hash(key));
        let attrs = from_any(attrs);
        let given =
            attrs.as_object().into_iter().flatten().map(|(name, value)| (&**name, value.clone()));
        Mark { kind, attrs: AttrSpec::complete(schema.mark_attributes(kind), given) }
    };
    format.filter(|(_, attrs)| **attrs != Any::Null).map(mark).collect()
}

/// y-prosemirror takes only eight characters of base64 for a hash.
fn without_hash(key: &str) -> &str {
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    let hashed =
        key.rsplit_once("--").filter(|(_, hash)| hash.len() == 8 && hash.bytes().all(is_base64));
    hashed.map_or(key, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marks_name_loses_only_a_hash() {
        assert_eq!(without_hash("comment--a+b/9Z0="), "comment");
        assert_eq!(without_hash("text--dark-red"), "text--dark-red");
    }
}
