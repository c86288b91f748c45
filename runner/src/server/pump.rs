//! Passes updates on and acknowledges them, once they are durable. All that has come in since the
//! last round costs one commit, and one frame for each editor.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::Instant;

use super::outbox::Outbox;
use super::room::Room;
use super::{Server, locked};
use crate::replica::merged_updates;
use crate::wire::Message;

/// The least time between two rounds. After a quiet spell, an update goes out at once.
const BEAT: Duration = Duration::from_millis(20);

#[derive(Default)]
pub struct Pump {
    stirred: Mutex<Vec<Arc<Room>>>,
    wake: Notify,
}

impl Pump {
    /// There is something to tell the room's members.
    pub fn stir(&self, room: &Arc<Room>) {
        if !room.is_stirred.swap(true, SeqCst) {
            locked(&self.stirred).push(room.clone());
            self.wake.notify_one();
        }
    }
}

/// A member's outbox and address, and whether each of its updates was accepted.
type Owed = (Arc<Outbox>, Option<Arc<str>>, Vec<bool>);

/// What one room has to send in a round.
struct Load {
    room: Arc<Room>,
    updates: Vec<Vec<u8>>,
    answers: Vec<Owed>,
}

impl Load {
    fn of(room: Arc<Room>) -> Self {
        room.is_stirred.store(false, SeqCst);
        let mut company = room.company();
        // Before the updates, since an answer is noted only after its update.
        let owed = company.members.iter_mut().filter(|member| !member.answers.is_empty());
        let answers = owed
            .map(|it| (it.outbox.clone(), it.address.clone(), std::mem::take(&mut it.answers)))
            .collect();
        drop(company);
        Self { updates: room.host.take_updates().unwrap_or_default(), answers, room }
    }

    fn send(self) {
        let revision = (!self.updates.is_empty() && self.room.company().bots.have_a_position())
            .then(|| self.room.host.read(None));
        let merged =
            (!self.updates.is_empty()).then(|| merged_updates(&self.updates).ok()).flatten();
        let company = &mut *self.room.company();
        if let Some(Ok(read)) = revision {
            company.bots.drop_positions_before(read.revision, &mut company.roster);
        }
        for update in merged.as_ref().map_or(&self.updates[..], std::slice::from_ref) {
            company.broadcast(Message::Update(update));
        }
        if let Some(news) = company.roster.take_news() {
            company.broadcast(Message::Awareness(&news));
        }
        for (outbox, address, answers) in self.answers {
            answers.into_iter().for_each(|is_taken| {
                outbox.send(Message::Status(is_taken).frame(address.as_deref()))
            });
        }
    }
}

impl Server {
    pub(super) async fn pump(self: Arc<Self>) {
        loop {
            tokio::select! {
                () = self.pump.wake.notified() => {}
                () = self.stop.cancelled() => return,
            }
            let next = Instant::now() + BEAT;
            let rooms = std::mem::take(&mut *locked(&self.pump.stirred));
            let loads: Vec<Load> = rooms.into_iter().map(Load::of).collect();
            if let Err(error) = self.served.journal.durable().await {
                // Nothing can be promised any more, and editors keep what was not acknowledged.
                (self.notice)(&error.to_string());
                return self.stop.cancel();
            }
            loads.into_iter().for_each(Load::send);
            tokio::time::sleep_until(next).await;
        }
    }
}
