//! A content expression, and after a line feed some children. Spellings that mean the same agree.
#![no_main]

use docmuster_document::model::{NodeType, Schema};
use serde_json::json;

fn schema(content: &str) -> Option<Schema> {
    let nodes = json!({
        "doc": { "content": content },
        "a": { "group": "g", "content": "g*" },
        "b": { "group": "g" },
        "c": {},
        "z": {},
        "text": {},
    });
    Schema::from_spec(json!({ "nodes": nodes })).ok()
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (content, children) = input.split_once('\n').unwrap_or((input, ""));
    let Some(plain) = schema(content) else { return };
    let kind = |byte: u8| NodeType::named(["c", "a", "b"][usize::from(byte % 3)]);
    let children: Vec<NodeType> = children.bytes().take(16).map(kind).collect();
    let fits = |schema: &Schema, children: &[NodeType]| {
        schema.check_children(schema.top(), children.iter().copied()).is_ok()
    };
    let verdict = fits(&plain, &children);
    // These take the automaton where the plain one may take a short cut.
    for same in [format!("({content}) z?"), format!("({content}){{1}} | z z")] {
        assert!(schema(&same).is_none_or(|same| fits(&same, &children) == verdict));
    }
    if let Some(twice) = schema(&format!("({content}){{2}}")) {
        let halves = (0..=children.len()).map(|at| children.split_at(at));
        let splits = halves.into_iter().any(|(a, b)| fits(&plain, a) && fits(&plain, b));
        assert_eq!(fits(&twice, &children), splits);
    }
});
