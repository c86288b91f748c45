//! What one side did to the children of a container.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::model::likeness::{Words, matches};
use crate::model::{Block, NodeType};

/// What became of a block of the base.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Fate {
    Gone,
    /// These of the side's blocks: more than one if it was split.
    Stayed(Range<usize>),
    Moved(usize),
    /// Its text went to the end of the block before it.
    Joined,
}

/// A block in a place where the base had none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Arrival<'a> {
    Added(&'a Block),
    /// By its index in the base.
    Moved(usize),
}

pub(super) struct Side<'a> {
    blocks: &'a [Block],
    pub fates: Vec<Fate>,
    /// By the index of the base's block that they come before.
    arrivals: BTreeMap<usize, Vec<Arrival<'a>>>,
}

impl<'a> Side<'a> {
    pub(super) fn new(base: &[Block], blocks: &'a [Block]) -> Self {
        let (mut fates, mut origins) = (vec![Fate::Gone; base.len()], vec![None; blocks.len()]);
        let pairs = matches(base, blocks);
        for pair in &pairs {
            origins[pair.new] = Some(pair.old);
            fates[pair.old] = match pair.moved {
                true => Fate::Moved(pair.new),
                false => Fate::Stayed(pair.new..pair.new + 1),
            };
        }
        for pair in pairs.iter().filter(|pair| !pair.moved && base[pair.old] != blocks[pair.new]) {
            let (old, new) = (pair.old, pair.new);
            let split = pieces(&base[old], blocks, new, |at| origins[at].is_none());
            if split.len() > 1 {
                origins[split.clone()].fill(Some(old));
                fates[old] = Fate::Stayed(split);
                continue;
            }
            let joined = pieces(&blocks[new], base, old, |at| fates[at] == Fate::Gone);
            fates[joined.clone()].fill(Fate::Joined);
            fates[joined.start] = Fate::Stayed(new..new + 1);
            origins[new] = Some(joined.end - 1);
        }

        let (mut arrivals, mut gap) = (BTreeMap::<_, Vec<_>>::new(), 0);
        for (block, origin) in blocks.iter().zip(origins) {
            match origin {
                None => arrivals.entry(gap).or_default().push(Arrival::Added(block)),
                Some(old) if matches!(fates[old], Fate::Moved(_)) => {
                    arrivals.entry(gap).or_default().push(Arrival::Moved(old));
                }
                Some(old) => gap = old + 1,
            }
        }
        Self { blocks, fates, arrivals }
    }

    /// What these blocks of the base became.
    pub(super) fn blocks_of(&self, range: Range<usize>) -> Vec<Block> {
        let blocks = self.fates[range].iter().flat_map(|fate| match fate {
            Fate::Stayed(range) => &self.blocks[range.clone()],
            Fate::Moved(at) => &self.blocks[*at..=*at],
            Fate::Gone | Fate::Joined => &[],
        });
        blocks.cloned().collect()
    }

    pub(super) fn arrivals(&self, gap: usize) -> &[Arrival<'a>] {
        self.arrivals.get(&gap).map_or(&[], Vec::as_slice)
    }

    pub(super) fn has_deleted(&self, index: usize) -> bool {
        self.fates.get(index) == Some(&Fate::Gone)
    }

    pub(super) fn has_joined(&self, index: usize) -> bool {
        self.fates.get(index) == Some(&Fate::Joined)
    }

    pub(super) fn has_moved(&self, index: usize) -> bool {
        matches!(self.fates.get(index), Some(Fate::Moved(_)))
    }

    /// Whether it moved the blocks on both sides of a gap, and kept them together.
    pub(super) fn carries(&self, gap: usize) -> bool {
        let around = gap.checked_sub(1).and_then(|before| self.fates.get(before..=gap));
        matches!(around, Some([Fate::Moved(before), Fate::Moved(after)]) if before + 1 == *after)
    }
}

/// The block at `at`, and those of its free neighbours that hold the rest of the words of `whole`.
fn pieces(
    whole: &Block,
    blocks: &[Block],
    at: usize,
    is_free: impl Fn(usize) -> bool,
) -> Range<usize> {
    let is_code = |block: &Block| block.kind == NodeType::CodeBlock;
    let fits = |block: &Block| block.inline().is_some() && is_code(block) == is_code(whole);
    let mut range = at..at + 1;
    if !fits(whole) || !fits(&blocks[at]) {
        return range;
    }
    let mut rest = Words::of(whole).without(&Words::of(&blocks[at]));
    let mut takes = |index: usize| {
        let Some(block) = blocks.get(index).filter(|block| is_free(index) && fits(block)) else {
            return false;
        };
        let words = Words::of(block);
        let shared = rest.shared(&words);
        let is_piece = shared * 2 > words.weight() || shared > 4 && shared == rest.weight();
        if is_piece {
            rest = rest.without(&words);
        }
        is_piece
    };
    while takes(range.end) {
        range.end += 1;
    }
    while range.start > 0 && takes(range.start - 1) {
        range.start -= 1;
    }
    range
}
