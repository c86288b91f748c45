//! Reads what a command or a model answered. An error says why that is no decision.

use super::Secrets;
use crate::input::{Problem, Problems, Reader, Syntax};
use crate::protocol::Decision;

pub const MOST_EDITS: usize = 20;
pub const MOST_BYTES: usize = 64 << 10;

pub fn of_command(answer: &[u8], secrets: &Secrets) -> Result<Decision, String> {
    let text = str::from_utf8(answer).map_err(|_| "it is not UTF-8")?;
    without_keys(Decision::from_json(text), secrets)
}

/// No provider enforces limits, and not every server enforces the schema.
pub fn of_model(answer: &str, secrets: &Secrets) -> Result<Decision, String> {
    if answer.len() > MOST_BYTES {
        return Err(format!("it is longer than {} KiB", MOST_BYTES >> 10));
    }
    let decision = without_keys(unwrapped(answer), secrets)?;
    match decision.edits().len() {
        0..=MOST_EDITS => Ok(decision),
        count => Err(format!("it has {count} edits, and {MOST_EDITS} are allowed")),
    }
}

fn unwrapped(answer: &str) -> Result<Decision, Problems> {
    let reader = Reader::new("answer", answer, Syntax::Json)?;
    let decision =
        reader.root("answer").table(|table| Decision::read(table.need("decision")?, None));
    reader.finish(decision)
}

/// A key that was spelt with escapes shows only once the JSON has been read.  Hiding one in an
/// edit would change the text behind the user's back, and it may be a stand-in that is also a word.
fn without_keys(read: Result<Decision, Problems>, secrets: &Secrets) -> Result<Decision, String> {
    let explain = |problem: &Problem| match &problem.help {
        Some(help) => format!("{problem} ({help})"),
        None => problem.to_string(),
    };
    if read.as_ref().is_ok_and(|decision| secrets.are_in_json(&decision.edits())) {
        return Err("its edits have an API key in them; if that is a stand-in, use one of fewer than 8 characters".to_owned());
    }
    let read = read.and_then(|decision| match serde_json::to_string(&decision) {
        Ok(json) if secrets.are_in(&json) => Decision::from_json(&secrets.hide(&json)),
        _ => Ok(decision),
    });
    read.map_err(|problems| {
        secrets.hide(&problems.0.iter().take(5).map(explain).collect::<Vec<_>>().join("; "))
    })
}
