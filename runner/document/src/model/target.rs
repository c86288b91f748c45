//! Aiming at a part of a document: by section, then by path or by node.

use std::ops::Range;

use memchr::memmem::Finder;
use serde::Serialize;

use super::{Block, HeadingMatcher, HeadingText, Inline, Node, Path, Phrase, section_end};
use crate::names::{self, counted, quoted};

/// With nothing set, it aims at the root.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Target {
    /// Nested headings, outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub section: Vec<HeadingMatcher>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Path,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<NodeQuery>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NodeQuery {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub containing: Option<String>,
}

/// What a target found: a block, the root, or a section's body.
#[derive(Clone, Debug)]
pub struct Place<'a> {
    /// For a section, the root.
    pub node: &'a Node,
    pub path: Path,
    /// The children of `node` that are meant.
    pub range: Range<usize>,
    /// For a section, the index of its heading.
    pub heading: Option<usize>,
}

pub struct TextMatch<'a> {
    pub path: Path,
    pub inline: &'a Inline,
    pub range: Range<usize>,
}

/// Why a target found no single place.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Miss {
    #[error("there is no section {section}{}", .near.as_ref().map_or(String::new(), |(_, title)| format!("; the nearest heading is {}", quoted(title))))]
    NoSection { section: String, near: Option<(usize, String)> },
    #[error("there are {} sections {section}; name the heading above the one you mean too, as in [\"Outer\", \"Inner\"]", .headings.len())]
    ManySections { section: String, headings: Vec<usize> },
    #[error("there is no block at path {path:?}: {holder} has {}", counted(*.children, "block"))]
    NoBlock { path: Path, holder: String, children: usize },
    #[error("there is no {0}")]
    NoNode(String),
    #[error("there is more than one {query}: at paths {:?} and {:?}; use `path`, or more text in `containing`", .paths[0], .paths[1])]
    ManyNodes { query: String, paths: Vec<Path> },
}

impl Miss {
    /// The block that a person should look at.
    pub fn culprit(&self) -> Option<Path> {
        match self {
            Self::NoSection { near, .. } => near.as_ref().map(|&(index, _)| vec![index]),
            Self::ManySections { headings, .. } => Some(vec![headings[1]]),
            Self::ManyNodes { paths, .. } => Some(paths[1].clone()),
            Self::NoBlock { .. } | Self::NoNode(_) => None,
        }
    }

    pub fn is_absence(&self) -> bool {
        !matches!(self, Self::ManySections { .. } | Self::ManyNodes { .. })
    }
}

impl Target {
    pub fn resolve<'a>(&self, root: &'a Node) -> Result<Place<'a>, Miss> {
        self.resolve_in(self.section_in(root)?)
    }

    /// The section, or the root if the target names none.
    pub fn section_in<'a>(&self, root: &'a Node) -> Result<Place<'a>, Miss> {
        self.section.iter().try_fold(Place::of(root, Vec::new()), Place::section)
    }

    /// The path or the node, within a section.
    pub fn resolve_in<'a>(&self, within: Place<'a>) -> Result<Place<'a>, Miss> {
        match &self.node {
            Some(query) => within.query(query),
            None => within.descend(&self.path),
        }
    }
}

impl<'a> Place<'a> {
    pub fn of(node: &'a Node, path: Path) -> Self {
        Self { node, path, range: 0..node.children().len(), heading: None }
    }

    /// The body of the section that starts at child `heading` of the root.
    pub fn body(root: &'a Node, heading: usize) -> Self {
        let range = heading + 1..section_end(root.children(), heading);
        Self { node: root, path: Vec::new(), range, heading: Some(heading) }
    }

