//! Where words start and end, in scripts that have no spaces too.

use icu_properties::CodePointMapData;
use icu_properties::props::{LineBreak, Script};
use icu_segmenter::LineSegmenter;

use super::folding::folded;

/// Chinese and Japanese, in which each character counts as a word.
pub(super) fn is_ideographic(c: char) -> bool {
    const SCRIPTS: [Script; 4] =
        [Script::Han, Script::Hiragana, Script::Katakana, Script::Bopomofo];
    // Both kana scripts use the sign for a long vowel, so Unicode gives it to neither.
    c >= '\u{2e80}' && (c == 'ー' || SCRIPTS.contains(&CodePointMapData::<Script>::new().get(c)))
}

/// Thai, Lao, Khmer and Burmese, whose words only a dictionary can tell apart.
fn needs_a_dictionary(c: char) -> bool {
    c >= '\u{e00}' && CodePointMapData::<LineBreak>::new().get(c) == LineBreak::ComplexContext
}

/// Whether a character is of a script that has no spaces between its words.
pub fn is_unspaced(c: char) -> bool {
    is_ideographic(c) || needs_a_dictionary(c)
}

/// The offsets at which a word of a script without spaces starts or ends, in order.
pub(super) fn unspaced_boundaries(text: &str) -> Vec<usize> {
    let mut boundaries = Vec::new();
    let mut at = 0;
    while let Some(c) = text[at..].chars().next() {
        let mut end = at + c.len_utf8();
        if is_ideographic(c) {
            boundaries.extend([at, end]);
        } else if needs_a_dictionary(c) {
            end = text.len() - text[at..].trim_start_matches(needs_a_dictionary).len();
            // In these scripts a line may break between any two words. The segmenter for words
            // would bring a large Japanese dictionary along.
            let segmenter = LineSegmenter::new_dictionary(Default::default());
            boundaries.extend(segmenter.segment_str(&text[at..end]).map(|offset| at + offset));
        }
        at = end;
    }
    boundaries.dedup();
    boundaries
}

/// Control characters part words as white space does.
pub fn count_words(text: &str) -> usize {
    if text.is_ascii() {
        return count_ascii_words(text.as_bytes());
    }
    let text = folded(text);
    let chunks = text.split(|c: char| c <= ' ' || is_wide_punctuation(c));
    chunks.filter(|chunk| !chunk.is_empty()).map(count_words_between_spaces).sum()
}

/// It has its space built in.
fn is_wide_punctuation(c: char) -> bool {
    matches!(c, '\u{3001}'..='\u{303f}' | '・' | '\u{ff01}'..='\u{ff65}') && !c.is_alphanumeric()
}

fn count_words_between_spaces(chunk: &str) -> usize {
    let boundaries = unspaced_boundaries(chunk);
    if boundaries.is_empty() {
        return 1;
    }
    let cuts = [&[0], &boundaries[..], &[chunk.len()]].concat();
    cuts.windows(2).filter(|cut| chunk[cut[0]..cut[1]].contains(char::is_alphanumeric)).count()
}

/// Counts where words start, in a form that the compiler can vectorise.
fn count_ascii_words(bytes: &[u8]) -> usize {
    let after = bytes.get(1..).unwrap_or_default();
    let starts_in = |(before, after): (&[u8], &[u8])| {
        before
            .iter()
            .zip(after)
            .fold(0_u8, |count, (&a, &b)| count + u8::from((a <= b' ') & (b > b' ')))
    };
    bytes.chunks(256).zip(after.chunks(256)).map(|pair| usize::from(starts_in(pair))).sum::<usize>()
        + usize::from(bytes.first() > Some(&b' '))
}
