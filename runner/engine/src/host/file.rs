//! The file of a document that is edited in place: taking in what other programs do to it, and
//! saving it so that a kill at any moment loses and doubles nothing.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use docmuster_document::files;
use docmuster_document::files::{Draft, FileError};
use docmuster_document::format::{Conflict, Document, Overlap, ReadError, SaveError};
use docmuster_document::model::differences;
use docmuster_document::replica::Origin;

use super::displaced::{Displaced, watchlist};
use super::versions::Versions;
use super::writers::writer_of;
use super::{Host, HostError, Maker, State};
use crate::store::{Event, StoreError, Write};

/// Some editors empty or remove a file before they write it. It has to stay the same for this long.
const CALM: Duration = Duration::from_millis(30);
/// `program > file` leaves it empty for as long as the program takes.
const CALMS_IF_EMPTY: usize = 100;
/// How often to try again with a file that keeps changing.
const ATTEMPTS: usize = 20;
/// How long the last save waits for a program that has the file open for writing.
const PATIENCE_WITH_A_WRITER: Duration = Duration::from_secs(20);

pub(super) struct File {
    pub path: PathBuf,
    /// What it held when it was last read or written. The document has all of this in it.
    pub on_disk: Vec<u8>,
    pub versions: Versions,
    /// The number of its latest stored update, which is never below the document's revision.
    pub sequence: u64,
    /// The updates since the stored state.
    pub uncompacted: usize,
    /// The missions whose edits stand, and are not in the file yet.
    pub unsaved: Vec<usize>,
    /// Why its changes may be the run's own, and so must not be merged.
    doubt: Option<Doubt>,
    /// `on_disk` is what this process saved.
    is_own: bool,
    /// At the last look it had changed, and a program still had it open for writing.
    is_being_written: bool,
    /// The run has replaced it.
    is_written: bool,
    /// Before an interruption, the run gave the document new content.
    pub is_replaced: bool,
}

/// Why it cannot be known whether a file has a run's edits.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Doubt {
    #[error(
        "another program changed it after a kill, and it is not clear whether the edits had been saved"
    )]
    Killed,
    #[error(
        "the state directory is a copy from before the file last changed, so the file may have the edits already"
    )]
    Restored,
}

#[derive(Debug, thiserror::Error)]
pub enum SaveFailure {
    #[error("another program changed it, and {0}")]
    Conflict(Conflict),
    #[error("another program changed it, and it cannot be read any more: {0}")]
    Spoilt(ReadError),
    #[error(transparent)]
    InDoubt(Doubt),
    #[error("process {0} still has it open for writing")]
    BeingWritten(u32),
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
        matches!(self, Self::Conflict(_) | Self::Spoilt(_) | Self::InDoubt(_))
    }
}

impl File {
    pub(super) fn new(
        path: &Path,
        on_disk: &[u8],
        versions: Versions,
        (sequence, uncompacted): (u64, usize),
    ) -> Self {
        Self {
            path: path.into(),
            on_disk: on_disk.into(),
            versions,
            sequence,
            uncompacted,
            unsaved: Vec::new(),
            doubt: None,
            is_own: false,
            is_being_written: false,
            is_written: false,
            is_replaced: false,
        }
    }

    /// The content has the first `missions` of those that were unsaved.
    pub(super) fn saved(&mut self, content: Vec<u8>, missions: usize) {
        (self.on_disk, self.is_written) = (content, true);
        self.unsaved.drain(..missions.min(self.unsaved.len()));
    }

