//! Changes to the content of one text block.

use std::ops::Range;
use std::sync::Arc;

use crate::format::FileType;
use crate::model::{
    Block, Content, Inline, Mark, MarkType, Marks, Node, NodeType, Piece, Schema, differences,
    split_words,
};

/// A new mark takes the place of those that it excludes.
pub(super) fn formatted(
    old: &Inline,
    range: Range<usize>,
    mark: &Mark,
    is_added: bool,
    schema: &Schema,
) -> Inline {
    let remark = |marks: &Marks| match is_added {
        true => {
            let kept = marks
                .as_slice()
                .iter()
                .filter(|other| *other != mark && !schema.excludes(mark.kind, other.kind));
            kept.chain([mark]).cloned().collect()
        }
        false => marks.without(|other| other.kind == mark.kind),
    };
    let mut new = Inline::with_capacity(old.len());
    new.push_part(old, 0..range.start);
    new.push_remarked(old, range.clone(), remark);
    new.push_part(old, range.end..old.len());
    new
}

/// What a range becomes, if `with` repeats words that would lose a link or another mark by taking
/// those of the first character. A bot quotes such words only to find its place, so they stay.
pub(super) fn with_quoted_marks(old: &Inline, range: Range<usize>, with: &str) -> Option<Inline> {
    let words = |text| split_words(text, char::is_alphanumeric).collect::<Vec<_>>();
    let first = old.run_at(range.start).filter(|run| run.range().end < range.end)?.marks;
    let (from, to) = (words(&old.text()[range.clone()]), words(with));
    let offset = |index: usize| {
        from.get(index).map_or(range.end, |word| word.as_ptr().addr() - old.text().as_ptr().addr())
    };
    let would_lose = |kept: Range<usize>| {
        old.pieces_in(kept).any(|piece| {
            piece.text.contains(char::is_alphanumeric)
                && piece.marks.as_slice().iter().any(|mark| !first.as_slice().contains(mark))
        })
    };
    let (mut new, mut at, mut is_needed) = (Inline::default(), range.start, false);
    for hunk in differences(&from, &to) {
        let start = offset(hunk.old.start);
        is_needed |= would_lose(at..start);
        new.push_part(old, at..start);
        let replaced = old.run_at(start).filter(|_| !hunk.old.is_empty());
        new.push_text(&to[hunk.new].concat(), replaced.map_or(first, |run| run.marks));
        at = offset(hunk.old.end);
    }
    new.push_part(old, at..range.end);
    (is_needed || would_lose(at..range.end)).then_some(new)
}

/// Two texts as one, with a space between them unless they have one, or in code a line end.
pub(super) fn joined(first: &Inline, second: &Inline, holder: NodeType) -> Inline {
    let mut new = Inline::with_capacity(first.len() + second.len() + 1);
    new.push_part(first, 0..first.len());
    let touch = first.text().ends_with(|c: char| !c.is_whitespace())
        && second.text().starts_with(|c: char| !c.is_whitespace());
    new.push_text(
        if holder == NodeType::CodeBlock {
            "\n"
        } else if touch {
            " "
        } else {
            ""
        },
        &Marks::default(),
    );
    new.push_part(second, 0..second.len());
    new
}

/// Without the white space that the file could not keep.
pub(super) fn tidied(inline: Inline, holder: NodeType, file_type: FileType) -> Inline {
    if file_type == FileType::Markdown && holder != NodeType::CodeBlock {
        with_tight_emphasis(trimmed(inline))
    } else {
        inline
    }
}

pub(super) fn tidied_tree(node: &Node, file_type: FileType) -> Block {
    Arc::new(node.with_content(match &node.content {
        Content::Blocks(blocks) => {
            Content::Blocks(blocks.iter().map(|block| tidied_tree(block, file_type)).collect())
        }
        Content::Inline(inline) => Content::Inline(tidied(inline.clone(), node.kind, file_type)),
        Content::Leaf => Content::Leaf,
    }))
}

/// A link that showed its own address goes on doing so, if its text was replaced in one of the
/// `edited` ranges and is still an address.
pub(super) fn with_true_addresses(old: &Inline, edited: &[Range<usize>], new: Inline) -> Inline {
    fn href<'a>(piece: &Piece<'a>) -> Option<&'a str> {
        piece.marks.get(MarkType::Link)?.attrs.text("href")
    }
    let showed_itself = |address: &str| {
        let mut pieces = edited.iter().filter_map(|range| old.run_at(range.start));
        pieces.any(|piece| href(&piece) == Some(address) && piece.text == address)
    };
    let is_new = |piece: &Piece<'_>| {
        !old.pieces().any(|was| was.text == piece.text && was.marks == piece.marks)
    };
    let is_address = |text: &str| text.contains("://") && !text.contains(char::is_whitespace);
    let has_moved = |piece: &Piece<'_>| {
        href(piece)
            .is_some_and(|href| href != piece.text && is_address(piece.text) && showed_itself(href))
            && is_new(piece)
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
        let without = |marks: &Marks| marks.without(|mark| mark.kind == kind);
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

/// The runs of pieces that have a mark. One is cut where a mark that began before it ends, since
/// markup has to nest.
fn stretches<'a>(pieces: &'a [Piece<'a>], kind: MarkType) -> Vec<&'a [Piece<'a>]> {
    let (mut found, mut start) = (Vec::new(), 0);
    while start < pieces.len() {
        let before = start.checked_sub(1).map_or(&[][..], |index| pieces[index].marks.as_slice());
        let has = |piece: &Piece<'_>, mark: &Mark| piece.marks.as_slice().contains(mark);
        let outer = || {
            before.iter().filter(|mark| mark.kind != MarkType::Code && has(&pieces[start], mark))
        };
        let goes_on =
            |piece: &&Piece<'_>| piece.marks.has(kind) && outer().all(|mark| has(piece, mark));
        let length = pieces[start..].iter().take_while(goes_on).count();
        found.extend((length > 0).then(|| &pieces[start..start + length]));
        start += length.max(1);
    }
    found
}

/// The white space at the start and the end of each stretch that has a mark.
fn loose_edges(inline: &Inline, kind: MarkType) -> Vec<Range<usize>> {
    let pieces: Vec<Piece<'_>> = inline.pieces().collect();
    let mut edges = Vec::new();
    for stretch in stretches(&pieces, kind) {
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
