use std::error::Error;
use std::pin::Pin;

use super::{Cause, answer};
use crate::protocol::{Decision, Request};
use crate::secrets::Secrets;

pub type Answer = Result<Decision, Box<dyn Error + Send + Sync>>;

/// A planner in the program that uses the library. Any plain function or closure is one; implement
/// the trait for a planner that has to wait for something.
pub trait Function: Send + Sync {
    fn decide<'a>(
        &'a self,
        request: &'a Request<'a>,
    ) -> Pin<Box<dyn Future<Output = Answer> + Send + 'a>>;
}

impl<F: Fn(&Request<'_>) -> Answer + Send + Sync> Function for F {
    fn decide<'a>(
        &'a self,
        request: &'a Request<'a>,
    ) -> Pin<Box<dyn Future<Output = Answer> + Send + 'a>> {
        Box::pin(std::future::ready(self(request)))
    }
}

/// What it says is stored like a command's words, so it is kept as free of secrets.
pub(super) async fn ask(
    function: &dyn Function,
    request: &Request<'_>,
    secrets: &Secrets,
) -> Result<Decision, Cause> {
    let decision = function.decide(request).await;
    let decision = decision.map_err(|error| Cause::Function(secrets.hide(&error.to_string())))?;
    answer::without_secrets(decision, request, secrets)
}
