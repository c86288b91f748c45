//! Opens a document for a run, and goes through what the run did to it before an interruption.

use std::path::Path;
use std::sync::Arc;

use docmuster_document::edit::Scope;
use docmuster_document::format::{Document, FileType, ReadError, Reading};
use docmuster_document::replica::{Origin, Replica, ReplicaError};

use super::file::{Doubt, File};
use super::mode::Mode;
use super::versions::Versions;
use super::{Beginning, COPY_CLIENT, Host, HostError, Maker, State, following, instance_id};
use crate::protocol::Act;
use crate::store::{Event, History, Journal, Logged, StoreError, Write};

pub struct Opening<'a> {
    /// The document's number in the journal.
    pub number: usize,
    pub journal: &'a Arc<Journal>,
    /// The real path of its file, if that is edited in place.
    pub in_place: Option<&'a Path>,
    pub copy: CopyKind,
    pub file_type: FileType,
    pub reading: &'a Reading,
    /// A mission's scope, and whether it has ended.
    pub mission: &'a (dyn Fn(usize) -> (Option<&'a Scope>, bool) + Sync),
}

/// Takes a document, and the mission that has just ended on it, if any.
type Observer<'a> = &'a dyn Fn(Option<usize>, &Document);

/// How a copy gets its first content back when its run is resumed.
#[derive(Clone, Copy, PartialEq)]
pub enum CopyKind {
    /// From the journal, once it has been edited.
    Plain,
    /// From the journal even without an edit, since an output or a fork rests on what was read.
    Pinned,
    /// From the document that it was forked from, which still is as it was then.
    Fork,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Host(#[from] HostError),
}

impl From<StoreError> for OpenError {
    fn from(error: StoreError) -> Self {
        HostError::from(error).into()
    }
}

impl Opening<'_> {
    /// `read` reads the document as it is now, unless the journal has it as the run found it.
    pub fn open(
        &self,
        read: impl FnOnce() -> Result<Document, OpenError>,
    ) -> Result<Host, OpenError> {
        self.open_observed(read, &|_, _| {})
    }

    /// Also shows `observe` the document as the run found it, and as each mission that edited it
    /// before an interruption left it.
    pub fn open_observed(
        &self,
        read: impl FnOnce() -> Result<Document, OpenError>,
        observe: Observer<'_>,
    ) -> Result<Host, OpenError> {
        let (mut log, history) =
            (self.journal.earlier(self.number)?, self.journal.history(self.number)?);
        let opened = log.iter_mut().find_map(|logged| match logged.event {
            Event::Opened { revision } => Some((revision, std::mem::take(&mut logged.content))),
            _ => None,
        });
        let was_opened = opened.is_some();
        if !was_opened
            && self.in_place.is_some_and(|path| self.journal.is_restored_behind(self.number, path))
        {
            let message = format!("{}; look at it, and run what it still needs", Doubt::Restored);
            return Err(ReadError::Unavailable(message.into()).into());
        }
        let mut state = match opened {
            Some((revision, content)) if self.copy != CopyKind::Fork => {
                State::new(self.parse(content)?, revision)
            }
            _ => State::new(read()?, history.as_ref().map_or(0, |history| history.sequence)),
        };
        state.is_journalled = was_opened;
        observe(None, state.revisions.document());
        let mut writes = Vec::new();
        match self.in_place.zip(history) {
            Some((path, history)) => writes = state.take_up(path, history, was_opened)?,
            None if was_opened => {
                let seeded = state.revisions.document().to_replica(COPY_CLIENT);
                state.replica = Some(seeded.map_err(HostError::from)?.0);
            }
            None if self.copy == CopyKind::Pinned => writes.extend(state.opened(None)),
            None => {}
        }
        writes.extend(self.replay(&mut state, log, observe)?);
        if let Some(file) =
            state.mode.file_mut().filter(|_| was_opened && self.journal.is_restored())
        {
            file.doubt_any_change();
        }
        self.journal.add(self.number, writes);
        Ok(Host::with(state, self.number, self.journal.clone()))
    }

    fn parse(&self, content: Vec<u8>) -> Result<Document, HostError> {
        Document::from_bytes(content, self.file_type, self.reading)
            .map_err(|_| HostError::DamagedHistory)
    }

