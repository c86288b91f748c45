//! The file as it stands: the text of each child of the root, and the gaps between them.
//!
//! A change rewrites a window of blocks, which has an untouched neighbour on each side, and parses
//! it again. That proves that the change reads back, at a cost that does not grow with the file.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::context::{Context, Definitions};
use super::front_matter::{opening, split_front_matter, with_old_line_ends};
use super::lines::{LINE_ENDS, is_blank, line_end, line_start, lines};
use super::read::{Parsed, body_start, parse_part};
use super::rows::{Cut, Piece, Rows, Slice};
use super::write::{Effort, Spelt, Writer, width_of};
use crate::model::{Block, Change, Node, NodeType, Source, Splice};

#[derive(Clone, Debug)]
pub(super) struct Layout {
    bom: bool,
    /// As it is spelt in the file, or empty.
    front_matter: Arc<str>,
    newline: &'static str,
    /// The width that its paragraphs are wrapped to.
    width: Option<usize>,
    rows: Rows,
}

/// New text for the blocks in `range` and the gaps on both sides of each.
struct Patch {
    range: Range<usize>,
    cut: Cut,
    definitions: Definitions,
}

/// Cuts a buffer, from `start` on, into its blocks and the gaps around them.
fn cut(buffer: &Arc<Source>, start: usize, twins: &[Block]) -> Cut {
    let text = buffer.text();
    let slice = |range: Range<usize>| Slice { buffer: buffer.clone(), span: range.into() };
    let (mut blocks, mut gaps) =
        (Vec::with_capacity(twins.len() + 2), Vec::with_capacity(twins.len() + 3));
    let mut at = start;
    for twin in twins {
        let span = twin.span.unwrap_or_default();
        let start = line_start(text, span.start()).max(at);
        let end = line_end(text, span.end().max(start));
        gaps.push(slice(at..start));
        blocks.push(Piece { lines: slice(start..end), twin: twin.clone() });
        at = end;
    }
    gaps.push(slice(at..text.len()));
    Cut { blocks, gaps }
}

impl Layout {
    pub(super) fn new(source: &Arc<Source>, tree: &Node) -> Self {
        let (text, body) = (source.text(), body_start(source.text()));

        let front_matter = crate::files::without_bom(&text[..body]);
        let newline = super::lines::newline_of(text);
        Self {
            bom: front_matter.len() < body,
            front_matter: front_matter.into(),
            width: width_of(text, tree.children()),
            newline,
            rows: Rows::new(cut(source, body, tree.children())),
        }
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = &str> {
        self.rows.blocks(0..self.rows.len()).map(|piece| piece.lines.as_str())
    }

    /// Whether no block could run on into the one at `index`, or there is none.
    pub(super) fn sets_off(&self, index: usize) -> bool {
        index == self.rows.len() || lines(self.rows.gap(index).as_str()).count() > 1
    }

    /// The body of a section, with the link definitions in it.
    pub(super) fn part(&self, range: Range<usize>) -> Self {
        let slice =
            |text: String| Slice { span: (0..text.len()).into(), buffer: Source::new(text).into() };
        let Cut { blocks, mut gaps } = self.rows.cut(range.clone());
        let opening = gaps[0].as_str().trim_start_matches(LINE_ENDS).to_owned();
        gaps[0] = slice(if is_blank(&opening) { String::new() } else { opening });
        let closing = gaps[range.len()].as_str().trim_end();
        gaps[range.len()] = slice(
            [closing, if range.is_empty() && closing.is_empty() { "" } else { self.newline }]
                .concat(),
        );
        Self { bom: false, front_matter: "".into(), rows: Rows::new(Cut { blocks, gaps }), ..*self }
    }

    pub(super) fn restore(&mut self, now: Range<usize>, earlier: &Self, then: Range<usize>) {
        self.rows.splice(now, earlier.rows.cut(then));
    }

    pub(super) fn text(&self) -> String {
        self.with_body(|text| self.rows.write_to(text))
    }

    /// The file with these texts, one after each gap.
    pub(super) fn text_of<'a>(&self, blocks: impl Iterator<Item = &'a str>) -> String {
        self.with_body(|text| {
            for (gap, block) in self.rows.gaps(0..self.rows.len()).zip(blocks) {
                text.extend([gap.as_str(), block]);
            }
        })
    }

