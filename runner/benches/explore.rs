//! Times `explore` on three actors with four turns each: `cargo bench --bench explore`.

use std::time::Instant;

use docmuster_engine::manifest::{Selection, load_text};
use docmuster_engine::scenario::{DEFAULT_BOUND, Exploring, explore};

const DOCUMENT: &str = "# Plan\\n\\nWe launch in May.\\n\\n- Budget\\n- Staff\\n\\nThat is all.\\n";

fn person(id: &str) -> String {
    format!(
        r#"{{ id = "{id}", edits = [{{ op = "append", markdown = "{id} was here." }}, {{ op = "replace_text", find = "launch", with = "launch {id}" }}] }}"#
    )
}

/// With two steps at most, it takes four turns however often it is stale.
fn mission(id: &str) -> String {
    let step = |text: &str| {
        format!(
            r#"{{ action = "edit", edits = [{{ op = "append", markdown = "{id} {text}." }}] }}"#
        )
    };
    format!(
        r#"{{ id = "{id}", document = "doc", bot = "{id}", max_steps = 2, expect = "step_limit", steps = [{}, {}] }}"#,
        step("begins"),
        step("ends")
    )
}

/// `filler` is how many more paragraphs the document has.
fn manifest(bots: &[&str], people: &[&str], filler: usize) -> String {
    let list = |ids: &[&str], each: fn(&str) -> String| {
        ids.iter().map(|id| each(id)).collect::<Vec<_>>().join(", ")
    };
    let filler: String = (0..filler)
        .map(|number| format!("\\nThis is paragraph {number}, which nobody edits at all.\\n"))
        .collect();
    format!(
        r#"version = 1
        documents = [{{ id = "doc", text = "{DOCUMENT}{filler}" }}]
        briefs = [{{ id = "b", requirements = [{{ id = "r", kind = "text_occurrences", text = "May", count = 1 }}] }}]
        bots = [{}]
        missions = [{}]
        scenarios = [{{ id = "s", document = "doc", brief = "b", missions = {bots:?}, people = [{}] }}]"#,
        list(bots, |id| format!(r#"{{ id = "{id}", planner = "script" }}"#)),
        list(bots, mission),
        list(people, person),
    )
}

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (runtime, actors) = (tokio::runtime::Runtime::new()?, ["ada", "bo", "cy"]);
    for (bots, filler) in [(3, 0), (2, 0), (1, 0), (0, 0), (1, 100)] {
        let plan = load_text(
            "bench.toml".as_ref(),
            manifest(&actors[..bots], &actors[bots..], filler),
            &Default::default(),
        )?;
        let options = Exploring {
            selection: &Selection::whole(&plan),
            bound: DEFAULT_BOUND,
            threads: None,
            cancel: &Default::default(),
            runtime: runtime.handle(),
            progress: &|_, _| {},
        };
        let time = |_| {
            let began = Instant::now();
            let explored = explore(&plan, &options).scenarios.remove(0).explored;
            assert!(
                explored
                    .as_ref()
                    .is_some_and(|it| it.complete && (it.schedules, it.failing) == (34_650, 0)),
                "{explored:?}"
            );
            began.elapsed()
        };
        let mut times: Vec<_> = (0..5).map(time).collect();
        times.sort();
        println!(
            "{bots} bots and {} people on {} blocks: 34,650 schedules in {:.2?}",
            3 - bots,
            4 + filler,
            times[2]
        );
    }
    Ok(())
}
