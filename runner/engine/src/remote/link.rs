//! One participant's way to one remote document, whatever the server speaks.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use docmuster_document::edit::{Cause, Refusal, Scope};
use docmuster_document::format::Document;

use super::tools::Tools;
use super::yjs::{self, Yjs};
use super::{Protocol, RemoteDocument, RemoteError, persist};
use crate::host::{EditOutcome, Snapshot, TakenBack};
use crate::protocol::{Decision, Profile, WorkState};

pub struct Link {
    document: Arc<RemoteDocument>,
    pub(super) server: Server,
}

pub(super) enum Server {
    Own(Tools),
    Yjs(Box<Yjs>),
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
    /// For a server that takes Yjs updates: the update, and what it was made on.
    pub prepared: Vec<u8>,
}

pub enum Prepared {
    Ready(Request),
    /// There is nothing to send.
    Settled(EditOutcome),
}

pub struct Fetched {
    /// The scope's, if one was given.
    pub revision: u64,
    /// The whole document, for [`Link::view`].
    pub content: Vec<u8>,
}

impl Work<'_> {
    pub(super) fn request_id(&self, step: impl std::fmt::Display) -> String {
        format!("{}/{step}", self.key)
    }
}

impl Link {
    /// Connects to nothing yet. Without a profile it only reads.
    pub fn new(
        document: &Arc<RemoteDocument>,
        profile: Option<Arc<Profile>>,
    ) -> Result<Self, RemoteError> {
        let RemoteDocument { address, served, .. } = &**document;
        let server = match served.protocol {
            Protocol::Docmuster => {
                Server::Own(Tools::new(address, served.identity.clone(), profile)?)
            }
            Protocol::Hocuspocus | Protocol::YWebsocket => {
                Server::Yjs(Yjs::new(document.clone()).into())
            }
        };
        Ok(Self { document: document.clone(), server })
    }

    /// Fails if the schema is no longer the one that the plan was held against.
    pub async fn fetch(&self, scope: Option<&Scope>) -> Result<Fetched, RemoteError> {
        match &self.server {
            Server::Own(tools) => persist(|| tools.fetch(&self.document.served, scope)).await,
            Server::Yjs(yjs) => persist(|| yjs.fetch(scope)).await,
        }
    }

    /// The part of a fetched document that a mission sees.
    pub fn view(&self, content: &[u8], scope: Option<&Scope>) -> Result<Document, RemoteError> {
        let document = match self.server {
            Server::Own(_) => Tools::parse(&self.document, content),
            Server::Yjs(_) => yjs::parse(&self.document, content),
        };
        within(document?, scope)
    }

    pub async fn read(&self, scope: Option<&Scope>) -> Result<Snapshot, RemoteError> {
        let Fetched { revision, content } = self.fetch(scope).await?;
        Ok(Snapshot { revision, document: self.view(&content, scope)?.into() })
    }

    /// Changes nothing on the server.
    pub async fn prepare(&self, work: Work<'_>, request: Request) -> Result<Prepared, RemoteError> {
        match &self.server {
            Server::Own(_) => Ok(Prepared::Ready(request)),
            Server::Yjs(yjs) => persist(|| yjs.prepare(work.scope, &request)).await,
        }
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
            let sent = match &self.server {
                Server::Own(tools) => tools.send(work, request).await,
                Server::Yjs(yjs) => yjs.send(work, request).await,
            };
            if let Err(RemoteError::Unanswered(_) | RemoteError::Garbled(_)) = sent {
                is_in_doubt.store(true, Ordering::Relaxed);
            }
            sent
        };
        match persist(attempt).await {
            // No receipt proves nothing, since the request may yet arrive.
            Err(error) if is_in_doubt.load(Ordering::Relaxed) => {
                match self.receipt(work, request).await {
                    Ok(Some(revision)) => Ok(EditOutcome::Confirmed { revision }),
                    _ => Err(RemoteError::UnknownReceipt(error.into())),
                }
            }
            Err(RemoteError::Forbidden(_)) => Ok(EditOutcome::NotAllowed),
            Err(RemoteError::BadRequest(message)) => Ok(refused_by_server(message)),
            settled => settled,
        }
    }

    async fn receipt(&self, work: Work<'_>, request: &Request) -> Result<Option<u64>, RemoteError> {
        match &self.server {
            Server::Own(tools) => tools.receipt(work, request).await,
            Server::Yjs(yjs) => yjs.receipt(work, request).await,
        }
    }

    /// What a mission has changed with the requests `sent`, without what others did meanwhile.
    pub async fn diff(&self, work: Work<'_>, sent: &[Request]) -> Result<String, RemoteError> {
        match &self.server {
            Server::Own(tools) => persist(|| tools.diff(work)).await,
            Server::Yjs(yjs) => persist(|| yjs.diff(work, sent)).await,
        }
    }

    /// Takes back a mission's edits and spares everyone else's. It is safe to repeat. Only our own
    /// server can do without the requests that were `sent`.
    pub async fn undo(
        &self,
        work: Work<'_>,
        sent: Option<&[Request]>,
    ) -> Result<TakenBack, RemoteError> {
        match (&self.server, sent) {
            (Server::Own(tools), _) => persist(|| tools.undo(work)).await,
            (Server::Yjs(yjs), Some(sent)) => persist(|| yjs.undo(work, sent)).await,
            (Server::Yjs(_), None) => Err(RemoteError::NoHistory),
        }
    }

    /// Leaves the comment of a step, once however often it is called, if the server keeps any.
    pub async fn comment(
        &self,
        work: Work<'_>,
        step: usize,
        comment: &Decision,
    ) -> Result<(), RemoteError> {
        let Server::Own(tools) = &self.server else { return Ok(()) };
        persist(|| tools.comment(work, step, comment)).await
    }

    pub async fn show(&self, mood: WorkState, activity: &str) -> Result<(), RemoteError> {
        let Server::Own(tools) = &self.server else { return Ok(()) };
        tools.show(mood, activity).await
    }
}

pub(super) fn within(document: Document, scope: Option<&Scope>) -> Result<Document, RemoteError> {
    let Some(scope) = scope else { return Ok(document) };
    let body = scope.locate(document.tree());
    Ok(document.part(body.map_err(|miss| RemoteError::Scope(miss.to_string()))?))
}

pub(super) fn refused_by_server(message: String) -> EditOutcome {
    EditOutcome::Invalid(Refusal { edit: None, cause: Cause::ByServer(message) })
}
