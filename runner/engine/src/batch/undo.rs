//! Takes back a mission of an earlier run. That is a run of its own, so a kill cannot leave it half done.

use std::sync::Arc;

use super::remote::RemoteMission;
use super::start::{RunError, Work, hold};
use super::stored_file::open_in_place;
use crate::host::TakenBack;
use crate::store::{InPlace, Journal, NewRun, Record, RecordId, Store};

/// Spares all other work, or else fails and changes nothing. None for a mission on a copy.
pub async fn undo(store: &Store, record: &Record) -> Result<Option<TakenBack>, RunError> {
    if let Some(mission) = store.remote_of::<RemoteMission>(record)? {
        return mission.undo(store, record).await.map(Some);
    }
    let Some(file) = store.file_of(record)? else { return Ok(None) };
    if !record.has_edits && record.ended.is_some() {
        return Ok(Some(TakenBack::NothingLeft));
    }
    let (in_place, participant) = ([(0, file)], record.participant.clone().unwrap_or_default());
    let _held = hold(&in_place)?;
    let journal = store.begin(&NewRun::holding(
        &record.manifest,
        &Work::Undo { record: record.id, participant: participant.clone() },
        &in_place,
    ))?;
    finish_undo(journal, &in_place[0].1, (&participant, record.id), false).await.map(Some)
}

/// One that is abandoned is finished only if the file has been saved already.
pub(super) async fn finish_undo(
    journal: Journal,
    file: &InPlace,
    of: (&str, RecordId),
    is_abandoned: bool,
) -> Result<TakenBack, RunError> {
    let journal = Arc::new(journal);
    let undone = take_back(&journal, file, of, is_abandoned).await;
    journal.durable().await?;
    journal.sweep_beside([&*file.path].into_iter());
    journal.close(true).await?;
    undone
}

async fn take_back(
    journal: &Arc<Journal>,
    file: &InPlace,
    (participant, record): (&str, RecordId),
    is_abandoned: bool,
) -> Result<TakenBack, RunError> {
    let host = open_in_place(journal, 0, file)?;
    if is_abandoned && !host.has_written() {
        return Ok(TakenBack::NothingLeft);
    }
    host.take_back(participant, record)
        .await
        .map_err(|cause| RunError::Undo(file.path.clone(), cause))
}
