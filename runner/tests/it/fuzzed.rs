//! What the targets in `fuzz/` have found.

use serde_json::json;

use crate::support::live::{check, document};

#[test]
fn a_zero_width_space_that_comes_first_is_no_byte_order_mark() {
    check([("# H\n\n\u{feff}a\n", json!({ "op": "delete", "path": [0] }), "\n\u{feff}a\n")]);
}

#[test]
fn an_overlong_integer_is_refused() {
    let update = [&[1, 1, 2, 0, 0x28, 0, 1, 0, 1, b'a', 1, 125][..], &[0xff; 10], &[1, 0]].concat();
    let (mut host, _) = document("a").to_replica(1).unwrap();
    assert_eq!(host.take(&update).err().unwrap().to_string(), "a number is out of range");
}

#[test]
fn an_empty_deletion_splits_no_character() {
    let document = document("🙂");
    let (mut host, _) = document.to_replica(1).unwrap();
    for clock in 0..4 {
        assert!(host.take(&[0, 1, 1, 1, clock, 0]).is_err());
    }
    assert!(host.tree().unwrap() == *document.tree());
}

#[test]
fn a_text_that_is_sent_again_with_another_parent_goes_on_where_it_began() {
    let document = document("a\n\nb\n");
    let (mut host, _) = document.to_replica(1).unwrap();
    let typed = |parent, text: &[u8]| {
        [&[1, 1, 2, 0, 4, 0, 1, parent, text.len() as u8], text, &[0]].concat()
    };
    let (first_text, second_text) = (1, 4);
    host.take(&typed(first_text, "é🙂x".as_bytes())).unwrap();
    host.remember(&host.tree().unwrap());
    host.take(&typed(second_text, "é🙂x🙂y".as_bytes())).unwrap();
    let read = host.tree().unwrap();
    host.forget();
    assert!(read == host.tree().unwrap());
    assert_eq!(read.plain_text(), "aé🙂x🙂y\nb");
}
