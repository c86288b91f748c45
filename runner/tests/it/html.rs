//! The HTML report.

use regex::Regex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::project::{Project, append, assert_says, shell_bot, swap};

fn captures(page: &str, pattern: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(page).map(|it| it[1].to_owned()).collect()
}

fn page_of(manifest: Value, exit: i32) -> String {
    Project::new().manifest(manifest).run("run --format html", exit).stdout
}

#[test]
fn failures_come_first_and_open_without_the_planners_output() {
    let page = page_of(
        json!({
            "bots": [shell_bot("broken", "echo hunter2 >&2; exit 7")],
            "missions": [
                { "id": "good", "steps": [append("Fine.")] },
                { "id": "bad", "brief": "done", "steps": [append("Nearly.")] },
                { "id": "worse", "bot": "broken" },
            ],
        }),
        3,
    );
    assert_eq!(captures(&page, r#"data-outcome="(\w+)" data-bots="\d" open"#), ["error", "failed"]);
    assert_eq!(captures(&page, r#"class="entry" id="(\w+)""#), ["e2", "e1", "e0"]);
    assert_says(&page, &["status 7", "<ins>Nearly.</ins>", "Did not write", "1 call", "Wall time"]);
    assert!(!page.contains("hunter2"));
    let mut bars = captures(&page, r##"<a href="#(e\d)" class"##);
    bars.sort();
    assert_eq!(bars, ["e0", "e1", "e2"]);
}

#[test]
fn text_stays_text_wherever_it_is_shown() {
    let text = "\"'></title></svg></script><img src=x>\u{202e}\u{1b}##[error]";
    let project = Project::new();
    project.write("in/\"'><img src=x>\u{202e}.md", format!("Done Done `{text}`\n"));
    project.manifest(json!({
        "documents": [{ "id": "doc", "glob": "in/*.md" }],
        "bots": [{ "id": "other", "planner": "script" }],
        "missions": [{ "bot": null, "bots": ["writer", "other"], "brief": "done", "steps": [
            append("`<img src=x>`"),
            { "action": "comment", "message": text },
            { "action": "finish", "message": text },
        ] }],
    }));
    let page = project.run("run --format html", 1).stdout;
    assert_says(&page, &["&#60;img src=x&#62;\\u{202e}\\u{1b}", "Bots side by side", "Comment"]);
    for active in ["<img", "\u{202e}", "\u{1b}", "##["] {
        assert!(!page.contains(active), "{active:?}");
    }
    assert_eq!(page.matches("</script>").count(), 1);
    let ids = captures(&page, r#" id="([^"]*)""#);
    assert!(captures(&page, r#"href="([^"]*)""#).iter().all(|it| ids.contains(&it[1..].into())));
}

#[test]
fn the_policy_allows_only_the_pages_own_style_and_script() {
    let page = page_of(json!({ "missions": [{ "steps": [append("Done.")] }] }), 0);
    assert_says(&page, &["content=\"default-src 'none'; "]);
    for kind in ["style", "script"] {
        let asset = &captures(&page, &format!("(?s)<{kind}>(.*?)</{kind}>"))[0];
        let digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        let allowed = &captures(&page, &format!("{kind}-src 'sha256-([^=]*)=';"))[0];
        let allowed = allowed.chars().map(|c| format!("{:06b}", digits.find(c).unwrap()));
        let digest: String = Sha256::digest(asset).iter().map(|it| format!("{it:08b}")).collect();
        assert_eq!(allowed.collect::<String>(), digest + "00");
    }
    assert!(!page.contains(" style="));
}

#[test]
fn a_check_shows_places_and_stale_entries_but_no_times() {
    let project = Project::new();
    project
        .brief(json!([{ "id": "todo", "kind": "text_occurrences", "text": "TODO", "count": 0 }]));
    project.write("a.md", "Fine.\n").write("b.md", "TODO\n");
    let check = "check --brief brief.json a.md b.md --baseline known.json";
    project.run(&format!("{check} --update-baseline"), 0);
    project.write("a.md", "Still TODO here.\n").write("b.md", "Fine.\n");
    project.run(&format!("{check} --report r.htm"), 1);
    let page = project.read("r.htm");
    assert_says(&page, &["a.md:1:7", "Still <mark>TODO here.</mark>", "no longer applies"]);
    assert!(!page.contains("Who ran when"));
}

#[test]
fn a_merge_shows_golden_differences_but_no_times() {
    let project = Project::new();
    let manifest = |text| json!({ "golden": "g.json", "missions": [{ "steps": [append(text)] }] });
    project.manifest(manifest("One.")).run("run --bless", 0);
    project.manifest(manifest("Two.")).run("run --shard 1/2 --report 1.json", 1);
    project.run("run --shard 2/2 --report 2.json", 0);
    let page = project.run("merge 1.json 2.json --format html", 1).stdout;
    assert_says(&page, &["Differs from the golden file g.json", "+One.", "To accept this run"]);
    assert!(!page.contains("Who ran when") && !page.contains("Wall time"));
}

#[test]
fn a_scenario_has_a_column_for_each_actor() {
    let project = Project::new();
    project.manifest(json!({
        "missions": [{ "steps": [swap("Plan", "Done")] }],
        "scenarios": [{ "id": "race", "missions": ["m"], "brief": "done", "people": [
            { "id": "ada", "edits": [{ "op": "append", "markdown": "Done." }] },
        ] }],
    }));
    let page = project.run("explore --format html", 1).stdout;
    assert_eq!(captures(&page, r#"<th scope="col">(\w+)"#), ["Turn", "m", "ada"]);
    assert_says(&page, &["this is a shortest", "schedule = [", "Its missions"]);
}
