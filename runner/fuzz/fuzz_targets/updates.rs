//! Yjs updates, parted by `\xff\xff`, as an editor sends them to a host. One that is taken leaves a
//! document that can be read, passed on, stored and saved. One that is turned away changes nothing.
#![no_main]

use docmuster_document::format::{DEFAULT_FRAGMENT, Document, FileType};
use docmuster_document::replica::{ForeignError, Replica};

const SOURCE: &str = "---\na: 1\n---\n# Plan\n\nOne **two** 🙂 ![x](y)\n\n- a\n- b\n";

libfuzzer_sys::fuzz_target!(init: docmuster_fuzz::allow_caught_panics(), |input: &[u8]| {
    let mut document =
        Document::parse(SOURCE.to_owned(), FileType::Markdown, &Default::default()).unwrap();
    let (mut host, state) = document.to_replica(1).unwrap();
    let schema = document.schema().clone();
    let load = |state: &[u8]| Replica::load(state, 1 << 40, DEFAULT_FRAGMENT, schema.clone());
    let mut other = load(&state).unwrap();
    let _ = Document::from_bytes(input.to_vec(), FileType::Yjs, &Default::default());
    for update in input.chunk_by(|a, b| [*a, *b] != [0xff; 2]).take(4) {
        let update = update.strip_prefix(b"\xff").unwrap_or(update);
        let update = update.strip_suffix(b"\xff").unwrap_or(update);
        let _ = (host.is_news(update), host.missing_from(update));
        host.remember(document.tree());
        match host.take(update) {
            Err(ForeignError::Harmful(_)) => return,
            Ok(None) | Err(_) => {
                host.forget();
                assert!(host.tree().unwrap() == *document.tree(), "it changed");
            }
            Ok(Some(taken)) => {
                let tree = host.tree().expect("the host is readable");
                host.forget();
                other.receive(&taken.yjs).expect("it can be passed on");
                assert!(other.tree().unwrap() == tree, "another replica differs");
                // It need not be equal: Yjs places an item with forged neighbours by order of arrival.
                load(&host.state()).and_then(|it| it.tree()).expect("the stored state is readable");
                docmuster_fuzz::follow(&mut document, &tree);
            }
        }
    }
});
