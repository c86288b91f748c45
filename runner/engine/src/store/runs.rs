//! Beginning a run, taking over an interrupted one, and ending it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use docmuster_document::files;
use docmuster_document::files::Lock;
use docmuster_document::model::Digest;
use docmuster_document::names::Named;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::commit::Rows;
use super::journal::{Past, digest_of};
use super::seal::{Inspection, Restorations};
use super::{
    Cause, Event, InPlace, Journal, RecordStatus, Store, StoreError, database, from_json, now,
    to_json,
};
use crate::protocol::{Entry, Journalled, Outcome};

pub type RunId = i64;

pub struct NewRun<'a, W> {
    pub manifest: &'a Path,
    /// What [`Store::claim`] gives back.
    pub work: &'a W,
    pub records: Vec<NewRecord<'a>>,
    /// Each with its number.
    pub in_place: &'a [(usize, InPlace)],
    /// It does all that an interrupted run of the manifest had left to do on copies.
    pub supersedes: bool,
    /// Servers that have saved their files, and left tasks which this run goes on with.
    pub inherits: &'a [RunId],
}

impl<'a, W> NewRun<'a, W> {
    /// One that holds some files, and has no missions.
    pub fn holding(manifest: &'a Path, work: &'a W, in_place: &'a [(usize, InPlace)]) -> Self {
        Self { manifest, work, records: Vec::new(), in_place, supersedes: false, inherits: &[] }
    }
}

pub struct NewRecord<'a> {
    pub number: usize,
    pub mission: &'a str,
    /// Its number and its name.
    pub document: (usize, &'a str),
    pub participant: Option<&'a str>,
    pub objective: &'a str,
    /// For a document on a server: its address, and what [`Store::remote_of`] gives back.
    pub remote: Option<(String, serde_json::Value)>,
}

#[derive(Debug, thiserror::Error)]
pub enum Refused {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("`{}` is being edited by another run", files::shown(.0))]
    Running(PathBuf),
    #[error("`{}` belongs to a run that was interrupted", files::shown(.0))]
    Interrupted(PathBuf),
    #[error("`{participant}` is at work on `{name}` in another run")]
    RunningRemotely { name: String, participant: String },
    #[error("`{0}` has a mission of a run that was interrupted")]
    InterruptedRemotely(String),
}

/// An interrupted run, which this process now has.
pub struct Claimed<W> {
    pub journal: Journal,
    pub manifest: PathBuf,
    pub work: W,
    pub in_place: Vec<(usize, InPlace)>,
    /// By the mission's number.
    pub entries: HashMap<usize, Arc<Entry>>,
    /// The events that the schedule rests on, each with its document.
    pub milestones: Vec<(usize, Event)>,
}

#[derive(Serialize, serde::Deserialize)]
struct Assignment<W> {
    work: W,
    /// The row in `documents` of each that is edited in place.
    histories: HashMap<usize, i64>,
    /// Of each in-place file as the run found it. Version 0.1.0 stored none.
    #[serde(default)]
    digests: HashMap<usize, Digest>,
}

impl Store {
    fn lock_of(&self, run: RunId) -> PathBuf {
        self.0.folder.join(format!("{}-run-{run}", database::FILE))
    }

    pub(super) fn is_alive(&self, run: RunId) -> bool {
        Lock::is_held(&self.lock_of(run))
    }

