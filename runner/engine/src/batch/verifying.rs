//! Holds a mission's brief against its document and the other files of the run.

use docmuster_check::{Brief, Surroundings, Verification};
use docmuster_document::format::Document;

use super::ledger::Ledger;
use super::run::Run;
use super::view::View;
use crate::driver::{Abort, Needed};
use crate::protocol::Entry;

impl Run {
    /// Verifies with the other files as the earlier missions left them. It waits for those missions
    /// alone whose files the brief turns out to read.
    pub(super) async fn verify(
        &self,
        mission: usize,
        brief: &Brief,
        subject: &Document,
        surroundings: Surroundings<'_>,
        needed: Needed,
    ) -> Result<Verification, Abort> {
        let Some(ledger) = self.ledger.as_ref().filter(|_| brief.reads_other_documents()) else {
            return Ok(brief.verify(subject, surroundings));
        };
        loop {
            let view = View::during(ledger, mission, subject);
            let library = surroundings.library.with_overlay(view.clone());
            let verification =
                brief.verify(subject, Surroundings { library: &library, ..surroundings });
            let awaited = view.awaited();
            if awaited.is_empty()
                || needed == Needed::PassOrFail && brief.fails_whatever_others_hold(&verification)
            {
                return Ok(verification);
            }
            ledger.wait_for(&awaited).await?;
        }
    }

    /// Tells the ledger what a mission that has just ended left in its document.
    pub(super) async fn note_left(&self, ledger: &Ledger, mission: usize, entry: &Entry) {
        let document = self.plan.missions[mission].document;
        // A server's document has no first version to fall back on.
        if (entry.has_edited() || self.remote(document).is_some())
            && self.plan.documents[document].is_seen_by_others()
            && let Ok(host) = self.open(document).await
            && let Ok(read) = host.read(None)
        {
            ledger.note_left(mission, read.document.tree());
        }
    }
}
