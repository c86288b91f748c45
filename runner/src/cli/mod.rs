//! Arguments, the terminal and exit codes.

mod args;
mod check;
mod exit;
mod init;
mod output;
mod progress;
mod run;
mod show;

use std::process::ExitCode;

use clap::Parser;

use args::{Cli, Command};

pub fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Run(args) => run::run(&args),
        Command::Check(args) => check::check(&args),
        Command::Validate { manifest } => run::validate(&manifest),
        Command::Init { dir } => init::init(&dir),
        Command::Show { document, format } => show::show(&document, format),
    };
    result.unwrap_or_else(|failure| failure.print()).into()
}
