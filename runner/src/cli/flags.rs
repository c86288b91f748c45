//! Flags that stand for a manifest's keys, and so go through the same readers.

use docmuster::input::{Problems, SourceFile};
use serde_json::{Value, json};

/// Without the keys that were not given.
pub fn as_table(keys: &impl serde::Serialize) -> Value {
    let mut table = json!(keys);
    if let Value::Object(fields) = &mut table {
        fields.retain(|_, value| !value.is_null() && *value != json!([]));
    }
    table
}

/// The user has never seen the text that the flags were turned into.
pub fn without_places(
    mut problems: Problems,
    is_made_up: impl Fn(&SourceFile) -> bool,
) -> Problems {
    for problem in &mut problems.0 {
        problem.place.take_if(|(file, _)| is_made_up(file));
    }
    problems
}
