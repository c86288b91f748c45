//! Names a range of top-level blocks by their Yjs ids, so that it can be found after other edits.

use std::collections::HashMap;
use std::ops::Range;

use docmuster_document::format::Document;
use docmuster_document::model::{Block, matches};
use docmuster_document::replica::{BlockId, Replica};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum BlockRange {
    Blocks(Vec<BlockId>),
    /// Between two neighbours. None is the document's start or end.
    Gap {
        previous: Option<BlockId>,
        next: Option<BlockId>,
    },
}

/// For each top-level block of an older revision, its id now, if it is still there.
pub(super) struct CurrentIds(Vec<Option<BlockId>>);

impl CurrentIds {
    pub(super) fn of(base: &Document, current: &Document, replica: &Replica) -> Self {
        let ids: HashMap<usize, BlockId> =
            replica.block_ids(1).into_iter().map(|(path, id)| (path[0], id)).collect();
        let (old, new) = (base.tree().children(), current.tree().children());
        let mut current_ids = vec![None; old.len()];
        for pair in matches(old, new) {
            current_ids[pair.old] = ids.get(&pair.new).copied();
        }
        Self(current_ids)
    }

    /// Names a range of the older revision.
    pub(super) fn range(&self, range: Range<usize>) -> BlockRange {
        if !range.is_empty() {
            return BlockRange::Blocks(self.0[range].iter().flatten().copied().collect());
        }
        let (before, after) = self.0.split_at(range.start);
        BlockRange::Gap {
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

    /// None once all the blocks that name it are gone. New content that `opens_a_section` goes
    /// after any sections that others have since put into the same gap.
    pub(super) fn find(&self, range: &BlockRange, opens_a_section: bool) -> Option<Range<usize>> {
        let index = |id: &BlockId| self.indexes.get(id).copied();
        let (previous, next) = match range {
            BlockRange::Blocks(ids) => {
                let indexes = || ids.iter().filter_map(index);
                return Some(indexes().min()?..indexes().max()? + 1);
            }
            BlockRange::Gap { previous, next } => (previous, next),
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
