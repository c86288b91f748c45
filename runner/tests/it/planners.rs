//! Command bots, well and badly behaved.

use std::os::unix::process::CommandExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::{Value, json};

use crate::support::project::{Project, append, assert_says, each, eventually, shell_bot};

fn with_bot(script: &str) -> Project {
    let project = Project::new();
    project.manifest(json!({ "bots": [shell_bot("bot", script)], "missions": [{ "bot": "bot" }], "reports": ["r.json"] }));
    project
}

/// A bot and a child of it that both ignore SIGTERM, and hold a pipe open while they live.
const STUBBORN: &str = "trap '' TERM; exec 3>alive; sleep 600 & touch started; sleep 600";

/// Gives a thread that ends when every process of [`STUBBORN`] has.
fn watch_processes(project: &Project) -> std::thread::JoinHandle<()> {
    let pipe = project.path("alive");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    std::thread::spawn(move || drop(std::fs::read(pipe)))
}

#[test]
fn the_request_has_all_that_a_bot_needs() {
    let project = Project::new();
    let script = r#"
        if [ ! -e 1.json ]; then cat >1.json; echo '{"action":"edit","edits":[{"op":"delete","path":[9],"markdown":null}]}'
        elif [ ! -e 2.json ]; then cat >2.json; finish
        else cat >3.json; echo '{"action":"edit","done":true,"edits":[{"op":"append","markdown":"Done."}]}'; fi"#;
    project.write("doc.md", "\u{feff}---\r\na: 1\r\n---\r\n# __Plan__\r\n").manifest(json!({
        "rules": ["Be brief."],
        "bots": [shell_bot("bot", script)],
        "missions": [
            { "id": "first", "steps": [{ "action": "finish", "message": "Ready." }] },
            { "bot": "bot", "brief": "done", "needs": ["first"] },
        ],
    }));
    let steps = project.column("run", 0, "steps");
    assert_eq!(each(&steps[1], "result"), json!(["invalid", "unverified", "confirmed"]));
    let [first, second, third]: [Value; 3] =
        [1, 2, 3].map(|n| serde_json::from_str(&project.read(&format!("{n}.json"))).unwrap());
    assert_eq!(
        json!([first["step"], first["steps_left"], first["feedback"], first["rules"]]),
        json!([1, 7, null, ["Be brief."]])
    );
    assert_eq!(first["mission"], json!({ "id": "m", "objective": "Do it." }));
    assert_eq!(first["document"]["markdown"], "---\na: 1\n---\n# __Plan__\n");
    let block = &first["document"]["blocks"][0];
    assert_eq!(
        json!([block["path"], block["markdown"], block["node"]["type"]]),
        json!([[0], "# __Plan__", "heading"])
    );
    assert_eq!(
        [&first["needs"][0]["message"], &first["profile"]["id"], &first["schema"]["topNode"]],
        ["Ready.", "bot", "doc"]
    );
    assert_says(second["feedback"]["message"].as_str().unwrap(), &["no block at path [9]"]);
    assert_eq!(third["feedback"]["requirements"][0]["id"], "once");
    assert_eq!(each(&third["history"], "result"), json!(["invalid", "unverified"]));
}

#[test]
fn a_broken_bot_is_an_error_that_names_its_cause() {
    let cases = [
        ("finish; exit 7", "exited with status 7"),
        ("kill -9 $$", "ended by signal 9"),
        ("true", "there is nothing in it"),
        ("echo Done!", "invalid JSON"),
        ("finish; finish", "invalid JSON"),
        (r#"echo '{"action":"finsh"}'"#, "did you mean `finish`?"),
        ("yes", "wrote more than"),
    ];
    for (script, cause) in cases {
        let entry = &with_bot(script).report("run", 3)["missions"][0];
        assert_eq!([&entry["outcome"], &entry["reason"]], ["error", "planner_failed"]);
        assert_says(entry["message"].as_str().unwrap(), &[cause]);
    }
}

#[test]
fn what_a_failed_bot_printed_is_shown_as_text_and_not_stored() {
    let project = with_bot(r"printf 'secret\033[2J' >&2; exit 1");
    assert_says(&project.run("run", 3).stdout, &["secret\\u{1b}[2J"]);
    assert!(!project.read("r.json").contains("secret"));
}

#[test]
fn no_pipe_can_hang_a_run() {
    for script in
        ["finish", "head -c 3000000 /dev/zero >&2; cat >/dev/null; finish", "sleep 600 & finish"]
    {
        let project = with_bot(script);
        project.write("doc.md", "A line of text.\n\n".repeat(20_000));
        assert_eq!(project.column("run", 0, "outcome"), json!(["passed"]), "{script}");
    }
}

#[test]
fn a_time_out_ends_the_whole_process_group() {
    let (project, mut bot) = (Project::new(), shell_bot("bot", STUBBORN));
    bot["timeout"] = "1s".into();
    let watcher = watch_processes(&project);
    let messages = project
        .manifest(json!({ "bots": [bot], "missions": [{ "bot": "bot" }] }))
        .column("run", 3, "message");
    assert_says(messages[0].as_str().unwrap(), &["`timeout` of 1s"]);
    eventually(|| watcher.is_finished());
}

#[test]
fn a_signal_ends_the_bots_and_still_writes_the_report() {
    for signal in [Signal::INT, Signal::TERM] {
        let project = Project::new();
        let watcher = watch_processes(&project);
        project.manifest(json!({
            "reports": ["r.json"],
            "bots": [shell_bot("bot", STUBBORN)],
            "missions": [{ "id": "a", "steps": [append("A.")] }, { "id": "b", "bot": "bot" }, { "id": "c" }],
        }));
        let mut child =
            project.command("run").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually(|| project.has("started"));
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        eventually(|| watcher.is_finished());
        let report: Value = serde_json::from_str(&project.read("r.json")).unwrap();
        assert_eq!(
            each(&report["missions"], "status"),
            json!(["completed", "cancelled", "cancelled"])
        );
        assert!(!project.has("out.md"));
    }
}

#[test]
fn no_bot_outlives_a_killed_run() {
    // Perl, since macOS has no `setsid`.
    let own_group = "perl -e 'setpgrp; open F, q(>left); sleep 600' &";
    let script =
        STUBBORN.replace("touch started", &format!("{own_group} await left; touch started"));
    let project = Project::new();
    let watcher = watch_processes(&project);
    project.manifest(json!({
        "bots": [shell_bot("quick", "finish"), shell_bot("bot", &format!("cat >/dev/null; {script}"))],
        "missions": [{ "id": "a", "bot": "quick" }, { "id": "b", "bot": "bot" }],
    }));
    let mut run = project.command("run");
    let mut child = run.stderr(Stdio::null()).process_group(0).spawn().unwrap();
    eventually(|| project.has("started"));
    kill_process_group(Pid::from_child(&child), Signal::KILL).unwrap();
    child.wait().unwrap();
    eventually(|| watcher.is_finished());
}
