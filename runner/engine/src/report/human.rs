//! The report for people.

use std::fmt::Display;
use std::io::{Result, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use docmuster_check::{Finding, Severity, Verdict};
use docmuster_document::files::shown;
use docmuster_document::model::Position;
use docmuster_document::names::{Named, counted, quoted};

use super::golden::Difference;
use super::notice::unmet;
use super::{BaselineUse, Golden, GoldenState, Inert, Report, tables, wording};
use crate::protocol::{Comment, Entry, Outcome, ScenarioEntry, Status};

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

pub(super) fn write(report: &Report, out: &mut impl Write) -> Result<()> {
    let summary = report.summary();
    let is_listed = |entry: &Entry| match entry.outcome {
        Outcome::Passed => {
            !report.is_check && summary.passed <= MOST_LISTED
                || unmet(entry).next().is_some()
                || !entry.comments.is_empty()
                || !entry.proposals.is_empty()
                || report.is_dry_run && !entry.diff.is_empty()
        }
        Outcome::Skipped => summary.skipped <= MOST_LISTED,
        Outcome::Failed | Outcome::Error => true,
    };
    let mut listed = report.missions.iter().filter(|entry| is_listed(entry)).peekable();
    let any_listed = listed.peek().is_some();
    listed.try_for_each(|entry| write_entry(report, entry, report.is_dry_run, out))?;
    report.scenarios.iter().try_for_each(|scenario| write_scenario(report, scenario, out))?;
    if any_listed || !report.scenarios.is_empty() {
        writeln!(out)?;
    }
    for comparison in report.comparisons() {
        tables::write_table(&comparison.table(), out)?;
        writeln!(out)?;
    }
    if report.usage().tokens() > 0 {
        writeln!(out, "Used {}", wording::usage(report.usage()))?;
    }
    for (verb, paths, why) in [
        (if report.is_dry_run { "Would write" } else { "Wrote" }, &report.outputs.written, ""),
        (
            "Did not write",
            &report.outputs.withheld,
            ": not all missions on the document ran and passed, or it has none",
        ),
    ] {
        match paths.len() {
            0..=5 => paths
                .iter()
                .try_for_each(|path| writeln!(out, "{verb} {}{why}", Inert(&shown(path))))?,
            count => writeln!(out, "{verb} {count} outputs{why}")?,
        }
    }
    write_tally(report, out)?;
    write_run_notes(report, out)?;
    let (verdict, details) = wording::summary(report);
    let style = if report.outcome() == Outcome::Passed { GOOD } else { BAD }.bold();
    writeln!(out, "{style}{verdict}{style:#} ({details})")
}

/// Counts by requirement, once there are too many findings to take in.
fn write_tally(report: &Report, out: &mut impl Write) -> Result<()> {
    let tally = wording::tally(report);
    if tally.iter().map(|row| row.findings).sum::<usize>() < 10 {
        return Ok(());
    }
    writeln!(
        out,
        "{BOLD}Findings  {:>8}  Requirement{BOLD:#}",
        if report.is_check { "Files" } else { "Missions" }
    )?;
    for row in tally {
        let note = if row.severity == Severity::Warning { " (warning)" } else { "" };
        writeln!(
            out,
            "{:>8}  {:>8}  {}{note}",
            row.findings,
            row.missions,
            Inert(row.requirement)
        )?;
    }
    writeln!(out)
}

/// What concerns the run as a whole.
pub fn write_run_notes(report: &Report, out: &mut impl Write) -> Result<()> {
    report.baseline.iter().try_for_each(|baseline| write_baseline(baseline, out))?;
    for problem in report.problems.iter().chain(&report.failures) {
        writeln!(out, "{BAD}Error:{BAD:#} {}", Inert(problem))?;
    }
    report.golden.iter().try_for_each(|golden| write_golden(golden, out))
}

fn write_baseline(baseline: &BaselineUse, out: &mut impl Write) -> Result<()> {
    let (name, known) = (shown(&baseline.path), counted(baseline.known, "finding"));
    match baseline.written {
        true => writeln!(out, "Wrote the baseline {} with {known}", Inert(&name))?,
        false if baseline.known > 0 => {
            writeln!(out, "The baseline {} excused {known}", Inert(&name))?
        }
        false => {}
    }
    if !baseline.stale.is_empty() {
        writeln!(out, "{NOTE}{}{NOTE:#}", Inert(&wording::stale(baseline)))?;
    }
    for stale in baseline.stale.iter().take(MOST_LISTED) {
        writeln!(
            out,
            "  {}: [{}] {}",
            Inert(&stale.mission),
            Inert(&stale.requirement),
            Inert(&stale.finding)
        )?;
    }
    write_more(baseline.stale.len().saturating_sub(MOST_LISTED), out)
}

fn write_more(more: usize, out: &mut impl Write) -> Result<()> {
    if more > 0 {
        writeln!(out, "  {FAINT}… and {more} more in the JSON report{FAINT:#}")
    } else {
        Ok(())
    }
}

fn write_scenario(report: &Report, scenario: &ScenarioEntry, out: &mut impl Write) -> Result<()> {
    let (overall, turns) = (scenario.overall(), counted(scenario.turns.len(), "turn"));
    let facts = match &scenario.explored {
        None if overall.outcome == Outcome::Passed && overall.status != Status::Completed => {
            format!("scenario; {turns}; fails, as expected")
        }
        None => format!("scenario; {turns}"),
        Some(explored) => wording::explored(explored),
    };
    writeln!(
        out,
        "{} {BOLD}{}{BOLD:#} {FAINT}({facts}){FAINT:#}",
        outcome_label(overall.outcome),
        Inert(&overall.id)
    )?;
    for warning in scenario.explored.iter().flat_map(|explored| &explored.warnings) {
        writeln!(out, "  {NOTE}warning:{NOTE:#} {}", Inert(warning))?;
    }
    if overall.outcome != Outcome::Passed && !scenario.has_failing_schedule() {
        return overall
            .message
            .iter()
            .try_for_each(|message| writeln!(out, "  {}", Inert(message)));
    }
    write_details(report, overall, report.is_dry_run, "The merged changes to", out)?;
    if scenario.turns.is_empty() || !overall.is_failure() && !report.is_dry_run {
        return Ok(());
    }
    for entry in scenario.missions().filter(|entry| entry.is_failure()) {
        let mut text = Vec::new();
        write_entry(report, entry, false, &mut text)?;
        text.split_inclusive(|&byte| byte == b'\n')
            .try_for_each(|line| out.write_all(&[b"  ", line].concat()))?;
    }
    writeln!(out)?;
    tables::write_timeline(scenario, out)?;
    writeln!(out, "\n  {BOLD}{}{BOLD:#}", Inert(&scenario.schedule_line()))
}

/// One mission with all of its steps and edits. Its document's name starts at `folder`.
pub fn write_entry_in_full(entry: &Entry, folder: &Path, out: &mut impl Write) -> Result<()> {
    write_entry(&Report { folder: folder.to_owned(), ..Report::default() }, entry, true, out)?;
    if !entry.steps.is_empty() {
        writeln!(out, "  Its steps:")?;
    }
    for (number, step) in (1..).zip(&entry.steps) {
        let action = step.action.map_or("no decision", Named::name);
        let message =
            step.message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
        writeln!(out, "    {number}. {action}, {}{}", step.result, Inert(&message))?;
    }
    Ok(())
}

fn write_entry(report: &Report, entry: &Entry, in_full: bool, out: &mut impl Write) -> Result<()> {
    let ending = wording::ending(entry);
    let work = match &entry.bot {
        Some(bot) if entry.status != Status::Skipped => {
            format!("; {}, {}", Inert(bot), counted(entry.steps.len(), "step"))
        }
        _ => String::new(),
    };
    let (label, id) = (outcome_label(entry.outcome), Inert(&entry.id));
    writeln!(out, "{label} {BOLD}{id}{BOLD:#} {FAINT}({ending}{work}){FAINT:#}")?;
    write_details(report, entry, in_full, "Its edits of", out)
}

fn write_details(
    report: &Report,
    entry: &Entry,
    in_full: bool,
    diff_title: &str,
    out: &mut impl Write,
) -> Result<()> {
    let file = |finding: Option<&Finding>| {
        report.file_of(entry, finding).map_or_else(|| entry.document.clone(), |path| shown(&path))
    };
    let verdicts =
        |out: &mut _| unmet(entry).try_for_each(|verdict| write_verdict(verdict, &file, out));
    entry.comments.iter().try_for_each(|comment| write_comment(comment, out))?;
    if !entry.proposals.is_empty() {
        let proposals = counted(entry.proposals.len(), "proposal");
        writeln!(out, "  {proposals}, which `docmuster review list` shows")?;
    }
    if entry.outcome == Outcome::Passed && !in_full {
        return verdicts(out);
    }
    for line in entry.message.iter().flat_map(|message| message.lines()).take(MOST_DIFF_LINES) {
        writeln!(out, "  {}", Inert(line))?;
    }
    for line in entry.planner_output.iter().flat_map(|output| output.lines()) {
        writeln!(out, "  {FAINT}|{FAINT:#} {}", Inert(line))?;
    }
    verdicts(out)?;
    if !entry.diff.is_empty() {
        writeln!(out, "  {diff_title} {}:", Inert(&file(None)))?;
        write_diff(&entry.diff, if in_full { usize::MAX } else { MOST_DIFF_LINES }, out)?;
    }
    Ok(())
}

fn write_comment(Comment { path, quote, message }: &Comment, out: &mut impl Write) -> Result<()> {
    let place = match (path.is_empty(), quote.is_empty()) {
        (true, _) => "the document".to_owned(),
        (false, true) => format!("{path:?}"),
        (false, false) => format!("{} at {path:?}", quoted(quote)),
    };
    writeln!(out, "  {NOTE}Comment{NOTE:#} on {}:", Inert(&place))?;
    message.lines().try_for_each(|line| writeln!(out, "    {}", Inert(line)))
}

fn write_verdict(
    verdict: &Verdict,
    file: &impl Fn(Option<&Finding>) -> String,
    out: &mut impl Write,
) -> Result<()> {
    let label = match verdict.severity {
        Severity::Error => format!("{BAD}[{}]{BAD:#}", Inert(&verdict.id)),
        Severity::Warning => format!("{NOTE}warning [{}]{NOTE:#}", Inert(&verdict.id)),
    };
    if let Some(description) = &verdict.description {
        writeln!(out, "  {label} for a person to check: {}", Inert(description))?;
    }
    for finding in &verdict.findings {
        writeln!(
            out,
            "  {}{}: {label} {}",
            Inert(&file(Some(finding))),
            place(finding),
            Inert(&finding.message)
        )?;
        if let (Some(Position { line, .. }), Some(excerpt)) = (finding.start(), &finding.excerpt) {
            // Guarded as one text, since a command may begin in one part and end in the other.
            let whole = [&*excerpt.before, &excerpt.from].concat();
            let [before, whole] =
                [&excerpt.before, &whole].map(|text| Inert(text).to_string().replace('\t', " "));
            let indent = unicode_width::UnicodeWidthStr::width(&*before);
            writeln!(out, "  {FAINT}{line:>5} |{FAINT:#} {whole}")?;
            writeln!(out, "  {FAINT}{:>5} |{FAINT:#} {:indent$}{BAD}^{BAD:#}", "", "")?;
        }
    }
    let mut advice = verdict.message.iter().flat_map(|message| message.lines());
    advice.try_for_each(|line| writeln!(out, "    {NOTE}help:{NOTE:#} {}", Inert(line)))
}

fn place(finding: &Finding) -> String {
    match finding.start() {
        Some(Position { line, column }) => format!(":{line}:{column}"),
        None if finding.path.is_empty() => String::new(),
        None => format!(" at {:?}", finding.path),
    }
}

pub fn write_diff(diff: &str, most: usize, out: &mut impl Write) -> Result<()> {
    let mut lines = diff.lines();
    for line in lines.by_ref().take(most) {
        let style = match line.chars().next() {
            Some('+') => GOOD,
            Some('-') => BAD,
            _ => FAINT,
        };
        writeln!(out, "    {style}{}{style:#}", Inert(line))?;
    }
    write_more(lines.count(), out)
}

fn write_golden(golden: &Golden, out: &mut impl Write) -> Result<()> {
    let style = if golden.fails() { BAD } else { Style::new() };
    writeln!(out, "{style}{}{style:#}", Inert(&wording::golden(golden)))?;
    if let GoldenState::Differs { differences } = &golden.state {
        differences
            .iter()
            .take(MOST_LISTED)
            .try_for_each(|difference| write_difference(difference, out))?;
        write_more(differences.len().saturating_sub(MOST_LISTED), out)?;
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
        Difference::Changed { mission, diff } => {
            (mission, "has changed (- golden, + this run):", &**diff)
        }
    };
    writeln!(out, "  {BOLD}{}{BOLD:#} {what}", Inert(mission))?;
    // The line numbers are those of an outline that nobody sees.
    let lines = diff
        .split_inclusive('\n')
        .skip(1)
        .map(|line| if line.starts_with("@@") { " …\n" } else { line });
    write_diff(&lines.collect::<String>(), MOST_DIFF_LINES, out)
}
