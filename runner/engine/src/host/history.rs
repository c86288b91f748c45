//! The stored history of a file that is edited in place: adding to it, compacting it, and taking a
//! mission of an earlier run out of it.

use docmuster_document::format::unified_diff;
use docmuster_document::replica::Origin;

use super::versions::Without;
use super::{Host, HostError, Maker, SaveFailure, State};
use crate::store::{Event, RecordId, Write};

/// With more updates than this to read on opening, the whole state is stored again.
const MOST_UNCOMPACTED: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum TakenBack {
    /// With the change that this made to the file.
    Now(String),
    Already,
    /// The mission made no edit that stood, or others have since removed them all.
    NothingLeft,
}

impl State {
    /// Lets a mission's edits stand, and gives the versions from which it can be undone later.
    pub(super) fn keep(&mut self, mission: usize) -> Vec<Write> {
        let before = self.file.as_ref().and_then(|_| self.revisions.settled().ok());
        self.revisions.keep(mission);
        let Some(file) = &mut self.file else { return Vec::new() };
        file.unsaved.push(mission);
        let Some((before, after)) = before.zip(self.revisions.settled().ok()) else {
            return Vec::new();
        };
        let by_others = file.versions.add(&before, None, None);
        by_others.into_iter().chain(file.versions.add(&after, Some(mission), None)).collect()
    }

    /// The version that others have made since the last one.
    pub(super) fn version_by_others(&mut self) -> Option<Write> {
        self.file.as_mut()?.versions.add(&*self.revisions.settled().ok()?, None, None)
    }
}

impl Host {
    /// Stores what lets the next run open the document without going through its history.
    pub fn compact(&self) -> Result<(), HostError> {
        let state = &mut *self.state()?;
        let mut writes: Vec<Write> = state.version_by_others().into_iter().collect();
        writes.extend([state.file()?.versions.whole(), state.awaits_review()?]);
        if state.file()?.uncompacted > MOST_UNCOMPACTED {
            let sequence = state.file()?.sequence;
            writes.push(Write::Snapshot { sequence, yjs: state.replica()?.state() });
        }
        self.record(writes);
        Ok(())
    }

    /// Takes back a participant's mission of an earlier run, and saves the file.
    pub async fn take_back(
        &self,
        participant: &str,
        record: RecordId,
    ) -> Result<TakenBack, SaveFailure> {
        self.journal.durable().await?;
        let versions = self.journal.versions_from(self.number, record)?;
        let taken_back = {
            let state = &mut *self.state()?;
            let before = state.revisions.document().clone();
            match state.file()?.versions.without(record, &versions, &before)? {
                Without::AlreadyUndone => return Ok(TakenBack::Already),
                // An attempt that was interrupted has got this far.
                _ if state.file()?.is_replaced => TakenBack::Now(String::new()),
                Without::Document(without) if without.text() != before.text() => {
                    let content = Some(without.to_bytes(before.file_type())?.into_owned());
                    let diff = unified_diff(&before.markdown(), &without.markdown());
                    state.revisions.replace(None, without.into());
                    let update = state
                        .publish_since(before.tree(), Maker::new(Origin::User, participant))?;
                    self.record([Write::Event { event: Event::Replaced, content, update }]);
                    TakenBack::Now(diff)
                }
                Without::Document(_) => return Ok(TakenBack::NothingLeft),
            }
        };
        self.save().await?;
        // Only now, since a save that fails ends the attempt.
        {
            let state = &mut *self.state()?;
            let document = state.revisions.document().clone();
            let version = state.file()?.versions.add(&document, None, Some(record));
            self.record(version.into_iter().chain([Write::Undone(record)]));
        }
        self.compact()?;
        Ok(taken_back)
    }
}
