//! One served document, and those who are in it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard};

use bytes::Bytes;
use docmuster_check::StandIn;
use docmuster_engine::host::{Host, HostError};
use docmuster_engine::store::TaskId;
use docmuster_engine::wire::Message;

use super::awareness::Roster;
use super::locked;
use super::outbox::Outbox;
use super::presence::Bots;

pub(crate) struct Room {
    pub name: String,
    pub number: usize,
    pub host: Arc<Host>,
    pub identity: String,
    /// The real path of its file. A copy has none, and is read-only.
    pub path: Option<PathBuf>,
    /// Held by a tool that writes, until its work is durable, so that a receipt is never missed.
    pub turn: tokio::sync::Mutex<()>,
    /// What has been said to be wrong with its file, so as not to say it at every look. Held while
    /// the two are brought in step.
    pub trouble: tokio::sync::Mutex<Option<String>>,
    /// The pump has been told of it.
    pub is_stirred: AtomicBool,
    company: Mutex<Company>,
    /// What briefs last saw of the document, with the revision that it is of.
    stand_in: Mutex<Option<(u64, Arc<StandIn>)>>,
}

#[derive(Default)]
pub(crate) struct Company {
    pub members: Vec<Member>,
    pub roster: Roster,
    pub bots: Bots,
    /// When the members were last sent what is new.
    pub told: Option<tokio::time::Instant>,
    /// The Markdown that each participant last read.
    pub seen: HashMap<String, String>,
}

/// One editor's session on the document.
pub(crate) struct Member {
    pub id: u64,
    pub outbox: Arc<Outbox>,
    /// What its frames begin with, if it speaks Hocuspocus.
    pub address: Option<Arc<str>>,
    /// It is sent others' updates, now that its history is known to be ours.
    pub is_synced: bool,
    /// For each of its updates that the pump has not taken, whether it was accepted.
    pub answers: Vec<bool>,
}

/// What Hocuspocus editors are told in stateless messages.
#[derive(serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum News<'a> {
    /// It has begun, taken a step or ended.
    Task { id: TaskId },
    /// Why the file is behind the document, or none once it no longer is.
    File { trouble: Option<&'a str> },
    /// Another program's change to the file has displaced some typing.
    Conflict { message: &'a str },
}

impl News<'_> {
    pub(crate) fn to_json(&self) -> String {
        serde_json::json!(self).to_string()
    }
}

impl Room {
    pub(crate) fn new(
        name: &str,
        number: usize,
        host: Host,
        identity: String,
        path: Option<PathBuf>,
    ) -> Self {
        let (name, host) = (name.to_owned(), host.into());
        Self {
            name,
            number,
            host,
            identity,
            path,
            turn: Default::default(),
            trouble: Default::default(),
            is_stirred: false.into(),
            company: Mutex::default(),
            stand_in: Mutex::default(),
        }
    }

    pub(crate) fn company(&self) -> MutexGuard<'_, Company> {
        locked(&self.company)
    }

    /// The document as briefs see it in place of its file. It is the same one while the revision
    /// stands, so its anchors and metadata are worked out once.
    pub(crate) fn stand_in(&self) -> Result<Arc<StandIn>, HostError> {
        let now = self.host.read(None)?;
        let mut cached = locked(&self.stand_in);
        cached.take_if(|(revision, _)| *revision != now.revision);
        let new = || (now.revision, StandIn::new(now.document.tree().clone()));
        Ok(cached.get_or_insert_with(new).1.clone())
    }
}

impl Company {
    pub(crate) fn member(&mut self, id: u64) -> Option<&mut Member> {
        self.members.iter_mut().find(|member| member.id == id)
    }

    pub(crate) fn announce(&self, news: &News<'_>) {
        let news = news.to_json();
        for member in self.members.iter().filter(|it| it.is_synced && it.address.is_some()) {
            member.outbox.send(Message::Stateless(&news).frame(member.address.as_deref()));
        }
    }

    /// Members with one address share one frame.
    pub(crate) fn broadcast(&self, message: Message<'_>) {
        let mut last: Option<(&Option<Arc<str>>, Bytes)> = None;
        for member in self.members.iter().filter(|member| member.is_synced) {
            last.take_if(|(address, _)| **address != member.address);
            let (_, frame) = last.get_or_insert_with(|| {
                (&member.address, message.frame(member.address.as_deref()).into())
            });
            member.outbox.send(frame.clone());
        }
    }
}
