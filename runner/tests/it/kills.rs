//! Kill a run anywhere and resume it: its files and its report are those of an undisturbed run.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::Instant;

use docmuster_document::fail_point::FailPoint;
use docmuster_document::names::Named;
use rayon::prelude::*;
use serde_json::json;

use crate::support::project::{Project, append, shell_bot, swap};

type Files = BTreeMap<String, String>;

const RUN: &str = "run --bless";

/// Files in place and a copy; scopes side by side; an undo; a bot that needs its feedback; a need.
fn busy_project(notes: usize) -> Project {
    let project = Project::new();
    for number in 0..notes {
        project.write(&format!("notes/{number}.md"), format!("Note __{number}__ is a draft.\r\n"));
    }
    let (first, last) = (append("Tried."), append("Done."));
    let script = format!(
        r#"case $(cat) in *'"step":1,'*) echo '{first}';; *'"kind":"verification_failed"'*) echo '{last}';; *) finish;; esac"#
    );
    let inspect = json!({ "action": "inspect", "find": "draft" });
    project.write("shared.md", "# A\n\nOne.\n\n# B\n\nTwo.\n").write("lines.txt", "one\n").manifest(json!({
        "reports": ["report.json", "notes/report.txt"],
        "golden": "golden.json",
        "bots": [shell_bot("learner", &script), { "id": "other", "planner": "script" }],
        "documents": [
            { "id": "doc", "path": "doc.md", "output": "out/doc.md" },
            { "id": "notes", "glob": "notes/*.md", "in_place": true },
            { "id": "shared", "path": "shared.md", "in_place": true },
            { "id": "lines", "path": "lines.txt", "output": "lines.txt" },
        ],
        "missions": [
            { "id": "note", "document": "notes", "steps": [inspect, swap("draft", "fact"), append("- More")] },
            { "id": "wrong", "document": "notes", "brief": "done", "expect": "verification_failed", "steps": [swap("fact", "Done Done")] },
            { "id": "a", "document": "shared", "scope": "A", "steps": [append("After one.")] },
            { "id": "b", "document": "shared", "scope": "B", "bot": "other", "steps": [swap("Two", "2"), swap("Nine", "9")], "expect": "invalid_edit" },
            { "id": "learn", "document": "shared", "bot": "learner", "brief": "done" },
            { "id": "copy", "needs": ["learn"], "steps": [append("Copied."), append("Done.")] },
            { "id": "check", "bot": null, "brief": "done" },
            { "id": "line", "document": "lines", "steps": [append("two")] },
        ],
    }));
    project
}

/// Tells whether the command was killed at the fail point.
pub(crate) fn run_to(project: &Project, arguments: &str, point: FailPoint, count: usize) -> bool {
    let output = project
        .command(arguments)
        .env("DOCMUSTER_FAIL_POINT", format!("{point}:{count}"))
        .output()
        .unwrap();
    assert!(output.status.success() || output.status.signal() == Some(9), "{output:?}");
    !output.status.success()
}

fn undisturbed(notes: usize) -> Files {
    let project = busy_project(notes);
    project.run(RUN, 0);
    assert_eq!(project.read("notes/0.md"), "Note __0__ is a fact.\r\n\r\n- More\r\n");
    assert_eq!(
        project.read("shared.md"),
        "# A\n\nOne.\n\nAfter one.\n\n# B\n\nTwo.\n\nTried.\n\nDone.\n"
    );
    project.files()
}

