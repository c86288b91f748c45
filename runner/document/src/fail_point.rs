//! Places between the journal, a document and its file at which a test can kill the process.
//!
//! `DOCMUSTER_FAIL_POINT=renamed:2` kills it the second time that it gets to `renamed`. A release
//! build has none of this.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::names::{Named, named};

named! {
    /// A place at which the process can be killed.
    pub enum FailPoint {
        /// A run is in the journal, or has been claimed to be resumed.
        Begun = "begun",
        /// The tree and the Y.Doc have a change that the journal has not heard of.
        Applied = "applied",
        /// The journal is about to commit a transaction.
        Committing = "committing",
        /// The journal has committed a transaction.
        Committed = "committed",
        /// A temporary file exists, and is empty.
        Drafting = "drafting",
        /// A temporary file has its content, and is synced.
        Drafted = "drafted",
        /// A temporary file is about to take its file's place.
        Renaming = "renaming",
        /// It has done so, and the folder is not synced yet.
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
    /// Whether this process is to be killed at some point.
    pub fn any_is_armed() -> bool {
        cfg!(debug_assertions) && ARMED.is_some()
    }

    /// Marks that the process has got here, and kills it if a test asked for that.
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
