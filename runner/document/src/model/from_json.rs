//! ProseMirror JSON to a tree. Reading never repairs: what the schema lacks is kept.

use std::ops::Range;
use std::sync::Arc;

use super::schema::{AttrSpec, Child};
use super::{MOST_DEPTH, Mark, MarkType, Marks, Node, NodeType, Schema};
use crate::input::{Data, Value};
use crate::names;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct JsonError {
    pub message: String,
    pub span: Range<usize>,
}

/// Reads nodes for one schema.
pub struct JsonReader<'a> {
    pub schema: &'a Schema,
    /// The JSON is the input file, so nodes record their place in it.
    pub keeps_places: bool,
}

fn mistake<T>(value: &Value, message: impl Into<String>) -> Result<T, JsonError> {
    Err(JsonError { message: message.into(), span: value.span.clone() })
}

impl JsonReader<'_> {
    pub fn block(&self, value: &Value) -> Result<Node, JsonError> {
        match self.child(value, 0)? {
            Child::Node(node, marks) if marks.is_empty() => Ok(Arc::unwrap_or_clone(node)),
            _ => mistake(value, "expected a block, such as a paragraph, without marks"),
        }
    }

    fn child(&self, value: &Value, depth: usize) -> Result<Child, JsonError> {
        let kind = NodeType::named(type_of(value, &["type", "attrs", "content", "marks", "text"])?);
        let marks: Marks =
            list(value, "marks")?.iter().map(|mark| self.mark(mark)).collect::<Result<_, _>>()?;
        match (kind, value.get("text").map(|text| &text.data)) {
            (NodeType::Text, Some(Data::Text(text))) if !text.is_empty() => {
                return Ok(Child::Text(text.clone(), marks));
            }
            (NodeType::Text, _) => {
                return mistake(value, "a text node needs a `text` that is not empty");
            }
            (_, Some(Data::Text(_))) => {
                return mistake(value, "only a text node has `text`; put one in `content`");
            }
            _ if depth > MOST_DEPTH => {
                return mistake(value, format!("the nodes nest more than {MOST_DEPTH} deep"));
            }
            _ if !marks.is_empty() && self.schema.block_types().any(|block| block == kind) => {
                return mistake(value, "marks on a block are not supported");
            }
            _ => {}
        }
        let children = list(value, "content")?
            .iter()
            .map(|child| self.child(child, depth + 1))
            .collect::<Result<_, _>>()?;
        let node =
            self.schema.assemble(kind, attrs(value, self.schema.attributes(kind))?, children);
        Ok(Child::Node(
            Node { span: self.keeps_places.then(|| value.span.clone().into()), ..node }.into(),
            marks,
        ))
    }

    fn mark(&self, value: &Value) -> Result<Mark, JsonError> {
        let kind = MarkType::named(type_of(value, &["type", "attrs"])?);
        Ok(Mark { kind, attrs: attrs(value, self.schema.mark_attributes(kind))? })
    }
}

/// Another key would be lost when the node is written again, so it is a mistake.
fn type_of<'v>(value: &'v Value, keys: &[&str]) -> Result<&'v str, JsonError> {
    if let Some(entry) = value.entries().iter().find(|entry| !keys.contains(&&*entry.key)) {
        let help = names::suggest(&entry.key, keys.iter().copied());
        return Err(JsonError {
            message: format!("unknown key `{}` in a node; {help}", entry.key),
            span: entry.key_span.clone(),
        });
    }
    match value.get("type").map(|kind| &kind.data) {
        Some(Data::Text(name)) => Ok(name),
        _ => mistake(value, "a node or a mark is an object with a `type`"),
    }
}

fn list<'v>(value: &'v Value, key: &str) -> Result<&'v [Value], JsonError> {
    match value.get(key).map(|list| &list.data) {
        Some(Data::List(items)) => Ok(items),
        None | Some(Data::Null) => Ok(&[]),
        Some(_) => mistake(value, format!("`{key}` must be a list")),
    }
}

fn attrs(value: &Value, specs: &[AttrSpec]) -> Result<super::Attrs, JsonError> {
    match value.get("attrs") {
        Some(attrs) if !matches!(attrs.data, Data::Table(_) | Data::Null) => {
            mistake(attrs, "`attrs` must be an object")
        }
        attrs => {
            let entries = attrs.map_or(&[][..], Value::entries);
            Ok(AttrSpec::complete(
                specs,
                entries.iter().map(|entry| (&*entry.key, entry.value.to_json())),
            ))
        }
    }
}
