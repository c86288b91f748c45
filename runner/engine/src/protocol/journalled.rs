//! What the journal keeps of a mission, which is more than a report shows.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use docmuster_check::{Unreported, Verification};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Entry, PastStep, Usage};

/// Something that a mission did, and must not do again when it is resumed.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    Step {
        turn: PastStep,
        planned_on: u64,
        /// The revision that a confirmed edit made. This is its receipt.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        made: Option<u64>,
    },
    /// The mission went on after this verification.
    Verified(Journalled<Verification>),
}

/// Is stored with the fields that the JSON report leaves out.
#[derive(Clone, Debug)]
pub struct Journalled<T>(pub T);

#[derive(Serialize, Deserialize)]
struct Stored<T, R> {
    reported: T,
    rest: R,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct EntryRest {
    planner_output: Option<String>,
    is_file: bool,
    started: Option<SystemTime>,
    elapsed: Duration,
    usage: Usage,
    verification: Unreported,
}

impl Serialize for Journalled<Verification> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored { reported: &self.0, rest: Unreported::of(&self.0) }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Journalled<Verification> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { reported, rest } =
            Stored::<Verification, Unreported>::deserialize(deserializer)?;
        Ok(Self(rest.added_to(reported)))
    }
}

impl Serialize for Journalled<Arc<Entry>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(entry) = self;
        let rest = EntryRest {
            planner_output: entry.planner_output.clone(),
            is_file: entry.is_file,
            started: entry.started,
            elapsed: entry.elapsed,
            usage: entry.usage,
            verification: entry.verification.as_ref().map(Unreported::of).unwrap_or_default(),
        };
        Stored { reported: entry, rest }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Journalled<Arc<Entry>> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { reported, rest } = Stored::<Entry, EntryRest>::deserialize(deserializer)?;
        let EntryRest { planner_output, is_file, started, elapsed, usage, verification } = rest;
        let verification = reported.verification.map(|it| verification.added_to(it));
        Ok(Self(
            Entry { planner_output, is_file, started, elapsed, usage, verification, ..reported }
                .into(),
        ))
    }
}
