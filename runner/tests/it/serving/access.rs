//! An invitation is for what was served when it was made.

use serde_json::{Value, json};

use crate::support::project::{Project, assert_says};
use crate::support::served::Served;

fn project() -> Project {
    let project = Project::new();
    project.write("docs/a.md", "A.\n").write("docs/b.md", "B.\n");
    project.write("private/pay.md", "Pay.\n");
    project
}

fn invite(server: &Served, name: &str) -> String {
    let answer = server.ask("POST /api/tokens", json!({ "name": name, "role": "writer" }));
    answer["token"].as_str().unwrap().to_owned()
}

/// "admitted", or the cause of the refusal.
fn standing(server: &Served, token: &str) -> String {
    match server.send("GET /api/overview", token, &[], &json!({})) {
        (200, _) => "admitted".to_owned(),
        (status, body) => {
            assert_eq!(status, 401, "{body}");
            let refusal: Value = serde_json::from_str(&body).unwrap();
            assert_eq!(refusal["kind"], "token");
            refusal["cause"].as_str().unwrap_or("unknown").to_owned()
        }
    }
}

#[track_caller]
fn assert_opens(project: &Project, token: &str, opened: &[&str], closed: &[&str]) {
    for (all, expected) in [(opened, "admitted"), (closed, "other_documents")] {
        for arguments in all {
            let server = Served::start(project, arguments);
            assert_eq!(standing(&server, token), expected, "serve {arguments}");
        }
    }
}

#[test]
fn an_invitation_is_refused_on_every_route_of_another_folder() {
    let project = project();
    let token = invite(&Served::start(&project, "docs"), "ana");
    let server = Served::start(&project, "private");
    for request in [
        "POST /api/tools/read_document",
        "POST /api/tools/list_documents",
        "POST /mcp",
        "GET /api/overview",
        "GET /api/workspace",
        "GET /api/tasks",
        "GET /api/tasks/1/events",
        &format!("GET /y/private/pay.md?token={token}"),
    ] {
        let (status, body) =
            server.send(request, &token, &[], &json!({ "document": "private/pay.md" }));
        assert_eq!(status, 401, "{request}: {body}");
    }
    assert_eq!(server.ask("GET /api/tokens", json!({})), json!([]));
}

#[test]
fn an_invitation_opens_what_its_arguments_would_serve_now_and_no_more() {
    let project = project();
    project.write("docs/.gitignore", "draft.md\n").write("docs/draft.md", "Draft.\n");
    project.write("docs/keys.txt", "Keys.\n").write("docs-old/c.md", "C.\n");
    std::os::unix::fs::symlink("../private/pay.md", project.path("docs/link.md")).unwrap();
    let token = invite(&Served::start(&project, "docs"), "ana");
    project.write("docs/new/c.md", "C.\n");
    let opened = ["docs", "./docs/", "docs/new", "docs/b.md docs/a.md"];
    let closed =
        [".", "docs private", "docs-old", "docs/draft.md", "docs/keys.txt", "docs/link.md"];
    assert_opens(&project, &token, &opened, &closed);

    let token = invite(&Served::start(&project, "docs/a.md"), "ben");
    assert_opens(&project, &token, &["docs/a.md"], &["docs", "docs/b.md"]);
}

#[test]
fn an_invitation_does_not_follow_a_link_that_is_pointed_elsewhere() {
    let project = project();
    std::os::unix::fs::symlink("docs", project.path("current")).unwrap();
    let token = invite(&Served::start(&project, "current"), "ana");
    std::fs::remove_file(project.path("current")).unwrap();
    std::os::unix::fs::symlink("private", project.path("current")).unwrap();
    assert_opens(&project, &token, &["docs"], &["current"]);
}

/// Makes `name` a link, whatever it was.
fn link(project: &Project, name: &str, target: &str) {
    if project.path(name).symlink_metadata().is_ok() {
        std::fs::rename(project.path(name), project.path("former")).unwrap();
    }
    std::os::unix::fs::symlink(target, project.path(name)).unwrap();
}

#[test]
fn an_invitation_does_not_follow_a_link_that_took_the_place_of_its_path() {
    for (served, target) in [("docs", "private"), ("docs/a.md", "../private/pay.md")] {
        let project = project();
        let token = invite(&Served::start(&project, served), "ana");
        link(&project, served, target);
        assert_opens(&project, &token, &[], &[served, "private"]);
    }
}

#[test]
fn an_invitation_to_a_glob_holds_only_while_its_links_lead_to_the_same_files() {
    let project = project();
    project.write("m.toml", "version = 1\ndocuments = [{ id = 'all', glob = 'current/*.md' }]\n");
    project.write("shared.md", "Shared.\n");
    link(&project, "current", "docs");
    link(&project, "docs/link.md", "../shared.md");
    let token = invite(&Served::start(&project, "m.toml"), "ana");
    link(&project, "current", "private");
    assert_opens(&project, &token, &[], &["m.toml"]);
    link(&project, "current", "docs");
    assert_opens(&project, &token, &["m.toml"], &[]);
    link(&project, "docs/link.md", "../private/pay.md");
    assert_opens(&project, &token, &[], &["m.toml"]);
}

