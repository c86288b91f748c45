//! Arguments, the terminal and exit codes.

mod args;
mod check;
mod exit;
mod init;
mod output;
mod progress;
mod run;
mod show;
mod system;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use args::{Cli, Command};

pub fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Run(args) => run::run(&args),
        Command::Check(args) => check::check(args),
        Command::Derive { template } => check::derive(&template),
        Command::Schema { name } => output::print_json(&name.schema()),
        Command::Completions { shell } => completions(shell),
        Command::Validate { manifest } => run::validate(&manifest),
        Command::Init { dir } => init::init(&dir),
        Command::Show { document, format, reading } => show::show(&document, format, &reading),
    };
    result.unwrap_or_else(|failure| failure.print()).into()
}

fn completions(shell: clap_complete::Shell) -> Result<exit::Exit, exit::Failure> {
    // Into memory first, because the generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "docmuster", &mut script);
    output::print(|out| out.write_all(&script)).map(|()| exit::Exit::Passed)
}
