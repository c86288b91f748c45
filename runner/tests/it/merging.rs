//! Three-way merges, undo as a merge, and following a tree that people typed.

mod changes;
mod definitions;
mod emphasis;
mod following;
mod front_matter;
mod nested_keys;
mod other_types;
mod properties;
mod undo;
mod values;

use docmuster_document::format::{Document, Overlap};

use crate::support::live::document;

/// The saved file, or the conflict after an exclamation mark.
fn merged(base: &Document, ours: &Document, theirs: &Document, overlap: Overlap) -> String {
    match ours.merged(base, theirs, overlap) {
        Ok(merged) => {
            assert_eq!(merged.bytes_as_read(), theirs.bytes_as_read());
            saved(&merged)
        }
        Err(conflict) => format!("!{conflict}"),
    }
}

fn saved(document: &Document) -> String {
    String::from_utf8_lossy(&document.to_bytes(document.file_type()).unwrap()).into_owned()
}

/// Each case is the base, ours, theirs and the result, and holds with CRLF too.
#[track_caller]
fn check(overlap: Overlap, cases: impl IntoIterator<Item = [&'static str; 4]>) {
    let mut wrong = Vec::new();
    for case in cases {
        for newline in ["\n", "\r\n"] {
            let [base, ours, theirs, expected] = case.map(|text| text.replace('\n', newline));
            let result = merged(&document(&base), &document(&ours), &document(&theirs), overlap);
            if result != expected {
                wrong.push(format!("{case:?}\n  gave {result:?}"));
                break;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
