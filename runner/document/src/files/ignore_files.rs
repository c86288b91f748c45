//! What git ignores: all that the `.gitignore` files list, except what it tracks.
//!
//! Like git, and unlike the `ignore` crate's walk, it reads no `.gitignore` that is a link, which
//! could lead out of the work tree or to a device.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::git_index::{IndexError, Tracked};
use super::{read_bytes, without_bom, work_tree};
use crate::os;

/// The rules that hold in one folder. The default ignores nothing.
#[derive(Clone, Default)]
pub(super) struct IgnoreRules {
    /// The outermost first.
    lists: Vec<Rc<Gitignore>>,
    /// The folder is listed itself, and is searched only for what is tracked.
    is_all_listed: bool,
    work_tree: Option<Rc<WorkTree>>,
}

struct WorkTree {
    top: PathBuf,
    /// Read when a list first matches something.
    tracked: OnceCell<Tracked>,
}

impl WorkTree {
    fn at(top: &Path) -> Rc<Self> {
        Rc::new(Self { top: top.to_owned(), tracked: OnceCell::new() })
    }

    fn tracks(&self, path: &Path, is_folder: bool) -> Result<bool, IndexError> {
        let tracked = match self.tracked.get() {
            Some(tracked) => tracked,
            None => {
                let read = Tracked::read(&self.top)?;
                self.tracked.get_or_init(|| read)
            }
        };
        Ok(os::path_below(path, &self.top).is_some_and(|path| tracked.has(path, is_folder)))
    }
}

impl IgnoreRules {
    /// Those of the folders above this one, up to the top of its work tree.
    pub(super) fn above(folder: &Path) -> Self {
        let top = work_tree(folder);
        let is_inside = |above: &&Path| top.is_none_or(|top| above.starts_with(top));
        let folders: Vec<&Path> = folder.ancestors().skip(1).take_while(is_inside).collect();
        let lists = folders.into_iter().rev().filter_map(read).map(Rc::new).collect();
        Self { lists, is_all_listed: false, work_tree: top.map(WorkTree::at) }
    }

    /// Goes on in a folder that has a `.git`. A submodule has only its own rules.
    pub(super) fn enter_work_tree(&mut self, top: &Path) {
        if self.work_tree.is_some() {
            *self = Self::default();
        }
        self.work_tree = Some(WorkTree::at(top));
    }

    /// Adds a folder's own `.gitignore`.
    pub(super) fn add_list_of(&mut self, folder: &Path) {
        self.lists.extend(read(folder).map(Rc::new));
    }

    /// The rules that reach into a subfolder, or none if all of it is ignored.
    pub(super) fn within(&self, folder: &Path) -> Result<Option<Self>, IndexError> {
        let is_all_listed = self.lists(folder, true);
        let is_ignored = is_all_listed && !self.tracks(folder, true)?;
        Ok((!is_ignored).then(|| Self { is_all_listed, ..self.clone() }))
    }

    pub(super) fn ignores(&self, file: &Path) -> Result<bool, IndexError> {
        Ok(self.lists(file, false) && !self.tracks(file, false)?)
    }

    fn lists(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.lists.iter().rev().map(|file| file.matched(path, is_folder));
        self.is_all_listed
            || verdicts.find(|verdict| !verdict.is_none()).is_some_and(|it| it.is_ignore())
    }

    fn tracks(&self, path: &Path, is_folder: bool) -> Result<bool, IndexError> {
        self.work_tree.as_ref().map_or(Ok(false), |tree| tree.tracks(path, is_folder))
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
    let top = work_tree(file);
    let steps = || file.ancestors().take_while(|&path| Some(path) != top);
    let is_listed = |path: &Path| IgnoreRules::above(path).lists(path, path != file);
    // The search itself reports an index that cannot be read.
    let is_tracked = || IgnoreRules::above(file).tracks(file, false).unwrap_or(false);
    steps().any(|path| path.ends_with(".docmuster")) || steps().any(is_listed) && !is_tracked()
}
