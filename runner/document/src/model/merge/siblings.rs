//! Merges the children of one container: which there are, and in what order.

use std::ops::Range;

use super::fates::{Arrival, Side};
use super::{Clash, Merger, Sides};
use crate::model::{Block, Hunk, differences};

struct Siblings<'a> {
    base: &'a [Block],
    ours: Side<'a>,
    theirs: Side<'a>,
    spares: bool,
}

/// The base's blocks that belong together, or a block that one side added.
enum Entry<'a> {
    Base(Range<usize>),
    Added(&'a Block),
}

impl Merger<'_> {
    pub(super) fn siblings(&mut self, blocks: Sides<&[Block]>) -> Result<Vec<Block>, Clash> {
        if let Some(agreed) = blocks.agreed() {
            return Ok(agreed.to_vec());
        }
        let Sides { base, ours, theirs } = blocks;
        let (ours, theirs) = (Side::new(base, ours), Side::new(base, theirs));
        let siblings = Siblings { base, ours, theirs, spares: self.spares() };
        let entries = siblings
            .entries()
            .map_err(|index| Clash::Moved(base[index].kind, [&self.path[..], &[index]].concat()))?;
        let mut merged = Vec::with_capacity(entries.len());
        for entry in entries {
            match entry {
                Entry::Added(block) => merged.push(block.clone()),
                Entry::Base(range) => {
                    let ours = siblings.ours.blocks_of(range.clone());
                    let theirs = siblings.theirs.blocks_of(range.clone());
                    let blocks = Sides { base: &base[range.clone()], ours: &ours, theirs: &theirs };
                    match blocks.agreed() {
                        Some(agreed) => merged.extend_from_slice(agreed),
                        None => merged.extend(self.within(range.start, |it| it.changed(blocks))?),
                    }
                }
            }
        }
        Ok(merged)
    }
}

