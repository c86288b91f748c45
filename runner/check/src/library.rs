//! All that a brief can see beyond the document that it checks.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use docmuster_document::files;
use docmuster_document::files::Fence;

use super::Brief;
use super::disk::{Disk, SharedMetadata};
use super::holders::Holders;
use super::links::Anchors;
use super::metadata::Metadata;
use super::overlay::Overlay;

/// The files around the documents that one brief checks.
#[derive(Default)]
pub struct Library {
    disk: Arc<Disk>,
    holders: Arc<Holders>,
    /// It goes before the disk.
    overlay: Option<Arc<dyn Overlay>>,
    outside: Option<Box<Outside>>,
}

/// For the documents that the user named outside the fence. It has its own caches, so that what it
/// reads cannot reach the others.
struct Outside {
    folders: HashSet<PathBuf>,
    library: Library,
}

/// One of the documents that a brief checks.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    /// What reports call it.
    pub name: &'a str,
    /// Where its content is.
    pub source: MemberSource<'a>,
}

/// Where a [`Member`]'s content is.
#[derive(Clone, Copy)]
pub enum MemberSource<'a> {
    /// In the file at this absolute path.
    File(&'a Path),
    /// Markdown that is written in the manifest.
    Text(&'a str),
}

impl<'a> Member<'a> {
    pub(super) fn file(&self) -> Option<&'a Path> {
        if let MemberSource::File(path) = self.source { Some(path) } else { None }
    }
}

impl Library {
    /// `members` is the whole set. Nothing outside `fence` is read for a document inside it.
    pub fn new(brief: &Brief, members: &[Member<'_>], fence: Fence) -> Self {
        let files = || members.iter().filter_map(Member::file);
        let folders: HashSet<&Path> = files().filter_map(Path::parent).collect();
        let is_outside =
            |folder: &&&Path| !fence.allows(folder) && fence.for_named(folder).allows(folder);
        let outside_folders: HashSet<PathBuf> =
            folders.iter().filter(is_outside).map(PathBuf::from).collect();
        // Most links are to each other, and these were seen when the set was found.
        let known = files().chain(folders.iter().flat_map(|folder| folder.ancestors()));
        let known = known.take_while(|_| brief.reads_other_documents());
        let disk = Arc::new(Disk::new(brief.sidecar.clone(), fence, known));
        let unfenced = Arc::new(Disk::new(brief.sidecar.clone(), Fence::default(), [].into_iter()));
        let disk_of = |file: &Path| match file.parent() {
            Some(folder) if outside_folders.contains(folder) => &*unfenced,
            _ => &*disk,
        };
        let keys: Vec<&str> = brief.compared_keys().collect();
        let holders = Arc::new(Holders::new(&keys, members, disk_of));
        let outside = (!outside_folders.is_empty()).then(|| {
            let library =
                Self { disk: unfenced, holders: holders.clone(), overlay: None, outside: None };
            Box::new(Outside { folders: outside_folders, library })
        });
        Self { disk, holders, overlay: None, outside }
    }

    /// The library as one of its documents may see it.
    pub fn of(&self, document: &Path) -> &Self {
        match (&self.outside, document.parent()) {
            (Some(outside), Some(folder)) if outside.folders.contains(folder) => &outside.library,
            _ => self,
        }
    }

    /// What one document sees, with `overlay` in front of the files.
    #[must_use]
    pub fn with_overlay(&self, overlay: Arc<dyn Overlay>) -> Self {
        Self {
            disk: self.disk.clone(),
            holders: self.holders.clone(),
            overlay: Some(overlay),
            outside: None,
        }
    }

    /// The name that a document has among the [`holders`](Self::holders).
    pub(super) fn holder<'a>(&'a self, name: &'a str, file: Option<&Path>) -> &'a str {
        self.holders.name_of(name, file)
    }

    /// The sorted names of the documents that have this value for the key.
    pub(super) fn holders(&self, key: &str, value: &str) -> Cow<'_, [String]> {
        self.holders.of(key, value, self.metadata_overlay())
    }

    pub(super) fn exists(&self, path: &Path) -> bool {
        self.disk.exists(path) || self.overlay.as_ref().is_some_and(|overlay| overlay.creates(path))
    }

    /// The names in a folder, sorted.
    pub(super) fn listing(&self, folder: &Path) -> Arc<[String]> {
        // A folder that is named in the wrong case has no names, on any file system.
        let on_disk = if self.disk.exists(folder) { self.disk.listing(folder) } else { [].into() };
        let created = self.overlay.as_ref().map(|overlay| overlay.created_in(folder));
        let Some(mut names) = created.filter(|names| !names.is_empty()) else { return on_disk };
        names.extend_from_slice(&on_disk);
        names.sort_unstable();
        names.dedup();
        names.into()
    }

    /// None for what is not a Markdown file. The error says why one cannot be read.
    pub(super) fn anchors(&self, path: &Path) -> Option<Result<Arc<Anchors>, String>> {
        if !files::is_markdown(path) {
            return None;
        }
        match self.overlay.as_ref().and_then(|overlay| overlay.file(path)) {
            Some(stand_in) => Some(Ok(stand_in.anchors().clone())),
            None => self.disk.anchors(path),
        }
    }

    /// The metadata of the document at `path`.
    pub(super) fn metadata(&self, path: &Path) -> SharedMetadata {
        match self.metadata_overlay().and_then(|overlay| overlay.file(path)) {
            Some(stand_in) => stand_in.metadata().clone(),
            None => self.disk.metadata(path),
        }
    }

    /// No bot edits a sidecar.
    fn metadata_overlay(&self) -> Option<&dyn Overlay> {
        self.overlay.as_deref().filter(|_| !self.disk.has_sidecars())
    }

    /// The front matter of a document that is open, which a bot may have changed.
    pub(super) fn own_front_matter(
        &self,
        file: Option<&Path>,
        front_matter: Option<&str>,
    ) -> SharedMetadata {
        let is_same = |cached: &SharedMetadata| {
            (**cached).as_ref().is_ok_and(|cached| Some(cached.source.text()) == front_matter)
        };
        let cached = file.and_then(|file| self.disk.cached_metadata(file)).filter(is_same);
        cached.unwrap_or_else(|| Arc::new(Metadata::of_front_matter(front_matter)))
    }
}
