use super::lines::{LINE_ENDS, first_line, with_line_feeds};

/// The front matter that `text` starts with, and the offset of what follows it. The front matter
/// has its fences, and a line feed after each line.
pub fn split_front_matter(text: &str) -> (Option<String>, usize) {
    fn trimmed(line: &str) -> &str {
        line.trim_end_matches([' ', '\t'])
    }
    let (fence, mut rest) = first_line(text);
    if !matches!(trimmed(fence), "---" | "+++") {
        return (None, 0);
    }
    while let Some(remaining) = rest {
        let (line, after) = first_line(remaining);
        if trimmed(line) == trimmed(fence) {
            let closed = &text[..text.len() - remaining.len() + line.len()];
            let body = text.len() - after.map_or(0, str::len);
            return (Some(format!("{}\n", with_line_feeds(closed))), body);
        }
        rest = after;
    }
    (None, 0)
}

/// New front matter in which each line that stays ends as it did, since a file may mix line ends.
pub fn with_old_line_ends(text: &str, old: &str, newline: &str) -> String {
    let mut old: Vec<&str> = old.split_inclusive('\n').collect();
    let ended = |line: &str| {
        let is_same = |was: &&str| {
            was.ends_with('\n') && Some(was.trim_end_matches(LINE_ENDS)) == line.strip_suffix('\n')
        };
        match old.iter().position(is_same) {
            Some(index) => old.remove(index).to_owned(),
            None => line.replace('\n', newline),
        }
    };
    let mixed: String = text.split_inclusive('\n').map(ended).collect();
    // A lone carriage return and a line feed after it would be one line end.
    if with_line_feeds(&mixed) == text { mixed } else { text.replace('\n', newline) }
}
