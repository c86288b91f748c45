//! Merges neighbouring text blocks as one text, in which a break is one more word. Splits and
//! joins then merge as any typing does.

use std::ops::Range;
use std::sync::Arc;

use super::words::{Merged, merge_words};
use super::{Clash, Merger, Sides};
use crate::model::{Attrs, Block, Content, Inline, Marks, Node, NodeType, Piece};

impl Merger<'_> {
    /// `ours` is empty if we delete the text.
    pub(super) fn flow(&self, blocks: Sides<&[Block]>) -> Result<Vec<Block>, Clash> {
        let (Some(base), Some(theirs)) = (blocks.base.first(), blocks.theirs.first()) else {
            return Ok(blocks.theirs.to_vec());
        };
        let shell =
            self.shell(Sides { base, ours: blocks.ours.first().unwrap_or(base), theirs })?;
        let texts = blocks.try_map(glued).ok_or_else(|| self.both_changed(base))?;
        let text = match merge_words(texts.as_ref(), self.overlap) {
            Merged::Text(text) => text,
            Merged::Theirs => return Ok(blocks.theirs.to_vec()),
            Merged::Conflict => return Err(self.both_changed(base)),
        };
        let is_plain = [blocks.base, blocks.ours, blocks.theirs].iter().all(|it| it.len() == 1);
        let was_emptied = texts.ours.is_empty() || texts.theirs.is_empty();
        if is_plain && (was_emptied || !text.is_empty()) {
            return Ok(vec![Arc::new(shell.with_content(Content::Inline(text)))]);
        }
        let (mut blocks, mut shell, mut start) = (Vec::new(), &shell, 0);
        for piece in text.pieces() {
            if let Some(next) = block_after(&piece) {
                blocks.extend(trimmed(shell, &text, start..piece.start));
                (shell, start) = (next, piece.range().end);
            }
        }
        blocks.extend(trimmed(shell, &text, start..text.len()));
        Ok(blocks)
    }
}

/// A break is an object that no text can hold: a root, around the block that starts there.
fn glued(blocks: &[Block]) -> Option<Inline> {
    let mut text = Inline::default();
    for (index, block) in blocks.iter().enumerate() {
        if index > 0 {
            let holder = Content::Blocks(vec![block.clone()]);
            let object = Node::new(NodeType::Doc, Attrs::default(), holder);
            text.push_object(Arc::new(object), &Marks::default());
        }
        let inline = block.inline()?;
        text.push_part(inline, 0..inline.len());
    }
    Some(text)
}

/// The block that starts at a piece, if that is a break.
pub(super) fn block_after<'a>(piece: &Piece<'a>) -> Option<&'a Node> {
    piece.object.filter(|object| object.kind == NodeType::Doc)?.at(&[0])
}

fn trimmed(shell: &Node, text: &Inline, range: Range<usize>) -> Option<Block> {
    let blank: &[char] = if shell.kind == NodeType::CodeBlock { &['\n'] } else { &[' ', '\t'] };
    let from_start = text.text()[range.clone()].trim_start_matches(blank);
    let start = range.end - from_start.len();
    let mut part = Inline::default();
    part.push_part(text, start..start + from_start.trim_end_matches(blank).len());
    (!part.is_empty()).then(|| Arc::new(shell.with_content(Content::Inline(part))))
}