    /// The Y.Doc comes from its stored updates. The document makes each change again, which also
    /// gives back its bytes, its lines and what can be undone.
    fn replay(
        &self,
        state: &mut State,
        log: Vec<Logged>,
        observe: Observer<'_>,
    ) -> Result<Vec<Write>, HostError> {
        let (has_log, mut saving) = (!log.is_empty(), None);
        for Logged { event, content, yjs } in log {
            yjs.map(|yjs| Ok::<_, HostError>(state.replica()?.receive(&yjs)?)).transpose()?;
            let revision = state.revisions.current.revision;
            let moves_on = event.makes_a_revision();
            match (event, state.mode.file_mut()) {
                (Event::Began { mission }, _) => {
                    let (scope, has_ended) = (self.mission)(mission);
                    if let Ok(read) = state.revisions.read(scope)
                        && !has_ended
                    {
                        state.recalled.insert(
                            mission,
                            Beginning { document: read.document, acts: Vec::new() },
                        );
                    }
                }
                (Event::Acted { mission, act }, _) => {
                    if let Act::Step { turn, made: Some(_), .. } = &*act {
                        let scope = (self.mission)(mission).0;
                        let made = state.revisions.edit(mission, scope, turn.decision.edits());
                        // The Y.Doc has the edit even if this release refuses it, and it has to
                        // count to its mission to be undone.
                        if made.is_err() && !state.revisions.is_open(mission) {
                            let document = state.revisions.document().clone();
                            state.revisions.replace(Some(mission), document);
                        }
                    }
                    state.recalled.entry(mission).and_modify(|recalled| recalled.acts.push(*act));
                }
                (Event::Ended { mission, is_undone }, file) => {
                    let stands = !is_undone || state.revisions.undo(mission).is_err();
                    if stands {
                        state.revisions.keep(mission);
                        if let Some(file) = file {
                            file.unsaved.push(mission);
                        }
                    }
                    observe(Some(mission), state.revisions.document());
                }
                (Event::Changed, Some(file)) => {
                    let base = self.parse(std::mem::replace(&mut file.on_disk, content.clone()))?;
                    let _ = state.revisions.merge(base, self.parse(content)?);
                }
                (Event::Replaced, file) => {
                    if let Some(file) = file {
                        file.is_replaced = true;
                    }
                    state.revisions.replace(None, self.parse(content)?.into());
                }
                (Event::Saving { draft, missions }, _) => saving = Some((draft, content, missions)),
                (Event::Saved { is_done }, Some(file)) => {
                    if let Some((_, content, missions)) = saving.take().filter(|_| is_done) {
                        file.saved(content, missions);
                    }
                }
                _ => {}
            }
            state.revisions.correct(revision + u64::from(moves_on), None);
        }
        let migration = if has_log { state.migrate()? } else { None };
        // Another release may make or refuse an edit differently, and what was confirmed counts.
        if let Some(replica) = state.replica.as_ref().filter(|_| has_log)
            && let Some(confirmed) = following(state.revisions.document(), replica)?
        {
            state.revisions.correct(state.revisions.current.revision, Some(confirmed));
        }
        let unsettled = saving.zip(state.mode.file_mut());
        let settled = unsettled.and_then(|((draft, intended, missions), file)| {
            file.settle(&draft, intended, missions)
        });
        Ok(migration.into_iter().chain(settled.map(Into::into)).collect())
    }
}

impl Host {
    /// A stored document with its file's changes taken in, to look at. Nothing is stored or saved.
    pub fn glance(path: &Path, history: History, file: Document) -> Result<Self, HostError> {
        let mut state = State::new(file, history.sequence);
        state.take_up(path, history, false)?;
        state.mode = Mode::Copy;
        Ok(Self::with(state, 0, Arc::default()))
    }
}

impl State {
    /// Mends a Y.Doc in which version 0.1.0 stored front matter as blocks.
    fn migrate(&mut self) -> Result<Option<Write>, HostError> {
        let replayed = self.revisions.document().clone();
        let Some(replica) =
            self.replica.as_ref().filter(|_| replayed.tree().front_matter().is_some())
        else {
            return Ok(None);
        };
        let stored = replica.tree()?;
        let Some(migrated) = replayed.migrated(&stored) else { return Ok(None) };
        let content = Some(migrated.text().as_bytes().to_vec());
        self.revisions.correct(self.revisions.current.revision, Some(migrated.into()));
        let update = self.publish_since(&stored, Maker::new(Origin::System, "file"))?;
        // A copy's updates are stored only with its events.
        Ok(match self.mode.file() {
            Some(_) => update.map(Write::Update),
            None => Some(Write::Event { event: Event::Replaced, content, update }),
        })
    }

    /// Continues a file's history. Unless the run has opened it before, what the file says now is
    /// an edit by another program.
    fn take_up(
        &mut self,
        path: &Path,
        history: History,
        was_opened: bool,
    ) -> Result<Vec<Write>, HostError> {
        let document = self.revisions.document().clone();
        // An earlier process may have made updates with its id that the journal never got.
        let client = instance_id();
        let (mut writes, maker) = (Vec::new(), Maker::new(Origin::System, "file"));
        let mut versions = match history.text {
            Some(text) => Versions::stored(text, &history.patches)?,
            None => {
                let first = Versions::first(&document);
                writes.push(first.whole());
                first
            }
        };
        writes.extend((!was_opened).then(|| versions.add(&document, None, None)).flatten());
        let file = File::new(
            path,
            document.bytes_as_read(),
            versions,
            (history.sequence, history.yjs.len()),
        );
        self.mode = Mode::InPlace(file.into());
        let mut update = None;
        if let [first, later @ ..] = &history.yjs[..] {
            let replica =
                load(first, later, client, &document).map_err(|_| HostError::DamagedHistory)?;
            let stored = replica.tree()?;
            self.replica = Some(replica);
            let now = document.tree();
            if !was_opened
                && (stored.children(), stored.front_matter())
                    != (now.children(), now.front_matter())
            {
                self.revisions.current.revision += 1;
                update = self.publish_since(&stored, maker)?;
            }
        } else {
            let (replica, yjs) = document.to_replica(client)?;
            (self.replica, update) = (Some(replica), Some(maker.update(0, yjs)));
        }
        writes.extend(self.opened(update));
        Ok(writes)
    }
}

fn load(
    first: &[u8],
    later: &[Vec<u8>],
    client: u64,
    like: &Document,
) -> Result<Replica, ReplicaError> {
    let mut replica =
        Replica::load(first, client, like.reading().fragment(), like.schema().clone())?;
    later.iter().try_for_each(|update| replica.receive(update))?;
    Ok(replica)
}
