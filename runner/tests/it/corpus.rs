//! Edits on real documents, which are not part of the project.
//! Run with `DOCMUSTER_CORPUS=FOLDER cargo test corpus -- --ignored --nocapture`.

use docmuster::edit::Cause;
use docmuster::files::{Glob, Ignored};
use fastrand::Rng;
use serde_json::json;

use crate::support::live::{Live, document};
use crate::support::random;

fn corpus() -> Vec<(String, String)> {
    let folder = std::path::absolute(std::env::var("DOCMUSTER_CORPUS").unwrap()).unwrap();
    let found = Glob::folder(&folder).unwrap().find(Ignored::Keep).unwrap();
    assert!(!found.is_empty());
    found
        .into_iter()
        .map(|file| {
            (docmuster::files::relative(&file, &folder), std::fs::read_to_string(&file).unwrap())
        })
        .collect()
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
                    let changed = source
                        .split('\n')
                        .zip(saved.split('\n'))
                        .filter(|(old, new)| old != new)
                        .count();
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
