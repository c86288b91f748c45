//! Runs a plan's missions concurrently, with the results of running them in order.

mod check;
mod dispatch;
mod drive;
mod empty_passes;
mod entry;
mod output;
mod scenes;
mod schedule;
mod turns;

pub use check::check;
pub use dispatch::{Event, Options, run};
