//! Missions that are started over HTTP, and run beside the people in a document.

mod job;
mod orders;
mod participant;
mod routes;
mod venue;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use docmuster_document::format::{Document, FileType};
use docmuster_engine::cancel::Cancel;
use docmuster_engine::host::HostError;
use docmuster_engine::manifest::MissionSpec;
use docmuster_engine::participant::ParticipantError;
use docmuster_engine::protocol::{Ending, TaskOrder, TaskResult};
use docmuster_engine::store::{Progress, StoredTask, TaskContents, TaskId};
use job::Job;
pub(super) use orders::resumable;
pub(crate) use routes::routes;
use tokio::sync::watch;
#[cfg(all(test, feature = "typescript"))]
pub(crate) use {orders::TaskRequest, routes::TaskView};

use super::room::{News, Room};
use super::{CallError, Server, locked};

/// Each with its document and its participant.
type Running = HashMap<TaskId, (usize, String, Cancel)>;

#[derive(Default)]
pub(crate) struct Tasks {
    running: Mutex<Running>,
    /// Moves whenever any task has a new event.
    news: watch::Sender<()>,
}

impl Tasks {
    /// Waits until it has ended, so that no restart goes on with it. False if it was not running.
    async fn cancel(&self, task: TaskId) -> bool {
        let was_running =
            locked(&self.running).get(&task).map(|(.., cancel)| cancel.cancel()).is_some();
        self.until(|running| !running.contains_key(&task)).await;
        was_running
    }

    async fn until(&self, holds: impl Fn(&Running) -> bool) {
        let mut news = self.news.subscribe();
        while !holds(&locked(&self.running)) && news.changed().await.is_ok() {}
    }

    /// For a server that is stopping. Waits until all have stored how far they came.
    pub(crate) async fn interrupt(&self) {
        locked(&self.running).values().for_each(|(.., cancel)| cancel.cancel());
        self.until(Running::is_empty).await;
    }
}

/// A Yjs file would lose nothing as JSON, and is easier to read back so.
fn stored_type(document: &Document) -> FileType {
    Some(document.file_type()).filter(|it| *it != FileType::Yjs).unwrap_or(FileType::Json)
}

fn content_of(document: &Document) -> Result<Vec<u8>, CallError> {
    let bytes = document.to_bytes(stored_type(document));
    Ok(bytes.map_err(|error| CallError::Failed(error.to_string()))?.into_owned())
}

impl Server {
    fn start_task(
        self: &Arc<Self>,
        order: TaskOrder,
        spec: Arc<MissionSpec>,
    ) -> Result<TaskId, CallError> {
        let room = self.room(&order.document)?;
        if room.path.is_none() {
            return Err(CallError::Forbidden(format!("`{}` is a read-only copy", room.name)));
        }
        let mut running = locked(&self.tasks.running);
        if self.stop.is_cancelled() {
            return Err(HostError::Sealed.into());
        }
        let profile = &order.profile;
        if running.values().any(|(number, id, _)| (*number, id) == (room.number, &profile.id)) {
            return Err(CallError::Busy(format!(
                "{} is at work on this document; wait for it, or cancel its task",
                profile.name
            )));
        }
        let (base, run) = (room.host.read(None)?.document, self.served.journal.run());
        let id = self.store.add_task(&self.key, run, &order, &content_of(&base)?)?;
        let (progress, draft) = (Progress::default(), order.review.then(|| base.clone()));
        self.launch(&mut running, Job { id, room, order, spec, progress, base, draft });
        Ok(id)
    }

    /// Goes on with a task that an earlier server left.
    pub(super) fn resume_task(self: &Arc<Self>, stored: StoredTask, spec: Arc<MissionSpec>) {
        let StoredTask { id, order, progress, .. } = stored;
        let job = || {
            let room = self.room(&order.document)?;
            let now = room.host.read(None)?.document;
            let read = |bytes| {
                let read = Document::from_bytes(bytes, stored_type(&now), now.reading());
                read.map(Arc::new).map_err(|_| HostError::DamagedHistory)
            };
            let TaskContents { base, draft } = self.store.task_contents(id)?;
            let (base, draft) = (read(base)?, draft.map(read).transpose()?);
            let draft = order.review.then(|| draft.unwrap_or_else(|| base.clone()));
            Ok::<_, CallError>(Job { id, room, order, spec, progress, base, draft })
        };
        match job() {
            Ok(job) => self.launch(&mut locked(&self.tasks.running), job),
            Err(error) => {
                self.end_task(id, &TaskResult::cut_short(Ending::Broken, error.to_string()))
            }
        }
    }

    fn launch(self: &Arc<Self>, running: &mut Running, job: Job) {
        let (id, room, cancel, server) =
            (job.id, job.room.clone(), Cancel::default(), self.clone());
        running.insert(id, (room.number, job.order.profile.id.clone(), cancel.clone()));
        self.announce_task(&room, id);
        let work = tokio::spawn(job.run(self.clone(), cancel));
        tokio::spawn(async move {
            let ended =
                work.await.unwrap_or_else(|panic| Err(ParticipantError::Server(panic.to_string())));
            let broken = |error: ParticipantError| {
                Some(TaskResult::cut_short(Ending::Broken, error.to_string()))
            };
            // Under one lock, so that whoever sees the result finds the profile free.
            let mut running = locked(&server.tasks.running);
            if let Some(result) = ended.unwrap_or_else(broken) {
                server.end_task(id, &result);
            }
            running.remove(&id);
            drop(running);
            server.announce_task(&room, id);
        });
    }

    fn end_task(&self, id: TaskId, result: &TaskResult) {
        if let Err(error) = self.store.end_task(id, result) {
            (self.notice)(&error.to_string());
        }
    }

    fn announce_task(&self, room: &Room, id: TaskId) {
        room.company().announce(&News::Task { id });
        self.tasks.news.send_replace(());
    }
}