    /// Finds out whether a save that a kill cut short took place. If the file has changed since, a
    /// draft that is still there says no. One that is gone may also have been cleared away, so then
    /// the file has to look more like the draft than like what it was.
    pub(super) fn settle(
        &mut self,
        draft: &str,
        intended: Vec<u8>,
        missions: usize,
    ) -> Option<Event> {
        let now = files::read_bytes(&self.path).unwrap_or_default();
        let is_done = now == intended;
        if !is_done && (now == self.on_disk || self.path.with_file_name(draft).exists()) {
            return Some(Event::Saved { is_done });
        }
        if !is_done && distance(&now, &intended) >= distance(&now, &self.on_disk) {
            self.doubt = Some(Doubt::Killed);
            return None;
        }
        // If this fails, so does the next save, which is reported.
        let _ = files::sync_folder_of(&self.path);
        self.saved(intended, missions);
        Some(Event::Saved { is_done: true })
    }

    /// For a run that is resumed from a restored state directory, whose original may have gone on.
    pub(super) fn doubt_any_change(&mut self) {
        if !files::read_bytes(&self.path).is_ok_and(|now| now == self.on_disk) {
            self.doubt = Some(Doubt::Restored);
        }
    }
}

/// How many words differ.
fn distance(a: &[u8], b: &[u8]) -> usize {
    let [a, b] = [a, b].map(|text| text.split(u8::is_ascii_whitespace).collect::<Vec<_>>());
    differences(&a, &b).iter().map(|hunk| hunk.old.len() + hunk.new.len()).sum()
}

impl State {
    pub(super) fn file(&mut self) -> Result<&mut File, HostError> {
        self.mode.file_mut().ok_or(HostError::Broken)
    }

    /// The file as it was last seen, and with this content.
    fn parse_versions(&mut self, content: &[u8]) -> Result<(Document, Document), SaveFailure> {
        let like = self.revisions.document().clone();
        let parse = |content: &[u8]| {
            Document::from_bytes(content.to_vec(), like.file_type(), like.reading())
                .map_err(SaveFailure::Spoilt)
        };
        Ok((parse(&self.file()?.on_disk)?, parse(content)?))
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, FileError> + Send + 'static,
) -> Result<T, FileError> {
    tokio::task::spawn_blocking(work).await.map_err(std::io::Error::other)?
}

impl Host {
    pub(super) fn path(&self) -> Result<Option<PathBuf>, HostError> {
        Ok(self.state_as_it_is()?.mode.file().map(|file| file.path.clone()))
    }

    fn is_on_disk(&self, content: &[u8]) -> Result<bool, HostError> {
        Ok(self.state_as_it_is()?.file()?.on_disk == content)
    }

    /// The missions that have ended with edits which the file does not have.
    pub fn unsaved(&self) -> Vec<usize> {
        self.state_as_it_is()
            .ok()
            .and_then(|state| Some(state.mode.file()?.unsaved.clone()))
            .unwrap_or_default()
    }

    /// Whether the run has replaced the file.
    pub fn has_written(&self) -> bool {
        self.state().is_ok_and(|state| state.mode.file().is_some_and(|file| file.is_written))
    }

    /// Takes in what another program did to the file and, with `may_save`, saves the work of the
    /// missions that have ended. What fails here is tried again, and told, by [`Host::save`].
    pub async fn keep_up(&self, may_save: bool) {
        let Ok(Some(path)) = self.path() else { return };
        let _turn = self.file_turn.lock().await;
        let is_behind = !self.unsaved().is_empty();
        let _ =
            if may_save && is_behind { self.write(&path).await } else { self.take_in(&path).await };
    }

    /// Gives the file the work of the missions that have ended, merged with its own changes. It
    /// waits a while for a program that is writing the file.
    pub async fn save(&self) -> Result<(), SaveFailure> {
        let began = Instant::now();
        loop {
            match self.try_to_save().await {
                Err(SaveFailure::BeingWritten(_)) if began.elapsed() < PATIENCE_WITH_A_WRITER => {
                    tokio::time::sleep(CALM * 4).await;
                }
                saved => return saved,
            }
        }
    }

    pub(super) async fn try_to_save(&self) -> Result<(), SaveFailure> {
        let Some(path) = self.path()? else { return Ok(()) };
        let _turn = self.file_turn.lock().await;
        self.write(&path).await
    }

