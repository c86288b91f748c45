//! The one driver of the mission machine. It does what each [`Next`] asks, for runs, scenarios and
//! served tasks alike. What differs between those is behind [`Venue`].
//!
//! A mission goes through [`Driver::begin`], [`Driver::run`] (or [`Driver::step`] at a time),
//! [`Driver::conclude`] and [`close`].

mod asker;
mod context;
mod ending;
mod entry;
mod libraries;
mod places;
mod request;
mod venue;

use std::sync::Arc;

pub use asker::{Asker, Call};
pub use context::context_view;
use docmuster_check::{Brief, Verification};
use docmuster_document::format::Document;
pub use ending::{Concluded, close};
pub use entry::{Abort, blank_entry, entry, unopened, unreadable};
pub use libraries::{Libraries, by_brief, known_findings, library_of, surroundings_of};
pub use places::Places;
pub use request::acting_profile;
pub use venue::{Acted, Needed, Observer, Venue};

use crate::host::{Beginning, EditOutcome};
use crate::manifest::{Bot, MissionPlan, Plan, Planner};
use crate::mission::{Mission, Next};
use crate::participant::{Participant, Unfinished};
use crate::protocol::{Decision, Ending, Entry, Profile};

/// One mission with a bot, between two steps. It holds nothing of its venue, so that a scenario can
/// clone it to try several futures.
#[derive(Clone)]
pub struct Driver<'a> {
    plan: &'a Plan,
    planned: &'a MissionPlan,
    bot: &'a Bot,
    /// Who the planner is told that it is.
    profile: &'a Profile,
    mission: Mission<'a>,
    next: Next,
    /// The revision that the latest decision was made on.
    planned_on: u64,
    before: Option<Arc<Document>>,
}

impl<'a> Driver<'a> {
    /// A mission that has not begun.
    pub fn new(
        plan: &'a Plan,
        planned: &'a MissionPlan,
        bot: &'a Bot,
        profile: &'a Profile,
    ) -> Self {
        let (mission, next) = Mission::start(&planned.spec.terms);
        Self { plan, planned, bot, profile, mission, next, planned_on: 0, before: None }
    }

