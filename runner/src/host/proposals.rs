//! Edits that wait in the Y.Doc for a person to accept or reject them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::notes::{ReviewError, id_of, next_order};
use super::stretch::{Heirs, Places, Stretch};
use super::{EditOutcome, Host, HostError, Maker, State};
use crate::edit::{self, Scope};
use crate::format::{Document, Patch, PlacedPatch, Swap, unified_diff};
use crate::model::Change;
use crate::protocol::{Edit, Entry, Origin, Profile, Proposal};
use crate::replica::Shelf;
use crate::store::{Event, Write};

#[derive(Serialize, Deserialize)]
struct Stored {
    author: String,
    key: String,
    message: Option<String>,
    order: u32,
    /// One for each stretch of the patch.
    places: Vec<Stretch>,
    patch: Patch,
}

impl Stored {
    fn ranges(&self, places: &Places<'_>) -> Option<Vec<Range<usize>>> {
        let find = |(place, swap): (_, &Swap<Vec<String>>)| {
            places.find(place, swap.after.first().is_some_and(|text| text.starts_with('#')))
        };
        self.places.iter().zip(&self.patch.stretches).map(find).collect()
    }

    fn shown(self, id: String, document: &Document, places: &Places<'_>) -> Proposal {
        let ranges = self.ranges(places);
        let accepted = ranges.as_ref().and_then(|ranges| document.patched(&self.patch, ranges));
        let Swap { before, after } = document.shown(&self.patch);
        Proposal {
            id,
            author: self.author,
            message: self.message,
            key: self.key,
            path: ranges.map(|ranges| ranges.first().map(|it| it.start).into_iter().collect()),
            diff: match &accepted {
                Some(accepted) => unified_diff(&document.markdown(), &accepted.markdown()),
                None => unified_diff(&before, &after),
            },
            outdated: accepted.is_none(),
            before,
            after,
        }
    }
}

impl State {
    /// The ids that a request was given, if it has been made before.
    fn proposed(&mut self, actor: &str, key: &str) -> Result<Option<Vec<String>>, HostError> {
        Ok(self.replica()?.note(Shelf::Proposed, &id_of('r', actor, key, 0)))
    }

    /// Gives the ids, and what has to be stored.
    fn propose(
        &mut self,
        actor: &str,
        key: &str,
        [base, result]: [&Document; 2],
        message: Option<&str>,
    ) -> Result<(Vec<String>, Vec<Write>), HostError> {
        if let Some(ids) = self.proposed(actor, key)? {
            return Ok((ids, Vec::new()));
        }
        let current = self.revisions.document().clone();
        let replica = self.replica()?;
        let heirs = Heirs::of(base, &current, replica);
        let pending: Vec<(String, Stored)> = replica.notes(Shelf::Proposals);
        let first = next_order(pending.iter().map(|(_, it)| it.order));
        let (mut ids, mut notes) = (Vec::new(), Vec::new());
        for (number, PlacedPatch { patch, ranges }) in (0..).zip(base.patches_to(result)) {
            let places: Vec<Stretch> = ranges.into_iter().map(|it| heirs.stretch(it)).collect();
            // A nightly bot would otherwise say the same again until someone answers.
            let same = pending
                .iter()
                .find(|(_, it)| it.author == actor && it.places == places && it.patch == patch);
            if let Some((id, _)) = same {
                ids.push(id.clone());
                continue;
            }
            let (id, order) =
                (id_of('p', actor, key, number as usize), first.saturating_add(number));
            let (author, key, message) = (actor.into(), key.into(), message.map(str::to_owned));
            let stored = Stored { author, key, message, order, places, patch };
            notes.push(Shelf::Proposals.put(&id, &stored));
            ids.push(id);
        }
        if ids.is_empty() {
            return Ok((ids, Vec::new()));
        }
        notes.push(Shelf::Proposed.put(&id_of('r', actor, key, 0), &ids));
        Ok((ids, self.note(&notes, Maker::new(Origin::Agent, actor))?.into()))
    }

    fn pending(&mut self, id: &str) -> Result<Stored, ReviewError> {
        let stored = self.replica()?.note(Shelf::Proposals, id);
        stored.ok_or_else(|| ReviewError::UnknownProposal(id.to_owned()))
    }
}

