//! Merges a block that both sides changed, or that one changed and the other deleted.

use std::collections::BTreeSet;
use std::slice::from_ref;
use std::sync::Arc;

use super::{Clash, Merger, Sides, lines};
use crate::model::likeness::only_text;
use crate::model::{Attrs, Block, Content, Inline, Node, NodeType};

impl Merger<'_> {
    /// Each side has one block, none if it deleted it, or more if text was split or joined.
    pub(super) fn changed(&mut self, blocks: Sides<&[Block]>) -> Result<Vec<Block>, Clash> {
        let Some(first) = blocks.base.first() else { return Ok(blocks.theirs.to_vec()) };
        match (blocks.base, blocks.ours, blocks.theirs) {
            (_, [], _) | (_, _, []) if !self.spares() => {
                Err(Clash::Deleted(first.kind, self.path.clone()))
            }
            (_, _, []) => Ok(Vec::new()),
            ([base], [], [theirs]) => {
                let kept = self.their_part(base, theirs)?;
                Ok(kept
                    .map(|kept| lifted(&kept, theirs).unwrap_or_else(|| vec![kept]))
                    .unwrap_or_default())
            }
            ([base], [ours], [theirs]) => self.block(Sides { base, ours, theirs }),
            _ => self.flow(blocks),
        }
    }

    pub(super) fn block(&mut self, blocks: Sides<&Block>) -> Result<Vec<Block>, Clash> {
        if let Some(agreed) = blocks.agreed() {
            return Ok(vec![agreed.clone()]);
        }
        let Sides { base, ours, theirs } = blocks;
        let all = |test: &dyn Fn(&Block) -> bool| [base, ours, theirs].into_iter().all(test);
        if all(&|block| block.inline().is_some()) {
            return self.flow(blocks.map(from_ref));
        }
        if all(&|block| block.content == Content::Leaf) {
            return Ok(vec![Arc::new(self.shell(blocks)?)]);
        }
        let is_alike =
            |block: &Block| block.kind == base.kind || block.kind.is_list() && base.kind.is_list();
        if all(&|block| block.is_container() && is_alike(block)) {
            return Ok(Vec::from_iter(self.container(blocks)?));
        }
        // One side put the text into a list or quote, or took it out.
        let wrapper = blocks.map(|block| block.kind).settled(self.overlap);
        match (blocks.try_map(only_text), wrapper) {
            (Some(texts), Some(kind)) => {
                let wrapper = if theirs.kind == kind { theirs } else { ours };
                Ok(wrapped_like(wrapper, self.block(texts)?))
            }
            _ if self.spares() => Ok(vec![theirs.clone()]),
            _ => Err(self.both_changed(base)),
        }
    }

    fn container(&mut self, blocks: Sides<&Block>) -> Result<Option<Block>, Clash> {
        let shell = self.shell(blocks)?;
        let children = blocks.map(|block| block.children());
        let mut merged = match shell.kind {
            NodeType::Table => self.rows(children)?,
            NodeType::TableRow => self.cells(children)?,
            _ => self.siblings(children)?,
        };
        if merged.is_empty() && !children.ours.is_empty() && !children.theirs.is_empty() {
            if !shell.kind.is_cell() {
                return Ok(None);
            }
            merged = emptied(blocks.theirs).children().to_vec();
        }
        Ok(Some(Arc::new(shell.with_content(Content::Blocks(merged)))))
    }

    /// The type and attributes, with no content.
    pub(super) fn shell(&self, blocks: Sides<&Block>) -> Result<Node, Clash> {
        let merged = match blocks.map(|block| block.kind) {
            Sides { base, ours, theirs } if base == ours && base == theirs => {
                self.attrs(blocks.map(|block| &block.attrs)).map(|attrs| (base, attrs))
            }
            _ => {
                let shell = blocks.map(|block| (block.kind, &block.attrs)).settled(self.overlap);
                shell.map(|(kind, attrs)| (kind, attrs.clone()))
            }
        };
        let (kind, attrs) = merged.ok_or_else(|| self.both_changed(blocks.base))?;
        Ok(Node::new(kind, attrs, Content::Leaf))
    }

    pub(super) fn attrs(&self, attrs: Sides<&Attrs>) -> Option<Attrs> {
        let names = attrs.ours.iter().chain(attrs.theirs.iter()).map(|(name, _)| name);
        let mut merged = Attrs::default();
        for name in names.collect::<BTreeSet<_>>() {
            let values = attrs.map(|attrs| attrs.get(name));
            let value = match values.try_map(|value| value?.as_str()) {
                Some(html) if name == "source" => {
                    Some(lines::merge_lines(html, self.overlap)?.into())
                }
                _ => values.settled(self.overlap)?.cloned(),
            };
            value.into_iter().for_each(|value| merged.set_even_null(name, value));
        }
        Some(merged)
    }

    /// What they added to a block that we delete, in the containers that it needs.
    pub(super) fn their_part(
        &mut self,
        base: &Block,
        theirs: &Block,
    ) -> Result<Option<Block>, Clash> {
        if base == theirs {
            return Ok(None);
        }
        if let (Some(was), Some(is)) = (only_text(base), only_text(theirs))
            && (base.inline().is_some() || theirs.inline().is_some())
        {
            let kept = self.flow(Sides { base: from_ref(was), ours: &[], theirs: from_ref(is) })?;
            return Ok(wrapped_like(theirs, kept).pop());
        }
        if !base.is_container() || !theirs.is_container() {
            return Ok(Some(theirs.clone()));
        }
        let (was, is) = (base.children(), theirs.children());
        let mut kept = match theirs.kind {
            NodeType::TableRow => self.their_cells(was, is)?,
            NodeType::Table => self.their_rows(was, is)?,
            _ => self.siblings(Sides { base: was, ours: &[], theirs: is })?,
        };
        if kept.is_empty() {
            return Ok(None);
        }
        // Some schemas want an item to start with a paragraph.
        if self.schema.check_children(theirs.kind, kept.iter().map(|block| block.kind)).is_err() {
            kept.splice(..0, is.first().map(emptied));
        }
        Ok(Some(Arc::new(theirs.with_content(Content::Blocks(kept)))))
    }
}

