//! A document's Markdown, with the place of each top-level block in it.

use std::ops::Range;

use docmuster_document::format::Document;
use memchr::memmem;

pub(super) struct BlockedText {
    pub markdown: String,
    pub blocks: Vec<String>,
    /// Where each block starts in `markdown`.
    starts: Vec<usize>,
}

impl BlockedText {
    pub(super) fn of(document: &Document) -> Self {
        let markdown = document.markdown();
        let blocks = document.block_texts();
        let mut at = body_start(&markdown, document.tree().front_matter().unwrap_or_default());
        let mut starts = Vec::with_capacity(blocks.len());
        for block in &blocks {
            // A block that the file cannot say, such as an empty paragraph, takes up no text.
            let place = find_lines(&markdown, at, block).unwrap_or(at..at);
            starts.push(place.start);
            at = place.end;
        }
        Self { markdown, blocks, starts }
    }

    /// The text from one block up to another. Front matter goes with the first block, and link
    /// definitions with the block before them, so that no byte is left out.
    pub(super) fn span(&self, blocks: Range<usize>) -> Range<usize> {
        let start_of = |block: usize| self.starts.get(block).map_or(self.markdown.len(), |&at| at);
        let start = if blocks.start == 0 { 0 } else { start_of(blocks.start) };
        start..start_of(blocks.end)
    }
}

/// The front matter has the file's line ends, and `markdown` has line feeds.
fn body_start(markdown: &str, front_matter: &str) -> usize {
    let front_matter = front_matter.replace("\r\n", "\n");
    if markdown.starts_with(&front_matter) { front_matter.len() } else { 0 }
}

/// The first place from `at` on where `lines` are whole lines of `text`.
fn find_lines(text: &str, at: usize, lines: &str) -> Option<Range<usize>> {
    if lines.is_empty() {
        return None;
    }
    let places = memmem::find_iter(&text.as_bytes()[at..], lines);
    places.map(|found| at + found..at + found + lines.len()).find(|place| {
        let starts_a_line = place.start == 0 || text[..place.start].ends_with('\n');
        let ends_a_line = place.end == text.len() || text[place.end..].starts_with('\n');
        starts_a_line && ends_a_line
    })
}
