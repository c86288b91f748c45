//! The search through all schedules.

use std::collections::{BTreeSet, HashSet};
use std::sync::Mutex;

use docmuster_engine::driver::Libraries;
use docmuster_engine::scenario::{Race, Search, Stage};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::scenarios::{person, racing};
use crate::support::project::{Project, append, assert_says, shell_bot, swap};

fn random_step(rng: &mut Rng, word: &str) -> Value {
    let edit = |edit: Value| json!({ "action": "edit", "edits": [edit] });
    let find = *rng.choice(&["one", "two", "item", "Done"]).unwrap();
    match rng.usize(..6) {
        0 => append("Done"),
        1 => append(word),
        2 => swap(find, word),
        3 => swap(find, &format!("{find} {word}")),
        4 => edit(json!({ "op": "delete", "path": [rng.usize(..2)] })),
        _ => edit(json!({ "op": "delete", "path": [2, rng.usize(..2)] })),
    }
}

fn random_scenario(rng: &mut Rng) -> Project {
    let (mut missions, mut people, actors) = (Vec::new(), Vec::new(), rng.usize(2..4));
    for (number, id) in ["a", "b", "c"].into_iter().take(actors).enumerate() {
        // Brute force plays each schedule, so only one of three actors may take four turns.
        let steps = if actors == 2 || number == 0 { 2 } else { 1 };
        let mut step = random_step(rng, id);
        if missions.len() < 2 && rng.bool() {
            step["done"] = rng.bool().into();
            let (brief, scope) = (
                rng.bool().then_some("done"),
                *rng.choice(&[None, None, Some("A"), Some("B")]).unwrap(),
            );
            let until = brief.filter(|_| rng.usize(..3) == 0).map(|_| "verified");
            let expect = ["completed", "step_limit", "invalid_edit"];
            missions.push(json!({ "id": id, "steps": [step], "max_steps": steps, "brief": brief, "scope": scope, "expect": expect, "until": until }));
            if rng.usize(..8) == 0 {
                *missions.last_mut().unwrap() = json!({ "id": id, "bot": null, "brief": "done" });
            }
        } else {
            let second =
                if rng.bool() { json!({ "op": "undo" }) } else { random_step(rng, "more") };
            let redoes = actors == 2 && second["op"] == "undo";
            let mut person =
                person(id, &[step, second, json!({ "op": "redo" })][..steps + usize::from(redoes)]);
            person["optional"] = rng.bool().into();
            people.push(person);
        }
    }
    racing(
        "# A\n\none two\n\n- item\n- other\n\n# B\n",
        missions.into(),
        json!({ "people": people }),
    )
}

fn ending(race: &Race<'_>) -> String {
    let missions: Vec<_> = race.missions().collect();
    json!([
        race.judge().unwrap(),
        missions,
        race.document().unwrap().text(),
        race.document().unwrap().tree()
    ])
    .to_string()
}

/// Each schedule's length, whether it fails, and how it ends.
fn brute_force(race: &Race<'_>, turns: usize, found: &mut Vec<(usize, bool, String)>) {
    if race.movers().next().is_none() {
        found.push((turns, race.judge().unwrap().is_failure(), ending(race)));
    }
    race.movers().for_each(|actor| brute_force(&race.turn(actor).unwrap(), turns + 1, found));
}

#[test]
fn the_reduced_search_finds_exactly_what_brute_force_finds() {
    let (mut with_failures, mut reduced) = (0, 0);
    for seed in 0..std::env::var("DOCMUSTER_SEEDS").map_or(25, |count| count.parse().unwrap()) {
        let project = random_scenario(&mut Rng::with_seed(seed));
        let plan =
            docmuster_engine::manifest::load(&project.path("docmuster.toml"), &Default::default())
                .unwrap();
        let libraries = Libraries::new(&plan);
        let stage = Stage::new(&plan, &plan.scenarios[0], &libraries, &|_, _, _| unreachable!());
        let (mut all, reached) = (Vec::new(), Mutex::new(Vec::new()));
        brute_force(&stage.start().unwrap(), 0, &mut all);
        let at_end = |race: &Race<'_>| reached.lock().unwrap().push(ending(race));
        let search = Search {
            bound: usize::MAX,
            threads: 2,
            cancel: &Default::default(),
            progress: &|_| {},
            at_end: &at_end,
        };
        let entry = stage.explore(&search);

        let (explored, reached) = (entry.explored.clone().unwrap(), reached.into_inner().unwrap());
        let failing = || all.iter().filter(|(_, fails, _)| *fails);
        assert_eq!(
            reached.iter().collect::<BTreeSet<_>>(),
            all.iter().map(|it| &it.2).collect(),
            "seed {seed}"
        );
        assert_eq!(
            (explored.schedules, explored.failing),
            (all.len() as u64, failing().count() as u64),
            "seed {seed}"
        );
        let shortest = entry.overall().is_failure().then_some(entry.turns.len());
        assert_eq!(shortest, failing().map(|it| it.0).min(), "seed {seed}");
        with_failures += usize::from(0 < explored.failing && explored.failing < explored.schedules);
        reduced += usize::from(reached.len() < all.len());
    }
    assert!(with_failures > 2 && reduced > 10, "{with_failures} with a race, {reduced} reduced");
}

