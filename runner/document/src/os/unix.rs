//! Linux and macOS.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::{DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::buffer::spare_capacity;
use rustix::fs::OFlags;
use rustix::process::{self, Resource, Rlimit, Signal};

/// A path or a pattern with `/` between its names, as reports and globs have it.
pub fn with_slashes(path: &str) -> Cow<'_, str> {
    path.into()
}

/// A path as git spells it.
pub(crate) fn path_to_bytes(path: &Path) -> Cow<'_, [u8]> {
    path.as_os_str().as_bytes().into()
}

/// The path that git, or a state directory, spells with these bytes.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// The rest of a path that is inside a folder. Both are normal, so their bytes can be compared,
/// which is faster than comparing their components.
pub(crate) fn path_below<'a>(path: &'a Path, folder: &Path) -> Option<&'a Path> {
    let folder = folder.as_os_str().as_bytes();
    let folder = folder.strip_suffix(b"/").unwrap_or(folder);
    let rest = path.as_os_str().as_bytes().strip_prefix(folder)?.strip_prefix(b"/")?;
    Some(Path::new(OsStr::from_bytes(rest)))
}

/// What tells the file at a real path from all others, even once it has been replaced.
pub(crate) fn file_identity(real_path: &Path) -> Cow<'_, [u8]> {
    path_to_bytes(real_path)
}

/// Whether this name may open a folder's `.git`. macOS ignores case.
pub(crate) fn may_name_git_folder(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(".git")
}

/// Opens a file for reading. A named pipe does not make it wait for a writer.
pub(crate) fn open_without_waiting(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32).open(path)
}

/// Reads into the spare capacity of `bytes` with one system call, and says how much it read.
pub(crate) fn read_more(file: &File, bytes: &mut Vec<u8>) -> io::Result<usize> {
    Ok(rustix::io::read(file, spare_capacity(bytes))?)
}

/// Options that follow no link, and create a file for this user alone.
pub(crate) fn private_file_options() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600).custom_flags(OFlags::NOFOLLOW.bits() as i32);
    options
}

/// Makes a path's missing folders, for this user alone.
pub fn create_private_folders(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Whether it is a folder, not a link, and no other user may write to it.
pub(crate) fn is_private_folder(found: &Metadata) -> bool {
    found.is_dir() && found.uid() == process::geteuid().as_raw() && found.mode() & 0o022 == 0
}

/// Where this user's locks are kept. Not in `XDG_RUNTIME_DIR` or `TMPDIR`, which differ between a
/// shell and cron.
pub(crate) fn default_lock_folder() -> PathBuf {
    format!("/tmp/docmuster-{}", process::geteuid().as_raw()).into()
}

/// Opens the file whose lock stands for a whole folder.
pub(crate) fn open_folder_lock(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Makes the folder's new and renamed entries durable.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// Builds a temporary file that will take the place of `old`, or be a new file. A replacement is
/// private until [`copy_access`], since the old file may be.
pub(crate) fn draft_builder(old: Option<&Metadata>) -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.permissions(Permissions::from_mode(if old.is_some() { 0o600 } else { 0o666 }));
    builder
}

/// Gives a file the permissions of `old`, and its owner and group where that is allowed.
pub(crate) fn copy_access(file: &File, old: &Metadata) -> io::Result<()> {
    // Only root may give a file away, and others may at most keep its group.
    let _ = fchown(file, Some(old.uid()), Some(old.gid()))
        .or_else(|_| fchown(file, None, Some(old.gid())));
    file.set_permissions(old.permissions())
}

/// Raises the limit on open files towards `wanted`, and gives the limit that then holds, if any.
pub fn raise_open_file_limit(wanted: u64) -> Option<u64> {
    let limit = process::getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < wanted) {
        let raised = limit.maximum.unwrap_or(wanted).min(wanted);
        let _ = process::setrlimit(Resource::Nofile, Rlimit { current: Some(raised), ..limit });
    }
    process::getrlimit(Resource::Nofile).current
}

/// Ends the process at once, with no cleaning up.
pub(crate) fn kill_this_process() {
    let _ = process::kill_process(process::getpid(), Signal::KILL);
}
