//! Keeps each line of merged front matter under the keys that it was written under.

use std::collections::{HashMap, HashSet};

use super::{Overlap, Sides};

/// `merged`, with the keys that we removed and that lines of theirs need. `None` if a line would
/// still be under another key than on either side, or if both sides added one nested key.
pub(super) fn with_parents(merged: String, texts: Sides<&str>, overlap: Overlap) -> Option<String> {
    let theirs = placed(texts.theirs);
    let known: HashSet<_> = placed(texts.ours).iter().chain(&theirs).map(Line::address).collect();
    let mut mended = merged;
    // Each round mends one line of theirs.
    for _ in 0..=theirs.len() {
        let Some(line) = first_stray(&mended, &known) else {
            return (!doubles_a_key(&mended, texts)).then_some(mended);
        };
        let is_it = |own: &&Line<'_>| own.text == line.text;
        let own = theirs.iter().find(is_it).filter(|_| overlap == Overlap::SpareTheirs)?;
        let shared = own.parents.iter().zip(&line.parents).take_while(|(a, b)| a == b).count();
        let missing = own.parents[shared..].concat();
        if missing.is_empty() {
            return None;
        }
        let start = line.start;
        mended.insert_str(start, &missing);
    }
    None
}

fn doubles_a_key(merged: &str, texts: Sides<&str>) -> bool {
    let (ours, theirs) = (nested_keys(texts.ours), nested_keys(texts.theirs));
    nested_keys(merged)
        .iter()
        .any(|(path, count)| Some(count) > ours.get(path).max(theirs.get(path)))
}

/// How often each key within a table is set. The items of a list repeat theirs, and are left out.
fn nested_keys(text: &str) -> HashMap<Address<'_>, usize> {
    let mut counts = HashMap::new();
    for (parents, line) in placed(text).iter().map(Line::address) {
        let Some((key, _)) = line.trim_start().split_once([':', '=']) else { continue };
        let is_item = |name: &&str| name.starts_with('-') || name.starts_with("[[");
        if !parents.is_empty() && !parents.iter().chain([&key]).any(is_item) {
            *counts.entry((parents, key.trim_end())).or_default() += 1;
        }
    }
    counts
}

type Address<'a> = (Vec<&'a str>, &'a str);

struct Line<'a> {
    start: usize,
    text: &'a str,
    /// The lines that it is nested in, from the outermost.
    parents: Vec<&'a str>,
}

impl<'a> Line<'a> {
    fn address(&self) -> Address<'a> {
        let name = |line: &&'a str| line.split([':', '#']).next().unwrap_or_default().trim();
        (self.parents.iter().map(name).collect(), self.text)
    }
}

fn first_stray<'a>(text: &'a str, known: &HashSet<Address<'a>>) -> Option<Line<'a>> {
    placed(text).into_iter().find(|line| !known.contains(&line.address()))
}

/// The lines between the fences, without comments and blank ones.
fn placed(text: &str) -> Vec<Line<'_>> {
    let is_toml = text.starts_with('+');
    let (mut lines, mut open, mut end) = (Vec::new(), Vec::<(usize, &str)>::new(), 0);
    for line in text.split_inclusive('\n') {
        let (start, content) = (end, line.trim_start());
        end += line.len();
        if start == 0 || end == text.len() || content.is_empty() || content.starts_with('#') {
            continue;
        }
        let depth = match is_toml {
            true => usize::from(!content.starts_with('[')),
            // A list may stand at the indentation of its key.
            false => line.len() - content.len() + usize::from(content.starts_with("- ")),
        };
        open.retain(|&(outer, _)| outer < depth);
        lines.push(Line { start, text: line, parents: open.iter().map(|it| it.1).collect() });
        open.push((depth, line));
    }
    lines
}
