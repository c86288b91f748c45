//! A scenario's turns as a table, with a column for each actor.

use std::io::{Result, Write};

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::Inert;
use crate::protocol::ScenarioEntry;

const MOST_WIDTH: usize = 44;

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

pub fn write(scenario: &ScenarioEntry, out: &mut impl Write) -> Result<()> {
    let head: Vec<String> = scenario.actors.iter().map(|actor| cell(actor)).collect();
    let row = |(actor, what): &(usize, String)| -> Vec<String> {
        (0..head.len())
            .map(|column| if column == *actor { cell(what) } else { String::new() })
            .collect()
    };
    let rows: Vec<Vec<String>> =
        [head.clone()].into_iter().chain(scenario.turns.iter().map(row)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..head.len()).map(width).collect();
    for (number, row) in rows.iter().enumerate() {
        let padded =
            |(cell, width): (&String, &usize)| format!(" │ {cell}{:1$}", "", width - cell.width());
        let cells: String = row.iter().zip(&widths).map(padded).collect();
        let turn = if number == 0 { "turn".to_owned() } else { number.to_string() };
        writeln!(out, "  {turn:>4}{}", cells.trim_end())?;
    }
    Ok(())
}
