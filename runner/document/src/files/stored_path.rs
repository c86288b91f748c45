use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::os;

/// A path in JSON, whatever its bytes. One below a folder is kept from there, so that it follows
/// when that folder is moved or copied.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredPath {
    /// A path that is UTF-8.
    Text(String),
    /// Any other path.
    Bytes(Vec<u8>),
}

impl StoredPath {
    /// Stores `path` from `folder` if it is below that, and else whole.
    pub fn new(path: &Path, folder: &Path) -> Self {
        let bytes = os::path_to_bytes(path.strip_prefix(folder).unwrap_or(path)).into_owned();
        String::from_utf8(bytes).map_or_else(|error| Self::Bytes(error.into_bytes()), Self::Text)
    }

    /// The way to a path that moves together with `folder`, also from outside it.
    pub fn relative(path: &Path, folder: &Path) -> Self {
        Self::new(&super::paths::way(path, folder), Path::new(""))
    }

    /// The absolute path, now that the folder which it was stored from is `folder`.
    pub fn from(&self, folder: &Path) -> PathBuf {
        let path = match self {
            Self::Text(text) => PathBuf::from(text),
            Self::Bytes(bytes) => os::path_from_bytes(bytes),
        };
        super::resolve(folder, &path)
    }
}
