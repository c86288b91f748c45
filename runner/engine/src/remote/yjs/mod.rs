//! Hocuspocus and y-websocket servers, which hold a Y.Doc and know nothing of edits. Each method
//! makes one attempt.

mod draft;
mod extension;
mod socket;

use std::sync::Arc;

use docmuster_document::edit::Scope;
use docmuster_document::format::FileType;
use docmuster_document::model::Change;
use draft::Draft;
pub(super) use draft::parse;
use socket::Socket;
use tokio::sync::Mutex;

use super::{
    Address, Fetched, MOST_RACES, Prepared, Protocol, RemoteDocument, RemoteError, Request, Served,
    Work,
};
use crate::host::{EditOutcome, TakenBack};
use crate::wire::Message;

pub(super) struct Yjs {
    document: Arc<RemoteDocument>,
    /// Kept between calls, since a server unloads a document that nobody has open.
    socket: Mutex<Option<Socket>>,
}

/// A whole Y.Doc, as the server had it.
pub(super) struct State {
    yjs: Vec<u8>,
    /// What our extension tells that state by.
    guard: Option<String>,
}

pub(super) enum Delivery {
    Applied,
    Stale,
    Refused,
}

pub(super) async fn discover(
    address: &Address,
    named: Option<Protocol>,
) -> Result<Served, RemoteError> {
    let protocol = match named {
        Some(protocol) => protocol,
        None => socket::probe(address).await?,
    };
    let mut socket = Socket::connect(address, protocol).await?;
    let schema = match protocol {
        Protocol::Hocuspocus => extension::describe(&mut socket).await?,
        _ => None,
    };
    Ok(Served { protocol, schema, file_type: FileType::Yjs, identity: None })
}

impl Yjs {
    pub(super) fn new(document: Arc<RemoteDocument>) -> Self {
        Self { document, socket: Mutex::default() }
    }

    /// The caller hands it back only after a whole exchange, so no late answer is ever misread.
    async fn take_socket(&self) -> Result<Socket, RemoteError> {
        let kept = self.socket.lock().await.take();
        match kept {
            Some(socket) => Ok(socket),
            None => Socket::connect(&self.document.address, self.document.served.protocol).await,
        }
    }

    async fn state(&self) -> Result<State, RemoteError> {
        let mut socket = self.take_socket().await?;
        let state = match &self.document.served.schema {
            Some(schema) => extension::read(&mut socket, schema).await?,
            None => State { yjs: socket.state().await?, guard: None },
        };
        *self.socket.lock().await = Some(socket);
        Ok(state)
    }

    async fn deliver(&self, id: &str, draft: &Draft) -> Result<Delivery, RemoteError> {
        let mut socket = self.take_socket().await?;
        let delivery = match &draft.base.guard {
            Some(guard) => extension::edit(&mut socket, id, guard, &draft.update).await?,
            None => {
                socket.send(Message::Update(&draft.update)).await?;
                // An acknowledgement does not mean that it was applied, and y-websocket has none.
                let has_arrived = draft.is_in(&self.document, &socket.state().await?)?;
                if has_arrived { Delivery::Applied } else { Delivery::Refused }
            }
        };
        *self.socket.lock().await = Some(socket);
        Ok(delivery)
    }

    pub(super) async fn fetch(&self, scope: Option<&Scope>) -> Result<Fetched, RemoteError> {
        let content = self.state().await?.yjs;
        Ok(Fetched {
            revision: draft::revision_of(&parse(&self.document, &content)?, scope)?,
            content,
        })
    }

    pub(super) async fn prepare(
        &self,
        scope: Option<&Scope>,
        request: &Request,
    ) -> Result<Prepared, RemoteError> {
        let state = self.state().await?;
        let document = parse(&self.document, &state.yjs)?;
        // A scope that has gone has changed too.
        if draft::revision_of(&document, scope).ok() != Some(request.planned_on) {
            return Ok(Prepared::Settled(EditOutcome::Stale));
        }
        Ok(match draft::change_for(document, scope, request.decision.edits()) {
            Ok(change) => {
                let prepared = Draft::new(&self.document, state, &change)?.to_bytes();
                Prepared::Ready(Request { prepared, ..request.clone() })
            }
            Err(refusal) => Prepared::Settled(EditOutcome::Invalid(refusal)),
        })
    }

    pub(super) async fn send(
        &self,
        work: Work<'_>,
        request: &Request,
    ) -> Result<EditOutcome, RemoteError> {
        let draft = Draft::of(request)?;
        let revision = draft::revision_of(&draft.result(&self.document)?, work.scope)?;
        Ok(match self.deliver(&work.request_id(request.step), &draft).await? {
            Delivery::Applied => EditOutcome::Confirmed { revision },
            Delivery::Stale => EditOutcome::Stale,
            Delivery::Refused => EditOutcome::NotAllowed,
        })
    }

    /// The revision that a request made, if the document has its update.
    pub(super) async fn receipt(
        &self,
        work: Work<'_>,
        request: &Request,
    ) -> Result<Option<u64>, RemoteError> {
        let draft = Draft::of(request)?;
        let has_arrived = draft.is_in(&self.document, &self.state().await?.yjs)?;
        let revision = || draft::revision_of(&draft.result(&self.document)?, work.scope);
        has_arrived.then(revision).transpose()
    }

    pub(super) async fn diff(
        &self,
        work: Work<'_>,
        sent: &[Request],
    ) -> Result<String, RemoteError> {
        let (remote, yjs) = (&*self.document, self.state().await?.yjs);
        let before = match (draft::without(remote, &yjs, sent), sent.first()) {
            (Err(RemoteError::Entangled(_)), Some(first)) => {
                parse(remote, &Draft::of(first)?.base.yjs)?
            }
            (without, _) => without?,
        };
        Ok(draft::diff(&before, &parse(remote, &yjs)?, work.scope))
    }

    pub(super) async fn undo(
        &self,
        work: Work<'_>,
        sent: &[Request],
    ) -> Result<TakenBack, RemoteError> {
        let remote = &*self.document;
        for _ in 0..MOST_RACES {
            let state = self.state().await?;
            let (now, without) =
                (parse(remote, &state.yjs)?, draft::without(remote, &state.yjs, sent)?);
            if without.tree() == now.tree() {
                return Ok(TakenBack::NothingLeft);
            }
            let draft = Draft::new(remote, state, &Change::by_content(now.tree(), without.tree()))?;
            match self.deliver(&work.request_id("undo"), &draft).await? {
                Delivery::Applied => return Ok(TakenBack::Now(draft::diff(&without, &now, None))),
                Delivery::Refused => {
                    return Err(RemoteError::Forbidden("the connection is read-only".to_owned()));
                }
                Delivery::Stale => {}
            }
        }
        Err(RemoteError::Throttled(None))
    }
}
