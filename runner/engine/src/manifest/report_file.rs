//! A file that a report is written to.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use docmuster_document::input::Problem;
use docmuster_document::{files, names};

use crate::protocol::ReportFormat;

/// Each format names docmuster, or gives its verdict, within this many bytes of one end.
const SAMPLE: u64 = 4096;

#[derive(Clone)]
pub struct ReportFile {
    pub path: PathBuf,
    pub format: ReportFormat,
}

impl ReportFile {
    pub fn new(path: PathBuf) -> Result<Self, Problem> {
        let format = ReportFormat::of(&path).ok_or_else(|| {
            let extensions = ReportFormat::EXTENSIONS.map(|(extension, _)| format!(".{extension}"));
            let name = files::shown(&path);
            Problem::new(format!("the name of the report `{name}` does not tell its format"))
                .help(format!("end it in one of {}", names::list(extensions)))
        })?;
        Ok(Self { path, format })
    }

    /// Refuses a file that holds anything but an earlier report. A shell turns `--report docs/*.md`
    /// into a document's name, and nothing else would show that it is one.
    pub fn check_replaceable(&self) -> Result<(), Problem> {
        // One that cannot be read may be anything.
        if !self.path.is_file() || is_replaceable(&self.path, self.format).unwrap_or(false) {
            return Ok(());
        }
        let name = files::shown(&self.path);
        Err(Problem::new(format!("the report would replace `{name}`, which is not a report"))
            .help("give the report a name of its own, or delete that file if it is not needed"))
    }
}

/// Whether a file is blank, or a report in this format.
fn is_replaceable(path: &Path, format: ReportFormat) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    if format == ReportFormat::Human {
        file.seek(SeekFrom::Start(length.saturating_sub(SAMPLE)))?;
    }
    let mut bytes = Vec::new();
    file.take(SAMPLE).read_to_end(&mut bytes)?;
    let sample = String::from_utf8_lossy(&bytes);
    let sample = files::without_bom(&sample).trim();
    let is_verdict = |line: &str| {
        let verdict = line.split_once(" (").map(|(verdict, _)| verdict);
        matches!(verdict, Some("Passed" | "Failed" | "Error" | "Interrupted"))
    };
    Ok(match format {
        _ if sample.is_empty() => length <= SAMPLE,
        ReportFormat::Human => sample.lines().next_back().is_some_and(is_verdict),
        ReportFormat::Markdown => sample.starts_with("## docmuster: "),
        ReportFormat::Json => sample.contains("\"version\"") && sample.contains("\"outcome\""),
        ReportFormat::Junit => sample.contains("<testsuites"),
        ReportFormat::Sarif => sample.contains("\"docmuster\""),
        ReportFormat::Html => sample.contains("docmuster</title>"),
        ReportFormat::Github => false,
    })
}
