//! The step loop, as a state machine with no I/O. The driver does what each [`Next`] asks and
//! reports back.

mod conclusion;

use std::sync::Arc;

pub use conclusion::Conclusion;
use docmuster_check::{Brief, Verification, VerificationStatus};
use docmuster_document::edit;
use docmuster_document::edit::{Edit, Op, Selection};
use docmuster_document::format::Document;
use docmuster_document::model::Digest;
use docmuster_document::names::counted;

use crate::host::EditOutcome;
use crate::protocol::{
    Act, Completion, Decision, Ending, Entry, Feedback, Journalled, Judgement, PastStep, Reason,
    StepResult,
};

/// The rules that one mission runs under.
pub struct Terms {
    pub objective: String,
    pub brief: Option<Arc<Brief>>,
    /// Most planner calls.
    pub max_steps: usize,
    /// Finish as soon as the brief passes.
    pub until_verified: bool,
    pub allow_repeat: bool,
    pub keep_on_failure: bool,
    /// The planner is a script, which cannot learn from a refusal.
    pub scripted: bool,
    /// It runs in a scenario, where a script repeats any stale step.
    pub is_raced: bool,
}

/// What a mission wants its driver to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Next {
    /// Read the document, ask the planner, and call [`Mission::decided`].
    Plan,
    /// Send the edits of this decision, and call [`Mission::edited`].
    Edit(Decision),
    /// Read the document again, and call [`Mission::inspect`].
    Inspect,
    /// Verify the document, and call [`Mission::verified`] or [`Mission::finished_without_brief`].
    Verify,
    End(Ending),
}

/// The steps of one mission so far, and the rules that decide what comes next.
#[derive(Clone)]
pub struct Mission<'a> {
    terms: &'a Terms,
    history: Vec<PastStep>,
    /// The decision that is being carried out.
    pending: Option<Decision>,
    /// The planner has said that it is finished, so a failed verification counts against it.
    finishing: bool,
    feedback: Option<Feedback>,
    /// The last confirmed edits, and the revision that they made.
    confirmed: Option<(Arc<[Edit]>, u64)>,
    /// The content with which the planner last tried in vain to finish.
    refused_content: Option<Digest>,
    /// Of the document as this mission last left it.
    verification: Option<Verification>,
    message: Option<String>,
}

impl Default for Terms {
    fn default() -> Self {
        Self {
            objective: String::new(),
            brief: None,
            max_steps: 8,
            until_verified: false,
            allow_repeat: false,
            keep_on_failure: false,
            scripted: false,
            is_raced: false,
        }
    }
}

impl Terms {
    /// Whether the edits of a mission that ends like this stay in the document.
    pub fn keeps_edits(&self, ending: Ending) -> bool {
        self.keeps_edits_after(ending.completion(), ending.reason())
    }

    /// The same for a mission that has ended.
    pub fn kept_edits_of(&self, entry: &Entry) -> bool {
        self.keeps_edits_after(entry.completion, entry.reason)
    }

    fn keeps_edits_after(&self, completion: Option<Completion>, reason: Option<Reason>) -> bool {
        self.keep_on_failure
            || completion.is_some()
            || matches!(reason, Some(Reason::ManualReview | Reason::UnknownReceipt))
    }
}

fn ending_of(verification: &Verification) -> Ending {
    match verification.status {
        VerificationStatus::Passed | VerificationStatus::Skipped => {
            Ending::Completed(Completion::Verified)
        }
        VerificationStatus::NotChecked => Ending::Stopped(Reason::ManualReview),
        VerificationStatus::Failed => Ending::Stopped(Reason::VerificationFailed),
    }
}

impl<'a> Mission<'a> {
    /// A mission with no steps, and the first thing to do.
    pub fn start(terms: &'a Terms) -> (Self, Next) {
        let mission = Self {
            terms,
            history: Vec::new(),
            pending: None,
            finishing: false,
            feedback: None,
            confirmed: None,
            refused_content: None,
            verification: None,
            message: None,
        };
        (mission, if terms.until_verified { Next::Verify } else { Next::Plan })
    }

    /// The steps that have a result.
    pub fn history(&self) -> &[PastStep] {
        &self.history
    }

    /// The number of the step that is being planned or carried out, from 1.
    pub fn step(&self) -> usize {
        self.history.len() + 1
    }

