//! Builds the new blocks for a whole batch, sharing every block that it does not touch.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use super::{Cause, Refusal, text};
use crate::format::{Document, FileType};
use crate::model::{
    AttrSpec, Attrs, Block, Content, Inline, Mark, Node, NodeType, Path, Schema, Splice, Violation,
};

pub(super) struct Operation {
    /// The number of its edit in the batch, from 1.
    pub edit: usize,
    pub path: Path,
    pub action: Action,
    /// The level of the section whose body it adds to, or 0.
    pub section_level: usize,
}

/// What happens to the block at an operation's path.
pub(super) enum Action {
    Splice {
        range: Range<usize>,
        blocks: Vec<Block>,
    },
    Text {
        range: Range<usize>,
        with: String,
    },
    /// `typed` is the Markdown of the second half, if that is known.
    Split {
        at: usize,
        typed: Option<Box<str>>,
    },
    Format {
        range: Range<usize>,
        mark: Mark,
        is_added: bool,
    },
    Attribute {
        name: &'static str,
        value: Value,
    },
}

impl Operation {
    /// The children, or bytes, that it takes up in its ancestor at `depth`. Marks and attributes
    /// take up none, and so go with any other edit.
    fn extent(&self, depth: usize) -> Option<Range<usize>> {
        match (self.path.get(depth), &self.action) {
            (Some(&child), _) => Some(child..child + 1),
            (None, Action::Splice { range, .. } | Action::Text { range, .. }) => {
                Some(range.clone())
            }
            (None, Action::Split { at, .. }) => Some(*at..*at),
            (None, Action::Format { .. } | Action::Attribute { .. }) => None,
        }
    }
}

struct Rebuilder<'a> {
    schema: &'a Schema,
    file_type: FileType,
}

pub(super) fn splices(
    document: &Document,
    mut operations: Vec<Operation>,
) -> Result<Vec<Splice>, Refusal> {
    let rebuilder = Rebuilder { schema: document.schema(), file_type: document.file_type() };
    let placed = ordered(&mut operations, 0)?;
    rebuilder.splices(document.tree(), 0, &mut operations[placed..])
}

/// Orders operations by place, after those that have none, and tells how many those are. At one
/// place, what is added to a section stays in it by going first, and the rest keep their order.
fn ordered(operations: &mut [Operation], depth: usize) -> Result<usize, Refusal> {
    operations.sort_by_key(|op| {
        (op.extent(depth).map(|range| (range.start, range.end)), Reverse(op.section_level), op.edit)
    });
    for (a, b) in operations.iter().zip(operations.iter().skip(1)) {
        let both_go_deeper = a.path.len() > depth && b.path.len() > depth;
        if !both_go_deeper
            && a.extent(depth).zip(b.extent(depth)).is_some_and(|(a, b)| a.end > b.start)
        {
            return Err(Refusal::of(a.edit.max(b.edit), Cause::Overlaps(a.edit.min(b.edit))));
        }
    }
    Ok(operations.partition_point(|op| op.extent(depth).is_none()))
}

/// Holds a parent's children against the schema, once `splices` are made. A parent that broke the
/// schema before can still be edited.
pub(super) fn check_children(
    schema: &Schema,
    parent: &Node,
    splices: &[Splice],
) -> Result<(), Violation> {
    fn kinds(blocks: &[Block]) -> impl Iterator<Item = NodeType> + Clone {
        blocks.iter().map(|block| block.kind)
    }
    let only_grows = || {
        parent.kind == schema.top()
            && schema.has_independent_sections()
            && splices.iter().all(|splice| !splice.new.is_empty())
    };
    if splices.iter().all(|splice| kinds(&splice.old).eq(kinds(&splice.new))) || only_grows() {
        return Ok(());
    }
    let result = schema.check_children(
        parent.kind,
        kinds(&Splice::applied(splices, parent.children(), 0..parent.children().len())),
    );
    result.or_else(|violation| {
        schema
            .check_children(parent.kind, kinds(parent.children()))
            .map_or(Ok(()), |()| Err(violation))
    })
}

/// Whether a table has the only shape that Markdown can say.
fn is_grid(table: &Node) -> bool {
    let header = table.children().first().map_or(&[][..], |row| row.children());
    let fits =
        |(cell, top): (&Block, &Block)| cell.children().len() <= 1 && cell.attrs == top.attrs;
    header.iter().all(|cell| cell.kind == NodeType::TableHeader)
        && table.children().iter().all(|row| {
            row.children().len() == header.len() && row.children().iter().zip(header).all(fits)
        })
}

