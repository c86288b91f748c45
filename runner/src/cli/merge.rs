use docmuster_document::files;
use docmuster_document::files::RealPaths;
use docmuster_document::input::Problems;
use docmuster_engine::manifest::ReportFile;
use docmuster_engine::report;
use docmuster_engine::report::GoldenFile;

use super::args::MergeArgs;
use super::exit::{Exit, Failure};
use super::output;

pub(super) fn merge(args: &MergeArgs) -> Result<Exit, Failure> {
    let here = std::env::current_dir().unwrap_or_default();
    let reports =
        args.reporting.report.iter().map(|path| ReportFile::new(files::resolve(&here, path)));
    let reports: Vec<ReportFile> = reports.collect::<Result<_, _>>().map_err(Problems::from)?;
    let golden = args.golden.as_ref().map(|path| files::resolve(&here, path));
    let (mut report, is_whole) = report::merge(&args.reports)?;
    let (mut real, of_manifest) =
        (RealPaths::default(), report.golden.as_ref().map(|golden| &golden.path));
    let of_manifest = of_manifest
        .filter(|&path| golden.as_ref().is_none_or(|named| real.of(named) != real.of(path)));
    let kept = args
        .reports
        .iter()
        .chain(of_manifest)
        .chain(report.baseline.as_ref().map(|baseline| &baseline.path));
    let mut taken: Vec<_> = kept.map(|path| real.of(&files::resolve(&here, path))).collect();
    for path in golden.iter().chain(reports.iter().map(|report| &report.path)) {
        if taken.contains(&real.of(path)) {
            let message = format!("`{}` is named for two purposes", files::shown(path));
            return Err(Failure::bad_input(message, "give each file one"));
        }
        taken.push(real.of(path));
    }
    reports.iter().try_for_each(ReportFile::check_replaceable).map_err(Problems::from)?;
    if let Some(path) = &golden {
        let order = report.entries().map(|entry| entry.id.clone()).collect();
        GoldenFile { path, is_whole, order }.settle(&mut report, args.bless);
    }
    let path = report.golden.as_ref().map(|golden| files::shown(&golden.path)).unwrap_or_default();
    let reports_given: Vec<_> = args.reports.iter().map(|path| path.to_string_lossy()).collect();
    let words = ["docmuster", "merge"].into_iter().chain(reports_given.iter().map(|it| &**it));
    let command = shlex::try_join(words.chain(["--golden", &path, "--bless"])).ok();
    report.suggest_blessing(command.filter(|_| !args.bless));
    report.write_files(&reports);
    output::deliver(report, args.reporting.format)
}
