//! `serve` and `mcp`.

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use docmuster_document::files;
use docmuster_document::input::Problem;
use docmuster_engine::cancel::Cancel;
use docmuster_engine::manifest;
use docmuster_engine::manifest::{Overrides, Plan};
use docmuster_engine::protocol::Profile;
use docmuster_server::{Gate, Offer, Server, Tools, files_at, serve_stdio, without_aliases};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::args::{BotKeys, DEFAULT_MANIFEST, ProfileKeys, ReadingArgs, StateArgs};
use super::exit::{Exit, Failure};
use super::flags::{as_table, bot_table, with, without_places};
use super::session::{self, note};
use super::{output, profile, system};

const TOKEN: &str = "DOCMUSTER_TOKEN";
/// What the records of files that were named one by one give as their manifest.
const SERVE: &str = "serve";

#[derive(Args)]
pub(super) struct ServeArgs {
    /// A manifest, or files and folders to edit in place
    #[arg(default_value = DEFAULT_MANIFEST, value_name = "MANIFEST or PATH")]
    paths: Vec<PathBuf>,
    /// The address to listen on. Beyond loopback, put a proxy with TLS in front
    #[arg(long, default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// 0 for any that is free
    #[arg(long, default_value_t = 4680)]
    port: u16,
    /// Another name by which the server is reached. Repeatable
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// A web page that may connect, such as http://localhost:5173. Repeatable
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    #[command(flatten)]
    files: FileArgs,
    /// The kind of bot that takes the workspace's tasks [default: command]
    #[arg(long, help_heading = "Bot", value_parser = ["command", "codex", "claude", "openai", "anthropic"])]
    planner: Option<String>,
    /// The bot's program and its arguments, split like a shell's words
    #[arg(long, help_heading = "Bot")]
    command: Option<String>,
    #[command(flatten, next_help_heading = "Bot")]
    bot_keys: BotKeys,
}

#[derive(Args)]
pub(super) struct McpArgs {
    /// A file to edit in place, or with --url the name of a served document
    document: PathBuf,
    /// A docmuster server that has the document
    #[arg(long, conflicts_with_all = ["brief", "schema", "fragment"])]
    url: Option<String>,
    /// The variable that holds the server's token
    #[arg(long, value_name = "NAME", default_value = TOKEN)]
    token_env: String,
    #[command(flatten)]
    files: FileArgs,
    /// A saved profile, whose keys the flags below override [default: a writer called agent]
    #[arg(long, help_heading = "Profile", value_name = "ID")]
    profile: Option<String>,
    #[command(flatten, next_help_heading = "Profile")]
    profile_keys: ProfileKeys,
}

#[derive(Args)]
struct FileArgs {
    /// What the `verify` tool checks, as JSON, TOML or YAML
    #[arg(long, value_name = "FILE")]
    brief: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadingArgs,
    #[command(flatten)]
    state: StateArgs,
}

fn manifest_among(paths: &[PathBuf]) -> Option<&Path> {
    match paths {
        [path] if path.extension().is_some_and(|it| it == "toml") => Some(path),
        _ => None,
    }
}

fn offer_of(paths: &[PathBuf]) -> Offer {
    let here = std::env::current_dir().unwrap_or_default();
    match manifest_among(paths) {
        Some(_) => Offer::Manifest,
        None => Offer::Paths(paths.iter().map(|path| files::resolve(&here, path)).collect()),
    }
}

/// The names of the documents that paths stand for.
fn names_of(paths: &[PathBuf]) -> Result<Vec<String>, Failure> {
    let here = std::env::current_dir().unwrap_or_default();
    let mut all = Vec::new();
    for given in paths {
        let found = files_at(&files::resolve(&here, given))
            .map_err(|error| Failure::not_done(error.to_string()))?;
        if found.is_empty() {
            return Err(Failure::bad_input(
                format!("there is no Markdown file in `{}`", given.display()),
                "name another folder, or a file",
            ));
        }
        all.extend(found);
    }
    Ok(without_aliases(all).iter().map(|path| files::relative(path, &here)).collect())
}

impl FileArgs {
    fn plan(&self, paths: &[PathBuf], bot: Option<Value>) -> Result<Plan, Failure> {
        let overrides = Overrides {
            state_dir: Some(self.state.folder()?),
            needs_no_missions: true,
            ..Overrides::default()
        };
        let ReadingArgs { schema, fragment } = &self.reading;
        if let Some(manifest) = manifest_among(paths) {
            if self.brief.is_some() || schema.is_some() || fragment.is_some() || bot.is_some() {
                return Err(Failure::bad_input(
                    "`--brief`, `--schema`, `--fragment` and a bot's flags are for files",
                    "put them in the manifest",
                ));
            }
            return Ok(manifest::load(manifest, &overrides)?);
        }
        let document = |name: &String| {
            with(self.reading.document_table(name), json!({ "path": name, "in_place": true }))
        };
        let documents: Value = names_of(paths)?.iter().map(document).collect();
        let briefs = self
            .brief
            .as_ref()
            .map(|file| [json!({ "id": "brief", "file": file.to_string_lossy() })]);
        let [first, ..] = Profile::built_in();
        let text = toml::to_string(&as_table(
            &json!({ "version": 1, "documents": documents, "briefs": briefs, "profiles": bot.as_ref().map(|_| [first]), "bots": bot.map(|bot| [bot]) }),
        ))
        .unwrap_or_default();
        Ok(manifest::load_text(Path::new(SERVE), text, &overrides)
            .map_err(|it| without_places(it, |file| file.name == SERVE))?)
    }

