//! Replaces text within one block.

use std::ops::Range;

use crate::model::{Inline, Mark, MarkType, Marks, NodeType, Piece};

/// Each new text takes the marks of the first character that it replaces. The ranges are in order.
pub fn replaced<'a>(
    old: &Inline,
    replacements: impl Iterator<Item = (Range<usize>, &'a str)>,
    holder: NodeType,
) -> Inline {
    let mut new = Inline::with_capacity(old.len() + 16);
    let mut at = 0;
    for (range, with) in replacements {
        new.push_part(old, at..range.start);
        new.push_text(with, old.run_at(range.start).map_or(&Marks::default(), |run| run.marks));
        at = range.end;
    }
    new.push_part(old, at..old.len());
    if holder == NodeType::CodeBlock {
        new
    } else {
        with_tight_emphasis(trimmed(with_true_addresses(old, new)))
    }
}

/// A link that showed its own address goes on doing so, if its text is still an address.
fn with_true_addresses(old: &Inline, new: Inline) -> Inline {
    fn href<'a>(piece: &Piece<'a>) -> Option<&'a str> {
        piece.marks.get(MarkType::Link)?.attrs.text("href")
    }
    let showed_itself = |address: &str| {
        old.pieces().any(|piece| href(&piece) == Some(address) && piece.text == address)
    };
    let is_address = |text: &str| text.contains("://") && !text.contains(char::is_whitespace);
    let has_moved = |piece: &Piece<'_>| {
        href(piece)
            .is_some_and(|href| href != piece.text && is_address(piece.text) && showed_itself(href))
    };
    if !new.pieces().any(|piece| has_moved(&piece)) {
        return new;
    }
    let mut result = Inline::with_capacity(new.len());
    for piece in new.pieces() {
        let link = piece.marks.get(MarkType::Link).filter(|_| has_moved(&piece));
        let link =
            link.map(|link| Mark { attrs: link.attrs.clone().with("href", piece.text), ..*link });
        result.push_remarked(&new, piece.range(), |marks| {
            link.clone().map_or_else(|| marks.clone(), |link| marks.with(link))
        });
    }
    result
}

/// Drops the white space at the block's edges, which Markdown cannot keep.
fn trimmed(inline: Inline) -> Inline {
    let solid = inline.pieces().filter_map(|piece| solid_part(&piece, |c| c.is_ascii_whitespace()));
    let kept = solid.reduce(|first, last| first.start..last.end).unwrap_or(0..0);
    if kept == (0..inline.len()) {
        return inline;
    }
    let mut result = Inline::with_capacity(kept.len());
    result.push_part(&inline, kept);
    result
}

/// Takes emphasis off the white space at its edges. It would not show, and Markdown cannot say it.
fn with_tight_emphasis(mut inline: Inline) -> Inline {
    for kind in [MarkType::Bold, MarkType::Italic, MarkType::Strike] {
        let loose = loose_edges(&inline, kind);
        if loose.is_empty() {
            continue;
        }
        let without = |marks: &Marks| {
            marks.as_slice().iter().filter(|mark| mark.kind != kind).cloned().collect()
        };
        let (mut result, mut at) = (Inline::with_capacity(inline.len()), 0);
        for range in loose {
            result.push_part(&inline, at..range.start);
            at = range.end;
            result.push_remarked(&inline, range, without);
        }
        result.push_part(&inline, at..inline.len());
        inline = result;
    }
    inline
}

/// The white space at the start and the end of each stretch that has a mark.
fn loose_edges(inline: &Inline, kind: MarkType) -> Vec<Range<usize>> {
    let pieces: Vec<Piece<'_>> = inline.pieces().collect();
    let stretches = pieces.chunk_by(|a, b| a.marks.has(kind) == b.marks.has(kind));
    let mut edges = Vec::new();
    for stretch in stretches.filter(|stretch| stretch[0].marks.has(kind)) {
        let whole = stretch[0].start..stretch[stretch.len() - 1].range().end;
        let solid = stretch.iter().filter_map(|piece| solid_part(piece, char::is_whitespace));
        match solid.reduce(|first, last| first.start..last.end) {
            Some(solid) => edges.extend([whole.start..solid.start, solid.end..whole.end]),
            None => edges.push(whole),
        }
    }
    edges.retain(|edge| !edge.is_empty());
    edges
}

/// A piece without the white space at its edges, unless that is all there is. Code keeps its own.
fn solid_part(piece: &Piece<'_>, is_space: fn(char) -> bool) -> Option<Range<usize>> {
    if piece.marks.has(MarkType::Code) {
        return Some(piece.range());
    }
    let end = piece.start + piece.text.trim_end_matches(is_space).len();
    let start = end - piece.text.trim_matches(is_space).len();
    (start < end && !piece.is_hard_break()).then_some(start..end)
}
