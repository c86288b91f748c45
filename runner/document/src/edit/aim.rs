//! Finds the blocks and the text that an edit means.

use std::ops::Range;

use memchr::memmem::Finder;

use super::Cause;
use crate::edit::{Find, Selection};
use crate::format::Document;
use crate::model::{Node, NodeType, Path, Place, Target, TextMatch};
use crate::names;

/// A range of the children of the block at a path.
pub(super) type Children = (Path, Range<usize>);

pub(super) fn place<'a>(document: &'a Document, target: &Target) -> Result<Place<'a>, Cause> {
    let names = || document.schema().block_types().map(NodeType::name);
    match (target.resolve(document.tree()), &target.node) {
        (Err(_), Some(query)) if names().all(|name| name != query.kind) => {
            Err(Cause::UnknownType {
                name: query.kind.clone(),
                help: names::suggest(&query.kind, names()),
            })
        }
        (place, _) => Ok(place?),
    }
}

pub(super) fn end_of(place: Place<'_>) -> Result<Children, Cause> {
    if !place.node.is_container() {
        return Err(Cause::NotAContainer(place.describe()));
    }
    Ok((place.path, place.range.end..place.range.end))
}

/// The block itself, or a section with its heading.
pub(super) fn around(mut place: Place<'_>) -> Children {
    match place.path.pop() {
        Some(index) => (place.path, index..index + 1),
        None => (place.path, place.heading.unwrap_or(0)..place.range.end),
    }
}

/// The gap before the target. A path one past the last child means the end.
pub(super) fn before(document: &Document, target: &Target) -> Result<Children, Cause> {
    let cause = match place(document, target).map(around) {
        Ok((parent, range)) => return Ok((parent, range.start..range.start)),
        Err(cause) => cause,
    };
    let mut outer = target.clone();
    let index = outer.path.pop();
    match outer.resolve(document.tree()) {
        Ok(parent) if index == Some(parent.range.len()) => end_of(parent),
        _ => Err(cause),
    }
}

pub(super) fn text<'a>(
    place: &Place<'a>,
    Find { find, occurrence }: &Find,
) -> Result<TextMatch<'a>, Cause> {
    let mut matches = place.find(&Finder::new(find));
    let index = match (matches.len(), *occurrence) {
        (0, _) => return Err(Cause::NotFound { find: find.clone(), place: place.describe() }),
        (1, None) => 0,
        (count, Some(occurrence)) if (1..=count).contains(&occurrence) => occurrence - 1,
        (count, _) => {
            return Err(Cause::WhichOccurrence {
                find: find.clone(),
                place: place.describe(),
                count,
            });
        }
    };
    Ok(matches.swap_remove(index))
}

/// What an `inspect` decision asks about: some text, or else a whole block.
pub fn select(
    document: &Document,
    target: &Target,
    find: Option<&Find>,
) -> Result<Selection, Cause> {
    let place = place(document, target)?;
    let (path, range) = match (find, place.node.inline()) {
        (Some(find), _) => text(&place, find).map(|found| (found.path, found.range))?,
        (None, Some(inline)) => (place.path.clone(), 0..inline.len()),
        (None, None) => return Err(Cause::NotText(place.describe())),
    };
    let block = document.tree().at(&path).unwrap_or(place.node);
    Ok(Selection::new(path, block, range))
}

/// A comment may also be on a section, which means its heading, or on a block that is no text.
pub fn select_for_comment(
    document: &Document,
    target: &Target,
    find: Option<&Find>,
) -> Result<Selection, Cause> {
    if find.is_some() {
        return select(document, target, find);
    }
    let Place { mut path, node, heading, .. } = place(document, target)?;
    path.extend(heading);
    let block = document.tree().at(&path).unwrap_or(node);
    Ok(Selection::new(path, block, 0..block.inline().map_or(0, |inline| inline.len())))
}

/// The table that a target is, or else the only one in it.
pub(super) fn table<'a>(place: &Place<'a>) -> Result<(Path, &'a Node), Cause> {
    let mut tables = Vec::new();
    place.walk(|path, node| {
        tables.extend((node.kind == NodeType::Table).then(|| (path.to_vec(), node)))
    });
    let is_itself = place.heading.is_none() && place.node.kind == NodeType::Table;
    if is_itself || tables.len() == 1 {
        Ok(tables.swap_remove(0))
    } else {
        Err(Cause::WhichTable { place: place.describe(), count: tables.len() })
    }
}
