//! Merges two sides' changes to one text, word by word.

use std::collections::BTreeSet;
use std::ops::Range;

use super::tokens::{Text, collide, joined};
use super::{Overlap, Sides};
use crate::model::likeness::{counterparts, in_word};
use crate::model::{Hunk, Inline, Mark, Marks};

pub enum Merged {
    Text(Inline),
    /// They rewrote it, so it stays whole.
    Theirs,
    Conflict,
}

/// A token of the result, by its index in each text that has it.
type Pick = Sides<Option<usize>>;

struct Texts<'a> {
    sides: Sides<Text<'a>>,
    overlap: Overlap,
}

pub fn merge_words(inlines: Sides<&Inline>, overlap: Overlap) -> Merged {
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
    /// Whether one of our changes is to be made. `None` is a conflict.
    fn applies(&self, hunk: &Hunk, their_hunks: &[Hunk]) -> Option<bool> {
        let Sides { base, ours, theirs } = &self.sides;
        let first = their_hunks.partition_point(|other| other.old.end < hunk.old.start);
        let near = their_hunks[first..].iter().take_while(|other| other.old.start <= hunk.old.end);
        let mut met = near.filter(|other| other.old == hunk.old || collide(&other.old, &hunk.old));
        if self.overlap == Overlap::Refuse {
            let Some(other) = met.next() else { return Some(true) };
            let is_same = ours.part(hunk.new.clone()) == theirs.part(other.new.clone());
            return (other.old == hunk.old && is_same).then_some(false);
        }
        let restored = &ours.tokens[hunk.new.clone()];
        if restored.is_empty() {
            return Some(true);
        }
        if hunk.old.is_empty() {
            let has_it = |other: &Hunk| {
                theirs.tokens[other.new.clone()].windows(restored.len()).any(|it| it == restored)
            };
            let is_cleared = theirs.tokens.is_empty() && !base.tokens.is_empty();
            return Some(!is_cleared && met.all(|other| other.old.is_empty() && !has_it(other)));
        }
        // Signs count for a little, so that a change to signs alone can be outweighed too.
        let size = |range: Range<usize>| -> usize {
            base.tokens[range].iter().map(|token| if token.weight() > 0 { 8 } else { 1 }).sum()
        };
        let common = |other: &Hunk| {
            size(other.old.start.max(hunk.old.start)..other.old.end.min(hunk.old.end))
        };
        Some(met.map(common).sum::<usize>() * 2 < size(hunk.old.clone()))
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
        for hunk in our_hunks {
            if self.applies(hunk, their_hunks)? {
                is_deleted[hunk.old.clone()].fill(true);
                let pick = |at| Pick { base: None, ours: Some(at), theirs: None };
                picks.extend(hunk.new.clone().map(|at| (rank(hunk, false), pick(at))));
            }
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
        Some(picks.into_iter().map(|(_, pick)| pick).collect())
    }

    fn write(&self, picks: &[Pick]) -> Option<Inline> {
        let texts = self.sides.as_ref();
        let (mut merged, mut before) = (Inline::default(), None);
        for pick in picks.iter().map(Some).chain([None]) {
            let token = match pick.map(|pick| (pick, pick.try_map(|index| index))) {
                None => Inline::default(),
                Some((_, Some(at))) => self.remarked(Sides {
                    base: (texts.base, texts.base.tokens[at.base].range()),
                    ours: (texts.ours, texts.ours.tokens[at.ours].range()),
                    theirs: (texts.theirs, texts.theirs.tokens[at.theirs].range()),
                })?,
                Some((pick, None)) => self.home(pick).map(|(text, at)| text.part(at..at + 1))?,
            };
            let around =
                [marks_at(&merged, merged.len().checked_sub(1)), marks_at(&token, Some(0))];
            let gap = self.gap(before, pick, &around)?;
            merged.push_part(&gap, 0..gap.len());
            merged.push_part(&token, 0..token.len());
            before = pick;
        }
        Some(merged)
    }

    fn home(&self, pick: &Pick) -> Option<(&Text<'_>, usize)> {
        let Sides { ours, theirs, .. } = &self.sides;
        pick.theirs.map(|at| (theirs, at)).or(pick.ours.map(|at| (ours, at)))
    }

    /// Characters that all three have, with both sides' changes to their marks.
    fn remarked(&self, stretches: Sides<(&Text<'_>, Range<usize>)>) -> Option<Inline> {
        let (Text { inline, .. }, range) = &stretches.theirs;
        let mut merged = Inline::default();
        for (offset, c) in inline.text()[range.clone()].char_indices() {
            let marks = stretches
                .as_ref()
                .map(|(it, range)| marks_at(it.inline, Some(range.start + offset)));
            let marks = merge_marks(marks.as_ref(), self.overlap)?;
            let at = range.start + offset;
            merged.push_remarked(inline, at..at + c.len_utf8(), |_| marks.clone());
        }
        Some(merged)
    }

    /// The spaces between two tokens of the result, which have the marks `around`.
    fn gap(
        &self,
        before: Option<&Pick>,
        after: Option<&Pick>,
        around: &[Marks; 2],
    ) -> Option<Inline> {
        let between = |text, index: fn(&Pick) -> Option<usize>| {
            let text: &Text<'_> = text;
            let start = before.map_or(Some(0), |pick| Some(index(pick)? + 1))?;
            let end = after.map_or(Some(text.tokens.len()), index)?;
            (start == end).then(|| (text, text.gap(end)))
        };
        let gaps = Sides {
            base: between(&self.sides.base, |pick| pick.base),
            ours: between(&self.sides.ours, |pick| pick.ours),
            theirs: between(&self.sides.theirs, |pick| pick.theirs),
        };
        let mut source = gaps.theirs.clone().or(gaps.ours.clone());
        if let Some(gaps) = gaps.try_map(|gap| gap) {
            let spaces = gaps.as_ref().map(|(text, range)| &text.inline.text()[range.clone()]);
            if spaces.ours == spaces.base && spaces.theirs == spaces.base {
                return self.remarked(gaps);
            } else if spaces.settled(self.overlap)? != spaces.theirs {
                source = Some(gaps.ours);
            }
        }
        let mut gap = Inline::default();
        let has = |marks: &Marks, mark: &Mark| marks.as_slice().contains(mark);
        match source {
            // A mark that a word has lost does not stay behind on the space beside it.
            Some((Text { inline, .. }, range)) => {
                let had =
                    [range.start.checked_sub(1), Some(range.end)].map(|at| marks_at(inline, at));
                let is_lost =
                    |mark: &Mark| (0..2).any(|at| has(&had[at], mark) && !has(&around[at], mark));
                gap.push_remarked(inline, range, |marks| marks.without(is_lost));
            }
            None => {
                let spaces = after.and_then(|after| self.seam(before, after));
                gap.push_text(
                    spaces.unwrap_or_default(),
                    &around[0].without(|it| !has(&around[1], it)),
                );
            }
        }
        Some(gap)
    }

    /// The spaces between two tokens that were neighbours on neither side.
    fn seam(&self, before: Option<&Pick>, after: &Pick) -> Option<&str> {
        let (right, at_right) = self.home(after)?;
        let leading = &right.inline.text()[right.gap(at_right)];
        let Some(before) = before else {
            let is_indentation = right.tokens[at_right.checked_sub(1)?].text == "\n";
            return is_indentation.then_some(leading);
        };
        let (left, at_left) = self.home(before)?;
        let (first, second) = (&left.tokens[at_left], &right.tokens[at_right]);
        let trailing = &left.inline.text()[left.gap(at_left + 1)];
        let closes = second.text.starts_with(['.', ',', ';', ':', '!', '?', ')', ']', '\n']);
        let opens = first.text.starts_with(['(', '[', '“']);
        let is_unspaced = |text: &str| {
            text.starts_with(|c: char| c >= '\u{2e80}' && c.is_alphanumeric() || c == '。')
        };
        let was_at_edge = at_right == 0
            || right.tokens[at_right - 1].is_break
            || left.tokens.get(at_left + 1).is_none_or(|next| next.is_break);
        let would_fuse = first.text.starts_with(in_word) && second.text.starts_with(in_word);
        Some(match () {
            () if first.text == "\n" || closes || !leading.is_empty() && !opens => leading,
            () if opens || !trailing.is_empty() => trailing,
            () if is_unspaced(first.text) || is_unspaced(second.text) => "",
            () if was_at_edge || would_fuse => " ",
            () => "",
        })
    }
}

fn marks_at(inline: &Inline, offset: Option<usize>) -> Marks {
    let piece = offset.and_then(|offset| inline.run_at(offset));
    piece.map(|piece| piece.marks.clone()).unwrap_or_default()
}

fn merge_marks(marks: Sides<&Marks>, overlap: Overlap) -> Option<Marks> {
    if let Some(agreed) = marks.agreed() {
        return Some(agreed.clone());
    }
    let kinds = marks.ours.as_slice().iter().chain(marks.theirs.as_slice()).map(|mark| mark.kind);
    let mut merged = Vec::new();
    for kind in kinds.collect::<BTreeSet<_>>() {
        let of_kind = marks.map(|marks| marks.without(|mark| mark.kind != kind));
        merged.extend_from_slice(of_kind.settled(overlap)?.as_slice());
    }
    Some(merged.into_iter().collect())
}
