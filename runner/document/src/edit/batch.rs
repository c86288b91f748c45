//! Turns each edit of a batch into operations on the document as it was read.

use std::sync::Arc;

use serde_json::Value;

use super::aim::{self, Children};
use super::rebuild::{self, Action, Operation};
use super::{Cause, Refusal, footnotes, text};
use crate::edit::{Addition, Edit, Op};
use crate::format::{Additions, Document, FileType, with_key};
use crate::model::{
    AttrSpec, Block, Change, Content, JsonReader, Mark, MarkType, Node, NodeType, Path, Place,
    Target,
};

pub(super) struct Batch<'a> {
    pub document: &'a Document,
    pub additions: Additions<'a>,
    /// The number of the edit that is being resolved, from 1.
    edit: usize,
    operations: Vec<Operation>,
    moved: Vec<Path>,
    /// The tables that gain a row or change their columns, each with its edit's number.
    reshaped: Vec<(Path, Axis, usize)>,
    front_matter: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Axis {
    Rows,
    Columns,
}

pub(super) fn change_for(document: &Document, edits: &[Edit]) -> Result<Change, Refusal> {
    let (mut additions, mut defines_links) = (document.additions(), Vec::new());
    for (number, edit) in (1..).zip(edits) {
        let declared = if let Some(Addition::Markdown(text)) = edit.op.addition() {
            additions.declare(text)
        } else {
            Ok(false)
        };
        defines_links.push(declared.map_err(|error| Refusal::of(number, error))?);
    }
    let mut batch = Batch {
        document,
        additions,
        edit: 0,
        operations: Vec::new(),
        moved: Vec::new(),
        reshaped: Vec::new(),
        front_matter: None,
    };
    for (edit, defines_links) in edits.iter().zip(defines_links) {
        batch.edit += 1;
        batch.resolve(edit, defines_links).map_err(|cause| Refusal::of(batch.edit, cause))?;
    }
    let Batch { additions, operations, moved, front_matter, .. } = batch;
    let front_matter =
        front_matter.filter(|new| Some(&**new) != document.tree().front_matter()).map(Some);
    Ok(Change {
        splices: rebuild::splices(document, operations)?,
        definitions: additions.definitions,
        moved,
        front_matter,
        text: None,
    })
}

