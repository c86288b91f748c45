//! Merges tables, which have to stay grids.

use std::sync::Arc;

use super::node::emptied;
use super::{Clash, Merger, Sides};
use crate::model::likeness::{Words, counterparts, matches};
use crate::model::{Attrs, Block, Content, Node, NodeType, differences};

/// A column of the result, by its index on each side that has it.
type Column = Sides<Option<usize>>;

impl Merger<'_> {
    pub(super) fn rows(&mut self, rows: Sides<&[Block]>) -> Result<Vec<Block>, Clash> {
        let merged = match rows.try_map(width) {
            Some(widths) if widths.ours != widths.base || widths.theirs != widths.base => {
                let plan = self.columns(rows.map(columns_of).as_ref().map(Vec::as_slice))?;
                let base = regridded(rows.base, plan.iter().map(|column| column.base));
                let theirs = regridded(rows.theirs, plan.iter().map(|column| column.theirs));
                let mut ours = regridded(rows.ours, plan.iter().map(|column| column.ours));
                // A column that stays for their sake keeps its header.
                if let (Some(header), Some(old)) = (ours.first_mut(), base.first()) {
                    let cells = plan.iter().zip(header.children().iter().zip(old.children()));
                    let cells = cells.map(|(at, (own, old))| at.ours.map_or(old, |_| own).clone());
                    *header = with_children(header, cells.collect());
                }
                self.siblings(Sides { base: &base, ours: &ours, theirs: &theirs })?
            }
            _ => self.siblings(rows)?,
        };
        let follows_its_header = |rows: &[Block]| aligned(rows) == rows;
        let are_aligned = follows_its_header(rows.ours) && follows_its_header(rows.theirs);
        Ok(if are_aligned { aligned(&merged) } else { merged })
    }

    fn columns(&self, columns: Sides<&[Block]>) -> Result<Vec<Column>, Clash> {
        let places = |side: &[Block]| {
            let mut places = vec![None; columns.base.len()];
            let pairs = matches(columns.base, side).into_iter().filter(|pair| !pair.moved);
            pairs.for_each(|pair| places[pair.old] = Some(pair.new));
            places
        };
        let has_typed = |base: usize, column: &Block| {
            Words::of(column).without(&Words::of(&columns.base[base])).weight() > 0
        };
        let (our_places, their_places) = (places(columns.ours), places(columns.theirs));
        let (mut plan, mut next_ours, mut next_theirs) = (Vec::new(), 0, 0);
        for base in 0..=columns.base.len() {
            let (ours, theirs) = match our_places.get(base).zip(their_places.get(base)) {
                Some((ours, theirs)) => (*ours, *theirs),
                None => (Some(columns.ours.len()), Some(columns.theirs.len())),
            };
            let added_ours = next_ours..ours.unwrap_or(next_ours);
            let added_theirs = next_theirs..theirs.unwrap_or(next_theirs);
            let (mine, others) =
                (&columns.ours[added_ours.clone()], &columns.theirs[added_theirs.clone()]);
            let twins = counterparts(&differences(others, mine), others.len());
            let twin = |at: usize| twins[at - added_theirs.start].map(|at| at + added_ours.start);
            let new = |ours, theirs| Column { base: None, ours, theirs };
            plan.extend(added_theirs.clone().map(|at| new(twin(at), Some(at))));
            let only_ours = added_ours.clone().filter(|at| !twins.contains(&Some(at - next_ours)));
            plan.extend(only_ours.map(|at| new(Some(at), None)));
            next_ours = ours.map_or(next_ours, |at| at + 1);
            next_theirs = theirs.map_or(next_theirs, |at| at + 1);

            let (stays, clashes) = match (ours, theirs) {
                (Some(_), Some(_)) => (base < columns.base.len(), false),
                (None, Some(at)) => [has_typed(base, &columns.theirs[at]); 2].into(),
                (Some(at), None) => (false, has_typed(base, &columns.ours[at])),
                (None, None) => (false, false),
            };
            if clashes && !self.spares() {
                return Err(Clash::Changed(NodeType::Table, self.path.clone()));
            }
            plan.extend(stays.then_some(Column { base: Some(base), ours, theirs }));
        }
        Ok(plan)
    }

    /// Cells are told apart by their place, since many say the same or nothing.
    pub(super) fn cells(&mut self, cells: Sides<&[Block]>) -> Result<Vec<Block>, Clash> {
        if cells.ours.len() != cells.base.len() || cells.theirs.len() != cells.base.len() {
            return self.siblings(cells);
        }
        let mut merged = Vec::with_capacity(cells.base.len());
        for index in 0..cells.base.len() {
            merged.extend(self.within(index, |it| it.block(cells.map(|cells| &cells[index])))?);
        }
        Ok(merged)
    }

    /// The rows that they typed into, below the header.
    pub(super) fn their_rows(
        &mut self,
        base: &[Block],
        theirs: &[Block],
    ) -> Result<Vec<Block>, Clash> {
        let (Some((old_header, base)), Some((header, rows))) =
            (base.split_first(), theirs.split_first())
        else {
            return Ok(theirs.to_vec());
        };
        let mut kept = self.siblings(Sides { base, ours: &[], theirs: rows })?;
        if !kept.is_empty() || self.their_part(old_header, header)?.is_some() {
            kept.insert(0, header.clone());
        }
        Ok(kept)
    }

    /// All cells of a row, holding only what they typed; or none, if that is nothing.
    pub(super) fn their_cells(
        &mut self,
        base: &[Block],
        theirs: &[Block],
    ) -> Result<Vec<Block>, Clash> {
        let mut origins: Vec<_> = (0..theirs.len()).map(Some).collect();
        if base.len() != theirs.len() {
            origins.fill(None);
            matches(base, theirs).into_iter().for_each(|pair| origins[pair.new] = Some(pair.old));
        }
        let mut kept = Vec::with_capacity(theirs.len());
        for (cell, origin) in theirs.iter().zip(origins) {
            let part = match origin {
                Some(origin) => self.their_part(&base[origin], cell)?,
                None => Some(cell.clone()),
            };
            kept.push(part.unwrap_or_else(|| emptied(cell)));
        }
        Ok(if kept.iter().all(|cell| *cell == emptied(cell)) { Vec::new() } else { kept })
    }
}

