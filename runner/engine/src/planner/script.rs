use crate::protocol::{Decision, PastStep, StepResult};

/// Decisions that are written out in the manifest.
#[derive(Debug, Default)]
pub struct Script(pub Vec<Decision>);

impl Script {
    /// The steps in order, a stale one again, and then `finish`.
    pub fn decide(&self, history: &[PastStep]) -> Decision {
        let taken = history.iter().filter(|turn| turn.result != StepResult::Stale).count();
        self.0.get(taken).cloned().unwrap_or(Decision::Finish { verdict: None, message: None })
    }
}
