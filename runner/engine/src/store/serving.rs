//! What a server keeps beside its documents: records, receipts, tokens and settings.

use std::path::{Path, PathBuf};

use docmuster_document::names::Named;
use rusqlite::{OptionalExtension, params};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{RecordId, RecordStatus, RunId, Store, StoreError, from_json, now, to_json};

/// Whose work on a served document a record is for.
pub struct Enrolment<'a> {
    pub participant: &'a str,
    pub key: &'a str,
    pub objective: &'a str,
    /// Its edits stand only once its entry is written, and are taken back after a kill.
    pub is_open: bool,
}

impl Store {
    /// The participant's newest record under a key, or without a key the newest edit that is not undone.
    /// Also tells whether it is undone.
    pub(super) fn find_record(
        &self,
        history: i64,
        participant: &str,
        key: Option<&str>,
    ) -> Result<Option<(RecordId, bool)>, StoreError> {
        self.with(|connection| {
            let mut query = connection.prepare_cached(match key {
                Some(_) => "SELECT id, undone NOT NULL FROM records INDEXED BY records_by_participant
                    WHERE history = ?1 AND participant = ?2 AND mission = ?3 ORDER BY id DESC",
                None => "SELECT id, FALSE FROM records INDEXED BY records_by_participant
                    WHERE history = ?1 AND participant = ?2 AND ?3 IS NULL AND undone IS NULL AND has_edits
                    AND mission NOT GLOB 'accept-p-*' ORDER BY id DESC",
            })?;
            Ok(query.query_row(params![history, participant, key], |row| row.try_into()).optional()?)
        })
    }

    pub(super) fn add_record(
        &self,
        run: RunId,
        (history, name): (i64, &str),
        enrolment: &Enrolment<'_>,
    ) -> Result<RecordId, StoreError> {
        let Enrolment { participant, key, objective, is_open } = *enrolment;
        let (status, ended) = if is_open {
            (RecordStatus::Running, None)
        } else {
            (RecordStatus::Completed, Some(now()))
        };
        self.with(|connection| {
            let mut insert = connection.prepare_cached(
                "INSERT INTO records (run, number, mission, document, history, participant, objective, status, ended)
                VALUES (?, 0, ?, ?, ?, ?, ?, ?, ?)",
            )?;
            Ok(insert.insert(params![run, key, name, history, participant, objective, status.name(), ended])?)
        })
    }

    pub(super) fn receipt(
        &self,
        history: i64,
        participant: &str,
        request: &str,
    ) -> Result<Option<(u64, String)>, StoreError> {
        self.with(|connection| {
            let mut query =
                connection.prepare_cached("SELECT revision, digest FROM receipts WHERE document = ? AND participant = ? AND request = ?")?;
            Ok(query.query_row(params![history, participant, request], |row| <(i64, String)>::try_from(row)).optional()?.map(|(revision, digest)| (revision as u64, digest)))
        })
    }

    /// Each with its participant and its key, newest first.
    pub(super) fn open_records(
        &self,
        run: RunId,
        history: i64,
    ) -> Result<Vec<(RecordId, String, String)>, StoreError> {
        self.with(|connection| {
            let mut query = connection.prepare_cached("SELECT id, participant, mission FROM records WHERE run = ? AND history = ? AND ended IS NULL ORDER BY id DESC")?;
            Ok(query.query_map([run, history], |row| row.try_into())?.collect::<Result<_, _>>()?)
        })
    }

    pub fn setting(&self, key: &str) -> Result<Option<Value>, StoreError> {
        self.with(|connection| {
            let mut query =
                connection.prepare_cached("SELECT value FROM settings WHERE key = ?")?;
            query
                .query_row([key], |row| row.get::<_, String>(0))
                .optional()?
                .as_deref()
                .map(from_json)
                .transpose()
        })
    }

    /// The settings whose keys begin with `prefix`, each with the rest of its key.
    pub fn settings_after<T: DeserializeOwned>(
        &self,
        prefix: &str,
    ) -> Result<Vec<(String, T)>, StoreError> {
        self.with(|connection| {
            let mut query = connection.prepare(
                "SELECT substr(key, length(?1) + 1), value FROM settings WHERE instr(key, ?1) = 1",
            )?;
            let mut settings = Vec::new();
            for row in query.query_map([prefix], |row| <(String, String)>::try_from(row))? {
                let (rest, value) = row?;
                settings.push((rest, from_json(&value)?));
            }
            Ok(settings)
        })
    }

    pub fn set(&self, key: &str, value: &Value) -> Result<(), StoreError> {
        self.change_settings(&[(key.to_owned(), Some(value.clone()))])
    }

    /// Makes all of the changes or none. A key without a value is removed.
    pub fn change_settings(&self, changes: &[(String, Option<Value>)]) -> Result<(), StoreError> {
        self.with(|connection| {
            let transaction = connection.transaction()?;
            for (key, value) in changes {
                match value {
                    Some(value) => transaction.execute(
                        "INSERT OR REPLACE INTO settings (key, value) VALUES (?, ?)",
                        [key, &to_json(value)?],
                    )?,
                    None => transaction.execute("DELETE FROM settings WHERE key = ?", [key])?,
                };
            }
            Ok(transaction.commit()?)
        })
    }

    /// The stored paths of the files that were edited in place, if there has only ever been one run.
    pub fn files_of_only_run(&self) -> Result<Option<Vec<String>>, StoreError> {
        self.with(|connection| {
            // The sequence also counts the runs that were pruned.
            let mut query = connection.prepare(
                "SELECT path FROM documents
                WHERE (SELECT seq FROM sqlite_sequence WHERE name = 'runs') = 1",
            )?;
            let paths: Vec<String> =
                query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
            Ok((!paths.is_empty()).then_some(paths))
        })
    }

    /// What a path is known by in this state directory. It still holds when the project is moved.
    pub fn stored_path(&self, path: &Path) -> Result<String, StoreError> {
        self.key_of(path).map_err(|cause| self.error(cause))
    }

    /// The reverse of [`Store::stored_path`].
    pub fn path_from(&self, stored: &str) -> Result<PathBuf, StoreError> {
        self.path_of(stored).map_err(|cause| self.error(cause))
    }
}
