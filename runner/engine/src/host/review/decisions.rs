//! Accepting and rejecting proposals, and taking that back.

use docmuster_document::model::Change;
use docmuster_document::replica::{Note, Origin, Shelf};
use serde::{Deserialize, Serialize};

use super::block_range::Places;
use super::proposals::Stored;
use super::{Review, ReviewError, id_of, next_order};
use crate::host::{HostError, Maker, State};
use crate::store::{Enrolment, Event, MissionId, Write};

/// How many decisions on a document can be taken back. Every editor loads them.
const MOST_REMEMBERED: usize = 50;

#[derive(Serialize, Deserialize)]
struct Decided {
    by: String,
    is_accepted: bool,
    order: u32,
    proposal: Stored,
}

/// What the record of accepting a proposal on a live host is known by.
fn key_of(proposal: &str) -> String {
    format!("accept-{proposal}")
}

impl State {
    fn pending(&mut self, id: &str) -> Result<Stored, ReviewError> {
        let stored = self.replica()?.note(Shelf::Proposals, id);
        stored.ok_or_else(|| ReviewError::UnknownProposal(id.to_owned()))
    }

    /// The notes that move a proposal to those that have been decided.
    fn decide(
        &mut self,
        person: &str,
        id: &str,
        proposal: Stored,
        is_accepted: bool,
    ) -> Result<Vec<Note>, HostError> {
        let mut earlier: Vec<(String, Decided)> = self.replica()?.notes(Shelf::Decided);
        earlier.sort_by_key(|(_, it)| it.order);
        let order = next_order(earlier.iter().map(|(_, it)| it.order));
        let decided = Decided { by: person.to_owned(), is_accepted, order, proposal };
        let forgotten =
            earlier.iter().rev().skip(MOST_REMEMBERED - 1).map(|(id, _)| Shelf::Decided.remove(id));
        Ok(forgotten
            .chain([Shelf::Proposals.remove(id), Shelf::Decided.put(id, &decided)])
            .collect())
    }
}

impl Review<'_> {
    /// Makes a proposal's edit and removes it, in one step, and gives the new revision. The file
    /// gets the edit with the next [`Host::save`](crate::host::Host::save).
    pub fn accept(&self, person: &str, id: &str) -> Result<u64, ReviewError> {
        let state = &mut *self.host.seeded()?;
        let (stored, before) = (state.pending(id)?, state.revisions.document().clone());
        let outdated = || ReviewError::Outdated(id.to_owned());
        let ranges = stored.ranges(&Places::of(&before, state.replica()?));
        let after =
            ranges.and_then(|it| before.patched(&stored.patch, &it)).ok_or_else(outdated)?;
        let content = Some(after.to_bytes(after.file_type()).map_err(|_| outdated())?.into_owned());
        let enrolment =
            Enrolment { participant: person, key: &key_of(id), objective: "", is_open: false };
        let record = state
            .mode
            .live()
            .map(|live| self.host.journal.enroll((self.host.number, &live.name), &enrolment));
        let record = record.transpose().map_err(HostError::from)?.flatten();
        self.host.record(record.and_then(|_| state.version_by_others()));

        let change = Change::by_content(before.tree(), after.tree());
        state.revisions.replace(None, after.into());
        let mut notes: Vec<Note> =
            state.signature(Origin::Agent, &stored.author).into_iter().collect();
        notes.extend(state.decide(person, id, stored, true)?);
        let update = state.publish_noted(
            &change,
            &notes,
            Maker { mission: record.map(MissionId::Enrolled), ..Maker::new(Origin::User, person) },
        )?;
        let (made, version) = match record {
            Some(record) => (Write::Update(update), state.version_of(record)?),
            None => (
                Write::Event { event: Event::Replaced, content, update: Some(update) },
                state.version_by_others(),
            ),
        };
        self.host.record([made, state.awaits_review()?].into_iter().chain(version));
        Ok(state.revisions.current.revision)
    }

    /// Removes a proposal without making its edit.
    pub fn reject(&self, person: &str, id: &str) -> Result<(), ReviewError> {
        let state = &mut *self.host.seeded()?;
        let stored = state.pending(id)?;
        let notes = state.decide(person, id, stored, false)?;
        Ok(self.note(state, &notes, Maker::new(Origin::User, person))?)
    }

    /// Takes back a person's own decision on a live host, and gives the proposals that wait again.
    /// What others have written since is spared.
    pub async fn reconsider(&self, person: &str, id: &str) -> Result<Vec<String>, ReviewError> {
        let record = self
            .host
            .journal
            .find_record(self.host.number, person, Some(&key_of(id)))
            .map_err(HostError::from)?;
        let _turn = self.host.file_turn.lock().await;
        let versions = match record {
            Some(record) => self.host.versions_since(record).await?,
            None => Vec::new(),
        };
        let state = &mut *self.host.seeded()?;
        let undecided = || ReviewError::Undecided(id.to_owned());
        let decided = state.replica()?.note::<Decided>(Shelf::Decided, id);
        let Decided { is_accepted, proposal, .. } =
            decided.filter(|it| it.by == person).ok_or_else(undecided)?;
        let maker = || Maker::new(Origin::User, person);
        if !is_accepted {
            self.note(
                state,
                &[Shelf::Decided.remove(id), Shelf::Proposals.put(id, &proposal)],
                maker(),
            )?;
            return Ok(vec![id.to_owned()]);
        }
        let (record, with) = (record.ok_or_else(undecided)?, state.revisions.document().clone());
        let without = self.host.served_without(state, record, versions)?.ok_or_else(undecided)?;
        let undone = state.take_back(record, without.clone(), maker())?;
        let id_for =
            |number| if number == 0 { id.to_owned() } else { id_of('p', person, id, number) };
        let Stored { author, key, message, .. } = &proposal;
        let (ids, mut notes) =
            state.proposals_for(author, key, [&without, &with], message.as_deref(), id_for)?;
        notes.push(Shelf::Decided.remove(id));
        self.host.record(undone.into_iter().chain(state.note(&notes, maker())?));
        Ok(ids)
    }
}
