//! Places between the journal, a document and its file at which a test can kill the process.
//!
//! `DOCMUSTER_FAIL_POINT=renamed:2` kills it the second time that it gets to `renamed`. A release
//! build has none of this.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::names::{Named, named};

named! {
    pub enum FailPoint {
        /// A run is in the journal, or has been claimed to be resumed.
        Begun = "begun",
        /// The tree and the Y.Doc have a change that the journal has not heard of.
        Applied = "applied",
        Committing = "committing",
        Committed = "committed",
        /// A temporary file exists, and is empty.
        Drafting = "drafting",
        Drafted = "drafted",
        Renaming = "renaming",
        Renamed = "renamed",
        /// A request to a server is in the journal, and has not left.
        Sending = "sending",
        /// A server has answered a request, and the journal has not heard of that.
        Answered = "answered",
        /// A served task has stored a decision, and not acted on it.
        TaskPlanned = "task_planned",
        /// A served task has had an answer to its edit, and not stored that.
        TaskEdited = "task_edited",
        /// A served task's edits have been seen to, and its result is not stored.
        TaskSettled = "task_settled",
        /// The reports are written, and the run is not yet marked as ended.
        Reported = "reported",
    }
}

static ARMED: LazyLock<Option<(FailPoint, AtomicUsize)>> = LazyLock::new(|| {
    let setting = std::env::var("DOCMUSTER_FAIL_POINT").ok()?;
    let (name, count) = setting.split_once(':')?;
    Some((FailPoint::from_name(name)?, AtomicUsize::new(count.parse().ok()?)))
});

impl FailPoint {
    pub fn any_is_armed() -> bool {
        cfg!(debug_assertions) && ARMED.is_some()
    }

    pub fn pass(self) {
        if cfg!(debug_assertions)
            && let Some((point, left)) = &*ARMED
            && *point == self
            && left.fetch_sub(1, Ordering::Relaxed) == 1
        {
            crate::os::kill_this_process();
        }
    }
}
