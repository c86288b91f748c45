//! Replacing a file whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::{FileError, RealPaths, names_in};
use crate::fail_point::FailPoint;
use crate::os;

/// Tells this process's temporary files from those of any other, living or dead.
pub fn process_token() -> &'static str {
    static TOKEN: LazyLock<String> = LazyLock::new(|| format!("{:012x}", fastrand::u64(..1 << 48)));
    &TOKEN
}

fn prefix(token: &str) -> String {
    format!(".docmuster-{token}-")
}

/// Removes the drafts that the killed processes with these tokens left in a folder.
pub fn sweep_drafts(folder: &Path, tokens: &[String]) {
    let prefixes: Vec<String> = tokens.iter().map(|token| prefix(token)).collect();
    for name in names_in(folder) {
        if prefixes.iter().any(|prefix| name.starts_with(prefix)) {
            // A folder that refuses this has refused the save too, which is reported.
            let _ = fs::remove_file(folder.join(name));
        }
    }
}

/// Syncs the folder that a file is in. Until then a crash can lose a new or renamed file.
pub fn sync_folder_of(path: &Path) -> io::Result<()> {
    os::sync_folder(path.parent().unwrap_or(path))
}

/// Makes an absolute path's missing folders, durably.
pub fn create_folders(folder: &Path) -> io::Result<()> {
    let missing: Vec<&Path> = folder.ancestors().take_while(|each| !each.exists()).collect();
    fs::create_dir_all(folder)?;
    missing.into_iter().try_for_each(sync_folder_of)
}

/// Gives a file new content, whole or not at all.
pub fn replace(path: &Path, content: &[u8]) -> Result<(), FileError> {
    Draft::new(path, content)?.map_or(Ok(()), Draft::commit)
}

/// New content for a file, safe on disk beside it. Dropping it leaves the file as it was.
pub struct Draft {
    file: tempfile::NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// Keeps the file's permissions, follows a symbolic link and creates missing folders. There is
    /// no draft for a file that has the content already.
    pub fn new(path: &Path, content: &[u8]) -> Result<Option<Self>, FileError> {
        let target = RealPaths::default().of(&std::path::absolute(path)?);
        let folder = target.parent().ok_or(FileError::NotAFile)?;
        let old = match fs::metadata(&target) {
            Ok(old) if !old.is_file() => return Err(FileError::NotAFile),
            Ok(old) if old.len() == content.len() as u64 && fs::read(&target)? == content => {
                return Ok(None);
            }
            Ok(old) if old.permissions().readonly() => return Err(FileError::ReadOnly),
            Ok(old) => Some(old),
            Err(_) => create_folders(folder).map(|()| None)?,
        };
        let mut file = os::draft_builder(old.as_ref())
            .prefix(&prefix(process_token()))
            .tempfile_in(folder)
            // Its error names the random temporary file, which would only confuse.
            .map_err(|error| FileError::Folder(error.kind()))?;
        FailPoint::Drafting.pass();
        if let Some(old) = old {
            os::copy_access(file.as_file(), &old)?;
        }
        file.as_file_mut().write_all(content)?;
        file.as_file().sync_all()?;
        FailPoint::Drafted.pass();
        Ok(Some(Self { file, target }))
    }

    /// What it is called in the file's folder, until it is committed.
    pub fn name(&self) -> String {
        self.file.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Puts the new content in the file's place, durably.
    pub fn commit(self) -> Result<(), FileError> {
        FailPoint::Renaming.pass();
        self.file.persist(&self.target).map_err(|failure| failure.error)?;
        FailPoint::Renamed.pass();
        Ok(sync_folder_of(&self.target)?)
    }
}