/// Calls `case` for each time that each fail point is passed, until it says that there are no more.
pub(crate) fn at_every_fail_point(case: impl Fn(FailPoint, usize) -> bool + Sync) {
    // These take a server, and are in `remote` and `tasks`.
    use FailPoint::{Answered, Sending, TaskEdited, TaskPlanned, TaskSettled};
    let is_local = |point: &&FailPoint| {
        !matches!(point, Sending | Answered | TaskPlanned | TaskEdited | TaskSettled)
    };
    FailPoint::ALL.par_iter().filter(is_local).for_each(|&point| {
        let kills = (1..).take_while(|&count| case(point, count)).count();
        assert!(kills > 0, "`{point}` was never passed");
    });
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn a_run_is_resumed_from_every_fail_point() {
    let expected = undisturbed(1);
    at_every_fail_point(|point, count| {
        let project = busy_project(1);
        let was_killed = run_to(&project, RUN, point, count);
        // The first attempt to resume dies too, if it gets that far.
        run_to(&project, "resume", point, 1 + count % 3);
        project.run("resume", 0);
        assert_eq!(project.files(), expected, "{point}:{count}");
        project.run("undo note:0.md", 0);
        assert_eq!(project.read("notes/0.md"), "Note __0__ is a draft.\r\n", "{point}:{count}");
        was_killed
    });
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn typing_after_a_kill_survives_and_a_cancelled_mission_leaves_nothing() {
    at_every_fail_point(|point, count| {
        ["resume", "cancel"].into_iter().fold(false, |_, command| {
            let project = Project::new();
            project.manifest(json!({
                "documents": crate::support::project::in_place(),
                "missions": [{ "steps": [append("One two three."), append("Four.")] }],
            }));
            let was_killed = run_to(&project, "run", point, count);
            let was_saved = project.read("doc.md").contains("two");
            project.write(
                "doc.md",
                project.read("doc.md").replace("Plan", "Plot").replace("two", "2"),
            );
            let has_completed = project.report("list", 0)[0]["status"] == "completed";
            project.run(command, 0);
            let expected = match () {
                () if was_saved => "Plot.\n\nOne 2 three.\n\nFour.\n",
                () if has_completed || command == "resume" => "Plot.\n\nOne two three.\n\nFour.\n",
                () => "Plot.\n",
            };
            assert_eq!(project.read("doc.md"), expected, "{command} after {point}:{count}");
            assert_eq!(project.files().len(), 2, "a temporary file is left");
            was_killed
        })
    });
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn an_undo_is_resumed_from_every_fail_point() {
    at_every_fail_point(|point, count| {
        let project = Project::new();
        project.manifest(json!({
            "documents": crate::support::project::in_place(),
            "missions": [{ "id": "a", "steps": [append("Same.")] }, { "id": "b", "steps": [append("Same.")] }],
        }));
        project.run("run", 0);
        let was_killed = run_to(&project, "undo a", point, count);
        project.run(if point == FailPoint::Renamed { "cancel" } else { "resume" }, 0);
        assert_eq!(
            (project.read("doc.md").as_str(), project.files().len()),
            ("Plan.\n\nSame.\n", 2),
            "{point}:{count}"
        );
        assert!(project.run("undo a", 0).stdout.contains("already"));
        project.run("undo b", 0);
        assert_eq!(project.read("doc.md"), "Plan.\n", "{point}:{count}");
        was_killed
    });
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn a_draft_that_was_cleared_away_is_not_taken_for_a_save() {
    let project = Project::new();
    project.manifest(json!({ "documents": crate::support::project::in_place(), "missions": [{ "steps": [append("One.")] }] }));
    assert!(run_to(&project, "run", FailPoint::Renaming, 1));
    let draft = project.files().into_keys().find(|name| name.starts_with(".docmuster-")).unwrap();
    std::fs::remove_file(project.path(&draft)).unwrap();
    assert!(project.write("doc.md", "Plot.\n").run("resume", 3).stdout.contains("not clear"));
    assert_eq!(project.read(".docmuster/unsaved/1-0/doc.md"), "Plan.\n\nOne.\n");
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn a_resumed_output_is_what_was_verified() {
    let project = Project::new();
    project.write("doc.md", "Done.\n").manifest(json!({ "missions": [{ "brief": "done" }] }));
    assert!(run_to(&project, "run", FailPoint::Renaming, 1));
    project.write("doc.md", "Never verified.\n").run("resume", 0);
    assert_eq!(project.read("out.md"), "Done.\n");
}

/// `DOCMUSTER_KILLS` sets how many runs have to die.
#[test]
fn a_run_is_resumed_after_sigkill_at_random_moments() {
    const NOTES: usize = 12;
    let wanted = std::env::var("DOCMUSTER_KILLS").map_or(8, |count| count.parse().unwrap());
    let (expected, timed) = (undisturbed(NOTES), busy_project(NOTES));
    let (untouched, began) = (timed.files(), Instant::now());
    timed.run(RUN, 0);
    let (whole, mut random) = (began.elapsed(), fastrand::Rng::with_seed(1));
    let (mut kills, mut before_journal, mut resumes_killed) = (0, 0, 0);
    while kills < wanted {
        let project = busy_project(NOTES);
        let mut kill = |arguments: &str| {
            let mut child = project
                .command(arguments)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            std::thread::sleep(whole.mul_f64(random.f64()));
            child.kill().unwrap();
            usize::from(child.wait().unwrap().signal().is_some())
        };
        kills += kill(RUN);
        resumes_killed += kill("resume");
        project.run("resume", 0);
        let was_journalled = project.report("list", 0) != json!([]);
        before_journal += usize::from(!was_journalled);
        assert_eq!(&project.files(), if was_journalled { &expected } else { &untouched });
    }
    println!(
        "{kills} runs killed, {before_journal} of them before they were journalled; {resumes_killed} resumes killed"
    );
}
