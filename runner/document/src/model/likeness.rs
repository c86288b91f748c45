//! Tells which block became which by what they say, for trees that share no identities.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::{Block, Hunk, Node, differences, split_words};

/// How far from its expected place a changed block is looked for in a long changed stretch.
const REACH: usize = 32;
/// With more pairs of changed blocks than this, only a block that is unchanged is seen to move.
const MOST_COMPARISONS: usize = 10_000;

/// An old block and the new one that it became, which may be of another type.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub old: usize,
    pub new: usize,
    /// It is out of order with the pairs that did not move.
    pub moved: bool,
}

/// The scripts from U+2E80 up put no spaces between words.
pub(super) fn in_word(c: char) -> bool {
    c < '\u{2e80}' && c.is_alphanumeric()
}

/// How much it says that two texts share this token. Short words are often shared by chance.
pub(super) fn weight(token: &str) -> usize {
    if token.starts_with(char::is_alphanumeric) { token.len().min(4) } else { 0 }
}

/// The words of a block, sorted.
pub(super) struct Words<'a>(Vec<&'a str>);

impl<'a> Words<'a> {
    pub(super) fn of(block: &'a Node) -> Self {
        fn gather<'a>(node: &'a Node, texts: &mut Vec<&'a str>) {
            if let Some(inline) = node.inline() {
                texts.push(inline.text());
                inline.pieces().filter_map(|piece| piece.object).for_each(|o| gather(o, texts));
            } else if node.is_container() {
                node.children().iter().for_each(|child| gather(child, texts));
            } else {
                texts.extend(node.attrs.iter().filter_map(|(_, value)| value.as_str()));
            }
        }
        let mut texts = Vec::new();
        gather(block, &mut texts);
        let tokens = texts.into_iter().flat_map(|text| split_words(text, in_word));
        let mut words: Vec<&str> = tokens.filter(|token| weight(token) > 0).collect();
        words.sort_unstable();
        Self(words)
    }

    pub(super) fn weight(&self) -> usize {
        self.0.iter().map(|word| weight(word)).sum()
    }

    fn missing_from(&self, other: &Self) -> impl Iterator<Item = &'a str> {
        let mut others = other.0.iter().peekable();
        self.0.iter().copied().filter(move |word| {
            while others.next_if(|other| *other < word).is_some() {}
            others.next_if(|other| *other == word).is_none()
        })
    }

    #[must_use]
    pub(super) fn without(&self, other: &Self) -> Self {
        Self(self.missing_from(other).collect())
    }

    /// The weight of the words that both have.
    pub(super) fn shared(&self, other: &Self) -> usize {
        self.weight() - self.missing_from(other).map(weight).sum::<usize>()
    }
}

/// The text block that is all that a block holds, or the block itself if it is one.
pub(super) fn only_text(block: &Block) -> Option<&Block> {
    match block.children() {
        [only] => only_text(only),
        _ => block.inline().map(|_| block),
    }
}

fn can_become(old: &Block, new: &Block) -> bool {
    old.kind == new.kind
        || old.kind.is_list() && new.kind.is_list()
        || only_text(old).is_some() && only_text(new).is_some()
}

/// Pairs siblings that are equal, then those with like words, then those of one type in one
/// place. The pairs are in the order of `new`.
pub fn matches(old: &[Block], new: &[Block]) -> Vec<Match> {
    if let ([was], [is]) = (old, new)
        && was.kind == is.kind
    {
        return vec![Match { old: 0, new: 0, moved: false }];
    }
    let hunks = differences(old, new);
    let mut matcher = Matcher {
        old,
        new,
        hunks: &hunks,
        found: vec![None; new.len()],
        taken: vec![false; old.len()],
        in_order: BTreeMap::new(),
    };
    let end = Hunk { old: old.len()..old.len(), new: new.len()..new.len() };
    let (mut at_old, mut at_new) = (0, 0);
    for hunk in hunks.iter().chain([&end]) {
        for (old, new) in (at_old..hunk.old.start).zip(at_new..) {
            matcher.found[new] = Some(Match { old, new, moved: false });
        }
        (at_old, at_new) = (hunk.old.end, hunk.new.end);
    }
    if hunks.iter().any(|hunk| !hunk.old.is_empty()) && hunks.iter().any(|h| !h.new.is_empty()) {
        matcher.pair_by_words();
        hunks.iter().for_each(|hunk| matcher.pair_by_type(hunk));
    }
    matcher.found.into_iter().flatten().collect()
}

struct Matcher<'a> {
    old: &'a [Block],
    new: &'a [Block],
    hunks: &'a [Hunk],
    /// For each new block.
    found: Vec<Option<Match>>,
    /// For each old block within a hunk.
    taken: Vec<bool>,
    /// The pairs within hunks that did not move, from old to new.
    in_order: BTreeMap<usize, usize>,
}

