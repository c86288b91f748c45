//! Reads what a command or a model answered. An error says why that cannot be used.

mod wrapping;

use docmuster_document::input::{Data, Problem, Problems, Reader, Syntax, Value};

use super::{Cause, ModelFault, decision_schema};
use crate::protocol::{Decision, Request};
use crate::secrets::Secrets;

pub(super) const MOST_EDITS: usize = 20;
pub(super) const MOST_BYTES: usize = 64 << 10;

pub(super) fn of_command(
    answer: &[u8],
    request: &Request<'_>,
    secrets: &Secrets,
) -> Result<Decision, Cause> {
    let text = str::from_utf8(answer).map_err(|_| Cause::NotADecision("it is not UTF-8".into()))?;
    let decision = Decision::from_json(text)
        .map_err(|problems| Cause::NotADecision(explain(&problems, secrets)))?;
    without_secrets(decision, request, secrets)
}

pub(super) fn of_model(
    answer: &str,
    request: &Request<'_>,
    secrets: &Secrets,
) -> Result<Decision, Cause> {
    let decision = read_within_limits(answer, secrets).map_err(ModelFault::NotADecision)?;
    without_secrets(decision, request, secrets)
}

/// No provider enforces limits, and not every server enforces the schema.
fn read_within_limits(answer: &str, secrets: &Secrets) -> Result<Decision, String> {
    let json = wrapping::json_in(answer)?;
    if json.len() > MOST_BYTES {
        return Err(format!("it is longer than {} KiB", MOST_BYTES >> 10));
    }
    let decision = read_from_model(json).map_err(|problems| explain(&problems, secrets))?;
    match decision.edits().len() {
        0..=MOST_EDITS => Ok(decision),
        count => Err(format!("it has {count} edits, and {MOST_EDITS} are allowed")),
    }
}

pub(super) fn read_from_model(json: &str) -> Result<Decision, Problems> {
    let mut parsed = Syntax::Json.parse(json).map_err(|error| Problem::new(error.to_string()))?;
    keep_spelling_of_cells(&mut parsed, json, false);
    let mut answer = parsed.to_json();
    if let Some(decision) = answer.get_mut("decision") {
        decision_schema::translate(decision)?;
    }
    let reader = Reader::new("answer", &answer.to_string(), Syntax::Json)?;
    let decision =
        reader.root("answer").table(|table| Decision::read(table.need("decision")?, None));
    reader.finish(decision)
}

/// A cell that is given as the number 2.50 must not become 2.5.
fn keep_spelling_of_cells(value: &mut Value, source: &str, is_cell: bool) {
    match &mut value.data {
        Data::Number(_) if is_cell => {
            value.data = Data::Text(value.scalar(source).unwrap_or_default());
        }
        Data::List(items) => {
            for item in items {
                keep_spelling_of_cells(item, source, is_cell);
            }
        }
        Data::Table(entries) => {
            for entry in entries {
                keep_spelling_of_cells(&mut entry.value, source, entry.key == "cells");
            }
        }
        _ => {}
    }
}

fn explain(problems: &Problems, secrets: &Secrets) -> String {
    let with_help = |problem: &Problem| match &problem.help {
        Some(help) => format!("{problem} ({help})"),
        None => problem.to_string(),
    };
    secrets.hide(&problems.0.iter().take(5).map(with_help).collect::<Vec<_>>().join("; "))
}

/// This comes after reading, since a secret may be spelt with escapes. Only a message is changed:
/// hiding one in an edit would change the text behind the user's back.
pub(super) fn without_secrets(
    mut decision: Decision,
    request: &Request<'_>,
    secrets: &Secrets,
) -> Result<Decision, Cause> {
    if let Some(message) = decision.message_mut() {
        *message = secrets.hide(message);
    }
    if secrets.leak_into(&decision, request) {
        let holder = if decision.edits().is_empty() { "its target has" } else { "its edits have" };
        return Err(Cause::LeaksSecret { holder });
    }
    Ok(decision)
}
