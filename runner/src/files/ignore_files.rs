//! The `.gitignore` files that count in a folder.
//!
//! Like git, and unlike the `ignore` crate's walk, it reads none that is a link, which could lead
//! out of the work tree or to a device.

use std::path::Path;
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{read_bytes, without_bom, work_tree};

/// The outermost first.
#[derive(Clone, Default)]
pub struct IgnoreFiles(Vec<Rc<Gitignore>>);

impl IgnoreFiles {
    /// Those of the folders above this one, up to the top of its work tree.
    pub fn above(folder: &Path) -> Self {
        let top = work_tree(folder);
        let is_inside = |above: &&Path| top.is_none_or(|top| above.starts_with(top));
        let folders: Vec<&Path> = folder.ancestors().skip(1).take_while(is_inside).collect();
        folders.into_iter().rev().fold(Self::default(), Self::with)
    }

    /// These and a folder's own.
    pub fn with(mut self, folder: &Path) -> Self {
        self.0.extend(read(folder).map(Rc::new));
        self
    }

    pub fn list(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|file| file.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

fn read(folder: &Path) -> Option<Gitignore> {
    let path = Some(folder.join(".gitignore")).filter(|path| !path.is_symlink())?;
    let (bytes, mut builder) = (read_bytes(&path).ok()?, GitignoreBuilder::new(folder));
    for line in without_bom(&String::from_utf8_lossy(&bytes)).lines() {
        // To git, a malformed pattern matches nothing.
        let _ = builder.add_line(None, line);
    }
    builder.build().ok()
}

/// Whether a search would pass over a file that is not there yet.
pub fn is_ignored(file: &Path) -> bool {
    let is_passed_over = |path: &Path| {
        path.ends_with(".docmuster") || IgnoreFiles::above(path).list(path, path != file)
    };
    let top = work_tree(file);
    file.ancestors().take_while(|&path| Some(path) != top).any(is_passed_over)
}
