//! Merges documents: the trees by `model`, and then the bytes that spell the result.

use std::borrow::Cow;

use super::respell::{guess, spell, would_spell_typing};
use super::{Document, FileType, definitions, json_front_matter};
use crate::model::{Change, Clash, Conflict, Node, Overlap, Sides, merge};

impl Document {
    /// `self` (ours) and `theirs` both descend from `base`. Gives a document with both sides'
    /// changes, which counts as read from the file that `theirs` was read from.
    pub fn merged(&self, base: &Self, theirs: &Self, overlap: Overlap) -> Result<Self, Conflict> {
        let sides = Sides { base, ours: self, theirs };
        let texts = sides.try_map(Self::file_text);
        let texts = texts.as_ref().map(|texts| texts.as_ref().map(|text| &**text));
        if texts.is_none_or(|texts| texts.ours == texts.base) && self.tree() == base.tree() {
            return Ok(theirs.clone());
        }
        let relinked = definitions::relinked(sides, overlap)?;
        let trees = relinked.as_ref().map_or(sides.map(Self::tree), Sides::as_ref);
        let with_json = json_front_matter::merged_into(trees, overlap)?;
        let trees = with_json.as_ref().map_or(trees, Sides::as_ref);
        let mut tree = merge(trees, theirs.schema(), overlap)?;
        tree.kind = theirs.tree().kind;
        if self.may_break_its_schema() || theirs.may_break_its_schema() {
            let check = |tree| theirs.schema().check_tree(tree);
            if let Err(violation) = check(&tree)
                && check(theirs.tree()).and_then(|()| check(self.tree())).is_ok()
            {
                return Err(Clash::Schema(violation).into());
            }
        }
        let guess = texts.and_then(|texts| guess(texts, overlap));
        let guess = guess.map(|text| definitions::with_those_in_use(text, theirs, self, &tree));
        // The writer reads back only what it changed, which spares a long file a whole parse.
        let mut merged = theirs.clone();
        let is_complete = |merged: &Self| definitions::lost(sides, merged).is_empty();
        if !would_spell_typing(theirs, &tree, sides)
            && merged.write(&tree).is_ok()
            && guess.as_deref() == merged.file_text().as_deref()
            && is_complete(&merged)
        {
            return Ok(merged);
        }
        let guess =
            guess.and_then(|text| Self::parse(text, theirs.file_type(), theirs.reading()).ok());
        let spelling = spell(&tree, guess.filter(is_complete), sides)
            .map_err(|error| Clash::Unwritable(error.block))?;
        let mut merged = theirs.clone();
        merged.take_spelling(definitions::with_lost(sides, spelling)?);
        Ok(merged)
    }

    /// The text of its file, if it has one.
    fn file_text(&self) -> Option<Cow<'_, str>> {
        match self.file_type() {
            _ if self.is_part() => None,
            FileType::Markdown | FileType::Text => Some(self.text()),
            FileType::Json => {
                Some(String::from_utf8(self.to_bytes(FileType::Json).ok()?.into()).ok()?.into())
            }
            FileType::Yjs => None,
        }
    }

    /// Takes the content and bytes of a document from another source.
    pub(super) fn take_spelling(&mut self, other: Self) {
        if std::ptr::eq(self.source(), other.source()) {
            *self = other;
            return;
        }
        self.exact = other.exact.as_ref().map(|exact| revised(self.tree(), exact));
        self.tree = revised(&self.tree, &other.tree);
        self.format = other.format.clone();
        self.format.detach(&other);
    }
}

/// `new`, with the spans of `old`.
pub(super) fn revised(old: &Node, new: &Node) -> Node {
    let mut tree = old.clone();
    Change::by_content(old, new).apply(&mut tree);
    if tree.content == new.content {
        Node { kind: new.kind, attrs: new.attrs.clone(), ..tree }
    } else {
        new.clone()
    }
}
