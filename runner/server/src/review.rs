//! The tools for comments and proposals.

use docmuster_document::input::Field;
use docmuster_engine::host::{EditOutcome, HostError, Review, ReviewError};
use docmuster_engine::protocol::StepResult;
use serde_json::{Value, json};

use super::arguments::{needed, optional, read_place};
use super::editing::{Batch, new_key};
use super::tools::Call;
use super::{CallError, Rank};

impl From<ReviewError> for CallError {
    fn from(error: ReviewError) -> Self {
        match error {
            ReviewError::Host(error @ HostError::Entangled(_)) => Self::Outdated(error.to_string()),
            ReviewError::Host(error) => error.into(),
            ReviewError::Outdated(_) | ReviewError::Answered => Self::Outdated(error.to_string()),
            ReviewError::UnknownProposal(_)
            | ReviewError::UnknownThread(_)
            | ReviewError::Undecided(_)
            | ReviewError::NotSaid(_) => Self::NotFound(error.to_string()),
        }
    }
}

/// What people say stays in the document for good, and every editor loads it.
const MOST_SAID: usize = 64 << 10;

impl Call<'_> {
    /// Refuses a message that is too long, and a copy, which would not keep it.
    fn writable_review(&self) -> Result<Review<'_>, CallError> {
        if self.arguments["message"].as_str().is_some_and(|message| message.len() > MOST_SAID) {
            return Err(CallError::BadRequest(format!(
                "the message has more than {} KiB",
                MOST_SAID >> 10
            )));
        }
        let is_copy = || {
            CallError::Forbidden(
                "the document is a read-only copy; give it `in_place = true`".to_owned(),
            )
        };
        self.room.path.as_ref().map(|_| self.room.host.review()).ok_or_else(is_copy)
    }

    pub(crate) fn comment(&self) -> Result<Value, CallError> {
        let (request, message, place) = self.read(|table| {
            let (request, message, place) =
                (optional(table, "request_id"), needed(table, "message"), read_place(table));
            Some((request, message?, place?))
        })?;
        let (key, scope, find) = (request.as_deref(), self.scope.as_ref(), place.find.as_ref());
        Ok(
            match self.writable_review()?.comment(
                &self.actor.id,
                self.origin,
                key,
                scope,
                &place.target,
                find,
                &message,
            )? {
                Ok(thread) => json!({ "result": StepResult::Reported, "id": thread }),
                Err(cause) => {
                    json!({ "result": StepResult::Invalid, "message": cause.to_string() })
                }
            },
        )
    }

    pub(crate) fn reply(&self) -> Result<Value, CallError> {
        let (thread, message) =
            self.read(|table| needed(table, "thread").zip(needed(table, "message")))?;
        self.writable_review()?.reply(&self.actor.id, self.origin, &thread, &message)?;
        Ok(json!({}))
    }

    pub(crate) fn resolve(&self) -> Result<Value, CallError> {
        let (thread, is_resolved) =
            self.read(|table| needed(table, "thread").zip(Some(table.flag("resolved", true))))?;
        self.writable_review()?.resolve(&self.actor.id, self.origin, &thread, is_resolved)?;
        Ok(json!({}))
    }

    pub(crate) fn retract(&self) -> Result<Value, CallError> {
        let (thread, message) =
            self.read(|table| needed(table, "thread").zip(needed(table, "message")))?;
        self.writable_review()?.retract(&self.actor.id, self.origin, &thread, &message)?;
        Ok(json!({}))
    }

    pub(crate) fn list_proposals(&self) -> Result<Value, CallError> {
        Ok(match self.read(|table| Some(table.flag("nodes", false)))? {
            true => json!({ "proposals": self.room.host.review().shown_proposals()? }),
            false => json!({ "proposals": self.room.host.review().proposals()? }),
        })
    }

    pub(crate) fn propose(&self) -> Result<Value, CallError> {
        let (Batch { revision, edits, request }, message) = self.read_edits("message")?;
        let key = request.unwrap_or_else(new_key);
        let (outcome, proposals) = match (edits, self.writable_review()) {
            (Err(malformed), _) => return self.outcome(Err(malformed)),
            (_, Err(CallError::Forbidden(_))) => (EditOutcome::NotAllowed, Vec::new()),
            (_, Err(error)) => return Err(error),
            (Ok(edits), Ok(review)) => review.propose_edits(
                &self.actor,
                &key,
                self.scope.as_ref(),
                revision,
                &edits,
                message.as_deref(),
            )?,
        };
        let mut answer = self.outcome(Ok(outcome))?;
        answer["proposals"] = proposals.into();
        Ok(answer)
    }

    fn deciding_review(&self) -> Result<Review<'_>, CallError> {
        self.caller.needs(Rank::Writer)?;
        if !self.actor.role.may_edit() {
            return Err(CallError::Forbidden("a reviewer cannot accept or reject".to_owned()));
        }
        self.writable_review()
    }

    pub(crate) async fn reconsider(&self) -> Result<Value, CallError> {
        let review = self.deciding_review()?;
        let id = self.read(|table| needed(table, "proposal"))?;
        Ok(json!({ "proposals": review.reconsider(&self.actor.id, &id).await? }))
    }

    pub(crate) fn decide(&self) -> Result<Value, CallError> {
        let review = self.deciding_review()?;
        let (id, accepts) = self.read(|table| {
            needed(table, "proposal").zip(table.need("accept").and_then(Field::flag))
        })?;
        if accepts {
            review.accept(&self.actor.id, &id)?;
        } else {
            review.reject(&self.actor.id, &id)?;
        }
        Ok(json!({ "revision": self.room.host.read(None)?.revision }))
    }
}
