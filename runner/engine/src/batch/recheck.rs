//! Verifies briefs once more when nothing can change any longer, so that a run passes only if its
//! verdicts still hold.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use docmuster_check::{Surroundings, Verification};
use docmuster_document::edit::Scope;
use docmuster_document::model::Digest;
use docmuster_document::names;

use super::ledger::Standing;
use super::run::Run;
use super::view::View;
use crate::driver::Libraries;
use crate::host::{Host, HostError};
use crate::protocol::{Completion, Entry, Outcome};
use crate::store::Write;

/// Beyond these, a message names no more of the missions that may be to blame.
const MOST_NAMED: usize = 3;

/// What verifying a mission's brief again has found.
struct Rechecked {
    holds: bool,
    /// The run's other documents that the brief looked at.
    read: BTreeSet<usize>,
}

impl Run {
    /// The missions on a document that passed a brief, the latest first, as far back as their
    /// verdicts may have to hold. One on the whole document replaces all before it, and is itself
    /// replaced by any later one.
    fn recent_verdicts(&self, document: usize) -> Vec<usize> {
        // While a baseline is written, every finding is excused.
        if self.plan.is_updating_baseline() {
            return Vec::new();
        }
        let is_verified =
            |(_, entry): &(usize, &Arc<Entry>)| entry.completion == Some(Completion::Verified);
        let mut verified = self.ended_on(document).rev().filter(is_verified).map(|(it, _)| it);
        match verified.next() {
            Some(last) if self.scope_of(last).is_some() => {
                let scoped = verified.take_while(|&mission| self.scope_of(mission).is_some());
                [last].into_iter().chain(scoped).collect()
            }
            last => last.into_iter().collect(),
        }
    }

    /// Those of the recent verdicts that have to hold: each that has not been overturned, and whose
    /// scope overlaps none with a later verdict.
    fn last_verdicts(&self, document: usize, host: &Host) -> Vec<usize> {
        let mut missions = self.recent_verdicts(document);
        if missions.len() > 1
            && let Ok(read) = host.read(None)
        {
            // By their start. None overlaps another, so only a new one's neighbours can overlap it.
            let mut later: BTreeMap<usize, Range<usize>> = BTreeMap::new();
            missions.retain(|&mission| {
                let scope = self.scope_of(mission);
                let Some(Ok(body)) = scope.map(|it| it.locate(read.document.tree())) else {
                    return true;
                };
                let before = later.range(..body.start).next_back();
                let mut neighbours = before.into_iter().chain(later.range(body.start..).next());
                let is_last = !neighbours.any(|(_, other)| Scope::overlap(other, &body));
                if is_last {
                    later.insert(body.start, body);
                }
                is_last
            });
        }
        missions.retain(|&it| self.entry(it).is_some_and(|entry| entry.outcome == Outcome::Passed));
        missions
    }

    fn scope_of(&self, mission: usize) -> Option<&Scope> {
        self.plan.missions[mission].spec.scope.as_ref()
    }

    /// The missions after `mission` whose edits of a document stand.
    fn later_editors(&self, document: usize, mission: usize) -> impl Iterator<Item = usize> {
        let has_edited = |index: usize, entry: &Entry| {
            !entry.diff.is_empty() && self.plan.missions[index].spec.terms.kept_edits_of(entry)
        };
        self.ended_on(document)
            .filter(move |&(index, entry)| index > mission && has_edited(index, entry))
            .map(|(index, _)| index)
    }

    pub(super) fn is_edited_since_a_verdict(&self, document: usize) -> bool {
        let earliest = self.recent_verdicts(document).pop();
        earliest.is_some_and(|mission| self.later_editors(document, mission).next().is_some())
    }

    /// Verifies a document's last briefs again where its text has changed since, and tells whether
    /// that overturned a verdict. All missions on it have ended.
    pub(super) fn recheck_changes(&self, document: usize, host: &Host) -> bool {
        let mut is_overturned = false;
        for mission in self.last_verdicts(document, host) {
            let read = host.read(self.scope_of(mission));
            let earlier = self.entry(mission).and_then(|entry| entry.verification.as_ref());
            let now = read.ok().map(|read| Digest::of_tree(read.document.tree()));
            if now != earlier.map(|verification| verification.revision) {
                is_overturned |= !self.recheck(mission, host, &self.libraries).holds;
            }
        }
        is_overturned
    }

