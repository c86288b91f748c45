//! Missions and people on one host, through the library.

use std::sync::Arc;

use docmuster_document::model::Change;
use docmuster_document::replica::{ForeignError, Replica, instance_id};
use docmuster_engine::host::{EditOutcome, EditRequest, EndRequest, Host, Peer, PeerError};
use docmuster_engine::protocol::Profile;
use serde_json::Value;

use crate::support::live::{decision, document};
use crate::support::project::{append, swap};

fn edit_at(host: &Host, mission: usize, revision: u64, step: &Value) -> EditOutcome {
    let request =
        EditRequest { mission, step: 1, scope: None, revision, decision: &decision(step) };
    host.edit(&Profile::new("bot"), &request).unwrap()
}

#[track_caller]
fn edit(host: &Host, mission: usize, step: Value) {
    let outcome = edit_at(host, mission, host.read(None).unwrap().revision, &step);
    assert!(matches!(outcome, EditOutcome::Confirmed { .. }), "{outcome:?}");
}

fn undo(host: &Host, mission: usize) -> String {
    host.end(&Profile::new("bot"), &EndRequest { mission, keeps_edits: false, entry: None })
        .unwrap();
    text(host)
}

fn text(host: &Host) -> String {
    host.read(None).unwrap().document.text().into_owned()
}

#[test]
fn only_one_edit_wins_a_revision_and_each_mission_undoes_its_own() {
    let host = Host::new(document("Plan.\n"));
    assert!(matches!(edit_at(&host, 0, 0, &append("A.")), EditOutcome::Confirmed { revision: 1 }));
    assert!(matches!(edit_at(&host, 1, 0, &append("B.")), EditOutcome::Stale));
    edit(&host, 1, append("B."));
    edit(&host, 0, append("C."));
    assert_eq!(host.diff(1, None).unwrap(), "@@ -3,3 +3,5 @@\n A.\n \n+B.\n+\n C.\n");
    assert_eq!(undo(&host, 0), "Plan.\n\nB.\n");
    assert_eq!(undo(&host, 1), "Plan.\n");
}

#[test]
fn a_mission_and_its_undoing_cancel_for_the_mission_under_them() {
    let host = Host::new(document("Plan.\n"));
    let mut person = Peer::join(&host.checkpoint().unwrap(), 2).unwrap();
    edit(&host, 0, append("First."));
    edit(&host, 1, swap("First.", "Second!"));
    host.receive(&person.edit(decision(&swap("Plan", "Plot")).edits()).unwrap()).unwrap();
    assert_eq!(undo(&host, 1), "Plot.\n\nFirst.\n");
    assert_eq!(undo(&host, 0), "Plot.\n");
}

#[test]
fn two_missions_that_wrote_the_same_are_undone_in_either_order() {
    for order in [[0, 1], [1, 0]] {
        let host = Host::new(document("Plan.\n"));
        (0..2).for_each(|mission| edit(&host, mission, append("Same.")));
        assert_eq!(order.map(|mission| undo(&host, mission)), ["Plan.\n\nSame.\n", "Plan.\n"]);
    }
}

#[test]
fn a_person_undoes_and_redoes_around_a_bot() {
    let host = Host::new(document("Plan.\n"));
    let mut person = Peer::join(&host.checkpoint().unwrap(), 2).unwrap();
    host.receive(&person.edit(decision(&append("Typed here.")).edits()).unwrap()).unwrap();
    edit(&host, 0, swap("here.", "here. Added"));
    person.receive(&host.checkpoint().unwrap().yjs).unwrap();
    host.receive(&person.undo().unwrap()).unwrap();
    assert_eq!(text(&host), "Plan.\n\nAdded\n");
    assert!(matches!(person.undo(), Err(PeerError::NothingTo("undo"))));
    host.receive(&person.redo().unwrap()).unwrap();
    assert_eq!(text(&host), "Plan.\n\nTyped here. Added\n");
    assert_eq!(person.document().text(), text(&host));
}

#[test]
fn only_the_blocks_that_an_editor_changed_are_read_again() {
    let (before, after) =
        (document("One\n\n- a\n- b\n\nTwo\n"), document("One\n\n- a\n- b c\n\nNew\n\nTwo\n"));
    let (mut editor, state) = before.to_replica(1).unwrap();
    let mut host = Replica::load(&state, 2, "default", before.schema().clone()).unwrap();
    host.remember(before.tree());
    host.take(&editor.apply(&Change::by_content(before.tree(), after.tree())).unwrap()).unwrap();
    let read = host.tree().unwrap();
    assert!(read == *after.tree());
    let is_shared = |block| before.tree().children().iter().any(|old| Arc::ptr_eq(old, block));
    assert_eq!(
        read.children().iter().map(is_shared).collect::<Vec<_>>(),
        [true, false, false, true]
    );
}

#[test]
fn an_empty_text_among_blocks_does_not_shift_an_edit() {
    use yrs::updates::decoder::Decode;
    use yrs::{ReadTxn, Transact, XmlFragment, XmlTextPrelim};

    let (before, after) = (document("One\n\n# Two\n\n> a\n>\n> # b\n"), document("One\n\n> a\n"));
    let state = before.to_replica(1).unwrap().1;
    let mut host = Replica::load(&state, 2, "default", before.schema().clone()).unwrap();
    let editor = yrs::Doc::with_client_id(3);
    let (root, mut txn) = (editor.get_or_insert_xml_fragment("default"), editor.transact_mut());
    txn.apply_update(yrs::Update::decode_v1(&state).unwrap()).unwrap();
    let shared = txn.state_vector();
    let quote = root.get(&txn, 2).unwrap().into_xml_element().unwrap();
    quote.insert(&mut txn, 0, XmlTextPrelim::new(""));
    root.insert(&mut txn, 0, XmlTextPrelim::new(""));
    host.take(&txn.encode_state_as_update_v1(&shared)).unwrap();
    assert!(host.tree().unwrap() == *before.tree());
    host.apply(&Change::by_content(before.tree(), after.tree())).unwrap();
    assert!(host.tree().unwrap() == *after.tree());
}

#[test]
fn an_editor_may_have_a_client_id_of_53_bits() {
    let (before, after) = (document("One\n"), document("One two\n"));
    let (mut host, state) = before.to_replica(instance_id()).unwrap();
    let typed = |client| {
        let mut editor = Replica::load(&state, client, "default", before.schema().clone()).unwrap();
        editor.apply(&Change::by_content(before.tree(), after.tree())).unwrap()
    };
    for client in [1 << 52, 7 << 50, (1 << 53) - (1 << 40)] {
        assert!(host.take(&typed(client)).unwrap().is_some());
    }
    assert!(matches!(host.take(&typed(instance_id())), Err(ForeignError::OtherHistory)));
}
