//! What a planner may decide. A script's steps and a command's answers are read by the same code.

use std::sync::Arc;

use docmuster_document::edit::{Edit, Find};
use docmuster_document::input::{Field, Problems, Reader, Syntax, Table};
use docmuster_document::model::{Schema, Target};
use docmuster_document::names::named;
use docmuster_document::targeting::read_target;
use serde::{Deserialize, Deserializer, Serialize, de};

named! {
    pub enum Action {
        Edit = "edit",
        Inspect = "inspect",
        Comment = "comment",
        Finish = "finish",
        NeedsAttention = "needs_attention",
    }
}

named! {
    /// The `verdict` with which a planner finishes.
    pub enum Judgement {
        Approve = "approve",
        Reject = "reject",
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
    Inspect {
        #[serde(flatten)]
        target: Target,
        #[serde(flatten)]
        find: Option<Find>,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<String>,
    },
    Comment {
        #[serde(flatten)]
        target: Target,
        #[serde(flatten)]
        find: Option<Find>,
        message: String,
    },
    Finish {
        #[serde(skip_serializing_if = "Option::is_none")]
        verdict: Option<Judgement>,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<String>,
    },
    NeedsAttention {
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<String>,
    },
}

impl Decision {
    pub fn edits(&self) -> &[Edit] {
        if let Self::Edit { edits, .. } = self { edits } else { &[] }
    }

    pub fn action(&self) -> Action {
        match self {
            Self::Edit { .. } => Action::Edit,
            Self::Inspect { .. } => Action::Inspect,
            Self::Comment { .. } => Action::Comment,
            Self::Finish { .. } => Action::Finish,
            Self::NeedsAttention { .. } => Action::NeedsAttention,
        }
    }

    /// What it says of the mission. A comment speaks only of its own place.
    pub fn message(&self) -> Option<&str> {
        match self {
            Self::Edit { message, .. }
            | Self::Inspect { message, .. }
            | Self::Finish { message, .. }
            | Self::NeedsAttention { message } => message.as_deref(),
            Self::Comment { .. } => None,
        }
    }

    /// Any message, a comment's too.
    pub(crate) fn message_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Edit { message, .. }
            | Self::Inspect { message, .. }
            | Self::Finish { message, .. }
            | Self::NeedsAttention { message } => message.as_mut(),
            Self::Comment { message, .. } => Some(message),
        }
    }

    /// Reads a decision as a command would print it.
    pub fn from_json(json: &str) -> Result<Self, Problems> {
        let reader = Reader::new("answer", json, Syntax::Json)?;
        let decision = Self::read(reader.root("decision"), None);
        reader.finish(decision)
    }

    /// With a schema, an edit that no document of that schema could take is a mistake.
    pub fn read(field: Field<'_>, schema: Option<&Schema>) -> Option<Self> {
        field.table(|table| {
            table.allow_nulls();
            let action = table.tag("action")?;
            let message = table.get("message").and_then(Field::string);
            Some(match action {
                Action::Finish => {
                    Self::Finish { verdict: table.get("verdict").and_then(Field::choice), message }
                }
                Action::NeedsAttention => Self::NeedsAttention { message },
                Action::Inspect => {
                    let (target, find) = read_place(table, schema)?;
                    Self::Inspect { target, find, message }
                }
                Action::Comment => {
                    let place = read_place(table, schema);
                    let message = table.need("message")?.filled()?.to_owned();
                    place.map(|(target, find)| Self::Comment { target, find, message })?
                }
                Action::Edit => {
                    let done = table.flag("done", false);
                    let edits = table.need("edits")?.some(|edit| Edit::read(edit, schema))?;
                    Self::Edit { edits: edits.into(), done, message }
                }
            })
        })
    }
}

fn read_place(table: &mut Table<'_>, schema: Option<&Schema>) -> Option<(Target, Option<Find>)> {
    let target = read_target(table, schema);
    let has_find = table.get("find").or(table.get("occurrence")).is_some();
    let find = if has_find { Some(Find::read(table)?) } else { None };
    Some((target?, find))
}

impl<'de> Deserialize<'de> for Decision {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_json(&serde_json::Value::deserialize(deserializer)?.to_string())
            .map_err(de::Error::custom)
    }
}