    /// Verifies the last briefs of these documents again, with the other files as they will be left.
    /// All missions of the run have ended.
    pub(super) async fn recheck_all(&self, documents: &[usize]) {
        let Some(ledger) = &self.ledger else { return };
        for &document in documents.iter().filter(|it| self.in_place.contains_key(it)) {
            // Its save would take in what other programs have done to the file.
            if let Some(Ok(host)) = self.opened(document) {
                host.keep_up(false).await;
                if let Ok(read) = host.read(None) {
                    ledger.note_last(document, read.document.tree());
                }
            }
        }
        // Other files may have changed on disk since the missions read them.
        let libraries = Libraries::new(&self.plan);
        let mut readers: HashMap<usize, Vec<usize>> = HashMap::new();
        let mut due: BTreeSet<usize> = documents.iter().copied().collect();
        while let Some(document) = due.pop_first() {
            let is_edited = self.is_edited_since_a_verdict(document);
            let may_have_changed = |&mission: &usize| {
                is_edited || self.plan.missions[mission].spec.reads_other_documents()
            };
            if !self.recent_verdicts(document).iter().any(may_have_changed) {
                continue;
            }
            let Ok(host) = self.open(document).await else { continue };
            for mission in self.last_verdicts(document, &host).into_iter().filter(may_have_changed)
            {
                let Rechecked { holds, read } = self.recheck(mission, &host, &libraries);
                for other in read {
                    readers.entry(other).or_default().push(document);
                }
                // Its output is now withheld, which may break the documents that link to it.
                if !holds {
                    due.extend(readers.remove(&document).unwrap_or_default());
                }
            }
        }
    }

    /// Overturns the mission's verdict unless its brief still holds.
    fn recheck(&self, mission: usize, host: &Host, libraries: &Libraries) -> Rechecked {
        let planned = &self.plan.missions[mission];
        let earlier = self.entry(mission).and_then(|entry| entry.verification.as_ref());
        let (Some(brief), Some(earlier)) = (&planned.spec.terms.brief, earlier) else {
            return Rechecked { holds: true, read: BTreeSet::new() };
        };
        let subject = match host.read(planned.spec.scope.as_ref()) {
            Ok(read) => read.document,
            Err(error) => {
                self.overturn(mission, Err(error), &BTreeSet::new());
                return Rechecked { holds: false, read: BTreeSet::new() };
            }
        };
        let surroundings = libraries.of(&self.plan, planned);
        let view = self.ledger.as_ref().map(|ledger| View::at_end(ledger, mission, &subject));
        let library = view.clone().map(|view| surroundings.library.with_overlay(view));
        let surroundings = Surroundings {
            library: library.as_ref().unwrap_or(surroundings.library),
            ..surroundings
        };
        let verification = brief.verify_again(&subject, surroundings, earlier);
        let holds = verification.status.passes();
        let read = view.map(|view| view.consulted()).unwrap_or_default();
        if !holds {
            self.overturn(mission, Ok(verification), &read);
        }
        Rechecked { holds, read }
    }

    /// Names the later missions that edited the mission's own document, or one that its brief `read`.
    fn blame(&self, mission: usize, read: &BTreeSet<usize>) -> String {
        let documents = read.iter().chain([&self.plan.missions[mission].document]);
        let editors: BTreeSet<usize> =
            documents.flat_map(|&document| self.later_editors(document, mission)).collect();
        let ids = editors.iter().take(MOST_NAMED).map(|&index| &self.plan.missions[index].id);
        let cause = match editors.len() {
            0 => "another program changed what it reads, or an output that it needs was withheld"
                .to_owned(),
            1..=MOST_NAMED => format!("{} edited what it reads", names::list(ids)),
            all => {
                format!("{} and {} more edited what it reads", names::list(ids), all - MOST_NAMED)
            }
        };
        format!("the brief passed, but then {cause}")
    }

    /// `found` is the new verification, or why there is none.
    fn overturn(
        &self,
        mission: usize,
        found: Result<Verification, HostError>,
        read: &BTreeSet<usize>,
    ) {
        let Some(entry) = self.entry(mission) else { return };
        let cause = found.as_ref().err().map(|error| format!(", and {error}")).unwrap_or_default();
        let entry = Arc::new(Entry {
            outcome: Outcome::Failed,
            message: Some(self.blame(mission, read) + &cause),
            verification: found.ok(),
            ..Entry::clone(entry)
        });
        let write = Write::Entry { mission, entry: entry.clone() };
        self.journal.add(self.plan.missions[mission].document, [write]);
        self.overturned[mission].get_or_init(|| entry);
        if let Some(ledger) = &self.ledger {
            ledger.note_standing(mission, Standing::NotPassed);
        }
    }
}
