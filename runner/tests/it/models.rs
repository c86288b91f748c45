//! Model planners, against mock servers and fake programs.

mod agents;
mod answers;
mod keys;
mod prompt;
mod real;
mod secrets;
mod servers;

use std::process::Command;

use docmuster_document::model::Schema;
use docmuster_engine::cancel::Cancel;
use docmuster_engine::manifest;
use docmuster_engine::manifest::Planner;
use docmuster_engine::protocol::{ContextView, DocumentView, MissionView, Request, Usage};
use serde_json::{Value, json};

use crate::support::project::{Project, all_said};

const SERVICES: [&str; 2] = ["openai", "anthropic"];
const OWN_KEY: &str = "own-secret";
const DEFAULT_KEY: &str = "default-secret";
/// What every mock and fake reports.
const USAGE: Usage = Usage { calls: 1, input_tokens: 100, cached_tokens: 60, output_tokens: 7 };

/// One mission, whose brief wants "Done".
fn with_bot(bot: Value) -> Project {
    let project = Project::new();
    project.manifest(json!({ "bots": [bot], "missions": [{ "bot": "bot", "brief": "done" }] }));
    project
}

/// `docmuster run`, with keys in its environment.
fn run_with_keys(project: &Project) -> Command {
    let mut command = project.command("run --report r.json");
    command
        .env("OWN_KEY", OWN_KEY)
        .envs(["OPENAI_API_KEY", "ANTHROPIC_API_KEY"].map(|name| (name, DEFAULT_KEY)));
    command
}

/// Gives the first mission's entry and all that was printed, and sees that no key got anywhere.
#[track_caller]
fn outcome(project: &Project, command: &mut Command, exit: i32) -> (Value, String) {
    let said = all_said(command.output().unwrap(), exit);
    let stored = crate::examples::files_in(&project.path(".docmuster"));
    let written = stored.into_iter().chain(["r.json", "out.md"].map(|name| project.path(name)));
    let texts =
        written.map(|path| std::fs::read(path).unwrap_or_default().escape_ascii().to_string());
    for text in texts.chain([said.clone()]) {
        assert!(!text.contains(OWN_KEY) && !text.contains(DEFAULT_KEY), "a key got out: {said}");
    }
    (serde_json::from_str::<Value>(&project.read("r.json")).unwrap()["missions"][0].take(), said)
}

#[track_caller]
fn run(project: &Project, exit: i32) -> (Value, String) {
    outcome(project, &mut run_with_keys(project), exit)
}

/// Asks the first mission's planner through the library. Gives whether it decided, and its usage.
fn ask(project: &Project, context: Vec<ContextView>) -> (bool, Usage) {
    let plan = manifest::load(&project.path("docmuster.toml"), &Default::default()).unwrap();
    let bot = plan.missions[0].spec.bot.as_ref().unwrap();
    let Planner::Asked(planner) = &bot.planner else { panic!("it is a script") };
    let request = Request {
        scratch: None,
        vars: &Default::default(),
        step: 1,
        steps_left: 0,
        mission: MissionView { template: None, id: "m", objective: "Do it." },
        profile: &bot.profile,
        rules: &[],
        brief: None,
        schema: Schema::plain_text().spec(),
        document: DocumentView { name: "doc.txt", markdown: String::new(), blocks: Vec::new() },
        history: &[],
        feedback: None,
        context,
        needs: Vec::new(),
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let (decision, usage) = runtime.block_on(planner.decide(&request, None, &Cancel::default()));
    (decision.is_ok(), usage)
}
