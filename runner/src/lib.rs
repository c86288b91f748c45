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

#![cfg_attr(not(test), deny(clippy::print_stdout, clippy::print_stderr, clippy::exit))]

pub mod batch;
pub mod brief;
pub mod briefing;
pub mod cancel;
pub mod edit;
pub mod fail_point;
pub mod files;
pub mod format;
pub mod host;
pub mod input;
pub mod manifest;
pub mod mission;
pub mod model;
pub mod names;
pub mod participant;
pub mod planner;
pub mod protocol;
pub mod remote;
pub mod replica;
pub mod report;
pub mod scenario;
pub mod schemas;
pub mod server;
pub mod store;
mod sync;
pub mod wire;
