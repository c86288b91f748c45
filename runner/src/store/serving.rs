//! What a server keeps beside its documents: receipts, tokens, settings and the tasks that it ran.

use rusqlite::{OptionalExtension, params};
use serde::Serialize;
use serde_json::Value;

use super::{RecordId, RecordStatus, RunId, Store, StoreError, from_json, now, to_json};
use crate::names::Named;

pub type TaskId = i64;

/// Whose work on a served document a record is for.
pub struct Enrolment<'a> {
    pub participant: &'a str,
    pub key: &'a str,
    pub objective: &'a str,
    /// Its edits stand only once its entry is written, and are taken back after a kill.
    pub is_open: bool,
}

/// A mission that was started over HTTP.
#[derive(Serialize)]
pub struct StoredTask {
    pub id: TaskId,
    /// What was asked for.
    #[serde(flatten)]
    pub request: Value,
    /// Null while it runs.
    pub result: Option<Value>,
}

impl Store {
    /// The participant's newest record under a key, or without a key the newest that is not undone.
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
                    WHERE history = ?1 AND participant = ?2 AND ?3 IS NULL AND undone IS NULL AND has_edits ORDER BY id DESC",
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

    /// Each with its participant, newest first.
    pub(super) fn open_records(
        &self,
        run: RunId,
        history: i64,
    ) -> Result<Vec<(RecordId, String)>, StoreError> {
        self.with(|connection| {
            let mut query = connection.prepare_cached("SELECT id, participant FROM records WHERE run = ? AND history = ? AND ended IS NULL ORDER BY id DESC")?;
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

    pub fn set(&self, key: &str, value: &Value) -> Result<(), StoreError> {
        self.with(|connection| {
            connection.execute(
                "INSERT OR REPLACE INTO settings (key, value) VALUES (?, ?)",
                [key, &to_json(value)?],
            )?;
            Ok(())
        })
    }

    /// `server` tells apart the servers that share the state directory.
    pub fn add_task(&self, server: &str, request: &Value) -> Result<TaskId, StoreError> {
        self.with(|connection| {
            let mut insert =
                connection.prepare_cached("INSERT INTO tasks (server, request) VALUES (?, ?)")?;
            Ok(insert.insert([server, &to_json(request)?])?)
        })
    }

    /// With `is_result`, it is the task's last.
    pub fn add_task_event(
        &self,
        task: TaskId,
        event: &Value,
        is_result: bool,
    ) -> Result<(), StoreError> {
        self.with(|connection| {
            let (transaction, event) = (connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?, to_json(event)?);
            transaction.execute(
                "INSERT INTO task_events (task, number, event) SELECT ?1, count(*) + 1, ?2 FROM task_events WHERE task = ?1",
                params![task, event],
            )?;
            if is_result {
                transaction.execute("UPDATE tasks SET result = ?, ended = ? WHERE id = ?", params![event, now(), task])?;
            }
            Ok(transaction.commit()?)
        })
    }

    /// Those after the event with this number, in order.
    pub fn task_events(&self, task: TaskId, after: i64) -> Result<Vec<(i64, Value)>, StoreError> {
        self.with(|connection| {
            let mut query = connection.prepare_cached("SELECT number, event FROM task_events WHERE task = ? AND number > ? ORDER BY number")?;
            let rows = query.query_map([task, after], |row| <(i64, String)>::try_from(row))?;
            rows.map(|row| row.map(|(number, event)| Ok((number, from_json(&event)?)))?).collect()
        })
    }

    /// One of a server's tasks, or the newest `most` and all that have not ended. Newest first.
    pub fn tasks(
        &self,
        server: &str,
        only: Option<TaskId>,
        most: u32,
    ) -> Result<Vec<StoredTask>, StoreError> {
        self.with(|connection| {
            let mut query = connection.prepare_cached(
                "SELECT id, request, result FROM tasks WHERE server = ?1 AND (id = ?2 OR ?2 IS NULL AND (result IS NULL
                    OR id IN (SELECT id FROM tasks WHERE server = ?1 ORDER BY id DESC LIMIT ?3))) ORDER BY id DESC",
            )?;
            let rows = query.query_map(params![server, only, most], |row| <(TaskId, String, Option<String>)>::try_from(row))?;
            let task = |(id, request, result): (_, String, Option<String>)| {
                Ok(StoredTask { id, request: from_json(&request)?, result: result.as_deref().map(from_json).transpose()? })
            };
            rows.map(|row| row.map(task)?).collect()
        })
    }

    /// What a server is known by in this state directory.
    pub fn server_key(&self, origin: &std::path::Path) -> Result<String, StoreError> {
        self.key_of(origin).map_err(|cause| self.error(cause))
    }
}
