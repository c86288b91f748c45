//! A bot and a person edit on separate replicas, converge, and each undo only their own work:
//! `cargo run --example bot_and_person`.

use std::error::Error;

use docmuster::format::{Document, FileType};
use docmuster::host::{EditRequest, EndRequest, Host, Peer};
use docmuster::protocol::{Decision, Profile};

fn replace(find: &str, with: &str) -> Result<Decision, Box<dyn Error>> {
    let edit = serde_json::json!({ "op": "replace_text", "find": find, "with": with });
    Ok(Decision::from_json(&format!(r#"{{ "action": "edit", "edits": [{edit}] }}"#))?)
}

fn both_have(host: &Host, person: &Peer, expected: &str) -> Result<(), Box<dyn Error>> {
    assert_eq!(host.read(None)?.document.text(), expected);
    assert_eq!(person.document().text(), expected);
    print!("{expected}");
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let text = "We launch in May with a small team.\n".to_owned();
    let host = Host::new(Document::parse(text, FileType::Markdown, &Default::default())?);
    let (bot, mut person) = (Profile::new("mori"), Peer::join(&host.checkpoint()?, 2)?);

    // Each changes the sentence without having seen the other's change.
    let typed = person.edit(replace("small", "large")?.edits())?;
    let (revision, decision) = (host.read(None)?.revision, replace("May", "June")?);
    host.edit(
        &bot,
        &EditRequest { mission: 0, step: 1, scope: None, revision, decision: &decision },
    )?;
    host.receive(&typed)?;
    person.receive(&host.checkpoint()?.yjs)?;
    both_have(&host, &person, "We launch in June with a large team.\n")?;

    host.end(&bot, &EndRequest { mission: 0, keeps_edits: false, entry: None })?;
    person.receive(&host.checkpoint()?.yjs)?;
    both_have(&host, &person, "We launch in May with a large team.\n")?;

    host.receive(&person.undo()?)?;
    both_have(&host, &person, "We launch in May with a small team.\n")
}

#[test]
fn runs() {
    main().unwrap();
}
