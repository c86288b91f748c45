//! Edits on real documents, which are not part of the project.
//! Run with `DOCMUSTER_CORPUS=FOLDER cargo test corpus -- --ignored --nocapture`.

use std::collections::HashSet;

use docmuster_document::edit::{Cause, change_for};
use docmuster_document::files::{Glob, Ignored};
use docmuster_document::format::Document;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::live::{Live, decision, document};
use crate::support::random;

fn corpus() -> Vec<(String, String)> {
    let folder = std::path::absolute(std::env::var("DOCMUSTER_CORPUS").unwrap()).unwrap();
    let found = Glob::folder(&folder).unwrap().find(Ignored::Keep).unwrap();
    assert!(!found.is_empty());
    found
        .into_iter()
        .map(|file| {
            (
                docmuster_document::files::relative(&file, &folder),
                std::fs::read_to_string(&file).unwrap(),
            )
        })
        .collect()
}

/// How many lines differ. A `[label]` whose text changes has to gain its old label, so a line
/// that only ends such a link does not count.
fn changed_lines(source: &str, saved: &str) -> usize {
    let only_gains_a_label = |old: &str, new: &str| {
        old.split_once(']').is_some_and(|(text, rest)| {
            !text.contains('[') && new.starts_with(&format!("{text}][")) && new.ends_with(rest)
        })
    };
    let pairs = source.split('\n').zip(saved.split('\n'));
    pairs.filter(|(old, new)| old != new && !only_gains_a_label(old, new)).count()
}

#[test]
#[ignore = "needs DOCMUSTER_CORPUS"]
fn documents_survive_edits() {
    let (mut tried, mut refused, mut faults) = (0, 0, Vec::new());
    let (mut tried_on_proposals, mut refused_on_proposals) = (0, 0);
    for (name, source) in corpus() {
        let mut rng = Rng::with_seed(source.len() as u64);
        let mut live = Live::new(&source);
        let original = live.document.clone();
        assert_eq!(live.saved().as_ref(), Ok(&source), "{name}");
        let is_proposal = usize::from(name.contains('/'));
        let shown = if source.len() < 200 { format!("{name} {source:?}") } else { name };
        if document(&source.replace("\r\n", "\n").replace('\n', "\r\n")).tree() != original.tree() {
            faults.push(format!("{shown}: differs with CRLF"));
        }
        let word = random::text_edit(&mut rng, &original, 1, "XYZ");
        let mut edits = vec![json!({ "op": "append", "markdown": "Added." })];
        edits.extend((0..4).filter_map(|_| random::block_edit(&mut rng, &original)));
        edits.extend((0..3).filter_map(|_| random::reshaping_edit(&mut rng, &original)));
        for edit in word.iter().chain(&edits) {
            tried += 1;
            tried_on_proposals += is_proposal;
            if let Err(refusal) = live.edit(edit) {
                // A random edit may ask for what the schema forbids, such as bold text in a code block.
                if !matches!(refusal.cause, Cause::Unwritable(_)) && Some(edit) != word.as_ref() {
                    tried -= 1;
                    tried_on_proposals -= is_proposal;
                    continue;
                }
                refused += 1;
                refused_on_proposals += is_proposal;
                println!("refused in {shown}: {edit}: {refusal}");
                continue;
            }
            match live.saved() {
                Err(error) => faults.push(format!("{shown}: {edit}: {error:.300}")),
                Ok(saved) if Some(edit) == word.as_ref() => {
                    let changed = changed_lines(&source, &saved);
                    faults.extend(
                        (changed != 1).then(|| format!("{shown}: {edit} changed {changed} lines")),
                    );
                }
                Ok(_) => {}
            }
            live.restore(original.clone());
        }
        assert_eq!(live.saved().as_ref(), Ok(&source), "{shown}");
    }
    println!("{refused} of {tried} edits were refused");
    println!("{refused_on_proposals} of {tried_on_proposals} on proposals");
    assert!(refused_on_proposals * 1000 < tried_on_proposals);
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

/// The lines of each text block as `original` spells them, without their prefixes.
/// Only those blocks count that `edited` still has.
fn untouched_lines<'a>(original: &'a Document, edited: &Document) -> Vec<Vec<&'a str>> {
    let mut kept = HashSet::new();
    edited.tree().walk(&mut Vec::new(), &mut |_, node| _ = kept.insert(std::ptr::from_ref(node)));
    let mut found = Vec::new();
    original.tree().walk(&mut Vec::new(), &mut |_, node| {
        let Some(span) = node.span.filter(|_| kept.contains(&std::ptr::from_ref(node))) else {
            return;
        };
        if node.inline().is_some() {
            found.push(original.source().text()[span.range()].lines().map(bare).collect());
        }
    });
    found
}

fn bare(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '>']).trim_end()
}

/// The faults of one batch on a source, or none if it is refused.
fn restyled(source: &str, edits: &[Value]) -> Option<Vec<String>> {
    let original = document(source);
    let mut edited = original.clone();
    let batch = decision(&json!({ "action": "edit", "edits": edits }));
    edited.apply(&change_for(&edited, batch.edits()).ok()?).ok()?;
    let saved = edited.text();
    let all = saved.lines().map(bare).collect::<Vec<_>>().join("\n");
    let mut faults = Vec::new();
    for lines in untouched_lines(&original, &edited) {
        if !all.contains(&lines.join("\n")) {
            faults.push(format!("{:?} is spelt differently", lines.join("\n")));
        }
    }
    if edits.iter().all(|edit| edit["with"] == "XYZ") {
        let changed = changed_lines(source, &saved);
        if changed > edits.len() {
            faults.push(format!("{} words changed {changed} lines", edits.len()));
        }
    }
    Some(faults)
}

#[test]
#[ignore = "needs DOCMUSTER_CORPUS"]
fn batches_leave_untouched_text_as_it_is() {
    let (mut made, mut faults) = (0, Vec::new());
    for (name, source) in corpus() {
        let mut rng = Rng::with_seed(source.len() as u64);
        let original = document(&source);
        let words = (0..8).filter_map(|_| random::text_edit(&mut rng, &original, 1, "XYZ"));
        let mut batches: Vec<Vec<Value>> = vec![words.collect()];
        for _ in 0..3 {
            batches.push((0..5).filter_map(|_| random::edit(&mut rng, &original)).collect());
        }
        for edits in batches.iter().filter(|edits| !edits.is_empty()) {
            let Some(found) = restyled(&source, edits) else { continue };
            made += 1;
            faults.extend(found.first().map(|it| format!("{name}: {it:.200}\n  {}", json!(edits))));
        }
    }
    println!("{} of {made} batches restyled text", faults.len());
    assert!(made > 0 && faults.is_empty(), "{}", faults.join("\n"));
}
