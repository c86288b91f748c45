//! The documents that have something for people to review.

use super::{Cause, History, InPlace, Store, StoreError};

pub struct Awaiting {
    id: i64,
    pub file: InPlace,
}

impl Store {
    /// Those with a pending proposal or an open thread, by path.
    pub fn awaiting_review(&self) -> Result<Vec<Awaiting>, StoreError> {
        self.with(|connection| {
            let mut query =
                connection.prepare("SELECT id FROM documents WHERE awaits_review ORDER BY path")?;
            let ids: Vec<i64> = query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
            let awaiting = |id| Ok(Awaiting { id, file: self.in_place(connection, id)? });
            ids.into_iter().map(awaiting).collect::<Result<_, Cause>>()
        })
    }

    pub fn history_of(&self, document: &Awaiting) -> Result<History, StoreError> {
        self.history(document.id)
    }
}
