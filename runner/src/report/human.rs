//! The report for people.

use std::fmt::Display;
use std::io::{Result, Write};

use anstyle::{AnsiColor, Style};

use super::golden::Difference;
use super::{Golden, GoldenState, Inert, Report};
use crate::files::shown;
use crate::names::counted;
use crate::protocol::{
    Completion, Entry, Finding, Outcome, Reason, Status, Verdict, VerdictStatus,
};

const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default();
const NOTE: Style = AnsiColor::Yellow.on_default();
const FAINT: Style = Style::new().dimmed();
const BOLD: Style = Style::new().bold();

/// Beyond these, a list gives only its count. The JSON report has everything.
const MOST_LISTED: usize = 30;
const MOST_DIFF_LINES: usize = 40;

/// The outcome in colour, at a fixed width.
fn outcome_label(outcome: Outcome) -> impl Display {
    let style = match outcome {
        Outcome::Passed => GOOD,
        Outcome::Skipped => NOTE,
        Outcome::Failed | Outcome::Error => BAD,
    }
    .bold();
    format!("{style}{outcome:7}{style:#}")
}

pub fn write(report: &Report, out: &mut impl Write) -> Result<()> {
    let summary = report.summary();
    let is_listed = |entry: &Entry| match entry.outcome {
        Outcome::Passed => summary.passed <= MOST_LISTED,
        Outcome::Skipped => summary.skipped <= MOST_LISTED,
        Outcome::Failed | Outcome::Error => true,
    };
    let mut listed = report.missions.iter().filter(|entry| is_listed(entry)).peekable();
    let any_listed = listed.peek().is_some();
    listed.try_for_each(|entry| write_entry(entry, out))?;
    if any_listed {
        writeln!(out)?;
    }
    for (verb, paths, why) in [
        ("Wrote", &report.outputs.written, ""),
        (
            "Did not write",
            &report.outputs.withheld,
            ": not all missions on the document ran and passed",
        ),
    ] {
        match paths.len() {
            0..=5 => paths
                .iter()
                .try_for_each(|path| writeln!(out, "{verb} {}{why}", Inert(&shown(path))))?,
            count => writeln!(out, "{verb} {count} outputs{why}")?,
        }
    }
    write_run_notes(report, out)?;
    let counts = [
        (summary.passed, format!("{} passed", summary.passed)),
        (summary.failed, format!("{} failed", summary.failed)),
        (summary.errors, counted(summary.errors, "error")),
        (summary.skipped, format!("{} skipped", summary.skipped)),
    ];
    let counts: Vec<String> =
        counts.into_iter().filter(|&(count, _)| count > 0).map(|(_, text)| text).collect();
    let (style, verdict) = match report.outcome() {
        _ if report.interrupted => (NOTE.bold(), "Interrupted"),
        Outcome::Passed => (GOOD.bold(), "Passed"),
        Outcome::Error => (BAD.bold(), "Error"),
        _ => (BAD.bold(), "Failed"),
    };
    writeln!(
        out,
        "{style}{verdict}{style:#} ({}: {})",
        counted(summary.total, "mission"),
        counts.join(", ")
    )
}

/// What concerns the run as a whole: its problems and its golden file.
pub fn write_run_notes(report: &Report, out: &mut impl Write) -> Result<()> {
    for problem in &report.problems {
        writeln!(out, "{BAD}Error:{BAD:#} {}", Inert(problem))?;
    }
    report.golden.iter().try_for_each(|golden| write_golden(golden, out))
}

fn write_entry(entry: &Entry, out: &mut impl Write) -> Result<()> {
    let ending = match (entry.status, entry.completion, entry.reason) {
        (_, _, Some(reason)) if entry.outcome == Outcome::Passed => {
            format!("{reason}, as expected")
        }
        (_, _, Some(reason)) => reason.to_string(),
        (_, Some(_), _) if entry.outcome != Outcome::Passed => {
            "completed, which `expect` does not allow".to_owned()
        }
        (_, Some(Completion::Verified), _) => "verified".to_owned(),
        (_, Some(Completion::ModelReported), _) => "finished, with no brief to verify".to_owned(),
        (status, ..) => status.to_string(),
    };
    let work = match &entry.bot {
        Some(bot) if entry.status != Status::Skipped => {
            format!("; {}, {}", Inert(bot), counted(entry.steps.len(), "step"))
        }
        _ => String::new(),
    };
    let (label, id) = (outcome_label(entry.outcome), Inert(&entry.id));
    writeln!(out, "{label} {BOLD}{id}{BOLD:#} {FAINT}({ending}{work}){FAINT:#}")?;
    if entry.outcome == Outcome::Passed {
        return Ok(());
    }
    for line in entry.message.iter().flat_map(|message| message.lines()).take(MOST_DIFF_LINES) {
        writeln!(out, "  {}", Inert(line))?;
    }
    for line in entry.planner_output.iter().flat_map(|output| output.lines()) {
        writeln!(out, "  {FAINT}|{FAINT:#} {}", Inert(line))?;
    }
    let file = entry.file.as_deref().map_or_else(|| entry.document.clone(), shown);
    for verdict in entry.verification.iter().flat_map(|verification| &verification.requirements) {
        write_verdict(verdict, &file, out)?;
    }
    if !entry.diff.is_empty() {
        let waits = entry.reason == Some(Reason::ManualReview);
        writeln!(
            out,
            "  {} to {}:",
            if waits { "Its changes" } else { "The changes that it tried" },
            Inert(&file)
        )?;
        write_diff(&entry.diff, out)?;
    }
    Ok(())
}

