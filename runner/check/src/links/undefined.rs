//! References to link labels and footnotes that nothing defines. Markdown shows them as text.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::Range;

use docmuster_document::format::{Document, FileType};
use docmuster_document::model::{Inline, MarkType, Node, NodeType, OBJECT, Passage, is_unspaced};

pub(super) struct Undefined {
    /// From its first bracket to its last, in the block's text.
    pub range: Range<usize>,
    /// A footnote's starts with `^`.
    pub label: String,
}

impl Undefined {
    pub(super) fn message(&self) -> String {
        let what = if self.label.starts_with('^') { "footnote" } else { "link label" };
        format!("the {what} `[{}]` is not defined", self.label)
    }
}

/// Finds them in the blocks of one document.
pub(super) struct UndefinedFinder<'a> {
    document: &'a Document,
    /// The labels of all that looks like a reference in the file as it is now.
    spelt_labels: OnceCell<HashSet<String>>,
}

impl<'a> UndefinedFinder<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        Self { document, spelt_labels: OnceCell::new() }
    }

    pub(super) fn find_in(&self, block: &Node) -> Vec<Undefined> {
        let may_hold_one = |inline: &&Inline| {
            memchr::memchr(b'[', inline.text().as_bytes()).is_some()
                && block.kind != NodeType::CodeBlock
                && self.document.file_type() == FileType::Markdown
        };
        let Some(own) = block.inline().filter(may_hold_one) else { return Vec::new() };
        let mut found = Vec::new();
        for passage in Passage::all_of(block).iter().filter(|passage| !passage.is_code) {
            let is_prose = |offset| {
                let run = passage.inline().run_at(offset);
                run.is_some_and(|run| {
                    !run.marks.has(MarkType::Code) && !run.marks.has(MarkType::Link)
                })
            };
            let was_read = |offset| own.map.locate(passage.origin(offset)).is_some();
            let is_escaped =
                |offset| was_read(offset) && !own.map.is_literal(passage.origin(offset));
            let is_syntax = |offset| is_prose(offset) && !is_escaped(offset);
            for Undefined { range, label } in references(passage.inline().text(), is_syntax) {
                // The tree does not say whether a bracket that an edit wrote is escaped.
                if was_read(range.start) || self.spelt_labels().contains(&comparable(&label)) {
                    found.push(Undefined { range: passage.origin_range(range), label });
                }
            }
        }
        found
    }

    fn spelt_labels(&self) -> &HashSet<String> {
        self.spelt_labels.get_or_init(|| {
            let markdown = self.document.text();
            let found = references(&markdown, |offset| !markdown[..offset].ends_with('\\'));
            found.iter().map(|reference| comparable(&reference.label)).collect()
        })
    }
}

/// A label without the markup and the line prefixes that its Markdown may have.
fn comparable(label: &str) -> String {
    label.chars().filter(|&c| c.is_alphanumeric() || c == '^').collect()
}

/// A pair of square brackets, by their offsets.
#[derive(Clone, Copy)]
struct Pair {
    open: usize,
    close: usize,
}

/// Each `[text][label]`, `[label][]` and `[^label]`. `is_syntax` says whether a bracket counts.
fn references(text: &str, is_syntax: impl Fn(usize) -> bool) -> Vec<Undefined> {
    let inside = |pair: Pair| &text[pair.open + 1..pair.close];
    let pairs = pairs(text, is_syntax);
    let mut found = Vec::new();
    for &pair in &pairs {
        let next = pairs.binary_search_by_key(&(pair.close + 1), |next| next.open).ok();
        let before = &text[..pair.open];
        let is_note = is_footnote(inside(pair), &text[pair.close + 1..]);
        let label = match next.map(|next| inside(pairs[next])) {
            _ if is_note => inside(pair),
            None => continue,
            Some(_) if is_subscript(before) => continue,
            Some(_) if inside(pair).trim().is_empty() && !before.ends_with('!') => continue,
            Some(label) if label.starts_with('^') => continue,
            Some("") => inside(pair),
            Some(label) => label,
        };
        if is_label(label) {
            let last = next.filter(|_| !is_note).map_or(pair, |next| pairs[next]);
            found.push(Undefined {
                range: pair.open..last.close + 1,
                label: label.replace(OBJECT, ""),
            });
        }
    }
    found
}

/// In the order of their opening brackets.
fn pairs(text: &str, is_syntax: impl Fn(usize) -> bool) -> Vec<Pair> {
    let mut unclosed = Vec::new();
    let mut pairs = Vec::new();
    for at in memchr::memchr2_iter(b'[', b']', text.as_bytes()).filter(|&at| is_syntax(at)) {
        if text.as_bytes()[at] == b'[' {
            unclosed.push(at);
        } else if let Some(open) = unclosed.pop() {
            pairs.push(Pair { open, close: at });
        }
    }
    pairs.sort_unstable_by_key(|pair| pair.open);
    pairs
}

/// CommonMark's rule. The limit also keeps nested brackets from taking quadratic time.
fn is_label(label: &str) -> bool {
    const MOST_BYTES: usize = 999;
    label.len() <= MOST_BYTES && !label.trim().is_empty() && !label.contains(['[', ']'])
}

/// Not a class of a regular expression, such as `[^/]` or `[^a-z]+`.
fn is_footnote(inside: &str, after: &str) -> bool {
    inside.strip_prefix('^').is_some_and(|label| {
        is_label(label)
            && label.starts_with(|c: char| c.is_alphanumeric() || c == '_')
            && !label.contains(char::is_whitespace)
            && !after.starts_with(['+', '*', '{'])
    })
}

/// Whether brackets after this text index something, as in `a[i][j]` or `f(x)[0][1]`.
fn is_subscript(before: &str) -> bool {
    before.ends_with(|c: char| c.is_alphanumeric() && !is_unspaced(c) || "_])".contains(c))
}
