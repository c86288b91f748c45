use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::{FileError, RealPaths, text, work_tree};

/// Keeps a link or a path that a pull request can change from having a file outside the repository
/// quoted. The default has no bounds.
#[derive(Clone, Default)]
pub struct Fence(Option<Arc<Bounds>>);

struct Bounds {
    top: PathBuf,
    real: Mutex<RealPaths>,
}

impl Fence {
    /// Around the git work tree that holds `folder`, if one does.
    pub fn around(folder: &Path) -> Self {
        let mut real = RealPaths::default();
        Self(
            work_tree(folder)
                .map(|top| Arc::new(Bounds { top: real.of(top), real: Mutex::new(real) })),
        )
    }

    /// This fence if `path` is inside it by name, and else none: the user asked for that file.
    #[must_use]
    pub fn for_named(&self, path: &Path) -> Self {
        Self(self.0.clone().filter(|bounds| path.starts_with(&bounds.top)))
    }

    pub fn allows(&self, path: &Path) -> bool {
        self.0.as_ref().is_none_or(|bounds| {
            let real = bounds.real.lock().unwrap_or_else(PoisonError::into_inner).of(path);
            // In CI the repository's own folder holds credentials.
            real.strip_prefix(&bounds.top).is_ok_and(|inside| !inside.starts_with(".git"))
        })
    }

    fn admit<'a>(&self, path: &'a Path) -> Result<&'a Path, FileError> {
        if self.allows(path) { Ok(path) } else { Err(FileError::Outside) }
    }

    pub fn read_bytes(&self, path: &Path) -> Result<Vec<u8>, FileError> {
        text::read_bytes(self.admit(path)?)
    }

    pub fn read_text(&self, path: &Path) -> Result<String, FileError> {
        text::read_text(self.admit(path)?)
    }

    pub fn read_first_lines(&self, path: &Path) -> Result<String, FileError> {
        text::read_first_lines(self.admit(path)?)
    }
}
