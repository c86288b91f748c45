//! The edits of rows, columns and cells.

use std::sync::Arc;

use super::batch::{Axis, Batch};
use super::{Cause, aim};
use crate::edit::Addition;
use crate::format::FileType;
use crate::model::{Attrs, Block, Content, Node, NodeType, Place};

/// A row or a column that exists, or with `adds` the gap before one or after the last.
fn index(
    what: &'static str,
    given: Option<usize>,
    count: usize,
    adds: bool,
) -> Result<usize, Cause> {
    let last = (count + usize::from(adds)).saturating_sub(1);
    Some(given.unwrap_or(last))
        .filter(|&index| index <= last && (adds || count > 0))
        .ok_or(Cause::NoSuchLine { what, last })
}

fn columns(table: &Node) -> Result<usize, Cause> {
    let is_merged =
        |cell: &Block| ["colspan", "rowspan"].iter().any(|name| cell.attrs.number(name) > Some(1));
    if table.children().iter().flat_map(|row| row.children()).any(is_merged) {
        return Err(Cause::MergedCells);
    }
    Ok(table.children().first().map_or(0, |header| header.children().len()))
}

/// `count` texts: the given ones, and then empty ones.
fn padded<'a>(
    cells: &'a [String],
    count: usize,
    what: &'static str,
) -> Result<impl Iterator<Item = &'a str>, Cause> {
    if cells.len() > count {
        return Err(Cause::TooManyCells { given: cells.len(), count, what });
    }
    Ok(cells.iter().map(String::as_str).chain(std::iter::repeat("")).take(count))
}

impl Batch<'_> {
    fn paragraph(&self, text: &str) -> Result<Block, Cause> {
        let paragraph = self.completed(&self.additions.cell(text)?);
        self.document.schema().check_addition(&paragraph)?;
        Ok(paragraph)
    }

    /// A new cell, which has the alignment of the one that it is `below`.
    fn cell(&self, kind: NodeType, below: Option<&Block>, text: &str) -> Result<Block, Cause> {
        let attrs =
            Attrs::default().with("align", below.and_then(|cell| cell.attrs.get("align")).cloned());
        Ok(self.completed(&Arc::new(Node::new(
            kind,
            attrs,
            Content::Blocks(vec![self.paragraph(text)?]),
        ))))
    }

    pub(super) fn set_cell(
        &mut self,
        place: &Place<'_>,
        row: Option<usize>,
        column: Option<usize>,
        content: &Addition,
    ) -> Result<(), Cause> {
        let (path, table) = aim::table(place)?;
        let row = index("row", row, table.children().len(), false)?;
        let cells = table.children()[row].children();
        let column = index("column", column, cells.len(), false)?;
        let blocks = match content {
            Addition::Markdown(text) => vec![self.paragraph(text)?],
            nodes => self.blocks(nodes)?,
        };
        self.splice(
            ([&path[..], &[row, column]].concat(), 0..cells[column].children().len()),
            blocks,
        );
        Ok(())
    }

    pub(super) fn insert_row(
        &mut self,
        place: &Place<'_>,
        row: Option<usize>,
        cells: &[String],
    ) -> Result<(), Cause> {
        let (path, table) = aim::table(place)?;
        let row = index("row", row, table.children().len(), true)?;
        if row == 0 && self.document.file_type() == FileType::Markdown {
            return Err(Cause::AboveHeader);
        }
        self.reshape(&path, Axis::Rows)?;
        let texts = padded(cells, columns(table)?, "column")?.enumerate();
        let cells = texts.map(|(column, text)| {
            self.cell(NodeType::TableCell, table.children()[0].children().get(column), text)
        });
        let content = Content::Blocks(cells.collect::<Result<_, _>>()?);
        let new =
            self.completed(&Arc::new(Node::new(NodeType::TableRow, Attrs::default(), content)));
        self.document.schema().check_addition(&new)?;
        self.splice((path, row..row), vec![new]);
        Ok(())
    }

    pub(super) fn insert_column(
        &mut self,
        place: &Place<'_>,
        column: Option<usize>,
        cells: &[String],
    ) -> Result<(), Cause> {
        let (path, table) = aim::table(place)?;
        let column = index("column", column, columns(table)?, true)?;
        self.reshape(&path, Axis::Columns)?;
        for ((index, row), text) in
            table.children().iter().enumerate().zip(padded(cells, table.children().len(), "row")?)
        {
            let kind = row.children().last().map_or(NodeType::TableCell, |cell| cell.kind);
            let (at, cell) = (column.min(row.children().len()), self.cell(kind, None, text)?);
            self.splice(([&path[..], &[index]].concat(), at..at), vec![cell]);
        }
        Ok(())
    }

    pub(super) fn delete_column(
        &mut self,
        place: &Place<'_>,
        column: Option<usize>,
    ) -> Result<(), Cause> {
        let (path, table) = aim::table(place)?;
        let column = index("column", column, columns(table)?, false)?;
        self.reshape(&path, Axis::Columns)?;
        for (index, _) in
            table.children().iter().enumerate().filter(|(_, row)| column < row.children().len())
        {
            self.splice(([&path[..], &[index]].concat(), column..column + 1), Vec::new());
        }
        Ok(())
    }
}
