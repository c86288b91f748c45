//! Finds the process that has a file open for writing. Replacing the file under it would send the
//! rest of its output nowhere.
//!
//! This reads `/proc`, so it sees the processes that Linux shows to this user. See
//! [`super::displaced`] for the others.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use docmuster_document::sync::locked;

/// Going through all processes can be slow, so a survey serves this many times as long as it took.
const SURVEY_LIFE: u32 = 10;
/// The clock that stamps files can be this far behind the system's.
const GRAIN: Duration = Duration::from_millis(20);

static LATEST: Mutex<Option<Survey>> = Mutex::new(None);

struct Survey {
    began: SystemTime,
    took: Duration,
    /// By the real path of the file that they write.
    descriptors: HashMap<PathBuf, Descriptor>,
}

struct Descriptor {
    process: u32,
    /// Its link in `/proc`.
    link: PathBuf,
}

/// The id of a process that has the file at a real path open for writing. With `is_own`, the last
/// change to the file is known to be one of ours.
pub(super) fn writer_of(path: &Path, is_own: bool) -> Option<u32> {
    let changed = changed_at(path)?;
    let mut latest = locked(&LATEST);
    if let Some(survey) = &*latest {
        let is_young = survey.began.elapsed().is_ok_and(|age| age < survey.took * SURVEY_LIFE);
        match survey.descriptors.get(path) {
            Some(descriptor) if written_by(&descriptor.link).as_deref() == Some(path) => {
                return Some(descriptor.process);
            }
            None if is_young && (is_own || changed + GRAIN < survey.began) => return None,
            _ => {}
        }
    }
    latest.insert(Survey::take()).descriptors.get(path).map(|descriptor| descriptor.process)
}

fn changed_at(path: &Path) -> Option<SystemTime> {
    let found = path.metadata().ok()?;
    let since = Duration::new(found.ctime().try_into().ok()?, found.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since)
}

impl Survey {
    fn take() -> Self {
        let began = SystemTime::now();
        let mut descriptors = HashMap::new();
        for folder in entries(Path::new("/proc")) {
            let id = folder.file_name().and_then(|name| name.to_str()?.parse().ok());
            let Some(process) = id else { continue };
            for link in entries(&folder.join("fd")) {
                if let Some(path) = written_by(&link) {
                    descriptors.insert(path, Descriptor { process, link });
                }
            }
        }
        Self { began, took: began.elapsed().unwrap_or_default(), descriptors }
    }
}

/// Processes and their descriptors come and go, and some are not ours to see.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The file of a descriptor that is open for writing, as the permissions of its link say. The link
/// is not followed, since that could hang on a network's file system.
fn written_by(link: &Path) -> Option<PathBuf> {
    let path = fs::read_link(link).ok().filter(|path| path.is_absolute())?;
    (link.symlink_metadata().ok()?.mode() & 0o200 != 0).then_some(path)
}