impl Batch<'_> {
    fn push(&mut self, path: Path, action: Action) -> &mut Operation {
        self.operations.push_mut(Operation { edit: self.edit, path, action, section_level: 0 })
    }

    pub(super) fn splice(
        &mut self,
        (parent, range): Children,
        blocks: Vec<Block>,
    ) -> &mut Operation {
        self.push(parent, Action::Splice { range, blocks })
    }

    /// A new row is cut to the columns as they were read, so one batch cannot change both.
    pub(super) fn reshape(&mut self, table: &Path, axis: Axis) -> Result<(), Cause> {
        if let Some((.., edit)) =
            self.reshaped.iter().find(|(path, other, _)| path == table && *other != axis)
        {
            return Err(Cause::Overlaps(*edit));
        }
        self.reshaped.push((table.clone(), axis, self.edit));
        Ok(())
    }

    fn resolve(&mut self, edit: &Edit, defines_links: bool) -> Result<(), Cause> {
        let document = self.document;
        if let Some((_, problem)) = edit.never_applies(document.schema()) {
            return Err(Cause::NeverApplies(
                [Some(problem.message), problem.help]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join("; "),
            ));
        }
        let place = || aim::place(document, &edit.target);
        let blocks = || place().map(footnotes::without_borrowed);
        match &edit.op {
            Op::Append(addition) | Op::Insert(addition) | Op::Replace(addition) => {
                return self.add(edit, addition, defines_links);
            }
            Op::Delete => drop(self.splice(aim::around(blocks()?), Vec::new())),
            Op::Move { to } => return self.shift(aim::around(blocks()?), to),
            Op::Merge => return self.merge(aim::around(place()?)),
            Op::ReplaceText { find, with } => {
                let found = aim::text(&place()?, find)?;
                self.push(found.path, Action::Text { range: found.range, with: with.clone() });
            }
            Op::Format { find, mark, value } => {
                let (found, mark) = (aim::text(&place()?, find)?, MarkType::named(mark));
                let old =
                    found.inline.run_at(found.range.start).and_then(|run| run.marks.get(mark));
                let action = Action::Format {
                    range: found.range,
                    mark: self.mark(mark, value, old)?,
                    is_added: *value != false,
                };
                self.push(found.path, action);
            }
            Op::Split(find) => {
                let found = aim::text(&place()?, find)?;
                if found.range.start == 0 {
                    return Err(Cause::SplitAtStart);
                }
                let typed = document.spelling_from(found.inline, found.range.start);
                self.push(found.path, Action::Split { at: found.range.start, typed });
            }
            Op::SetAttribute { name, value } => return self.set_attribute(place()?, name, value),
            Op::SetMetadata { .. } if document.file_type() != FileType::Markdown => {
                return Err(Cause::NoFrontMatter);
            }
            Op::SetMetadata { name, value } => {
                let old = self.front_matter.as_deref().or(document.tree().front_matter());
                if old.is_some() || !value.is_null() {
                    self.front_matter = Some(with_key(old, name, value)?);
                }
            }
            Op::SetCell { row, column, content } => {
                return self.set_cell(&place()?, *row, *column, content);
            }
            Op::InsertRow { row, cells } => return self.insert_row(&place()?, *row, cells),
            Op::InsertColumn { column, cells } => {
                return self.insert_column(&place()?, *column, cells);
            }
            Op::DeleteColumn { column } => return self.delete_column(&place()?, *column),
        }
        Ok(())
    }

    /// The blocks of an addition, each held against the schema.
    pub(super) fn blocks(&self, addition: &Addition) -> Result<Vec<Block>, Cause> {
        let (document, schema) = (self.document, self.document.schema());
        let blocks = match addition {
            Addition::Markdown(text) if !document.may_break_its_schema() => {
                return Ok(self.additions.blocks(text)?);
            }
            Addition::Markdown(text) => {
                self.additions.blocks(text)?.iter().map(|block| self.completed(block)).collect()
            }
            Addition::Nodes(nodes) => {
                let reader = JsonReader { schema, keeps_places: false };
                let block = |node| {
                    reader.block(node).map(|node| text::tidied_tree(&node, document.file_type()))
                };
                nodes.iter().map(|node| block(&node.0)).collect::<Result<Vec<_>, _>>()?
            }
        };
        blocks.iter().try_for_each(|block| schema.check_addition(block))?;
        Ok(blocks)
    }

    /// A block from Markdown with the schema's defaults, as a format that stores them will read it back.
    pub(super) fn completed(&self, block: &Block) -> Block {
        match self.document.file_type() {
            FileType::Markdown | FileType::Text => block.clone(),
            FileType::Json | FileType::Yjs => Arc::new(self.document.schema().complete(block)),
        }
    }

    fn add(&mut self, edit: &Edit, addition: &Addition, defines_links: bool) -> Result<(), Cause> {
        let (document, blocks) = (self.document, self.blocks(addition)?);
        if blocks.is_empty() && !defines_links && !matches!(edit.op, Op::Replace(_)) {
            return Err(Cause::NothingToAdd);
        }
        let (mut section_level, root) = (0, document.tree());
        let children = if let Op::Insert(_) = edit.op {
            aim::before(document, &edit.target)?
        } else {
            let place = footnotes::without_borrowed(aim::place(document, &edit.target)?);
            section_level =
                place.heading.and_then(|heading| root.children()[heading].level()).unwrap_or(0);
            let keeps_its_shell = place.path.is_empty()
                || place.node.kind.is_cell() && !blocks.iter().any(|block| block.kind.is_cell());
            match edit.op {
                Op::Append(_) => aim::end_of(place)?,
                _ if keeps_its_shell => (place.path, place.range),
                _ => aim::around(place),
            }
        };
        // A list added to a list gives it more items.
        let joins = root.at(&children.0).is_some_and(|parent| parent.kind.is_list())
            && blocks.iter().all(|block| block.kind.is_list());
        let blocks = if joins {
            blocks.iter().flat_map(|list| list.children()).cloned().collect()
        } else {
            blocks
        };
        self.splice(children, blocks).section_level = section_level;
        Ok(())
    }

    fn shift(&mut self, (parent, range): Children, to: &[usize]) -> Result<(), Cause> {
        let gap = aim::before(self.document, &Target { path: to.to_vec(), ..Target::default() })?;
        let step = to.get(parent.len()).filter(|_| to.starts_with(&parent));
        if step.is_some_and(|step| {
            range.contains(step) && (*step > range.start || to.len() > parent.len() + 1)
        }) {
            return Err(Cause::IntoItself);
        }
        if gap.0 == parent && [range.start, range.end].contains(&gap.1.start) {
            return Ok(());
        }
        let blocks = self.document.tree().at(&parent).map_or(&[][..], Node::children)
            [range.clone()]
        .to_vec();
        // A few blocks that are passed over may as well be taken for the ones that moved.
        let passed = if gap.1.start < range.start {
            gap.1.start..range.start
        } else {
            range.end..gap.1.start
        };
        let passed = if gap.0 == parent && passed.len() <= range.len() { passed } else { 0..0 };
        self.moved
            .extend(range.clone().chain(passed).map(|index| [&parent[..], &[index]].concat()));
        self.splice((parent, range), Vec::new());
        self.splice(gap, blocks);
        Ok(())
    }

    fn merge(&mut self, (parent, range): Children) -> Result<(), Cause> {
        let siblings = self.document.tree().at(&parent).map_or(&[][..], Node::children);
        let Some([first, second]) =
            range.start.checked_sub(1).and_then(|start| siblings.get(start..range.end))
        else {
            return Err(Cause::NothingBefore);
        };
        let content = match (first.inline(), second.inline()) {
            (Some(a), Some(b)) => {
                let mut joined = text::joined(a, b, first.kind);
                let typed =
                    self.document.spelling_from(a, 0).zip(self.document.spelling_from(b, 0));
                joined.map.typed = typed.map(|(a, b)| format!("{a} {b}").into());
                Content::Inline(joined)
            }
            _ if first.is_container()
                && (first.kind == second.kind || first.kind.is_list() && second.kind.is_list()) =>
            {
                self.moved.extend(
                    (0..second.children().len())
                        .map(|index| [&parent[..], &[range.start, index]].concat()),
                );
                Content::Blocks([first.children(), second.children()].concat())
            }
            _ => return Err(Cause::CannotMerge(first.kind, second.kind)),
        };
        let merged = first.with_content(content);
        self.document.schema().check_node(&merged)?;
        self.splice((parent, range.start - 1..range.end), vec![Arc::new(merged)]);
        Ok(())
    }

    /// A lone value is the first attribute, and the others stay as the `old` mark has them.
    fn mark(&self, kind: MarkType, value: &Value, old: Option<&Mark>) -> Result<Mark, Cause> {
        let specs = self.document.schema().mark_attributes(kind);
        let given: Vec<(&str, Value)> = match (value, specs.first()) {
            (Value::Bool(_), _) => Vec::new(),
            (Value::Object(attrs), _) => {
                attrs.iter().map(|(name, value)| (&**name, value.clone())).collect()
            }
            (value, Some(first)) => {
                let kept = old.into_iter().flat_map(|old| old.attrs.iter());
                kept.chain([(first.name, value)])
                    .map(|(name, value)| (name, value.clone()))
                    .collect()
            }
            (_, None) => return Err(Cause::MarkValue(kind)),
        };
        given
            .iter()
            .try_for_each(|(name, _)| AttrSpec::find(specs, kind.name(), name).map(drop))?;
        Ok(Mark { kind, attrs: AttrSpec::complete(specs, given.into_iter()) })
    }

    fn set_attribute(&mut self, place: Place<'_>, name: &str, value: &Value) -> Result<(), Cause> {
        let (kind, is_markdown) =
            (place.node.kind, self.document.file_type() == FileType::Markdown);
        let name = AttrSpec::find(self.document.schema().attributes(kind), kind.name(), name)?.name;
        let allowed = match (kind, name) {
            (NodeType::Heading, "level")
                if !value.as_u64().is_some_and(|level| (1..=6).contains(&level)) =>
            {
                "a number from 1 to 6"
            }
            (_, "align")
                if !value.is_null()
                    && !["left", "center", "right"].iter().any(|side| value == side) =>
            {
                "left, center, right or null"
            }
            _ => "",
        };
        if is_markdown && !allowed.is_empty() {
            return Err(Cause::AttributeValue(name, allowed));
        }
        let paths = match &place.path[..] {
            // In Markdown a column has one alignment.
            [table @ .., _, column] if is_markdown && kind.is_cell() => {
                let rows = self.document.tree().at(table).map_or(0, |table| table.children().len());
                (0..rows).map(|row| [table, &[row, *column]].concat()).collect()
            }
            _ => vec![place.path],
        };
        for path in paths {
            self.push(path, Action::Attribute { name, value: value.clone() });
        }
        Ok(())
    }
}
