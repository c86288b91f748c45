//! Writes blocks, copying all that is unchanged from the text that spelt them.
//!
//! Nothing here has to be sure of its result: the caller parses it, and tries again with more
//! [`Effort`] if it reads back differently.

mod attributes;
mod container;
mod escape;
mod fresh;
mod gaps;
mod inline;
mod kept;
mod leaf;
mod sequence;
mod table;
mod wrap;

use std::borrow::Cow;
use std::ops::Range;

use sequence::{Frame, Siblings};
pub(super) use wrap::width_of;

use super::context::Context;
use super::lines::{line_end, line_start};
use crate::model::{Block, Node, NodeType};

/// How much may be written anew. Each level disturbs more bytes than the one before.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Effort {
    /// The changed words, as they are.
    Words,
    /// The changed words, escaped.
    EscapedWords,
    /// The links and emphasis that hold them, too.
    Marks,
    /// The words beside them, too.
    Neighbours,
    /// Each changed text block, with blank lines around it.
    TextBlocks,
    /// Each container whose children came or went.
    Containers,
}

impl Effort {
    pub(super) const ALL: [Self; 6] = [
        Self::Words,
        Self::EscapedWords,
        Self::Marks,
        Self::Neighbours,
        Self::TextBlocks,
        Self::Containers,
    ];

    /// In the order to try them in, each with [`Writer::is_sparing`]. The first nearly always does.
    pub(super) fn attempts() -> impl Iterator<Item = (Self, bool)> {
        let sparing = [Self::Words, Self::EscapedWords, Self::TextBlocks, Self::Containers];
        let mut plain = Self::ALL.into_iter().map(|effort| (effort, false));
        plain.next().into_iter().chain(sparing.map(|effort| (effort, true))).chain(plain)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Writer<'a> {
    pub context: &'a Context,
    pub effort: Effort,
    /// Whether the effort is only for what lies between text blocks and tables. Each of those then
    /// takes the least with which it reads back on its own.
    pub is_sparing: bool,
    /// The blocks that come from elsewhere in the file, each with the text that it had there.
    pub moved: &'a [(&'a Node, String)],
    /// The text that a text block or table had in one of the blocks that the change replaces.
    pub former: &'a dyn Fn(&Node) -> Option<String>,
    /// The width to wrap new paragraphs to.
    pub width: Option<usize>,
    /// Whether escaped text gets emphasis that holds anywhere, even where marks overlap within a
    /// word: each mark has a sign of its own, and each letter just outside one is an entity.
    pub is_firm: bool,
}

/// A block as some text spells it.
#[derive(Clone)]
pub(super) struct Spelt<'a> {
    buffer: &'a str,
    /// The block as parsed from `buffer`, with spans into it.
    twin: &'a Node,
    /// What stands before it on its first line, with the markers of outer blocks as indentation.
    lead: Cow<'a, str>,
    /// From its first mark to the end of its last line.
    range: Range<usize>,
}

impl<'a> Spelt<'a> {
    /// A block that has `lines` to itself.
    pub(super) fn new(buffer: &'a str, twin: &'a Node, lines: Range<usize>) -> Self {
        let start = twin.span.unwrap_or_default().start().clamp(lines.start, lines.end);
        Self { buffer, twin, lead: buffer[lines.start..start].into(), range: start..lines.end }
    }

    fn body(&self) -> &'a str {
        &self.buffer[self.range.clone()]
    }

    /// The whole lines of a descendant, within this block.
    fn lines_of(&self, twin: &Node) -> Option<Range<usize>> {
        let span = twin.span?;
        let start = line_start(self.buffer, span.start()).max(self.range.start);
        let end = line_end(self.buffer, span.end()).min(self.range.end);
        (start <= end).then_some(start..end)
    }
}

impl Writer<'_> {
    /// Rewrites children of the root. `gaps` has one entry more than `old` and `spelt`.
    pub(super) fn root(
        &self,
        old: &[Block],
        spelt: &[Spelt<'_>],
        gaps: &[&str],
        new: &[Block],
    ) -> Option<String> {
        let frame = Frame { parent: NodeType::Doc, prefix: "", start: None };
        self.sequence(&frame, &Siblings { old, spelt, gaps }, new)
    }

    /// The body of a changed block, or `None` if it has to be written from nothing.
    fn respell(&self, old: &Node, spelt: &Spelt<'_>, new: &Node) -> Option<String> {
        if self.is_sparing && kept::is_unit(new) {
            let write = |writer: Self| writer.respell(old, spelt, new);
            return self.with_least_effort(new, write, |body| spelt.standing_alone(body));
        }
        let body = if old.content == new.content && !new.kind.is_list() {
            spelt.body().to_owned()
        } else {
            self.respell_content(old, spelt, new)?
        };
        if old.attrs == new.attrs {
            Some(body)
        } else {
            attributes::with_attributes(spelt, body, new)
                .filter(|_| self.may_copy() && self.effort < Effort::Containers)
        }
    }

    fn moved_text(&self, node: &Node) -> Option<&str> {
        let (_, text) = self.moved.iter().find(|(moved, _)| std::ptr::eq(*moved, node))?;
        self.may_copy().then_some(text)
    }

    /// The same writer, for lines that start with something this wide.
    fn indented_by(&self, columns: usize) -> Self {
        Self { width: self.width.map(|width| width.saturating_sub(columns).max(20)), ..*self }
    }

    fn respell_content(&self, old: &Node, spelt: &Spelt<'_>, new: &Node) -> Option<String> {
        match new.kind {
            NodeType::Table => self.respell_table(old, spelt, new),
            _ if new.is_container() => self.respell_container(old, spelt, new),
            _ if self.effort >= Effort::TextBlocks => None,
            NodeType::CodeBlock if new.inline()?.map.is_indented && spelt.fence().is_some() => None,
            NodeType::CodeBlock => self.respell_code(spelt, new),
            _ => self.respell_text(spelt, new),
        }
    }
}