    /// Whether a change to the file waits for its writer to close it, which leaves no other sign.
    pub fn is_being_written(&self) -> bool {
        self.state_as_it_is()
            .is_ok_and(|state| state.mode.file().is_some_and(|file| file.is_being_written))
    }

    /// Takes in what another program did to the file, unless that is still writing it.
    pub async fn look_at_file(&self) -> Result<(), SaveFailure> {
        let Some(path) = self.path()? else { return Ok(()) };
        let _turn = self.file_turn.lock().await;
        match self.take_in(&path).await {
            Err(SaveFailure::BeingWritten(_)) => Ok(()),
            taken_in => taken_in,
        }
    }

    /// Merges a file that clashes with the document, and lets it win where it does. Gives where the
    /// document as it was has been kept. Only for a live host, which has no open missions.
    pub async fn yield_to_file(&self) -> Result<PathBuf, SaveFailure> {
        let _turn = self.file_turn.lock().await;
        let state = &mut *self.state()?;
        let (path, ours) = (state.file()?.path.clone(), state.revisions.document().clone());
        let content = files::read_bytes(&path)?;
        let (base, theirs) = state.parse_versions(&content)?;
        let (merged, kept) = self.give_way(&path, &ours, &base, theirs)?;
        state.revisions.replace(None, merged.into());
        self.note_change(state, &ours, content).map(|()| kept)
    }

    /// A merge that `theirs` wins, and where `ours` has been kept.
    pub(super) fn give_way(
        &self,
        path: &Path,
        ours: &Document,
        base: &Document,
        theirs: Document,
    ) -> Result<(Document, PathBuf), SaveFailure> {
        let kept = self.journal.set_aside(self.number, path, &ours.to_bytes(ours.file_type())?)?;
        Ok((ours.merged(base, &theirs, Overlap::SpareTheirs).unwrap_or(theirs), kept))
    }

    async fn take_in(&self, path: &Path) -> Result<(), SaveFailure> {
        self.state_as_it_is()?.file()?.is_being_written = false;
        let mut seen = files::read_bytes(path);
        for _ in 0..ATTEMPTS {
            if seen.as_ref().map_or(Ok(false), |content| self.is_on_disk(content))? {
                return Ok(());
            }
            for _ in 0..CALMS_IF_EMPTY {
                tokio::time::sleep(CALM).await;
                if !path.metadata().is_ok_and(|found| found.len() == 0) {
                    break;
                }
            }
            // Asked between two equal readings, so that neither is of a file half written.
            let target = path.to_owned();
            if let Some(process) = blocking(move || Ok(writer_of(&target, false))).await? {
                return self.wait_for(process, seen.ok());
            }
            let earlier = std::mem::replace(&mut seen, files::read_bytes(path));
            if earlier.ok().as_ref() == seen.as_ref().ok() {
                return self.merge(seen.map_err(|error| SaveFailure::Spoilt(error.into()))?);
            }
        }
        Err(SaveFailure::Restless)
    }

    /// Takes in the whole lines that a writer has added at the end. Any other change waits, since
    /// what is not written yet would count as deleted.
    fn wait_for(&self, process: u32, content: Option<Vec<u8>>) -> Result<(), SaveFailure> {
        let added = {
            let state = &mut *self.state_as_it_is()?;
            let file = state.file()?;
            file.is_being_written = true;
            content.filter(|content| content.starts_with(&file.on_disk) && content.ends_with(b"\n"))
        };
        // What cannot be merged now is tried again, and told, once the writer is done.
        let _ = added.map(|content| self.merge(content));
        Err(SaveFailure::BeingWritten(process))
    }

    fn merge(&self, content: Vec<u8>) -> Result<(), SaveFailure> {
        let state = &mut *self.state()?;
        if let Some(doubt) = state.file()?.doubt {
            return Err(SaveFailure::InDoubt(doubt));
        }
        let (ours, (base, theirs)) =
            (state.revisions.document().clone(), state.parse_versions(&content)?);
        state.revisions.merge(base, theirs).map_err(SaveFailure::Conflict)?;
        self.note_change(state, &ours, content)
    }

