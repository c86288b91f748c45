//! Tries a request again while its trouble may pass.

use std::time::Duration;

use tokio::time::{Instant, sleep};

/// How often, and for how long, a request is tried again.
pub(crate) struct Retries {
    /// Not counting the first attempt.
    pub most: u32,
    /// Each later pause is twice the one before.
    pub first_pause: Duration,
    /// No attempt starts later than this after the first.
    pub patience: Duration,
}

/// An attempt that failed. A plain error converts to one that is not retried.
pub(crate) struct Failure<E> {
    pub error: E,
    /// Whether trying again may help.
    pub may_pass: bool,
    /// How long the server asked us to wait.
    pub asked_pause: Option<Duration>,
}

impl<E> From<E> for Failure<E> {
    fn from(error: E) -> Self {
        Self { error, may_pass: false, asked_pause: None }
    }
}

impl Retries {
    /// Gives the first success or the last error. Only for requests that may arrive twice.
    pub(crate) async fn run<T, E, F>(&self, mut attempt: impl FnMut() -> F) -> Result<T, E>
    where
        F: Future<Output = Result<T, Failure<E>>>,
    {
        let began = Instant::now();
        let mut retries = 0;
        loop {
            let failure = match attempt().await {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            let time_left = self.patience.saturating_sub(began.elapsed());
            match self.pause(&failure, retries).filter(|&pause| pause < time_left) {
                Some(pause) => sleep(pause).await,
                None => return Err(failure.error),
            }
            retries += 1;
        }
    }

    /// How long to wait after a failure, or None to give up.
    pub(super) fn pause<E>(&self, failure: &Failure<E>, retries: u32) -> Option<Duration> {
        // The jitter keeps missions that failed together from coming back together.
        let backed_off =
            || (self.first_pause * (1 << retries)).mul_f64(1.0 - fastrand::f64() / 4.0);
        let goes_on = failure.may_pass && retries < self.most;
        goes_on.then(|| failure.asked_pause.unwrap_or_else(backed_off))
    }
}