impl<'a> Siblings<'a> {
    /// The result's order, or the index of a block that cannot be given a place.
    fn entries(&self) -> Result<Vec<Entry<'a>>, usize> {
        let has_moved = |index| self.ours.has_moved(index) || self.theirs.has_moved(index);
        let has_joined = |index| self.ours.has_joined(index) || self.theirs.has_joined(index);
        let mut entries = Vec::with_capacity(self.base.len());
        for gap in 0..=self.base.len() {
            if !self.travels(gap) {
                self.fill(gap, &mut entries)?;
            }
            if gap == self.base.len() || has_joined(gap) {
                continue;
            }
            let group = gap..(gap + 1..self.base.len())
                .find(|&at| !has_joined(at))
                .unwrap_or(self.base.len());
            match group.clone().find(|&index| has_moved(index)) {
                Some(moved) if group.len() > 1 => return Err(moved),
                Some(_) => {}
                None => entries.push(Entry::Base(group)),
            }
        }
        Ok(entries)
    }

    /// Whether what was added in a gap goes along with the blocks around it, which one side moved.
    fn travels(&self, gap: usize) -> bool {
        let is_carried = |by: &Side<'_>, other: &Side<'_>| {
            by.carries(gap)
                && !other.has_moved(gap)
                && other.arrivals(gap).iter().all(|arrival| matches!(arrival, Arrival::Added(_)))
        };
        is_carried(&self.ours, &self.theirs) || is_carried(&self.theirs, &self.ours)
    }

    /// The block that they moved, and that what we add in a gap goes along with: the one that it
    /// replaces, or else the nearest before it that they kept.
    fn leader(&self, gap: usize) -> Option<usize> {
        let arrivals = self.ours.arrivals(gap);
        if arrivals.is_empty()
            || arrivals.iter().any(|arrival| matches!(arrival, Arrival::Moved(_)))
            || self.travels(gap)
            || self.spares && self.they_cleared(gap)
        {
            return None;
        }
        let replaced = self.ours.has_deleted(gap).then_some(gap);
        let mut neighbours = replaced.into_iter().chain((0..gap).rev());
        let leader = neighbours.find(|&index| !self.theirs.has_deleted(index))?;
        (self.theirs.has_moved(leader) && !self.ours.has_moved(leader)).then_some(leader)
    }

    /// What we add that goes along with a block, but for any of `present`.
    fn followers(&self, index: usize, present: &[Arrival<'a>]) -> Vec<Entry<'a>> {
        let deleted = (index + 1..).take_while(|&at| self.theirs.has_deleted(at)).count();
        let gaps = (index..=index + 1 + deleted).filter(|&gap| self.leader(gap) == Some(index));
        let lacking = |gap| {
            let mut own = self.own(&self.ours, gap, &self.theirs);
            own.retain(|it| !present.contains(it) && !self.theirs.arrivals(gap).contains(it));
            own
        };
        let entry = |arrival| match arrival {
            Arrival::Added(block) => Some(Entry::Added(block)),
            Arrival::Moved(_) => None,
        };
        gaps.flat_map(lacking).filter_map(entry).collect()
    }

    fn fill(&self, gap: usize, entries: &mut Vec<Entry<'a>>) -> Result<(), usize> {
        if self.ours.arrivals(gap).is_empty() && self.theirs.arrivals(gap).is_empty() {
            return Ok(());
        }
        let (mut ours, theirs) =
            (self.own(&self.ours, gap, &self.theirs), self.own(&self.theirs, gap, &self.ours));
        let is_elsewhere = self.leader(gap).is_some();
        let is_dropped = is_elsewhere || self.spares && self.they_cleared(gap);
        for arrival in &ours {
            if let Arrival::Moved(index) = *arrival
                && self.theirs.has_moved(index)
                && !(self.spares || theirs.contains(arrival))
            {
                return Err(index);
            }
        }
        ours.retain(|arrival| match *arrival {
            Arrival::Added(_) => !is_dropped,
            Arrival::Moved(index) => !self.theirs.has_moved(index),
        });
        // What only goes before a block precedes what takes its place. A restored block is older.
        let ours_first = match (self.ours.has_deleted(gap), self.theirs.has_deleted(gap)) {
            (false, true) => true,
            (true, false) => false,
            _ => self.spares || matches!(theirs.first(), Some(Arrival::Moved(_))),
        };
        for arrival in if ours_first { union(&ours, &theirs) } else { union(&theirs, &ours) } {
            match arrival {
                Arrival::Added(block) => entries.push(Entry::Added(block)),
                Arrival::Moved(index) => {
                    if self.travels(index) {
                        self.fill(index, entries)?;
                    }
                    entries.push(Entry::Base(index..index + 1));
                    entries.extend(self.followers(index, &theirs));
                }
            }
        }
        Ok(())
    }

    /// What a side brings to a gap, but for a block that the other side made of a neighbour.
    fn own(&self, side: &Side<'a>, gap: usize, other: &Side<'a>) -> Vec<Arrival<'a>> {
        let is_made = |block: &Block| {
            (gap.saturating_sub(1)..self.base.len().min(gap + 1)).any(|at| {
                let is_kept = side.blocks_of(at..at + 1) == self.base[at..=at];
                is_kept
                    && self.base[at] != *block
                    && !other.has_moved(at)
                    && other.blocks_of(at..at + 1).contains(block)
            })
        };
        let is_own =
            |arrival: &Arrival<'_>| !matches!(arrival, Arrival::Added(block) if is_made(block));
        side.arrivals(gap).iter().copied().filter(is_own).collect()
    }

    /// Whether they deleted the blocks on both sides of a gap, or all that we replace there.
    fn they_cleared(&self, gap: usize) -> bool {
        let mut replaced = (gap..).take_while(|&index| self.ours.has_deleted(index)).peekable();
        match replaced.peek() {
            Some(_) => replaced.all(|index| self.theirs.has_deleted(index)),
            None => gap > 0 && self.theirs.has_deleted(gap - 1) && self.theirs.has_deleted(gap),
        }
    }
}

/// Both sequences, with what they have in common once.
pub(super) fn union<T: Copy + Eq + std::hash::Hash>(first: &[T], second: &[T]) -> Vec<T> {
    let (mut all, mut at) = (Vec::with_capacity(first.len() + second.len()), 0);
    for Hunk { old, new } in differences(first, second) {
        all.extend(first[at..old.end].iter().chain(&second[new]));
        at = old.end;
    }
    all.extend(&first[at..]);
    all
}
