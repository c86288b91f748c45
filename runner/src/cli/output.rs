//! Standard output, and the report files.

use std::io::{self, BufWriter, ErrorKind, Write};

use docmuster::files;
use docmuster::manifest::Plan;
use docmuster::protocol::ReportFormat;
use docmuster::report::{Report, write_run_notes};

use super::exit::{Exit, Failure};

/// Writes data, which is passed on byte for byte.
pub fn print(
    write: impl FnOnce(&mut BufWriter<io::StdoutLock<'_>>) -> io::Result<()>,
) -> Result<(), Failure> {
    finish(BufWriter::with_capacity(64 << 10, io::stdout().lock()), write)
}

/// Writes text for a person, whose colours are dropped where they are not wanted.
pub fn print_styled(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<(), Failure> {
    let colored = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    print(|out| {
        let mut text = Vec::new();
        write(&mut text)?;
        out.write_all(&if colored {
            text
        } else {
            anstream::adapter::strip_bytes(&text).into_vec()
        })
    })
}

fn finish<W: Write>(
    mut out: W,
    write: impl FnOnce(&mut W) -> io::Result<()>,
) -> Result<(), Failure> {
    match write(&mut out).and_then(|()| out.flush()) {
        // A reader such as `head` has seen enough, which does not change how the run went.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::not_done(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes the report to the plan's files and to standard output.
pub fn deliver(mut report: Report, plan: &Plan, format: ReportFormat) -> Result<Exit, Failure> {
    for file in &plan.reports {
        let written = report
            .to_bytes(file.format)
            .map_err(Into::into)
            .and_then(|bytes| files::replace(&file.path, &bytes));
        if let Err(error) = written {
            report
                .problems
                .push(format!("cannot write the report `{}`: {error}", plan.name_of(&file.path)));
        }
    }
    if format == ReportFormat::Human {
        print_styled(|out| report.write(format, out))?;
    } else {
        let _ = write_run_notes(&report, &mut anstream::stderr());
        print(|out| report.write(format, out))?;
    }
    let exit = Exit::of(&report);
    // The process is about to end, which frees it faster.
    std::mem::forget(report);
    Ok(exit)
}
