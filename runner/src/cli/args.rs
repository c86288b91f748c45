use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use docmuster_document::names::Named;
use docmuster_engine::manifest::{Overrides, ShardNumber, TapeFile};
use docmuster_engine::protocol::{Character, Personality, ReportFormat, Role};
use docmuster_engine::scenario::DEFAULT_BOUND;
use docmuster_engine::schemas::SchemaName;
use serde::Serialize;

use super::examples::examples;

pub(super) const DEFAULT_MANIFEST: &str = "docmuster.toml";

const EXIT_CODES: &str = "\
Exit codes:
  0    Everything passed
  1    A requirement, a mission or the golden file failed
  2    Bad usage, manifest, brief or profile; nothing ran
  3    Something could not be done: a planner, a file or the journal
  130  Interrupted, with the state saved";

/// Run bots on Markdown documents and verify their work
#[derive(Parser)]
#[command(name = "docmuster", version, after_help = format!("{}\n\n{EXIT_CODES}", examples!("init", "run")))]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

// Setting up the flags of every command would take a fifth of the time of a small check.
#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// Run a manifest's missions, report on them and compare with the golden file
    #[command(after_help = examples!("run", "run nightly.toml --filter 'risks*' --dry-run"))]
    Run(RunArgs),
    /// Verify documents against a brief
    #[command(after_help = examples!(
        "check --brief brief.yaml docs",
        "check --brief brief.yaml docs --changed-since origin/main --format github"
    ))]
    Check(CheckArgs),
    /// Find every mistake in a manifest, and run nothing
    #[command(after_help = examples!("validate nightly.toml"))]
    Validate {
        #[arg(default_value = DEFAULT_MANIFEST)]
        manifest: PathBuf,
        #[command(flatten)]
        state: StateArgs,
    },
    /// Try every schedule of each scenario, and show a shortest one that fails
    #[command(after_help = examples!("explore --filter both-tick"))]
    Explore(ExploreArgs),
    /// Join the JSON reports of all shards
    #[command(after_help = examples!("merge part-1.json part-2.json --report report.html"))]
    Merge(MergeArgs),
    /// Give one bot one mission on a file, which is edited in place
    #[command(after_help = examples!(
        "ask notes.md 'List the risks.' --command 'python3 bot.py'",
        "ask notes.md 'Tighten it.' --planner claude --brief brief.yaml --review"
    ))]
    Ask(Box<AskArgs>),
    /// Keep documents open for editors, agents and bots, and their files in step
    #[command(after_help = examples!("serve docs --brief brief.yaml"))]
    Serve(super::serve::ServeArgs),
    /// Let an agent such as Claude Code edit one document, over MCP on standard input and output
    #[command(after_help = examples!("mcp notes.md --brief brief.yaml"))]
    Mcp(super::serve::McpArgs),
    /// List the records of missions, oldest first
    #[command(after_help = examples!("list --last 10"))]
    List {
        /// Only the newest N, and those of runs that have not ended
        #[arg(long, value_name = "N")]
        last: Option<usize>,
        #[arg(long, value_enum, default_value_t)]
        format: ListFormat,
        #[command(flatten)]
        state: StateArgs,
    },
    /// Show a mission's result, steps and edits
    #[command(after_help = examples!("inspect rec-12"))]
    Inspect {
        /// A record's id, or a mission's for its newest record
        id: String,
        #[arg(long, value_enum, default_value_t)]
        format: ListFormat,
        #[command(flatten)]
        state: StateArgs,
    },
    /// Finish the runs that were interrupted
    #[command(after_help = examples!("resume"))]
    Resume {
        /// Only the run that has this record or mission
        id: Option<String>,
        /// The format of each report on standard output
        #[arg(long, default_value = "human", value_parser = named::<ReportFormat>())]
        format: ReportFormat,
        #[command(flatten)]
        state: StateArgs,
    },
    /// End the runs that were interrupted, and undo their unfinished missions
    #[command(after_help = examples!("cancel rec-12"))]
    Cancel {
        /// Only the run that has this record or mission
        id: Option<String>,
        #[command(flatten)]
        state: StateArgs,
    },
    /// Take back one mission's edits to a file, and spare everyone else's
    #[command(after_help = examples!("undo rec-12"))]
    Undo {
        /// A record's id, or a mission's for its newest record. A mission on a glob stands for all of its files
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        #[command(flatten)]
        state: StateArgs,
    },
    /// Remove the records of runs that have ended. Their missions can then no longer be undone
    #[command(after_help = examples!("prune --older-than 30d --keep 5", "prune --all"))]
    Prune(PruneArgs),
    /// Save and show the profiles that any manifest, and `ask`, can use
    #[command(after_help = examples!("profile create mori", "profile list"))]
    Profile {
        #[command(subcommand)]
        command: ProfileCommand,
        #[arg(long, global = true, value_enum, default_value_t)]
        format: ListFormat,
        #[command(flatten)]
        state: StateArgs,
    },
    /// List, accept and reject the edits that bots have proposed
    #[command(after_help = examples!("review list", "review accept p-3f9c01d2ab"))]
    Review {
        #[command(subcommand)]
        command: ReviewCommand,
        #[arg(long, global = true, value_enum, default_value_t)]
        format: ListFormat,
        #[command(flatten)]
        state: StateArgs,
    },
    /// Write a small project that passes at once
    #[command(after_help = examples!("init demo"))]
    Init {
        /// Where to write it. No file is overwritten
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    /// Show a document's blocks and their paths
    #[command(after_help = examples!("show notes.md"))]
    Show {
        document: PathBuf,
        #[arg(long, value_enum, default_value_t = ShowFormat::Outline)]
        format: ShowFormat,
        #[command(flatten)]
        reading: ReadingArgs,
    },
    /// Print a brief that requires a template's sections and front matter keys
    #[command(after_help = examples!("derive template.md > brief.json"))]
    Derive { template: PathBuf },
    /// Print a JSON Schema, for editors and programs
    #[command(after_help = examples!("schema manifest > manifest.schema.json"))]
    Schema {
        #[arg(value_parser = named::<SchemaName>())]
        name: SchemaName,
    },
    /// Print completions for a shell
    #[command(after_help = examples!("completions zsh > _docmuster"))]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(super) struct RunArgs {
    #[arg(default_value = DEFAULT_MANIFEST)]
    pub manifest: PathBuf,
    /// Most missions in flight [default: the manifest's `jobs`, or 8]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Run the missions and scenarios whose id matches, and those that they depend on. Repeatable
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
    /// Run the missions that did not pass when they last ran, and those that they depend on
    #[arg(long)]
    pub failed: bool,
    /// Start no more missions once one has not passed
    #[arg(long)]
    pub fail_fast: bool,
    /// Keep no journal. Not for documents that are edited in place
    #[arg(long)]
    pub ephemeral: bool,
    /// Run only one share of the missions, counting from 1; `merge` joins the reports
    #[arg(long, value_name = "I/N", conflicts_with_all = ["bless", "update_baseline", "failed", "record"])]
    pub shard: Option<ShardNumber>,
    /// Do not compare with the golden file, as on a night with new input
    #[arg(long, conflicts_with_all = ["bless", "shard"])]
    pub no_golden: bool,
    #[command(flatten)]
    pub vars: VarArgs,
    #[command(flatten)]
    pub tape: TapeArgs,
    #[command(flatten)]
    pub state: StateArgs,
    #[command(flatten)]
    pub reporting: Reporting,
}

