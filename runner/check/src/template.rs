//! Templates of file names, such as `eip-{eip}.md` or `{nav_order:04}-*.md`.

use std::fmt;

use docmuster_document::input::Field;
use unicode_normalization::UnicodeNormalization;

pub(crate) struct Template(Vec<Part>);

enum Part {
    Text(String),
    Wildcard,
    /// A value, padded with zeros to a width.
    Key(String, usize),
}

/// A template with its values filled in: one [`Name`] for each step of the path.
pub(crate) struct Filled(pub Vec<Name>);

/// The texts between the wildcards of one file's or folder's name.
pub(crate) struct Name(Vec<String>);

impl Template {
    pub(crate) fn read(field: Field<'_>) -> Option<Self> {
        let (mut rest, mut parts) = (field.filled()?, Vec::new());
        let mistake = || {
            field.reject(
                "the template has a malformed placeholder",
                "write `{key}`, or `{key:04}` to pad with zeros",
            )
        };
        while let Some(at) = rest.find(['{', '}', '*']) {
            parts.push(Part::Text(rest[..at].to_owned()));
            if let Some(after) = rest[at..].strip_prefix('*') {
                parts.push(Part::Wildcard);
                rest = after;
                continue;
            }
            let Some((inside, after)) =
                rest[at..].strip_prefix('{').and_then(|open| open.split_once('}'))
            else {
                return mistake();
            };
            let (key, width) = inside.split_once(':').unwrap_or((inside, "0"));
            match width.parse::<u8>() {
                Ok(width) if !key.is_empty() && !key.contains('{') => {
                    parts.push(Part::Key(key.to_owned(), width.into()))
                }
                _ => return mistake(),
            }
            rest = after;
        }
        parts.push(Part::Text(rest.to_owned()));
        Some(Self(parts))
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter_map(|part| if let Part::Key(key, _) = part { Some(&**key) } else { None })
    }

    /// Fails with the first key that has no value.
    pub(crate) fn fill(&self, value_of: impl Fn(&str) -> Option<String>) -> Result<Filled, &str> {
        let (mut names, mut pieces, mut piece) = (Vec::new(), Vec::new(), String::new());
        for part in &self.0 {
            let text = match part {
                Part::Text(text) => text.clone(),
                Part::Key(key, width) => format!("{:0>width$}", value_of(key).ok_or(&**key)?),
                Part::Wildcard => {
                    pieces.push(std::mem::take(&mut piece));
                    continue;
                }
            };
            for (nth, step) in text.split('/').enumerate() {
                if nth > 0 {
                    pieces.push(std::mem::take(&mut piece));
                    names.push(Name(std::mem::take(&mut pieces)));
                }
                piece.push_str(step);
            }
        }
        pieces.push(piece);
        names.push(Name(pieces));
        Ok(Filled(names))
    }
}

impl Name {
    /// The name itself, if it has no wildcard.
    pub(crate) fn exact(&self) -> Option<&str> {
        if let [only] = &self.0[..] { Some(only) } else { None }
    }

    /// Those of a sorted list of names that match.
    pub(crate) fn among<'a>(&self, sorted: &'a [String]) -> impl Iterator<Item = &'a String> {
        let first = self.0.first().map_or("", String::as_str);
        // An accent may be stored in two ways, and may belong to the letter before it.
        let fixed =
            first.find(|c: char| !c.is_ascii()).map_or(first, |at| &first[..at.saturating_sub(1)]);
        sorted[sorted.partition_point(|name| **name < *fixed)..]
            .iter()
            .take_while(move |name| name.starts_with(fixed))
            .filter(|name| self.matches(name))
    }

    /// File systems differ in how they store accents, so those are compared composed.
    pub(crate) fn matches(&self, name: &str) -> bool {
        if name.is_ascii() {
            return fits(&self.0, name);
        }
        let pieces: Vec<String> = self.0.iter().map(|piece| piece.nfc().collect()).collect();
        fits(&pieces, &name.nfc().collect::<String>())
    }
}

fn fits(pieces: &[String], name: &str) -> bool {
    let [first, middle @ .., last] = pieces else { return pieces == [name] };
    let inner = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner
        .and_then(|inner| {
            middle.iter().try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1))
        })
        .is_some()
}

impl fmt::Display for Filled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(|name| name.0.join("*")).collect::<Vec<_>>().join("/"))
    }
}