    async fn open(
        &self,
        plan: Plan,
        paths: &[PathBuf],
        holder: &str,
        stop: Cancel,
    ) -> Result<Arc<Server>, Failure> {
        Server::open(plan, &offer_of(paths), &self.state.folder()?, holder, Box::new(note), stop)
            .await
            .map_err(|error| self.state.failure(error))
    }

    /// Runs a server beside `front`, which stops it by ending.
    async fn run(
        &self,
        server: &Arc<Server>,
        stop: &Cancel,
        front: impl Future<Output = Result<(), Failure>>,
    ) -> Result<Exit, Failure> {
        let front = async {
            let ended = front.await;
            stop.cancel();
            ended
        };
        let (ended, problems) = tokio::join!(front, server.run());
        let problems = problems.map_err(|error| self.state.failure(error))?;
        problems.iter().for_each(|problem| note(problem));
        ended.map(|()| if problems.is_empty() { Exit::Passed } else { Exit::NotDone })
    }
}

pub(super) fn serve(args: &ServeArgs) -> Result<Exit, Failure> {
    let has_bot =
        args.planner.is_some() || args.command.is_some() || as_table(&args.bot_keys) != json!({});
    let [Profile { id, .. }, ..] = Profile::built_in();
    let bot = has_bot
        .then(|| bot_table(&id, args.planner.as_deref(), args.command.as_deref(), &args.bot_keys));
    let (plan, token) = (
        args.files.plan(&args.paths, bot.transpose()?)?,
        std::env::var(TOKEN).ok().filter(|token| !token.is_empty()),
    );
    // Each editor takes a file descriptor.
    system::most_jobs();
    session::block_on(async |stop| {
        let listener = tokio::net::TcpListener::bind((args.host, args.port)).await;
        let (address, listener) =
            listener.and_then(|it| Ok((it.local_addr()?, it))).map_err(|error| {
                Failure::NotDone(
                    Problem::new(format!("cannot listen on port {}: {error}", args.port))
                        .help("choose another with `--port`, or 0 for any"),
                )
            })?;
        let shown = if args.host.is_unspecified() {
            SocketAddr::new(Ipv4Addr::LOCALHOST.into(), address.port())
        } else {
            address
        };
        let holder = format!("a docmuster server at the url http://{shown}/");
        let server = args.files.open(plan, &args.paths, &holder, stop.clone()).await?;
        let own_name = shown.to_string().rsplit_once(':').map(|(name, _)| name.to_owned());
        let hosts = args.allow_host.iter().cloned().chain(own_name).collect();
        let front = async {
            let gate = Gate::new(server.clone(), token, hosts, args.allow_origin.clone())
                .map_err(|error| Failure::not_done(error.to_string()))?;
            const KEPT: &percent_encoding::AsciiSet =
                &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
            output::print(|out| {
                writeln!(
                    out,
                    "http://{shown}/?token={}",
                    utf8_percent_encode(&gate.owner_token, KEPT)
                )
            })?;
            let _ = tokio::spawn(Arc::new(gate).listen(listener, super::page::FILES)).await;
            Ok(())
        };
        // It only ever ends by a signal, or because it cannot go on.
        args.files
            .run(&server, &stop, front)
            .await
            .map(|exit| if exit == Exit::Passed { Exit::Interrupted } else { exit })
    })?
}

// For the same reason as `session::block_on`.
#[inline(never)]
pub(super) fn mcp(args: &McpArgs) -> Result<Exit, Failure> {
    let saved = args.profile.as_ref().map(|id| profile::find(id, &args.files.state)).transpose()?;
    let profile = args.profile_keys.on(saved.unwrap_or_else(|| Profile::new("agent")))?;
    let (runtime, stop) = session::start()?;
    let exit = runtime.block_on(async {
        if let Some(url) = &args.url {
            if url.contains('?') {
                return Err(Failure::bad_input(
                    "`--url` has a query",
                    format!("leave that out, and put the token in `{}`", args.token_env),
                ));
            }
            let token = std::env::var(&args.token_env).map_err(|_| {
                Failure::bad_input(
                    format!("there is no token in `{}`", args.token_env),
                    "set it to what `docmuster serve` printed after `token=`",
                )
            })?;
            let tools =
                Tools::there(url, token, args.document.to_string_lossy().into_owned(), profile)
                    .await;
            serve_stdio(tools.map_err(|error| Failure::not_done(error.to_string()))?, &stop).await;
            return Ok(Exit::Passed);
        }
        if args.document.is_dir() || args.document.extension().is_some_and(|it| it == "toml") {
            return Err(Failure::bad_input(
                "`mcp` is on one document",
                "for several, use `serve` and its path /mcp",
            ));
        }
        let paths = std::slice::from_ref(&args.document);
        let plan = args.files.plan(paths, None)?;
        let (name, holder) = (
            plan.documents[0].id.clone(),
            format!("`docmuster mcp`, process {}", std::process::id()),
        );
        let server = args.files.open(plan, paths, &holder, stop.clone()).await?;
        let front = async {
            serve_stdio(Tools::here(server.clone(), name, profile), &stop).await;
            Ok(())
        };
        args.files.run(&server, &stop, front).await
    });
    // A read of standard input cannot be cancelled.
    runtime.shutdown_background();
    exit
}
