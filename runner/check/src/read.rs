//! Reads a brief, and refuses what no document of the schema could meet.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use docmuster_document::input::{Field, Inputs, Problems, Syntax, Table};
use docmuster_document::model::{HeadingMatcher, Schema, Target};
use docmuster_document::names::named;
use docmuster_document::targeting::{Aim, read_pattern, read_target};

use super::requirement::{Check, Each, Requirement};
use super::{
    Brief, Conditions, Rule, across, content, heading_order, links, metadata, sections, structure,
    text,
};
use crate::Severity;

named! {
    /// What a requirement checks: its `kind` in a brief.
    pub enum Kind {
        /// The target has the listed headings.
        Sections = "sections",
        /// The target has content.
        NotEmpty = "not_empty",
        /// Headings are sorted as versions, dates or text.
        HeadingOrder = "heading_order",
        /// A text block has exactly this text.
        ExactText = "exact_text",
        /// A literal text occurs a number of times.
        TextOccurrences = "text_occurrences",
        /// A regular expression matches a number of times.
        Matches = "matches",
        /// The number of words is within bounds.
        WordCount = "word_count",
        /// A phrase occurs, and always with a mark such as bold.
        Marked = "marked",
        /// The target is a node of this type.
        NodeType = "node_type",
        /// The target's children have these types, in order.
        ChildTypes = "child_types",
        /// The number of nodes of a type is within bounds.
        NodeCount = "node_count",
        /// An attribute of the target has this value.
        AttributeEquals = "attribute_equals",
        /// Check boxes are ticked.
        Checklist = "checklist",
        /// A table has the columns and rows that are asked for.
        Table = "table",
        /// Links lead to files and anchors that exist, and URLs are allowed.
        Links = "links",
        /// The metadata meets a JSON Schema, and has its keys in order.
        Metadata = "metadata",
        /// The file's name fits a template that the metadata fills in.
        FileName = "file_name",
        /// No other document has the same value for a metadata key.
        Unique = "unique",
        /// A metadata key names documents that exist.
        References = "references",
        /// The target is as it was when the mission began.
        Unchanged = "unchanged",
        /// A person has to check it.
        Manual = "manual",
    }
}

impl Kind {
    /// Whether it can aim at a part of a document. Those about the metadata cannot.
    pub fn has_target(self) -> bool {
        !matches!(self, Self::Metadata | Self::FileName | Self::Unique | Self::References)
    }
}

/// What a rule is read against.
pub(crate) struct Setting<'a> {
    pub schema: &'a Schema,
    /// Where the brief's paths start.
    pub folder: &'a Path,
    /// The files that the brief has named so far.
    pub files: Vec<PathBuf>,
    /// Unknown if the target has a mistake in it.
    pub aim: Option<Aim>,
}

impl Brief {
    /// Reads a brief from a JSON, TOML or YAML file, whose path is absolute.
    pub fn load(path: &Path, schema: &Schema, inputs: &Inputs) -> Result<Self, Problems> {
        let reader = inputs.open(path, "brief")?;
        let brief = reader.root("brief").table(|table| {
            table.get("$schema");
            table.need("version").and_then(|version| version.number(1, 1));
            Self::read(table, schema, path.parent().unwrap_or(path))
        });
        let mut brief = reader.finish(brief)?;
        brief.files.push(path.to_owned());
        Ok(brief)
    }

    /// Reads the keys that a brief has both in a file and inline. Its paths start at `folder`.
    pub fn read(table: &mut Table<'_>, schema: &Schema, folder: &Path) -> Option<Self> {
        let objective = table.get("objective").and_then(Field::string);
        let (conditions, sidecar) =
            (Conditions::read(table), table.get("sidecar").and_then(read_sidecar));
        let mut setting = Setting { schema, folder, files: Vec::new(), aim: None };
        let mut ids = HashSet::new();
        let list = table.need("requirements")?;
        let requirements = list
            .some(|field| field.table(|table| read_requirement(table, &mut setting, &mut ids)))?;
        let mut written = table.field().value().to_json();
        written.as_object_mut()?.retain(|key, _| !matches!(&**key, "id" | "version" | "$schema"));
        written["objective"] = objective.clone().into();
        Some(Self { objective, requirements, conditions, sidecar, files: setting.files, written })
    }
}

