//! The edits that a decision can hold.

use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use super::OpName;
use crate::input::{Field, Problem, Table, Value};
use crate::model::{JsonReader, MarkType, Path, Schema, Target, Violation};
use crate::names;
use crate::targeting::{Aim, read_target};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Edit {
    #[serde(flatten)]
    pub op: Op,
    #[serde(flatten)]
    pub target: Target,
}

/// Rows and columns count from 0, and without one the end is meant.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Op {
    Append(Addition),
    Insert(Addition),
    Replace(Addition),
    Delete,
    Move {
        to: Path,
    },
    ReplaceText {
        #[serde(flatten)]
        find: Find,
        with: String,
    },
    Format {
        #[serde(flatten)]
        find: Find,
        mark: String,
        /// True, false, a link's address, or the mark's attributes.
        value: Json,
    },
    Split(Find),
    Merge,
    SetAttribute {
        name: String,
        value: Json,
    },
    SetMetadata {
        name: String,
        value: Json,
    },
    SetCell {
        #[serde(skip_serializing_if = "Option::is_none")]
        row: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        column: Option<usize>,
        #[serde(flatten)]
        content: Addition,
    },
    InsertRow {
        #[serde(skip_serializing_if = "Option::is_none")]
        row: Option<usize>,
        cells: Vec<String>,
    },
    InsertColumn {
        #[serde(skip_serializing_if = "Option::is_none")]
        column: Option<usize>,
        cells: Vec<String>,
    },
    DeleteColumn {
        #[serde(skip_serializing_if = "Option::is_none")]
        column: Option<usize>,
    },
}

/// The blocks that an edit brings with it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Addition {
    Markdown(String),
    Nodes(Vec<NodeJson>),
}

/// A node as ProseMirror JSON, which can be read only against a schema.
#[derive(Clone, Debug)]
pub struct NodeJson(pub Value);

/// Exact text within one block.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Find {
    pub find: String,
    /// From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occurrence: Option<usize>,
}

impl PartialEq for NodeJson {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_json() == other.0.to_json()
    }
}

impl Serialize for NodeJson {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.to_json().serialize(serializer)
    }
}

impl Find {
    pub fn read(table: &mut Table<'_>) -> Option<Self> {
        let occurrence = table.get("occurrence").and_then(|field| field.number(1, usize::MAX));
        Some(Self { find: table.need("find")?.filled()?.replace("\r\n", "\n"), occurrence })
    }
}

impl Addition {
    fn read(table: &mut Table<'_>, schema: Option<&Schema>) -> Option<Self> {
        let Some(nodes) = table.get("nodes") else {
            return table.need("markdown")?.string().map(Self::Markdown);
        };
        if let Some(markdown) = table.get("markdown") {
            return markdown.reject("both `markdown` and `nodes` are given", "keep one of the two");
        }
        let node = |field: Field<'_>| {
            schema.into_iter().for_each(|schema| check_names(field, schema));
            Some(NodeJson(field.value().clone()))
        };
        nodes.list(node).map(Self::Nodes)
    }
}

/// Notes a node that is malformed, or has a type, a mark or an attribute that the schema lacks.
fn check_names(field: Field<'_>, schema: &Schema) {
    match (JsonReader { schema, keeps_places: false })
        .block(field.value())
        .map(|node| schema.check_addition(&node))
    {
        Err(error) => field.report_within(error.span, Problem::new(error.message)),
        Ok(Err(violation @ (Violation::Unknown { .. } | Violation::UnknownAttribute { .. }))) => {
            field.report(Problem::new(violation.to_string()))
        }
        Ok(_) => {}
    }
}

impl Edit {
    pub fn read(field: Field<'_>, schema: Option<&Schema>) -> Option<Self> {
        field.table(|table| {
            table.allow_nulls();
            let name: OpName = table.tag("op")?;
            let target = if name.has_target() {
                read_target(table, schema)
            } else {
                Some(Target::default())
            };
            let edit = Self { op: Op::read(name, table, schema)?, target: target? };
            match schema.and_then(|schema| edit.never_applies(schema)) {
                Some(_) if table.has_slip_for(&["section", "path", "node"]) => None,
                Some((key, problem)) => {
                    field.part(field.value().get(key).unwrap_or(field.value())).report(problem);
                    None
                }
                None => Some(edit),
            }
        })
    }

