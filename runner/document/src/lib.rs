//! Documents as trees: reading and saving their files, editing and merging them.
//!
//! This is a part of `docmuster`, which has the supported interface.

#![cfg_attr(not(test), deny(clippy::print_stdout, clippy::print_stderr, clippy::exit))]

pub mod edit;
#[warn(missing_docs)]
pub mod fail_point;
#[warn(missing_docs)]
pub mod files;
#[warn(missing_docs)]
pub mod format;
pub mod input;
pub mod model;
pub mod names;
#[warn(missing_docs)]
pub mod os;
#[cfg(feature = "yjs")]
pub mod replica;
pub mod sync;
pub mod targeting;
