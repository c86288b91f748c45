//! Who is in a document, as editors tell each other.

use std::collections::BTreeMap;

use crate::wire::{Awareness, write_awareness};

const MOST_STATE: usize = 16 << 10;
const MOST_PER_MEMBER: usize = 16;
/// Otherwise clients that come and go at once could fill the others' outboxes.
const MOST_NEWS: usize = 4096;
const GONE: &str = "null";

#[derive(Default)]
pub struct Roster {
    /// By client, with the member that speaks for it. The server speaks for the bots.
    entries: BTreeMap<u64, (Option<u64>, Awareness)>,
    /// What the members have not heard yet.
    news: BTreeMap<u64, Awareness>,
}

impl Roster {
    /// Editors repeat what they hear of others, so only a client's own member is believed. A member
    /// that has reconnected takes over with a later clock.
    pub fn hear(&mut self, member: Option<u64>, entry: Awareness) {
        let is_gone = entry.state == GONE;
        let is_believed = match self.entries.get(&entry.client) {
            Some((speaker, known)) if *speaker == member => entry.clock > known.clock || is_gone,
            Some((speaker, known)) => speaker.is_some() && entry.clock > known.clock && !is_gone,
            None => {
                !is_gone
                    && self.news.len() < MOST_NEWS
                    && (member.is_none()
                        || self.entries.values().filter(|it| it.0 == member).count()
                            < MOST_PER_MEMBER)
            }
        };
        // One state that is not JSON would make every editor throw.
        if is_believed
            && entry.state.len() <= MOST_STATE
            && serde_json::from_str::<serde::de::IgnoredAny>(&entry.state).is_ok()
        {
            self.news.insert(entry.client, entry.clone());
            match is_gone {
                true => self.entries.remove(&entry.client),
                false => self.entries.insert(entry.client, (member, entry)),
            };
        }
    }

    pub fn leave(&mut self, member: u64) {
        for (client, (_, entry)) in
            self.entries.extract_if(.., |_, (speaker, _)| *speaker == Some(member))
        {
            self.news.insert(client, Awareness { state: GONE.to_owned(), ..entry });
        }
    }

    pub fn all(&self) -> Vec<u8> {
        write_awareness(self.entries.values().map(|(_, entry)| entry))
    }

    pub fn take_news(&mut self) -> Option<Vec<u8>> {
        (!self.news.is_empty()).then(|| write_awareness(std::mem::take(&mut self.news).values()))
    }
}
