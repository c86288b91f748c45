//! Who is in a document, as editors tell each other.

use std::collections::{BTreeMap, VecDeque};

use docmuster_engine::wire::{Awareness, write_awareness};

const MOST_STATE: usize = 16 << 10;
const MOST_PER_MEMBER: usize = 16;
/// Otherwise clients that come and go at once could fill the others' outboxes.
const MOST_NEWS: usize = 4096;
/// An echo comes within one round trip, so the latest departures are enough.
const MOST_DEPARTED: usize = 256;
const GONE: &str = "null";

#[derive(Default)]
pub(crate) struct Roster {
    /// By client, with the member that speaks for it. The server speaks for the bots.
    entries: BTreeMap<u64, (Option<u64>, Awareness)>,
    /// What the members have not heard yet.
    news: BTreeMap<u64, Awareness>,
    /// Clients that have left, with their last clocks. A late echo must not bring them back.
    departed: VecDeque<(u64, u64)>,
}

impl Roster {
    /// Editors repeat what they hear of others, so only a client's own member is believed. A member
    /// that has reconnected takes over with a later clock.
    pub(crate) fn hear(&mut self, member: Option<u64>, entry: Awareness) {
        let is_gone = entry.state == GONE;
        let is_believed = match self.entries.get(&entry.client) {
            Some((speaker, known)) if *speaker == member => entry.clock > known.clock || is_gone,
            Some((speaker, known)) => speaker.is_some() && entry.clock > known.clock && !is_gone,
            None => {
                !is_gone
                    && self.news.len() < MOST_NEWS
                    && (member.is_none()
                        || !self.is_late_echo(&entry)
                            && self.entries.values().filter(|it| it.0 == member).count()
                                < MOST_PER_MEMBER)
            }
        };
        // One state that is not JSON would make every editor throw.
        if is_believed
            && entry.state.len() <= MOST_STATE
            && serde_json::from_str::<serde::de::IgnoredAny>(&entry.state).is_ok()
        {
            if is_gone {
                self.remove(entry.client, entry.clock);
            } else {
                self.news.insert(entry.client, entry.clone());
                self.entries.insert(entry.client, (member, entry));
            }
        }
    }

    fn is_late_echo(&self, entry: &Awareness) -> bool {
        self.departed.iter().any(|&(client, clock)| client == entry.client && entry.clock <= clock)
    }

    fn remove(&mut self, client: u64, clock: u64) {
        self.entries.remove(&client);
        self.news.insert(client, Awareness { client, clock, state: GONE.to_owned() });
        self.departed.truncate(MOST_DEPARTED - 1);
        self.departed.push_front((client, clock));
    }

    pub(crate) fn leave(&mut self, member: u64) {
        let own = self.entries.values().filter(|(speaker, _)| *speaker == Some(member));
        let own: Vec<_> = own.map(|(_, entry)| (entry.client, entry.clock)).collect();
        own.into_iter().for_each(|(client, clock)| self.remove(client, clock));
    }

    pub(crate) fn all(&self) -> Vec<u8> {
        write_awareness(self.entries.values().map(|(_, entry)| entry))
    }

    pub(crate) fn take_news(&mut self) -> Option<Vec<u8>> {
        (!self.news.is_empty()).then(|| write_awareness(std::mem::take(&mut self.news).values()))
    }
}

#[cfg(test)]
mod tests {
    use docmuster_engine::wire::read_awareness;

    use super::*;

    #[test]
    fn an_echo_does_not_bring_back_one_who_has_left() {
        let ada = |clock, state: &str| Awareness { client: 7, clock, state: state.to_owned() };
        let mut roster = Roster::default();
        roster.hear(Some(1), ada(5, "{}"));
        roster.leave(1);
        roster.hear(Some(2), ada(5, "{}"));
        assert_eq!(read_awareness(&roster.take_news().unwrap()).unwrap(), [ada(5, GONE)]);
        roster.hear(Some(3), ada(6, "{}"));
        assert_eq!(read_awareness(&roster.all()).unwrap(), [ada(6, "{}")]);
    }
}
