//! Tells whether the state directory was restored: put back from a cache, a backup or a snapshot.
//!
//! The original may have gone on since. A change to a file may then be docmuster's own later work,
//! and taking that for a person's would make an edit or an undo twice.
//!
//! The seal is an empty file beside the journal, made anew whenever a run takes up files. The
//! journal knows its inode, which no copy keeps. An original that was put aside while a copy went
//! on still has its inodes, so the number of the latest seal is also noted outside the directory.

use std::fs;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use docmuster_document::files;
use docmuster_document::files::Lock;
use docmuster_document::model::Digest;
use rusqlite::{Connection, OptionalExtension, Transaction};
use serde::{Deserialize, Serialize};

use super::{Cause, RunId, database, from_json, to_json};

const SETTING: &str = "seal";

/// What the journal knows of its seal.
#[derive(Serialize, Deserialize)]
struct Seal {
    /// Shared by a state directory and all of its copies.
    family: String,
    /// Higher than that of any seal before it.
    number: u64,
    inode: Inode,
    restorations: Restorations,
}

/// The points in the journal at which the state directory was found to be restored.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Restorations {
    /// The newest run at the latest of them.
    last_run: RunId,
    /// The newest version of any document, at each of them.
    pub after_versions: Vec<i64>,
}

impl Restorations {
    /// Those that have been recorded.
    pub(super) fn read(connection: &Connection) -> Result<Self, Cause> {
        Ok(Seal::read(connection)?.map(|seal| seal.restorations).unwrap_or_default())
    }

    /// Whether the state directory has been restored since this run began.
    pub(super) fn include(&self, run: RunId) -> bool {
        run <= self.last_run
    }
}

/// Tells a file from its copies.
#[derive(PartialEq, Serialize, Deserialize)]
struct Inode {
    number: u64,
    /// File systems use a number again, so it takes a time too.
    born: Duration,
}

impl Inode {
    fn of(path: &Path) -> std::io::Result<Self> {
        let found = path.metadata()?;
        let birth =
            found.created().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        // The time of change is second best, since `chmod` and `chown` move it too.
        let born = birth.filter(|since| !since.is_zero()).unwrap_or_else(|| {
            Duration::new(found.ctime().unsigned_abs(), found.ctime_nsec() as u32)
        });
        Ok(Self { number: found.ino(), born })
    }
}

impl Seal {
    fn read(connection: &Connection) -> Result<Option<Self>, Cause> {
        let query = "SELECT value FROM settings WHERE key = ?";
        let stored: Option<String> =
            connection.query_row(query, [SETTING], |row| row.get(0)).optional()?;
        stored.as_deref().map(from_json).transpose()
    }
}

fn seal_prefix() -> String {
    format!("{}-seal-", database::FILE)
}

fn seal_path(folder: &Path, number: u64) -> PathBuf {
    folder.join(format!("{}{number}", seal_prefix()))
}

/// Each place has one note, which the next replaces.
fn note_name(folder: &Path) -> String {
    format!("{:032x}", Digest::of_bytes(folder.as_os_str().as_encoded_bytes()).half())
}

/// The family and the number of the latest seal that was noted for this place.
fn read_note(folder: &Path) -> Option<(String, u64)> {
    from_json(&Lock::read_note(&note_name(folder))?).ok()
}

/// What a look at the seal found.
pub(super) struct Inspection<'a> {
    folder: &'a Path,
    seal: Option<Seal>,
    noted_number: u64,
    is_broken: bool,
    /// With the one that this look found, if any.
    pub restorations: Restorations,
}

impl<'a> Inspection<'a> {
    /// The transaction has to be a writing one, so that no other process renews the seal meanwhile.
    pub(super) fn of(transaction: &Transaction<'_>, folder: &'a Path) -> Result<Self, Cause> {
        let seal = Seal::read(transaction)?;
        // Version 0.1.0 made no seal, so what it left may be of any family.
        let note = read_note(folder)
            .filter(|(family, _)| seal.as_ref().is_none_or(|seal| seal.family == *family));
        let noted_number = note.map_or(0, |(_, number)| number);
        let query = "SELECT ifnull((SELECT max(id) FROM runs), 0),
            ifnull((SELECT min(id) FROM versions), 0), ifnull((SELECT max(id) FROM versions), 0),
            EXISTS (SELECT 1 FROM documents)";
        let (last_run, oldest_version, newest_version, has_files): (RunId, i64, i64, bool) =
            transaction.query_row(query, [], |row| row.try_into())?;
        let is_broken = match &seal {
            Some(seal) => {
                let found = Inode::of(&seal_path(folder, seal.number)).ok();
                found.as_ref() != Some(&seal.inode) || noted_number > seal.number
            }
            None => has_files && noted_number > 0,
        };
        let mut restorations =
            seal.as_ref().map(|seal| seal.restorations.clone()).unwrap_or_default();
        restorations.after_versions.retain(|&version| version >= oldest_version);
        if is_broken {
            restorations.last_run = last_run;
            restorations.after_versions.push(newest_version);
            restorations.after_versions.dedup();
        }
        Ok(Self { folder, seal, noted_number, is_broken, restorations })
    }

    /// Commits the transaction with a new seal. The old one goes only afterwards, so that the
    /// journal has its seal wherever a kill comes.
    pub(super) fn commit_with_new_seal(
        self,
        transaction: Transaction<'_>,
        is_resuming: bool,
    ) -> Result<(), Cause> {
        let Self { folder, seal, noted_number, is_broken, restorations } = self;
        let (family, old_number) = match seal {
            Some(seal) => (seal.family, seal.number),
            None => (files::process_token().to_owned(), 0),
        };
        let old_path = seal_path(folder, old_number);
        for name in files::names_in(folder) {
            if name.starts_with(&seal_prefix()) && !old_path.ends_with(&name) {
                // A kill left it. If it is in the way of the new one, making that fails.
                let _ = fs::remove_file(folder.join(name));
            }
        }
        let number = old_number.max(noted_number).saturating_add(1);
        let path = seal_path(folder, number);
        fs::File::options().write(true).create_new(true).mode(0o600).open(&path)?;
        files::sync_folder_of(&path)?;
        let note = to_json(&(&family, number))?;
        let seal = Seal { family, number, inode: Inode::of(&path)?, restorations };
        transaction.execute(
            "INSERT OR REPLACE INTO settings (key, value) VALUES (?, ?)",
            [SETTING, &to_json(&seal)?],
        )?;
        transaction.commit()?;
        // The next renewal tries again.
        let _ = fs::remove_file(old_path);
        // An ordinary run leaves nothing outside its project.
        if is_resuming || is_broken {
            // Without the note, the inode still tells every copy.
            let _ = Lock::write_note(&note_name(folder), &note);
        }
        Ok(())
    }
}
