//! Runs missions: from a manifest, through planners and the journal, to a report.
//!
//! This is a part of `docmuster`, which has the supported interface.

#![cfg_attr(not(test), deny(clippy::print_stdout, clippy::print_stderr, clippy::exit))]

pub mod batch;
pub mod cancel;
pub mod driver;
pub mod host;
pub mod http;
pub mod manifest;
pub mod mission;
pub mod participant;
pub mod planner;
pub mod protocol;
pub mod remote;
pub mod report;
mod retry;
pub mod scenario;
pub mod schemas;
pub mod secrets;
pub mod store;
pub mod wire;
