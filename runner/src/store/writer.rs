//! The queue of records, and the thread that commits them.

use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::watch;

use super::database::Database;
use super::{Cause, Record, StoreError};

/// How long a record may wait for company when nobody waits for it.
const LINGER: Duration = Duration::from_millis(20);
/// With this many bytes queued, the writer starts at once and new missions wait for it.
const MOST_QUEUED: usize = 4 << 20;

/// One run's handle on the journal.
pub struct Journal {
    shared: Arc<Shared>,
    progress: watch::Receiver<Progress>,
}

/// How many records are on disk, or why no more will be.
type Progress = Result<u64, StoreError>;

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    wake: Condvar,
}

#[derive(Default)]
struct Queue {
    records: Vec<Record>,
    weight: usize,
    /// How many records there have been in all.
    count: u64,
    urgent: bool,
    closed: bool,
}

impl Shared {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Journal {
    /// Opens the journal in `folder`, which is made if need be, and records the start of a run.
    pub fn open(folder: &Path, manifest: &str) -> Result<Self, StoreError> {
        let owned = folder.to_owned();
        let fail = move |cause: Cause| StoreError { folder: owned.clone(), cause };
        let database = Database::open(folder, manifest).map_err(&fail)?;
        let (shared, (sender, progress)) = (Arc::new(Shared::default()), watch::channel(Ok(0)));
        let (writer_shared, writer_fail) = (shared.clone(), fail.clone());
        let write = move || {
            if let Err(cause) = write(database, &writer_shared, &sender) {
                sender.send_modify(|progress| *progress = Err(writer_fail(cause)));
            }
        };
        std::thread::Builder::new()
            .name("journal".into())
            .spawn(write)
            .map_err(|error| fail(error.into()))?;
        Ok(Self { shared, progress })
    }

    /// A journal that keeps nothing.
    pub fn none() -> Self {
        let shared = Shared::default();
        shared.queue().closed = true;
        Self { shared: shared.into(), progress: watch::channel(Ok(0)).1 }
    }

    pub fn add(&self, record: Record) {
        let mut queue = self.shared.queue();
        if queue.closed {
            return;
        }
        queue.weight += record.weight();
        queue.count += 1;
        queue.records.push(record);
        if queue.records.len() == 1 {
            self.shared.wake.notify_one();
        }
    }

    /// Waits until every record added so far is on disk.
    pub async fn durable(&self) -> Result<(), StoreError> {
        let count = {
            let mut queue = self.shared.queue();
            queue.urgent = !queue.records.is_empty();
            queue.count
        };
        self.shared.wake.notify_one();
        let mut progress = self.progress.clone();
        let _ = progress.wait_for(|progress| !matches!(progress, Ok(done) if *done < count)).await;
        self.health()
    }

    /// Waits while the disk is so far behind that the queue would eat memory.
    pub async fn room(&self) -> Result<(), StoreError> {
        let is_full = self.shared.queue().weight > MOST_QUEUED;
        if is_full { self.durable().await } else { self.health() }
    }

    /// The failure that stopped the writer, if one has.
    pub fn health(&self) -> Result<(), StoreError> {
        self.progress.borrow().as_ref().map(drop).map_err(Clone::clone)
    }

    /// Commits what is queued and closes the file.
    pub async fn close(&self) -> Result<(), StoreError> {
        self.stop();
        let mut progress = self.progress.clone();
        while progress.changed().await.is_ok() {}
        self.health()
    }

    fn stop(&self) {
        self.shared.queue().closed = true;
        self.shared.wake.notify_one();
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.stop();
    }
}

fn write(
    mut database: Database,
    shared: &Shared,
    progress: &watch::Sender<Progress>,
) -> Result<(), Cause> {
    loop {
        let idle = |queue: &mut Queue| queue.records.is_empty() && !queue.closed;
        let queue =
            shared.wake.wait_while(shared.queue(), idle).unwrap_or_else(PoisonError::into_inner);
        let unhurried = |queue: &mut Queue| !queue.urgent && !queue.closed;
        let waited = shared.wake.wait_timeout_while(queue, LINGER, unhurried);
        let (mut queue, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let (records, count) = (std::mem::take(&mut queue.records), queue.count);
        (queue.weight, queue.urgent) = (0, false);
        drop(queue);
        if records.is_empty() {
            return Ok(());
        }
        database.commit(&records)?;
        progress.send_modify(|progress| *progress = Ok(count));
    }
}
