//! Another program changed the file while we held edits. Cases are base, ours, theirs, result.

use docmuster_document::format::Overlap::Refuse;

use super::{check, document, merged};

#[test]
#[rustfmt::skip]
fn separate_changes_merge() {
    check(Refuse, [
        ["a\n\nb\n", "A\n\nb\n", "a\n\nB\n", "A\n\nB\n"],
        ["one two three\n", "1 two three\n", "one two 3\n", "1 two 3\n"],
        ["one two\n", "**one** two\n", "_one_ two\n", "**_one_** two\n"],
        ["a\n", "a\n\nours\n", "a\n\ntheirs\n", "a\n\ntheirs\n\nours\n"],
        ["a\n", "ours\n\na\n", "theirs\n\na\n", "theirs\n\nours\n\na\n"],
        ["", "ours\n", "theirs\n", "theirs\n\nours\n"],
        ["a\n\nz\n", "a\n\nsame\n\nz\n", "a\n\nsame\n\nZ\n", "a\n\nsame\n\nZ\n"],
        ["a b c d\n", "a X c d\n", "a X c Y\n", "a X c Y\n"],
        ["- a\n- b\n", "- a\n- b\n- ours\n", "- [x] a\n- b\n", "- [x] a\n- b\n- ours\n"],
        ["- a\n- b\n\nz\n", "- a\n\nz\n", "- b\n\nz\n", "z\n"],
        ["# Plan\n", "## Plan\n", "# Plan now\n", "## Plan now\n"],
        ["one\n\ntwo\n\nthree four\n", "three four\n\none\n\ntwo\n", "one\n\ntwo\n\nthree four five\n", "three four five\n\none\n\ntwo\n"],
        ["One two. Three four.\n", "One two.\n\nThree four.\n", "One two. Three five.\n", "One two.\n\nThree five.\n"],
        ["```\na\nb\n```\n", "```\na\n  b\n```\n", "```sh\nA\nb\n```\n", "```sh\nA\n  b\n```\n"],
        ["<div>\na\nb\n</div>\n", "<div>\nA\nb\n</div>\n", "<div>\na\nB\n</div>\n", "<div>\nA\nB\n</div>\n"],
        ["| a |\n|---|\n| 1 |\n", "| a | b |\n|---|---|\n| 1 | x |\n", "| a |\n|---|\n| 1 |\n| 2 |\n", "| a | b |\n|---|---|\n| 1 | x |\n| 2 |   |\n"],
        ["---\na: 1\nb: 1\n---\nx\n", "---\na: 2\nb: 1\n---\nx\n", "---\na: 1\nb: 2\n---\nx\n", "---\na: 2\nb: 2\n---\nx\n"],
        ["x\n", "---\na: 1\n---\nx\n", "---\nb: 2\n---\nx\n", "---\nb: 2\na: 1\n---\nx\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn changes_to_one_thing_conflict() {
    check(Refuse, [
        ["a\n\none two\n", "a\n\none 2\n", "a\n\none too\n", "!both changed the paragraph at [1]"],
        ["one two\n", "1 two\n", "one 2\n", "!both changed the paragraph at [0]"],
        ["Status:\n", "Status: done\n", "Status: failed\n", "!both changed the paragraph at [0]"],
        ["one two\n", "one 2\n", "one **two**\n", "!both changed the paragraph at [0]"],
        ["a\n\nb c\n", "a\n", "a\n\nb c d\n", "!one deleted the paragraph at [1], which the other changed"],
        ["- a\n- b c\n", "- a\n- b c d\n", "- a\n", "!one deleted the listItem at [0, 1], which the other changed"],
        ["# a\n", "## a\n", "### a\n", "!both changed the heading at [0]"],
        ["---\na: 1\n---\n", "---\na: 2\n---\n", "---\na: 3\n---\n", "!both changed the front matter"],
        ["---\na: 1\n---\n", "---\nb: 2\na: 1\n---\n", "---\na: 1\nb: 3\n---\n", "!both changed the front matter"],
        ["[r]: /a\n", "[r]: /b\n", "[r]: /c\n", "!both changed the link definition `[r]`"],
    ]);
}

#[test]
#[rustfmt::skip]
fn both_keep_their_bytes() {
    check(Refuse, [
        ["**a** b\n\nc\n", "**a** b\n\nc\n\n_d_\ne\n", "__a__ b\n\n\n\nc\n", "__a__ b\n\n\n\nc\n\n_d_\ne\n"],
        ["one two three\n", "1 two three\n", "one two\nthree\n", "1 two\nthree\n"],
        ["- a\n- b\n", "- a\n- b\n- c\n", "* a\n* b\n", "* a\n* b\n* c\n"],
        ["a\n\nb\n", "a [x][r]\n\nb\n\n[r]: /r\n", "a\n\nB\n", "a [x][r]\n\nB\n\n[r]: /r\n"],
        ["a\n", "a\n\n[x][r]\n\n[r]: /r\n", "a\n\n[y][s]\n\n[s]: /s\n", "a\n\n[y][s]\n\n[s]: /s\n\n[x][r]\n\n[r]: /r\n"],
        ["[a][r]\n\n[r]: /old\n", "[a][r]\n\n[b][r]\n\n[r]: /old\n", "[a][r]\n\n[r]: /new\n", "[a][r]\n\n[b][r]\n\n[r]: /new\n"],
        ["z\n\n[a][r]\n\n[r]: /old\n", "z\n\n[r]: /old\n", "z\n\n[a][r]\n\n[r]: /new\n", "z\n\n[r]: /new\n"],
        ["a\n\n[r]: /r\n", "a [b][r]\n\n[r]: /r\n", "a\n", "a [b](/r)\n"],
    ]);
    let [base, ours, theirs] = ["a\n\nb\n", "a\n\nb\n\nc\nd\n", "\u{feff}A\r\n\r\nb"].map(document);
    assert_eq!(merged(&base, &ours, &theirs, Refuse), "\u{feff}A\r\n\r\nb\r\n\r\nc\r\nd");
}
