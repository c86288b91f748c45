use std::any::Any;
use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::interface::Format;
use super::markdown::{self, ParseError};
use super::plain_text::Lines;
use super::structured::Structured;
use super::{Additions, FileType};
use crate::files::{self, Fence, FileError};
use crate::model::{Inline, Node, Schema, Source};

/// The XML fragment that Tiptap binds to by default.
pub const DEFAULT_FRAGMENT: &str = "default";

/// Why a document could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// Its file could not be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// Its Markdown or plain text could not be parsed.
    #[error(transparent)]
    Markdown(#[from] ParseError),
    /// It is not ProseMirror JSON.
    #[error("line {line}: {message}")]
    Json {
        /// Where the mistake is, counted from 1.
        line: usize,
        /// What the mistake is.
        message: String,
    },
    /// It is not a Yjs update that holds a document.
    #[cfg(feature = "yjs")]
    #[error(transparent)]
    Yjs(#[from] crate::replica::ReplicaError),
    /// Its name has no extension that is known.
    #[error("its type is unknown; a document's name ends in .md, .markdown, .txt, .json or .yjs")]
    UnknownType,
    /// Whatever was to supply it, such as a server, did not.
    #[error("{0}")]
    Unavailable(#[source] Box<dyn std::error::Error + Send + Sync>),
}

/// A tree that would not be read back the same from the file that was written for it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(
    "the file's format cannot say the result: it would read back differently near block [{block}]; close any HTML that is left open, keep line breaks out of code spans and table cells, or `replace` the whole block"
)]
pub struct Unwritable {
    /// The child of the root at or near which they would differ.
    pub block: usize,
}

/// How to read a document, beyond what its name says. Every rereading of the document gets it too.
#[derive(Clone, Default)]
pub struct Reading {
    /// In place of the built-in one.
    pub schema: Option<Arc<Schema>>,
    /// The XML fragment of a Yjs document.
    pub fragment: Option<Arc<str>>,
}

/// A tree together with the file that spells it. The two change together or not at all.
#[derive(Clone)]
pub struct Document {
    /// The tree that the file spells.
    pub(super) tree: Node,
    /// The document's tree, if the file cannot say it. See [`Self::follow`].
    pub(super) exact: Option<Node>,
    pub(super) format: Box<dyn Format>,
    pub(super) reading: Reading,
    pub(super) source: Arc<Source>,
    pub(super) schema: Arc<Schema>,
    pub(super) is_part: bool,
}

impl Reading {
    /// The schema of a document of this type that is read this way.
    pub fn schema_for(&self, file_type: FileType) -> &Arc<Schema> {
        self.schema.as_ref().unwrap_or(file_type.schema())
    }

    /// The name of the XML fragment that holds a Yjs document.
    pub fn fragment(&self) -> &str {
        self.fragment.as_deref().unwrap_or(DEFAULT_FRAGMENT)
    }
}

impl Document {
    /// Reads a file, in the format that its extension names.
    pub fn open(path: &Path, reading: &Reading, fence: &Fence) -> Result<Self, ReadError> {
        let file_type = FileType::of(path).ok_or(ReadError::UnknownType)?;
        Self::from_bytes(fence.read_bytes(path)?, file_type, reading)
    }

    /// Reads the content of a file.
    pub fn from_bytes(
        bytes: Vec<u8>,
        file_type: FileType,
        reading: &Reading,
    ) -> Result<Self, ReadError> {
        match file_type {
            #[cfg(feature = "yjs")]
            FileType::Yjs => Self::from_update(bytes, reading),
            _ => Self::parse(files::into_text(bytes)?, file_type, reading),
        }
    }

    /// Reads text as a file of any type but Yjs.
    pub fn parse(text: String, file_type: FileType, reading: &Reading) -> Result<Self, ReadError> {
        let source = Arc::new(Source::new(text));
        match file_type {
            FileType::Markdown => Ok(Self::new(markdown::File::read(&source)?, source, reading)),
            FileType::Text => Ok(Self::new(Lines::read(source.text())?, source, reading)),
            FileType::Json => Ok(Self::new(Structured::read(&source, reading)?, source, reading)),
            FileType::Yjs => Err(ReadError::UnknownType),
        }
    }

