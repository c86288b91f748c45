use std::ops::Range;

use super::{Attrs, Block, Content, Node, Path};

/// The difference between two revisions of a tree, as replaced children of the root. Deeper
/// changes show as a replaced ancestor, and [`align`](super::align) finds them again.
#[derive(Clone, Debug, Default)]
pub struct Change {
    /// In document order, not overlapping, and with indexes into the old revision.
    pub splices: Vec<Splice>,
    /// The front matter from now on, if it changes.
    pub front_matter: Option<Option<String>>,
    /// Link definitions for the file, which are no part of the tree.
    pub definitions: Vec<String>,
    /// The blocks that it takes out and puts in again elsewhere, whose bytes should go with them.
    pub moved: Vec<Path>,
    /// The whole of the new file, if it was given.
    pub text: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Splice {
    pub at: usize,
    pub old: Vec<Block>,
    pub new: Vec<Block>,
}

impl Splice {
    pub fn range(&self) -> Range<usize> {
        self.at..self.at + self.old.len()
    }

    /// The blocks in `range` of `blocks` once `splices`, which lie inside it, are made.
    pub fn applied(splices: &[Self], blocks: &[Block], range: Range<usize>) -> Vec<Block> {
        let mut result = Vec::with_capacity(range.len() + 1);
        let mut next = range.start;
        for splice in splices {
            result.extend_from_slice(&blocks[next..splice.at]);
            result.extend_from_slice(&splice.new);
            next = splice.range().end;
        }
        result.extend_from_slice(&blocks[next..range.end]);
        result
    }
}

impl Change {
    pub fn between(old: &Node, new: &Node) -> Self {
        let splice = Splice { at: 0, old: old.children().to_vec(), new: new.children().to_vec() };
        let front_matter = (old.front_matter() != new.front_matter())
            .then(|| new.front_matter().map(str::to_owned));
        Self { splices: vec![splice], front_matter, ..Self::default() }
    }

    /// The same change, to a root that has `count` more children in front.
    #[must_use]
    pub fn shifted(mut self, count: usize) -> Self {
        self.splices.iter_mut().for_each(|splice| splice.at += count);
        self.moved.iter_mut().for_each(|path| path[0] += count);
        self
    }

    pub fn apply(&self, root: &mut Node) {
        if let Content::Blocks(children) = &mut root.content {
            for splice in self.splices.iter().rev() {
                children.splice(splice.range(), splice.new.iter().cloned());
            }
        }
        if let Some(front_matter) = &self.front_matter {
            root.attrs.set(Attrs::FRONT_MATTER, front_matter.clone());
        }
    }
}
