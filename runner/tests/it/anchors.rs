//! Anchors stay on their characters, and a change toward a tree leaves them where they are.

use docmuster_document::format::Document;
use docmuster_document::model::Change;
use docmuster_document::replica::{Anchor, Replica};

use crate::support::live::document;

fn loaded(replica: &Replica, document: &Document) -> Replica {
    Replica::load(&replica.state(), 2, "default", document.schema().clone()).unwrap()
}

/// Anchors the first `quote` in a block, types the later texts, and shows the anchor's block.
fn after(texts: &[&str], path: &[usize], quote: &str) -> Option<String> {
    let first = document(texts[0]);
    let mut replica = first.to_replica(1).unwrap().0;
    let text = first.tree().at(path).unwrap().inline().unwrap().text();
    let start = text[..text.find(quote).unwrap()].chars().count();
    let anchor = replica.anchor(path, start..start + quote.chars().count()).unwrap();
    assert_eq!(anchor.quote(), quote);
    let anchor: Anchor = serde_json::from_str(&serde_json::to_string(&anchor).unwrap()).unwrap();
    for text in &texts[1..] {
        replica
            .apply(&Change::by_content(&replica.tree().unwrap(), document(text).tree()))
            .unwrap();
        assert!(replica.tree().unwrap() == *document(text).tree());
    }
    assert_eq!(replica.resolve(&anchor), loaded(&replica, &first).resolve(&anchor));
    let (path, range) = replica.resolve(&anchor)?;
    let tree = replica.tree().unwrap();
    let mut shown: Vec<char> = tree.at(&path).unwrap().inline().unwrap().text().chars().collect();
    shown.insert(range.end, '»');
    shown.insert(range.start, '«');
    Some(format!("{path:?} {}", String::from_iter(shown).replace('\u{fffc}', "@")))
}

#[test]
#[rustfmt::skip]
fn an_anchor_stays_on_its_text() {
    let cases: [(&[&str], &[usize], &str, &str); 12] = [
        (&["Same.\n\nx\n\nSame.", "Same.\n\nSame.\n\nx\n\nSame."], &[2], "Same.", "[3] «Same.»"),
        (&["one two three", "zero one big two more three"], &[0], "two", "[0] zero one big «two» more three"),
        (&["a one two b", "a one and two b"], &[0], "one two", "[0] a «one and two» b"),
        (&["keep one two three here", "keep two here"], &[0], "one two three", "[0] keep «two» here"),
        (&["🙂 a 🙂🙂 b", "é🙂 🙂 a 🙂🙂 b"], &[0], "🙂🙂", "[0] é🙂 🙂 a «🙂🙂» b"),
        (&["a ![i](u) b **c** d", "z a ![i](u) b **c** d"], &[0], "c", "[0] z a @ b «c» d"),
        (&["a ![i](u) b", "z a ![i](u) b"], &[0], "\u{fffc}", "[0] z a «@» b"),
        (&["![i](u) b ![j](v)", "z ![i](u) b ![j](v)"], &[0], "\u{fffc} b \u{fffc}", "[0] z «@ b @»"),
        (&["one two three", "one **two** three"], &[0], "two", "[0] one «two» three"),
        (&["- a\n- b c", "x\n\n- new\n- a\n- b c d"], &[0, 1, 0], "c", "[1, 2, 0] b «c» d"),
        (&["The plan is good.", "Unrelated words.\n\nThe plan is very good."], &[0], "plan", "[1] The «plan» is very good."),
        (&["- the plan is good", "- other words\n- the plan is very good"], &[0, 0, 0], "plan", "[0, 1, 0] the «plan» is very good"),
    ];
    for (texts, path, quote, expected) in cases {
        assert_eq!(after(texts, path, quote).as_deref(), Some(expected), "{texts:?}");
    }
}

#[test]
fn an_anchor_is_lost_with_its_text() {
    for later in ["x\n\none three", "x", "x\n\none 2 three", "x\n\none ago wot three"] {
        assert_eq!(after(&["x\n\none two three", later], &[1], "two"), None, "{later:?}");
    }
    assert_eq!(after(&["x\n\n> - two", "x"], &[1, 0, 0, 0], "two"), None);
    assert_eq!(after(&["one two", "one", "one two"], &[0], "two"), None);
}

#[test]
fn only_characters_of_a_text_block_can_be_anchored() {
    let replica = document("abc\n\n- d\n\n***").to_replica(1).unwrap().0;
    let places: [(&[usize], _); 7] = [
        (&[], 0..1),
        (&[0], 1..1),
        (&[0], 2..4),
        (&[0, 0], 0..1),
        (&[1], 0..1),
        (&[2], 0..1),
        (&[9], 0..1),
    ];
    for (path, range) in places {
        assert_eq!(replica.anchor(path, range), None, "{path:?}");
    }
    let anchor = replica.anchor(&[0], 0..3).unwrap();
    assert_eq!(document("abc").to_replica(7).unwrap().0.resolve(&anchor), None);
}

#[test]
fn typing_at_the_same_time_survives_a_change_toward_another_parse() {
    let first = document("The plan is good.\n\nEnd.");
    let mut file = first.to_replica(1).unwrap().0;
    let mut person = loaded(&file, &first);
    let toward = |text| Change::by_content(first.tree(), document(text).tree());
    let typed = person.apply(&toward("The new plan is good.\n\nEnd.")).unwrap();
    file.apply(&toward("Hello.\n\nThe plan is very good.\n\nEnd.")).unwrap();
    file.receive(&typed).unwrap();
    assert_eq!(file.tree().unwrap().plain_text(), "Hello.\nThe new plan is very good.\nEnd.");
}
