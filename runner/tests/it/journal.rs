//! The host's revision check, and what reaches the state directory.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::sync::Arc;

use docmuster::host::{EditOutcome, EditRequest, Host, HostError};
use docmuster::model::Schema;
use docmuster::participant::{Embedded, Participant};
use docmuster::protocol::Profile;
use docmuster::replica::Replica;
use docmuster::store::Journal;
use rusqlite::Connection;
use serde_json::json;

use crate::support::live::{decision, document};
use crate::support::project::{Project, append, assert_says, eventually, shell_bot};

const JOURNAL: &str = ".docmuster/journal.sqlite";

fn rows<T: rusqlite::types::FromSql>(project: &Project, query: &str) -> Vec<T> {
    let connection = Connection::open(project.path(JOURNAL)).unwrap();
    connection
        .prepare(query)
        .unwrap()
        .query_map([], |row| row.get(0))
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

#[track_caller]
fn assert_replays_to(project: &Project, markdown: &str) {
    let mut replica = Replica::new(9, "default", Schema::markdown().clone());
    for update in rows::<Vec<u8>>(project, "SELECT bytes FROM updates ORDER BY revision") {
        replica.receive(&update).unwrap();
    }
    assert!(replica.tree().unwrap() == *document(markdown).tree());
}

#[test]
fn the_journal_replays_to_the_output() {
    let project = Project::new();
    project.write("doc.md", "---\na: 1\n---\n# 🙂 *Plan*\n").manifest(json!({ "missions": [
        { "id": "undone", "brief": "done", "expect": "verification_failed", "steps": [append("Wrong.")] },
        { "id": "kept", "steps": [append("- [x] [![a](b)](c)")] },
    ] }));
    project.run("run", 0);
    assert_replays_to(&project, &project.read("out.md"));
    let origins: Vec<String> =
        rows(&project, "SELECT concat_ws(' ', origin, actor, mission, step) FROM updates");
    assert_eq!(origins, ["system", "agent writer 0 1", "agent writer 0", "agent writer 1 1"]);
    assert_eq!(
        rows::<String>(&project, "SELECT result FROM steps"),
        ["confirmed", "unverified", "unverified", "confirmed", "reported"]
    );
    assert_eq!(
        rows::<String>(&project, "SELECT status FROM missions"),
        ["needs_attention", "completed"]
    );
    assert_eq!(project.path(".docmuster").metadata().unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(project.read(".docmuster/.gitignore"), "*\n");
}

#[test]
fn an_edit_is_on_disk_before_a_planner_sees_it() {
    let project = Project::new();
    project.manifest(json!({
        "bots": [shell_bot("killer", "kill -9 $PPID")],
        "missions": [{ "id": "a", "steps": [append("A.")] }, { "id": "b", "bot": "killer" }],
    }));
    assert_eq!(project.command("run").output().unwrap().status.code(), None);
    assert_replays_to(&project, "Plan.\n\nA.\n");
}

#[test]
fn runs_share_a_new_state_directory_at_the_top_of_the_work_tree() {
    let project = Project::new();
    project
        .write(".git/HEAD", "")
        .write("sub/file", "")
        .manifest(json!({ "missions": [{ "steps": [append("A.")] }] }));
    let start = |_| {
        let mut command = project.command("run ../docmuster.toml");
        command
            .current_dir(project.path("sub"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut child in (0..6).map(start).collect::<Vec<_>>() {
        eventually(|| child.try_wait().unwrap().is_some());
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(rows::<i64>(&project, "SELECT id FROM runs").len(), 6);
}

#[test]
fn a_newer_or_damaged_journal_is_refused_and_left_alone() {
    let project = Project::new();
    project
        .manifest(json!({ "missions": [{}] }))
        .write(JOURNAL, "Not a database, but long enough to be taken for one.");
    assert_says(&project.run("run", 3).stderr, &[".docmuster", "not a database"]);
    assert!(project.read(JOURNAL).starts_with("Not"));
    Connection::open(project.write(JOURNAL, "").path(JOURNAL))
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    assert_says(&project.run("run", 3).stderr, &["newer docmuster"]);
    assert!(!project.has("out.md"));
    project.run("run --state-dir elsewhere/state", 0);
}

#[tokio::test]
async fn only_one_edit_wins_a_revision() {
    let project = Project::new();
    let journal = Arc::new(Journal::open(&project.path("state"), "test").unwrap());
    let host = Arc::new(Host::new(document("Plan.\n"), 0, journal));
    let [mori, bori] = ["mori", "bori"]
        .map(|id| Embedded { host: host.clone(), profile: Arc::new(Profile::new(id)) });
    let decision = decision(&append("More."));

    let request = |mission, revision| EditRequest {
        mission,
        step: 1,
        scope: None,
        revision,
        decision: &decision,
    };

    assert!(matches!(mori.edit(&request(0, 0)).await, Ok(EditOutcome::Confirmed { revision: 1 })));
    assert!(matches!(bori.edit(&request(1, 0)).await, Ok(EditOutcome::Stale)));
    assert!(matches!(bori.edit(&request(1, 1)).await, Ok(EditOutcome::Confirmed { revision: 2 })));
    assert!(matches!(mori.undo(0).await, Err(HostError::Entangled)));
    bori.undo(1).await.unwrap();
    assert_eq!(mori.read(None).await.unwrap().document.text(), "Plan.\n\nMore.\n");
}
