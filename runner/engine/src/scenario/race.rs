//! A scenario between two turns.

use std::sync::Arc;

use docmuster_check::{Brief, Surroundings, VerificationStatus};
use docmuster_document::format::Document;

use super::Stage;
use super::racer::Racer;
use super::typist::Typist;
use super::world::{Past, World};
use crate::driver::{Abort, blank_entry};
use crate::host::{Host, HostError, Peer};
use crate::mission::Conclusion;
use crate::protocol::{Completion, Ending, Entry, Outcome, Reason, Status};

/// A turn gives a new race, which shares all that the turn did not change.
#[derive(Clone)]
pub struct Race<'a> {
    stage: &'a Stage<'a>,
    first: Arc<Document>,
    world: Arc<World>,
    actors: Vec<(Past, Arc<Actor<'a>>)>,
}

enum Actor<'a> {
    Bot(Box<Racer<'a>>),
    Person(Typist<'a>),
}

impl<'a> Race<'a> {
    /// Before the first turn.
    pub fn new(stage: &'a Stage<'a>, document: Document) -> Result<Self, HostError> {
        let (scenario, host) = (stage.scenario, Host::new(document));
        let checkpoint = host.checkpoint()?;
        let racers = (0..scenario.missions.len()).map(|number| Racer::new(stage, number));
        let mut actors: Vec<Actor<'a>> = racers.map(|racer| Actor::Bot(racer.into())).collect();
        for (number, person) in (1..).zip(&scenario.people) {
            // Far apart, since one that the document has seen already gives way to the next.
            actors.push(Actor::Person(Typist::new(person, Peer::join(&checkpoint, number << 8)?)));
        }
        let actors =
            actors.into_iter().enumerate().map(|(number, it)| (Past::new(number), it.into()));
        let world = World::new(host, stage.scopes()).into();
        Ok(Self { stage, first: checkpoint.document, world, actors: actors.collect() })
    }

    /// The actors that have not ended, missions first.
    pub fn movers(&self) -> impl Iterator<Item = usize> {
        (0..self.actors.len()).filter(|&actor| match &*self.actors[actor].1 {
            Actor::Bot(racer) => racer.entry.is_none(),
            Actor::Person(typist) => !typist.has_ended(),
        })
    }

    /// Two races with one past have the same future. Turns that only read leave no mark on the host
    /// or on each other, so their order is not a part of it.
    pub(super) fn past(&self) -> Past {
        self.actors.iter().fold(self.world.past, |past, (own, _)| past.then(*own))
    }

    /// One of the [`movers`](Self::movers) takes a turn.
    pub fn turn(&self, number: usize) -> Result<Self, HostError> {
        let (world, (past, actor)) = (&self.world, &self.actors[number]);
        let mut past = past.then(world.past);
        let (actor, fork) = match &**actor {
            Actor::Bot(racer) => {
                let mut racer = racer.clone();
                let fork = racer.turn(self.stage, &world.host)?;
                (Actor::Bot(racer), fork)
            }
            Actor::Person(typist) if typist.is_typing_next() => {
                let mut typist = typist.clone();
                typist.type_next(world)?;
                (Actor::Person(typist), None)
            }
            Actor::Person(typist) => {
                // Delivering shows them nothing of the host.
                past = self.actors[number].0.then(Past::new(number));
                let mut typist = typist.clone();
                let typed = typist.deliver();
                let deliver = |update: Arc<[u8]>| {
                    let fork = world.host.fork()?;
                    fork.receive(&update).map(|()| fork)
                };
                let fork = typed.map(deliver).transpose()?;
                (Actor::Person(typist), fork)
            }
        };
        let mut next = self.clone();
        next.actors[number] = (past, actor.into());
        if let Some(host) = fork {
            next.world = world.after((number, past), host, self.stage.scopes())?.into();
        }
        Ok(next)
    }

    /// What an actor's latest turn did, in words.
    pub fn describe(&self, actor: usize) -> String {
        match &*self.actors[actor].1 {
            Actor::Bot(racer) => racer.describe(),
            Actor::Person(typist) => typist.describe(),
        }
    }

    pub fn document(&self) -> Result<Arc<Document>, HostError> {
        Ok(self.world.host.read(None)?.document)
    }

    pub(super) fn first(&self) -> &Document {
        &self.first
    }

    /// Each Yjs update since the start, with the actor who made it.
    pub fn updates(&self) -> &[(usize, Arc<[u8]>)] {
        &self.world.updates
    }

    /// Those that have ended.
    pub fn missions(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.actors.iter().filter_map(|(_, actor)| match &**actor {
            Actor::Bot(racer) => racer.entry.as_ref(),
            Actor::Person(_) => None,
        })
    }

    /// Each person's number, with each of their edits that has applied.
    pub(super) fn applied(&self) -> impl Iterator<Item = (usize, usize)> {
        let typists = self.actors.iter().filter_map(|(_, actor)| {
            if let Actor::Person(it) = &**actor { Some(it) } else { None }
        });
        typists
            .enumerate()
            .flat_map(|(person, typist)| typist.applied.iter().map(move |&edit| (person, edit)))
    }

    /// How the scenario went, once every actor has ended.
    pub fn judge(&self) -> Result<Entry, HostError> {
        let (Stage { plan, scenario, .. }, document) = (self.stage, self.document()?);
        let mut causes: Vec<String> =
            self.missions().filter_map(|entry| unexpected(entry)).collect();
        for (_, actor) in &self.actors {
            let Actor::Person(typist) = &**actor else { continue };
            causes.extend(typist.failure());
            if !typist.has_converged(&self.world, &document)? {
                causes.push(format!("the replica of `{}` did not converge", typist.planned.id));
            }
        }
        let surroundings = Surroundings {
            before: Some(self.first.tree()),
            ..self.stage.surroundings(scenario.brief.as_ref())
        };
        let no_brief = Brief::default();
        let verification = Some(
            scenario.brief.as_deref().unwrap_or(&no_brief).verify_merged(&document, surroundings),
        );
        let verification = verification.filter(|it| !it.requirements.is_empty());
        let ending = match verification.as_ref().map(|it| it.status) {
            Some(VerificationStatus::Failed) => Ending::Stopped(Reason::VerificationFailed),
            Some(VerificationStatus::NotChecked) => Ending::Stopped(Reason::ManualReview),
            Some(_) => Ending::Completed(Completion::Verified),
            None => Ending::Completed(Completion::ModelReported),
        };
        let conclusion =
            Conclusion { verification, ..Conclusion::without_steps(ending, causes.join("; ")) };
        let entry = blank_entry(&scenario.id, &plan.documents[scenario.document], conclusion);
        let worst = self.missions().map(|entry| entry.outcome).fold(Outcome::Failed, Outcome::max);
        Ok(match self.missions().any(|entry| entry.status == Status::Cancelled) {
            true => Entry {
                outcome: Outcome::Skipped,
                status: Status::Cancelled,
                completion: None,
                reason: None,
                message: Some(Abort::Cancelled.to_string()),
                ..entry
            },
            false if causes.is_empty() => Entry { message: None, ..entry },
            false => Entry {
                outcome: worst,
                status: Status::NeedsAttention,
                completion: None,
                reason: None,
                ..entry
            },
        })
    }
}

fn unexpected(entry: &Entry) -> Option<String> {
    (entry.outcome != Outcome::Passed).then(|| match entry.reason {
        Some(reason) => format!("the mission `{}` ended with {reason}", entry.id),
        None => format!(
            "the mission `{}` ended as {}, which it was not expected to",
            entry.id, entry.status
        ),
    })
}
