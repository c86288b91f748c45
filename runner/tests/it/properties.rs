//! Seeded random edits on random documents. `DOCMUSTER_SEEDS` sets how many documents.

use docmuster_document::edit::Cause;
use fastrand::Rng;
use serde_json::json;

use crate::support::live::{Live, document};
use crate::support::random;

pub(crate) fn seeds() -> impl Iterator<Item = Rng> {
    let count = std::env::var("DOCMUSTER_SEEDS").map_or(300, |count| count.parse().unwrap());
    (0..count).map(Rng::with_seed)
}

#[test]
fn a_batch_reads_back_or_changes_nothing() {
    let (mut tried, mut refused) = (0, Vec::new());
    for mut rng in seeds() {
        let source = random::markdown(&mut rng);
        let mut live = Live::new(&source);
        let original = live.document.clone();
        for _ in 0..6 {
            let before = live.document.text().into_owned();
            let edits: Vec<_> = (0..rng.usize(1..3))
                .filter_map(|_| random::edit(&mut rng, &live.document))
                .collect();
            if edits.is_empty() {
                continue;
            }
            let case = format!("{before:?} with {}", json!(edits));
            let result = live.edit(&json!(edits));
            let saved = live.saved().unwrap_or_else(|error| panic!("{case}: {error}"));
            tried += 1;
            assert_eq!(saved.contains("[r]: /ref"), source.contains("[r]: /ref"), "{case}");
            if let Err(refusal) = result {
                assert_eq!(saved, before, "{case}");
                refused.extend(matches!(refusal.cause, Cause::Unwritable(_)).then_some(case));
            }
        }
        live.restore(original);
        assert_eq!(live.saved().unwrap(), source);
    }
    refused.sort_by_key(String::len);
    let shortest = refused.iter().take(10).cloned().collect::<Vec<_>>().join("\n");
    assert!(
        refused.len() * 200 < tried,
        "{} of {tried} could not be written:\n{shortest}",
        refused.len()
    );
}

#[test]
fn one_word_changes_one_line() {
    for mut rng in seeds() {
        let source = random::markdown(&mut rng);
        let mut live = Live::new(&source);
        let Some(edit) = random::text_edit(&mut rng, &live.document, 1, "XYZ") else { continue };
        live.edit(&edit).unwrap_or_else(|error| panic!("{source:?} with {edit}: {error}"));
        let saved = live.saved().unwrap();
        let changed =
            source.split('\n').zip(saved.split('\n')).filter(|(old, new)| old != new).count();
        assert_eq!(
            (changed, saved.split('\n').count()),
            (1, source.split('\n').count()),
            "{source:?} became {saved:?}"
        );
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_do_not_change_the_tree() {
    for mut rng in seeds() {
        let source = random::markdown(&mut rng).replace("\r\n", "\n").replace('\u{feff}', "");
        for variant in
            [source.replace('\n', "\r\n"), source.replace('\n', "\r"), format!("\u{feff}{source}")]
        {
            assert!(document(&variant).tree() == document(&source).tree(), "{variant:?}");
        }
    }
}

#[test]
fn a_jumble_of_markup_is_read_and_edited_safely() {
    let parts = [
        "a", "é", " ", "  ", "\t", "\n", "\n", "\n\n", "\r\n", "\r", "- ", "1. ", ">", "#", "*",
        "_", "`", "```", "~~", "[", "]", "(b)", "![", "[^n]", "[r]", ":", "|", "-|-", "---", "=",
        "\\", "<b>", "<!--", "&amp;", "[ ] ", "\u{b}", "\u{fffc}",
    ];
    for mut rng in seeds() {
        for _ in 0..5 {
            let source: String =
                (0..rng.usize(1..16)).map(|_| parts[rng.usize(..parts.len())]).collect();
            let outcome = std::panic::catch_unwind(|| {
                let (mut rng, mut live) = (Rng::with_seed(source.len() as u64), Live::new(&source));
                for _ in 0..4 {
                    let edit = match rng.bool() {
                        true => random::edit(&mut rng, &live.document),
                        false => Some(json!({ "op": "append", "markdown": source })),
                    };
                    let _ = edit.as_ref().map(|edit| live.edit(edit));
                    live.saved().unwrap_or_else(|error| panic!("{}: {error}", json!(edit)));
                }
            });
            assert!(outcome.is_ok(), "{source:?}");
        }
    }
}
