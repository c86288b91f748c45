use std::fmt::Write;

use crate::model::{Hunk, differences};

const CONTEXT: usize = 2;

/// A unified diff without file names. Line ends and a byte-order mark take no part, so the diff is
/// the same in any checkout.
pub fn unified_diff(old: &str, new: &str) -> String {
    let (old, new) = (lines(old), lines(new));
    let hunks = differences(&old, &new);
    let mut diff = String::new();
    for group in hunks.chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT) {
        let Hunk { old: from, new: to } = group[0].through(&group[group.len() - 1]);
        let (before, after) = (from.start.min(CONTEXT), (old.len() - from.end).min(CONTEXT));
        let header =
            |start: usize, count: usize| format!("{},{count}", start + usize::from(count > 0));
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

fn lines(text: &str) -> Vec<&str> {
    super::markdown::lines(crate::files::without_bom(text)).collect()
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
    fn line_ends_take_no_part() {
        assert_eq!(unified_diff("\u{feff}a\r\nb\r\n", "a\nb"), "");
    }
}
