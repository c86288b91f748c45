//! Markdown, for a job summary or a comment.

use std::io::{Result, Write};

use docmuster_document::names::counted;

use super::notice::Notices;
use super::{Inert, Report, wording};

/// GitHub drops a job summary of more than 1 MiB.
const MOST_BYTES: usize = 900_000;

pub(super) fn write(report: &Report, out: &mut impl Write) -> Result<()> {
    let (verdict, details) = wording::summary(report);
    writeln!(out, "## docmuster: {verdict}\n\n{details}")?;
    let (tally, notices) = (wording::tally(report), Notices::new(report));
    for notice in notices.of_run() {
        writeln!(out, "\n**{}**: {}", notice.severity, text(&notice.message))?;
    }
    for comparison in report.comparisons() {
        let row = |cells: &Vec<String>| {
            format!("| {} |", cells.iter().map(|it| text(it)).collect::<Vec<_>>().join(" | "))
        };
        let mut rows: Vec<String> = comparison.table().iter().map(row).collect();
        rows.insert(1, format!("|---|{}", "--:|".repeat(comparison.bots.len())));
        writeln!(out, "\n{}", rows.join("\n"))?;
    }
    if !tally.is_empty() {
        let unit = if report.is_check { "Files" } else { "Missions" };
        writeln!(out, "\n| Requirement | Severity | Findings | {unit} |\n|---|---|--:|--:|")?;
    }
    for row in tally {
        writeln!(
            out,
            "| {} | {} | {} | {} |",
            text(row.requirement),
            row.severity,
            row.findings,
            row.missions
        )?;
    }
    let mut rows = report.entries().flat_map(|entry| notices.of(entry)).peekable();
    if rows.peek().is_some() {
        writeln!(out, "\n| Place | Severity | Requirement | Finding |\n|---|---|---|---|")?;
    }
    let mut bytes = 0;
    while let Some(notice) = rows.next_if(|_| bytes < MOST_BYTES) {
        let place = notice.place().unwrap_or_default();
        let row = format!(
            "| {} | {} | {} | {} |\n",
            text(&place),
            notice.severity,
            text(notice.rule),
            text(&notice.message)
        );
        bytes += row.len();
        out.write_all(row.as_bytes())?;
    }
    match rows.count() {
        0 => Ok(()),
        more => writeln!(out, "\n… and {} in the JSON report.", counted(more, "more finding")),
    }
}

/// Text that stays text in a table cell.
fn text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len() + 16);
    for c in Inert(&text.replace('\n', " ")).to_string().chars() {
        match c {
            // GitHub makes mentions and links of these even when they are escaped.
            '@' | '#' => escaped.extend(['\\', c, '\u{2060}']),
            ' ' | ',' | ';' | '"' | '\'' | '-' | '/' | '?' => escaped.push(c),
            '<' => escaped.push_str("&lt;"),
            _ if c.is_ascii_punctuation() => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}
