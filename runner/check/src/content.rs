//! Requirements on what a part of a document holds: anything at all, ticked boxes, or a table.

use docmuster_document::input::{Field, Table};
use docmuster_document::model::{
    Block, Content, HeadingMatcher, HeadingText, Node, NodeType, Path, Pattern, Piece, Place,
    folded,
};
use docmuster_document::names;
use docmuster_document::names::{counted, quoted};
use docmuster_document::targeting::{read_heading, read_pattern};
use serde_json::Value;

use super::bounds::Bounds;
use super::{Findings, Rule};

pub(crate) struct NotEmpty;

impl Rule for NotEmpty {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let filled = match place.node.content {
            Content::Blocks(_) => place.children().iter().any(is_content),
            _ => has_content(place.node),
        };
        if !filled {
            findings
                .at_place(place, format!("{} is empty", place.name()))
                .compared("content", Value::Null);
        }
    }
}

fn is_content(block: &Block) -> bool {
    block.kind != NodeType::Heading && has_content(block)
}

fn has_content(node: &Node) -> bool {
    let shows = |piece: Piece<'_>| match piece.object {
        Some(object) => !piece.is_hard_break() && has_content(object),
        None => !folded(piece.text).trim().is_empty(),
    };
    match &node.content {
        Content::Blocks(children) => children.iter().any(is_content),
        Content::Inline(inline) => inline.pieces().any(shows),
        Content::Leaf => !node.attrs.text("source").is_some_and(is_only_comments),
    }
}

fn is_only_comments(html: &str) -> bool {
    let mut rest = html.trim_start();
    while rest.starts_with("<!--") {
        rest = rest[2..].split_once("-->").map_or("", |(_, after)| after.trim_start());
    }
    rest.is_empty()
}

pub(crate) struct Checklist(Option<Pattern>);

impl Checklist {
    pub(crate) fn read(table: &mut Table<'_>) -> Option<Self> {
        table
            .get("pattern")
            .map_or(Some(Self(None)), |field| Some(Self(Some(read_pattern(field, Pattern::new)?))))
    }
}

impl Rule for Checklist {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let mut boxes = 0;
        place.walk(|path, item| {
            let Some(checked) = item.attrs.get("checked") else { return };
            let text = item
                .children()
                .first()
                .and_then(|block| Some(block.inline()?.plain()))
                .unwrap_or_default();
            if self.0.as_ref().is_none_or(|pattern| pattern.is_match(&text)) {
                boxes += 1;
                if checked != true {
                    findings
                        .at_block(path, format!("the box {} is not ticked", quoted(&text)))
                        .compared(true, false);
                }
            }
        });
        if boxes == 0 {
            let matching =
                self.0.as_ref().map(|pattern| format!(" matching /{pattern}/")).unwrap_or_default();
            findings
                .at_place(place, format!("{} has no check box{matching}", place.name()))
                .compared(1, 0);
        }
    }
}

pub(crate) struct HasTable {
    columns: Vec<HeadingMatcher>,
    min_rows: usize,
    ordered: bool,
    extra: bool,
}

impl HasTable {
    pub(crate) fn read(table: &mut Table<'_>) -> Option<Self> {
        let columns =
            table.get("columns").map_or(Some(Vec::new()), |field| field.some(read_heading));
        let min_rows = table.get("min_rows").and_then(Field::count).unwrap_or(0);
        let (ordered, extra) = (table.flag("ordered", true), table.flag("extra", true));
        Some(Self { columns: columns?, min_rows, ordered, extra })
    }

    /// What is wrong with a table's header, each with a hint that may change while it stays.
    fn faults(&self, header: &[HeadingText]) -> Vec<(String, String)> {
        let fits = |wanted: &HeadingMatcher| header.iter().any(|column| wanted.matches(column));
        let missing = self.columns.iter().filter(|wanted| !fits(wanted)).map(|wanted| {
            let titles = header.iter().map(|column| &*column.plain);
            let near = wanted.as_title().and_then(|title| names::nearest(title, titles));
            let hint =
                near.map(|near| format!("; the nearest is {}", quoted(near))).unwrap_or_default();
            (format!("the table has no column {wanted}"), hint)
        });
        let mut faults: Vec<_> = missing.collect();
        let mut rest = header.iter();
        if faults.is_empty()
            && self.ordered
            && !self.columns.iter().all(|wanted| rest.any(|column| wanted.matches(column)))
        {
            let order: Vec<String> = self.columns.iter().map(ToString::to_string).collect();
            faults.push((
                format!("the table's columns are not in the order {}", order.join(", ")),
                String::new(),
            ));
        }
        let strangers = header.iter().filter(|column| {
            !self.extra && !self.columns.iter().any(|wanted| wanted.matches(column))
        });
        faults.extend(strangers.map(|column| {
            (
                format!("the column {} is not one of those allowed", quoted(&column.plain)),
                String::new(),
            )
        }));
        faults
    }
}

impl Rule for HasTable {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let mut tables: Vec<(Path, Vec<HeadingText>, usize)> = Vec::new();
        place.walk(|path, node| {
            if let (NodeType::Table, [header, rows @ ..]) = (node.kind, node.children()) {
                let header = header
                    .children()
                    .iter()
                    .flat_map(|cell| cell.children())
                    .map(|text| HeadingText::of(text));
                tables.push((path.to_vec(), header.collect(), rows.len()));
            }
        });
        // The table that comes nearest is the one that the writer meant.
        let distance = |(_, header, rows): &&(_, Vec<_>, usize)| {
            (self.faults(header).len(), *rows < self.min_rows)
        };
        let expected = serde_json::json!(self.columns);
        let Some((path, header, rows)) = tables.iter().min_by_key(distance) else {
            return findings
                .at_place(place, format!("{} has no table", place.name()))
                .compared(expected, Value::Null);
        };
        for (fault, hint) in self.faults(header) {
            let actual: Vec<&str> = header.iter().map(|column| &*column.plain).collect();
            findings.at_block(path, fault).detail(&hint).compared(expected.clone(), actual);
        }
        if let Err(missed) = (Bounds { min: self.min_rows, max: usize::MAX }).check(*rows) {
            let message = format!(
                "the table has {} below its header, expected {}",
                counted(*rows, "row"),
                missed.wanted
            );
            findings
                .at_block(path, message)
                .missed(&format!("table rows in {}", place.name()), &missed);
        }
    }
}
