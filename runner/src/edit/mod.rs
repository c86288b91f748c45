//! Turns a batch of edits into one change to a tree, or into a refusal that says what to do.

mod footnotes;
mod rebuild;
mod refusal;
mod resolve;
mod text;

pub use refusal::{Cause, Refusal};

use crate::format::Document;
use crate::model::Change;
use crate::protocol::Edit;

/// Every target means the document as it is now, whatever the edits before it in the batch do.
pub fn change_for(document: &Document, edits: &[Edit]) -> Result<Change, Refusal> {
    let mut front_matter = None;
    let mut operations = Vec::with_capacity(edits.len());
    for (index, edit) in edits.iter().enumerate() {
        let refuse = |cause| Refusal { edit: Some(index + 1), cause };
        let (path, action) = resolve::resolve(document, edit, &mut front_matter).map_err(refuse)?;
        operations.push(rebuild::Operation { edit: index + 1, path, action });
    }
    let splices = rebuild::splices(document.tree(), operations, document.schema())?;
    footnotes::check(document.tree(), &splices)?;
    let front_matter =
        front_matter.filter(|new| document.tree().front_matter() != Some(new)).map(Some);
    Ok(Change { splices, front_matter })
}
