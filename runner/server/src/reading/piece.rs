//! Reads a document in pieces of a bounded size: by section, by range of blocks, or as an outline.
//!
//! A piece has its text once. Its paths are those of the whole document, so an edit can use them.

use std::ops::Range;

use docmuster_document::format::Document;
use docmuster_document::input::{Field, Table};
use docmuster_document::model::{Block, HeadingMatcher, HeadingText, Target, section_end};
use docmuster_document::names::counted;
use docmuster_document::targeting::read_heading;
use docmuster_engine::protocol::StepResult;
use serde_json::{Value, json};

use super::text::BlockedText;
use crate::CallError;
use crate::tools::fitting::{BYTES_FOR_NOTES, count_within, json_size};

/// The characters by which a model can tell which text a path stands for.
const OPENING_CHARS: usize = 24;
const TITLE_CHARS: usize = 120;

/// Which part of a document is asked for. The default is all of it.
#[derive(Default, PartialEq)]
pub(super) struct Wanted {
    section: Vec<HeadingMatcher>,
    from: Option<usize>,
    /// The last block, and not the one after it.
    to: Option<usize>,
    /// The bytes of the first block that earlier pieces had.
    offset: usize,
    /// That of the earlier pieces.
    revision: Option<usize>,
    only_outline: bool,
}

impl Wanted {
    pub(super) fn read(table: &mut Table<'_>) -> Self {
        let section = table.get("section").and_then(|field| field.one_or_more(read_heading));
        Self {
            section: section.unwrap_or_default(),
            from: table.get("from").and_then(Field::count),
            to: table.get("to").and_then(Field::count),
            offset: table.get("offset").and_then(Field::count).unwrap_or(0),
            revision: table.get("revision").and_then(Field::count),
            only_outline: table.flag("outline", false),
        }
    }

    pub(super) fn is_everything(&self) -> bool {
        *self == Self::default()
    }

    fn blocks_in(&self, document: &Document) -> Result<Range<usize>, CallError> {
        let target = Target { section: self.section.clone(), ..Target::default() };
        let place = target.section_in(document.tree()).map_err(|miss| {
            CallError::BadRequest(format!("{miss}; `outline: true` gives each heading's range"))
        })?;
        let first = place.heading.unwrap_or(0);
        // A document with no blocks may still have text, such as its front matter.
        let last = place.range.end.saturating_sub(1);
        let from = self.from.unwrap_or(first);
        if !(first..=last).contains(&from) {
            return Err(CallError::BadRequest(format!(
                "`from` is {from}, but the blocks of {} are {first} to {last}",
                place.name()
            )));
        }
        match self.to.unwrap_or(last) {
            to if to < from => Err(CallError::BadRequest(format!(
                "`to` is {to}, which is before the first block to read, {from}"
            ))),
            to => Ok(from..to.min(last) + 1),
        }
    }
}

/// One revision of a document, and what an answer about it may hold.
pub(super) struct Source<'a> {
    pub document: &'a Document,
    pub revision: u64,
    pub with_nodes: bool,
    pub max_bytes: usize,
}

/// A place in the text, as `from` and `offset` give it.
#[derive(Clone, Copy)]
struct Cursor {
    block: usize,
    offset: usize,
}

struct Piece<'a> {
    text: &'a str,
    blocks: Vec<Value>,
    /// Where the rest of what was asked for starts.
    next: Option<Cursor>,
}

