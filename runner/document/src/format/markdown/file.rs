//! The Markdown side of a document.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::super::interface::Format;
use super::super::{Document, FileType, Unwritable};
use super::context::Context;
use super::layout::Layout;
use super::lines::{BLANK, LINE_ENDS, Replacement, lines, with_line_feeds};
use super::read::{ParseError, parse_document, parse_replacement};
use super::write::{Effort, Writer};
use crate::files::without_bom;
use crate::model::{Change, Inline, Node, Source};

#[derive(Clone)]
pub(crate) struct File {
    source: Arc<Source>,
    context: Arc<Context>,
    /// Made for the first change, so that a document that is only read does not pay for it.
    layout: Option<Layout>,
}

impl File {
    pub(crate) fn read(source: &Arc<Source>) -> Result<(Node, Self), ParseError> {
        let (tree, context) = parse_document(source.text())?;
        Ok((tree, Self { source: source.clone(), context: Arc::new(context), layout: None }))
    }

    /// A tree that has no text yet, as Markdown.
    pub(crate) fn write_anew(tree: &Node) -> Result<String, Unwritable> {
        let (empty, mut file) =
            Self::read(&Source::new(String::new()).into()).map_err(|_| Unwritable { block: 0 })?;
        file.apply(&empty, &Change::between(&empty, tree))?;
        Ok(file.text().into_owned())
    }

    pub(crate) fn context(&self) -> &Context {
        &self.context
    }

    pub(crate) fn text(&self) -> Cow<'_, str> {
        self.layout
            .as_ref()
            .map_or(Cow::Borrowed(self.source.text()), |layout| layout.text().into())
    }

    fn layout(&self, tree: &Node) -> Cow<'_, Layout> {
        self.layout
            .as_ref()
            .map_or_else(|| Cow::Owned(Layout::new(&self.source, tree)), Cow::Borrowed)
    }

    /// The text with other Markdown in place of some ranges of blocks, which are in order.
    pub(crate) fn text_with(&self, tree: &Node, replacements: &[Replacement]) -> String {
        let layout = self.layout(tree);
        let newline = self.context.newline;
        let mut texts: Vec<Cow<'_, str>> = layout.blocks().chain([""]).map(Cow::from).collect();
        let mut inserted = vec![[String::new(), String::new()]; texts.len()];
        for (range, text) in replacements {
            let (text, blank) = (text.replace('\n', newline), newline.repeat(2));
            texts[range.clone()].fill("".into());
            match range.start.checked_sub(1) {
                _ if !range.is_empty() => texts[range.start] = text.into(),
                // As the writer does, so that the gap is as it was once the block goes again.
                Some(before) if layout.sets_off(range.start) => inserted[before][1] = blank + &text,
                _ => inserted[range.start][0] = [newline, &text, &blank].concat(),
            }
        }
        let whole = |(text, [before, after]): (_, &[String; 2])| format!("{before}{text}{after}");
        let texts: Vec<String> = texts.iter().zip(&inserted).map(whole).collect();
        layout.text_of(texts.iter().map(AsRef::as_ref))
    }

    pub(crate) fn block_texts(&self, tree: &Node) -> Vec<String> {
        self.layout(tree).blocks().map(|text| with_line_feeds(text).into_owned()).collect()
    }

    pub(crate) fn change_to(&self, tree: &Node, text: &str) -> Result<Change, ParseError> {
        let (old, text) = (self.source.text(), with_line_feeds(without_bom(text)));
        let lacks_line_end = !text.is_empty()
            && !text.ends_with('\n')
            && (old.is_empty() || old.ends_with(LINE_ENDS));
        let bom = &old[..old.len() - without_bom(old).len()];
        let text = [bom, &text, if lacks_line_end { "\n" } else { "" }]
            .concat()
            .replace('\n', self.context.newline);
        Ok(Change { text: Some(text.clone()), ..Change::between(tree, &parse_replacement(&text)?) })
    }

    /// For blocks that must be saved however they look. See [`Writer::is_firm`].
    pub(crate) fn apply_firmly(&mut self, tree: &Node, change: &Change) -> Result<(), Unwritable> {
        self.rewrite(tree, change, true)
    }

    fn rewrite(&mut self, tree: &Node, change: &Change, is_firm: bool) -> Result<(), Unwritable> {
        let layout = self.layout.get_or_insert_with(|| Layout::new(&self.source, tree));
        layout.apply(tree, change, &mut self.context, is_firm).map_err(|block| Unwritable { block })
    }
}

impl Format for File {
    fn file_type(&self) -> FileType {
        FileType::Markdown
    }

    fn spell(&self, _: &Node) -> Cow<'_, str> {
        self.text()
    }

    fn block_texts(&self, document: &Document) -> Vec<String> {
        document.for_each_child(self.block_texts(&document.tree))
    }

    fn apply(&mut self, tree: &Node, change: &Change) -> Result<(), Unwritable> {
        if let Some(text) = &change.text {
            let (tree, new) = Self::read(&Source::new(text.clone()).into())
                .map_err(|_| Unwritable { block: 0 })?;
            self.layout = Some(Layout::new(&new.source, &tree));
            self.context = Arc::new(Context {
                newline: self.context.newline,
                ..Arc::unwrap_or_clone(new.context)
            });
            return Ok(());
        }
        self.rewrite(tree, change, false)
    }

    fn part(&self, tree: &Node, range: Range<usize>) -> Box<dyn Format> {
        let layout = Some(self.layout(tree).part(range));
        Box::new(Self { source: self.source.clone(), context: self.context.clone(), layout })
    }

    fn boxed(&self) -> Box<dyn Format> {
        Box::new(self.clone())
    }

    fn unchanged_bytes<'a>(&'a self, document: &'a Document) -> Option<&'a [u8]> {
        self.layout.is_none().then(|| document.bytes_as_read())
    }

    fn restore(&mut self, tree: &Node, now: Range<usize>, old: &Document, then: Range<usize>) {
        let Some(earlier) = old.markdown_file() else { return };
        let layout = self.layout.get_or_insert_with(|| Layout::new(&self.source, tree));
        layout.restore(now, &earlier.layout(&old.tree), then);
        self.context = earlier.context.clone();
    }

    fn detach(&mut self, document: &Document) {
        self.layout.get_or_insert_with(|| Layout::new(&self.source, &document.tree));
    }
}

/// One block as Markdown, to be read and not to be saved.
pub(crate) fn draft(block: &Node) -> Option<String> {
    drafted(block, false)
}

/// The same, with emphasis that reads back. See [`Writer::is_firm`].
pub(crate) fn draft_firmly(block: &Node) -> Option<String> {
    drafted(block, true)
}

fn drafted(block: &Node, is_firm: bool) -> Option<String> {
    let context = Context { newline: "\n", ..Context::default() };
    let writer = Writer {
        context: &context,
        effort: Effort::Words,
        is_sparing: false,
        moved: &[],
        former: &|_| None,
        width: None,
        is_firm,
    };
    writer.draft(block)
}

pub(crate) fn spelling_from(source: &str, inline: &Inline, offset: usize) -> Option<Box<str>> {
    let Some(extent) = inline.map.extent else {
        return inline.map.typed.clone().filter(|_| offset == 0);
    };
    let start = if offset == 0 { extent.start() } else { inline.map.after(offset)? };
    let lines: Vec<&str> = lines(source.get(start..extent.end())?)
        .map(|line| line.trim_start_matches(BLANK))
        .collect();
    Some(lines.join("\n").trim_start().into())
}
