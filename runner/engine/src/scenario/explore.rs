//! Explores a plan's scenarios, one after another.

use std::sync::Arc;
use std::time::SystemTime;

use tokio::runtime::Handle;

use super::{Search, Stage};
use crate::cancel::Cancel;
use crate::driver::{Abort, Asker, Libraries};
use crate::manifest::{Bot, MissionSpec, Plan, Planner, Selection};
use crate::protocol::Request;
use crate::report::Report;

pub struct Exploring<'a> {
    pub selection: &'a Selection,
    /// Most states to visit in each scenario.
    pub bound: usize,
    /// By default all cores or, where planners have to be waited for, the plan's `jobs`.
    pub threads: Option<usize>,
    pub cancel: &'a Cancel,
    /// On which the planners are asked.
    pub runtime: &'a Handle,
    /// Hears of a scenario, and of how many of its states have been visited.
    pub progress: &'a (dyn Fn(&str, usize) + Sync),
}

/// Tries every schedule of each selected scenario. It blocks, and writes nothing.
pub fn explore(plan: &Plan, options: &Exploring<'_>) -> Report {
    let (&Exploring { selection, bound, cancel, .. }, libraries) = (options, Libraries::new(plan));
    let asker = Asker::new(cancel.clone(), None);
    let ask = |spec: &MissionSpec, bot: &Bot, request: Request<'_>| {
        options.runtime.block_on(asker.ask(plan, spec, bot, request)).answer.map_err(Arc::new)
    };
    let explore = |&number: &usize| {
        let (scenario, began) = (&plan.scenarios[number], SystemTime::now());
        if cancel.is_cancelled() {
            return Stage::not_played(plan, scenario, Abort::Cancelled.conclusion());
        }
        let mut bots = scenario.missions.iter().filter_map(|mission| mission.spec.bot.as_ref());
        let waits = bots.any(|bot| matches!(bot.planner, Planner::Asked(_)));
        let cores = std::thread::available_parallelism().map_or(1, Into::into);
        let threads =
            options.threads.unwrap_or(if waits { cores.max(plan.jobs.min(64)) } else { cores });
        let progress = |states| (options.progress)(&scenario.id, states);
        progress(0);
        let stage = Stage::new(plan, scenario, &libraries, &ask);
        let mut entry =
            stage.explore(&Search { bound, threads, cancel, progress: &progress, at_end: &|_| {} });
        Arc::make_mut(&mut entry.overall.0).timed(began);
        entry
    };
    let scenarios = selection.scenarios.iter().map(explore).collect();
    let mut report = Report { scenarios, interrupted: cancel.is_cancelled(), ..Report::new(plan) };
    // Other missions may have the metadata keys that these lack, so only the other rule applies.
    if selection.is_whole {
        report.failures = report.empty_passes(&Default::default());
    }
    report
}
