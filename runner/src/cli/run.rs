use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use docmuster::batch::{self, Options};
use docmuster::cancel::Cancel;
use docmuster::input::Problem;
use docmuster::manifest::{self, Plan, Selection};
use docmuster::names::counted;
use docmuster::report::{Inert, Report, settle_baseline, settle_golden};
use docmuster::store::default_state_dir;

use super::args::{DEFAULT_MANIFEST, RunArgs};
use super::exit::{Exit, Failure};
use super::progress::Progress;
use super::{output, system};

pub fn validate(path: &Path) -> Result<Exit, Failure> {
    let plan = manifest::load(path, &Default::default())?;
    let (missions, documents) =
        (counted(plan.missions.len(), "mission"), counted(plan.documents.len(), "document"));
    output::print(|out| {
        writeln!(out, "{} is valid: {missions} on {documents}", Inert(&path.to_string_lossy()))
    })?;
    Ok(Exit::Passed)
}

pub fn run(args: &RunArgs) -> Result<Exit, Failure> {
    let plan =
        Arc::new(manifest::load(&args.manifest, &args.reporting.overrides(args.update_baseline))?);
    for (flag, key, is_lacking) in [
        ("--bless", "golden", args.bless && plan.golden.is_none()),
        ("--update-baseline", "baseline", args.update_baseline && plan.baseline.is_none()),
    ] {
        if is_lacking {
            let problem = Problem::new(format!("`{flag}` has no {key} file to write"));
            return Err(Failure::BadInput(
                problem
                    .help(format!("add `{key} = \"{key}.json\"` at the top of the manifest"))
                    .into(),
            ));
        }
    }
    let selection = Selection::new(&plan, &args.filter, &args.tag)?;
    let cannot_start =
        |error: io::Error| Failure::not_done(format!("cannot start the run: {error}"));
    let state_dir = match &args.state_dir {
        Some(folder) => std::path::absolute(folder),
        None => std::env::current_dir().map(|here| default_state_dir(&here)),
    };
    let jobs = args.jobs.map_or(plan.jobs, Into::into).min(system::most_jobs());
    let options = Options {
        selection,
        jobs,
        state_dir: state_dir.map_err(cannot_start)?,
        dry_run: args.dry_run,
        cancel: Cancel::default(),
    };

    let runtime = tokio::runtime::Runtime::new().map_err(cannot_start)?;
    system::cancel_on_signals(options.cancel.clone()).map_err(cannot_start)?;
    let mut report = runtime.block_on(run_with_progress(&plan, &options))?;
    settle_baseline(&mut report, &plan, &options.selection);
    let all_passed = report.summary().passed == report.summary().total;
    if !(args.update_baseline || args.dry_run && args.bless) {
        settle_golden(&mut report, &plan, &options.selection, args.bless);
    }
    if let Some(golden) = &mut report.golden {
        golden.accept = (golden.fails() && all_passed && !args.bless).then(|| bless_command(args));
    }
    output::deliver(report, &plan, args.reporting.format)
}

async fn run_with_progress(plan: &Arc<Plan>, options: &Options) -> Result<Report, Failure> {
    let mut progress = Progress::new(options.selection.missions.len());
    batch::run(plan.clone(), options, |event| progress.observe(event)).await.map_err(|error| {
        Failure::NotDone(Problem::new(error.to_string()).help("choose another with `--state-dir`"))
    })
}

fn bless_command(args: &RunArgs) -> String {
    let manifest = args.manifest.to_string_lossy();
    let mut words = vec!["docmuster", "run"];
    words.extend((manifest != DEFAULT_MANIFEST).then_some(&*manifest));
    words.extend(args.filter.iter().flat_map(|filter| ["--filter", filter]));
    words.extend(args.tag.iter().flat_map(|tag| ["--tag", tag]));
    words.push("--bless");
    shlex::try_join(words).unwrap_or_default()
}
