//! The stored history of a file that is edited in place: adding to it and compacting it.

use super::{Host, HostError, State};
use crate::store::{MissionId, RecordId, Write};

/// With more updates than this to read on opening, the whole state is stored again.
const MOST_UNCOMPACTED: usize = 16;

impl State {
    /// Lets a mission's edits stand, and gives the versions from which it can be undone later.
    pub(super) fn keep(&mut self, mission: usize) -> Vec<Write> {
        let before = self.mode.file().and_then(|_| self.revisions.settled().ok());
        self.revisions.keep(mission);
        let Some(file) = self.mode.file_mut() else { return Vec::new() };
        file.unsaved.push(mission);
        let Some((before, after)) = before.zip(self.revisions.settled().ok()) else {
            return Vec::new();
        };
        let by_others = file.versions.add(&before, None, None);
        by_others
            .into_iter()
            .chain(file.versions.add(&after, Some(MissionId::Planned(mission)), None))
            .collect()
    }

    /// The document as it is now, as a version that a record's edits made.
    pub(super) fn version_of(&mut self, record: RecordId) -> Result<Option<Write>, HostError> {
        let document = self.revisions.document().clone();
        Ok(self.file()?.versions.add(&document, Some(MissionId::Enrolled(record)), None))
    }

    /// The version that others have made since the last one.
    pub(super) fn version_by_others(&mut self) -> Option<Write> {
        self.mode.file_mut()?.versions.add(&*self.revisions.settled().ok()?, None, None)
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
}
