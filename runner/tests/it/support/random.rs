//! Seeded Markdown, and edits that fit a document.

use docmuster_document::format::Document;
use docmuster_document::model::{Node, OBJECT};
use fastrand::Rng;
use serde_json::{Value, json};

const WORDS: [&str; 10] =
    ["plan", "draft", "review", "café", "owner", "risk", "date", "日本語", "team", "🙂"];
pub(crate) const AWKWARD: [&str; 24] = [
    "*", "**a**", "_", "a_b", "`", "[x]", "[a](b)", "<b>", "&amp;", "\\", "|", "#", "1. a", "- a",
    "> a", "~~", "!", " a ", "", "a\nb", "===", "[^n]", "(a)", "[r]",
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn line(rng: &mut Rng) -> String {
    let part = |rng: &mut Rng| {
        let (word, other) = (pick(rng, &WORDS), pick(rng, &WORDS));
        match rng.usize(..28) {
            0 => format!("*{word} {other}*"),
            1 => format!("__{word}__"),
            2 => format!("`{word}`"),
            3 => format!("[{word}](/{other})"),
            4 => format!("[{word} **{other}**][r]"),
            5 => format!("![{word}](a.png)"),
            6 => format!("\\*{word} &copy;"),
            7 => format!("~~{word}~~"),
            8 => format!("{word}[^n]"),
            9 => format!("{word} <kbd>{other}</kbd>"),
            _ => word.to_owned(),
        }
    };
    (0..rng.usize(1..6)).map(|_| part(rng)).collect::<Vec<_>>().join(" ")
}

fn prefixed(text: &str, first: &str, later: &str) -> String {
    let line = |(n, line): (usize, &str)| match (n, line) {
        (0, _) => format!("{first}{line}"),
        (_, "") => later.trim_end().to_owned(),
        _ => format!("{later}{line}"),
    };
    text.split('\n').enumerate().map(line).collect::<Vec<_>>().join("\n")
}

fn block(rng: &mut Rng, depth: usize) -> String {
    match rng.usize(..if depth < 3 { 16 } else { 11 }) {
        0 => format!("{} {}", "#".repeat(rng.usize(1..4)), line(rng)),
        1 => format!("{}\n{}", line(rng), pick(rng, &["===", "---"])),
        2 => format!("{0}sh\n{1}\n\n  {2}\n{0}", pick(rng, &["```", "~~~"]), line(rng), line(rng)),
        3 => format!("    {}\n    {}", line(rng), line(rng)),
        4 => format!("| a | b |\n|:--|--:|\n| {} | x \\| y |\n| | {} |", line(rng), line(rng)),
        5 => pick(rng, &["***", "<!-- note -->", "<div>\nraw\n</div>"]).to_owned(),
        6 => format!("{}{}\n{}", line(rng), pick(rng, &["", "", "  ", "\\"]), line(rng)),
        7..=10 => line(rng),
        11 => prefixed(&blocks(rng, depth + 1), "> ", "> "),
        _ => {
            let marker = pick(rng, &["- ", "* ", "1. ", "7) ", "-   "]);
            let item = |rng: &mut Rng| {
                let task = pick(rng, &["", "", "", "[ ] "]);
                let more = if rng.usize(..3) == 0 {
                    format!("\n\n{}", blocks(rng, depth + 1))
                } else {
                    String::new()
                };
                prefixed(&format!("{task}{}{more}", line(rng)), marker, &" ".repeat(marker.len()))
            };
            (0..rng.usize(1..4))
                .map(|_| item(rng))
                .collect::<Vec<_>>()
                .join(pick(rng, &["\n", "\n", "\n\n"]))
        }
    }
}

fn blocks(rng: &mut Rng, depth: usize) -> String {
    let count = rng.usize(1..if depth == 0 { 7 } else { 3 });
    (0..count).map(|_| block(rng, depth)).collect::<Vec<_>>().join("\n\n")
}

pub(crate) fn markdown(rng: &mut Rng) -> String {
    let head = pick(rng, &["", "", "---\na: 1\n---\n", "\u{feff}", "[r]: /ref\n\n"]);
    let tail = pick(rng, &["\n", "\n", "", "\n\n[r]: /ref 'T'\n", "\n\n[^n]: A note.\n"]);
    format!("{head}{}{tail}", blocks(rng, 0)).replace('\n', pick(rng, &["\n", "\n", "\r\n"]))
}

fn all_blocks(document: &Document) -> Vec<(Vec<usize>, &Node)> {
    let mut all = Vec::new();
    document.tree().walk(&mut Vec::new(), &mut |path, node| all.push((path.to_vec(), node)));
    all
}

/// Replaces `words` whole words of some text block, if the one that is picked has them.
pub(crate) fn text_edit(
    rng: &mut Rng,
    document: &Document,
    words: usize,
    with: &str,
) -> Option<Value> {
    let mut texts = all_blocks(document);
    texts.retain(|(_, node)| node.inline().is_some());
    let (path, node) = rng.choice(texts)?;
    let text = node.inline()?.text();
    let all: Vec<&str> =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let chosen = rng.choice(all.windows(words))?;
    let offset = |word: &str| word.as_ptr() as usize - text.as_ptr() as usize;
    let start = offset(chosen[0]);
    let find = &text[start..offset(chosen[words - 1]) + chosen[words - 1].len()];
    let occurrence = text.match_indices(find).position(|(at, _)| at == start)? + 1;
    let edit = json!({ "op": "replace_text", "path": path, "find": find, "with": with, "occurrence": occurrence });
    (!find.contains(OBJECT)).then_some(edit)
}

/// Adds, replaces or deletes a block outside tables, in a way that the schema allows.
pub(crate) fn block_edit(rng: &mut Rng, document: &Document) -> Option<Value> {
    use docmuster_document::model::NodeType::{Table, TableCell, TableHeader, TableRow};
    let mut parents = all_blocks(document);
    parents.retain(|(_, node)| {
        node.is_container() && !matches!(node.kind, Table | TableRow | TableCell | TableHeader)
    });
    let (mut path, parent) = rng.choice(parents)?;
    let markdown = if parent.kind.is_list() { format!("- {}", line(rng)) } else { block(rng, 2) };
    let op = pick(rng, &["append", "insert", "replace", "delete"]);
    if op != "append" {
        path.push(rng.choice(0..parent.children().len())?);
    }
    match op {
        "delete" if parent.kind.is_list() && parent.children().len() == 1 => None,
        "delete" => Some(json!({ "op": op, "path": path })),
        _ => Some(json!({ "op": op, "path": path, "markdown": markdown })),
    }
}

/// Formats, splits, merges, moves, or changes an attribute, a table or the front matter.
pub(crate) fn reshaping_edit(rng: &mut Rng, document: &Document) -> Option<Value> {
    use docmuster_document::model::NodeType::{CodeBlock, Heading, ListItem, Paragraph, Table};
    let (path, node) = rng.choice(all_blocks(document))?;
    let (word, index) = (pick(rng, &WORDS), rng.usize(..2));
    let set = |name, value| json!({ "op": "set_attribute", "name": name, "value": value });
    let mut edit = match (node.kind, rng.usize(..4)) {
        _ if path.is_empty() => {
            return Some(
                json!({ "op": "set_metadata", "name": "note", "value": pick(rng, &AWKWARD) }),
            );
        }
        (Heading, 0) => set("level", json!(rng.usize(1..7))),
        (ListItem, 0) => set("checked", json!(rng.bool())),
        (CodeBlock, 0) => set("language", json!("rust")),
        (Table, 0) => json!({ "op": "set_cell", "row": index, "column": 0, "markdown": line(rng) }),
        (Table, 1) => json!({ "op": "insert_row", "row": 1, "cells": [word] }),
        (Table, 2) => json!({ "op": "insert_column", "column": index, "cells": [word] }),
        (Table, _) => json!({ "op": "delete_column", "column": index }),
        (Paragraph | ListItem, 1) => json!({ "op": "merge" }),
        (_, 2) => {
            let mut to = path.clone();
            *to.last_mut()? = rng.usize(..=path[path.len() - 1] + 1);
            json!({ "op": "move", "to": to })
        }
        _ => {
            let mut edit = text_edit(rng, document, 1 + index, "")?;
            let mark = pick(rng, &["bold", "italic", "strike", "code", "link", ""]);
            edit.as_object_mut()?.remove("with");
            edit["op"] = if mark.is_empty() { "split" } else { "format" }.into();
            if !mark.is_empty() {
                edit["mark"] = mark.into();
                edit["value"] =
                    if mark == "link" { json!("/new") } else { json!(rng.usize(..4) > 0) };
            }
            return Some(edit);
        }
    };
    edit["path"] = json!(path);
    Some(edit)
}

pub(crate) fn edit(rng: &mut Rng, document: &Document) -> Option<Value> {
    let (words, awkward) = (rng.usize(1..4), pick(rng, &AWKWARD));
    match rng.usize(..6) {
        0 => text_edit(rng, document, words, "changed"),
        1 => text_edit(rng, document, words, awkward),
        2 if rng.bool() => text_edit(rng, document, words, ""),
        4 | 5 => reshaping_edit(rng, document),
        _ => block_edit(rng, document),
    }
}
