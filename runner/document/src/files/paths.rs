use std::collections::HashMap;
use std::fs;
use std::path::{Component, MAIN_SEPARATOR_STR, Path, PathBuf, is_separator};

use crate::os;

/// A relative address from an absolute, normal folder, without looking at the disk.
pub fn joined(folder: &Path, address: &str) -> PathBuf {
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + address.len() + 1);
    path.push(folder.components().as_path());
    for step in address.split(is_separator) {
        match step {
            "" | "." => {}
            ".." => drop(path.pop()),
            name => {
                // `PathBuf::push` would take a name such as `c:d` for a drive on Windows.
                let text = path.as_mut_os_string();
                if !text.as_encoded_bytes().last().is_some_and(|&byte| is_separator(byte.into())) {
                    text.push(MAIN_SEPARATOR_STR);
                }
                text.push(name);
            }
        }
    }
    path
}

/// A path that the user gave, from the absolute `folder`. Unlike in [`joined`], `..` after a
/// symbolic link means what it does to the system.
pub fn resolve(folder: &Path, path: &Path) -> PathBuf {
    path.components().fold(folder.to_owned(), |mut resolved, component| {
        match component {
            Component::CurDir => {}
            Component::ParentDir if resolved.is_symlink() => {
                resolved = RealPaths::default().of(&resolved.join(".."))
            }
            Component::ParentDir => drop(resolved.pop()),
            other => resolved.push(other),
        }
        resolved
    })
}

/// The names in a folder, sorted. One that cannot be read has none.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort_unstable();
    names
}

/// The way from `folder` to `path`, with `/` between its names. Both are absolute and normal.
pub fn relative(path: &Path, folder: &Path) -> String {
    if let Some(rest) = os::path_below(path, folder) {
        return portable_name(rest);
    }
    let way = way(path, folder);
    if way.as_os_str().is_empty() { ".".to_owned() } else { portable_name(&way) }
}

/// A path as reports and messages spell it on every system, with `/` between its names.
pub fn portable_name(path: &Path) -> String {
    os::with_slashes(&path.to_string_lossy()).into_owned()
}

pub(super) fn way(path: &Path, folder: &Path) -> PathBuf {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

/// An absolute path as a message shows it: from the working directory.
pub fn shown(path: &Path) -> String {
    match std::env::current_dir() {
        Ok(here) if path.is_absolute() => relative(path, &here),
        _ => portable_name(path),
    }
}

/// The top of the git work tree that holds `folder`.
pub fn work_tree(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|ancestor| ancestor.join(".git").exists())
}

/// Follows symbolic links in absolute paths that need not exist, remembering the folders.
#[derive(Default)]
pub struct RealPaths {
    folders: HashMap<PathBuf, PathBuf>,
}

impl RealPaths {
    /// The path with every link in it followed.
    pub fn of(&mut self, path: &Path) -> PathBuf {
        self.follow(path, 40)
    }

    fn follow(&mut self, path: &Path, links_left: u8) -> PathBuf {
        let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else {
            return path.to_owned();
        };
        if !self.folders.contains_key(parent) {
            let real = self.follow(parent, links_left);
            self.folders.insert(parent.to_owned(), real);
        }
        let folder = &self.folders[parent];
        let real = match last {
            Component::ParentDir => return folder.parent().unwrap_or(folder).to_owned(),
            name => folder.join(name),
        };
        match fs::read_link(&real) {
            Ok(target) if links_left > 0 => self.follow(&folder.join(target), links_left - 1),
            _ => real,
        }
    }
}