    fn with_body(&self, write: impl FnOnce(&mut String)) -> String {
        let mut text = String::from(if self.bom { "\u{feff}" } else { "" });
        text.push_str(&self.front_matter);
        let body = text.len();
        write(&mut text);
        // The first character must not turn into a byte-order mark, nor the first block join the
        // closing fence.
        let needs_line_end = match &*self.front_matter {
            "" => !self.bom && text.starts_with('\u{feff}'),
            front_matter => !front_matter.ends_with(LINE_ENDS) && text.len() > body,
        };
        if needs_line_end {
            text.insert_str(body, self.newline);
        }
        // Nor may blocks be taken for front matter. A blank line mostly prevents that, and
        // indentation always does.
        let start = body - self.front_matter.len();
        let front_matter = split_front_matter(&self.front_matter).0;
        let reads_back = |text: &str| split_front_matter(&text[start..]).0 == front_matter;
        if !reads_back(&text) {
            let set_off = [&text[..body], self.newline, &text[body..]].concat();
            if reads_back(&set_off) {
                return set_off;
            }
            text.insert(body + opening(&text[body..]).0, ' ');
        }
        text
    }

    /// Follows a change to `tree`, or stays as it is and gives the index of a block that cannot be
    /// written.
    pub(super) fn apply(
        &mut self,
        tree: &Node,
        change: &Change,
        context: &mut Arc<Context>,
        is_firm: bool,
    ) -> Result<(), usize> {
        let mut windows = windows(tree.children(), &change.splices);
        // A definition reaches every part of the file, so all of it has to be read again.
        let everywhere = !change.definitions.is_empty()
            || windows.iter().any(|(range, splices)| self.may_redefine(range, splices));
        if everywhere {
            windows = vec![(0..self.rows.len(), &change.splices)];
        }
        let mut with_added = Cow::Borrowed(&**context);
        let added = change.definitions.join("\n");
        if !added.is_empty() {
            let parsed = parse_part(&added, &Definitions::default())
                .map_err(|_| 0_usize)?
                .context
                .definitions;
            parsed
                .links()
                .into_iter()
                .for_each(|link| with_added.to_mut().definitions.add_link(link.clone()));
        }
        let new_blocks = change.splices.iter().flat_map(|splice| &splice.new);
        for block in new_blocks.filter(|_| everywhere) {
            block.walk(&mut Vec::new(), &mut |_, node| {
                if node.kind == NodeType::FootnoteDefinition {
                    let label = node.attrs.text("label").map(str::to_owned);
                    with_added.to_mut().definitions.footnotes.extend(label);
                }
            });
        }
        let moved: Vec<(&Node, String)> = change
            .moved
            .iter()
            .filter_map(|path| Some((tree.at(path)?, self.text_at(path)?)))
            .collect();
        let former_texts = LazyCell::new(|| self.texts_within(&change.splices));
        let writer = Writer {
            context: &with_added,
            effort: Effort::Words,
            is_sparing: false,
            moved: &moved,
            former: &|node| HashMap::get(&former_texts, node).cloned(),
            width: self.width,
            is_firm,
        };
        let rewrite = |(range, splices): (_, &[Splice])| {
            self.rewrite(tree, range, splices, writer, everywhere.then_some(&added))
                .ok_or(splices.first().map_or(0, |splice| splice.at))
        };
        let patches: Vec<Patch> = windows.into_iter().map(rewrite).collect::<Result<_, _>>()?;
        drop(former_texts);
        for Patch { range, cut, definitions } in patches.into_iter().rev() {
            self.rows.splice(range, cut);
            if everywhere {
                Arc::make_mut(context).definitions = definitions;
            }
        }

        if let Some(front_matter) = &change.front_matter {
            // New front matter is set off from the text.
            let sets_off = self.front_matter.is_empty()
                && self.rows.len() > 0
                && !self.rows.gap(0).as_str().starts_with(LINE_ENDS);
            let blank = self.front_matter.ends_with(&self.newline.repeat(2)) || sets_off;
            let text =
                front_matter.as_deref().map(|text| [text, if blank { "\n" } else { "" }].concat());
            self.front_matter =
                with_old_line_ends(&text.unwrap_or_default(), &self.front_matter, self.newline)
                    .into();
        }
        Ok(())
    }

    /// The text of the block at a path, without the prefixes of the blocks around it.
    fn text_at(&self, path: &[usize]) -> Option<String> {
        let index = *path.first().filter(|&&index| index < self.rows.len())?;
        let Piece { lines, twin } = self.rows.blocks(index..index + 1).next()?;
        Spelt::new(lines.buffer.text(), twin, lines.span.range()).text_at(&path[1..])
    }

