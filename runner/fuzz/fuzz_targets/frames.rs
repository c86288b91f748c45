//! Any bytes as a frame or an awareness update: what is read can be written, and reads the same.
#![no_main]

use docmuster_engine::wire::{Message, read_awareness, write_awareness};

fn awareness(update: &[u8]) {
    if let Ok(entries) = read_awareness(update) {
        let written = write_awareness(entries.iter());
        assert!(written.len() <= update.len());
        assert_eq!(read_awareness(&written).unwrap(), entries);
    }
}

libfuzzer_sys::fuzz_target!(|frame: &[u8]| {
    awareness(frame);
    let plain = Message::read(frame).map(|message| ("", message));
    for (name, message) in [Message::read_named(frame), plain].into_iter().flatten() {
        if let Message::Awareness(update) = message {
            awareness(update);
        }
        if message != Message::Unknown {
            assert_eq!(Message::read_named(&message.frame(Some(name))).unwrap(), (name, message));
        }
    }
});
