use std::path::PathBuf;
use std::time::Duration;

use super::process::{self, Output};
use super::{Cause, PlannerError, answer};
use crate::cancel::Cancel;
use crate::protocol::{Decision, Request};
use crate::secrets::Secrets;

/// A program that is run once a step: a JSON request on standard input, a JSON decision on
/// standard output.
pub struct Command {
    pub program: String,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    pub timeout: Duration,
    pub secrets: Secrets,
}

impl Command {
    pub async fn decide(
        &self,
        request: &Request<'_>,
        cancel: &Cancel,
    ) -> Result<Decision, PlannerError> {
        let mut input = serde_json::to_vec(request).map_err(|error| Cause::Io(error.into()))?;
        input.push(b'\n');
        let mut process = tokio::process::Command::new(self.program_path());
        process.args(&self.arguments).current_dir(&self.folder);
        let Output { stdout, stderr, failure } = self.run(process, input, cancel).await?;
        if let Some(cause) = failure {
            return Err(PlannerError::new(cause, self.secrets.tail(&stderr)));
        }
        answer::of_command(&stdout, request, &self.secrets)
            .map_err(|cause| PlannerError::new(cause, self.said(&stdout, &stderr)))
    }

    /// Whether a relative program is found from the child's folder depends on the platform.
    pub(super) fn program_path(&self) -> PathBuf {
        if self.program.contains('/') {
            self.folder.join(&self.program)
        } else {
            (&self.program).into()
        }
    }

    pub(super) async fn run(
        &self,
        process: tokio::process::Command,
        input: Vec<u8>,
        cancel: &Cancel,
    ) -> Result<Output, PlannerError> {
        let ran = process::run(process, input, self.timeout, cancel.clone()).await;
        ran.map_err(|error| {
            PlannerError::new(Cause::NotStarted(error), self.secrets.hide(&self.why_not_started()))
        })
    }

    /// The ends of both streams, for a person.
    pub(super) fn said(&self, stdout: &[u8], stderr: &[u8]) -> String {
        [stdout, stderr].map(|stream| self.secrets.tail(stream)).join("\n").trim().to_owned()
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
