//! Writes tables. A row is one line, and the line of dashes follows the first.

use super::super::lines::{first_line, replaced};
use super::{Effort, Spelt, Writer};
use crate::model::{Inline, Node, NodeType, Pairing, align};

fn text_of(cell: &Node) -> Option<&Inline> {
    cell.children().first()?.inline()
}

impl Writer<'_> {
    pub(super) fn table(&self, table: &Node) -> Option<String> {
        let rows = table.children().iter().map(|row| self.row(row));
        let mut lines: Vec<String> = rows.collect::<Option<_>>()?;
        let dashes = table.children().first()?.children().iter().map(|cell| {
            match cell.attrs.text("align") {
                Some("left") => " :-- |",
                Some("center") => " :-: |",
                Some("right") => " --: |",
                _ => " --- |",
            }
        });
        lines.insert(1, std::iter::once("|").chain(dashes).collect());
        Some(lines.join("\n"))
    }

    fn row(&self, row: &Node) -> Option<String> {
        row.children().iter().try_fold("|".to_owned(), |line, cell| {
            Some(format!("{line} {} |", self.whole_inline(text_of(cell)?, NodeType::TableCell)))
        })
    }

    pub(super) fn respell_table(
        &self,
        old: &Node,
        spelt: &Spelt<'_>,
        new: &Node,
    ) -> Option<String> {
        let pairings = align(old.children(), new.children());
        let columns = |table: &Node| -> Option<Vec<_>> {
            Some(
                table
                    .children()
                    .first()?
                    .children()
                    .iter()
                    .map(|cell| cell.attrs.clone())
                    .collect(),
            )
        };
        if pairings.first() != Some(&Pairing::Both { old: 0, new: 0 })
            || columns(old) != columns(new)
        {
            return None;
        }
        let fresh = |row: &Node, index: usize| {
            Some([if index == 0 { "" } else { &spelt.lead }, &self.row(row)?].concat())
        };
        let mut lines = Vec::with_capacity(pairings.len() + 1);
        for pairing in pairings {
            match pairing {
                Pairing::Both { old, new: index } => {
                    let (twin, row) = (&spelt.twin.children()[old], &new.children()[index]);
                    lines.push(self.respell_row(spelt, twin, row).or_else(|| fresh(row, index))?);
                }
                Pairing::Added { new: index } => lines.push(fresh(&new.children()[index], index)?),
                Pairing::Removed { .. } => {}
            }
        }
        lines.insert(1, first_line(first_line(spelt.body()).1?).0.to_owned());
        Some(lines.join(self.context.newline))
    }

    fn respell_row(&self, table: &Spelt<'_>, twin: &Node, new: &Node) -> Option<String> {
        if twin.children().len() != new.children().len()
            || twin != new && self.effort >= Effort::Containers
        {
            return None;
        }
        let mut replacements = Vec::new();
        for (old, new) in twin.children().iter().zip(new.children()).filter(|(old, new)| old != new)
        {
            let (old_text, new_text) = (text_of(old)?, text_of(new)?);
            let words = (self.effort < Effort::TextBlocks)
                .then(|| self.replacements(old_text, new_text, NodeType::TableCell, ""));
            match words.flatten() {
                Some(words) => replacements.extend(words),
                None => {
                    let text = self.whole_inline(new_text, NodeType::TableCell);
                    replacements.push((old.span?.range(), format!(" {text} ")));
                }
            }
        }
        replaced(table.buffer, table.lines_of(twin)?, &replacements)
    }
}
