//! Compiles a ProseMirror schema spec. Keys that concern only an editor are passed over.

use serde_json::{Map, Value};

use super::expression::Expression;
use super::{AttrSpec, MarkSpec, NodeSpec, Schema};
use crate::model::{Digest, MarkType, NodeType};
use crate::names::{self, Interned};

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct SpecError {
    /// The keys that lead to the mistake.
    pub keys: Vec<String>,
    pub message: String,
}

/// One node's or mark's part of the spec.
#[derive(Clone, Copy)]
struct Part<'a> {
    list: &'static str,
    name: &'a str,
    spec: &'a Value,
}

fn mistake(keys: &[&str], message: String) -> SpecError {
    SpecError { keys: keys.iter().map(|&key| key.to_owned()).collect(), message }
}

impl Schema {
    pub fn from_spec(spec: Value) -> Result<Self, SpecError> {
        const KEYS: [&str; 3] = ["topNode", "nodes", "marks"];
        if let Some(key) = spec
            .as_object()
            .into_iter()
            .flat_map(Map::keys)
            .find(|key| !KEYS.contains(&key.as_str()))
        {
            return Err(mistake(
                &[key],
                format!("unknown key `{key}`; {}", names::suggest(key, KEYS)),
            ));
        }
        let (node_parts, mark_parts) = (parts(&spec, "nodes")?, parts(&spec, "marks")?);
        let top = spec["topNode"].as_str().unwrap_or("doc");
        if let Some(lacking) =
            [top, "text"].into_iter().find(|&name| node_parts.iter().all(|part| part.name != name))
        {
            return Err(mistake(&["nodes"], format!("the schema has no node `{lacking}`")));
        }
        let nodes = node_parts
            .iter()
            .map(|part| part.node(&node_parts, &mark_parts))
            .collect::<Result<_, _>>()?;
        let marks =
            mark_parts.iter().map(|part| part.mark(&mark_parts)).collect::<Result<_, _>>()?;
        Ok(Self {
            top: NodeType::named(top),
            nodes,
            marks,
            digest: Digest::of_bytes(spec.to_string().as_bytes()),
            spec,
        })
    }
}

fn parts<'a>(spec: &'a Value, list: &'static str) -> Result<Vec<Part<'a>>, SpecError> {
    let part = |(name, spec): (&'a String, &'a Value)| match spec {
        Value::Object(_) => Ok(Part { list, name, spec }),
        _ => Err(mistake(&[list, name], format!("`{name}` must be an object"))),
    };
    match &spec[list] {
        Value::Object(parts) => parts.iter().map(part).collect(),
        Value::Null => Ok(Vec::new()),
        _ => Err(mistake(
            &[list],
            format!("`{list}` must be an object, with an entry for each name"),
        )),
    }
}

/// The one with that name, or else all in the group of that name.
fn lookup<'a>(parts: &[Part<'a>], name: &str) -> Result<Vec<Part<'a>>, String> {
    let found: Vec<Part<'a>> = match parts.iter().find(|part| part.name == name) {
        Some(&part) => vec![part],
        None => {
            parts.iter().filter(|part| part.groups().any(|group| group == name)).copied().collect()
        }
    };
    let known = || {
        parts
            .iter()
            .flat_map(|part| part.groups().chain([part.name]))
            .collect::<std::collections::BTreeSet<_>>()
    };
    if found.is_empty() {
        Err(format!("there is no type or group `{name}`; {}", names::suggest(name, known())))
    } else {
        Ok(found)
    }
}

impl<'a> Part<'a> {
    fn mistake(self, key: &str, message: String) -> SpecError {
        mistake(&[self.list, self.name, key], format!("in `{key}` of `{}`: {message}", self.name))
    }

    fn text(self, key: &str) -> Result<Option<&'a str>, SpecError> {
        match &self.spec[key] {
            Value::Null => Ok(None),
            value => value
                .as_str()
                .map(Some)
                .ok_or_else(|| self.mistake(key, "it must be text".to_owned())),
        }
    }

    fn groups(self) -> impl Iterator<Item = &'a str> {
        self.spec["group"].as_str().unwrap_or_default().split_whitespace()
    }

    fn is_inline(self) -> bool {
        self.name == "text" || self.spec["inline"] == true
    }

    /// The marks that a key lists, where `_` is all of them.
    fn marks_in(self, key: &str, marks: &[Self]) -> Result<Option<Vec<MarkType>>, SpecError> {
        let Some(names) = self.text(key)? else { return Ok(None) };
        let mut found = Vec::new();
        for name in names.split_whitespace() {
            found.extend(if name == "_" {
                marks.to_vec()
            } else {
                lookup(marks, name).map_err(|message| self.mistake(key, message))?
            });
        }
        Ok(Some(found.iter().map(|part| MarkType::named(part.name)).collect()))
    }

    fn attrs(self) -> Vec<AttrSpec> {
        let attr = |(name, spec): (&String, &Value)| AttrSpec {
            name: Interned::new(name).as_str(),
            default: spec.get("default").cloned(),
            types: spec["validate"]
                .as_str()
                .into_iter()
                .flat_map(|types| types.split('|'))
                .map(str::to_owned)
                .collect(),
        };
        self.spec["attrs"].as_object().into_iter().flatten().map(attr).collect()
    }

    fn node(self, nodes: &[Self], marks: &[Self]) -> Result<NodeSpec, SpecError> {
        let mut holds_text = None;
        let mut resolve = |name: &str| {
            let found = lookup(nodes, name)?;
            if found
                .iter()
                .any(|part| *holds_text.get_or_insert(part.is_inline()) != part.is_inline())
            {
                return Err("it mixes inline and block content".to_owned());
            }
            Ok(found.iter().map(|part| NodeType::named(part.name)).collect())
        };
        let content = Expression::parse(self.text("content")?.unwrap_or_default(), &mut resolve);
        let (content, holds_text) = (
            content.map_err(|message| self.mistake("content", message))?,
            holds_text == Some(true),
        );
        let all =
            || marks.iter().filter(|_| holds_text).map(|part| MarkType::named(part.name)).collect();
        let marks = self.marks_in("marks", marks)?.unwrap_or_else(all);
        Ok(NodeSpec {
            kind: NodeType::named(self.name),
            content,
            is_inline: self.is_inline(),
            holds_text,
            marks,
            attrs: self.attrs(),
        })
    }

    fn mark(self, marks: &[Self]) -> Result<MarkSpec, SpecError> {
        let kind = MarkType::named(self.name);
        Ok(MarkSpec {
            kind,
            excludes: self.marks_in("excludes", marks)?.unwrap_or(vec![kind]),
            attrs: self.attrs(),
        })
    }
}
