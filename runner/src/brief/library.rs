//! The files around the documents that one brief checks. Each is read once, when it is first needed.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use rayon::prelude::*;

use super::Brief;
use super::links::Anchors;
use super::metadata::{Malformed, Metadata, sidecar_path};
use crate::files::{self, Fence};
use crate::format::{Document, ReadError};
use crate::input::Syntax;

type SharedMetadata = Arc<Result<Metadata, Malformed>>;

#[derive(Default)]
pub struct Library {
    sidecar: Option<String>,
    fence: Fence,
    exists: Cache<bool>,
    listings: Cache<Arc<[String]>>,
    anchors: Cache<Option<Result<Arc<Anchors>, String>>>,
    metadata: Cache<SharedMetadata>,
    /// For each compared key and each of its values, the names of the documents that have it, sorted.
    holders: Arc<HashMap<String, HashMap<String, Vec<String>>>>,
    /// For a document that shares its file or its sidecar, the first of them, which stands for all in `holders`.
    owners: Arc<HashMap<PathBuf, String>>,
    outside: Option<Box<Outside>>,
}

/// For the documents that the user named outside the fence. It has its own caches, so that what it
/// reads cannot reach the others.
struct Outside {
    folders: HashSet<PathBuf>,
    library: Library,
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

impl Library {
    /// `documents` is the whole set, each with its name. Nothing outside `fence` is read for a
    /// document inside it.
    pub fn new(brief: &Brief, documents: &[(&str, &Path)], fence: Fence) -> Self {
        let folders: HashSet<&Path> =
            documents.iter().filter_map(|(_, path)| path.parent()).collect();
        let is_outside =
            |folder: &&Path| !fence.allows(folder) && fence.for_named(folder).allows(folder);
        let folders: HashSet<PathBuf> =
            folders.into_iter().filter(is_outside).map(Path::to_owned).collect();
        let within = |fence| Self { sidecar: brief.sidecar.clone(), fence, ..Self::default() };
        let mut library = within(fence);
        if !folders.is_empty() {
            library.outside =
                Some(Box::new(Outside { folders, library: within(Fence::default()) }));
        }
        if brief.reads_other_documents() {
            // Most links are to each other, and these were seen when the set was found.
            let seen = documents.iter().map(|(_, path)| (path.into(), true));
            library.exists = Cache(RwLock::new(seen.collect()));
        }
        if brief.rules().any(|rule| rule.compared_key().is_some()) {
            let (mut real, mut firsts) = (files::RealPaths::default(), HashMap::new());
            let owner = |&(name, path): &(&str, &Path)| {
                let source = library.sidecar_of(path).unwrap_or_else(|| real.of(path));
                let first: &String = firsts.entry(source).or_insert_with(|| name.to_owned());
                (first != name).then(|| (path.to_owned(), first.clone()))
            };
            library.owners = Arc::new(documents.iter().filter_map(owner).collect());
        }
        for key in brief.rules().filter_map(super::Rule::compared_key) {
            let values_of = |&(name, path): &(&str, &Path)| {
                let metadata = library.of(path).metadata(path);
                let values = (*metadata).iter().flat_map(|metadata| metadata.scalars(key));
                values
                    .map(|value| (value, library.holder(name, Some(path)).to_owned()))
                    .collect::<Vec<_>>()
            };
            let mut pairs: Vec<(String, String)> =
                documents.par_iter().with_max_len(16).flat_map_iter(values_of).collect();
            pairs.sort_unstable();
            pairs.dedup();
            let mut holders: HashMap<String, Vec<String>> = HashMap::new();
            pairs
                .into_iter()
                .for_each(|(value, name)| holders.entry(value).or_default().push(name));
            Arc::make_mut(&mut library.holders).insert(key.to_owned(), holders);
        }
        if let Some(outside) = &mut library.outside {
            outside.library.holders = library.holders.clone();
            outside.library.owners = library.owners.clone();
        }
        library
    }

    /// The library as one of its documents may see it.
    pub fn of(&self, document: &Path) -> &Self {
        match (&self.outside, document.parent()) {
            (Some(outside), Some(folder)) if outside.folders.contains(folder) => &outside.library,
            _ => self,
        }
    }

    fn sidecar_of(&self, document: &Path) -> Option<PathBuf> {
        Some(files::resolve(document.parent()?, &sidecar_path(document, self.sidecar.as_ref()?)))
    }

    /// The name that a document has among the [`holders`](Self::holders).
    pub(super) fn holder<'a>(&'a self, name: &'a str, file: Option<&Path>) -> &'a str {
        file.and_then(|file| self.owners.get(file)).map_or(name, String::as_str)
    }

    pub(super) fn holders(&self, key: &str, value: &str) -> &[String] {
        self.holders.get(key).and_then(|values| values.get(value)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn exists(&self, path: &Path) -> bool {
        self.exists.get(path, || path.exists())
    }

    /// The names in a folder, sorted.
    pub(super) fn listing(&self, folder: &Path) -> Arc<[String]> {
        self.listings.get(folder, || {
            if self.fence.allows(folder) { files::names_in(folder).into() } else { [].into() }
        })
    }

    /// None for what is not a Markdown file. The error says why one cannot be read.
    pub(super) fn anchors(&self, path: &Path) -> Option<Result<Arc<Anchors>, String>> {
        if !files::is_markdown(path) {
            return None;
        }
        let read = || match Document::open(path, &Default::default(), &self.fence) {
            Ok(document) => Some(Ok(Arc::new(Anchors::of(document.tree())))),
            Err(_) if path.is_dir() => None,
            Err(error) => Some(Err(error.to_string())),
        };
        self.anchors.get(path, read)
    }

    /// The metadata of the document at `path`, as it is on disk.
    pub(super) fn metadata(&self, path: &Path) -> SharedMetadata {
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

    /// The front matter of a document that is open, which a bot may have changed.
    pub(super) fn own_front_matter(
        &self,
        file: Option<&Path>,
        front_matter: Option<&str>,
    ) -> SharedMetadata {
        let is_same = |cached: &SharedMetadata| {
            (**cached).as_ref().is_ok_and(|cached| Some(cached.source.text()) == front_matter)
        };
        let cached = file.and_then(|file| self.metadata.peek(file)).filter(is_same);
        cached.unwrap_or_else(|| Arc::new(Metadata::of_front_matter(front_matter)))
    }
}
