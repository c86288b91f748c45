//! Finds what stayed the same between two revisions, so that the file and the Y.Doc change no more
//! than they must.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::likeness::{in_word, matches};
use super::{Block, Inline, Node, NodeType, Piece, Span};

/// What became of an old block, or where a new one came from. The numbers are indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    /// The two have the same type, and may be equal.
    Both {
        old: usize,
        new: usize,
    },
    Removed {
        old: usize,
    },
    Added {
        new: usize,
    },
}

/// Text that differs: byte ranges of the old and the new block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    /// Blocks from two sources may have one span, and must not be paired if their types differ.
    Read(Span, NodeType),
    Written(*const Node),
}

fn identity(block: &Block) -> Identity {
    let written = Identity::Written(Arc::as_ptr(block));
    block.span.map_or(written, |span| Identity::Read(span, block.kind))
}

/// Pairs sibling blocks by identity, then by content, then by type. Where blocks are replaced, the
/// added ones come before the removed ones.
pub fn align(old: &[Block], new: &[Block]) -> Vec<Pairing> {
    let mut pairings = Vec::with_capacity(old.len().max(new.len()));
    let whole = Hunk { old: 0..old.len(), new: 0..new.len() };
    pair(old, new, whole, identity, &mut pairings, &mut |rest, pairings| {
        pair(old, new, rest, |block| block, pairings, &mut |rest, pairings| {
            pair(old, new, rest, |block| block.kind, pairings, &mut |rest, pairings| {
                pairings.extend(rest.new.map(|new| Pairing::Added { new }));
                pairings.extend(rest.old.map(|old| Pairing::Removed { old }));
            });
        });
    });
    pairings
}

/// Like [`align`], but changed blocks are paired by the likeness of their words before their type.
pub fn align_by_words(old: &[Block], new: &[Block]) -> Vec<Pairing> {
    let mut pairings = Vec::with_capacity(old.len().max(new.len()));
    let whole = Hunk { old: 0..old.len(), new: 0..new.len() };
    pair(old, new, whole, identity, &mut pairings, &mut |rest, pairings| {
        let (gone, came) = (&old[rest.old.clone()], &new[rest.new.clone()]);
        let (mut at_old, mut at_new) = (rest.old.start, rest.new.start);
        let pairs = matches(gone, came)
            .into_iter()
            .filter(|pair| !pair.moved && gone[pair.old].kind == came[pair.new].kind)
            .map(|pair| (rest.old.start + pair.old, rest.new.start + pair.new));
        for (old, new) in pairs.chain([(rest.old.end, rest.new.end)]) {
            pairings.extend((at_new..new).map(|new| Pairing::Added { new }));
            pairings.extend((at_old..old).map(|old| Pairing::Removed { old }));
            pairings.extend((old < rest.old.end).then_some(Pairing::Both { old, new }));
            (at_old, at_new) = (old + 1, new + 1);
        }
    });
    pairings
}

/// Pairs the blocks within `part` whose keys agree, and leaves each stretch between to `unpaired`.
fn pair<'a, K: Eq + Hash>(
    old: &'a [Block],
    new: &'a [Block],
    part: Hunk,
    key: impl Fn(&'a Block) -> K,
    pairings: &mut Vec<Pairing>,
    unpaired: &mut dyn FnMut(Hunk, &mut Vec<Pairing>),
) {
    let keys = |blocks: &'a [Block]| blocks.iter().map(&key).collect::<Vec<K>>();
    let both = |(old, new)| Pairing::Both { old, new };
    let (mut at_old, mut at_new) = (part.old.start, part.new.start);
    for hunk in differences(&keys(&old[part.old.clone()]), &keys(&new[part.new.clone()])) {
        let hunk = hunk.shifted(part.old.start, part.new.start);
        pairings.extend((at_old..hunk.old.start).zip(at_new..).map(both));
        (at_old, at_new) = (hunk.old.end, hunk.new.end);
        unpaired(hunk, pairings);
    }
    pairings.extend((at_old..part.old.end).zip(at_new..).map(both));
}

