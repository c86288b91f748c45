//! Finds where in front matter a name with dots leads.

use serde_json::{Value as Json, json};

use super::front_matter::FrontMatterError;
use super::yaml;
use crate::input::{Data, Syntax, Value};
use crate::model::MOST_DEPTH;

pub(super) struct KeyPath<'a> {
    /// The innermost table on the way that exists.
    pub table: &'a Value,
    /// The keys that lead to it.
    pub above: Vec<&'a str>,
    pub key: &'a str,
    /// The keys within `key`, whose tables have yet to be made.
    pub below: Vec<&'a str>,
}

impl<'a> KeyPath<'a> {
    /// A key that has the dots in its own name comes first.
    pub(super) fn find(root: &'a Value, name: &'a str) -> Result<Self, FrontMatterError> {
        if name.split('.').count() > MOST_DEPTH {
            return Err(FrontMatterError::Entangled(name.to_owned()));
        }
        let mut path = Self { table: root, above: Vec::new(), key: name, below: Vec::new() };
        while path.table.get(path.key).is_none()
            && !path.key.split('.').any(str::is_empty)
            && let Some((first, rest)) = path.key.split_once('.')
        {
            match path.table.get(first) {
                Some(table) if matches!(table.data, Data::Table(_)) => {
                    path.above.push(first);
                    (path.table, path.key) = (table, rest);
                }
                _ => return Ok(Self { key: first, below: rest.split('.').collect(), ..path }),
            }
        }
        Ok(path)
    }

    /// Whether `key` has a value that a new table would overwrite.
    pub(super) fn is_blocked(&self) -> bool {
        !self.below.is_empty()
            && self.table.get(self.key).is_some_and(|value| !matches!(value.data, Data::Null))
    }

    /// What `key` holds once the innermost key has `value`.
    pub(super) fn nested(&self, value: &Json) -> Json {
        self.below.iter().rev().fold(value.clone(), |inner, &key| json!({ key: inner }))
    }
}

pub(super) fn spelt_key(key: &str, syntax: Syntax) -> String {
    let is_bare =
        !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let is_misread = syntax == Syntax::Yaml && yaml::is_another_type(key);
    if is_bare && !is_misread { key.to_owned() } else { yaml::quoted(key) }
}