    /// The text of each text block and table in the blocks that some splices replace.
    fn texts_within(&self, splices: &[Splice]) -> HashMap<&Node, String> {
        let mut texts = HashMap::new();
        for Piece { lines, twin } in splices.iter().flat_map(|it| self.rows.blocks(it.range())) {
            Spelt::new(lines.buffer.text(), twin, lines.span.range()).collect_texts(&mut texts);
        }
        texts
    }

    fn may_redefine(&self, range: &Range<usize>, splices: &[Splice]) -> bool {
        let blocks = self.rows.blocks(range.clone()).map(|piece| &piece.lines);
        let is_footnote = |node: &Node| node.kind == NodeType::FootnoteDefinition;
        blocks.chain(self.rows.gaps(range.clone())).any(|slice| slice.as_str().contains("]:"))
            || splices.iter().flat_map(|splice| &splice.new).any(|block| block.any(&is_footnote))
    }

    /// `new_definitions` is given if the window is the whole file.
    fn rewrite(
        &self,
        tree: &Node,
        range: Range<usize>,
        splices: &[Splice],
        writer: Writer<'_>,
        new_definitions: Option<&str>,
    ) -> Option<Patch> {
        let old = &tree.children()[range.clone()];
        let new = Splice::applied(splices, tree.children(), range.clone());
        let spelt: Vec<Spelt<'_>> = self
            .rows
            .blocks(range.clone())
            .map(|Piece { lines, twin }| Spelt::new(lines.buffer.text(), twin, lines.span.range()))
            .collect();
        // The gaps beyond the two neighbours are not the window's own.
        let (at_start, at_end) = (range.start == 0, range.end == self.rows.len());
        let mut gaps: Vec<&str> = self.rows.gaps(range.clone()).map(Slice::as_str).collect();
        if !at_start {
            gaps[0] = "";
        }
        if !at_end {
            gaps[range.len()] = self.newline;
        }
        let no_definitions = Definitions::default();
        let known =
            if new_definitions.is_some() { &no_definitions } else { &writer.context.definitions };
        let (text, parsed) = Effort::attempts().find_map(|(effort, is_sparing)| {
            let writer = Writer { effort, is_sparing, ..writer };
            let text = writer.root(old, &spelt, &gaps, &new)?;
            let text = self.with_definitions(text, new_definitions.unwrap_or_default());
            let parsed = parse_part(&text, known).ok()?;
            (parsed.blocks == new).then_some((text, parsed))
        })?;

        let Parsed { blocks: twins, context: Context { definitions, .. } } = parsed;
        let Cut { blocks, mut gaps } = cut(&Arc::new(Source::new(text)), 0, &twins);
        if !at_start {
            gaps[0] = self.rows.gap(range.start).clone();
        }
        if !at_end {
            gaps[blocks.len()] = self.rows.gap(range.end).clone();
        }
        Some(Patch { range, cut: Cut { blocks, gaps }, definitions })
    }

    /// New link definitions go to the end of the file, below any that are there.
    fn with_definitions(&self, text: String, definitions: &str) -> String {
        if definitions.is_empty() {
            return text;
        }
        let (content, end) = text.split_at(text.trim_end_matches(LINE_ENDS).len());
        let ends_in_one = !is_blank(self.rows.gap(self.rows.len()).as_str());
        let between = self.newline.repeat(if content.is_empty() {
            0
        } else if ends_in_one {
            1
        } else {
            2
        });
        [content, &between, &definitions.replace('\n', self.newline), end].concat()
    }
}

/// The ranges of blocks to rewrite, each with its splices. No two share a block or a gap.
fn windows<'a>(blocks: &[Block], splices: &'a [Splice]) -> Vec<(Range<usize>, &'a [Splice])> {
    let window = |splice: &Splice| {
        // Keeping two lists apart may change the marker of the next, and so of the one after.
        let after = &blocks[splice.range().end..];
        let lists = after.iter().take_while(|block| block.kind.is_list()).count();
        splice.at.saturating_sub(1)..(splice.range().end + lists + 1).min(blocks.len())
    };
    splices
        .chunk_by(|a, b| window(a).end >= window(b).start)
        .map(|group| (window(&group[0]).start..window(&group[group.len() - 1]).end, group))
        .collect()
}
