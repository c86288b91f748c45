//! Looking up and pruning the records of missions.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use docmuster_document::names::{Named, named};
use rusqlite::{OptionalExtension, Params, Row, TransactionBehavior};

use super::{Cause, InPlace, RunId, Store, StoreError, from_json, now};
use crate::protocol::{Entry, Journalled, Outcome};

pub type RecordId = i64;

named! {
    /// The statuses of a report, and the two of a mission that has not ended.
    pub enum RecordStatus {
        Queued = "queued",
        Running = "running",
        Completed = "completed",
        NeedsAttention = "needs_attention",
        Cancelled = "cancelled",
        Skipped = "skipped",
    }
}

/// One mission of one run.
#[derive(Clone, Debug)]
pub struct Record {
    pub id: RecordId,
    pub run: RunId,
    pub manifest: PathBuf,
    pub mission: String,
    /// As the report names it.
    pub document: String,
    pub participant: Option<String>,
    pub objective: String,
    pub status: RecordStatus,
    pub outcome: Option<Outcome>,
    /// Of its run.
    pub started: SystemTime,
    pub ended: Option<SystemTime>,
    /// It left edits in a file that it edited in place, or on a server.
    pub has_edits: bool,
    /// Why its work did not reach the file.
    pub problem: Option<String>,
    pub undone: Option<SystemTime>,
    /// Its run has not ended, and no process is working on it.
    pub is_interrupted: bool,
    pub is_remote: bool,
    history: Option<i64>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Pruned {
    pub removed: usize,
    pub kept: usize,
}

const NAME_PREFIX: &str = "rec-";

impl Record {
    /// Its id as users see it, which is not easily taken for a mission's.
    pub fn name(&self) -> String {
        format!("{NAME_PREFIX}{}", self.id)
    }

    pub fn is_in_place(&self) -> bool {
        self.history.is_some()
    }

    pub fn is_on_a_copy(&self) -> bool {
        !self.is_in_place() && !self.is_remote
    }
}

fn time(milliseconds: i64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_millis(milliseconds.unsigned_abs())
}

impl Store {
    /// Visits the records that meet an SQL condition, newest first.
    fn visit(
        &self,
        condition: &str,
        values: impl Params,
        mut visit: impl FnMut(Record) -> ControlFlow<()>,
    ) -> Result<(), StoreError> {
        let query = format!(
            "SELECT records.id, run, manifest, mission, document, participant, objective, status, outcome,
                started, records.ended, undone, runs.ended IS NULL, history, has_edits, problem, address NOT NULL
            FROM records CROSS JOIN runs ON runs.id = run WHERE {condition} ORDER BY records.id DESC"
        );
        let mut alive = HashMap::new();
        let mut read = |row: &Row<'_>| -> Result<Record, Cause> {
            let (run, status): (RunId, String) = (row.get(1)?, row.get(7)?);
            Ok(Record {
                id: row.get(0)?,
                run,
                manifest: self.path_of(&row.get::<_, String>(2)?)?,
                mission: row.get(3)?,
                document: row.get(4)?,
                participant: row.get(5)?,
                objective: row.get(6)?,
                status: RecordStatus::from_name(&status).ok_or(Cause::Damaged(status))?,
                outcome: row.get::<_, Option<String>>(8)?.as_deref().and_then(Outcome::from_name),
                started: time(row.get(9)?),
                ended: row.get::<_, Option<i64>>(10)?.map(time),
                undone: row.get::<_, Option<i64>>(11)?.map(time),
                is_interrupted: row.get(12)?
                    && !*alive.entry(run).or_insert_with(|| self.is_alive(run)),
                history: row.get(13)?,
                has_edits: row.get(14)?,
                problem: row.get(15)?,
                is_remote: row.get(16)?,
            })
        };
        self.with(|connection| {
            let mut query = connection.prepare(&query)?;
            let mut rows = query.query(values)?;
            while let Some(row) = rows.next()?
                && visit(read(row)?).is_continue()
            {}
            Ok(())
        })
    }

