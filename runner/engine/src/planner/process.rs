//! Runs a program that may misbehave in any way, and leaves none of its processes behind.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::time::{sleep, timeout};

use super::{Cause, io_thread, keeper};
use crate::cancel::Cancel;
use crate::secrets::TAIL;

pub(super) const MOST_OUTPUT: usize = 32 << 20;
/// More than is shown, so that a key across the start of what is shown can be recognised.
const KEPT_ERRORS: usize = 4 * TAIL;
/// How long a program has between SIGTERM and SIGKILL, and its pipes have to close after its end.
pub const GRACE: Duration = Duration::from_secs(1);

pub(super) struct Output {
    pub stdout: Vec<u8>,
    /// Its end only.
    pub stderr: Vec<u8>,
    /// None if it exited with 0.
    pub failure: Option<Cause>,
}

/// Killed when it is dropped, so that not even a panic leaves a process running, and by the
/// [`keeper`] if this process dies first.
struct Group(Option<Pid>);

impl Group {
    fn led_by(child: &Child) -> Self {
        Self(child.id().and_then(|id| Pid::from_raw(id as i32)).inspect(|&it| keeper::watch(it)))
    }

    fn signal(&self, signal: Signal) {
        // It fails only if the group is gone already.
        let _ = self.0.map(|leader| kill_process_group(leader, signal));
    }

    fn kill(&mut self) {
        self.signal(Signal::KILL);
        if let Some(leader) = self.0.take() {
            keeper::forget(leader);
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}

/// An error means that the program did not start.
pub(super) async fn run(
    command: Command,
    input: Vec<u8>,
    limit: Duration,
    cancel: Cancel,
) -> io::Result<Output> {
    io_thread::run(async move { supervise(command, &input, limit, &cancel).await }).await?
}

async fn supervise(
    mut command: Command,
    input: &[u8],
    limit: Duration,
    cancel: &Cancel,
) -> io::Result<Output> {
    command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    keeper::prepare();
    let mut child = command.spawn()?;
    let mut group = Group::led_by(&child);
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let ended = tokio::select! {
        biased;
        status = converse(&mut child, &mut group, input, &mut stdout, &mut stderr) => status,
        () = sleep(limit) => Err(Cause::TimedOut(limit)),
        () = cancel.cancelled() => Err(Cause::Cancelled),
    };
    if ended.is_err() {
        group.signal(Signal::TERM);
        let _ = timeout(GRACE, child.wait()).await;
        group.kill();
        let _ = child.kill().await;
    }
    let failure = match ended.map(|status| (status.code(), status.signal())) {
        Ok((Some(0), _)) => None,
        Ok((Some(code), _)) => Some(Cause::Exited(code)),
        Ok((None, signal)) => Some(Cause::Killed(signal.unwrap_or_default())),
        Err(cause) => Some(cause),
    };
    Ok(Output { stdout, stderr, failure })
}

/// Serves all three pipes at once, so that neither side can block the other.
async fn converse(
    child: &mut Child,
    group: &mut Group,
    input: &[u8],
    stdout: &mut Vec<u8>,
    stderr: &mut Vec<u8>,
) -> Result<ExitStatus, Cause> {
    let (Some(mut to_child), Some(out), Some(err)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(io::Error::from(io::ErrorKind::BrokenPipe).into());
    };
    let feed = async move {
        // A program is free not to read its input.
        let _ = to_child.write_all(input).await;
        drop(to_child);
        std::future::pending().await
    };
    let read = async { tokio::try_join!(read_bounded(out, stdout), read_tail(err, stderr)) };
    tokio::pin!(read);
    let mut has_read = false;
    let status = tokio::select! {
        status = child.wait() => status?,
        never = feed => never,
        error = async {
            match (&mut read).await {
                Err(error) => return error,
                Ok(_) => has_read = true,
            }
            std::future::pending().await
        } => return Err(error),
    };
    // What it left running would keep the pipes open. One that left the group still may.
    group.kill();
    if !has_read && let Ok(result) = timeout(GRACE, read).await {
        result?;
    }
    Ok(status)
}

async fn read_bounded(pipe: impl AsyncRead + Unpin, into: &mut Vec<u8>) -> Result<(), Cause> {
    pipe.take(MOST_OUTPUT as u64 + 1).read_to_end(into).await?;
    if into.len() > MOST_OUTPUT { Err(Cause::Flooded) } else { Ok(()) }
}

async fn read_tail(mut pipe: impl AsyncRead + Unpin, into: &mut Vec<u8>) -> Result<(), Cause> {
    into.reserve(2 * KEPT_ERRORS);
    while pipe.read_buf(into).await? > 0 {
        into.drain(..into.len().saturating_sub(KEPT_ERRORS));
    }
    Ok(())
}
