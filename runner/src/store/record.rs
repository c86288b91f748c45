use std::sync::Arc;

use crate::protocol::{Decision, Entry, Origin, Profile, StepResult};

/// What the journal keeps. Each record is committed whole or not at all.
pub enum Record {
    /// An update, and the step that it confirms.
    Update(UpdateRecord, Option<StepRecord>),
    /// A step that changed nothing.
    Step(StepRecord),
    MissionEnded {
        mission: usize,
        document: usize,
        entry: Arc<Entry>,
    },
    RunEnded,
}

pub struct UpdateRecord {
    pub document: usize,
    pub revision: u64,
    pub origin: Origin,
    /// Who made it, and in which mission.
    pub by: Option<(Arc<Profile>, usize)>,
    pub bytes: Vec<u8>,
}

pub struct StepRecord {
    pub mission: usize,
    pub step: usize,
    pub decision: Option<Decision>,
    pub result: StepResult,
}

impl Record {
    /// Roughly the memory that it holds while it waits.
    pub(super) fn weight(&self) -> usize {
        256 + if let Self::Update(update, _) = self { update.bytes.len() } else { 0 }
    }
}
