//! Undo. Cases are the document before the mission, after it, later, and with the mission undone.

use docmuster_document::format::Overlap::SpareTheirs;

#[track_caller]
pub(super) fn check<const N: usize>(cases: [[&'static str; 4]; N]) {
    super::check(
        SpareTheirs,
        cases.map(|[before, after, later, undone]| [after, before, later, undone]),
    );
}

#[test]
#[rustfmt::skip]
fn what_they_typed_stays() {
    check([
        ["a\n", "a\n\nBot wrote this.\n", "a\n\nMine.\n\nBot wrote this.\n\nMore.\n", "a\n\nMine.\n\nMore.\n"],
        ["a\n", "a\n\nBot wrote this.\n", "a\n\nBot wrote this. I agree.\n", "a\n\nI agree.\n"],
        ["a\n", "a\n\nBot wrote this.\n", "a\n\nFirst. Bot really wrote this. Last.\n", "a\n\nFirst. really Last.\n"],
        ["a\n", "a\n\nBot wrote this.\n", "a\n\nBeside it.\n\nBot wrote this. Inside.\n", "a\n\nBeside it.\n\nInside.\n"],
        ["One.\n", "One. Two by bot.\n", "One. Two by bot. Three.\n", "One. Three.\n"],
        ["a\n", "a\n\n- one\n- two\n", "a\n\n- one\n- two mine\n- three\n", "a\n\n- mine\n- three\n"],
        ["a\n", "a\n\n> bot text\n>\n> more\n", "a\n\n> bot text **mine**\n>\n> more\n", "a\n\n> **mine**\n"],
        ["a\n", "a\n\n```\none\ntwo\n```\n", "a\n\n```\none\n  mine\ntwo\n```\n", "a\n\n```\n  mine\n```\n"],
        ["a\n", "a\n\nThe plan is to ship the thing.\n", "a\n\nThe cat sat on the mat.\n", "a\n\nThe cat sat on the mat.\n"],
        ["a\n", "a\n\nBot wrote all of this text.\n", "a\n\nBot wrote.\n", "a\n"],
        ["a\n", "a\n\nBot text.\n", "a\n\nBot text.\\\nMine.\n", "a\n\nMine.\n"],
        ["Hello, world\n", "Hi, world\n", "Hi, there\n", "Hello, there\n"],
        ["日本語\n", "日本語です\n", "私の日本語です\n", "私の日本語\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn what_they_deleted_stays_away() {
    check([
        ["Due in ten days, we hope.\n", "Due in two weeks, we hope.\n", "Due in three weeks, we hope.\n", "Due in three weeks, we hope.\n"],
        ["Due on Monday at noon.\n", "Due on Friday at noon.\n", "Due at noon.\n", "Due at noon.\n"],
        ["keep one two three end\n", "keep one three end\n", "keep end\n", "keep end\n"],
        ["a\n\nb\n\nc\n\nd\n", "a\n\nb\n\nd\n", "a\n", "a\n"],
        ["a\n\nb\n\nc\n\nd\n", "a\n\nb\n\nd\n", "a\n\nd\n", "a\n\nc\n\nd\n"],
        ["a\n\nold words\n", "a\n\nnew text\n", "a\n", "a\n"],
        ["a\n\n- old\n- list\n", "a\n\nnew text\n", "a\n", "a\n"],
        ["a\n\nb\n", "a\n", "a\n\nb\n\nc\n", "a\n\nb\n\nc\n"],
        ["> a\n\nmoved text\n", "> a\n>\n> moved text\n", "> a\n", "!text that was deleted or changed since would come back: \"moved text\""],
    ]);
}

#[test]
#[rustfmt::skip]
fn their_marks_and_attributes_win() {
    check([
        ["a\n", "a\n\nBot wrote this.\n", "a\n\nBot **wrote** this.\n", "a\n"],
        ["a\n", "a\n\nBot wrote this.\n", "a\n\n## Bot wrote this.\n", "a\n"],
        ["a\n", "a\n\nBot wrote this.\n", "a\n\n- Bot wrote this. Mine.\n", "a\n\n- Mine.\n"],
        ["# Plan\n", "## Plan\n", "### Plan\n", "### Plan\n"],
        ["# Plan\n", "## Plan\n", "## Plan now\n", "# Plan now\n"],
        ["The plan\n", "# The plan\n", "# The plan now\n", "The plan now\n"],
        ["one two\n", "**one two**\n", "**one new two**\n", "one **new** two\n"],
        ["[a](/1) b\n", "[a](/2) c\n", "[a](/3) c\n", "[a](/3) b\n"],
        ["---\na: 1\n---\n", "---\na: 2\nb: 2\n---\n", "---\na: 3\nb: 2\n---\n", "---\na: 3\n---\n"],
        ["x\n", "---\na: 1\n---\n\nx\n", "---\na: 1\nb: 2\n---\n\nx\n", "---\nb: 2\n---\n\nx\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn moves_splits_and_joins_are_followed() {
    check([
        ["one\n\ntwo\n\nlast words\n", "last words\n\none\n\ntwo\n", "last words here\n\none\n\ntwo\n", "one\n\ntwo\n\nlast words here\n"],
        ["one\n\ntwo\n\nlast\n", "last\n\none\n\ntwo\n", "one\n\ntwo\n", "one\n\ntwo\n"],
        ["one\n\ntwo\n", "one\n\ntwo\n\nbot\n", "bot\n\none\n\ntwo\n", "one\n\ntwo\n"],
        ["a\n\nb\n\nc\n\n# H\n\nd\n", "# H\n\nd\n\na\n\nb\n\nc\n", "# H\n\nmine\n\nd\n\na\n\nb\n\nc\n", "a\n\nb\n\nc\n\n# H\n\nmine\n\nd\n"],
        ["One two. Three four.\n", "One two.\n\nThree four.\n", "One two.\n\nThree four. Five.\n", "One two. Three four. Five.\n"],
        ["One two. Three four.\n", "One two.\n\nThree four.\n", "One two.\n", "One two.\n"],
        ["One two.\n\nThree four.\n", "One two. Three four.\n", "One two. Three and four.\n", "One two.\n\nThree and four.\n"],
        ["a\n", "a\n\nOne two. Three four.\n", "a\n\nOne two.\n\nThree four.\n", "a\n"],
        ["Old words\n", "Old words\n\nbot text\n", "Old words bot text\n", "Old words\n"],
        ["Old words.\n", "Old words.\n\nBot text.\n", "Old words. Bot text. Mine.\n", "Old words. Mine.\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn tables_stay_grids() {
    check([
        ["a\n", "a\n\n| h | i |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |\n", "a\n\n| h | i |\n|---|---|\n| 1 | 2 |\n| 3 | 4 me |\n", "a\n\n| h | i |\n|---|---|\n|  | me |\n"],
        ["| h |\n|---|\n| 1 |\n", "| h | i |\n|---|---|\n| 1 | 2 |\n", "| h | i |\n|---|---|\n| 1 | 2 |\n| 3 |   |\n", "| h |\n|---|\n| 1 |\n| 3 |\n"],
        ["| h |\n|---|\n| 1 |\n", "| h | i |\n|---|---|\n| 1 | 2 |\n", "| h | i |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |\n", "| h | i |\n|---|---|\n| 1 |  |\n| 3 | 4 |\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn the_old_bytes_come_back() {
    check([
        ["a\n\n__bold__ and\nwrapped\n\nz\n", "a\n\nz\n", "a 1\n\nz 2\n", "a 1\n\n__bold__ and\nwrapped\n\nz 2\n"],
        ["a\n\n__bold__ and\nwrapped\n", "a\n", "a\n\nmine\n", "a\n\n__bold__ and\nwrapped\n\nmine\n"],
        ["a\n", "a\n\n[x][r]\n\n[r]: /r\n", "a b\n\n[x][r]\n\n[r]: /r\n", "a b\n"],
        ["a\n", "a\n\n[x][r]\n\n[r]: /r\n", "a [y][r]\n\n[x][r]\n\n[r]: /r\n", "a [y][r]\n\n[r]: /r\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn restored_blocks_follow_their_neighbour() {
    check([
        ["## A\n\na1\n\na2\n\n## B\n\nb1\n", "## A\n\na1\n\n## B\n\nb1\n", "## B\n\nb1\n\n## A\n\na1\n", "## B\n\nb1\n\n## A\n\na1\n\na2\n"],
        ["## A\n\na1\n\n## B\n\nb1\n\nb2\n", "## A\n\n## B\n\nb1\n\nb2\n", "## B\n\nb1\n\nb2\n\n## A\n", "## B\n\nb1\n\nb2\n\n## A\n\na1\n"],
        ["## A\n\na1\n\na2\n\n## B\n\nb1\n\nb2\n", "## A\n\na1\n\n## B\n\nb1\n\nb2\n", "## B\n\nb1\n\nb2\n\n## A\n", "## B\n\nb1\n\nb2\n\n## A\n\na2\n"],
        ["## A\n\na1\n\na2\n\n## B\n\nb1\n", "## A\n\na1\n\na2\n\n## B\n", "## B\n\n## A\n\na1\n\na2\n", "## B\n\nb1\n\n## A\n\na1\n\na2\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn their_items_keep_their_shape() {
    check([
        ["- a\n", "- a\n- bot one\n", "- a\n- bot one\n  - my sub\n", "- a\n- my sub\n"],
        ["Intro.\n", "Intro.\n\n- bot one\n", "Intro.\n\n- bot one\n  - my sub\n    - deep\n", "Intro.\n\n- my sub\n  - deep\n"],
        ["Intro.\n", "Intro.\n\n- bot one\n- bot two\n", "Intro.\n\n- bot one\n- bot two\n- mine\n", "Intro.\n\n- mine\n"],
        ["Intro.\n", "Intro.\n\nBot text.\n", "Intro.\n\nBot text.\n# Mine\n", "Intro.\n\n# Mine\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn a_sentence_is_not_half_undone() {
    check([
        ["We ship on Friday\n", "We do not ship this week\n", "We do not ship this month\n", "We do not ship this month\n"],
        ["We ship on Friday\n", "We do not ship this week\n", "We will not ship this week\n", "We will not ship this week\n"],
        ["We ship on Friday\n", "We do not ship this week\n", "We do not ship\n", "We do not ship\n"],
        ["We ship on Friday\n", "We do not ship this week\n", "We do not ship on Friday\n", "We ship on Friday\n"],
        ["We never ship on Friday\n", "We ship on Monday\n", "We ship on Sunday\n", "We ship on Sunday\n"],
        ["We ship on Friday. Ann is in charge.\n", "We do not ship this week. Bob is in charge.\n", "We do not ship this month. Bob is in charge.\n", "We do not ship this month. Ann is in charge.\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn an_address_that_they_typed_keeps_its_words() {
    check([
        ["a\n", "a\n\nSee the guide now.\n", "a\n\nSee [the guide](/g) now.\n", "a\n\n[the guide](/g)\n"],
        ["a\n", "a\n\nSee [it](/bad) now.\n", "a\n\nSee [it](/good) now.\n", "a\n\n[it](/good)\n"],
        ["a\n", "a\n\nSee [it][r].\n\n[r]: /bad\n", "a\n\nSee [it][r].\n\n[r]: /good\n", "a\n\n[it][r]\n\n[r]: /good\n"],
        ["Ask Ann now.\n", "Ask Bob now.\n", "Ask [Bob](/bob) now.\n", "Ask [Bob](/bob) now.\n"],
        ["a\n", "a\n\nSee [it](/u).\n", "a\n\nSee [it](/u). Mine.\n", "a\n\nMine.\n"],
    ]);
}
