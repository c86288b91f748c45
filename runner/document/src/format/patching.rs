//! Applies a patch to a document that may have moved on since it was made.

use std::ops::Range;

use super::markdown::{self, Replacement};
use super::patch::{Patch, Redefinition, Swap};
use super::{Document, FileType, Overlap, Reading};
use crate::model::{Attrs, Block, Change, Splice};

/// Some children of the root, and the spelt blocks to put in their place.
type Substitution<'a> = (Range<usize>, &'a [String]);

impl Document {
    /// `ranges` are the children of the root that the patch's stretches have become, in order. Gives
    /// `None` if others have changed what it changes, or if nothing is left for it to do.
    pub fn patched(&self, patch: &Patch, ranges: &[Range<usize>]) -> Option<Self> {
        let spelt = self.spelt_blocks();
        let is_in_order = ranges.is_sorted_by(|a, b| a.end <= b.start)
            && ranges.iter().all(|range| spelt.get(range.clone()).is_some());
        if !is_in_order || ranges.len() != patch.stretches.len() {
            return None;
        }
        let stretches = || ranges.iter().cloned().zip(&patch.stretches);
        let back: Vec<Substitution<'_>> =
            stretches().map(|(range, swap)| (range, &*swap.before)).collect();
        let front_matter = patch.front_matter.as_ref();
        let is_untouched = back.iter().all(|(range, before)| spelt[range.clone()] == **before)
            && front_matter.is_none_or(|it| it.before.as_deref() == self.tree().front_matter());
        let (base, ranges) = match is_untouched {
            true => (self.clone(), ranges.to_vec()),
            false => self.substituted(&back, front_matter.map(|it| &it.before), &[])?,
        };
        let (added, changed): (Vec<_>, Vec<_>) =
            patch.definitions.iter().partition(|it| it.before.is_none());
        let added: Vec<&str> = added.iter().filter_map(|it| it.after.as_deref()).collect();
        let forth: Vec<Substitution<'_>> =
            ranges.into_iter().zip(patch.stretches.iter().map(|it| &*it.after)).collect();
        let (mut result, _) = base.substituted(&forth, front_matter.map(|it| &it.after), &added)?;
        if !is_untouched {
            result = result.merged(&base, self, Overlap::Refuse).ok()?;
        }
        let result = changed.into_iter().try_fold(result, Self::redefined)?;
        let is_valid = |it: &Self| it.schema().check_tree(it.tree()).is_ok();
        let breaks = result.may_break_its_schema() && !is_valid(&result) && is_valid(self);
        (!breaks && result.text() != self.text()).then_some(result)
    }

    /// What a patch takes out and what it puts in, as Markdown for a person to read.
    pub fn shown(&self, patch: &Patch) -> Swap<String> {
        let readable = |spelt: &String| {
            let block = self.is_structured().then(|| self.read_json(spelt)).flatten();
            block.map_or_else(
                || spelt.clone(),
                |block| markdown::draft(&block).unwrap_or_else(|| block.plain_text()),
            )
        };
        let side = |is_after: bool| {
            let front_matter = patch.front_matter.iter().filter_map(|it| {
                Some(if is_after { &it.after } else { &it.before }.as_ref()?.trim_end().to_owned())
            });
            let blocks = patch.stretches.iter();
            let blocks = blocks.flat_map(|it| if is_after { &it.after } else { &it.before });
            let definitions = patch.definitions.iter();
            let definitions =
                definitions.filter_map(|it| if is_after { &it.after } else { &it.before }.clone());
            let parts = front_matter.chain(blocks.map(readable)).chain(definitions);
            parts.collect::<Vec<_>>().join("\n\n")
        };
        Swap { before: side(false), after: side(true) }
    }

