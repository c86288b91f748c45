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

/// Writes to the file that `reader` has open, even if that has been replaced.
fn append_to(reader: &File, output: &[u8]) {
    let same_file = format!("/proc/self/fd/{}", reader.as_raw_fd());
    File::options().append(true).open(same_file).unwrap().write_all(output).unwrap();
}

/// Has the server change a word and save, and gives the file that this replaced.
fn displace(project: &Project, server: &Served, old: &str, new: &str) -> File {
    let reader = File::open(project.path("doc.md")).unwrap();
    server.edit(swap(old, new), json!({}));
    eventually(|| project.read("doc.md").contains(new));
    reader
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
    append_to(&reader, b"rt.\n\nThe rest.\n");
    eventually(|| project.read("doc.md") == "# Plan\n\nFirst part.\n\nThe rest.\n");
}

#[test]
fn a_server_watches_every_file_that_it_replaced_its_own_too() {
    let (project, server) = served();
    let theirs = displace(&project, &server, "Title", "Plan");
    let own = displace(&project, &server, "Plan", "Draft");
    project.write("doc.md", OLD.replace("Title", "Paper"));
    displace(&project, &server, "Paper", "Report");
    append_to(&theirs, b"\nLate one.\n");
    eventually(|| project.read("doc.md").contains("Late one."));
    append_to(&own, b"\nLate two.\n");
    eventually(|| project.read("doc.md").contains("Late two."));
    assert_says(&project.read("doc.md"), &["# Report", "Late one."]);
}

#[test]
fn late_output_that_cannot_be_merged_is_set_aside() {
    for stops_at_once in [false, true] {
        let (project, server) = served();
        append_to(&displace(&project, &server, "Title", "Plan"), b"\nCaf\xe9.\n");
        if !stops_at_once {
            eventually(|| project.read("server.log").contains("cannot be merged"));
        }
        assert_eq!(server.stop(), Some(if stops_at_once { 3 } else { 130 }));
        assert_eq!(project.read("server.log").matches("unsaved/1-0/doc.md").count(), 1);
        let kept = std::fs::read(project.path(".docmuster/unsaved/1-0/doc.md")).unwrap();
        assert_eq!(kept, [OLD.as_bytes(), b"\nCaf\xe9.\n"].concat());
        assert_eq!(project.read("doc.md"), OLD.replace("Title", "Plan"));
    }
}

#[test]
fn late_output_from_just_before_a_stop_is_saved() {
    let (project, server) = served();
    append_to(&displace(&project, &server, "Title", "Plan"), b"\nLate.\n");
    assert_eq!(server.stop(), Some(130));
    assert_eq!(project.read("doc.md"), OLD.replace("Title", "Plan") + "\nLate.\n");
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