impl Matcher<'_> {
    fn hunk_of(&self, old: usize) -> &Hunk {
        &self.hunks[self.hunks.partition_point(|hunk| hunk.old.end <= old)]
    }

    fn keeps_order(&self, old: usize, new: usize) -> bool {
        self.hunk_of(old).new.contains(&new)
            && self.in_order.range(..old).next_back().is_none_or(|(_, &before)| before < new)
            && self.in_order.range(old..).next().is_none_or(|(_, &after)| new < after)
    }

    fn pair(&mut self, old: usize, new: usize) {
        let moved = !self.keeps_order(old, new);
        if !moved {
            self.in_order.insert(old, new);
        }
        self.taken[old] = true;
        self.found[new] = Some(Match { old, new, moved });
    }

    fn pair_by_words(&mut self) {
        let (old, new) = (self.old, self.new);
        let worded = |blocks, index: usize| {
            let words = Words::of(<[Block]>::get(blocks, index)?);
            (!words.0.is_empty()).then_some((index, words))
        };
        let gone = self.hunks.iter().flat_map(|hunk| hunk.old.clone());
        let mut gone: BTreeMap<_, _> = gone.filter_map(|index| worded(old, index)).collect();
        let came = self.hunks.iter().flat_map(|hunk| hunk.new.clone());
        let mut came: BTreeMap<_, _> = came.filter_map(|index| worded(new, index)).collect();

        let mut equals: HashMap<&Block, VecDeque<usize>> = HashMap::new();
        gone.keys().for_each(|&from| equals.entry(&old[from]).or_default().push_back(from));
        came.retain(|&to, _| {
            let from = equals.get_mut(&new[to]).and_then(VecDeque::pop_front);
            from.inspect(|&from| self.pair(from, to)).is_none()
        });
        gone.retain(|&from, _| !self.taken[from]);

        let looks_everywhere = gone.len().saturating_mul(came.len()) <= MOST_COMPARISONS;
        let mut candidates = Vec::new();
        for (&from, words) in &gone {
            let hunk = self.hunk_of(from);
            let expected =
                hunk.new.start + (from - hunk.old.start) * hunk.new.len() / hunk.old.len();
            let reach = if looks_everywhere { new.len() } else { REACH };
            for (&to, others) in came.range(expected.saturating_sub(reach)..=expected + reach) {
                let (shared, own, other) = (words.shared(others), words.weight(), others.weight());
                if shared * 2 >= own.min(other) && can_become(&old[from], &new[to]) {
                    let per_mille = 2000 * shared / (own + other);
                    let is_alike = old[from].kind == new[to].kind;
                    candidates.push((1000 - per_mille, !is_alike, to.abs_diff(expected), from, to));
                }
            }
        }
        candidates.sort_unstable();
        for (unlikeness, _, _, from, to) in candidates {
            // It takes more to believe that a block moved than that it stayed.
            let is_free = !self.taken[from] && self.found[to].is_none();
            if is_free && (unlikeness <= 500 || self.keeps_order(from, to)) {
                self.pair(from, to);
            }
        }
    }

    fn pair_by_type(&mut self, hunk: &Hunk) {
        let paired = self.in_order.range(hunk.old.clone()).map(|(&old, &new)| (old, new));
        let ends: Vec<_> = paired.chain([(hunk.old.end, hunk.new.end)]).collect();
        let (mut at_old, mut at_new) = (hunk.old.start, hunk.new.start);
        for (end_old, end_new) in ends {
            let gone: Vec<usize> = (at_old..end_old).filter(|&at| !self.taken[at]).collect();
            let came: Vec<usize> =
                (at_new..end_new).filter(|&at| self.found[at].is_none()).collect();
            let kinds = |blocks: &[Block], indexes: &[usize]| -> Vec<_> {
                indexes.iter().map(|&index| blocks[index].kind).collect()
            };
            let hunks = differences(&kinds(self.old, &gone), &kinds(self.new, &came));
            for (from, to) in counterparts(&hunks, gone.len()).into_iter().enumerate() {
                to.into_iter().for_each(|to| self.pair(gone[from], came[to]));
            }
            (at_old, at_new) = (end_old + 1, end_new + 1);
        }
    }
}

/// For each of `count` old items, its new index, unless a hunk holds it.
pub(crate) fn counterparts(hunks: &[Hunk], count: usize) -> Vec<Option<usize>> {
    let (mut indexes, mut next) = (Vec::with_capacity(count), 0);
    for hunk in hunks {
        indexes.extend((next..).take(hunk.old.start - indexes.len()).map(Some));
        indexes.resize(hunk.old.end, None);
        next = hunk.new.end;
    }
    indexes.extend((next..).take(count - indexes.len()).map(Some));
    indexes
}
