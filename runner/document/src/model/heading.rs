//! How headings are recognised, and how far their sections reach.

use std::fmt;
use std::hash::{Hash, Hasher};

use serde::ser::{Serialize, SerializeMap, Serializer};
use unicode_normalization::UnicodeNormalization;

use super::{Block, Node, Pattern, folded};
use crate::names::quoted;

/// A heading's words, ready to compare.
#[derive(Clone, Debug)]
pub struct HeadingText {
    /// Composed, with single spaces.
    pub plain: String,
    /// What is compared, in lower case. Text in ASCII is compared without it.
    folded: Option<String>,
}

impl HeadingText {
    pub fn new(text: &str) -> Self {
        let is_tidy = text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
            && text.trim_ascii() == text
            && !text.contains("  ");
        if is_tidy {
            return Self { plain: text.to_owned(), folded: None };
        }
        let plain: String = text.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect();
        // Going through upper case makes ß equal to ss.
        let caseless = folded(&plain).trim().to_uppercase().to_lowercase().nfc().collect();
        Self { plain, folded: Some(caseless) }
    }

    fn is_same(&self, other: &Self) -> bool {
        self.folded
            .as_ref()
            .unwrap_or(&self.plain)
            .eq_ignore_ascii_case(other.folded.as_ref().unwrap_or(&other.plain))
    }

    pub fn of(heading: &Node) -> Self {
        match heading.inline() {
            Some(inline) if inline.has_objects() => Self::new(&inline.plain()),
            inline => Self::new(inline.map_or("", |inline| inline.text())),
        }
    }
}

/// Recognises a heading, ignoring case and the spellings that a reader takes for the same.
#[derive(Clone, Debug)]
pub enum HeadingMatcher {
    Title(HeadingText),
    Pattern(Box<Pattern>),
}

impl HeadingMatcher {
    pub fn title(title: &str) -> Self {
        Self::Title(HeadingText::new(title))
    }

    pub fn pattern(pattern: &str) -> Result<Self, regex::Error> {
        let composed: String = pattern.nfc().collect();
        Ok(Self::Pattern(Box::new(Pattern::ignoring_case(&composed)?)))
    }

    pub fn matches(&self, heading: &HeadingText) -> bool {
        match self {
            Self::Title(title) => title.is_same(heading),
            Self::Pattern(pattern) => pattern.is_match(&heading.plain),
        }
    }

    /// Rules out most headings without putting their words in order.
    pub fn matches_node(&self, heading: &Node) -> bool {
        if let (Self::Title(HeadingText { plain, folded: None }), Some(inline)) =
            (self, heading.inline())
        {
            let ends = plain.bytes().rev().zip(inline.text().bytes().rev());
            let mut plain_ends = ends.take_while(|(_, own)| own.is_ascii_graphic());
            if plain_ends.any(|(wanted, own)| !wanted.eq_ignore_ascii_case(&own)) {
                return false;
            }
        }
        self.matches(&HeadingText::of(heading))
    }

    pub fn as_title(&self) -> Option<&str> {
        match self {
            Self::Title(title) => Some(&title.plain),
            Self::Pattern(_) => None,
        }
    }
}

impl PartialEq for HeadingMatcher {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Title(a), Self::Title(b)) => a.is_same(b),
            (Self::Pattern(a), Self::Pattern(b)) => a.as_str() == b.as_str(),
            _ => false,
        }
    }
}

impl Eq for HeadingMatcher {}

impl Hash for HeadingMatcher {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Title(title) => {
                title.folded.as_ref().unwrap_or(&title.plain).to_ascii_lowercase().hash(state)
            }
            Self::Pattern(pattern) => pattern.as_str().hash(state),
        }
    }
}

impl fmt::Display for HeadingMatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Title(title) => f.write_str(&quoted(&title.plain)),
            Self::Pattern(pattern) => write!(f, "matching /{pattern}/"),
        }
    }
}

impl Serialize for HeadingMatcher {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Title(title) => serializer.serialize_str(&title.plain),
            Self::Pattern(pattern) => {
                let mut map = serializer.serialize_map(Some(1))?;
                map.serialize_entry("pattern", pattern.as_str())?;
                map.end()
            }
        }
    }
}

/// The index of the next heading of the same or a higher level than `blocks[heading]`, or the end.
pub fn section_end(blocks: &[Block], heading: usize) -> usize {
    let level = blocks[heading].level();
    let ends = |block: &Block| block.level().is_some() && block.level() <= level;
    blocks[heading + 1..].iter().position(ends).map_or(blocks.len(), |count| heading + 1 + count)
}
