//! Their link definitions and footnotes outlast a merge.

use docmuster_document::format::Overlap::Refuse;

use super::{check, undo};

const CITING: &str = "Intro.\n\nSee [x][r].\n\n[r]: /r\n";

#[test]
#[rustfmt::skip]
fn undo_keeps_their_link_definitions() {
    undo::check([
        ["Intro.\n", CITING, "Intro.\n\nSee [x][r].\n\n[r]: /r\n[m]: /m\n", "Intro.\n\n[m]: /m\n"],
        ["Intro.\n", CITING, "Intro.\n\nSee [x][r].\n\n[m]: /m\n[r]: /r\n", "Intro.\n\n[m]: /m\n"],
        ["Intro.\n", CITING, "Intro.\n\nSee [x][r].\n\n[r]: /r\n[//]: # (a)\n[//]: # (b)\n", "Intro.\n\n[//]: # (a)\n[//]: # (b)\n"],
        ["Intro.\n", CITING, "Intro [y][m].\n\nSee [x][r].\n\n[r]: /r\n[m]: /m\n", "Intro [y][m].\n\n[m]: /m\n"],
        ["Intro.\n", "Intro.\n\n> bot\n", "Intro.\n\n> bot\n>\n> [m]: /m\n", "Intro.\n\n[m]: /m\n"],
        ["Intro.\n", CITING, "Intro.\n\nSee [x][r].\n\nAnd [y][m].\n\n[r]: /r\n[m]: /m\n", "Intro.\n\nAnd [y][m].\n\n[m]: /m\n"],
        ["[r]: /a/1\n", "[r]: /b/1\n", "[r]: /b/2\n", "[r]: /b/2\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn a_merge_keeps_their_link_definitions() {
    check(Refuse, [
        [CITING, "Intro.\n", "Intro.\n\nSee [x][r].\n\n[r]: /r\n[m]: /m\n", "Intro.\n\n[m]: /m\n"],
        ["a\n\n> b\n", "a\n", "a\n\n> b\n>\n> [m]: /m\n", "a\n\n[m]: /m\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn a_footnote_that_they_cite_stays() {
    undo::check([
        ["Intro.\n", "Intro.\n\nSee[^1].\n\n[^1]: Note.\n", "Intro[^1].\n\nSee[^1].\n\n[^1]: Note.\n", "Intro[^1].\n\n[^1]: Note.\n"],
        ["a\n", "a\n\nSee[^1].\n\n[^1]: One[^2].\n\n[^2]: Two.\n", "a[^1]\n\nSee[^1].\n\n[^1]: One[^2]. Mine.\n\n[^2]: Two.\n", "a[^1]\n\n[^1]: One[^2]. Mine.\n\n[^2]: Two.\n"],
        ["a\n", "a\n\nSee[^1].\n\n[^1]: Note.\n", "a b\n\nSee[^1].\n\n[^1]: Note.\n", "a b\n"],
    ]);
}