/// The stretches in which two sequences differ.
pub fn differences<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<Hunk> {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[..old.len() - end], &new[..new.len() - end]);
    match (old.len(), new.len()) {
        (0, 0) => return Vec::new(),
        (0, _) | (_, 0) | (1, 1) => {
            return vec![Hunk { old: 0..old.len(), new: 0..new.len() }.shifted(start, start)];
        }
        _ => {}
    }
    let mut hunks: Vec<Hunk> = Vec::new();
    let (mut at_old, mut at_new) = (start, start);
    for op in capture_diff_slices(Algorithm::Myers, old, new) {
        let hunk = Hunk {
            old: at_old..at_old + op.old_range().len(),
            new: at_new..at_new + op.new_range().len(),
        };
        (at_old, at_new) = (hunk.old.end, hunk.new.end);
        match hunks.last_mut() {
            _ if op.tag() == DiffTag::Equal => {}
            Some(last) if last.old.end == hunk.old.start => *last = last.through(&hunk),
            _ => hunks.push(hunk),
        }
    }
    hunks
}

impl Hunk {
    /// The same hunk, in sequences that have this many more items in front.
    #[must_use]
    pub fn shifted(&self, old: usize, new: usize) -> Self {
        Self {
            old: self.old.start + old..self.old.end + old,
            new: self.new.start + new..self.new.end + new,
        }
    }

    /// From the start of this hunk to the end of a later one.
    #[must_use]
    pub fn through(&self, later: &Self) -> Self {
        Self { old: self.old.start..later.old.end, new: self.new.start..later.new.end }
    }
}

/// A word, or any one other character, with its marks.
struct Token<'a>(Piece<'a>);

impl PartialEq for Token<'_> {
    fn eq(&self, Self(other): &Self) -> bool {
        (self.0.text, self.0.marks, self.0.object) == (other.text, other.marks, other.object)
    }
}

impl Eq for Token<'_> {}

impl Hash for Token<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.text.hash(state);
    }
}

/// Cuts text into words and single other characters.
pub fn split_words(mut text: &str, in_word: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?.len_utf8();
        let end = text.find(|c| !in_word(c)).unwrap_or(text.len());
        let word;
        (word, text) = text.split_at(end.max(first));
        Some(word)
    })
}

fn tokens(inline: &Inline) -> Vec<Token<'_>> {
    let mut tokens = Vec::with_capacity(inline.len() / 3 + 1);
    for piece in inline.pieces() {
        let mut start = piece.start;
        for text in split_words(piece.text, in_word) {
            tokens.push(Token(Piece { start, text, ..piece }));
            start += text.len();
        }
    }
    tokens
}

/// The words, marks and objects that differ between two text blocks.
pub fn text_hunks(old: &Inline, new: &Inline) -> Vec<Hunk> {
    let (old_tokens, new_tokens) = (tokens(old), tokens(new));
    let bytes = |tokens: &[Token<'_>], range: Range<usize>, end: usize| {
        let offset = |index: usize| tokens.get(index).map_or(end, |token| token.0.start);
        offset(range.start)..offset(range.end)
    };
    let hunks: Vec<Hunk> = differences(&old_tokens, &new_tokens)
        .into_iter()
        .map(|hunk| Hunk {
            old: bytes(&old_tokens, hunk.old, old.len()),
            new: bytes(&new_tokens, hunk.new, new.len()),
        })
        .collect();
    // In a text that was mostly rewritten, the words in common are chance.
    let changed: usize = hunks.iter().map(|hunk| hunk.old.len()).sum();
    match hunks.as_slice() {
        [first, _, .., last] if changed * 2 > old.len() => vec![first.through(last)],
        _ => hunks,
    }
}
