//! Link definitions in a merge. They are no part of the tree, yet they change it wherever they
//! are used.

use std::collections::HashMap;

use super::Document;
use super::markdown::{self, newline_of};
use crate::model::{Clash, MarkType, Node, Overlap, Sides};

/// The three trees as they read with the definitions of the result, if those differ from any
/// side's. A new address is then no change to the paragraphs that use it.
pub(super) fn relinked(
    documents: Sides<&Document>,
    overlap: Overlap,
) -> Result<Option<Sides<Node>>, Clash> {
    let files = documents.try_map(|document| {
        document.markdown_file().filter(|_| document.exact.is_none() && !document.is_part())
    });
    let Some(files) = files else { return Ok(None) };
    let known = files.map(|file| &file.context().definitions);
    let mut overriding = String::new();
    for link in known.theirs.links().into_iter().chain(known.ours.links()) {
        let targets = known.map(|known| known.link(&link.label).map(|it| (&it.href, &it.title)));
        let target =
            targets.settled(overlap).ok_or_else(|| Clash::Definition(link.label.clone()))?;
        let is_news = targets.ours != targets.base || targets.theirs != targets.base;
        // The words whose address they corrected are theirs, so that has to show as a change.
        let is_corrected =
            overlap == Overlap::SpareTheirs && targets.ours.is_none() && targets.base.is_some();
        if is_news && !is_corrected && target == Some((&link.href, &link.title)) {
            overriding.extend([&link.spelt(), "\n\n"]);
        }
    }
    if overriding.is_empty() {
        return Ok(None);
    }
    Ok(files.try_map(|file| markdown::parse_overridden(&file.text(), &overriding).ok()))
}

/// Puts back each definition that we removed and that the merged tree still needs.
pub(super) fn with_those_in_use(
    mut text: String,
    theirs: &Document,
    ours: &Document,
    tree: &Node,
) -> String {
    let Some((their_file, our_file)) = theirs.markdown_file().zip(ours.markdown_file()) else {
        return text;
    };
    let mut removed = their_file.context().definitions.links();
    removed.retain(|link| our_file.context().definitions.link(&link.label).is_none());
    if removed.is_empty() {
        return text;
    }
    let (folded, their_text, newline) = (text.to_lowercase(), their_file.text(), newline_of(&text));
    let mut blank_lines = 2;
    for link in removed {
        let label = format!("[{}]", link.label.to_lowercase());
        let definition = format!("{label}:");
        if folded.contains(&label) && !folded.contains(&definition) && points_to(tree, &link.href) {
            let is_it = |line: &&str| {
                line.to_lowercase().starts_with(&definition) && line.contains(&link.href)
            };
            let line = markdown::lines(&their_text)
                .find(is_it)
                .map_or_else(|| link.spelt(), str::to_owned);
            let end = text.trim_end_matches(['\n', '\r']).len();
            text.insert_str(end, &(newline.repeat(blank_lines) + &line));
            blank_lines = 1;
        }
    }
    text
}

/// The label and Markdown of each definition of theirs that `merged` should have and lacks.
pub(super) fn lost(documents: Sides<&Document>, merged: &Document) -> Vec<(String, String)> {
    let files = documents.try_map(|it| it.markdown_file().filter(|_| !it.is_part()));
    let Some((files, merged)) = files.zip(merged.markdown_file()) else { return Vec::new() };
    let known = files.map(|file| &file.context().definitions);
    let mut links = known.theirs.links();
    if links.is_empty() {
        return Vec::new();
    }
    // By lines too, because a label that serves for comments is defined many times.
    let (texts, merged_text) = (files.map(|file| file.text()), merged.text());
    let counts = texts.as_ref().map(|text| line_counts(text));
    let mut present = line_counts(&merged_text);
    let mut lost = Vec::new();
    for (label, line) in definition_lines(&texts.theirs) {
        let count = counts.as_ref().map(|counts| counts.get(line).copied().unwrap_or(0));
        let wanted = count.theirs.saturating_sub(count.base.saturating_sub(count.ours));
        let present = present.entry(line).or_default();
        if *present < wanted && known.theirs.link(label).is_some() {
            *present += 1;
            lost.push((label.to_owned(), line.to_owned()));
        }
    }
    links.retain(|link| {
        let lacks = |file: &markdown::File| {
            let own = file.context().definitions.link(&link.label);
            own.is_none_or(|own| (&own.href, &own.title) != (&link.href, &link.title))
        };
        lacks(files.base) && lacks(merged) && lost.iter().all(|(label, _)| *label != link.label)
    });
    lost.extend(links.iter().map(|link| (link.label.clone(), link.spelt())));
    lost
}

/// `merged`, with the definitions that it has lost at its end.
pub(super) fn with_lost(documents: Sides<&Document>, merged: Document) -> Result<Document, Clash> {
    let missing = lost(documents, &merged);
    let Some((label, _)) = missing.first() else { return Ok(merged) };
    let mut text = merged.text().into_owned();
    let (newline, end) = (newline_of(&text), text.trim_end_matches(['\n', '\r']).len());
    let lines: String = missing.iter().flat_map(|(_, line)| [newline, line]).collect();
    text.insert_str(end, &[newline, &lines].concat());
    let mended = Document::parse(text, merged.file_type(), merged.reading()).ok();
    mended
        .filter(|mended| mended.tree() == merged.tree() && lost(documents, mended).is_empty())
        .ok_or_else(|| Clash::LostDefinition(label.clone()))
}

/// Each line that looks like a definition, without the marks of its containers, after its label.
fn definition_lines(text: &str) -> impl Iterator<Item = (&str, &str)> {
    markdown::lines(text).filter_map(|line| {
        let is_prefix = |c: char| c.is_ascii_digit() || " \t>-+*.)\u{feff}".contains(c);
        let line = line.trim_start_matches(is_prefix).trim_end();
        let (label, address) = line.strip_prefix('[')?.split_once("]:")?;
        (!address.is_empty()).then_some((label, line))
    })
}

fn line_counts(text: &str) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    definition_lines(text).for_each(|(_, line)| *counts.entry(line).or_default() += 1);
    counts
}

fn points_to(tree: &Node, address: &str) -> bool {
    tree.any(&|block| {
        block.inline().into_iter().flat_map(|inline| inline.pieces()).any(|piece| {
            let href = piece.marks.get(MarkType::Link).and_then(|link| link.attrs.text("href"));
            let src = piece.object.and_then(|image| image.attrs.text("src"));
            href == Some(address) || src == Some(address)
        })
    })
}
