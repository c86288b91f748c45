//! The table of operations and their keys. Every schema of an edit is made from it.

use crate::names::named;

named! {
    /// What an edit's `op` can be.
    pub enum OpName {
        Append = "append",
        Insert = "insert",
        Replace = "replace",
        Delete = "delete",
        Move = "move",
        ReplaceText = "replace_text",
        Format = "format",
        Split = "split",
        Merge = "merge",
        SetAttribute = "set_attribute",
        SetMetadata = "set_metadata",
        SetCell = "set_cell",
        InsertRow = "insert_row",
        InsertColumn = "insert_column",
        DeleteColumn = "delete_column",
    }
}

named! {
    /// An edit's keys besides `op` and its target, in the order in which schemas list them.
    pub enum EditKey {
        Find = "find",
        Occurrence = "occurrence",
        Markdown = "markdown",
        Nodes = "nodes",
        With = "with",
        To = "to",
        Mark = "mark",
        Name = "name",
        Value = "value",
        Row = "row",
        Column = "column",
        Cells = "cells",
    }
}

/// What a key holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyType {
    Text,
    /// A whole number.
    Number {
        least: u8,
    },
    /// The indexes that lead to a block.
    Path,
    /// A list of nodes as ProseMirror JSON.
    Nodes,
    /// A list of texts or numbers.
    Cells,
    /// Any JSON.
    Any,
}

/// Whether an operation has to be given a key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    Required,
    Optional,
    /// It takes exactly one of its keys that have this need.
    OneOf,
}

impl EditKey {
    /// It is the same in every operation.
    pub fn value_type(self) -> KeyType {
        match self {
            Self::Find | Self::Markdown | Self::With | Self::Mark | Self::Name => KeyType::Text,
            Self::Occurrence => KeyType::Number { least: 1 },
            Self::Row | Self::Column => KeyType::Number { least: 0 },
            Self::To => KeyType::Path,
            Self::Nodes => KeyType::Nodes,
            Self::Cells => KeyType::Cells,
            Self::Value => KeyType::Any,
        }
    }
}

impl OpName {
    /// The keys that it takes besides a target.
    pub fn keys(self) -> &'static [(EditKey, Need)] {
        use EditKey::*;
        use Need::*;
        match self {
            Self::Append | Self::Insert | Self::Replace => &[(Markdown, OneOf), (Nodes, OneOf)],
            Self::Delete | Self::Merge => &[],
            Self::Move => &[(To, Required)],
            Self::ReplaceText => &[(Find, Required), (Occurrence, Optional), (With, Required)],
            Self::Format => {
                &[(Find, Required), (Occurrence, Optional), (Mark, Required), (Value, Optional)]
            }
            Self::Split => &[(Find, Required), (Occurrence, Optional)],
            Self::SetAttribute | Self::SetMetadata => &[(Name, Required), (Value, Required)],
            Self::SetCell => {
                &[(Row, Optional), (Column, Optional), (Markdown, OneOf), (Nodes, OneOf)]
            }
            Self::InsertRow => &[(Row, Optional), (Cells, Optional)],
            Self::InsertColumn => &[(Column, Optional), (Cells, Optional)],
            Self::DeleteColumn => &[(Column, Optional)],
        }
    }

    /// Whether it takes `section`, `path` and `node`.
    pub fn has_target(self) -> bool {
        self != Self::SetMetadata
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::edit::Edit;
    use crate::input::{Reader, Syntax};
    use crate::names::Named;

    fn is_read(op: OpName, keys: &[EditKey]) -> bool {
        let mut edit = json!({ "op": op });
        for key in keys {
            edit[key.name()] = match key.value_type() {
                KeyType::Text | KeyType::Any => json!("text"),
                KeyType::Number { least } => json!(least),
                KeyType::Path | KeyType::Cells => json!([0]),
                KeyType::Nodes => json!([{ "type": "paragraph" }]),
            };
        }
        let reader = Reader::new("edit", &edit.to_string(), Syntax::Json).unwrap();
        reader.finish(Edit::read(reader.root("edit"), None)).is_ok()
    }

    #[test]
    fn the_reader_takes_just_what_the_table_allows() {
        for &op in OpName::ALL {
            let own = op.keys();
            let needing = |need| own.iter().filter(move |it| it.1 == need).map(|it| it.0);
            // Every set of its own keys, and then each of those with one key more.
            for set in 0..1 << own.len() {
                let chosen = own.iter().enumerate().filter(|(index, _)| set >> index & 1 == 1);
                let keys: Vec<EditKey> = chosen.map(|(_, it)| it.0).collect();
                let choices = needing(Need::OneOf).filter(|key| keys.contains(key)).count();
                let is_allowed = needing(Need::Required).all(|key| keys.contains(&key))
                    && choices == needing(Need::OneOf).count().min(1);
                assert_eq!(is_read(op, &keys), is_allowed, "{op} {keys:?}");
                for &other in EditKey::ALL.iter().filter(|&&key| own.iter().all(|it| it.0 != key)) {
                    assert!(!is_read(op, &[&keys[..], &[other]].concat()), "{op} {other}");
                }
            }
        }
    }
}
