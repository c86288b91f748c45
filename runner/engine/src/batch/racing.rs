//! Plays a plan's scenarios.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use docmuster_document::files;
use tokio::runtime::Handle;
use tokio::task::JoinSet;

use super::Event;
use super::run::Run;
use crate::manifest::{Bot, MissionSpec};
use crate::mission::Conclusion;
use crate::protocol::{Request, ScenarioEntry, Status, Usage};
use crate::report::Report;
use crate::scenario::Stage;
use crate::store::{self, Write};

/// Plays the selected scenarios that have not been played, before any mission can change a file.
pub(super) async fn play_all(
    run: &Arc<Run>,
    mut played: HashMap<usize, ScenarioEntry>,
    report: &mut Report,
    observe: &mut impl FnMut(Event<'_>),
) {
    let (plan, selected) = (&run.plan, &run.settings.selection.scenarios);
    played.values().for_each(|entry| observe(Event::Ended(entry.overall())));
    let mut waiting = selected
        .iter()
        .copied()
        .filter(|it| !played.contains_key(it))
        .collect::<Vec<_>>()
        .into_iter();
    let mut in_flight = JoinSet::new();
    loop {
        while in_flight.len() < run.settings.jobs.max(1)
            && let Some(number) = waiting.next()
        {
            let failed = played.values().map(ScenarioEntry::overall).find(|it| it.is_failure());
            let obstacle = run.obstacle(failed.map(|it| &*it.id)).await;
            obstacle.is_none().then(|| observe(Event::Started(&plan.scenarios[number].id)));
            let (run, runtime) = (run.clone(), Handle::current());
            in_flight.spawn_blocking(move || (number, play(&run, number, obstacle, &runtime)));
        }
        let Some(joined) = in_flight.join_next().await else { break };
        let Ok((number, (entry, problem))) = joined else {
            report
                .problems
                .push("docmuster failed on a scenario; please report it as a bug".to_owned());
            continue;
        };
        if entry.overall().status != Status::Cancelled {
            let record = Write::Entry {
                mission: plan.missions.len() + number,
                entry: entry.overall().clone(),
            };
            let event = store::Event::Played { scenario: number, entry: entry.clone().into() };
            run.journal.add(plan.scenarios[number].document, [event.into(), record]);
        }
        report.problems.extend(problem);
        observe(Event::Ended(entry.overall()));
        played.insert(number, entry);
    }
    report.scenarios = selected.iter().filter_map(|number| played.remove(number)).collect();
}

/// Also tells why its updates could not be written.
fn play(
    run: &Run,
    number: usize,
    obstacle: Option<Conclusion>,
    runtime: &Handle,
) -> (ScenarioEntry, Option<String>) {
    let (plan, scenario, began) = (&run.plan, &run.plan.scenarios[number], SystemTime::now());
    if let Some(conclusion) = obstacle {
        return (Stage::not_played(plan, scenario, conclusion), None);
    }
    let usage = Mutex::new(Usage::default());
    let ask = |spec: &MissionSpec, bot: &Bot, request: Request<'_>| {
        let call = runtime.block_on(run.asker.ask(plan, spec, bot, request));
        *usage.lock().unwrap_or_else(PoisonError::into_inner) += call.usage;
        run.settle(scenario.document, None, call)
    };
    let stage = Stage::new(plan, scenario, &run.libraries, &ask);
    let (mut entry, updates) = stage.play();
    let overall = Arc::make_mut(&mut entry.overall.0);
    overall.timed(began);
    overall.usage = *usage.lock().unwrap_or_else(PoisonError::into_inner);
    let problem = scenario
        .updates
        .as_ref()
        .zip(updates)
        .filter(|_| !run.is_dry && entry.overall().status != Status::Cancelled)
        .and_then(|(path, updates)| {
            let error = files::replace(path, format!("{updates:#}\n").as_bytes()).err()?;
            Some(format!("cannot write the updates `{}`: {error}", plan.name_of(path)))
        });
    (entry, problem)
}
