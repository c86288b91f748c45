//! The file that a server's save took the place of. A program that [`super::writers`] cannot see
//! may still have it open, so it is watched for a while, and what arrives there is merged.

use std::fs;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use docmuster_document::files::FileError;
use docmuster_document::format::{Document, Overlap};
use docmuster_document::replica::Origin;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::{Host, Maker, SaveFailure};
use crate::store::Write;

/// How long it is watched after the last write to it.
const WATCH: Duration = Duration::from_secs(600);
/// Each takes a file descriptor, which connections need too.
static WATCHES: Semaphore = Semaphore::const_new(128);

pub(super) struct Displaced {
    file: fs::File,
    /// The document has all of this in it.
    content: Vec<u8>,
    until: Instant,
    _watch: SemaphorePermit<'static>,
}

impl Displaced {
    /// For a file with this content, which is about to be replaced.
    pub(super) fn open(path: &Path, content: &[u8]) -> Option<Self> {
        let _watch = WATCHES.try_acquire().ok()?;
        let file = fs::File::open(path).ok()?;
        Some(Self { file, content: content.to_vec(), until: Instant::now() + WATCH, _watch })
    }

    /// Its length, if more has been written. Under another hard link, it is a file of its own.
    fn grown_to(&self) -> Option<usize> {
        let found = self.file.metadata().ok().filter(|found| found.nlink() == 0)?;
        usize::try_from(found.len()).ok().filter(|&length| length > self.content.len())
    }
}

impl Host {
    /// Whether a program has written more to a file that a save took the place of.
    pub fn has_late_output(&self) -> bool {
        let Ok(mut state) = self.state_as_it_is() else { return false };
        let Some(file) = &mut state.file else { return false };
        file.displaced.take_if(|it| it.until < Instant::now() && it.grown_to().is_none());
        file.displaced.as_ref().is_some_and(|displaced| displaced.grown_to().is_some())
    }

    /// Merges that output. It wins where it clashes with the document, and then this gives where
    /// the document as it was has been kept. Only for a live host, which has no open missions.
    pub async fn take_late_output(&self) -> Result<Option<PathBuf>, SaveFailure> {
        let _turn = self.file_turn.lock().await;
        let state = &mut *self.state()?;
        let ours = state.revisions.document().clone();
        let file = state.file()?;
        let Some(displaced) = &mut file.displaced else { return Ok(None) };
        let Some(length) = displaced.grown_to() else { return Ok(None) };
        let mut content = vec![0; length];
        displaced.file.read_exact_at(&mut content, 0).map_err(FileError::from)?;
        let parse = |content: &[u8]| {
            Document::from_bytes(content.to_vec(), ours.file_type(), ours.reading()).ok()
        };
        // The program may have paused within a character.
        let Some((base, theirs)) = parse(&displaced.content).zip(parse(&content)) else {
            return Ok(None);
        };
        let (merged, kept) = match ours.merged(&base, &theirs, Overlap::Refuse) {
            Ok(merged) => (merged, None),
            Err(_) => {
                let (merged, kept) = self.give_way(&file.path, &ours, &base, theirs)?;
                (merged, Some(kept))
            }
        };
        displaced.content = content;
        displaced.until = Instant::now() + WATCH;
        state.revisions.replace(None, merged.into());
        let update = state.publish_since(ours.tree(), Maker::new(Origin::System, "file"))?;
        self.record(update.map(Write::Update).into_iter().chain(state.version_by_others()));
        Ok(kept)
    }
}