    pub(super) fn new(read: (Node, impl Format), source: Arc<Source>, reading: &Reading) -> Self {
        let (mut tree, format) = read;
        let file_type = format.file_type();
        let schema = reading.schema_for(file_type).clone();
        if matches!(file_type, FileType::Markdown | FileType::Text) {
            tree.kind = schema.top();
        }
        let (format, reading) = (Box::new(format), reading.clone());
        Self { tree, exact: None, format, reading, source, schema, is_part: false }
    }

    /// Reads no more of a Markdown file than its front matter.
    pub fn front_matter_of(path: &Path, fence: &Fence) -> Result<Option<String>, ReadError> {
        if FileType::of(path) != Some(FileType::Markdown) {
            return Ok(Self::open(path, &Reading::default(), fence)?
                .tree
                .front_matter()
                .map(str::to_owned));
        }
        let split = |text: String| markdown::split_front_matter(files::without_bom(&text)).0;
        match split(fence.read_first_lines(path)?) {
            None => Ok(split(fence.read_text(path)?)),
            found => Ok(found),
        }
    }

    /// Its content as it is now.
    pub fn tree(&self) -> &Node {
        self.exact.as_ref().unwrap_or(&self.tree)
    }

    /// The schema that its edits are held to.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// The format that it was read in.
    pub fn file_type(&self) -> FileType {
        self.format.file_type()
    }

    /// The settings that it was read with.
    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// Whether it is only a scope of a document.
    pub fn is_part(&self) -> bool {
        self.is_part
    }

    /// Whether its text says all of its tree.
    pub fn is_all_said(&self) -> bool {
        self.exact.is_none()
    }

    /// Whether its format does not already keep it to its schema.
    pub fn may_break_its_schema(&self) -> bool {
        self.exact.is_some() || self.reading.schema.is_some() || self.is_structured()
    }

    /// The text that was read, which the tree's spans point into.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The bytes that were read.
    pub fn bytes_as_read(&self) -> &[u8] {
        self.update().unwrap_or(self.source.text().as_bytes())
    }

    /// Whether it is Markdown whose front matter has not been edited since it was read.
    pub fn has_front_matter_as_read(&self) -> bool {
        let as_read = markdown::split_front_matter(files::without_bom(self.source.text())).0;
        self.file_type() == FileType::Markdown && as_read.as_deref() == self.tree().front_matter()
    }

    /// A text file as it is now. Any other document is shown as ProseMirror JSON.
    pub fn text(&self) -> Cow<'_, str> {
        self.format.spell(&self.tree)
    }

    /// What a planner or a person reads. It has line feeds and no byte-order mark in any checkout.
    pub fn markdown(&self) -> String {
        if !self.is_structured() {
            return markdown::with_line_feeds(files::without_bom(&self.text())).into_owned();
        }
        self.block_texts().iter().map(|text| format!("{text}\n")).collect::<Vec<_>>().join("\n")
    }

    /// The same for each child of the root. One that Markdown cannot say gives its plain text.
    pub fn block_texts(&self) -> Vec<String> {
        self.format.block_texts(self)
    }

    /// A reader for the Markdown that one batch of edits adds to it.
    pub fn additions(&self) -> Additions<'_> {
        Additions::new(self.file_type(), self.markdown_file().map(markdown::File::context))
    }

    pub(super) fn markdown_file(&self) -> Option<&markdown::File> {
        self.format_as()
    }

    /// Its format, if that is a `T`.
    pub(super) fn format_as<T: Format>(&self) -> Option<&T> {
        (&*self.format as &dyn Any).downcast_ref()
    }

    /// Whether its file holds the tree itself, and so can say any tree.
    pub(super) fn is_structured(&self) -> bool {
        matches!(self.file_type(), FileType::Json | FileType::Yjs)
    }

    /// For a Yjs file, its bytes.
    pub(super) fn update(&self) -> Option<&[u8]> {
        self.format_as::<Arc<Structured>>()?.update.as_deref()
    }

    /// The Markdown that spells a text block from `offset` on, if that has not been edited.
    pub fn spelling_from(&self, inline: &Inline, offset: usize) -> Option<Box<str>> {
        (self.file_type() == FileType::Markdown)
            .then(|| markdown::spelling_from(self.source.text(), inline, offset))?
    }
}
