//! A Y.Doc in y-prosemirror's encoding. No other module touches yrs.
//!
//! Node references are raw pointers in yrs, so none is kept beyond its transaction.

mod anchor;
mod arrival;
mod authors;
mod children;
mod encoder;
mod foreign;
mod guard;
mod notes;
mod read;
mod text;
mod values;
mod write;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub use anchor::Anchor;
pub use authors::{Author, Origin, Written};
use encoder::SortingEncoder;
pub use foreign::{FIRST_INSTANCE, ForeignError, instance_id, merged_updates};
pub use notes::{BlockId, Note, Shelf};
use write::Writer;
use yrs::updates::decoder::Decode;
use yrs::updates::encoder::{Encoder, EncoderV1};
use yrs::{
    BranchID, ClientID, Doc, OffsetKind, Options, ReadTxn, StateVector, Transact, Update, WriteTxn,
    XmlFragment,
};

use crate::model::{Attrs, Change, Content, Node, Schema};
use crate::names;

/// A fragment has no attributes, so the front matter is a shared text beside it.
pub const FRONT_MATTER: &str = "frontMatter";
/// y-prosemirror has no place for the marks of an inline object, such as the link around an image.
const OBJECT_MARKS: &str = "__marks";

#[derive(Debug, thiserror::Error)]
pub enum ReplicaError {
    #[error("it is not a sound Yjs update: {0}")]
    Damaged(String),
    #[error("its Yjs update builds on others that it does not hold")]
    Incomplete,
    #[error("it has no fragment `{name}`; set `fragment`: {help}")]
    NoFragment { name: String, help: String },
    #[error("it holds {0}, which is not in y-prosemirror's encoding")]
    Foreign(&'static str),
    #[error("the Y.Doc does not hold the tree that the change was made for")]
    OutOfStep,
}

pub struct Replica {
    doc: Doc,
    client: u64,
    fragment: Arc<str>,
    schema: Arc<Schema>,
    /// The root's children, once they have been looked up, since yrs finds one by walking them all.
    index: Option<Vec<BranchID>>,
    /// See [`Self::remember`].
    remembered: read::Remembered,
    /// Whose its latest changes are noted to be.
    signed: Option<Author>,
}

impl Replica {
    /// An empty replica. Two that write to one document must have different ids.
    pub fn new(client: u64, fragment: &str, schema: Arc<Schema>) -> Self {
        let fragment: Arc<str> = fragment.into();
        let options = Options::with_guid_and_client_id(fragment.clone(), ClientID::new(client));
        // Yjs counts UTF-16 units, and formatting has to merge as it does there.
        let options =
            Options { offset_kind: OffsetKind::Utf16, cleanup_formatting: false, ..options };
        Self {
            doc: Doc::with_options(options),
            client,
            fragment,
            schema,
            index: None,
            remembered: read::Remembered::default(),
            signed: None,
        }
    }

    /// A replica of a whole document from elsewhere. It takes the first id from `client` on that
    /// nobody has written with.
    pub fn load(
        update: &[u8],
        client: u64,
        fragment: &str,
        schema: Arc<Schema>,
    ) -> Result<Self, ReplicaError> {
        let writers = guard::inspect(update).map_err(ReplicaError::Damaged)?;
        let free = (0..).map(|step| client.wrapping_add(step)).find(|&id| !writers.contains(&id));
        let mut replica = Self::new(free.unwrap_or(client), fragment, schema);
        replica.receive(update)?;
        let txn = replica.doc.transact();
        let mut roots: Vec<&str> = txn.root_refs().map(|(name, _)| name).collect();
        roots.retain(|name| !name.starts_with(notes::PREFIX));
        roots.sort_unstable();
        if txn.has_missing_updates() {
            return Err(ReplicaError::Incomplete);
        }
        if !roots.contains(&fragment) && roots.iter().any(|&name| name != FRONT_MATTER) {
            return Err(ReplicaError::NoFragment {
                name: fragment.to_owned(),
                help: names::suggest(fragment, roots),
            });
        }
        drop(txn);
        Ok(replica)
    }

