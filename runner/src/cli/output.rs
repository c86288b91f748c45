//! Standard output, and the report files.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::fd::AsFd;

use docmuster::files::{Draft, FileError};
use docmuster::manifest::{Plan, ReportFile};
use docmuster::protocol::ReportFormat;
use docmuster::report::{Report, write_run_notes};

use super::exit::{Exit, Failure};

/// Writes data, which is passed on byte for byte.
pub fn print(write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<(), Failure> {
    // Past the standard library's own buffer, which writes line by line.
    let written = io::stdout().as_fd().try_clone_to_owned().and_then(|stdout| {
        let mut out = BufWriter::with_capacity(64 << 10, File::from(stdout));
        write(&mut out).and_then(|()| out.flush())
    });
    match written {
        // A reader such as `head` has seen enough, which does not change how the run went.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::not_done(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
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

pub fn print_json(value: &impl serde::Serialize) -> Result<Exit, Failure> {
    print(|out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })?;
    Ok(Exit::Passed)
}

/// Writes the report to the plan's files and to standard output.
pub fn deliver(mut report: Report, plan: &Plan, format: ReportFormat) -> Result<Exit, Failure> {
    write_files(&mut report, plan);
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

/// A file that cannot be written changes the outcome, so the others are then drafted again.
fn write_files(report: &mut Report, plan: &Plan) {
    let problem = |file: &ReportFile, error: FileError| {
        format!("cannot write the report `{}`: {error}", plan.name_of(&file.path))
    };
    let mut files: Vec<&ReportFile> = plan.reports.iter().collect();
    let drafts = loop {
        let draft = |file: &ReportFile| Draft::new(&file.path, &report.to_bytes(file.format)?);
        let drafts = files
            .iter()
            .enumerate()
            .map(|(index, file)| draft(file).map_err(|error| (index, error)));
        match drafts.collect::<Result<Vec<_>, _>>() {
            Ok(drafts) => break drafts,
            Err((index, error)) => report.problems.push(problem(files.remove(index), error)),
        }
    };
    for (file, draft) in files.into_iter().zip(drafts) {
        report
            .problems
            .extend(draft.and_then(|draft| draft.commit().err()).map(|error| problem(file, error)));
    }
}
