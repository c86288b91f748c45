//! SARIF 2.1.0, for code scanning.

use std::collections::HashMap;
use std::io::{Result, Write};

use docmuster_check::Severity;
use docmuster_document::files::RealPaths;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Report;
use super::json::write_pretty;
use super::notice::{Notice, Notices};
use super::terminal::inert_lines;
use crate::protocol::Outcome;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// Code scanning refuses the whole file if it has more.
const MOST_RESULTS: usize = 25_000;
const HELP: &str = "The result's message says what is wrong, followed by any advice that the brief gives. \
With `--format human`, docmuster shows it in the document.";

pub(super) fn write(report: &Report, out: &mut impl Write) -> Result<()> {
    let notices = Notices::new(report);
    // Code scanning refuses a result that has no place.
    let (mut placed, placeless): (Vec<_>, Vec<_>) =
        notices.all().partition(|notice| notice.file.is_some());
    let notification = |level, text: &str| json!({ "level": level, "message": message(text) });
    let mut notifications: Vec<Value> =
        placeless.iter().map(|notice| notification(notice.severity, &notice.message)).collect();
    if placed.len() > MOST_RESULTS {
        let text = format!("only {MOST_RESULTS} of the {} results are listed", placed.len());
        notifications.push(notification(Severity::Warning, &text));
        placed.sort_by_key(|notice| notice.severity != Severity::Error);
        placed.truncate(MOST_RESULTS);
    }
    let (mut rules, mut indexes) = (Vec::new(), HashMap::new());
    let (mut results, mut real_paths) = (Vec::new(), RealPaths::default());
    for notice in &placed {
        let index = *indexes.entry(notice.rule).or_insert_with(|| {
            rules.push(rule(notice));
            rules.len() - 1
        });
        // It cannot show a result through a symbolic link.
        let file = notices.real_file(notice, &mut real_paths);
        results.extend(file.map(|file| result(notice, &file, index)));
    }
    let run = json!({
        "tool": { "driver": { "name": "docmuster", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
        "invocations": [{
            "executionSuccessful": report.outcome() != Outcome::Error && !report.interrupted,
            "toolExecutionNotifications": notifications,
        }],
        "columnKind": "unicodeCodePoints",
        "results": results,
    });
    write_pretty(&json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }), out)
}

/// Code scanning requires both descriptions and the help.
fn rule(notice: &Notice<'_>) -> Value {
    let described = format!(
        "`{}` is a requirement of a brief, or a reason for which a run did not pass.",
        notice.rule
    );
    json!({
        "id": notice.rule,
        "shortDescription": message(notice.rule),
        "fullDescription": message(&described),
        "help": message(HELP),
        "defaultConfiguration": { "level": notice.severity },
    })
}

fn result(notice: &Notice<'_>, file: &str, rule: usize) -> Value {
    let (line, column) = notice.position().unwrap_or((1, 1));
    json!({
        "ruleId": notice.rule,
        "ruleIndex": rule,
        "level": notice.severity,
        "message": message(&notice.message),
        "locations": [{ "physicalLocation": {
            "artifactLocation": { "uri": utf8_percent_encode(file, IN_URI).to_string() },
            "region": { "startLine": line, "startColumn": column },
        } }],
    })
}

/// In a message, braces are placeholders and `[text](address)` is a link.
fn message(text: &str) -> Value {
    let mut text = inert_lines(text).replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    json!({ "text": text })
}
