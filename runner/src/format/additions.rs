//! Reads the Markdown that one batch of edits adds to a document.

use std::borrow::Cow;

use super::markdown::{self, Context, ParseError};
use crate::files::without_bom;
use crate::model::Block;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum AdditionError {
    #[error(transparent)]
    Markdown(#[from] ParseError),
    #[error("`[{0}]` is defined already, with another address; use a new label or an inline link")]
    Redefined(String),
}

/// Each text may use the links and footnotes of the document, and those that the others define.
pub struct Additions<'a> {
    context: Cow<'a, Context>,
    /// The link definitions that the document lacks, as they were written.
    pub definitions: Vec<String>,
}

impl<'a> Additions<'a> {
    pub(super) fn new(context: &'a Context) -> Self {
        Self { context: Cow::Borrowed(context), definitions: Vec::new() }
    }

    /// Takes note of a text's definitions, and tells whether it has any. All texts are declared
    /// before the first is read.
    pub fn declare(&mut self, text: &str) -> Result<bool, AdditionError> {
        if !text.contains("]:") {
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

    pub fn blocks(&self, text: &str) -> Result<Vec<Block>, AdditionError> {
        Ok(markdown::parse_fragment(without_bom(text), &self.context)?.blocks)
    }
}
