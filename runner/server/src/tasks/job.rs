//! Takes one task from its first step, or from where it was interrupted, to its result.

use std::sync::Arc;

use docmuster_document::fail_point::FailPoint;
use docmuster_document::format::Document;
use docmuster_engine::cancel::Cancel;
use docmuster_engine::driver::{Concluded, Driver, Venue, acting_profile, close};
use docmuster_engine::host::HostError;
use docmuster_engine::manifest::{MissionPlan, MissionSpec};
use docmuster_engine::participant::{Participant, ParticipantError};
use docmuster_engine::protocol::{Entry, Journalled, Status, TaskOrder, TaskResult, WorkState};
use docmuster_engine::store::{Progress, TaskId, task_key};

use super::participant::TaskParticipant;
use super::venue::TaskVenue;
use crate::room::Room;
use crate::tools::Call;
use crate::{CallError, Caller, Rank, Server};

/// A task that is ready to start, or to go on.
pub(super) struct Job {
    pub id: TaskId,
    pub room: Arc<Room>,
    pub order: TaskOrder,
    pub spec: Arc<MissionSpec>,
    pub progress: Progress,
    /// The document as the task found it.
    pub base: Arc<Document>,
    /// Under review, `base` with the task's edits.
    pub draft: Option<Arc<Document>>,
}

impl Job {
    /// None if the server's stopping interrupted it.
    pub(super) async fn run(
        self,
        server: Arc<Server>,
        cancel: Cancel,
    ) -> Result<Option<TaskResult>, ParticipantError> {
        let Self { id, room, order, spec, progress, base, draft } = self;
        let bot = spec.bot.clone().ok_or(HostError::Broken)?;
        let planned =
            MissionPlan { id: task_key(id), document: room.number, needs: Vec::new(), spec };
        let caller = Caller::new("owner", Rank::Owner);
        let scope = planned.spec.scope.clone();
        let call = Call::new(&server, room, &caller, order.profile.clone(), scope);
        let participant = TaskParticipant::enrol(&call, &planned, progress, base, draft)?;
        let mut venue = TaskVenue::new(id, &bot, &order.objective, cancel, participant);
        let (entry, keeps_edits) = match venue.participant().progress.ended.clone() {
            Some((Journalled(mut entry), keeps_edits)) => {
                // A state directory may hold an entry that was stored without its diff.
                if entry.diff.is_empty() {
                    Arc::make_mut(&mut entry).diff = venue.participant().diff().await?;
                }
                (entry, keeps_edits)
            }
            None => {
                let profile = acting_profile(&order.profile, order.review);
                let driver = Driver::new(&server.plan, &planned, &bot, &profile);
                let Some(ended) = take_steps(&server, driver, &mut venue).await? else {
                    return Ok(None);
                };
                ended
            }
        };
        let entry = close(venue.participant(), entry, keeps_edits).await?;
        FailPoint::TaskSettled.pass();
        let is_completed = entry.status == Status::Completed;
        venue.leave(if is_completed { WorkState::Happy } else { WorkState::Concerned });
        let proposals = std::mem::take(&mut venue.participant().proposals);
        Ok(Some(TaskResult::of(Arc::unwrap_or_clone(entry), proposals)))
    }
}

/// Drives a task to its ending, and stores that. Gives its entry and whether its edits stay, or none
/// if the server's stopping interrupted it.
async fn take_steps(
    server: &Server,
    mut driver: Driver<'_>,
    venue: &mut TaskVenue<'_>,
) -> Result<Option<(Arc<Entry>, bool)>, ParticipantError> {
    venue.show(WorkState::Curious);
    let result = match driver.begin(venue).await {
        Ok(_) => driver.run(venue).await,
        Err(abort) => Err(abort),
    };
    if result.is_err() && server.stop.is_cancelled() {
        return Ok(None);
    }
    let Concluded { mut entry, keeps_edits } = driver.conclude(venue, result).await?;
    if let Some(output) = entry.planner_output.as_deref().filter(|it| !it.trim().is_empty()) {
        let output = output.trim_end();
        (server.notice)(&format!("The bot of `{}` failed, and printed:\n{output}", entry.id));
    }
    let participant = venue.participant();
    entry.participant = Some(participant.call.actor.id.clone());
    entry.usage = participant.progress.usage;
    let entry = Arc::new(entry);
    participant.progress.ended = Some((Journalled(entry.clone()), keeps_edits));
    venue.store(false, &[])?;
    Ok(Some((entry, keeps_edits)))
}

impl From<CallError> for ParticipantError {
    fn from(error: CallError) -> Self {
        match error {
            CallError::Scope(miss) => HostError::Scope(miss).into(),
            other => Self::Server(other.to_string()),
        }
    }
}