    /// Also gives the ranges that the new blocks have.
    fn substituted(
        &self,
        substitutions: &[Substitution<'_>],
        front_matter: Option<&Option<String>>,
        definitions: &[&str],
    ) -> Option<(Self, Vec<Range<usize>>)> {
        let mut additions = self.additions();
        let texts = substitutions.iter().flat_map(|(_, texts)| texts.iter().map(String::as_str));
        for text in definitions.iter().copied().chain(texts).filter(|_| !self.is_structured()) {
            additions.declare(text).ok()?;
        }
        let read = |text: &String| match self.is_structured() {
            true => Some(vec![self.read_json(text)?]),
            false => additions.blocks(&format!("{text}\n")).ok(),
        };
        let (mut splices, mut ranges, mut spellings) = (Vec::new(), Vec::new(), Vec::new());
        let (mut added, mut removed) = (0, 0);
        for (range, texts) in substitutions {
            let (start, mut new) = (range.start + added - removed, Vec::new());
            for text in *texts {
                let (at, blocks) = (start + new.len(), read(text)?);
                spellings.extend((blocks.len() == 1).then(|| (at..at + 1, text.clone())));
                new.extend(blocks);
            }
            ranges.push(start..start + new.len());
            (added, removed) = (added + new.len(), removed + range.len());
            let old = self.tree().children().get(range.clone())?.to_vec();
            splices.push(Splice { at: range.start, old, new });
        }
        let mut tree = self.tree().clone();
        Change { splices, ..Change::default() }.apply(&mut tree);
        front_matter.into_iter().for_each(|it| tree.attrs.set(Attrs::FRONT_MATTER, it.clone()));
        // A definition within a new block comes with that block.
        let mut lacking = additions.definitions;
        lacking.retain(|it| definitions.iter().any(|given| given.trim() == it.trim()));
        let mut document = self.clone();
        let change = Change { definitions: lacking, ..Change::by_content(self.tree(), &tree) };
        document.apply(&change).ok()?;
        document.respell(spellings);
        Some((document, ranges))
    }

    /// Gives blocks the bytes that their author wrote, if they then read the same.
    fn respell(&mut self, mut spellings: Vec<Replacement>) {
        let Some(file) = self.markdown_file().filter(|_| self.exact.is_none()) else { return };
        let written = file.block_texts(&self.tree);
        spellings.retain(|(range, text)| written.get(range.start).is_some_and(|it| it != text));
        if spellings.is_empty() {
            return;
        }
        let text = file.text_with(&self.tree, &spellings);
        let read = Self::parse(text, FileType::Markdown, &self.reading).ok();
        if let Some(read) = read.filter(|read| read.tree == self.tree) {
            self.take_spelling(read);
        }
    }

    fn redefined(self, change: &Redefinition) -> Option<Self> {
        let old = self.reread()?;
        let (span, spelt) = old.definition(&change.label)?;
        let mut text = old.text().into_owned();
        let newline = markdown::newline_of(&text);
        let span = match &change.after {
            _ if Some(spelt) != change.before => return None,
            Some(_) => span,
            None => whole_lines(&text, span, newline),
        };
        let after = change.after.as_deref().unwrap_or_default().replace('\n', newline);
        text.replace_range(span, &after);
        let new = Self::parse(text, FileType::Markdown, &self.reading).ok()?;
        self.merged(&old, &new, Overlap::Refuse).ok()
    }

    fn read_json(&self, block: &str) -> Option<Block> {
        let root = format!(r#"{{"type":"{}","content":[{block}]}}"#, self.tree().kind);
        let reading = Reading { schema: Some(self.schema.clone()), fragment: None };
        Self::parse(root, FileType::Json, &reading).ok()?.tree().children().first().cloned()
    }
}

/// `span` with its line end, and with the blank line before it if that would be left over.
fn whole_lines(text: &str, span: Range<usize>, newline: &str) -> Range<usize> {
    let Some(rest) = text[span.end..].strip_prefix(newline) else { return span };
    let stands_alone = text[..span.start].ends_with(&newline.repeat(2))
        && (rest.is_empty() || rest.starts_with(newline));
    span.start - usize::from(stands_alone) * newline.len()..span.end + newline.len()
}
