use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::buffer::spare_capacity;

use super::RealPaths;

const MOST_MIB: u64 = 128;

/// Why a file could not be read or written. The caller knows what the user calls the file.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it leads outside the git work tree")]
    Outside,
    #[error("it is read-only")]
    ReadOnly,
    #[error("it is larger than the limit of {MOST_MIB} MiB")]
    TooLarge,
    #[error("line {line} is not UTF-8; save the file as UTF-8")]
    NotUtf8 { line: usize },
}

/// Reads a UTF-8 file, byte-order mark included.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    into_text(read_bytes(path)?)
}

pub fn into_text(bytes: Vec<u8>) -> Result<String, FileError> {
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        FileError::NotUtf8 { line: memchr::memchr_iter(b'\n', valid).count() + 1 }
    })
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
    let (file, length) = open(path)?;
    let mut bytes = Vec::with_capacity(length + 1);
    // One call gives all of a regular file, bar rare cases that the loop takes care of.
    while bytes.len() < length
        && rustix::io::read(&file, spare_capacity(&mut bytes)).map_err(io::Error::from)? > 0
    {}
    Ok(bytes)
}

/// The whole lines in the first kilobyte or so.
pub(super) fn read_first_lines(path: &Path) -> Result<String, FileError> {
    let mut bytes = Vec::with_capacity(1500);
    rustix::io::read(open(path)?.0, spare_capacity(&mut bytes)).map_err(io::Error::from)?;
    bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |at| at + 1));
    Ok(String::from_utf8(bytes).unwrap_or_default())
}

/// The file and its length.
fn open(path: &Path) -> Result<(File, usize), FileError> {
    // Without this flag, opening a named pipe would wait for a writer.
    let file = File::options()
        .read(true)
        .custom_flags(rustix::fs::OFlags::NONBLOCK.bits() as i32)
        .open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(FileError::NotAFile);
    }
    if metadata.len() > MOST_MIB << 20 {
        return Err(FileError::TooLarge);
    }
    Ok((file, metadata.len() as usize))
}

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Gives a file new content, whole or not at all.
pub fn replace(path: &Path, content: &[u8]) -> Result<(), FileError> {
    Draft::new(path, content)?.map_or(Ok(()), Draft::commit)
}

/// New content for a file, safe on disk beside it. Dropping it leaves the file as it was.
pub struct Draft {
    file: tempfile::NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// Keeps the file's permissions, follows a symbolic link and creates missing folders. There is
    /// no draft for a file that has the content already.
    pub fn new(path: &Path, content: &[u8]) -> Result<Option<Self>, FileError> {
        let target = RealPaths::default().of(&std::path::absolute(path)?);
        let folder = target.parent().ok_or(FileError::NotAFile)?;
        let permissions = match fs::metadata(&target) {
            Ok(old) if !old.is_file() => return Err(FileError::NotAFile),
            Ok(old) if old.len() == content.len() as u64 && fs::read(&target)? == content => {
                return Ok(None);
            }
            Ok(old) if old.permissions().readonly() => return Err(FileError::ReadOnly),
            Ok(old) => Some(old.permissions()),
            Err(_) => fs::create_dir_all(folder).map(|()| None)?,
        };
        let mut file = tempfile::Builder::new()
            .prefix(".docmuster-")
            .permissions(permissions.clone().unwrap_or(Permissions::from_mode(0o666)))
            .tempfile_in(folder)
            // Its error names the random temporary file, which would only confuse.
            .map_err(|error| io::Error::from(error.kind()))?;
        if let Some(permissions) = permissions {
            file.as_file().set_permissions(permissions)?; // again, past the umask
        }
        file.as_file_mut().write_all(content)?;
        file.as_file().sync_data()?;
        Ok(Some(Self { file, target }))
    }

    pub fn commit(self) -> Result<(), FileError> {
        self.file.persist(&self.target).map_err(|failure| failure.error)?;
        // The rename is durable only once its folder is.
        Ok(File::open(self.target.parent().unwrap_or(&self.target))?.sync_all()?)
    }
}
