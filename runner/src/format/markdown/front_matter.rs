use super::lines::{first_line, with_line_feeds};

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
