//! Trying a request again, and what is known of it when that does not help.

use std::time::{Duration, Instant};

use super::RemoteError;

/// The pauses add up to about six seconds, which outlasts a server's restart.
const MOST_RETRIES: u32 = 6;
const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// No attempt starts later than this.
const PATIENCE: Duration = Duration::from_secs(30);

/// Only for requests that do no harm when they arrive twice.
pub(super) async fn persist<T, F>(mut attempt: impl FnMut() -> F) -> Result<T, RemoteError>
where
    F: Future<Output = Result<T, RemoteError>>,
{
    let (began, mut retries) = (Instant::now(), 0);
    loop {
        let error = match attempt().await {
            Err(error) if error.may_pass() && retries < MOST_RETRIES => error,
            settled => return settled,
        };
        let pause = match error {
            RemoteError::Throttled(Some(asked)) => asked,
            // The jitter keeps missions that failed together from coming back together.
            _ => (FIRST_PAUSE * (1 << retries)).mul_f64(1.0 - fastrand::f64() / 4.0),
        };
        if pause > PATIENCE.saturating_sub(began.elapsed()) {
            return Err(error);
        }
        tokio::time::sleep(pause).await;
        retries += 1;
    }
}
