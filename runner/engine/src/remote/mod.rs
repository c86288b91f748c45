//! Documents on a server: finding out what it offers, reading, and sending edits that may be sent
//! again. Nothing here touches the journal.

mod address;
mod error;
mod link;
mod presence;
mod propose;
mod served;
mod tools;
mod yjs;

use std::time::Duration;

pub use address::Address;
pub use error::RemoteError;
pub use link::{Fetched, Link, Prepared, Request, Work};
pub use presence::Presence;
pub use served::{Protocol, RemoteDocument, Served};

use crate::retry::{Failure, Retries};

/// Stands for docmuster's own schema, in a manifest and in the Hocuspocus extension.
pub const BUILT_IN_SCHEMA: &str = "builtin";
/// How often a request is made anew because someone typed in the moment before it arrived.
const MOST_RACES: usize = 20;
/// A server cannot make us hold more than this for one answer.
const MOST_ANSWER: usize = 256 << 20;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(20);
/// The pauses add up to about six seconds, which outlasts a server's restart.
const RETRIES: Retries =
    Retries { most: 6, first_pause: Duration::from_millis(100), patience: Duration::from_secs(30) };

/// Makes a request with retries, so it must do no harm when it arrives twice.
async fn persist<T, F>(mut attempt: impl FnMut() -> F) -> Result<T, RemoteError>
where
    F: Future<Output = Result<T, RemoteError>>,
{
    let failure = |error: RemoteError| {
        let asked_pause = if let RemoteError::Throttled(asked) = error { asked } else { None };
        Failure { may_pass: error.may_pass(), asked_pause, error }
    };
    let classified = || {
        let answer = attempt();
        async move { answer.await.map_err(failure) }
    };
    RETRIES.run(classified).await
}

/// For callers that cannot await, whether or not their thread belongs to a runtime.
fn wait_for<T: Send>(
    work: impl Future<Output = Result<T, RemoteError>> + Send,
) -> Result<T, RemoteError> {
    let run = || match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime.block_on(work),
        Err(error) => Err(RemoteError::Unreachable(error.kind().to_string())),
    };
    std::thread::scope(|scope| scope.spawn(run).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
