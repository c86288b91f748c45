//! Windows.
//!
//! A new file or folder inherits the access list of the folder that it is in. So what is private
//! is kept in the user's profile, and nothing here sets permissions.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Read};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

/// Opens a link itself, not what it points to.
const FILE_FLAG_OPEN_REPARSE_POINT: u32 = 0x0020_0000;

/// A path or a pattern with `/` between its names, as reports and globs have it. So a backslash in
/// a pattern is a separator, and escapes nothing.
pub fn with_slashes(path: &str) -> Cow<'_, str> {
    if path.contains('\\') { path.replace('\\', "/").into() } else { path.into() }
}

/// A path as git spells it: in UTF-8, with slashes.
pub(crate) fn path_to_bytes(path: &Path) -> Cow<'_, [u8]> {
    let bytes = path.as_os_str().as_encoded_bytes();
    bytes.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect()
}

/// The path that git, or a state directory, spells with these bytes. What is not UTF-8 is replaced.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).replace('/', "\\").into()
}

/// The rest of a path that is inside a folder. Either may have either separator.
pub(crate) fn path_below<'a>(path: &'a Path, folder: &Path) -> Option<&'a Path> {
    path.strip_prefix(folder).ok().filter(|rest| !rest.as_os_str().is_empty())
}

/// What tells the file at a real path from all others, even once it has been replaced. A file
/// answers to its name in any case, and to a short name such as `DOCUME~1`.
pub(crate) fn file_identity(real_path: &Path) -> Cow<'_, [u8]> {
    // A file that is not there yet has to get the identity that it will have once it is.
    let in_long_names = real_path.ancestors().find_map(|ancestor| {
        let mut path = fs::canonicalize(ancestor).ok()?;
        path.extend(real_path.strip_prefix(ancestor).ok()?);
        Some(path)
    });
    let path = in_long_names.as_deref().unwrap_or(real_path);
    path.to_string_lossy().to_uppercase().into_bytes().into()
}

/// Whether this name may open a folder's `.git`. Windows ignores case, a stream's name after a
/// colon, and dots and spaces at the end. It also knows the folder by a short name.
pub(crate) fn may_name_git_folder(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    let name = name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']);
    name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case("git~1")
}

/// Opens a file for reading. Windows never waits for a pipe's other end.
pub(crate) fn open_without_waiting(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Reads into the spare capacity of `bytes`, and says how much it read.
pub(crate) fn read_more(file: &File, bytes: &mut Vec<u8>) -> io::Result<usize> {
    let spare = bytes.capacity() - bytes.len();
    file.take(spare as u64).read_to_end(bytes)
}

/// Options that follow no link, for a file in a private folder.
pub(crate) fn private_file_options() -> OpenOptions {
    let mut options = File::options();
    options.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT);
    options
}

/// Makes a path's missing folders, which are as private as the folder above them.
pub fn create_private_folders(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

/// Whether it is a folder, and neither a link nor a junction. Its access list is not read.
pub(crate) fn is_private_folder(found: &Metadata) -> bool {
    found.is_dir()
}

/// Where this user's locks are kept: in the part of the profile that stays on this machine.
pub(crate) fn default_lock_folder() -> PathBuf {
    let local_data = std::env::var_os("LOCALAPPDATA").filter(|folder| !folder.is_empty());
    local_data.map_or_else(std::env::temp_dir, PathBuf::from).join("docmuster").join("locks")
}

/// Opens the file whose lock stands for a whole folder. The folder itself cannot be locked.
pub(crate) fn open_folder_lock(folder: &Path) -> io::Result<File> {
    private_file_options().write(true).create(true).truncate(false).open(folder.join("gate"))
}

/// Windows has no documented call that syncs a folder. NTFS journals changes to its entries.
pub(crate) fn sync_folder(_folder: &Path) -> io::Result<()> {
    Ok(())
}

/// Builds a temporary file that will take the place of `_old`, or be a new file.
pub(crate) fn draft_builder(_old: Option<&Metadata>) -> tempfile::Builder<'static, 'static> {
    tempfile::Builder::new()
}

/// Gives a file the attributes of `old`. It keeps the access list that it has from its folder.
pub(crate) fn copy_access(file: &File, old: &Metadata) -> io::Result<()> {
    file.set_permissions(old.permissions())
}

/// Gives the limit on open files, of which Windows has none that a run could reach.
pub fn raise_open_file_limit(_wanted: u64) -> Option<u64> {
    None
}

/// Ends the process at once, with no cleaning up.
pub(crate) fn kill_this_process() {
    std::process::abort()
}
