//! People format any range of a text, spaces and all, and the file still reads as they meant it.

use std::ops::Range;
use std::sync::Arc;

use docmuster_document::format::Document;
use docmuster_document::model::MarkType::{Bold, Code, Italic, Link, Strike};
use docmuster_document::model::{Attrs, Content, Inline, Mark, MarkType, Marks, Node};

use super::{document, saved};
use crate::properties::seeds;

/// The tree with its last text block changed.
fn with_text(node: &Node, change: &dyn Fn(&Inline) -> Inline) -> Node {
    node.with_content(match node.children().split_last() {
        Some((last, rest)) => {
            Content::Blocks([rest, &[Arc::new(with_text(last, change))]].concat())
        }
        None => Content::Inline(change(node.inline().unwrap())),
    })
}

fn last_text(node: &Node) -> &Inline {
    node.inline().unwrap_or_else(|| last_text(node.children().last().unwrap()))
}

fn follow(followed: &mut Document, change: &dyn Fn(&Inline) -> Inline) {
    let tree = with_text(followed.tree(), change);
    followed.follow(&tree);
    assert!(*followed.tree() == tree);
}

/// `range` counts characters.
fn format(followed: &mut Document, range: Range<usize>, kind: MarkType) {
    let mark = Mark { kind, attrs: Attrs::default().with("href", (kind == Link).then_some("/u")) };
    follow(followed, &|text| {
        let mut new = Inline::default();
        for (index, (at, c)) in text.text().char_indices().enumerate() {
            new.push_remarked(text, at..at + c.len_utf8(), |marks| {
                if range.contains(&index) { marks.with(mark.clone()) } else { marks.clone() }
            });
        }
        new
    });
}

fn type_in(followed: &mut Document, before: &str, after: &str, marks: &Marks) {
    follow(followed, &|text| {
        let mut new = Inline::default();
        new.push_text(before, marks);
        new.push_part(text, 0..text.len());
        new.push_text(after, marks);
        new
    });
}

#[test]
fn white_space_is_saved_outside_the_delimiters() {
    type Formats<'a> = &'a [(Range<usize>, MarkType)];
    let cases: &[(&str, Formats<'_>, &str)] = &[
        ("Second para here.", &[(0..7, Bold)], "**Second** para here."),
        ("First para here.", &[(5..10, Italic)], "First *para* here."),
        ("Third para here.", &[(0..6, Strike)], "~~Third~~ para here."),
        ("a b", &[(1..2, Bold)], "a b"),
        ("a\tb\u{a0}c", &[(1..4, Bold)], "a\t**b**\u{a0}c"),
        ("a\\\nb", &[(0..2, Bold)], "**a**\\\nb"),
        ("a\\\nb", &[(1..3, Bold)], "a\\\n**b**"),
        ("a\\\nb", &[(0..3, Bold)], "**a\\\nb**"),
        ("a\\\nb", &[(0..2, Link)], "[a](/u)\\\nb"),
        ("a b c d", &[(0..6, Bold), (1..4, Italic)], "**a *b* c** d"),
        ("a b c", &[(0..3, Bold), (2..5, Italic)], "**a *b*** *c*"),
        ("abc", &[(0..2, Bold), (1..3, Italic)], "**&#97;_b_**_c_"),
        ("a, \"b\" c", &[(2..7, Bold)], "a, **\"b\"** c"),
        ("[a b](/u) c", &[(0..2, Bold)], "[**a** b](/u) c"),
        ("a `b ` c", &[(1..5, Bold)], "a **`b `** c"),
        ("# a b", &[(0..2, Italic)], "# *a* b"),
        ("* x\n* a\n  b c", &[(3..5, Bold)], "* x\n* a\n  b **c**"),
        ("|h|\n|-|\n|a b|", &[(0..2, Strike)], "|h|\n|-|\n|~~a~~ b|"),
    ];
    for (source, formats, expected) in cases {
        let mut followed = document(&format!("{source}\n"));
        formats.iter().for_each(|(range, kind)| format(&mut followed, range.clone(), *kind));
        assert_eq!(saved(&followed), format!("{expected}\n"));
    }
}

#[test]
fn a_half_typed_run_is_saved_without_its_spaces() {
    let (mut followed, bold) = (document("x\n\n**a**\n"), Marks::default().with(Bold.into()));
    type_in(&mut followed, " ", " ", &bold);
    assert_eq!(saved(&followed), "x\n\n**a**\n");
    type_in(&mut followed, "", "b", &bold);
    assert_eq!(saved(&followed), "x\n\n**a b**\n");
    for left in [" ", ""] {
        follow(&mut followed, &|_| Inline::default());
        type_in(&mut followed, left, "", &bold);
        assert_eq!(saved(&followed).trim_end(), "x");
    }
}

#[test]
fn random_formatting_reads_back() {
    const SOURCES: [&str; 8] = [
        "Second para here.\n",
        "a\tb\u{a0}c  d\\\ne \\\nfg\n",
        "Say \"hi\", (a) b! snake_case a\\b 2 * 3 & c\n",
        "# One, two three\n",
        "see [the old](/old) _text_ and `a b`\n",
        "| h |\n| - |\n| one \\| two, three |\n",
        "- x\n- one two\n  three\n",
        "> 日本語。 e\u{301}té ❤\u{fe0f} ok\n",
    ];
    let shown = |text: &Inline| -> Vec<(char, Marks)> {
        let pieces = text.pieces().filter(|piece| !piece.is_hard_break());
        let all =
            pieces.flat_map(|piece| piece.text.chars().map(move |c| (c, piece.marks.clone())));
        all.filter(|(c, _)| !c.is_whitespace()).collect()
    };
    for mut rng in seeds() {
        let mut followed = document(rng.choice(SOURCES).unwrap());
        let edges = ["", "", " "];
        let (before, after) = (rng.choice(edges).unwrap(), rng.choice(edges).unwrap());
        type_in(&mut followed, before, after, &Marks::default());
        for _ in 0..5 {
            let text = last_text(followed.tree());
            let length = text.text().chars().count();
            let start = rng.usize(..length);
            let kind = rng.choice([Bold, Italic, Strike, Link, Code]).unwrap();
            format(&mut followed, start..rng.usize(start + 1..=length), kind);
            let file = saved(&followed);
            let read = document(&file);
            let (given, read) = (last_text(followed.tree()), last_text(read.tree()));
            assert_eq!(read.text().trim_matches(' '), given.text().trim_matches(' '), "{file:?}");
            assert!(shown(read) == shown(given), "{file:?} for {given:?}");
        }
    }
}
