//! What a run's missions are called on servers, and taking one back after its run has ended.

use std::sync::Arc;

use docmuster_document::format::Reading;
use serde::{Deserialize, Serialize};

use super::RunError;
use crate::host::TakenBack;
use crate::manifest::Plan;
use crate::protocol::Profile;
use crate::remote::{Address, Link, RemoteDocument, RemoteError, Served, Work};
use crate::store::{Record, Refused, Store};

pub(super) fn new_run_key() -> String {
    let mut bytes = [0; 16];
    if getrandom::fill(&mut bytes).is_err() {
        fastrand::fill(&mut bytes);
    }
    format!("{:032x}", u128::from_le_bytes(bytes))
}

/// By number, since a mission's id may be of any length.
pub(super) fn mission_key(run_key: &str, mission: usize) -> String {
    format!("{run_key}/{mission}")
}

/// What a record keeps of a mission on a server.
#[derive(Serialize, Deserialize)]
pub(super) struct RemoteMission {
    address: Address,
    served: Served,
    profile: Option<Arc<Profile>>,
    key: String,
}

impl RemoteMission {
    pub(super) fn of(plan: &Plan, index: usize, run_key: &str) -> Option<Self> {
        let mission = &plan.missions[index];
        let remote = plan.documents[mission.document].remote();
        let remote = remote.filter(|_| !plan.is_updating_baseline())?;
        Some(Self {
            address: remote.address.clone(),
            // Undoing reads nothing, and the schema is by far the largest part.
            served: Served { schema: None, ..remote.served.clone() },
            profile: mission.spec.bot.as_ref().map(|bot| bot.profile.clone()),
            key: mission_key(run_key, index),
        })
    }

    pub(super) fn into_record(self) -> (String, serde_json::Value) {
        (self.address.key(), serde_json::json!(self))
    }

    /// It needs no run of its own, since the server makes it safe to repeat.
    pub(super) async fn undo(self, store: &Store, record: &Record) -> Result<TakenBack, RunError> {
        let (Self { address, served, profile, key }, name) = (self, record.document.clone());
        match record.ended {
            None if record.is_interrupted => return Err(Refused::InterruptedRemotely(name).into()),
            None => {
                let participant = record.participant.clone().unwrap_or_default();
                return Err(Refused::RunningRemotely { name, participant }.into());
            }
            Some(_) if profile.is_none() => return Ok(TakenBack::NothingLeft),
            Some(_) => {}
        }
        let failed = |error: RemoteError| RunError::UndoRemotely(name.clone(), error);
        let document = Arc::new(RemoteDocument { address, served, reading: Reading::default() });
        let link = Link::new(&document, profile).map_err(failed)?;
        let taken_back = link.undo(Work { key: &key, scope: None }, None).await.map_err(failed)?;
        if record.has_edits && taken_back != TakenBack::NothingLeft {
            store.note_undone(record)?;
        }
        // The server gives what the mission changed, and the caller shows what undoing it did.
        Ok(match taken_back {
            TakenBack::Now(diff) => TakenBack::Now(reversed(&diff)),
            other => other,
        })
    }
}

/// The unified diff that leads back.
fn reversed(diff: &str) -> String {
    let (mut back, mut restored) = (String::new(), String::new());
    for line in diff.split_inclusive('\n') {
        if let Some(text) = line.strip_prefix('-') {
            restored.extend(["+", text]);
        } else if let Some(text) = line.strip_prefix('+') {
            back.extend(["-", text]);
        } else {
            back.extend(restored.drain(..));
            let ranges = line.strip_prefix("@@ -").and_then(|it| it.split_once(" @@"));
            match ranges.and_then(|(ranges, rest)| Some((ranges.split_once(" +")?, rest))) {
                Some(((old, new), rest)) => back.extend(["@@ -", new, " +", old, " @@", rest]),
                None => back += line,
            }
        }
    }
    back + &restored
}
