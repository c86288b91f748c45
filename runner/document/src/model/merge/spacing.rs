//! Makes a text of the tokens that a merge picked: their marks, and the spaces between them.

use std::collections::BTreeSet;
use std::ops::Range;

use super::tokens::Text;
use super::words::{Pick, Texts};
use super::{Overlap, Sides};
use crate::model::{Inline, Mark, Marks};

impl Texts<'_> {
    /// `None` is a conflict.
    pub(super) fn write(&self, picks: &[Pick]) -> Option<Inline> {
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

    /// The side whose spelling of a token counts, and its index there.
    pub(super) fn home(&self, pick: &Pick) -> Option<(&Text<'_>, usize)> {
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
        let closes = second.weight() == 0
            && second.text.starts_with(['.', ',', ';', ':', '!', '?', ')', ']', '\n']);
        let opens = first.text.starts_with(['(', '[', '“']);
        let is_unspaced = |text: &str| {
            text.starts_with(|c: char| c >= '\u{2e80}' && c.is_alphanumeric() || c == '。')
        };
        let was_at_edge = at_right == 0
            || right.tokens[at_right - 1].is_break
            || left.tokens.get(at_left + 1).is_none_or(|next| next.is_break);
        let would_fuse = [first, second].iter().all(|it| it.text.contains(char::is_alphanumeric));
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
