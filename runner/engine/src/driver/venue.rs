//! What differs between a run, a scenario and a served task.

use docmuster_check::{Brief, Verification};
use docmuster_document::format::Document;
use docmuster_document::model::Node;

use super::Abort;
use crate::mission::Next;
use crate::participant::Participant;
use crate::protocol::{Act, ContextView, Decision, Journalled, PastStep, Request};

/// Where one mission takes place: its document, its planner, and the files around it.
pub trait Venue: Observer {
    /// How the mission's document is read and edited.
    type Participant: Participant;

    /// The mission's own participant.
    fn participant(&mut self) -> &mut Self::Participant;

    /// The other documents that the planner is shown.
    fn context(&mut self) -> impl Future<Output = Result<Vec<ContextView>, Abort>> + Send;

    /// Asks the planner. The venue may add to the request what only it knows.
    fn ask(&mut self, request: Request<'_>)
    -> impl Future<Output = Result<Decision, Abort>> + Send;

    /// Holds `subject` against a brief. `before` is the tree that the mission found.
    fn verify(
        &mut self,
        brief: &Brief,
        subject: &Document,
        before: Option<&Node>,
        needed: Needed,
    ) -> impl Future<Output = Result<Verification, Abort>> + Send;

    /// Whether a verification for [`Needed::PassOrFail`] may have wrong findings.
    fn may_verify_in_part(&self) -> bool {
        false
    }
}

/// Hears of a mission's progress. An error from any method ends the mission.
pub trait Observer: Send {
    /// The driver is about to do `next`.
    fn starting(&mut self, _next: &Next) -> impl Future<Output = Result<(), Abort>> + Send {
        async { Ok(()) }
    }

    /// The planner has made a decision, which has not been carried out yet.
    fn decided(&mut self, _step: usize, _decision: &Decision) -> Result<(), Abort> {
        Ok(())
    }

    /// A step has got its result, or the brief has been verified, or both.
    fn acted(&mut self, _acted: Acted<'_>) -> impl Future<Output = Result<(), Abort>> + Send {
        async { Ok(()) }
    }
}

/// How much of a verification has to be right.
#[derive(Clone, Copy, PartialEq)]
pub enum Needed {
    /// All of its findings, which a planner or a report is given.
    Findings,
    /// Only whether it passes.
    PassOrFail,
}

/// What a mission has just done.
#[derive(Clone, Copy)]
pub struct Acted<'a> {
    /// Every step that has a result.
    pub history: &'a [PastStep],
    /// The last of them, if it has just got its result.
    pub turn: Option<&'a PastStep>,
    /// The revision that its decision was made on.
    pub planned_on: u64,
    /// The revision that it made, if it is a confirmed edit.
    pub made: Option<u64>,
    /// The brief's verification, if that has just been made.
    pub verification: Option<&'a Verification>,
    /// Whether the mission has nothing left to do.
    pub has_ended: bool,
}

impl Acted<'_> {
    /// What has to be stored, so that a resumed mission can go through it again.
    pub fn acts(self) -> impl Iterator<Item = Act> {
        let Self { planned_on, made, .. } = self;
        let stepped = self.turn.map(|turn| Act::Step { turn: turn.clone(), planned_on, made });
        let verified = self.verification.map(|it| Act::Verified(Journalled(it.clone())));
        stepped.into_iter().chain(verified)
    }
}
