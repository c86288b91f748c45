//! Changes one key of front matter, and keeps its comments, quoting and order.

use std::ops::Range;

use serde_json::{Value as Json, json};

use super::key_path::{KeyPath, spelt_key};
use super::markdown::{line_end, line_start, opening};
use super::{json_front_matter, tidy, yaml};
use crate::input::{Data, Entry, Syntax, SyntaxError, Value};

/// Why a key of the front matter could not be set.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FrontMatterError {
    /// The front matter cannot be read, for this reason.
    #[error("the front matter is {0}")]
    Malformed(String),
    /// Setting this key would change other keys too.
    #[error(
        "`{0}` cannot be set without disturbing the rest of the front matter; replace the whole document instead"
    )]
    Entangled(String),
    /// A key on the way to a nested key holds no table.
    #[error(
        "`{name}` cannot be set, because `{key}` holds a value and not keys; remove that first"
    )]
    Blocked {
        /// The nested key that was to be set.
        name: String,
        /// The key that is in the way.
        key: String,
    },
}

impl From<SyntaxError> for FrontMatterError {
    fn from(error: SyntaxError) -> Self {
        Self::Malformed(error.to_string())
    }
}

/// Front matter without its fences, at the same offsets, and its syntax.
pub fn unfenced(front_matter: &str) -> (String, Syntax) {
    let (fence, syntax) = opening(front_matter);
    if syntax == Syntax::Json {
        return (front_matter.to_owned(), syntax);
    }
    let start = front_matter[fence..].find('\n').map_or(0, |at| fence + at);
    let end = front_matter.trim_end_matches('\n').rfind('\n').map_or(start, |at| at + 1);
    (" ".repeat(start) + &front_matter[start..end.max(start)], syntax)
}

fn parse(front_matter: &str) -> Result<(Value, Syntax, usize), FrontMatterError> {
    let (inner, syntax) = unfenced(front_matter);
    let root = syntax.parse(&inner)?;
    match root.data {
        Data::Table(_) => Ok((root, syntax, inner.len())),
        Data::Null => Ok((Value { data: Data::Table(Vec::new()), ..root }, syntax, inner.len())),
        _ => Err(FrontMatterError::Malformed(format!(
            "{}, not keys with values",
            root.data.describe()
        ))),
    }
}

/// Front matter in which a key has a value, or is gone if that is null. The key may be a path
/// with dots into tables, which are made as needed.
pub fn with_key(
    front_matter: Option<&str>,
    name: &str,
    value: &Json,
) -> Result<String, FrontMatterError> {
    let text = front_matter.unwrap_or("---\n---\n");
    let (root, syntax, end) = parse(text)?;
    let path = KeyPath::find(&root, name)?;
    let KeyPath { table, key, .. } = path;
    if value.is_null() && !path.below.is_empty() {
        return Ok(text.to_owned());
    } else if path.is_blocked() {
        return Err(FrontMatterError::Blocked { name: name.to_owned(), key: key.to_owned() });
    }
    let (innermost, value) = (value, &path.nested(value));

    let mut wanted = root.to_json();
    if let Some(table) =
        path.above.iter().fold(&mut wanted, |table, key| &mut table[key]).as_object_mut()
    {
        if value.is_null() {
            table.shift_remove(key)
        } else {
            table.insert(key.to_owned(), value.clone())
        };
    }
    if wanted == root.to_json() {
        return Ok(text.to_owned());
    }
    // Each spelling is tried until one reads back.
    let editor = Editor { text, syntax, end };
    let entry = table.entries().iter().find(|entry| entry.key == key);
    let reads_back =
        |result: &String| parse(result).is_ok_and(|(root, ..)| root.to_json() == wanted);
    if let Some(result) =
        entry.and_then(|entry| key_by_key(text, name, &entry.value, value)).filter(reads_back)
    {
        return Ok(result);
    }
    let attempts = match entry {
        _ if syntax == Syntax::Json => vec![json_front_matter::change(text, table, key, value)],
        Some(entry) if value.is_null() => editor
            .ends_of(entry)
            .map(|end| {
                (line_start(text, entry.key_span.start)..line_end(text, end) + 1, String::new())
            })
            .collect(),
        Some(entry) => editor.replacements(entry, value),
        None => editor.additions(&path, innermost),
    };
    let results = attempts.into_iter().filter_map(|(range, with)| {
        Some([text.get(..range.start)?, &with, text.get(range.end..)?].concat())
    });
    // Without its last key, it may need plainer fences to be told from Markdown.
    let result = results.into_iter().find(reads_back).map(|result| tidy::front_matter(&result));
    result.ok_or_else(|| FrontMatterError::Entangled(name.to_owned()))
}

