//! The queue of writes, and the thread that commits them.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use docmuster_document::fail_point::FailPoint;
use tokio::sync::watch;

use super::{Cause, Write};

/// How long a write may wait for company when nobody waits for it. It is longer than a server's round.
const LINGER: Duration = Duration::from_millis(60);
/// With this many bytes queued, the writer starts at once and new missions wait for it.
const MOST_QUEUED: usize = 4 << 20;

pub(super) struct Writer {
    shared: Arc<Shared>,
    progress: watch::Receiver<Progress>,
}

/// How many writes are on disk, or why no more will be.
type Progress = Result<u64, Cause>;

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    wake: Condvar,
}

#[derive(Default)]
struct Queue {
    /// Each with its document.
    writes: Vec<(usize, Write)>,
    /// Where each group of writes that belong together ends.
    ends: Vec<usize>,
    weight: usize,
    /// How many writes there have been in all.
    count: u64,
    urgent: bool,
    closed: bool,
}

impl Shared {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Writer {
    pub(super) fn start(
        commit: impl FnMut(&[(usize, Write)]) -> Result<(), Cause> + Send + 'static,
    ) -> Result<Self, Cause> {
        let (shared, (sender, progress)) = (Arc::new(Shared::default()), watch::channel(Ok(0)));
        let theirs = shared.clone();
        std::thread::Builder::new().name("journal".into()).spawn(move || {
            if let Err(cause) = write(commit, &theirs, &sender) {
                sender.send_modify(|progress| *progress = Err(cause));
            }
        })?;
        Ok(Self { shared, progress })
    }

    /// They are committed together or not at all.
    pub(super) fn add(&self, document: usize, writes: impl IntoIterator<Item = Write>) {
        let queue = &mut *self.shared.queue();
        if queue.writes.is_empty() {
            self.shared.wake.notify_one();
        }
        for write in writes {
            queue.weight += write.weight();
            queue.count += 1;
            queue.writes.push((document, write));
        }
        queue.ends.push(queue.writes.len());
    }

    pub(super) async fn durable(&self) -> Result<(), Cause> {
        let (count, is_urgent) = {
            let mut queue = self.shared.queue();
            queue.urgent = !queue.writes.is_empty();
            (queue.count, queue.urgent)
        };
        if is_urgent {
            self.shared.wake.notify_one();
        }
        self.reached(count).await
    }

    /// The same, with the commit that is coming anyway.
    pub(super) async fn durable_soon(&self) -> Result<(), Cause> {
        let count = self.shared.queue().count;
        self.reached(count).await
    }

    async fn reached(&self, count: u64) -> Result<(), Cause> {
        let mut progress = self.progress.clone();
        let reached = progress.wait_for(|progress| !matches!(progress, Ok(done) if *done < count));
        reached.await.map_err(|_| Cause::Io("its writer has stopped".to_owned()))?.clone().map(drop)
    }

    pub(super) async fn room(&self) -> Result<(), Cause> {
        let is_full = self.shared.queue().weight > MOST_QUEUED;
        if is_full { self.durable().await } else { self.progress.borrow().clone().map(drop) }
    }

    /// Commits what is queued and ends the thread.
    pub(super) async fn close(&self) -> Result<(), Cause> {
        self.stop();
        let mut progress = self.progress.clone();
        while progress.changed().await.is_ok() {}
        self.durable().await
    }

    fn stop(&self) {
        self.shared.queue().closed = true;
        self.shared.wake.notify_one();
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.stop();
    }
}

fn write(
    mut commit: impl FnMut(&[(usize, Write)]) -> Result<(), Cause>,
    shared: &Shared,
    progress: &watch::Sender<Progress>,
) -> Result<(), Cause> {
    loop {
        let idle = |queue: &mut Queue| queue.writes.is_empty() && !queue.closed;
        let queue =
            shared.wake.wait_while(shared.queue(), idle).unwrap_or_else(PoisonError::into_inner);
        let unhurried = |queue: &mut Queue| !queue.urgent && !queue.closed;
        let waited = shared.wake.wait_timeout_while(queue, LINGER, unhurried);
        let (mut queue, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let (writes, ends) = (std::mem::take(&mut queue.writes), std::mem::take(&mut queue.ends));
        let count = queue.count;
        (queue.weight, queue.urgent) = (0, false);
        drop(queue);
        if writes.is_empty() {
            return Ok(());
        }
        // One group at a time gives the fail points every state that a kill can leave.
        let ends = if FailPoint::any_is_armed() { ends } else { vec![writes.len()] };
        ends.into_iter().try_fold(0, |start, end| commit(&writes[start..end]).map(|()| end))?;
        progress.send_modify(|progress| *progress = Ok(count));
    }
}
