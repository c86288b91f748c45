//! Signs that a whole set of documents passed only because nothing was checked.

use std::collections::BTreeSet;

use docmuster_check::{Verification, VerificationStatus};
use docmuster_document::names;

use super::Report;
use crate::driver::by_brief;
use crate::manifest::{Plan, Selection};

impl Report {
    pub(super) fn verifications(&self) -> impl Iterator<Item = &Verification> {
        let raced = self.scenarios.iter().flat_map(|scenario| scenario.missions());
        self.entries().chain(raced).filter_map(|entry| entry.verification.as_ref())
    }

    /// The metadata keys that the briefs take on trust, and that no document here has.
    pub(super) fn unseen_keys(&self, plan: &Plan) -> BTreeSet<String> {
        let mut unseen: BTreeSet<&str> =
            by_brief(plan).flat_map(|(brief, _)| brief.undeclared_keys()).collect();
        for key in self.verifications().flat_map(|verification| &verification.optional_keys) {
            unseen.remove(&**key);
        }
        unseen.into_iter().map(str::to_owned).collect()
    }

    /// A part of a set proves nothing.
    pub fn note_empty_passes(&mut self, plan: &Plan, selection: &Selection) {
        if selection.is_whole && !plan.is_partial_set {
            self.failures = self.empty_passes(&self.unseen_keys(plan));
        }
    }

    pub(crate) fn empty_passes(&self, unseen: &BTreeSet<String>) -> Vec<String> {
        let mut failures = Vec::new();
        if self.verifications().next().is_none() {
            return failures;
        }
        if !unseen.is_empty() {
            failures.push(format!(
                "`when`, `unless` or `key` names {}, which no document's metadata has; if that is no slip, declare it in the brief's metadata schema",
                names::list(unseen),
            ));
        }
        if self
            .verifications()
            .all(|verification| verification.status == VerificationStatus::Skipped)
        {
            failures.push("every requirement was skipped, so nothing was checked; look at `when`, `unless` and `if_present`".to_owned());
        }
        failures
    }
}
