//! Runs missions: from a manifest, through planners and the journal, to a report.
//!
//! This is a part of `docmuster`, which has the supported interface.

#![cfg_attr(not(test), deny(clippy::print_stdout, clippy::print_stderr, clippy::exit))]

pub mod batch;
pub mod briefing;
pub mod cancel;
pub mod driver;
pub mod host;
pub mod manifest;
pub mod mission;
pub mod participant;
pub mod planner;
pub mod protocol;
pub mod remote;
pub mod report;
pub mod scenario;
pub mod schemas;
pub mod store;
pub mod wire;
