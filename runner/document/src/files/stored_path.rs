use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A path in JSON, whatever its bytes. One below a folder is kept from there, so that it follows
/// when that folder is moved or copied.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredPath {
    Text(String),
    Bytes(Vec<u8>),
}

impl StoredPath {
    pub fn new(path: &Path, folder: &Path) -> Self {
        let path = path.strip_prefix(folder).unwrap_or(path).as_os_str().to_owned();
        path.into_string().map_or_else(|path| Self::Bytes(path.into_vec()), Self::Text)
    }

    /// The way to a path that moves together with `folder`, also from outside it.
    pub fn relative(path: &Path, folder: &Path) -> Self {
        Self::new(&super::paths::way(path, folder), Path::new(""))
    }

    pub fn from(&self, folder: &Path) -> PathBuf {
        let path = match self {
            Self::Text(text) => PathBuf::from(text),
            Self::Bytes(bytes) => OsString::from_vec(bytes.clone()).into(),
        };
        super::resolve(folder, &path)
    }
}
