//! Seeded random histories. `DOCMUSTER_SEEDS` sets how many, and `DOCMUSTER_CORPUS` names a folder
//! of real documents for the test that is ignored.

use std::collections::BTreeSet;

use docmuster_document::edit::change_for;
use docmuster_document::files::{Glob, Ignored};
use docmuster_document::format::{Conflict, Document, Overlap};
use docmuster_document::model::{Change, Node};
use docmuster_document::replica::Replica;
use fastrand::Rng;
use serde_json::{Value, json};

use super::{document, saved};
use crate::support::live::decision;
use crate::support::random;

fn seeds() -> impl Iterator<Item = Rng> {
    let count = std::env::var("DOCMUSTER_SEEDS").map_or(200, |count| count.parse().unwrap());
    (0..count).map(Rng::with_seed)
}

fn with_edit(document: &Document, edit: Option<Value>) -> Option<Document> {
    let batch = decision(&json!({ "action": "edit", "edits": [edit?] }));
    let mut edited = document.clone();
    edited.apply(&change_for(document, batch.edits()).ok()?).ok()?;
    Some(edited)
}

/// The document after a random edit, now and then read again from its bytes.
fn edited(rng: &mut Rng, before: &Document) -> Document {
    let after = with_edit(before, random::edit(rng, before)).unwrap_or_else(|| before.clone());
    if rng.bool() { document(&saved(&after)) } else { after }
}

fn typed(rng: &mut Rng, before: &Document, word: &str) -> Document {
    let mut edit = random::text_edit(rng, before, 1, word);
    if let Some(edit) = edit.as_mut().filter(|_| rng.bool()) {
        edit["with"] = format!("{} {word}", edit["find"].as_str().unwrap()).into();
    }
    with_edit(before, edit).unwrap_or_else(|| before.clone())
}

/// The first version with the change to the second undone.
fn undone(history: &[Document]) -> Result<Document, Conflict> {
    let step = |undone: Document, pair: &[Document]| {
        undone.merged(&pair[0], &pair[1], Overlap::SpareTheirs)
    };
    let first = history[0].merged(&history[1], &history[1], Overlap::SpareTheirs)?;
    history[1..].windows(2).try_fold(first, step)
}

fn words(document: &Document) -> BTreeSet<String> {
    let text = document.tree().plain_text();
    text.split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect()
}

fn shown(history: &[Document]) -> String {
    history.iter().map(|version| format!("{:?}\n", version.text())).collect()
}

/// Random Markdown in which no word of the text comes twice.
fn distinct(rng: &mut Rng) -> Document {
    let mut count = 0;
    let word = regex::Regex::new("plan|draft|review|café|owner|risk|date|日本語|team").unwrap();
    let numbered = |_: &regex::Captures<'_>| {
        count += 1;
        format!("word{count}")
    };
    document(&word.replace_all(&random::markdown(rng), numbered))
}

#[test]
fn an_unchanged_side_gives_the_other_sides_bytes() {
    for mut rng in seeds() {
        let base = document(&random::markdown(&mut rng));
        let changed = edited(&mut rng, &base);
        for overlap in [Overlap::Refuse, Overlap::SpareTheirs] {
            for (ours, theirs) in [(&base, &changed), (&changed, &base), (&changed, &changed)] {
                assert_eq!(super::merged(&base, ours, theirs, overlap), saved(&changed));
            }
        }
    }
}

#[test]
fn a_merge_keeps_what_each_side_typed_and_can_be_edited() {
    for mut rng in seeds() {
        let base = distinct(&mut rng);
        let [ours, theirs] = ["ours", "theirs"].map(|word| {
            let reshaped = edited(&mut rng, &base);
            typed(&mut rng, &reshaped, word)
        });
        let Ok(merged) = ours.merged(&base, &theirs, Overlap::Refuse) else { continue };
        let case = shown(&[base.clone(), ours.clone(), theirs.clone(), merged.clone()]);
        let (old, all) = (words(&base), words(&merged));
        for side in [words(&ours), words(&theirs)] {
            assert!(
                ["ours", "theirs"].iter().all(|it| !side.contains(*it) || all.contains(*it)),
                "{case}"
            );
            let mut deleted = old.difference(&side).filter(|word| word.starts_with("word"));
            assert!(deleted.all(|word| !all.contains(word)), "{case}");
        }
        let later = edited(&mut rng, &merged);
        assert!(document(&saved(&later)).tree() == later.tree(), "{case}");
    }
}

