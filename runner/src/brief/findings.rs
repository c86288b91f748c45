use serde_json::Value;

use crate::format::Document;
use crate::model::{Inline, Place, Span};
use crate::protocol::{Excerpt, Finding};

/// Collects one requirement's findings, and gives each its place in the input file.
pub struct Findings<'a> {
    document: &'a Document,
    found: Vec<Finding>,
}

/// The finding that was just added.
pub struct Added<'a>(&'a mut Finding);

impl Added<'_> {
    pub fn compared(self, expected: impl Into<Value>, actual: impl Into<Value>) {
        (self.0.expected, self.0.actual) = (expected.into(), actual.into());
    }
}

impl<'a> Findings<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, found: Vec::new() }
    }

    pub fn into_vec(self) -> Vec<Finding> {
        self.found
    }

    /// A section's finding stands at its heading.
    pub fn at_place(&mut self, place: &Place<'_>, message: String) -> Added<'_> {
        self.at_block(place.heading.as_ref().map_or(&place.path, std::slice::from_ref), message)
    }

    pub fn at_block(&mut self, path: &[usize], message: String) -> Added<'_> {
        let span = self.document.tree().at(path).and_then(|node| node.span);
        self.add(path, span.map(Span::start), message)
    }

    pub fn at_text(
        &mut self,
        path: &[usize],
        inline: &Inline,
        offset: usize,
        message: String,
    ) -> Added<'_> {
        self.add(path, inline.map.locate(offset), message)
    }

    fn add(&mut self, path: &[usize], offset: Option<usize>, message: String) -> Added<'_> {
        let mut finding = Finding { message, path: path.to_vec(), ..Finding::default() };
        if let Some((position, line)) = offset.map(|offset| self.document.source().locate(offset)) {
            (finding.line, finding.column) = (Some(position.line), Some(position.column));
            finding.excerpt = Some(excerpt(line, position.column - 1));
        }
        Added(self.found.push_mut(finding))
    }
}

fn excerpt(line: &str, column: usize) -> Excerpt {
    const BEFORE: usize = 40;
    const FROM: usize = 60;
    let skipped = column.saturating_sub(BEFORE);
    let mut chars = line.chars().skip(skipped);
    let before = (skipped > 0)
        .then_some('…')
        .into_iter()
        .chain(chars.by_ref().take(column - skipped))
        .collect();
    let mut from: String = chars.by_ref().take(FROM).collect();
    from.extend(chars.next().map(|_| '…'));
    Excerpt { before, from }
}