fn write_verdict(verdict: &Verdict, file: &str, out: &mut impl Write) -> Result<()> {
    let id = Inert(&verdict.id);
    if let (VerdictStatus::NotChecked, Some(description)) = (verdict.status, &verdict.description) {
        writeln!(out, "  {NOTE}[{id}]{NOTE:#} for a person to check: {}", Inert(description))?;
    }
    for finding in &verdict.findings {
        writeln!(
            out,
            "  {}{}: {BAD}[{id}]{BAD:#} {}",
            Inert(file),
            place(finding),
            Inert(&finding.message)
        )?;
        if let (Some(line), Some(excerpt)) = (finding.line, &finding.excerpt) {
            let [before, from] = [&excerpt.before, &excerpt.from]
                .map(|text| Inert(text).to_string().replace('\t', " "));
            let indent = unicode_width::UnicodeWidthStr::width(&*before);
            writeln!(out, "  {FAINT}{line:>5} |{FAINT:#} {before}{from}")?;
            writeln!(out, "  {FAINT}{:>5} |{FAINT:#} {:indent$}{BAD}^{BAD:#}", "", "")?;
        }
    }
    Ok(())
}

fn place(finding: &Finding) -> String {
    match finding.line.zip(finding.column) {
        Some((line, column)) => format!(":{line}:{column}"),
        None if finding.path.is_empty() => String::new(),
        None => format!(" at {:?}", finding.path),
    }
}

fn write_diff(diff: &str, out: &mut impl Write) -> Result<()> {
    let mut lines = diff.lines();
    for line in lines.by_ref().take(MOST_DIFF_LINES) {
        let style = match line.chars().next() {
            Some('+') => GOOD,
            Some('-') => BAD,
            _ => FAINT,
        };
        writeln!(out, "    {style}{}{style:#}", Inert(line))?;
    }
    match lines.count() {
        0 => Ok(()),
        more => writeln!(
            out,
            "    {FAINT}… and {} in the JSON report{FAINT:#}",
            counted(more, "more line")
        ),
    }
}

fn write_golden(golden: &Golden, out: &mut impl Write) -> Result<()> {
    let name = shown(&golden.path);
    let name = Inert(&name);
    match &golden.state {
        GoldenState::Matches => return writeln!(out, "Matches the golden file {name}"),
        GoldenState::Blessed => return writeln!(out, "Wrote the golden file {name}"),
        GoldenState::NotBlessed => {
            return writeln!(
                out,
                "{BAD}Did not write the golden file{BAD:#} {name}: every mission has to pass first"
            );
        }
        GoldenState::Missing => writeln!(out, "{BAD}The golden file {name} is missing{BAD:#}")?,
        GoldenState::Unreadable { cause } => {
            writeln!(out, "{BAD}Cannot read the golden file {name}{BAD:#}: {}", Inert(cause))?;
        }
        GoldenState::Differs { differences } => {
            writeln!(
                out,
                "{BAD}Differs from the golden file {name}{BAD:#} (- golden, + this run)"
            )?;
            differences
                .iter()
                .take(MOST_LISTED)
                .try_for_each(|difference| write_difference(difference, out))?;
            if differences.len() > MOST_LISTED {
                writeln!(
                    out,
                    "  … and {} in the JSON report",
                    counted(differences.len() - MOST_LISTED, "more mission")
                )?;
            }
        }
    }
    golden.accept.iter().try_for_each(|command| {
        writeln!(out, "To accept this run: {BOLD}{}{BOLD:#}", Inert(command))
    })
}

fn write_difference(difference: &Difference, out: &mut impl Write) -> Result<()> {
    let (mission, what, diff) = match difference {
        Difference::Added { mission } => (mission, "is not in the golden file", ""),
        Difference::Removed { mission } => {
            (mission, "is in the golden file, but not in the manifest", "")
        }
        Difference::Changed { mission, diff } => (mission, "has changed:", &**diff),
    };
    writeln!(out, "  {BOLD}{}{BOLD:#} {what}", Inert(mission))?;
    // The line numbers are those of an outline that nobody sees.
    let lines = diff
        .split_inclusive('\n')
        .skip(1)
        .map(|line| if line.starts_with("@@") { " …\n" } else { line });
    write_diff(&lines.collect::<String>(), out)
}