#[test]
fn undo_spares_their_words_and_brings_back_none_that_they_deleted() {
    let (mut tried, mut refused, mut returned) = (0, 0, Vec::new());
    for mut rng in seeds() {
        let mut history = vec![distinct(&mut rng)];
        let mission = edited(&mut rng, &history[0]);
        history.push(typed(&mut rng, &mission, "robot"));
        for step in 1..4 {
            let reshaped = edited(&mut rng, &history[step]);
            history.push(typed(&mut rng, &reshaped, &format!("mine{step}")));
        }
        tried += 1;
        let Ok(undone) = undone(&history) else {
            refused += 1;
            continue;
        };
        let case = format!("{}{:?}", shown(&history), saved(&undone));
        let (after, last, all) = (words(&history[1]), words(&history[4]), words(&undone));
        assert!(
            last.iter().filter(|it| it.starts_with("mine")).all(|it| all.contains(it)),
            "{case}"
        );
        let mut deleted = after.difference(&last).filter(|word| word.starts_with("word"));
        returned.extend(deleted.any(|word| all.contains(word)).then_some(case));
    }
    println!("of {tried}: {refused} were refused, and {} brought a word back", returned.len());
    // A word or two that the mission carried into another block look deleted and typed anew.
    assert!(returned.len() * 1000 <= tried, "{}", returned.join("\n\n"));
    assert!(refused * 20 < tried, "{refused} of {tried} were refused");
}

/// Undoes a random edit after a word was replaced in another block. Gives the result and the
/// document that has only that word, unless the two edits met.
fn undo_beside_a_word(rng: &mut Rng, before: &Document) -> Option<(Vec<Document>, Document)> {
    let after = edited(rng, before);
    let mut edit = random::text_edit(rng, before, 1, "mine")?;
    let without = with_edit(before, Some(edit.clone()))?;
    let block = &before.tree().children()[edit["path"][0].as_u64()? as usize];
    let places = |tree: &Node| -> Vec<usize> {
        (0..tree.children().len()).filter(|&at| tree.children()[at] == *block).collect()
    };
    let ([_], [place]) = (&places(before.tree())[..], &places(after.tree())[..]) else {
        return None;
    };
    edit["path"][0] = (*place).into();
    let later = with_edit(&after, Some(edit))?;
    Some((vec![before.clone(), after, later], without))
}

#[test]
fn undo_beside_other_work_gives_the_history_without_the_mission() {
    let (mut tried, mut respelt) = (0, Vec::new());
    for mut rng in seeds() {
        let before = distinct(&mut rng);
        let Some((history, without)) = undo_beside_a_word(&mut rng, &before) else { continue };
        let undone = undone(&history).unwrap_or_else(|error| panic!("{}{error}", shown(&history)));
        let case = format!("{}{:?}", shown(&history), saved(&undone));
        assert!(undone.tree() == without.tree(), "{case}");
        tried += 1;
        respelt.extend((saved(&undone) != saved(&without)).then_some(case));
    }
    respelt.sort_by_key(String::len);
    assert!(respelt.len() * 50 < tried, "{} of {tried}, such as\n{}", respelt.len(), respelt[0]);
}

#[test]
fn a_long_replica_follows_changes_all_over_it() {
    for mut rng in seeds().take(10) {
        let mut blocks: Vec<String> = (0..150).map(|at| format!("Block {at} of many")).collect();
        let mut before = document(&blocks.join("\n\n"));
        let (mut writer, state) = before.to_replica(1).unwrap();
        let mut reader = Replica::load(&state, 2, "default", before.schema().clone()).unwrap();
        for round in 0..8 {
            for step in 0..rng.usize(1..30) {
                let at = rng.usize(..blocks.len());
                match rng.u8(..3) {
                    0 => drop(blocks.remove(at)),
                    1 => blocks.insert(at, format!("> New {round} {step}")),
                    _ => blocks[at].insert_str(0, "*so* "),
                }
            }
            let after = document(&blocks.join("\n\n"));
            // One splice of everything, or one for each place.
            let change =
                [Change::between, Change::by_content][round % 2](before.tree(), after.tree());
            reader.take(&writer.apply(&change).unwrap()).unwrap();
            assert!(reader.tree().unwrap() == *after.tree());
            before = after;
        }
    }
}

