//! What a [`Document`] asks of its file's format.

use std::any::Any;
use std::borrow::Cow;
use std::ops::Range;

use super::{Document, FileType, Unwritable};
use crate::model::{Change, Node};

/// All that one file has besides its tree, such as its markup and its line ends. Each format
/// implements this in a module of its own, and [`Document::from_bytes`] picks one. A `tree` is the
/// one that the file spells before the call, and a `document` the one that has this format.
pub(super) trait Format: Any + Send + Sync {
    fn file_type(&self) -> FileType;

    /// See [`Document::text`].
    fn spell(&self, tree: &Node) -> Cow<'_, str>;

    /// See [`Document::block_texts`].
    fn block_texts(&self, document: &Document) -> Vec<String>;

    /// Spells a change, or refuses it and stays as it is.
    fn apply(&mut self, tree: &Node, change: &Change) -> Result<(), Unwritable>;

    /// The same for some children of the root, as a file of their own.
    fn part(&self, tree: &Node, range: Range<usize>) -> Box<dyn Format>;

    /// A copy, since `Clone` cannot be asked of a trait object.
    fn boxed(&self) -> Box<dyn Format>;

    /// The file's bytes, if they are known to be right without writing and reading them back.
    fn unchanged_bytes<'a>(&'a self, _document: &'a Document) -> Option<&'a [u8]> {
        None
    }

    /// Spells the children in `now` as an earlier revision spelt those in `then`.
    fn restore(&mut self, _tree: &Node, _now: Range<usize>, _old: &Document, _then: Range<usize>) {}

    /// Keeps what it needs of `document`'s source, before it moves to one with another source.
    fn detach(&mut self, _document: &Document) {}
}

impl Clone for Box<dyn Format> {
    fn clone(&self) -> Self {
        self.boxed()
    }
}
