//! Selecting the files that git says have changed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use docmuster_document::files::{RealPaths, work_tree};
use docmuster_document::input::Problem;
use docmuster_document::os;

use super::{MissionPlan, Plan, Selection};

impl Selection {
    /// The missions whose file or sidecar differs from the merge base of `reference` and `HEAD`,
    /// uncommitted and untracked files included. A changed brief selects all of its missions, and a
    /// changed baseline or submodule all that it covers.
    pub fn changed_since(plan: &Plan, reference: &str) -> Result<Self, Problem> {
        let (top, mut changed) = changed_files(&plan.folder, reference)?;
        let mut real = RealPaths::default();
        let files = plan.documents.iter().filter_map(|document| document.file());
        let folders: HashSet<PathBuf> =
            files.filter_map(|it| Some(real.of(it).parent()?.to_owned())).collect();
        let nested: HashSet<&Path> =
            folders.iter().filter_map(|folder| work_tree(folder)).collect();
        for inner in nested.into_iter().filter(|&inner| inner != top && inner.starts_with(&top)) {
            // One without a commit is untracked as a whole.
            changed.extend(changed_files(inner, "HEAD").into_iter().flat_map(|(_, files)| files));
        }
        // A link changes with what it points to, and by being pointed elsewhere.
        let mut has_changed = |path: &Path| {
            let link =
                real.of(path.parent().unwrap_or(path)).join(path.file_name().unwrap_or_default());
            changed.contains(&link) || real.of(path).ancestors().any(|it| changed.contains(it))
        };
        let mut is_selected = |mission: &MissionPlan| {
            let (file, brief) =
                (plan.documents[mission.document].file(), mission.spec.terms.brief.as_ref());
            let sidecar = file.zip(brief).and_then(|(file, brief)| brief.sidecar_of(file));
            let brief_files =
                brief.into_iter().flat_map(|brief| brief.files()).map(PathBuf::as_path);
            file.into_iter()
                .chain(sidecar.as_deref())
                .chain(brief_files)
                .chain(plan.baseline.as_ref().map(|it| &*it.path))
                .any(&mut has_changed)
        };
        let missions =
            (0..plan.missions.len()).filter(|&index| is_selected(&plan.missions[index])).collect();
        Ok(Self { missions, is_whole: false, ..Self::default() })
    }
}

/// Also gives the top of the work tree. A submodule is one file to it.
fn changed_files(folder: &Path, reference: &str) -> Result<(PathBuf, HashSet<PathBuf>), Problem> {
    // From a folder below, git would take files that look like a repository for one, and obey them.
    let folder = work_tree(folder).unwrap_or(folder);
    let top = git(folder, &["rev-parse", "--show-toplevel"])?;
    let top = &os::path_from_bytes(top.strip_suffix(b"\n").unwrap_or(&top));
    let base = git(top, &["merge-base", "--end-of-options", reference, "HEAD"]).map_err(|problem| {
        let cause = problem.help.unwrap_or_else(|| "they share no commit".to_owned());
        Problem::new(format!("cannot find where `{reference}` and HEAD part: {cause}"))
            .help("in CI, fetch the whole history: `fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab")
    })?;
    let base = String::from_utf8_lossy(&base);
    let filters = without_filters(top);
    let mut diff: Vec<&str> = filters.iter().flat_map(|setting| ["-c", setting]).collect();
    diff.extend(["diff", "--name-only", "--no-renames", "--no-ext-diff", "--no-textconv", "-z"]);
    diff.extend(["--ignore-submodules=dirty", base.trim(), "--"]);
    let tracked = git(top, &diff)?;
    let untracked = git(top, &["ls-files", "--others", "--exclude-standard", "-z"])?;
    let names = [&tracked, &untracked].into_iter().flat_map(|list| list.split(|&byte| byte == 0));
    let files =
        names.filter(|name| !name.is_empty()).map(|name| top.join(os::path_from_bytes(name)));
    Ok((top.to_owned(), files.collect()))
}

/// Settings that switch off each filter, which a `.gitattributes` could otherwise have git run.
fn without_filters(top: &Path) -> Vec<String> {
    let keys = git(top, &["config", "--name-only", "--get-regexp", r"^filter\."]);
    let keys = String::from_utf8_lossy(&keys.unwrap_or_default()).into_owned();
    keys.lines().map(|key| format!("{key}=")).collect()
}

/// Its standard output. A failure's help is what git said.
fn git(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>, Problem> {
    let mut command = Command::new("git");
    command.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).args(arguments);
    let output = command.current_dir(folder).stdin(Stdio::null()).output();
    let output = output.map_err(|error| {
        Problem::new(format!("`--changed-since` needs git, which did not start: {error}"))
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr)
        .lines()
        .next()
        .map(|line| line.trim_start_matches("fatal: ").to_owned());
    let name = arguments.chunks(2).map(|pair| pair[0]).find(|&first| first != "-c");
    Err(Problem {
        help: said,
        ..Problem::new(format!("`--changed-since` failed in `git {}`", name.unwrap_or_default()))
    })
}
