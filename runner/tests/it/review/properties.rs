//! Seeded random edits, proposed and then accepted in a random order.

use docmuster_engine::host::Host;
use docmuster_engine::protocol::Profile;
use serde_json::json;

use crate::properties::seeds;
use crate::support::live::{Live, document};
use crate::support::random;

#[test]
fn accepting_every_proposal_gives_the_edited_document() {
    let mut wrong = Vec::new();
    for mut rng in seeds() {
        let source = random::markdown(&mut rng);
        let (base, mut live) = (document(&source), Live::new(&source));
        for _ in 0..rng.usize(1..4) {
            random::edit(&mut rng, &live.document).map(|edit| live.edit(&json!(edit)));
        }
        let host = Host::new(base.clone());
        let mut ids =
            host.review().propose(&Profile::new("bot"), "k", &base, &live.document, None).unwrap();
        rng.shuffle(&mut ids);
        let refused = ids.iter().filter(|id| host.review().accept("ada", id).is_err()).count();
        let accepted = host.read(None).unwrap().document;
        if refused > 0 || accepted.tree() != live.document.tree() {
            let (wanted, got) = (live.document.text(), accepted.text());
            wrong.push(format!(
                "{source:?}\n  to   {wanted:?}\n  gave {got:?}, {refused} of {} refused",
                ids.len()
            ));
        }
    }
    wrong.sort_by_key(String::len);
    assert!(
        wrong.is_empty(),
        "{} wrong:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(14)].join("\n")
    );
}