impl Host {
    /// Stores the change from `base`, which may be an older revision, to `result`, as one proposal
    /// for each stretch of changed blocks. A `key` that the actor has used gives its first answer.
    pub fn propose(
        &self,
        actor: &Profile,
        key: &str,
        base: &Document,
        result: &Document,
        message: Option<&str>,
    ) -> Result<Vec<String>, HostError> {
        let state = &mut *self.seeded()?;
        let (ids, writes) = state.propose(&actor.id, key, [base, result], message)?;
        self.record(writes);
        Ok(ids)
    }

    /// Proposes all of the edits or none, and only on the revision that they were planned on. That
    /// revision stays, and is the one that the outcome confirms.
    pub fn propose_edits(
        &self,
        actor: &Profile,
        key: &str,
        scope: Option<&Scope>,
        revision: u64,
        edits: &[Edit],
        message: Option<&str>,
    ) -> Result<(EditOutcome, Vec<String>), HostError> {
        let (state, confirmed) = (&mut *self.seeded()?, EditOutcome::Confirmed { revision });
        if let Some(ids) = state.proposed(&actor.id, key)? {
            return Ok((confirmed, ids));
        }
        if state.revisions.revision(scope) != Ok(revision) {
            return Ok((EditOutcome::Stale, Vec::new()));
        }
        let base = state.revisions.document().clone();
        let change = match scope {
            Some(scope) => scope.change_for(&base, edits),
            None => edit::change_for(&base, edits),
        };
        let mut result = Document::clone(&base);
        if let Err(refusal) = change.and_then(|change| Ok(result.apply(&change)?)) {
            return Ok((EditOutcome::Invalid(refusal), Vec::new()));
        }
        let (ids, writes) = state.propose(&actor.id, key, [&base, &result], message)?;
        self.record(writes);
        Ok((confirmed, ids))
    }

    /// Like [`Self::propose`], in one write with the entry of the mission that they come from.
    pub fn propose_at_end(
        &self,
        actor: &Profile,
        key: &str,
        versions: [&Document; 2],
        mission: usize,
        entry: &Entry,
    ) -> Result<(), HostError> {
        let state = &mut *self.seeded()?;
        let (_, writes) = state.propose(&actor.id, key, versions, entry.message.as_deref())?;
        self.record(
            writes.into_iter().chain([Write::Entry { mission, entry: entry.clone().into() }]),
        );
        Ok(())
    }

    /// Those that are pending, oldest first.
    pub fn proposals(&self) -> Result<Vec<Proposal>, HostError> {
        let state = self.state()?;
        let Some(replica) = &state.replica else { return Ok(Vec::new()) };
        let mut pending: Vec<(String, Stored)> = replica.notes(Shelf::Proposals);
        if pending.is_empty() {
            return Ok(Vec::new());
        }
        let document = state.revisions.document().clone();
        let places = Places::of(&document, replica);
        // Trying each of them takes a while, in which others may write.
        drop(state);
        pending.sort_by_key(|(_, it)| it.order);
        Ok(pending.into_iter().map(|(id, it)| it.shown(id, &document, &places)).collect())
    }

    /// Makes a proposal's edit and removes it, in one step, and gives the new revision. The file
    /// gets the edit with the next [`Host::save`].
    pub fn accept(&self, person: &str, id: &str) -> Result<u64, ReviewError> {
        let state = &mut *self.seeded()?;
        let (stored, before) = (state.pending(id)?, state.revisions.document().clone());
        let outdated = || ReviewError::Outdated(id.to_owned());
        let ranges = stored.ranges(&Places::of(&before, state.replica()?));
        let after =
            ranges.and_then(|it| before.patched(&stored.patch, &it)).ok_or_else(outdated)?;
        let content = Some(after.to_bytes(after.file_type()).map_err(|_| outdated())?.into_owned());
        let change = Change::toward(before.tree(), after.tree());
        state.revisions.replace(None, after.into());
        let signature = state.signature(Origin::Agent, &stored.author);
        let notes: Vec<_> = signature.into_iter().chain([Shelf::Proposals.remove(id)]).collect();
        let update =
            Some(state.publish_noted(&change, &notes, Maker::new(Origin::User, person))?);
        let replaced = Write::Event { event: Event::Replaced, content, update };
        self.record(
            [replaced, state.awaits_review()?].into_iter().chain(state.version_by_others()),
        );
        Ok(state.revisions.current.revision)
    }

    pub fn reject(&self, person: &str, id: &str) -> Result<(), ReviewError> {
        let state = &mut *self.seeded()?;
        state.pending(id)?;
        Ok(self.note(state, &[Shelf::Proposals.remove(id)], Maker::new(Origin::User, person))?)
    }
}
