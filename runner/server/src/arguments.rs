//! Reading what a request says.

use docmuster_document::edit::Find;
use docmuster_document::input::{Field, Reader, Syntax, Table};
use docmuster_document::model::Target;
use docmuster_document::targeting::read_target;
use serde_json::Value;

use super::CallError;

pub(super) struct Place {
    pub target: Target,
    pub find: Option<Find>,
}

pub(super) fn read_place(table: &mut Table<'_>) -> Option<Place> {
    let (target, has_find) =
        (read_target(table, None), table.get("find").or(table.get("occurrence")).is_some());
    Some(Place { find: if has_find { Some(Find::read(table)?) } else { None }, target: target? })
}

/// Reads arguments as a manifest's keys are read, with the same help for slips.
pub(super) fn read_arguments<T>(
    arguments: &Value,
    read: impl FnOnce(&mut Table<'_>) -> Option<T>,
) -> Result<T, CallError> {
    let reader = Reader::new("arguments", &arguments.to_string(), Syntax::Json)
        .map_err(docmuster_document::input::Problems::from)?;
    let read = reader.root("arguments").table(|table| {
        table.allow_nulls();
        read(table)
    });
    Ok(reader.finish(read)?)
}

pub(super) fn optional(table: &mut Table<'_>, key: &'static str) -> Option<String> {
    table.get(key).and_then(Field::filled).map(str::to_owned)
}

pub(super) fn needed(table: &mut Table<'_>, key: &'static str) -> Option<String> {
    table.need(key).and_then(Field::filled).map(str::to_owned)
}
