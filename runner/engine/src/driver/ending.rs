//! After the last step: the mission's entry, and keeping or undoing its edits.

use std::sync::Arc;

use docmuster_check::Verification;

use super::{Abort, Driver, Needed, Venue, entry};
use crate::host::HostError;
use crate::participant::{Participant, ParticipantError};
use crate::protocol::{Ending, Entry, Outcome};

/// A mission that has ended, and whose edits are still in the document.
pub struct Concluded {
    /// Its entry, without its time and usage, which only the venue knows.
    pub entry: Entry,
    /// Whether its edits are to stay.
    pub keeps_edits: bool,
}

impl Driver<'_> {
    /// Writes the mission up. `result` is what its steps gave.
    pub async fn conclude(
        self,
        venue: &mut impl Venue,
        mut result: Result<Ending, Abort>,
    ) -> Result<Concluded, ParticipantError> {
        let mut in_full = None;
        if venue.may_verify_in_part() && self.has_stopped_between_verifications(&result) {
            match Box::pin(self.verify_in_full(venue)).await {
                Ok(verification) => in_full = verification,
                Err(abort) => result = Err(abort),
            }
        }
        let planner_output = result.as_ref().err().and_then(failed_planner_output);
        let mut conclusion = match result {
            Ok(ending) => self.mission.conclude(ending),
            Err(abort) => self.mission.abort(abort.ending(), abort.to_string()),
        };
        conclusion.verification = in_full.or(conclusion.verification);
        let keeps_edits = self.planned.spec.terms.keeps_edits(conclusion.ending);
        let diff = venue.participant().diff().await?;
        let entry = Entry { diff, planner_output, ..entry(self.plan, self.planned, conclusion) };
        Ok(Concluded { entry, keeps_edits })
    }

    /// With `until = "verified"`, the last verification may have been only for whether it passes.
    fn has_stopped_between_verifications(&self, result: &Result<Ending, Abort>) -> bool {
        let ending = result.as_ref().map_or_else(Abort::ending, |ending| *ending);
        self.planned.spec.terms.until_verified
            && matches!(ending, Ending::Stopped(_))
            && self.mission.verification().is_some()
    }

    async fn verify_in_full(&self, venue: &mut impl Venue) -> Result<Option<Verification>, Abort> {
        let Some(brief) = &self.planned.spec.terms.brief else { return Ok(None) };
        let subject = venue.participant().read().await?.document;
        self.hold(venue, brief, &subject, Needed::Findings).await.map(Some)
    }
}

/// What a planner printed, if its failure is what stopped the mission.
fn failed_planner_output(abort: &Abort) -> Option<String> {
    match (abort, abort.ending()) {
        (Abort::Planner(error), Ending::Stopped(_)) => Some(error.output.clone()),
        _ => None,
    }
}

/// Keeps a mission's edits or undoes them, and gives its final entry. Edits that cannot be undone
/// stay, and make the entry an error.
pub async fn close(
    participant: &mut impl Participant,
    mut entry: Arc<Entry>,
    keeps_edits: bool,
) -> Result<Arc<Entry>, ParticipantError> {
    match participant.end(&entry, keeps_edits).await {
        Err(
            error @ (ParticipantError::Host(HostError::Entangled(_))
            | ParticipantError::NotUndone(_)),
        ) => {
            note_not_undone(Arc::make_mut(&mut entry), &error);
            participant.end(&entry, true).await?;
        }
        ended => ended?,
    }
    Ok(entry)
}

fn note_not_undone(entry: &mut Entry, error: &ParticipantError) {
    let earlier = entry.message.take().map(|message| message + "; ").unwrap_or_default();
    entry.outcome = Outcome::Error;
    entry.message = Some(format!("{earlier}{error}"));
}
