//! What the actors of a race share: the host, and the updates that it has taken.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use docmuster_document::edit::Scope;
use docmuster_document::model::Digest;

use crate::host::{Host, HostError};

/// Stands for all that something has been through. Everything in a race is deterministic, so two
/// things with one past are in one state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Past(u128);

impl Past {
    pub(super) fn new(seed: usize) -> Self {
        Self(seed as u128)
    }

    #[must_use]
    pub(super) fn then(self, other: Self) -> Self {
        let digest = Digest::of_bytes([self.0, other.0].map(u128::to_le_bytes).as_flattened());
        Self(digest.half())
    }
}

impl Hash for Past {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0 as u64);
    }
}

/// The schedules that begin alike share it, so nothing in it may change. Reading the host would, the
/// first time for each scope, which is why a new world reads them all.
pub(super) struct World {
    pub host: Host,
    /// Each Yjs update in the host's order, with the actor who made it.
    pub updates: Vec<(usize, Arc<[u8]>)>,
    pub past: Past,
}

impl World {
    pub(super) fn new<'a>(host: Host, scopes: impl Iterator<Item = &'a Scope>) -> Self {
        scopes.for_each(|scope| drop(host.read(Some(scope))));
        Self { host, updates: Vec::new(), past: Past::new(usize::MAX) }
    }

    /// The world after an actor, whose own past is `cause`, has changed a fork of the host.
    pub(super) fn after<'a>(
        &self,
        (actor, cause): (usize, Past),
        host: Host,
        scopes: impl Iterator<Item = &'a Scope>,
    ) -> Result<Self, HostError> {
        let new = host.take_updates()?.into_iter().map(|update| (actor, update.into()));
        let updates = self.updates.iter().cloned().chain(new).collect();
        Ok(Self { updates, past: self.past.then(cause), ..Self::new(host, scopes) })
    }
}
