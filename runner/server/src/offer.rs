//! What a server is asked to serve. An invitation keeps this, and opens no server that has more.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use docmuster_document::files::{Glob, Ignored, RealPaths};
use docmuster_engine::manifest::{DocumentPlan, DocumentSource, Plan};
use docmuster_engine::store::{Store, StoreError};
use serde::{Deserialize, Serialize};

use super::paths::files_at;

/// The arguments of a server.
pub enum Offer {
    /// The documents of the plan's manifest.
    Manifest,
    /// Files and folders, by their absolute paths.
    Paths(Vec<PathBuf>),
}

/// Where some of a server's documents come from. This is stored with each invitation.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Source {
    /// A file or a folder with every link followed, as the store writes a path.
    Path(String),
    /// A pattern in the manifest, and the real folder in which its search started. It does not
    /// stand for the targets of links among its matches.
    Glob { pattern: String, exclude: Vec<String>, base: String },
    /// The id of a document that is written in the manifest.
    Text(String),
}

/// How many of a server's documents an invitation is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Nothing,
    Part,
    All,
}

fn served_documents(plan: &Plan) -> impl Iterator<Item = &DocumentPlan> {
    plan.documents.iter().filter(|it| it.fork_of.is_none() && it.remote().is_none())
}

fn path_source(store: &Store, real: &mut RealPaths, path: &Path) -> Result<Source, StoreError> {
    store.stored_path(&real.of(path)).map(Source::Path)
}

/// The source that stands for this document and no other.
fn own_source(
    store: &Store,
    real: &mut RealPaths,
    document: &DocumentPlan,
) -> Result<Source, StoreError> {
    match &document.source {
        DocumentSource::File(path) => path_source(store, real, path),
        _ => Ok(Source::Text(document.id.clone())),
    }
}

impl Offer {
    pub(super) fn sources(&self, store: &Store, plan: &Plan) -> Result<Vec<Source>, StoreError> {
        let mut real = RealPaths::default();
        if let Self::Paths(paths) = self {
            return paths.iter().map(|path| path_source(store, &mut real, path)).collect();
        }
        let mut sources = Vec::new();
        for glob in &plan.globs {
            sources.push(Source::Glob {
                pattern: glob.pattern.clone(),
                exclude: glob.exclude.clone(),
                base: store.stored_path(&glob.real_base)?,
            });
        }
        for document in served_documents(plan) {
            if !document.from_glob || document.file().is_some_and(Path::is_symlink) {
                sources.push(own_source(store, &mut real, document)?);
            }
        }
        Ok(sources)
    }
}

impl Source {
    /// The files that a server would have from it now. None if they cannot be listed, or if a link
    /// now leads from its path to another place.
    fn files(&self, store: &Store, plan: &Plan) -> Option<Vec<PathBuf>> {
        let leads_to = |path: &Path, stored: &str| {
            store.stored_path(&RealPaths::default().of(path)).is_ok_and(|real| real == stored)
        };
        match self {
            Self::Path(stored) => {
                let path = store.path_from(stored).ok().filter(|path| leads_to(path, stored))?;
                files_at(&path).ok()
            }
            Self::Glob { pattern, exclude, base } => {
                let glob = Glob::new(&plan.folder, pattern).ok();
                let mut glob = glob.filter(|glob| leads_to(glob.base(), base))?;
                for excluded in exclude {
                    glob.exclude(&plan.folder, excluded).ok()?;
                }
                let mut found = glob.find(Ignored::Keep).ok()?;
                found.retain(|file| !file.is_symlink());
                Some(found)
            }
            Self::Text(_) => None,
        }
    }
}

/// Holds what an invitation was made for against a server, which has the `served` sources.
pub(super) fn reach(
    invited: &[Source],
    served: &[Source],
    store: &Store,
    plan: &Plan,
) -> Result<Reach, StoreError> {
    let mut allowed: HashSet<Source> = invited.iter().cloned().collect();
    if served.iter().all(|source| allowed.contains(source)) {
        return Ok(Reach::All);
    }
    let mut real = RealPaths::default();
    for file in invited.iter().filter_map(|source| source.files(store, plan)).flatten() {
        allowed.insert(path_source(store, &mut real, &file)?);
    }
    let (mut has_inside, mut has_outside) = (false, false);
    for document in served_documents(plan) {
        let is_inside = allowed.contains(&own_source(store, &mut real, document)?);
        has_inside |= is_inside;
        has_outside |= !is_inside;
    }
    Ok(match (has_inside, has_outside) {
        (true, false) => Reach::All,
        (true, true) => Reach::Part,
        (false, _) => Reach::Nothing,
    })
}
