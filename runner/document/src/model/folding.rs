//! Folding: spelling alike the texts that a reader takes for the same.

use std::borrow::Cow;
use std::iter::once;
use std::ops::Range;

use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;
use memchr::memmem::Finder;
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::words::is_ideographic;

/// What to fold, besides Unicode normal forms, ligatures, wide letters and invisible characters.
#[derive(Clone, Copy, Debug)]
pub(super) struct Folding {
    /// Curly quotes and apostrophes become straight.
    pub quotes: bool,
    pub spaces: Spaces,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Spaces {
    /// A run of white space becomes one space, or none between Chinese or Japanese characters.
    Runs,
    /// Each special space becomes a plain one. In code, line ends and indentation show.
    Each,
    Kept,
}

/// A folded text, and the way back to the original.
#[derive(Default)]
pub(super) struct Folded {
    pub text: String,
    stretches: Vec<Stretch>,
}

/// A part of the folded text. It ends where the next starts.
struct Stretch {
    start: usize,
    origin: Range<usize>,
    is_unchanged: bool,
}

/// A text with everything folded, to compare with another.
pub fn folded(text: &str) -> Cow<'_, str> {
    if is_plain(text) { text.into() } else { Folding::ALL.apply(text).text.into() }
}

/// Whether a text is ASCII with single spaces, as most is. Folding leaves it as it is.
pub(super) fn is_plain(text: &str) -> bool {
    // Without an early exit, the compiler can vectorise these.
    let bytes = text.as_bytes();
    let has_others = bytes.iter().fold(false, |any, &byte| any | matches!(byte, 9..=13 | 128..));
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    !has_others && !pairs.fold(false, |any, (&a, &b)| any | ((a == b' ') & (b == b' ')))
}

/// Such as a soft hyphen, a zero-width space or a mark of direction.
pub(super) fn is_invisible(c: char) -> bool {
    !c.is_ascii() && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

/// Whether Unicode's composition may join this character to the one before it.
pub(super) fn joins_previous(c: char) -> bool {
    const HALF_WIDTH_VOICING: [char; 2] = ['\u{ff9e}', '\u{ff9f}'];
    c >= '\u{300}'
        && (canonical_combining_class(c) != 0
            || is_nfc_quick(once(c)) == IsNormalized::Maybe
            || HALF_WIDTH_VOICING.contains(&c))
}

/// The straight form of a curly quote or apostrophe.
pub(super) fn straight(c: char) -> Option<char> {
    match c {
        '‘' | '’' | '‚' | '‛' | '\u{2bc}' => Some('\''),
        '“' | '”' | '„' | '‟' => Some('"'),
        _ => None,
    }
}

/// Ligatures, and wide, narrow and mathematical letters. Unicode's other compatibility forms, such
/// as `²`, mean something else than their plain form.
fn is_styled_letter(c: char) -> bool {
    matches!(c, '\u{fb00}'..='\u{fb06}' | '\u{ff10}'..='\u{ff9f}' | '\u{1d400}'..='\u{1d7ff}')
        && c.is_alphanumeric()
}

impl Folding {
    pub(super) const ALL: Self = Self { quotes: true, spaces: Spaces::Runs };

    pub(super) fn apply(self, text: &str) -> Folded {
        let mut folded = Folded::default();
        let mut buffer = String::new();
        let mut visible = text.char_indices().filter(|&(_, c)| !is_invisible(c)).peekable();
        while let Some((start, first)) = visible.next() {
            let is_run = self.spaces == Spaces::Runs && first.is_whitespace();
            let belongs = |c: char| if is_run { c.is_whitespace() } else { joins_previous(c) };
            let mut end = start + first.len_utf8();
            while let Some((at, c)) = visible.next_if(|&(_, c)| belongs(c)) {
                end = at + c.len_utf8();
            }
            let cluster = &text[start..end];
            let spelling = if is_run {
                let is_within_ideographs = folded.text.ends_with(is_ideographic)
                    && visible.peek().is_some_and(|&(_, next)| is_ideographic(next));
                if is_within_ideographs { "" } else { " " }
            } else if cluster.is_ascii() {
                cluster
            } else {
                self.respell(cluster, &mut buffer)
            };
            folded.push(spelling, start..end, spelling == cluster);
        }
        folded
    }

    /// Folds one character and those that join it.
    fn respell<'b>(self, cluster: &str, buffer: &'b mut String) -> &'b str {
        let chars = cluster.chars().filter(|&c| !is_invisible(c)).map(|c| match c {
            '\u{2010}' | '\u{2011}' => '-',
            _ if c.is_whitespace() && !c.is_ascii() && self.spaces != Spaces::Kept => ' ',
            _ => straight(c).filter(|_| self.quotes).unwrap_or(c),
        });
        buffer.clear();
        if cluster.contains(is_styled_letter) {
            buffer.extend(chars.nfkc());
        } else {
            buffer.extend(chars.nfc());
        }
        buffer
    }
}

impl Folded {
    fn push(&mut self, spelling: &str, origin: Range<usize>, is_unchanged: bool) {
        match self.stretches.last_mut() {
            _ if spelling.is_empty() => {}
            Some(last) if is_unchanged && last.is_unchanged && last.origin.end == origin.start => {
                last.origin.end = origin.end;
            }
            _ => self.stretches.push(Stretch { start: self.text.len(), origin, is_unchanged }),
        }
        self.text.push_str(spelling);
    }

    /// The part of the original that a part of the folded text stands for.
    pub(super) fn origin(&self, range: Range<usize>) -> Range<usize> {
        let start = self.origin_of_byte(range.start).start;
        if range.is_empty() { start..start } else { start..self.origin_of_byte(range.end - 1).end }
    }

    fn origin_of_byte(&self, offset: usize) -> Range<usize> {
        let after = self.stretches.partition_point(|stretch| stretch.start <= offset);
        match self.stretches[..after].last() {
            Some(stretch) if stretch.is_unchanged => {
                let at = stretch.origin.start + offset - stretch.start;
                at..at + 1
            }
            Some(stretch) => stretch.origin.clone(),
            None => 0..0,
        }
    }
}

/// Some words to look for, however they are spelt.
pub struct Phrase(Finder<'static>);

impl Phrase {
    pub fn new(words: &str) -> Self {
        Self(Finder::new(&*folded(words)).into_owned())
    }

    /// The matches that do not overlap.
    pub fn find_in(&self, text: &str) -> Vec<Range<usize>> {
        let length = self.0.needle().len();
        let find = |text: &str| -> Vec<Range<usize>> {
            self.0.find_iter(text.as_bytes()).map(|start| start..start + length).collect()
        };
        if length == 0 {
            return Vec::new();
        }
        if is_plain(text) {
            return find(text);
        }
        let folded = Folding::ALL.apply(text);
        find(&folded.text).into_iter().map(|range| folded.origin(range)).collect()
    }
}
