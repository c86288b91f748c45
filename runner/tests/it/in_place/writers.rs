//! A program pauses while it writes the file. Linux shows that it still has the file open.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::support::project::{
    Project, append, assert_says, eventually, in_place, pausing_bot, swap,
};
use crate::support::served::Served;

const OLD: &str = "# Title\n\nFirst part.\n\nSecond part.\n";
/// Longer than a server takes to look at a file and to save it.
const PAUSE: Duration = Duration::from_millis(1300);

fn served() -> (Project, Served) {
    let project = Project::new();
    project.write("doc.md", OLD).manifest(
        json!({ "documents": in_place(), "missions": [{ "steps": [append("Unused.")] }] }),
    );
    let server = Served::start(&project, "");
    assert_eq!(server.markdown(), OLD);
    (project, server)
}

#[test]
fn a_server_waits_for_the_rest_and_keeps_edits_from_the_meantime() {
    let (project, server) = served();
    let mut output = File::create(project.path("doc.md")).unwrap();
    output.write_all(b"# Title\n\nFirst pa").unwrap();
    sleep(PAUSE);
    server.edit(swap("Second", "Last"), json!({}));
    eventually(|| project.read("server.log").contains("open for writing"));
    output.write_all(b"rt.\n\nNew part.\n\nSecond part.\n").unwrap();
    sleep(PAUSE);
    drop(output);
    let both = "# Title\n\nFirst part.\n\nNew part.\n\nLast part.\n";
    eventually(|| project.read("doc.md") == both);
    assert_eq!(server.markdown(), both);
}

#[test]
fn a_server_shows_what_is_appended_and_saves_once_that_ends() {
    let (project, server) = served();
    let mut output = File::options().append(true).open(project.path("doc.md")).unwrap();
    server.edit(swap("First", "One"), json!({}));
    output.write_all(b"\nLog 1.\n").unwrap();
    assert_says(server.markdown().as_str().unwrap(), &["One part.", "Log 1."]);
    sleep(PAUSE);
    output.write_all(b"\nLog 2.\n").unwrap();
    drop(output);
    let both = OLD.replace("First", "One") + "\nLog 1.\n\nLog 2.\n";
    eventually(|| project.read("doc.md") == both);
}

#[test]
fn a_server_takes_in_the_rest_from_a_writer_that_it_could_not_see() {
    let (project, server) = served();
    project.write("doc.md", "# Title\n\nFirst pa");
    // A reader stands in for that writer until the file has been replaced.
    let reader = File::open(project.path("doc.md")).unwrap();
    server.edit(swap("Title", "Plan"), json!({}));
    eventually(|| project.read("doc.md") == "# Plan\n\nFirst pa");
    let same_file = format!("/proc/self/fd/{}", reader.as_raw_fd());
    let mut output = File::options().append(true).open(same_file).unwrap();
    output.write_all(b"rt.\n\nThe rest.\n").unwrap();
    eventually(|| project.read("doc.md") == "# Plan\n\nFirst part.\n\nThe rest.\n");
}

#[test]
fn a_run_waits_for_the_rest() {
    let project = Project::new();
    project.write("doc.md", OLD).manifest(json!({
        "documents": in_place(),
        "bots": [pausing_bot()],
        "missions": [{ "bot": "pauser" }],
    }));
    let child = project.paused("run");
    let mut output = File::create(project.path("doc.md")).unwrap();
    output.write_all(b"# Title\n\nNew part.\n\n").unwrap();
    project.write("go", "");
    sleep(PAUSE);
    output.write_all(b"First part.\n\nSecond part.\n").unwrap();
    drop(output);
    project.go(child, 0);
    assert_eq!(
        project.read("doc.md"),
        OLD.replace("First", "New part.\n\nFirst") + "\nOne.\n\nDone.\n"
    );
}