    /// The newest `most` records, and all of any run that has not ended. Oldest first.
    pub fn records(&self, most: usize) -> Result<Vec<Record>, StoreError> {
        let mut records = Vec::new();
        let condition =
            "records.id IN (SELECT id FROM (SELECT id FROM records ORDER BY id DESC LIMIT ?)
            UNION SELECT id FROM records WHERE run IN (SELECT id FROM runs WHERE ended IS NULL))";
        self.visit(condition, [i64::try_from(most).unwrap_or(i64::MAX)], |record| {
            records.push(record);
            ControlFlow::Continue(())
        })?;
        records.reverse();
        Ok(records)
    }

    /// The record with this name, or else the newest of the mission with this id.
    pub fn record(&self, name: &str) -> Result<Option<Record>, StoreError> {
        let mut found = None;
        let id = name.strip_prefix(NAME_PREFIX).map(|id| ("records.id = ?", id));
        for (condition, value) in id.into_iter().chain([("mission = ?", name)]) {
            if found.is_none() {
                self.visit(condition, [value], |record| {
                    found = Some(record);
                    ControlFlow::Break(())
                })?;
            }
        }
        Ok(found)
    }

    /// The records of a mission on a glob, from the newest run that has any. Newest first.
    pub fn records_on_glob(&self, mission: &str) -> Result<Vec<Record>, StoreError> {
        let mut records: Vec<Record> = Vec::new();
        self.visit("instr(mission, ? || ':') = 1", [mission], |record| {
            if records.first().is_some_and(|newest| newest.run != record.run) {
                return ControlFlow::Break(());
            }
            records.push(record);
            ControlFlow::Continue(())
        })?;
        Ok(records)
    }

    /// The newest record of each of these missions of a manifest, where there is one.
    pub fn newest_records(
        &self,
        manifest: &Path,
        mut missions: HashSet<&str>,
    ) -> Result<HashMap<String, Record>, StoreError> {
        let (key, mut found) =
            (self.key_of(manifest).map_err(|cause| self.error(cause))?, HashMap::new());
        self.visit("manifest = ?", [key], |record| {
            if missions.remove(&*record.mission) {
                found.insert(record.mission.clone(), record);
            }
            if missions.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(found)
    }

    /// None until its mission has ended.
    pub fn entry(&self, record: RecordId) -> Result<Option<Arc<Entry>>, StoreError> {
        self.with(|connection| {
            let mut query =
                connection.prepare_cached("SELECT entry FROM entries WHERE record = ?")?;
            let entry: Option<String> = query.query_row([record], |row| row.get(0)).optional()?;
            entry.map(|entry| Ok(from_json::<Journalled<Arc<Entry>>>(&entry)?.0)).transpose()
        })
    }

    /// The file that a record's mission edited in place.
    pub fn file_of(&self, record: &Record) -> Result<Option<InPlace>, StoreError> {
        self.with(|connection| record.history.map(|id| self.in_place(connection, id)).transpose())
    }

    /// Removes the runs that ended at least `age` ago, bar the newest `keep`, with all that served
    /// to inspect and undo their missions.
    pub fn prune(&self, age: Duration, keep: usize) -> Result<Pruned, StoreError> {
        let before = now().saturating_sub(i64::try_from(age.as_millis()).unwrap_or(i64::MAX));
        self.with(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let count = || {
                transaction
                    .query_row("SELECT count(*) FROM records", [], |row| row.get::<_, u32>(0))
            };
            let all = count()? as usize;
            transaction.execute(
                "DELETE FROM runs WHERE ended <= ? AND id NOT IN (
                    SELECT DISTINCT run FROM records ORDER BY run DESC LIMIT ?)",
                [before, i64::try_from(keep).unwrap_or(i64::MAX)],
            )?;
            transaction.execute_batch(include_str!("prune.sql"))?;
            let kept = count()? as usize;
            transaction.commit()?;
            // This keeps other runs from writing for as long as it takes.
            let unfinished = "SELECT EXISTS (SELECT 1 FROM runs WHERE ended IS NULL)";
            if !connection.query_row(unfinished, [], |row| row.get::<_, bool>(0))? {
                connection.execute_batch("VACUUM")?;
            }
            Ok(Pruned { removed: all - kept, kept })
        })
    }
}
