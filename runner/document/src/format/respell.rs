//! Finds the bytes for a merged tree, keeping as many as it can of both sides'.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::markdown::{self, Replacement, newline_of, with_line_feeds};
use super::merge::revised;
use super::{Document, FileType, Unwritable};
use crate::files::without_bom;
use crate::model::{Block, Change, Node, Overlap, Sides, differences, matches, merge_spelling};

/// The three texts merged by lines and words, which may or may not spell the merged tree.
pub(super) fn guess(texts: Sides<&str>, overlap: Overlap) -> Option<String> {
    if let Some(agreed) = texts.agreed() {
        return Some(agreed.to_owned());
    }
    let bom = texts.map(|text| &text[..text.len() - without_bom(text).len()]);
    // A side that changed the line ends has changed every line, so the others follow it first.
    let newlines = texts.map(|text| text.contains(['\n', '\r']).then(|| newline_of(text)));
    let newline = newlines.settled(Overlap::SpareTheirs).flatten();
    let newline = newline.or(newlines.base).unwrap_or("\n");
    let bodies = texts.map(without_bom).map(|text| match newline_of(text) == newline {
        true => Cow::Borrowed(text),
        false => with_line_feeds(text).replace('\n', newline).into(),
    });
    let body = merge_spelling(bodies.as_ref().map(|body| &**body), newline, overlap);
    // Reading back would not show surplus cells, which Markdown passes over.
    let ragged = if body.contains('|') { ragged_rows(&body) } else { 0 };
    (ragged == 0 || ragged <= ragged_rows(texts.ours).max(ragged_rows(texts.theirs)))
        .then(|| [bom.agreed().unwrap_or_default(), &body].concat())
}

/// How many lines of tables have another number of pipes than their table's delimiter row.
fn ragged_rows(text: &str) -> usize {
    let (mut count, mut width) = (0, None);
    for line in markdown::lines(text) {
        if !line.contains('|') {
            width = None;
            continue;
        }
        let pipes = line.matches('|').count() - line.matches("\\|").count();
        if width.is_none() && line.contains('-') && line.chars().all(|c| "|-:> \t".contains(c)) {
            width = Some(pipes);
        }
        count += usize::from(width.is_some_and(|width| width != pipes));
    }
    count
}

/// How many lists outside all containers were read with an indentation.
fn indented_lists(document: &Document) -> usize {
    let text = document.source().text().as_bytes();
    let lists = document.tree.children().iter().filter(|block| block.kind.is_list());
    let is_indented =
        |start: &usize| text.iter().take(start + 1).rev().take(2).any(|&byte| byte == b' ');
    lists.filter_map(|list| Some(list.span?.start())).filter(is_indented).count()
}

/// Whether writing `tree` would put white space into the file that a side has left out of its own.
pub(super) fn would_spell_typing(start: &Document, tree: &Node, sides: Sides<&Document>) -> bool {
    (sides.ours.exact.is_some() || sides.theirs.exact.is_some()) && start.is_loosened_by(tree)
}

/// A document that holds `tree`: the guess if it is right, or else what the writer makes of the
/// guess or of theirs, whichever is nearer.
pub(super) fn spell(
    tree: &Node,
    guess: Option<Document>,
    sides: Sides<&Document>,
) -> Result<Document, Unwritable> {
    let Sides { ours, theirs, .. } = sides;
    let distance = |document: &Document| {
        let splices = Change::by_content(&document.tree, tree).splices;
        splices.iter().map(|splice| splice.old.len().max(splice.new.len())).sum::<usize>()
    };
    // Items that were lifted out of another must not keep its indentation.
    let guess =
        guess.filter(|it| indented_lists(it) <= indented_lists(ours) + indented_lists(theirs));
    let guess = match guess {
        Some(guess) if guess.tree == *tree => return Ok(guess),
        _ if theirs.is_structured() => None,
        guess => guess.filter(|guess| distance(guess) <= distance(theirs)),
    };
    let mut error = Unwritable { block: 0 };
    for start in guess.iter().chain([theirs]).filter(|it| !would_spell_typing(it, tree, sides)) {
        let mut written = start.clone();
        match written.write(tree) {
            Ok(()) => return Ok(respelt(&written, start, sides).unwrap_or(written)),
            Err(unwritable) => error = unwritable,
        }
    }
    let allowed = ours.unsaid() + theirs.unsaid();
    if ours.exact.is_none() && theirs.exact.is_none() {
        return Err(error);
    }
    let mut nearest = guess.unwrap_or_else(|| theirs.clone());
    nearest.hold(revised(nearest.tree(), tree));
    if nearest.unsaid() <= allowed { Ok(nearest) } else { Err(error) }
}

/// Gives the blocks that the writer spelt, in making `written` of `start`, the bytes that either
/// side has for them.
fn respelt(written: &Document, start: &Document, sides: Sides<&Document>) -> Option<Document> {
    let file = written.markdown_file().filter(|_| !written.is_part())?;
    let texts = sides.try_map(|side| Some(side.markdown_file()?.block_texts(&side.tree)))?;
    let trees = sides.map(|side| side.tree.children());
    let blocks = written.tree.children();
    let ours: HashMap<&Block, &String> = trees.ours.iter().zip(&texts.ours).collect();
    let untouched: HashSet<&String> = texts.base.iter().collect();
    let mut origins = vec![None; blocks.len()];
    matches(trees.theirs, blocks).into_iter().for_each(|pair| origins[pair.new] = Some(pair.old));
    let text_of = |at: usize| match origins[at] {
        Some(old) if trees.theirs[old] == blocks[at] => Some(&texts.theirs[old]),
        Some(old) if !untouched.contains(&texts.theirs[old]) => None,
        _ => ours.get(&blocks[at]).copied(),
    };
    let rewritten =
        differences(start.tree.children(), blocks).into_iter().flat_map(|hunk| hunk.new);
    let replacements: Vec<Replacement> =
        rewritten.filter_map(|at| Some((at..at + 1, text_of(at)?.clone()))).collect();
    let text = (!replacements.is_empty()).then(|| file.text_with(&written.tree, &replacements))?;
    let respelt = Document::parse(text, FileType::Markdown, written.reading()).ok()?;
    (respelt.tree == written.tree).then_some(respelt)
}
