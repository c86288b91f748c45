//! Requirements on what a document says.

use memchr::memmem::Finder;
use serde_json::Value;

use super::bounds::Bounds;
use super::read::Setting;
use super::{Findings, Rule};
use crate::input::{Field, Table};
use crate::model::{Block, Content, Node, NodeType, Piece, Place};
use crate::names::{counted, quoted};

pub struct ExactText(String);

impl ExactText {
    pub fn read(table: &mut Table<'_>, setting: &Setting<'_>) -> Option<Self> {
        let text = table.need("text")?.string()?;
        match &setting.aim {
            Some(aim) if !aim.is_section && aim.types == [setting.schema.top()] => {
                table.field().reject(
                    "`exact_text` aims at the whole document, which is not a text block",
                    "aim at one block with `path`, `node` or `section`",
                )
            }
            _ => Some(Self(text)),
        }
    }
}

impl Rule for ExactText {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let (path, block) = match (place.heading, place.children()) {
            (Some(_), [only]) => (place.child_path(place.range.start), &**only),
            _ => (place.path.clone(), place.node),
        };
        let Some(inline) = block.inline() else {
            let message = format!("{} is not one text block", place.describe());
            return findings.at_place(place, message).compared(&*self.0, Value::Null);
        };
        let message = match inline.pieces().find_map(|piece| piece.object) {
            Some(object) => {
                format!("expected only text, but the block has an inline `{}`", object.kind)
            }
            None if inline.text() == self.0 => return,
            None => format!("expected {}, found {}", quoted(&self.0), quoted(inline.text())),
        };
        findings.at_block(&path, message).compared(&*self.0, inline.plain());
    }
}

pub struct Occurrences {
    text: String,
    finder: Finder<'static>,
    bounds: Bounds,
}

impl Occurrences {
    pub fn read(table: &mut Table<'_>) -> Option<Self> {
        let (text, bounds) = (table.need("text").and_then(Field::filled), Bounds::read(table));
        Some(Self {
            text: text?.to_owned(),
            finder: Finder::new(text?).into_owned(),
            bounds: bounds?,
        })
    }
}

impl Rule for Occurrences {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let matches = place.find(&self.finder);
        let Err(missed) = self.bounds.check(matches.len()) else { return };
        let (text, times) = (quoted(&self.text), counted(matches.len(), "time"));
        let message =
            format!("{text} occurs {times} in {}, expected {}", place.describe(), missed.wanted);
        let finding = match matches.get(self.bounds.max) {
            Some(surplus) => {
                findings.at_text(&surplus.path, surplus.inline, surplus.range.start, message)
            }
            None => findings.at_place(place, message),
        };
        finding.compared(missed.bound, matches.len());
    }
}

pub struct NotEmpty;

impl Rule for NotEmpty {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let filled = match place.node.content {
            Content::Blocks(_) => place.children().iter().any(is_content),
            _ => has_content(place.node),
        };
        if !filled {
            findings
                .at_place(place, format!("{} is empty", place.describe()))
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
        None => !piece.text.trim().is_empty(),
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