    fn note_change(
        &self,
        state: &mut State,
        ours: &Document,
        content: Vec<u8>,
    ) -> Result<(), SaveFailure> {
        let update = state.publish_since(ours.tree(), Maker::new(Origin::System, "file"))?;
        state.file()?.on_disk.clone_from(&content);
        state.file()?.is_own = false;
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
            // Counted first, so that a mission which ends in between is saved again rather than never.
            let (missions, content) = (self.unsaved().len(), self.settled_content()?);
            if self.is_on_disk(&content)? {
                self.state()?.file()?.unsaved.drain(..missions);
                return Ok(());
            }
            if matches!(taken_in, Err(SaveFailure::InDoubt(_)))
                && files::read_bytes(path).is_ok_and(|now| now == content)
            {
                return self.count_as_saved(content, missions);
            }
            taken_in?;
            if self.replace_file(path, content, missions).await? {
                return Ok(());
            }
        }
        Err(SaveFailure::Restless)
    }

    /// For a file in doubt that turns out to have just the content that was to be saved.
    fn count_as_saved(&self, content: Vec<u8>, missions: usize) -> Result<(), SaveFailure> {
        let state = &mut *self.state_as_it_is()?;
        let event = Event::Saving { draft: String::new(), missions };
        let saving = Write::Event { event, content: Some(content.clone()), update: None };
        self.record([saving, Event::Saved { is_done: true }.into()]);
        state.file()?.saved(content, missions);
        state.file()?.doubt = None;
        Ok(())
    }

    /// False if another program came first.
    async fn replace_file(
        &self,
        path: &Path,
        content: Vec<u8>,
        missions: usize,
    ) -> Result<bool, SaveFailure> {
        let (target, is_own) = (path.to_owned(), self.state_as_it_is()?.file()?.is_own);
        if let Some(process) = blocking(move || Ok(writer_of(&target, is_own))).await? {
            return Err(SaveFailure::BeingWritten(process));
        }
        let (target, drafted) = (path.to_owned(), content.clone());
        let Some(draft) = blocking(move || Draft::new(&target, &drafted)).await? else {
            return Ok(false);
        };
        let event = Event::Saving { draft: draft.name(), missions };
        self.record([Write::Event { event, content: Some(content.clone()), update: None }]);
        // A server saves many files at a time, and they can share a commit with the typing.
        let can_wait = {
            let state = self.state_as_it_is()?;
            state.mode.live().is_some_and(|live| !live.is_awaited) && !state.is_sealed
        };
        if can_wait {
            self.journal.durable_soon().await?
        } else {
            self.journal.durable().await?
        }
        let (target, expected) = (path.to_owned(), self.state_as_it_is()?.file()?.on_disk.clone());
        let is_live = self.state_as_it_is()?.mode.live().is_some();
        // A file that cannot be opened cannot be read below either, and so is not replaced.
        let displaced = is_live.then(|| Displaced::open(path, &expected, is_own).ok()).flatten();
        // Looked at last, to leave another program the least time to be overwritten in.
        let commit = move || {
            let is_free = writer_of(&target, is_own).is_none()
                && files::read_bytes(&target).is_ok_and(|now| now == expected);
            if is_free { draft.commit().map(|()| None) } else { Ok(Some(draft)) }
        };
        let unused = blocking(commit).await;
        let is_done = matches!(unused, Ok(None));
        self.record([Event::Saved { is_done }.into()]);
        if is_done {
            if let Some(displaced) = displaced {
                watchlist().add(path, displaced);
            }
            let state = &mut *self.state_as_it_is()?;
            let file = state.file()?;
            file.saved(content, missions);
            file.is_own = true;
        } else {
            // Until this is known, a draft that is gone means that the save took place.
            self.journal.durable().await?;
        }
        Ok(unused.map(|_| is_done)?)
    }
}
