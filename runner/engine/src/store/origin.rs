//! Tells whether an interrupted run is read from a copy of its state directory, such as one that
//! was restored from a cache.
//!
//! The original may have gone on after the copy was taken. A change to a file may then be the run's
//! own later work, and taking that for a person's would make the edits twice.

use std::collections::HashMap;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use docmuster_document::files;
use docmuster_document::files::Lock;
use docmuster_document::model::Digest;
use serde::{Deserialize, Serialize};

use super::InPlace;

/// Where a run began, and on what.
#[derive(Serialize, Deserialize)]
pub(super) struct RunOrigin {
    lock: Inode,
    /// The digest of each in-place file, by its document's number.
    files: HashMap<usize, String>,
}

/// No way of copying a file keeps its inode's time of change.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Inode {
    number: u64,
    changed: (i64, i64),
}

impl Inode {
    pub(super) fn of(path: &Path) -> std::io::Result<Self> {
        let found = path.metadata()?;
        Ok(Self { number: found.ino(), changed: (found.ctime(), found.ctime_nsec()) })
    }
}

fn digest_of(path: &Path) -> Option<String> {
    Some(Digest::of_bytes(&files::read_bytes(path).ok()?).to_string())
}

/// The digests of those files that can be read.
pub(super) fn digests(in_place: &[(usize, InPlace)]) -> HashMap<usize, String> {
    in_place.iter().filter_map(|(number, file)| Some((*number, digest_of(&file.path)?))).collect()
}

impl RunOrigin {
    pub(super) fn new(lock: &Path, files: HashMap<usize, String>) -> std::io::Result<Self> {
        Ok(Self { lock: Inode::of(lock)?, files })
    }
}

/// What is known of an interrupted run's state.
#[derive(Default)]
pub(super) enum Provenance {
    #[default]
    Original,
    /// With the digests of the files as the run found them.
    Copy(HashMap<usize, String>),
}

impl Provenance {
    /// `tokens` are those of the processes that the journal knows to have worked on the run. A run
    /// of version 0.1.0 has no `origin`.
    pub(super) fn of(origin: Option<RunOrigin>, lock: &Path, tokens: &[String]) -> Self {
        let is_moved = |origin: &RunOrigin| Inode::of(lock).ok().as_ref() != Some(&origin.lock);
        // This finds an original that was put aside, or rolled back, while a copy went on.
        let last_taker = Lock::read_note(&note_name(lock, tokens));
        let has_gone_on = last_taker.is_some_and(|token| !tokens.contains(&token));
        if has_gone_on || origin.as_ref().is_some_and(is_moved) {
            Self::Copy(origin.map(|origin| origin.files).unwrap_or_default())
        } else {
            Self::Original
        }
    }

    /// Notes outside the state directory that this process has taken the run up.
    pub(super) fn note_taker(lock: &Path, tokens: &[String]) {
        let name = note_name(lock, tokens);
        if Lock::read_note(&name).is_none_or(|token| tokens.contains(&token)) {
            // Without the note, the lock's inode still tells a copy.
            let _ = Lock::write_note(&name, files::process_token());
        }
    }

    pub(super) fn is_copy(&self) -> bool {
        matches!(self, Self::Copy(_))
    }

    /// Whether this is a copy, and a file is no longer as the run found it.
    pub(super) fn doubts(&self, document: usize, path: &Path) -> bool {
        let Self::Copy(files) = self else { return false };
        files.get(&document).is_some_and(|found| Some(found) != digest_of(path).as_ref())
    }
}

/// The same for all copies of a run that come to lie in one place.
fn note_name(lock: &Path, tokens: &[String]) -> String {
    let first = tokens.first().map_or("", String::as_str);
    let digest = Digest::of_bytes(&[first.as_bytes(), lock.as_os_str().as_bytes()].concat());
    format!("{:032x}", digest.half())
}
