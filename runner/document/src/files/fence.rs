use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::{FileError, RealPaths, text, work_tree};
use crate::os;
use crate::sync::locked;

/// Limits reading to git work trees, so that a link or a path in a pull request cannot get a file
/// from outside quoted in a report. The default allows everything.
#[derive(Clone, Default)]
pub struct Fence(Option<Arc<Bounds>>);

struct Bounds {
    tops: Vec<Top>,
    real: Mutex<RealPaths>,
}

/// The top of a work tree. The way to it may have links of the user's own.
struct Top {
    named: PathBuf,
    real: PathBuf,
}

impl Top {
    fn is_above(&self, path: &Path) -> bool {
        path.starts_with(&self.real) || path.starts_with(&self.named)
    }

    /// The innermost work tree on the way to `path`, unless a link led out of another to get there.
    fn on_way_to(path: &Path, real: &mut RealPaths) -> Option<Self> {
        let named = work_tree(path)?;
        let top = Self { named: named.to_owned(), real: real.of(named) };
        let outer = named.parent().filter(|_| top.named != top.real);
        let outer = outer.and_then(|parent| Self::on_way_to(parent, real));
        Some(outer.filter(|outer| !top.real.starts_with(&outer.real)).unwrap_or(top))
    }
}

impl Fence {
    /// Around the git work tree that holds `folder`, if one does.
    pub fn around(folder: &Path) -> Self {
        Self::around_all([folder])
    }

    /// Around the work trees that hold any of these absolute paths.
    pub fn around_all(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let (mut tops, mut real) = (Vec::<Top>::new(), RealPaths::default());
        for path in paths {
            if !tops.iter().any(|top| top.is_above(path.as_ref())) {
                tops.extend(Top::on_way_to(path.as_ref(), &mut real));
            }
        }
        Self((!tops.is_empty()).then(|| Arc::new(Bounds { tops, real: Mutex::new(real) })))
    }

    /// This fence if `path` is inside it by name, and else none: the user asked for that file.
    #[must_use]
    pub fn for_named(&self, path: &Path) -> Self {
        Self(self.0.clone().filter(|bounds| bounds.tops.iter().any(|top| top.is_above(path))))
    }

    /// Whether an absolute path, with its links followed, is inside the fence and not in `.git`.
    pub fn allows(&self, path: &Path) -> bool {
        self.0.as_ref().is_none_or(|bounds| {
            let real = locked(&bounds.real).of(path);
            // In CI, git's folders hold credentials.
            let is_open = |way: &Path| !way.iter().any(os::may_name_git_folder);
            bounds.tops.iter().any(|top| real.strip_prefix(&top.real).is_ok_and(is_open))
        })
    }

    fn admit<'a>(&self, path: &'a Path) -> Result<&'a Path, FileError> {
        if self.allows(path) { Ok(path) } else { Err(FileError::Outside) }
    }

    /// Reads a file that the fence allows.
    pub fn read_bytes(&self, path: &Path) -> Result<Vec<u8>, FileError> {
        text::read_bytes(self.admit(path)?)
    }

    /// Reads a UTF-8 file that the fence allows.
    pub fn read_text(&self, path: &Path) -> Result<String, FileError> {
        text::read_text(self.admit(path)?)
    }

    /// The whole lines in about the first kilobyte of a file that the fence allows.
    pub fn read_first_lines(&self, path: &Path) -> Result<String, FileError> {
        text::read_first_lines(self.admit(path)?)
    }
}