    /// The run is on disk when this returns.
    pub fn begin(&self, new: &NewRun<'_, impl Serialize>) -> Result<Journal, Refused> {
        // A restored run goes by these to tell whether its original has edited a file since. A run
        // without missions has no edits to make twice, so a server need not read all of its files.
        let mut digests = HashMap::new();
        if !new.records.is_empty() {
            for (number, file) in new.in_place {
                digests.extend(digest_of(&file.path).map(|digest| (*number, digest)));
            }
        }
        self.with(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            // Before the new run has its row, since only earlier runs can have been restored.
            let inspection = self.inspect_seal(&transaction, new.in_place)?;
            for run in new.inherits {
                transaction.execute("UPDATE documents SET run = NULL WHERE run = ?", [run])?;
            }
            if let Some(refused) = self.obstacle(&transaction, new.in_place)? {
                return Ok(Err(refused));
            }
            if let Some(refused) = self.remote_obstacle(&transaction, &new.records)? {
                return Ok(Err(refused));
            }
            let manifest = self.key_of(new.manifest)?;
            let dead_tokens = match new.supersedes {
                true => self.supersede(&transaction, &manifest)?,
                false => Vec::new(),
            };
            let insert = "INSERT INTO runs (manifest, started, tokens) VALUES (?, ?, '[]')";
            let run = transaction.prepare(insert)?.insert(params![manifest, now()])?;
            let lock = Lock::take(self.lock_of(run))?
                .ok_or(std::io::Error::other("a run's lock is taken"))?;
            add_token(&transaction, run, &dead_tokens)?;
            for &earlier in new.inherits {
                super::tasks::hand_over(&transaction, earlier, run)?;
                end(&transaction, earlier)?;
                let taken = std::io::Error::other("an interrupted run is being resumed");
                Lock::take(self.lock_of(earlier))?.ok_or(taken)?.discard();
            }
            let mut histories = HashMap::new();
            for (number, document) in new.in_place {
                histories.insert(*number, self.hold(&transaction, run, document)?);
            }
            let work =
                to_json(&Assignment { work: new.work, histories: histories.clone(), digests })?;
            transaction.execute("UPDATE runs SET work = ? WHERE id = ?", params![work, run])?;
            let records = insert_records(&transaction, run, &new.records, &histories)?;
            match inspection {
                Some(inspection) => inspection.commit_with_new_seal(transaction, false)?,
                None => transaction.commit()?,
            }
            let past = Past { dead_tokens, ..Past::default() };
            Journal::new(self, Rows { run, records, histories }, past, lock).map(Ok)
        })?
    }

    fn obstacle(
        &self,
        connection: &Connection,
        documents: &[(usize, InPlace)],
    ) -> Result<Option<Refused>, Cause> {
        let mut holder =
            connection.prepare("SELECT run FROM documents WHERE path = ? AND run NOT NULL")?;
        for (_, InPlace { path, .. }) in documents {
            match holder.query_row([self.key_of(path)?], |row| row.get(0)).optional()? {
                Some(run) if self.is_alive(run) => return Ok(Some(Refused::Running(path.clone()))),
                Some(_) => return Ok(Some(Refused::Interrupted(path.clone()))),
                None => {}
            }
        }
        Ok(None)
    }

    /// Ends the interrupted runs whose outputs, if they were resumed, would replace newer ones.
    /// Gives their tokens.
    fn supersede(&self, connection: &Connection, manifest: &str) -> Result<Vec<String>, Cause> {
        let query = "SELECT id, tokens FROM runs WHERE ended IS NULL AND manifest = ?
            AND NOT EXISTS (SELECT 1 FROM documents WHERE run = runs.id)
            AND NOT EXISTS (SELECT 1 FROM records WHERE run = runs.id AND address NOT NULL)";
        let mut query = connection.prepare(query)?;
        let runs: Vec<(RunId, String)> =
            query.query_map([manifest], |row| row.try_into())?.collect::<Result<_, _>>()?;
        let mut tokens = Vec::new();
        for (run, theirs) in runs.into_iter().filter(|(run, _)| !self.is_alive(*run)) {
            if let Some(lock) = Lock::take(self.lock_of(run))? {
                tokens.extend(from_json::<Vec<String>>(&theirs)?);
                end(connection, run)?;
                lock.discard();
            }
        }
        Ok(tokens)
    }

    /// The runs that have not ended, oldest first. Some may still be at work.
    pub fn unfinished_runs(&self) -> Result<Vec<RunId>, StoreError> {
        self.with(|connection| {
            let mut query =
                connection.prepare("SELECT id FROM runs WHERE ended IS NULL ORDER BY id")?;
            Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }

    /// None if another process has the run, or has ended it.
    pub fn claim<W: DeserializeOwned>(&self, run: RunId) -> Result<Option<Claimed<W>>, StoreError> {
        self.with(|connection| {
            let Some(lock) = Lock::take(self.lock_of(run))? else { return Ok(None) };
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let query = "SELECT manifest, tokens, work FROM runs WHERE id = ? AND ended IS NULL";
            let found: Option<(String, String, String)> =
                transaction.query_row(query, [run], |row| row.try_into()).optional()?;
            let Some((manifest, tokens, work)) = found else {
                lock.discard();
                return Ok(None);
            };
            let dead_tokens: Vec<String> = from_json(&tokens)?;
            let Assignment { work, histories, digests } = from_json(&work)?;
            let held = |(&number, &id)| Ok((number, self.in_place(&transaction, id)?));
            let in_place: Vec<_> = histories.iter().map(held).collect::<Result<_, Cause>>()?;
            let (mut records, mut entries) = (HashMap::new(), HashMap::new());
            let query = "SELECT number, id, entry FROM records LEFT JOIN entries ON record = id WHERE run = ?";
            for row in transaction.prepare(query)?.query_map([run], |row| row.try_into())? {
                let (number, id, entry): (u32, _, Option<String>) = row?;
                records.insert(number as usize, id);
                if let Some(entry) = entry {
                    entries.insert(number as usize, from_json::<Journalled<Arc<Entry>>>(&entry)?.0);
                }
            }
            let (mut earlier, mut milestones) = (HashMap::<_, Vec<_>>::new(), Vec::new());
            let query = "SELECT document, rowid, iif(is_milestone, event, NULL) FROM log WHERE run = ? ORDER BY rowid";
            for row in transaction.prepare(query)?.query_map([run], |row| row.try_into())? {
                let (document, row, event): (u32, _, Option<String>) = row?;
                earlier.entry(document as usize).or_default().push(row);
                if let Some(event) = event {
                    milestones.push((document as usize, from_json(&event)?));
                }
            }
            // This commit also syncs what the killed process had written and not yet synced.
            add_token(&transaction, run, &dead_tokens)?;
            let inspection = self.inspect_seal(&transaction, &in_place)?;
            let is_restored = inspection.as_ref().is_some_and(|it| it.restorations.include(run));
            match inspection {
                Some(inspection) => inspection.commit_with_new_seal(transaction, true)?,
                None => transaction.commit()?,
            }
            let rows = Rows { run, records, histories };
            let past = Past { earlier, dead_tokens, is_restored, digests };
            let journal = Journal::new(self, rows, past, lock)?;
            let manifest = self.path_of(&manifest)?;
            Ok(Some(Claimed { journal, manifest, work, in_place, entries, milestones }))
        })
    }

    /// None for a run on no files, to which it makes no difference whether it was restored.
    fn inspect_seal(
        &self,
        transaction: &Transaction<'_>,
        in_place: &[(usize, InPlace)],
    ) -> Result<Option<Inspection<'_>>, Cause> {
        (!in_place.is_empty()).then(|| Inspection::of(transaction, &self.0.folder)).transpose()
    }

    /// With one that no run has recorded yet.
    pub(super) fn restorations(&self) -> Result<Restorations, StoreError> {
        self.with(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            Ok(Inspection::of(&transaction, &self.0.folder)?.restorations)
        })
    }

    /// Ends an interrupted run that cannot be read, and saves nothing of it.
    pub fn abandon(&self, run: RunId) -> Result<(), StoreError> {
        let Some(lock) = Lock::take(self.lock_of(run)).map_err(|error| self.error(error))? else {
            return Ok(());
        };
        self.end(run).map(|()| lock.discard())
    }

    pub(super) fn end(&self, run: RunId) -> Result<(), StoreError> {
        self.with(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            end(&transaction, run)?;
            Ok(transaction.commit()?)
        })
    }
}

