//! The tasks of servers: what was asked, how far each has come, and its events.

use std::sync::Arc;

use docmuster_document::model::Digest;
use rusqlite::{Connection, TransactionBehavior, params};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::seal::Restorations;
use super::{Cause, RunId, Store, StoreError, from_json, now, to_json};
use crate::protocol::{Act, Decision, Entry, Journalled, TaskEvent, TaskOrder, TaskResult, Usage};

pub type TaskId = i64;

/// How many ended tasks are kept for each profile and document.
const MOST_KEPT: u32 = 20;

pub struct StoredTask {
    pub id: TaskId,
    pub order: TaskOrder,
    pub progress: Progress,
    /// None while it runs.
    pub result: Option<TaskResult>,
}

/// All that a task needs to go on after a restart.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    pub acts: Vec<Act>,
    /// A decision that has no result yet, and the content that it was planned on.
    pub pending: Option<(Decision, Digest)>,
    pub usage: Usage,
    /// It has ended like this, and whether its edits stay. They have yet to be seen to.
    pub ended: Option<(Journalled<Arc<Entry>>, bool)>,
}

/// The document as an unfinished task found it and, if it is under review, as it has left it.
pub struct TaskContents {
    pub base: Vec<u8>,
    pub draft: Option<Vec<u8>>,
}

#[derive(Clone, Copy)]
pub enum WhichTasks<'a> {
    All,
    One(TaskId),
    On(&'a str),
    /// But for those in a copy of the state directory, which may have been finished in the original.
    Unfinished,
}

/// What a task's record, receipts and proposals are known by.
pub fn task_key(task: TaskId) -> String {
    format!("task-{task}")
}

fn add_event(connection: &Connection, task: TaskId, event: &TaskEvent<'_>) -> Result<(), Cause> {
    let insert = "INSERT INTO task_events (task, number, event)
        SELECT ?1, count(*) + 1, ?2 FROM task_events WHERE task = ?1";
    connection.prepare_cached(insert)?.execute(params![task, to_json(event)?])?;
    Ok(())
}

/// Gives a run's unfinished tasks, and their records, to another.
pub(super) fn hand_over(connection: &Connection, from: RunId, to: RunId) -> Result<(), Cause> {
    let mut tasks = connection
        .prepare("UPDATE tasks SET run = ? WHERE run = ? AND result IS NULL RETURNING id")?;
    for task in tasks.query_map([to, from], |row| row.get(0))?.collect::<Result<Vec<_>, _>>()? {
        connection.execute(
            "UPDATE records SET run = ? WHERE run = ? AND mission = ?",
            params![to, from, task_key(task)],
        )?;
    }
    Ok(())
}

impl Store {
    /// `server` tells apart the servers that share the state directory.
    pub fn add_task(
        &self,
        server: &str,
        run: Option<RunId>,
        order: &TaskOrder,
        base: &[u8],
    ) -> Result<TaskId, StoreError> {
        self.with(|connection| {
            let mut insert = connection.prepare_cached(
                "INSERT INTO tasks (server, run, document, profile, request, progress, base) VALUES (?, ?, ?, ?, ?, ?, ?)",
            )?;
            let (request, progress) = (to_json(order)?, to_json(&Progress::default())?);
            Ok(insert.insert(params![server, run, order.document, order.profile.id, request, progress, base])?)
        })
    }

    pub fn task_contents(&self, task: TaskId) -> Result<TaskContents, StoreError> {
        self.with(|connection| {
            let query = "SELECT base, draft FROM tasks WHERE id = ?";
            let (base, draft) = connection.query_row(query, [task], |row| row.try_into())?;
            Ok(TaskContents { base, draft })
        })
    }

    /// Without a `draft`, the stored one stays.
    pub fn advance_task(
        &self,
        task: TaskId,
        progress: &Progress,
        draft: Option<&[u8]>,
        events: &[TaskEvent<'_>],
    ) -> Result<(), StoreError> {
        self.with(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            events.iter().try_for_each(|event| add_event(&transaction, task, event))?;
            transaction.execute(
                "UPDATE tasks SET progress = ?, draft = ifnull(?, draft) WHERE id = ?",
                params![to_json(progress)?, draft, task],
            )?;
            Ok(transaction.commit()?)
        })
    }

    /// Also forgets the oldest of its profile and document.
    pub fn end_task(&self, task: TaskId, result: &TaskResult) -> Result<(), StoreError> {
        self.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            add_event(&transaction, task, &TaskEvent::Result(result))?;
            transaction.execute(
                "UPDATE tasks SET result = ?, ended = ?, base = NULL, draft = NULL,
                    progress = json_set(progress, '$.ended', NULL) WHERE id = ?",
                params![to_json(result)?, now(), task],
            )?;
            let old = "SELECT id FROM tasks WHERE result NOT NULL
                AND (server, document, profile) = (SELECT server, document, profile FROM tasks WHERE id = ?1)
                ORDER BY id DESC LIMIT -1 OFFSET ?2";
            for delete in ["task_events WHERE task", "tasks WHERE id"] {
                transaction.execute(&format!("DELETE FROM {delete} IN ({old})"), params![task, MOST_KEPT])?;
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

    /// Newest first.
    pub fn tasks(
        &self,
        server: &str,
        which: WhichTasks<'_>,
    ) -> Result<Vec<StoredTask>, StoreError> {
        let (condition, value): (_, &dyn rusqlite::ToSql) = match &which {
            WhichTasks::All => ("?2", &true),
            WhichTasks::One(id) => ("id = ?2", id),
            WhichTasks::On(document) => ("document = ?2", document),
            WhichTasks::Unfinished => ("(result IS NULL) = ?2", &true),
        };
        // The original of a restored state directory may have finished these tasks already.
        let restorations = match which {
            WhichTasks::Unfinished => self.restorations()?,
            _ => Restorations::default(),
        };
        self.with(|connection| {
            let mut query = connection.prepare_cached(&format!(
                "SELECT id, run, request, progress, result FROM tasks WHERE server = ?1 AND {condition} ORDER BY id DESC"
            ))?;
            let rows = query.query_map(params![server, value], |row| row.try_into())?;
            let mut tasks = Vec::new();
            for row in rows {
                let (id, run, order, progress, result): (_, Option<RunId>, String, String, Option<String>) = row?;
                if run.is_some_and(|run| restorations.include(run)) {
                    continue;
                }
                let result = result.as_deref().map(from_json).transpose()?;
                tasks.push(StoredTask { id, order: from_json(&order)?, progress: from_json(&progress)?, result });
            }
            Ok(tasks)
        })
    }

    pub fn unfinished_tasks_of(&self, run: RunId) -> Result<Vec<TaskId>, StoreError> {
        self.with(|connection| {
            let mut query =
                connection.prepare("SELECT id FROM tasks WHERE run = ? AND result IS NULL")?;
            Ok(query.query_map([run], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }
}
