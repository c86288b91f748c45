//! Makes the smallest change to shared types that turns one tree into another. `None` means that
//! they did not hold the old tree.

use std::collections::HashMap;
use std::mem::discriminant;
use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;
use yrs::types::{Attrs as Format, Delta};
use yrs::{
    Any, GetString, Text, TextRef, TransactionMut, Xml, XmlElementPrelim, XmlElementRef,
    XmlFragment, XmlTextPrelim, XmlTextRef,
};

use super::OBJECT_MARKS;
use crate::model::{
    Attrs, Block, Content, Inline, Marks, Node, NodeType, Pairing, Piece, align, differences,
    text_hunks,
};
use crate::names::Named;

/// Replaces the children `old`, which start at index `at`, with `new`.
pub fn children(
    txn: &mut TransactionMut<'_>,
    parent: &impl XmlFragment,
    at: usize,
    old: &[Block],
    new: &[Block],
) -> Option<()> {
    (at + old.len() <= parent.len(txn) as usize).then_some(())?;
    let pairings = align(old, new);
    // Each access by index walks the children, so those that change are looked up in one pass.
    let mut elements = parent.children(txn).skip(at);
    let mut changed = Vec::new();
    let mut next = 0;
    for &pairing in &pairings {
        if let Pairing::Both { old: from, new: to } = pairing
            && old[from] != new[to]
        {
            changed.push((elements.nth(from - next)?.into_xml_element()?, &old[from], &new[to]));
            next = from + 1;
        }
    }
    changed.into_iter().try_for_each(|(element, old, new)| update(txn, &element, old, new))?;
    // Backwards, so that indexes hold, and so that filling a parent never walks its children.
    let mut end = (at + old.len()) as u32;
    for run in pairings.chunk_by(|a, b| discriminant(a) == discriminant(b)).rev() {
        match run[0] {
            Pairing::Added { new: first } => new[first..first + run.len()]
                .iter()
                .rev()
                .for_each(|block| insert(txn, parent, end, block)),
            Pairing::Removed { .. } => {
                end -= run.len() as u32;
                parent.remove_range(txn, end, run.len() as u32);
            }
            Pairing::Both { .. } => end -= run.len() as u32,
        }
    }
    Some(())
}

fn insert(txn: &mut TransactionMut<'_>, parent: &impl XmlFragment, index: u32, node: &Node) {
    let element = new_element(txn, parent, index, node);
    match &node.content {
        Content::Blocks(blocks) => {
            blocks.iter().rev().for_each(|block| insert(txn, &element, 0, block))
        }
        Content::Inline(inline) => insert_inline(txn, &element, 0, inline, 0..inline.len()),
        Content::Leaf => {}
    }
}

fn new_element(
    txn: &mut TransactionMut<'_>,
    parent: &impl XmlFragment,
    index: u32,
    node: &Node,
) -> XmlElementRef {
    thread_local! {
        static TAGS: Vec<Arc<str>> = NodeType::names().map(Arc::from).collect();
    }
    let tag = TAGS.with(|tags| tags[node.kind as usize].clone());
    let element = parent.insert(txn, index, XmlElementPrelim::empty(tag));
    for (name, value) in node.attrs.iter() {
        element.insert_attribute(txn, name, any(value));
    }
    element
}

fn update(
    txn: &mut TransactionMut<'_>,
    element: &XmlElementRef,
    old: &Node,
    new: &Node,
) -> Option<()> {
    for (name, _) in old.attrs.iter().filter(|(name, _)| new.attrs.get(name).is_none()) {
        element.remove_attribute(txn, &name);
    }
    for (name, value) in
        new.attrs.iter().filter(|&(name, value)| old.attrs.get(name) != Some(value))
    {
        element.insert_attribute(txn, name, any(value));
    }
    match (old.inline(), new.inline()) {
        (Some(old), Some(new)) => update_inline(txn, element, old, new),
        _ => children(txn, element, 0, old.children(), new.children()),
    }
}

/// The children of a text block's element: each object, and each stretch of text between objects.
fn parts(inline: &Inline, range: Range<usize>) -> Vec<Range<usize>> {
    let mut parts: Vec<Range<usize>> = Vec::new();
    let mut after_text = false;
    for piece in inline.pieces_in(range) {
        match parts.last_mut() {
            Some(last) if after_text && piece.object.is_none() => last.end = piece.range().end,
            _ => parts.push(piece.range()),
        }
        after_text = piece.object.is_none();
    }
    parts
}