fn with_children(block: &Block, children: Vec<Block>) -> Block {
    Arc::new(block.with_content(Content::Blocks(children)))
}

/// The number of cells that each row has, if the rows agree.
fn width(rows: &[Block]) -> Option<usize> {
    let width = rows.first()?.children().len();
    (width > 0 && rows.iter().all(|row| row.children().len() == width)).then_some(width)
}

/// Each column as a block that holds its cells.
fn columns_of(rows: &[Block]) -> Vec<Block> {
    let column = |index: usize| {
        let cells = rows.iter().map(|row| row.children()[index].clone()).collect();
        Arc::new(Node::new(NodeType::TableRow, Attrs::default(), Content::Blocks(cells)))
    };
    (0..width(rows).unwrap_or(0)).map(column).collect()
}

/// The rows with these columns of theirs, and an empty cell where there is none.
fn regridded(rows: &[Block], columns: impl Iterator<Item = Option<usize>> + Clone) -> Vec<Block> {
    let regrid = |row: &Block| {
        let cells = row.children();
        let cell = |at: Option<usize>| at.map_or_else(|| blank(&cells[0]), |at| cells[at].clone());
        with_children(row, columns.clone().map(cell).collect())
    };
    rows.iter().map(regrid).collect()
}

fn blank(model: &Block) -> Block {
    let mut cell = Arc::unwrap_or_clone(emptied(model));
    cell.attrs.set("align", None::<String>);
    Arc::new(cell)
}

/// The rows, with each cell aligned as its column's first is.
fn aligned(rows: &[Block]) -> Vec<Block> {
    let header = rows.first().map_or(&[][..], |row| row.children());
    let align = |(index, cell): (usize, &Block)| match header.get(index) {
        Some(first) if first.attrs.get("align") != cell.attrs.get("align") => {
            let attrs = cell.attrs.clone().with("align", first.attrs.get("align").cloned());
            Arc::new(Node { attrs, ..(**cell).clone() })
        }
        _ => cell.clone(),
    };
    let row = |row: &Block| match row.is_container() {
        true => with_children(row, row.children().iter().enumerate().map(align).collect()),
        false => row.clone(),
    };
    rows.iter().map(row).collect()
}
