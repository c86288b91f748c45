//! Markdown to blocks that know where they stand in it.

mod blocks;
mod inlines;
mod padding;
mod prepared;

use std::panic::{AssertUnwindSafe, catch_unwind};

use blocks::Builder;
use padding::{MOST_PADDING, is_too_padded};
use prepared::Prepared;
use pulldown_cmark::{BrokenLink, Options, Parser};

use super::context::{Context, Definitions, LinkDefinition, Style};
use super::front_matter::split_front_matter;
use super::lines::newline_of;
use crate::model::{Attrs, Block, Content, MOST_DEPTH, Node, NodeType};

/// Why a text could not be read as Markdown, or as plain text.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ParseError {
    /// Its blocks nest too deeply to be walked safely.
    #[error("its lists and quotes nest more than {MOST_DEPTH} blocks deep")]
    TooDeep,
    /// Filling in its tables' short rows would take too much memory.
    #[error("the rows of its tables leave out more than {MOST_PADDING} cells; write them out")]
    TooPadded,
    /// The parser has a fault that this text brings out.
    #[error("the Markdown parser failed on it")]
    ParserFailed,
    /// It is binary, or in UTF-16.
    #[error("it holds a NUL byte, so it is not text; save the file as UTF-8")]
    NotText,
    /// A table's row has a cell that Markdown would drop.
    #[error(
        "a row of its table has more cells than the header; write a pipe inside a cell as `\\|`"
    )]
    SurplusCell,
}

pub(crate) struct Parsed {
    pub blocks: Vec<Block>,
    /// The text's own style and definitions.
    pub context: Context,
}

/// Whether nodes record their place in the text.
#[derive(Clone, Copy, PartialEq)]
enum Places {
    Keep,
    Drop,
}

pub(super) fn parse_document(text: &str) -> Result<(Node, Context), ParseError> {
    parse_whole(text, Places::Keep)
}

/// Reads a whole document that has no place in the input file.
pub(super) fn parse_replacement(text: &str) -> Result<Node, ParseError> {
    Ok(parse_whole(text, Places::Drop)?.0)
}

/// Reads a whole document as if it started with these link definitions, which then win.
pub(crate) fn parse_overridden(text: &str, definitions: &str) -> Result<Node, ParseError> {
    let (head, body) = text.split_at(body_start(text));
    parse_replacement(&[head, "\n", definitions, body].concat())
}

fn parse_whole(text: &str, places: Places) -> Result<(Node, Context), ParseError> {
    let body = body_start(text);
    let (front_matter, _) = split_front_matter(crate::files::without_bom(text));
    let Parsed { blocks, context } =
        parse(text, body, &Definitions::default(), places, Style::default())?;
    let attrs = Attrs::default().with(Attrs::FRONT_MATTER, front_matter);
    let root = Node::new(NodeType::Doc, attrs, Content::Blocks(blocks));
    Ok((root, Context { newline: newline_of(text), ..context }))
}

/// The offset past a byte-order mark and front matter.
pub(super) fn body_start(text: &str) -> usize {
    let rest = crate::files::without_bom(text);
    text.len() - rest.len() + split_front_matter(rest).1
}

/// Reads text that has no place in the input file.
pub(crate) fn parse_fragment(text: &str, context: &Context) -> Result<Parsed, ParseError> {
    let or_star = |sign: Option<char>| sign.or(Some('*'));
    let style = Style {
        italic: or_star(context.style.italic),
        bold: or_star(context.style.bold),
        ..Style::default()
    };
    parse(text, 0, &context.definitions, Places::Drop, style)
}

/// Reads some blocks of a document, which may refer to `definitions` elsewhere in it.
pub(super) fn parse_part(text: &str, definitions: &Definitions) -> Result<Parsed, ParseError> {
    parse(text, 0, definitions, Places::Keep, Style::default())
}

fn parse(
    text: &str,
    from: usize,
    known: &Definitions,
    places: Places,
    style: Style,
) -> Result<Parsed, ParseError> {
    // UTF-16 without a byte-order mark is valid UTF-8, and would read as nonsense.
    if memchr::memchr(0, text.as_bytes()).is_some() {
        return Err(ParseError::NotText);
    }
    let input = Prepared::new(text, from, &known.footnotes);
    if is_too_padded(&input.text) {
        return Err(ParseError::TooPadded);
    }
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS;
    let resolve = |link: BrokenLink<'_>| {
        let link = known.link(&link.reference)?;
        Some((link.href.clone().into(), link.title.clone().into()))
    };
    // Releases of the parser have panicked on rare input, which must cost one document, not the run.
    let parsed = catch_unwind(AssertUnwindSafe(|| {
        let parser = Parser::new_with_broken_link_callback(&input.text, options, Some(resolve));
        let mut builder = Builder::new(text, places);
        builder.context.style = style.clone();
        for (label, link) in parser.reference_definitions().iter() {
            builder.context.definitions.add_link(LinkDefinition {
                label: label.to_owned(),
                span: input.in_file(link.span.clone()).unwrap_or_default(),
                href: link.dest.to_string(),
                title: link.title.as_deref().unwrap_or_default().to_owned(),
            });
        }
        for (event, range) in parser.into_offset_iter() {
            if let Some(range) = input.in_file(range) {
                builder.event(&event, range)?;
            }
        }
        Ok(builder.finish())
    }));
    parsed.unwrap_or(Err(ParseError::ParserFailed))
}
