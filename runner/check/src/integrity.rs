//! The check that no brief has to ask for: that the document meets its own schema.

use docmuster_document::model::{Place, Violation};

use super::{Findings, Rule};

pub(crate) struct MeetsOwnSchema;

impl Rule for MeetsOwnSchema {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let (document, schema) = (findings.subject.document, findings.subject.document.schema());
        place.walk(|path, node| {
            let is_unknown = |child: &docmuster_document::model::Block| {
                schema.node_types().all(|kind| kind != child.kind)
            };
            match schema.check_node(node) {
                // It is reported where it stands.
                Err(Violation::Unknown { .. })
                    if node.children().iter().any(is_unknown)
                        && schema.node_types().any(|kind| kind == node.kind) => {}
                Err(_) if path.is_empty() && document.is_part() => {}
                Err(violation) => drop(findings.at_block(path, violation.to_string())),
                Ok(()) => {}
            }
        });
    }
}
