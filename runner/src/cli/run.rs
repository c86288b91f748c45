use std::collections::HashSet;
use std::io::Write;
use std::path::Path;

use docmuster_document::names::counted;
use docmuster_engine::batch::{Keeping, Options, Settings};
use docmuster_engine::manifest::{LastResults, Overrides, Plan, ReportFile, Selection};
use docmuster_engine::protocol::ReportFormat;
use docmuster_engine::report::{Inert, Report};
use docmuster_engine::{batch, manifest};

use super::args::{DEFAULT_MANIFEST, RunArgs, StateArgs};
use super::exit::{Exit, Failure};
use super::progress::Progress;
use super::{output, session, system};

pub(super) fn validate(path: &Path, state: &StateArgs) -> Result<Exit, Failure> {
    let overrides = Overrides {
        state_dir: Some(state.folder()?),
        asks_no_planner: true,
        ..Overrides::default()
    };
    let plan = manifest::load(path, &overrides)?;
    warn_of_unsaved_comparisons(&plan);
    let counts = [(plan.missions.len(), "mission"), (plan.scenarios.len(), "scenario")];
    let counts: Vec<String> =
        counts.into_iter().filter(|it| it.0 > 0).map(|(n, noun)| counted(n, noun)).collect();
    let (missions, documents) = (counts.join(" and "), counted(plan.documents.len(), "document"));
    output::print(|out| {
        writeln!(out, "{} is valid: {missions} on {documents}", Inert(&path.to_string_lossy()))
    })?;
    Ok(Exit::Passed)
}

pub(super) fn run(args: &RunArgs) -> Result<Exit, Failure> {
    let state_dir = args.state.folder()?;
    let overrides = Overrides {
        state_dir: Some(state_dir.clone()),
        vars: args.vars.all(),
        tape: args.tape.file(),
        // A part of a report must not stand under the name of the whole.
        has_own_reports_only: args.shard.is_some(),
        ..args.reporting.overrides(args.update_baseline)
    };
    let reports = || manifest::reports_of(&args.manifest, &overrides);
    let plan = manifest::load(&args.manifest, &overrides)
        .map_err(Failure::from)
        .inspect_err(|failure| report_refusal(failure, reports()))?;
    let settings = settings_for(&plan, args).inspect_err(|failure| {
        // After a slip in a flag, the last run's reports are still the latest word.
        if let Failure::NotDone(_) = failure {
            report_refusal(failure, plan.reports.clone());
        }
    })?;
    let keeping = match () {
        () if args.dry_run => Keeping::DryRun,
        () if args.ephemeral => Keeping::Ephemeral,
        () => Keeping::Journal(state_dir),
    };
    carry_out(plan, settings, keeping, &args.state, args.reporting.format)
}

fn settings_for(plan: &Plan, args: &RunArgs) -> Result<Settings, Failure> {
    for (flag, key, is_lacking) in [
        ("--bless", "golden", args.bless && plan.golden.is_none()),
        ("--update-baseline", "baseline", args.update_baseline && plan.baseline.is_none()),
    ] {
        if is_lacking {
            let message = format!("`{flag}` has no {key} file to write");
            let help = format!("add `{key} = \"{key}.json\"` at the top of the manifest");
            return Err(Failure::bad_input(message, help));
        }
    }
    let last = match args.failed {
        true => Some(LastResults::of(plan, args.state.store()?.as_ref())?),
        false => None,
    };
    let selection = Selection::new(plan, &args.filter, &args.tag, last)?;
    warn_of_unsaved_comparisons(plan);
    Ok(Settings {
        selection: args.shard.into_iter().fold(selection, |all, number| all.shard(plan, number)),
        jobs: args.jobs.map_or(plan.jobs, Into::into).min(system::most_jobs()),
        fail_fast: args.fail_fast,
        bless: args.bless,
        skips_golden: args.no_golden,
        bless_command: args.shard.is_none().then(|| bless_command(args)),
    })
}

pub(super) fn carry_out(
    plan: Plan,
    settings: Settings,
    keeping: Keeping,
    state: &StateArgs,
    format: ReportFormat,
) -> Result<Exit, Failure> {
    let plan = std::sync::Arc::new(plan);
    let report = session::block_on(async |cancel| {
        let mut progress = Progress::new(settings.selection.count());
        batch::run(plan.clone(), Options { settings, keeping, cancel }, |event| {
            progress.observe(event)
        })
        .await
    });
    let report = report
        .and_then(|report| report.map_err(|error| state.failure(error)))
        .inspect_err(|failure| report_refusal(failure, plan.reports.clone()))?;
    state.deliver(report, format)
}

/// Writes the reports of a run that could not start, so that an earlier run's do not pass for its own.
fn report_refusal(failure: &Failure, mut reports: Vec<ReportFile>) {
    let cause = match failure {
        Failure::NotDone(problem) => problem.to_string(),
        Failure::BadInput(problems) => {
            // The name of a report may be the mistake, so no file is made.
            reports.retain(|report| report.path.is_file());
            problems.to_string()
        }
    };
    let problems = vec![format!("the run did not start: {cause}")];
    let folder = std::env::current_dir().unwrap_or_default();
    let mut report = Report { problems, folder, ..Report::default() };
    report.write_files(&reports);
    for unwritten in &report.problems[1..] {
        session::note(unwritten);
    }
}

/// A file that is written looks like the result, but compared bots only ever edit their own copies.
fn warn_of_unsaved_comparisons(plan: &Plan) {
    let mut warned = HashSet::new();
    for mission in plan.missions.iter().filter(|mission| !mission.spec.review) {
        let Some(original) = plan.documents[mission.document].fork_of else { continue };
        let (original, id) = (&plan.documents[original], &mission.spec.id);
        if (original.output.is_some() || original.in_place) && warned.insert(id) {
            let file = if original.in_place { "file" } else { "`output`" };
            session::note(&format!(
                "warning: `{id}` compares `bots`, so its document's {file} gets none of their edits; \
                 to keep one's, name it as `bot`"
            ));
        }
    }
}

fn bless_command(args: &RunArgs) -> String {
    let manifest = args.manifest.to_string_lossy();
    let mut words = vec!["docmuster", "run"];
    words.extend((manifest != DEFAULT_MANIFEST).then_some(&*manifest));
    words.extend(args.filter.iter().flat_map(|filter| ["--filter", filter]));
    words.extend(args.tag.iter().flat_map(|tag| ["--tag", tag]));
    let vars: Vec<String> =
        args.vars.all().into_iter().map(|(name, value)| format!("{name}={value}")).collect();
    words.extend(vars.iter().flat_map(|var| ["--var", var]));
    // What was just recorded is what the user has seen, and costs nothing more.
    let tape =
        args.tape.replay.as_ref().or(args.tape.record.as_ref()).map(|path| path.to_string_lossy());
    words.extend(tape.iter().flat_map(|path| ["--replay", path]));
    words.push("--bless");
    shlex::try_join(words).unwrap_or_default()
}
