use std::error::Error;
use std::pin::Pin;

use crate::protocol::{Decision, Request};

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
