//! What waits to be sent on one socket. It is bounded, so a slow reader loses its connection.

use std::sync::Mutex;

use bytes::Bytes;
use tokio::sync::Notify;

use super::locked;

/// Beyond one frame, which may be a whole document.
const MOST_WAITING: usize = 4 << 20;

#[derive(Default)]
pub(crate) struct Outbox {
    waiting: Mutex<Waiting>,
    filled: Notify,
    overflowed: Notify,
}

#[derive(Default)]
struct Waiting {
    frames: Vec<Bytes>,
    weight: usize,
    largest: usize,
    has_overflowed: bool,
}

impl Outbox {
    pub(crate) fn send(&self, frame: impl Into<Bytes>) {
        let (waiting, frame): (&mut Waiting, Bytes) = (&mut locked(&self.waiting), frame.into());
        if waiting.has_overflowed || waiting.weight - waiting.largest > MOST_WAITING {
            *waiting = Waiting { has_overflowed: true, ..Waiting::default() };
            return self.overflowed.notify_one();
        }
        waiting.weight += frame.len() + size_of::<Bytes>();
        waiting.largest = waiting.largest.max(frame.len());
        waiting.frames.push(frame);
        self.filled.notify_one();
    }

    pub(crate) fn take(&self) -> Vec<Bytes> {
        let mut waiting = locked(&self.waiting);
        (waiting.weight, waiting.largest) = (0, 0);
        std::mem::take(&mut waiting.frames)
    }

    pub(crate) async fn filled(&self) {
        self.filled.notified().await;
    }

    pub(crate) async fn overflowed(&self) {
        self.overflowed.notified().await;
    }
}
