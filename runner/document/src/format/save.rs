//! A document as the bytes of a file, of its own type or another.

use std::borrow::Cow;

use super::interface::Format;
use super::structured::json_like;
use super::{Document, FileType, Unwritable, markdown, plain_text};

/// Why a document could not be turned into the bytes of a file.
#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    /// The format cannot say its tree.
    #[error(transparent)]
    Unwritable(#[from] Unwritable),
    /// A Y.Doc could not be made to hold it.
    #[cfg(feature = "yjs")]
    #[error(transparent)]
    Yjs(#[from] crate::replica::ReplicaError),
}

impl Document {
    /// The file, once all of it has been read back as the same tree.
    pub fn to_bytes(&self, file_type: FileType) -> Result<Cow<'_, [u8]>, SaveError> {
        let is_own = file_type == self.file_type();
        let text = match file_type {
            _ if is_own && let Some(bytes) = self.format.unchanged_bytes(self) => {
                return Ok(bytes.into());
            }
            #[cfg(feature = "yjs")]
            FileType::Yjs => return Ok(self.to_update()?.into()),
            #[cfg(not(feature = "yjs"))]
            FileType::Yjs => return Err(Unwritable { block: 0 }.into()),
            FileType::Json => {
                return Ok(json_like(self.tree(), is_own.then(|| self.source().text())).into());
            }
            _ if is_own => self.text().into_owned(),
            FileType::Text => plain_text::Lines::default().spell(&self.tree).into_owned(),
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
}
