use crate::format::ReadError;
use crate::host::OpenError;
use crate::manifest::Plan;
use crate::mission::Conclusion;
use crate::protocol::{Ending, Entry, Reason};

/// The report's entry for a mission that changed nothing.
pub fn entry(plan: &Plan, mission: usize, conclusion: Conclusion) -> Entry {
    let mission = &plan.missions[mission];
    let (document, bot) = (&plan.documents[mission.document], mission.task.bot.as_ref());
    let Conclusion { ending, steps, message, verification } = conclusion;
    Entry {
        id: mission.id.clone(),
        document: document.name.clone(),
        bot: bot.map(|bot| bot.id.clone()),
        participant: bot.map(|bot| bot.profile.id.clone()),
        outcome: ending.outcome(&mission.task.expect),
        status: ending.status(),
        completion: ending.completion(),
        reason: ending.reason(),
        steps,
        diff: String::new(),
        message,
        comments: [],
        proposals: [],
        verification,
        planner_output: None,
        is_file: document.file().is_some(),
        elapsed: std::time::Duration::ZERO,
    }
}

pub fn unopened(plan: &Plan, mission: usize, error: &OpenError) -> Conclusion {
    match error {
        OpenError::Read(error) => unreadable(plan, mission, error),
        OpenError::Host(error) => Conclusion::without_steps(Ending::Broken, error.to_string()),
    }
}

pub fn unreadable(plan: &Plan, mission: usize, error: &ReadError) -> Conclusion {
    let name = &plan.documents[plan.missions[mission].document].name;
    Conclusion::without_steps(
        Ending::Stopped(Reason::UnreadableDocument),
        format!("cannot read `{name}`: {error}"),
    )
}
