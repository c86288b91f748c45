//! The SQLite file: opening it, its format, and writing records into it.

use std::fs::{self, DirBuilder, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use rusqlite::{Connection, ErrorCode, Statement, TransactionBehavior, params};

use super::{Cause, Record, StepRecord};
use crate::names::Named;

const FILE: &str = "journal.sqlite";
/// Entry `n` brings a journal from format `n` to the next.
const MIGRATIONS: [&str; 1] = [include_str!("format-1.sql")];
/// How long to wait for other runs that share the state directory.
const PATIENCE: Duration = Duration::from_secs(30);

/// The journal, open for one run.
pub struct Database {
    connection: Connection,
    run: i64,
}

impl Database {
    pub fn open(folder: &Path, manifest: &str) -> Result<Self, Cause> {
        prepare(folder)?;
        let mut connection = Connection::open(folder.join(FILE))?;
        connection.busy_timeout(PATIENCE)?;
        format_of(&connection)?;
        enter_wal_mode(&connection)?;
        connection.pragma_update(None, "synchronous", "FULL")?;

        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for (from, migration) in (0_u32..).zip(MIGRATIONS).skip(format_of(&transaction)? as usize) {
            transaction.execute_batch(migration)?;
            transaction.pragma_update(None, "user_version", from + 1)?;
        }
        transaction.execute(
            "INSERT INTO runs (manifest, started) VALUES (?, ?)",
            params![manifest, now()],
        )?;
        let run = transaction.last_insert_rowid();
        transaction.commit()?;
        Ok(Self { connection, run })
    }

    pub fn commit(&mut self, records: &[Record]) -> Result<(), Cause> {
        let (run, now) = (self.run, now());
        let transaction =
            self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        {
            let mut updates = transaction
                .prepare_cached("INSERT INTO updates VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?;
            let mut steps =
                transaction.prepare_cached("INSERT INTO steps VALUES (?, ?, ?, ?, ?)")?;
            let mut missions =
                transaction.prepare_cached("INSERT INTO missions VALUES (?, ?, ?, ?, ?, ?, ?)")?;
            for record in records {
                match record {
                    Record::Update(update, step) => {
                        let by = update.by.as_ref();
                        updates.execute(params![
                            run,
                            update.document as i64,
                            update.revision as i64,
                            update.origin.name(),
                            by.map(|(profile, _)| &profile.id),
                            by.map(|&(_, mission)| mission as i64),
                            step.as_ref().map(|step| step.step as i64),
                            update.bytes,
                        ])?;
                        step.iter().try_for_each(|step| insert_step(&mut steps, run, step))?;
                    }
                    Record::Step(step) => insert_step(&mut steps, run, step)?,
                    Record::MissionEnded { mission, document, entry } => {
                        let (mission, document, status) =
                            (*mission as i64, *document as i64, entry.status.name());
                        missions.execute(params![
                            run,
                            mission,
                            entry.id,
                            document,
                            status,
                            now,
                            json(entry)?
                        ])?;
                    }
                    Record::RunEnded => {
                        transaction
                            .execute("UPDATE runs SET ended = ? WHERE id = ?", params![now, run])?;
                    }
                }
            }
        }
        Ok(transaction.commit()?)
    }
}

fn insert_step(statement: &mut Statement<'_>, run: i64, step: &StepRecord) -> Result<(), Cause> {
    let decision = step.decision.as_ref().map(json).transpose()?;
    statement.execute(params![
        run,
        step.mission as i64,
        step.step as i64,
        decision,
        step.result.name()
    ])?;
    Ok(())
}

fn json(value: &impl serde::Serialize) -> Result<String, Cause> {
    serde_json::to_string(value).map_err(|error| Cause::Database(error.to_string()))
}

/// Makes the folder and the file, private to the user: the journal holds the documents' text.
fn prepare(folder: &Path) -> Result<(), Cause> {
    folder.parent().map(fs::create_dir_all).transpose()?;
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    if !folder.join(".gitignore").exists() {
        // A folder that has other files is the user's, who would not want git to ignore them.
        let is_ours = fs::read_dir(folder)?.next().is_none();
        fs::write(
            folder.join(".gitignore"),
            if is_ours { "*\n".to_owned() } else { format!("/.gitignore\n/{FILE}*\n") },
        )?;
    }
    let file = folder.join(FILE);
    if file.is_symlink() {
        return Err(Cause::Linked);
    }
    // Closing any handle to the file drops this process's locks on it, so only a new one is opened.
    match OpenOptions::new().write(true).create_new(true).mode(0o600).open(file) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error.into()),
        _ => Ok(()),
    }
}

fn format_of(connection: &Connection) -> Result<u32, Cause> {
    match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
        format if format as usize > MIGRATIONS.len() => Err(Cause::Newer(format)),
        format => Ok(format),
    }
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

fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}
