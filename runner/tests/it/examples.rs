//! The manifests that the project ships.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::project::{Project, assert_says};

pub(crate) fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub(crate) fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// A copy of the examples, with each file's text passed through `respell`.
pub(crate) fn copy(respell: impl Fn(&Path, String) -> String) -> (Project, Vec<String>) {
    let (project, mut manifests) = (Project::new(), Vec::new());
    for file in ["manifests", "briefs", "profiles", "golden"]
        .iter()
        .flat_map(|name| files_in(&repository().join(name)))
    {
        let name = file.strip_prefix(repository()).unwrap();
        project.write(name.to_str().unwrap(), respell(name, fs::read_to_string(&file).unwrap()));
        // The workspace's is for `serve`, and the browser tests have it.
        if name.parent() == Some(Path::new("manifests")) && !name.ends_with("workspace.toml") {
            manifests.push(name.to_str().unwrap().to_owned());
        }
    }
    assert!(manifests.len() >= 4);
    (project, manifests)
}

#[test]
fn every_manifest_matches_its_golden_file() {
    let (project, manifests) = copy(|_, text| text);
    for manifest in manifests {
        assert_says(
            &project.run(&format!("run {manifest}"), 0).stdout,
            &["Matches the golden file"],
        );
    }
    assert_eq!(project.read("reports/quickstart.json"), project.read("golden/quickstart.json"));
    assert_says(
        &project.read("reports/quickstart/launch.md"),
        &["__3 March__", "* [ ] Tell the customers\n"],
    );
}

#[test]
fn a_windows_checkout_matches_the_same_golden_files() {
    let (project, manifests) =
        copy(|name, text| match name.extension().is_some_and(|extension| extension == "sh") {
            true => text,
            false => format!("\u{feff}{}", text.replace('\n', "\r\n")),
        });
    for manifest in manifests {
        project.run(&format!("run {manifest}"), 0);
    }
    assert!(!project.read("reports/quickstart/launch.md").replace("\r\n", "").contains('\n'));
}

#[test]
fn each_ready_brief_has_a_passing_and_a_failing_example() {
    let (project, _) = copy(|_, text| text);
    let failing = [
        ("madr", &["sections", "placeholders", "metadata"][..]),
        ("changelog", &["newest-first", "kinds-of-change"]),
        ("rfc", &["file-name", "requires", "sections", "nothing-open"]),
        ("readme", &["licence", "nothing-open", "links"]),
    ];
    for (name, expected) in failing {
        let check = format!("check --brief briefs/{name}.yaml briefs/examples/{name}");
        assert!(!project.run(&format!("{check}/passing"), 0).stdout.contains("warning"));
        let verification = project.column(&format!("{check}/failing"), 1, "verification");
        let verdicts = verification[0]["requirements"].as_array().unwrap().iter();
        let failed: Vec<_> = verdicts
            .filter(|verdict| verdict["status"] == "fail")
            .map(|verdict| &verdict["id"])
            .collect();
        assert_eq!(failed, expected);
    }
}

#[test]
fn the_manual_has_no_broken_link() {
    let project = Project::new();
    project.brief(serde_json::json!([{ "id": "links", "kind": "links" }]));
    let mut command = project.command("check --brief brief.json");
    let output =
        command.args(["README.md", "docs"].map(|name| repository().join(name))).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
