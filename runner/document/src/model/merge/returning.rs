//! The safety net: a move between containers looks like a deletion and an insertion, and the
//! insertion must not bring back what they deleted from the block.

use std::collections::BTreeMap;

use super::{Clash, Sides};
use crate::model::likeness::{in_word, weight};
use crate::model::{Block, Node, differences, split_words};

pub(super) fn check(blocks: Sides<&[Block]>, merged: &[Block]) -> Result<(), Clash> {
    let by_merge = gains(blocks.theirs, merged);
    let (by_them, by_us) = (gains(blocks.base, blocks.theirs), gains(blocks.base, blocks.ours));
    let count = |gains: &BTreeMap<&str, isize>, sentence| gains.get(sentence).copied().unwrap_or(0);
    // One that they only made longer is still there.
    let is_extended =
        |sentence| by_them.iter().any(|(own, &gain)| gain > 0 && own.contains(sentence));
    let returning = by_merge.iter().find(|&(&sentence, &gain)| {
        count(&by_them, sentence) < 0
            && gain > count(&by_us, sentence).max(0)
            && !is_extended(sentence)
    });
    returning
        .map_or(Ok(()), |(sentence, _)| Err(Clash::Returning(sentence.chars().take(60).collect())))
}

/// How many more times each sentence occurs in `new` than in `old`.
fn gains<'a>(old: &'a [Block], new: &'a [Block]) -> BTreeMap<&'a str, isize> {
    let mut gains = BTreeMap::new();
    for hunk in differences(old, new) {
        old[hunk.old].iter().for_each(|block| tally(block, -1, &mut gains));
        new[hunk.new].iter().for_each(|block| tally(block, 1, &mut gains));
    }
    gains
}

fn tally<'a>(block: &'a Node, by: isize, gains: &mut BTreeMap<&'a str, isize>) {
    let words = |text: &str| split_words(text, in_word).filter(|word| weight(word) > 0).count();
    // A short cell or part of a block is often repeated by chance.
    let is_short_cell = block.kind.is_cell() && words(&block.plain_text()) < 3;
    if let Some(text) = block.inline().map(|inline| inline.text()) {
        let sentences = text.lines().flat_map(|line| line.split_inclusive(". ")).map(str::trim);
        for sentence in
            sentences.filter(|it| words(it) >= if it.len() == text.len() { 1 } else { 3 })
        {
            *gains.entry(sentence).or_default() += by;
        }
    } else if !is_short_cell {
        block.children().iter().for_each(|child| tally(child, by, gains));
    }
}
