//! Passes updates on and acknowledges them, once they are durable. All that has come in since the
//! last round costs one commit, and one frame for each editor.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use docmuster_document::replica::merged_updates;
use docmuster_engine::wire::Message;
use tokio::sync::Notify;
use tokio::time::Instant;

use super::outbox::Outbox;
use super::room::Room;
use super::{Server, locked};

/// The least time between two rounds. After a quiet spell, an update goes out at once.
const BEAT: Duration = Duration::from_millis(50);

/// A frame for everyone costs as much as the room has members, so a crowd hears less often, and
/// more at a time. Acknowledgements do not wait for that.
const PAUSE_PER_MEMBER: Duration = Duration::from_micros(600);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct Pump {
    stirred: Mutex<Vec<Arc<Room>>>,
    wake: Notify,
}

impl Pump {
    /// There is something to tell the room's members.
    pub(crate) fn stir(&self, room: &Arc<Room>) {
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
    /// None while the members have to wait for their next frame.
    updates: Option<Vec<Vec<u8>>>,
    answers: Vec<Owed>,
}

impl Load {
    fn of(room: Arc<Room>, now: Instant) -> Self {
        room.is_stirred.store(false, SeqCst);
        let mut company = room.company();
        // Before the updates, since an answer is noted only after its update.
        let owed = company.members.iter_mut().filter(|member| !member.answers.is_empty());
        let answers = owed
            .map(|it| (it.outbox.clone(), it.address.clone(), std::mem::take(&mut it.answers)))
            .collect();
        let pause = (PAUSE_PER_MEMBER * company.members.len() as u32).min(LONGEST_PAUSE);
        let is_due = company.told.is_none_or(|told| now >= told + pause);
        company.told = if is_due { Some(now) } else { company.told };
        drop(company);
        Self {
            updates: is_due.then(|| room.host.take_updates().unwrap_or_default()),
            answers,
            room,
        }
    }

    fn send(self, pump: &Pump) {
        match &self.updates {
            Some(updates) => tell(&self.room, updates),
            None => pump.stir(&self.room),
        }
        for (outbox, address, answers) in self.answers {
            answers.into_iter().for_each(|is_taken| {
                outbox.send(Message::Status(is_taken).frame(address.as_deref()))
            });
        }
    }
}

fn tell(room: &Room, updates: &[Vec<u8>]) {
    let revision = (!updates.is_empty() && room.company().bots.have_a_position())
        .then(|| room.host.read(None));
    let merged = (updates.len() > 1).then(|| merged_updates(updates).ok()).flatten();
    let company = &mut *room.company();
    if let Some(Ok(read)) = revision {
        company.bots.drop_positions_before(read.revision, &mut company.roster);
    }
    for update in merged.as_ref().map_or(updates, std::slice::from_ref) {
        company.broadcast(Message::Update(update));
    }
    if let Some(news) = company.roster.take_news() {
        company.broadcast(Message::Awareness(&news));
    }
}

impl Server {
    pub(super) async fn pump(self: Arc<Self>) {
        loop {
            tokio::select! {
                () = self.pump.wake.notified() => {}
                () = self.stop.cancelled() => return,
            }
            let now = Instant::now();
            let rooms = std::mem::take(&mut *locked(&self.pump.stirred));
            let loads: Vec<Load> = rooms.into_iter().map(|room| Load::of(room, now)).collect();
            if let Err(error) = self.served.journal.durable().await {
                // Nothing can be promised any more, and editors keep what was not acknowledged.
                (self.notice)(&error.to_string());
                return self.stop.cancel();
            }
            loads.into_iter().for_each(|load| load.send(&self.pump));
            tokio::time::sleep_until(now + BEAT).await;
        }
    }
}
