//! Finds the addresses in a block, and where each stands in the input file.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::LazyLock;

use docmuster_document::model::html::Placement;
use docmuster_document::model::{Inline, MarkType, Node, NodeType, OBJECT, Piece, html};
use regex::Regex;

/// Works out the bytes of the input file that a link stands at. Only a finding needs them.
type Locate<'a> = &'a dyn Fn() -> Option<Range<usize>>;

/// The signs of code and emphasis, which may stand between a link's text and its brackets.
const MARK_SIGNS: [char; 4] = ['`', '*', '_', '~'];

/// Visits each address in a block that was read from `source`.
pub(super) fn each_address(
    block: &Node,
    source: &str,
    with_bare_urls: bool,
    visit: &mut impl FnMut(&str, Locate<'_>),
) {
    let Some(inline) = block.inline() else {
        return html_addresses(block, &|| Some(block.span?.range()), source, visit);
    };
    let mut open_link = None;
    for piece in inline.pieces() {
        let link = piece.marks.get(MarkType::Link);
        let new_link = link.filter(|_| link != open_link);
        if let Some(href) = new_link.and_then(|link| link.attrs.text("href")) {
            visit(href, &|| link_bytes(inline, &piece, source));
        }
        open_link = link;
        if let Some(object) = piece.object {
            let locate = || inline.map.locate_range(piece.range());
            if let Some(address) = object.attrs.text("src") {
                visit(address, &locate);
            }
            html_addresses(object, &locate, source, visit);
        }
    }
    if with_bare_urls && block.kind != NodeType::CodeBlock {
        bare_urls(inline, source, visit);
    }
}

/// The link whose text begins with the piece `first`, from its first bracket to its last.
fn link_bytes(inline: &Inline, first: &Piece<'_>, source: &str) -> Option<Range<usize>> {
    let text_start = inline.map.locate(first.start)?;
    let before = source[..text_start].trim_end_matches(MARK_SIGNS);
    let start = before.strip_suffix(['[', '<']).map_or(text_start, str::len);
    Some(start..link_end(inline, first, source).unwrap_or(start))
}

/// The source map has only text. Between a link's text and the next lie the rest of the link, and
/// then only signs that close or open other marks.
fn link_end(inline: &Inline, first: &Piece<'_>, source: &str) -> Option<usize> {
    let link = first.marks.get(MarkType::Link);
    let pieces = inline.pieces_in(first.start..inline.len());
    let last = pieces.take_while(|piece| piece.marks.get(MarkType::Link) == link).last()?;
    let text_end = last.range().end;
    let from = inline.map.after(text_end)?;
    let to = if text_end == inline.len() {
        inline.map.extent?.end()
    } else {
        inline.map.locate(text_end)?
    };
    let is_other_markup = |c| MARK_SIGNS.contains(&c) || matches!(c, '[' | '<' | ' ');
    let rest = source.get(from..to)?.trim_end_matches(is_other_markup);
    rest.ends_with([')', ']', '>']).then_some(from + rest.len())
}

/// The `href` and `src` attributes of a node of raw HTML.
fn html_addresses(
    node: &Node,
    locate: Locate<'_>,
    source: &str,
    visit: &mut impl FnMut(&str, Locate<'_>),
) {
    let Some(html) = node.attrs.text("source") else { return };
    let placement = LazyCell::new(|| Some(Placement::new(html, source, locate()?.start)));
    for address in html::attributes(html).filter(|it| it.is_any_of(&["href", "src"])) {
        visit(&address.value(), &|| Some(placement.as_ref()?.in_file(address.value_range.clone())));
    }
}

/// URLs in prose, of which GitHub makes links.
fn bare_urls(inline: &Inline, source: &str, visit: &mut impl FnMut(&str, Locate<'_>)) {
    static START: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"https?://|www\.").ok());
    let (text, mut done) = (inline.text(), 0);
    let is_prose = |at| {
        inline
            .run_at(at)
            .is_some_and(|run| !run.marks.has(MarkType::Link) && !run.marks.has(MarkType::Code))
    };
    for start in START.iter().flat_map(|pattern| pattern.find_iter(text)).map(|found| found.start())
    {
        if start < done || !is_prose(start) || text[..start].ends_with(char::is_alphanumeric) {
            continue;
        }
        done = text[start..]
            .find(|c: char| c.is_whitespace() || c == '<' || OBJECT.contains(c))
            .map_or(text.len(), |length| start + length);
        // As it is spelt, since what reads as emphasis here is part of the address.
        let spelt = inline
            .map
            .before(start)
            .zip(inline.map.after(done))
            .and_then(|(from, to)| source.get(from..to));
        let url = spelt
            .unwrap_or(&text[start..done])
            .trim_end_matches(['.', ',', ':', ';', '!', '?', ')', '"', '\'']);
        visit(&[if url.starts_with('w') { "http://" } else { "" }, url].concat(), &|| {
            let from = inline.map.locate(start)?;
            Some(from..from + spelt.map_or(0, |_| url.len()))
        });
    }
}
