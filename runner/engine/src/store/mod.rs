//! The state directory. No other module touches SQLite.
//!
//! A run writes through its [`Journal`], where one thread commits in groups, in order. Nothing waits
//! for the disk but a caller who is about to let something leave the process.

mod awaiting;
mod commit;
mod database;
mod history;
mod journal;
mod log;
mod profiles;
mod records;
mod remote;
mod runs;
mod seal;
mod seen;
mod serving;
mod tasks;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub use awaiting::Awaiting;
use docmuster_document::files;
use docmuster_document::files::StoredPath;
pub use history::{History, InPlace, Version};
pub use journal::Journal;
pub use log::{Event, Logged, MissionId, Update, Write};
pub use records::{Pruned, Record, RecordId, RecordStatus};
pub use runs::{Claimed, NewRecord, NewRun, Refused, RunId};
use rusqlite::Connection;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use serving::Enrolment;
pub use tasks::{Progress, StoredTask, TaskContents, TaskId, WhichTasks, task_key};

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
    #[error("its journal is damaged: {0}")]
    Damaged(String),
    #[error("its journal is a database of some other program")]
    Foreign,
    #[error("its journal has format {0}, from a newer docmuster")]
    Newer(u32),
    #[error("`{0}` is a symbolic link")]
    Linked(String),
}

impl From<std::io::Error> for Cause {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error.to_string())
    }
}

impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
        match error.sqlite_error_code() {
            Some(DatabaseCorrupt | NotADatabase) => Self::Damaged(error.to_string()),
            _ => Self::Database(error.to_string()),
        }
    }
}

impl From<serde_json::Error> for Cause {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// An open state directory. Clones share it.
#[derive(Clone)]
pub struct Store(Arc<Opened>);

struct Opened {
    /// With every symbolic link followed.
    folder: PathBuf,
    /// The files below this move together with the state directory.
    project: PathBuf,
    connection: Mutex<Connection>,
}

impl Store {
    /// Makes the folder and the journal if need be, and brings an older journal up to date.
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        let open = || -> Result<Opened, Cause> {
            let folder = database::prepare(&std::path::absolute(folder)?)?;
            let connection = database::open(&folder)?.into();
            let project = files::work_tree(&folder).or(folder.parent()).unwrap_or(&folder).into();
            Ok(Opened { folder, project, connection })
        };
        open()
            .map(|opened| Self(opened.into()))
            .map_err(|cause| StoreError { folder: folder.into(), cause })
    }

    /// For a command that only looks, and so should make no folder.
    pub fn open_if_there(folder: &Path) -> Result<Option<Self>, StoreError> {
        let found = folder.join(database::FILE).symlink_metadata();
        let is_missing = found.is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound);
        (!is_missing).then(|| Self::open(folder)).transpose()
    }

    fn error(&self, cause: impl Into<Cause>) -> StoreError {
        StoreError { folder: self.0.folder.clone(), cause: cause.into() }
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, Cause>,
    ) -> Result<T, StoreError> {
        let mut connection = self.0.connection.lock().unwrap_or_else(PoisonError::into_inner);
        work(&mut connection).map_err(|cause| self.error(cause))
    }

    /// A project that is moved or copied takes its history along, and never reaches back.
    fn key_of(&self, path: &Path) -> Result<String, Cause> {
        to_json(&match path.starts_with(&self.0.project) {
            true => StoredPath::relative(path, &self.0.folder),
            false => StoredPath::new(path, &self.0.folder),
        })
    }

    fn path_of(&self, key: &str) -> Result<PathBuf, Cause> {
        Ok(from_json::<StoredPath>(key)?.from(&self.0.folder))
    }
}

/// `.docmuster` at the top of the git work tree, or in the working directory outside one.
pub fn default_state_dir(working_dir: &Path) -> PathBuf {
    files::work_tree(working_dir).unwrap_or(working_dir).join(".docmuster")
}

fn to_json(value: &impl Serialize) -> Result<String, Cause> {
    serde_json::to_string(value).map_err(|error| Cause::Database(error.to_string()))
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T, Cause> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    // What was stored has passed the limits on nesting of the reader that it came through.
    deserializer.disable_recursion_limit();
    Ok(T::deserialize(&mut deserializer)?)
}

fn now() -> i64 {
    std::time::SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}
