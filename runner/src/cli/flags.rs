//! Flags that stand for a manifest's keys, and so go through the same readers.

use docmuster_document::input::{Problem, Problems, SourceFile};
use serde_json::{Value, json};

use super::args::{BotKeys, ReadingArgs};
use super::exit::Failure;

/// Without the keys that were not given.
pub(super) fn as_table(keys: &impl serde::Serialize) -> Value {
    let mut table = json!(keys);
    if let Value::Object(fields) = &mut table {
        fields.retain(|_, value| !value.is_null() && *value != json!([]));
    }
    table
}

/// The user has never seen the text that the flags were turned into.
pub(super) fn without_places(
    mut problems: Problems,
    is_made_up: impl Fn(&SourceFile) -> bool,
) -> Problems {
    for problem in &mut problems.0 {
        problem.place.take_if(|(file, _)| is_made_up(file));
    }
    problems
}

/// One table with the keys of both.
pub(super) fn with(keys: Value, more: Value) -> Value {
    let both = [keys, as_table(&more)].into_iter().filter_map(|it| it.as_object().cloned());
    Value::Object(both.flatten().collect())
}

/// The `[[bots]]` entry that flags stand for. It has the id of its profile.
pub(super) fn bot_table(
    id: &str,
    planner: Option<&str>,
    command: Option<&str>,
    keys: &BotKeys,
) -> Result<Value, Failure> {
    let unclosed =
        || Failure::BadInput(Problem::new("`--command` has a quote that is not closed").into());
    let command = command.map(|line| shlex::split(line).ok_or_else(unclosed)).transpose()?;
    let planner = planner.unwrap_or("command");
    Ok(with(
        as_table(keys),
        json!({ "id": id, "profile": id, "planner": planner, "command": command }),
    ))
}

impl ReadingArgs {
    /// A `[[documents]]` entry that does not say yet where the document is.
    pub(super) fn document_table(&self, id: &str) -> Value {
        let schema = self.schema.as_ref().map(|path| path.to_string_lossy());
        as_table(&json!({ "id": id, "schema": schema, "fragment": self.fragment }))
    }
}
