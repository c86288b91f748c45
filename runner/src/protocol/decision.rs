//! What a planner may decide. A script's steps and a command's answers are read by the same code.

use std::sync::Arc;

use serde::Serialize;

use super::{Aim, read_target};
use crate::input::{Field, Table};
use crate::model::{Schema, Target};
use crate::names::named;

named! {
    pub enum Action {
        Edit = "edit",
        Finish = "finish",
        NeedsAttention = "needs_attention",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Decision {
    Edit {
        edits: Arc<[Edit]>,
        /// Finish too, once the edits are confirmed.
        done: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<String>,
    },
    Finish {
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<String>,
    },
    NeedsAttention {
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Edit {
    #[serde(flatten)]
    pub op: Op,
    #[serde(flatten)]
    pub target: Target,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Op {
    Append {
        markdown: String,
    },
    Insert {
        markdown: String,
    },
    Replace {
        markdown: String,
    },
    Delete,
    ReplaceText {
        find: String,
        with: String,
        /// From 1.
        #[serde(skip_serializing_if = "Option::is_none")]
        occurrence: Option<usize>,
    },
}

named! {
    pub enum OpName {
        Append = "append",
        Insert = "insert",
        Replace = "replace",
        Delete = "delete",
        ReplaceText = "replace_text",
    }
}

impl Decision {
    pub fn action(&self) -> Action {
        match self {
            Self::Edit { .. } => Action::Edit,
            Self::Finish { .. } => Action::Finish,
            Self::NeedsAttention { .. } => Action::NeedsAttention,
        }
    }

    pub fn message(&self) -> Option<&str> {
        let (Self::Edit { message, .. }
        | Self::Finish { message }
        | Self::NeedsAttention { message }) = self;
        message.as_deref()
    }

    /// With a schema, an edit that no document of that schema could take is a mistake.
    pub fn read(field: Field<'_>, schema: Option<&Schema>) -> Option<Self> {
        field.table(|table| {
            table.allow_nulls();
            let action = table.tag("action")?;
            let message = table.get("message").and_then(Field::string);
            Some(match action {
                Action::Finish => Self::Finish { message },
                Action::NeedsAttention => Self::NeedsAttention { message },
                Action::Edit => {
                    let done = table.flag("done", false);
                    let edits = table.need("edits")?.some(|edit| Edit::read(edit, schema))?;
                    Self::Edit { edits: edits.into(), done, message }
                }
            })
        })
    }
}

impl Edit {
    fn read(field: Field<'_>, schema: Option<&Schema>) -> Option<Self> {
        field.table(|table| {
            table.allow_nulls();
            let name = table.tag("op")?;
            let (target, op) = (read_target(table, schema), Op::read(name, table));
            let edit = Self { op: op?, target: target? };
            match schema.and_then(|schema| edit.never_applies(schema)) {
                Some(_) if table.has_slip_for(&["section", "path", "node"]) => None,
                Some((message, help)) => field.reject(message, help),
                None => Some(edit),
            }
        })
    }

    /// What is wrong with the edit, whatever the document says, and what to do.
    pub fn never_applies(&self, schema: &Schema) -> Option<(&'static str, &'static str)> {
        let aim = Aim::of(&self.target, schema);
        let at_root = aim.types == [schema.top()];
        let holds_no_blocks = |&kind| schema.children_of(kind).is_empty();
        match self.op {
            Op::Insert { .. } if at_root => Some((
                "`insert` names no block to go before",
                "give that block's `path`, or use `append` to add at the end",
            )),
            Op::Delete if at_root && !aim.is_section => Some((
                "`delete` has no target",
                "give a `section`, `path` or `node`; to empty the document, `replace` it with \"\"",
            )),
            Op::Append { .. } if !aim.types.is_empty() && aim.types.iter().all(holds_no_blocks) => {
                Some((
                    "`append` aims at a block that cannot hold other blocks",
                    "use `insert` to add a block beside it, or `replace_text` to change its text",
                ))
            }
            _ => None,
        }
    }
}

impl Op {
    pub fn markdown(&self) -> Option<&str> {
        match self {
            Self::Append { markdown } | Self::Insert { markdown } | Self::Replace { markdown } => {
                Some(markdown)
            }
            Self::Delete | Self::ReplaceText { .. } => None,
        }
    }

    fn read(name: OpName, table: &mut Table<'_>) -> Option<Self> {
        Some(match name {
            OpName::Append => Self::Append { markdown: table.need("markdown")?.string()? },
            OpName::Insert => Self::Insert { markdown: table.need("markdown")?.string()? },
            OpName::Replace => Self::Replace { markdown: table.need("markdown")?.string()? },
            OpName::Delete => Self::Delete,
            OpName::ReplaceText => {
                let find = table.need("find").and_then(Field::filled);
                let with = table.need("with").and_then(Field::string);
                let occurrence =
                    table.get("occurrence").and_then(|field| field.number(1, usize::MAX));
                Self::ReplaceText { find: find?.to_owned(), with: with?, occurrence }
            }
        })
    }
}
