//! Makes a brief from a template document.

use std::collections::HashSet;
use std::sync::LazyLock;

use docmuster_document::format::unfenced;
use docmuster_document::input::SyntaxError;
use docmuster_document::model::{HeadingText, Node, OBJECT, Piece, Place, folded};
use regex::Regex;
use serde_json::{Value, json};

#[derive(Debug, thiserror::Error)]
pub enum DeriveError {
    #[error("its front matter is {0}")]
    FrontMatter(#[from] SyntaxError),
    #[error("it has no headings and no front matter")]
    Empty,
}

const ANY: &str = ".+";

/// A heading of the template.
#[derive(PartialEq)]
struct Wanted {
    /// As it is written, and without the note that it is optional.
    titles: Vec<String>,
    /// If it has a placeholder.
    pattern: Option<String>,
    optional: bool,
    level: usize,
}

/// A brief, as JSON, that requires the template's front matter keys and sections.
pub fn derive(template: &Node) -> Result<Value, DeriveError> {
    let mut brief = Deriving::default();
    if let Some((text, syntax)) = template.front_matter().map(unfenced) {
        let keys = syntax.keys(&text)?;
        if !keys.is_empty() {
            brief.add(
                "metadata",
                json!({ "kind": "metadata", "schema": { "type": "object", "required": keys } }),
            );
        }
    }
    let whole = Place::of(template, Vec::new());
    let titles: Vec<usize> = whole
        .headings()
        .filter(|(_, heading)| heading.level() == Some(1))
        .map(|(index, _)| index)
        .collect();
    match titles[..] {
        // A lone first-level heading at the top is the title, which each document has its own of.
        [title] if whole.headings().next().is_some_and(|(first, _)| first == title) => {
            brief.add(
                "title",
                json!({ "kind": "sections", "level": 1, "headings": [{ "pattern": ANY }] }),
            );
            brief.sections(&Place::body(template, title), &[]);
        }
        _ => brief.sections(&whole, &[]),
    }
    if brief.requirements.is_empty() {
        return Err(DeriveError::Empty);
    }
    Ok(
        json!({ "version": 1, "objective": "Follow the template.", "requirements": brief.requirements }),
    )
}

#[derive(Default)]
struct Deriving {
    requirements: Vec<Value>,
    ids: HashSet<String>,
}

impl Deriving {
    fn add(&mut self, name: &str, keys: Value) {
        let ids = (1..).map(|nth| if nth == 1 { name.to_owned() } else { format!("{name}-{nth}") });
        let id = ids.into_iter().find(|id| self.ids.insert(id.clone()));
        let keys = keys.as_object().cloned().into_iter().flatten();
        self.requirements.push([("id".to_owned(), id.into())].into_iter().chain(keys).collect());
    }

    /// Requires the highest headings in a place, and then those below each.
    fn sections(&mut self, place: &Place<'_>, parents: &[&Wanted]) {
        let Some(level) = place.headings().filter_map(|(_, heading)| heading.level()).min() else {
            return;
        };
        let headings = place.headings().filter(|(_, heading)| heading.level() == Some(level));
        let wanted: Vec<(usize, Wanted)> =
            headings.filter_map(|(index, heading)| Some((index, Wanted::of(heading)?))).collect();
        let count = |one: &Wanted| wanted.iter().filter(|(_, other)| other == one).count();
        let alike = |(_, a): &(usize, Wanted), (_, b): &(usize, Wanted)| {
            a == b || a.pattern.is_some() && a.pattern == b.pattern
        };
        let entries: Vec<Value> =
            wanted.chunk_by(alike).map(|run| run[0].1.entry(run.len() > 1)).collect();
        if entries.is_empty() {
            return;
        }
        let mut keys = json!({ "kind": "sections" });
        let mut name = "sections".to_owned();
        if let Some(parent) = parents.last() {
            let fixed: Vec<Value> = parents
                .iter()
                .filter(|parent| parent.pattern.is_none())
                .map(|parent| parent.matcher())
                .collect();
            if !fixed.is_empty() {
                keys["section"] = fixed.into();
            }
            if let Some(pattern) = &parent.pattern {
                keys["each"] = json!({ "level": parent.level, "pattern": pattern });
            }
            // A missing parent is reported once, by the requirement above.
            keys["if_present"] = true.into();
            let words = parent.titles[0]
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty());
            name = words.chain(["sections"]).collect::<Vec<_>>().join("-").to_lowercase();
        }
        (keys["level"], keys["headings"]) = (level.into(), entries.into());
        self.add(&name, keys);
        // Only one level can go by `each`, and a pattern for anything would take in its siblings too.
        let can_aim_at = |one: &Wanted| match one.pattern.as_deref() {
            _ if parents.iter().any(|parent| parent.pattern.is_some()) => false,
            Some(ANY) => wanted.iter().all(|(_, other)| other.pattern == one.pattern),
            Some(_) => true,
            None => count(one) == 1,
        };
        for (index, heading) in
            wanted.chunk_by(alike).map(|run| &run[0]).filter(|(_, heading)| can_aim_at(heading))
        {
            self.sections(&Place::body(place.node, *index), &[parents, &[heading]].concat());
        }
    }
}

