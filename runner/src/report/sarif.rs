//! SARIF 2.1.0, for code scanning.

use std::collections::HashMap;
use std::io::{Result, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::notice::{Notice, Notices};
use super::terminal::inert_lines;
use super::{Report, json::write_pretty};
use crate::protocol::Outcome;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn write(report: &Report, out: &mut impl Write) -> Result<()> {
    let (mut rules, mut indexes) = (Vec::new(), HashMap::new());
    let (mut results, mut notifications) = (Vec::new(), Vec::new());
    for notice in Notices::new(report).all() {
        // Code scanning refuses a result that has no place.
        let Some(file) = &notice.file else {
            notifications
                .push(json!({ "level": notice.severity, "message": message(&notice.message) }));
            continue;
        };
        let index = *indexes.entry(notice.rule).or_insert_with(|| {
            let level = json!({ "level": notice.severity });
            rules.push(json!({ "id": notice.rule, "shortDescription": message(notice.rule), "defaultConfiguration": level }));
            rules.len() - 1
        });
        results.push(result(&notice, file, index));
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
