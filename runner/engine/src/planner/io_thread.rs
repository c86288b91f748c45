//! The thread on which planners' pipes and sockets are served.

use std::io;
use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinSet;

/// Runs on a thread that does nothing else, so that busy missions cannot starve a planner of its
/// input and make it time out.
pub(super) async fn run<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> io::Result<T> {
    static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
        Builder::new_multi_thread().worker_threads(1).thread_name("planners").enable_all().build()
    });
    let runtime = RUNTIME.as_ref().map_err(|error| io::Error::other(error.to_string()))?;
    // A set ends its tasks when it is dropped.
    let mut task = JoinSet::new();
    task.spawn_on(work, runtime.handle());
    Ok(task.join_next().await.ok_or_else(|| io::Error::other("no task"))??)
}
