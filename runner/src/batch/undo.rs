//! Takes back a mission of an earlier run. That is a run of its own, so a kill cannot leave it half done.

use std::sync::Arc;

use super::start::{RunError, Work, hold};
use crate::files;
use crate::format::{Document, Reading};
use crate::host::{HostError, Opening, SaveFailure};
use crate::model::Schema;
use crate::store::{InPlace, Journal, NewRun, Record, RecordId, Store};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Undone {
    Now,
    Already,
    /// The mission made no edit that stood, or others have since removed them all.
    NothingLeft,
    /// It worked on a copy, which the next run makes anew.
    Copy,
}

/// Spares all other work, or else fails and changes nothing.
pub async fn undo(store: &Store, record: &Record) -> Result<Undone, RunError> {
    let Some(file) = store.file_of(record)? else { return Ok(Undone::Copy) };
    if record.undone.is_some() {
        return Ok(Undone::Already);
    }
    if !record.has_edits && record.ended.is_some() {
        return Ok(Undone::NothingLeft);
    }
    let (in_place, participant) = ([(0, file)], record.participant.clone().unwrap_or_default());
    let _held = hold(&in_place)?;
    let journal = store.begin(&NewRun {
        manifest: &record.manifest,
        work: &Work::Undo { record: record.id, participant: participant.clone() },
        records: Vec::new(),
        in_place: &in_place,
        supersedes: false,
    })?;
    finish_undo(journal, &in_place[0].1, &participant, Some(record.id)).await
}

/// Without a record, it only ends the run and leaves the file as it is.
pub(super) async fn finish_undo(
    journal: Journal,
    file: &InPlace,
    participant: &str,
    record: Option<RecordId>,
) -> Result<Undone, RunError> {
    let journal = Arc::new(journal);
    let undone = match record {
        Some(record) => take_back(&journal, file, participant, record).await,
        None => Ok(Undone::NothingLeft),
    };
    journal.durable().await?;
    journal.sweep_beside([&*file.path].into_iter());
    journal.close(true).await?;
    undone
}

async fn take_back(
    journal: &Arc<Journal>,
    file: &InPlace,
    participant: &str,
    record: RecordId,
) -> Result<Undone, RunError> {
    let failed = |cause: SaveFailure| RunError::Undo(file.path.clone(), cause);
    let schema = file.schema.clone().map(Schema::from_spec).transpose();
    let reading = Reading {
        schema: schema.map_err(|_| failed(HostError::DamagedHistory.into()))?.map(Arc::new),
        fragment: Some(file.fragment.as_str().into()),
    };
    let opening = Opening {
        number: 0,
        journal,
        in_place: Some(&file.path),
        file_type: file.file_type,
        reading: &reading,
        mission: &|_| (None, true),
    };
    let read = || Document::from_bytes(files::read_bytes(&file.path)?, file.file_type, &reading);
    let host = opening.open(read).map_err(|error| RunError::Open(file.path.clone(), error))?;
    let was_left = host.take_back(participant, record).await.map_err(failed)?;
    Ok(if was_left { Undone::Now } else { Undone::NothingLeft })
}
