//! Finds the files that the paths on a server's command line stand for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use docmuster_document::files::{FindError, Glob, Ignored, RealPaths};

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
