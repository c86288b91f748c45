//! Listing and answering the proposals of a state directory. An answer is a run of its own, so a kill
//! cannot leave it half done.

use std::path::PathBuf;
use std::sync::Arc;

use docmuster_document::files;
use serde::{Deserialize, Serialize};

use super::start::{RunError, Work, hold};
use super::stored_file::{open_in_place, read_file};
use crate::host::{Host, OpenError, ReviewError, SaveFailure};
use crate::protocol::{Proposal, Thread};
use crate::store::{Awaiting, InPlace, Journal, NewRun, Store};

/// What a document has for people to look at.
pub struct Pending {
    pub proposals: Vec<Proposal>,
    /// Those that are not resolved.
    pub threads: Vec<Thread>,
}

/// A person's word on a proposal.
#[derive(Clone, Serialize, Deserialize)]
pub struct Answer {
    pub proposal: String,
    pub person: String,
    pub accepts: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum AnswerError {
    #[error(transparent)]
    Review(#[from] ReviewError),
    #[error("it cannot be saved: {0}. The accepted edit waits for `docmuster resume`")]
    Unsaved(SaveFailure),
    #[error("{}. It was left alone, and the version with the edit is `{}`", .0, files::shown(.1))]
    SetAside(SaveFailure, PathBuf),
}

/// As things stand with the file as it is now. It takes no lock, and stores nothing.
pub fn pending(store: &Store, document: &Awaiting) -> Result<Pending, RunError> {
    let read = || -> Result<Pending, OpenError> {
        let (file, history) = (&document.file, store.history_of(document)?);
        let host = Host::glance(&file.path, history, read_file(file)?)?;
        let mut threads = host.review().threads()?;
        threads.retain(|thread| !thread.resolved);
        Ok(Pending { proposals: host.review().proposals()?, threads })
    };
    read().map_err(|error| RunError::Open(document.file.path.clone(), error))
}

/// Accepts a proposal and saves the file, or rejects it.
pub async fn answer(store: &Store, file: &InPlace, answer: &Answer) -> Result<(), RunError> {
    let in_place = [(0, file.clone())];
    let _held = hold(&in_place)?;
    let journal =
        store.begin(&NewRun::holding(&file.path, &Work::Answer(answer.clone()), &in_place))?;
    finish_answer(journal, file, answer, Attempt::First).await
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Attempt {
    First,
    Resumed,
    /// An edit that was accepted is still saved, since its proposal is gone.
    Abandoned,
}

pub(super) async fn finish_answer(
    journal: Journal,
    file: &InPlace,
    answer: &Answer,
    attempt: Attempt,
) -> Result<(), RunError> {
    let journal = Arc::new(journal);
    let done = match open_in_place(&journal, 0, file) {
        Ok(host) => carry_out(&host, &journal, file, answer, attempt)
            .await
            .map_err(|error| RunError::Answer(file.path.clone(), error.into())),
        Err(error) => Err(error),
    };
    journal.durable().await?;
    journal.sweep_beside([&*file.path].into_iter());
    let waits = matches!(&done, Err(RunError::Answer(_, error)) if matches!(**error, AnswerError::Unsaved(_)));
    journal.close(!waits).await?;
    done
}

async fn carry_out(
    host: &Host,
    journal: &Journal,
    file: &InPlace,
    Answer { proposal, person, accepts }: &Answer,
    attempt: Attempt,
) -> Result<(), AnswerError> {
    // The file may have changed since an attempt that was interrupted.
    host.keep_up(false).await;
    let answered = match attempt {
        Attempt::Abandoned => Ok(()),
        _ if *accepts => host.review().accept(person, proposal).map(drop),
        _ => host.review().reject(person, proposal),
    };
    match answered {
        Err(ReviewError::UnknownProposal(_)) if attempt == Attempt::Resumed => {}
        answered => answered?,
    }
    let Err(failure) = host.save().await.and_then(|()| Ok(host.compact()?)) else { return Ok(()) };
    let set_aside = || journal.set_aside(0, &file.path, &host.settled_content().ok()?).ok();
    match (failure.is_conflict() || attempt == Attempt::Abandoned).then(set_aside).flatten() {
        Some(path) => Err(AnswerError::SetAside(failure, path)),
        None => Err(AnswerError::Unsaved(failure)),
    }
}