#[test]
fn an_invitation_follows_a_manifests_globs_but_not_its_new_entries() {
    let project = project();
    let set = |entries: &[&str]| {
        let entries: Vec<String> = entries.iter().map(|keys| format!("{{ {keys} }}")).collect();
        project.write("m.toml", format!("version = 1\ndocuments = [{}]\n", entries.join(", ")));
    };
    let glob = "id = 'docs', glob = 'docs/*.md', exclude = 'b.md'";
    let text = "id = 'note', text = 'Note.'";
    set(&[glob, text]);
    let token = invite(&Served::start(&project, "m.toml"), "ana");
    project.write("docs/c.md", "C.\n");
    for entries in [&[glob, text][..], &[glob], &["id = 'c', path = 'docs/c.md'", text]] {
        set(entries);
        assert_opens(&project, &token, &["m.toml"], &[]);
    }
    for entries in [
        &[glob, "id = 'pay', path = 'private/pay.md'"][..],
        &[glob, "id = 'other', text = 'Other.'"],
        &["id = 'docs', glob = 'docs/*.md'"],
        &["id = 'docs', glob = 'private/*.md'"],
    ] {
        set(entries);
        assert_opens(&project, &token, &[], &["m.toml"]);
    }
}

#[test]
fn servers_side_by_side_keep_each_others_invitations_and_withdrawals() {
    let project = project();
    let docs = Served::start(&project, "docs");
    let withdrawn = invite(&docs, "ben");
    let private = Served::start(&project, "private");
    docs.ask("DELETE /api/tokens/ben", json!({}));
    let (to_docs, to_private) = (invite(&docs, "ana"), invite(&private, "ana"));
    drop((docs, private));
    assert_opens(&project, &to_docs, &["docs"], &["private"]);
    assert_opens(&project, &to_private, &["private"], &["docs"]);
    let docs = Served::start(&project, "docs");
    assert_eq!(standing(&docs, &withdrawn), "withdrawn");
    assert_eq!(standing(&docs, "guess"), "unknown");
}

#[test]
fn a_wider_server_names_the_guests_it_keeps_out_and_replaces_their_invitations() {
    let project = project();
    let old = invite(&Served::start(&project, "docs"), "ana");
    let wider = Served::start(&project, "docs private");
    assert_says(&project.read("server.log"), &["`ana`", "new invitation"]);
    let listed = wider.ask("GET /api/tokens", json!({}));
    assert_eq!(listed, json!([{ "name": "ana", "role": "writer", "admitted": false }]));
    let new = invite(&wider, "ana");
    drop(wider);
    let docs = Served::start(&project, "docs");
    assert_eq!([standing(&docs, &old), standing(&docs, &new)], ["withdrawn", "admitted"]);
}

/// Leaves Ana's token as earlier versions did: in one setting for all, without what it is for.
fn store_unscoped(project: &Project, origin: &str) -> &'static str {
    let digest = docmuster_document::model::Digest::of_bytes(b"of-ana").to_string();
    let tokens = json!({ digest: { "name": "ana", "role": "reviewer" } });
    let journal = rusqlite::Connection::open(project.path(".docmuster/journal.sqlite")).unwrap();
    let row = [format!("tokens \"../{origin}\""), tokens.to_string()];
    journal.execute("INSERT INTO settings VALUES (?, ?)", row).unwrap();
    "of-ana"
}

#[test]
fn an_unscoped_token_is_for_the_files_of_the_only_server_there_has_been() {
    let project = project();
    Served::start(&project, "docs").stop();
    let token = store_unscoped(&project, "serve");
    assert_opens(&project, token, &[], &["private"]);
    assert_opens(&project, token, &["docs"], &["."]);
}

#[test]
fn an_unscoped_token_of_a_manifest_is_for_its_documents() {
    let project = project();
    project.write("m.toml", "version = 1\ndocuments = [{ id = 'a', path = 'docs/a.md' }]\n");
    for arguments in ["private", "m.toml"] {
        Served::start(&project, arguments).stop();
    }
    assert_opens(&project, store_unscoped(&project, "m.toml"), &["m.toml"], &[]);
}

#[test]
fn an_unscoped_token_that_may_be_for_anything_is_listed_and_opens_nothing() {
    let project = project();
    for arguments in ["docs", "private"] {
        Served::start(&project, arguments).stop();
    }
    let token = store_unscoped(&project, "serve");
    assert_opens(&project, token, &[], &["private", "docs", "."]);
    let server = Served::start(&project, "docs");
    let listed = server.ask("GET /api/tokens", json!({}));
    assert_eq!(listed, json!([{ "name": "ana", "role": "reviewer", "admitted": false }]));
    server.ask("DELETE /api/tokens/ana", json!({}));
    assert_eq!(standing(&server, token), "withdrawn");
}
