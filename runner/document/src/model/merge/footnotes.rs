//! A footnote that we remove stays for as long as the result cites it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Sides;
use crate::model::{Block, Content, Node, NodeType};

/// The base without such footnotes, so that they count as added by them. `None` if there are none.
pub(super) fn base_without_cited(blocks: Sides<&[Block]>, merged: &[Block]) -> Option<Vec<Block>> {
    let defined = |blocks| labels(blocks, NodeType::FootnoteDefinition);
    let removed = &defined(blocks.base) - &defined(blocks.ours);
    if removed.is_empty() {
        return None;
    }
    let cited =
        &(&removed & &defined(blocks.theirs)) & &labels(merged, NodeType::FootnoteReference);
    (!cited.is_empty()).then(|| without(blocks.base, &cited))
}

fn label(node: &Node, kind: NodeType) -> Option<String> {
    (node.kind == kind).then(|| node.attrs.text("label"))?.map(str::to_lowercase)
}

fn labels(blocks: &[Block], kind: NodeType) -> BTreeSet<String> {
    crate::model::footnote_labels(blocks, kind).map(str::to_lowercase).collect()
}

fn without(blocks: &[Block], labels: &BTreeSet<String>) -> Vec<Block> {
    let is_one = |node: &Node| {
        label(node, NodeType::FootnoteDefinition).is_some_and(|it| labels.contains(&it))
    };
    let cleared = |block: &Block| match block.any(&is_one) {
        true => Arc::new(block.with_content(Content::Blocks(without(block.children(), labels)))),
        false => block.clone(),
    };
    blocks.iter().filter(|block| !is_one(block)).map(cleared).collect()
}
