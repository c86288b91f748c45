//! How many times the parts of a JSON Schema can apply to a value.
//!
//! The validator lists a fault once for each way to it, and with `$ref` a few lines have billions.
//! It also recurses as deep as references lead.

use std::collections::HashMap;

use jsonschema::{Draft, Registry};
use serde_json::Value as Json;

pub(super) const MOST_STEPS: usize = 200_000;
pub(super) const MOST_DEPTH: usize = 500;

/// For each part of a schema, the parts that it applies. The first is the root.
pub(super) struct Reach(Vec<Vec<(Onto, usize)>>);

enum Onto {
    Same,
    Key(String),
    KeysBut(Vec<String>),
    Items,
}

pub(super) fn has_references(schema: &Json) -> bool {
    match schema {
        Json::Object(keywords) => {
            keywords.iter().any(|(key, inner)| is_reference(key) || has_references(inner))
        }
        Json::Array(schemas) => schemas.iter().any(has_references),
        _ => false,
    }
}

fn is_reference(keyword: &str) -> bool {
    matches!(keyword, "$ref" | "$dynamicRef" | "$recursiveRef")
}

/// The schemas that a keyword other than a reference applies.
fn applied<'a>(schema: &'a Json, keyword: &str, value: &'a Json) -> Vec<(Onto, &'a Json)> {
    let listed = || value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter();
    let named = |table: &'a Json| table.as_object().into_iter().flatten();
    let others = || named(&schema["properties"]).map(|(key, _)| key.clone()).collect();
    match keyword {
        "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => {
            listed().map(|inner| (Onto::Same, inner)).collect()
        }
        "dependentSchemas" | "dependencies" => {
            named(value).map(|(_, inner)| (Onto::Same, inner)).collect()
        }
        "properties" => named(value).map(|(key, inner)| (Onto::Key(key.clone()), inner)).collect(),
        "patternProperties" => {
            named(value).map(|(_, inner)| (Onto::KeysBut(Vec::new()), inner)).collect()
        }
        "propertyNames" => vec![(Onto::KeysBut(Vec::new()), value)],
        "additionalProperties" | "unevaluatedProperties" => vec![(Onto::KeysBut(others()), value)],
        "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "contains" => {
            listed().map(|inner| (Onto::Items, inner)).collect()
        }
        _ => Vec::new(),
    }
}

impl Reach {
    /// None if the references cannot be followed, which the validator explains.
    pub(super) fn of(root: &Json) -> Option<Self> {
        const BASE: &str = "json-schema:///";
        let draft = Draft::default().detect(root);
        let registry = Registry::new().draft(draft).add(BASE, root).ok()?.prepare().ok()?;
        let resolver = registry.resolver(jsonschema::uri::from_str(BASE).ok()?);
        let resolver = resolver.in_subresource(draft.create_resource_ref(root)).ok()?;
        let mut numbers = HashMap::from([(std::ptr::from_ref(root), 0)]);
        let (mut found, mut parts) = (vec![(root, resolver)], Vec::new());
        while let Some((schema, resolver)) = found.get(parts.len()).cloned() {
            let mut inner = Vec::new();
            for (keyword, value) in schema.as_object().into_iter().flatten() {
                let reference = value.as_str().filter(|_| is_reference(keyword));
                if let Some(Ok(target)) = reference.map(|address| resolver.lookup(address)) {
                    inner.push((Onto::Same, target.contents(), target.resolver().clone()));
                }
                for (onto, part) in applied(schema, keyword, value) {
                    let within = resolver.in_subresource(draft.create_resource_ref(part));
                    inner.push((onto, part, within.unwrap_or_else(|_| resolver.clone())));
                }
            }
            let number = |(onto, part, resolver)| {
                let number = numbers.entry(std::ptr::from_ref(part)).or_insert_with(|| {
                    found.push((part, resolver));
                    found.len() - 1
                });
                (onto, *number)
            };
            parts.push(inner.into_iter().map(number).collect());
        }
        Some(Self(parts))
    }

    pub(super) fn is_bounded_on(&self, value: &Json, steps: usize) -> bool {
        self.steps(0, value, 0, steps).is_some()
    }

    /// Takes the steps from one part on from those that are `left`.
    fn steps(&self, part: usize, value: &Json, depth: usize, left: usize) -> Option<usize> {
        if depth > MOST_DEPTH {
            return None;
        }
        self.0[part].iter().try_fold(left.checked_sub(1)?, |left, (onto, part)| {
            let step = |left, value| self.steps(*part, value, depth + 1, left);
            match (onto, value) {
                (Onto::Same, _) => step(left, value),
                (Onto::Key(key), _) => value.get(key).into_iter().try_fold(left, step),
                (Onto::KeysBut(keys), Json::Object(table)) => {
                    let others = table.iter().filter(|(key, _)| !keys.contains(key));
                    others.map(|(_, value)| value).try_fold(left, step)
                }
                (Onto::Items, Json::Array(items)) => items.iter().try_fold(left, step),
                _ => Some(left),
            }
        })
    }
}
