//! Proposals, threads and authors, through the library.

use std::sync::Arc;

use docmuster_document::edit::Find;
use docmuster_document::format::{Document, FileType};
use docmuster_document::model::{Change, Target};
use docmuster_document::replica::{Origin, Replica, Shelf};
use docmuster_engine::host::{
    CopyKind, EditOutcome, EditRequest, Host, Opening, Peer, ReviewError,
};
use docmuster_engine::protocol::Profile;
use docmuster_engine::store::{InPlace, NewRun, Store};
use serde_json::{Value, json};

use crate::support::live::{decision, document};
use crate::support::project::{Project, append, swap};

fn text(host: &Host) -> String {
    host.read(None).unwrap().document.text().into_owned()
}

fn propose(host: &Host, key: &str, step: &Value) -> Vec<String> {
    let (revision, step) = (host.read(None).unwrap().revision, decision(step));
    host.review()
        .propose_edits(&Profile::new("bot"), key, None, revision, step.edits(), None)
        .unwrap()
        .1
}

fn typed(host: &Host, client: u64, step: &Value) {
    let mut peer = Peer::join(&host.checkpoint().unwrap(), client).unwrap();
    host.receive(&peer.edit(decision(step).edits()).unwrap()).unwrap();
}

#[test]
fn accepting_all_in_either_order_gives_the_bytes_that_the_bot_wrote() {
    let cases = [
        ("A.\n\nB.\n\nC.\n", "A!\n\nB.\n\nTitle\n=====\n\n+ __x__\n+ y\n", 2),
        ("---\na: 1\n---\n\nA.\n\nB.\n", "---\na: 2\n---\n\nA.\n", 2),
        ("A.\n\nB.\n\nC.\n", "B.\n\nC.\n\nA.\n", 1),
        ("A.\n\nB.\n\nC.\n", "A [x].\n\nB.\n\nC [x].\n\n[x]: /x\n", 2),
        ("A [x].\n\nB.\n\n[x]: /x\n", "A [x].\n\nB!\n\n[x]: /y\n", 2),
        ("A [x].\n\nB.\n\n[x]: /x\n", "A.\n\nB.\n", 1),
        ("A.\n\nB.\n", "A[^1].\n\nB.\n\n[^1]: Note.\n", 1),
        ("|a|b|\n|-|-|\n|1|2|\n", "|a|b|\n|-|-|\n|1|3|\n", 1),
        ("", "New.\n", 1),
    ];
    for (old, new, count) in cases {
        for (newline, is_reversed) in [("\n", false), ("\r\n", true)] {
            let newline = if old.is_empty() { "\n" } else { newline };
            let [old, new] = [old, new].map(|text| text.replace('\n', newline));
            let (base, result) = (document(&old), document(&new));
            let host = Host::new(base.clone());
            let mut ids =
                host.review().propose(&Profile::new("bot"), "k", &base, &result, None).unwrap();
            assert_eq!((ids.len(), text(&host)), (count, old), "{new:?}");
            is_reversed.then(|| ids.reverse());
            ids.iter().for_each(|id| _ = host.review().accept("ada", id).expect(&new));
            assert_eq!(text(&host), new);
            let replica = Peer::join(&host.checkpoint().unwrap(), 9).unwrap();
            assert_eq!(&replica.replica().tree().unwrap(), result.tree());
        }
    }
}

#[test]
fn text_and_json_documents_take_proposals() {
    let json = json!(document("One.\n").tree()).to_string();
    for (source, file_type) in [("One.\n".to_owned(), FileType::Text), (json, FileType::Json)] {
        let host = Host::new(Document::parse(source, file_type, &Default::default()).unwrap());
        let ids = propose(&host, "k", &swap("One", "Two"));
        assert_eq!(host.review().proposals().unwrap()[0].after, "Two.");
        host.review().accept("ada", &ids[0]).unwrap();
        assert_eq!(host.read(None).unwrap().document.markdown(), "Two.\n");
    }
}

#[test]
fn a_request_counts_once_and_moves_no_revision_until_it_is_accepted() {
    let host = Host::new(document("Plan.\n"));
    let [one, two] = ["One.", "Two."].map(|text| propose(&host, text, &append(text)));
    assert_eq!(host.review().accept("ada", &one[0]).unwrap(), 1);
    assert_eq!(propose(&host, "One.", &append("One.")), one);
    let stale =
        host.review().propose_edits(&Profile::new("bot"), "late", None, 0, &[], None).unwrap();
    assert!(matches!(stale.0, EditOutcome::Stale));
    assert!(matches!(host.review().reject("ada", &one[0]), Err(ReviewError::UnknownProposal(_))));
    host.review().accept("ada", &two[0]).unwrap();
    assert_eq!(
        (&*text(&host), host.review().proposals().unwrap()),
        ("Plan.\n\nOne.\n\nTwo.\n", vec![])
    );
}

