use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{NEIGHBOURS, html};
use crate::model::{Node, NodeType};
use crate::names;

/// What may follow the `#` of a link to one document, as GitHub renders it.
pub struct Anchors(BTreeSet<String>);

impl Anchors {
    pub fn of(root: &Node) -> Self {
        let (mut slugs, mut ids) = (Slugs::default(), Vec::new());
        root.walk(&mut Vec::new(), &mut |_, block| {
            let pieces = || block.inline().into_iter().flat_map(|inline| inline.pieces());
            if block.kind == NodeType::Heading {
                slugs.add(
                    &pieces()
                        .filter(|piece| piece.object.is_none())
                        .map(|piece| piece.text)
                        .collect::<String>(),
                );
            }
            let nodes = pieces().filter_map(|piece| piece.object.map(AsRef::as_ref)).chain([block]);
            for source in nodes.filter_map(|node| node.attrs.text("source")) {
                let names = html::attributes(source).filter(|(name, _)| {
                    name.eq_ignore_ascii_case("id") || name.eq_ignore_ascii_case("name")
                });
                ids.extend(names.map(|(_, id)| composed(id)));
                html::headings(source).for_each(|heading| slugs.add(&heading));
            }
        });
        slugs.taken.extend(ids);
        Self(slugs.taken)
    }

    pub fn has(&self, anchor: &str) -> bool {
        let anchor = composed(anchor.strip_prefix("user-content-").unwrap_or(anchor));
        let is_line =
            |text: &str| text.strip_prefix('L').is_some_and(|rest| rest.parse::<u32>().is_ok());
        self.0.contains(&anchor)
            || self.0.contains(&anchor.to_lowercase())
            || ["top", "readme"].iter().any(|own| anchor.eq_ignore_ascii_case(own))
            || anchor.split('-').all(is_line)
    }

    pub fn nearest(&self, anchor: &str) -> Option<&str> {
        let slug = slug(anchor);
        let first =
            self.0.range::<String, _>(..&slug).rev().take(NEIGHBOURS).last().unwrap_or(&slug);
        names::nearest(
            &slug,
            self.0.range::<String, _>(first..).take(2 * NEIGHBOURS).map(String::as_str),
        )
    }
}

/// Gives the second heading of a name `-1`, and so on.
#[derive(Default)]
struct Slugs {
    taken: BTreeSet<String>,
    repeats: std::collections::HashMap<String, usize>,
}

impl Slugs {
    fn add(&mut self, heading: &str) {
        let base = slug(heading);
        let mut slug = base.clone();
        while !self.taken.insert(slug) {
            let repeats = self.repeats.entry(base.clone()).or_default();
            *repeats += 1;
            slug = format!("{base}-{repeats}");
        }
    }
}

fn slug(heading: &str) -> String {
    let keep = |c: char| match c {
        ' ' => Some('-'),
        _ => (c.is_alphanumeric() || c == '-' || c == '_' || !c.is_ascii() && is_combining_mark(c))
            .then_some(c),
    };
    composed(heading).to_lowercase().chars().filter_map(keep).collect()
}

fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}
