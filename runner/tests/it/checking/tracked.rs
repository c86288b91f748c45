//! What `.gitignore` lists is still checked if git tracks it. Git itself says what to expect.

use serde_json::{Value, json};

use super::{CHECK, project};
use crate::support::project::{Project, all_said, assert_says};

fn sh(project: &Project, script: &str) -> String {
    let mut command = project.shell(&format!("set -e; {script}"));
    command.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")]);
    for role in ["AUTHOR", "COMMITTER"] {
        command
            .env(format!("GIT_{role}_NAME"), "A")
            .env(format!("GIT_{role}_EMAIL"), "a@b.example");
    }
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The repository `repo`, with tracked and untracked files that are ignored.
fn repository(init_flags: &str) -> Project {
    let project = project();
    let long = format!("build/{}.md", "long".repeat(50));
    let numbered = (0..200).map(|number| format!("build/many/{number:03}.md"));
    let named = ["a.md", "é.tmp.md", "build.md", "build/b.md", "build/deep/c.md", "x/y.md", &long];
    for name in numbered.chain(named.map(str::to_owned)) {
        project.write(&format!("repo/{name}"), "Fine.\n");
    }
    project.write("repo/.gitignore", "build/\nbuil/\n*.tmp.md\n!kept.md\n");
    sh(&project, &format!("cd repo; git init -q {init_flags}; git add -f .; git commit -qm a"));
    for name in ["new.md", "new.tmp.md", "buil/d.md", "build/kept.md", "build/other/e.md"] {
        project.write(&format!("repo/{name}"), "Fine.\n");
    }
    project
}

#[track_caller]
fn assert_agrees_with_git(project: &Project, folder: &str) {
    let listed = sh(project, &format!("git -C {folder} ls-files -z -co --exclude-standard '*.md'"));
    let mut expected: Vec<String> =
        listed.split_terminator('\0').map(|name| format!("{folder}/{name}")).collect();
    expected.retain(|name| project.has(name));
    expected.sort();
    assert_eq!(project.column(&format!("{CHECK} {folder}"), 0, "id"), Value::from(expected));
}

#[test]
fn every_form_of_the_index_is_read() {
    for hash in ["sha1", "sha256"] {
        let project = repository(&format!("--object-format={hash}"));
        for change in [
            "true",
            "git add -fN new.tmp.md",
            "git update-index --index-version 4",
            "git config splitIndex.maxPercentChange 100; git update-index --split-index",
            "git rm -q --cached build/b.md 'build/many/[01][0-8]*'; git add -f build/other",
            "echo More. >> build/deep/c.md; git add -u; git update-index --index-version 2",
        ] {
            sh(&project, &format!("cd repo; {change}"));
            assert_agrees_with_git(&project, "repo");
        }
    }
}

#[test]
fn linked_work_trees_and_sparse_ones_have_their_own_index() {
    let project = repository("");
    sh(
        &project,
        "cd repo; git worktree add -q ../linked; git -C ../linked rm -q --cached build/b.md",
    );
    assert_agrees_with_git(&project, "linked");
    sh(
        &project,
        "cd linked; git reset -q --hard; git sparse-checkout set --sparse-index build/deep",
    );
    project.write("linked/build/many/007.md", "Fine.\n");
    assert_agrees_with_git(&project, "linked");
}

#[test]
fn a_submodule_in_an_ignored_folder_is_searched_by_its_own_rules() {
    let project = repository("");
    project.write("outer/.gitignore", "vendor/\na.md\n").write("outer/vendor/loose.md", "Fine.\n");
    sh(
        &project,
        "cd outer; git init -q; git -c protocol.file.allow=always submodule add -f ../repo vendor/lib",
    );
    project.write("outer/vendor/lib/build/loose.md", "Fine.\n");
    assert_eq!(
        project.column(
            &format!("{CHECK} outer --exclude many --exclude 'long*' --exclude deep"),
            0,
            "id"
        ),
        json!(
            ["a.md", "build.md", "build/b.md", "x/y.md", "é.tmp.md"]
                .map(|name| format!("outer/vendor/lib/{name}"))
        )
    );
}

#[test]
fn a_damaged_index_is_an_error_only_if_something_is_ignored() {
    let project = repository("");
    let whole = std::fs::read(project.path("repo/.git/index")).unwrap();
    let huge_count = [b"DIRC\0\0\0\x04\xff\xff\xff\xff", &whole[12..]].concat();
    for damaged in [&whole[..0], &whole[..30], &whole[..whole.len() / 2], &huge_count] {
        project.write("repo/.git/index", damaged);
        let output = project.command(&format!("{CHECK} repo")).output().unwrap();
        assert_says(&all_said(output, 2), &["damaged"]);
        project.run(&format!("{CHECK} repo/x"), 0);
    }
}

#[test]
fn a_globs_extension_matches_in_any_case() {
    let project = project();
    for name in ["README.MD", "docs/a/b.Md", "docs/c.md", "Docs2/d.md", "docs/e.MARKDOWN"] {
        project.write(name, "Fine.\n");
    }
    let found = |arguments: &str| project.column(&format!("{CHECK} {arguments}"), 0, "id");
    assert_eq!(found("'docs*/**/*.md'"), json!(["docs/a/b.Md", "docs/c.md"]));
    assert_eq!(found("'*.md' --exclude 'docs/**/*.md'"), json!(["Docs2/d.md", "README.MD"]));
}
