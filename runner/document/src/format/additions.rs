//! Reads the Markdown that one batch of edits adds to a document.

use std::borrow::Cow;

use super::markdown::{self, Context, ParseError};
use super::{FileType, plain_text};
use crate::files::without_bom;
use crate::model::Block;

/// Why an edit's Markdown cannot be added to a document.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum AdditionError {
    /// It cannot be parsed.
    #[error(transparent)]
    Markdown(#[from] ParseError),
    /// It gives this link label a second address.
    #[error("`[{0}]` is defined already, with another address; use a new label or an inline link")]
    Redefined(String),
}

/// Each text may use the links and footnotes of the document, and those that the others define.
pub struct Additions<'a> {
    context: Cow<'a, Context>,
    file_type: FileType,
    /// The link definitions that the document lacks, as they were written.
    pub definitions: Vec<String>,
}

impl<'a> Additions<'a> {
    pub(super) fn new(file_type: FileType, context: Option<&'a Context>) -> Self {
        Self {
            context: context.map_or_else(Cow::default, Cow::Borrowed),
            file_type,
            definitions: Vec::new(),
        }
    }

    /// Takes note of a text's definitions, and tells whether it has any. All texts are declared
    /// before the first is read.
    pub fn declare(&mut self, text: &str) -> Result<bool, AdditionError> {
        if self.file_type == FileType::Text || !text.contains("]:") {
            return Ok(false);
        }
        let own = markdown::parse_fragment(without_bom(text), &self.context)?.context.definitions;
        let known = &mut self.context.to_mut().definitions;
        known.footnotes.extend(own.footnotes.iter().cloned());
        for link in own.links() {
            match known.link(&link.label) {
                Some(old) if (&old.href, &old.title) == (&link.href, &link.title) => {}
                Some(_) => return Err(AdditionError::Redefined(link.label.clone())),
                None => {
                    self.definitions.push(
                        markdown::with_line_feeds(&without_bom(text)[link.span.clone()])
                            .into_owned(),
                    );
                    known.add_link(link.clone());
                }
            }
        }
        Ok(!own.links().is_empty())
    }

    /// For a text file, it is lines and not Markdown.
    pub fn blocks(&self, text: &str) -> Result<Vec<Block>, AdditionError> {
        if self.file_type == FileType::Text {
            return Ok(markdown::lines(text)
                .map(|line| plain_text::paragraph(line, None))
                .collect());
        }
        Ok(markdown::parse_fragment(without_bom(text), &self.context)?.blocks)
    }

    /// The paragraph of a table cell, in which a pipe is text and nothing starts a block.
    pub fn cell(&self, text: &str) -> Result<Block, AdditionError> {
        let text = text.trim().replace("\\|", "|").replace('|', "\\|");
        let table = self.blocks(&format!(
            "| {} |\n|-|",
            markdown::lines(&text).collect::<Vec<_>>().join("<br>")
        ))?;
        let paragraph = table.first().and_then(|table| table.at(&[0, 0])?.children().first());
        Ok(paragraph.cloned().unwrap_or_else(|| plain_text::paragraph(&text, None)))
    }
}
