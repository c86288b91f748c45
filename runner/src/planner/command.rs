use std::path::PathBuf;
use std::time::Duration;

use super::process::{self, tail};
use super::{Cause, PlannerError};
use crate::cancel::Cancel;
use crate::input::Problem;
use crate::protocol::{Decision, Request};

/// A program that is run once a step: a JSON request on standard input, a JSON decision on
/// standard output.
#[derive(Debug)]
pub struct Command {
    pub program: String,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    pub timeout: Duration,
}

impl Command {
    pub async fn decide(
        &self,
        request: &Request<'_>,
        cancel: &Cancel,
    ) -> Result<Decision, PlannerError> {
        let mut input = serde_json::to_vec(request).map_err(|error| PlannerError {
            cause: Cause::Io(error.into()),
            output: String::new(),
        })?;
        input.push(b'\n');
        // Whether a relative program is found from the child's folder depends on the platform.
        let program = if self.program.contains('/') {
            self.folder.join(&self.program)
        } else {
            (&self.program).into()
        };
        let mut command = tokio::process::Command::new(program);
        command.args(&self.arguments).current_dir(&self.folder);
        let output =
            process::run(command, input, self.timeout, cancel.clone()).await.map_err(|error| {
                match error.cause {
                    Cause::NotStarted(_) => {
                        PlannerError { output: self.why_not_started(), ..error }
                    }
                    _ => error,
                }
            })?;
        read_decision(&output.stdout).map_err(|cause| PlannerError {
            cause: Cause::NotADecision(cause),
            output: [tail(&output.stdout), output.stderr].join("\n").trim().to_owned(),
        })
    }

    fn why_not_started(&self) -> String {
        let program = &self.program;
        match (self.folder.join(program).is_file(), program.contains('/')) {
            (true, true) => format!(
                "`{program}` must be executable, and its #! line must name a program and not end in CRLF"
            ),
            (true, false) => format!(
                "`{program}` is not on the PATH; for the file beside the manifest, write `./{program}`"
            ),
            _ if program.contains(' ') => {
                format!("`{program}` was taken for one name; give each word as an item of its own")
            }
            (false, true) => format!("there is no `{program}` from the manifest's folder"),
            (false, false) => format!("there is no `{program}` on the PATH"),
        }
    }
}

fn read_decision(answer: &[u8]) -> Result<Decision, String> {
    let explain = |problem: &Problem| match &problem.help {
        Some(help) => format!("{problem} ({help})"),
        None => problem.to_string(),
    };
    let text = str::from_utf8(answer).map_err(|_| "it is not UTF-8")?;
    Decision::from_json(text)
        .map_err(|problems| problems.0.iter().take(5).map(explain).collect::<Vec<_>>().join("; "))
}
