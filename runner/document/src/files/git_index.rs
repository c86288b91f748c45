//! The paths that git tracks, read from its index as `gitformat-index` describes it.
//!
//! No program runs, and nothing that is read here is ever quoted.

use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{FileError, read_bytes, shown};
use crate::os;

/// SHA-1's and SHA-256's. An index does not say which it has, but only one fits its structure.
const HASH_LENGTHS: [usize; 2] = [20, 32];
/// Version 4 abbreviates its paths, so a small file could spell out to any size.
const MOST_PATH_BYTES: usize = 1 << 29;

/// Why it is not known which files git tracks.
#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    /// The index could not be read.
    #[error("cannot read git's index `{}`: {cause}", shown(.path))]
    Unreadable {
        /// The index file.
        path: PathBuf,
        /// What went wrong.
        cause: FileError,
    },
    /// This index file is in no format that is known here.
    #[error("git's index `{}` is damaged or too new; see what `git status` says", shown(.0))]
    Malformed(PathBuf),
}

/// Paths from the top of a work tree.
#[derive(Default)]
pub(super) struct Tracked {
    bytes: Vec<u8>,
    /// Ranges of `bytes`, sorted by their content.
    paths: Vec<Range<usize>>,
}

impl Tracked {
    /// A repository that has no index yet tracks nothing.
    pub(super) fn read(top: &Path) -> Result<Self, IndexError> {
        let folder = git_folder(top);
        let index = match Index::read(&folder.join("index")) {
            Err(IndexError::Unreadable { cause: FileError::Io(error), .. })
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(Self::default());
            }
            other => other?,
        };
        let mut tracked = index.entries;
        if let Some(split) = index.split {
            let shared = Index::read(&folder.join(&split.shared_name))?.entries;
            let is_deleted = bits(&split.deleted, shared.paths.len());
            for (range, _) in shared.paths.iter().zip(is_deleted).filter(|(_, deleted)| !deleted) {
                tracked.push(&shared.bytes[range.clone()]);
            }
            let Self { bytes, paths } = &mut tracked;
            paths.sort_by_key(|range| &bytes[range.clone()]);
        }
        Ok(tracked)
    }

    /// Whether this file or submodule is tracked, or for a folder anything in it.
    pub(super) fn has(&self, path: &Path, is_folder: bool) -> bool {
        let path = &*os::path_to_bytes(path);
        let has_below = || {
            let prefix = [path, b"/"].concat();
            self.first_from(&prefix).is_some_and(|first| first.starts_with(&prefix))
        };
        // A sparse index names a whole folder in place of its files, which may be any.
        let mut folders_above = memchr::memchr_iter(b'/', path).map(|slash| &path[..=slash]);
        let is_listed = |path: &[u8]| self.first_from(path) == Some(path);
        is_listed(path) || is_folder && has_below() || folders_above.any(is_listed)
    }

    fn first_from(&self, path: &[u8]) -> Option<&[u8]> {
        let index = self.paths.partition_point(|range| &self.bytes[range.clone()] < path);
        Some(&self.bytes[self.paths.get(index)?.clone()])
    }

    fn push(&mut self, path: &[u8]) {
        self.paths.push(self.bytes.len()..self.bytes.len() + path.len());
        self.bytes.extend(path);
    }
}

/// In a linked work tree or a submodule, `.git` is a file that names the folder.
fn git_folder(top: &Path) -> PathBuf {
    let own = top.join(".git");
    let content = read_bytes(&own).unwrap_or_default();
    match content.strip_prefix(b"gitdir: ") {
        Some(named) => top.join(os::path_from_bytes(named.trim_ascii_end())),
        None => own,
    }
}

/// One index file.
struct Index {
    entries: Tracked,
    split: Option<Split>,
}

/// A split index holds only the changes to a shared one.
struct Split {
    shared_name: String,
    /// A compressed bitmap of the shared entries that are gone.
    deleted: Vec<u64>,
}

impl Index {
    fn read(path: &Path) -> Result<Self, IndexError> {
        let bytes = read_bytes(path)
            .map_err(|cause| IndexError::Unreadable { path: path.to_owned(), cause })?;
        let parsed = HASH_LENGTHS.into_iter().find_map(|length| Self::parse(&bytes, length));
        parsed.ok_or_else(|| IndexError::Malformed(path.to_owned()))
    }

