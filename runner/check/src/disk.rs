//! What a brief asks about files on disk. Each is read once, when it is first needed.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use docmuster_document::files;
use docmuster_document::files::Fence;
use docmuster_document::format::{Document, ReadError};
use docmuster_document::input::Syntax;

use super::links::Anchors;
use super::metadata::{Malformed, Metadata, sidecar_path};

pub(crate) type SharedMetadata = Arc<Result<Metadata, Malformed>>;

#[derive(Default)]
pub(crate) struct Disk {
    sidecar: Option<String>,
    fence: Fence,
    exists: Cache<bool>,
    listings: Cache<Arc<[String]>>,
    anchors: Cache<Option<Result<Arc<Anchors>, String>>>,
    metadata: Cache<SharedMetadata>,
}

/// By absolute, normal path.
struct Cache<T>(RwLock<HashMap<OsString, T, foldhash::fast::RandomState>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<T: Clone> Cache<T> {
    fn peek(&self, path: &Path) -> Option<T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(path.as_os_str()).cloned()
    }

    /// No lock is held while `make` runs, so two threads may both make the same value.
    fn get(&self, path: &Path, make: impl FnOnce() -> T) -> T {
        self.peek(path).unwrap_or_else(|| {
            let value = make();
            self.0
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(path.into(), value.clone());
            value
        })
    }
}

impl Disk {
    /// Nothing outside `fence` is read. The `known` paths exist, and count as rightly spelt.
    pub(crate) fn new<'a>(
        sidecar: Option<String>,
        fence: Fence,
        known: impl Iterator<Item = &'a Path>,
    ) -> Self {
        let exists = Cache(RwLock::new(known.map(|path| (path.into(), true)).collect()));
        Self { sidecar, fence, exists, ..Self::default() }
    }

    pub(crate) fn has_sidecars(&self) -> bool {
        self.sidecar.is_some()
    }

    pub(crate) fn sidecar_of(&self, document: &Path) -> Option<PathBuf> {
        Some(files::resolve(document.parent()?, &sidecar_path(document, self.sidecar.as_ref()?)))
    }

    /// The case of each name counts, also on a file system that ignores it.
    pub(crate) fn exists(&self, path: &Path) -> bool {
        self.exists.get(path, || {
            path.exists()
                && !self.has_wrong_case(path)
                && path.parent().is_none_or(|folder| self.exists(folder))
        })
    }

    /// Whether the folder spells the last name of a path that exists in another case.
    fn has_wrong_case(&self, path: &Path) -> bool {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return false };
        let name = name.to_string_lossy();
        let lower = name.to_lowercase();
        let other_case = if lower == name { name.to_uppercase() } else { lower.clone() };
        // This spares a file system that tells cases apart the listing of the folder.
        if other_case == name || !folder.join(other_case).exists() {
            return false;
        }
        let names = self.listing(folder);
        !names.iter().any(|listed| *listed == name)
            && names.iter().any(|listed| listed.to_lowercase() == lower)
    }

    /// The names in a folder, sorted.
    pub(crate) fn listing(&self, folder: &Path) -> Arc<[String]> {
        self.listings.get(folder, || {
            if self.fence.allows(folder) { files::names_in(folder).into() } else { [].into() }
        })
    }

    /// Of a Markdown file. None for a folder with such a name.
    pub(crate) fn anchors(&self, path: &Path) -> Option<Result<Arc<Anchors>, String>> {
        let read = || match Document::open(path, &Default::default(), &self.fence) {
            Ok(document) => Some(Ok(Arc::new(Anchors::of(document.tree())))),
            Err(_) if path.is_dir() => None,
            Err(error) => Some(Err(error.to_string())),
        };
        self.anchors.get(path, read)
    }

    /// The metadata of the document at `path`.
    pub(crate) fn metadata(&self, path: &Path) -> SharedMetadata {
        let unreadable = |path: &Path, error: ReadError| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            Malformed::new(format!("cannot read the metadata in `{name}`: {error}"))
        };
        let read = || match &self.sidecar {
            Some(sidecar) => {
                let path = sidecar_path(path, sidecar);
                let text =
                    self.fence.read_text(&path).map_err(|error| unreadable(&path, error.into()))?;
                Metadata::of_sidecar(&text, Syntax::of(&path).unwrap_or(Syntax::Yaml))
            }
            None => {
                let front_matter = Document::front_matter_of(path, &self.fence)
                    .map_err(|error| unreadable(path, error))?;
                Metadata::of_front_matter(front_matter.as_deref())
            }
        };
        self.metadata.get(path, || Arc::new(read()))
    }

    /// None unless it has been asked for before.
    pub(crate) fn cached_metadata(&self, path: &Path) -> Option<SharedMetadata> {
        self.metadata.peek(path)
    }
}
