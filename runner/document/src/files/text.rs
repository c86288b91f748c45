use std::fs::File;
use std::io;
use std::path::Path;

use crate::os;

const MOST_MIB: u64 = 128;

/// Why a file could not be read or written. The caller knows what the user calls the file.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    /// The system refused.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// It is a folder, a pipe or a device.
    #[error("it is not a regular file")]
    NotAFile,
    /// A [`Fence`](super::Fence) does not allow it.
    #[error("it leads outside the git work tree")]
    Outside,
    /// The temporary file for its new content could not be created.
    #[error("no file can be made in its folder: {0}")]
    Folder(io::ErrorKind),
    /// Its permissions forbid writing.
    #[error("it is read-only")]
    ReadOnly,
    /// It is too large to be read into memory.
    #[error("it is larger than the limit of {MOST_MIB} MiB")]
    TooLarge,
    /// It is not UTF-8.
    #[error("line {line} is not UTF-8; save the file as UTF-8")]
    NotUtf8 {
        /// The first line that is not, counted from 1.
        line: usize,
    },
}

/// Reads a UTF-8 file, byte-order mark included.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    into_text(read_bytes(path)?)
}

/// A file's bytes as text, or the first line that is not UTF-8.
pub fn into_text(bytes: Vec<u8>) -> Result<String, FileError> {
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        FileError::NotUtf8 { line: memchr::memchr_iter(b'\n', valid).count() + 1 }
    })
}

/// Reads a regular file that is within the limit on size.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
    let (file, length) = open(path)?;
    let mut bytes = Vec::with_capacity(length + 1);
    // One call gives all of a regular file, bar rare cases that the loop takes care of.
    while bytes.len() < length && os::read_more(&file, &mut bytes)? > 0 {}
    Ok(bytes)
}

/// The whole lines in the first kilobyte or so.
pub(super) fn read_first_lines(path: &Path) -> Result<String, FileError> {
    let mut bytes = Vec::with_capacity(1500);
    os::read_more(&open(path)?.0, &mut bytes)?;
    bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |at| at + 1));
    Ok(String::from_utf8(bytes).unwrap_or_default())
}

/// The file and its length.
fn open(path: &Path) -> Result<(File, usize), FileError> {
    let file = os::open_without_waiting(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(FileError::NotAFile);
    }
    if metadata.len() > MOST_MIB << 20 {
        return Err(FileError::TooLarge);
    }
    Ok((file, metadata.len() as usize))
}

/// The text after its byte-order mark, if it has one.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
