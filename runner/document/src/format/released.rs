//! Migrates the trees that version 0.1.0 stored for an unfinished run. It knew only front matter
//! between two equal fences at the very start, and read any other as blocks.

use super::front_matter::{unfenced, with_key};
use super::markdown::{first_line, newline_of, split_front_matter, trimmed};
use super::{Document, FileType};
use crate::files::without_bom;
use crate::model::{Attrs, Node};

/// Nothing after this is taken for front matter.
const EMPTY: &str = "---\n---\n";

/// The offset past what version 0.1.0 took for front matter.
fn body_start(text: &str) -> usize {
    let (fence, mut rest) = first_line(text);
    if !matches!(trimmed(fence), "---" | "+++") {
        return 0;
    }
    while let Some((line, after)) = rest.map(first_line) {
        if trimmed(line) == trimmed(fence) {
            return text.len() - after.map_or(0, str::len);
        }
        rest = after;
    }
    0
}

impl Document {
    /// The file that a stored tree stands for, read as it is today. None unless the tree has this
    /// document's front matter as version 0.1.0 misread it.
    pub fn migrated(&self, stored: &Node) -> Option<Self> {
        let text = without_bom(self.source().text());
        let start = body_start(text);
        let head = stored.front_matter().unwrap_or_default();
        if self.file_type() != FileType::Markdown
            || stored.front_matter() == self.tree().front_matter()
            || start == split_front_matter(text).1
            || body_start(head) != head.len()
        {
            return None;
        }
        let parse = |text: String| Self::parse(text, FileType::Markdown, self.reading()).ok();
        let newline = newline_of(text);
        let empty = EMPTY.replace('\n', newline);
        let mut misread = parse([&empty, &text[start..]].concat())?;
        let attrs = stored.attrs.clone().with(Attrs::FRONT_MATTER, EMPTY);
        misread.follow(&Node { attrs, ..stored.clone() });
        let body = misread.text().strip_prefix(&empty)?.to_owned();
        let bom = self.source().text().strip_suffix(text)?;
        let unstacked = || parse([bom, &body].concat())?.with_keys_of(head);
        (start == 0)
            .then(unstacked)
            .flatten()
            .or_else(|| parse([bom, &head.replace('\n', newline), &body].concat()))
    }

    /// Setting a key put a second block above the front matter. Its keys belong in the first.
    fn with_keys_of(mut self, stacked: &str) -> Option<Self> {
        if stacked.is_empty() {
            return Some(self);
        }
        let (inner, syntax) = unfenced(stacked);
        let mut own = self.tree().front_matter()?.to_owned();
        for entry in syntax.parse(&inner).ok()?.entries() {
            own = with_key(Some(&own), &entry.key, &entry.value.to_json()).ok()?;
        }
        let attrs = self.tree().attrs.clone().with(Attrs::FRONT_MATTER, own);
        self.follow(&Node { attrs, ..self.tree().clone() });
        Some(self)
    }
}
