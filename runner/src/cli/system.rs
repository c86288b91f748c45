//! Signals and resource limits.

use std::io::{self, IsTerminal};

use docmuster_document::os;
use docmuster_engine::cancel::Cancel;
use docmuster_engine::planner::GRACE;
use tokio::signal::unix::{SignalKind, signal};

use super::exit::Exit;

/// Planners have process groups of their own, so the terminal's signals do not reach them. The
/// first signal cancels the run, and a second ends the process as soon as the planners are gone.
pub(super) fn cancel_on_signals(cancel: Cancel) -> io::Result<()> {
    // On a thread of its own, so that busy missions cannot keep a signal waiting.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (sender, mut received) = tokio::sync::mpsc::unbounded_channel();
    // Under `nohup` there is no terminal, and SIGHUP has to stay ignored.
    let hangup = io::stderr().is_terminal().then(SignalKind::hangup);
    for kind in [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hangup) {
        let _inside = runtime.enter();
        let (mut signals, sender) = (signal(kind)?, sender.clone());
        runtime.spawn(
            async move { while signals.recv().await.is_some() && sender.send(()).is_ok() {} },
        );
    }
    let listen = async move {
        received.recv().await;
        cancel.cancel();
        tokio::time::sleep(2 * GRACE).await;
        received.recv().await;
        std::process::exit(Exit::Interrupted as i32);
    };
    std::thread::Builder::new().spawn(move || runtime.block_on(listen)).map(drop)
}

/// As many missions as there are file descriptors for, once the limit on those has been raised.
pub(super) fn most_jobs() -> usize {
    const WANTED: u64 = 10_240;
    const PER_JOB: u64 = 5;
    const RESERVED: u64 = 48;
    os::raise_open_file_limit(WANTED)
        .map_or(usize::MAX, |files| (files.saturating_sub(RESERVED) / PER_JOB).max(1) as usize)
}