#[derive(Args)]
pub(super) struct ExploreArgs {
    #[arg(default_value = DEFAULT_MANIFEST)]
    pub manifest: PathBuf,
    /// Explore the scenarios whose id matches. Repeatable
    #[arg(long, value_name = "GLOB")]
    pub filter: Vec<String>,
    /// Explore the scenarios with this tag. Repeatable
    #[arg(long)]
    pub tag: Vec<String>,
    /// Most distinct states to visit in one scenario
    #[arg(long, value_name = "N", default_value_t = const { NonZeroUsize::new(DEFAULT_BOUND).unwrap() })]
    pub max_states: NonZeroUsize,
    #[command(flatten)]
    pub vars: VarArgs,
    /// How many threads search [default: all cores, or with bots to wait for, the manifest's `jobs`]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    pub state: StateArgs,
    #[command(flatten)]
    pub reporting: Reporting,
}

#[derive(Args)]
pub(super) struct MergeArgs {
    /// The JSON report of each shard
    #[arg(required = true, value_name = "REPORT")]
    pub reports: Vec<PathBuf>,
    /// Compare with this golden file, whatever the shards were compared with
    #[arg(long, value_name = "FILE")]
    pub golden: Option<PathBuf>,
    /// Write the golden file, if every mission passed
    #[arg(long, requires = "golden")]
    pub bless: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}

