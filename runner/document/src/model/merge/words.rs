//! Merges two sides' changes to one text, word by word.

use std::ops::Range;

use super::tokens::{Text, Token, collide, joined, near};
use super::{Overlap, Sides};
use crate::model::likeness::counterparts;
use crate::model::{Hunk, Inline};

pub(super) enum Merged {
    Text(Inline),
    /// They rewrote it, so it stays whole.
    Theirs,
    Conflict,
}

/// A token of the result, by its index in each text that has it.
pub(super) type Pick = Sides<Option<usize>>;

pub(super) struct Texts<'a> {
    pub sides: Sides<Text<'a>>,
    pub overlap: Overlap,
}

pub(super) fn merge_words(inlines: Sides<&Inline>, overlap: Overlap) -> Merged {
    let texts = Texts { sides: inlines.map(Text::new), overlap };
    let Sides { base, ours, theirs } = &texts.sides;
    let (mut our_hunks, mut their_hunks) = (base.hunks(ours), base.hunks(theirs));
    if base.is_rewritten(theirs, &their_hunks) {
        if overlap == Overlap::SpareTheirs {
            return Merged::Theirs;
        }
        their_hunks = joined(their_hunks, |between| base.weight(between) < 4);
    }
    if base.is_rewritten(ours, &our_hunks) {
        our_hunks = joined(our_hunks, |between| {
            let is_touched = their_hunks.iter().any(|hunk| collide(&hunk.old, &between));
            !is_touched && (overlap == Overlap::SpareTheirs || base.weight(between) < 4)
        });
    }
    let picks = texts.picks(&our_hunks, &their_hunks);
    picks.and_then(|picks| texts.write(&picks)).map_or(Merged::Conflict, Merged::Text)
}

impl Texts<'_> {
    /// Whether both made one and the same change.
    pub(super) fn is_same(&self, hunk: &Hunk, other: &Hunk) -> bool {
        let Sides { ours, theirs, .. } = &self.sides;
        other.old == hunk.old && ours.part(hunk.new.clone()) == theirs.part(other.new.clone())
    }

    /// Whether two changes replace words side by side, which may be one value, as in "5 kg".
    pub(super) fn are_neighbours(&self, a: &Hunk, b: &Hunk) -> bool {
        let meet = |first: &Hunk, second: &Hunk| {
            let at = first.old.end;
            at == second.old.start
                && self.sides.base.tokens[at - 1..=at].iter().all(|token| token.weight() > 0)
        };
        [a, b].iter().all(|hunk| !hunk.old.is_empty() && !hunk.new.is_empty())
            && (meet(a, b) || meet(b, a))
    }

    /// Those of our changes that they have not made too. `None` is a conflict.
    fn separate<'h>(&self, our_hunks: &'h [Hunk], their_hunks: &[Hunk]) -> Option<Vec<&'h Hunk>> {
        let mut separate = Vec::with_capacity(our_hunks.len());
        for hunk in our_hunks {
            let meets = |other: &&Hunk| {
                other.old == hunk.old
                    || collide(&other.old, &hunk.old)
                    || self.are_neighbours(hunk, other)
            };
            match near(their_hunks, hunk).iter().find(meets) {
                None => separate.push(hunk),
                Some(other) if self.is_same(hunk, other) => {}
                Some(_) => return None,
            }
        }
        Some(separate)
    }

    fn picks(&self, our_hunks: &[Hunk], their_hunks: &[Hunk]) -> Option<Vec<Pick>> {
        let Sides { base, ours, theirs } = &self.sides;
        let count = base.tokens.len();
        let (in_ours, in_theirs) =
            (counterparts(our_hunks, count), counterparts(their_hunks, count));
        // Sorted by place in the base, then: insertions, replacements, the base's own token.
        let mut picks: Vec<((usize, u8), Pick)> = Vec::new();
        let mut is_deleted = vec![false; count];
        let rank = |hunk: &Hunk, is_second: bool| {
            (hunk.old.start, 2 * u8::from(!hunk.old.is_empty()) + u8::from(is_second))
        };
        let is_linked = self.linked_by_them(&in_theirs);
        let made = match self.overlap {
            Overlap::Refuse => self.separate(our_hunks, their_hunks)?,
            Overlap::SpareTheirs => self.unopposed(our_hunks, their_hunks, &is_linked),
        };
        for hunk in made {
            for at in hunk.old.clone() {
                is_deleted[at] = self.overlap == Overlap::Refuse || !is_linked[at];
            }
            let pick = |at| Pick { base: None, ours: Some(at), theirs: None };
            picks.extend(hunk.new.clone().map(|at| (rank(hunk, false), pick(at))));
        }
        for hunk in their_hunks {
            let pick = |at| Pick { base: None, ours: None, theirs: Some(at) };
            picks.extend(hunk.new.clone().map(|at| (rank(hunk, true), pick(at))));
        }
        for at in 0..count {
            let pick = Pick { base: Some(at), ours: in_ours[at], theirs: in_theirs[at] };
            if pick.theirs.is_some() && !is_deleted[at] {
                picks.push(((at, u8::MAX), pick));
            } else if self.overlap == Overlap::Refuse {
                let is_remarked = |side: &Text<'_>, own: Option<usize>| {
                    !base.tokens[at].is_break
                        && own.is_some_and(|own| side.part(own..own + 1) != base.part(at..at + 1))
                };
                if is_remarked(ours, pick.ours) || is_remarked(theirs, pick.theirs) {
                    return None;
                }
            }
        }
        picks.sort_by_key(|(rank, _)| *rank);
        Some(self.without_stranded_breaks(picks.into_iter().map(|(_, pick)| pick).collect()))
    }

    /// A hard break that the merge leaves at an edge is white space like any other.
    fn without_stranded_breaks(&self, mut picks: Vec<Pick>) -> Vec<Pick> {
        let is_stranded = |pick: &Pick, beyond: fn(&Text<'_>, usize) -> Range<usize>| {
            self.home(pick).is_some_and(|(text, at)| {
                text.tokens[at].is_hard_break()
                    && !text.tokens[beyond(text, at)].iter().all(Token::is_hard_break)
            })
        };
        while picks.pop_if(|pick| is_stranded(pick, |text, at| at..text.tokens.len())).is_some() {}
        let leading = picks.iter().take_while(|pick| is_stranded(pick, |_, at| 0..at)).count();
        picks.split_off(leading)
    }
}
