//! Owns a document while bots work on it: the revision check, roles, the Y.Doc and its journal.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::edit::{self, Refusal, Scope};
use crate::format::Document;
use crate::model::{Block, Change, Miss};
use crate::protocol::{Decision, Origin, Profile, StepResult};
use crate::replica::{Replica, ReplicaError};
use crate::store::{Journal, Record, StepRecord, UpdateRecord};

/// A copy has one writer, and a fixed id gives its updates the same bytes in every run.
const COPY_CLIENT: u32 = 1;

/// A document, or one scope of it, at one revision. Holding a whole document costs the next edit a
/// copy of the list of blocks.
#[derive(Clone)]
pub struct Snapshot {
    pub revision: u64,
    pub document: Arc<Document>,
}

/// A mission's step that edits.
pub struct EditRequest<'a> {
    pub mission: usize,
    pub step: usize,
    pub scope: Option<&'a Scope>,
    /// The revision that the edits were planned on.
    pub revision: u64,
    /// It holds the edits, and is journalled with the update.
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
    #[error("its `scope` cannot be found: {0}")]
    Scope(#[from] Miss),
    #[error(transparent)]
    Replica(#[from] ReplicaError),
    #[error("an earlier failure left the document in an unknown state")]
    Broken,
    #[error(
        "the mission cannot be undone, because someone else has edited its text since it began"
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
    /// Each scope that has been read, with its blocks and the revision since which it has had them.
    scopes: Vec<(Scope, Vec<Block>, u64)>,
    /// Yjs cannot roll back, so after a failure the Y.Doc is not used again.
    broken: bool,
}

struct OpenMission {
    mission: usize,
    scope: Option<Scope>,
    before: Arc<Document>,
    /// The revision that its last edit made, while nobody else has edited in between.
    latest: Option<u64>,
}

impl State {
    /// A scope's revision moves only when its own blocks change.
    fn revision(&mut self, scope: Option<&Scope>) -> Result<u64, Miss> {
        let (Snapshot { revision, document }, Some(scope)) = (&self.current, scope) else {
            return Ok(self.current.revision);
        };
        let blocks = &document.tree().children()[scope.locate(document.tree())?];
        let seen = self.scopes.iter().position(|(other, ..)| other.is_same(scope));
        if let Some((.., since)) =
            seen.map(|seen| &self.scopes[seen]).filter(|(_, old, _)| old == blocks)
        {
            return Ok(*since);
        }
        seen.map(|seen| self.scopes.swap_remove(seen));
        self.scopes.push((scope.clone(), blocks.to_vec(), *revision));
        Ok(*revision)
    }
}

impl Host {
    pub fn new(document: Document, number: usize, journal: Arc<Journal>) -> Self {
        let current = Snapshot { revision: 0, document: Arc::new(document) };
        let state =
            State { current, replica: None, open: Vec::new(), scopes: Vec::new(), broken: false };
        Self { number, journal, state: Mutex::new(state) }
    }

    fn state(&self) -> Result<MutexGuard<'_, State>, HostError> {
        let state = self.state.lock().map_err(|_: PoisonError<_>| HostError::Broken)?;
        if state.broken { Err(HostError::Broken) } else { Ok(state) }
    }

    pub fn read(&self, scope: Option<&Scope>) -> Result<Snapshot, HostError> {
        let state = &mut *self.state()?;
        let (revision, whole) = (state.revision(scope)?, &state.current.document);
        let document = match scope {
            Some(scope) => Arc::new(whole.part(scope.locate(whole.tree())?)),
            None => whole.clone(),
        };
        Ok(Snapshot { revision, document })
    }

    /// Applies all of the edits or none, and only to the revision that they were planned on.
    pub fn edit(
        &self,
        actor: &Arc<Profile>,
        request: &EditRequest<'_>,
    ) -> Result<EditOutcome, HostError> {
        let (state, &EditRequest { mission, step, scope, revision, decision }) =
            (&mut *self.state()?, request);
        if !actor.role.may_edit() {
            return Ok(EditOutcome::NotAllowed);
        }
        if revision != state.revision(scope)? {
            return Ok(EditOutcome::Stale);
        }
        let change = match scope {
            Some(scope) => scope.change_for(&state.current.document, decision.edits()),
            None => edit::change_for(&state.current.document, decision.edits()),
        };
        let change = match change {
            Ok(change) => change,
            Err(refusal) => return Ok(EditOutcome::Invalid(refusal)),
        };
        self.seed(state)?;
        let open = state.open.iter().position(|open| open.mission == mission);
        let before = open.is_none().then(|| state.current.document.clone());
        if let Err(unwritable) = Arc::make_mut(&mut state.current.document).apply(&change) {
            return Ok(EditOutcome::Invalid(unwritable.into()));
        }
        let step = StepRecord {
            mission,
            step,
            decision: Some(decision.clone()),
            result: StepResult::Confirmed,
        };
        self.publish(state, &change, (actor.clone(), mission), Some(step))?;
        let made = state.revision(scope)?;
        state.open.extend(before.map(|before| OpenMission {
            mission,
            scope: scope.cloned(),
            before,
            latest: Some(made),
        }));
        if let Some(open) = open.map(|open| &mut state.open[open]) {
            open.latest = (open.latest == Some(revision)).then_some(made);
        }
        Ok(EditOutcome::Confirmed { revision: made })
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
        let Some(OpenMission { scope, before, latest, .. }) = open else { return Ok(()) };
        if latest != Some(state.revision(scope.as_ref())?) {
            return Err(HostError::Entangled);
        }
        let document = &mut state.current.document;
        let change = match scope {
            Some(scope) => {
                let (now, then) = (scope.locate(document.tree())?, scope.locate(before.tree())?);
                Arc::make_mut(document).restore(now, &before, then)
            }
            None => Change::between(std::mem::replace(document, before).tree(), document.tree()),
        };
        self.publish(state, &change, (actor.clone(), mission), None)
    }

    /// Makes the Y.Doc, if there is none yet, and journals it as revision 0.
    fn seed(&self, state: &mut State) -> Result<(), HostError> {
        if state.replica.is_none() {
            let (replica, bytes) = state.current.document.to_replica(COPY_CLIENT)?;
            state.replica = Some(replica);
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
