//! The formats that hold the tree itself: ProseMirror JSON and Yjs updates.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::interface::Format;
use super::{Document, FileType, ReadError, Reading, Unwritable, markdown};
use crate::files::without_bom;
use crate::input::Syntax;
use crate::model::{Change, JsonReader, MOST_DEPTH, Node, Source};

pub(super) struct Structured {
    /// As it was read. While the tree equals it, the file keeps its bytes.
    pub original: Node,
    /// For a Yjs file, its bytes.
    pub update: Option<Vec<u8>>,
    /// The JSON that spells `original`, if a merge made it and it is not the text that was read.
    pub merged_text: Option<String>,
}

impl Structured {
    pub(super) fn read(source: &Source, reading: &Reading) -> Result<(Node, Arc<Self>), ReadError> {
        let (text, schema) = (source.text(), reading.schema_for(FileType::Json));
        let mistake =
            |offset, message| ReadError::Json { line: source.locate(offset).0.line, message };
        // Spaces for a byte-order mark, so that places hold.
        let padded = " ".repeat(text.len() - without_bom(text).len()) + without_bom(text);
        let value = Syntax::Json
            .parse(&padded)
            .map_err(|error| mistake(error.span.start, error.to_string()))?;
        let root = JsonReader { schema, keeps_places: true }
            .block(&value)
            .map_err(|error| mistake(error.span.start, error.message))?;
        if root.kind != schema.top() || root.inline().is_some() {
            return Err(mistake(
                0,
                format!("it is not ProseMirror JSON whose root is a `{}` of blocks", schema.top()),
            ));
        }
        let tree = Node { span: None, ..root };
        Ok((tree.clone(), Self { original: tree, update: None, merged_text: None }.into()))
    }
}

impl Format for Arc<Structured> {
    fn file_type(&self) -> FileType {
        if self.update.is_some() { FileType::Yjs } else { FileType::Json }
    }

    fn spell(&self, tree: &Node) -> Cow<'_, str> {
        serde_json::to_string_pretty(tree).unwrap_or_default().into()
    }

    fn block_texts(&self, document: &Document) -> Vec<String> {
        let blocks = document.tree().children().iter();
        blocks.map(|block| markdown::draft(block).unwrap_or_else(|| block.plain_text())).collect()
    }

    fn part(&self, _: &Node, _: Range<usize>) -> Box<dyn Format> {
        self.boxed()
    }

    fn boxed(&self) -> Box<dyn Format> {
        Box::new(self.clone())
    }

    fn unchanged_bytes<'a>(&'a self, document: &'a Document) -> Option<&'a [u8]> {
        let bytes = self.merged_text.as_deref().map_or(document.bytes_as_read(), str::as_bytes);
        (self.original == document.tree).then_some(bytes)
    }

    fn detach(&mut self, document: &Document) {
        let merged_text = Some(document.source().text().to_owned());
        *self = Structured { original: self.original.clone(), update: None, merged_text }.into();
    }

    /// Refuses only a result that is too deep to be read again.
    fn apply(&mut self, _: &Node, change: &Change) -> Result<(), Unwritable> {
        fn depth(node: &Node) -> usize {
            1 + node.children().iter().map(|child| depth(child)).max().unwrap_or(0)
        }
        let too_deep = change
            .splices
            .iter()
            .find(|splice| splice.new.iter().any(|block| depth(block) >= MOST_DEPTH));
        too_deep.map_or(Ok(()), |splice| Err(Unwritable { block: splice.at }))
    }
}

/// A tree as JSON, indented as `model` is.
pub(super) fn json_like(tree: &Node, model: Option<&str>) -> Vec<u8> {
    let model = model.unwrap_or("{\n  }\n");
    let second_line = markdown::lines(model).nth(1);
    let mut bytes = Vec::new();
    // A tree has nothing that JSON cannot say, and memory takes any write.
    let _ = match second_line.map(|line| &line[..line.len() - line.trim_start().len()]) {
        Some(indent) => tree.serialize(&mut Serializer::with_formatter(
            &mut bytes,
            PrettyFormatter::with_indent(indent.as_bytes()),
        )),
        None => serde_json::to_writer(&mut bytes, tree),
    };
    let text = String::from_utf8_lossy(&bytes).replace('\n', markdown::newline_of(model));
    [&model[..model.len() - without_bom(model).len()], &text, &model[model.trim_end().len()..]]
        .concat()
        .into_bytes()
}