#[test]
fn a_proposal_from_an_older_revision_spares_what_was_typed_since() {
    let base = document("The plan is good and short.\n\nKept.\n\nGone soon.\n");
    let host = Host::new(base.clone());
    typed(&host, 7, &swap("short", "long"));
    typed(&host, 8, &json!({ "action": "edit", "edits": [{ "op": "delete", "path": [2] }] }));
    let result = document("The plot is good and short.\n\nKept.\n\nGone now.\n");
    let ids = host.review().propose(&Profile::new("bot"), "k", &base, &result, None).unwrap();
    assert!(matches!(host.review().accept("ada", &ids[1]), Err(ReviewError::Outdated(_))));
    host.review().accept("ada", &ids[0]).unwrap();
    assert_eq!(text(&host), "The plot is good and long.\n\nKept.\n");
}

#[test]
fn a_thread_follows_its_text_until_that_is_gone() {
    let host = Host::new(document("Say yes. Say yes.\n"));
    let find = Find { find: "yes".into(), occurrence: Some(2) };
    let comment = || {
        host.review().comment(
            "bot",
            Origin::Agent,
            Some("k"),
            None,
            &Target::default(),
            Some(&find),
            "Why?",
        )
    };
    let id = comment().unwrap().unwrap();
    assert_eq!(comment().unwrap().unwrap(), id);
    host.review().reply("ada", Origin::User, &id, "Because.").unwrap();
    host.review().resolve("ada", Origin::User, &id, true).unwrap();
    let insert = json!({ "op": "insert", "path": [0], "markdown": "Say yes." });
    typed(&host, 7, &json!({ "action": "edit", "edits": [insert] }));
    let [thread] = &host.review().threads().unwrap()[..] else { panic!("one thread") };
    assert_eq!((&thread.path, &thread.range), (&Some(vec![1]), &Some(13..16)));
    assert!(thread.resolved && thread.messages.iter().map(|it| &it.author).eq(["bot", "ada"]));
    typed(&host, 8, &json!({ "action": "edit", "edits": [{ "op": "delete", "path": [1] }] }));
    assert!(host.review().threads().unwrap()[0].outdated);
    assert!(matches!(
        host.review().reply("ada", Origin::User, "c-0", ""),
        Err(ReviewError::UnknownThread(_))
    ));
}

#[test]
fn entries_of_another_shape_are_passed_over() {
    let host = Host::new(document("Plan.\n"));
    let start = host.checkpoint().unwrap();
    let mut other =
        Replica::load(&start.yjs, 7, "default", start.document.schema().clone()).unwrap();
    let patch = json!({ "stretches": [{ "before": [], "after": ["A."] }] });
    let index = json!({ "item": { "client": 1_u64 << 60, "clock": 0 }, "assoc": 0 });
    let anchor = json!({ "start": index, "end": index, "quote": "" });
    let notes = [
        Shelf::Proposals.put("a", &"text"),
        Shelf::Proposals.put(
            "b",
            &json!({ "author": "", "key": "", "order": 0, "places": [], "patch": patch }),
        ),
        Shelf::Threads
            .put("c", &json!({ "anchor": anchor, "quote": "", "resolved": false, "order": 0 })),
    ];
    host.receive(&other.apply_noted(&Change::default(), &notes).unwrap()).unwrap();
    assert!(
        host.review()
            .proposals()
            .unwrap()
            .iter()
            .map(|it| (&*it.id, it.outdated))
            .eq([("b", true)])
    );
    assert_eq!(host.review().threads().unwrap(), []);
}

#[tokio::test]
async fn authors_are_known_after_opening_the_file_again() {
    let project = Project::new();
    let (path, store) = (project.path("doc.md"), Store::open(&project.path("state")).unwrap());
    let (file_type, reading) = (FileType::Markdown, Default::default());
    let file = InPlace { path: path.clone(), file_type, fragment: "default".into(), schema: None };
    let in_place = [(0, file)];
    let open = |text: &str| {
        let run = NewRun::holding(&path, &(), &in_place);
        let journal = Arc::new(store.begin(&run).unwrap());
        let opening = Opening {
            number: 0,
            journal: &journal,
            in_place: Some(&path),
            copy: CopyKind::Plain,
            file_type,
            reading: &reading,
            mission: &|_| (None, true),
        };
        (opening.open(|| Ok(document(text))).unwrap(), journal)
    };
    let (host, journal) = open("Caf\u{e9} is shut.\n");
    host.review().accept("ada", &propose(&host, "k", &append("Come."))[0]).unwrap();
    let decision = &decision(&swap("shut", "open"));
    let request = EditRequest { mission: 0, step: 1, scope: None, revision: 1, decision };
    host.edit(&Profile::new("mori"), &request).unwrap();
    journal.close(true).await.unwrap();
    let spans = open("Caf\u{e9} is open.\n\nCome. Now.\n").0.authors().unwrap();
    let spans: Vec<_> = spans.iter().map(|it| (it.path[0], it.range.clone(), &*it.actor)).collect();
    let first = [(0, 0..8, "file"), (0, 8..12, "mori"), (0, 12..13, "file")];
    assert_eq!(spans, [&first[..], &[(1, 0..5, "bot"), (1, 5..10, "file")]].concat());
}
