use std::path::Path;

use docmuster_document::input::{Problem, Problems};
use docmuster_engine::manifest::{Check, Selection};
use docmuster_engine::report::settle_baseline;
use docmuster_engine::{batch, manifest};

use super::args::CheckArgs;
use super::exit::{Exit, Failure};
use super::{output, show};

pub(super) fn check(args: CheckArgs) -> Result<Exit, Failure> {
    let check = Check {
        brief: args.brief,
        paths: args.paths,
        exclude: args.exclude,
        baseline: args.baseline,
        schema: args.reading.schema,
        fragment: args.reading.fragment,
    };
    let plan = manifest::plan_check(&check, &args.reporting.overrides(args.update_baseline))?;
    let selection = match &args.changed_since {
        Some(reference) => Selection::changed_since(&plan, reference).map_err(Problems::from)?,
        None => Selection::whole(&plan),
    };
    if selection.missions.len() > batch::FEW_FILES {
        // This thread works too, which saves starting one. Without it, the usual pool serves.
        let _ = rayon::ThreadPoolBuilder::new().use_current_thread().build_global();
    }
    let mut report = batch::check(&plan, &selection);

    settle_baseline(&mut report, &plan, &selection);
    report.write_files(&plan.reports);
    output::deliver(report, args.reporting.format)
}

pub(super) fn derive(template: &Path) -> Result<Exit, Failure> {
    let brief = docmuster_check::derive(show::open(template, &Default::default())?.tree())
        .map_err(|error| {
            Problems::from(Problem::new(format!(
                "cannot derive a brief from `{}`: {error}",
                template.display()
            )))
        })?;
    output::print_json(&brief)
}
