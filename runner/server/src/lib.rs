//! Keeps documents open for editors, agents and bots: the same host and store as in a batch, with
//! sockets in front.
//!
//! This is a part of `docmuster`, which has the supported interface.

#![cfg_attr(not(test), deny(clippy::print_stdout, clippy::print_stderr, clippy::exit))]

mod access;
mod arguments;
mod awareness;
mod catalog;
mod connection;
mod editing;
mod error;
mod files;
mod http;
mod invitations;
mod mcp;
mod offer;
mod outbox;
mod page;
mod paths;
mod pointing;
mod presence;
mod pump;
mod reading;
mod review;
mod room;
mod socket;
mod surroundings;
mod sync;
mod tasks;
mod tools;
#[cfg(all(test, feature = "typescript"))]
mod typescript;
mod workspace;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

pub use access::{Caller, Gate, Rank};
use docmuster_document::sync::locked;
use docmuster_engine::batch::{RunError, Served, finish_serving};
use docmuster_engine::cancel::Cancel;
use docmuster_engine::driver::Places;
use docmuster_engine::host::{CopyKind, Host, HostError, OpenError, Opening};
use docmuster_engine::manifest::Plan;
use docmuster_engine::store::Store;
pub use error::CallError;
use invitations::Invitations;
pub use mcp::{Tools, serve_stdio};
pub use offer::Offer;
pub use page::PageFile;
pub use paths::{files_at, without_aliases};
use room::Room;

/// Hears of what goes wrong with nobody waiting for an answer, such as a file that cannot be saved.
pub type Notice = Box<dyn Fn(&str) + Send + Sync>;

pub struct Server {
    plan: Plan,
    store: Store,
    /// What its tasks and settings are stored under.
    key: String,
    served: Served,
    invitations: Mutex<Invitations>,
    /// By name: the document's number, and its room once anyone has asked for it.
    rooms: BTreeMap<String, (usize, OnceLock<Arc<Room>>)>,
    /// Found when a brief first reads other files.
    places: OnceLock<Arc<Places>>,
    /// Held while a room is opened.
    opening: Mutex<()>,
    pump: pump::Pump,
    tasks: tasks::Tasks,
    changing_workspace: Mutex<()>,
    notice: Notice,
    /// Ends connections, tasks and the work in the background.
    stop: Cancel,
}

impl Server {
    /// Takes the plan's files, once all that a killed server had confirmed is saved in them.
    /// `holder` is what a run that wants one of them is told.
    pub async fn open(
        plan: Plan,
        offer: &Offer,
        state_dir: &Path,
        holder: &str,
        notice: Notice,
        stop: Cancel,
    ) -> Result<Arc<Self>, RunError> {
        let store = Store::open(state_dir)?;
        let key = store.stored_path(&plan.origin)?;
        let invitations = Invitations::load(&store, &key, &plan, offer)?.into();
        let left = tasks::resumable(&store, &key, &plan)?;
        let resumed: Vec<_> = left.iter().map(|(stored, _)| stored.id).collect();
        let (served, problems) = Served::take(&store, &plan, holder, &resumed).await?;
        problems.iter().for_each(|problem| notice(problem));
        let own = plan
            .documents
            .iter()
            .enumerate()
            .filter(|(_, document)| document.fork_of.is_none() && document.remote().is_none());
        let rooms = own
            .map(|(number, document)| (document.id.clone(), (number, OnceLock::new())))
            .collect();
        let server = Arc::new(Self {
            plan,
            store,
            key,
            served,
            invitations,
            rooms,
            places: OnceLock::new(),
            opening: Mutex::default(),
            pump: Default::default(),
            tasks: Default::default(),
            changing_workspace: Mutex::default(),
            notice,
            stop,
        });
        left.into_iter().for_each(|(stored, task)| server.resume_task(stored, task));
        tokio::spawn(server.clone().pump());
        Ok(server)
    }

    /// Keeps the files in step until the server is stopped, then saves them and lets go of them.
    /// Gives what could not be saved.
    pub async fn run(self: &Arc<Self>) -> Result<Vec<String>, RunError> {
        self.follow_files().await;
        self.tasks.interrupt().await;
        let left = self.served.journal.run().map(|run| self.store.unfinished_tasks_of(run));
        let left = left.transpose()?.unwrap_or_default().len();
        if left > 0 {
            (self.notice)(&format!(
                "{} had not ended. Serve again to go on, or take the edits back with `docmuster cancel`",
                docmuster_document::names::counted(left, "task")
            ));
        }
        // Whoever is opening a room has done so after this, and nobody opens another.
        drop(locked(&self.opening));
        self.open_rooms().for_each(|room| room.host.seal());
        let paths: HashMap<usize, &Path> =
            self.served.files.iter().map(|(number, file)| (*number, &*file.path)).collect();
        let opened: Vec<_> = self
            .open_rooms()
            .filter_map(|room| Some((room.number, *paths.get(&room.number)?, room.host.clone())))
            .collect();
        let Served { journal, files, .. } = &self.served;
        Ok(finish_serving(journal, opened.into_iter(), files, left > 0).await?.problems)
    }

    fn open_rooms(&self) -> impl Iterator<Item = &Arc<Room>> {
        self.rooms.values().filter_map(|(_, room)| room.get())
    }

    /// A name is only ever looked up among those served, and never used as a path.
    fn room(&self, name: &str) -> Result<Arc<Room>, CallError> {
        let unknown = || {
            CallError::NotFound(format!(
                "there is no document `{name}`; {}",
                docmuster_document::names::suggest(name, self.rooms.keys().map(String::as_str))
            ))
        };
        let (number, room) = self.rooms.get(name).ok_or_else(unknown)?;
        if let Some(room) = room.get() {
            return Ok(room.clone());
        }
        let _only_one = locked(&self.opening);
        if self.stop.is_cancelled() {
            return Err(HostError::Sealed.into());
        }
        if room.get().is_none() {
            let opened = self
                .open_room(name, *number)
                .map_err(|error| CallError::Failed(format!("cannot open `{name}`: {error}")))?;
            let _ = room.set(opened.into());
        }
        room.get().cloned().ok_or_else(unknown)
    }

    fn open_room(&self, name: &str, number: usize) -> Result<Room, OpenError> {
        let read = || Ok(self.plan.read(number)?);
        let file = self
            .served
            .files
            .binary_search_by_key(&number, |(number, _)| *number)
            .ok()
            .map(|at| &self.served.files[at].1);
        let host = match file {
            None => Host::new(read()?),
            Some(file) => Opening {
                number,
                journal: &self.served.journal,
                in_place: Some(&file.path),
                copy: CopyKind::Plain,
                file_type: file.file_type,
                reading: &self.plan.documents[number].reading,
                mission: &|_| (None, true),
            }
            .open(read)?,
        };
        let identity = host.go_live(name)?;
        Ok(Room::new(name, number, host, identity, file.map(|file| file.path.clone())))
    }
}
