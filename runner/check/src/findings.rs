//! The document under verification, and the findings of one requirement on it.

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::sync::Arc;

use docmuster_document::files;
use docmuster_document::format::Document;
use docmuster_document::model::{Inline, Miss, Place, Source, Span};
use serde_json::Value;

use super::Surroundings;
use super::bounds::Missed;
use super::metadata::{self, Malformed, Metadata};
use crate::{Excerpt, Finding, SourceRange, Spot, UncheckedLinks};

pub(crate) struct Subject<'a> {
    pub document: &'a Document,
    pub surroundings: Surroundings<'a>,
    sidecar: Option<&'a str>,
    metadata: OnceCell<Arc<Result<Metadata, Malformed>>>,
    pub unchecked_links: Cell<UncheckedLinks>,
}

impl<'a> Subject<'a> {
    pub(crate) fn new(
        document: &'a Document,
        surroundings: Surroundings<'a>,
        sidecar: Option<&'a str>,
    ) -> Self {
        Self {
            document,
            surroundings,
            sidecar,
            metadata: OnceCell::new(),
            unchecked_links: Cell::default(),
        }
    }

    pub(crate) fn metadata(&self) -> Result<&Metadata, &Malformed> {
        let (library, front_matter) =
            (self.surroundings.library, self.document.tree().front_matter());
        let read = || match (self.sidecar, self.surroundings.file) {
            (Some(_), Some(file)) => library.metadata(file),
            (Some(_), None) => {
                Arc::new(Err(Malformed::new("an inline text has no sidecar".to_owned())))
            }
            (None, file) => library.own_front_matter(file, front_matter),
        };
        self.metadata.get_or_init(read).as_ref().as_ref()
    }
}

/// Collects findings, and gives each its place in the input file. A place is a range of bytes, which
/// is empty if its end is not known.
pub(crate) struct Findings<'a> {
    pub subject: &'a Subject<'a>,
    found: Vec<Finding>,
}

/// The finding that was just added.
pub(crate) struct Added<'a>(&'a mut Finding);

impl Added<'_> {
    pub(crate) fn compared(self, expected: impl Into<Value>, actual: impl Into<Value>) {
        (self.0.expected, self.0.actual) = (expected.into(), actual.into());
    }

    /// Ends the message with words that may change while the finding stays the same.
    pub(crate) fn detail(self, detail: &str) -> Self {
        self.0.message.push_str(detail);
        self
    }

    /// For a message that names a place or a number, what a baseline knows the finding by.
    pub(crate) fn known_as(self, identity: String) -> Self {
        self.0.identity = identity;
        self
    }

    /// How many identical findings a baseline takes it for.
    pub(crate) fn weighing(self, weight: usize) -> Self {
        self.0.weight = weight;
        self
    }

    /// A baseline takes each step past the bound as one finding, so a count may only get better.
    pub(crate) fn missed(self, what: &str, missed: &Missed) {
        self.0.weight = missed.count.abs_diff(missed.bound);
        self.known_as(format!(
            "too {} {what}",
            if missed.count > missed.bound { "many" } else { "few" }
        ))
        .compared(missed.bound, missed.count);
    }
}

impl<'a> Findings<'a> {
    pub(crate) fn new(subject: &'a Subject<'a>) -> Self {
        Self { subject, found: Vec::new() }
    }

    /// In the order of the file.
    pub(crate) fn into_vec(mut self) -> Vec<Finding> {
        self.found.sort_by(|a, b| (&a.path, a.start()).cmp(&(&b.path, b.start())));
        self.found
    }

