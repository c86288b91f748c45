//! A planner written as a Rust function: `cargo run --example function_planner`.

use std::error::Error;
use std::sync::Arc;

use docmuster::batch::{self, Keeping, Options};
use docmuster::manifest::{self, Overrides};
use docmuster::planner::Answer;
use docmuster::protocol::{Decision, Outcome, Request};
use serde_json::json;

const MANIFEST: &str = r#"
version = 1
bots = [{ id = "counter", planner = "function" }]
documents = [{ id = "notes", text = "Buy milk.\n\nCall the bank.\n" }]
missions = [{ id = "count", document = "notes", bot = "counter", brief = "counted" }]

[[briefs]]
id = "counted"
objective = "Say how many notes there are."
requirements = [{ id = "total", kind = "matches", pattern = "There are 2 notes" }]
"#;

fn count_notes(request: &Request<'_>) -> Answer {
    let total = format!("There are {} notes.", request.document.blocks.len());
    let decision =
        json!({ "action": "edit", "edits": [{ "op": "append", "markdown": total }], "done": true });
    Ok(Decision::from_json(&decision.to_string())?)
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let mut overrides = Overrides::default();
    overrides.functions.insert("counter".into(), Arc::new(count_notes));
    let plan = Arc::new(manifest::load_text("notes.toml".as_ref(), MANIFEST.into(), &overrides)?);
    let options = Options::new(&plan, Keeping::Ephemeral);
    let report = batch::run(plan, options, |_event| {}).await?;

    print!("{}", report.missions[0].diff);
    assert_eq!(report.outcome(), Outcome::Passed);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