    /// The decision that is being carried out, or else that of the last step.
    pub fn latest_decision(&self) -> Option<&Decision> {
        self.pending.as_ref().or(self.history.last().map(|turn| &turn.decision))
    }

    /// Whether the planner has said that it is done, so that a verification's findings go back to it.
    pub fn is_finishing(&self) -> bool {
        self.finishing
    }

    /// What the planner is to be told of its last step.
    pub fn feedback(&self) -> Option<&Feedback> {
        self.feedback.as_ref()
    }

    /// Of the document as the mission last left it, if that has been verified.
    pub fn verification(&self) -> Option<&Verification> {
        self.verification.as_ref()
    }

    /// Goes through something that it did before it was interrupted.
    pub fn recall(&mut self, act: Act) -> Next {
        let (PastStep { decision, result, problem, selection }, planned_on, made) = match act {
            Act::Verified(Journalled(verification)) => return self.verified(verification),
            Act::Step { turn, planned_on, made } => (turn, planned_on, made),
        };
        match (self.decided(decision, planned_on), result) {
            (Next::Edit(_) | Next::Inspect, StepResult::Invalid) => {
                self.invalid(problem.unwrap_or_default())
            }
            (Next::Inspect, _) => self.selected(selection),
            (Next::Edit(_), StepResult::Stale) => self.edited(EditOutcome::Stale),
            (Next::Edit(_), _) => {
                self.edited(made.map_or(EditOutcome::NotAllowed, |revision| {
                    EditOutcome::Confirmed { revision }
                }))
            }
            (next, _) => next,
        }
    }

    /// Takes the decision that the planner made on `revision`.
    pub fn decided(&mut self, decision: Decision, revision: u64) -> Next {
        (self.feedback, self.finishing) = (None, false);
        self.message = decision.message().map(str::to_owned).or(self.message.take());
        self.pending = Some(decision.clone());
        match &decision {
            Decision::Edit { edits, .. } if self.repeats(edits, revision) => {
                let problem = "this edit has just been made; if that is meant, set `allow_repeat`";
                self.settle(StepResult::Refused, Some(problem.to_owned()));
                self.stop(Reason::RepeatedEdit)
            }
            Decision::Edit { .. } => Next::Edit(decision),
            Decision::Inspect { .. } | Decision::Comment { .. } => Next::Inspect,
            Decision::Finish { .. } => {
                self.finishing = true;
                Next::Verify
            }
            Decision::NeedsAttention { .. } => {
                self.settle(StepResult::Reported, None);
                Next::End(Ending::Stopped(Reason::PlannerGaveUp))
            }
        }
    }

    fn repeats(&self, edits: &[Edit], revision: u64) -> bool {
        let same = |(last, made): &(Arc<[Edit]>, u64)| *made == revision && **last == *edits;
        !self.terms.allow_repeat && self.confirmed.as_ref().is_some_and(same)
    }

    /// Takes the outcome of the edit that [`Next::Edit`] asked for.
    pub fn edited(&mut self, outcome: EditOutcome) -> Next {
        let Some(Decision::Edit { edits, done, .. }) = self.pending.clone() else {
            return self.plan_or(Reason::StepLimit);
        };
        match outcome {
            EditOutcome::Confirmed { revision } => {
                self.settle(StepResult::Confirmed, None);
                (self.confirmed, self.verification, self.finishing) =
                    (Some((edits, revision)), None, done);
                if done || self.terms.until_verified {
                    Next::Verify
                } else {
                    self.plan_or(Reason::StepLimit)
                }
            }
            EditOutcome::Stale => {
                let message = "the document changed after it was read".to_owned();
                self.settle(StepResult::Stale, Some(message.clone()));
                self.feedback = Some(Feedback::StaleEdit { message });
                // A script would send the same paths again, which may now mean other blocks.
                let has_path = edits
                    .iter()
                    .any(|edit| !edit.target.path.is_empty() || matches!(edit.op, Op::Move { .. }));
                if self.terms.scripted && has_path && !self.terms.is_raced {
                    self.stop(Reason::InvalidEdit)
                } else {
                    self.plan_or(Reason::StepLimit)
                }
            }
            EditOutcome::Invalid(refusal) => self.invalid(refusal.to_string()),
            EditOutcome::NotAllowed => {
                self.settle(StepResult::Refused, Some("a reviewer cannot edit".to_owned()));
                self.stop(Reason::EditNotAllowed)
            }
        }
    }

