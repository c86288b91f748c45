//! Changes a document's tree and its file together.

use std::ops::Range;

use super::{Document, ParseError, Unwritable};
use crate::model::{Attrs, Change, Content, Node};

impl Document {
    /// The change that makes this the text of a Markdown file, with the line ends that the file has.
    pub fn change_to(&self, text: &str) -> Option<Result<Change, ParseError>> {
        Some(self.markdown_file()?.change_to(self.tree(), text))
    }

    /// Changes the tree and the file, or neither if the format cannot say the result.
    pub fn apply(&mut self, change: &Change) -> Result<(), Unwritable> {
        match self.exact {
            Some(_) => self.apply_beside_unsaid(change),
            None => self.apply_to_file(change),
        }
    }

    /// The change is one to the tree that the file spells.
    pub(super) fn apply_to_file(&mut self, change: &Change) -> Result<(), Unwritable> {
        self.format.apply(&self.tree, change)?;
        change.apply(&mut self.tree);
        Ok(())
    }

    /// Whether a change takes a link definition away with the list or quote that it stands in.
    pub fn loses_a_definition(&self, change: &Change) -> bool {
        let count = |document: &Self| {
            document.markdown_file().map_or(0, |file| file.context().definitions.links().len())
        };
        let mut removed = change.splices.iter().flat_map(|splice| &splice.old);
        if !removed.any(|block| block.is_container()) || count(self) == 0 {
            return false;
        }
        let mut after = self.clone();
        after.apply(change).is_ok() && count(&after) < count(self)
    }

    /// Some children of the root as a document of their own, which has no metadata.
    pub fn part(&self, range: Range<usize>) -> Self {
        let in_file = self.in_file(range.clone());
        let format = self.format.part(&self.tree, in_file.clone());
        let tree = root_of(&self.tree, in_file);
        Self {
            exact: self.exact.as_ref().map(|it| root_of(it, range)).filter(|exact| *exact != tree),
            tree,
            format,
            reading: self.reading.clone(),
            source: self.source.clone(),
            schema: self.schema.clone(),
            is_part: true,
        }
    }

    /// Puts back the children that an earlier revision had in `then`, with their bytes, in place
    /// of those in `now`. Gives the change.
    pub fn restore(&mut self, now: Range<usize>, earlier: &Self, then: Range<usize>) -> Change {
        let swap = |tree, now: Range<usize>, old, then| {
            Change::between(&root_of(tree, now.clone()), &root_of(old, then)).shifted(now.start)
        };
        let change = swap(self.tree(), now.clone(), earlier.tree(), then.clone());
        let exact = (self.exact.is_some() || earlier.exact.is_some()).then(|| self.tree().clone());
        let (now, then) = (self.in_file(now), earlier.in_file(then));
        let in_file = swap(&self.tree, now.clone(), &earlier.tree, then.clone());
        self.format.restore(&self.tree, now, earlier, then);
        in_file.apply(&mut self.tree);
        if let Some(mut exact) = exact {
            change.apply(&mut exact);
            self.hold(exact);
        }
        change
    }
}

fn root_of(tree: &Node, range: Range<usize>) -> Node {
    Node::new(tree.kind, Attrs::default(), Content::Blocks(tree.children()[range].to_vec()))
}
