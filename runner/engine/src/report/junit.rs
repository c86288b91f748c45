//! JUnit XML, with a test case for each mission. It keeps to the attributes of the schema that
//! Jenkins validates against, which is the strictest in use.

use std::io::{Result, Write};
use std::time::Duration;

use docmuster_check::Severity;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::notice::{Notice, Notices};
use super::terminal::inert_lines;
use super::{Report, wording};
use crate::protocol::Outcome;

const NAME: &str = "docmuster";

struct Case<'a> {
    name: &'a str,
    class: &'a str,
    outcome: Outcome,
    cause: &'a str,
    time: Duration,
    notices: Vec<Notice<'a>>,
}

pub(super) fn write(report: &Report, out: &mut impl Write) -> Result<()> {
    let notices = Notices::new(report);
    let mut cases: Vec<Case<'_>> = report
        .entries()
        .map(|entry| Case {
            name: &entry.id,
            class: entry.bot.as_deref().unwrap_or(NAME),
            outcome: entry.outcome,
            cause: wording::cause(entry),
            time: entry.elapsed,
            notices: notices.of(entry),
        })
        .collect();
    let of_run = notices.of_run();
    if of_run.iter().any(|notice| notice.severity == Severity::Error) {
        let outcome = if report.problems.is_empty() { Outcome::Failed } else { Outcome::Error };
        cases.push(Case {
            name: "the run as a whole",
            class: NAME,
            outcome,
            cause: "run",
            time: Duration::ZERO,
            notices: of_run,
        });
    }
    let count = |outcome| cases.iter().filter(|case| case.outcome == outcome).count().to_string();
    let totals = [
        ("name", NAME.to_owned()),
        ("tests", cases.len().to_string()),
        ("failures", count(Outcome::Failed)),
        ("errors", count(Outcome::Error)),
        ("time", seconds(cases.iter().map(|case| case.time).sum())),
    ];
    let totals = || totals.iter().map(|(name, value)| (*name, &**value));
    let mut xml = Writer::new_with_indent(&mut *out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(totals()).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(totals());
        let suite = suite.with_attribute(("skipped", &*count(Outcome::Skipped)));
        suite
            .write_inner_content(|xml| cases.iter().try_for_each(|case| write_case(case, xml)))
            .map(drop)
    })?;
    writeln!(out)
}

fn write_case(case: &Case<'_>, xml: &mut Writer<impl Write>) -> Result<()> {
    let (name, class, time) = (inert_lines(case.name), inert_lines(case.class), seconds(case.time));
    let element = xml.create_element("testcase").with_attributes([
        ("name", &*name),
        ("classname", &class),
        ("time", &time),
    ]);
    let line = |notice: &Notice<'_>| {
        format!("{}{}: [{}] {}", notice.prefix(), notice.severity, notice.rule, notice.message)
    };
    let details = inert_lines(&case.notices.iter().map(line).collect::<Vec<_>>().join("\n"));
    // Jenkins would publish whichever file a document names in this way.
    let details = details.replace("[[ATTACHMENT|", "[[ATTACHMENT\\|");
    let tag = match case.outcome {
        Outcome::Passed if details.is_empty() => return element.write_empty().map(drop),
        Outcome::Passed => "system-out",
        Outcome::Skipped => "skipped",
        Outcome::Failed => "failure",
        Outcome::Error => "error",
    };
    let first = case.notices.iter().find(|notice| notice.severity == Severity::Error);
    let message =
        inert_lines(first.and_then(|notice| notice.message.lines().next()).unwrap_or(case.cause));
    let attributes = [("type", case.cause), ("message", &message)]
        .into_iter()
        .filter(|_| case.outcome != Outcome::Passed);
    let content = |xml: &mut Writer<_>| {
        xml.create_element(tag)
            .with_attributes(attributes)
            .write_text_content(BytesText::new(&details))
            .map(drop)
    };
    element.write_inner_content(content).map(drop)
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}
