//! A host that stays open while people type. Every edit stands at once, and is undone from the
//! stored history. The tree follows the Y.Doc only when it is read, and only in the blocks
//! that changed.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Arc;

use docmuster_document::edit::Selection;
use docmuster_document::format::Document;
use docmuster_document::model::{Block, Node, differences};
use docmuster_document::replica::{ForeignError, Origin, instance_id};

use super::{Host, HostError, Maker, State, following};
use crate::store::Write;

/// With this many bytes of updates since the stored state, that is stored again.
const MOST_UNCOMPACTED: usize = 64 << 10;

/// Fewer characters than this are keystrokes that crossed a deletion, which their writer has seen.
const LEAST_STRANDED: usize = 4;

const MOST_DELETIONS: usize = 8;

pub(super) struct Live {
    /// What its records call the document.
    pub name: String,
    /// Someone waits for the save that is under way.
    pub is_awaited: bool,
    /// The Y.Doc has updates that the tree lacks.
    is_behind: bool,
    /// The revision that the file has.
    saved: Option<u64>,
    /// A whole state and each update since, to start again from after a harmful one.
    pub updates: Vec<Vec<u8>>,
    /// The editors' clients whose authors have been noted.
    writers: HashSet<u64>,
    /// By person, gathered until the next save, since it may come a keystroke at a time.
    stranded: BTreeMap<String, String>,
    /// The document before each of the latest deletions, whose bytes an editor's undo gets back.
    before_deletions: VecDeque<Arc<Document>>,
    /// The revision that typing last made. Any other change outdates those documents.
    typed_to: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum TakeError {
    #[error(transparent)]
    Foreign(#[from] ForeignError),
    #[error(transparent)]
    Host(#[from] HostError),
}

impl Live {
    /// `typed`, or the earlier document that it has become again. `before` is at `revision`.
    fn with_earlier_bytes(
        &mut self,
        revision: u64,
        before: Arc<Document>,
        typed: Arc<Document>,
    ) -> Arc<Document> {
        if revision != self.typed_to {
            self.before_deletions.clear();
        }
        if let Some(earlier) = self.before_deletions.iter().find(|it| it.tree() == typed.tree()) {
            return earlier.clone();
        }
        if has_lost_text(before.tree(), typed.tree()) {
            self.before_deletions.truncate(MOST_DELETIONS - 1);
            self.before_deletions.push_front(before);
        }
        typed
    }

    fn is_due(&self) -> bool {
        self.updates[1..].iter().map(|update| update.len() + 32).sum::<usize>() > MOST_UNCOMPACTED
    }
}

fn has_lost_text(old: &Node, new: &Node) -> bool {
    let size = |blocks: &[Block]| blocks.iter().map(|it| it.plain_text().len() + 1).sum::<usize>();
    let (old, new) = (old.children(), new.children());
    differences(old, new).into_iter().any(|it| size(&old[it.old]) > size(&new[it.new]))
}

impl State {
    pub(super) fn live(&mut self) -> Result<&mut Live, HostError> {
        self.mode.live_mut().ok_or(HostError::Broken)
    }

    pub(super) fn check_open(&self) -> Result<(), HostError> {
        if self.is_sealed { Err(HostError::Sealed) } else { Ok(()) }
    }

    /// Brings the tree up to the Y.Doc.
    pub(super) fn refresh(&mut self) -> Result<(), HostError> {
        if self.mode.live_mut().is_some_and(|live| std::mem::take(&mut live.is_behind)) {
            let before = self.revisions.document().clone();
            let typed = following(&before, self.replica()?)?;
            self.replica()?.forget();
            if let Some(typed) = typed {
                let revision = self.revisions.current.revision;
                let document = self.live()?.with_earlier_bytes(revision, before, typed);
                self.revisions.replace(None, document);
                self.live()?.typed_to = self.revisions.current.revision;
            }
        }
        Ok(())
    }
}

impl Host {
    /// Gives the document's identity. From now on, [`Host::take_updates`] has every update.
    pub fn go_live(&self, name: &str) -> Result<String, HostError> {
        let state = &mut *self.state()?;
        if state.replica.is_none() {
            state.replica = Some(state.revisions.document().to_replica(instance_id())?.0);
        }
        let (identity, update) = state.replica()?.identity();
        let update = update.map(|yjs| state.made(yjs, Maker::new(Origin::System, "server")));
        self.record(update.map(Write::Update));
        let (saved, updates) =
            (Some(state.revisions.current.revision), vec![state.replica()?.state()]);
        state.mode.serve(Live {
            name: name.to_owned(),
            is_awaited: false,
            is_behind: false,
            saved,
            updates,
            writers: HashSet::new(),
            stranded: BTreeMap::new(),
            before_deletions: VecDeque::new(),
            typed_to: 0,
        });
        Ok(identity)
    }

    /// Refuses all work from now on, which the last save would not have.
    pub fn seal(&self) {
        if let Ok(mut state) = self.state() {
            // If this fails, so does the save, which is reported.
            let _ = self.keep_stranded(&mut state);
            state.is_sealed = true;
        }
    }

    /// What an editor with this state vector lacks.
    pub fn missing_from(&self, state_vector: &[u8]) -> Result<Vec<u8>, TakeError> {
        Ok(self.state_as_it_is()?.replica()?.missing_from(state_vector)?)
    }

    pub fn state_vector(&self) -> Result<Vec<u8>, HostError> {
        Ok(self.state_as_it_is()?.replica()?.state_vector())
    }

    /// Merges an editor's update, with no revision check. One that fails leaves no trace.
    pub fn take(&self, person: &str, update: &[u8]) -> Result<(), TakeError> {
        let state = &mut *self.state_as_it_is()?;
        state.check_open()?;
        if !state.live()?.is_behind {
            let document = state.revisions.document().clone();
            state.replica()?.remember(document.tree());
        }
        let taken = match state.replica()?.take(update) {
            Ok(None) => return Ok(()),
            Ok(Some(taken)) => taken,
            Err(error @ ForeignError::Harmful(_)) => {
                let rebuilt = state
                    .replica
                    .as_ref()
                    .zip(state.mode.live())
                    .map(|(it, live)| it.rebuilt(&live.updates));
                state.replica = rebuilt.and_then(Result::ok);
                return Err(error.into());
            }
            Err(error) => return Err(error.into()),
        };
        state.live()?.is_behind = true;
        let mut writes =
            vec![Write::Update(state.made(taken.yjs, Maker::new(Origin::User, person)))];
        for client in taken.writers {
            if state.live()?.writers.insert(client) {
                writes.extend(state.note_author(client, person)?.map(Write::Update));
            }
        }
        self.record(writes);
        if !taken.stranded.is_empty() {
            *state.live()?.stranded.entry(person.to_owned()).or_default() += &taken.stranded;
        }
        Ok(())
    }

    /// Keeps what people typed into blocks that were no more, as comments.
    fn keep_stranded(&self, state: &mut State) -> Result<(), HostError> {
        let all = state
            .mode
            .live_mut()
            .map(|live| std::mem::take(&mut live.stranded))
            .unwrap_or_default();
        for (person, text) in
            all.iter().filter(|(_, text)| text.trim().chars().count() >= LEAST_STRANDED)
        {
            let message =
                format!("I typed this into a block that had been replaced or removed: {text}");
            let everywhere = Selection::of_all(state.revisions.document().tree().kind);
            self.review().begin_thread(
                state,
                None,
                everywhere,
                Maker::new(Origin::User, person),
                &message,
            )?;
        }
        Ok(())
    }

    /// Whether an update has anything that the document lacks.
    pub fn is_news(&self, update: &[u8]) -> Result<bool, HostError> {
        Ok(self.state_as_it_is()?.replica()?.is_news(update))
    }

    /// Whether the file may lack something.
    pub fn has_unsaved(&self) -> bool {
        self.state_as_it_is().is_ok_and(|state| {
            state.mode.live().is_some_and(|live| {
                live.is_behind
                    || live.is_due()
                    || !live.stranded.is_empty()
                    || live.saved != Some(state.revisions.current.revision)
            })
        })
    }

    /// Merges the file and the document, and saves the result. Then the journal forgets how it got there.
    pub async fn sync_file(&self, is_awaited: bool) -> Result<(), super::SaveFailure> {
        self.state_as_it_is()?.live()?.is_awaited = is_awaited;
        self.keep_stranded(&mut *self.state()?)?;
        let revision = self.state()?.revisions.current.revision;
        let saved = self.try_to_save().await;
        let _turn = self.file_turn.lock().await;
        let state = &mut *self.state_as_it_is()?;
        let mut writes = vec![state.awaits_review()?];
        if saved.is_ok() {
            state.live()?.saved = Some(revision);
            writes.push(Write::Rebase(state.file()?.on_disk.clone()));
        }
        if state.live()?.is_due() {
            let (yjs, file) = (state.replica()?.state(), state.file()?);
            writes.push(Write::Snapshot { sequence: file.sequence, yjs: yjs.clone() });
            (file.uncompacted, state.live()?.updates) = (0, vec![yjs]);
        }
        self.record(writes);
        saved
    }
}
