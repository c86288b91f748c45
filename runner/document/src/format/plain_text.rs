//! Text files, in which each line is a paragraph.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::interface::Format;
use super::markdown::{first_line, newline_of};
use super::{Document, FileType, ParseError, Unwritable};
use crate::files::without_bom;
use crate::model::{
    Attrs, Block, Change, Content, Inline, Marks, Node, NodeType, Pairing, Segment, align,
};

/// What a text file has besides its paragraphs.
#[derive(Clone)]
pub(super) struct Lines {
    bom: bool,
    usual_end: &'static str,
    /// Each line's own, since a file may mix them.
    ends: Vec<&'static str>,
    has_final_end: bool,
}

pub(super) fn paragraph(line: &str, at: Option<usize>) -> Block {
    let mut inline = Inline::default();
    inline.push_text(line, &Marks::default());
    let span = at.map(|at| (at..at + line.len()).into());
    inline.map.segments.extend(span.map(|source| Segment {
        text: (0..line.len()).into(),
        source,
        literal: true,
    }));
    Arc::new(Node {
        span,
        ..Node::new(NodeType::Paragraph, Attrs::default(), Content::Inline(inline))
    })
}

impl Default for Lines {
    fn default() -> Self {
        Self { bom: false, usual_end: "\n", ends: Vec::new(), has_final_end: true }
    }
}

impl Lines {
    pub(super) fn read(text: &str) -> Result<(Node, Self), ParseError> {
        if text.contains('\0') {
            return Err(ParseError::NotText);
        }
        let (mut rest, mut blocks) = (without_bom(text), Vec::new());
        let mut lines =
            Self { bom: rest.len() < text.len(), usual_end: newline_of(text), ..Self::default() };
        while !rest.is_empty() {
            let (line, after) = first_line(rest);
            blocks.push(paragraph(line, Some(text.len() - rest.len())));
            lines.ends.push(if after.is_some() { newline_of(rest) } else { lines.usual_end });
            (rest, lines.has_final_end) = (after.unwrap_or_default(), after.is_some());
        }
        Ok((Node::new(NodeType::Doc, Attrs::default(), Content::Blocks(blocks)), lines))
    }
}

impl Format for Lines {
    fn file_type(&self) -> FileType {
        FileType::Text
    }

    fn spell(&self, tree: &Node) -> Cow<'_, str> {
        let mut text = String::from(if self.bom { "\u{feff}" } else { "" });
        for (index, block) in tree.children().iter().enumerate() {
            let line = block.inline().map_or("", Inline::text);
            // An empty last line is there only if it has an end.
            let has_end =
                index + 1 < tree.children().len() || self.has_final_end || line.is_empty();
            // A line feed would join the carriage return before it into one line end.
            let follows_return = line.is_empty() && text.ends_with('\r');
            let end =
                if follows_return { "\r" } else { self.ends.get(index).unwrap_or(&self.usual_end) };
            text.extend([line, if has_end { end } else { "" }]);
        }
        text.into()
    }

    fn block_texts(&self, document: &Document) -> Vec<String> {
        document.tree().children().iter().map(|block| block.plain_text()).collect()
    }

    fn part(&self, _: &Node, range: Range<usize>) -> Box<dyn Format> {
        Box::new(Self { ends: self.ends[range].to_vec(), ..*self })
    }

    fn boxed(&self) -> Box<dyn Format> {
        Box::new(self.clone())
    }

    fn restore(&mut self, _: &Node, now: Range<usize>, old: &Document, then: Range<usize>) {
        let Some(earlier) = old.format_as::<Self>() else { return };
        self.ends.splice(now, earlier.ends[then].iter().copied());
    }

    fn apply(&mut self, _: &Node, change: &Change) -> Result<(), Unwritable> {
        let is_line = |block: &Block| {
            let plain = block
                .inline()
                .filter(|inline| !inline.text().contains(['\n', '\r', '\0']))
                .map(|inline| paragraph(inline.text(), None));
            plain.as_ref() == Some(block)
        };
        if let Some(splice) = change.splices.iter().find(|splice| !splice.new.iter().all(is_line)) {
            return Err(Unwritable { block: splice.at });
        }
        for splice in change.splices.iter().rev() {
            let end = |pairing| match pairing {
                Pairing::Both { old, .. } => Some(self.ends[splice.at + old]),
                Pairing::Added { .. } => Some(self.usual_end),
                Pairing::Removed { .. } => None,
            };
            let ends: Vec<&str> =
                align(&splice.old, &splice.new).into_iter().filter_map(end).collect();
            self.ends.splice(splice.range(), ends);
        }
        Ok(())
    }
}
