//! Standard output.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::fd::AsFd;

use docmuster_engine::protocol::ReportFormat;
use docmuster_engine::report::{Inert, Report, write_run_notes};
use serde::Serializer;
use unicode_width::UnicodeWidthStr;

use super::exit::{Exit, Failure};

/// Writes data, which is passed on byte for byte.
pub(super) fn print(
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), Failure> {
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
pub(super) fn print_styled(
    write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
) -> Result<(), Failure> {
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

pub(super) fn print_json(value: &impl serde::Serialize) -> Result<Exit, Failure> {
    print(|out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })?;
    Ok(Exit::Passed)
}

/// Item by item, so that a long list is never in memory as JSON.
pub(super) fn print_json_list(
    items: impl Iterator<Item = impl serde::Serialize>,
) -> Result<Exit, Failure> {
    print(|out| {
        serde_json::Serializer::pretty(&mut *out).collect_seq(items)?;
        writeln!(out)
    })?;
    Ok(Exit::Passed)
}

pub(super) fn say(text: &str) -> Result<Exit, Failure> {
    print(|out| writeln!(out, "{}", Inert(text))).map(|()| Exit::Passed)
}

pub(super) fn print_table<const N: usize>(
    head: [&str; N],
    rows: Vec<[String; N]>,
) -> Result<(), Failure> {
    let inert = |row: [String; N]| row.map(|cell| Inert(&cell).to_string());
    let rows: Vec<[String; N]> =
        [head.map(String::from)].into_iter().chain(rows).map(inert).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    print(|out| {
        rows.iter().try_for_each(|row| {
            let padded = |(cell, width): (&String, usize)| {
                format!("{cell}{:1$}", "", width + 2 - cell.width())
            };
            writeln!(out, "{}", row.iter().zip(widths).map(padded).collect::<String>().trim_end())
        })
    })
}

pub(super) fn deliver(report: Report, format: ReportFormat) -> Result<Exit, Failure> {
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
