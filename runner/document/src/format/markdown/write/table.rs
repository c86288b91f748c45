//! Writes tables. A row is one line, and the line of dashes follows the first.

use unicode_width::UnicodeWidthStr;

use super::super::lines::{BLANK, first_line, replaced};
use super::{Effort, Spelt, Writer};
use crate::model::{Block, Inline, Node, NodeType, Pairing, align};

fn text_of(cell: &Node) -> Option<&Inline> {
    if let [only] = cell.children() {
        only.inline().filter(|_| only.kind == NodeType::Paragraph)
    } else {
        None
    }
}

fn dashes(cell: &Node, width: usize) -> String {
    let (left, right) = match cell.attrs.text("align") {
        Some("left") => (":", ""),
        Some("center") => (":", ":"),
        Some("right") => ("", ":"),
        _ => ("", ""),
    };
    [left, &"-".repeat(width.saturating_sub(left.len() + right.len()).max(1)), right].concat()
}

/// One line of a table, cut at its pipes.
struct Line<'a> {
    /// Up to the first cell, with the opening pipe if there is one.
    start: &'a str,
    /// With their padding.
    cells: Vec<&'a str>,
    end: &'a str,
}

impl<'a> Line<'a> {
    /// The table's first line comes without the prefix of the blocks around it.
    fn cut(line: &'a str, has_prefix: bool) -> Self {
        let content = if has_prefix { line.trim_start_matches(BLANK) } else { line };
        let inner = content.strip_prefix('|').unwrap_or(content);
        let closed = inner.trim_end().strip_suffix('|').filter(|rest| !rest.ends_with('\\'));
        let (start, (inner, end)) = (
            &line[..line.len() - inner.len()],
            inner.split_at(closed.map_or(inner.len(), str::len)),
        );
        let mut previous = ' ';
        let cells =
            inner.split(|c| std::mem::replace(&mut previous, c) != '\\' && c == '|').collect();
        Self { start, cells, end }
    }

    /// The same line with other cells. An outer one that is blank or left alone needs its pipe.
    fn with(&self, cells: &[String]) -> String {
        let is_left_alone = cells.len() == 1 && self.cells.len() > 1;
        let needs_pipe = |cell: Option<&String>| {
            is_left_alone || cell.is_some_and(|cell| cell.trim().is_empty())
        };
        let opening =
            if !self.start.ends_with('|') && needs_pipe(cells.first()) { "|" } else { "" };
        let closing = if self.end.is_empty() && needs_pipe(cells.last()) { "|" } else { "" };
        let inner = cells.join("|");
        let inner = if self.start.ends_with('|') || !opening.is_empty() {
            &inner
        } else {
            inner.trim_start()
        };
        let inner =
            if self.end.is_empty() && closing.is_empty() { inner.trim_end() } else { inner };
        [self.start, opening, inner, closing, self.end].concat()
    }
}

/// How the cells of a table that exists are padded.
struct Columns {
    margin: &'static str,
    /// For each new column, if the table's pipes stand under each other.
    widths: Vec<usize>,
}

impl Columns {
    fn padded(&self, text: &str, column: usize) -> String {
        let cell = [self.margin, text, self.margin].concat();
        let width = self.widths.get(column).copied().unwrap_or(0).max(1);
        let padding = " ".repeat(width.saturating_sub(cell.width()));
        cell + &padding
    }
}

