//! What the fuzz targets share.

use docmuster_document::format::Document;
use docmuster_document::model::Node;

/// libFuzzer's hook aborts at any panic, but the library catches those of yrs and pulldown-cmark.
/// One that reaches the target still ends the run.
pub fn allow_caught_panics() {
    drop(std::panic::take_hook());
}

/// A document holds any tree exactly, and can still be saved.
pub fn follow(document: &mut Document, tree: &Node) {
    let before = document.text().into_owned();
    document.follow(tree);
    assert!(document.tree() == tree, "{before:?} does not hold the tree");
    if let Err(error) = document.to_bytes(document.file_type()) {
        panic!("{before:?} became {:?}: {error}", document.text());
    }
}
