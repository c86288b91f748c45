//! Reads a brief, and refuses what no document of the schema could meet.

use std::collections::HashSet;
use std::path::Path;

use super::{Brief, Check, Requirement, Rule, sections, structure, text};
use crate::input::{Field, Problems, Reader, Table};
use crate::model::Schema;
use crate::names::named;
use crate::protocol::{Aim, read_target};

named! {
    enum Kind {
        ExactText = "exact_text",
        NodeType = "node_type",
        TextOccurrences = "text_occurrences",
        ChildTypes = "child_types",
        Manual = "manual",
        Sections = "sections",
        NotEmpty = "not_empty",
    }
}

/// What a rule is read against.
pub struct Setting<'a> {
    pub schema: &'a Schema,
    /// Unknown if the target has a mistake in it.
    pub aim: Option<Aim>,
}

impl Brief {
    /// Reads a brief from a JSON, TOML or YAML file.
    pub fn load(path: &Path, schema: &Schema) -> Result<Self, Problems> {
        let reader = Reader::open(path, "brief")?;
        let brief = reader.root("brief").table(|table| {
            table.get("$schema");
            table.need("version").and_then(|version| version.number(1, 1));
            Self::read(table, schema)
        });
        reader.finish(brief)
    }

    /// Reads the keys that a brief has both in a file and inline.
    pub fn read(table: &mut Table<'_>, schema: &Schema) -> Option<Self> {
        let objective = table.get("objective").and_then(Field::string);
        let list = table.need("requirements")?;
        let mut ids = HashSet::new();
        let requirements =
            list.some(|field| field.table(|table| read_requirement(table, schema, &mut ids)))?;
        let written =
            serde_json::json!({ "objective": objective, "requirements": list.value().to_json() });
        Some(Self { objective, requirements, written })
    }
}

fn read_requirement<'a>(
    table: &mut Table<'a>,
    schema: &Schema,
    ids: &mut HashSet<&'a str>,
) -> Option<Requirement> {
    let id = table.need("id").and_then(|field| match field.filled()? {
        id if ids.insert(id) => Some(id),
        id => field.reject(format!("two requirements have the id `{id}`"), "give each its own id"),
    });
    let kind = table.tag("kind");
    let target = read_target(table, Some(schema));
    let is_sure = !table.has_slip_for(&["section", "path", "node"]);
    let aim = target.as_ref().filter(|_| is_sure).map(|target| Aim::of(target, schema));
    let setting = Setting { schema, aim };
    let check = match kind? {
        Kind::Manual => Check::Manual(table.need("description")?.filled()?.to_owned()),
        Kind::ExactText => rule(text::ExactText::read(table, &setting)?),
        Kind::TextOccurrences => rule(text::Occurrences::read(table)?),
        Kind::NotEmpty => rule(text::NotEmpty),
        Kind::NodeType => rule(structure::HasType::read(table, &setting)?),
        Kind::ChildTypes => rule(structure::ChildTypes::read(table, &setting)?),
        Kind::Sections => rule(sections::Sections::read(table)?),
    };
    Some(Requirement { id: id?.into(), target: target?, check })
}

fn rule(rule: impl Rule + 'static) -> Check {
    Check::Rule(Box::new(rule))
}