fn is_placeholder(tag: &str) -> bool {
    const HTML: [&str; 12] = [
        "<a>", "<b>", "<br>", "<code>", "<em>", "<i>", "<kbd>", "<small>", "<span>", "<strong>",
        "<sub>", "<sup>",
    ];
    !tag.contains(['=', '/', '!']) && !HTML.contains(&tag)
}

/// Brackets may be gone from a heading's text, where they have become a link.
fn loosely(text: &str) -> String {
    regex::escape(&folded(text)).replace("\\[", "\\[?").replace("\\]", "\\]?")
}

impl Wanted {
    fn of(heading: &Node) -> Option<Self> {
        static OPTIONAL: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"(?i)\s*[(\[]optional\b[^)\]]*[)\]]").ok());
        static PLACEHOLDER: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"\{+[^{}]*\}+").ok());
        // `<Feature name>` is a placeholder too, although it reads as HTML.
        let word =
            |piece: Piece<'_>| match piece.object.and_then(|object| object.attrs.text("source")) {
                Some(tag) if is_placeholder(tag) => "{}".to_owned(),
                _ => piece.text.replace(OBJECT, ""),
            };
        let written =
            HeadingText::new(&heading.inline()?.pieces().map(word).collect::<String>()).plain;
        let title = OPTIONAL.as_ref()?.replace_all(&written, "").trim().to_owned();
        let fixed: Vec<String> = PLACEHOLDER.as_ref()?.split(&title).map(loosely).collect();
        let pattern = match fixed.join(ANY) {
            _ if title.is_empty() => return None,
            _ if fixed.len() == 1 => None,
            pattern if pattern == ANY => Some(pattern),
            pattern => Some(format!("^{pattern}$")),
        };
        let optional = title != written;
        let mut titles = vec![title.clone(), title.replace(['[', ']'], ""), written];
        titles.dedup();
        Some(Self { titles, pattern, optional, level: heading.level()? })
    }

    /// A heading with a placeholder stands for any number of them.
    fn entry(&self, repeated: bool) -> Value {
        let mut entry = match (&self.pattern, &self.titles[..]) {
            (None, [title]) if !repeated => return title.clone().into(),
            (None, titles) => json!({ "title": titles }),
            (Some(pattern), _) => json!({ "pattern": pattern }),
        };
        for (key, set) in
            [("optional", self.optional), ("repeat", repeated || self.pattern.is_some())]
        {
            if set {
                entry[key] = true.into();
            }
        }
        entry
    }

    fn matcher(&self) -> Value {
        match &self.titles[..] {
            [title] => title.clone().into(),
            titles => {
                json!({ "pattern": format!("^({})$", titles.iter().map(|title| regex::escape(&folded(title))).collect::<Vec<_>>().join("|")) })
            }
        }
    }
}
