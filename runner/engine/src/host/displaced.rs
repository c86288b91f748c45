//! The files that a server's saves took the place of. A program that [`super::writers`] cannot see
//! may still have one open, so each stays open here for a while, and is watched for more output.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant, SystemTime};

use docmuster_document::model::Digest;
use docmuster_document::sync::locked;
use rustix::process::{Resource, getrlimit};

/// How long a file is watched after the last write to it.
const WATCH: Duration = Duration::from_secs(600);
/// A writer may have paused within a character or a JSON value, so it gets this long to go on.
const PATIENCE: Duration = Duration::from_secs(2);
/// Each keeps its space on the disk. This covers all saves of a document that is typed in nonstop.
const MOST_WATCHED: u64 = 1024;

/// The one list of the process, since file descriptors are the whole process's to share out.
pub(super) fn watchlist() -> MutexGuard<'static, Watchlist> {
    static LIST: LazyLock<Mutex<Watchlist>> = LazyLock::new(|| {
        // Connections and bots need the rest.
        let share = getrlimit(Resource::Nofile).current.map_or(MOST_WATCHED, |limit| limit / 4);
        Mutex::new(Watchlist::new(share.min(MOST_WATCHED) as usize))
    });
    locked(&LIST)
}

/// Whether so many files were replaced at a time that some watch had to end early.
pub fn has_cut_watches_short() -> bool {
    watchlist().has_overflowed
}

/// A file's length and time of modification.
type Stamp = (u64, Option<SystemTime>);

/// A file that has been replaced, or is about to be.
pub(super) struct Displaced {
    file: fs::File,
    /// The length and the digest of the content that the document has taken in.
    merged: (usize, Digest),
    /// As it was when it was last read.
    stamp: Stamp,
    /// When it was displaced, or last found changed.
    active: Instant,
    /// It has output that is neither merged nor set aside.
    pub is_pending: bool,
    /// Only docmuster has written to it, which makes a paused writer less likely.
    is_own: bool,
}

impl Displaced {
    /// For a file with this content, which is about to be replaced.
    pub(super) fn open(path: &Path, content: &[u8], is_own: bool) -> io::Result<Self> {
        let file = fs::File::open(path)?;
        let stamp = (content.len() as u64, file.metadata()?.modified().ok());
        let merged = (content.len(), Digest::of_bytes(content));
        Ok(Self { file, merged, stamp, active: Instant::now(), is_pending: false, is_own })
    }

    /// None if it has not changed. Under another hard link, it is a file of its own.
    fn new_stamp(&self) -> Option<Stamp> {
        let found = self.file.metadata().ok().filter(|found| found.nlink() == 0)?;
        Some((found.len(), found.modified().ok())).filter(|stamp| *stamp != self.stamp)
    }

    fn has_output(&self) -> bool {
        self.is_pending || self.new_stamp().is_some()
    }

    /// Whether its writer has had the time to finish what it began.
    pub(super) fn is_quiet(&self) -> bool {
        self.active.elapsed() > PATIENCE
    }

    /// All of its content, if that has output which still has to be dealt with.
    pub(super) fn read_output(&mut self) -> io::Result<Option<Vec<u8>>> {
        if let Some(stamp) = self.new_stamp() {
            self.stamp = stamp;
            self.active = Instant::now();
            self.is_pending = true;
            self.is_own = false;
        }
        if !self.is_pending {
            return Ok(None);
        }
        let mut content = Vec::new();
        self.file.rewind()?;
        self.file.read_to_end(&mut content)?;
        self.is_pending = self.merged_part(&content) != Some(&content);
        Ok(self.is_pending.then_some(content))
    }

    /// The start of `content` that the document has taken in, unless that has been overwritten.
    pub(super) fn merged_part<'a>(&self, content: &'a [u8]) -> Option<&'a [u8]> {
        let (length, digest) = self.merged;
        content.get(..length).filter(|part| Digest::of_bytes(part) == digest)
    }

    /// Notes that the document has taken in all of this content.
    pub(super) fn mark_merged(&mut self, content: &[u8]) {
        self.merged = (content.len(), Digest::of_bytes(content));
        self.is_pending = false;
    }
}

/// The displaced files, by the path that they had.
pub(super) struct Watchlist {
    files: BTreeMap<PathBuf, Vec<Displaced>>,
    capacity: usize,
    has_overflowed: bool,
}

impl Watchlist {
    fn new(capacity: usize) -> Self {
        Self { files: BTreeMap::new(), capacity, has_overflowed: false }
    }

    /// Watches one more file. In a full list, it takes the place of another.
    pub(super) fn add(&mut self, path: &Path, displaced: Displaced) {
        if self.files.values().map(Vec::len).sum::<usize>() >= self.capacity {
            self.drop_least_likely();
        }
        self.files.entry(path.to_owned()).or_default().push(displaced);
    }

    /// Our own files go before those of other programs, and the oldest first. None with output goes.
    fn drop_least_likely(&mut self) {
        let mut candidates = Vec::new();
        for (path, files) in &self.files {
            for (index, file) in files.iter().enumerate() {
                candidates.push((!file.is_own, file.active, path, index));
            }
        }
        candidates.sort_unstable();
        let idle = candidates
            .into_iter()
            .find(|&(.., path, index)| !self.files[path][index].has_output())
            .map(|(.., path, index)| (path.clone(), index));
        if let Some((path, index)) = idle {
            self.files.entry(path).or_default().remove(index);
            self.has_overflowed = true;
        }
    }

    /// Whether a file that had this path has output. Also ends the watches whose time is up.
    pub(super) fn has_output(&mut self, path: &Path) -> bool {
        let Some(files) = self.files.get_mut(path) else { return false };
        files.retain(|file| file.active.elapsed() < WATCH || file.has_output());
        files.iter().any(Displaced::has_output)
    }

    /// Takes out the files that had this path, so that they can be read without holding the list.
    pub(super) fn take(&mut self, path: &Path) -> Vec<Displaced> {
        self.files.remove(path).unwrap_or_default()
    }

    /// Goes on watching what [`Self::take`] gave.
    pub(super) fn put_back(&mut self, path: &Path, files: Vec<Displaced>) {
        self.files.entry(path.to_owned()).or_default().extend(files);
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_full_list_drops_our_own_oldest_file_that_has_no_output() {
        let folder = tempfile::tempdir().unwrap();
        let mut list = Watchlist::new(4);
        let files =
            [("theirs", false), ("written", true), ("old", true), ("new", true), ("newest", true)];
        for (name, is_own) in files {
            assert!(!list.has_overflowed);
            let path = folder.path().join(name);
            let mut writer = fs::File::create(&path).unwrap();
            list.add(Path::new(name), Displaced::open(&path, b"", is_own).unwrap());
            fs::remove_file(&path).unwrap();
            if name == "written" {
                writer.write_all(b"Late.").unwrap();
            }
        }
        assert!(list.has_overflowed);
        assert_eq!(files.map(|(name, _)| list.take(Path::new(name)).len()), [1, 1, 0, 1, 1]);
    }
}