fn read_sidecar(field: Field<'_>) -> Option<String> {
    match field.filled()? {
        name if name.contains('/') => {
            field.reject("`sidecar` has a folder in it", "name a file beside the document")
        }
        name if Syntax::of(name.as_ref()).is_none() => field.reject(
            "the sidecar's name does not tell its syntax",
            "end it in .yaml, .yml, .toml or .json",
        ),
        name => Some(name.to_owned()),
    }
}

fn read_requirement<'a>(
    table: &mut Table<'a>,
    setting: &mut Setting<'_>,
    ids: &mut HashSet<&'a str>,
) -> Option<Requirement> {
    let id = table.need("id").and_then(|field| match field.filled()? {
        id if ids.insert(id) => Some(id),
        id => field.reject(format!("two requirements have the id `{id}`"), "give each its own id"),
    });
    let kind: Option<Kind> = table.tag("kind");
    let message = table.get("message").and_then(Field::filled).map(Into::into);
    let severity = table.get("severity").and_then(Field::choice).unwrap_or(Severity::Error);
    let conditions = Conditions::read(table);
    let (mut target, mut each, mut if_present) = (Some(Target::default()), None, false);
    if kind.is_none_or(Kind::has_target) {
        (target, if_present) =
            (read_target(table, Some(setting.schema)), table.flag("if_present", false));
        each = table.get("each").and_then(|field| field.table(read_each));
    }
    let is_sure = !table.has_slip_for(&["section", "path", "node", "each"]);
    setting.aim = target.as_ref().filter(|_| is_sure).map(|target| Aim::of(target, setting.schema));
    if let Some(aim) = setting.aim.as_mut().filter(|_| each.is_some()) {
        aim.is_section = aim.types == [setting.schema.top()];
    }
    let check = read_check(kind?, table, setting)?;
    Some(Requirement {
        id: id?.into(),
        message,
        severity,
        conditions,
        if_present,
        each,
        target: target?,
        check,
    })
}

pub(crate) fn read_each(table: &mut Table<'_>) -> Option<Each> {
    let level = table.get("level").and_then(|field| field.number(1, 6));
    let pattern =
        table.get("pattern").and_then(|field| read_pattern(field, HeadingMatcher::pattern));
    Some(Each { level, pattern })
}

fn read_check(kind: Kind, table: &mut Table<'_>, setting: &mut Setting<'_>) -> Option<Check> {
    fn rule(rule: Option<impl Rule + 'static>) -> Option<Check> {
        Some(Check::Rule(Box::new(rule?)))
    }
    match kind {
        Kind::Sections => rule(sections::Sections::read(table)),
        Kind::NotEmpty => rule(Some(content::NotEmpty)),
        Kind::HeadingOrder => rule(heading_order::HeadingOrder::read(table)),
        Kind::ExactText => rule(text::ExactText::read(table, setting)),
        Kind::TextOccurrences => rule(text::Occurrences::read(table)),
        Kind::Matches => rule(text::Matches::read(table)),
        Kind::WordCount => rule(text::WordCount::read(table)),
        Kind::Marked => rule(text::Marked::read(table, setting)),
        Kind::NodeType => rule(structure::HasType::read(table, setting)),
        Kind::ChildTypes => rule(structure::ChildTypes::read(table, setting)),
        Kind::NodeCount => rule(structure::NodeCount::read(table, setting)),
        Kind::AttributeEquals => rule(structure::AttributeEquals::read(table, setting)),
        Kind::Checklist => rule(content::Checklist::read(table)),
        Kind::Table => rule(content::HasTable::read(table)),
        Kind::Links => rule(links::Links::read(table, setting)),
        Kind::Metadata => rule(metadata::MeetsSchema::read(table, setting)),
        Kind::FileName => rule(across::FileName::read(table)),
        Kind::Unique => rule(across::Unique::read(table)),
        Kind::References => rule(across::References::read(table, setting)),
        Kind::Unchanged => Some(Check::Unchanged),
        Kind::Manual => Some(Check::Manual(table.need("description")?.filled()?.to_owned())),
    }
}
