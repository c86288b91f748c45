//! The smallest parts of a text that merge. A number, date, address or name is one, because two
//! changes within it would add up to a value that nobody wrote.

use crate::model::{OBJECT, split_words};

const OPENING: [char; 10] = ['(', '[', '{', '"', '\'', '“', '‘', '«', '¿', '¡'];
const CLOSING: [char; 15] =
    ['.', ',', ';', ':', '!', '?', ')', ']', '}', '"', '\'', '”', '’', '»', '…'];

/// Runs without spaces, and singly the spaces, the punctuation at a run's edges, and the
/// characters of scripts that put no spaces between words.
pub(super) fn split_units(text: &str) -> Vec<&str> {
    let (mut units, mut rest) = (Vec::new(), text);
    let singly = |signs| split_words(signs, |_| false);
    while let Some(first) = rest.chars().next() {
        let run;
        (run, rest) = rest.split_at(run_length(rest).max(first.len_utf8()));
        let opened = run.trim_start_matches(OPENING);
        let core = opened.trim_end_matches(CLOSING);
        units.extend(singly(&run[..run.len() - opened.len()]));
        units.extend((!core.is_empty()).then_some(core));
        units.extend(singly(&opened[core.len()..]));
    }
    units
}

fn run_length(text: &str) -> usize {
    let mut follows_numeral = false;
    let ends_run = |c: char| {
        let is_in_date = follows_numeral && "年月日時时分秒点".contains(c);
        follows_numeral = is_numeral(c);
        c.is_whitespace() || c == '—' || OBJECT.starts_with(c) || stands_alone(c) && !is_in_date
    };
    text.find(ends_run).unwrap_or(text.len())
}

fn is_numeral(c: char) -> bool {
    c.is_numeric() || "零一二三四五六七八九十百千万億亿".contains(c)
}

/// Katakana and full-width letters run for one word, and Korean has spaces.
fn stands_alone(c: char) -> bool {
    let spells_words = matches!(c, 'ァ'..='ヺ' | 'ー' | '가'..='힣' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ');
    c >= '\u{2e80}' && !spells_words && !is_numeral(c)
}
