//! Proposals and comment threads, from a manifest to `review accept`.

mod hosted;
mod properties;

use serde_json::{Value, json};

use crate::kills::{at_every_fail_point, run_to};
use crate::support::project::{Project, append, assert_says, each, in_place, swap};

fn project(text: &str, missions: Value) -> Project {
    let project = Project::new();
    project
        .write("doc.md", text)
        .manifest(json!({ "documents": in_place(), "missions": missions }));
    project
}

fn ids(project: &Project) -> Vec<String> {
    serde_json::from_value(each(&project.report("review list", 0), "id")).unwrap()
}

fn comment(keys: Value) -> Value {
    let mut step = json!({ "action": "comment", "message": "Why?" });
    step.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    step
}

#[test]
fn a_mission_verifies_its_own_proposals_and_nobody_else_sees_them() {
    let project = project(
        "Plan.\n",
        json!([
            { "id": "first", "steps": [swap("Plan", "Plot")] },
            { "id": "ask", "bot": "reviewer", "review": true, "brief": "done", "steps": [append("**Done**.")] },
            { "id": "look", "bot": null, "brief": "done", "expect": "verification_failed" },
            { "id": "bad", "review": true, "brief": "done", "expect": "verification_failed", "steps": [comment(json!({})), append("No.")] },
        ]),
    );
    let proposed = json!([{ "path": [1], "before": "", "after": "**Done**." }]);
    assert_eq!(project.column("run", 0, "proposals"), json!([[], proposed, [], []]));
    assert_eq!(project.read("doc.md"), "Plot.\n");
    project.run("prune --all", 0);
    assert_eq!(each(&project.report("review list --comments", 0), "author"), json!(["nuri"]));
    assert_says(&project.run("review list doc.md", 0).stdout, &["doc.md [1]", "+**Done**."]);
    let id = &ids(&project)[0];
    assert_eq!(project.report(&format!("review accept {id}"), 0)[0]["status"], "accepted");
    assert_eq!(project.read("doc.md"), "Plot.\n\n**Done**.\n");
    assert_says(&project.run(&format!("review accept {id}"), 2).stderr, &["no pending proposal"]);
}

#[test]
fn an_outdated_proposal_blocks_no_other_in_any_order() {
    for order in [[1, 2], [2, 1]] {
        let mission =
            |find: &str| json!({ "id": find, "review": true, "steps": [swap(find, "new")] });
        let text = "The red fox runs.\n\nThe blue bird sings all day.\n\nThe green frog jumps.\n";
        let project = project(text, json!(["red", "blue", "green"].map(mission)));
        project.run("run", 0);
        project.write(
            "doc.md",
            text.replace("red fox runs", "grey wolf runs").replace("day", "night"),
        );
        assert_eq!(
            each(&project.report("review list", 0), "outdated"),
            json!([true, false, false])
        );
        let ids = ids(&project);
        let all = format!("review accept {} {} {}", ids[0], ids[order[0]], ids[order[1]]);
        assert_says(&project.run(&all, 3).stderr, &["outdated"]);
        assert_eq!(
            project.read("doc.md"),
            "The grey wolf runs.\n\nThe new bird sings all night.\n\nThe new frog jumps.\n"
        );
        project.run(&format!("review reject {}", ids[0]), 0);
        assert_eq!(project.report("review list", 0), json!([]));
    }
}

#[test]
fn a_proposal_keeps_its_place_and_is_not_made_again_while_it_waits() {
    let edit = json!({ "op": "replace_text", "path": [1], "find": "same", "with": "changed" });
    let steps = [json!({ "action": "edit", "edits": [edit] })];
    let project = project("A same.\n\nB same.\n", json!([{ "review": true, "steps": steps }]));
    project.run("run --dry-run", 0);
    assert_eq!(ids(&project), [""; 0]);
    project.run("run", 0);
    project.run("run", 0);
    project.write("doc.md", "New same.\n\nA same.\n\nB same.\n");
    assert_eq!(each(&project.report("review list", 0), "path"), json!([[2]]));
    project.run(&format!("review accept {}", ids(&project)[0]), 0);
    assert_eq!(project.read("doc.md"), "New same.\n\nA same.\n\nB changed.\n");
}

#[test]
fn a_comment_stays_on_the_second_of_two_equal_sentences() {
    let steps = [comment(json!({ "find": "It is so.", "occurrence": 2 }))];
    let text = "# A\n\nIt is so.\n\n# B\n\nIt is so.\n";
    let project = project(text, json!([{ "bot": "reviewer", "steps": steps }]));
    project.run("run", 0);
    project.write("doc.md", format!("It is so.\n\n{text}"));
    assert_eq!(project.report("review list", 0), json!([]));
    assert_eq!(each(&project.report("review list --comments", 0), "path"), json!([[4]]));
    assert_says(&project.run("review list", 0).stdout, &["> It is so.", "nuri: Why?"]);
}

#[test]
fn ask_proposes_and_a_copy_cannot() {
    let project = Project::new();
    project.manifest(json!({ "missions": [{ "review": true, "steps": [append("A.")] }] }));
    assert_says(&project.run("run", 2).stderr, &["keeps no proposals", "in_place"]);
    let asked = project.run("ask doc.md Go --review --planner template --template New.", 0);
    assert_says(&asked.stdout, &["1 proposal"]);
    assert_eq!(each(&project.report("review list", 0), "after"), json!(["New."]));
    assert_eq!(project.read("doc.md"), "Plan.\n");
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn kills_lose_and_double_no_proposal_thread_or_accepted_edit() {
    at_every_fail_point(|point, count| {
        let note = comment(json!({ "find": "Two" }));
        let project = project(
            "One.\n\nTwo.\n\nThree.\n",
            json!([
                { "id": "edit", "steps": [note, swap("Three", "Tres")] },
                { "id": "ask", "review": true, "steps": [swap("One", "1"), note, append("Four.")] },
            ]),
        );
        let was_run_killed = run_to(&project, "run", point, count);
        project.run("resume", 0);
        let paths = each(&project.report("review list --comments", 0), "path");
        assert_eq!(paths, json!([[0], [3], [1], [1]]), "{point}:{count}");
        let ids = ids(&project);
        let was_killed = run_to(&project, &format!("review accept {}", ids[1]), point, count);
        project.run("resume", 0);
        assert_eq!(project.read("doc.md"), "One.\n\nTwo.\n\nTres.\n\nFour.\n", "{point}:{count}");
        assert_eq!(self::ids(&project), ids[..1]);
        was_run_killed || was_killed
    });
}
