//! Two changes to one value never add up to a third.

use docmuster_document::format::Overlap::{Refuse, SpareTheirs};

use super::{check, document, merged};

#[test]
fn a_value_is_merged_whole() {
    for values in [
        ["9.99", "12.99", "12.75", "9.75"],
        ["2026-01-15", "2026-02-15", "2026-02-31", "2026-01-31"],
        ["09:30", "10:30", "10:45", "09:45"],
        ["1.2.3", "2.2.3", "2.2.4", "1.2.4"],
        ["$1,000", "$2,000", "$2,500", "$1,500"],
        ["/usr/a/b", "/opt/a/b", "/opt/a/c", "/usr/a/c"],
        ["`get_a_b()`", "`set_a_b()`", "`set_a_c()`", "`get_a_c()`"],
        ["3 March", "30 March", "30 April", "3 April"],
        ["2026年1月15日", "2026年2月15日", "2026年2月31日", "2026年1月31日"],
    ] {
        let texts = values.map(|value| format!("It is set to {value}, they say.\n"));
        let [old, bots, later, other] = texts.each_ref().map(|text| document(text));
        assert_eq!(merged(&bots, &old, &later, SpareTheirs), texts[2]);
        assert_eq!(merged(&old, &bots, &other, Refuse), "!both changed the paragraph at [0]");
    }
}

#[test]
#[rustfmt::skip]
fn what_is_around_a_value_merges() {
    check(Refuse, [
        ["Due (1.2).\n", "Due (1.3).\n", "Due (1.2)!\n", "Due (1.3)!\n"],
        ["价格是9.99元，很好\n", "价格是12.50元，很好\n", "价格是9.99元，不好\n", "价格是12.50元，不好\n"],
        ["## A\n\na1\n\n## B\n\nb1\n", "## A\n\na1\n\nbot\n\n## B\n\nb1\n", "## B\n\nb1\n\n## A\n\na1\n", "## B\n\nb1\n\n## A\n\na1\n\nbot\n"],
    ]);
}
