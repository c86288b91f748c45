//! Each footnote that is referred to needs exactly one definition.

use std::collections::BTreeMap;

use super::{Cause, Refusal};
use crate::model::{Block, Node, NodeType, Place, Splice, footnote_labels};

pub(super) fn check(root: &Node, splices: &[Splice]) -> Result<(), Refusal> {
    let is_definition = |node: &Node| node.kind == NodeType::FootnoteDefinition;
    if !splices
        .iter()
        .flat_map(|splice| splice.old.iter().chain(&splice.new))
        .any(|block| block.any(&is_definition))
    {
        return Ok(());
    }
    let blocks = Splice::applied(splices, root.children(), 0..root.children().len());
    let definitions = |blocks: &[Block]| {
        let mut counts = BTreeMap::<String, usize>::new();
        footnote_labels(blocks, NodeType::FootnoteDefinition)
            .for_each(|label| *counts.entry(label.to_lowercase()).or_default() += 1);
        counts
    };
    let (before, defined) = (definitions(root.children()), definitions(&blocks));
    if let Some((label, _)) =
        defined.iter().find(|&(label, &count)| count > before.get(label).copied().unwrap_or(1))
    {
        return Err(Refusal { edit: None, cause: Cause::FootnoteDoubled(label.clone()) });
    }
    match footnote_labels(&blocks, NodeType::FootnoteReference)
        .find(|label| !defined.contains_key(&label.to_lowercase()))
    {
        Some(label) => Err(Refusal { edit: None, cause: Cause::FootnoteInUse(label.to_owned()) }),
        None => Ok(()),
    }
}

/// A section without the definitions at its end, if other sections refer to them. They stand there
/// only because the file ends there.
pub(super) fn without_borrowed(mut place: Place<'_>) -> Place<'_> {
    let Some(heading) = place.heading.filter(|_| place.path.is_empty()) else { return place };
    let blocks = place.node.children();
    let is_definition = |block: &&Block| block.kind == NodeType::FootnoteDefinition;
    let start = place.range.end
        - blocks[place.range.clone()].iter().rev().take_while(is_definition).count();
    let defined: Vec<String> =
        footnote_labels(&blocks[start..place.range.end], NodeType::FootnoteDefinition)
            .map(str::to_lowercase)
            .collect();
    let refers = |blocks| {
        footnote_labels(blocks, NodeType::FootnoteReference)
            .any(|label| defined.contains(&label.to_lowercase()))
    };
    if !defined.is_empty() && (refers(&blocks[..heading]) || refers(&blocks[place.range.end..])) {
        place.range.end = start;
    }
    place
}