    pub fn children(&self) -> &'a [Block] {
        &self.node.children()[self.range.clone()]
    }

    /// The path of the child with this index in `node`.
    pub fn child_path(&self, index: usize) -> Path {
        [self.path.as_slice(), &[index]].concat()
    }

    /// The headings among the children, each with its index in `node`.
    pub fn headings(&self) -> impl Iterator<Item = (usize, &'a Node)> + use<'a> {
        let children = self.range.clone().zip(self.children());
        children
            .filter(|(_, block)| block.level().is_some())
            .map(|(index, block)| (index, &**block))
    }

    /// Such as `the paragraph at [2]`.
    pub fn describe(&self) -> String {
        if self.path.is_empty() {
            self.name()
        } else {
            format!("{} at {:?}", self.name(), self.path)
        }
    }

    /// Such as `the section "Risks"` or `the paragraph`, which stay true when blocks move.
    pub fn name(&self) -> String {
        match self.heading {
            Some(index) => {
                format!(
                    "the section {}",
                    quoted(&HeadingText::of(&self.node.children()[index]).plain)
                )
            }
            None if self.path.is_empty() => "the document".to_owned(),
            None => format!("the {}", self.node.kind),
        }
    }

    /// Visits the block itself, unless this is a section, and every block below.
    pub fn walk(&self, mut visit: impl FnMut(&[usize], &'a Node)) {
        let mut path = self.path.clone();
        if self.heading.is_none() {
            visit(&path, self.node);
        }
        for (index, child) in self.range.clone().zip(self.children()) {
            path.push(index);
            child.walk(&mut path, &mut visit);
            path.pop();
        }
    }

    /// Every exact match of some text, in document order.
    pub fn find(&self, finder: &Finder<'_>) -> Vec<TextMatch<'a>> {
        let mut found = Vec::new();
        self.walk(|path, node| {
            if let Some(inline) = node.inline() {
                let matches = inline.find(finder);
                found.extend(matches.map(|range| TextMatch { path: path.to_vec(), inline, range }));
            }
        });
        found
    }

    fn section(self, wanted: &HeadingMatcher) -> Result<Self, Miss> {
        let texts = || self.headings().map(|(index, node)| (index, HeadingText::of(node)));
        let matching: Vec<usize> = self
            .headings()
            .filter(|(_, node)| wanted.matches_node(node))
            .map(|(index, _)| index)
            .collect();
        let section = || match self.heading {
            Some(_) => format!("{wanted} in {}", self.describe()),
            None => wanted.to_string(),
        };
        match matching.as_slice() {
            &[only] => Ok(Self::body(self.node, only)),
            [] => {
                let headings: Vec<(usize, HeadingText)> = texts().collect();
                let titles = headings.iter().map(|(_, text)| text.plain.as_str());
                let nearest = wanted.as_title().and_then(|title| names::nearest(title, titles));
                let near = headings.iter().find(|(_, text)| Some(text.plain.as_str()) == nearest);
                let near = near.map(|(index, text)| (*index, text.plain.clone()));
                Err(Miss::NoSection { section: section(), near })
            }
            _ => Err(Miss::ManySections { section: section(), headings: matching }),
        }
    }

    fn descend(self, path: &[usize]) -> Result<Self, Miss> {
        path.iter().try_fold(self, |place, &index| match place.children().get(index) {
            Some(child) => Ok(Self::of(child, place.child_path(place.range.start + index))),
            None => Err(Miss::NoBlock {
                path: path.to_vec(),
                holder: place.describe(),
                children: place.range.len(),
            }),
        })
    }

    /// The blocks of a type in which `count` finds something, or all of them without it.
    fn blocks(
        &self,
        kind: &str,
        count: Option<&dyn Fn(&Inline) -> usize>,
    ) -> Vec<(Path, &'a Node)> {
        let count_in = |node: &Node| {
            let count = count?;
            let mut total = 0;
            node.walk(&mut Vec::new(), &mut |_, block| total += block.inline().map_or(0, count));
            Some(total)
        };
        let mut found: Vec<(Path, &Node)> = Vec::new();
        self.walk(|path, node| {
            if node.kind.name() != kind {
                return;
            }
            let own = count_in(node);
            if own != Some(0) {
                // A list item holds the text of the items nested in it, but is not the one meant.
                found.pop_if(|(outer, outer_node)| {
                    own.is_some() && path.starts_with(outer) && count_in(outer_node) == own
                });
                found.push((path.to_vec(), node));
            }
        });
        found
    }

    /// Exact text comes first, so that it can tell apart two blocks that read the same.
    fn blocks_containing(&self, kind: &str, text: &str) -> Vec<(Path, &'a Node)> {
        let finder = Finder::new(text);
        let exact = self.blocks(kind, Some(&|inline| inline.find(&finder).count()));
        if !exact.is_empty() {
            return exact;
        }
        let phrase = Phrase::new(text);
        self.blocks(kind, Some(&|inline| phrase.find_in(&inline.plain()).len()))
    }

    fn query(self, query: &NodeQuery) -> Result<Self, Miss> {
        let mut found = match &query.containing {
            Some(text) => self.blocks_containing(&query.kind, text),
            None => self.blocks(&query.kind, None),
        };
        let describe = || {
            let text =
                query.containing.as_deref().map(|text| format!(" containing {}", quoted(text)));
            format!("`{}`{} in {}", query.kind, text.unwrap_or_default(), self.describe())
        };
        match found.len() {
            0 => Err(Miss::NoNode(describe())),
            1 => Ok(Self::of(found[0].1, found.remove(0).0)),
            _ => {
                let paths = found.into_iter().map(|(path, _)| path).collect();
                Err(Miss::ManyNodes { query: describe(), paths })
            }
        }
    }
}
