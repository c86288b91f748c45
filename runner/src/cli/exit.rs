//! The one place where results and failures become exit codes.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;

use docmuster_document::input::{Problem, Problems, SourceFile};
use docmuster_document::names::counted;
use docmuster_engine::protocol::{Entry, Outcome, Reason};
use docmuster_engine::report::{Inert, Report, inert_source};
use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, NamedSource};

/// In rising order of precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Passed = 0,
    Failed = 1,
    BadInput = 2,
    NotDone = 3,
    Interrupted = 130,
}

/// What ends a command before it has a report.
pub(super) enum Failure {
    BadInput(Problems),
    NotDone(Problem),
}

impl Exit {
    pub(crate) fn of(report: &Report) -> Self {
        match report.outcome() {
            _ if report.interrupted => Self::Interrupted,
            Outcome::Passed => Self::Passed,
            Outcome::Failed if has_only_awaited_people(report) => Self::Passed,
            Outcome::Failed | Outcome::Skipped => Self::Failed,
            Outcome::Error => Self::NotDone,
        }
    }
}

/// Writing a baseline excuses every finding, and a review by a person is not its concern.
fn has_only_awaited_people(report: &Report) -> bool {
    let is_settled = |entry: &Arc<Entry>| {
        entry.outcome == Outcome::Passed || entry.reason == Some(Reason::ManualReview)
    };
    report.baseline.as_ref().is_some_and(|baseline| baseline.written)
        && report.failures.is_empty()
        && report.entries().all(is_settled)
}

impl From<Problems> for Failure {
    fn from(problems: Problems) -> Self {
        match problems.0.first() {
            Some(first) if problems.0.iter().all(|it| it.is_outage) => Self::NotDone(first.clone()),
            _ => Self::BadInput(problems),
        }
    }
}

impl Failure {
    pub(super) fn bad_input(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::BadInput(Problem::new(message).help(help).into())
    }

    pub(super) fn not_done(message: impl Into<String>) -> Self {
        Self::NotDone(Problem::new(message))
    }

    pub(super) fn print(self) -> Exit {
        let (problems, exit) = match self {
            Self::BadInput(problems) => (problems.0, Exit::BadInput),
            Self::NotDone(problem) => (vec![problem], Exit::NotDone),
        };
        // Showing one takes a pass through its file.
        const MOST_SHOWN: usize = 100;
        let mut text = render(&problems[..problems.len().min(MOST_SHOWN)]);
        if problems.len() > MOST_SHOWN {
            text += &format!("These are the first {MOST_SHOWN} of ");
        }
        if problems.len() > 1 {
            text += &format!("{}; nothing was run\n", counted(problems.len(), "mistake"));
        }
        // With standard error closed there is nobody left to tell.
        let _ = anstream::stderr().write_all(text.as_bytes());
        exit
    }
}

fn render(problems: &[Problem]) -> String {
    // Unwrapped, so that a path or a name can be copied and searched for.
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme::unicode())
        .with_wrap_lines(false)
        .with_links(false);
    let mut sources: HashMap<*const SourceFile, Arc<NamedSource<String>>> = HashMap::new();
    let mut text = String::new();
    for problem in problems {
        let mut diagnostic = MietteDiagnostic::new(Inert(&problem.message).to_string());
        diagnostic.help = problem.help.as_deref().map(|help| Inert(help).to_string());
        let report = match &problem.place {
            None => miette::Report::new(diagnostic),
            Some((file, span)) => {
                let named = || {
                    Arc::new(NamedSource::new(
                        Inert(&file.name).to_string(),
                        inert_source(&file.text),
                    ))
                };
                let source = sources.entry(Arc::as_ptr(file)).or_insert_with(named).clone();
                let label = LabeledSpan::new_primary_with_span(None, span.clone());
                miette::Report::new(diagnostic.with_label(label)).with_source_code(source)
            }
        };
        let _ = handler.render_report(&mut text, &*report);
        text.push('\n');
    }
    text
}
