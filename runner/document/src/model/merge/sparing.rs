//! Which of our changes to a text give way to theirs in an undo. Those in one sentence go
//! together, because half of an undo says what nobody wrote.

use std::ops::Range;

use super::Sides;
use super::tokens::{Token, collide, near};
use super::words::Texts;
use crate::model::{Hunk, MarkType};

impl Texts<'_> {
    /// For each token of the base, whether they gave it an address.
    pub(super) fn linked_by_them(&self, in_theirs: &[Option<usize>]) -> Vec<bool> {
        let Sides { base, theirs, .. } = &self.sides;
        let is_linked = |(token, own): (&Token<'_>, &Option<usize>)| {
            let Some(own) = *own else { return false };
            token.range().zip(theirs.tokens[own].range()).any(|(was, is)| {
                let link = theirs.inline.run_at(is).and_then(|it| it.marks.get(MarkType::Link));
                link.is_some()
                    && link != base.inline.run_at(was).and_then(|it| it.marks.get(MarkType::Link))
            })
        };
        base.tokens.iter().zip(in_theirs).map(is_linked).collect()
    }

    /// Those of our changes that are to be made.
    pub(super) fn unopposed<'h>(
        &self,
        our_hunks: &'h [Hunk],
        their_hunks: &[Hunk],
        is_linked: &[bool],
    ) -> Vec<&'h Hunk> {
        let sentences = self.sides.base.sentences();
        let reach = |hunk: &Hunk| self.reach(hunk, &sentences);
        let is_opposed = |hunk: &Hunk| {
            // A sentence that only goes away leaves their words, and nothing to misread.
            let is_mixed = |at: usize| {
                let sentence = &sentences[at];
                !hunk.new.is_empty()
                    || sentence.start < hunk.old.start
                    || hunk.old.end < sentence.end
            };
            let is_reworded = |other: &Hunk| {
                !other.new.is_empty()
                    && common(&hunk.old, &other.old)
                        .any(|at| self.sides.base.tokens[at].weight() > 0 && is_mixed(at))
            };
            let others = near(their_hunks, hunk);
            !others.iter().any(|other| self.is_same(hunk, other))
                && (hunk.old.clone().any(|at| is_linked[at] && is_mixed(at))
                    || others.iter().any(|it| is_reworded(it) || self.are_neighbours(hunk, it))
                    || !hunk.old.is_empty() && !self.has_room(hunk, others))
        };
        our_hunks
            .chunk_by(|first, second| collide(&reach(first), &reach(second)))
            .filter(|together| !together.iter().any(is_opposed))
            .flatten()
            .filter(|hunk| self.has_room(hunk, near(their_hunks, hunk)))
            .collect()
    }

    /// The base's tokens in the sentences that one of our changes touches.
    fn reach(&self, hunk: &Hunk, sentences: &[Range<usize>]) -> Range<usize> {
        if !hunk.old.is_empty() {
            return sentences[hunk.old.start].start..sentences[hunk.old.end - 1].end;
        }
        let restored = &self.sides.ours.tokens[hunk.new.clone()];
        let ends_sentence = restored.last().is_some_and(|last| last.finality() > 0);
        match sentences.get(hunk.old.start).or(sentences.last()) {
            Some(sentence)
                if !ends_sentence || sentence.contains(&hunk.old.start.wrapping_sub(1)) =>
            {
                sentence.clone()
            }
            _ => hunk.old.clone(),
        }
    }

    /// Whether they left the place for what one of our changes restores, and lack it.
    fn has_room(&self, hunk: &Hunk, others: &[Hunk]) -> bool {
        let Sides { base, ours, theirs } = &self.sides;
        let mut met =
            others.iter().filter(|other| other.old == hunk.old || collide(&other.old, &hunk.old));
        let restored = &ours.tokens[hunk.new.clone()];
        if restored.is_empty() {
            return true;
        }
        if hunk.old.is_empty() {
            let has_it = |other: &Hunk| {
                theirs.tokens[other.new.clone()].windows(restored.len()).any(|it| it == restored)
            };
            let is_cleared = theirs.tokens.is_empty() && !base.tokens.is_empty();
            return !is_cleared && met.all(|other| other.old.is_empty() && !has_it(other));
        }
        // Signs count for a little, so that a change to signs alone can be outweighed too.
        let size = |range: Range<usize>| -> usize {
            base.tokens[range].iter().map(|token| if token.weight() > 0 { 8 } else { 1 }).sum()
        };
        let taken: usize = met.map(|other| size(common(&other.old, &hunk.old))).sum();
        taken * 2 < size(hunk.old.clone())
    }
}

fn common(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}
