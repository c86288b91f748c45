//! Runs a plan's missions concurrently, with the results of running them in order, and finishes or
//! takes back the work of earlier runs.

mod check;
mod closing;
mod context;
mod dispatch;
mod drive;
mod ledger;
mod pending;
mod racing;
mod recheck;
mod recover;
mod remote;
mod review;
mod run;
mod schedule;
mod serving;
mod start;
mod stored_file;
mod turns;
mod undo;
mod venue;
mod verifying;
mod view;

pub use check::{FEW_FILES, check};
pub use dispatch::Event;
pub use pending::{Answer, AnswerError, Pending, answer, pending};
pub use recover::{Interrupted, Recovered};
pub use review::comment_place;
pub use serving::{Saved, Served, finish_serving};
pub use start::{Keeping, Options, RunError, Settings, run};
pub use undo::undo;
