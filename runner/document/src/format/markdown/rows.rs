//! The blocks of a file and the gaps around them, in chunks that revisions share. Copying a long
//! file, or joining its text, then costs little more than the chunks that have changed.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::model::{Block, Source, Span};

const CHUNK: usize = 128;

#[derive(Clone, Debug)]
pub(super) struct Slice {
    pub buffer: Arc<Source>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(super) struct Piece {
    /// Whole lines, without the last line end.
    pub lines: Slice,
    /// The block as it was parsed from that buffer.
    pub twin: Block,
}

/// Some blocks, and the blank lines and link definitions before each and after the last.
pub(super) struct Cut {
    pub blocks: Vec<Piece>,
    pub gaps: Vec<Slice>,
}

#[derive(Clone, Debug, Default)]
struct Chunk {
    /// Each block with the gap after it.
    rows: Vec<(Piece, Slice)>,
    text: OnceLock<String>,
}

#[derive(Clone, Debug)]
pub(super) struct Rows {
    opening: Slice,
    /// Never empty. Each with the index of its first block.
    chunks: Vec<(usize, Arc<Chunk>)>,
}

impl Slice {
    pub(super) fn as_str(&self) -> &str {
        &self.buffer.text()[self.span.range()]
    }
}

impl Chunk {
    fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().flat_map(|(block, gap)| [block.lines.as_str(), gap.as_str()])
    }
}

impl Rows {
    pub(super) fn new(cut: Cut) -> Self {
        let mut rows = Self { opening: cut.gaps[0].clone(), chunks: vec![Default::default()] };
        rows.splice(0..0, cut);
        rows
    }

    pub(super) fn len(&self) -> usize {
        self.chunks.last().map_or(0, |(first, chunk)| first + chunk.rows.len())
    }

    fn chunk_of(&self, index: usize) -> usize {
        self.chunks.partition_point(|(first, _)| *first <= index) - 1
    }

    fn rows(&self, range: Range<usize>) -> impl Iterator<Item = &(Piece, Slice)> {
        let at = self.chunk_of(range.start);
        let (first, chunk) = &self.chunks[at];
        let later = self.chunks[at + 1..].iter().flat_map(|(_, chunk)| &chunk.rows);
        chunk.rows[range.start - first..].iter().chain(later).take(range.len())
    }

    pub(super) fn blocks(&self, range: Range<usize>) -> impl Iterator<Item = &Piece> {
        self.rows(range).map(|(block, _)| block)
    }

    /// The one before the block at `index`, or after the last.
    pub(super) fn gap(&self, index: usize) -> &Slice {
        let row = index.checked_sub(1).and_then(|before| self.rows(before..index).next());
        row.map_or(&self.opening, |(_, gap)| gap)
    }

    /// Those on both sides of each of these blocks.
    pub(super) fn gaps(&self, range: Range<usize>) -> impl Iterator<Item = &Slice> {
        [self.gap(range.start)].into_iter().chain(self.rows(range).map(|(_, gap)| gap))
    }

    pub(super) fn cut(&self, range: Range<usize>) -> Cut {
        Cut {
            blocks: self.blocks(range.clone()).cloned().collect(),
            gaps: self.gaps(range).cloned().collect(),
        }
    }

    /// Replaces some blocks and the gaps on both sides of each.
    pub(super) fn splice(&mut self, range: Range<usize>, Cut { blocks, gaps }: Cut) {
        let from = self.chunk_of(range.start.saturating_sub(1));
        let to = self.chunk_of(range.end.saturating_sub(1));
        let offset = self.chunks[from].0;
        let mut old =
            self.chunks.drain(from..=to).map(|(_, chunk)| Arc::unwrap_or_clone(chunk).rows);
        let mut rows = old.next().unwrap_or_default();
        rows.extend(old.flatten());

        let (mut gaps, range) = (gaps.into_iter(), range.start - offset..range.end - offset);
        let before = range.start.checked_sub(1).map_or(&mut self.opening, |at| &mut rows[at].1);
        gaps.next().into_iter().for_each(|gap| *before = gap);
        rows.splice(range, blocks.into_iter().zip(gaps));

        let mut parts = Vec::new();
        while rows.len() > 2 * CHUNK {
            parts.push(rows.split_off(rows.len() - CHUNK));
        }
        if !parts.is_empty() {
            rows.shrink_to_fit();
        }
        parts.extend((!rows.is_empty() || self.chunks.is_empty()).then_some(rows));
        let chunk = |rows| (0, Arc::new(Chunk { rows, text: OnceLock::new() }));
        self.chunks.splice(from..from, parts.into_iter().rev().map(chunk));
        let mut next = offset;
        for (first, chunk) in &mut self.chunks[from..] {
            (*first, next) = (next, next + chunk.rows.len());
        }
    }

    pub(super) fn write_to(&self, text: &mut String) {
        text.push_str(self.opening.as_str());
        if let [(_, only)] = &self.chunks[..] {
            text.reserve(only.texts().map(str::len).sum());
            return text.extend(only.texts());
        }
        let joined = self
            .chunks
            .iter()
            .map(|(_, chunk)| &**chunk.text.get_or_init(|| chunk.texts().collect()));
        text.reserve(joined.clone().map(str::len).sum());
        text.extend(joined);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Attrs, Content, Node, NodeType};

    fn cut(words: &[String]) -> Cut {
        let slice = |text: &String| Slice {
            span: (0..text.len()).into(),
            buffer: Source::new(text.clone()).into(),
        };
        let twin = Arc::new(Node::new(NodeType::HorizontalRule, Attrs::default(), Content::Leaf));
        let piece = |text| Piece { lines: slice(text), twin: twin.clone() };
        Cut {
            gaps: words.iter().step_by(2).map(slice).collect(),
            blocks: words.iter().skip(1).step_by(2).map(piece).collect(),
        }
    }

    #[test]
    fn splicing_agrees_with_one_list_and_leaves_copies_alone() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut words = vec!["start ".to_owned()];
        let mut rows = Rows::new(cut(&words));
        for round in 0..400 {
            let (start, most) = (random.usize(..=rows.len()), [3, 600][round % 2]);
            let end = (start + random.usize(..most)).min(rows.len());
            let range = if round % 50 == 0 { 0..rows.len() } else { start..end };
            let count = if round % 100 == 0 { 0 } else { random.usize(..most) };
            let new: Vec<String> = (0..=2 * count).map(|at| format!("{round}.{at} ")).collect();
            let (earlier, was) = (rows.clone(), words.concat());
            rows.splice(range.clone(), cut(&new));
            words.splice(2 * range.start..=2 * range.end, new);
            for (rows, expected) in [(&earlier, was), (&rows, words.concat())] {
                let mut text = String::new();
                rows.write_to(&mut text);
                assert!(text == expected, "round {round}");
            }
            assert!((0..=rows.len()).all(|at| rows.gap(at).as_str() == words[2 * at]));
        }
    }
}