    /// What is wrong with the edit whatever the document says, and the key that it is wrong in.
    pub fn never_applies(&self, schema: &Schema) -> Option<(&'static str, Problem)> {
        let aim = Aim::of(&self.target, schema);
        let at_root = aim.types == [schema.top()];
        let holds_no_blocks = !aim.types.is_empty()
            && aim.types.iter().all(|&kind| schema.children_of(kind).is_empty());
        let (message, help) = match &self.op {
            Op::Insert(_) if at_root => (
                "`insert` names no block to go before",
                "give that block's `path`, or use `append` to add at the end",
            ),
            Op::Delete if at_root && !aim.is_section => (
                "`delete` has no target",
                "give a `section`, `path` or `node`; to empty the document, `replace` it with \"\"",
            ),
            Op::Move { to } if at_root && !aim.is_section || to.is_empty() => (
                "`move` needs a target, and the path of a block in `to`",
                "as in `path = [0], to = [2]`",
            ),
            Op::Merge | Op::SetAttribute { .. } if at_root => {
                ("the edit names no block", "give its `path` or `node`")
            }
            Op::Append(_) if holds_no_blocks => (
                "`append` aims at a block that cannot hold other blocks",
                "use `insert` to add a block beside it, or `replace_text` to change its text",
            ),
            Op::Format { mark, .. } => {
                return Some((
                    "mark",
                    Problem::new(schema.check_mark_type(MarkType::named(mark)).err()?.to_string()),
                ));
            }
            Op::SetAttribute { name, .. } => {
                let known = aim.attribute_names(schema);
                let problem = || {
                    Problem::new(format!("the target has no attribute `{name}`"))
                        .help(names::suggest(name, known.iter().copied()))
                };
                return (!known.contains(&**name) && !aim.types.is_empty())
                    .then(|| ("name", problem()));
            }
            _ => return None,
        };
        Some(("op", Problem::new(message).help(help)))
    }
}

impl Op {
    pub fn addition(&self) -> Option<&Addition> {
        match self {
            Self::Append(addition) | Self::Insert(addition) | Self::Replace(addition) => {
                Some(addition)
            }
            _ => None,
        }
    }

    fn read(name: OpName, table: &mut Table<'_>, schema: Option<&Schema>) -> Option<Self> {
        let index = |table: &mut Table<'_>, key| table.get(key).and_then(Field::count);
        let cells = |table: &mut Table<'_>| {
            table.get("cells").map_or(Some(Vec::new()), |cells| cells.list(Field::text_or_number))
        };
        let setting = |table: &mut Table<'_>| {
            let (name, value) =
                (table.need("name").and_then(Field::filled), table.need_even_null("value"));
            Some((name?.to_owned(), value?.value().to_json()))
        };
        Some(match name {
            OpName::Append => Self::Append(Addition::read(table, schema)?),
            OpName::Insert => Self::Insert(Addition::read(table, schema)?),
            OpName::Replace => Self::Replace(Addition::read(table, schema)?),
            OpName::Delete => Self::Delete,
            OpName::Move => Self::Move { to: table.need("to")?.list(Field::count)? },
            OpName::ReplaceText => {
                let (find, with) = (Find::read(table), table.need("with").and_then(Field::text));
                Self::ReplaceText { find: find?, with: with?.replace("\r\n", "\n") }
            }
            OpName::Format => {
                let (find, mark) = (Find::read(table), table.need("mark").and_then(Field::string));
                let value = table.get("value").map_or(true.into(), |value| value.value().to_json());
                Self::Format { find: find?, mark: mark?, value }
            }
            OpName::Split => Self::Split(Find::read(table)?),
            OpName::Merge => Self::Merge,
            OpName::SetAttribute => {
                setting(table).map(|(name, value)| Self::SetAttribute { name, value })?
            }
            OpName::SetMetadata => {
                setting(table).map(|(name, value)| Self::SetMetadata { name, value })?
            }
            OpName::SetCell => Self::SetCell {
                row: index(table, "row"),
                column: index(table, "column"),
                content: Addition::read(table, schema)?,
            },
            OpName::InsertRow => Self::InsertRow { row: index(table, "row"), cells: cells(table)? },
            OpName::InsertColumn => {
                Self::InsertColumn { column: index(table, "column"), cells: cells(table)? }
            }
            OpName::DeleteColumn => Self::DeleteColumn { column: index(table, "column") },
        })
    }
}