    /// A copy that goes on under the same id. What the two then write must never meet.
    pub fn fork(&self) -> Result<Self, ReplicaError> {
        let mut fork = Self::new(self.client, &self.fragment, self.schema.clone());
        fork.receive(&self.state()).map(|()| fork)
    }

    /// Puts a tree into an empty replica, and gives the update.
    pub fn fill(&mut self, tree: &Node) -> Result<Vec<u8>, ReplicaError> {
        self.apply(&Change::between(
            &Node::new(tree.kind, Attrs::default(), Content::Blocks(Vec::new())),
            tree,
        ))
    }

    /// Makes a change in one transaction and gives its Yjs update. After an error the replica may
    /// hold half of the change, and must be dropped.
    pub fn apply(&mut self, change: &Change) -> Result<Vec<u8>, ReplicaError> {
        self.apply_noted(change, &[])
    }

    /// The same, with notes in that transaction.
    pub fn apply_noted(
        &mut self,
        change: &Change,
        notes: &[Note],
    ) -> Result<Vec<u8>, ReplicaError> {
        let mut txn = self.doc.transact_mut();
        let root = txn.get_or_insert_xml_fragment(self.fragment.clone());
        // First, so that the text of two authors never has neighbouring clocks and becomes one run.
        notes.iter().for_each(|note| note.write(&mut txn));
        let mut writer = Writer { txn: &mut txn, schema: &self.schema };
        if !change.splices.is_empty() {
            self.remembered.clear();
            let index = self.index.take().or_else(|| writer.index(&root));
            let index = self.index.insert(index.ok_or(ReplicaError::OutOfStep)?);
            writer.children(&root, index, &change.splices).ok_or(ReplicaError::OutOfStep)?;
        }
        if let Some(front_matter) = &change.front_matter {
            writer.front_matter(front_matter.as_deref().unwrap_or_default());
        }
        txn.commit();
        Ok(txn.encode_update_v1())
    }

    /// Takes in an update that one of our replicas made. After an error it must be dropped.
    pub fn receive(&mut self, update: &[u8]) -> Result<(), ReplicaError> {
        let damaged = |error: &dyn std::fmt::Display| ReplicaError::Damaged(error.to_string());
        self.index = None;
        self.remembered.clear();
        let apply = || {
            let update = Update::decode_v1(update).map_err(|error| damaged(&error))?;
            self.doc.transact_mut().apply_update(update).map_err(|error| damaged(&error))
        };
        catch_unwind(AssertUnwindSafe(apply))
            .unwrap_or_else(|_| Err(damaged(&"its parts contradict each other")))
    }

    /// The whole document as one update.
    pub fn state(&self) -> Vec<u8> {
        let mut encoder = SortingEncoder(EncoderV1::new());
        self.doc.transact().encode_state_as_update(&StateVector::default(), &mut encoder);
        encoder.to_vec()
    }

    /// Takes `tree` for what it reads as now. Until [`Self::forget`], only the root's children that
    /// editors then change are read again.
    pub fn remember(&mut self, tree: &Node) {
        if !self.remembered.is_empty() {
            return;
        }
        let (root, txn) =
            (self.doc.get_or_insert_xml_fragment(self.fragment.clone()), self.doc.transact());
        let ids = root.children(&txn).map(|child| child.id());
        // An empty text among them reads as nothing.
        let is_one_to_one = root.len(&txn) as usize == tree.children().len();
        self.remembered =
            ids.zip(tree.children().iter().cloned()).filter(|_| is_one_to_one).collect();
    }

    pub fn forget(&mut self) {
        self.remembered = read::Remembered::default();
    }

    pub fn tree(&self) -> Result<Node, ReplicaError> {
        let (root, front_matter) = (
            self.doc.get_or_insert_xml_fragment(self.fragment.clone()),
            self.doc.get_or_insert_text(FRONT_MATTER),
        );
        read::Reader {
            txn: &self.doc.transact(),
            schema: &self.schema,
            remembered: &self.remembered,
        }
        .root(&root, &front_matter)
    }
}
