//! Turns a run's writes into rows.

use std::collections::HashMap;
use std::sync::Arc;

use docmuster_document::fail_point::FailPoint;
use docmuster_document::names::Named;
use rusqlite::{CachedStatement, Connection, TransactionBehavior, params};

use super::{Cause, Event, MissionId, RecordId, RecordStatus, RunId, Update, Write, now, to_json};
use crate::protocol::{Entry, Journalled, Outcome};

/// The rows that a run's numbers stand for.
pub(super) struct Rows {
    pub run: RunId,
    pub records: HashMap<usize, RecordId>,
    /// For the documents that are edited in place.
    pub histories: HashMap<usize, i64>,
}

/// Those that nearly every mission needs.
struct Statements<'a> {
    log: CachedStatement<'a>,
    status: CachedStatement<'a>,
    entry: CachedStatement<'a>,
}

impl Statements<'_> {
    fn end_record(&mut self, id: Option<&RecordId>, entry: &Arc<Entry>) -> Result<(), Cause> {
        self.status.execute(params![entry.status.name(), entry.outcome.name(), now(), id])?;
        self.entry.execute(params![id, to_json(&Journalled(entry.clone()))?])?;
        Ok(())
    }
}

impl Rows {
    pub(super) fn commit(
        &self,
        connection: &mut Connection,
        writes: &[(usize, Write)],
    ) -> Result<(), Cause> {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut statements = Statements {
            log: transaction.prepare_cached("INSERT INTO log (run, document, is_milestone, event, content, yjs) VALUES (?, ?, ?, ?, ?, ?)")?,
            status: transaction.prepare_cached(
                "UPDATE records SET status = ?, outcome = ?, ended = ? WHERE id = ?",
            )?,
            entry: transaction.prepare_cached("INSERT OR REPLACE INTO entries (record, entry) VALUES (?, ?)")?,
        };
        for (document, write) in writes {
            self.insert(&transaction, &mut statements, *document, write)?;
        }
        drop(statements);
        FailPoint::Committing.pass();
        transaction.commit()?;
        FailPoint::Committed.pass();
        Ok(())
    }

    fn insert(
        &self,
        connection: &Connection,
        statements: &mut Statements<'_>,
        document: usize,
        write: &Write,
    ) -> Result<(), Cause> {
        let history = self.histories.get(&document);
        let record = |mission: &Option<MissionId>| match (*mission)? {
            MissionId::Planned(number) => self.records.get(&number).copied(),
            MissionId::Enrolled(record) => Some(record),
        };
        let execute = |sql: &str, values: &[&dyn rusqlite::ToSql]| {
            connection.prepare_cached(sql)?.execute(values).map(drop)
        };
        let insert_update = |update: &Update| {
            let Update { sequence, origin, actor, mission, step, yjs } = update;
            let (sequence, step) = (*sequence as i64, step.map(|step| step as i64));
            history.iter().try_for_each(|history| {
                execute(
                    "INSERT INTO updates (document, sequence, made, origin, actor, record, step, yjs)
                    VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    params![history, sequence, now(), origin.name(), actor, record(mission), step, yjs],
                )
            })
        };
        match write {
            Write::Event { event, content, update } => {
                let yjs = update.as_ref().filter(|_| history.is_none()).map(|update| &update.yjs);
                statements.log.execute(params![
                    self.run,
                    document as i64,
                    event.is_milestone(),
                    to_json(event)?,
                    content,
                    yjs
                ])?;
                if let Event::Began { mission } = event {
                    let (status, none) = (RecordStatus::Running.name(), None::<i64>);
                    statements.status.execute(params![
                        status,
                        none,
                        none,
                        self.records.get(mission)
                    ])?;
                }
                if let Event::Ended { mission, is_undone: false } = event {
                    execute(
                        "UPDATE records SET has_edits = TRUE WHERE id = ? AND ifnull(history, address) NOT NULL",
                        params![self.records.get(mission)],
                    )?;
                }
                update.iter().try_for_each(insert_update)?;
            }
            Write::Update(update) => insert_update(update)?,
            Write::Entry { mission, entry } => {
                statements.end_record(self.records.get(mission), entry)?;
            }
            Write::TaskEntry { record, entry } => statements.end_record(Some(record), entry)?,
            Write::Snapshot { sequence, yjs } => execute(
                "INSERT OR REPLACE INTO snapshots (document, sequence, yjs) VALUES (?, ?, ?)",
                params![history, *sequence as i64, yjs],
            )?,
            Write::Version { mission, undoes, patch } => {
                execute(
                    "INSERT INTO versions (document, record, undoes, patch) VALUES (?, ?, ?, ?)",
                    params![history, record(mission), undoes, patch],
                )?;
                if let Some(MissionId::Enrolled(record)) = mission {
                    execute("UPDATE records SET has_edits = TRUE WHERE id = ?", params![record])?;
                }
            }
            Write::Receipt { participant, request, digest, revision } => execute(
                "INSERT OR REPLACE INTO receipts (document, participant, request, digest, revision, run) VALUES (?, ?, ?, ?, ?, ?)",
                params![history, participant, request, digest, *revision as i64, self.run],
            )?,
            Write::Rebase(content) => {
                let (document, opened) =
                    (document as i64, to_json(&Event::Opened { revision: 0 })?);
                execute(
                    "DELETE FROM log WHERE run = ? AND document = ?",
                    params![self.run, document],
                )?;
                statements.log.execute(params![
                    self.run,
                    document,
                    true,
                    opened,
                    content,
                    None::<&[u8]>
                ])?;
            }
            Write::AwaitsReview(awaits) => execute(
                "UPDATE documents SET awaits_review = ?1 WHERE id = ?2 AND awaits_review != ?1",
                params![awaits, history],
            )?,
            Write::Undone(record) => {
                execute("UPDATE records SET undone = ? WHERE id = ?", params![now(), record])?
            }
            Write::Unsaved { missions, problem } => {
                let sql =
                    "UPDATE records SET outcome = ?, has_edits = FALSE, problem = ? WHERE id = ?";
                for mission in missions {
                    execute(
                        sql,
                        params![Outcome::Error.name(), problem, self.records.get(mission)],
                    )?;
                }
            }
            Write::Published => execute(
                "INSERT OR REPLACE INTO seen (manifest, key, digest)
                SELECT manifest, key, digest FROM seen_for_now JOIN runs ON id = run WHERE run = ? AND document = ?",
                params![self.run, document as i64],
            )?,
            Write::Seen { key, text, awaits_output } => {
                let digest = docmuster_document::model::Digest::of_bytes(text.as_bytes()).to_string();
                execute(
                    "INSERT OR IGNORE INTO seen_texts (digest, text) VALUES (?, ?)",
                    params![digest, text],
                )?;
                if *awaits_output {
                    return Ok(execute("INSERT OR REPLACE INTO seen_for_now VALUES (?, ?, ?, ?)", params![self.run, document as i64, key, digest])?);
                }
                execute("INSERT OR REPLACE INTO seen (manifest, key, digest) SELECT manifest, ?, ? FROM runs WHERE id = ?",
                    params![key, digest, self.run],
                )?;
            }
            Write::Text(text) => execute(
                "INSERT OR REPLACE INTO texts (document, version, text)
                SELECT ?1, ifnull(max(id), 0), ?2 FROM versions WHERE document = ?1",
                params![history, text],
            )?,
        }
        Ok(())
    }
}
