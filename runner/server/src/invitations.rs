//! The guests' tokens: whose each is, which documents it is for, and whether it still holds.
//!
//! A server admits an invitation only if all of its documents are ones that the invitation is for.
//! So no route has to hide one document from a guest who may see another.

use std::collections::BTreeMap;

use docmuster_engine::manifest::Plan;
use docmuster_engine::store::{Store, StoreError};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::access::{Caller, Denial, Rank};
use super::offer::{Offer, Reach, Source, reach};

/// Each is a setting of its own, so that servers that share a state directory keep each other's.
#[derive(Clone, Serialize, Deserialize)]
struct Invitation {
    #[serde(flatten)]
    guest: Caller,
    /// What was served when it was made, if that is known.
    sources: Option<Vec<Source>>,
    /// It is kept so that its holder can be told.
    is_withdrawn: bool,
}

/// An invitation as the owner sees it.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct Guest {
    pub(super) name: String,
    role: Rank,
    /// False if the server has documents that the invitation is not for.
    pub(super) admitted: bool,
}

pub(super) struct Invitations {
    store: Store,
    /// What the key of each one's setting begins with.
    prefix: String,
    served: Vec<Source>,
    /// By the digest of the token.
    all: BTreeMap<String, (Invitation, Reach)>,
}

impl Invitations {
    /// Comes before the server's run begins, which would blur what earlier servers had.
    pub(crate) fn load(
        store: &Store,
        key: &str,
        plan: &Plan,
        offer: &Offer,
    ) -> Result<Self, StoreError> {
        let mut loaded = Self {
            store: store.clone(),
            prefix: format!("invitation {key} "),
            served: offer.sources(store, plan)?,
            all: BTreeMap::new(),
        };
        loaded.adopt_unscoped(&format!("tokens {key}"), offer)?;
        for (digest, invitation) in store.settings_after::<Invitation>(&loaded.prefix)? {
            let reach = match &invitation.sources {
                _ if invitation.is_withdrawn => Reach::Nothing,
                Some(sources) => reach(sources, &loaded.served, store, plan)?,
                None => Reach::Part,
            };
            loaded.all.insert(digest, (invitation, reach));
        }
        Ok(loaded)
    }

    /// Earlier versions kept all tokens in one setting, without what they were for. That is known
    /// only from a manifest's name in the key, or if there has been just one run.
    fn adopt_unscoped(&self, key: &str, offer: &Offer) -> Result<(), StoreError> {
        let Some(stored) = self.store.setting(key)? else { return Ok(()) };
        let guests: BTreeMap<String, Caller> = serde_json::from_value(stored).unwrap_or_default();
        let sources = match offer {
            Offer::Manifest => Some(self.served.clone()),
            Offer::Paths(_) => {
                let paths = self.store.files_of_only_run()?;
                paths.map(|paths| paths.into_iter().map(Source::Path).collect())
            }
        };
        let mut changes = vec![(key.to_owned(), None)];
        for (digest, guest) in guests {
            let invitation = Invitation { guest, sources: sources.clone(), is_withdrawn: false };
            changes.push((format!("{}{digest}", self.prefix), Some(json!(invitation))));
        }
        self.store.change_settings(&changes)
    }

    pub(crate) fn admit(&self, digest: &str) -> Result<Caller, Denial> {
        match self.all.get(digest) {
            None => Err(Denial::Unknown),
            Some((invitation, _)) if invitation.is_withdrawn => Err(Denial::Withdrawn),
            Some((invitation, Reach::All)) => Ok(invitation.guest.clone()),
            Some(_) => Err(Denial::OtherDocuments),
        }
    }

    /// Those who were invited to any of this server's documents, by name.
    pub(crate) fn guests(&self) -> Vec<Guest> {
        let mut guests = Vec::new();
        for (Invitation { guest, .. }, reach) in self.all.values() {
            if *reach != Reach::Nothing {
                let admitted = *reach == Reach::All;
                guests.push(Guest { name: guest.name.clone(), role: guest.rank, admitted });
            }
        }
        guests.sort_by(|a, b| a.name.cmp(&b.name));
        guests
    }

    /// Withdraws a name's invitations to any of this server's documents, and ends their connections.
    /// `new` is the digest and the rank of a token that takes their place.
    pub(crate) fn replace(
        &mut self,
        name: &str,
        new: Option<(String, Rank)>,
    ) -> Result<(), StoreError> {
        let mut changed = Vec::new();
        for (digest, (old, reach)) in &self.all {
            if old.guest.name == name && *reach != Reach::Nothing {
                let guest = old.guest.clone();
                let withdrawn = Invitation { guest, sources: None, is_withdrawn: true };
                changed.push((digest.clone(), (withdrawn, Reach::Nothing)));
            }
        }
        if let Some((digest, rank)) = new {
            let invitation = Invitation {
                guest: Caller::new(name, rank),
                sources: Some(self.served.clone()),
                is_withdrawn: false,
            };
            changed.push((digest, (invitation, Reach::All)));
        }
        let settings: Vec<_> = changed
            .iter()
            .map(|(digest, (it, _))| (format!("{}{digest}", self.prefix), Some(json!(it))))
            .collect();
        self.store.change_settings(&settings)?;
        for (digest, (invitation, reach)) in changed {
            if invitation.is_withdrawn {
                invitation.guest.withdrawn.cancel();
            }
            self.all.insert(digest, (invitation, reach));
        }
        Ok(())
    }
}
