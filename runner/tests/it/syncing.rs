//! A trace of system calls shows that nothing leaves the process before what it rests on is synced.

use std::collections::{HashMap, HashSet};
use std::process::Command;

use serde_json::json;

use crate::support::project::{Project, append, in_place, pausing_bot};

/// Whole calls, in the order in which they took effect: a sync at its end, any other at its start.
fn calls(trace: &str) -> Vec<String> {
    let (mut calls, mut syncing) = (Vec::new(), HashMap::new());
    for (thread, call) in trace.lines().filter_map(|line| line.split_once(' ')) {
        match call.trim_start() {
            call if call.starts_with("<...") => calls.extend(syncing.remove(thread)),
            call if call.contains("sync(") && call.ends_with("<unfinished ...>") => {
                syncing.insert(thread, call.to_owned());
            }
            call => calls.push(call.to_owned()),
        }
    }
    calls
}

fn between(text: &str, open: char, close: char) -> &str {
    text.split_once(open)
        .and_then(|(_, rest)| rest.split_once(close))
        .map_or("", |(inner, _)| inner)
}

#[test]
#[ignore = "needs strace"]
fn nothing_is_renamed_or_shown_before_its_data_is_synced() {
    let project = Project::new();
    project.write("go", "").write("copy.md", "").manifest(json!({
        "documents": [in_place()[0], { "id": "copy", "path": "copy.md", "output": "out/copy.md" }],
        "bots": [pausing_bot()],
        "reports": ["report.json"],
        "missions": [
            { "id": "first", "steps": [append("First.")] },
            { "id": "asked", "bot": "pauser" },
            { "id": "copied", "document": "copy", "needs": ["asked"], "steps": [append("Copied.")] },
        ],
    }));
    let traced = "trace=write,pwrite64,fsync,fdatasync,rename,renameat,renameat2";
    let mut strace = Command::new("strace");
    strace
        .args(["-f", "-y", "-s", "99999", "-o", "trace", "-e", traced])
        .arg(project.command("").get_program());
    assert!(
        strace
            .args(["run", "--format", "json"])
            .current_dir(project.path(""))
            .output()
            .unwrap()
            .status
            .success()
    );

    // What has been written to each file, and how much of that is synced.
    let (mut written, mut synced) =
        (HashMap::<String, String>::new(), HashMap::<String, usize>::new());
    let (mut unsynced_folders, mut renames, mut shown) = (HashSet::new(), 0, 0);
    let journal =
        project.path(".docmuster/journal.sqlite-wal").canonicalize().unwrap_or_else(|_| {
            project.path("").canonicalize().unwrap().join(".docmuster/journal.sqlite-wal")
        });
    let journal = journal.to_str().unwrap();
    for call in calls(&project.read("trace")) {
        let file = between(&call, '<', '>').to_owned();
        let durable = |file: &str| {
            written.get(file).map_or("", |all| &all[..*synced.get(file).unwrap_or(&0)])
        };
        let assert_journalled = |content: &str| {
            for text in ["First.", "One.", "Done.", "Copied."]
                .into_iter()
                .filter(|text| content.contains(text))
            {
                let receipt = format!(r#"\"markdown\":\"{text}\"}}],\"done\""#);
                assert!(
                    durable(journal).contains(&receipt),
                    "{text} is not journalled before {call}"
                );
            }
        };
        if call.starts_with("rename") {
            let draft = between(&call, '"', '"');
            assert_eq!(durable(draft), written[draft], "{call}");
            assert_journalled(&written[draft]);
            let (folder, name) = draft.rsplit_once('/').unwrap();
            assert!(
                !call.contains("/doc.md") || durable(journal).contains(name),
                "no intent before {call}"
            );
            unsynced_folders.insert(folder.to_owned());
            renames += 1;
        } else if call.contains("sync(") {
            unsynced_folders.remove(&file);
            synced.insert(file.clone(), written.get(&file).map_or(0, String::len));
        } else if call.contains(r#"\"steps_left\""#) && file.starts_with("pipe") {
            assert_journalled(&call);
            shown += 1;
        } else if call.contains(r#"\"summary\""#) && file.starts_with("pipe") {
            assert_journalled(&call);
            assert!(
                unsynced_folders.is_empty(),
                "the report comes before {unsynced_folders:?} are synced"
            );
            shown += 1;
        } else {
            written.entry(file).or_default().push_str(&call);
        }
    }
    assert_eq!(
        (renames, shown),
        (4, 3),
        "two saves, an output and a report; two requests and a report"
    );
}
