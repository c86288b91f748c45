//! A person's own replica of a document, as an editor would hold it.

use std::sync::Arc;

use docmuster_document::edit::{Edit, Refusal};
use docmuster_document::format::{Conflict, Document, Overlap};
use docmuster_document::model::Change;
use docmuster_document::replica::{Replica, ReplicaError};

use super::revisions::Revisions;
use super::{Checkpoint, following};

/// Each change gives a Yjs update for [`Host::receive`](super::Host::receive). Undo takes back the
/// person's own edits, and spares everyone else's.
pub struct Peer {
    replica: Replica,
    /// Each edit is an author of its own.
    revisions: Revisions,
    edits: usize,
    /// The document before and after each undo that can be redone.
    undone: Vec<(Arc<Document>, Arc<Document>)>,
}

#[derive(Debug, thiserror::Error)]
pub enum PeerError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("there is nothing to {0}")]
    NothingTo(&'static str),
    #[error("it would harm other work: {0}")]
    Entangled(#[from] Conflict),
    #[error(transparent)]
    Replica(#[from] ReplicaError),
}

impl Peer {
    /// No two writers of a document may have the same `client`.
    pub fn join(checkpoint: &Checkpoint, client: u64) -> Result<Self, ReplicaError> {
        let Checkpoint { document, yjs } = checkpoint;
        let replica =
            Replica::load(yjs, client, document.reading().fragment(), document.schema().clone())?;
        Ok(Self {
            replica,
            revisions: Revisions::new(document.clone(), 0),
            edits: 0,
            undone: Vec::new(),
        })
    }

    pub fn document(&self) -> &Arc<Document> {
        self.revisions.document()
    }

    /// A copy, for trying out another order of events. Both write under the same Yjs client id,
    /// so the updates of one must never reach the other.
    pub fn fork(&self) -> Result<Self, ReplicaError> {
        let (revisions, undone) = (self.revisions.clone(), self.undone.clone());
        Ok(Self { replica: self.replica.fork()?, revisions, edits: self.edits, undone })
    }

    pub fn replica(&self) -> &Replica {
        &self.replica
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { document: self.document().clone(), yjs: self.replica.state() }
    }

    /// Takes in an update, or a whole state, from another replica.
    pub fn receive(&mut self, yjs: &[u8]) -> Result<(), ReplicaError> {
        self.receive_all([yjs])
    }

    pub fn receive_all<'u>(
        &mut self,
        updates: impl IntoIterator<Item = &'u [u8]>,
    ) -> Result<(), ReplicaError> {
        updates.into_iter().try_for_each(|update| self.replica.receive(update))?;
        if let Some(document) = following(self.document(), &self.replica)? {
            self.revisions.replace(None, document);
        }
        Ok(())
    }

    pub fn edit(&mut self, edits: &[Edit]) -> Result<Vec<u8>, PeerError> {
        let change = self.revisions.edit(self.edits, None, edits)?;
        self.edits += 1;
        self.undone.clear();
        Ok(self.replica.apply(&change)?)
    }

    pub fn undo(&mut self) -> Result<Vec<u8>, PeerError> {
        let last = self.revisions.last_open().ok_or(PeerError::NothingTo("undo"))?;
        let before = self.revisions.undo(last)?;
        self.undone.push((before.clone(), self.document().clone()));
        self.publish_since(&before)
    }

    pub fn redo(&mut self) -> Result<Vec<u8>, PeerError> {
        let (with, without) = self.undone.last().ok_or(PeerError::NothingTo("redo"))?;
        let before = self.document().clone();
        let redone = with.merged(without, &before, Overlap::SpareTheirs)?;
        self.undone.pop();
        self.revisions.replace(Some(self.edits), redone.into());
        self.edits += 1;
        self.publish_since(&before)
    }

    fn publish_since(&mut self, before: &Document) -> Result<Vec<u8>, PeerError> {
        let change = Change::by_content(before.tree(), self.document().tree());
        Ok(self.replica.apply(&change)?)
    }
}
