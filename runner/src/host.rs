//! Owns a document while bots work on it: the revision check, roles, the Y.Doc and its journal.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::edit::{self, Refusal};
use crate::format::Document;
use crate::model::{Attrs, Change, Content, Node};
use crate::protocol::{Decision, Edit, Origin, Profile, StepResult};
use crate::replica::{Replica, ReplicaError};
use crate::store::{Journal, Record, StepRecord, UpdateRecord};

/// A copy has one writer, and a fixed id gives its updates the same bytes in every run.
const COPY_CLIENT: u32 = 1;

/// A document at one revision. Holding it costs the next edit a copy of the list of blocks.
#[derive(Clone)]
pub struct Snapshot {
    pub revision: u64,
    pub document: Arc<Document>,
}

/// A mission's step that edits.
pub struct EditRequest<'a> {
    pub mission: usize,
    pub step: usize,
    /// The revision that the edits were planned on.
    pub revision: u64,
    pub edits: &'a [Edit],
    /// Journalled with the update.
    pub decision: &'a Decision,
}

#[derive(Debug)]
pub enum EditOutcome {
    Confirmed { revision: u64 },
    Stale,
    Invalid(Refusal),
    NotAllowed,
}

#[derive(Debug, thiserror::Error)]
pub enum HostError {
    #[error(transparent)]
    Replica(#[from] ReplicaError),
    #[error("an earlier failure left the document in an unknown state")]
    Broken,
    #[error(
        "the mission cannot be undone, because someone else has edited the document since it began"
    )]
    Entangled,
}

pub struct Host {
    /// The document's number in the journal.
    number: usize,
    journal: Arc<Journal>,
    state: Mutex<State>,
}

struct State {
    current: Snapshot,
    /// Made for the first edit: a document that is only read needs no Y.Doc.
    replica: Option<Replica>,
    /// The missions that have edited and not ended.
    open: Vec<OpenMission>,
    /// Yjs cannot roll back, so after a failure the Y.Doc is not used again.
    broken: bool,
}

struct OpenMission {
    mission: usize,
    before: Snapshot,
    edits: u64,
}

impl Host {
    pub fn new(document: Document, number: usize, journal: Arc<Journal>) -> Self {
        let current = Snapshot { revision: 0, document: Arc::new(document) };
        let state = State { current, replica: None, open: Vec::new(), broken: false };
        Self { number, journal, state: Mutex::new(state) }
    }

    fn state(&self) -> Result<MutexGuard<'_, State>, HostError> {
        let state = self.state.lock().map_err(|_: PoisonError<_>| HostError::Broken)?;
        if state.broken { Err(HostError::Broken) } else { Ok(state) }
    }

    pub fn read(&self) -> Result<Snapshot, HostError> {
        Ok(self.state()?.current.clone())
    }

    /// Applies all of the edits or none, and only to the revision that they were planned on.
    pub fn edit(
        &self,
        actor: &Arc<Profile>,
        request: &EditRequest<'_>,
    ) -> Result<EditOutcome, HostError> {
        let state = &mut *self.state()?;
        if !actor.role.may_edit() {
            return Ok(EditOutcome::NotAllowed);
        }
        if request.revision != state.current.revision {
            return Ok(EditOutcome::Stale);
        }
        let change = match edit::change_for(&state.current.document, request.edits) {
            Ok(change) => change,
            Err(refusal) => return Ok(EditOutcome::Invalid(refusal)),
        };
        self.seed(state)?;
        let open =
            state.open.iter().position(|open| open.mission == request.mission).unwrap_or_else(
                || {
                    state.open.push(OpenMission {
                        mission: request.mission,
                        before: state.current.clone(),
                        edits: 0,
                    });
                    state.open.len() - 1
                },
            );
        if let Err(unwritable) = Arc::make_mut(&mut state.current.document).apply(&change) {
            return Ok(EditOutcome::Invalid(unwritable.into()));
        }
        state.open[open].edits += 1;
        let step = StepRecord {
            mission: request.mission,
            step: request.step,
            decision: Some(request.decision.clone()),
            result: StepResult::Confirmed,
        };
        self.publish(state, &change, (actor.clone(), request.mission), Some(step))?;
        Ok(EditOutcome::Confirmed { revision: state.current.revision })
    }

    /// Ends a mission and lets its edits stand.
    pub fn keep(&self, mission: usize) -> Result<(), HostError> {
        self.state()?.open.retain(|open| open.mission != mission);
        Ok(())
    }

    /// Ends a mission and takes back its edits, down to the bytes of the file.
    pub fn undo(&self, actor: &Arc<Profile>, mission: usize) -> Result<(), HostError> {
        let state = &mut *self.state()?;
        let open = state.open.extract_if(.., |open| open.mission == mission).next();
        let Some(OpenMission { before, edits, .. }) = open.filter(|open| open.edits > 0) else {
            return Ok(());
        };
        if state.current.revision != before.revision + edits {
            return Err(HostError::Entangled);
        }
        let change = Change::between(state.current.document.tree(), before.document.tree());
        state.current.document = before.document;
        self.publish(state, &change, (actor.clone(), mission), None)
    }

    /// Makes the Y.Doc, if there is none yet, and journals it as revision 0.
    fn seed(&self, state: &mut State) -> Result<(), HostError> {
        if state.replica.is_none() {
            let tree = state.current.document.tree();
            let empty = Node::new(tree.kind, Attrs::default(), Content::Blocks(Vec::new()));
            let bytes = state
                .replica
                .insert(Replica::new(COPY_CLIENT))
                .apply(&Change::between(&empty, tree))?;
            let update = UpdateRecord {
                document: self.number,
                revision: 0,
                origin: Origin::System,
                by: None,
                bytes,
            };
            self.journal.add(Record::Update(update, None));
        }
        Ok(())
    }

    /// Makes a change that the tree already has in the Y.Doc, as the next revision.
    fn publish(
        &self,
        state: &mut State,
        change: &Change,
        by: (Arc<Profile>, usize),
        step: Option<StepRecord>,
    ) -> Result<(), HostError> {
        let replica = state.replica.as_mut().ok_or(HostError::Broken)?;
        let bytes = replica.apply(change).inspect_err(|_| state.broken = true)?;
        state.current.revision += 1;
        let (document, revision) = (self.number, state.current.revision);
        let update =
            UpdateRecord { document, revision, origin: Origin::Agent, by: Some(by), bytes };
        self.journal.add(Record::Update(update, step));
        Ok(())
    }
}
