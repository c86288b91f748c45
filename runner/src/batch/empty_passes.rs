//! The checks on a run as a whole.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::brief::Brief;
use crate::briefing::by_brief;
use crate::manifest::{Plan, Selection};
use crate::names;
use crate::protocol::VerificationStatus;
use crate::report::Report;

/// Signs that a whole set of documents passed only because nothing was checked.
pub fn empty_passes(plan: &Plan, selection: &Selection, report: &Report) -> Vec<String> {
    let raced = || report.scenarios.iter().flat_map(|scenario| scenario.missions());
    let verifications =
        || report.entries().chain(raced()).filter_map(|entry| entry.verification.as_ref());
    if !selection.is_whole || plan.is_partial_set || verifications().next().is_none() {
        return Vec::new();
    }
    let briefs: Vec<&Arc<Brief>> = by_brief(plan).map(|(brief, _)| brief).collect();
    let mut unseen: BTreeSet<&str> =
        briefs.iter().flat_map(|brief| brief.undeclared_keys()).collect();
    for key in verifications().flat_map(|verification| &verification.optional_keys) {
        unseen.remove(&**key);
    }
    let mut failures = Vec::new();
    if !unseen.is_empty() {
        failures.push(format!(
            "`when`, `unless` or `key` names {}, which no document's metadata has; if that is no slip, declare it in the brief's metadata schema",
            names::list(unseen),
        ));
    }
    if verifications().all(|verification| verification.status == VerificationStatus::Skipped) {
        failures.push("every requirement was skipped, so nothing was checked; look at `when`, `unless` and `if_present`".to_owned());
    }
    failures
}
