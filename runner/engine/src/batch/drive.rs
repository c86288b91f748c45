//! Takes one mission of a run from its first read, or from where it was interrupted, to its entry.

use std::sync::Arc;
use std::time::SystemTime;

use docmuster_check::Surroundings;
use docmuster_document::edit::Scope;
use docmuster_document::format::Document;

use super::remote::mission_key;
use super::run::Run;
use super::venue::RunVenue;
use crate::driver::{
    Abort, Concluded, Driver, Needed, Venue, acting_profile, close, entry, unopened,
};
use crate::manifest::{Bot, Planner};
use crate::mission::Conclusion;
use crate::participant::{Assignment, Embedded, Participant, Remote};
use crate::protocol::{Completion, Entry, Outcome, Profile, Status};
use crate::remote::Work;

pub(super) enum Driven {
    /// The journal has the entry, together with the mission's end.
    Journalled(Arc<Entry>),
    Entry(Box<Entry>),
}

impl Driven {
    pub(super) fn entry(&self) -> &Entry {
        match self {
            Self::Journalled(entry) => entry,
            Self::Entry(entry) => entry,
        }
    }
}

pub(super) async fn drive(run: &Run, index: usize, began: SystemTime) -> Driven {
    try_to_drive(run, index, began).await.unwrap_or_else(|abort| {
        let mut entry = entry(&run.plan, &run.plan.missions[index], abort.conclusion());
        if let Abort::Postponed(_) = abort {
            entry.outcome = Outcome::Error;
        }
        Driven::Entry(entry.into())
    })
}

async fn try_to_drive(run: &Run, index: usize, began: SystemTime) -> Result<Driven, Abort> {
    let mission = &run.plan.missions[index];
    let number = mission.document;
    let among = |scope: &Scope| scope.among(run.beside[index].get().cloned().unwrap_or_default());
    let scope = mission.spec.scope.as_ref().map(among);
    let scope = scope.as_ref();
    let has_edits_in_place = run.settings.selection.only_verified.contains(&index);
    let bot = mission.spec.bot.as_deref().filter(|_| !has_edits_in_place);
    if let (Some(document), Some(bot)) = (run.remote(number), bot) {
        let key = mission_key(&run.key, index);
        let participant = Remote::new(Assignment {
            document,
            profile: &bot.profile,
            journal: &run.journal,
            number,
            mission: index,
            work: Work { key: &key, scope },
            activity: &mission.spec.terms.objective,
            is_abandoned: run.is_abandoned,
        })?;
        return Box::pin(drive_bot(run, index, bot, &bot.profile, participant, began)).await;
    }
    let host = match run.open(number).await {
        Ok(host) => host,
        Err(error) => {
            let conclusion = unopened(&run.plan.documents[number], &error);
            return Ok(Driven::Entry(entry(&run.plan, mission, conclusion).into()));
        }
    };
    let Some(bot) = bot else {
        if run.is_abandoned {
            return Err(Abort::Cancelled);
        }
        let conclusion = only_verify(run, index, &host.read(scope)?.document).await?;
        return Ok(Driven::Entry(entry(&run.plan, mission, conclusion).into()));
    };
    let profile = &*acting_profile(&bot.profile, mission.spec.review);
    let may_save = run.may_save_early(number);
    let participant = Embedded { host: &host, profile, mission: index, scope, may_save };
    drive_bot(run, index, bot, profile, participant, began).await
}

/// For a mission whose bot, if it has one, is not asked.
async fn only_verify(run: &Run, index: usize, subject: &Document) -> Result<Conclusion, Abort> {
    let mission = &run.plan.missions[index];
    let Some(brief) = &mission.spec.terms.brief else {
        return Ok(Conclusion::of_verification(None));
    };
    // What the document already had against its schema is no more the bot's fault than it was.
    let before = mission.spec.bot.as_ref().map(|_| subject.tree());
    let surroundings = Surroundings { before, ..run.libraries.of(&run.plan, mission) };
    let verification = run.verify(index, brief, subject, surroundings, Needed::Findings).await?;
    Ok(Conclusion::of_verification(Some(verification)))
}

/// For a mission that completed in an earlier run, and was only to be verified again. However that
/// went, it stays completed, so that no later run makes its edits a second time.
pub(super) fn note_standing_edits(entry: &mut Entry) {
    let is_verified = entry.completion.is_some();
    entry.outcome = match entry.outcome {
        _ if is_verified => Outcome::Passed,
        Outcome::Passed => Outcome::Failed,
        other => other,
    };
    (entry.status, entry.reason) = (Status::Completed, None);
    entry.completion = Some(Completion::Verified);
    let cause = entry.message.take().map(|message| message + "; ").unwrap_or_default();
    entry.message = Some(format!(
        "{cause}its edits were made in an earlier run, so its bot was not asked; if they are gone, run it with `--filter`"
    ));
}

async fn drive_bot(
    run: &Run,
    index: usize,
    bot: &Bot,
    profile: &Profile,
    participant: impl Participant,
    began: SystemTime,
) -> Result<Driven, Abort> {
    let mission = &run.plan.missions[index];
    let mut venue = RunVenue::new(run, index, bot, participant);
    let mut driver = Driver::new(&run.plan, mission, bot, profile);
    if let Some(entry) = driver.begin(&mut venue).await? {
        return Ok(Driven::Journalled(close(venue.participant(), entry, false).await?));
    }
    if let Some(before) = driver.before() {
        venue.excuse_findings_in(before).await?;
    }
    let result = driver.run(&mut venue).await;
    let reviewed = mission.spec.review.then(|| driver.mission().history().to_vec());
    let Concluded { mut entry, keeps_edits } = driver.conclude(&mut venue, result).await?;
    entry.usage = venue.usage;
    entry.timed(began);
    let has_read_context = !entry.steps.is_empty()
        && !mission.spec.context.is_empty()
        && !matches!(bot.planner, Planner::Script);
    if has_read_context
        && entry.status == Status::Completed
        && let Ok(views) = Box::pin(venue.context()).await
    {
        run.note_seen(mission, &views);
    }
    if entry.status == Status::Cancelled && !run.is_abandoned {
        // Its edits stay where they are, for `resume`.
        return Ok(Driven::Entry(entry.into()));
    }
    if let Some(history) = reviewed.filter(|_| keeps_edits) {
        Box::pin(run.hand_in(index, &history, &mut entry)).await?;
    }
    Ok(Driven::Journalled(close(venue.participant(), entry.into(), keeps_edits).await?))
}