#[derive(Args)]
pub(super) struct VarArgs {
    /// A value for templates and planners, under `vars`. Repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = name_and_value)]
    var: Vec<(String, String)>,
}

impl VarArgs {
    pub(super) fn all(&self) -> BTreeMap<String, String> {
        self.var.iter().cloned().collect()
    }
}

fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(name, _)| !name.is_empty());
    pair.map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("write it as in day=Monday")
}

#[derive(Args)]
pub(super) struct TapeArgs {
    /// Write each planner's requests and answers to this file
    #[arg(long, value_name = "FILE", conflicts_with = "replay")]
    pub record: Option<PathBuf>,
    /// Answer from a recording, and call no planner
    #[arg(long, value_name = "FILE")]
    pub replay: Option<PathBuf>,
}

impl TapeArgs {
    pub(super) fn file(&self) -> Option<TapeFile> {
        self.record.clone().map(TapeFile::Record).or(self.replay.clone().map(TapeFile::Replay))
    }
}

#[derive(Args)]
pub(super) struct PruneArgs {
    /// Only those that ended at least this long ago, such as 30d
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub older_than: Option<Duration>,
    /// Spare the newest N runs
    #[arg(long, value_name = "N")]
    pub keep: Option<usize>,
    /// All of them
    #[arg(long, conflicts_with_all = ["older_than", "keep"])]
    pub all: bool,
    #[command(flatten)]
    pub state: StateArgs,
}

