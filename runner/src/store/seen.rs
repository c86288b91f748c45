//! What each participant last saw of the documents in its `context`.

use rusqlite::OptionalExtension;

use super::{RunId, Store, StoreError};

impl Store {
    /// `key` tells participant and document apart, within the run's manifest.
    pub(super) fn last_seen(&self, run: RunId, key: &str) -> Result<Option<String>, StoreError> {
        self.with(|connection| {
            let mut query = connection.prepare_cached(
                "SELECT text FROM seen JOIN seen_texts USING (digest)
                WHERE manifest = (SELECT manifest FROM runs WHERE id = ?) AND key = ?",
            )?;
            Ok(query.query_row((run, key), |row| row.get(0)).optional()?)
        })
    }
}