#[test]
fn a_race_is_found_with_a_schedule_that_reproduces_it() {
    let project = Project::new();
    let script = format!(
        "request=$(cat); printf '%s\\n' \"$request\" >>requests; case $request in *'. Done'*) finish;; *) echo '{}';; esac",
        swap("Plan.", "Plan. Done")
    );
    let manifest = |schedule: &Value| {
        let mut ada = person(
            "ada",
            &[json!({ "op": "insert", "path": [0], "markdown": "Done" }), json!({ "op": "undo" })],
        );
        ada["optional"] = true.into();
        project.manifest(json!({
            "reports": ["run.json"],
            "bots": [shell_bot("bot", &script)],
            "missions": [{ "bot": "bot", "brief": "done" }],
            "scenarios": [{ "id": "s", "missions": ["m"], "people": [ada], "schedule": schedule }],
        }))
    };
    let found =
        manifest(&json!([])).report("explore --report found.json", 1)["scenarios"][0].take();
    let requests = project.read("requests");
    assert_eq!(
        requests.lines().count(),
        requests.lines().collect::<HashSet<_>>().len(),
        "a request was made twice"
    );
    assert!(project.has("found.json") && !project.has("run.json") && !project.has(".docmuster"));
    assert_eq!(found["explored"]["complete"], true);
    assert_eq!(project.report("explore -j 1", 1)["scenarios"][0], found);
    let pasted = format!("schedule = {}", found["schedule"].to_string().replace(',', ", "));
    assert_says(
        &project.run("explore", 1).stdout,
        &[&pasted, "turn │ m", "│ types insert \"Done\"", "finish: unverified"],
    );
    project.run("run", 0);
    assert_eq!(
        manifest(&found["schedule"]).report("run", 1)["scenarios"][0]["missions"],
        found["missions"]
    );
}

#[test]
fn a_search_shows_the_worst_outcome_and_what_it_never_tried() {
    let project = Project::new();
    let ada = json!({ "id": "ada", "optional": true, "edits": [append("Typed.")["edits"][0], swap("Tpyo", "x")["edits"][0]] });
    project.manifest(json!({
        "bots": [shell_bot("bot", r#"grep -q Typed && exit 1; echo '{"action":"needs_attention"}'"#)],
        "missions": [{ "bot": "bot" }],
        "scenarios": [{ "id": "s", "missions": ["m"], "people": [ada] }],
    }));
    assert_says(
        &project.run("explore", 3).stdout,
        &["planner_failed", "edit 2 of `ada` applies in no schedule"],
    );
    assert_says(
        &project.run("explore --format github", 3).stdout,
        &["(scenario s, schedule = [\"ada\"", "::warning"],
    );
}

#[test]
fn a_search_in_which_nothing_was_checked_fails() {
    let project = Project::new();
    project.manifest(json!({
        "briefs": [{ "id": "b", "requirements": [{ "id": "r", "kind": "not_empty", "when": { "stauts": "x" } }] }],
        "missions": [],
        "scenarios": [{ "id": "s", "document": "doc", "brief": "b", "people": [person("ada", &[append("A.")])] }],
    }));
    assert_says(&project.run("explore", 1).stdout, &["nothing was checked"]);
}

#[test]
fn stopping_at_the_bound_is_no_pass() {
    let people = ["ada", "bo"].map(|id| person(id, &[append("A."), append("B.")]));
    let project = racing("Plan.\n", json!([]), json!({ "people": people }));
    let explored = json!({ "schedules": 70, "failing": 0, "complete": true });
    assert_eq!(project.report("explore", 0)["scenarios"][0]["explored"], explored);
    assert_eq!(
        project.report("explore --max-states 10", 3)["scenarios"][0]["explored"]["complete"],
        false
    );
    assert_says(&project.run("explore --max-states 10", 3).stdout, &["--max-states"]);
}
