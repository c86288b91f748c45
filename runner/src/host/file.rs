//! The file of a document that is edited in place: taking in what other programs do to it, and
//! saving it so that a kill at any moment loses and doubles nothing.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::versions::Versions;
use super::{Host, HostError, Maker, State};
use crate::files::{self, Draft, FileError};
use crate::format::{Conflict, Document, Overlap, ReadError, SaveError};
use crate::protocol::Origin;
use crate::store::{Event, RecordId, StoreError, Version, Write};

/// With more updates than this to read on opening, the whole state is stored again.
const MOST_UNCOMPACTED: usize = 16;
/// Some editors empty or remove a file before they write it. It has to stay the same for this long.
const CALM: Duration = Duration::from_millis(30);
/// How often to try again with a file that keeps changing.
const ATTEMPTS: usize = 20;

pub struct File {
    path: PathBuf,
    /// What it held when it was last read or written. The document has all of this in it.
    pub on_disk: Vec<u8>,
    versions: Versions,
    /// The updates since the stored state.
    pub uncompacted: usize,
    /// A mission may have ended since the last save.
    is_behind: bool,
    /// The run has replaced it.
    is_written: bool,
    /// Before an interruption, the run gave the document new content.
    pub is_replaced: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum SaveFailure {
    #[error("another program changed it, and {0}")]
    Conflict(Conflict),
    #[error("another program changed it, and it cannot be read any more: {0}")]
    Spoilt(ReadError),
    #[error("another program keeps changing it")]
    Restless,
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Unwritable(#[from] SaveError),
    #[error(transparent)]
    Host(#[from] HostError),
}

impl From<StoreError> for SaveFailure {
    fn from(error: StoreError) -> Self {
        HostError::from(error).into()
    }
}

impl SaveFailure {
    /// Whether the file and the document have parted, so that trying again would not help.
    pub fn is_conflict(&self) -> bool {
        matches!(self, Self::Conflict(_) | Self::Spoilt(_))
    }
}

impl File {
    pub fn new(path: &Path, on_disk: &[u8], versions: Versions, uncompacted: usize) -> Self {
        Self {
            path: path.into(),
            on_disk: on_disk.into(),
            versions,
            uncompacted,
            is_behind: true,
            is_written: false,
            is_replaced: false,
        }
    }

    pub fn saved(&mut self, content: Vec<u8>) {
        (self.on_disk, self.is_written) = (content, true);
    }

    /// Finds out whether a save that a kill cut short took place. If the file has changed since, the
    /// draft tells: only the rename takes that away.
    pub fn settle(&mut self, draft: &str, intended: Vec<u8>) -> Event {
        let is_done = match files::read_bytes(&self.path) {
            Ok(now) if now == intended => true,
            Ok(now) if now == self.on_disk => false,
            _ => !self.path.with_file_name(draft).exists(),
        };
        if is_done {
            // If this fails, so does the next save, which is reported.
            let _ = files::sync_folder_of(&self.path);
            self.saved(intended);
        }
        Event::Saved { is_done }
    }
}

impl State {
    /// Lets a mission's edits stand, and gives the versions from which it can be undone later.
    pub(super) fn keep(&mut self, mission: usize) -> Vec<Write> {
        let before = self.file.as_ref().and_then(|_| self.revisions.settled().ok());
        self.revisions.keep(mission);
        let Some(file) = &mut self.file else { return Vec::new() };
        file.is_behind = true;
        let Some((before, after)) = before.zip(self.revisions.settled().ok()) else {
            return Vec::new();
        };
        let by_others = file.versions.add(&before, None, None);
        by_others.into_iter().chain(file.versions.add(&after, Some(mission), None)).collect()
    }

    fn file(&mut self) -> Result<&mut File, HostError> {
        self.file.as_mut().ok_or(HostError::Broken)
    }

    /// The version that others have made since the last one.
    fn version_by_others(&mut self) -> Option<Write> {
        self.file.as_mut()?.versions.add(&*self.revisions.settled().ok()?, None, None)
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, FileError> + Send + 'static,
) -> Result<T, FileError> {
    tokio::task::spawn_blocking(work).await.map_err(std::io::Error::other)?
}

impl Host {
    fn path(&self) -> Result<Option<PathBuf>, HostError> {
        Ok(self.state()?.file.as_ref().map(|file| file.path.clone()))
    }

    fn is_on_disk(&self, content: &[u8]) -> Result<bool, HostError> {
        Ok(self.state()?.file()?.on_disk == content)
    }

    /// Takes in what another program did to the file and, with `may_save`, saves the work of the
    /// missions that have ended. What fails here is tried again, and told, by [`Host::save`].
    pub async fn keep_up(&self, may_save: bool) {
        let Ok(Some(path)) = self.path() else { return };
        let _turn = self.file_turn.lock().await;
        let is_behind =
            self.state().is_ok_and(|state| state.file.as_ref().is_some_and(|it| it.is_behind));
        let _ =
            if may_save && is_behind { self.write(&path).await } else { self.take_in(&path).await };
    }

    /// Gives the file the work of the missions that have ended, merged with its own changes.
    /// Tells whether the run has written it.
    pub async fn save(&self) -> Result<bool, SaveFailure> {
        let Some(path) = self.path()? else { return Ok(false) };
        let _turn = self.file_turn.lock().await;
        self.write(&path).await?;
        Ok(self.state()?.file()?.is_written)
    }

    async fn take_in(&self, path: &Path) -> Result<(), SaveFailure> {
        let mut seen = files::read_bytes(path);
        for _ in 0..ATTEMPTS {
            if seen.as_ref().map_or(Ok(false), |content| self.is_on_disk(content))? {
                return Ok(());
            }
            tokio::time::sleep(CALM).await;
            let earlier = std::mem::replace(&mut seen, files::read_bytes(path));
            if earlier.ok().as_ref() == seen.as_ref().ok() {
                return self.merge(seen.map_err(|error| SaveFailure::Spoilt(error.into()))?);
            }
        }
        Err(SaveFailure::Restless)
    }

    fn merge(&self, content: Vec<u8>) -> Result<(), SaveFailure> {
        let state = &mut *self.state()?;
        let ours = state.revisions.document().clone();
        let parse = |content: &[u8]| {
            Document::from_bytes(content.to_vec(), ours.file_type(), ours.reading())
                .map_err(SaveFailure::Spoilt)
        };
        let merged =
            ours.merged(&parse(&state.file()?.on_disk)?, &parse(&content)?, Overlap::Refuse);
        state.revisions.replace(None, merged.map_err(SaveFailure::Conflict)?.into());
        let update = state.publish_since(ours.tree(), Maker::new(Origin::System, "file"))?;
        state.file()?.on_disk.clone_from(&content);
        let changed = Write::Event { event: Event::Changed, content: Some(content), update };
        self.record([changed].into_iter().chain(state.version_by_others()));
        Ok(())
    }

    /// The file that the work of the ended missions makes.
    pub fn settled_content(&self) -> Result<Vec<u8>, SaveFailure> {
        let settled = self.state()?.revisions.settled().map_err(HostError::from)?;
        Ok(settled.to_bytes(settled.file_type())?.into_owned())
    }

    async fn write(&self, path: &Path) -> Result<(), SaveFailure> {
        for _ in 0..ATTEMPTS {
            let taken_in = self.take_in(path).await;
            self.state()?.file()?.is_behind = false;
            let content = self.settled_content()?;
            if self.is_on_disk(&content)? {
                return Ok(());
            }
            taken_in?;
            if self.replace_file(path, content).await? {
                return Ok(());
            }
        }
        Err(SaveFailure::Restless)
    }

    /// False if another program came first.
    async fn replace_file(&self, path: &Path, content: Vec<u8>) -> Result<bool, SaveFailure> {
        let (target, drafted) = (path.to_owned(), content.clone());
        let Some(draft) = blocking(move || Draft::new(&target, &drafted)).await? else {
            return Ok(false);
        };
        let event = Event::Saving { draft: draft.name() };
        self.record([Write::Event { event, content: Some(content.clone()), update: None }]);
        self.journal.durable().await?;
        let (target, expected) = (path.to_owned(), self.state()?.file()?.on_disk.clone());
        // Looked at last, to leave another program the least time to be overwritten in.
        let commit = move || match files::read_bytes(&target) {
            Ok(now) if now == expected => draft.commit().map(|()| None),
            _ => Ok(Some(draft)),
        };
        let unused = blocking(commit).await;
        let is_done = matches!(unused, Ok(None));
        self.record([Event::Saved { is_done }.into()]);
        if is_done {
            self.state()?.file()?.saved(content);
        } else {
            // Until this is known, a draft that is gone means that the save took place.
            self.journal.durable().await?;
        }
        Ok(unused.map(|_| is_done)?)
    }

    /// Stores what lets the next run open the document without going through its history.
    pub fn compact(&self) -> Result<(), HostError> {
        let state = &mut *self.state()?;
        let mut writes: Vec<Write> = state.version_by_others().into_iter().collect();
        writes.push(state.file()?.versions.whole());
        if state.file()?.uncompacted > MOST_UNCOMPACTED {
            let revision = state.revisions.current.revision;
            writes.push(Write::Snapshot { revision, yjs: state.replica()?.state() });
        }
        self.record(writes);
        Ok(())
    }

    /// Takes back a participant's mission of an earlier run and saves the file. Tells whether
    /// anything of the mission was left.
    pub async fn take_back(
        &self,
        participant: &str,
        record: RecordId,
    ) -> Result<bool, SaveFailure> {
        self.journal.durable().await?;
        let versions = self.journal.versions_from(self.number, record)?;
        if versions.is_empty() {
            return Err(HostError::Untraced.into());
        }
        if !self.state()?.file()?.is_replaced {
            self.leave_out(participant, record, &versions)?;
        }
        let is_written = self.save().await?;
        // Only now, since a save that fails ends the attempt.
        if !versions.iter().any(|version| version.undoes == Some(record)) {
            let state = &mut *self.state()?;
            let document = state.revisions.document().clone();
            let version = state.file()?.versions.add(&document, None, Some(record));
            self.record(version.into_iter().chain([Write::Undone(record)]));
        }
        self.compact()?;
        Ok(is_written)
    }

    fn leave_out(
        &self,
        participant: &str,
        record: RecordId,
        versions: &[Version],
    ) -> Result<(), SaveFailure> {
        let state = &mut *self.state()?;
        let before = state.revisions.document().clone();
        let without = state.file()?.versions.without(record, versions, &before)?;
        let content = without.to_bytes(before.file_type())?.into_owned();

        state.revisions.replace(None, without.into());
        let update = state.publish_since(before.tree(), Maker::new(Origin::Agent, participant))?;
        let replaced = Write::Event { event: Event::Replaced, content: Some(content), update };
        self.record([replaced]);
        Ok(())
    }
}
