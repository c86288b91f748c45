//! Front matter that is JSON, ends in dots or follows a blank line.

use docmuster_document::format::Overlap::Refuse;

use super::{check, undo};

#[test]
#[rustfmt::skip]
fn changes_to_different_keys_merge() {
    check(Refuse, [
        ["---\na: 1\n...\n", "---\na: 2\n...\n", "---\na: 1\nb: 1\n...\n", "---\na: 2\nb: 1\n...\n"],
        ["\n+++\na = 1\n+++\n", "\n+++\na = 2\n+++\n", "\n+++\na = 1\nb = 1\n+++\n", "\n+++\na = 2\nb = 1\n+++\n"],
        ["{\n \"a\": 1\n}\n", "{\n \"a\": 1,\n \"b\": 2\n}\n", "{\n \"a\": 1,\n \"c\": 3\n}\n", "{\n \"a\": 1,\n \"c\": 3,\n \"b\": 2\n}\n"],
        ["{\n \"a\": 1\n}\n", "{\n \"a\": 2\n}\n", "{\n \"a\": 1,\n \"c\": 3\n}\n", "{\n \"a\": 2,\n \"c\": 3\n}\n"],
        ["{\"t\": {\"a\": 1}}\n", "{\"t\": {\"a\": 2}}\n", "{\"t\": {\"a\": 1, \"b\": 1}}\n", "{\"t\": {\"a\": 2, \"b\": 1}}\n"],
        ["A.\n", "---\nb: 2\n---\n\nA.\n", "{\"a\": 1}\n\nA.\n", "{\"a\": 1, \"b\": 2}\n\nA.\n"],
        ["{\n}\n", "{\n \"b\": 2\n}\n", "{\n \"b\": 3\n}\n", "!both changed the front matter"],
    ]);
}

#[test]
#[rustfmt::skip]
fn undo_spares_later_keys() {
    undo::check([
        ["---\na: 1\n...\n", "---\na: 1\nb: 2\n...\n", "---\na: 1\nb: 2\nc: 3\n...\n", "---\na: 1\nc: 3\n...\n"],
        ["\n---\na: 1\n---\n", "\n---\na: 2\n---\n", "\n---\na: 2\nc: 3\n---\n", "\n---\na: 1\nc: 3\n---\n"],
        ["{\n \"a\": 1\n}\n", "{\n \"a\": 1,\n \"b\": 2\n}\n", "{\n \"a\": 1,\n \"b\": 2,\n \"c\": 3\n}\n", "{\n \"a\": 1,\n \"c\": 3\n}\n"],
        ["{\n \"a\": 1\n}\n", "{\n \"a\": 2\n}\n", "{\n \"a\": 3\n}\n", "{\n \"a\": 3\n}\n"],
    ]);
}
