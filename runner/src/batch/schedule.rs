//! Decides which missions may start. A mission waits only for the earlier ones that could change
//! its result.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::ops::Range;

use crate::manifest::{Plan, Selection};

/// A graph whose nodes are the plan's missions, followed by one gate for each range of missions
/// that another needs. Gates keep two globs from making an edge for every pair of files.
pub struct Schedule {
    nodes: Vec<Node>,
    missions: usize,
    ready: BinaryHeap<Reverse<(usize, usize)>>,
}

#[derive(Clone, Default)]
struct Node {
    waiting_for: usize,
    followers: Vec<Follower>,
    /// The first mission that it needs and that did not complete.
    unmet: Option<usize>,
    /// Among those that are ready, the lowest goes first.
    rank: usize,
}

#[derive(Clone, Copy)]
struct Follower {
    node: usize,
    needs_completion: bool,
}

/// The missions that have come so far on one document.
#[derive(Clone, Default)]
struct Turns<'a> {
    first: Option<usize>,
    writer: Option<usize>,
    /// Since that writer.
    readers: Vec<usize>,
    by_profile: Vec<(&'a str, usize)>,
}

pub struct Ready {
    pub mission: usize,
    /// The mission that it needs and that did not complete, if there is one.
    pub unmet: Option<usize>,
}

impl Schedule {
    pub fn new(plan: &Plan, selection: &Selection) -> Self {
        let missions = plan.missions.len();
        let mut schedule =
            Self { nodes: vec![Node::default(); missions], missions, ready: BinaryHeap::new() };
        let mut documents = vec![Turns::default(); plan.documents.len()];
        let mut gates = HashMap::new();
        for &index in &selection.missions {
            let mission = &plan.missions[index];
            let turns = &mut documents[mission.document];
            for earlier in turns.take_turn(
                index,
                mission.task.may_edit(),
                mission.task.bot.as_ref().map(|bot| &*bot.profile.id),
            ) {
                schedule.link(earlier, index, false);
            }
            for range in &mission.needs {
                let needed = match range.len() {
                    1 => range.start,
                    _ => *gates.entry(range).or_insert_with(|| schedule.add_gate(range.clone())),
                };
                schedule.link(needed, index, true);
            }
            // Each file of a glob is finished before the next is opened, so memory follows `jobs`.
            let first = *turns.first.get_or_insert(index);
            schedule.nodes[index].rank =
                if plan.documents[mission.document].from_glob { first } else { index };
            if schedule.nodes[index].waiting_for == 0 {
                schedule.ready.push(Reverse((schedule.nodes[index].rank, index)));
            }
        }
        schedule
    }

    fn link(&mut self, earlier: usize, node: usize, needs_completion: bool) {
        self.nodes[earlier].followers.push(Follower { node, needs_completion });
        self.nodes[node].waiting_for += 1;
    }

    fn add_gate(&mut self, missions: Range<usize>) -> usize {
        let gate = self.nodes.len();
        self.nodes.push(Node::default());
        missions.for_each(|mission| self.link(mission, gate, true));
        gate
    }

    pub fn next(&mut self) -> Option<Ready> {
        let Reverse((_, mission)) = self.ready.pop()?;
        Some(Ready { mission, unmet: self.nodes[mission].unmet })
    }

    pub fn ended(&mut self, mission: usize, completed: bool) {
        self.release(mission, (!completed).then_some(mission));
    }

    fn release(&mut self, node: usize, unmet: Option<usize>) {
        for Follower { node: index, needs_completion } in
            std::mem::take(&mut self.nodes[node].followers)
        {
            let follower = &mut self.nodes[index];
            follower.unmet =
                follower.unmet.into_iter().chain(unmet.filter(|_| needs_completion)).min();
            follower.waiting_for -= 1;
            let (rank, unmet) = (follower.rank, follower.unmet);
            match follower.waiting_for {
                0 if index < self.missions => self.ready.push(Reverse((rank, index))),
                0 => self.release(index, unmet),
                _ => {}
            }
        }
    }
}

impl<'a> Turns<'a> {
    /// Adds a mission, and gives those that it has to wait for.
    fn take_turn(&mut self, mission: usize, writes: bool, profile: Option<&'a str>) -> Vec<usize> {
        let mut earlier: Vec<usize> = self.writer.into_iter().collect();
        if writes {
            earlier.append(&mut self.readers);
            (self.writer, self.by_profile) = (Some(mission), Vec::new());
            return earlier;
        }
        self.readers.push(mission);
        if let Some(profile) = profile {
            match self.by_profile.iter_mut().find(|(other, _)| *other == profile) {
                Some((_, last)) => earlier.push(std::mem::replace(last, mission)),
                None => self.by_profile.push((profile, mission)),
            }
        }
        earlier
    }
}
