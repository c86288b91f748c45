//! What a server says about a document before any work on it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::tools::Tools;
use super::{Address, Link, RemoteError, wait_for};
use crate::format::{Document, FileType, Reading};
use crate::model::{Node, Schema};
use crate::names::named;

named! {
    pub enum Protocol {
        Docmuster = "docmuster",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Served {
    pub protocol: Protocol,
    /// None from a stock Yjs server, which has no revision check and no receipts either.
    pub schema: Option<Value>,
    /// What a copy of the document is read as.
    pub file_type: FileType,
    /// It changes only if the server loses the document's history.
    pub identity: Option<String>,
}

/// A document on a server, as it was found when the manifest was loaded.
pub struct RemoteDocument {
    pub address: Address,
    pub served: Served,
    pub reading: Reading,
}

impl Served {
    /// Asks once, so that a wrong address fails at once.
    pub fn discover(address: &Address) -> Result<Self, RemoteError> {
        wait_for(async { Tools::new(address, None, None)?.discover().await })
    }

    /// The server's schema, which is the built-in one itself if it says the same.
    pub fn schema(&self) -> Result<Option<Arc<Schema>>, RemoteError> {
        let built_in = self.file_type.schema();
        let read = |spec: &Value| match Schema::from_spec(spec.clone()) {
            Ok(schema) if schema.digest() == built_in.digest() => Ok(built_in.clone()),
            Ok(schema) => Ok(schema.into()),
            Err(error) => Err(RemoteError::Garbled(format!("its schema: {}", error.message))),
        };
        self.schema.as_ref().map(read).transpose()
    }
}

impl RemoteDocument {
    /// The document as the server has it now.
    pub async fn copy(self: &Arc<Self>) -> Result<Document, RemoteError> {
        let link = Link::new(self, None)?;
        link.parse(&link.fetch(None).await?.content)
    }

    pub fn copy_blocking(self: &Arc<Self>) -> Result<Document, RemoteError> {
        wait_for(self.copy())
    }

    /// A tree in the document's own format, as nearly as that can say it.
    pub(super) fn spell(&self, tree: &Node) -> Result<Document, RemoteError> {
        let spelt = |text: String| {
            let parsed = Document::parse(text, self.served.file_type, &self.reading);
            parsed.map_err(RemoteError::garbled).map(|mut document| {
                document.follow(tree);
                document
            })
        };
        // Twice, so that the document counts as read from its text, which is what a journal keeps.
        spelt(spelt(String::new())?.text().into_owned())
    }
}
