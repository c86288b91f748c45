//! The tools that edit and undo, and their receipts.

use docmuster_document::edit::{Edit, OpName};
use docmuster_document::format::Document;
use docmuster_document::input::Field;
use docmuster_document::model::Digest;
use docmuster_document::names::Named;
use docmuster_engine::host::{EditOutcome, HostError, PlannedEdits, TakenBack};
use docmuster_engine::protocol::StepResult;
use serde_json::{Value, json};

use super::CallError;
use super::arguments::{optional, read_arguments};
use super::catalog::signature;
use super::tools::Call;

/// What `edit_document` and `propose` both take.
pub(super) struct Batch {
    pub revision: u64,
    /// Edits that are malformed are an answer to learn from, like those that do not apply.
    pub edits: Result<Vec<Edit>, String>,
    pub request: Option<String>,
}

pub(super) fn new_key() -> String {
    format!("edit-{:012x}", fastrand::u64(..1 << 48))
}

/// The error says which edits are malformed, and how those ops are written. The tools' schema
/// lists the keys of all ops together, so a model may well give one op the keys of another.
fn parse_edits(edits: &Value) -> Result<Vec<Edit>, String> {
    let read = |edits: Value| {
        read_arguments(&json!({ "edits": edits }), |table| {
            table.need("edits")?.some(|edit| Edit::read(edit, None))
        })
    };
    let mistakes_of = |(index, edit): (usize, &Value)| {
        let mistakes = read(json!([edit])).err()?;
        let op = edit["op"].as_str().and_then(OpName::from_name);
        let usage = op.map(|op| format!(". Usage: {}", signature(op))).unwrap_or_default();
        Some(format!("edit {}: {mistakes}{usage}", index + 1))
    };
    read(edits.clone()).map_err(|error| {
        let listed = edits.as_array().into_iter().flatten();
        let mistakes: Vec<String> = listed.enumerate().filter_map(mistakes_of).collect();
        if mistakes.is_empty() { error.to_string() } else { mistakes.join("\n") }
    })
}

impl Call<'_> {
    pub(crate) fn receipt(
        &self,
        request: Option<&str>,
    ) -> Result<Option<(u64, String)>, CallError> {
        let receipt = request.map(|request| {
            self.server.served.journal.receipt(self.room.number, &self.actor.id, request)
        });
        Ok(receipt.transpose()?.flatten())
    }

    /// Also reads one more key.
    pub(crate) fn read_edits(
        &self,
        key: &'static str,
    ) -> Result<(Batch, Option<String>), CallError> {
        let (revision, request, more) = self.read(|table| {
            let (request, more) = (optional(table, "request_id"), optional(table, key));
            let (revision, _) =
                (table.need("revision").and_then(Field::count), table.need("edits"));
            Some((revision? as u64, request, more))
        })?;
        Ok((Batch { revision, edits: parse_edits(&self.arguments["edits"]), request }, more))
    }

    pub(crate) fn edit_document(&self) -> Result<Value, CallError> {
        let (Batch { revision, edits, request }, mission) = self.read_edits("mission")?;
        let digest =
            Digest::of_bytes(json!(edits.as_ref().ok()).to_string().as_bytes()).to_string();
        if let Some((revision, earlier)) = self.receipt(request.as_deref())? {
            let is_reused = || {
                "this `request_id` has been used for other edits; send these under a new one"
                    .to_owned()
            };
            return self.outcome(
                (earlier == digest)
                    .then_some(EditOutcome::Confirmed { revision })
                    .ok_or_else(is_reused),
            );
        }
        let key = mission.unwrap_or_else(new_key);
        self.outcome(match edits {
            Ok(edits) => Ok(self.edit(
                &key,
                (revision, None),
                &edits,
                request.as_deref().map(|id| (id, &*digest)),
            )?),
            Err(malformed) => Err(malformed),
        })
    }

    /// `planned_on` is as in [`PlannedEdits`].
    pub(crate) fn edit(
        &self,
        key: &str,
        (revision, planned_on): (u64, Option<&Document>),
        edits: &[Edit],
        request: Option<(&str, &str)>,
    ) -> Result<EditOutcome, CallError> {
        let planned = PlannedEdits { edits, scope: self.scope.as_ref(), revision, planned_on };
        Ok(self.room.host.edit_now(&self.actor, &planned, key, request)?)
    }

    /// The error is why the edits could not be read.
    pub(crate) fn outcome(&self, outcome: Result<EditOutcome, String>) -> Result<Value, CallError> {
        let (result, message) = match outcome {
            Ok(EditOutcome::Confirmed { revision }) => {
                return Ok(json!({ "result": StepResult::Confirmed, "revision": revision }));
            }
            Ok(EditOutcome::Stale) => (
                StepResult::Stale,
                "the document changed after it was read; read it again".to_owned(),
            ),
            Ok(EditOutcome::Invalid(refusal)) => (StepResult::Invalid, refusal.to_string()),
            Err(malformed) => (StepResult::Invalid, malformed),
            Ok(EditOutcome::NotAllowed) if self.room.path.is_none() => {
                (StepResult::Refused, "the document is a read-only copy".to_owned())
            }
            Ok(EditOutcome::NotAllowed) => {
                (StepResult::Refused, "a reviewer cannot edit".to_owned())
            }
        };
        let now =
            self.room.host.read(self.scope.as_ref()).or_else(|_| self.room.host.read(None))?;
        Ok(json!({ "result": result, "revision": now.revision, "message": message }))
    }

    pub(crate) async fn undo(&self) -> Result<Value, CallError> {
        let (key, is_dry) =
            self.read(|table| Some((optional(table, "mission"), table.flag("dry_run", false))))?;
        let may_edit = self.actor.role.may_edit();
        let (result, diff, message) = match self.undo_key(key.as_deref(), !is_dry && may_edit).await
        {
            Ok(TakenBack::Already) => ("already_undone", String::new(), None),
            Ok(TakenBack::NothingLeft) => ("nothing_left", String::new(), None),
            Ok(TakenBack::Now(diff)) if !is_dry && !may_edit => {
                ("refused", diff, Some("a reviewer cannot edit".to_owned()))
            }
            Ok(TakenBack::Now(diff)) => ("undone", diff, None),
            Err(error @ HostError::Entangled(_)) => {
                ("refused", String::new(), Some(error.to_string()))
            }
            Err(error) => return Err(error.into()),
        };
        let revision = self.room.host.read(None)?.revision;
        Ok(json!({ "result": result, "revision": revision, "diff": diff, "message": message }))
    }

    /// The diff of the edits that [`Self::undo_key`] found to take back, if there were any.
    pub(crate) async fn take_back(
        &self,
        key: Option<&str>,
        applies: bool,
    ) -> Result<Option<String>, HostError> {
        Ok(match self.undo_key(key, applies).await? {
            TakenBack::Now(diff) => Some(diff),
            TakenBack::Already | TakenBack::NothingLeft => None,
        })
    }

    /// As [`Host::undo_now`](docmuster_engine::host::Host::undo_now), for the participant's edits
    /// under a key, or without one for its latest.
    async fn undo_key(&self, key: Option<&str>, applies: bool) -> Result<TakenBack, HostError> {
        let Self { room, actor, scope, .. } = self;
        match self.server.served.journal.find_record(room.number, &actor.id, key)? {
            Some(record) => room.host.undo_now(&actor.id, record, scope.as_ref(), applies).await,
            None => Ok(TakenBack::NothingLeft),
        }
    }
}
