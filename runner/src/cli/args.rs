use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use docmuster::manifest::Overrides;
use docmuster::names::Named;
use docmuster::protocol::ReportFormat;
use docmuster::schemas::SchemaName;

pub const DEFAULT_MANIFEST: &str = "docmuster.toml";

const EXIT_CODES: &str = "\
Exit codes:
  0    Everything passed
  1    A requirement, a mission or the golden file failed
  2    Bad usage, manifest, brief or profile; nothing ran
  3    Something could not be done: a planner, a file or the journal
  130  Interrupted";

/// Run bots on Markdown documents and verify their work
#[derive(Parser)]
#[command(name = "docmuster", version, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a manifest's missions, report on them and compare with the golden file
    Run(RunArgs),
    /// Verify documents against a brief
    Check(CheckArgs),
    /// Find every mistake in a manifest, and run nothing
    Validate {
        #[arg(default_value = DEFAULT_MANIFEST)]
        manifest: PathBuf,
    },
    /// Write a small project that passes at once
    Init {
        /// Where to write it. No file is overwritten
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    /// Show a document's blocks and their paths
    Show {
        document: PathBuf,
        #[arg(long, value_enum, default_value_t = ShowFormat::Outline)]
        format: ShowFormat,
        #[command(flatten)]
        reading: ReadingArgs,
    },
    /// Print a brief that requires a template's sections and front matter keys
    Derive { template: PathBuf },
    /// Print a JSON Schema, for editors and programs
    Schema {
        #[arg(value_parser = named::<SchemaName>())]
        name: SchemaName,
    },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct RunArgs {
    #[arg(default_value = DEFAULT_MANIFEST)]
    pub manifest: PathBuf,
    /// Most missions in flight [default: the manifest's `jobs`, or 8]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Run the missions whose id matches, and those that they depend on. Repeatable
    #[arg(long, value_name = "GLOB")]
    pub filter: Vec<String>,
    /// Run the missions with this tag, and those that they depend on. Repeatable
    #[arg(long)]
    pub tag: Vec<String>,
    /// Write the golden file, if every mission passes
    #[arg(long)]
    pub bless: bool,
    /// Show each mission's edits, and write no document, journal or golden file
    #[arg(long, conflicts_with = "update_baseline")]
    pub dry_run: bool,
    /// Write the manifest's baseline with all current findings, and no output
    #[arg(long, conflicts_with = "bless")]
    pub update_baseline: bool,
    /// Where the journal is kept [default: .docmuster at the top of the git work tree]
    #[arg(long, value_name = "DIR")]
    pub state_dir: Option<PathBuf>,
    #[command(flatten)]
    pub reporting: Reporting,
}

#[derive(Args)]
pub struct CheckArgs {
    /// The requirements, as JSON, TOML or YAML
    #[arg(long, value_name = "FILE")]
    pub brief: PathBuf,
    /// Files, folders or globs
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Leave out the files that match, in gitignore's syntax. Repeatable
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Known findings, which do not fail
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write the baseline with all current findings
    #[arg(long, requires = "baseline")]
    pub update_baseline: bool,
    /// Check only the files that differ from where REF and HEAD part
    #[arg(long, value_name = "REF")]
    pub changed_since: Option<String>,
    #[command(flatten)]
    pub reading: ReadingArgs,
    #[command(flatten)]
    pub reporting: Reporting,
}

#[derive(Args, Default)]
pub struct ReadingArgs {
    /// A ProseMirror schema spec, in place of the built-in one
    #[arg(long, value_name = "FILE")]
    pub schema: Option<PathBuf>,
    /// The XML fragment of a .yjs document [default: default]
    #[arg(long, value_name = "NAME")]
    pub fragment: Option<String>,
}

#[derive(Args)]
pub struct Reporting {
    /// The format of the report on standard output
    #[arg(long, default_value = "human", value_parser = named::<ReportFormat>())]
    pub format: ReportFormat,
    /// Also write a report to this file, whose extension picks the format. Repeatable
    #[arg(long, value_name = "PATH")]
    pub report: Vec<PathBuf>,
}

impl Reporting {
    pub fn overrides(&self, update_baseline: bool) -> Overrides {
        Overrides { reports: self.report.clone(), update_baseline }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ShowFormat {
    /// Each block with its path
    Outline,
    /// ProseMirror JSON
    Json,
    Markdown,
}

fn named<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::names()).try_map(|name| T::from_name(&name).ok_or("unknown name"))
}
