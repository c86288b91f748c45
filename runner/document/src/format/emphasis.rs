//! Markdown's emphasis can neither open before white space nor close after it.

use std::cmp::Reverse;
use std::ops::Range;

use crate::model::{Inline, Mark, MarkType, Marks, Node};

/// A part of a run that is all white space, or has none.
struct Stretch {
    range: Range<usize>,
    is_blank: bool,
    is_break: bool,
    marks: Marks,
}

pub(super) fn is_emphasis(mark: &Mark) -> bool {
    matches!(mark.kind, MarkType::Bold | MarkType::Italic | MarkType::Strike)
}

/// Whether emphasis opens or closes on white space anywhere in a block.
pub(super) fn is_loose(block: &Node) -> bool {
    let is_marked = |text: &&Inline| text.pieces().any(|piece| !piece.marks.is_empty());
    block.any(&|node| node.inline().filter(is_marked).is_some_and(|it| tighten(&mut stretches(it))))
}

/// The same text, with no emphasis on the white space and breaks at which it would open or close.
pub(super) fn tightened(text: &Inline) -> Inline {
    let mut stretches = stretches(text);
    // Shortening one mark may change how the others nest.
    while tighten(&mut stretches) {}
    let mut tight = Inline::with_capacity(text.len());
    for Stretch { range, marks, .. } in stretches {
        tight.push_remarked(text, range, |_| marks.clone());
    }
    tight
}

fn stretches(text: &Inline) -> Vec<Stretch> {
    let mut all: Vec<Stretch> = Vec::new();
    for piece in text.pieces() {
        // Backticks stand between emphasis and the spaces in code.
        let is_code = piece.marks.has(MarkType::Code);
        let is_break = piece.is_hard_break();
        for (at, c) in piece.text.char_indices() {
            let is_blank = is_break || c.is_whitespace() && !is_code;
            let range = piece.start + at..piece.start + at + c.len_utf8();
            match all.last_mut() {
                Some(last) if at > 0 && last.is_blank == is_blank => last.range.end = range.end,
                _ => all.push(Stretch { range, is_blank, is_break, marks: piece.marks.clone() }),
            }
        }
    }
    all
}

/// Nests marks as the writer does, since one that outlasts the mark around it closes and opens
/// again. Tells whether anything changed.
fn tighten(stretches: &mut [Stretch]) -> bool {
    let (mut open, mut loose) = (Vec::<&Mark>::new(), Vec::<(usize, MarkType)>::new());
    for at in 0..=stretches.len() {
        let marks = stretches.get(at).map_or(&[][..], |it| it.marks.as_slice());
        let staying = open.iter().take_while(|mark| marks.contains(mark)).count();
        let closing = open.split_off(staying);
        let mut opening: Vec<&Mark> = marks.iter().collect();
        opening.retain(|mark| mark.kind != MarkType::Code && !open.contains(mark));
        opening.sort_by_key(|mark| {
            Reverse(
                stretches[at..].iter().take_while(|it| it.marks.as_slice().contains(mark)).count(),
            )
        });
        let edges = closing.iter().map(|it| (at - 1, it)).chain(opening.iter().map(|it| (at, it)));
        // A link may end in a space, but one that ends in a break does not read back.
        let edges = edges.filter(|&(at, mark)| {
            stretches[at].is_break || stretches[at].is_blank && is_emphasis(mark)
        });
        loose.extend(edges.map(|(at, mark)| (at, mark.kind)));
        open.extend(opening);
    }
    for &(at, kind) in &loose {
        stretches[at].marks = stretches[at].marks.without(|mark| mark.kind == kind);
    }
    !loose.is_empty()
}