impl Writer<'_> {
    pub(super) fn table(&self, table: &Node) -> Option<String> {
        let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        let row = |row: &Block| {
            row.children().iter().map(|cell| self.cell(cell)).collect::<Option<_>>().map(line)
        };
        let mut lines: Vec<String> = table.children().iter().map(row).collect::<Option<_>>()?;
        lines.insert(
            1,
            line(table.children().first()?.children().iter().map(|cell| dashes(cell, 3)).collect()),
        );
        Some(lines.join("\n"))
    }

    fn cell(&self, cell: &Node) -> Option<String> {
        Some(self.whole_inline(text_of(cell)?, NodeType::TableCell))
    }

    pub(super) fn respell_table(
        &self,
        old: &Node,
        spelt: &Spelt<'_>,
        new: &Node,
    ) -> Option<String> {
        let pairings = align(old.children(), new.children());
        if pairings.first() != Some(&Pairing::Both { old: 0, new: 0 })
            || self.effort >= Effort::Containers
        {
            return None;
        }
        let (old_header, header) = (old.children()[0].children(), new.children()[0].children());
        let origins = origins(old_header, header);
        let (first, rest) = first_line(spelt.body());
        let (model, rule) = (Line::cut(first, false), Line::cut(first_line(rest?).0, true));
        let margin = if model.cells.iter().any(|cell| cell.starts_with(' ') || cell.ends_with(' '))
        {
            " "
        } else {
            ""
        };
        let is_aligned = model
            .cells
            .iter()
            .map(|cell| cell.width())
            .eq(rule.cells.iter().map(|cell| cell.len()));
        let width = |(column, origin): (usize, &Option<usize>)| match origin
            .and_then(|old| model.cells.get(old))
        {
            Some(cell) => cell.width(),
            None => {
                let cells =
                    new.children().iter().filter_map(|row| self.cell(row.children().get(column)?));
                cells.map(|text| text.width()).max().unwrap_or(0).max(1) + 2 * margin.len()
            }
        };
        let columns = Columns {
            margin,
            widths: origins.iter().enumerate().filter(|_| is_aligned).map(width).collect(),
        };

        let mut lines = Vec::with_capacity(pairings.len() + 1);
        for pairing in pairings {
            match pairing {
                Pairing::Both { old: from, new: to } => {
                    let (twin, was, row) =
                        (&spelt.twin.children()[from], &old.children()[from], &new.children()[to]);
                    lines.push(self.respell_row(spelt, twin, was, row, &columns)?);
                }
                Pairing::Added { new: index } => {
                    let row = &new.children()[index];
                    let cells = row
                        .children()
                        .iter()
                        .enumerate()
                        .map(|(column, cell)| Some(columns.padded(&self.cell(cell)?, column)));
                    let line = self
                        .moved_text(row)
                        .map(str::to_owned)
                        .or_else(|| Some(model.with(&cells.collect::<Option<Vec<_>>>()?)));
                    lines.push([&*spelt.lead, &line?].concat());
                }
                Pairing::Removed { .. } => {}
            }
        }
        let rule_cell = |(column, (cell, origin)): (usize, (&Block, &Option<usize>))| {
            let like = origin.and_then(|old| rule.cells.get(old)).or(rule.cells.first())?;
            if origin.is_some_and(|old| old_header[old].attrs == cell.attrs) {
                return Some((*like).to_owned());
            }
            let margin = if like.trim() == *like { "" } else { " " };
            let width = columns
                .widths
                .get(column)
                .copied()
                .unwrap_or(like.len())
                .saturating_sub(2 * margin.len());
            Some([margin, &dashes(cell, width), margin].concat())
        };
        let cells =
            header.iter().zip(&origins).enumerate().map(rule_cell).collect::<Option<Vec<_>>>()?;
        lines.insert(
            1,
            if cells == rule.cells { first_line(rest?).0.to_owned() } else { rule.with(&cells) },
        );
        Some(lines.join(self.context.newline))
    }

    fn respell_row(
        &self,
        table: &Spelt<'_>,
        twin: &Node,
        old: &Node,
        new: &Node,
        columns: &Columns,
    ) -> Option<String> {
        let range = table.lines_of(twin)?;
        let (text, origins) =
            (&table.buffer[range.clone()], origins(old.children(), new.children()));
        if old
            .children()
            .iter()
            .map(|cell| cell.children())
            .eq(new.children().iter().map(|cell| cell.children()))
        {
            return Some(text.to_owned());
        }
        let line = Line::cut(text, range.start > table.range.start);
        let cell = |(column, (cell, origin)): (usize, (&Block, &Option<usize>))| {
            let kept = origin.and_then(|from| {
                let (raw, was, now) =
                    (*line.cells.get(from)?, text_of(&twin.children()[from])?, text_of(cell)?);
                if was == now {
                    return Some(raw.to_owned());
                }
                let start = raw.as_ptr().addr() - table.buffer.as_ptr().addr();
                let is_spliced = self.effort < Effort::TextBlocks && now.map.typed.is_none();
                let words =
                    is_spliced.then(|| self.replacements(was, now, NodeType::TableCell, ""))??;
                replaced(table.buffer, start..start + raw.len(), &words)
            });
            kept.or_else(|| Some(columns.padded(&self.cell(cell)?, column)))
        };
        let mut cells = new
            .children()
            .iter()
            .zip(&origins)
            .enumerate()
            .map(cell)
            .collect::<Option<Vec<_>>>()?;
        // Cells beyond the header's are no part of the tree, but they are the user's text.
        cells.extend(line.cells.iter().skip(old.children().len()).map(|&raw| raw.to_owned()));
        while cells.len() > line.cells.len()
            && origins[cells.len().min(origins.len()) - 1].is_some()
            && cells.last()?.trim().is_empty()
        {
            cells.pop();
        }
        Some(line.with(&cells))
    }
}

/// For each new cell, the old one that it is.
fn origins(old: &[Block], new: &[Block]) -> Vec<Option<usize>> {
    let origin = |pairing| match pairing {
        Pairing::Both { old, .. } => Some(Some(old)),
        Pairing::Added { .. } => Some(None),
        Pairing::Removed { .. } => None,
    };
    align(old, new).into_iter().filter_map(origin).collect()
}
