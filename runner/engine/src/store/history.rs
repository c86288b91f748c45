//! What is kept of the documents that are edited in place.

use std::path::PathBuf;

use docmuster_document::format::FileType;
use rusqlite::{Connection, OptionalExtension, params};

use super::seal::Restorations;
use super::{Cause, RecordId, RunId, Store, StoreError, from_json, to_json};

/// A file that is edited in place, and how it is read.
#[derive(Clone)]
pub struct InPlace {
    /// With every symbolic link followed.
    pub path: PathBuf,
    /// By the name that the manifest gave it.
    pub file_type: FileType,
    pub fragment: String,
    /// A custom schema's spec.
    pub schema: Option<serde_json::Value>,
}

/// What it takes to open a document.
pub struct History {
    /// Of the last update.
    pub sequence: u64,
    /// The whole state at some time, and each update since. None if the document is new.
    pub yjs: Vec<Vec<u8>>,
    /// The whole text at some time.
    pub text: Option<String>,
    /// Those of the versions since.
    pub patches: Vec<String>,
}

pub struct Version {
    /// The mission that made it.
    pub record: Option<RecordId>,
    pub undoes: Option<RecordId>,
    pub patch: String,
    /// It is the document's first since the state directory was found to be restored.
    pub follows_a_restore: bool,
}

impl Store {
    /// Gives the document's row to a run.
    pub(super) fn hold(
        &self,
        connection: &Connection,
        run: RunId,
        document: &InPlace,
    ) -> Result<i64, Cause> {
        let upsert =
            "INSERT INTO documents (path, type, fragment, run, schema) VALUES (?1, ?2, ?3, ?4, ?5)
            ON CONFLICT DO UPDATE SET run = ?4, schema = ?5 RETURNING id";
        let schema = document.schema.as_ref().map(to_json).transpose()?;
        let values = params![
            self.key_of(&document.path)?,
            to_json(&document.file_type)?,
            document.fragment,
            run,
            schema
        ];
        Ok(connection.prepare_cached(upsert)?.query_row(values, |row| row.get(0))?)
    }

    pub(super) fn in_place(&self, connection: &Connection, id: i64) -> Result<InPlace, Cause> {
        let mut query = connection
            .prepare_cached("SELECT path, type, fragment, schema FROM documents WHERE id = ?")?;
        let (path, file_type, fragment, schema): (String, String, _, Option<String>) =
            query.query_row([id], |row| row.try_into())?;
        let schema = schema.as_deref().map(from_json).transpose()?;
        Ok(InPlace {
            path: self.path_of(&path)?,
            file_type: from_json(&file_type)?,
            fragment,
            schema,
        })
    }

    pub(super) fn history(&self, id: i64) -> Result<History, StoreError> {
        self.with(|connection| {
            let connection = connection.transaction()?;
            let mut query = connection.prepare_cached(
                "SELECT sequence, yjs FROM snapshots WHERE document = ?1
                UNION ALL SELECT sequence, yjs FROM updates WHERE document = ?1
                    AND sequence > ifnull((SELECT sequence FROM snapshots WHERE document = ?1), -1)
                ORDER BY sequence",
            )?;
            let updates: Vec<(i64, Vec<u8>)> =
                query.query_map([id], |row| row.try_into())?.collect::<Result<_, _>>()?;
            let mut query =
                connection.prepare_cached("SELECT version, text FROM texts WHERE document = ?")?;
            let text: Option<(i64, String)> =
                query.query_row([id], |row| row.try_into()).optional()?;
            let mut query = connection.prepare_cached(
                "SELECT patch FROM versions WHERE document = ? AND id > ? ORDER BY id",
            )?;
            let since = text.as_ref().map_or(0, |(version, _)| *version);
            Ok(History {
                sequence: updates.last().map_or(0, |(sequence, _)| *sequence as u64),
                yjs: updates.into_iter().map(|(_, yjs)| yjs).collect(),
                text: text.map(|(_, text)| text),
                patches: query
                    .query_map([id, since], |row| row.get(0))?
                    .collect::<Result<_, _>>()?,
            })
        })
    }

    pub(super) fn versions_from(
        &self,
        id: i64,
        record: RecordId,
    ) -> Result<Vec<Version>, StoreError> {
        self.with(|connection| {
            let made = "SELECT id FROM versions WHERE document = ? AND record = ? ORDER BY id";
            let Some(mut first): Option<i64> = connection.query_row(made, [id, record], |row| row.get(0)).optional()? else {
                return Ok(Vec::new());
            };
            let mut undone_since = connection.prepare(
                "SELECT min(id) FROM versions WHERE document = ?1 AND id < ?2
                AND record IN (SELECT undoes FROM versions WHERE document = ?1 AND id > ?2)",
            )?;
            while let Some(earlier) = undone_since.query_row([id, first], |row| row.get(0))? {
                first = earlier;
            }
            let mut query = connection
                .prepare("SELECT id, record, undoes, patch FROM versions WHERE document = ? AND id >= ? ORDER BY id")?;
            let restored_after = Restorations::read(connection)?.after_versions;
            let mut versions = Vec::new();
            let mut previous = first;
            for row in query.query_map([id, first], |row| row.try_into())? {
                let (version, record, undoes, patch): (i64, _, _, _) = row?;
                let follows_a_restore = restored_after.iter().any(|after| (previous..version).contains(after));
                versions.push(Version { record, undoes, patch, follows_a_restore });
                previous = version;
            }
            Ok(versions)
        })
    }
}
