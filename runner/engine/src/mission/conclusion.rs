//! What is left of a mission once it has ended.

use docmuster_check::{Surroundings, Verification};
use docmuster_document::format::Document;

use super::{Mission, Terms, ending_of};
use crate::protocol::{Comment, Decision, Ending, PastStep, Reason, Step, StepResult};

/// How a mission went.
#[derive(Debug)]
pub struct Conclusion {
    pub ending: Ending,
    pub steps: Vec<Step>,
    pub message: Option<String>,
    pub comments: Vec<Comment>,
    pub verification: Option<Verification>,
}

impl Conclusion {
    /// Of a mission that ended before its first step.
    pub fn without_steps(ending: Ending, message: String) -> Self {
        Self {
            ending,
            steps: Vec::new(),
            message: Some(message),
            comments: Vec::new(),
            verification: None,
        }
    }

    /// Of a mission that has no bot, and only verifies.
    pub fn of_verifying(
        terms: &Terms,
        document: &Document,
        surroundings: Surroundings<'_>,
    ) -> Self {
        Self::of_verification(
            terms.brief.as_ref().map(|brief| brief.verify(document, surroundings)),
        )
    }

    /// The same, once the brief has been verified.
    pub fn of_verification(verification: Option<Verification>) -> Self {
        let ending = verification.as_ref().map_or(Ending::Broken, ending_of);
        Self { ending, steps: Vec::new(), message: None, comments: Vec::new(), verification }
    }
}

impl Mission<'_> {
    /// Ends the mission as [`Next::End`](super::Next::End) said.
    pub fn conclude(self, ending: Ending) -> Conclusion {
        let step = |turn: PastStep| Step {
            action: Some(turn.decision.action()),
            result: turn.result,
            message: turn.problem,
            selection: turn.selection,
        };
        let comments = self.history.iter().filter_map(comment_of).collect();
        let steps = self.history.into_iter().map(step).collect();
        Conclusion {
            ending,
            steps,
            message: self.message,
            comments,
            verification: self.verification,
        }
    }

    /// Ends the mission for a cause outside it.
    pub fn abort(mut self, ending: Ending, message: String) -> Conclusion {
        if ending == Ending::Stopped(Reason::UnknownReceipt) {
            self.settle(StepResult::Unanswered, None);
        }
        let mut conclusion = self.conclude(ending);
        if ending == Ending::Stopped(Reason::PlannerFailed) {
            conclusion.steps.push(Step {
                action: None,
                result: StepResult::Failed,
                message: None,
                selection: None,
            });
        }
        Conclusion { message: Some(message), ..conclusion }
    }
}

fn comment_of(turn: &PastStep) -> Option<Comment> {
    let (Decision::Comment { message, .. }, Some(place)) = (&turn.decision, &turn.selection) else {
        return None;
    };
    Some(Comment { path: place.path.clone(), quote: place.text.clone(), message: message.clone() })
}