    fn parse(file: &[u8], hash_length: usize) -> Option<Self> {
        let without_checksum = &file[..file.len().checked_sub(hash_length)?];
        let mut input = Input(without_checksum.strip_prefix(b"DIRC")?);
        let version = input.u32().filter(|version| (2..=4).contains(version))?;
        let mut entries = Tracked::default();
        let mut path = Vec::new();
        for _ in 0..input.u32()? {
            input.entry(version, hash_length, &mut path)?;
            entries.push(&path);
            if entries.bytes.len() > MOST_PATH_BYTES {
                return None;
            }
        }
        let mut split = None;
        while !input.0.is_empty() {
            let signature = input.take(4)?;
            let length = input.u32()?;
            let mut extension = Input(input.take(length)?);
            match signature {
                b"link" => {
                    let hash = extension.take(hash_length)?;
                    if hash.iter().any(|&byte| byte != 0) {
                        split = Some(Split::parse(hash, extension)?);
                    }
                }
                // An extension whose name starts with a capital is only a cache.
                b"sdir" | [b'A'..=b'Z', ..] => {}
                _ => return None,
            }
        }
        Some(Self { entries, split })
    }
}

impl Split {
    fn parse(hash: &[u8], mut bitmaps: Input<'_>) -> Option<Self> {
        let hex: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
        let mut deleted = Vec::new();
        if !bitmaps.0.is_empty() {
            let _bit_count = bitmaps.u32()?;
            for _ in 0..bitmaps.u32()? {
                deleted.push(u64::from_be_bytes(bitmaps.array()?));
            }
        }
        Some(Self { shared_name: format!("sharedindex.{hex}"), deleted })
    }
}

/// The first `count` bits of an EWAH bitmap. Each of its markers holds a bit, how many words
/// repeat that bit, and how many plain words follow.
fn bits(words: &[u64], count: usize) -> Vec<bool> {
    let mut bits = Vec::with_capacity(count);
    let mut words = words.iter();
    while let Some(marker) = words.next().filter(|_| bits.len() < count) {
        let repeated = ((marker >> 1) as u32 as usize).saturating_mul(64);
        bits.extend(std::iter::repeat_n(marker & 1 == 1, repeated.min(count)));
        for word in words.by_ref().take((marker >> 33) as usize) {
            bits.extend((0..64).map(|bit| word >> bit & 1 == 1));
        }
    }
    bits.resize(count, false);
    bits
}

/// The bytes that are left to parse.
struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    fn u32(&mut self) -> Option<usize> {
        Some(u32::from_be_bytes(self.array()?) as usize)
    }

    /// Git's own encoding, in which each further byte also adds one.
    fn varint(&mut self) -> Option<usize> {
        let mut value: usize = 0;
        loop {
            let [byte] = self.array()?;
            value = value.checked_add(usize::from(byte & 0x7f))?;
            if byte & 0x80 == 0 {
                return Some(value);
            }
            value = value.checked_add(1)?.checked_mul(0x80)?;
        }
    }

    /// Reads one entry. `path` holds the path of the one before, and gets this one's.
    fn entry(&mut self, version: usize, hash_length: usize, path: &mut Vec<u8>) -> Option<()> {
        const STAT_BYTES: usize = 40;
        const HAS_MORE_FLAGS: u16 = 0x4000;
        const PATH_LENGTH: u16 = 0xfff;
        let left_at_start = self.0.len();
        self.take(STAT_BYTES + hash_length)?;
        let flags = u16::from_be_bytes(self.array()?);
        if flags & HAS_MORE_FLAGS != 0 {
            self.take(2)?;
        }
        let kept = if version == 4 { path.len().checked_sub(self.varint()?)? } else { 0 };
        path.truncate(kept);
        path.extend(self.take(memchr::memchr(0, self.0)?)?);
        let padding = if version == 4 { 1 } else { 8 - (left_at_start - self.0.len()) % 8 };
        let is_padded = self.take(padding)?.iter().all(|&byte| byte == 0);
        let has_its_length = usize::from(flags & PATH_LENGTH) == path.len().min(PATH_LENGTH.into());
        (is_padded && has_its_length).then_some(())
    }
}
