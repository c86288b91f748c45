//! Front matter that is a JSON object. Its commas tie each line to the next, so it is edited by
//! the places of its values, and merged by keys.

use std::ops::Range;

use serde_json::{Map, Value as Json, json};

use super::front_matter::{unfenced, with_key};
use super::markdown::{line_start, opening};
use crate::input::{Syntax, Value};
use crate::model::{Attrs, Clash, Node, Overlap, Sides, merge_spelling};

/// What gives a key of `table` a value, or removes it if that is null.
pub(super) fn change(text: &str, table: &Value, key: &str, value: &Json) -> (Range<usize>, String) {
    let entries = table.entries();
    let inside = table.span.start + 1;
    let Some(index) = entries.iter().position(|entry| entry.key == key) else {
        return addition(text, table, key, value);
    };
    let entry = &entries[index];
    let old = entry.value.span.clone();
    if !value.is_null() {
        let indent = indent_at(text, entry.key_span.start);
        let first_item = text[old.clone()].lines().nth(1);
        let spelt = match first_item.and_then(|line| indent_of(line).strip_prefix(indent)) {
            Some(step) => on_lines(value, indent, step),
            None => on_one_line(value),
        };
        return (old, spelt);
    }
    let range = match (index.checked_sub(1), entries.get(index + 1)) {
        (_, Some(next)) => entry.key_span.start..next.key_span.start,
        (Some(previous), None) => entries[previous].value.span.end..old.end,
        (None, None) => inside..old.end,
    };
    (range, String::new())
}

/// A new key goes after the others, and is spaced as the last of them is.
fn addition(text: &str, table: &Value, key: &str, value: &Json) -> (Range<usize>, String) {
    let key = json!(key);
    let value = on_one_line(value);
    let Some(last) = table.entries().last() else {
        let inside = table.span.start + 1;
        let lead = match text[table.span.clone()].contains('\n') {
            true => format!("\n{}  ", indent_at(text, table.span.start)),
            false => String::new(),
        };
        return (inside..inside, format!("{lead}{key}: {value}"));
    };
    let colon = &text[last.key_span.end..last.value.span.start];
    let colon = if colon.trim_matches(' ') == ":" { colon } else { ": " };
    let indent = indent_at(text, last.key_span.start);
    let lead = match line_start(text, last.key_span.start) + indent.len() == last.key_span.start {
        true => format!("\n{indent}"),
        false => colon.replace(':', ""),
    };
    let end = last.value.span.end;
    (end..end, format!(",{lead}{key}{colon}{value}"))
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn indent_at(text: &str, offset: usize) -> &str {
    indent_of(&text[line_start(text, offset)..])
}

fn on_one_line(value: &Json) -> String {
    match value {
        Json::Array(items) => {
            format!("[{}]", items.iter().map(on_one_line).collect::<Vec<_>>().join(", "))
        }
        Json::Object(fields) => {
            let field = |(key, value)| format!("{}: {}", json!(key), on_one_line(value));
            format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// A value with one item on each line, which `step` indents further than `indent`.
fn on_lines(value: &Json, indent: &str, step: &str) -> String {
    let line = |line: &str| {
        let content = line.trim_start_matches(' ');
        step.repeat((line.len() - content.len()) / 2) + content
    };
    format!("{value:#}").lines().map(line).collect::<Vec<_>>().join(&format!("\n{indent}"))
}

/// The three trees, each with the merged front matter. None unless both sides have changed that,
/// and one has it as JSON.
pub(super) fn merged_into(
    trees: Sides<&Node>,
    overlap: Overlap,
) -> Result<Option<Sides<Node>>, Clash> {
    let texts = trees.map(Node::front_matter);
    let mut all = [texts.base, texts.ours, texts.theirs].into_iter().flatten();
    if texts.agreed().is_some() || !all.any(|text| opening(text).1 == Syntax::Json) {
        return Ok(None);
    }
    let merged = match by_keys(texts, overlap) {
        Some(merged) => Some(merged),
        None => texts.settled(overlap).ok_or(Clash::FrontMatter)?.map(str::to_owned),
    };
    Ok(Some(trees.map(|tree| Node {
        attrs: tree.attrs.clone().with(Attrs::FRONT_MATTER, merged.clone()),
        ..tree.clone()
    })))
}

type Keys = Map<String, Json>;

fn keys_of(front_matter: Option<&str>) -> Option<Keys> {
    let Some((inner, syntax)) = front_matter.map(unfenced) else { return Some(Keys::new()) };
    match syntax.parse(&inner).ok()?.to_json() {
        Json::Object(keys) => Some(keys),
        Json::Null => Some(Keys::new()),
        _ => None,
    }
}

fn by_keys(texts: Sides<Option<&str>>, overlap: Overlap) -> Option<String> {
    let keys = texts.try_map(keys_of)?;
    let wanted = merged_keys(keys.as_ref(), overlap)?;
    let is_right = |text: &String| keys_of(Some(text)).as_ref() == Some(&wanted);
    // Where merging the lines is right, it also keeps the order and the spacing of both sides.
    let by_lines = texts.try_map(|text| text).map(|texts| merge_spelling(texts, "\n", overlap));
    if let Some(text) = by_lines.filter(is_right) {
        return Some(text);
    }
    let mut text = texts.theirs?.to_owned();
    for key in wanted.keys().chain(keys.theirs.keys()) {
        if wanted.get(key) != keys.theirs.get(key) {
            text = with_key(Some(&text), key, wanted.get(key).unwrap_or(&Json::Null)).ok()?;
        }
    }
    Some(text).filter(is_right)
}

fn merged_keys(tables: Sides<&Keys>, overlap: Overlap) -> Option<Keys> {
    let mut merged = Keys::new();
    let only_ours = tables.ours.keys().filter(|key| !tables.theirs.contains_key(*key));
    for key in tables.theirs.keys().chain(only_ours) {
        let values = tables.map(|table| table.get(key));
        let value = match values.try_map(|value| value?.as_object()) {
            Some(inner) => Some(Json::Object(merged_keys(inner, overlap)?)),
            None => values.settled(overlap)?.cloned(),
        };
        merged.extend(value.map(|value| (key.clone(), value)));
    }
    Some(merged)
}
