//! Kernel locks, which a killed process frees.
//!
//! A run may hold more documents than it can have files open. So it locks one file in the user's
//! runtime folder, which lists the real paths that it holds.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{names_in, shown};
use crate::os;

const LIST: &str = "holder-";
const NOTES: &str = "notes";
/// A killed process takes a moment to let go, and one that only looks at a lock holds it briefly.
const PATIENCE: Duration = Duration::from_millis(150);

/// Why files could not be taken for editing.
#[derive(Debug, thiserror::Error)]
pub enum LockError {
    /// Another process has one of them.
    #[error("`{}` is being edited by {holder}", shown(.path))]
    Held {
        /// The file.
        path: PathBuf,
        /// What that process calls itself.
        holder: String,
    },
    /// The folder for locks cannot be used.
    #[error("cannot keep locks in `{}`: {cause}", .folder.display())]
    Folder {
        /// That folder.
        folder: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
}

/// A file that is locked for as long as this lives.
pub struct Lock {
    /// Closing it frees the lock.
    _file: File,
    path: PathBuf,
}

fn open(path: &Path, create: bool) -> io::Result<File> {
    os::private_file_options().read(true).write(true).create(create).open(path)
}

fn patiently<T>(mut attempt: impl FnMut() -> T, is_busy: impl Fn(&T) -> bool) -> T {
    let began = Instant::now();
    loop {
        match attempt() {
            result if is_busy(&result) && began.elapsed() < PATIENCE => {
                std::thread::sleep(Duration::from_millis(5));
            }
            result => return result,
        }
    }
}

impl Lock {
    /// Locks a file, which is created if it is missing. None if another process holds it.
    pub fn take(path: PathBuf) -> io::Result<Option<Self>> {
        let file = open(&path, true)?;
        match patiently(|| file.try_lock(), Result::is_err) {
            Ok(()) => Ok(Some(Self { _file: file, path })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// Whether a living process has taken this lock.
    pub fn is_held(path: &Path) -> bool {
        open(path, false).is_ok_and(|file| file.try_lock_shared().is_err())
    }

    /// Removes the lock's file, for a lock whose name nobody will ask for again.
    pub fn discard(&self) {
        let _ = fs::remove_file(&self.path);
    }

    /// Keeps a note among this user's locks, where no copy of a state directory takes it along.
    pub fn write_note(name: &str, text: &str) -> io::Result<()> {
        let folder = runtime_folder();
        prepare(&folder)?;
        let notes = folder.join(NOTES);
        os::create_private_folders(&notes)?;
        let mut draft = tempfile::NamedTempFile::new_in(&notes)?;
        draft.write_all(text.as_bytes())?;
        draft.persist(notes.join(name))?;
        Ok(())
    }

    /// What [`Self::write_note`] last kept under this name.
    pub fn read_note(name: &str) -> Option<String> {
        let folder = runtime_folder();
        prepare(&folder).ok()?;
        fs::read_to_string(folder.join(NOTES).join(name)).ok()
    }
}

/// Files that no other docmuster of this user edits in place while this lives.
pub struct HeldFiles(Option<Lock>);

impl HeldFiles {
    /// Takes all of the real `paths` or none. `holder` is what others are told, such as "process 7".
    pub fn take(paths: &[&Path], holder: &str) -> Result<Self, LockError> {
        if paths.is_empty() {
            return Ok(Self(None));
        }
        let folder = runtime_folder();
        let attempt = || {
            Self::enter(&folder, paths, holder)
                .unwrap_or_else(|cause| Err(LockError::Folder { folder: folder.clone(), cause }))
        };
        patiently(attempt, |result| matches!(result, Err(LockError::Held { .. })))
    }

    fn enter(folder: &Path, paths: &[&Path], holder: &str) -> io::Result<Result<Self, LockError>> {
        let identities: Vec<_> = paths.iter().map(|path| os::file_identity(path)).collect();
        prepare(folder)?;
        let gate = os::open_folder_lock(folder)?;
        gate.lock()?;
        for name in names_in(folder).iter().filter(|name| name.starts_with(LIST)) {
            let (path, mut list) = (folder.join(name), Vec::new());
            // Its holder may have just ended.
            let Ok(mut file) = open(&path, false) else { continue };
            if file.try_lock().is_ok() {
                let _ = fs::remove_file(path);
                continue;
            }
            file.read_to_end(&mut list)?;
            let mut entries = list.split(|&byte| byte == 0);
            let holder = String::from_utf8_lossy(entries.next().unwrap_or_default()).into_owned();
            let held: HashSet<&[u8]> = entries.collect();
            if let Some(index) = identities.iter().position(|it| held.contains(&**it)) {
                return Ok(Err(LockError::Held { path: paths[index].to_owned(), holder }));
            }
        }
        let mut entries = vec![holder.as_bytes()];
        entries.extend(identities.iter().map(AsRef::<[u8]>::as_ref));
        let path = folder.join(format!("{LIST}{:016x}", fastrand::u64(..)));
        let mut file = open(&path, true)?;
        file.write_all(&entries.join(&0))?;
        // On Windows a shared lock bars writing, and an exclusive one would bar others from reading.
        file.try_lock_shared()?;
        Ok(Ok(Self(Some(Lock { _file: file, path }))))
    }
}

impl Drop for HeldFiles {
    fn drop(&mut self) {
        self.0.iter().for_each(Lock::discard);
    }
}

fn runtime_folder() -> PathBuf {
    let chosen = std::env::var_os("DOCMUSTER_RUNTIME_DIR").filter(|folder| !folder.is_empty());
    chosen.map_or_else(os::default_lock_folder, Into::into)
}

fn prepare(folder: &Path) -> io::Result<()> {
    os::create_private_folders(folder)?;
    if os::is_private_folder(&fs::symlink_metadata(folder)?) {
        Ok(())
    } else {
        Err(io::Error::other("it is a link, or others may write to it"))
    }
}
