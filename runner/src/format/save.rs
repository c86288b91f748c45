//! A document as the bytes of a file, of its own type or another.

use std::borrow::Cow;

use super::document::Spelling;
use super::structured::json_like;
use super::{Document, FileType, Unwritable, markdown, plain_text};
use crate::model::{Change, Digest};
use crate::replica::{Replica, ReplicaError};

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error(transparent)]
    Unwritable(#[from] Unwritable),
    #[error(transparent)]
    Yjs(#[from] ReplicaError),
}

impl Document {
    /// The file, once all of it has been read back as the same tree.
    pub fn to_bytes(&self, file_type: FileType) -> Result<Cow<'_, [u8]>, SaveError> {
        let is_own = file_type == self.file_type();
        let is_as_read = match &self.spelling {
            Spelling::Markdown(file) => file.is_as_read(),
            Spelling::Text(_) => false,
            Spelling::Structured(structured) => structured.original == self.tree,
        };
        let merged_text = match &self.spelling {
            Spelling::Structured(structured) => structured.merged_text.as_deref(),
            _ => None,
        };
        let text = match file_type {
            _ if is_own && is_as_read => {
                return Ok(merged_text.map_or(self.bytes_as_read(), str::as_bytes).into());
            }
            FileType::Yjs => return Ok(self.to_update()?.into()),
            FileType::Json => {
                return Ok(json_like(self.tree(), is_own.then(|| self.source().text())).into());
            }
            _ if is_own => self.text().into_owned(),
            FileType::Text => plain_text::Lines::default().text(&self.tree),
            FileType::Markdown => markdown::File::write_anew(&self.tree)?,
        };
        let read =
            Self::parse(text, file_type, &self.reading).map_err(|_| Unwritable { block: 0 })?;
        if read.tree != self.tree {
            let pairs = read.tree.children().iter().zip(self.tree.children());
            return Err(Unwritable { block: pairs.take_while(|(a, b)| a == b).count() }.into());
        }
        Ok(read.bytes_as_read().to_vec().into())
    }

    /// A Yjs file keeps its history, and gains one change by a writer whose id follows from the
    /// result. So the order of the missions leaves no trace, and two results never share an id.
    fn to_update(&self) -> Result<Vec<u8>, ReplicaError> {
        let client = u64::from(
            Digest::of_tree(self.tree()).short() ^ Digest::of_bytes(self.bytes_as_read()).short(),
        );
        let (fragment, schema) = (self.reading.fragment(), self.schema().clone());
        let replica = match &self.spelling {
            Spelling::Structured(structured) if self.file_type() == FileType::Yjs => {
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
