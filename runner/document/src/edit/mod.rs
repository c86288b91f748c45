//! Turns a batch of edits into one change to a tree, or into a refusal that says what to do.

mod aim;
mod batch;
mod footnotes;
mod keys;
mod operation;
mod rebuild;
mod refusal;
mod scope;
mod selection;
mod tables;
mod text;

pub use aim::{select, select_for_comment};
pub use keys::{EditKey, KeyType, Need, OpName};
pub use operation::{Addition, Edit, Find, Op};
pub use refusal::{Cause, Refusal};
pub use scope::Scope;
pub use selection::Selection;

use crate::format::Document;
use crate::model::{Change, Target};

/// Every target means the document as it is now, whatever the edits before it in the batch do.
pub fn change_for(document: &Document, edits: &[Edit]) -> Result<Change, Refusal> {
    let whole = (1..).zip(edits).find_map(|(number, edit)| match &edit.op {
        Op::Replace(Addition::Markdown(text)) if edit.target == Target::default() => {
            Some((number, document.change_to(text)?))
        }
        _ => None,
    });
    let Some((number, change)) = whole else {
        let change = batch::change_for(document, edits)?;
        let checked = rebuild::check_children(document.schema(), document.tree(), &change.splices);
        checked.map_err(|violation| Refusal {
            edit: (edits.len() == 1).then_some(1),
            cause: violation.into(),
        })?;
        return footnotes::check(document.tree(), &change.splices).map(|()| change);
    };
    if edits.len() > 1 {
        return Err(Refusal::of(number.max(2), Cause::Overlaps(1)));
    }
    let change = change.map_err(|error| Refusal::of(1, Cause::Markdown(error.into())))?;
    if document.may_break_its_schema() {
        let mut tree = document.tree().clone();
        change.apply(&mut tree);
        document.schema().check_tree(&tree).map_err(|violation| Refusal::of(1, violation))?;
    }
    Ok(change)
}

/// The change to a whole document for edits that were planned on it, or on one scope of it.
pub fn change_within(
    document: &Document,
    scope: Option<&Scope>,
    edits: &[Edit],
) -> Result<Change, Refusal> {
    scope.map_or_else(|| change_for(document, edits), |scope| scope.change_for(document, edits))
}

/// A copy of the document with the edits made.
pub fn edited(
    document: &Document,
    scope: Option<&Scope>,
    edits: &[Edit],
) -> Result<Document, Refusal> {
    let mut result = document.clone();
    result.apply(&change_within(document, scope, edits)?)?;
    Ok(result)
}