/// The items that they nested in an item, to take its place if it has lost its own text.
fn lifted(kept: &Block, theirs: &Block) -> Option<Vec<Block>> {
    if kept.kind != NodeType::ListItem || theirs.children().first()?.kind.is_list() {
        return None;
    }
    let mut items: Vec<Block> = Vec::new();
    for child in kept.children().iter().filter(|it| !it.inline().is_some_and(Inline::is_empty)) {
        if child.kind.is_list() {
            items.extend_from_slice(child.children());
        } else {
            let last = items.last_mut()?;
            let blocks = [last.children(), from_ref(child)].concat();
            *last = Arc::new(last.with_content(Content::Blocks(blocks)));
        }
    }
    (!items.is_empty()).then_some(items)
}

/// Text blocks in place of the only one that `wrapper` holds.
fn wrapped_like(wrapper: &Block, texts: Vec<Block>) -> Vec<Block> {
    match wrapper.children() {
        [only] if !texts.is_empty() => {
            vec![Arc::new(wrapper.with_content(Content::Blocks(wrapped_like(only, texts))))]
        }
        _ => texts,
    }
}

/// A block with no text: a container keeps one empty paragraph.
pub(super) fn emptied(block: &Block) -> Block {
    let nothing = || Content::Inline(Inline::default());
    let paragraph = |attrs| Arc::new(Node::new(NodeType::Paragraph, attrs, nothing()));
    Arc::new(block.with_content(match &block.content {
        Content::Inline(_) => nothing(),
        Content::Leaf => Content::Leaf,
        Content::Blocks(children) => {
            let model = children.iter().find(|child| child.kind == NodeType::Paragraph);
            Content::Blocks(vec![paragraph(model.map(|it| it.attrs.clone()).unwrap_or_default())])
        }
    }))
}
