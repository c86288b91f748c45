//! What a pull request can put in a work tree does not make `check` reach outside it.

use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::project::{Project, assert_says};

const PRIVATE: &str = "hunter2";
const OUTSIDE: &str = "outside the git work tree";
const CHECK: &str = "check --brief brief.json";

/// A work tree `repo`, and beside it and in git's folders some files that must not be quoted.
fn checkout(keys: Value) -> Project {
    let project = Project::new();
    let mut brief = json!({ "version": 1, "requirements": [
        { "id": "r", "kind": "matches", "pattern": ".+", "max": 0 },
        { "id": "m", "kind": "metadata" },
    ] });
    brief.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    project.write("repo/brief.json", brief.to_string()).write("repo/docs/a.md", "");
    for name in ["private", "away/hunter2.md", "repo/.git/config", "repo/inner/.git/config"] {
        project.write(name, format!("{{{PRIVATE} ["));
    }
    project
}

fn link(project: &Project, name: &str, target: &str) {
    let _ = std::fs::remove_file(project.path(name));
    symlink(project.path(target), project.path(name)).unwrap();
}

#[track_caller]
fn said(project: &Project, folder: &str, arguments: &str, exit: i32) -> String {
    let output = project.command(arguments).current_dir(project.path(folder)).output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.code() == Some(exit) && !said.contains(PRIVATE), "{arguments}: {said}");
    said
}

#[test]
fn no_name_on_the_command_line_is_followed_out() {
    for (name, arguments, exit) in [
        ("brief.json", "docs", 2),
        ("x.json", "docs --schema x.json", 2),
        ("x.json", "docs --baseline x.json", 2),
        ("x.json", "docs --baseline x.json --update-baseline", 2),
        ("x.json", "docs --report x.json", 2),
        ("docs/b.md", "docs", 3),
    ] {
        for target in ["private", "repo/.git/config", "repo/inner/.git/config"] {
            let project = checkout(json!({}));
            link(&project, &format!("repo/{name}"), target);
            assert_says(&said(&project, "repo", &format!("{CHECK} {arguments}"), exit), &[OUTSIDE]);
            assert_says(&project.read(target), &[PRIVATE]);
        }
    }
}

#[test]
fn a_folder_that_leads_out_is_not_listed_from_anywhere() {
    let project = checkout(json!({}));
    project.write("away/.git/HEAD", "");
    link(&project, "repo/more", "away");
    link(&project, "repo/docs/b.md", "private");
    link(&project, "alias", "repo");
    for (folder, arguments, exit) in [
        ("repo", "brief.json more", 2),
        ("repo", "brief.json 'more/*.md'", 2),
        ("", "repo/brief.json repo/more", 2),
        ("", "repo/brief.json repo/docs", 3),
        ("repo", "brief.json ../alias/docs", 3),
    ] {
        let arguments = format!("check --brief {arguments}");
        assert_says(&said(&project, folder, &arguments, exit), &[OUTSIDE]);
    }
}

#[test]
fn a_brief_names_nothing_outside() {
    let project = checkout(json!({ "sidecar": "x.json" }));
    link(&project, "repo/docs/x.json", "private");
    assert_says(&said(&project, "repo", &format!("{CHECK} docs"), 1), &[OUTSIDE]);

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/x.json", listener.local_addr().unwrap());
    for schema in [
        json!("../private"),
        json!("x.json"),
        json!({ "$ref": "../private" }),
        json!({ "$ref": url }),
        json!({ "$schema": url, "$ref": "#/$defs/absent" }),
    ] {
        let rule = json!({ "id": "m", "kind": "metadata", "schema": schema });
        let project = checkout(json!({ "requirements": [rule] }));
        link(&project, "repo/x.json", "private");
        said(&project, "repo", &format!("{CHECK} docs"), 2);
    }
    assert!(listener.accept().is_err());
}

#[test]
fn ignore_files_are_read_as_git_reads_them() {
    let project = checkout(json!({}));
    project.write("list", format!("{{{PRIVATE}\na.md\n"));
    link(&project, "repo/.gitignore", "list");
    project.write("repo/docs/.gitignore", "\u{feff}b.md\r\n{\r\n/c/\r\n");
    project.write("repo/docs/b.md", "b").write("repo/docs/c/c.md", "c");
    project.write("repo/docs/d/.gitignore", "!b.md").write("repo/docs/d/b.md", "");
    assert_says(&said(&project, "repo", &format!("{CHECK} docs"), 0), &["2 files"]);
}

#[test]
fn changed_since_runs_no_filter_and_obeys_no_committed_repository() {
    let project = checkout(json!({}));
    let git = |arguments: &[&str]| {
        let mut command = Command::new("git");
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments);
        assert!(command.current_dir(project.path("repo")).output().unwrap().status.success());
    };
    for name in ["repo/.git", "repo/inner"] {
        std::fs::remove_dir_all(project.path(name)).unwrap();
    }
    project.write("repo/.gitattributes", "*.md filter=mark\n").write("repo/docs/a.md", "a");
    for arguments in [&["init"][..], &["add", "."], &["commit", "-m", "a"]] {
        git(arguments);
    }
    let mark = format!("touch '{}'; cat", project.path("ran").display());
    git(&["config", "filter.mark.clean", &mark]);
    git(&["config", "filter.mark.required", "true"]);
    git(&["init", "--bare", "docs"]);
    project.write("repo/docs/a.md", "b");
    let arguments = "check --brief ../brief.json . --changed-since HEAD";
    assert_says(&said(&project, "repo/docs", arguments, 1), &["a.md:1:1"]);
    assert!(!project.has("ran"));
}
