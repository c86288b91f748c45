//! One block's trouble does not restyle the others.

use serde_json::{Value, json};

use super::at;
use crate::support::live::check;

fn swap_in(path: &[usize], find: &str, with: &str) -> Value {
    json!({ "op": "replace_text", "path": path, "find": find, "with": with })
}

#[test]
#[rustfmt::skip]
fn each_block_of_a_batch_changes_as_little_as_it_can() {
    check([
        (
            "__Pick a hue\nnow.__\n\nSee [a hue].\n\n[a hue]: a.md\n",
            json!([swap_in(&[0], "hue", "tint"), swap_in(&[1], "hue", "tint")]),
            "__Pick a tint\nnow.__\n\nSee [a tint][a hue].\n\n[a hue]: a.md\n",
        ),
        (
            "- __One hue\n  here.__\n- See [a hue].\n\n[a hue]: a.md\n",
            json!([swap_in(&[0, 0, 0], "hue", "tint"), swap_in(&[0, 1, 0], "hue", "tint")]),
            "- __One tint\n  here.__\n- See [a tint][a hue].\n\n[a hue]: a.md\n",
        ),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_block_that_has_to_shift_keeps_its_lines() {
    let start = json!({ "op": "set_attribute", "path": [0], "name": "start", "value": 10 });
    check([
        ("A.\n\n   __One__,\n   two.\n", at("insert", &[1], "- x"), "A.\n\n- x\n\n__One__,\ntwo.\n"),
        ("A.\n\n  > _One_,\n  > two.\n", at("insert", &[1], "- x"), "A.\n\n- x\n\n> _One_,\n> two.\n"),
        ("1. __One__,\n   two.\n\n   Three,\n   four.\n", start, "10. __One__,\n    two.\n\n    Three,\n    four.\n"),
        (
            "- a\n\nB.\n\n- _c_\n  d\n\n- e\n",
            json!([{ "op": "delete", "path": [1] }, swap_in(&[2, 1, 0], "e", "f")]),
            "- a\n\n* _c_\n  d\n\n* f\n",
        ),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_moved_block_keeps_its_lines_wherever_it_lands() {
    let shift = |from: usize, to: usize| json!({ "op": "move", "path": [from], "to": [to] });
    check([
        ("* a\n\nB.\n\nC.\n\n* __d\ne__\n", shift(3, 1), "* a\n\n- __d\ne__\n\nB.\n\nC.\n"),
        (
            "A.\n\n# B\n\n# C\n\nOne\n  two.\n",
            json!([at("replace", &[0], "- a"), shift(3, 0)]),
            "One\n  two.\n\n- a\n\n# B\n\n# C\n",
        ),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_link_whose_label_has_to_be_spelt_out_keeps_the_line_breaks() {
    check([
        ("See [the old\nplan] now.\n\n[the old plan]: a\n", swap_in(&[0], "the", "our very"), "See [our very old\nplan][the old plan] now.\n\n[the old plan]: a\n"),
        ("[A plan][]\n: _Text_\n\n[a plan]: a\n", swap_in(&[0], "A", "My"), "[My plan][a plan]\n: _Text_\n\n[a plan]: a\n"),
        ("__One__\n[a plan][]\n\n[a plan]: a\n", swap_in(&[0], "plan", "map"), "__One__\n[a map][a plan]\n\n[a plan]: a\n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_bots_indented_block_stays_indented_where_it_can() {
    let append = |markdown: &str| json!({ "op": "append", "markdown": markdown });
    check([
        ("A.\n", append("!!! note\n\n    One.\n\n      Two."), "A.\n\n!!! note\n\n    One.\n\n      Two.\n"),
        ("A.\n", append("!!! note\n    One."), "A.\n\n!!! note\n    One.\n"),
        ("A.\n", append("> B:\n>\n>     code"), "A.\n\n> B:\n>\n>     code\n"),
        ("- a\n", at("append", &[0, 0], "    code"), "- a\n\n      code\n"),
        ("```\na\n```\n", at("replace", &[0], "    b"), "    b\n"),
        ("- a\n", append("    code"), "- a\n\n```\ncode\n```\n"),
        ("    a\n", append("    b"), "    a\n\n```\nb\n```\n"),
        ("    a\n", at("insert", &[0], "    b"), "```\nb\n```\n\n    a\n"),
    ]);
}
