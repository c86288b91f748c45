//! Why a mission was cut short, and its entry in the report.

use docmuster_document::format::ReadError;

use crate::host::{HostError, OpenError};
use crate::manifest::{DocumentPlan, MissionPlan, Plan};
use crate::mission::Conclusion;
use crate::participant::ParticipantError;
use crate::planner::{Cause, PlannerError};
use crate::protocol::{Ending, Entry, Reason};
use crate::remote::RemoteError;
use crate::store::StoreError;

/// Why a mission could not go on.
#[derive(Debug, thiserror::Error)]
pub enum Abort {
    #[error(transparent)]
    Planner(#[from] std::sync::Arc<PlannerError>),
    #[error(transparent)]
    Host(#[from] HostError),
    #[error(transparent)]
    Remote(#[from] RemoteError),
    #[error("it waits for its server: {0}")]
    Postponed(RemoteError),
    #[error("the journal could not be written")]
    Store(#[from] StoreError),
    #[error("cannot read `{name}` for its `context`: {cause}")]
    Context { name: String, cause: String },
    /// A server could not do its own part.
    #[error("{0}")]
    Server(String),
    #[error("the run was interrupted")]
    Cancelled,
}

impl From<ParticipantError> for Abort {
    fn from(error: ParticipantError) -> Self {
        match error {
            ParticipantError::Host(error) => error.into(),
            ParticipantError::Store(error) => error.into(),
            ParticipantError::Remote(error) | ParticipantError::NotUndone(error) => error.into(),
            ParticipantError::Postponed(error) => Self::Postponed(error),
            ParticipantError::Server(message) => Self::Server(message),
        }
    }
}

impl Abort {
    /// How the mission ends because of it.
    pub fn ending(&self) -> Ending {
        match self {
            Self::Planner(error) => match error.cause {
                Cause::Cancelled => Ending::Cancelled,
                _ => Ending::Stopped(error.reason()),
            },
            Self::Store(_) | Self::Postponed(_) | Self::Cancelled => Ending::Cancelled,
            Self::Remote(error) => Ending::Stopped(error.reason()),
            Self::Host(HostError::Scope(_)) => Ending::Stopped(Reason::VerificationFailed),
            Self::Host(_) | Self::Server(_) => Ending::Broken,
            Self::Context { .. } => Ending::Stopped(Reason::UnreadableDocument),
        }
    }

    /// Of a mission that had taken no step.
    pub fn conclusion(&self) -> Conclusion {
        Conclusion::without_steps(self.ending(), self.to_string())
    }
}

/// The entry of something with no bot, which is expected to complete.
pub fn blank_entry(id: &str, document: &DocumentPlan, conclusion: Conclusion) -> Entry {
    let Conclusion { ending, steps, message, comments, verification } = conclusion;
    let blank = Entry::new(id.to_owned(), document.name.clone(), ending);
    Entry { steps, message, comments, verification, is_file: document.file().is_some(), ..blank }
}

/// The report's entry for a mission that changed nothing.
pub fn entry(plan: &Plan, mission: &MissionPlan, mut conclusion: Conclusion) -> Entry {
    let bot = mission.spec.bot.as_ref();
    // The mission knows only that its edit was refused, and blames the role.
    if conclusion.ending == Ending::Stopped(Reason::EditNotAllowed)
        && bot.is_some_and(|bot| bot.profile.role.may_edit())
        && plan.documents[mission.document].remote().is_some()
    {
        let why = "the server allows no edit: its document is read-only, or the token only reads";
        let step = conclusion.steps.last_mut().map(|step| &mut step.message);
        step.into_iter().chain([&mut conclusion.message]).for_each(|it| *it = Some(why.to_owned()));
    }
    Entry {
        bot: bot.map(|bot| bot.id.clone()),
        participant: bot.map(|bot| bot.profile.id.clone()),
        compare: mission.spec.compare,
        outcome: conclusion.ending.outcome(&mission.spec.expect),
        ..blank_entry(&mission.id, &plan.documents[mission.document], conclusion)
    }
}

/// The conclusion of a mission whose document could not be opened.
pub fn unopened(document: &DocumentPlan, error: &OpenError) -> Conclusion {
    match error {
        OpenError::Read(error) => unreadable(document, error),
        OpenError::Host(error) => Conclusion::without_steps(Ending::Broken, error.to_string()),
    }
}

/// The conclusion of a mission whose document could not be read.
pub fn unreadable(document: &DocumentPlan, error: &ReadError) -> Conclusion {
    let message = format!("cannot read `{}`: {error}", document.name);
    let of_server = std::error::Error::source(error).and_then(|cause| cause.downcast_ref());
    let reason = of_server.map_or(Reason::UnreadableDocument, RemoteError::reason);
    Conclusion::without_steps(Ending::Stopped(reason), message)
}
