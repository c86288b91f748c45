//! One mission without a manifest.

use std::path::Path;

use docmuster_document::input::{Problem, Problems};
use docmuster_engine::batch::{Keeping, Options};
use docmuster_engine::manifest;
use docmuster_engine::manifest::Overrides;
use docmuster_engine::protocol::Profile;
use serde_json::{Value, json};

use super::args::AskArgs;
use super::exit::{Exit, Failure};
use super::flags::{as_table, bot_table, with, without_places};
use super::{profile, run};

/// The id of its mission and its bot, and what its records give as their manifest.
const ASK: &str = "ask";

pub(super) fn ask(args: &AskArgs) -> Result<Exit, Failure> {
    let state_dir = args.state.folder()?;
    let overrides = Overrides {
        state_dir: Some(state_dir.clone()),
        vars: args.vars.all(),
        tape: args.tape.file(),
        ..args.reporting.overrides(false)
    };
    let text = toml::to_string(&manifest_for(args)?)
        .map_err(|error| Problems::from(Problem::new(error.to_string())))?;
    let plan = manifest::load_text(Path::new(ASK), text, &overrides)
        .map_err(|problems| without_places(problems, |file| file.name == ASK))?;
    let keeping = if args.dry_run { Keeping::DryRun } else { Keeping::Journal(state_dir) };
    let Options { settings, keeping, .. } = Options::new(&plan, keeping);
    run::carry_out(plan, settings, keeping, &args.state, args.reporting.format)
}

fn manifest_for(args: &AskArgs) -> Result<Value, Failure> {
    let profile = match &args.profile {
        Some(id) => profile::find(id, &args.state)?,
        None => Profile::new("bot"),
    };
    let profile = args.profile_keys.on(profile)?;
    let bot =
        bot_table(&profile.id, args.planner.as_deref(), args.command.as_deref(), &args.bot_keys)?;
    let mut profile_table = json!(profile);
    profile_table["personality"] = json!(profile.stated_personality());
    let brief = args.brief.as_ref().map(|file| [json!({ "id": ASK, "file": file })]);
    let mission = json!({
        "id": args.id, "document": ASK, "bot": profile.id, "objective": args.objective, "template": args.template, "brief": brief.as_ref().map(|_| ASK),
    });
    let place = match &args.url {
        Some(url) => json!({
            "url": url, "name": args.document, "token_env": args.token_env, "unguarded": args.unguarded,
        }),
        None => json!({ "path": args.document, "in_place": true }),
    };
    let document = with(args.reading.document_table(ASK), place);
    Ok(as_table(&json!({
        "version": 1,
        "rules": args.rule,
        "profiles": [as_table(&profile_table)],
        "bots": [bot],
        "documents": [document],
        "briefs": brief,
        "missions": [with(as_table(&args.mission_keys), mission)],
    })))
}
