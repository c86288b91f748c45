//! GitHub Actions' workflow commands, which become annotations.

use std::io::{Result, Write};

use super::notice::Notices;
use super::terminal::inert_lines;
use super::{Report, wording};

pub(super) fn write(report: &Report, out: &mut impl Write) -> Result<()> {
    for notice in Notices::new(report).all() {
        let mut properties: Vec<String> =
            notice.file.iter().map(|file| format!("file={}", property(file))).collect();
        if let Some((line, column)) = notice.position().filter(|_| notice.file.is_some()) {
            properties.push(format!("line={line},col={column}"));
        }
        properties.push(format!("title={}", property(notice.rule)));
        // The log shows only the message, so that names the place too.

        writeln!(
            out,
            "::{} {}::{}",
            notice.severity,
            properties.join(","),
            data(&(notice.prefix() + &notice.message))
        )?;
    }
    let (verdict, details) = wording::summary(report);
    writeln!(out, "{verdict} ({details})")
}

fn data(text: &str) -> String {
    inert_lines(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
