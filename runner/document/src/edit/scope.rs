//! A scope is a section whose body is a mission's whole document.

use std::ops::Range;
use std::sync::Arc;

use super::{Cause, Refusal, batch, rebuild};
use crate::edit::Edit;
use crate::format::Document;
use crate::model::{Block, Change, HeadingMatcher, HeadingText, Miss, Node, NodeType, Target};

#[derive(Clone, Debug, PartialEq)]
pub struct Scope {
    /// Nested headings, outermost first.
    section: Target,
    /// The scopes of missions that may run at the same time, which have to stay what they are.
    others: Arc<[Scope]>,
}

impl Scope {
    pub fn new(section: Vec<HeadingMatcher>) -> Self {
        Self { section: Target { section, ..Target::default() }, others: [].into() }
    }

    #[must_use]
    pub fn among(&self, others: Arc<[Self]>) -> Self {
        Self { section: self.section.clone(), others }
    }

    pub fn headings(&self) -> &[HeadingMatcher] {
        &self.section.section
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.section == other.section
    }

    /// The children of the root that are its body. Its heading is the one before them.
    pub fn locate(&self, root: &Node) -> Result<Range<usize>, Miss> {
        Ok(self.section.section_in(root)?.range)
    }

    /// Whether two bodies, each with its heading, have a block in common.
    pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
        a.start <= b.end && b.start <= a.end
    }

    /// The change to the whole document for edits that were planned on the scope alone.
    pub fn change_for(&self, document: &Document, edits: &[Edit]) -> Result<Change, Refusal> {
        let (root, refuse) = (document.tree(), |cause: Cause| Refusal {
            edit: (edits.len() == 1).then_some(1),
            cause,
        });
        let body = self.locate(root).map_err(|miss| refuse(miss.into()))?;
        let change = batch::change_for(&document.part(body.clone()), edits)?.shifted(body.start);
        let splices = || change.splices.iter();
        let touched = || splices().flat_map(|splice| splice.old.iter().chain(&splice.new));
        let level = root.children()[body.start - 1].level();
        if splices()
            .flat_map(|splice| &splice.new)
            .any(|block| block.level().is_some() && block.level() <= level)
        {
            return Err(refuse(Cause::LeavesScope(level.unwrap_or(1))));
        }
        let footnotes = |blocks: &[Block]| {
            crate::model::footnote_labels(blocks, NodeType::FootnoteDefinition)
                .map(str::to_owned)
                .collect::<Vec<_>>()
        };
        let defines = !change.definitions.is_empty()
            || splices().any(|splice| footnotes(&splice.old) != footnotes(&splice.new));
        if defines || change.front_matter.is_some() || document.loses_a_definition(&change) {
            return Err(refuse(Cause::BeyondScope));
        }
        rebuild::check_children(document.schema(), root, &change.splices)
            .map_err(|violation| refuse(violation.into()))?;
        if touched().any(|block| block.level().is_some()) {
            let mut after = root.clone();
            change.apply(&mut after);
            let headings: Vec<_> =
                touched().filter(|it| it.level().is_some()).map(|it| HeadingText::of(it)).collect();
            let is_named = |other: &&Self| {
                other.headings().iter().any(|it| headings.iter().any(|text| it.matches(text)))
            };
            let apart = self.others.iter().filter(is_named).filter(|other| {
                other.locate(root).is_ok_and(|range| !Self::overlap(&range, &body))
            });
            if let Some(miss) = apart.chain([self]).find_map(|scope| scope.locate(&after).err()) {
                return Err(refuse(Cause::BlursScope(miss)));
            }
        }
        Ok(change)
    }
}
