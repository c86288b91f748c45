//! A unified diff as lines to colour.

use serde::Serialize;

/// The JSON report has the rest.
const MOST_LINES: usize = 1000;

#[derive(Serialize)]
pub(super) struct Diff<'a> {
    lines: Vec<Line<'a>>,
    more: usize,
    added: usize,
    removed: usize,
}

#[derive(Serialize)]
struct Line<'a> {
    sign: &'a str,
    /// The middle part is what differs from the line that this one replaces, or is replaced by.
    parts: [&'a str; 3],
}

impl<'a> Diff<'a> {
    pub(super) fn of(diff: &'a str) -> Option<Self> {
        let line = |line: &'a str| {
            let (sign, text) = line.split_at_checked(1).unwrap_or((" ", line));
            Line { sign, parts: [if sign == "@" { line } else { text }, "", ""] }
        };
        let mut lines: Vec<Line<'a>> = diff.lines().take(MOST_LINES).map(line).collect();
        for change in
            lines.chunk_by_mut(|a, b| matches!((a.sign, b.sign), ("-" | "+", "+") | ("-", "-")))
        {
            let removed = change.iter().take_while(|line| line.sign == "-").count();
            let (old, new) = change.split_at_mut(removed);
            if old.len() == new.len() {
                old.iter_mut().zip(new).for_each(|(old, new)| mark_difference(old, new));
            }
        }
        let count = |sign: char| diff.lines().filter(|line| line.starts_with(sign)).count();
        let more = diff.lines().count() - lines.len();
        (!lines.is_empty()).then(|| Self { lines, more, added: count('+'), removed: count('-') })
    }
}

/// A paragraph is often one line, in which a changed word is hard to find.
fn mark_difference<'a>(old: &mut Line<'a>, new: &mut Line<'a>) {
    fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
        text.split_inclusive(' ')
    }
    fn shared<'w>(pairs: impl Iterator<Item = (&'w str, &'w str)>) -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len()).sum()
    }
    let (a, b) = (old.parts[0], new.parts[0]);
    let head = shared(words(a).zip(words(b)));
    let tail = shared(words(&a[head..]).rev().zip(words(&b[head..]).rev()));
    if head + tail > 0 {
        [old.parts, new.parts] = [a, b].map(|text| {
            let end = text.len() - tail;
            [&text[..head], &text[head..end], &text[end..]]
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_the_words_that_changed() {
        let diff = Diff::of("@@ -1,2 +1,2 @@\n-Due in märz or so\n+Due in May or so\n é\n+new\n");
        let parts: Vec<_> = diff.unwrap().lines.iter().map(|line| line.parts.join("|")).collect();
        assert_eq!(parts[1..], ["Due in |märz |or so", "Due in |May |or so", "é||", "new||"]);
    }

    #[test]
    fn counts_the_lines_that_it_leaves_out() {
        let text = "+a\n".repeat(MOST_LINES + 2);
        let diff = Diff::of(&text).unwrap();
        assert_eq!((diff.lines.len(), diff.more, diff.added), (MOST_LINES, 2, MOST_LINES + 2));
    }
}
