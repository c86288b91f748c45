use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use docmuster_document::input::{Problem, Problems};
use docmuster_engine::report::Inert;

use super::args::DEFAULT_MANIFEST;
use super::exit::{Exit, Failure};
use super::output;

const STARTER: [(&str, &str); 3] = [
    (DEFAULT_MANIFEST, include_str!("starter/docmuster.toml")),
    ("briefs/plan.toml", include_str!("starter/plan.toml")),
    ("documents/plan.md", include_str!("starter/plan.md")),
];
/// What running the starter writes, which must not replace a file of the user's either.
const WRITTEN_BY_RUN: [&str; 2] = ["out/plan.md", "out/report.json"];

pub(super) fn init(folder: &Path) -> Result<Exit, Failure> {
    let path_of =
        |name: &str| if folder == Path::new(".") { name.into() } else { folder.join(name) };
    let names = STARTER.iter().map(|&(name, _)| name).chain(WRITTEN_BY_RUN);
    let in_the_way =
        names.map(path_of).filter(|path| path.symlink_metadata().is_ok()).map(|path| {
            Problem::new(format!("`{}` exists already", path.display())).help(
                "`init` overwrites nothing; give it another folder, as in `docmuster init demo`",
            )
        });
    if let Some(problem) = in_the_way.into_iter().next() {
        return Err(Problems::from(problem).into());
    }
    let mut said = String::new();
    for (name, content) in STARTER {
        let path = path_of(name);
        let write = || {
            path.parent().map(fs::create_dir_all).transpose()?;
            File::create_new(&path)?.write_all(content.as_bytes())
        };
        write().map_err(|error| {
            Failure::not_done(format!("cannot write `{}`: {error}", path.display()))
        })?;
        said += &format!("Wrote {}\n", Inert(&path.to_string_lossy()));
    }
    let manifest = path_of(DEFAULT_MANIFEST);
    let manifest = manifest.to_string_lossy();
    let words = ["docmuster", "run"]
        .into_iter()
        .chain((manifest != DEFAULT_MANIFEST).then_some(&*manifest));
    output::print(|out| {
        writeln!(out, "{said}\nNow try: {}", Inert(&shlex::try_join(words).unwrap_or_default()))
    })?;
    Ok(Exit::Passed)
}
