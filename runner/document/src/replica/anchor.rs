//! Places in the text that stay on their characters, whatever is typed around them.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use yrs::branch::{Branch, BranchPtr};
use yrs::types::text::YChange;
use yrs::{
    Any, Assoc, IndexedSequence, Out, ReadTxn, StickyIndex, Text, Transact, Xml, XmlElementRef,
    XmlFragment, XmlOut,
};

use super::Replica;
use crate::model::{NodeType, OBJECT, Path};

/// Some characters of one text block. It means the same on every replica of the document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor {
    /// Before the first character, and after the last: typing at either edge stays outside.
    start: StickyIndex,
    end: StickyIndex,
    quote: String,
}

impl Anchor {
    /// The text as it was when the anchor was made, with [`OBJECT`] for each inline object.
    pub fn quote(&self) -> &str {
        &self.quote
    }
}

/// A child of a text block's element: a shared text, or an inline object.
struct Part {
    node: XmlOut,
    text: String,
}

impl Replica {
    /// `range` counts the characters of the block's text, in which an inline object is one. Gives
    /// `None` if it is empty or not all there.
    pub fn anchor(&self, path: &[usize], range: Range<usize>) -> Option<Anchor> {
        let root = self.doc.get_or_insert_xml_fragment(self.fragment.clone());
        let txn = self.doc.transact();
        let (first, below) = path.split_first()?;
        let block = below.iter().try_fold(root.children(&txn).nth(*first)?, |parent, &index| {
            parent.into_xml_element()?.children(&txn).nth(index)
        });
        let block = block?.into_xml_element()?;
        let parts = parts(&txn, &block);
        let holds_text = self.schema.holds_text(NodeType::named(block.tag()))
            || parts.iter().any(|part| matches!(part.node, XmlOut::Text(_)));
        let characters = parts.iter().enumerate().flat_map(|(position, part)| {
            part.text.chars().scan(0, move |units, c| {
                let start = std::mem::replace(units, *units + c.len_utf16() as u32);
                Some((c, position, start..*units))
            })
        });
        let chosen: Vec<_> = characters.skip(range.start).take(range.len()).collect();
        let (first, last) = chosen.first().zip(chosen.last())?;
        let stick = |position: usize, units: u32, assoc| match &parts[position].node {
            XmlOut::Text(text) => text.sticky_index(&txn, units, assoc),
            _ => {
                block.sticky_index(&txn, position as u32 + u32::from(assoc == Assoc::Before), assoc)
            }
        };
        (holds_text && chosen.len() == range.len()).then_some(Anchor {
            start: stick(first.1, first.2.start, Assoc::After)?,
            end: stick(last.1, last.2.end, Assoc::Before)?,
            quote: chosen.iter().map(|(c, ..)| c).collect(),
        })
    }

    /// Where the anchor's characters are now, with all that was typed between them. Gives `None`
    /// once they are gone.
    pub fn resolve(&self, anchor: &Anchor) -> Option<(Path, Range<usize>)> {
        let root = self.doc.get_or_insert_xml_fragment(self.fragment.clone());
        let txn = self.doc.transact();
        let [start, end] = [&anchor.start, &anchor.end].map(|index| {
            let offset = index.get_offset(&txn)?;
            let (path, block) = self.block_of(&txn, &root, offset.branch)?;
            let parts = parts(&txn, &block);
            Some((path, characters_before(&parts, offset.branch, offset.index), parts))
        });
        let ((path, start, parts), (end_path, end, _)) = (start?, end?);
        let text: String = parts
            .iter()
            .flat_map(|part| part.text.chars())
            .skip(start)
            .take(end.checked_sub(start)?)
            .collect();
        // Text typed in place of the quote can land between its deleted characters.
        let survives = text.chars().any(|c| anchor.quote.contains(c));
        (path == end_path && survives).then_some((path, start..end))
    }

    /// The block that is `branch` or holds it as a shared text, if it is still in the document.
    fn block_of(
        &self,
        txn: &impl ReadTxn,
        root: &impl XmlFragment,
        branch: BranchPtr,
    ) -> Option<(Path, XmlElementRef)> {
        let block = match XmlOut::try_from(branch).ok()? {
            XmlOut::Text(text) => text.parent()?.into_xml_element()?,
            other => other.into_xml_element()?,
        };
        let (mut path, mut node) = (Path::new(), block.clone());
        loop {
            let is_node = |child: XmlOut| child.as_ptr() == pointer(&node);
            match node.parent()? {
                XmlOut::Element(parent) => {
                    path.insert(0, parent.children(txn).position(is_node)?);
                    node = parent;
                }
                _ => {
                    path.insert(0, root.children(txn).position(is_node)?);
                    return Some((path, block));
                }
            }
        }
    }
}

fn pointer(element: &XmlElementRef) -> BranchPtr {
    BranchPtr::from(AsRef::<Branch>::as_ref(element))
}

fn parts(txn: &impl ReadTxn, block: &XmlElementRef) -> Vec<Part> {
    let text_of = |node: &XmlOut| match node {
        XmlOut::Text(text) => (text.diff(txn, YChange::identity).iter())
            .map(|run| if let Out::Any(Any::String(text)) = &run.insert { text } else { OBJECT })
            .collect(),
        _ => OBJECT.to_owned(),
    };
    block.children(txn).map(|node| Part { text: text_of(&node), node }).collect()
}

/// `index` counts UTF-16 units if `branch` is one of the parts, and parts if it is their block.
fn characters_before(parts: &[Part], branch: BranchPtr, index: u32) -> usize {
    let whole = |count: usize| -> usize {
        parts.iter().take(count).map(|part| part.text.chars().count()).sum()
    };
    let Some(position) = parts.iter().position(|part| part.node.as_ptr() == branch) else {
        return whole(index as usize);
    };
    let mut units = 0;
    let within = parts[position].text.chars().take_while(|c| {
        units += c.len_utf16() as u32;
        units <= index
    });
    whole(position) + within.count()
}
