//! What another program writes to a file after a server's save has replaced it. It is merged into
//! the document or else set aside, and never dropped.

use std::path::{Path, PathBuf};

use docmuster_document::files::{self, FileError};
use docmuster_document::format::{Document, Overlap};
use docmuster_document::replica::Origin;

use super::displaced::{Displaced, watchlist};
use super::{Host, Maker, SaveFailure};
use crate::store::Write;

/// What a person has to be told of late output.
#[derive(Debug, thiserror::Error)]
pub enum LateOutput {
    #[error(
        "another program was still writing it. Its output won, and the document as it was is `{}`",
        files::shown(.0)
    )]
    Won(PathBuf),
    #[error(
        "another program was still writing it, and its output cannot be merged. What it wrote is `{}`",
        files::shown(.0)
    )]
    SetAside(PathBuf),
    #[error(
        "another program was still writing it, and its output can be neither merged nor kept: {0}"
    )]
    NotKept(#[from] FileError),
}

impl Host {
    /// Whether a program has written more to a file that a save took the place of.
    pub fn has_late_output(&self) -> bool {
        self.path().is_ok_and(|path| path.is_some_and(|path| watchlist().has_output(&path)))
    }

    /// Deals with that output. The last look waits for no writer, and ends the watches.
    /// Only for a live host, which has no open missions.
    pub async fn take_late_output(&self, path: &Path, is_last_look: bool) -> Vec<LateOutput> {
        let _turn = self.file_turn.lock().await;
        let mut watched = watchlist().take(path);
        let mut news = Vec::new();
        for displaced in &mut watched {
            news.extend(self.take_output(path, displaced, is_last_look).unwrap_or_else(Some));
        }
        if !is_last_look {
            watchlist().put_back(path, watched);
        }
        news
    }

    fn take_output(
        &self,
        path: &Path,
        displaced: &mut Displaced,
        is_last_look: bool,
    ) -> Result<Option<LateOutput>, LateOutput> {
        let Some(content) = displaced.read_output().map_err(FileError::from)? else {
            return Ok(None);
        };
        if let Some(base) = displaced.merged_part(&content)
            && let Ok(kept) = self.merge_output(path, base, &content)
        {
            displaced.mark_merged(&content);
            return Ok(kept.map(LateOutput::Won));
        }
        if !is_last_look && !displaced.is_quiet() {
            return Ok(None);
        }
        let kept = self.journal.set_aside(self.number, path, &content)?;
        displaced.is_pending = false;
        Ok(Some(LateOutput::SetAside(kept)))
    }

    /// The output wins where it clashes with the document, and then this gives where the document
    /// as it was has been kept.
    fn merge_output(
        &self,
        path: &Path,
        base: &[u8],
        content: &[u8],
    ) -> Result<Option<PathBuf>, SaveFailure> {
        let state = &mut *self.state()?;
        let ours = state.revisions.document().clone();
        let parse = |content: &[u8]| {
            Document::from_bytes(content.to_vec(), ours.file_type(), ours.reading())
                .map_err(SaveFailure::Spoilt)
        };
        let base = parse(base)?;
        let theirs = parse(content)?;
        let (merged, kept) = match ours.merged(&base, &theirs, Overlap::Refuse) {
            Ok(merged) => (merged, None),
            Err(_) => {
                let (merged, kept) = self.give_way(path, &ours, &base, theirs)?;
                (merged, Some(kept))
            }
        };
        state.revisions.replace(None, merged.into());
        let update = state.publish_since(ours.tree(), Maker::new(Origin::System, "file"))?;
        self.record(update.map(Write::Update).into_iter().chain(state.version_by_others()));
        Ok(kept)
    }
}
