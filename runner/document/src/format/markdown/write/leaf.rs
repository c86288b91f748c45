//! Rewrites text blocks, changing only the words or lines that differ.

use std::ops::Range;

use super::super::lines::{Replacement, first_line, lines, replaced};
use super::escape::{Position, escaped_pipes};
use super::gaps::indented;
use super::wrap::may_start_block;
use super::{Effort, Spelt, Writer};
use crate::model::{Hunk, Inline, MarkType, Node, NodeType, counterparts, differences, text_hunks};

impl Spelt<'_> {
    /// The run of backticks or tildes that opens this code block, unless it is indented code.
    pub(super) fn fence(&self) -> Option<&str> {
        let body = self.body();
        let sign = body.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let first = self.twin.inline()?.map.segments.first();
        let is_code_itself =
            first.is_some_and(|segment| segment.source.start() <= self.range.start);
        (!is_code_itself).then(|| &body[..body.len() - body.trim_start_matches(sign).len()])
    }

    /// The line that would close a fence with which this block ends, if it is open.
    pub(super) fn missing_fence(&self) -> Option<String> {
        if self.twin.kind != NodeType::CodeBlock {
            return self.open()?.children.last()?.missing_fence();
        }
        let fence = self.fence()?;
        let code = self.twin.inline()?.map.segments.last();
        let code_end = code
            .map_or(self.range.start + first_line(self.body()).0.len(), |last| last.source.end());
        let closed =
            self.buffer.get(code_end..self.range.end).is_some_and(|rest| rest.contains(fence));
        (!closed).then(|| [&self.lead, fence].concat())
    }
}

impl Writer<'_> {
    pub(super) fn respell_text(&self, spelt: &Spelt<'_>, new: &Node) -> Option<String> {
        let (old, inline) = (spelt.twin.inline()?, new.inline()?);
        // A bot that replaces a block means its own line breaks and escapes.
        let replacements = match inline.map.typed.as_deref() {
            Some(typed) if typed.contains(['\n', '\\', '&']) => {
                let text = indented(
                    self.whole_inline(inline, new.kind),
                    &spelt.lead,
                    self.context.newline,
                );
                vec![(old.map.extent?.range(), text)]
            }
            _ => self.replacements(old, inline, new.kind, &spelt.lead)?,
        };
        replaced(spelt.buffer, spelt.range.clone(), &replacements)
    }

    /// What turns the source of `old`, in a block of type `holder`, into source for `new`.
    pub(super) fn replacements(
        &self,
        old: &Inline,
        new: &Inline,
        holder: NodeType,
        lead: &str,
    ) -> Option<Vec<Replacement>> {
        let extent = old.map.extent?;
        let hunks = text_hunks(old, new).into_iter().map(|hunk| clear_of_line_break(old, hunk));
        let plain = |hunk: &Hunk| {
            (self.effort < Effort::Marks).then(|| within_one_run(old, new, hunk)).flatten()
        };
        let hunks = widened(hunks, |hunk| match plain(hunk) {
            Some(_) => hunk.old.clone(),
            None if self.effort >= Effort::Neighbours => {
                around_marks(old, around_words(old, &hunk.old))
            }
            None => around_marks(old, hunk.old.clone()),
        });
        let replacement = |hunk: &Hunk| {
            let position = Position::within(new, &hunk.new, holder);
            if let Some(source) = plain(hunk) {
                let text = &new.text()[hunk.new.clone()];
                let in_code =
                    new.pieces_in(hunk.new.clone()).any(|piece| piece.marks.has(MarkType::Code));
                let as_it_is = in_code || self.effort == Effort::Words && !text.contains('\n');
                let text = if as_it_is { text.to_owned() } else { position.escaped(text) };
                return Some((source, escaped_pipes(text, holder)));
            }
            let start =
                if hunk.old.start == 0 { extent.start() } else { old.map.after(hunk.old.start)? };
            let end = if hunk.old.end == old.len() {
                extent.end()
            } else {
                old.map.before(hunk.old.end)?
            };
            let breaks = match holder {
                NodeType::Paragraph => {
                    line_breaks(old, new, hunk, self.effort >= Effort::Neighbours)
                }
                _ => Vec::new(),
            };
            let escape = self.effort > Effort::Words;
            let text = self.inline(new, hunk.new.clone(), holder, escape, &breaks);
            (start <= end).then(|| (start..end, indented(text, lead, self.context.newline)))
        };
        hunks.iter().map(replacement).collect()
    }

    pub(super) fn respell_code(&self, spelt: &Spelt<'_>, new: &Node) -> Option<String> {
        if self.effort > Effort::Words {
            return self.respell_code_lines(spelt, new);
        }
        let (old_code, new_code) = (spelt.twin.inline()?, new.inline()?);
        let within_a_line = |hunk: &Hunk| {
            let (from, to) =
                (&old_code.text()[hunk.old.clone()], &new_code.text()[hunk.new.clone()]);
            let source = within_one_run(old_code, new_code, hunk)?;
            (!from.contains('\n') && !to.contains('\n')).then(|| (source, to.to_owned()))
        };
        match text_hunks(old_code, new_code).iter().map(within_a_line).collect::<Option<Vec<_>>>() {
            Some(replacements) => replaced(spelt.buffer, spelt.range.clone(), &replacements),
            None => self.respell_code_lines(spelt, new),
        }
    }

    fn respell_code_lines(&self, spelt: &Spelt<'_>, new: &Node) -> Option<String> {
        let (old, new) = (spelt.twin.inline()?.text(), new.inline()?.text());
        if old.is_empty() || new.is_empty() {
            return None;
        }
        let (old, new): (Vec<&str>, Vec<&str>) =
            (old.split('\n').collect(), new.split('\n').collect());
        let whole = [&spelt.lead, spelt.body()].concat();
        let mut source: Vec<String> = lines(&whole).map(str::to_owned).collect();
        let first = usize::from(spelt.fence().is_some());
        for hunk in differences(&old, &new).into_iter().rev() {
            let line = |code: &&str| {
                if code.is_empty() {
                    spelt.lead.trim_end().to_owned()
                } else {
                    [&spelt.lead, *code].concat()
                }
            };
            let range = first + hunk.old.start..first + hunk.old.end;
            source.get(range.clone())?;
            source.splice(range, new[hunk.new].iter().map(line));
        }
        source.join(self.context.newline).strip_prefix(&*spelt.lead).map(str::to_owned)
    }
}

