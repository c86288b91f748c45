//! One participant's way to one remote document, whatever the server speaks.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::retry::persist;
use super::tools::Tools;
use super::{Mood, RemoteDocument, RemoteError};
use crate::edit::{Cause, Refusal, Scope};
use crate::format::Document;
use crate::host::{EditOutcome, Snapshot, TakenBack};
use crate::protocol::{Decision, Profile};

pub struct Link {
    document: Arc<RemoteDocument>,
    tools: Tools,
}

/// A mission, as a server knows it.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    /// Unique for good, and the same when its run is resumed.
    pub key: &'a str,
    pub scope: Option<&'a Scope>,
}

/// An edit as it is journalled, sent, and sent again.
#[derive(Clone)]
pub struct Request {
    pub step: usize,
    pub planned_on: u64,
    pub decision: Decision,
}

pub struct Fetched {
    /// The scope's, if one was given.
    pub revision: u64,
    /// The whole document, for [`Link::parse`].
    pub content: Vec<u8>,
}

impl Work<'_> {
    pub(super) fn request_id(&self, step: usize) -> String {
        format!("{}/{step}", self.key)
    }
}

impl Link {
    /// Connects to nothing yet. Without a profile it only reads.
    pub fn new(
        document: &Arc<RemoteDocument>,
        profile: Option<Arc<Profile>>,
    ) -> Result<Self, RemoteError> {
        let tools = Tools::new(&document.address, document.served.identity.clone(), profile)?;
        Ok(Self { document: document.clone(), tools })
    }

    /// Fails if the schema is no longer the one that the plan was held against.
    pub async fn fetch(&self, scope: Option<&Scope>) -> Result<Fetched, RemoteError> {
        persist(|| self.tools.fetch(&self.document.served, scope)).await
    }

    pub fn parse(&self, content: &[u8]) -> Result<Document, RemoteError> {
        Tools::parse(&self.document, content)
    }

    /// The part of a fetched document that a mission sees.
    pub fn view(&self, content: &[u8], scope: Option<&Scope>) -> Result<Document, RemoteError> {
        let document = self.parse(content)?;
        let Some(scope) = scope else { return Ok(document) };
        let body = scope.locate(document.tree());
        Ok(document.part(body.map_err(|miss| RemoteError::Scope(miss.to_string()))?))
    }

    pub async fn read(&self, scope: Option<&Scope>) -> Result<Snapshot, RemoteError> {
        let Fetched { revision, content } = self.fetch(scope).await?;
        Ok(Snapshot { revision, document: self.view(&content, scope)?.into() })
    }

    /// Sends a request until it is answered, or else asks for its receipt. With `is_resent`, an
    /// earlier process may have delivered it. After any error but
    /// [`RemoteError::UnknownReceipt`], the edit has not been made.
    pub async fn send(
        &self,
        work: Work<'_>,
        request: &Request,
        is_resent: bool,
    ) -> Result<EditOutcome, RemoteError> {
        let is_in_doubt = AtomicBool::new(is_resent);
        let attempt = || async {
            let sent = self.tools.send(work, request).await;
            if let Err(RemoteError::Unanswered(_) | RemoteError::Garbled(_)) = sent {
                is_in_doubt.store(true, Ordering::Relaxed);
            }
            sent
        };
        match persist(attempt).await {
            // No receipt proves nothing, since the request may yet arrive.
            Err(error) if is_in_doubt.load(Ordering::Relaxed) => {
                match self.tools.receipt(work, request).await {
                    Ok(Some(revision)) => Ok(EditOutcome::Confirmed { revision }),
                    _ => Err(RemoteError::UnknownReceipt(error.into())),
                }
            }
            Err(RemoteError::Forbidden(_)) => Ok(EditOutcome::NotAllowed),
            Err(RemoteError::BadRequest(message)) => Ok(refused_by_server(message)),
            settled => settled,
        }
    }

    /// What a mission has changed, without what others did meanwhile.
    pub async fn diff(&self, work: Work<'_>) -> Result<String, RemoteError> {
        persist(|| self.tools.diff(work)).await
    }

    /// Takes back a mission's edits and spares everyone else's. It is safe to repeat.
    pub async fn undo(&self, work: Work<'_>) -> Result<TakenBack, RemoteError> {
        persist(|| self.tools.undo(work)).await
    }

    /// Leaves the comment of a step, once however often it is called.
    pub async fn comment(
        &self,
        work: Work<'_>,
        step: usize,
        comment: &Decision,
    ) -> Result<(), RemoteError> {
        persist(|| self.tools.comment(work, step, comment)).await
    }

    pub async fn show(&self, mood: Mood, activity: &str) -> Result<(), RemoteError> {
        self.tools.show(mood, activity).await
    }
}

pub(super) fn refused_by_server(message: String) -> EditOutcome {
    EditOutcome::Invalid(Refusal { edit: None, cause: Cause::ByServer(message) })
}