#[derive(Args)]
pub(super) struct StateArgs {
    /// Where the journal is kept [default: .docmuster at the top of the git work tree]
    #[arg(long, global = true, value_name = "DIR")]
    pub state_dir: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct AskArgs {
    pub document: String,
    /// What the bot is to do
    pub objective: String,
    /// What the document must be like afterwards, as JSON, TOML or YAML
    #[arg(long, value_name = "FILE")]
    pub brief: Option<String>,
    /// The mission's id, for `inspect` and `undo`
    #[arg(long, default_value = "ask")]
    pub id: String,
    /// A standing instruction for the planner. Repeatable
    #[arg(long, value_name = "TEXT")]
    pub rule: Vec<String>,
    /// The Jinja template of a template bot
    #[arg(long, value_name = "TEXT")]
    pub template: Option<String>,
    #[command(flatten)]
    pub vars: VarArgs,
    #[command(flatten)]
    pub tape: TapeArgs,
    /// Show the edits, and write no document or journal
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub reading: ReadingArgs,
    /// The server that has the document, which is then a name there and not a file
    #[arg(long)]
    pub url: Option<String>,
    /// The environment variable that holds the server's token
    #[arg(long, value_name = "NAME", requires = "url")]
    pub token_env: Option<String>,
    /// Write to a server that has no revision check and no receipts
    #[arg(long, requires = "url")]
    pub unguarded: bool,
    #[command(flatten)]
    pub state: StateArgs,
    #[command(flatten)]
    pub reporting: Reporting,
    /// The kind of bot [default: command]
    #[arg(long, help_heading = "Bot", value_parser = ["template", "command", "codex", "claude", "openai", "anthropic"])]
    pub planner: Option<String>,
    /// The bot's program and its arguments, split like a shell's words
    #[arg(long, help_heading = "Bot", required_unless_present = "planner")]
    pub command: Option<String>,
    #[command(flatten, next_help_heading = "Bot")]
    pub bot_keys: BotKeys,
    /// A saved profile, whose keys the flags below override [default: a writer called bot]
    #[arg(long, help_heading = "Profile", value_name = "ID")]
    pub profile: Option<String>,
    #[command(flatten, next_help_heading = "Profile")]
    pub profile_keys: ProfileKeys,
    #[command(flatten, next_help_heading = "Mission")]
    pub mission_keys: MissionKeys,
}

#[derive(Args, Serialize)]
pub(super) struct BotKeys {
    /// The model's name at its provider
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Another server than the provider's own, such as http://localhost:8080/v1
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The environment variable that holds the key
    #[arg(long, value_name = "NAME")]
    api_key_env: Option<String>,
    /// Most tokens in one answer
    #[arg(long, value_name = "N")]
    max_output_tokens: Option<u32>,
    /// Most bytes in one prompt [default: 524288]
    #[arg(long, value_name = "BYTES")]
    max_input: Option<u32>,
    /// How long one call may take [default: 10m for a model, 120s for a command]
    #[arg(long, value_name = "TIME")]
    timeout: Option<String>,
}

#[derive(Args, Serialize)]
pub(super) struct MissionKeys {
    /// The heading of the only section that the bot sees and edits. Repeat it for nested ones
    #[arg(long, value_name = "HEADING")]
    scope: Vec<String>,
    /// Most planner calls [default: 8]
    #[arg(long, value_name = "N")]
    max_steps: Option<u32>,
    /// Finish as soon as the brief passes
    #[arg(long, value_parser = ["verified"], requires = "brief")]
    until: Option<String>,
    /// What becomes of the edits if the mission does not complete [default: undo]
    #[arg(long, value_parser = ["undo", "keep"])]
    on_failure: Option<String>,
    /// An ending that passes: completed, or a reason. Repeatable
    #[arg(long, value_name = "ENDING")]
    expect: Vec<String>,
    /// Let the bot make the same edit twice in a row
    #[arg(long)]
    allow_repeat: bool,
    /// Leave the file as it is, and make the edits proposals for `docmuster review`
    #[arg(long)]
    review: bool,
}

#[derive(Args, Serialize)]
pub(super) struct ProfileKeys {
    /// What people see [default: the id]
    #[arg(long)]
    name: Option<String>,
    /// A reviewer cannot edit [default: writer]
    #[arg(long, value_parser = named::<Role>())]
    role: Option<Role>,
    #[arg(long, value_parser = named::<Character>())]
    character: Option<Character>,
    #[arg(long, value_parser = named::<Personality>())]
    personality: Option<Personality>,
    /// Such as '#d05626'
    #[arg(long)]
    color: Option<String>,
}

#[derive(Subcommand)]
pub(super) enum ProfileCommand {
    /// Save a new profile. One that exists is never replaced
    #[command(after_help = examples!("profile create nuri --role reviewer --character owl"))]
    Create {
        #[arg(value_parser = NonEmptyStringValueParser::new())]
        id: String,
        #[command(flatten)]
        keys: ProfileKeys,
    },
    /// List the saved profiles
    #[command(after_help = examples!("profile list --format json"))]
    List,
    /// Show one saved profile
    #[command(after_help = examples!("profile show nuri"))]
    Show { id: String },
}

#[derive(Subcommand)]
pub(super) enum ReviewCommand {
    /// Show the pending proposals and the open comment threads
    #[command(after_help = examples!("review list notes.md"))]
    List {
        /// Only those of this file
        document: Option<PathBuf>,
        /// Have the threads in JSON too
        #[arg(long)]
        comments: bool,
    },
    /// Make the edits of proposals, and save their files
    #[command(after_help = examples!("review accept p-3f9c01d2ab"))]
    Accept {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Drop proposals
    #[command(after_help = examples!("review reject p-3f9c01d2ab"))]
    Reject {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum ListFormat {
    #[default]
    Human,
    Json,
}

#[derive(Args)]
pub(super) struct CheckArgs {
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
pub(super) struct ReadingArgs {
    /// A ProseMirror schema spec, in place of the built-in one
    #[arg(long, value_name = "FILE")]
    pub schema: Option<PathBuf>,
    /// The XML fragment of a .yjs document [default: default]
    #[arg(long, value_name = "NAME")]
    pub fragment: Option<String>,
}

#[derive(Args)]
pub(super) struct Reporting {
    /// The format of the report on standard output
    #[arg(long, default_value = "human", value_parser = named::<ReportFormat>())]
    pub format: ReportFormat,
    /// Also write a report to this file, whose extension picks the format. Repeatable
    #[arg(long, value_name = "PATH")]
    pub report: Vec<PathBuf>,
}

impl Reporting {
    pub(super) fn overrides(&self, update_baseline: bool) -> Overrides {
        Overrides { reports: self.report.clone(), update_baseline, ..Overrides::default() }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum ShowFormat {
    /// Each block with its path
    Outline,
    /// ProseMirror JSON
    Json,
    Markdown,
}

fn named<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::names()).try_map(|name| T::from_name(&name).ok_or("unknown name"))
}
