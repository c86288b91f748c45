//! Holds a mission's brief against its document and the other files of the run: during the mission,
//! and again once no more can change.

use std::collections::BTreeSet;
use std::sync::Arc;

use docmuster_check::{Brief, Scene, Verification};
use docmuster_document::format::Document;
use docmuster_document::model::Digest;
use docmuster_document::names;

use super::ledger::Standing;
use super::run::Run;
use super::view::View;
use crate::briefing::Abort;
use crate::host::Host;
use crate::protocol::{Completion, Entry, Outcome};
use crate::store::Write;

/// Beyond these, a message names no more of the missions that may be to blame.
const MOST_NAMED: usize = 3;

impl Run {
    /// Verifies with the other files as the earlier missions left them. It waits for those missions
    /// alone whose files the brief turns out to read.
    pub async fn verify(
        &self,
        mission: usize,
        brief: &Brief,
        subject: &Document,
        scene: Scene<'_>,
    ) -> Result<Verification, Abort> {
        let Some(ledger) = self.ledger.as_ref().filter(|_| brief.reads_other_documents()) else {
            return Ok(brief.verify(subject, scene));
        };
        loop {
            let view = View::new(ledger, mission, mission, subject);
            let library = scene.library.with_overlay(view.clone());
            let verification = brief.verify(subject, Scene { library: &library, ..scene });
            let awaited = view.awaited();
            if awaited.is_empty() {
                return Ok(verification);
            }
            ledger.wait_for(&awaited).await?;
        }
    }

    /// Tells the ledger what a mission that has just ended left in its document.
    pub async fn note_left(&self, mission: usize, entry: &Entry) {
        let Some(ledger) = &self.ledger else { return };
        let planned = &self.plan.missions[mission];
        // A server's document has no first version to fall back on.
        let is_news = !entry.diff.is_empty() || self.remote(planned.document).is_some();
        if is_news
            && self.plan.documents[planned.document].is_seen_by_others()
            && let Ok(host) = self.open(planned.document).await
            && let Ok(read) = host.read(None)
        {
            ledger.note_left(mission, read.document.tree());
        }
    }

    /// The last mission on a document that passed a brief, unless that no longer counts.
    fn last_verdict(&self, document: usize) -> Option<(usize, &Arc<Entry>)> {
        // While a baseline is written, every finding is excused.
        if self.plan.is_updating_baseline() {
            return None;
        }
        self.ended_on(document)
            .rfind(|(_, entry)| entry.completion == Some(Completion::Verified))
            .filter(|(_, entry)| entry.outcome == Outcome::Passed)
    }

    /// The missions after `mission` whose edits of a document stand.
    fn later_editors(&self, document: usize, mission: usize) -> impl Iterator<Item = usize> {
        let has_edited = |index: usize, entry: &Entry| {
            !entry.diff.is_empty() && self.plan.missions[index].task.terms.kept_edits_of(entry)
        };
        self.ended_on(document)
            .filter(move |&(index, entry)| index > mission && has_edited(index, entry))
            .map(|(index, _)| index)
    }

    pub fn is_edited_since_its_verdict(&self, document: usize) -> bool {
        self.last_verdict(document)
            .is_some_and(|(mission, _)| self.later_editors(document, mission).next().is_some())
    }

    /// Once all missions have ended, verifies again each of the documents whose last brief read other
    /// files or was followed by edits.
    pub async fn recheck_all(&self, documents: &[usize]) {
        let reads_others =
            |(mission, _): (usize, _)| self.plan.missions[mission].task.reads_other_documents();
        // An output that is withheld may in turn break the documents that link to it.
        let mut has_withheld = true;
        while std::mem::take(&mut has_withheld) {
            for &document in documents {
                if (self.last_verdict(document).is_some_and(reads_others)
                    || self.is_edited_since_its_verdict(document))
                    && let Ok(host) = self.open(document).await
                    && self.recheck(document, &host, true)
                {
                    has_withheld |= self.plan.documents[document].output.is_some();
                }
            }
        }
    }

    /// Verifies a document's last brief again if its text has changed since, and tells whether that
    /// overturned the verdict. All missions on it have ended.
    pub fn recheck_if_changed(&self, document: usize, host: &Host) -> bool {
        self.recheck(document, host, false)
    }

    fn recheck(&self, document: usize, host: &Host, even_if_unchanged: bool) -> bool {
        let Some((mission, entry)) = self.last_verdict(document) else { return false };
        let planned = &self.plan.missions[mission];
        let (Some(brief), Some(earlier)) = (&planned.task.terms.brief, &entry.verification) else {
            return false;
        };
        let subject = match host.read(planned.task.scope.as_ref()) {
            Ok(read) => read.document,
            Err(error) => {
                let message = format!("{}: {error}", self.blame(mission, BTreeSet::new()));
                self.overturn(
                    mission,
                    Entry { verification: None, ..Entry::clone(entry) },
                    message,
                );
                return true;
            }
        };
        if !even_if_unchanged && Digest::of_tree(subject.tree()) == earlier.revision {
            return false;
        }
        let scene = self.scenes.of(&self.plan, planned);
        let view = self.ledger.as_ref().map(|it| View::new(it, mission, usize::MAX, &subject));
        let library = view.clone().map(|view| scene.library.with_overlay(view));
        let scene = Scene { library: library.as_ref().unwrap_or(scene.library), ..scene };
        let verification = brief.verify_again(&subject, scene, earlier);
        if verification.status.passes() {
            return false;
        }
        let message = self.blame(mission, view.map(|view| view.consulted()).unwrap_or_default());
        let entry = Entry { verification: Some(verification), ..Entry::clone(entry) };
        self.overturn(mission, entry, message);
        true
    }

    /// Names the later missions that edited the mission's own document, or one that its brief `read`.
    fn blame(&self, mission: usize, mut read: BTreeSet<usize>) -> String {
        read.insert(self.plan.missions[mission].document);
        let editors: BTreeSet<usize> =
            read.into_iter().flat_map(|document| self.later_editors(document, mission)).collect();
        let ids = editors.iter().take(MOST_NAMED).map(|&index| &self.plan.missions[index].id);
        let cause = match editors.len() {
            0 => "another program changed the text, or an output that it needs was not written"
                .to_owned(),
            1..=MOST_NAMED => format!("{} edited what it reads", names::list(ids)),
            all => {
                format!("{} and {} more edited what it reads", names::list(ids), all - MOST_NAMED)
            }
        };
        format!("the brief passed, but then {cause}")
    }

    fn overturn(&self, mission: usize, entry: Entry, message: String) {
        let entry = Arc::new(Entry { outcome: Outcome::Failed, message: Some(message), ..entry });
        let write = Write::Entry { mission, entry: entry.clone() };
        self.journal.add(self.plan.missions[mission].document, [write]);
        self.overturned[mission].get_or_init(|| entry);
        if let Some(ledger) = &self.ledger {
            ledger.note_standing(mission, Standing::NotPassed);
        }
    }
}
