//! Takes a record's edits out of a file's stored versions, sparing all other work. A mission that
//! is still open has no version yet, and is undone in memory by [`Host::end`].

use std::sync::Arc;

use docmuster_document::edit::Scope;
use docmuster_document::format::{Document, unified_diff};
use docmuster_document::model::Change;
use docmuster_document::replica::Origin;

use super::{Host, HostError, Maker, SaveFailure, State, within};
use crate::store::{Event, RecordId, Version, Write};

/// What came of undoing a record.
#[derive(Clone, Debug, PartialEq)]
pub enum TakenBack {
    /// With a diff, which the method that gives it describes.
    Now(String),
    /// It had been undone before.
    Already,
    /// The mission made no edit that stood, or others have since removed them all.
    NothingLeft,
}

impl State {
    /// The document without a record's edits, or none if they have been undone already.
    fn without(
        &mut self,
        record: RecordId,
        versions: &[Version],
    ) -> Result<Option<Arc<Document>>, HostError> {
        let document = self.revisions.document().clone();
        Ok(self.file()?.versions.without(record, versions, &document)?.map(Arc::new))
    }

    /// What stores the present document as the version that undoes a record.
    fn mark_undone(&mut self, record: RecordId) -> Result<Vec<Write>, HostError> {
        let document = self.revisions.document().clone();
        let version = self.file()?.versions.add(&document, None, Some(record));
        Ok(version.into_iter().chain([Write::Undone(record)]).collect())
    }

    /// Makes a served document the one `without` a record's edits, and gives what has to be stored.
    pub(super) fn take_back(
        &mut self,
        record: RecordId,
        without: Arc<Document>,
        maker: Maker<'_>,
    ) -> Result<Vec<Write>, HostError> {
        let change = Change::by_content(self.revisions.document().tree(), without.tree());
        self.revisions.replace(None, without);
        // Text that comes back was not written by the one who undoes.
        let signature = self.signature(Origin::System, "undo");
        let mut writes =
            vec![Write::Update(self.publish_noted(&change, signature.as_slice(), maker)?)];
        writes.extend(self.mark_undone(record)?);
        Ok(writes)
    }
}

impl Host {
    /// Takes back a participant's mission of an earlier run, and saves the file. The diff is the
    /// change that this made to the file.
    pub async fn take_back(
        &self,
        participant: &str,
        record: RecordId,
    ) -> Result<TakenBack, SaveFailure> {
        let versions = self.versions_since(record).await?;
        let mut diff = String::new();
        {
            let state = &mut *self.state()?;
            let before = state.revisions.document().clone();
            let Some(without) = state.without(record, &versions)? else {
                return Ok(TakenBack::Already);
            };
            // After an interrupted attempt that got further than this, only the save is left to do.
            if !state.file()?.is_replaced {
                if without.text() == before.text() {
                    return Ok(TakenBack::NothingLeft);
                }
                let content = Some(without.to_bytes(before.file_type())?.into_owned());
                diff = unified_diff(&before.markdown(), &without.markdown());
                state.revisions.replace(None, without);
                let update =
                    state.publish_since(before.tree(), Maker::new(Origin::User, participant))?;
                self.record([Write::Event { event: Event::Replaced, content, update }]);
            }
        }
        self.save().await?;
        // Only now, since a save that fails ends the attempt.
        self.record(self.state()?.mark_undone(record)?);
        self.compact()?;
        Ok(TakenBack::Now(diff))
    }

    /// Takes back a record's edits on a served document or, unless it `applies`, only tells what
    /// would come of that. The diff is what the edits had changed within the scope. No other edit
    /// may be made meanwhile; typing may.
    pub async fn undo_now(
        &self,
        actor: &str,
        record: RecordId,
        scope: Option<&Scope>,
        applies: bool,
    ) -> Result<TakenBack, HostError> {
        let _turn = self.file_turn.lock().await;
        let versions = self.versions_since(record).await?;
        if versions.is_empty() {
            return Ok(TakenBack::NothingLeft);
        }
        let state = &mut *self.seeded()?;
        let now = state.revisions.document().clone();
        let Some(without) = self.served_without(state, record, versions)? else {
            return Ok(TakenBack::Already);
        };
        let scoped = within(&without, scope).ok().zip(within(&now, scope).ok());
        let (old, new) = scoped.unwrap_or((without.clone(), now.clone()));
        if applies && without.text() != now.text() {
            self.record(state.take_back(record, without, Maker::new(Origin::Agent, actor))?);
        }
        let diff = unified_diff(&old.text(), &new.text());
        Ok(if diff.is_empty() { TakenBack::NothingLeft } else { TakenBack::Now(diff) })
    }

    /// On a served document, the caller holds the file's turn from here until it has used them.
    pub(super) async fn versions_since(&self, record: RecordId) -> Result<Vec<Version>, HostError> {
        self.journal.durable().await?;
        Ok(self.journal.versions_from(self.number, record)?)
    }

    /// Like [`State::without`], after storing what people have typed as one more version.
    pub(super) fn served_without(
        &self,
        state: &mut State,
        record: RecordId,
        mut versions: Vec<Version>,
    ) -> Result<Option<Arc<Document>>, HostError> {
        if let Some(Write::Version { patch, .. }) = state.version_by_others() {
            self.record([Write::Version { mission: None, undoes: None, patch: patch.clone() }]);
            versions.push(Version { record: None, undoes: None, patch, follows_a_restore: false });
        }
        state.without(record, &versions)
    }
}
