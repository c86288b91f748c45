//! An anchor keeps its place through other edits, a checkpoint and a restore:
//! `cargo run --example anchor`.

use std::error::Error;

use docmuster::format::{Document, FileType};
use docmuster::host::{Host, Peer};
use docmuster::protocol::Decision;
use docmuster::replica::{Anchor, DEFAULT_FRAGMENT, Replica};

const EDITS: &str = r#"{ "action": "edit", "edits": [
    { "op": "insert", "path": [0], "markdown": "The budget is fixed." },
    { "op": "replace_text", "path": [1], "find": "The", "with": "Alas, the" }
] }"#;

fn main() -> Result<(), Box<dyn Error>> {
    let text = "The budget is fixed.\n\nThe budget is fixed.\n".to_owned();
    let document = Document::parse(text, FileType::Markdown, &Default::default())?;
    let schema = document.schema().clone();
    let mut person = Peer::join(&Host::new(document).checkpoint()?, 2)?;

    // On "budget" in the second of two equal sentences.
    let anchor = person.replica().anchor(&[1], 4..10).ok_or("there is no such text")?;
    person.edit(Decision::from_json(EDITS)?.edits())?;
    assert_eq!(person.replica().resolve(&anchor), Some((vec![2], 10..16)));

    // Both are plain data, which can be stored anywhere.
    let (stored_anchor, checkpoint) = (serde_json::to_string(&anchor)?, person.checkpoint().yjs);
    drop(person);
    let restored = Replica::load(&checkpoint, 3, DEFAULT_FRAGMENT, schema)?;
    let anchor: Anchor = serde_json::from_str(&stored_anchor)?;
    let (path, range) = restored.resolve(&anchor).ok_or("its text is gone")?;

    println!("{:?} is at {range:?} of the block {path:?}", anchor.quote());
    assert_eq!((path, range), (vec![2], 10..16));
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
