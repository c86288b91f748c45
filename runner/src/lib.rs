//! Runs bots on Markdown documents, verifies their work against briefs, and reports on it.
//!
//! Data flows one way: manifest → plan → missions → report → golden file. The library never prints
//! or exits.
//!
//! ```no_run
//! use std::path::Path;
//! use std::sync::Arc;
//!
//! use docmuster::{batch, manifest};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let plan = Arc::new(manifest::load(Path::new("docmuster.toml"), &Default::default())?);
//! let options = batch::Options::new(&plan, batch::Keeping::Journal(".docmuster".into()));
//! let report = batch::run(plan, options, |_event| {}).await?;
//! println!("{}", report.outcome());
//! # Ok(())
//! # }
//! ```

#![warn(missing_docs)]

/// Runs a plan, finishes an interrupted run, and takes a mission back.
pub mod batch {
    pub use docmuster_engine::batch::{
        Event, Interrupted, Keeping, Options, Recovered, RunError, Settings, run, undo,
    };
}

/// Stops a run from outside.
pub mod cancel {
    pub use docmuster_engine::cancel::Cancel;
}

/// Edits, and the section that they can be confined to.
pub mod edit {
    pub use docmuster_document::edit::{Refusal, Scope};
}

/// A document, and the formats of its file.
pub mod format {
    pub use docmuster_document::format::{Document, FileType, ReadError, Reading, SaveError};
}

/// A document in memory, which bots edit through a host and people through a peer.
pub mod host {
    pub use docmuster_engine::host::{
        Beginning, Checkpoint, EditOutcome, EditRequest, EndRequest, Host, HostError, Peer,
        PeerError, Snapshot,
    };
}

/// Mistakes in a manifest or a brief.
pub mod input {
    pub use docmuster_document::input::{Problem, Problems};
}

/// Loads a manifest as a plan.
pub mod manifest {
    pub use docmuster_engine::manifest::{
        Functions, Overrides, Plan, Selection, TapeFile, load, load_text,
    };
}

/// The tree of a document.
pub mod model {
    pub use docmuster_document::model::{Node, NodeType, Position, Schema};
}

/// Bots that are written in Rust.
pub mod planner {
    pub use docmuster_engine::planner::{Answer, Function};
}

/// What a planner is asked and answers, and how its mission ends.
pub mod protocol {
    pub use docmuster_check::{
        Finding, Fix, Severity, SourceRange, Verdict, VerdictStatus, Verification,
        VerificationStatus,
    };
    pub use docmuster_document::edit::{Addition, Edit, Find, Op};
    pub use docmuster_engine::protocol::{
        Action, BlockView, Comment, Completion, ContextView, Decision, DocumentView, Entry,
        Feedback, Judgement, MissionView, NeedView, Outcome, PastStep, Profile, Reason,
        ReportFormat, Request, Role, Status, Step, StepResult, Usage,
    };
}

/// A Y.Doc, and places in it that hold through edits.
pub mod replica {
    pub use docmuster_document::format::DEFAULT_FRAGMENT;
    pub use docmuster_document::replica::{Anchor, Replica, ReplicaError};
}

/// The results of a run.
pub mod report {
    pub use docmuster_engine::report::{Report, Summary};
}

/// The state directory: its runs, and the records of their missions.
pub mod store {
    pub use docmuster_engine::store::{Record, RecordId, RunId, Store, StoreError};
}
