//! What the commands that run missions have in common: the state directory, signals and a runtime.

use std::io::{self, Write};
use std::path::PathBuf;

use docmuster_document::input::Problem;
use docmuster_engine::batch::RunError;
use docmuster_engine::cancel::Cancel;
use docmuster_engine::protocol::ReportFormat;
use docmuster_engine::report::{Inert, Report};
use docmuster_engine::store::{Cause, Refused, Store, StoreError, default_state_dir};
use tokio::runtime::Runtime;

use super::args::StateArgs;
use super::exit::{Exit, Failure};
use super::{output, system};

fn cannot_start(error: io::Error) -> Failure {
    Failure::not_done(format!("cannot start: {error}"))
}

/// A runtime, and a switch that Ctrl-C and SIGTERM turn.
pub(super) fn start() -> Result<(Runtime, Cancel), Failure> {
    let (runtime, cancel) = (Runtime::new().map_err(cannot_start)?, Cancel::default());
    system::cancel_on_signals(cancel.clone()).map_err(cannot_start)?;
    Ok((runtime, cancel))
}

// Inlined, the futures would make every command touch tens of kB of stack.
#[inline(never)]
pub(super) fn block_on<T>(work: impl AsyncFnOnce(Cancel) -> T) -> Result<T, Failure> {
    start().map(|(runtime, cancel)| runtime.block_on(work(cancel)))
}

pub(super) fn note(text: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", Inert(text));
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        let help = match error.cause {
            Cause::Newer(_) => "upgrade docmuster, or choose another with `--state-dir`",
            Cause::Damaged(_) | Cause::Foreign => {
                "it was left as it is; move it away to start afresh, or choose another with `--state-dir`"
            }
            Cause::Linked(_) => "remove the link, or give the real folder with `--state-dir`",
            Cause::Io(_) | Cause::Database(_) => "choose another with `--state-dir`",
        };
        Self::NotDone(Problem::new(error.to_string()).help(help))
    }
}

impl StateArgs {
    pub(super) fn folder(&self) -> Result<PathBuf, Failure> {
        match &self.state_dir {
            Some(folder) => std::path::absolute(folder),
            None => std::env::current_dir().map(|here| default_state_dir(&here)),
        }
        .map_err(cannot_start)
    }

    pub(super) fn store(&self) -> Result<Option<Store>, Failure> {
        Ok(Store::open_if_there(&self.folder()?)?)
    }

    /// A command on the same state directory, ready to paste.
    pub(super) fn command(&self, name: &str) -> String {
        let folder = self.state_dir.as_ref().map(|folder| folder.to_string_lossy());
        let flag = folder.iter().flat_map(|folder| ["--state-dir", folder]);
        shlex::try_join(["docmuster", name].into_iter().chain(flag)).unwrap_or_default()
    }

    fn ways_out(&self) -> String {
        format!(
            "`{}` finishes it, and `{}` ends it",
            self.command("resume"),
            self.command("cancel")
        )
    }

    pub(super) fn failure(&self, error: RunError) -> Failure {
        use docmuster_document::files::LockError;
        let problem = Problem::new(error.to_string());
        Failure::NotDone(match error {
            RunError::Refused(Refused::Store(error)) => return error.into(),
            RunError::NeedsJournal(_) => {
                return Failure::BadInput(
                    problem.help("leave out `--ephemeral`, or use `--dry-run`").into(),
                );
            }
            RunError::Refused(Refused::Interrupted(_) | Refused::InterruptedRemotely(_)) => {
                problem.help(self.ways_out())
            }
            RunError::Lock(LockError::Held { holder, .. }) if holder.contains("http://") => {
problem.help("stop the server, or work through it: with a document's `url`, with `--url`, or with its tools")
}
RunError::Refused(Refused::Running(_) | Refused::RunningRemotely { .. })
            | RunError::Lock(LockError::Held { .. }) => {
                problem.help(format!("wait for that run; if it is stopped, {}", self.ways_out()))
            }
            RunError::Lock(_) => problem.help("name a folder of your own in DOCMUSTER_RUNTIME_DIR"),
            RunError::Answer(..) => problem,
            RunError::Undo(..) => {
                problem.help("nothing was changed; `docmuster inspect` shows the mission's edits")
            }
            RunError::UndoRemotely(..) => {
                problem.help("`docmuster inspect` shows the mission's edits")
            }
            RunError::Plan(_) => problem.help(format!("`{}` ends the run", self.command("cancel"))),
            RunError::Open(..) => problem
                .help("a file's history goes by its path, so if it has been moved, move it back"),
        })
    }

    pub(super) fn deliver(&self, report: Report, format: ReportFormat) -> Result<Exit, Failure> {
        let is_resumable = report.is_resumable;
        let exit = output::deliver(report, format);
        if is_resumable {
            note(&format!("The run has not ended: {}", self.ways_out()));
        }
        exit
    }
}
