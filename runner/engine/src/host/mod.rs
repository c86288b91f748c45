//! Owns a document while bots and people work on it: the revision check, roles, undo, the Y.Doc,
//! its journal, and the file if that is edited in place.

mod authors;
mod displaced;
mod edit;
mod file;
mod history;
mod late_output;
mod live;
mod mode;
mod open;
mod peer;
mod review;
mod revisions;
mod timeline;
mod undo;
mod versions;
mod writers;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use displaced::has_cut_watches_short;
use docmuster_document::edit::Scope;
use docmuster_document::fail_point::FailPoint;
use docmuster_document::format::{Conflict, Document};
use docmuster_document::model::{Attrs, Change, Miss, Node};
use docmuster_document::replica::{
    FIRST_INSTANCE, Note, Origin, Replica, ReplicaError, instance_id,
};
pub use edit::{EditOutcome, EditRequest, PlannedEdits};
pub use file::{Doubt, SaveFailure};
pub use late_output::LateOutput;
pub use live::TakeError;
use mode::Mode;
pub use open::{CopyKind, OpenError, Opening};
pub use peer::{Peer, PeerError};
pub use review::{Review, ReviewError, ShownProposal, commented};
use revisions::Revisions;
pub use revisions::{Snapshot, within};
pub use undo::TakenBack;

use crate::protocol::{Act, Entry, Profile};
use crate::store::{Event, Journal, MissionId, StoreError, Update, Write};

/// The host of a copy has a fixed id, which gives its updates the same bytes in every run.
const COPY_CLIENT: u64 = 1;

/// How a mission ends.
pub struct EndRequest<'a> {
    /// The number that its edits were made under.
    pub mission: usize,
    /// Otherwise its edits are taken back.
    pub keeps_edits: bool,
    /// It is journalled with the end.
    pub entry: Option<&'a Arc<Entry>>,
}

/// Where a mission starts from.
pub struct Beginning {
    /// Its document or scope, as it was when the mission first began.
    pub document: Arc<Document>,
    /// What it had done when its run was interrupted.
    pub acts: Vec<Act>,
}

/// A document with its whole Yjs state, from which another replica can start.
#[derive(Clone)]
pub struct Checkpoint {
    pub document: Arc<Document>,
    pub yjs: Vec<u8>,
}

/// Why a host could not do what it was asked.
#[derive(Debug, thiserror::Error)]
pub enum HostError {
    #[error("its `scope` cannot be found: {0}")]
    Scope(#[from] Miss),
    #[error(transparent)]
    Replica(#[from] ReplicaError),
    #[error("the journal cannot be used: {}", .0.cause)]
    Store(#[from] StoreError),
    #[error("an earlier failure left the document in an unknown state")]
    Broken,
    #[error("its edits cannot be undone without harm to other work: {0}")]
    Entangled(#[from] Conflict),
    #[error("its edits are mixed with other work that was done at the same time")]
    Untraced,
    #[error(
        "the document belongs to a run, which takes other people's edits only through its file"
    )]
    Journalled,
    #[error("the document's stored history is damaged")]
    DamagedHistory,
    #[error("the server is stopping")]
    Sealed,
}

/// Owns one document, and puts all changes to it in one order. Threads can share it.
pub struct Host {
    /// The document's number in the journal.
    number: usize,
    journal: Arc<Journal>,
    state: Mutex<State>,
    /// Held while the file is read or replaced.
    file_turn: tokio::sync::Mutex<()>,
}

struct State {
    revisions: Revisions,
    /// A copy gets one with its first edit: a document that is only read needs no Y.Doc.
    replica: Option<Replica>,
    mode: Mode,
    /// The missions that an interruption cut short.
    recalled: HashMap<usize, Beginning>,
    /// The journal has the content that the document began with.
    is_journalled: bool,
    /// Its last save has begun, so it takes nothing more.
    is_sealed: bool,
    /// Yjs cannot roll back, so after a failure the Y.Doc is not used again.
    broken: bool,
}

/// Who makes an update.
struct Maker<'a> {
    origin: Origin,
    actor: &'a str,
    mission: Option<MissionId>,
    step: Option<usize>,
}

impl<'a> Maker<'a> {
    fn new(origin: Origin, actor: &'a str) -> Self {
        Self { origin, actor, mission: None, step: None }
    }

    fn update(self, sequence: u64, yjs: Vec<u8>) -> Update {
        let Self { origin, actor, mission, step } = self;
        Update { sequence, origin, actor: actor.to_owned(), mission, step, yjs }
    }
}

impl State {
    fn new(document: Document, revision: u64) -> Self {
        Self::of(Revisions::new(document.into(), revision))
    }

