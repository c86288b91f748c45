//! The folder and its SQLite file: making them, refusing them, and their format.

use std::fs::{self, OpenOptions, Permissions};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use docmuster_document::files;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use super::Cause;

pub(super) const FILE: &str = "journal.sqlite";
pub(super) const SCRATCH: &str = "scratch";
pub(super) const UNSAVED: &str = "unsaved";
/// Entry `n` brings a journal from format `n` to the next. A released one never changes.
const MIGRATIONS: [&str; 1] = [include_str!("format-1.sql")];
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"dcmu");
/// How long to wait for other runs that share the state directory.
const PATIENCE: Duration = Duration::from_secs(30);
/// Checking every page of a larger journal would make opening it slow. Its damage shows when read.
const MOST_CHECKED: u64 = 4 << 20;

/// Makes the folder and the file, private to the user: the journal holds the documents' text.
/// Gives the folder's real path.
pub(super) fn prepare(folder: &Path) -> Result<PathBuf, Cause> {
    let folder: PathBuf = folder.components().collect();
    let ours = ["", "-wal", "-shm"].map(|suffix| format!("{FILE}{suffix}"));
    let ours = ours.iter().map(String::as_str).chain([".gitignore", SCRATCH, UNSAVED]);
    let mut paths = [folder.clone()].into_iter().chain(ours.map(|name| folder.join(name)));
    if let Some(link) = paths.find(|path| path.is_symlink()) {
        return Err(Cause::Linked(files::shown(&link)));
    }
    let (file, ignore) = (folder.join(FILE), folder.join(".gitignore"));
    if !file.exists() {
        files::create_folders(&folder)?;
        // A folder that has other files is the user's, who would not want git to ignore them.
        let names = files::names_in(&folder);
        let is_ours = names.iter().all(|name| name == ".gitignore" || name.starts_with(FILE));
        if is_ours {
            fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
        }
        if !ignore.metadata().is_ok_and(|found| found.len() > 0) {
            let listed = format!("/.gitignore\n/{FILE}*\n/{SCRATCH}/\n/{UNSAVED}/\n");
            fs::write(ignore, if is_ours { "*\n" } else { &listed })?;
        }
        // Closing any handle to the file drops this process's locks on it, so only a new one is opened.
        match OpenOptions::new().write(true).create_new(true).mode(0o600).open(file) {
            Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error)?,
            _ => {}
        }
    }
    Ok(folder.canonicalize()?)
}

pub(super) fn connect(folder: &Path) -> Result<Connection, Cause> {
    let connection = Connection::open(folder.join(FILE))?;
    connection.busy_timeout(PATIENCE)?;
    // Until the file is known to be sound, not even closing it may write to it.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.pragma_update(None, "synchronous", "FULL")?;
    // Where a plain sync stops at the drive's cache, as on macOS.
    connection.pragma_update(None, "fullfsync", true)?;
    Ok(connection)
}

/// Writes nothing to a file that it refuses.
pub(super) fn open(folder: &Path) -> Result<Connection, Cause> {
    let mut connection = connect(folder)?;
    let format = format_of(&*connection.transaction()?)?;
    if folder.join(FILE).metadata()?.len() <= MOST_CHECKED {
        let verdict: String =
            connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if verdict != "ok" {
            return Err(Cause::Damaged(verdict.replace('\n', " ")));
        }
    }
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    enter_wal_mode(&connection)?;
    if format < MIGRATIONS.len() {
        migrate(&mut connection, &MIGRATIONS)?;
    }
    Ok(connection)
}

fn format_of(connection: &Connection) -> Result<usize, Cause> {
    let query = "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)
        FROM pragma_user_version, pragma_application_id";
    let found: (u32, i32, i64) = connection.query_row(query, [], |row| row.try_into())?;
    match found {
        (format, ..) if format as usize > MIGRATIONS.len() => Err(Cause::Newer(format)),
        (format, APPLICATION_ID, _) | (format @ 0, 0, 0) => Ok(format as usize),
        _ => Err(Cause::Foreign),
    }
}

/// All of the migrations that the file lacks, or none.
fn migrate(connection: &mut Connection, migrations: &[&str]) -> Result<(), Cause> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for (from, migration) in (0_u32..).zip(migrations).skip(format_of(&transaction)?) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", from + 1)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    Ok(transaction.commit()?)
}

/// When two runs make a new journal at once, SQLite refuses one here without waiting.
fn enter_wal_mode(connection: &Connection) -> Result<(), Cause> {
    let began = Instant::now();
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && began.elapsed() < PATIENCE =>
            {
                std::thread::sleep(Duration::from_millis(5));
            }
            result => return Ok(result?),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn migrations_run_from_the_stored_format_and_all_or_not_at_all() {
        let mut connection = Connection::open_in_memory().unwrap();
        migrate(&mut connection, &MIGRATIONS).unwrap();
        let later = |last| [&MIGRATIONS[..], &["CREATE TABLE later (a)", last]].concat();
        assert!(migrate(&mut connection, &later("nonsense")).is_err());
        assert_eq!(format_of(&connection).unwrap(), MIGRATIONS.len());
        migrate(&mut connection, &later("INSERT INTO later VALUES (1)")).unwrap();
        let newer = MIGRATIONS.len() as u32 + 2;
        assert!(matches!(format_of(&connection), Err(Cause::Newer(format)) if format == newer));
    }
}