/// Makes one table into another by setting only the keys that differ.
fn key_by_key(text: &str, name: &str, old: &Value, new: &Json) -> Option<String> {
    let (Data::Table(entries), Json::Object(fields)) = (&old.data, new) else { return None };
    let gone = entries.iter().filter(|entry| !fields.contains_key(&entry.key));
    let mut changes = fields.iter().chain(gone.map(|entry| (&entry.key, &Json::Null)));
    changes.try_fold(text.to_owned(), |text, (key, value)| {
        with_key(Some(&text), &format!("{name}.{key}"), value).ok()
    })
}

type Attempts = Vec<(Range<usize>, String)>;

struct Editor<'a> {
    text: &'a str,
    syntax: Syntax,
    /// Where the closing fence starts.
    end: usize,
}

impl Editor<'_> {
    /// Where an entry's value may end: before a comment on its line, or with one of the lines below.
    fn ends_of(&self, entry: &Entry) -> impl Iterator<Item = usize> {
        let is_scalar = !matches!(entry.value.data, Data::List(_) | Data::Table(_) | Data::Null);
        let first = line_end(self.text, entry.key_span.end);
        let line = &self.text[entry.key_span.end..first];
        let before_comment = line
            .rmatch_indices(" #")
            .map(|(at, _)| entry.key_span.end + line[..at].trim_end().len())
            .last();
        let own = (is_scalar && entry.value.span.end <= first).then_some(entry.value.span.end);
        let lines = self.text[first..self.end].match_indices('\n').map(move |(at, _)| first + at);
        // A line of a block that is left over could pass for a comment.
        let indent = entry.key_span.start - line_start(self.text, entry.key_span.start);
        let ends_block = move |&end: &usize| {
            let next =
                self.text[end..].lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
            self.syntax == Syntax::Toml || next.len() - next.trim_start().len() <= indent
        };
        own.into_iter()
            .chain(before_comment.filter(move |_| ends_block(&first)))
            .chain(lines.filter(ends_block))
    }

    /// Each item of a list that has one on each line, with its text from the line end before it.
    fn item_lines(&self, entry: &Entry, comma: &str) -> Vec<(Json, String)> {
        let Data::List(items) = &entry.value.data else { return Vec::new() };
        let mut end = line_end(self.text, entry.key_span.end);
        let lines = |item: &Value| {
            let last = self.text.get(..item.span.end)?.trim_end().len();
            let start = std::mem::replace(&mut end, line_end(self.text, last));
            let rest = &self.text[last..end];
            let comma = if rest.trim_start().starts_with(',') { "" } else { comma };
            Some((item.to_json(), [self.text.get(start..last)?, comma, rest].concat()))
        };
        items.iter().filter_map(lines).collect()
    }

    fn replacements(&self, entry: &Entry, value: &Json) -> Attempts {
        let after_key = &self.text[entry.key_span.end..];
        let Some(sign) = after_key.find([':', '=']).map(|at| entry.key_span.end + at + 1) else {
            return Vec::new();
        };
        let old = self.text[sign..line_end(self.text, sign)].trim_start();
        let start = line_end(self.text, sign) - old.len();
        let is_block = old.is_empty() || old.starts_with('#');
        let mut spellings: Vec<(usize, String)> = Vec::new();
        // A list that has an item on each line stays that way.
        let is_bracketed = old
            .strip_prefix('[')
            .is_some_and(|rest| rest.trim().is_empty() || rest.trim().starts_with('#'));
        let mut below = self.text[sign..self.end].lines().skip(1);
        let item = below.find(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
        if let (Some(item), Json::Array(items)) = (item, value)
            && (is_bracketed || is_block && item.trim_start().starts_with("- "))
        {
            let (comma, dash) = if is_bracketed { (",", 0) } else { ("", 2) };
            let (lead, like) = item.split_at(item.len() - item.trim_start().len() + dash);
            let closing = if is_bracketed {
                format!("\n{}]", &self.text[line_start(self.text, sign)..entry.key_span.start])
            } else {
                String::new()
            };
            // An item that stays keeps its lines, with the comments above and beside it.
            for mut kept in [self.item_lines(entry, comma), Vec::new()] {
                let lines =
                    items.iter().map(|value| match kept.iter().position(|(old, _)| old == value) {
                        Some(index) => kept.remove(index).1,
                        None => format!("\n{lead}{}{comma}", self.faithful(value, like)),
                    });
                spellings.push((line_end(self.text, sign), lines.collect::<String>() + &closing));
            }
        }
        let (from, space) = if is_block { (sign, " ") } else { (start, "") };
        let is_in_braces = self.text[line_start(self.text, sign)..sign].contains('{');
        let spelt = if is_in_braces { self.in_flow(value, old) } else { self.faithful(value, old) };
        spellings.push((from, format!("{space}{spelt}")));
        let ends: Vec<usize> = self.ends_of(entry).collect();
        spellings
            .iter()
            .flat_map(|(from, with)| {
                ends.iter()
                    .filter(move |&end| end >= from)
                    .map(move |&end| (*from..end, with.clone()))
            })
            .collect()
    }

    /// A new key goes after the others of its table.
    fn additions(&self, path: &KeyPath<'_>, value: &Json) -> Attempts {
        let first = path.table.entries().first().map(|entry| entry.key_span.start);
        let indent = first
            .map_or("", |at| &self.text[line_start(self.text, at)..at])
            .trim_matches(|c| c != ' ');
        let keys = path.above.iter().chain([&path.key]).chain(&path.below);
        let keys: Vec<String> = keys.map(|key| spelt_key(key, self.syntax)).collect();
        let (depth, value) = (path.above.len(), self.faithful(value, ""));
        let lines: Vec<String> = if self.syntax == Syntax::Toml {
            // A table that has no header of its own is named before each of its keys.
            let dotted = |from: usize| format!("{indent}{} = {value}\n", keys[from..].join("."));
            (0..=depth).rev().map(dotted).collect()
        } else {
            let nested = |(level, key)| format!("{indent}{}{key}:", "  ".repeat(level));
            let nested: Vec<String> = keys[depth..].iter().enumerate().map(nested).collect();
            vec![format!("{} {value}\n", nested.join("\n"))]
        };
        let starts = self.text[..self.end]
            .rmatch_indices('\n')
            .map(|(at, _)| at + 1)
            .filter(|&at| !self.text[..at].ends_with("\n\n"));
        lines.iter().flat_map(|line| starts.clone().map(|at| (at..at, line.clone()))).collect()
    }

    /// The same as [`Self::faithful`], between brackets or braces.
    fn in_flow(&self, value: &Json, old: &str) -> String {
        let needs_quotes = self.syntax == Syntax::Yaml
            && !old.starts_with('\'')
            && value.as_str().is_some_and(yaml::ends_early_in_flow);
        self.faithful(value, if needs_quotes { "\"" } else { old })
    }

    /// A value on one line, quoted as `old` is where that reads back.
    fn faithful(&self, value: &Json, old: &str) -> String {
        let separator = if self.syntax == Syntax::Toml { " = " } else { ": " };
        let plainly = || value.as_str().map_or_else(|| value.to_string(), yaml::quoted);
        let spelt = match value {
            Json::String(text) if text.contains(yaml::needs_escape) => plainly(),
            Json::String(text) if old.starts_with('\'') && self.syntax == Syntax::Yaml => {
                format!("'{}'", text.replace('\'', "''"))
            }
            Json::String(text) if old.starts_with('\'') => format!("'{text}'"),
            Json::String(text)
                if self.syntax == Syntax::Yaml
                    && yaml::is_another_type(text)
                    && !yaml::is_date_for_date(text, old) =>
            {
                plainly()
            }
            Json::String(text)
                if !old.starts_with('"') && (self.syntax == Syntax::Yaml || !old.is_empty()) =>
            {
                text.clone()
            }
            Json::Array(items) => {
                let first = old.trim_start_matches(['[', ' ']);
                let first = if self.syntax == Syntax::Toml && !first.starts_with('\'') {
                    ""
                } else {
                    first
                };
                format!(
                    "[{}]",
                    items
                        .iter()
                        .map(|item| self.in_flow(item, first))
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
            Json::Object(fields) => {
                let fields = fields.iter().map(|(key, value)| {
                    format!("{}{separator}{}", yaml::quoted(key), self.faithful(value, "\""))
                });
                format!("{{ {} }}", fields.collect::<Vec<_>>().join(", "))
            }
            _ => plainly(),
        };
        let reads_back = self
            .syntax
            .parse(&format!("key{separator}{spelt}\n"))
            .is_ok_and(|read| read.to_json() == json!({ "key": value }));
        if reads_back { spelt } else { plainly() }
    }
}
