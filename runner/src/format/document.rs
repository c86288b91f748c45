use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::markdown::{self, Context, Layout, ParseError};
use crate::files::{self, FileError};
use crate::model::{Block, Change, Node, Schema, Source};

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Markdown(#[from] ParseError),
    #[error("it is not Markdown; a document's name ends in .md or .markdown")]
    UnknownType,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(
    "Markdown cannot say the result: the saved file would read back differently near block [{block}]"
)]
pub struct Unwritable {
    pub block: usize,
}

/// Markdown that a bot wrote, as blocks.
#[derive(Debug)]
pub struct Fragment {
    pub blocks: Vec<Block>,
    pub front_matter: Option<String>,
}

/// A tree together with the text that spells it. The two change together or not at all.
#[derive(Clone, Debug)]
pub struct Document {
    source: Arc<Source>,
    tree: Node,
    context: Arc<Context>,
    /// Made for the first change, so that a document that is only read does not pay for it.
    layout: Option<Layout>,
}

impl Document {
    /// The schema that a file has by its type.
    pub fn schema_of(path: &Path) -> Result<&'static Schema, ReadError> {
        if files::is_markdown(path) { Ok(Schema::markdown()) } else { Err(ReadError::UnknownType) }
    }

    pub fn open(path: &Path) -> Result<Self, ReadError> {
        Self::schema_of(path)?;
        Ok(Self::from_markdown(files::read_text(path)?)?)
    }

    pub fn from_markdown(text: String) -> Result<Self, ParseError> {
        let (tree, context) = markdown::parse_document(&text)?;
        Ok(Self {
            source: Arc::new(Source::new(text)),
            tree,
            context: Arc::new(context),
            layout: None,
        })
    }

    pub fn tree(&self) -> &Node {
        &self.tree
    }

    pub fn schema(&self) -> &'static Schema {
        Schema::markdown()
    }

    /// The text that was read, which the tree's spans point into.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The file as it is now.
    pub fn text(&self) -> Cow<'_, str> {
        self.layout
            .as_ref()
            .map_or(Cow::Borrowed(self.source.text()), |layout| layout.text().into())
    }

    /// The file as it is now, once all of it has been read back as the same tree.
    pub fn checked_text(&self) -> Result<Cow<'_, str>, Unwritable> {
        let text = self.text();
        if self.layout.is_some() {
            let (tree, _) = markdown::parse_document(&text).map_err(|_| Unwritable { block: 0 })?;
            if tree != self.tree {
                let pairs = tree.children().iter().zip(self.tree.children());
                return Err(Unwritable { block: pairs.take_while(|(a, b)| a == b).count() });
            }
        }
        Ok(text)
    }

    /// The file with line feeds and no byte-order mark, and so the same in any checkout.
    pub fn portable_text(&self) -> String {
        markdown::with_line_feeds(files::without_bom(&self.text())).into_owned()
    }

    /// The text of each child of the root, with line feeds.
    pub fn block_texts(&self) -> Vec<String> {
        let texts = |layout: &Layout| {
            layout.blocks().map(markdown::with_line_feeds).map(Cow::into_owned).collect()
        };
        match &self.layout {
            Some(layout) => texts(layout),
            None => texts(&Layout::new(&self.source, &self.tree)),
        }
    }

    /// Reads Markdown that is to become part of this document, whose links and footnotes it may
    /// refer to. Only the `whole` of a document can have front matter.
    pub fn fragment(&self, text: &str, whole: bool) -> Result<Fragment, ParseError> {
        let text = files::without_bom(text);
        let (front_matter, body) =
            if whole { markdown::split_front_matter(text) } else { (None, 0) };
        let blocks = markdown::parse_fragment(&text[body..], &self.context)?;
        Ok(Fragment { blocks, front_matter })
    }

    pub fn apply(&mut self, change: &Change) -> Result<(), Unwritable> {
        let layout = self.layout.get_or_insert_with(|| Layout::new(&self.source, &self.tree));
        layout
            .apply(&self.tree, change, &mut self.context)
            .map_err(|block| Unwritable { block })?;
        change.apply(&mut self.tree);
        Ok(())
    }
}
