//! What the journal keeps of a mission, which is more than a report shows.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Entry, Excerpt, Finding, KnownFinding, Turn, Verification};

/// Something that a mission did, and must not do again when it is resumed.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    Step {
        turn: Turn,
        planned_on: u64,
        /// The revision that a confirmed edit made. This is its receipt.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        made: Option<u64>,
    },
    /// The mission went on after this verification.
    Verified(Whole<Verification>),
}

/// Is stored with the fields that the JSON report leaves out.
#[derive(Clone, Debug)]
pub struct Whole<T>(pub T);

type FindingRest = (Option<Excerpt>, String, usize);
type VerificationRest = (Vec<KnownFinding>, Vec<String>, Vec<FindingRest>);
type EntryRest = (Option<String>, bool, Duration, Option<VerificationRest>);

impl Verification {
    fn rest(&self) -> VerificationRest {
        let findings = self.requirements.iter().flat_map(|verdict| &verdict.findings);
        let rest = |it: &Finding| (it.excerpt.clone(), it.identity.clone(), it.weight);
        (self.known.clone(), self.optional_keys.clone(), findings.map(rest).collect())
    }

    fn with_rest(mut self, (known, optional_keys, rests): VerificationRest) -> Self {
        let findings = self.requirements.iter_mut().flat_map(|verdict| &mut verdict.findings);
        for (finding, rest) in findings.zip(rests) {
            (finding.excerpt, finding.identity, finding.weight) = rest;
        }
        Self { known, optional_keys, ..self }
    }
}

impl Serialize for Whole<Verification> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.0, self.0.rest()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Whole<Verification> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (verification, rest) = <(Verification, _)>::deserialize(deserializer)?;
        Ok(Self(verification.with_rest(rest)))
    }
}

impl Serialize for Whole<Arc<Entry>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Entry { planner_output, is_file, elapsed, verification, .. } = &*self.0;
        let rest =
            (planner_output, is_file, elapsed, verification.as_ref().map(Verification::rest));
        (&self.0, rest).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Whole<Arc<Entry>> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (entry, (planner_output, is_file, elapsed, rest)) =
            <(Entry, EntryRest)>::deserialize(deserializer)?;
        let verification = entry.verification.zip(rest).map(|(it, rest)| it.with_rest(rest));
        Ok(Self(Entry { planner_output, is_file, elapsed, verification, ..entry }.into()))
    }
}