/// The source that a hunk replaces, if it only swaps characters and leaves all markup as it is.
fn within_one_run(old: &Inline, new: &Inline, hunk: &Hunk) -> Option<Range<usize>> {
    let mut pieces = new.pieces_in(hunk.new.clone());
    let (added, None) = (pieces.next(), pieces.next()) else { return None };
    let fits = |offset: usize| {
        let run = old.run_at(offset).filter(|run| run.object.is_none())?;
        added.is_none_or(|added| added.object.is_none() && added.marks == run.marks).then_some(run)
    };
    let Range { start, end } = hunk.old;
    if start == end {
        let after_left = start.checked_sub(1).and_then(fits).and_then(|_| old.map.after(start));
        return after_left
            .or_else(|| fits(start).and_then(|_| old.map.before(start)))
            .map(|at| at..at);
    }
    let run = fits(start).filter(|run| end <= run.range().end)?;
    let leaves_empty_markup = added.is_none() && run.range() == hunk.old && !run.marks.is_empty();
    (!leaves_empty_markup).then_some(old.map.before(start)?..old.map.after(end)?)
}

/// The offsets of the spaces in a hunk's new text that stand where its old text had a line break.
/// With `is_careful`, none is before a word that could start a block.
fn line_breaks(old: &Inline, new: &Inline, hunk: &Hunk, is_careful: bool) -> Vec<usize> {
    let old_words: Vec<&str> = old.text()[hunk.old.clone()].split(' ').collect();
    let new_words: Vec<&str> = new.text()[hunk.new.clone()].split(' ').collect();
    let places = match old_words.len() == new_words.len() {
        true => (0..new_words.len()).map(Some).collect(),
        false => counterparts(&differences(&old_words, &new_words), old_words.len()),
    };
    let space_before =
        |word: &str, of: &Inline| word.as_ptr().addr() - of.text().as_ptr().addr() - 1;
    let mut breaks = Vec::new();
    for index in 1..old_words.len() {
        let place = places[index].or(places[index - 1].map(|previous| previous + 1));
        let word = place.filter(|&place| place > 0).and_then(|place| new_words.get(place));
        if let Some(word) = word
            && !old.map.is_literal(space_before(old_words[index], old))
            && !(is_careful && may_start_block(word))
        {
            breaks.push(space_before(word, new));
        }
    }
    breaks
}

/// Moves a deletion of "word⏎" to the equal " word", so that the two lines stay two.
fn clear_of_line_break(old: &Inline, hunk: Hunk) -> Hunk {
    let Range { start, end } = hunk.old;
    let is_space = |offset: usize| old.text().as_bytes()[offset] == b' ';
    let ends_in_break = || !old.map.is_literal(end - 1);
    let movable = hunk.new.is_empty()
        && start > 0
        && is_space(start - 1)
        && is_space(end - 1)
        && old.pieces_in(start - 1..end).count() == 1;
    if movable && ends_in_break() {
        return Hunk { old: start - 1..end - 1, new: hunk.new.start - 1..hunk.new.start - 1 };
    }
    hunk
}

/// Grows a range until no markup crosses its edges.
fn around_marks(old: &Inline, mut range: Range<usize>) -> Range<usize> {
    let marked = |offset: usize| old.run_at(offset).filter(|run| !run.marks.is_empty());
    while let Some(run) = range.start.checked_sub(1).and_then(marked) {
        range.start = run.start;
    }
    while let Some(run) = marked(range.end) {
        range.end = run.range().end;
    }
    range
}

/// Grows a range over the spaces and the word on each side.
fn around_words(old: &Inline, range: &Range<usize>) -> Range<usize> {
    let before = old.text()[..range.start].trim_end_matches(' ').trim_end_matches(|c| c != ' ');
    let after = old.text()[range.end..].trim_start_matches(' ').trim_start_matches(|c| c != ' ');
    before.len()..old.len() - after.len()
}

/// Grows each hunk to the range of the old text that `reach` gives, joining those that meet.
fn widened(hunks: impl Iterator<Item = Hunk>, reach: impl Fn(&Hunk) -> Range<usize>) -> Vec<Hunk> {
    let (mut done, mut hunks) = (Vec::<Hunk>::new(), hunks.peekable());
    while let Some(mut hunk) = hunks.next() {
        let old = loop {
            let wanted = reach(&hunk);
            if let Some(earlier) = done.pop_if(|earlier| earlier.old.end >= wanted.start) {
                hunk = earlier.through(&hunk);
            } else if let Some(later) = hunks.next_if(|later| later.old.start <= wanted.end) {
                hunk = hunk.through(&later);
            } else {
                break wanted;
            }
        };
        let new =
            hunk.new.start - (hunk.old.start - old.start)..hunk.new.end + (old.end - hunk.old.end);
        done.push(Hunk { old, new });
    }
    done
}
