//! Documents that a brief sees in place of the files on disk.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use docmuster_document::model::Node;

use super::disk::SharedMetadata;
use super::links::Anchors;
use super::metadata::Metadata;

/// The documents of a run or a server, whose files may be out of date or not written yet.
pub trait Overlay: Send + Sync {
    /// What stands in for the file at an absolute path.
    fn file(&self, path: &Path) -> Option<Arc<StandIn>>;

    /// What stands in for the document that reports call `name`.
    fn document(&self, name: &str) -> Option<Arc<StandIn>>;

    /// The names of at least those documents whose stand-in has this value for the key.
    fn may_hold(&self, key: &str, value: &str) -> Vec<String>;

    /// Whether a file that is not on disk yet will be written at or below `path`.
    fn creates(&self, _path: &Path) -> bool {
        false
    }

    /// The names in a folder for which [`Self::creates`] holds.
    fn created_in(&self, _folder: &Path) -> Vec<String> {
        Vec::new()
    }
}

/// One version of a document. What briefs ask of it is worked out once.
pub struct StandIn {
    tree: Node,
    anchors: OnceLock<Arc<Anchors>>,
    metadata: OnceLock<SharedMetadata>,
}

impl StandIn {
    /// A stand-in for the document that has this tree.
    pub fn new(tree: Node) -> Arc<Self> {
        Arc::new(Self { tree, anchors: OnceLock::new(), metadata: OnceLock::new() })
    }

    /// The document's content.
    pub fn tree(&self) -> &Node {
        &self.tree
    }

    /// The values that its front matter has for a key, folded as `unique` compares them.
    pub fn values(&self, key: &str) -> Vec<String> {
        (**self.metadata()).iter().flat_map(|metadata| metadata.folded_scalars(key)).collect()
    }

    pub(super) fn anchors(&self) -> &Arc<Anchors> {
        self.anchors.get_or_init(|| Arc::new(Anchors::of(&self.tree)))
    }

    pub(super) fn metadata(&self) -> &SharedMetadata {
        self.metadata.get_or_init(|| Arc::new(Metadata::of_front_matter(self.tree.front_matter())))
    }
}
