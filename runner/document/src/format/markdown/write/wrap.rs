//! Hard wraps: finding the width that a file keeps to, and keeping new paragraphs to it.

use super::super::lines::{BLANK, line_end, line_start, lines};
use crate::model::{Block, NodeType};

/// The width to which the paragraphs of a file are wrapped, if they are.
pub(crate) fn width_of(text: &str, blocks: &[Block]) -> Option<usize> {
    const SAMPLE: usize = 200;
    let mut paragraphs = Vec::new();
    for block in blocks.iter().filter(|block| block.kind != NodeType::Table).take(SAMPLE) {
        block.walk(&mut Vec::new(), &mut |_, node| {
            paragraphs.extend(node.span.filter(|_| node.kind == NodeType::Paragraph))
        });
    }
    let paragraphs = paragraphs
        .iter()
        .map(|span| &text[line_start(text, span.start())..line_end(text, span.end())]);
    let length = |line: &str| line.chars().count();
    // Each broken line's length, and what it would be with the next word.
    let mut breaks: Vec<(usize, usize)> = Vec::new();
    for paragraph in paragraphs.clone() {
        for (line, next) in lines(paragraph).zip(lines(paragraph).skip(1)) {
            let word = next.trim_start_matches(BLANK).split(' ').next().unwrap_or_default();
            breaks.push((length(line), length(line) + 1 + length(word)));
        }
    }
    breaks.sort_unstable();
    // A few lines are too long for a link that they hold.
    let width = breaks.get((breaks.len() * 9 / 10).min(breaks.len().checked_sub(1)?))?.0;
    let full = breaks.iter().filter(|&&(_, with_next)| with_next > width).count();
    let overlong = paragraphs.flat_map(lines).filter(|line| length(line) > width + 10).count();
    (width >= 30 && full * 3 >= breaks.len() * 2 && overlong * 5 <= breaks.len()).then_some(width)
}

/// Whether a word would be markup at the start of a line.
pub(super) fn may_start_block(word: &str) -> bool {
    word.starts_with(['<', '>', '|'])
        || word.starts_with("```")
        || word.chars().all(|c| "#-+*=_~:.)".contains(c) || c.is_ascii_digit())
}

/// Breaks one line of Markdown at spaces, but not inside code, HTML or an address, nor before a
/// word that would start a block.
pub(super) fn wrapped(line: &str, width: usize) -> String {
    let (mut in_code, mut closer) = (false, None);
    let mut previous = ' ';
    let mut may_break = |(at, c): (usize, char)| {
        match c {
            '`' if previous != '`' => in_code = !in_code,
            '<' if !in_code && line[at..].contains('>') => closer = closer.or(Some('>')),
            '(' if previous == ']' => closer = Some(')'),
            _ if Some(c) == closer => closer = None,
            _ => {}
        }
        let starts_block = || may_start_block(line[at + 1..].split(' ').next().unwrap_or_default());
        let fits = c == ' '
            && !matches!(previous, ' ' | '\\')
            && !in_code
            && closer.is_none()
            && !starts_block();
        previous = c;
        fits.then_some(at)
    };
    let (mut result, mut start, mut column) = (String::with_capacity(line.len()), 0, 0);
    for end in line.char_indices().filter_map(&mut may_break).chain([line.len()]) {
        let (word, length) = (&line[start..end], line[start..end].chars().count());
        if start > 0 {
            let is_full = column + 1 + length > width;
            result.push(if is_full { '\n' } else { ' ' });
            column = if is_full { 0 } else { column + 1 };
        }
        result.push_str(word);
        (start, column) = (end + 1, column + length);
    }
    result
}
