//! Writes a document's `output`.

use std::path::Path;

use crate::files::{self, FileError, RealPaths};
use crate::format::{Document, FileType, SaveError};
use crate::manifest::DocumentPlan;

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Save(#[from] SaveError),
    #[error("another program changed it during the run, so it was left alone; run again")]
    Changed,
}

pub fn write(plan: &DocumentPlan, output: &Path, document: &Document) -> Result<(), OutputError> {
    let bytes = document.to_bytes(FileType::of(output).unwrap_or(document.file_type()))?;
    let mut real = RealPaths::default();
    let is_own_source = plan.file().is_some_and(|source| real.of(source) == real.of(output));
    let is_as_read = || files::read_bytes(output).is_ok_and(|now| now == document.bytes_as_read());
    let Some(draft) = files::Draft::new(output, &bytes)? else { return Ok(()) };
    // Asked last, to leave another program the least time to be overwritten in.
    if is_own_source && !is_as_read() {
        return Err(OutputError::Changed);
    }
    Ok(draft.commit()?)
}
