use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::Additions;
use super::markdown::{self, Context, Layout, ParseError};
use crate::files::{self, Fence, FileError};
use crate::model::{Change, Node, Schema, Source};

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

    pub fn open(path: &Path, fence: &Fence) -> Result<Self, ReadError> {
        Self::schema_of(path)?;
        Ok(Self::from_markdown(fence.read_text(path)?)?)
    }

    /// Reads no more of a document than its front matter.
    pub fn front_matter_of(path: &Path, fence: &Fence) -> Result<Option<String>, ReadError> {
        let split = |text: String| markdown::split_front_matter(files::without_bom(&text)).0;
        match split(fence.read_first_lines(path)?) {
            None => Ok(split(fence.read_text(path)?)),
            found => Ok(found),
        }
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

    pub fn has_front_matter_as_read(&self) -> bool {
        self.layout.is_none()
            || markdown::split_front_matter(files::without_bom(self.source.text())).0.as_deref()
                == self.tree.front_matter()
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

    pub fn additions(&self) -> Additions<'_> {
        Additions::new(&self.context)
    }

    /// The change that makes this the file's text, with the line ends that the file has.
    pub fn change_to(&self, text: &str) -> Result<Change, ParseError> {
        let (old, text) = (self.source.text(), markdown::with_line_feeds(files::without_bom(text)));
        let lacks_line_end = !text.is_empty()
            && !text.ends_with('\n')
            && (old.is_empty() || old.ends_with(['\n', '\r']));
        let bom = &old[..old.len() - files::without_bom(old).len()];
        let text = [bom, &text, if lacks_line_end { "\n" } else { "" }]
            .concat()
            .replace('\n', self.context.newline);
        Ok(Change {
            text: Some(text.clone()),
            ..Change::between(&self.tree, &markdown::parse_replacement(&text)?)
        })
    }

    pub fn apply(&mut self, change: &Change) -> Result<(), Unwritable> {
        if let Some(text) = &change.text {
            let new = Self::from_markdown(text.clone()).map_err(|_| Unwritable { block: 0 })?;
            self.layout = Some(Layout::new(&new.source, &new.tree));
            self.context =
                Arc::new(Context { newline: self.context.newline, ..(*new.context).clone() });
            change.apply(&mut self.tree);
            return Ok(());
        }
        let layout = self.layout.get_or_insert_with(|| Layout::new(&self.source, &self.tree));
        layout
            .apply(&self.tree, change, &mut self.context)
            .map_err(|block| Unwritable { block })?;
        change.apply(&mut self.tree);
        Ok(())
    }
}
