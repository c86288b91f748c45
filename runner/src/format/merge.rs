//! Merges documents: the trees by `model`, and then the bytes that spell the result.

use std::borrow::Cow;
use std::collections::HashMap;

use super::document::Spelling;
use super::markdown::{self, newline_of, with_line_feeds};
use super::{Document, FileType, Unwritable, definitions};
use crate::files::without_bom;
use crate::model::{Block, Change, Clash, Conflict, Node, Overlap, Sides, merge, merge_spelling};

impl Document {
    /// `self` (ours) and `theirs` both descend from `base`. Gives a document with both sides'
    /// changes, which counts as read from the file that `theirs` was read from.
    pub fn merged(&self, base: &Self, theirs: &Self, overlap: Overlap) -> Result<Self, Conflict> {
        let sides = Sides { base, ours: self, theirs };
        let texts = sides.try_map(Self::file_text);
        let texts = texts.as_ref().map(|texts| texts.as_ref().map(|text| &**text));
        if texts.is_none_or(|texts| texts.ours == texts.base) && self.tree() == base.tree() {
            return Ok(theirs.clone());
        }
        let relinked = definitions::relinked(sides, overlap)?;
        let trees = relinked.as_ref().map_or(sides.map(Self::tree), Sides::as_ref);
        let mut tree = merge(trees, theirs.schema(), overlap)?;
        tree.kind = theirs.tree().kind;
        if self.may_break_its_schema() || theirs.may_break_its_schema() {
            let check = |tree| theirs.schema().check_tree(tree);
            if let Err(violation) = check(&tree)
                && check(theirs.tree()).and_then(|()| check(self.tree())).is_ok()
            {
                return Err(Clash::Schema(violation).into());
            }
        }
        let guess = texts.and_then(|texts| {
            let text = definitions::with_those_in_use(guess(texts, overlap), theirs, self, &tree);
            Self::parse(text, theirs.file_type(), theirs.reading()).ok()
        });
        let mut merged = theirs.clone();
        let spelling =
            spell(&tree, guess, sides).map_err(|error| Clash::Unwritable(error.block))?;
        merged.take_spelling(spelling);
        Ok(merged)
    }

    /// The text of its file, if it has one.
    fn file_text(&self) -> Option<Cow<'_, str>> {
        match self.file_type() {
            _ if self.is_part() => None,
            FileType::Markdown | FileType::Text => Some(self.text()),
            FileType::Json => {
                Some(String::from_utf8(self.to_bytes(FileType::Json).ok()?.into()).ok()?.into())
            }
            FileType::Yjs => None,
        }
    }

    /// Takes the content and bytes of a document from another source.
    pub(super) fn take_spelling(&mut self, other: Self) {
        if !std::ptr::eq(self.source(), other.source()) {
            let exact = other.exact.as_ref().map(|exact| revised(self.tree(), exact));
            let tree = revised(&self.tree, &other.tree);
            self.spelling = match (&self.spelling, other.spelling.clone()) {
                (_, Spelling::Markdown(file)) => Spelling::Markdown(file.laid_out(&other.tree)),
                (_, Spelling::Structured(json)) => {
                    Spelling::Structured(json.spelt(other.source()).into())
                }
                (_, lines) => lines,
            };
            (self.tree, self.exact) = (tree, exact);
        } else {
            *self = other;
        }
    }
}

/// `new`, with the spans of `old`.
pub fn revised(old: &Node, new: &Node) -> Node {
    let mut tree = old.clone();
    Change::toward(old, new).apply(&mut tree);
    if tree.content == new.content {
        Node { attrs: new.attrs.clone(), ..tree }
    } else {
        new.clone()
    }
}

fn guess(texts: Sides<&str>, overlap: Overlap) -> String {
    if let Some(agreed) = texts.agreed() {
        return agreed.to_owned();
    }
    let bom = texts.map(|text| &text[..text.len() - without_bom(text).len()]);
    // A side that changed the line ends has changed every line, so the others follow it first.
    let newlines = texts.map(newline_of);
    let newline = newlines.settled(Overlap::SpareTheirs).unwrap_or(newlines.theirs);
    let has_lines = |text: &str| text.contains(['\n', '\r']);
    let newline = if has_lines(texts.ours) { newline } else { newlines.theirs };
    let newline = if has_lines(texts.theirs) { newline } else { newlines.ours };
    let bodies = texts.map(without_bom).map(|text| match newline_of(text) == newline {
        true => Cow::Borrowed(text),
        false => with_line_feeds(text).replace('\n', newline).into(),
    });
    let body = merge_spelling(bodies.as_ref().map(|body| &**body), newline, overlap);
    [bom.agreed().unwrap_or_default(), &body].concat()
}

/// A document that holds `tree`: the guess if it is right, or else what the writer makes of the
/// guess or of theirs, whichever is nearer.
fn spell(
    tree: &Node,
    guess: Option<Document>,
    sides: Sides<&Document>,
) -> Result<Document, Unwritable> {
    let Sides { ours, theirs, .. } = sides;
    let distance = |document: &Document| {
        let splices = Change::toward(&document.tree, tree).splices;
        splices.iter().map(|splice| splice.old.len().max(splice.new.len())).sum::<usize>()
    };
    let guess = match guess {
        Some(guess) if guess.tree == *tree => return Ok(guess),
        _ if matches!(theirs.spelling, Spelling::Structured(_)) => None,
        guess => guess.filter(|guess| distance(guess) <= distance(theirs)),
    };
    let mut error = Unwritable { block: 0 };
    for start in guess.iter().chain([theirs]) {
        let mut written = start.clone();
        match written.write(tree) {
            Ok(()) => return Ok(respelt(&written, start, sides).unwrap_or(written)),
            Err(unwritable) => error = unwritable,
        }
    }
    let mut nearest = guess.unwrap_or_else(|| theirs.clone());
    nearest.hold(revised(nearest.tree(), tree));
    let was_inexact = ours.exact.is_some() || theirs.exact.is_some();
    if was_inexact && nearest.unsaid() <= ours.unsaid() + theirs.unsaid() {
        Ok(nearest)
    } else {
        Err(error)
    }
}

/// Gives the blocks that the writer spelt, in making `written` of `start`, the bytes that either
/// side has for them.
fn respelt(written: &Document, start: &Document, sides: Sides<&Document>) -> Option<Document> {
    let file = written.markdown_file().filter(|_| !written.is_part())?;
    let mut known: HashMap<&Block, String> = HashMap::new();
    let hunks = crate::model::differences(start.tree.children(), written.tree.children());
    let blocks = written.tree.children();
    let wanted: std::collections::HashSet<&Block> =
        hunks.iter().flat_map(|hunk| &blocks[hunk.new.clone()]).collect();
    for side in [sides.ours, sides.theirs] {
        let texts = side.markdown_file()?.block_texts(&side.tree);
        known.extend(side.tree.children().iter().zip(texts).filter(|it| wanted.contains(it.0)));
    }
    let replacements: Vec<markdown::Replacement> = (hunks.into_iter().flat_map(|hunk| hunk.new))
        .filter_map(|at| Some((at..at + 1, known.get(&blocks[at])?.clone())))
        .collect();
    let text = (!replacements.is_empty()).then(|| file.text_with(&written.tree, &replacements))?;
    let respelt = Document::parse(text, FileType::Markdown, written.reading()).ok()?;
    (respelt.tree == written.tree).then_some(respelt)
}
