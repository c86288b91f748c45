//! What a server says about a document before any work on it.

use std::sync::Arc;

use docmuster_document::format::{Document, FileType, Reading};
use docmuster_document::model::{Node, Schema};
use docmuster_document::names::named;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::tools::Tools;
use super::{Address, Link, RemoteError, wait_for, yjs};

named! {
    pub enum Protocol {
        Docmuster = "docmuster",
        Hocuspocus = "hocuspocus",
        YWebsocket = "y-websocket",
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
    /// Asks once, so that a wrong address fails at once. `protocol` spares a WebSocket the probe.
    pub fn discover(address: &Address, protocol: Option<Protocol>) -> Result<Self, RemoteError> {
        match address.is_websocket() {
            true => wait_for(yjs::discover(address, protocol)),
            false => wait_for(async { Tools::new(address, None, None)?.discover().await }),
        }
    }

    /// Whether the server checks revisions and keeps receipts.
    pub fn is_guarded(&self) -> bool {
        self.schema.is_some()
    }

    pub fn schema(&self) -> Result<Option<Arc<Schema>>, RemoteError> {
        let read = |spec: &Value| match Schema::from_spec(spec.clone()) {
            Ok(schema) => Ok(schema.into()),
            Err(error) => Err(RemoteError::Garbled(format!("its schema: {}", error.message))),
        };
        self.schema.as_ref().map(read).transpose()
    }
}

impl RemoteDocument {
    pub fn new(
        address: Address,
        mut served: Served,
        schema: Arc<Schema>,
        fragment: Option<Arc<str>>,
    ) -> Self {
        let schema = Some(schema).filter(|it| it.digest() != served.file_type.schema().digest());
        // So that planners and diffs show the same as for a file.
        if served.file_type == FileType::Yjs && schema.is_none() {
            served.file_type = FileType::Markdown;
        }
        Self { address, served, reading: Reading { schema, fragment } }
    }

    /// The document as the server has it now.
    pub async fn copy(self: &Arc<Self>) -> Result<Document, RemoteError> {
        let link = Link::new(self, None)?;
        link.view(&link.fetch(None).await?.content, None)
    }

    // Inlined, its future would make every read of a file touch 56 kB of stack.
    #[inline(never)]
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
