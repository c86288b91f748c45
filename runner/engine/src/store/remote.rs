//! The records of missions on remote documents.

use rusqlite::Connection;
use serde::de::DeserializeOwned;

use super::{Cause, NewRecord, Record, Refused, RunId, Store, StoreError, from_json, now};

impl Store {
    /// An interrupted mission blocks its whole document, and one at work only its own participant.
    pub(super) fn remote_obstacle(
        &self,
        connection: &Connection,
        records: &[NewRecord<'_>],
    ) -> Result<Option<Refused>, Cause> {
        let query = "SELECT DISTINCT run, participant FROM records
            WHERE run IN (SELECT id FROM runs WHERE ended IS NULL)
                AND address = ? AND ended IS NULL AND participant NOT NULL";
        for new in records {
            let Some((address, _)) = &new.remote else { continue };
            let name = new.document.1.to_owned();
            for row in
                connection.prepare_cached(query)?.query_map([address], |row| row.try_into())?
            {
                let (run, participant): (RunId, String) = row?;
                if !self.is_alive(run) {
                    return Ok(Some(Refused::InterruptedRemotely(name)));
                }
                if new.participant == Some(&participant) {
                    return Ok(Some(Refused::RunningRemotely { name, participant }));
                }
            }
        }
        Ok(None)
    }

    /// What was stored to find a record's mission on its server.
    pub fn remote_of<T: DeserializeOwned>(&self, record: &Record) -> Result<Option<T>, StoreError> {
        self.with(|connection| {
            let query = "SELECT remote FROM records WHERE id = ?";
            let json: Option<String> =
                connection.query_row(query, [record.id], |row| row.get(0))?;
            json.map(|json| from_json(&json)).transpose()
        })
    }

    pub fn note_undone(&self, record: &Record) -> Result<(), StoreError> {
        let update = "UPDATE records SET undone = ? WHERE id = ? AND undone IS NULL";
        self.with(|connection| Ok(connection.execute(update, [now(), record.id]).map(drop)?))
    }
}
