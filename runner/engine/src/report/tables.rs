//! Tables for the terminal: a scenario's turns with a column for each actor, and bots side by side.

use std::io::{Result, Write};

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::Inert;
use crate::protocol::ScenarioEntry;

const MOST_WIDTH: usize = 60;

fn cell(text: &str) -> String {
    let (text, mut width) = (Inert(&text.replace(['\n', '\t'], " ")).to_string(), 0);
    if text.width() <= MOST_WIDTH {
        return text;
    }
    let fits = |c: &char| {
        width += c.width().unwrap_or(0);
        width < MOST_WIDTH
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

pub(super) fn write_timeline(scenario: &ScenarioEntry, out: &mut impl Write) -> Result<()> {
    let head = ["turn".to_owned()].into_iter().chain(scenario.actors.iter().cloned()).collect();
    let row = |(number, (actor, what)): (usize, &(usize, String))| -> Vec<String> {
        let cells = (0..scenario.actors.len())
            .map(|column| if column == *actor { what.clone() } else { String::new() });
        [format!("{number:>4}")].into_iter().chain(cells).collect()
    };
    write_table(
        &[head].into_iter().chain((1..).zip(&scenario.turns).map(row)).collect::<Vec<_>>(),
        out,
    )
}

/// The rows are of one length.
pub(super) fn write_table(rows: &[Vec<String>], out: &mut impl Write) -> Result<()> {
    let rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(|text| cell(text)).collect()).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    rows.iter().try_for_each(|row| {
        let padded =
            |(cell, width): (&String, &usize)| format!("{cell}{:1$}", "", width - cell.width());
        writeln!(
            out,
            "  {}",
            row.iter().zip(&widths).map(padded).collect::<Vec<_>>().join(" │ ").trim_end()
        )
    })
}
