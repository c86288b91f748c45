//! One editor's session on one document. It takes messages, knows no socket, and checks the
//! permission to write itself.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use docmuster_document::replica::ForeignError;
use docmuster_engine::host::{HostError, TakeError};
use docmuster_engine::wire::{Malformed, Message, read_awareness};

use super::outbox::Outbox;
use super::room::{Member, News, Room};
use super::{Caller, Rank, Server};

/// Most updates that may wait for those that they build on.
const MOST_EARLY: usize = 10_000;

pub(crate) struct Session {
    server: Arc<Server>,
    room: Arc<Room>,
    pub caller: Caller,
    id: u64,
    outbox: Arc<Outbox>,
    address: Option<Arc<str>>,
    /// Updates that came before what they build on. The editor's next whole answer has them all.
    early: usize,
    /// It has answered our first step, after which nothing of its own can be early.
    has_answered: bool,
}

/// Why a session ends.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error(transparent)]
    Malformed(#[from] Malformed),
    #[error("the update was refused: {0}")]
    Refused(#[from] TakeError),
}

impl From<HostError> for Fault {
    fn from(error: HostError) -> Self {
        Self::Refused(error.into())
    }
}

impl Fault {
    pub(crate) fn is_other_history(&self) -> bool {
        matches!(self, Self::Refused(TakeError::Foreign(ForeignError::OtherHistory)))
    }
}

impl Session {
    pub(crate) fn join(
        server: &Arc<Server>,
        room: Arc<Room>,
        caller: Caller,
        outbox: &Arc<Outbox>,
        address: Option<&str>,
    ) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let (id, address) = (NEXT.fetch_add(1, Relaxed), address.map(Arc::<str>::from));
        let member = Member {
            id,
            outbox: outbox.clone(),
            address: address.clone(),
            is_synced: false,
            answers: Vec::new(),
        };
        room.company().members.push(member);
        Self {
            server: server.clone(),
            room,
            caller,
            id,
            outbox: outbox.clone(),
            address,
            early: 0,
            has_answered: false,
        }
    }

    pub(crate) fn is_read_only(&self) -> bool {
        self.caller.rank < Rank::Writer || self.room.path.is_none()
    }

    pub(crate) fn send(&self, message: Message<'_>) {
        self.outbox.send(message.frame(self.address.as_deref()));
    }

    pub(crate) async fn handle(&mut self, message: Message<'_>) -> Result<(), Fault> {
        match message {
            Message::Step1(state_vector) => self.sync(state_vector).await?,
            Message::Step2(update) | Message::Update(update) if self.is_read_only() => {
                self.answer(1, !self.room.host.is_news(update)?);
            }
            Message::Step2(update) => self.take(update, true).await?,
            Message::Update(update) => self.take(update, false).await?,
            Message::Awareness(update) => {
                let entries = read_awareness(update)?;
                let roster = &mut self.room.company().roster;
                entries.into_iter().for_each(|entry| roster.hear(Some(self.id), entry));
                self.server.pump.stir(&self.room);
            }
            Message::QueryAwareness => {
                self.send(Message::Awareness(&self.room.company().roster.all()))
            }
            _ => {}
        }
        Ok(())
    }

    async fn sync(&mut self, state_vector: &[u8]) -> Result<(), Fault> {
        let (host, is_first) =
            (&self.room.host, self.room.company().member(self.id).is_some_and(|it| !it.is_synced));
        let missing = {
            // Under one lock, so that every later update finds it a member.
            let mut company = self.room.company();
            let missing = host.missing_from(state_vector)?;
            company.member(self.id).into_iter().for_each(|member| member.is_synced = true);
            missing
        };
        let own = host.state_vector()?;
        self.server.served.journal.durable().await.map_err(HostError::from)?;
        // Ours comes first, so that the editor gives up its typing before it hears of a deleted block.
        // Hocuspocus counts its unsynced changes from each first step, and wants an answer to match.
        if is_first || self.address.is_some() {
            self.send(Message::Step1(&own));
        }
        self.send(Message::Step2(&missing));
        self.send(Message::Awareness(&self.room.company().roster.all()));
        if let Some(trouble) =
            self.room.trouble.lock().await.as_deref().filter(|_| self.address.is_some())
        {
            self.send(Message::Stateless(&News::File { trouble: Some(trouble) }.to_json()));
        }
        Ok(())
    }

    async fn take(&mut self, update: &[u8], is_whole: bool) -> Result<(), Fault> {
        self.server.served.journal.room().await.map_err(HostError::from)?;
        match self.room.host.take(&self.caller.name, update) {
            // Answers go by order, so none may overtake those that wait.
            Ok(()) if self.early > 0 && !is_whole => self.early += 1,
            Ok(()) => {
                self.has_answered |= is_whole;
                let waited = std::mem::take(&mut self.early);
                self.answer(waited + 1, true);
            }
            Err(TakeError::Foreign(ForeignError::Early))
                if !is_whole && self.early < MOST_EARLY && !self.has_answered =>
            {
                self.early += 1
            }
            Err(error) => return Err(error.into()),
        }
        self.server.pump.stir(&self.room);
        Ok(())
    }

    fn answer(&self, count: usize, is_taken: bool) {
        if self.address.is_some() {
            let mut company = self.room.company();
            company
                .member(self.id)
                .into_iter()
                .for_each(|member| member.answers.extend(std::iter::repeat_n(is_taken, count)));
            self.server.pump.stir(&self.room);
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let mut company = self.room.company();
        company.members.retain(|member| member.id != self.id);
        company.roster.leave(self.id);
        self.server.pump.stir(&self.room);
    }
}
