//! A mission in a race. One turn reads and plans, and the next acts.

use std::sync::Arc;

use futures_util::FutureExt;

use super::Stage;
use super::venue::{Hosting, RaceVenue};
use crate::driver::{Abort, Concluded, Driver, close, entry};
use crate::host::{Host, HostError};
use crate::manifest::MissionPlan;
use crate::mission::{Conclusion, Next};
use crate::participant::ParticipantError;
use crate::protocol::{Ending, Entry};

#[derive(Clone)]
pub(super) struct Racer<'a> {
    /// Its number among the actors.
    number: usize,
    planned: &'a MissionPlan,
    /// None for a mission that has no bot, and only verifies.
    driver: Option<Driver<'a>>,
    /// It planned in its latest turn, and acts in its next.
    has_planned: bool,
    /// How many steps had a result before its latest turn.
    settled: usize,
    is_undone: bool,
    /// None until it has ended.
    pub entry: Option<Arc<Entry>>,
}

impl<'a> Racer<'a> {
    pub(super) fn new(stage: &Stage<'a>, number: usize) -> Self {
        let planned = &stage.scenario.missions[number];
        let bot = planned.spec.bot.as_deref();
        Self {
            number,
            planned,
            driver: bot.map(|bot| Driver::new(stage.plan, planned, bot, &bot.profile)),
            has_planned: false,
            settled: 0,
            is_undone: false,
            entry: None,
        }
    }

    /// Takes one turn on `host`. If that changes the document, it gives a fork with the change.
    pub(super) fn turn(
        &mut self,
        stage: &Stage<'_>,
        host: &Host,
    ) -> Result<Option<Host>, HostError> {
        let planned = self.planned;
        let (Some(driver), Some(bot)) = (&mut self.driver, &planned.spec.bot) else {
            self.entry = Some(self.only_verify(stage, host).into());
            return Ok(None);
        };
        self.settled = driver.mission().history().len();
        let hosting = Hosting::new(host, self.number, &bot.profile, planned.spec.scope.as_ref());
        let mut venue = RaceVenue { stage, number: self.number, planned, bot, hosting };
        let turn = async {
            let advanced = advance(driver, &mut venue, &mut self.has_planned).await;
            let Some(result) = advanced.transpose() else { return Ok(None) };
            // The driver stays, so that this turn can be described.
            let Concluded { entry, keeps_edits } =
                driver.clone().conclude(&mut venue, result).await?;
            close(&mut venue.hosting, entry.into(), keeps_edits).await.map(Some)
        };
        // Nothing in a race ever waits, and only its host can fail.
        self.entry = match turn.now_or_never() {
            Some(Ok(entry)) => entry,
            Some(Err(ParticipantError::Host(error))) => return Err(error),
            Some(Err(_)) | None => return Err(HostError::Broken),
        };
        self.is_undone = venue.hosting.is_undone;
        Ok(venue.hosting.fork)
    }

    fn only_verify(&self, stage: &Stage<'_>, host: &Host) -> Entry {
        let spec = &self.planned.spec;
        let surroundings = stage.surroundings(spec.terms.brief.as_ref());
        let conclusion = match host.read(spec.scope.as_ref()) {
            Ok(now) => Conclusion::of_verifying(&spec.terms, &now.document, surroundings),
            Err(error) => Abort::from(error).conclusion(),
        };
        entry(stage.plan, self.planned, conclusion)
    }

    /// What the turn that it has just taken did.
    pub(super) fn describe(&self) -> String {
        let ending = |entry: &Arc<Entry>| {
            entry.reason.map_or(entry.status.to_string(), |reason| reason.to_string())
        };
        let turn = self.driver.as_ref().map(Driver::mission).and_then(|mission| {
            if self.has_planned {
                let decision = super::wording::decision(mission.latest_decision()?);
                return Some(format!("plans {decision}"));
            }
            let turn = mission.history().get(self.settled)?;
            Some(format!("{}: {}", turn.decision.action(), turn.result))
        });
        let ended = self.entry.as_ref().map(|entry| format!("ends {}", ending(entry)));
        let parts = [turn, ended, self.is_undone.then(|| "undone".to_owned())];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }
}

/// Steps until the mission has planned, or has acted and would plan again, or has ended.
async fn advance(
    driver: &mut Driver<'_>,
    venue: &mut RaceVenue<'_>,
    has_planned: &mut bool,
) -> Result<Option<Ending>, Abort> {
    let is_acting = std::mem::take(has_planned);
    if driver.before().is_none() {
        driver.begin(venue).await?;
    }
    while !matches!(driver.next(), Next::Plan) {
        if let Some(ending) = driver.step(venue).await? {
            return Ok(Some(ending));
        }
    }
    if !is_acting {
        driver.step(venue).await?;
        *has_planned = true;
    }
    Ok(None)
}
