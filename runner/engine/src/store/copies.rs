//! Notes where in the documents' histories the state directory turned out to be a copy. The next
//! change to a file may then be work of the original, such as an undo, that this one has not heard of.

use std::fs;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use super::origin::Inode;
use super::{Cause, database, from_json, to_json};

const SETTING: &str = "copies";

#[derive(Serialize, Deserialize)]
struct Copies {
    /// A file beside the journal, which every run makes anew.
    seal: Inode,
    /// The id of the newest version, each time that the seal was not the journal's own.
    found_after: Vec<i64>,
}

fn read(connection: &Connection) -> Result<Option<Copies>, Cause> {
    let query = "SELECT value FROM settings WHERE key = ?";
    let stored: Option<String> =
        connection.query_row(query, [SETTING], |row| row.get(0)).optional()?;
    stored.as_deref().map(from_json).transpose()
}

/// Called in the transaction that begins a run on files.
pub(super) fn check_and_seal(connection: &Connection, folder: &Path) -> Result<(), Cause> {
    let path = folder.join(format!("{}-seal", database::FILE));
    let mut found_after = Vec::new();
    if let Some(stored) = read(connection)? {
        let query = "SELECT ifnull((SELECT min(id) FROM versions), 0),
            ifnull((SELECT max(id) FROM versions), 0)";
        let (oldest, newest): (i64, i64) = connection.query_row(query, [], |row| row.try_into())?;
        found_after = stored.found_after;
        found_after.retain(|&version| version >= oldest);
        if Inode::of(&path).ok() != Some(stored.seal) && found_after.last() != Some(&newest) {
            found_after.push(newest);
        }
    }
    // If this fails, so does making it.
    let _ = fs::remove_file(&path);
    fs::File::options().write(true).create_new(true).mode(0o600).open(&path)?;
    let copies = to_json(&Copies { seal: Inode::of(&path)?, found_after })?;
    connection.execute(
        "INSERT OR REPLACE INTO settings (key, value) VALUES (?, ?)",
        [SETTING, &copies],
    )?;
    Ok(())
}

/// The ids of the versions after which the state directory was found to be a copy.
pub(super) fn found_after(connection: &Connection) -> Result<Vec<i64>, Cause> {
    Ok(read(connection)?.map(|copies| copies.found_after).unwrap_or_default())
}
