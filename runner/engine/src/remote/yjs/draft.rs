//! The work that a docmuster server would do itself: edits and undos, as Yjs updates. No I/O.

use base64::prelude::{BASE64_STANDARD, Engine};
use docmuster_document::edit;
use docmuster_document::edit::{Edit, Refusal, Scope};
use docmuster_document::format::{Document, FileType, Overlap, unified_diff};
use docmuster_document::model::{Change, Digest};
use docmuster_document::replica::Replica;
use serde::{Deserialize, Serialize};

use super::State;
use crate::remote::link::within;
use crate::remote::{RemoteDocument, RemoteError, Request};

/// An update, with the state that it was made on. Sending the same one twice does no harm.
pub(super) struct Draft {
    pub base: State,
    pub update: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    base: String,
    guard: Option<String>,
    update: String,
}

/// Under a new client id, since an earlier one may have updates on their way.
pub(super) fn replica_of(remote: &RemoteDocument, yjs: &[u8]) -> Result<Replica, RemoteError> {
    let schema = remote.reading.schema_for(remote.served.file_type).clone();
    // Editors choose ids of 32 bits, and JavaScript's numbers hold 53.
    let client = fastrand::u64(1 << 32..1 << 52);
    Replica::load(yjs, client, remote.reading.fragment(), schema).map_err(RemoteError::garbled)
}

pub(crate) fn parse(remote: &RemoteDocument, yjs: &[u8]) -> Result<Document, RemoteError> {
    match remote.served.file_type {
        FileType::Yjs => Document::from_bytes(yjs.to_vec(), FileType::Yjs, &remote.reading)
            .map_err(RemoteError::garbled),
        _ => remote.spell(&replica_of(remote, yjs)?.tree().map_err(RemoteError::garbled)?),
    }
}

/// These servers count nothing, so the content stands for its revision.
pub(super) fn revision_of(document: &Document, scope: Option<&Scope>) -> Result<u64, RemoteError> {
    Ok(Digest::of_tree(within(document.clone(), scope)?.tree()).half() as u64)
}

pub(super) fn change_for(
    mut document: Document,
    scope: Option<&Scope>,
    edits: &[Edit],
) -> Result<Change, Refusal> {
    let change = edit::change_within(&document, scope, edits)?;
    document.apply(&change)?;
    Ok(change)
}

impl Draft {
    pub(super) fn new(
        remote: &RemoteDocument,
        base: State,
        change: &Change,
    ) -> Result<Self, RemoteError> {
        let update = replica_of(remote, &base.yjs)?.apply(change).map_err(RemoteError::garbled)?;
        Ok(Self { base, update })
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let [base, update] = [&self.base.yjs, &self.update].map(|it| BASE64_STANDARD.encode(it));
        serde_json::json!(Stored { base, guard: self.base.guard.clone(), update })
            .to_string()
            .into()
    }

    pub(super) fn of(request: &Request) -> Result<Self, RemoteError> {
        let read = || {
            let Stored { base, guard, update } = serde_json::from_slice(&request.prepared).ok()?;
            let base = State { yjs: BASE64_STANDARD.decode(base).ok()?, guard };
            Some(Self { base, update: BASE64_STANDARD.decode(update).ok()? })
        };
        read().ok_or_else(|| RemoteError::garbled("the journal's copy of it is damaged"))
    }

    /// The document with the update, and with nothing that others did meanwhile.
    pub(super) fn result(&self, remote: &RemoteDocument) -> Result<Document, RemoteError> {
        let mut replica = replica_of(remote, &self.base.yjs)?;
        replica.receive(&self.update).map_err(RemoteError::garbled)?;
        parse(remote, &replica.state())
    }

    pub(super) fn is_in(&self, remote: &RemoteDocument, yjs: &[u8]) -> Result<bool, RemoteError> {
        replica_of(remote, yjs)?.holds(&self.update).map_err(RemoteError::garbled)
    }
}

/// The document `yjs` without those of the requests that have arrived, sparing all other work.
pub(super) fn without(
    remote: &RemoteDocument,
    yjs: &[u8],
    sent: &[Request],
) -> Result<Document, RemoteError> {
    let mut document = parse(remote, yjs)?;
    for request in sent.iter().rev() {
        let draft = Draft::of(request)?;
        if draft.is_in(remote, yjs)? {
            let (before, after) = (parse(remote, &draft.base.yjs)?, draft.result(remote)?);
            document = before
                .merged(&after, &document, Overlap::SpareTheirs)
                .map_err(|conflict| RemoteError::Entangled(conflict.to_string()))?;
        }
    }
    Ok(document)
}

pub(super) fn diff(before: &Document, after: &Document, scope: Option<&Scope>) -> String {
    match (within(before.clone(), scope), within(after.clone(), scope)) {
        (Ok(before), Ok(after)) => unified_diff(&before.text(), &after.text()),
        _ => unified_diff(&before.text(), &after.text()),
    }
}
