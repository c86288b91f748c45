//! The printed JSON Schemas agree with what is read and written.

use std::collections::BTreeSet;
use std::path::Path;

use docmuster_document::input::Syntax;
use docmuster_engine::schemas::SchemaName;
use serde_json::{Value, json};

use crate::examples::{files_in, repository};
use crate::support::project::{Project, append, shell_bot};

#[track_caller]
fn assert_valid(name: SchemaName, instance: &Value, what: &str) {
    let validator = jsonschema::validator_for(&name.schema()).unwrap();
    let errors: Vec<String> = validator
        .iter_errors(instance)
        .map(|error| format!("{}: {error}", error.instance_path()))
        .collect();
    assert!(errors.is_empty(), "{what}: {errors:#?}");
}

#[test]
fn every_shipped_file_is_valid() {
    use SchemaName::{Brief, Manifest, Profile, Report};
    let starter = Path::new("runner/src/cli/starter");
    let mut files = vec![
        (Manifest, repository().join(starter).join("docmuster.toml")),
        (Brief, repository().join(starter).join("plan.toml")),
    ];
    for (name, folder) in
        [(Manifest, "manifests"), (Brief, "briefs"), (Profile, "profiles"), (Report, "golden")]
    {
        let folder = repository().join(folder);
        files.extend(
            files_in(&folder)
                .into_iter()
                .filter(|file| file.parent() == Some(&folder))
                .map(|file| (name, file)),
        );
    }
    for (name, file) in files {
        let value =
            Syntax::of(&file).unwrap().parse(&std::fs::read_to_string(&file).unwrap()).unwrap();
        assert_valid(name, &value.to_json(), &file.to_string_lossy());
    }
    let shipped = std::fs::read_to_string(repository().join("reports/report.schema.json")).unwrap();
    assert_eq!(Project::new().run("schema report", 0).stdout, shipped.replace("\r\n", "\n"));
}

#[test]
fn requests_and_failed_reports_are_valid() {
    let project = Project::new();
    project.manifest(json!({
        "golden": "g.json",
        "bots": [shell_bot("bot", "cat >request.json; finish"), shell_bot("broken", "exit 1")],
        "missions": [{ "id": "a", "steps": [append("A.")] }, { "bot": "bot", "brief": "done", "needs": ["a"] }, { "id": "c", "bot": "broken" }],
    }));
    assert_valid(SchemaName::Report, &project.report("run", 3), "the report");
    assert_valid(
        SchemaName::Request,
        &serde_json::from_str(&project.read("request.json")).unwrap(),
        "the request",
    );
}

/// A reader lists its keys when it meets one that is like none of them.
#[test]
fn the_schemas_have_the_keys_that_the_readers_take() {
    let compare = |project: &Project, command: &str, schema: &Value| {
        let said = project.run(command, 2).stderr;
        let listed = said
            .split("unknown key `zzzzzz`")
            .nth(1)
            .unwrap()
            .split("expected one of ")
            .nth(1)
            .unwrap()
            .lines()
            .next()
            .unwrap();
        let read: BTreeSet<&str> = listed.split(", ").map(|key| key.trim_matches('`')).collect();
        assert_eq!(
            read,
            schema["properties"].as_object().unwrap().keys().map(String::as_str).collect(),
            "{said}"
        );
    };
    let (brief, manifest) = (SchemaName::Brief.schema(), SchemaName::Manifest.schema());
    for branch in brief["properties"]["requirements"]["items"]["allOf"].as_array().unwrap() {
        let requirement = json!({ "id": "r", "kind": branch["then"]["properties"]["kind"]["const"], "zzzzzz": 1 });
        compare(
            Project::new().write("a.md", "").brief(json!([requirement])),
            "check --brief brief.json a.md",
            &branch["then"],
        );
    }
    compare(
        Project::new().manifest(json!({ "zzzzzz": 1, "missions": [{}] })),
        "validate",
        &manifest,
    );
    for list in ["profiles", "bots", "documents", "briefs", "missions", "scenarios"] {
        let mut keys = json!({ "missions": [{}] });
        keys[list] = json!([{ "id": "doc", "zzzzzz": 1 }]);
        if list == "bots" {
            keys[list][0]["planner"] = "script".into();
        }
        compare(Project::new().manifest(keys), "validate", &manifest["properties"][list]["items"]);
    }
}