#[test]
fn a_document_and_its_replica_follow_any_tree() {
    for mut rng in seeds() {
        let mut followed = document(&random::markdown(&mut rng));
        let mut replica = followed.to_replica(1).unwrap().0;
        for client in 2..5 {
            // Two edits made at the same time merge into trees that no edit would make.
            let (tree, state) = (replica.tree().unwrap(), replica.state());
            for client in [client * 2, client * 2 + 1] {
                let schema = followed.schema().clone();
                let mut other = Replica::load(&state, client, "default", schema).unwrap();
                let wanted = edited(&mut rng, &document(&saved(&followed)));
                let update = other.apply(&Change::by_content(&tree, wanted.tree())).unwrap();
                assert!(other.tree().unwrap() == *wanted.tree());
                replica.receive(&update).unwrap();
            }
            let tree = replica.tree().unwrap();
            followed.follow(&tree);
            assert!(*followed.tree() == tree);
            assert_eq!(followed.block_texts().len(), tree.children().len());
            let file = saved(&followed);
            assert!(
                words(&followed)
                    .iter()
                    .all(|word| file.contains(word) || words(&document(&file)).contains(word)),
                "{file:?} {:?}",
                tree.plain_text()
            );
        }
    }
}

#[test]
#[ignore = "needs DOCMUSTER_CORPUS"]
fn real_documents_merge() {
    let folder = std::path::absolute(std::env::var("DOCMUSTER_CORPUS").unwrap()).unwrap();
    let found = Glob::folder(&folder).unwrap().find(Ignored::Keep).unwrap();
    let (mut tried, mut conflicts, mut refused, mut beside, mut exact) = (0, 0, 0, 0, 0);
    for (seed, file) in (0..).zip(&found) {
        let base = document(&std::fs::read_to_string(file).unwrap());
        if base.tree().children().len() < 10 {
            continue;
        }
        let mut rng = Rng::with_seed(seed);
        let (ours, theirs) = (edited(&mut rng, &base), edited(&mut rng, &base));
        tried += 1;
        conflicts +=
            usize::from(ours.merged(&base, &theirs, Overlap::Refuse).map(|it| saved(&it)).is_err());
        let mut history = vec![base.clone(), ours];
        for step in 1..4 {
            history.push(edited(&mut rng, &history[step]));
        }
        refused += usize::from(undone(&history).map(|it| saved(&it)).is_err());
        if let Some((history, without)) = undo_beside_a_word(&mut rng, &base) {
            let undone = undone(&history).unwrap();
            assert!(undone.tree() == without.tree(), "{}", file.display());
            beside += 1;
            exact += usize::from(saved(&undone) == saved(&without));
        }
    }
    println!("of {tried}: {conflicts} merges and {refused} undos were refused");
    println!("{exact} of {beside} undos beside other work gave the very bytes");
    assert!(refused * 100 < tried);
}

#[test]
fn a_jumble_of_markup_is_merged_safely() {
    let parts = [
        "a", "b c", "é", " ", "\t", "\n", "\n", "\n\n", "\r\n", "\r", "- ", "1. ", ">", "# ", "*",
        "`", "```", "[r]", "[r]: u", "[^n]", "[^n]: ", "|", "-|-", "---\n", ". ", "\\\n", "<b>",
        "<!--", "![](u)", "\u{fffc}",
    ];
    for mut rng in seeds() {
        let some = |rng: &mut Rng, most| -> Vec<&str> {
            (0..rng.usize(..most)).map(|_| parts[rng.usize(..parts.len())]).collect()
        };
        let pieces = some(&mut rng, 24);
        let versions = [0, 3, 3].map(|changes| {
            let mut pieces = pieces.clone();
            for _ in 0..changes {
                let at = rng.usize(..=pieces.len());
                pieces.splice(at..pieces.len().min(at + rng.usize(..3)), some(&mut rng, 3));
            }
            document(&pieces.concat())
        });
        let [base, ours, theirs] = &versions;
        let mut results = vec![base.clone()];
        results[0].follow(ours.tree());
        assert!(results[0].tree() == ours.tree(), "{}", shown(&versions));
        results.extend(ours.merged(base, theirs, Overlap::Refuse));
        results.extend(ours.merged(base, theirs, Overlap::SpareTheirs));
        for result in results {
            assert!(
                result.to_bytes(result.file_type()).is_ok(),
                "{}{:?}",
                shown(&versions),
                result.text()
            );
        }
    }
}