    /// The mission machine, with the steps taken so far.
    pub fn mission(&self) -> &Mission<'a> {
        &self.mission
    }

    /// What [`Self::step`] will do.
    pub fn next(&self) -> &Next {
        &self.next
    }

    /// The document or scope as the mission found it. None until it has begun.
    pub fn before(&self) -> Option<&Document> {
        self.before.as_deref()
    }

    /// Reads the document, and goes through what the mission did before an interruption.
    ///
    /// If it was interrupted while its edits were being undone, this gives its entry, and all that
    /// is left to do is to [`close`] it.
    pub async fn begin(&mut self, venue: &mut impl Venue) -> Result<Option<Arc<Entry>>, Abort> {
        let Beginning { document, acts } = venue.participant().begin().await?;
        self.before = Some(document);
        for act in acts {
            self.next = self.mission.recall(act);
        }
        match venue.participant().unfinished() {
            Some(Unfinished::Undo(entry)) => return Ok(Some(entry)),
            Some(Unfinished::Decision { decision, planned_on }) => {
                let step = self.mission.step();
                self.take_decision(decision, planned_on);
                Box::pin(self.report(venue, step, None, false)).await?;
            }
            None => {}
        }
        Ok(None)
    }

    /// Steps until the mission has ended.
    pub async fn run(&mut self, venue: &mut impl Venue) -> Result<Ending, Abort> {
        loop {
            if let Some(ending) = self.step(venue).await? {
                return Ok(ending);
            }
        }
    }

    /// Does the one thing that comes next. If nothing is left to do, it gives the ending.
    pub async fn step(&mut self, venue: &mut impl Venue) -> Result<Option<Ending>, Abort> {
        venue.starting(&self.next).await?;
        let step = self.mission.step();
        let mut made = None;
        let mut has_verified_brief = false;
        match &self.next {
            Next::End(ending) => return Ok(Some(*ending)),
            Next::Plan => {
                let (decision, revision) = self.decide(venue).await?;
                venue.decided(step, &decision)?;
                self.take_decision(decision, revision);
            }
            Next::Edit(decision) => {
                let outcome = venue.participant().edit(step, decision, self.planned_on).await?;
                if let EditOutcome::Confirmed { revision } = outcome {
                    made = Some(revision);
                }
                self.next = self.mission.edited(outcome);
            }
            Next::Inspect => {
                let now = venue.participant().read().await?;
                self.next = self.mission.inspect(&now.document);
            }
            Next::Verify => {
                self.next = self.verify(venue).await?;
                has_verified_brief = self.planned.spec.terms.brief.is_some();
            }
        }
        self.report(venue, step, made, has_verified_brief).await?;
        Ok(None)
    }

    /// Gives the planner's decision, and the revision that it was made on.
    async fn decide(&self, venue: &mut impl Venue) -> Result<(Decision, u64), Abort> {
        if let Planner::Script = self.bot.planner {
            let revision = venue.participant().read().await?.revision;
            return Ok((self.planned.spec.script.decide(self.mission.history()), revision));
        }
        // Boxed, so that a scripted mission does not carry the room for a request.
        Box::pin(self.ask(venue)).await
    }

    async fn ask(&self, venue: &mut impl Venue) -> Result<(Decision, u64), Abort> {
        // A template answers at once, so nothing can happen elsewhere while it plans.
        let takes_time = matches!(self.bot.planner, Planner::Asked(_));
        let context = venue.context().await?;
        if takes_time {
            venue.participant().catch_up().await;
        }
        let now = venue.participant().read().await?;
        let decision = venue.ask(self.request(&now.document, context)).await?;
        if takes_time {
            venue.participant().catch_up().await;
        }
        Ok((decision, now.revision))
    }

    fn take_decision(&mut self, decision: Decision, planned_on: u64) {
        self.planned_on = planned_on;
        self.next = self.mission.decided(decision, planned_on);
    }

    async fn verify(&mut self, venue: &mut impl Venue) -> Result<Next, Abort> {
        let subject = venue.participant().read().await?.document;
        let Some(brief) = &self.planned.spec.terms.brief else {
            // Even without a brief, a document that breaks its schema is reported.
            let mut of_schema = None;
            if subject.may_break_its_schema() {
                let empty = Brief::default();
                of_schema = Some(self.hold(venue, &empty, &subject, Needed::Findings).await?);
            }
            return Ok(self.mission.finished_without_brief(of_schema));
        };
        // Until the planner finishes, it is not shown the findings. If the mission stops first,
        // `conclude` gets them.
        let needed =
            if self.mission.is_finishing() { Needed::Findings } else { Needed::PassOrFail };
        let verification = self.hold(venue, brief, &subject, needed).await?;
        Ok(self.mission.verified(verification))
    }

    /// Holds the document against a brief.
    fn hold(
        &self,
        venue: &mut impl Venue,
        brief: &Brief,
        subject: &Document,
        needed: Needed,
    ) -> impl Future<Output = Result<Verification, Abort>> + Send {
        venue.verify(brief, subject, self.before().map(Document::tree), needed)
    }

    /// Tells the venue if `step` has just got its result, or the brief has just been verified.
    async fn report(
        &self,
        venue: &mut impl Venue,
        step: usize,
        made: Option<u64>,
        has_verified_brief: bool,
    ) -> Result<(), Abort> {
        let history = self.mission.history();
        let acted = Acted {
            history,
            turn: history.get(step - 1),
            planned_on: self.planned_on,
            made,
            verification: self.mission.verification().filter(|_| has_verified_brief),
            has_ended: matches!(self.next, Next::End(_)),
        };
        if acted.turn.is_none() && acted.verification.is_none() {
            return Ok(());
        }
        venue.acted(acted).await
    }
}
