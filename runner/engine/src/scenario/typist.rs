//! A person in a race. One turn catches up and types on their own replica, and the next delivers.

use std::sync::Arc;

use docmuster_document::format::Document;
use docmuster_document::replica::ReplicaError;

use super::world::World;
use crate::host::{Peer, PeerError};
use crate::manifest::Person;
use crate::protocol::{HistoryOp, Keystroke};

#[derive(Clone)]
pub(super) struct Typist<'a> {
    pub planned: &'a Person,
    peer: Arc<Peer>,
    /// How many of the world's updates the replica has.
    seen: usize,
    turns: usize,
    /// Typed, and not yet delivered.
    typed: Option<Arc<[u8]>>,
    /// Why the latest edit did not apply.
    refusal: Option<Arc<str>>,
    /// Which of their edits have applied.
    pub applied: Vec<usize>,
}

impl<'a> Typist<'a> {
    pub(super) fn new(planned: &'a Person, peer: Peer) -> Self {
        Self {
            planned,
            peer: peer.into(),
            seen: 0,
            turns: 0,
            typed: None,
            refusal: None,
            applied: Vec::new(),
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.turns == 2 * self.planned.edits.len() || self.failure().is_some()
    }

    pub(super) fn is_typing_next(&self) -> bool {
        self.turns.is_multiple_of(2)
    }

    pub(super) fn failure(&self) -> Option<String> {
        let (refusal, Person { id, is_optional, .. }) = (self.refusal.as_ref()?, self.planned);
        (!is_optional)
            .then(|| format!("edit {} of `{id}` does not apply: {refusal}", self.turns.div_ceil(2)))
    }

    pub(super) fn has_converged(
        &self,
        world: &World,
        with: &Document,
    ) -> Result<bool, ReplicaError> {
        let mut replica = self.peer.replica().fork()?;
        world.updates[self.seen..].iter().try_for_each(|(_, update)| replica.receive(update))?;
        let (own, other) = (replica.tree()?, with.tree());
        Ok((own.children(), own.front_matter()) == (other.children(), other.front_matter()))
    }

    pub(super) fn type_next(&mut self, world: &World) -> Result<(), ReplicaError> {
        let mut peer = self.peer.fork()?;
        peer.receive_all(world.updates[self.seen..].iter().map(|(_, update)| &**update))?;
        let typed = match &self.planned.edits[self.turns / 2] {
            Keystroke::Edit(edit) => peer.edit(std::slice::from_ref(edit)),
            Keystroke::History(HistoryOp::Undo) => peer.undo(),
            Keystroke::History(HistoryOp::Redo) => peer.redo(),
        };
        (self.typed, self.refusal) = match typed {
            Ok(update) => (Some(update.into()), None),
            Err(PeerError::Replica(error)) => return Err(error),
            Err(PeerError::Refused(refusal)) => (None, Some(refusal.cause.to_string().into())),
            Err(error) => (None, Some(error.to_string().into())),
        };
        self.applied.extend(self.typed.as_ref().map(|_| self.turns / 2));
        (self.peer, self.seen, self.turns) = (peer.into(), world.updates.len(), self.turns + 1);
        Ok(())
    }

    pub(super) fn deliver(&mut self) -> Option<Arc<[u8]>> {
        self.turns += 1;
        self.typed.take()
    }

    /// What the turn that they have just taken did.
    pub(super) fn describe(&self) -> String {
        let what = match &self.planned.edits[self.turns.saturating_sub(1) / 2] {
            Keystroke::Edit(edit) => super::wording::edit(edit),
            Keystroke::History(op) => op.to_string(),
        };
        match (self.is_typing_next(), &self.refusal) {
            (false, None) => format!("types {what}"),
            (false, Some(_)) => format!("cannot type {what}"),
            (true, None) => "delivers".to_owned(),
            (true, Some(_)) => "has nothing to deliver".to_owned(),
        }
    }
}
