//! The state directory: what it keeps, what it refuses, and how it stays small.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use docmuster_document::model::Schema;
use docmuster_document::replica::Replica;
use docmuster_engine::store::{InPlace, NewRun, Store};
use rusqlite::Connection;
use serde_json::json;

use crate::support::live::document;
use crate::support::project::{
    Project, append, assert_says, each, eventually, in_place, shell_bot, swap,
};

const JOURNAL: &str = ".docmuster/journal.sqlite";

fn rows<T: rusqlite::types::FromSql>(project: &Project, query: &str) -> Vec<T> {
    let connection = Connection::open(project.path(JOURNAL)).unwrap();
    let mut query = connection.prepare(query).unwrap();
    query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[track_caller]
fn assert_replays_to(updates: Vec<Vec<u8>>, markdown: &str) {
    let mut replica = Replica::new(9, "default", Schema::markdown().clone());
    updates.iter().for_each(|update| replica.receive(update).unwrap());
    assert!(replica.tree().unwrap() == *document(markdown).tree());
}

const UPDATES: &str = "SELECT yjs FROM updates ORDER BY sequence";

#[test]
fn every_update_is_kept_with_its_origin_and_actor() {
    let project = Project::new();
    project.write("doc.md", "---\na: 1\n---\n# 🙂 *Plan*\n").manifest(json!({ "documents": in_place(), "missions": [
        { "id": "undone", "brief": "done", "expect": "verification_failed", "steps": [append("Wrong.")] },
        { "id": "kept", "steps": [append("- [x] [![a](b)](c)")] },
    ] }));
    project.run("run", 0);
    project.write("doc.md", project.read("doc.md") + "\nTyped.\n").run("undo kept", 0);
    assert_replays_to(rows(&project, UPDATES), "---\na: 1\n---\n# 🙂 *Plan*\n\nTyped.\n");
    assert_eq!(
        rows::<String>(&project, "SELECT concat_ws(' ', origin, actor, record, step) FROM updates"),
        [
            "system file",
            "agent writer 1 1",
            "agent writer 1",
            "agent writer 2 1",
            "system file",
            "user writer"
        ]
    );
    assert_eq!(rows::<i64>(&project, "SELECT count(*) FROM log"), [0]);
    assert_eq!(project.path(".docmuster").metadata().unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(project.read(".docmuster/.gitignore"), "*\n");
}

#[test]
fn an_edit_is_on_disk_before_a_planner_sees_it() {
    let project = Project::new();
    project.manifest(json!({
        "documents": in_place(),
        "bots": [shell_bot("killer", "kill -9 $PPID")],
        "missions": [{ "id": "a", "steps": [append("A.")] }, { "id": "b", "bot": "killer" }],
    }));
    assert_eq!(project.command("run").output().unwrap().status.code(), None);
    assert_replays_to(rows(&project, UPDATES), "Plan.\n\nA.\n");
}

#[test]
fn opening_reads_no_more_as_a_document_ages_and_pruning_keeps_its_state() {
    let project = Project::new();
    let steps =
        [swap("Plan", "Scheme"), swap("Scheme", "Plot"), swap("Plot", "Plan"), append("More.")];
    project.manifest(json!({ "documents": in_place(), "missions": [{ "steps": steps }] }));
    (0..12).for_each(|_| drop(project.run("run", 0)));
    assert_eq!(project.run("prune --older-than 1h", 0).stdout, "Removed 0 records, and kept 12\n");
    assert_eq!(project.run("prune --keep 2", 0).stdout, "Removed 10 records, and kept 2\n");
    project.run("undo rec-11", 0);
    assert_eq!(project.read("doc.md").matches("More.").count(), 11);
    assert_says(&project.run("prune", 2).stderr, &["--older-than", "--keep", "--all"]);
    project.run("prune --all --keep 1", 2);
    assert_ne!(project.report("list", 0), json!([]));
    project.run("prune --all", 0);
    assert_eq!(project.report("list", 0), json!([]));
    assert_eq!(rows::<i64>(&project, "SELECT count(*) FROM versions"), [0]);

    let (path, file_type) = (
        project.path("doc.md").canonicalize().unwrap(),
        docmuster_document::format::FileType::Markdown,
    );
    let in_place =
        [(0, InPlace { path: path.clone(), file_type, fragment: "default".into(), schema: None })];
    let new = NewRun::holding(&path, &(), &in_place);
    let journal = Store::open(&project.path(".docmuster")).unwrap().begin(&new).unwrap();
    let history = journal.history(0).unwrap().unwrap();
    assert_eq!((history.sequence, history.patches.len()), (49, 0));
    assert!(history.yjs.len() <= 17, "{} updates", history.yjs.len());
    assert_replays_to(history.yjs, &project.read("doc.md"));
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
fn a_newer_damaged_or_linked_store_is_refused_and_left_alone() {
    type Spoil = fn(&Project);
    fn sql(project: &Project, sql: &str) {
        Connection::open(project.path(JOURNAL)).unwrap().execute_batch(sql).unwrap();
    }
    fn bytes(project: &Project, spoil: fn(&mut Vec<u8>)) {
        let mut bytes = std::fs::read(project.path(JOURNAL)).unwrap();
        spoil(&mut bytes);
        project.write(JOURNAL, bytes);
    }
    fn link(project: &Project, name: &str) {
        std::fs::rename(project.path(name), project.path("elsewhere")).unwrap();
        symlink(project.path("elsewhere"), project.path(name)).unwrap();
    }
    let cases: [(Spoil, &str); 7] = [
        (|project| sql(project, "PRAGMA user_version = 99"), "newer docmuster"),
        (|project| sql(project, "PRAGMA application_id = 7"), "some other program"),
        (|project| bytes(project, |bytes| bytes[..20].fill(b'x')), "damaged"),
        (|project| bytes(project, |bytes| bytes.truncate(9000)), "damaged"),
        (|project| bytes(project, |bytes| bytes[20_480..40_960].fill(0xff)), "damaged"),
        (|project| link(project, JOURNAL), "symbolic link"),
        (|project| link(project, ".docmuster"), "symbolic link"),
    ];
    for (spoil, cause) in cases {
        let project = Project::new();
        project
            .manifest(json!({ "documents": in_place(), "missions": [{ "steps": [append("A.")] }] }))
            .run("run", 0);
        spoil(&project);
        let before = std::fs::read(project.path(JOURNAL)).unwrap();
        for command in ["run", "list", "resume", "undo m", "prune --all", "profile create p"] {
            assert_says(&project.run(command, 3).stderr, &[".docmuster", cause]);
        }
        assert!(std::fs::read(project.path(JOURNAL)).unwrap() == before, "{cause}");
        assert_eq!(project.read("doc.md"), "Plan.\n\nA.\n");
        project.run("run --state-dir other/state", 0);
    }
}

/// The fixture is never made again: it is what the first release left in a user's project. Its run
/// was killed in the second step of `sign`, after an earlier run had ended.
#[test]
fn a_state_directory_of_format_1_opens_whole() {
    let project = Project::new();
    let fixture = crate::examples::repository().join("runner/tests/format-1");
    for (stored, name) in [("journal.sqlite", JOURNAL), ("doc.md", "doc.md")] {
        project.write(name, std::fs::read(fixture.join(stored)).unwrap());
    }
    assert_eq!(project.report("profile show mori", 0)["character"], "fox");
    assert_eq!(
        each(&project.report("list", 0), "status"),
        json!(["completed", "completed", "running"])
    );
    assert_says(&project.run("inspect first", 0).stdout, &["+First."]);
    project.write("go", "").run("resume", 0);
    assert_eq!(project.read("doc.md"), "Plan.\n\nFirst.\n\nTyped.\n\nSecond.\n\nDone.\n");
    assert_says(&project.read("report.json"), &["\"verified\""]);
    project.run("undo first", 0);
    assert_eq!(project.read("doc.md"), "Plan.\n\nTyped.\n\nSecond.\n\nDone.\n");
}

#[test]
fn commands_that_only_look_make_no_state_directory() {
    let project = Project::new();
    project.manifest(json!({ "missions": [{}] }));
    for command in
        ["list", "resume", "cancel", "prune --all", "profile list", "validate", "run --ephemeral"]
    {
        project.run(command, 0);
    }
    assert_says(&project.run("inspect m", 2).stderr, &["no record `m`"]);
    assert!(project.has("out.md") && !project.has(".docmuster"));
}
