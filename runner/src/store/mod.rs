//! The journal in the state directory. No other module touches SQLite.
//!
//! Records are queued and one thread commits them in groups, in order. Nothing waits for the disk
//! but a caller who is about to let something leave the process, and asks with [`Journal::durable`].

mod database;
mod record;
mod writer;

use std::path::{Path, PathBuf};

pub use record::{Record, StepRecord, UpdateRecord};
pub use writer::Journal;

use crate::files;

#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot use the state directory `{}`: {cause}", files::shown(.folder))]
pub struct StoreError {
    pub folder: PathBuf,
    pub cause: Cause,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Cause {
    #[error("{0}")]
    Io(String),
    #[error("{0}")]
    Database(String),
    #[error("its journal has format {0}, from a newer docmuster")]
    Newer(u32),
    #[error("its journal is a symbolic link")]
    Linked,
}

impl From<std::io::Error> for Cause {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error.to_string())
    }
}

impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error.to_string())
    }
}

/// `.docmuster` at the top of the git work tree, or in the working directory outside one.
pub fn default_state_dir(working_dir: &Path) -> PathBuf {
    files::work_tree(working_dir).unwrap_or(working_dir).join(".docmuster")
}