    fn of(revisions: Revisions) -> Self {
        Self {
            revisions,
            replica: None,
            mode: Mode::Copy,
            recalled: HashMap::new(),
            is_journalled: false,
            is_sealed: false,
            broken: false,
        }
    }

    /// The `Opened` event, which replaying starts from. None if the journal has it already.
    fn opened(&mut self, update: Option<Update>) -> Option<Write> {
        let Snapshot { revision, document } = &self.revisions.current;
        let content = || Some(document.bytes_as_read().to_vec());
        let opened = || Write::Event {
            event: Event::Opened { revision: *revision },
            content: content(),
            update,
        };
        (!std::mem::replace(&mut self.is_journalled, true)).then(opened)
    }

    fn replica(&mut self) -> Result<&mut Replica, HostError> {
        self.replica.as_mut().ok_or(HostError::Broken)
    }

    /// Makes a change that the tree already has in the Y.Doc.
    fn publish(&mut self, change: &Change, maker: Maker<'_>) -> Result<Option<Update>, HostError> {
        let signature = self.signature(maker.origin, maker.actor);
        self.publish_noted(change, signature.as_slice(), maker).map(Some)
    }

    /// Makes a change and notes in one transaction.
    fn publish_noted(
        &mut self,
        change: &Change,
        notes: &[Note],
        maker: Maker<'_>,
    ) -> Result<Update, HostError> {
        let yjs = self.replica()?.apply_noted(change, notes).inspect_err(|_| self.broken = true)?;
        Ok(self.made(yjs, maker))
    }

    /// Every update that the Y.Doc has taken goes through here, on its way to the journal.
    fn made(&mut self, yjs: Vec<u8>, maker: Maker<'_>) -> Update {
        FailPoint::Applied.pass();
        if let Some(feed) = self.mode.feed_mut() {
            feed.push(yjs.clone());
        }
        if let Some(live) = self.mode.live_mut() {
            live.updates.push(yjs.clone());
        }
        let mut sequence = 0;
        if let Some(file) = self.mode.file_mut() {
            file.sequence += 1;
            file.uncompacted += 1;
            sequence = file.sequence;
        }
        maker.update(sequence, yjs)
    }

    /// Brings the Y.Doc from `before` to the document as it is now.
    fn publish_since(
        &mut self,
        before: &Node,
        maker: Maker<'_>,
    ) -> Result<Option<Update>, HostError> {
        self.publish(&Change::by_content(before, self.revisions.document().tree()), maker)
    }
}

/// The document that a Y.Doc reads as, if that is not `document`, whose bytes it keeps.
fn following(
    document: &Document,
    replica: &Replica,
) -> Result<Option<Arc<Document>>, ReplicaError> {
    let (old, read) = (document.tree(), replica.tree()?);
    // A Y.Doc has no place for the root's other attributes.
    let attrs = old.attrs.clone().with(Attrs::FRONT_MATTER, read.front_matter());
    let tree = Node::new(old.kind, attrs, read.content);
    Ok((tree != *old).then(|| {
        let mut document = document.clone();
        document.follow(&tree);
        document.into()
    }))
}

impl Host {
    /// A copy that lives in memory only.
    pub fn new(document: Document) -> Self {
        Self::with(State::new(document, 0), 0, Arc::default())
    }

    /// A copy in memory, for trying out another order of events. Both write under the same Yjs
    /// client id, so the updates of one must never reach the other.
    pub fn fork(&self) -> Result<Self, HostError> {
        let state = self.state()?;
        let replica = state.replica.as_ref().map(Replica::fork).transpose()?;
        let mode = Mode::Fork { feed: Vec::new() };
        let state = State { replica, mode, ..State::of(state.revisions.clone()) };
        Ok(Self::with(state, 0, Arc::default()))
    }

    /// The Yjs updates that a fork or a live host has made or received since it was last asked.
    pub fn take_updates(&self) -> Result<Vec<Vec<u8>>, HostError> {
        Ok(self.state_as_it_is()?.mode.feed_mut().map(std::mem::take).unwrap_or_default())
    }

    /// Whether a mission has edited, and not ended.
    pub fn has_edits(&self, mission: usize) -> Result<bool, HostError> {
        Ok(self.state()?.revisions.is_open(mission))
    }

    fn with(state: State, number: usize, journal: Arc<Journal>) -> Self {
        Self { number, journal, state: state.into(), file_turn: Default::default() }
    }

