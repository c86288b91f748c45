//! Holds on to a stretch of the root's children by their Yjs ids.

use std::collections::HashMap;
use std::ops::Range;

use docmuster_document::format::Document;
use docmuster_document::model::{Block, matches};
use docmuster_document::replica::{BlockId, Replica};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stretch {
    Blocks(Vec<BlockId>),
    /// Between two neighbours. None is the document's start or end.
    Gap {
        previous: Option<BlockId>,
        next: Option<BlockId>,
    },
}

/// The ids that the children of an older root have now, if they are still there.
pub(super) struct Heirs(Vec<Option<BlockId>>);

impl Heirs {
    pub(super) fn of(base: &Document, current: &Document, replica: &Replica) -> Self {
        let ids: HashMap<usize, BlockId> =
            replica.block_ids(1).into_iter().map(|(path, id)| (path[0], id)).collect();
        let (old, new) = (base.tree().children(), current.tree().children());
        let mut heirs = vec![None; old.len()];
        for pair in matches(old, new) {
            heirs[pair.old] = ids.get(&pair.new).copied();
        }
        Self(heirs)
    }

    pub(super) fn stretch(&self, range: Range<usize>) -> Stretch {
        if !range.is_empty() {
            return Stretch::Blocks(self.0[range].iter().flatten().copied().collect());
        }
        let (before, after) = self.0.split_at(range.start);
        Stretch::Gap {
            previous: before.iter().rev().flatten().next().copied(),
            next: after.iter().flatten().next().copied(),
        }
    }
}

/// Where the children of the root are now.
pub(super) struct Places<'a> {
    indexes: HashMap<BlockId, usize>,
    blocks: &'a [Block],
}

impl<'a> Places<'a> {
    pub(super) fn of(document: &'a Document, replica: &Replica) -> Self {
        let indexes = replica.block_ids(1).into_iter().map(|(path, id)| (id, path[0])).collect();
        Self { indexes, blocks: document.tree().children() }
    }

    pub(super) fn id_at(&self, index: usize) -> Option<BlockId> {
        self.indexes.iter().find_map(|(id, at)| (*at == index).then_some(*id))
    }

    /// None once all that held it is gone. What `opens_a_section` may pass other new sections.
    pub(super) fn find(&self, stretch: &Stretch, opens_a_section: bool) -> Option<Range<usize>> {
        let index = |id: &BlockId| self.indexes.get(id).copied();
        let (previous, next) = match stretch {
            Stretch::Blocks(ids) => {
                let indexes = || ids.iter().filter_map(index);
                return Some(indexes().min()?..indexes().max()? + 1);
            }
            Stretch::Gap { previous, next } => (previous, next),
        };
        let start = previous.as_ref().map_or(Some(0), |id| Some(index(id)? + 1));
        let end = next.as_ref().map_or(Some(self.blocks.len()), index);
        let at = match start.zip(end) {
            // Behind what has come into the gap since, but within its section.
            Some((start, end)) => {
                let is_heading = |block: &Block| block.level().is_some() && !opens_a_section;
                self.blocks.get(start..end)?.iter().position(is_heading).map_or(end, |n| start + n)
            }
            None => start.or(end)?,
        };
        Some(at..at)
    }
}
