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