impl Source<'_> {
    pub(super) fn answer(&self, wanted: &Wanted) -> Result<Value, CallError> {
        if wanted.revision.is_some_and(|earlier| earlier as u64 != self.revision) {
            return Ok(json!({
                "result": StepResult::Stale,
                "revision": self.revision,
                "message": "the document changed after the last piece was read, so its paths may \
                    have moved; read again what you need, without `revision` and `offset`",
            }));
        }
        let range = wanted.blocks_in(self.document)?;
        let free = self.max_bytes.saturating_sub(BYTES_FOR_NOTES);
        if wanted.only_outline {
            return Ok(self.outline_answer(range, free));
        }
        let text = BlockedText::of(self.document);
        let first_span = text.span(range.start..range.start + 1);
        if !text.markdown[first_span].is_char_boundary(wanted.offset) {
            return Err(CallError::BadRequest(format!(
                "`offset` is no place in block {}; take it from `next`, or leave it out",
                range.start
            )));
        }
        let start = Cursor { block: range.start, offset: wanted.offset };
        let mut answer = json!({ "revision": self.revision });
        let mut piece = self.piece(&text, start, range.end, free);
        let mut outline = None;
        if piece.next.is_some() && wanted.from.is_none() {
            let (headings, is_complete) = self.outline_within(range.clone(), free / 2);
            piece = self.piece(&text, start, range.end, free - json_size(&headings).min(free));
            outline = Some((headings, is_complete));
        }
        if let Some(next) = piece.next {
            let advice = match outline {
                Some((_, false)) => " The outline is cut short: `outline: true` gives all of it.",
                _ => "",
            };
            answer["more"] = json!(format!(
                "This is only a part: {} more bytes follow, up to block {}. To read on, call \
                 read_document with the arguments in `next`. Or ask for a `section`, or for blocks \
                 `from` and `to`.{advice}",
                text.span(next.block..range.end).len() - next.offset,
                range.end - 1,
            ));
            answer["next"] =
                json!({ "from": next.block, "offset": next.offset, "revision": self.revision });
        }
        if !wanted.section.is_empty() {
            // An edit that had both would count the path from the section, and hit another block.
            answer["note"] = json!("To aim with one of these paths, give it without `section`.");
        }
        if let Some((headings, _)) = outline {
            answer["outline"] = headings;
        }
        // A caller that took a part for the whole might write it back, and so delete the rest.
        let is_whole = piece.text.len() == text.markdown.len();
        answer[if is_whole { "markdown" } else { "part" }] = piece.text.into();
        answer["blocks"] = piece.blocks.into();
        Ok(answer)
    }

    fn blocks(&self) -> &[Block] {
        self.document.tree().children()
    }

    /// As many whole blocks before `end` as fit, or else the start of the first one.
    fn piece<'t>(
        &self,
        text: &'t BlockedText,
        start: Cursor,
        end: usize,
        bytes: usize,
    ) -> Piece<'t> {
        let begin = text.span(start.block..end).start + start.offset;
        let mut blocks = Vec::new();
        let mut free = bytes;
        let mut at = begin;
        for block in start.block..end {
            let span = text.span(block..block + 1);
            let rest = &text.markdown[at..span.end];
            let is_first = block == start.block;
            let mut entry = self.entry(text, block, at > span.start);
            let size_of = |entry: &Option<Value>| entry.as_ref().map_or(0, |it| json_size(it) + 1);
            let text_size = escaped_size(rest);
            if is_first
                && size_of(&entry) + text_size > free
                && let Some(entry) = &mut entry
            {
                leave_out_node(entry);
            }
            if size_of(&entry) + text_size <= free {
                free -= size_of(&entry) + text_size;
                blocks.extend(entry);
                at = span.end;
                continue;
            }
            if is_first {
                at += start_within(rest, free.saturating_sub(size_of(&entry))).len();
                blocks.extend(entry);
            }
            let next = Cursor { block, offset: at - span.start };
            return Piece { text: &text.markdown[begin..at], blocks, next: Some(next) };
        }
        Piece { text: &text.markdown[begin..at], blocks, next: None }
    }

    /// What an edit needs to aim at a block. There is none in a document without blocks.
    fn entry(&self, text: &BlockedText, index: usize, is_continued: bool) -> Option<Value> {
        let node = self.blocks().get(index)?;
        let mut entry = json!({ "path": [index], "type": node.kind });
        if is_continued {
            entry["continued"] = true.into();
            return Some(entry);
        }
        entry["starts"] =
            text.blocks.get(index)?.chars().take(OPENING_CHARS).collect::<String>().into();
        if self.with_nodes {
            entry["node"] = json!(node);
        }
        Some(entry)
    }

    /// Each heading's level, and its entry with the blocks of its section.
    fn headings(&self, range: Range<usize>) -> Vec<(usize, Value)> {
        let heading = |index: usize| {
            let node = self.blocks().get(index)?;
            let level = node.level()?;
            let whole_title = HeadingText::of(node).plain;
            let title = match whole_title.char_indices().nth(TITLE_CHARS) {
                Some((end, _)) => format!("{}…", &whole_title[..end]),
                None => whole_title,
            };
            let last = section_end(self.blocks(), index) - 1;
            Some((level, json!({ "title": title, "level": level, "from": index, "to": last })))
        };
        range.filter_map(heading).collect()
    }

    /// Leaves out the deepest levels first, so as to span the whole range. Also tells whether
    /// every heading is there.
    fn outline_within(&self, range: Range<usize>, bytes: usize) -> (Value, bool) {
        let headings = self.headings(range);
        let mut levels: Vec<usize> = headings.iter().map(|(level, _)| *level).collect();
        levels.sort_unstable();
        levels.dedup();
        let mut kept = Vec::new();
        for deepest in levels {
            let shallow = headings.iter().filter(|(level, _)| *level <= deepest);
            let mut entries: Vec<Value> = shallow.map(|(_, entry)| entry.clone()).collect();
            let count = count_within(&entries, bytes);
            // A lone title says less than the first of the headings below it.
            if count < entries.len() && kept.len() > 1 {
                break;
            }
            entries.truncate(count);
            kept = entries;
        }
        let is_complete = kept.len() == headings.len();
        (kept.into(), is_complete)
    }

    fn outline_answer(&self, range: Range<usize>, bytes: usize) -> Value {
        let mut entries: Vec<Value> = self.headings(range).into_iter().map(|(_, it)| it).collect();
        let rest = entries.split_off(count_within(&entries, bytes).max(1).min(entries.len()));
        let mut answer = json!({ "revision": self.revision });
        if let Some(following) = rest.first() {
            answer["more"] = json!(format!(
                "This leaves out {}. Call read_document with the arguments in `next`.",
                counted(rest.len(), "heading")
            ));
            answer["next"] = json!({ "from": following["from"], "revision": self.revision });
        }
        answer["outline"] = entries.into();
        answer
    }
}

