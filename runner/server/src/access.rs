//! Who may come in, as whom, and how fast.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use docmuster_document::model::Digest;
use docmuster_document::names::named;
use docmuster_engine::protocol::{Profile, Role};
use docmuster_engine::store::Store;
use serde::{Deserialize, Serialize};

use super::invitations::Guest;
use super::{CallError, Server, locked};

const OWNER_TOKEN: &str = "owner token";
/// For each token over HTTP, and for each socket.
pub(crate) const MOST_PER_SECOND: u32 = 2000;

named! {
    /// What a token lets its holder do.
    pub enum Rank {
        /// Reads, comments and proposes.
        Reviewer = "reviewer",
        /// Also edits, and decides on proposals.
        Writer = "writer",
        /// Also starts tasks, changes settings and makes tokens.
        Owner = "owner",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Caller {
    pub name: String,
    #[serde(rename = "role")]
    pub rank: Rank,
    /// Turned when the token is withdrawn, which ends its connections.
    #[serde(skip)]
    pub(super) withdrawn: docmuster_engine::cancel::Cancel,
}

impl Caller {
    pub fn new(name: &str, rank: Rank) -> Self {
        Self { name: name.to_owned(), rank, withdrawn: Default::default() }
    }

    pub(super) fn needs(&self, rank: Rank) -> Result<(), CallError> {
        let holder = if rank == Rank::Owner { "the owner" } else { "a writer" };
        let refused = || {
            CallError::Forbidden(format!(
                "that takes the token of {holder}, and this is a {}'s",
                self.rank
            ))
        };
        if self.rank >= rank { Ok(()) } else { Err(refused()) }
    }

    /// The participant that it acts as. A profile that it claims gains no right by that, and only the
    /// owner's can have the id of anyone else's.
    pub(super) fn acting_as(&self, claimed: Option<Profile>) -> Profile {
        let mut profile = match claimed {
            None => Profile::new(&self.name),
            Some(claimed) if self.rank == Rank::Owner => claimed,
            Some(claimed) => Profile { id: format!("{}/{}", self.name, claimed.id), ..claimed },
        };
        if self.rank == Rank::Reviewer {
            profile.role = Role::Reviewer;
        }
        profile
    }
}

/// Why a token lets nobody in.
#[derive(Debug, thiserror::Error)]
pub(super) enum Denial {
    #[error("{}", CallError::NoToken)]
    Unknown,
    #[error("the invitation was withdrawn, or replaced by a newer one")]
    Withdrawn,
    #[error("the invitation is not for all that this server has; ask the owner for a new one")]
    OtherDocuments,
    #[error("{}", CallError::TooFast)]
    TooFast,
}

/// Whether there is room for one more of a token's participants among these, which a room remembers.
/// A guest's are named after it, and can crowd out neither the owner's nor another guest's.
pub(super) fn has_room_for<'a>(id: &str, known: impl Iterator<Item = &'a String>) -> bool {
    fn guest(id: &str) -> Option<&str> {
        id.split_once('/').map(|(guest, _)| guest)
    }
    known.filter(|other| *other != id && guest(other) == guest(id)).count()
        < if guest(id).is_some() { 16 } else { 256 }
}

/// Lets through so many a second.
pub(super) struct Pace {
    since: Instant,
    count: u32,
}

impl Default for Pace {
    fn default() -> Self {
        Self { since: Instant::now(), count: 0 }
    }
}

impl Pace {
    /// How long one more has to wait, if at all.
    pub(crate) fn wait(&mut self) -> Option<Duration> {
        let left = Duration::from_secs(1).checked_sub(self.since.elapsed());
        if left.is_none() {
            *self = Self::default();
        }
        self.count = self.count.saturating_add(1);
        left.filter(|_| self.count > MOST_PER_SECOND)
    }
}

/// The server's door.
pub struct Gate {
    pub(super) server: Arc<Server>,
    pub owner_token: String,
    /// Besides the loopback names.
    pub(super) hosts: Vec<String>,
    /// Besides the server's own.
    pub(super) origins: Vec<String>,
    owner_digest: String,
    paces: Mutex<HashMap<String, Pace>>,
}

/// Only this is stored of a guest's token. Comparing it takes the same time however much of a guess
/// is right.
fn digest(token: &str) -> String {
    Digest::of_bytes(token.as_bytes()).to_string()
}

fn new_token() -> Result<String, CallError> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|error| CallError::Failed(format!("cannot make a token: {error}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

fn kept_token(store: &Store) -> Result<String, CallError> {
    if let Some(serde_json::Value::String(kept)) = store.setting(OWNER_TOKEN)? {
        return Ok(kept);
    }
    let token = new_token()?;
    store.set(OWNER_TOKEN, &token.clone().into())?;
    Ok(token)
}

/// `host[:port]` without its port.
fn host_name(authority: &str) -> &str {
    authority
        .rsplit_once(':')
        .filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit()))
        .map_or(authority, |(name, _)| name)
}

impl Gate {
    /// Without `owner_token`, one is made and kept in the state directory.
    pub fn new(
        server: Arc<Server>,
        owner_token: Option<String>,
        hosts: Vec<String>,
        origins: Vec<String>,
    ) -> Result<Self, CallError> {
        let owner_token = owner_token.map_or_else(|| kept_token(&server.store), Ok)?;
        let owner_digest = digest(&owner_token);
        let gate =
            Self { server, owner_token, hosts, origins, owner_digest, paces: Mutex::default() };
        for Guest { name, .. } in gate.guests().into_iter().filter(|guest| !guest.admitted) {
            (gate.server.notice)(&format!(
                "`{name}` was not invited to all of these documents. To let them in, make a new invitation"
            ));
        }
        Ok(gate)
    }

    /// Keeps out web pages from elsewhere, and names that were made to point here.
    pub(super) fn check_source(
        &self,
        host: Option<&str>,
        origin: Option<&str>,
    ) -> Result<(), CallError> {
        let host = host.unwrap_or_default();
        let names = ["localhost", "127.0.0.1", "[::1]"]
            .into_iter()
            .chain(self.hosts.iter().map(String::as_str));
        if !names.into_iter().any(|name| name.eq_ignore_ascii_case(host_name(host))) {
            return Err(CallError::Forbidden(
                "the `Host` is not this server's; `--allow-host` adds a name".to_owned(),
            ));
        }
        let is_own = |origin: &str| {
            origin.split_once("://").is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(host))
        };
        match origin {
            Some(origin)
                if !is_own(origin)
                    && !self.origins.iter().any(|it| it.trim_end_matches('/') == origin) =>
            {
                Err(CallError::Forbidden(
                    "the `Origin` is not this server's; `--allow-origin` adds one".to_owned(),
                ))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn admit(&self, token: Option<&str>) -> Result<Caller, Denial> {
        let digest = digest(token.ok_or(Denial::Unknown)?);
        let caller = match digest == self.owner_digest {
            true => Caller::new("owner", Rank::Owner),
            false => locked(&self.server.invitations).admit(&digest)?,
        };
        match locked(&self.paces).entry(caller.name.clone()).or_default().wait() {
            Some(_) => Err(Denial::TooFast),
            None => Ok(caller),
        }
    }

    pub(super) fn guests(&self) -> Vec<Guest> {
        locked(&self.server.invitations).guests()
    }

    /// Gives a name a new token. Its old one stops working at once.
    pub(super) fn invite(&self, name: &str, rank: Rank) -> Result<String, CallError> {
        if rank == Rank::Owner || name == "owner" || name.contains('/') {
            return Err(CallError::BadRequest("a token is for a `writer` or a `reviewer`, whose name is not `owner` and has no slash".to_owned()));
        }
        let token = new_token()?;
        locked(&self.server.invitations).replace(name, Some((digest(&token), rank)))?;
        Ok(token)
    }

    pub(super) fn withdraw(&self, name: &str) -> Result<(), CallError> {
        let mut invitations = locked(&self.server.invitations);
        if !invitations.guests().iter().any(|guest| guest.name == name) {
            return Err(CallError::NotFound(format!("nobody called `{name}` has a token")));
        }
        Ok(invitations.replace(name, None)?)
    }
}