    /// Finds the place of an `inspect` or a `comment`.
    pub fn inspect(&mut self, document: &Document) -> Next {
        let found = match &self.pending {
            Some(Decision::Inspect { target, find, .. }) => {
                edit::select(document, target, find.as_ref())
            }
            Some(Decision::Comment { target, find, .. }) => {
                edit::select_for_comment(document, target, find.as_ref())
            }
            _ => return self.plan_or(Reason::StepLimit),
        };
        match found {
            Ok(selection) => self.selected(Some(selection)),
            Err(cause) => self.invalid(cause.to_string()),
        }
    }

    fn selected(&mut self, selection: Option<Selection>) -> Next {
        if let Some(turn) = self.settle(StepResult::Reported, None) {
            turn.selection = selection;
        }
        self.plan_or(Reason::StepLimit)
    }

    fn invalid(&mut self, message: String) -> Next {
        self.settle(StepResult::Invalid, Some(message.clone()));
        self.feedback = Some(Feedback::InvalidEdit { message });
        if self.terms.scripted {
            self.stop(Reason::InvalidEdit)
        } else {
            self.plan_or(Reason::InvalidEdit)
        }
    }

    /// Answers [`Next::Verify`] for a mission that has no brief. `of_schema` is the document's
    /// verification against its own schema, if it may break that.
    pub fn finished_without_brief(&mut self, of_schema: Option<Verification>) -> Next {
        self.verification = of_schema.filter(|verification| !verification.requirements.is_empty());
        let ending = self.rejection().unwrap_or(Ending::Completed(Completion::ModelReported));
        self.settle(StepResult::Reported, None);
        Next::End(ending)
    }

    /// The ending that the pending decision asks for, whatever the brief says.
    fn rejection(&self) -> Option<Ending> {
        matches!(self.pending, Some(Decision::Finish { verdict: Some(Judgement::Reject), .. }))
            .then_some(Ending::Stopped(Reason::Rejected))
    }

    /// Takes the verification that [`Next::Verify`] asked for.
    pub fn verified(&mut self, verification: Verification) -> Next {
        let (ending, content) = (ending_of(&verification), verification.revision);
        let (passed, rejection) = (verification.status.passes(), self.rejection());
        self.settle(if passed { StepResult::Verified } else { StepResult::Unverified }, None);
        let verification = self.verification.insert(verification);
        if let Some(rejected) = rejection {
            return Next::End(rejected);
        }
        if !passed && !self.finishing {
            return self.plan_or(Reason::StepLimit);
        }
        if verification.status != VerificationStatus::Failed
            || self.refused_content.replace(content) == Some(content)
        {
            return Next::End(ending);
        }
        let failed = verification
            .requirements
            .iter()
            .filter(|verdict| verdict.weight() == VerificationStatus::Failed);
        let requirements: Vec<_> = failed.cloned().collect();
        let message = format!(
            "the document fails {} of the brief",
            counted(requirements.len(), "requirement")
        );
        self.feedback = Some(Feedback::VerificationFailed { message, requirements });
        self.plan_or(Reason::VerificationFailed)
    }

    /// Gives the pending decision, if there is one, its result.
    fn settle(&mut self, result: StepResult, problem: Option<String>) -> Option<&mut PastStep> {
        let decision = self.pending.take()?;
        Some(self.history.push_mut(PastStep { decision, result, problem, selection: None }))
    }

    fn plan_or(&mut self, reason: Reason) -> Next {
        if self.history.len() < self.terms.max_steps { Next::Plan } else { self.stop(reason) }
    }

    fn stop(&mut self, reason: Reason) -> Next {
        self.message = match reason {
            Reason::StepLimit => Some(format!(
                "the planner had not finished after {}; finishing is a step too, and `max_steps` sets the limit",
                counted(self.terms.max_steps, "step"),
            )),
            Reason::VerificationFailed => self.message.take(),
            _ => self.history.last().and_then(|turn| turn.problem.clone()),
        };
        Next::End(Ending::Stopped(reason))
    }
}
