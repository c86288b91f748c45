//! Writes a document's `output`.

use std::path::Path;

use crate::files::{self, FileError, RealPaths};
use crate::format::{Document, Unwritable};
use crate::manifest::DocumentPlan;

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Unwritable(#[from] Unwritable),
    #[error("another program changed it during the run, so it was left alone; run again")]
    Changed,
}

pub fn write(plan: &DocumentPlan, output: &Path, document: &Document) -> Result<(), OutputError> {
    let text = document.checked_text()?;
    let mut real = RealPaths::default();
    let is_own_source = plan.file().is_some_and(|source| real.of(source) == real.of(output));
    let is_as_read = || files::read_text(output).is_ok_and(|now| now == document.source().text());
    let Some(draft) = files::Draft::new(output, text.as_bytes())? else { return Ok(()) };
    // Asked last, to leave another program the least time to be overwritten in.
    if is_own_source && !is_as_read() {
        return Err(OutputError::Changed);
    }
    Ok(draft.commit()?)
}
