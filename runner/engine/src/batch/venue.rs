//! What the driver sees of a run. Each step goes to the journal.

use docmuster_check::{Brief, Known, KnownFinding, Surroundings, Verification};
use docmuster_document::format::Document;
use docmuster_document::model::Node;

use super::run::Run;
use crate::driver::{Abort, Acted, Needed, Observer, Venue};
use crate::manifest::{Bot, MissionPlan, Planner};
use crate::mission::Next;
use crate::participant::Participant;
use crate::protocol::{Act, ContextView, Decision, Entry, NeedView, Request, Usage};
use crate::store::Event;

pub(super) struct RunVenue<'a, P> {
    run: &'a Run,
    /// The mission's number in the plan.
    index: usize,
    planned: &'a MissionPlan,
    bot: &'a Bot,
    participant: P,
    surroundings: Surroundings<'a>,
    /// For a baseline that is being updated, the findings from before the mission's first step.
    found_at_first: Option<Vec<KnownFinding>>,
    /// Read when the planner is first asked.
    context: Option<Vec<ContextView>>,
    /// What the planner has used, also before an interruption.
    pub usage: Usage,
}

impl<'a, P: Participant> RunVenue<'a, P> {
    pub(super) fn new(run: &'a Run, index: usize, bot: &'a Bot, participant: P) -> Self {
        let planned = &run.plan.missions[index];
        Self {
            run,
            index,
            planned,
            bot,
            participant,
            surroundings: run.libraries.of(&run.plan, planned),
            found_at_first: None,
            context: None,
            usage: run.earlier_usage.get(&index).copied().unwrap_or_default(),
        }
    }

    /// A baseline that is being updated takes in what the bot found, never what it did.
    pub(super) async fn excuse_findings_in(&mut self, before: &Document) -> Result<(), Abort> {
        if let (Some(brief), Known::All) = (&self.planned.spec.terms.brief, self.surroundings.known)
        {
            let verifying = self.verify(brief, before, Some(before.tree()), Needed::Findings);
            let verification = Box::pin(verifying).await?;
            self.found_at_first = Some(KnownFinding::merged(verification.known));
        }
        Ok(())
    }
}

impl<P: Participant> Venue for RunVenue<'_, P> {
    type Participant = P;

    fn participant(&mut self) -> &mut P {
        &mut self.participant
    }

    async fn context(&mut self) -> Result<Vec<ContextView>, Abort> {
        if let Some(views) = &self.context {
            return Ok(views.clone());
        }
        let views = self.run.context(self.planned).await?;
        Ok(self.context.insert(views).clone())
    }

    async fn ask(&mut self, request: Request<'_>) -> Result<Decision, Abort> {
        let Self { run, planned, bot, .. } = *self;
        if let Planner::Asked(_) = bot.planner {
            // The request shows earlier edits to the outside, so they have to be on disk.
            run.journal.durable().await?;
        }
        let needs = planned.needs.iter().cloned().flatten();
        let needs = needs.filter_map(|need| Some(need_view(run.entries[need].get()?))).collect();
        let call = run.asker.ask(&run.plan, &planned.spec, bot, Request { needs, ..request }).await;
        self.usage += call.usage;
        Ok(run.settle(planned.document, Some(self.index), call)?)
    }

    async fn verify(
        &mut self,
        brief: &Brief,
        subject: &Document,
        before: Option<&Node>,
        needed: Needed,
    ) -> Result<Verification, Abort> {
        let known = self.found_at_first.as_deref().map_or(self.surroundings.known, Known::These);
        let surroundings = Surroundings { before, known, ..self.surroundings };
        self.run.verify(self.index, brief, subject, surroundings, needed).await
    }

    fn may_verify_in_part(&self) -> bool {
        self.run.ledger.is_some()
    }
}

impl<P: Participant> Observer for RunVenue<'_, P> {
    /// An interruption lets a decision that has been made be carried out.
    async fn starting(&mut self, next: &Next) -> Result<(), Abort> {
        let is_interrupted = matches!(next, Next::Plan) && self.run.cancel.is_cancelled();
        if self.run.is_abandoned || is_interrupted { Err(Abort::Cancelled) } else { Ok(()) }
    }

    async fn acted(&mut self, acted: Acted<'_>) -> Result<(), Abort> {
        let mission = self.index;
        let comment = acted.turn.filter(|turn| turn.is_comment());
        if comment.is_some() {
            Box::pin(self.run.post_comment(mission, acted.history)).await?;
        }
        let unjournalled = Acted {
            // The participant has journalled a confirmed edit, together with its update.
            turn: acted.turn.filter(|_| acted.made.is_none()),
            // A verification that ends the mission is in its entry, or else is made again.
            verification: acted.verification.filter(|_| !acted.has_ended),
            ..acted
        };
        if unjournalled.turn.is_some() || unjournalled.verification.is_some() {
            let write = |act: Act| Event::Acted { mission, act: act.into() }.into();
            self.run.journal.add(self.planned.document, unjournalled.acts().map(write));
        }
        if let Some(turn) = comment {
            self.participant.deliver_comment(acted.history.len(), &turn.decision).await?;
        }
        Ok(())
    }
}

fn need_view(entry: &Entry) -> NeedView<'_> {
    NeedView {
        id: &entry.id,
        bot: entry.bot.as_deref(),
        document: &entry.document,
        status: entry.status,
        message: entry.message.as_deref(),
        diff: &entry.diff,
        comments: &entry.comments,
    }
}
