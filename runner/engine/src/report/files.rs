//! The report's own files.

use docmuster_document::files::{Draft, FileError};

use super::Report;
use crate::manifest::ReportFile;

impl Report {
    /// A file that cannot be written changes the outcome, so the others are then drafted again.
    pub fn write_files(&mut self, reports: &[ReportFile]) {
        let folder = self.folder.clone();
        let problem = |file: &ReportFile, error: FileError| {
            format!(
                "cannot write the report `{}`: {error}",
                docmuster_document::files::relative(&file.path, &folder)
            )
        };
        let mut files: Vec<&ReportFile> = reports.iter().collect();
        let drafts = loop {
            let draft = |file: &ReportFile| Draft::new(&file.path, &self.to_bytes(file.format)?);
            let drafts = files
                .iter()
                .enumerate()
                .map(|(index, file)| draft(file).map_err(|error| (index, error)));
            match drafts.collect::<Result<Vec<_>, _>>() {
                Ok(drafts) => break drafts,
                Err((index, error)) => self.problems.push(problem(files.remove(index), error)),
            }
        };
        for (file, draft) in files.into_iter().zip(drafts) {
            let failure = draft.and_then(|draft| draft.commit().err());
            self.problems.extend(failure.map(|error| problem(file, error)));
        }
    }
}