/// Half of a node is no node, so one that is too large gives way to its block's text.
fn leave_out_node(entry: &mut Value) {
    if let Some(node) = entry.as_object_mut().and_then(|entry| entry.shift_remove("node")) {
        let size = json_size(&node);
        entry["cut"] = json!(format!("Its node has {size} bytes, and needs a larger `max_bytes`."));
    }
}

/// The bytes that a character takes up in a JSON string.
fn escaped_char_size(character: char) -> usize {
    match character {
        '"' | '\\' | '\n' | '\r' | '\t' | '\u{8}' | '\u{c}' => 2,
        '\0'..' ' => 6,
        _ => character.len_utf8(),
    }
}

fn escaped_size(text: &str) -> usize {
    text.chars().map(escaped_char_size).sum()
}

/// The start of a text that fits in `bytes` of JSON, and one character at least. It ends after a
/// line or a word unless that would waste half of the space.
fn start_within(text: &str, bytes: usize) -> &str {
    let mut size = 0;
    let too_far = text.char_indices().find(|&(index, character)| {
        size += escaped_char_size(character);
        size > bytes && index > 0
    });
    let start = &text[..too_far.map_or(text.len(), |(index, _)| index)];
    let after =
        |separator| start.rfind(separator).map(|at| at + 1).filter(|&at| at > start.len() / 2);
    &start[..after('\n').or(after(' ')).unwrap_or(start.len())]
}
