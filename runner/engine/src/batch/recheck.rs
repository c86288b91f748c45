//! Verifies briefs once more when nothing can change any longer, so that a run passes only if its
//! verdicts still hold.

use std::collections::{BTreeSet, HashMap, HashSet};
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
    /// The missions on a document whose verdicts have to hold at the end: the last that passed a
    /// brief and, if that has a scope, the last on each other scope since any on the whole.
    fn last_verdicts(&self, document: usize) -> Vec<usize> {
        let mut missions = Vec::new();
        // While a baseline is written, every finding is excused.
        if self.plan.is_updating_baseline() {
            return missions;
        }
        let mut scopes = HashSet::new();
        for (mission, entry) in self.ended_on(document).rev() {
            if entry.completion != Some(Completion::Verified) {
                continue;
            }
            let scope = self.plan.missions[mission].spec.scope.as_ref();
            let is_last = scope.map_or(scopes.is_empty(), |scope| scopes.insert(name_of(scope)));
            if is_last && entry.outcome == Outcome::Passed {
                missions.push(mission);
            }
            if scope.is_none() {
                break;
            }
        }
        missions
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
        let earliest = self.last_verdicts(document).pop();
        earliest.is_some_and(|mission| self.later_editors(document, mission).next().is_some())
    }

    /// Verifies a document's last briefs again where its text has changed since, and tells whether
    /// that overturned a verdict. All missions on it have ended.
    pub(super) fn recheck_changes(&self, document: usize, host: &Host) -> bool {
        let mut is_overturned = false;
        for mission in self.last_verdicts(document) {
            let read = host.read(self.plan.missions[mission].spec.scope.as_ref());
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
            let mut missions = self.last_verdicts(document);
            if !self.is_edited_since_a_verdict(document) {
                missions.retain(|&it| self.plan.missions[it].spec.reads_other_documents());
            }
            if missions.is_empty() {
                continue;
            }
            let Ok(host) = self.open(document).await else { continue };
            for mission in missions {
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

fn name_of(scope: &Scope) -> Vec<String> {
    scope.headings().iter().map(ToString::to_string).collect()
}