fn insert_inline(
    txn: &mut TransactionMut<'_>,
    element: &XmlElementRef,
    index: u32,
    inline: &Inline,
    range: Range<usize>,
) {
    for part in parts(inline, range).into_iter().rev() {
        match inline.run_at(part.start) {
            Some(Piece { object: Some(object), marks, .. }) => {
                let object = new_element(txn, element, index, object);
                if !marks.is_empty() {
                    let marks =
                        format(marks).into_iter().map(|(name, attrs)| (name.to_string(), attrs));
                    object.insert_attribute(
                        txn,
                        OBJECT_MARKS,
                        Any::from(marks.collect::<HashMap<_, _>>()),
                    );
                }
            }
            // Most text is one plain piece, for which a delta is needlessly slow.
            Some(piece) if piece.range() == part && piece.marks.is_empty() => {
                element.insert(txn, index, XmlTextPrelim::new("")).insert(txn, 0, piece.text);
            }
            _ => {
                let text = element.insert(txn, index, XmlTextPrelim::new(""));
                insert_text(txn, &text, 0, inline.pieces_in(part));
            }
        }
    }
}

fn update_inline(
    txn: &mut TransactionMut<'_>,
    element: &XmlElementRef,
    old: &Inline,
    new: &Inline,
) -> Option<()> {
    let cut = |inline: &Inline| -> Vec<Inline> {
        let part = |range| {
            let mut part = Inline::default();
            part.push_part(inline, range);
            part
        };
        parts(inline, 0..inline.len()).into_iter().map(part).collect()
    };
    let is_text = |part: &Inline| !part.is_empty() && !part.has_objects();
    if is_text(old) && is_text(new) {
        return update_text(txn, element, 0, old, new);
    }
    let (old, new) = (cut(old), cut(new));
    for hunk in differences(&old, &new).into_iter().rev() {
        let (mut gone, mut added) = (&old[hunk.old.clone()], &new[hunk.new]);
        let mut index = hunk.old.start as u32;
        if let ([from, ..], [to, ..]) = (gone, added)
            && is_text(from)
            && is_text(to)
        {
            update_text(txn, element, index, from, to)?;
            (gone, added, index) = (&gone[1..], &added[1..], index + 1);
        }
        (index + gone.len() as u32 <= element.len(txn)).then_some(())?;
        if !gone.is_empty() {
            element.remove_range(txn, index, gone.len() as u32);
        }
        for part in added.iter().rev() {
            insert_inline(txn, element, index, part, 0..part.len());
        }
    }
    Some(())
}

fn update_text(
    txn: &mut TransactionMut<'_>,
    element: &XmlElementRef,
    index: u32,
    old: &Inline,
    new: &Inline,
) -> Option<()> {
    let text = element.get(txn, index)?.into_xml_text()?;
    (text.len(txn) == units(old.text())).then_some(())?;
    for hunk in text_hunks(old, new).into_iter().rev() {
        let (start, length) = (units(&old.text()[..hunk.old.start]), units(&old.text()[hunk.old]));
        // Not in one delta: after a deletion, yrs gives the next insertion the wrong marks.
        if length > 0 {
            text.remove_range(txn, start, length);
        }
        insert_text(txn, &text, start, new.pieces_in(hunk.new));
    }
    Some(())
}

/// A delta states each piece's marks in full, where a plain insert would inherit from its left.
fn insert_text<'a>(
    txn: &mut TransactionMut<'_>,
    text: &XmlTextRef,
    at: u32,
    pieces: impl Iterator<Item = Piece<'a>>,
) {
    let added = pieces
        .map(|piece| Delta::Inserted(Any::from(piece.text), Some(Box::new(format(piece.marks)))));
    text.apply_delta(txn, (at > 0).then_some(Delta::Retain(at, None)).into_iter().chain(added));
}

pub fn front_matter(txn: &mut TransactionMut<'_>, text: &TextRef, new: &str) {
    let old = text.get_string(txn);
    let (old, new): (Vec<&str>, Vec<&str>) =
        (old.split_inclusive('\n').collect(), new.split_inclusive('\n').collect());
    for hunk in differences(&old, &new).into_iter().rev() {
        let start = units(&old[..hunk.old.start].concat());
        text.remove_range(txn, start, units(&old[hunk.old].concat()));
        text.insert(txn, start, &new[hunk.new].concat());
    }
}

fn units(text: &str) -> u32 {
    (if text.is_ascii() { text.len() } else { text.encode_utf16().count() }) as u32
}

fn format(marks: &Marks) -> Format {
    let attrs = |attrs: &Attrs| {
        attrs.iter().map(|(name, value)| (name.to_owned(), any(value))).collect::<HashMap<_, _>>()
    };
    marks
        .as_slice()
        .iter()
        .map(|mark| (mark.kind.name().into(), attrs(&mark.attrs).into()))
        .collect()
}

fn any(value: &Value) -> Any {
    match value {
        Value::String(text) => text.as_str().into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().map_or(Any::Null, Any::from),
        _ => Any::Null,
    }
}
