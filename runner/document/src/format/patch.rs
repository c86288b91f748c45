//! The difference between two versions of a document, cut into parts that each stand on their own.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Document, FileType};
use crate::model::{Block, Hunk, NodeType, differences, footnote_labels};

/// One bounded change, in the spelling of the file. It does not say where its stretches are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Patch {
    /// Neighbouring children of the root, each as its text or, if the file has none, as JSON.
    pub stretches: Vec<Swap<Vec<String>>>,
    /// The whole front matter, if that changes.
    pub front_matter: Option<Swap<Option<String>>>,
    /// The link definitions that change with the stretches.
    pub definitions: Vec<Redefinition>,
}

/// One value that takes the place of another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Swap<T> {
    /// In the older version.
    pub before: T,
    /// In the newer version.
    pub after: T,
}

/// A link definition that is added, changed or removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Redefinition {
    pub label: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// A patch, and the children of the older root that each of its stretches replaces.
#[derive(Default)]
pub struct PlacedPatch {
    /// What changes.
    pub patch: Patch,
    /// One for each of the patch's stretches, in order.
    pub ranges: Vec<std::ops::Range<usize>>,
}

impl Redefinition {
    fn is_used_in(&self, blocks: &[String]) -> bool {
        let reference = format!("[{}]", self.label.to_lowercase());
        blocks.iter().any(|text| text.to_lowercase().contains(&reference))
    }
}

impl Document {
    /// One patch for each stretch of changed blocks. Stretches that would lose or double something
    /// if taken alone, as the two ends of a move would, share one.
    pub fn patches_to(&self, newer: &Self) -> Vec<PlacedPatch> {
        let (old, new) = (self.spelt_blocks(), newer.spelt_blocks());
        let (hunks, definitions) = (differences(&old, &new), self.redefinitions(newer));
        let (removed, others): (Vec<_>, Vec<_>) =
            definitions.into_iter().partition(|it| it.after.is_none());
        let gone: BTreeSet<_> = hunks.iter().flat_map(|it| &old[it.old.clone()]).collect();
        let came: BTreeSet<_> = hunks.iter().flat_map(|it| &new[it.new.clone()]).collect();
        let is_tied = |hunk: &Hunk| {
            let (before, after) = (&old[hunk.old.clone()], &new[hunk.new.clone()]);
            before.iter().any(|text| came.contains(text))
                || after.iter().any(|text| gone.contains(text))
                || removed.iter().any(|it| it.is_used_in(before))
                || footnotes(&self.tree().children()[hunk.old.clone()])
                    != footnotes(&newer.tree().children()[hunk.new.clone()])
        };
        let (tied, free): (Vec<&Hunk>, Vec<&Hunk>) = hunks.iter().partition(|hunk| is_tied(hunk));
        let placed = |hunks: &[&Hunk]| {
            let swap = |hunk: &&Hunk| Swap {
                before: old[hunk.old.clone()].to_vec(),
                after: new[hunk.new.clone()].to_vec(),
            };
            let stretches: Vec<_> = hunks.iter().map(swap).collect();
            let is_needed = |it: &&Redefinition| {
                it.before.is_none() && stretches.iter().any(|swap| it.is_used_in(&swap.after))
            };
            let definitions = others.iter().filter(is_needed).cloned().collect();
            PlacedPatch {
                patch: Patch { stretches, definitions, front_matter: None },
                ranges: hunks.iter().map(|hunk| hunk.old.clone()).collect(),
            }
        };
        let mut patches: Vec<PlacedPatch> = free.chunks(1).map(placed).collect();
        let mut together = placed(&tied);
        together.patch.definitions.extend(removed);
        patches.push(together);
        patches.sort_by_key(|it| it.ranges.first().map_or(usize::MAX, |range| range.start));

        let alone = |patch| PlacedPatch { patch, ranges: Vec::new() };
        let [before, after] = [self, newer].map(|it| it.tree().front_matter().map(str::to_owned));
        let front_matter = (before != after).then_some(Swap { before, after });
        patches.insert(0, alone(Patch { front_matter, ..Patch::default() }));
        for definition in others {
            if patches.iter().all(|it| !it.patch.definitions.contains(&definition)) {
                patches.push(alone(Patch { definitions: vec![definition], ..Patch::default() }));
            }
        }
        patches.retain(|it| it.patch != Patch::default());
        patches
    }

    /// The children of the root, as a patch holds them.
    pub(super) fn spelt_blocks(&self) -> Vec<String> {
        if !self.is_structured() {
            return self.block_texts();
        }
        self.tree().children().iter().map(|block| serde_json::json!(block).to_string()).collect()
    }

    /// The file read afresh, since only then do the places of its definitions point into its text.
    pub(super) fn reread(&self) -> Option<Self> {
        Self::parse(self.markdown_file()?.text().into_owned(), FileType::Markdown, &self.reading)
            .ok()
    }

    /// For a document that is as it was read: where a label is defined.
    pub(super) fn definition(&self, label: &str) -> Option<(std::ops::Range<usize>, String)> {
        let span = self.markdown_file()?.context().definitions.link(label)?.span.clone();
        let text = self.source().text().get(span.clone())?.trim_end();
        let spelt = super::markdown::with_line_feeds(text).into_owned();
        Some((span.start..span.start + text.len(), spelt))
    }

    fn redefinitions(&self, newer: &Self) -> Vec<Redefinition> {
        let Some((old, new)) = self.reread().zip(newer.reread()) else { return Vec::new() };
        let links = [&new, &old].into_iter().filter_map(Self::markdown_file);
        let mut seen = BTreeSet::new();
        let changed =
            links.flat_map(|file| file.context().definitions.links()).filter_map(|link| {
                let [before, after] = [&old, &new].map(|it| Some(it.definition(&link.label)?.1));
                (before != after && seen.insert(link.label.to_lowercase())).then(|| Redefinition {
                    label: link.label.clone(),
                    before,
                    after,
                })
            });
        changed.collect()
    }
}

/// The footnotes that some blocks define or cite.
fn footnotes(blocks: &[Block]) -> [BTreeSet<&str>; 2] {
    [NodeType::FootnoteDefinition, NodeType::FootnoteReference]
        .map(|kind| footnote_labels(blocks, kind).collect())
}
