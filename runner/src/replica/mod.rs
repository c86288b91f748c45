//! A Y.Doc in y-prosemirror's encoding. No other module touches yrs.
//!
//! Node references are raw pointers in yrs, so none is kept beyond its transaction.

mod read;
mod write;

use yrs::updates::decoder::Decode;
use yrs::{ClientID, Doc, OffsetKind, Options, Transact, Update, WriteTxn};

use crate::model::{Change, Node};

/// The XML fragment that Tiptap binds to by default.
const FRAGMENT: &str = "default";
/// A fragment has no attributes, so the front matter is a shared text beside it.
const FRONT_MATTER: &str = "frontMatter";
/// y-prosemirror has no place for the marks of an inline object, such as the link around an image.
const OBJECT_MARKS: &str = "marks";

#[derive(Debug, thiserror::Error)]
pub enum ReplicaError {
    #[error("the update is damaged: {0}")]
    Damaged(String),
    #[error("the document has `{0}`, which its schema lacks")]
    Unknown(String),
    #[error("the Y.Doc does not hold the tree that the change was made for")]
    OutOfStep,
}

pub struct Replica {
    doc: Doc,
}

impl Replica {
    /// An empty replica. Two that write to one document must have different ids.
    pub fn new(client: u32) -> Self {
        let options =
            Options::with_guid_and_client_id(FRAGMENT.into(), ClientID::new(client.into()));
        // Yjs counts UTF-16 units, and formatting has to merge as it does there.
        let options =
            Options { offset_kind: OffsetKind::Utf16, cleanup_formatting: false, ..options };
        Self { doc: Doc::with_options(options) }
    }

    /// Makes a change in one transaction and gives its Yjs update. After an error the replica may
    /// hold half of the change, and must be dropped.
    pub fn apply(&mut self, change: &Change) -> Result<Vec<u8>, ReplicaError> {
        let mut txn = self.doc.transact_mut();
        let root = txn.get_or_insert_xml_fragment(FRAGMENT);
        for splice in change.splices.iter().rev() {
            write::children(&mut txn, &root, splice.at, &splice.old, &splice.new)
                .ok_or(ReplicaError::OutOfStep)?;
        }
        if let Some(front_matter) = &change.front_matter {
            let text = txn.get_or_insert_text(FRONT_MATTER);
            write::front_matter(&mut txn, &text, front_matter.as_deref().unwrap_or_default());
        }
        txn.commit();
        Ok(txn.encode_update_v1())
    }

    /// Takes in an update that another of our replicas made.
    pub fn receive(&mut self, update: &[u8]) -> Result<(), ReplicaError> {
        let damaged = |error: &dyn std::error::Error| ReplicaError::Damaged(error.to_string());
        let update = Update::decode_v1(update).map_err(|error| damaged(&error))?;
        self.doc.transact_mut().apply_update(update).map_err(|error| damaged(&error))
    }

    pub fn tree(&self, schema: &crate::model::Schema) -> Result<Node, ReplicaError> {
        let (root, front_matter) = (
            self.doc.get_or_insert_xml_fragment(FRAGMENT),
            self.doc.get_or_insert_text(FRONT_MATTER),
        );
        read::Reader { txn: &self.doc.transact(), schema }.root(&root, &front_matter)
    }
}