fn add_token(connection: &Connection, run: RunId, earlier: &[String]) -> Result<(), Cause> {
    let tokens: Vec<&str> =
        earlier.iter().map(String::as_str).chain([files::process_token()]).collect();
    connection
        .execute("UPDATE runs SET tokens = ? WHERE id = ?", params![to_json(&tokens)?, run])?;
    Ok(())
}

fn insert_records(
    connection: &Connection,
    run: RunId,
    records: &[NewRecord<'_>],
    histories: &HashMap<usize, i64>,
) -> Result<HashMap<usize, i64>, Cause> {
    let mut statement = connection.prepare(
        "INSERT INTO records (run, number, mission, document, history, participant, objective, status, address, remote)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    let insert = |new: &NewRecord<'_>| {
        let NewRecord {
            number, mission, document: (document, name), participant, objective, ..
        } = *new;
        let (address, remote) = new.remote.as_ref().map(|(at, it)| (at, it.to_string())).unzip();
        let (history, status) = (histories.get(&document), RecordStatus::Queued.name());
        let values = params![
            run,
            number as i64,
            mission,
            name,
            history,
            participant,
            objective,
            status,
            address,
            remote
        ];
        Ok((number, statement.insert(values)?))
    };
    records.iter().map(insert).collect()
}

/// Frees its documents, and forgets all that was kept only to resume it.
fn end(connection: &Connection, run: RunId) -> Result<(), Cause> {
    connection.execute(
        "UPDATE records SET status = ?, outcome = ?, ended = ? WHERE run = ? AND ended IS NULL",
        params![RecordStatus::Cancelled.name(), Outcome::Skipped.name(), now(), run],
    )?;
    connection.execute("UPDATE documents SET run = NULL WHERE run = ?", [run])?;
    connection.execute("DELETE FROM seen_for_now WHERE run = ?", [run])?;
    connection.execute("UPDATE runs SET ended = ?, work = NULL WHERE id = ?", [now(), run])?;
    let others = "SELECT EXISTS (SELECT 1 FROM runs WHERE ended IS NULL)";
    match connection.query_row(others, [], |row| row.get(0))? {
        true => connection.execute("DELETE FROM log WHERE run = ?", [run])?,
        // This frees whole pages, without looking at their rows.
        false => connection.execute("DELETE FROM log", [])?,
    };
    Ok(())
}