    /// The metadata, or else a finding that says why it cannot be read.
    pub(crate) fn metadata(&mut self) -> Option<&'a Metadata> {
        let Malformed { message, place } = match self.subject.metadata() {
            Ok(metadata) => return Some(metadata),
            Err(malformed) => malformed,
        };
        let place = place.as_ref().map(|(source, offset)| (source, *offset..*offset));
        self.in_metadata(place, message.clone());
        None
    }

    /// A finding in the metadata's source.
    pub(crate) fn at_metadata(
        &mut self,
        metadata: &Metadata,
        bytes: Range<usize>,
        message: String,
    ) -> Added<'_> {
        self.in_metadata(Some((&metadata.source, bytes)), message)
    }

    fn in_metadata(
        &mut self,
        place: Option<(&Source, Range<usize>)>,
        message: String,
    ) -> Added<'_> {
        let Subject { document, surroundings, sidecar, .. } = self.subject;
        let file = sidecar
            .filter(|_| place.is_some())
            .map(|sidecar| metadata::sidecar_path(surroundings.name.as_ref(), sidecar));
        let is_late = || {
            sidecar.is_none()
                && document.tree().front_matter().is_none()
                && document.source().text().trim_start().starts_with("---")
        };
        let hint = if is_late() {
            "; front matter has to be closed, and after a blank line has to hold keys"
        } else {
            ""
        };
        let place = match place {
            Some((source, _)) if source.text().is_empty() && sidecar.is_none() => {
                Some((document.source(), 0..0))
            }
            _ => place.filter(|_| sidecar.is_some() || document.has_front_matter_as_read()),
        };
        let added = self.add(&[], place, message).detail(hint);
        added.0.spot = if file.is_none() { Spot::Metadata } else { Spot::Block };
        added.0.file = file.as_deref().map(files::portable_name);
        added
    }

    /// A target that was not found within a place.
    pub(crate) fn miss(&mut self, miss: &Miss, within: &Place<'_>) {
        let added = match miss.culprit() {
            Some(path) => self.at_block(&path, miss.to_string()),
            None => self.at_place(within, miss.to_string()),
        };
        let what = if miss.is_absence() { "missing from" } else { "ambiguous in" };
        added.known_as(format!("the target is {what} {}", within.name()));
    }

    /// A section's finding stands at its heading.
    pub(crate) fn at_place(&mut self, place: &Place<'_>, message: String) -> Added<'_> {
        self.at_block(place.heading.as_ref().map_or(&place.path, std::slice::from_ref), message)
    }

    pub(crate) fn at_block(&mut self, path: &[usize], message: String) -> Added<'_> {
        let span = self.subject.document.tree().at(path).and_then(|node| node.span);
        self.at_bytes(path, span.map(Span::range), message)
    }

    pub(crate) fn at_text(
        &mut self,
        path: &[usize],
        inline: &Inline,
        range: Range<usize>,
        message: String,
    ) -> Added<'_> {
        let added = self.at_bytes(path, inline.map.locate_range(range.clone()), message);
        added.0.spot = Spot::Text(range.start);
        added
    }

    pub(crate) fn at_bytes(
        &mut self,
        path: &[usize],
        bytes: Option<Range<usize>>,
        message: String,
    ) -> Added<'_> {
        self.add(path, bytes.map(|bytes| (self.subject.document.source(), bytes)), message)
    }

    fn add(
        &mut self,
        path: &[usize],
        place: Option<(&Source, Range<usize>)>,
        message: String,
    ) -> Added<'_> {
        let mut finding = Finding {
            identity: message.clone(),
            weight: 1,
            message,
            path: path.to_vec(),
            ..Finding::default()
        };
        if let Some((source, bytes)) = place {
            let (start, before, from) = source.locate(bytes.start);
            // A block's span may take in the line ends after it.
            let spelt = source.text().get(bytes.clone()).unwrap_or_default();
            let length = spelt.trim_end_matches(['\n', '\r']).len();
            let end = (length > 0).then(|| source.position(bytes.start + length));
            finding.range = Some(SourceRange { start, end });
            finding.excerpt = Some(Excerpt::new(before, from));
        }
        Added(self.found.push_mut(finding))
    }
}
