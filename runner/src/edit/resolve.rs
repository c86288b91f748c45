//! Finds what one edit does, and where.

use std::ops::Range;

use memchr::memmem::Finder;

use super::Cause;
use super::rebuild::{Action, Operation};
use crate::format::Document;
use crate::model::{Block, Node, Path, Place, Target};
use crate::names::{self, Named};
use crate::protocol::{Edit, Op};

/// `blocks` are those that the edit brings with it.
pub fn resolve(
    document: &Document,
    number: usize,
    edit: &Edit,
    blocks: Vec<Block>,
) -> Result<Operation, Cause> {
    let (root, schema, target) = (document.tree(), document.schema(), &edit.target);
    if let Some(query) = &target.node
        && !schema.block_types().any(|kind| kind.name() == query.kind)
    {
        let help = names::suggest(&query.kind, schema.block_types().map(Named::name));
        return Err(Cause::UnknownType { name: query.kind.clone(), help });
    }
    if let Some((mistake, help)) = edit.never_applies(schema) {
        return Err(Cause::NeverApplies(mistake, help));
    }
    let mut section_level = 0;
    let (parent, range) = match &edit.op {
        Op::ReplaceText { find, with, occurrence } => {
            let (path, action) = replace_text(&target.resolve(root)?, find, with, *occurrence)?;
            return Ok(Operation { edit: number, path, action, section_level });
        }
        Op::Insert { .. } => before(root, target)?,
        Op::Delete => around(target.resolve(root)?),
        Op::Append { .. } | Op::Replace { .. } => {
            let place = target.resolve(root)?;
            section_level =
                place.heading.and_then(|heading| root.children()[heading].level()).unwrap_or(0);
            match edit.op {
                Op::Append { .. } => end_of(place)?,
                _ if place.heading.is_some() || place.node.kind.is_cell() => {
                    (place.path, place.range)
                }
                _ => around(place),
            }
        }
    };
    let blocks = fitted(root.at(&parent).unwrap_or(root), blocks);
    Ok(Operation {
        edit: number,
        path: parent,
        action: Action::Splice { range, blocks },
        section_level,
    })
}

/// A range of the children of the block at a path.
type Children = (Path, Range<usize>);

fn end_of(place: Place<'_>) -> Result<Children, Cause> {
    if !place.node.is_container() {
        return Err(Cause::NotAContainer(place.describe()));
    }
    Ok((place.path, place.range.end..place.range.end))
}

/// The block itself, or a section with its heading.
fn around(mut place: Place<'_>) -> Children {
    match place.path.pop() {
        Some(index) => (place.path, index..index + 1),
        None => (place.path, place.heading.unwrap_or(0)..place.range.end),
    }
}

fn before(root: &Node, target: &Target) -> Result<Children, Cause> {
    let miss = match target.resolve(root) {
        Ok(place) => {
            let (parent, range) = around(place);
            return Ok((parent, range.start..range.start));
        }
        Err(miss) => miss,
    };
    // One past the last child is the end.
    let mut outer = target.clone();
    let index = outer.path.pop();
    match outer.resolve(root) {
        Ok(parent) if index == Some(parent.range.len()) => end_of(parent),
        _ => Err(miss.into()),
    }
}

/// A list added to a list gives it more items.
fn fitted(parent: &Node, blocks: Vec<Block>) -> Vec<Block> {
    if parent.kind.is_list() && blocks.iter().all(|block| block.kind.is_list()) {
        return blocks.iter().flat_map(|list| list.children()).cloned().collect();
    }
    blocks
}

fn replace_text(
    place: &Place<'_>,
    find: &str,
    with: &str,
    occurrence: Option<usize>,
) -> Result<(Path, Action), Cause> {
    let (find, with) = (find.replace("\r\n", "\n"), with.replace("\r\n", "\n"));
    let mut matches = place.find(&Finder::new(&find));
    let index = match (matches.len(), occurrence) {
        (0, _) => return Err(Cause::NotFound { find, place: place.describe() }),
        (1, None) => 0,
        (count, Some(occurrence)) if (1..=count).contains(&occurrence) => occurrence - 1,
        (count, _) => return Err(Cause::WhichOccurrence { find, place: place.describe(), count }),
    };
    let found = matches.swap_remove(index);
    Ok((found.path, Action::Text { range: found.range, with }))
}
