//! The texts that a requirement searches, and the way from a match back to the file.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use docmuster_document::model::html::Placement;
use docmuster_document::model::{
    Inline, MarkType, Node, OBJECT, Passage, Path, Pattern, Piece, Place,
};

use super::super::Findings;
use super::super::findings::Added;

/// Takes the place of each byte that is not searched, so that offsets and `^` and `$` still hold.
pub(super) const MASK: char = '\0';

/// One passage of a block in the tree `'t`.
pub(super) struct Text<'a, 't> {
    /// The passage's text with its objects masked, and its code too unless that is wanted.
    pub searchable: Cow<'a, str>,
    passage: &'a Passage<'t>,
    path: &'a [usize],
    block: &'t Node,
    with_code: bool,
    of_block: &'a BlockCache<'t>,
}

/// What is worked out for a block at its first finding.
#[derive(Default)]
struct BlockCache<'t> {
    placement: OnceCell<Option<Placement>>,
    /// The block's own text, in which each tag is masked as an object.
    searchable: OnceCell<Cow<'t, str>>,
}

/// Where a finding stands.
pub(super) enum Position<'t> {
    InText { path: Path, inline: &'t Inline, range: Range<usize> },
    InFile { path: Path, bytes: Option<Range<usize>> },
}

/// Visits all that a reader sees in a place, in order.
pub(super) fn each_text<'t>(
    place: &Place<'t>,
    with_code: bool,
    mut visit: impl FnMut(&Text<'_, 't>),
) {
    place.walk(|path, block| {
        let of_block = &BlockCache::default();
        for passage in Passage::all_of(block).iter().filter(|it| with_code || !it.is_code) {
            let searchable = searchable(passage.inline(), with_code);
            visit(&Text { searchable, passage, path, block, with_code, of_block });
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

fn words_in(inline: &Inline, range: Range<usize>) -> String {
    String::from_utf8_lossy(&inline.text().as_bytes()[range]).replace(OBJECT, "")
}

impl<'t> Text<'_, 't> {
    pub(super) fn inline(&self) -> &Inline {
        self.passage.inline()
    }

    pub(super) fn is_code(&self) -> bool {
        self.passage.is_code
    }

    /// The words in a range of the passage.
    pub(super) fn words(&self, range: Range<usize>) -> String {
        words_in(self.inline(), range)
    }

    /// What a baseline knows a match by: the words that the pattern takes from the same place with
    /// the block's tags still in it. A wildcard reaches further or less far once they are rendered.
    pub(super) fn words_with_tags(&self, pattern: &Pattern, start: usize) -> Option<String> {
        let own = self.block.inline().filter(|own| !std::ptr::eq(*own, self.inline()))?;
        let text = self.of_block.searchable.get_or_init(|| searchable(own, self.with_code));
        Some(words_in(own, pattern.written_match_at(text, self.passage.origin(start))?))
    }

    pub(super) fn position(&self, range: Range<usize>, findings: &Findings<'_>) -> Position<'t> {
        let path = self.path.to_vec();
        let range = self.passage.origin_range(range);
        if let Some(inline) = self.block.inline() {
            return Position::InText { path, inline, range };
        }
        let placement = self.of_block.placement.get_or_init(|| {
            let file = findings.subject.document.source().text();
            Some(Placement::new(self.block.attrs.text("source")?, file, self.block.span?.start()))
        });
        Position::InFile { path, bytes: placement.as_ref().map(|it| it.in_file(range)) }
    }
}

impl Position<'_> {
    pub(super) fn report<'f>(self, findings: &'f mut Findings<'_>, message: String) -> Added<'f> {
        match self {
            Self::InText { path, inline, range } => findings.at_text(&path, inline, range, message),
            Self::InFile { path, bytes } => findings.at_bytes(&path, bytes, message),
        }
    }
}