    fn state(&self) -> Result<MutexGuard<'_, State>, HostError> {
        let mut state = self.state_as_it_is()?;
        state.refresh().map(|()| state)
    }

    /// The state, with a Y.Doc, unless the host is sealed.
    fn seeded(&self) -> Result<MutexGuard<'_, State>, HostError> {
        let mut state = self.state()?;
        state.check_open()?;
        self.seed(&mut state)?;
        Ok(state)
    }

    /// Its tree may lack what people have typed.
    fn state_as_it_is(&self) -> Result<MutexGuard<'_, State>, HostError> {
        let state = self.state.lock().map_err(|_: PoisonError<_>| HostError::Broken)?;
        if state.broken { Err(HostError::Broken) } else { Ok(state) }
    }

    /// Called with the state locked, so that the journal has the document's own order.
    fn record(&self, writes: impl IntoIterator<Item = Write>) {
        self.journal.add(self.number, writes);
    }

    /// The document, or one section of it, with its revision.
    pub fn read(&self, scope: Option<&Scope>) -> Result<Snapshot, HostError> {
        Ok(self.state()?.revisions.read(scope)?)
    }

    /// Also gives the whole document, as it was at that moment.
    pub fn read_with_whole(
        &self,
        scope: Option<&Scope>,
    ) -> Result<(Snapshot, Arc<Document>), HostError> {
        let revisions = &mut self.state()?.revisions;
        Ok((revisions.read(scope)?, revisions.document().clone()))
    }

    /// Starts a mission, or takes up one that an interruption cut short.
    pub fn begin(&self, mission: usize, scope: Option<&Scope>) -> Result<Beginning, HostError> {
        let state = &mut *self.state()?;
        if let Some(recalled) = state.recalled.remove(&mission) {
            return Ok(recalled);
        }
        let document = state.revisions.read(scope)?.document;
        self.record([Event::Began { mission }.into()]);
        Ok(Beginning { document, acts: Vec::new() })
    }

    /// What a mission has changed so far, without what others did meanwhile.
    pub fn diff(&self, mission: usize, scope: Option<&Scope>) -> Result<String, HostError> {
        Ok(self.state()?.revisions.diff(mission, scope))
    }

    /// Ends a mission. Taking its edits back spares everyone else's, or else fails and does nothing.
    pub fn end(&self, actor: &Profile, request: &EndRequest<'_>) -> Result<(), HostError> {
        let (state, &EndRequest { mission, keeps_edits, entry }) = (&mut *self.state()?, request);
        let entry = entry.map(|entry| Write::Entry { mission, entry: entry.clone() });
        let event = Event::Ended { mission, is_undone: !keeps_edits };
        if !state.revisions.is_open(mission) {
            self.record(entry);
        } else if keeps_edits {
            let versions = state.keep(mission);
            self.record(versions.into_iter().chain([event.into()]).chain(entry));
        } else {
            let before = state.revisions.undo(mission)?;
            let mission = Some(MissionId::Planned(mission));
            let maker = Maker { mission, ..Maker::new(Origin::Agent, &actor.id) };
            let update = state.publish_since(before.tree(), maker)?;
            self.record([Write::Event { event, content: None, update }].into_iter().chain(entry));
        }
        Ok(())
    }

    /// The document as it is now, from which a [`Peer`] can join.
    pub fn checkpoint(&self) -> Result<Checkpoint, HostError> {
        let state = &mut *self.state()?;
        self.seed(state)?;
        Ok(Checkpoint {
            yjs: state.replica()?.state(),
            document: state.revisions.document().clone(),
        })
    }

    /// Merges an update from a person's [`Peer`] into a host in memory, with no revision check.
    pub fn receive(&self, yjs: &[u8]) -> Result<(), HostError> {
        if !self.journal.keeps_nothing() {
            return Err(HostError::Journalled);
        }
        let state = &mut *self.state()?;
        self.seed(state)?;
        let before = state.revisions.document().clone();
        let replica = state.replica()?;
        let merged = replica.receive(yjs).and_then(|()| following(&before, replica));
        if let Some(document) = merged.inspect_err(|_| state.broken = true)? {
            state.revisions.replace(None, document);
        }
        state.made(yjs.to_vec(), Maker::new(Origin::User, ""));
        Ok(())
    }

    /// Makes a copy's Y.Doc if there is none yet, and journals what it starts from.
    fn seed(&self, state: &mut State) -> Result<(), HostError> {
        if state.replica.is_none() {
            state.replica = Some(state.revisions.document().to_replica(COPY_CLIENT)?.0);
            self.record(state.opened(None));
        }
        Ok(())
    }
}
