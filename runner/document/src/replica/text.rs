//! Writes the content of text blocks, whose element holds shared texts and inline objects.
//!
//! Only the characters that differ are touched, so that what a person types elsewhere in the block
//! at the same time stays where it is.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use yrs::types::text::YChange;
use yrs::types::{Attrs as Format, Delta};
use yrs::{Any, Out, Text, Xml, XmlElementRef, XmlFragment, XmlOut, XmlTextPrelim, XmlTextRef};

use super::OBJECT_MARKS;
use super::values::{overlaps, to_format};
use super::write::Writer;
use crate::model::{Hunk, Inline, Piece, text_hunks};

pub(super) fn units(text: &str) -> u32 {
    (if text.is_ascii() { text.len() } else { text.encode_utf16().count() }) as u32
}

/// A child of a text block's element, and the UTF-16 units that it takes up. An object takes one.
struct Part {
    text: Option<XmlTextRef>,
    range: Range<u32>,
}

impl Writer<'_, '_> {
    pub(super) fn insert_inline(
        &mut self,
        element: &XmlElementRef,
        position: u32,
        inline: &Inline,
        range: Range<usize>,
    ) {
        let pieces: smallvec::SmallVec<[Piece<'_>; 4]> = inline.pieces_in(range).collect();
        for part in pieces.chunk_by(|a, b| a.object.is_none() && b.object.is_none()).rev() {
            let Some(object) = part[0].object else {
                let text = element.insert(self.txn, position, XmlTextPrelim::new(""));
                match part {
                    // Most text is one plain piece, which needs no more than this.
                    [only] if only.marks.is_empty() => text.insert(self.txn, 0, only.text),
                    // Marking a piece copies all the text after it, so a long text goes in by parts.
                    _ => part.rchunks(1024).for_each(|some| self.insert_text(&text, 0, some)),
                }
                continue;
            };
            let object = self.insert(element, position, object);
            if !part[0].marks.is_empty() {
                let marks = to_format(part[0].marks, self.schema)
                    .into_iter()
                    .map(|(key, attrs)| (key.to_string(), attrs));
                object.insert_attribute(
                    self.txn,
                    OBJECT_MARKS,
                    Any::from(marks.collect::<HashMap<_, _>>()),
                );
            }
        }
    }

    /// New text inherits marks, which are then put right one key at a time: yrs writes several keys
    /// in the order of a hash map, which differs between runs.
    fn insert_text(&mut self, text: &XmlTextRef, at: u32, pieces: &[Piece<'_>]) {
        text.insert(self.txn, at, &pieces.iter().map(|piece| piece.text).collect::<String>());
        // Finding out reads the whole text, and at its start there is nothing to inherit.
        let inherited = if at == 0 { Format::new() } else { self.format_at(text, at) };
        let wanted: Vec<Format> =
            pieces.iter().map(|piece| to_format(piece.marks, self.schema)).collect();
        let keys: BTreeSet<_> = wanted.iter().chain([&inherited]).flat_map(Format::keys).collect();
        for key in keys {
            let retained = pieces.iter().zip(&wanted).map(|(piece, format)| {
                let value = format.get(key);
                let change = (value != inherited.get(key))
                    .then(|| Format::from([(key.clone(), value.cloned().unwrap_or(Any::Null))]));
                Delta::<Any>::Retain(units(piece.text), change.map(Box::new))
            });
            text.apply_delta(
                self.txn,
                (at > 0).then_some(Delta::Retain(at, None)).into_iter().chain(retained),
            );
        }
    }

    fn format_at(&self, text: &XmlTextRef, at: u32) -> Format {
        let mut end = 0;
        let run = text.diff(self.txn, YChange::identity).into_iter().find(|run| {
            end += if let Out::Any(Any::String(text)) = &run.insert { units(text) } else { 1 };
            end > at
        });
        run.and_then(|run| run.attributes).map_or_else(Format::new, |format| *format)
    }

    fn parts(&self, element: &XmlElementRef) -> Vec<Part> {
        let mut end = 0;
        let part = |child: XmlOut| {
            let (text, start) = (child.into_xml_text(), end);
            end += text.as_ref().map_or(1, |text| text.len(self.txn));
            Part { text, range: start..end }
        };
        element.children(self.txn).map(part).collect()
    }

    pub(super) fn update_inline(
        &mut self,
        element: &XmlElementRef,
        old: &Inline,
        new: &Inline,
    ) -> Option<()> {
        let mut end = (old.len(), units(old.text()));
        (self.parts(element).last().map_or(0, |last| last.range.end) == end.1).then_some(())?;
        for hunk in text_hunks(old, new).into_iter().rev().map(|hunk| narrowed(old, new, hunk)) {
            let start = end.1 - units(&old.text()[hunk.old.start..end.0]);
            end = (hunk.old.start, start);
            if self.only_marks_differ(old, new, &hunk) {
                self.remark(element, start, old, new, &hunk);
            } else {
                // Not in one delta: after a deletion, yrs gives the next insertion the wrong marks.
                self.remove(element, start..start + units(&old.text()[hunk.old]));
                self.add(element, start, new, hunk.new);
            }
        }
        Some(())
    }

    /// Another writer may know an overlapping mark by another key, so that is not taken off in place.
    fn only_marks_differ(&self, old: &Inline, new: &Inline, hunk: &Hunk) -> bool {
        let is_simple = |piece: Piece<'_>| {
            piece.object.is_none()
                && !piece.marks.as_slice().iter().any(|mark| overlaps(mark, self.schema))
        };
        old.text()[hunk.old.clone()] == new.text()[hunk.new.clone()]
            && old.pieces_in(hunk.old.clone()).chain(new.pieces_in(hunk.new.clone())).all(is_simple)
    }

    fn remark(
        &mut self,
        element: &XmlElementRef,
        mut at: u32,
        old: &Inline,
        new: &Inline,
        hunk: &Hunk,
    ) {
        let parts = self.parts(element);
        for before in old.pieces_in(hunk.old.clone()) {
            let start = before.start - hunk.old.start + hunk.new.start;
            for after in new.pieces_in(start..start + before.text.len()) {
                let (had, mut format) =
                    (to_format(before.marks, self.schema), to_format(after.marks, self.schema));
                for key in had.keys() {
                    format.entry(key.clone()).or_insert(Any::Null);
                }
                let changes: BTreeMap<_, _> =
                    format.iter().filter(|&(key, value)| had.get(key) != Some(value)).collect();
                let range = at..at + units(after.text);
                at = range.end;
                for (part, text) in
                    parts.iter().filter_map(|part| Some((part, part.text.as_ref()?)))
                {
                    let Some(within) = overlap(part, &range) else { continue };
                    for (&key, &value) in &changes {
                        text.format(
                            self.txn,
                            within.start,
                            within.len() as u32,
                            [(key.clone(), value.clone())].into(),
                        );
                    }
                }
            }
        }
    }

    fn remove(&mut self, element: &XmlElementRef, range: Range<u32>) {
        for (position, part) in self.parts(element).iter().enumerate().rev() {
            match (&part.text, overlap(part, &range)) {
                (Some(text), Some(within)) => {
                    text.remove_range(self.txn, within.start, within.len() as u32)
                }
                (None, Some(_)) => element.remove(self.txn, position as u32),
                (_, None) => {}
            }
        }
    }

    fn add(&mut self, element: &XmlElementRef, at: u32, new: &Inline, mut range: Range<usize>) {
        let parts = self.parts(element);
        let is_text = new.pieces_in(range.clone()).all(|piece| piece.object.is_none());
        let touching = parts
            .iter()
            .find(|part| part.text.is_some() && part.range.start <= at && at <= part.range.end);
        match touching.and_then(|part| Some((part.text.as_ref()?, &part.range))) {
            _ if range.is_empty() => return,
            Some((text, taken)) if is_text => {
                return self.insert_text(
                    text,
                    at - taken.start,
                    &new.pieces_in(range).collect::<Vec<_>>(),
                );
            }
            // An object cuts a shared text in two, so what follows it is written again.
            Some((text, taken)) if taken.start < at && at < taken.end => {
                text.remove_range(self.txn, at - taken.start, taken.end - at);
                let mut left = (taken.end - at) as usize;
                let tail = new.text()[range.end..].chars().take_while(|c| {
                    left.checked_sub(c.len_utf16()).map(|less| left = less).is_some()
                });
                range.end += tail.map(char::len_utf8).sum::<usize>();
            }
            _ => {}
        }
        self.insert_inline(
            element,
            parts.iter().take_while(|part| part.range.start < at).count() as u32,
            new,
            range,
        );
    }
}

/// What a range has in common with a part, from the part's start.
fn overlap(part: &Part, range: &Range<u32>) -> Option<Range<u32>> {
    let (start, end) = (range.start.max(part.range.start), range.end.min(part.range.end));
    (start < end).then(|| start - part.range.start..end - part.range.start)
}

/// A hunk of whole words, without the characters at its ends that did not change.
fn narrowed(old: &Inline, new: &Inline, hunk: Hunk) -> Hunk {
    let is_same = |(at_old, a): (usize, char), (at_new, b): (usize, char)| {
        let look = |inline: &'_ Inline, at| {
            inline.run_at(at).map(|run| (run.marks.clone(), run.object.cloned()))
        };
        (a == b && look(old, hunk.old.start + at_old) == look(new, hunk.new.start + at_new))
            .then_some(a.len_utf8())
    };
    let (from, to) = (&old.text()[hunk.old.clone()], &new.text()[hunk.new.clone()]);
    let start: usize =
        from.char_indices().zip(to.char_indices()).map_while(|(a, b)| is_same(a, b)).sum();
    let backwards = from.char_indices().rev().zip(to.char_indices().rev());
    let end: usize = backwards
        .take_while(|(a, b)| a.0.min(b.0) >= start)
        .map_while(|(a, b)| is_same(a, b))
        .sum();
    let narrow = Hunk {
        old: hunk.old.start + start..hunk.old.end - end,
        new: hunk.new.start + start..hunk.new.end - end,
    };
    // A word that becomes another goes whole, or two who replace it at once would mix their letters.
    let is_replaced = !narrow.old.is_empty() && !narrow.new.is_empty() && from != to;
    if is_replaced { hunk } else { narrow }
}