impl Rebuilder<'_> {
    fn splices(
        &self,
        parent: &Node,
        depth: usize,
        operations: &mut [Operation],
    ) -> Result<Vec<Splice>, Refusal> {
        let last_edit = operations.iter().map(|op| op.edit).max().unwrap_or(1);
        let same_child = |a: &Operation, b: &Operation| {
            a.path.get(depth).is_some_and(|index| b.path.get(depth) == Some(index))
        };
        let splice = |group: &mut [Operation]| {
            let (range, edit) = (group[0].extent(depth).unwrap_or_default(), group[0].edit);
            let old = parent.children()[range.clone()].to_vec();
            let new = match &group[0].action {
                Action::Splice { blocks, .. } if group[0].path.len() == depth => {
                    blocks
                        .iter()
                        .try_for_each(|block| self.schema.check_child(parent.kind, block.kind))
                        .map_err(|v| Refusal::of(edit, v))?;
                    blocks.clone()
                }
                _ => self.rebuilt(&old[0], depth + 1, group)?,
            };
            Ok(Splice { at: range.start, old, new })
        };
        let mut splices: Vec<Splice> =
            operations.chunk_by_mut(same_child).map(splice).collect::<Result<_, Refusal>>()?;
        if let [only] = &mut splices[..]
            && parent.kind.is_cell()
            && only.new.is_empty()
            && only.old.len() == parent.children().len()
        {
            only.new.push(Arc::new(Node::new(
                NodeType::Paragraph,
                Attrs::default(),
                Content::Inline(Inline::default()),
            )));
        }
        // A scope's blocks are only some of the root's children, which its caller checks whole.
        if depth > 0 {
            check_children(self.schema, parent, &splices)
                .map_err(|violation| Refusal::of(last_edit, violation))?;
        }
        Ok(splices)
    }

    /// What a block becomes: as a rule one block, but a split gives more and emptied text none.
    fn rebuilt(
        &self,
        block: &Node,
        depth: usize,
        operations: &mut [Operation],
    ) -> Result<Vec<Block>, Refusal> {
        let (placed, last_edit) =
            (ordered(operations, depth)?, operations.iter().map(|op| op.edit).max().unwrap_or(1));
        let (unplaced, placed) = operations.split_at_mut(placed);
        let adds_blocks = |op: &&Operation| matches!(op.action, Action::Splice { .. });
        if let Some(operation) = placed.iter().find(adds_blocks).filter(|_| !block.is_container()) {
            return Err(Refusal::of(
                operation.edit,
                Cause::NotAContainer(format!("a `{}`", block.kind)),
            ));
        }
        let contents = match &block.content {
            Content::Inline(inline) => self
                .texts(block.kind, inline, unplaced, placed)
                .into_iter()
                .map(Content::Inline)
                .collect(),
            Content::Blocks(children) => vec![Content::Blocks(Splice::applied(
                &self.splices(block, depth, placed)?,
                children,
                0..children.len(),
            ))],
            Content::Leaf => vec![Content::Leaf],
        };
        let mut attrs = block.attrs.clone();
        for operation in &*unplaced {
            if let Action::Attribute { name, value } = &operation.action {
                let given = attrs
                    .iter()
                    .map(|(name, value)| (name, value.clone()))
                    .chain([(*name, value.clone())]);
                attrs = AttrSpec::complete(self.schema.attributes(block.kind), given);
            }
        }
        let has_new_attrs = attrs != block.attrs;
        let node = |(nth, content): (usize, Content)| {
            let node = Node {
                kind: block.kind,
                attrs: attrs.clone(),
                content,
                span: block.span.filter(|_| nth == 0),
            };
            if node.kind == NodeType::Table
                && self.file_type == FileType::Markdown
                && !is_grid(&node)
            {
                return Err(Refusal::of(last_edit, Cause::NotAGrid));
            }
            match if has_new_attrs || !node.is_container() {
                self.schema.check_node(&node)
            } else {
                Ok(())
            } {
                Err(violation) if self.schema.check_node(block).is_ok() => {
                    Err(Refusal::of(last_edit, violation))
                }
                _ => Ok(Arc::new(node)),
            }
        };
        contents.into_iter().enumerate().map(node).collect()
    }

    fn texts(
        &self,
        holder: NodeType,
        old: &Inline,
        unplaced: &[Operation],
        placed: &[Operation],
    ) -> Vec<Inline> {
        let mut marked = std::borrow::Cow::Borrowed(old);
        for operation in unplaced {
            if let Action::Format { range, mark, is_added } = &operation.action {
                *marked.to_mut() =
                    text::formatted(&marked, range.clone(), mark, *is_added, self.schema);
            }
        }
        let (mut done, mut current, mut at) =
            (Vec::new(), Inline::with_capacity(old.len() + 16), 0);
        let mut edited = Vec::new();
        for operation in placed {
            let range = operation.extent(operation.path.len()).unwrap_or_default();
            current.push_part(&marked, at..range.start);
            at = range.end;
            match &operation.action {
                Action::Text { with, .. } => {
                    edited.push(range.clone());
                    if let Some(text) = text::with_quoted_marks(&marked, range.clone(), with) {
                        current.push_part(&text, 0..text.len());
                        continue;
                    }
                    let marks =
                        marked.run_at(range.start).map(|run| run.marks.clone()).unwrap_or_default();
                    // In a text file, each line is a paragraph.
                    for (nth, line) in
                        with.split(|c| c == '\n' && self.file_type == FileType::Text).enumerate()
                    {
                        done.extend((nth > 0).then(|| std::mem::take(&mut current)));
                        current.push_text(line, &marks);
                    }
                }
                _ => done.push(std::mem::take(&mut current)),
            }
        }
        current.push_part(&marked, at..old.len());
        done.push(current);
        // White space that the author wrote as an entity is meant, and stays.
        let tidied = |text: Inline| text::tidied(text, holder, self.file_type);
        let was_tidy = tidied(old.clone()) == *old;
        let mut texts: Vec<Inline> = done
            .into_iter()
            .map(|text| text::with_true_addresses(old, &edited, text))
            .map(|text| if was_tidy { tidied(text) } else { text })
            .collect();
        if let (Some(Action::Split { typed, .. }), Some(last)) =
            (placed.last().map(|op| &op.action), texts.last_mut())
        {
            last.map.typed.clone_from(typed);
        }
        // Markdown has no empty paragraph.
        texts.retain(|text| {
            !(text.is_empty()
                && holder == NodeType::Paragraph
                && self.file_type == FileType::Markdown)
        });
        texts
    }
}
