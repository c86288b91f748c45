//! A document to and from a Y.Doc, and so the `.yjs` format.

use std::sync::Arc;

use super::structured::Structured;
use super::{Document, FileType, ReadError, Reading};
use crate::model::{Change, Digest, Source};
use crate::replica::{Replica, ReplicaError};

impl Document {
    pub(super) fn from_update(update: Vec<u8>, reading: &Reading) -> Result<Self, ReadError> {
        let schema = reading.schema_for(FileType::Yjs).clone();
        let tree = Replica::load(&update, 0, reading.fragment(), schema)?.tree()?;
        if tree.inline().is_some() {
            return Err(ReplicaError::Foreign("text outside any block").into());
        }
        let structured =
            Structured { original: tree.clone(), update: Some(update), merged_text: None };
        Ok(Self::new((tree, Arc::new(structured)), Source::new(String::new()).into(), reading))
    }

    /// A Y.Doc that holds the document, and its whole state. An unedited Yjs file keeps its history.
    pub fn to_replica(&self, client: u64) -> Result<(Replica, Vec<u8>), ReplicaError> {
        let (fragment, schema) = (self.reading.fragment(), self.schema.clone());
        let is_as_read = self.format.unchanged_bytes(self).is_some();
        if let Some(update) = self.update().filter(|_| is_as_read) {
            return Ok((Replica::load(update, client, fragment, schema)?, update.to_vec()));
        }
        let mut replica = Replica::new(client, fragment, schema);
        let state = replica.fill(self.tree())?;
        Ok((replica, state))
    }

    /// A Yjs file keeps its history, and gains one change by a writer whose id follows from the
    /// result. So the order of the missions leaves no trace, and two results never share an id.
    pub(super) fn to_update(&self) -> Result<Vec<u8>, ReplicaError> {
        let client = u64::from(
            Digest::of_tree(self.tree()).short() ^ Digest::of_bytes(self.bytes_as_read()).short(),
        );
        let (fragment, schema) = (self.reading.fragment(), self.schema().clone());
        let replica = match self.format_as::<Arc<Structured>>() {
            Some(structured) if self.file_type() == FileType::Yjs => {
                let mut replica = Replica::load(self.bytes_as_read(), client, fragment, schema)?;
                replica
                    .apply(&Change::between(&structured.original, &self.tree))
                    .map(|_| replica)?
            }
            _ => self.to_replica(client)?.0,
        };
        let read = replica.tree()?;
        let is_same = read.children() == self.tree().children()
            && read.front_matter() == self.tree().front_matter();
        if is_same { Ok(replica.state()) } else { Err(ReplicaError::OutOfStep) }
    }
}
