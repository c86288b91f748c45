//! The texts that a requirement searches, and the way from a match back to the file.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::super::Findings;
use super::super::findings::Added;
use crate::model::html::Placement;
use crate::model::{Inline, MarkType, Node, Passage, Path, Piece, Place};

/// Takes the place of each byte that is not searched, so that offsets and `^` and `$` still hold.
pub const MASK: char = '\0';

/// One passage of a block in the tree `'t`.
pub struct Text<'a, 't> {
    /// The passage's text with its objects masked, and its code too unless that is wanted.
    pub searchable: Cow<'a, str>,
    passage: &'a Passage<'t>,
    path: &'a [usize],
    block: &'t Node,
    /// For an HTML block, worked out at its first finding.
    placement: &'a OnceCell<Option<Placement>>,
}

/// Where a finding stands.
pub enum Position<'t> {
    InText { path: Path, inline: &'t Inline, offset: usize },
    InFile { path: Path, byte: Option<usize> },
}

/// Visits all that a reader sees in a place, in order.
pub fn each_text<'t>(place: &Place<'t>, with_code: bool, mut visit: impl FnMut(&Text<'_, 't>)) {
    place.walk(|path, block| {
        let placement = &OnceCell::new();
        for passage in Passage::all_of(block).iter().filter(|it| with_code || !it.is_code) {
            let searchable = searchable(passage.inline(), with_code);
            visit(&Text { searchable, passage, path, block, placement });
        }
    });
}

fn searchable(inline: &Inline, with_code: bool) -> Cow<'_, str> {
    let is_masked =
        |piece: &Piece<'_>| piece.object.is_some() || !with_code && piece.marks.has(MarkType::Code);
    if !inline.pieces().any(|piece| is_masked(&piece)) {
        return inline.text().into();
    }
    let mut text = String::with_capacity(inline.len());
    for piece in inline.pieces() {
        if is_masked(&piece) {
            let mask = if piece.is_hard_break() { '\n' } else { MASK };
            text.extend(std::iter::repeat_n(mask, piece.text.len()));
        } else {
            text.push_str(piece.text);
        }
    }
    text.into()
}

impl<'t> Text<'_, 't> {
    pub fn inline(&self) -> &Inline {
        self.passage.inline()
    }

    pub fn is_code(&self) -> bool {
        self.passage.is_code
    }

    pub fn position(&self, offset: usize, findings: &Findings<'_>) -> Position<'t> {
        let path = self.path.to_vec();
        let offset = self.passage.origin(offset);
        if let Some(inline) = self.block.inline() {
            return Position::InText { path, inline, offset };
        }
        let placement = self.placement.get_or_init(|| {
            let file = findings.subject.document.source().text();
            Some(Placement::new(self.block.attrs.text("source")?, file, self.block.span?.start()))
        });
        Position::InFile { path, byte: placement.as_ref().map(|it| it.in_file(offset)) }
    }
}

impl Position<'_> {
    pub fn report<'f>(self, findings: &'f mut Findings<'_>, message: String) -> Added<'f> {
        match self {
            Self::InText { path, inline, offset } => {
                findings.at_text(&path, inline, offset, message)
            }
            Self::InFile { path, byte } => findings.at_byte(&path, byte, message),
        }
    }
}
