//! What a run tells its journal. Documents and missions are numbered as in its plan.

use std::sync::Arc;

use docmuster_document::replica::Origin;
use serde::{Deserialize, Serialize};

use super::RecordId;
use crate::planner::Recorded;
use crate::protocol::{Act, Decision, Entry, Journalled, ScenarioEntry, Usage};

/// What happened to a document in a run. Going through the events again rebuilds the document, down
/// to its bytes, and its missions. Where one speaks of content, that is stored beside it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The content is the file as it was read.
    Opened {
        revision: u64,
    },
    /// Among the scoped missions from `first` on, which wait for which, and which found their scope.
    Shared {
        first: usize,
        waits: Vec<(usize, usize)>,
        found: Vec<usize>,
    },
    /// A planner was called, for this mission or for a scenario.
    Called {
        mission: Option<usize>,
        usage: Usage,
        recorded: Option<Box<Recorded>>,
    },
    /// A scenario on a copy of the document was played to its end.
    Played {
        scenario: usize,
        entry: Box<ScenarioEntry>,
    },
    /// For a remote document, the content is what the server had.
    Began {
        mission: usize,
    },
    Acted {
        mission: usize,
        act: Box<Act>,
    },
    /// An edit is about to go to a server. The content is its update, if it goes as one.
    Sending {
        mission: usize,
        step: usize,
        planned_on: u64,
        decision: Box<Decision>,
    },
    /// A mission has ended like this, and a server is about to be asked to undo it.
    Undoing {
        mission: usize,
        entry: Journalled<Arc<Entry>>,
    },
    /// A mission that had edited ended.
    Ended {
        mission: usize,
        is_undone: bool,
    },
    /// Another program gave the file this content, which was merged in.
    Changed,
    /// The document became this content, by the undoing of an earlier run's mission.
    Replaced,

    /// A draft of this name, with this content, is about to replace the file. It has the edits of
    /// this many more missions.
    Saving {
        draft: String,
        missions: usize,
    },
    Saved {
        is_done: bool,
    },
    /// Nothing is left to do for the document. `problem` says why it has not been written.
    Closed {
        is_written: bool,
        problem: Option<String>,
    },
}

impl Event {
    /// Whether a resumed run needs it before it opens any document.
    pub(super) fn is_milestone(&self) -> bool {
        matches!(
            self,
            Self::Opened { .. }
                | Self::Shared { .. }
                | Self::Called { .. }
                | Self::Played { .. }
                | Self::Began { .. }
                | Self::Closed { .. }
        )
    }

    pub fn makes_a_revision(&self) -> bool {
        match self {
            Self::Acted { act, .. } => matches!(**act, Act::Step { made: Some(_), .. }),
            Self::Ended { is_undone, .. } => *is_undone,
            other => matches!(other, Self::Changed | Self::Replaced),
        }
    }
}

/// An event as it is read back.
pub struct Logged {
    pub event: Event,
    pub content: Vec<u8>,
    /// For a copy, its Yjs update.
    pub yjs: Option<Vec<u8>>,
}

/// The mission that an update or a version counts to.
#[derive(Clone, Copy)]
pub enum MissionId {
    /// By its number in the run's plan.
    Planned(usize),
    /// Work on a served document, which no plan has, by the record that it was enrolled under.
    Enrolled(RecordId),
}

pub struct Update {
    /// Its number among the document's updates.
    pub sequence: u64,
    pub origin: Origin,
    /// The profile whose edit it makes or undoes, or for the system where it came from.
    pub actor: String,
    pub mission: Option<MissionId>,
    pub step: Option<usize>,
    pub yjs: Vec<u8>,
}

/// One thing to store about a document.
pub enum Write {
    Event {
        event: Event,
        content: Option<Vec<u8>>,
        update: Option<Update>,
    },
    Entry {
        mission: usize,
        entry: Arc<Entry>,
    },
    /// The entry of a served task, which has a record and no number in a plan.
    TaskEntry {
        record: RecordId,
        entry: Arc<Entry>,
    },
    /// An update of a document in place that resuming need not make again.
    Update(Update),
    /// The whole Yjs state after an update.
    Snapshot {
        sequence: u64,
        yjs: Vec<u8>,
    },
    Version {
        mission: Option<MissionId>,
        undoes: Option<RecordId>,
        patch: String,
    },
    /// A server confirmed a participant's request as this revision.
    Receipt {
        participant: String,
        request: String,
        digest: String,
        revision: u64,
    },
    /// The document's events so far are replaced by its being opened with this content.
    Rebase(Vec<u8>),
    /// The whole text after the latest version.
    Text(String),
    /// A participant has seen a document of its context like this.
    Seen {
        key: String,
        text: String,
        awaits_output: bool,
    },
    /// The document's output is written, so what its missions saw now counts.
    Published,
    /// Whether the document has a pending proposal or an open comment thread.
    AwaitsReview(bool),
    /// The file no longer has the edits of this record.
    Undone(RecordId),
    /// The work of these missions did not reach the document's file or output.
    Unsaved {
        missions: Vec<usize>,
        problem: String,
    },
}

impl From<Event> for Write {
    fn from(event: Event) -> Self {
        Self::Event { event, content: None, update: None }
    }
}

impl Write {
    /// Roughly the memory that it holds while it waits.
    pub(super) fn weight(&self) -> usize {
        256 + match self {
            Self::Event { content, update, .. } => {
                content.as_ref().map_or(0, Vec::len) + update.as_ref().map_or(0, |it| it.yjs.len())
            }
            Self::Rebase(content) => content.len(),
            Self::Snapshot { yjs, .. } | Self::Update(Update { yjs, .. }) => yjs.len(),
            Self::Version { patch: text, .. } | Self::Text(text) | Self::Seen { text, .. } => {
                text.len()
            }
            Self::AwaitsReview(_) => 0,
            Self::Entry { .. }
            | Self::TaskEntry { .. }
            | Self::Published
            | Self::Receipt { .. }
            | Self::Undone(_)
            | Self::Unsaved { .. } => 0,
        }
    }
}
