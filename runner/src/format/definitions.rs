//! Link definitions in a merge. They are no part of the tree, yet they change it wherever they
//! are used.

use super::Document;
use super::markdown::{self, newline_of};
use crate::model::{Clash, MarkType, Node, Overlap, Sides};

/// The three trees as they read with the definitions of the result, if those differ from any
/// side's. A new address is then no change to the paragraphs that use it.
pub fn relinked(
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
        if is_news && target == Some((&link.href, &link.title)) {
            overriding.extend([&link.spelt(), "\n\n"]);
        }
    }
    if overriding.is_empty() {
        return Ok(None);
    }
    Ok(files.try_map(|file| markdown::parse_overridden(&file.text(), &overriding).ok()))
}

/// Puts back each definition that we removed and that the merged tree still needs.
pub fn with_those_in_use(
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

fn points_to(tree: &Node, address: &str) -> bool {
    tree.any(&|block| {
        block.inline().into_iter().flat_map(|inline| inline.pieces()).any(|piece| {
            let href = piece.marks.get(MarkType::Link).and_then(|link| link.attrs.text("href"));
            let src = piece.object.and_then(|image| image.attrs.text("src"));
            href == Some(address) || src == Some(address)
        })
    })
}
