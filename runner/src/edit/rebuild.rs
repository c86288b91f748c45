//! Builds the new blocks for a whole batch, sharing every block that it does not touch.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use super::{Cause, Refusal, text};
use crate::model::{Attrs, Block, Content, Inline, Node, NodeType, Path, Schema, Splice};

pub struct Operation {
    /// Its number in the batch, from 1.
    pub edit: usize,
    pub path: Path,
    pub action: Action,
    /// The level of the section whose body it adds to, or 0.
    pub section_level: usize,
}

pub enum Action {
    /// Replaces some children of the block.
    Splice { range: Range<usize>, blocks: Vec<Block> },
    /// Replaces some bytes of the block's text.
    Text { range: Range<usize>, with: String },
}

impl Operation {
    /// The children, or bytes, that it takes up in its ancestor at `depth`.
    fn extent(&self, depth: usize) -> Range<usize> {
        match (self.path.get(depth), &self.action) {
            (Some(&child), _) => child..child + 1,
            (None, Action::Splice { range, .. } | Action::Text { range, .. }) => range.clone(),
        }
    }

    fn refuse(&self, cause: impl Into<Cause>) -> Refusal {
        Refusal { edit: Some(self.edit), cause: cause.into() }
    }
}

pub fn splices(
    root: &Node,
    mut operations: Vec<Operation>,
    schema: &Schema,
) -> Result<Vec<Splice>, Refusal> {
    splices_in(root, 0, &mut operations, schema)
}

/// Orders operations by place. At one place, what is added to a section stays in it by going first,
/// and the rest keep the order of the batch.
fn ordered(operations: &mut [Operation], depth: usize) -> Result<(), Refusal> {
    operations.sort_by_key(|op| {
        (op.extent(depth).start, op.extent(depth).end, Reverse(op.section_level), op.edit)
    });
    for (a, b) in operations.iter().zip(&operations[1..]) {
        let both_go_deeper = a.path.len() > depth && b.path.len() > depth;
        if a.extent(depth).end > b.extent(depth).start && !both_go_deeper {
            let (first, second) = if a.edit < b.edit { (a, b) } else { (b, a) };
            return Err(second.refuse(Cause::Overlaps(first.edit)));
        }
    }
    Ok(())
}

fn splices_in(
    parent: &Node,
    depth: usize,
    operations: &mut [Operation],
    schema: &Schema,
) -> Result<Vec<Splice>, Refusal> {
    if operations.is_empty() {
        return Ok(Vec::new());
    }
    ordered(operations, depth)?;
    let same_child = |a: &Operation, b: &Operation| {
        a.path.get(depth).is_some_and(|i| b.path.get(depth) == Some(i))
    };
    let splice = |group: &mut [Operation]| {
        let range = group[0].extent(depth);
        let old = parent.children()[range.clone()].to_vec();
        let new = match &group[0].action {
            Action::Splice { blocks, .. } if group[0].path.len() == depth => {
                let mut kinds = blocks.iter().map(|block| block.kind);
                kinds
                    .try_for_each(|kind| schema.check_child(parent.kind, kind))
                    .map_err(|v| group[0].refuse(v))?;
                blocks.clone()
            }
            _ => rebuilt(&old[0], depth + 1, group, schema)?.into_iter().collect(),
        };
        Ok(Splice { at: range.start, old, new })
    };
    operations.chunk_by_mut(same_child).map(splice).collect()
}

/// The block after the operations in it. A paragraph that is left with no text is gone.
fn rebuilt(
    block: &Node,
    depth: usize,
    operations: &mut [Operation],
    schema: &Schema,
) -> Result<Option<Block>, Refusal> {
    let content = if let Some(inline) = block.inline() {
        ordered(operations, depth)?;
        let replacements = operations.iter().filter_map(|op| match &op.action {
            Action::Text { range, with } => Some((range.clone(), with.as_str())),
            Action::Splice { .. } => None,
        });
        let inline = text::replaced(inline, replacements, block.kind);
        if inline.is_empty() && block.kind == NodeType::Paragraph {
            return Ok(None);
        }
        Content::Inline(inline)
    } else {
        let splices = splices_in(block, depth, operations, schema)?;
        let mut children = Splice::applied(&splices, block.children(), 0..block.children().len());
        if children.is_empty() && block.kind.is_cell() {
            let empty = Content::Inline(Inline::default());
            children.push(Arc::new(Node::new(NodeType::Paragraph, Attrs::default(), empty)));
        }
        let kinds = children.iter().map(|child| child.kind);
        schema
            .check_children(block.kind, kinds)
            .map_err(|violation| operations[0].refuse(violation))?;
        Content::Blocks(children)
    };
    Ok(Some(Arc::new(block.with_content(content))))
}
