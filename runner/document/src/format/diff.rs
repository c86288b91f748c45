use std::fmt::Write;

use crate::model::{Hunk, differences};

const CONTEXT: usize = 2;

/// A unified diff without file names. Line ends and a byte-order mark take no part, so the diff is
/// the same in any checkout.
pub fn unified_diff(old: &str, new: &str) -> String {
    let (start, [old, new]) = around_changes([old, new].map(crate::files::without_bom));
    let skipped = count_lines(start);
    let [old, new] = [old, new].map(|text| super::markdown::lines(text).collect::<Vec<_>>());
    let hunks = line_hunks(&old, &new);
    let mut diff = String::new();
    for group in hunks.chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT) {
        let Hunk { old: from, new: to } = group[0].through(&group[group.len() - 1]);
        let (before, after) = (from.start.min(CONTEXT), (old.len() - from.end).min(CONTEXT));
        let header = |start: usize, count: usize| {
            format!("{},{count}", skipped + start + usize::from(count > 0))
        };
        let _ = writeln!(
            diff,
            "@@ -{} +{} @@",
            header(from.start - before, before + from.len() + after),
            header(to.start - before, before + to.len() + after),
        );
        let mut add = |sign: char, lines: &[&str]| {
            for line in lines {
                diff.push(sign);
                diff.push_str(line);
                diff.push('\n');
            }
        };
        let mut next = from.start - before;
        for hunk in group {
            add(' ', &old[next..hunk.old.start]);
            add('-', &old[hunk.old.clone()]);
            add('+', &new[hunk.new.clone()]);
            next = hunk.old.end;
        }
        add(' ', &old[next..next + after]);
    }
    diff
}

/// Compares each stretch of changed lines by itself, so that scattered edits to a long file cost
/// little more than reading it.
fn line_hunks(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    let (mut hunks, mut at_old, mut at_new) = (Vec::new(), 0, 0);
    while at_old < old.len() || at_new < new.len() {
        let same = old[at_old..].iter().zip(&new[at_new..]).take_while(|(a, b)| a == b).count();
        (at_old, at_new) = (at_old + same, at_new + same);
        let (old, new) = (&old[at_old..], &new[at_new..]);
        let (from, to) = next_agreement(old, new).unwrap_or((old.len(), new.len()));
        hunks.extend(
            differences(&old[..from], &new[..to])
                .into_iter()
                .map(|hunk| hunk.shifted(at_old, at_new)),
        );
        (at_old, at_new) = (at_old + from, at_new + to);
    }
    hunks
}

/// The nearest two places from which the texts agree for a good while, if there are any close by.
fn next_agreement(old: &[&str], new: &[&str]) -> Option<(usize, usize)> {
    const AGREEING: usize = 12;
    const REACH: usize = 128;
    let mut places = (1..REACH.min(old.len() + new.len()))
        .flat_map(|sum| (0..=sum).map(move |from| (from, sum - from)));
    places.find(|&(from, to)| {
        old.get(from..from + AGREEING)
            .is_some_and(|lines| new.get(to..to + AGREEING) == Some(lines))
    })
}

fn count_lines(text: &str) -> usize {
    match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => super::markdown::lines(text).count(),
        None => memchr::memchr_iter(b'\n', text.as_bytes()).count(),
    }
}

/// Gives lines that both texts begin with, and each text from there to well past its last change.
/// Most of a long file is then passed over at the speed of comparing bytes.
pub fn around_changes([old, new]: [&str; 2]) -> (&str, [&str; 2]) {
    const STRIDE: usize = 1024;
    /// More than a comparison looks ahead.
    const LINES_AFTER: usize = 200;
    let same = |(a, b): &(&[u8], &[u8])| a == b;
    let (a, b) = (old.as_bytes(), new.as_bytes());
    let front =
        STRIDE * a.chunks_exact(STRIDE).zip(b.chunks_exact(STRIDE)).take_while(same).count();
    let start = memchr::memrchr_iter(b'\n', &a[..front]).nth(CONTEXT).map_or(0, |at| at + 1);
    let ends = a[front..].rchunks_exact(STRIDE).zip(b[front..].rchunks_exact(STRIDE));
    let back = &a[a.len() - STRIDE * ends.take_while(same).count()..];
    let spare =
        memchr::memchr_iter(b'\n', back).nth(LINES_AFTER).map_or(0, |at| back.len() - at - 1);
    (&old[..start], [old, new].map(|text| &text[start..text.len() - spare]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_changed_lines_with_context() {
        let old = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
        let diff = unified_diff(old, &old.replace('1', "one").replace("9\n", "9\n10\n"));
        assert_eq!(diff, "@@ -1,3 +1,3 @@\n-1\n+one\n 2\n 3\n@@ -8,2 +8,3 @@\n 8\n 9\n+10\n");
        assert_eq!(unified_diff("", "a\n"), "@@ -0,0 +1,1 @@\n+a\n");
    }

    #[test]
    fn scattered_changes_give_the_same_hunks_as_one_comparison() {
        let numbers: Vec<String> = (0..900).map(|number| number.to_string()).collect();
        let old: Vec<&str> = numbers.iter().map(String::as_str).collect();
        let mut new = old.clone();
        new.drain(600..800);
        new.splice(300..301, ["a", "b"]);
        new.remove(295);
        new.insert(0, "c");
        assert_eq!(line_hunks(&old, &new), differences(&old, &new));
    }

    #[test]
    fn a_change_amid_a_long_file_has_its_line_numbers() {
        for end in ["\n", "\r\n", "\r"] {
            let old: String = (1..9000).map(|number| format!("é{number}{end}")).collect();
            let diff = unified_diff(&old, &old.replace("é5000", "x"));
            assert_eq!(diff, "@@ -4998,5 +4998,5 @@\n é4998\n é4999\n-é5000\n+x\n é5001\n é5002\n");
        }
    }

    #[test]
    fn line_ends_take_no_part() {
        assert_eq!(unified_diff("\u{feff}a\r\nb\r\n", "a\nb"), "");
    }
}
