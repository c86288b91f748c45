//! Keeps the trouble that one block has in reading back from spreading to the others.

use std::collections::HashMap;

use super::super::lines::lines;
use super::super::read::parse_part;
use super::gaps::without_prefix;
use super::{Effort, Spelt, Writer};
use crate::model::{Node, NodeType};

/// Whether a block's text is written in one piece, with no blocks of its own to keep.
pub(super) fn is_unit(node: &Node) -> bool {
    node.inline().is_some() || node.kind == NodeType::Table
}

/// A block's lines without `prefix`, and with line feeds. `lead` stands before the first.
pub(super) fn outdented(lead: &str, body: &str, prefix: &str) -> String {
    let whole = [lead, body].concat();
    lines(&whole).map(|line| without_prefix(line, prefix)).collect::<Vec<_>>().join("\n")
}

impl<'a> Spelt<'a> {
    pub(super) fn is_indented_code(&self) -> bool {
        self.twin.kind == NodeType::CodeBlock && self.fence().is_none()
    }

    /// A body for this block, without the prefixes of the blocks around it.
    pub(super) fn standing_alone(&self, body: &str) -> Option<String> {
        // Indented code is code by its indentation.
        let prefix =
            if self.is_indented_code() { self.lead.strip_suffix("    ")? } else { &self.lead };
        Some(outdented(&self.lead, body, prefix))
    }

    /// Notes the text of each unit in this block. Indented code cannot stand just anywhere.
    pub(crate) fn collect_texts(&self, texts: &mut HashMap<&'a Node, String>) {
        if !is_unit(self.twin) {
            for child in self.open().map(|opened| opened.children).unwrap_or_default() {
                child.collect_texts(texts);
            }
        } else if !self.is_indented_code() && self.missing_fence().is_none() {
            texts
                .entry(self.twin)
                .or_insert_with(|| outdented(&self.lead, self.body(), &self.lead));
        }
    }
}

impl Writer<'_> {
    /// Whether the text that a block had, or that a bot typed for it, may still be used.
    pub(super) fn may_copy(&self) -> bool {
        self.is_sparing || self.effort < Effort::TextBlocks
    }

    /// The text of an unchanged block whose container is written anew.
    pub(super) fn former_text(&self, node: &Node) -> Option<String> {
        let is_typed = node.inline().is_some_and(|it| it.map.typed.is_some() || it.map.is_indented);
        (self.may_copy() && is_unit(node) && !is_typed).then(|| (self.former)(node))?
    }

    /// The text of a list that stands alone, with another bullet or delimiter on each item.
    pub(super) fn with_sign(&self, list: &str, sign: char) -> Option<String> {
        let parsed = parse_part(list, &self.context.definitions).ok()?;
        Spelt::new(list, parsed.blocks.first()?, 0..list.len()).with_sign(sign)
    }

    /// The first text for a unit that reads back on its own, with ever more effort. `alone` takes
    /// the prefixes off a text.
    pub(super) fn with_least_effort(
        &self,
        node: &Node,
        write: impl Fn(Self) -> Option<String>,
        alone: impl Fn(&str) -> Option<String>,
    ) -> Option<String> {
        // Words may need escapes because of what stands around their block.
        let least = if self.effort == Effort::Words { Effort::Words } else { Effort::EscapedWords };
        let reads_back = |text: &String| {
            let parsed = alone(text).and_then(|it| parse_part(&it, &self.context.definitions).ok());
            parsed.is_some_and(|parsed| matches!(&parsed.blocks[..], [only] if **only == *node))
        };
        Effort::ALL
            .into_iter()
            .filter(|&effort| effort >= least)
            .filter_map(|effort| write(Self { effort, is_sparing: false, ..*self }))
            .find(reads_back)
    }
}
