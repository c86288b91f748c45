use docmuster::{batch, manifest};

use super::args::CheckArgs;
use super::exit::{Exit, Failure};
use super::output;

pub fn check(args: &CheckArgs) -> Result<Exit, Failure> {
    let plan = manifest::plan_check(&args.brief, &args.paths, &args.reporting.report)?;
    output::deliver(batch::check(&plan), &plan, args.reporting.format)
}
