//! Joins two trees that descend from one: ours and theirs, from the base.

mod fates;
mod flow;
mod footnotes;
mod lines;
mod nesting;
mod node;
mod returning;
mod siblings;
mod spacing;
mod sparing;
mod table;
mod tokens;
mod units;
mod words;

use std::borrow::Cow;

pub(crate) use lines::merge_spelling;

use super::{Attrs, Content, Node, NodeType, Path, Schema};

/// What to do where both sides changed one thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// It is a conflict.
    Refuse,
    /// Our change gives way as far as it must, which is how an undo treats later work.
    SpareTheirs,
}

/// Why two revisions cannot be merged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(transparent)]
pub struct Conflict(#[from] pub(crate) Clash);

/// Paths are those of the base.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Clash {
    #[error("both changed the {0} at {1:?}")]
    Changed(NodeType, Path),
    #[error("one deleted the {0} at {1:?}, which the other changed")]
    Deleted(NodeType, Path),
    #[error("one moved the {0} at {1:?}, which the other moved elsewhere or joined to another")]
    Moved(NodeType, Path),
    #[error("both changed the front matter")]
    FrontMatter,
    #[error("both changed the link definition `[{0}]`")]
    Definition(String),
    #[error("the link definition `[{0}]` would be lost")]
    LostDefinition(String),
    #[error("text that was deleted or changed since would come back: {0:?}")]
    Returning(String),
    #[error(
        "the state directory is a copy from before its text last changed, so it may have been undone already"
    )]
    MayBeUndone,
    #[error("the file's format cannot say the result near block [{0}]")]
    Unwritable(usize),
    #[error("the result would break the schema: {0}")]
    Schema(super::Violation),
}

/// One thing as each of the three revisions has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sides<T> {
    pub base: T,
    pub ours: T,
    pub theirs: T,
}

impl<T> Sides<T> {
    pub(crate) fn map<U>(self, mut with: impl FnMut(T) -> U) -> Sides<U> {
        Sides { base: with(self.base), ours: with(self.ours), theirs: with(self.theirs) }
    }

    pub(crate) fn try_map<U>(self, mut with: impl FnMut(T) -> Option<U>) -> Option<Sides<U>> {
        Some(Sides { base: with(self.base)?, ours: with(self.ours)?, theirs: with(self.theirs)? })
    }

    pub(crate) fn as_ref(&self) -> Sides<&T> {
        Sides { base: &self.base, ours: &self.ours, theirs: &self.theirs }
    }
}

impl<T: PartialEq> Sides<T> {
    /// The version that has all changes, unless both sides changed it differently.
    pub(crate) fn agreed(self) -> Option<T> {
        if self.ours == self.base || self.ours == self.theirs {
            Some(self.theirs)
        } else {
            (self.theirs == self.base).then_some(self.ours)
        }
    }

    /// The same, for a thing that has no parts to merge.
    pub(crate) fn settled(self, overlap: Overlap) -> Option<T> {
        match overlap {
            Overlap::Refuse => self.agreed(),
            Overlap::SpareTheirs if self.theirs == self.base => Some(self.ours),
            Overlap::SpareTheirs => Some(self.theirs),
        }
    }
}

struct Merger<'a> {
    overlap: Overlap,
    schema: &'a Schema,
    /// Of the block in hand, in the base.
    path: Path,
}

impl Merger<'_> {
    fn spares(&self) -> bool {
        self.overlap == Overlap::SpareTheirs
    }

    fn both_changed(&self, node: &Node) -> Clash {
        Clash::Changed(node.kind, self.path.clone())
    }

    fn within<T>(&mut self, index: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(index);
        let result = work(self);
        self.path.pop();
        result
    }
}

/// A root with both sides' changes. Its spans are a mix of the two sources and mean nothing.
pub(crate) fn merge(
    roots: Sides<&Node>,
    schema: &Schema,
    overlap: Overlap,
) -> Result<Node, Conflict> {
    let mut merger = Merger { overlap, schema, path: Path::new() };
    let front_matter = lines::merge_front_matter(roots.map(Node::front_matter), overlap)?;
    let others = roots.map(|root| root.attrs.clone().with(Attrs::FRONT_MATTER, None::<String>));
    let attrs = merger.attrs(others.as_ref()).ok_or_else(|| merger.both_changed(roots.base))?;
    let mut blocks = roots.map(|root| Cow::Borrowed(root.children()));
    let children = loop {
        let sides = blocks.as_ref().map(|blocks| &**blocks);
        let children = merger.siblings(sides)?;
        match footnotes::base_without_cited(sides, &children) {
            Some(base) => blocks.base = base.into(),
            None => break children,
        }
    };
    returning::check(roots.map(Node::children), &children)?;
    let attrs = attrs.with(Attrs::FRONT_MATTER, front_matter);
    Ok(Node::new(roots.theirs.kind, attrs, Content::Blocks(children)))
}
