//! What edits that were each sound can do together, beyond breaking the schema.

use docmuster_document::model::{Node, NodeType, Place};

use super::metadata::Metadata;
use super::{Findings, Rule};

pub(crate) struct MergedSoundly;

impl Rule for MergedSoundly {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let (now, before) =
            (findings.subject.document.tree(), findings.subject.surroundings.before);
        if findings.subject.document.may_break_its_schema() {
            super::integrity::MeetsOwnSchema.check(place, findings);
        }
        if !before.is_some_and(|before| before.any(&is_ragged)) {
            place.walk(|path, node| {
                if is_ragged(node) {
                    findings.at_block(path, "the table's rows have different numbers of cells, so some may be under the wrong heading".to_owned());
                }
            });
        }
        let fault = |tree: &Node| Metadata::of_front_matter(tree.front_matter()).err();
        if let Some(fault) = fault(now).filter(|_| before.and_then(fault).is_none()) {
            findings.at_block(&[], fault.message);
        }
    }
}

/// Where cells are merged, their number says nothing.
fn is_ragged(node: &Node) -> bool {
    let spans = |cell: &Node| {
        ["colspan", "rowspan"].iter().any(|name| cell.attrs.number(name).is_some_and(|it| it > 1))
    };
    let differ = |rows: &[docmuster_document::model::Block]| {
        rows[0].children().len() != rows[1].children().len()
    };
    node.kind == NodeType::Table && node.children().windows(2).any(differ) && !node.any(&spans)
}
