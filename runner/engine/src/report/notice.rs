//! A report as a flat list of things to tell, which is what CI systems take.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use docmuster_check::{Finding, Severity, Verdict, VerdictStatus};
use docmuster_document::files;

use super::{Report, wording};
use crate::protocol::{Entry, Outcome, ScenarioEntry, Status};

pub(super) struct Notice<'a> {
    pub severity: Severity,
    /// A requirement's id, or the reason why a mission stopped.
    pub rule: &'a str,
    pub message: String,
    /// From the top of the git work tree, where CI systems start.
    pub file: Option<String>,
    pub finding: Option<&'a Finding>,
}

impl Notice<'_> {
    pub(super) fn position(&self) -> Option<(usize, usize)> {
        self.finding?.start().map(|start| (start.line, start.column))
    }

    /// The place and a colon, to go before the message.
    pub(super) fn prefix(&self) -> String {
        self.place().map(|place| place + ": ").unwrap_or_default()
    }

    /// Such as `docs/a.md:3:1`.
    pub(super) fn place(&self) -> Option<String> {
        let position = self.position().map(|(line, column)| format!(":{line}:{column}"));
        Some(format!("{}{}", self.file.as_ref()?, position.unwrap_or_default()))
    }
}

pub(super) struct Notices<'a> {
    report: &'a Report,
    scenarios: HashMap<&'a str, &'a ScenarioEntry>,
    top: PathBuf,
}

/// The requirements that have something to say. A failure that was expected has nothing.
pub(super) fn unmet(entry: &Entry) -> impl Iterator<Item = &Verdict> {
    let as_expected = entry.outcome == Outcome::Passed && entry.status != Status::Completed;
    let verdicts = entry
        .verification
        .iter()
        .filter(move |_| !as_expected)
        .flat_map(|verification| &verification.requirements);
    verdicts
        .filter(|verdict| matches!(verdict.status, VerdictStatus::Fail | VerdictStatus::NotChecked))
}

impl<'a> Notices<'a> {
    pub(super) fn new(report: &'a Report) -> Self {
        let outside_git = || std::env::current_dir().unwrap_or_default();
        Self {
            report,
            scenarios: report.scenarios.iter().map(|it| (&*it.overall().id, it)).collect(),
            top: files::work_tree(&report.folder).map_or_else(outside_git, Path::to_owned),
        }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Notice<'a>> {
        self.report.entries().flat_map(|entry| self.of(entry)).chain(self.of_run())
    }

    fn file_of(&self, entry: &Entry, finding: Option<&Finding>) -> Option<String> {
        Some(files::relative(&self.report.file_of(entry, finding)?, &self.top))
    }

    /// A notice's file with symbolic links followed, unless they lead out of the work tree.
    pub(super) fn real_file(
        &self,
        notice: &Notice<'_>,
        paths: &mut files::RealPaths,
    ) -> Option<String> {
        let file = notice.file.as_ref()?;
        let (real, top) = (paths.of(&files::joined(&self.top, file)), paths.of(&self.top));
        Some(if real.starts_with(&top) { files::relative(&real, &top) } else { file.clone() })
    }

    pub(super) fn of(&self, entry: &'a Entry) -> Vec<Notice<'a>> {
        let mut notices = Vec::new();
        let scenario = self.scenarios.get(&*entry.id);
        let whose = match scenario {
            Some(scenario) if scenario.has_failing_schedule() => {
                format!("scenario {}, {}", entry.id, scenario.schedule_line())
            }
            Some(_) => format!("scenario {}", entry.id),
            None => format!("mission {}", entry.id),
        };
        let mut add = |severity, rule, message: String, finding| {
            let file = self.file_of(entry, finding);
            // A check's missions are its files, which the notice names anyway.
            let message = if entry.id == entry.document && file.is_some() {
                message
            } else {
                format!("{message} ({whose})")
            };
            notices.push(Notice { severity, rule, message, file, finding });
        };
        for verdict in unmet(entry) {
            let with_advice = |text: &str| {
                verdict
                    .message
                    .as_ref()
                    .map_or_else(|| text.to_owned(), |advice| format!("{text}\n{advice}"))
            };
            for finding in &verdict.findings {
                add(verdict.severity, &*verdict.id, with_advice(&finding.message), Some(finding));
            }
            if let Some(description) = &verdict.description {
                add(
                    verdict.severity,
                    &verdict.id,
                    with_advice(&format!("for a person to check: {description}")),
                    None,
                );
            }
        }
        for warning in scenario.iter().flat_map(|it| &it.explored).flat_map(|it| &it.warnings) {
            add(Severity::Warning, "scenario", warning.clone(), None);
        }
        if let (Some(_), Some(message)) =
            (scenario, entry.message.as_ref().filter(|_| entry.outcome != Outcome::Passed))
        {
            add(Severity::Error, "scenario", message.clone(), None);
        } else if entry.outcome != Outcome::Passed && !wording::findings_explain(entry) {
            let (rule, ending) = (wording::cause(entry), wording::ending(entry));
            add(
                Severity::Error,
                rule,
                entry
                    .message
                    .as_ref()
                    .map_or(ending.clone(), |message| format!("{ending}: {message}")),
                None,
            );
        }
        notices
    }

    pub(super) fn of_run(&self) -> Vec<Notice<'a>> {
        let report = self.report;
        let notice = |severity, rule, message: String, path: Option<&Path>| Notice {
            severity,
            rule,
            message,
            file: path.map(|path| files::relative(path, &self.top)),
            finding: None,
        };
        let interrupted = report.interrupted.then(|| "the run was interrupted".to_owned());
        let own = report.problems.iter().chain(&report.failures).cloned().chain(interrupted);
        let mut notices: Vec<Notice<'a>> =
            own.map(|message| notice(Severity::Error, "run", message, None)).collect();
        if let Some(golden) = report.golden.as_ref().filter(|golden| golden.fails()) {
            notices.push(notice(
                Severity::Error,
                "golden",
                wording::golden(golden),
                Some(&golden.path),
            ));
        }
        if let Some(baseline) =
            report.baseline.as_ref().filter(|baseline| !baseline.stale.is_empty())
        {
            notices.push(notice(
                Severity::Warning,
                "baseline",
                wording::stale(baseline),
                Some(&baseline.path),
            ));
        }
        notices
    }
}
