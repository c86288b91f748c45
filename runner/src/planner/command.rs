use std::path::PathBuf;
use std::time::Duration;

use super::process::{self, tail};
use super::{Cause, PlannerError};
use crate::cancel::Cancel;
use crate::input::{Problem, Reader, Syntax};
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
        let output = process::run(command, &input, self.timeout, cancel).await?;
        read_decision(&output.stdout).map_err(|cause| PlannerError {
            cause: Cause::NotADecision(cause),
            output: [tail(&output.stdout), output.stderr].join("\n").trim().to_owned(),
        })
    }
}

fn read_decision(answer: &[u8]) -> Result<Decision, String> {
    let explain = |problem: &Problem| match &problem.help {
        Some(help) => format!("{problem} ({help})"),
        None => problem.to_string(),
    };
    let text = str::from_utf8(answer).map_err(|_| "it is not UTF-8")?;
    let reader = Reader::new("answer", text, Syntax::Json).map_err(|problem| explain(&problem))?;
    let decision = Decision::read(reader.root("decision"), None);
    reader
        .finish(decision)
        .map_err(|problems| problems.0.iter().take(5).map(explain).collect::<Vec<_>>().join("; "))
}
