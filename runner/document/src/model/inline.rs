use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Marks, Node, NodeType, SourceMap};

/// Stands in a block's text for an inline object, such as an image.
pub const OBJECT: &str = "\u{fffc}";

/// The content of a text block: one string, cut into runs that have the same marks.
#[derive(Clone, Debug, Default)]
pub struct Inline {
    text: String,
    pub(super) runs: SmallVec<[Run; 1]>,
    pub map: SourceMap,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Run {
    pub end: usize,
    pub marks: Marks,
    pub object: Option<Arc<Node>>,
}

/// All or part of one run.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    pub start: usize,
    pub text: &'a str,
    pub marks: &'a Marks,
    pub object: Option<&'a Arc<Node>>,
}

impl Piece<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is_hard_break(&self) -> bool {
        self.object.is_some_and(|object| object.kind == NodeType::HardBreak)
    }
}

impl Inline {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), ..Self::default() }
    }

    /// Moves the content out into memory of just its size, and keeps the room for the next block.
    pub fn take(&mut self) -> Self {
        let text = self.text.as_str().to_owned();
        self.text.clear();
        let segments = SmallVec::from_slice(&self.map.segments);
        self.map.segments.clear();
        let runs = if self.runs.len() > 1 {
            self.runs.drain(..).collect::<Vec<_>>().into()
        } else {
            self.runs.pop().map_or_else(SmallVec::new, |run| [run].into())
        };
        Self { text, runs, map: SourceMap { segments, ..SourceMap::default() } }
    }

    /// The text, with [`OBJECT`] for each inline object.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn has_objects(&self) -> bool {
        self.runs.iter().any(|run| run.object.is_some())
    }

    pub fn push_text(&mut self, text: &str, marks: &Marks) {
        if text.is_empty() {
            return;
        }
        self.text.push_str(text);
        let end = self.text.len();
        match self.runs.last_mut() {
            Some(last) if last.object.is_none() && last.marks == *marks => last.end = end,
            _ => self.runs.push(Run { end, marks: marks.clone(), object: None }),
        }
    }

    pub fn push_object(&mut self, object: Arc<Node>, marks: &Marks) {
        self.text.push_str(OBJECT);
        self.runs.push(Run { end: self.text.len(), marks: marks.clone(), object: Some(object) });
    }

    /// Adds part of another block, which keeps its place in the source. `remark` gives its marks.
    pub fn push_remarked(
        &mut self,
        other: &Self,
        range: Range<usize>,
        remark: impl Fn(&Marks) -> Marks,
    ) {
        self.map.copy(&other.map, range.clone(), self.text.len());
        for piece in other.pieces_in(range) {
            match piece.object {
                Some(object) => self.push_object(object.clone(), &remark(piece.marks)),
                None => self.push_text(piece.text, &remark(piece.marks)),
            }
        }
    }

    pub fn push_part(&mut self, other: &Self, range: Range<usize>) {
        self.push_remarked(other, range, Marks::clone);
    }

    /// Takes off the last byte if it is a line feed.
    pub fn pop_line_end(&mut self) {
        if self.text.ends_with('\n') {
            self.text.pop();
            let end = self.text.len();
            let start = self.runs.iter().nth_back(1).map_or(0, |run| run.end);
            match self.runs.last_mut() {
                Some(last) if start < end => last.end = end,
                _ => drop(self.runs.pop()),
            }
        }
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let mut next = 0;
        self.runs.iter().map(move |Run { end, marks, object }| {
            let start = std::mem::replace(&mut next, *end);
            Piece { start, text: &self.text[start..*end], marks, object: object.as_ref() }
        })
    }

    /// The runs that overlap `range`, cut to it.
    pub fn pieces_in(&self, range: Range<usize>) -> impl Iterator<Item = Piece<'_>> {
        let first = self.runs.partition_point(|run| run.end <= range.start);
        let mut start = range.start;
        self.runs[first..].iter().map_while(move |run| {
            let end = run.end.min(range.end);
            let piece = (start < end).then(|| Piece {
                start,
                text: &self.text[start..end],
                marks: &run.marks,
                object: run.object.as_ref(),
            });
            start = end;
            piece
        })
    }

    /// The whole run that holds the byte at `offset`.
    pub fn run_at(&self, offset: usize) -> Option<Piece<'_>> {
        let index = self.runs.partition_point(|run| run.end <= offset);
        let start = index.checked_sub(1).map_or(0, |before| self.runs[before].end);
        self.pieces_in(start..self.runs.get(index)?.end).next()
    }

    /// The exact matches of `finder` that do not overlap. Marks join, and inline objects break.
    pub fn find<'a>(
        &'a self,
        finder: &'a memchr::memmem::Finder<'_>,
    ) -> impl Iterator<Item = Range<usize>> {
        finder
            .find_iter(self.text.as_bytes())
            .map(|start| start..start + finder.needle().len())
            .filter(|range| self.pieces_in(range.clone()).all(|piece| piece.object.is_none()))
    }

    /// The text as a person reads it: a hard break is a space, and other objects are left out.
    pub fn plain(&self) -> String {
        let texts = self.pieces().map(|piece| match piece.object {
            None => piece.text,
            Some(_) if piece.is_hard_break() => " ",
            Some(_) => "",
        });
        texts.collect()
    }
}

impl PartialEq for Inline {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && self.runs == other.runs
    }
}

impl Eq for Inline {}

impl Hash for Inline {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}
