//! Decides which missions may start. A mission waits only for the earlier ones that could change
//! its result.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::turns::{Turns, is_confined};
use crate::manifest::{Plan, Selection};

/// A graph whose nodes are the plan's missions, followed by gates. A gate stands for many missions,
/// so that two globs do not make an edge for every pair of files.
pub(super) struct Schedule {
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
    /// For the gate before a run of scoped missions on one document: all of them, selected or not.
    scoped: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Follower {
    node: usize,
    needs_completion: bool,
}

pub(super) enum Ready {
    /// `unmet` is the mission that it needs and that did not complete, if there is one.
    Mission { index: usize, unmet: Option<usize> },
    /// These missions' scopes can now be found. They wait for [`Schedule::shared`].
    Scopes { gate: usize, missions: Vec<usize> },
}

impl Schedule {
    pub(super) fn new(plan: &Plan, selection: &Selection) -> Self {
        let missions = plan.missions.len();
        let mut schedule =
            Self { nodes: vec![Node::default(); missions], missions, ready: BinaryHeap::new() };
        let (edited, mut firsts) = (plan.edited(), vec![None; plan.documents.len()]);
        let mut by_document = vec![Vec::new(); plan.documents.len()];
        // A brief may wait for any earlier mission, which therefore has to get its place first.
        let keeps_order = plan.has_briefs_that_see_edits(&selection.missions);
        for (index, mission) in plan.missions.iter().enumerate() {
            let reads = mission.reads(plan).filter(|&read| edited[read]);
            for read in reads.chain(mission.proposes_to(plan)).chain([mission.document]) {
                let users: &mut Vec<usize> = &mut by_document[read];
                users.extend((users.last() != Some(&index)).then_some(index));
            }
            // Each file of a glob is finished before the next is opened, so memory follows `jobs`.
            let document = &plan.documents[mission.document];
            let first = *firsts[mission.original(plan)].get_or_insert(index);
            schedule.nodes[index].rank =
                if document.from_glob && !keeps_order { first } else { index };
        }
        for (document, users) in by_document.iter().enumerate() {
            schedule.add_turns(plan, selection, document, users);
        }
        let mut gates = HashMap::new();
        for &index in &selection.missions {
            for range in &plan.missions[index].needs {
                // One that is not selected has completed in an earlier run.
                let selected = || range.clone().filter(|&need| selection.has(need));
                let needed = match range.len() {
                    1 => selected().next(),
                    _ => *gates.entry(range).or_insert_with(|| {
                        selected().next().map(|_| schedule.add_gate(selected(), true))
                    }),
                };
                needed.into_iter().for_each(|needed| schedule.link(needed, index, true));
            }
        }
        let unhindered = selection.missions.iter().copied().chain(missions..schedule.nodes.len());
        let unhindered = unhindered.filter(|&node| schedule.nodes[node].waiting_for == 0);
        schedule.ready =
            unhindered.map(|node| Reverse((schedule.nodes[node].rank, node))).collect();
        schedule
    }

    /// Orders the missions that work on one document or read it. A run of scoped ones takes one turn together.
    fn add_turns(
        &mut self,
        plan: &Plan,
        selection: &Selection,
        document: usize,
        missions: &[usize],
    ) {
        let is_own = |index: &usize| plan.missions[*index].document == document;
        let confined = |index: &usize| is_own(index) && is_confined(plan, &plan.missions[*index]);
        let (mut turns, mut by_profile) = (Turns::default(), HashMap::new());
        for run in missions.chunk_by(|a, b| confined(a) && confined(b)) {
            let selected = || run.iter().copied().filter(|&index| selection.has(index));
            let Some(first) = selected().next() else { continue };
            let (start, end) =
                if run.len() == 1 { (first, first) } else { self.add_scope_gates(run, selected()) };
            for earlier in turns.take(
                end,
                selected().filter(is_own).any(|index| plan.missions[index].spec.may_edit())
                    || plan.missions[first].proposes_to(plan) == Some(document),
            ) {
                self.link(earlier, start, false);
            }
            // One participant's missions never overlap.
            for (index, bot) in selected()
                .filter(is_own)
                .filter_map(|index| Some((index, plan.missions[index].spec.bot.as_ref()?)))
                .filter(|_| missions.len() > 1)
            {
                by_profile
                    .insert(&bot.profile.id, index)
                    .inspect(|&earlier| self.link(earlier, index, false));
            }
        }
    }

    fn add_scope_gates(
        &mut self,
        run: &[usize],
        selected: impl Iterator<Item = usize> + Clone,
    ) -> (usize, usize) {
        let start = self.nodes.len();
        self.nodes.push(Node {
            rank: self.nodes[run[0]].rank,
            scoped: run.to_vec(),
            ..Node::default()
        });
        selected.clone().for_each(|index| self.link(start, index, false));
        (start, self.add_gate(selected, false))
    }

    fn link(&mut self, earlier: usize, node: usize, needs_completion: bool) {
        self.nodes[earlier].followers.push(Follower { node, needs_completion });
        self.nodes[node].waiting_for += 1;
    }

    fn add_gate(&mut self, missions: impl Iterator<Item = usize>, needs_completion: bool) -> usize {
        let gate = self.nodes.len();
        self.nodes.push(Node::default());
        missions.for_each(|mission| self.link(mission, gate, needs_completion));
        gate
    }

    pub(super) fn next(&mut self) -> Option<Ready> {
        let Reverse((_, index)) = self.ready.pop()?;
        Some(match std::mem::take(&mut self.nodes[index].scoped) {
            missions if missions.is_empty() => {
                Ready::Mission { index, unmet: self.nodes[index].unmet }
            }
            missions => Ready::Scopes { gate: index, missions },
        })
    }

    /// Lets a run of scoped missions start, each once those that it `waits` for have ended.
    pub(super) fn shared(&mut self, gate: usize, waits: impl Iterator<Item = (usize, usize)>) {
        waits.for_each(|(earlier, later)| self.link(earlier, later, false));
        self.release(gate, None);
    }

    pub(super) fn ended(&mut self, mission: usize, completed: bool) {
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
                0 if index < self.missions || !follower.scoped.is_empty() => {
                    self.ready.push(Reverse((rank, index)))
                }
                0 => self.release(index, unmet),
                _ => {}
            }
        }
    }
}
