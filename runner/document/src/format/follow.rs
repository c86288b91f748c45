//! Holds a tree that people typed, whether or not the file's format can say it.
//!
//! If it cannot, the document keeps the exact tree beside the nearest one that the file spells.

use std::any::Any;
use std::ops::Range;

use super::markdown::{self, File, Replacement};
use super::merge::revised;
use super::{Document, FileType, Unwritable, emphasis, tidy};
use crate::model::{Attrs, Block, Change, Node, NodeType, Splice, counterparts, differences};

impl Document {
    /// Makes `tree` the document's tree, exactly. All that it leaves untouched keeps its bytes.
    pub fn follow(&mut self, tree: &Node) {
        self.hold(revised(self.tree(), tree));
    }

    /// Whether `tree` brings white space to an edge of a block or of emphasis, as typing does after
    /// each word. The writer can say that, but only with entities that nobody typed.
    pub(super) fn is_loosened_by(&self, tree: &Node) -> bool {
        let count = |blocks: &[Block]| blocks.iter().map(|block| loose_edges(block)).sum::<usize>();
        let (old, new) = (self.tree.children(), tree.children());
        self.file_type() == FileType::Markdown
            && differences(old, new).into_iter().any(|it| count(&new[it.new]) > count(&old[it.old]))
    }

    /// As [`Self::follow`], for a tree whose spans point into this document's source.
    pub(super) fn hold(&mut self, tree: Node) {
        if self.is_structured() {
            self.tree = tree;
        } else if self.is_loosened_by(&tree) || self.write(&tree).is_err() {
            self.write_nearest(&tree);
            self.exact = (self.tree != tree).then_some(tree);
        }
    }

    /// Makes the file spell `tree`, or leaves the document as it is.
    pub(super) fn write(&mut self, tree: &Node) -> Result<(), Unwritable> {
        let has_sayable_root = tree.is_container()
            && tree.attrs
                == Attrs::default().with(Attrs::FRONT_MATTER, self.sayable_front_matter(tree));
        if !has_sayable_root && !self.is_structured() {
            return Err(Unwritable { block: 0 });
        }
        self.apply_to_file(&Change::by_content(&self.tree, tree))?;
        self.tree.attrs = tree.attrs.clone();
        self.exact = None;
        Ok(())
    }

    fn sayable_front_matter(&self, tree: &Node) -> Option<String> {
        tree.front_matter()
            .filter(|_| self.file_type() == FileType::Markdown)
            .map(tidy::front_matter)
    }

    fn write_nearest(&mut self, tree: &Node) {
        let mut nearest = self.tree.clone();
        let mut change = Change::by_content(&self.tree, &tidy::with_blocks(tree));
        change.splices.iter_mut().for_each(|splice| tidy::splice(splice, self.file_type()));
        change.front_matter = Some(self.sayable_front_matter(tree));
        change.apply(&mut nearest);
        if self.write(&nearest).is_ok() {
            return;
        }
        // The writer takes what it can, and the rest is put in as text and read as it comes.
        let Change { splices, front_matter, .. } = Change::by_content(&self.tree, &nearest);
        let _ = self.apply_to_file(&Change { front_matter, ..Change::default() });
        for splice in splices.into_iter().rev() {
            let change = Change { splices: vec![splice], ..Change::default() };
            if self.apply_to_file(&change).is_err()
                && let Some(file) = (&mut *self.format as &mut dyn Any).downcast_mut::<File>()
                && file.apply_firmly(&self.tree, &change).is_ok()
            {
                change.apply(&mut self.tree);
            }
        }
        let Some(file) = self.markdown_file() else { return };
        let splices = Change::by_content(&self.tree, &nearest).splices;
        if splices.is_empty() {
            return;
        }
        let firmly = |it: &Node| markdown::draft_firmly(it).unwrap_or_else(|| it.plain_text());
        let read = |spell: fn(&Node) -> String| {
            let replacement = |splice: &Splice| -> Replacement {
                let texts: Vec<String> = splice.new.iter().map(|block| spell(block)).collect();
                (splice.range(), texts.join("\n\n"))
            };
            let text =
                file.text_with(&self.tree, &splices.iter().map(replacement).collect::<Vec<_>>());
            Self::parse(text, FileType::Markdown, &self.reading).ok()
        };
        if let Some(read) = read(firmly).or_else(|| read(tidy::as_code)) {
            self.take_spelling(read);
        }
    }

    /// How many children of the root the file does not spell exactly.
    pub(super) fn unsaid(&self) -> usize {
        let hunks = differences(self.tree().children(), self.tree.children());
        hunks.iter().map(|hunk| hunk.old.len()).sum()
    }

    /// An edit may leave what the file cannot say, but not add to it.
    pub(super) fn apply_beside_unsaid(&mut self, change: &Change) -> Result<(), Unwritable> {
        let (mut next, mut tree) = (self.clone(), self.tree().clone());
        change.apply(&mut tree);
        let (text, definitions) = (change.text.clone(), change.definitions.clone());
        let blocks =
            if text.is_some() { Change::by_content(&self.tree, &tree) } else { Change::default() };
        next.apply_to_file(&Change { text, definitions, ..blocks })?;
        next.hold(tree);
        if next.unsaid() > self.unsaid() {
            return Err(Unwritable { block: change.splices.first().map_or(0, |splice| splice.at) });
        }
        *self = next;
        Ok(())
    }

    /// The blocks of the file that stand for some children of the tree.
    pub(super) fn in_file(&self, range: Range<usize>) -> Range<usize> {
        let Some(exact) = &self.exact else { return range };
        let hunks = differences(exact.children(), self.tree.children());
        let place = |at: usize| match hunks.iter().rfind(|hunk| hunk.old.start < at) {
            None => at,
            Some(hunk) if at >= hunk.old.end => hunk.new.end + (at - hunk.old.end),
            Some(hunk) => hunk.new.end.min(hunk.new.start + (at - hunk.old.start)),
        };
        place(range.start)..place(range.end)
    }

    /// The text of each child of the tree, given that of each block of the file.
    pub(super) fn for_each_child(&self, mut texts: Vec<String>) -> Vec<String> {
        let Some(exact) = &self.exact else { return texts };
        let hunks = differences(exact.children(), self.tree.children());
        let text = |(block, place): (_, Option<usize>)| match place {
            Some(place) => std::mem::take(&mut texts[place]),
            None => tidy::for_markdown(block).map(|block| drafted(&block)).unwrap_or_default(),
        };
        exact
            .children()
            .iter()
            .zip(counterparts(&hunks, exact.children().len()))
            .map(text)
            .collect()
    }
}

fn loose_edges(block: &Node) -> usize {
    match block.inline().filter(|_| block.kind != NodeType::CodeBlock) {
        None => block.children().iter().map(|child| loose_edges(child)).sum(),
        Some(inline) => {
            let ends = [inline.pieces().next(), inline.pieces().last()];
            let [first, last] =
                ends.map(|it| it.filter(|it| it.marks.is_empty()).map_or("", |it| it.text));
            let edges = [
                first.starts_with([' ', '\t']),
                last.ends_with([' ', '\t']),
                emphasis::is_loose(block),
            ];
            edges.into_iter().filter(|&is_loose| is_loose).count()
        }
    }
}

fn drafted(block: &Node) -> String {
    markdown::draft(block).unwrap_or_else(|| block.plain_text())
}
