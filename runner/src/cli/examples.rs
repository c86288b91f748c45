//! The examples at the end of each command's `--help`.

/// Each is a command line without the program's name.
macro_rules! examples {
    ($($line:literal),+) => { concat!("Examples:" $(, "\n  docmuster ", $line)+) };
}
pub(super) use examples;

#[cfg(test)]
mod tests {
    use clap::{Command, CommandFactory, Parser};

    use crate::cli::args::Cli;

    fn check(command: &Command, path: &[&str]) {
        let path = [path, &[command.get_name()]].concat();
        let help = command.clone().render_help().to_string();
        let (_, rest) =
            help.split_once("Examples:\n").unwrap_or_else(|| panic!("{path:?} has no example"));
        for line in rest.lines().take_while(|line| !line.is_empty()) {
            let mut words = shlex::split(line).unwrap();
            words.truncate(words.iter().position(|word| word == ">").unwrap_or(words.len()));
            assert_eq!(words[..path.len()], path, "{line}");
            if let Err(error) = Cli::try_parse_from(words) {
                panic!("{line}\n{error}");
            }
        }
        command.get_subcommands().for_each(|inner| check(inner, &path));
    }

    #[test]
    fn every_command_has_examples_of_itself_that_parse() {
        check(&Cli::command(), &[]);
    }
}
