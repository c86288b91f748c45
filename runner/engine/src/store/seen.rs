//! What each participant last saw of the documents in its `context`.

use rusqlite::OptionalExtension;

use super::{RunId, Store, StoreError};

impl Store {
    /// `key` tells participant and document apart, within the run's manifest.
    pub(super) fn last_seen(
        &self,
        run: RunId,
        document: usize,
        key: &str,
    ) -> Result<Option<String>, StoreError> {
        self.with(|connection| {
            let mut query = connection.prepare_cached(
                "SELECT text FROM seen_texts WHERE digest = ifnull(
                    (SELECT digest FROM seen_for_now WHERE run = ?1 AND document = ?2 AND key = ?3),
                    (SELECT digest FROM seen WHERE manifest = (SELECT manifest FROM runs WHERE id = ?1) AND key = ?3))",
            )?;
            Ok(query.query_row((run, document as i64, key), |row| row.get(0)).optional()?)
        })
    }
}
