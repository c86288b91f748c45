use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path, PathBuf};

/// A relative address from an absolute, normal folder, without looking at the disk.
pub fn joined(folder: &Path, address: &str) -> PathBuf {
    let mut path = Vec::with_capacity(folder.as_os_str().len() + address.len() + 1);
    path.extend(
        folder.as_os_str().as_bytes().strip_suffix(b"/").unwrap_or(folder.as_os_str().as_bytes()),
    );
    for step in address.split('/') {
        match step {
            "" | "." => {}
            ".." => path.truncate(memchr::memrchr(b'/', &path).unwrap_or(0)),
            name => {
                path.push(b'/');
                path.extend(name.as_bytes());
            }
        }
    }
    OsString::from_vec(if path.is_empty() { vec![b'/'] } else { path }).into()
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

/// The rest of a path that is inside a folder. Both are normal, so their bytes can be compared.
pub(super) fn below<'a>(path: &'a Path, folder: &Path) -> Option<&'a Path> {
    let folder = folder.as_os_str().as_bytes();
    let rest =
        path.as_os_str().as_bytes().strip_prefix(folder.strip_suffix(b"/").unwrap_or(folder))?;
    Some(Path::new(OsStr::from_bytes(rest.strip_prefix(b"/")?)))
}

/// The way from `folder` to `path`. Both are absolute and normal.
pub fn relative(path: &Path, folder: &Path) -> String {
    if let Some(rest) = below(path, folder) {
        return rest.to_string_lossy().into_owned();
    }
    let way = way(path, folder);
    if way.as_os_str().is_empty() { ".".to_owned() } else { way.to_string_lossy().into_owned() }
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
        _ => path.display().to_string(),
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
