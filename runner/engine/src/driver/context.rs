//! The other documents that a planner is shown.

use docmuster_document::format::Document;

use super::Abort;
use crate::manifest::{ContextSource, DocumentPlan};
use crate::protocol::ContextView;

/// With no `changes` yet.
pub fn context_view(
    planned: &DocumentPlan,
    source: &ContextSource,
    read: Result<&Document, String>,
) -> Result<ContextView, Abort> {
    let unusable = |cause: String| Abort::Context { name: planned.name.clone(), cause };
    let document = read.map_err(unusable)?;
    let markdown = match &source.section {
        Some((_, scope)) => document
            .part(scope.locate(document.tree()).map_err(|miss| unusable(miss.to_string()))?)
            .markdown(),
        None => document.markdown(),
    };
    let section = source.section.as_ref().map(|(name, _)| name.clone());
    Ok(ContextView { id: planned.id.clone(), section, markdown, changes: None })
}
