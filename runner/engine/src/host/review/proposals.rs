//! Edits that wait in the Y.Doc for a person to accept or reject them.

use std::ops::Range;

use docmuster_document::edit;
use docmuster_document::edit::{Edit, Scope};
use docmuster_document::format::{Document, Patch, PlacedPatch, Swap, unified_diff};
use docmuster_document::model::{Block, Hunk, differences};
use docmuster_document::replica::{BlockId, Note, Origin, Shelf};
use serde::{Deserialize, Serialize};

use super::block_range::{BlockRange, CurrentIds, Places};
use super::{Review, id_of, next_order};
use crate::host::{EditOutcome, HostError, Maker, State};
use crate::protocol::{Entry, Profile, Proposal};
use crate::store::Write;

#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    pub author: String,
    pub key: String,
    pub message: Option<String>,
    order: u32,
    /// One for each stretch of the patch.
    places: Vec<BlockRange>,
    pub patch: Patch,
}

/// A proposal with what an editor needs to show it in the text.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ShownProposal {
    #[serde(flatten)]
    pub proposal: Proposal,
    pub changes: Vec<BlockChange>,
}

/// Neighbouring children of the root, and what accepting would put in their place.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct BlockChange {
    /// The first of `old` or, if that is empty, the block that follows. None at the end.
    at: Option<BlockId>,
    #[cfg_attr(feature = "typescript", ts(type = "unknown[]"))]
    old: Vec<Block>,
    #[cfg_attr(feature = "typescript", ts(type = "unknown[]"))]
    new: Vec<Block>,
}

impl Stored {
    pub(super) fn ranges(&self, places: &Places<'_>) -> Option<Vec<Range<usize>>> {
        let find = |(place, swap): (_, &Swap<Vec<String>>)| {
            places.find(place, swap.after.first().is_some_and(|text| text.starts_with('#')))
        };
        self.places.iter().zip(&self.patch.stretches).map(find).collect()
    }

    /// With either its diff or its changes, since each costs a pass through the document.
    fn shown(
        self,
        id: String,
        document: &Document,
        places: &Places<'_>,
        has_diff: bool,
    ) -> ShownProposal {
        let ranges = self.ranges(places);
        let accepted = ranges.as_ref().and_then(|ranges| document.patched(&self.patch, ranges));
        let Swap { before, after } = document.shown(&self.patch);
        let old = document.tree().children();
        let new = accepted.as_ref().filter(|_| !has_diff).map_or(old, |it| it.tree().children());
        let change = |hunk: Hunk| BlockChange {
            at: places.id_at(hunk.old.start),
            old: old[hunk.old].to_vec(),
            new: new[hunk.new].to_vec(),
        };
        let changes = differences(old, new).into_iter().map(change).collect();
        let proposal = Proposal {
            id,
            author: self.author,
            message: self.message,
            key: self.key,
            path: ranges.map(|ranges| ranges.first().map(|it| it.start).into_iter().collect()),
            diff: match &accepted {
                _ if !has_diff => String::new(),
                Some(accepted) => unified_diff(&document.markdown(), &accepted.markdown()),
                None => unified_diff(&before, &after),
            },
            outdated: accepted.is_none(),
            before,
            after,
        };
        ShownProposal { proposal, changes }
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
        versions: [&Document; 2],
        message: Option<&str>,
    ) -> Result<(Vec<String>, Vec<Write>), HostError> {
        if let Some(ids) = self.proposed(actor, key)? {
            return Ok((ids, Vec::new()));
        }
        let id_for = |number| id_of('p', actor, key, number);
        let (ids, mut notes) = self.proposals_for(actor, key, versions, message, id_for)?;
        if ids.is_empty() {
            return Ok((ids, Vec::new()));
        }
        notes.push(Shelf::Proposed.put(&id_of('r', actor, key, 0), &ids));
        Ok((ids, self.note(&notes, Maker::new(Origin::Agent, actor))?.into()))
    }

    /// The ids of the proposals that lead from `base` to `result`, and the notes for the new ones.
    pub(super) fn proposals_for(
        &mut self,
        actor: &str,
        key: &str,
        [base, result]: [&Document; 2],
        message: Option<&str>,
        id_for: impl Fn(usize) -> String,
    ) -> Result<(Vec<String>, Vec<Note>), HostError> {
        let current = self.revisions.document().clone();
        let replica = self.replica()?;
        let current_ids = CurrentIds::of(base, &current, replica);
        let pending: Vec<(String, Stored)> = replica.notes(Shelf::Proposals);
        let first = next_order(pending.iter().map(|(_, it)| it.order));
        let (mut ids, mut notes) = (Vec::new(), Vec::new());
        for (number, PlacedPatch { patch, ranges }) in (0..).zip(base.patches_to(result)) {
            let places: Vec<BlockRange> =
                ranges.into_iter().map(|it| current_ids.range(it)).collect();
            // A nightly bot would otherwise say the same again until someone answers.
            let same = pending
                .iter()
                .find(|(_, it)| it.author == actor && it.places == places && it.patch == patch);
            if let Some((id, _)) = same {
                ids.push(id.clone());
                continue;
            }
            let (id, order) = (id_for(number as usize), first.saturating_add(number));
            let (author, key, message) = (actor.into(), key.into(), message.map(str::to_owned));
            let stored = Stored { author, key, message, order, places, patch };
            notes.push(Shelf::Proposals.put(&id, &stored));
            ids.push(id);
        }
        Ok((ids, notes))
    }
}

impl Review<'_> {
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
        let state = &mut *self.host.seeded()?;
        let (ids, writes) = state.propose(&actor.id, key, [base, result], message)?;
        self.host.record(writes);
        Ok(ids)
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
        let state = &mut *self.host.seeded()?;
        let (_, writes) = state.propose(&actor.id, key, versions, entry.message.as_deref())?;
        self.host.record(
            writes.into_iter().chain([Write::Entry { mission, entry: entry.clone().into() }]),
        );
        Ok(())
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
        let (state, confirmed) = (&mut *self.host.seeded()?, EditOutcome::Confirmed { revision });
        if let Some(ids) = state.proposed(&actor.id, key)? {
            return Ok((confirmed, ids));
        }
        if state.revisions.revision(scope) != Ok(revision) {
            return Ok((EditOutcome::Stale, Vec::new()));
        }
        let base = state.revisions.document().clone();
        let result = match edit::edited(&base, scope, edits) {
            Ok(result) => result,
            Err(refusal) => return Ok((EditOutcome::Invalid(refusal), Vec::new())),
        };
        let (ids, writes) = state.propose(&actor.id, key, [&base, &result], message)?;
        self.host.record(writes);
        Ok((confirmed, ids))
    }

    /// Those that are pending, oldest first.
    pub fn proposals(&self) -> Result<Vec<Proposal>, HostError> {
        Ok(self.listed(true)?.into_iter().map(|shown| shown.proposal).collect())
    }

    /// The same, with their changes to blocks in place of a diff.
    pub fn shown_proposals(&self) -> Result<Vec<ShownProposal>, HostError> {
        self.listed(false)
    }

    fn listed(&self, has_diff: bool) -> Result<Vec<ShownProposal>, HostError> {
        let state = self.host.state()?;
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
        Ok(pending.into_iter().map(|(id, it)| it.shown(id, &document, &places, has_diff)).collect())
    }
}
