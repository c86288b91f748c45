//! The tools that read and verify.

mod piece;
mod text;

use std::sync::Arc;

use docmuster_check::{Brief, Finding, Spot, Verdict, Verification, VerificationStatus};
use docmuster_document::format::{Document, FileType, unified_diff};
use docmuster_document::model::Node;
use docmuster_engine::manifest::Plan;
use docmuster_engine::protocol::StepResult;
use serde_json::{Value, json};

use self::piece::{Source, Wanted};
use super::CallError;
use super::access::has_room_for;
use super::arguments::optional;
use super::tools::Call;

#[derive(serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct SchemaView<'a> {
    /// A ProseMirror schema spec.
    #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
    schema: &'a Value,
    custom: bool,
    #[serde(rename = "type")]
    file_type: FileType,
    /// The XML fragment of the Y.Doc.
    fragment: &'a str,
    identity: &'a str,
    read_only: bool,
    /// It takes no comments, proposals or tasks either.
    is_copy: bool,
}

#[derive(serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct Checked<'a> {
    result: StepResult,
    revision: u64,
    objective: Option<&'a str>,
    verification: Verification,
    /// For each finding of each requirement.
    spots: Vec<Vec<FindingSpot>>,
}

#[derive(serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "in", rename_all = "snake_case")]
pub(crate) enum FindingSpot {
    Block,
    /// From this character of the block's text.
    Text {
        start: usize,
    },
    Metadata,
}

fn spot_of(finding: &Finding, tree: &Node) -> FindingSpot {
    let before = |byte| tree.at(&finding.path)?.inline()?.text().get(..byte);
    match finding.spot {
        Spot::Text(byte) if let Some(text) = before(byte) => {
            FindingSpot::Text { start: text.chars().count() }
        }
        Spot::Metadata => FindingSpot::Metadata,
        _ => FindingSpot::Block,
    }
}

/// For a program that sets no limit: the text as a whole, and again block by block.
fn whole_answer(document: &Document, revision: u64, with_nodes: bool) -> Value {
    let mut blocks = Vec::new();
    let texts_and_nodes = document.block_texts().into_iter().zip(document.tree().children());
    for (index, (markdown, node)) in texts_and_nodes.enumerate() {
        let mut block = json!({ "path": [index], "type": node.kind, "markdown": markdown });
        if with_nodes {
            block["node"] = json!(node);
        }
        blocks.push(block);
    }
    json!({ "revision": revision, "markdown": document.markdown(), "blocks": blocks })
}

pub(super) fn brief_named<'a>(plan: &'a Plan, id: &str) -> Result<&'a Arc<Brief>, CallError> {
    let known = || plan.briefs.iter();
    let unknown = || {
        let advice = docmuster_document::names::suggest(id, known().map(|(id, _)| &**id));
        CallError::NotFound(format!("there is no brief `{id}`; {advice}"))
    };
    known().find(|(own, _)| own == id).map(|(_, brief)| brief).ok_or_else(unknown)
}

impl Call<'_> {
    pub(crate) fn schema(&self) -> Result<Value, CallError> {
        let document = self.room.host.read(None)?.document;
        Ok(json!(SchemaView {
            schema: document.schema().spec(),
            custom: document.reading().schema.is_some(),
            file_type: document.file_type(),
            fragment: document.reading().fragment(),
            identity: &self.room.identity,
            read_only: self.room.path.is_none() || !self.actor.role.may_edit(),
            is_copy: self.room.path.is_none(),
        }))
    }

    /// Notes what the participant has now seen, and gives what it saw before.
    fn see(&self, document: &Document) -> Option<String> {
        let (markdown, seen) = (document.markdown(), &mut self.room.company().seen);
        has_room_for(&self.actor.id, seen.keys())
            .then(|| seen.insert(self.actor.id.clone(), markdown))?
    }

    pub(crate) fn read_document(&self) -> Result<Value, CallError> {
        let (wants_source, with_nodes, wanted) = self.read(|table| {
            Some((table.flag("source", false), table.flag("nodes", false), Wanted::read(table)))
        })?;
        if wants_source && !wanted.is_everything() {
            return Err(CallError::BadRequest(
                "`source` is the whole file; leave it out to read a part".to_owned(),
            ));
        }
        let (read, whole) = self.room.host.read_with_whole(self.scope.as_ref())?;
        if wants_source {
            // A tree that the file cannot say has other paths than the file's text would give.
            let is_text = matches!(whole.file_type(), FileType::Markdown | FileType::Text)
                && whole.is_all_said();
            let (source_type, source) = if is_text {
                (whole.file_type(), whole.text().into_owned())
            } else {
                (FileType::Json, json!(whole.tree()).to_string())
            };
            return Ok(
                json!({ "revision": read.revision, "source": source, "source_type": source_type }),
            );
        }
        // After a look at one part, the changes to the others are still news.
        if self.scope.is_none() && wanted.is_everything() {
            self.see(&whole);
        }
        if self.max_bytes.is_none() && wanted.is_everything() {
            return Ok(whole_answer(&read.document, read.revision, with_nodes));
        }
        let max_bytes = self.max_bytes.unwrap_or(usize::MAX);
        Source { document: &read.document, revision: read.revision, with_nodes, max_bytes }
            .answer(&wanted)
    }

    pub(crate) fn read_changes(&self) -> Result<Value, CallError> {
        let read = self.room.host.read(None)?;
        let changes =
            self.see(&read.document).map(|seen| unified_diff(&seen, &read.document.markdown()));
        Ok(json!({ "revision": read.revision, "changes": changes }))
    }

    pub(crate) fn verify(&self) -> Result<Value, CallError> {
        let (server, named, none) =
            (self.server, self.read(|table| Some(optional(table, "brief")))?, Brief::default());
        let brief: &Brief = match (named, &server.plan.briefs[..]) {
            (Some(id), _) => brief_named(&server.plan, &id)?,
            (None, []) => &none,
            (None, [(_, only)]) => only,
            (None, several) => {
                return Err(CallError::BadRequest(format!(
                    "name a `brief`: one of {}",
                    docmuster_document::names::list(several.iter().map(|(id, _)| id))
                )));
            }
        };
        let read = self.room.host.read(self.scope.as_ref())?;
        let verification: Verification =
            server.with_surroundings(&self.room, brief, None, |surroundings| {
                brief.verify_merged(&read.document, surroundings)
            });
        let result = match verification.status {
            VerificationStatus::Skipped => StepResult::Reported,
            status if status.passes() => StepResult::Verified,
            _ => StepResult::Unverified,
        };
        let spots_of = |verdict: &Verdict| {
            verdict.findings.iter().map(|it| spot_of(it, read.document.tree())).collect()
        };
        let (spots, objective) =
            (verification.requirements.iter().map(spots_of).collect(), brief.objective.as_deref());
        Ok(json!(Checked { result, revision: read.revision, objective, verification, spots }))
    }
}
