//! Turns a batch of edits into one change to a tree, or into a refusal that says what to do.

mod footnotes;
mod rebuild;
mod refusal;
mod resolve;
mod text;

pub use refusal::{Cause, Refusal};

use crate::format::Document;
use crate::model::{Change, Target};
use crate::protocol::{Edit, Op};

/// Every target means the document as it is now, whatever the edits before it in the batch do.
pub fn change_for(document: &Document, edits: &[Edit]) -> Result<Change, Refusal> {
    let numbered = || (1..).zip(edits);
    let refuse = |edit: usize, cause: Cause| Refusal { edit: Some(edit), cause };
    if let Some((number, text)) =
        numbered().find_map(|(number, edit)| Some((number, replaces_everything(edit)?)))
    {
        return match edits.len() {
            1 => document
                .change_to(text)
                .map_err(|error| refuse(number, Cause::Markdown(error.into()))),
            _ => Err(refuse(number.max(2), Cause::Overlaps(1))),
        };
    }
    let (mut additions, mut defining) = (document.additions(), Vec::new());
    for (number, edit) in numbered() {
        let declared = edit.op.markdown().map(|text| additions.declare(text)).transpose();
        defining.push(declared.map_err(|error| refuse(number, error.into()))? == Some(true));
    }
    let mut operations = Vec::with_capacity(edits.len());
    for ((number, edit), defines_links) in numbered().zip(defining) {
        let blocks = edit.op.markdown().map(|text| additions.blocks(text)).transpose();
        let blocks = blocks.map_err(|error| refuse(number, error.into()))?.unwrap_or_default();
        if blocks.is_empty()
            && !defines_links
            && matches!(edit.op, Op::Append { .. } | Op::Insert { .. })
        {
            return Err(refuse(number, Cause::NothingToAdd));
        }
        operations.push(
            resolve::resolve(document, number, edit, blocks)
                .map_err(|cause| refuse(number, cause))?,
        );
    }
    let splices = rebuild::splices(document.tree(), operations, document.schema())?;
    footnotes::check(document.tree(), &splices)?;
    Ok(Change { splices, definitions: additions.definitions, ..Change::default() })
}

fn replaces_everything(edit: &Edit) -> Option<&str> {
    edit.op
        .markdown()
        .filter(|_| matches!(edit.op, Op::Replace { .. }) && edit.target == Target::default())
}
