//! What a server is asked to serve. An invitation keeps this, and opens no server that has more.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use docmuster_document::files;
use docmuster_document::files::{FindError, Glob, Ignored, RealPaths};
use docmuster_engine::manifest::{DocumentPlan, DocumentSource, Plan};
use docmuster_engine::store::{Store, StoreError};
use serde::{Deserialize, Serialize};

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
    /// A pattern in the manifest.
    Glob { pattern: String, exclude: Vec<String> },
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

/// The files that a path stands for: itself, or the Markdown files of a folder.
pub fn files_at(path: &Path) -> Result<Vec<PathBuf>, FindError> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Glob::folder(path)?.find(Ignored::Skip)?;
    // A link in a folder does not bring in a file from elsewhere.
    let mut real = RealPaths::default();
    let folder = real.of(path);
    found.retain(|file| real.of(file).starts_with(&folder));
    Ok(found)
}

/// Keeps one path for each file: its own if that is among them, or else the first link to it.
pub fn without_aliases(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut real = RealPaths::default();
    let mut best: HashMap<PathBuf, (bool, bool, usize)> = HashMap::new();
    for (index, path) in paths.iter().enumerate() {
        let file = real.of(path);
        // A file that is reached through a linked folder still has its own name.
        let rank = (path.is_symlink(), *path != file, index);
        best.entry(file).and_modify(|known| *known = rank.min(*known)).or_insert(rank);
    }
    let mut kept: Vec<usize> = best.into_values().map(|(.., index)| index).collect();
    kept.sort_unstable();
    kept.into_iter().map(|index| std::mem::take(&mut paths[index])).collect()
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

/// A plan has only the matches, so the patterns are read from the manifest.
fn globs_of(manifest: &Path) -> Option<Vec<Source>> {
    let table: toml::Table = toml::from_str(&files::read_text(manifest).ok()?).ok()?;
    let glob = |entry: &toml::Value| {
        let exclude = match entry.get("exclude") {
            Some(toml::Value::String(one)) => vec![one.clone()],
            Some(list) => list.clone().try_into().ok()?,
            None => Vec::new(),
        };
        Some(Source::Glob { pattern: entry.get("glob")?.as_str()?.to_owned(), exclude })
    };
    Some(table.get("documents")?.as_array()?.iter().filter_map(glob).collect())
}

impl Offer {
    pub(super) fn sources(&self, store: &Store, plan: &Plan) -> Result<Vec<Source>, StoreError> {
        let mut real = RealPaths::default();
        if let Self::Paths(paths) = self {
            return paths.iter().map(|path| path_source(store, &mut real, path)).collect();
        }
        let globs = globs_of(&plan.origin);
        let has_globs = globs.is_some();
        let mut sources = globs.unwrap_or_default();
        for document in served_documents(plan).filter(|it| !(it.from_glob && has_globs)) {
            sources.push(own_source(store, &mut real, document)?);
        }
        Ok(sources)
    }
}

impl Source {
    /// The files that a server would have from it now. What cannot be listed gives none.
    fn files(&self, store: &Store, plan: &Plan) -> Vec<PathBuf> {
        let list = || match self {
            Self::Path(stored) => files_at(&store.path_from(stored).ok()?).ok(),
            Self::Glob { pattern, exclude } => {
                let mut glob = Glob::new(&plan.folder, pattern).ok()?;
                for excluded in exclude {
                    glob.exclude(&plan.folder, excluded).ok()?;
                }
                glob.find(Ignored::Keep).ok()
            }
            Self::Text(_) => None,
        };
        list().unwrap_or_default()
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
    for file in invited.iter().flat_map(|source| source.files(store, plan)) {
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
