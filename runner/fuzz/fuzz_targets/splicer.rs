//! A Markdown file, and after a `§` other Markdown, which is edited into it and then followed.
//! Whatever is saved reads back as the tree, and a refused edit changes nothing.
#![no_main]

#[allow(dead_code)]
#[path = "../../tests/it/support/live.rs"]
mod live;
#[path = "../../tests/it/support/random.rs"]
#[allow(dead_code)]
mod random;

use docmuster_document::format::{Document, FileType};
use docmuster_document::model::Digest;
use serde_json::json;

fn read(text: &str) -> Option<Document> {
    Document::parse(text.to_owned(), FileType::Markdown, &Default::default()).ok()
}

libfuzzer_sys::fuzz_target!(init: docmuster_fuzz::allow_caught_panics(), |input: &str| {
    let (source, other) = input.split_once('§').unwrap_or((input, "new"));
    let Some(document) = read(source) else { return };
    assert_eq!(document.text(), source);
    let mut rng = fastrand::Rng::with_seed(Digest::of_bytes(other.as_bytes()).short().into());
    let mut live = live::Live::of(document);
    for _ in 0..3 {
        let Some(mut edit) = random::edit(&mut rng, &live.document) else { continue };
        for key in ["markdown", "with"] {
            if edit.get(key).is_some() && !other.trim().is_empty() && rng.bool() {
                edit[key] = json!(other);
            }
        }
        let before = live.document.text().into_owned();
        let result = live.edit(&edit);
        let saved = live.saved().unwrap_or_else(|error| panic!("{before:?} with {edit}: {error}"));
        assert!(result.is_ok() || saved == before, "{before:?} with {edit}");
    }
    if let Some(typed) = read(other) {
        docmuster_fuzz::follow(&mut live.document, typed.tree());
    }
});
