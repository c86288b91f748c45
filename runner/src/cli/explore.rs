use std::sync::Mutex;
use std::time::{Duration, Instant};

use docmuster_engine::manifest::{Overrides, Selection};
use docmuster_engine::report::Inert;
use docmuster_engine::scenario::Exploring;
use docmuster_engine::{manifest, scenario};
use indicatif::ProgressBar;

use super::args::ExploreArgs;
use super::exit::{Exit, Failure};
use super::{output, session};

/// Where there is no terminal, progress is a line this often.
const PAUSE: Duration = Duration::from_secs(5);

pub(super) fn explore(args: &ExploreArgs) -> Result<Exit, Failure> {
    let overrides = Overrides {
        state_dir: Some(args.state.folder()?),
        has_own_reports_only: true,
        vars: args.vars.all(),
        ..args.reporting.overrides(false)
    };
    let plan = manifest::load(&args.manifest, &overrides)?;
    let selection = Selection::new(&plan, &args.filter, &args.tag, None)?;
    if selection.scenarios.is_empty() {
        let message = "there is no scenario to explore";
        let help = if plan.scenarios.is_empty() {
            "add one under `[[scenarios]]`"
        } else {
            "the selection has only missions"
        };
        return Err(Failure::bad_input(message, help));
    }
    let (spinner, last_line) = (ProgressBar::new_spinner(), Mutex::new(Instant::now()));
    let progress = |id: &str, states: usize| {
        let text = match states {
            0 => format!("Exploring {id}"),
            _ => format!("Exploring {id}: {states} states, of at most {}", args.max_states),
        };
        if !spinner.is_hidden() {
            spinner.set_message(Inert(&text).to_string());
        } else if let Ok(mut last) = last_line.try_lock()
            && (states == 0 || last.elapsed() > PAUSE)
        {
            *last = Instant::now();
            session::note(&text);
        }
    };
    let (runtime, cancel) = session::start()?;
    let (bound, threads) =
        (args.max_states.into(), args.jobs.map(|jobs| usize::from(jobs).min(256)));
    let options = Exploring {
        selection: &selection,
        bound,
        threads,
        cancel: &cancel,
        runtime: runtime.handle(),
        progress: &progress,
    };
    let mut report = scenario::explore(&plan, &options);
    spinner.finish_and_clear();
    report.write_files(&plan.reports);
    output::deliver(report, args.reporting.format)
}
