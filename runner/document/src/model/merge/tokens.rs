//! A text as words, signs and objects. The spaces between them are not compared, so they cannot
//! make two unrelated changes look as if they had something in common.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::flow::block_after;
use super::units::split_units;
use crate::model::{Hunk, Inline, Node, NodeType, OBJECT, differences};

pub(super) struct Token<'a> {
    pub text: &'a str,
    start: usize,
    object: Option<&'a Node>,
    pub is_break: bool,
}

impl PartialEq for Token<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.text, self.object, self.is_break) == (other.text, other.object, other.is_break)
    }
}

impl Eq for Token<'_> {}

impl Hash for Token<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl Token<'_> {
    pub(super) fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub(super) fn weight(&self) -> usize {
        match self.object {
            Some(_) => 4,
            None if self.text.contains(char::is_alphanumeric) => self.text.len().min(4),
            None => 0,
        }
    }

    pub(super) fn is_hard_break(&self) -> bool {
        self.object.is_some_and(|object| object.kind == NodeType::HardBreak)
    }

    /// How natural it is for a change to end with it.
    pub(super) fn finality(&self) -> u8 {
        match self.text {
            _ if self.is_break => 2,
            "\n" => 2,
            "." | "!" | "?" | "。" | "！" | "？" => 1,
            _ => 0,
        }
    }
}

pub(super) struct Text<'a> {
    pub inline: &'a Inline,
    pub tokens: Vec<Token<'a>>,
}

impl<'a> Text<'a> {
    pub(super) fn new(inline: &'a Inline) -> Self {
        let (mut tokens, mut start) = (Vec::new(), 0);
        for text in split_units(inline.text()) {
            let piece = (text == OBJECT).then(|| inline.run_at(start)).flatten();
            let is_break = piece.as_ref().and_then(block_after).is_some();
            let object = piece.and_then(|piece| piece.object).filter(|_| !is_break);
            if !matches!(text, " " | "\t") {
                tokens.push(Token { text, start, object: object.map(AsRef::as_ref), is_break });
            }
            start += text.len();
        }
        Self { inline, tokens }
    }

    /// The bytes of the spaces before a token, or after the last.
    pub(super) fn gap(&self, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| self.tokens[before].range().end);
        start..self.tokens.get(index).map_or(self.inline.len(), |token| token.start)
    }

    pub(super) fn weight(&self, range: Range<usize>) -> usize {
        self.tokens[range].iter().map(Token::weight).sum()
    }

    /// For each token, the tokens of its sentence or line.
    pub(super) fn sentences(&self) -> Vec<Range<usize>> {
        let mut sentences = Vec::with_capacity(self.tokens.len());
        for sentence in self.tokens.split_inclusive(|token| token.finality() > 0) {
            let range = sentences.len()..sentences.len() + sentence.len();
            sentences.resize(range.end, range);
        }
        sentences
    }

    /// Some tokens with their marks, and the spaces between them.
    pub(super) fn part(&self, range: Range<usize>) -> Inline {
        let mut part = Inline::default();
        if !range.is_empty() {
            part.push_part(self.inline, self.gap(range.start).end..self.gap(range.end).start);
        }
        part
    }

    /// The changes that lead to `new`, by the indexes of tokens.
    pub(super) fn hunks(&self, new: &Self) -> Vec<Hunk> {
        let mut hunks = differences(&self.tokens, &new.tokens);
        for index in 0..hunks.len() {
            let hunk = &hunks[index];
            let (tokens, range) = match (hunk.old.is_empty(), hunk.new.is_empty()) {
                (true, _) => (&new.tokens, hunk.new.clone()),
                (_, true) => (&self.tokens, hunk.old.clone()),
                _ => continue,
            };
            // Where it could lie a little to either side, it is best as a whole sentence or line.
            let floor = index.checked_sub(1).map_or(0, |before| hunks[before].old.end);
            let ceiling = hunks.get(index + 1).map_or(self.tokens.len(), |next| next.old.start);
            let left = (1..=hunk.old.start - floor)
                .take_while(|by| tokens[range.start - by] == tokens[range.end - by])
                .count();
            let right = (0..ceiling - hunk.old.end)
                .take_while(|by| tokens[range.start + by] == tokens[range.end + by])
                .count();
            let best =
                (0..=left + right).max_by_key(|by| tokens[range.end - left + by - 1].finality());
            let slid = |range: &Range<usize>| {
                let by = best.unwrap_or(left);
                range.start + by - left..range.end + by - left
            };
            hunks[index] = Hunk { old: slid(&hunk.old), new: slid(&hunk.new) };
        }
        joined(hunks, |between| between.is_empty())
    }

    /// Whether so little of it is left in `new` that the words in common are chance.
    pub(super) fn is_rewritten(&self, new: &Self, hunks: &[Hunk]) -> bool {
        let removed = hunks.iter().flat_map(|hunk| &self.tokens[hunk.old.clone()]);
        let removed: Vec<usize> = removed.map(Token::weight).filter(|&it| it > 0).collect();
        let (before, after) = (self.weight(0..self.tokens.len()), new.weight(0..new.tokens.len()));
        let shared = before - removed.iter().sum::<usize>();
        shared * 2 < before.min(after) && (removed.len() > 1 || shared == 0)
    }
}

/// Joins each two hunks for which the old tokens between them pass `test`.
pub(super) fn joined(hunks: Vec<Hunk>, test: impl Fn(Range<usize>) -> bool) -> Vec<Hunk> {
    let mut all: Vec<Hunk> = Vec::with_capacity(hunks.len());
    for hunk in hunks {
        match all.last_mut() {
            Some(last) if test(last.old.end..hunk.old.start) => *last = last.through(&hunk),
            _ => all.push(hunk),
        }
    }
    all
}

/// Those of the sorted `hunks` that overlap or border on `hunk`.
pub(super) fn near<'a>(hunks: &'a [Hunk], hunk: &Hunk) -> &'a [Hunk] {
    let rest = &hunks[hunks.partition_point(|other| other.old.end < hunk.old.start)..];
    &rest[..rest.partition_point(|other| other.old.start <= hunk.old.end)]
}

/// Whether two changes touch the same items, or one inserts amid those of the other.
pub(super) fn collide(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
