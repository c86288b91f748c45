use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use docmuster_document::model::html::Token;
use docmuster_document::model::{Node, NodeType, html};
use docmuster_document::names;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::NEIGHBOURS;

/// What may follow the `#` of a link to one document, as GitHub renders it.
pub(crate) struct Anchors(BTreeSet<String>);

impl Anchors {
    pub(crate) fn of(root: &Node) -> Self {
        let mut collector = Collector::default();
        root.walk(&mut Vec::new(), &mut |_, block| collector.add_block(block));
        let all = collector.slugs.into_keys().chain(collector.ids);
        Self(all.map(|anchor| if anchor.is_ascii() { anchor } else { composed(&anchor) }).collect())
    }

    pub(crate) fn has(&self, anchor: &str) -> bool {
        let anchor = composed(anchor.strip_prefix("user-content-").unwrap_or(anchor));
        let is_line =
            |text: &str| text.strip_prefix('L').is_some_and(|rest| rest.parse::<u32>().is_ok());
        self.0.contains(&anchor)
            || self.0.contains(&anchor.to_lowercase())
            || ["top", "readme"].iter().any(|own| anchor.eq_ignore_ascii_case(own))
            || anchor.split('-').all(is_line)
    }

    pub(crate) fn nearest(&self, anchor: &str) -> Option<&str> {
        let slug = composed(&slug(anchor));
        let first =
            self.0.range::<String, _>(..&slug).rev().take(NEIGHBOURS).last().unwrap_or(&slug);
        names::nearest(
            &slug,
            self.0.range::<String, _>(first..).take(2 * NEIGHBOURS).map(String::as_str),
        )
    }
}

#[derive(Default)]
struct Collector {
    /// Each with the number of later headings that wanted it too.
    slugs: HashMap<String, usize>,
    ids: Vec<String>,
    /// The text so far of an `<h1>` to `<h6>` that is open.
    html_heading: Option<String>,
}

impl Collector {
    fn add_block(&mut self, block: &Node) {
        let pieces = || block.inline().into_iter().flat_map(|inline| inline.pieces());
        if block.kind == NodeType::Heading {
            let texts = pieces().filter(|piece| piece.object.is_none());
            self.add_heading(&texts.map(|piece| piece.text).collect::<String>());
        }
        for piece in pieces() {
            match piece.object {
                Some(object) => self.add_html(object),
                None => self.add_text(piece.text),
            }
        }
        self.add_html(block);
        self.end_html_heading();
    }

    fn add_html(&mut self, node: &Node) {
        for token in node.attrs.text("source").into_iter().flat_map(html::tokens) {
            match token {
                Token::Text(text, _) => self.add_text(&html::decoded(text)),
                Token::Tag(tag) => {
                    let ids = tag.attributes().filter(|it| it.is_any_of(&["id", "name"]));
                    self.ids.extend(ids.map(|id| id.value().into_owned()));
                    if tag.is_heading() {
                        self.end_html_heading();
                        self.html_heading = (!tag.is_closing).then(String::new);
                    }
                }
            }
        }
    }

    fn add_text(&mut self, text: &str) {
        if let Some(heading) = &mut self.html_heading {
            heading.push_str(text);
        }
    }

    fn end_html_heading(&mut self) {
        if let Some(heading) = self.html_heading.take() {
            self.add_heading(&heading);
        }
    }

    /// The second heading of a name gets `-1`, and so on.
    fn add_heading(&mut self, heading: &str) {
        let base = slug(heading);
        let mut slug = base.clone();
        while self.slugs.contains_key(&slug) {
            let repeats = self.slugs.entry(base.clone()).or_default();
            *repeats += 1;
            slug = format!("{base}-{repeats}");
        }
        self.slugs.insert(slug, 0);
    }
}

/// GitHub keeps letters, marks, decimal digits and connectors such as `_`, as of Unicode 13.
fn slug(heading: &str) -> String {
    static DROPPED: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"[^\p{Alphabetic}\p{M}\p{Nd}\p{Pc} -]|\P{Age=13.0}").ok());
    let mut slug = heading.to_lowercase();
    slug.retain(|c| !c.is_ascii() || c.is_ascii_alphanumeric() || " -_".contains(c));
    if !slug.is_ascii()
        && let Some(dropped) = &*DROPPED
    {
        slug = dropped.replace_all(&slug, "").into_owned();
    }
    slug.replace(' ', "-")
}

fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}
