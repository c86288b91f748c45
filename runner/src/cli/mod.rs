//! Arguments, the terminal and exit codes.

mod args;
mod ask;
mod check;
mod examples;
mod exit;
mod explore;
mod flags;
mod init;
mod merge;
mod output;
mod page;
mod profile;
mod progress;
mod records;
mod recover;
mod review;
mod run;
mod serve;
mod session;
mod show;
mod system;

use std::io::Write;

use args::{Cli, Command};
use clap::{CommandFactory, Parser};

pub(crate) fn main() -> exit::Exit {
    let result = match Cli::parse().command {
        Command::Run(args) => run::run(&args),
        Command::Check(args) => check::check(args),
        Command::Derive { template } => check::derive(&template),
        Command::Schema { name } => output::print_json(&name.schema()),
        Command::Completions { shell } => completions(shell),
        Command::Validate { manifest, state } => run::validate(&manifest, &state),
        Command::Explore(args) => explore::explore(&args),
        Command::Merge(args) => merge::merge(&args),
        Command::Ask(args) => ask::ask(&args),
        Command::Serve(args) => serve::serve(&args),
        Command::Mcp(args) => serve::mcp(&args),
        Command::List { last, format, state } => records::list(last, format, &state),
        Command::Inspect { id, format, state } => records::inspect(&id, format, &state),
        Command::Resume { id, format, state } => recover::resume(id.as_deref(), format, &state),
        Command::Cancel { id, state } => recover::cancel(id.as_deref(), &state),
        Command::Undo { ids, state } => recover::undo(&ids, &state),
        Command::Prune(args) => records::prune(&args),
        Command::Profile { command, format, state } => profile::profile(&command, format, &state),
        Command::Review { command, format, state } => review::review(&command, format, &state),
        Command::Init { dir } => init::init(&dir),
        Command::Show { document, format, reading } => show::show(&document, format, &reading),
    };
    result.unwrap_or_else(|failure| failure.print())
}

fn completions(shell: clap_complete::Shell) -> Result<exit::Exit, exit::Failure> {
    // Into memory first, because the generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "docmuster", &mut script);
    output::print(|out| out.write_all(&script)).map(|()| exit::Exit::Passed)
}
