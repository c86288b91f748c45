//! Reading targets, which requirements and edits share, and holding them against a schema.

use crate::input::{Field, Table};
use crate::model::{HeadingMatcher, NodeQuery, NodeType, Schema, Target};

/// What a target can turn out to be in any document of a schema.
pub struct Aim {
    /// A section counts as the root's type.
    pub types: Vec<NodeType>,
    pub is_section: bool,
}

impl Aim {
    pub fn of(target: &Target, schema: &Schema) -> Self {
        let types = match &target.node {
            Some(query) => schema.block_types().filter(|kind| kind.name() == query.kind).collect(),
            None => target.path.iter().fold(vec![schema.top()], |parents, _| {
                let held =
                    |kind: &NodeType| parents.iter().any(|&p| schema.children_of(p).contains(kind));
                schema.block_types().filter(held).collect()
            }),
        };
        let is_section =
            !target.section.is_empty() && target.path.is_empty() && target.node.is_none();
        Self { types, is_section }
    }

    pub fn attribute_names(&self, schema: &Schema) -> std::collections::BTreeSet<&'static str> {
        self.types.iter().flat_map(|&kind| schema.attributes(kind)).map(|spec| spec.name).collect()
    }
}

/// Reads `section`, `path` and `node`. With a schema, a node type that it lacks is a mistake.
pub fn read_target(table: &mut Table<'_>, schema: Option<&Schema>) -> Option<Target> {
    let (section, path, node) = (table.get("section"), table.get("path"), table.get("node"));
    let section = section.map_or(Some(Vec::new()), |field| field.one_or_more(read_heading));
    let query = node.map_or(Some(None), |field| read_query(field, schema).map(Some));
    let indexes = path.map_or(Some(Vec::new()), |field| field.list(Field::count));
    if let (Some(_), Some(node)) = (path, node) {
        return node.reject("both `path` and `node` are given", "aim with one of them");
    }
    Some(Target { section: section?, path: indexes?, node: query? })
}

fn read_query(field: Field<'_>, schema: Option<&Schema>) -> Option<NodeQuery> {
    field.table(|table| {
        table.allow_nulls();
        let containing = table.get("containing").and_then(Field::filled).map(str::to_owned);
        let kind = table.need("type")?;
        if let Some(schema) = schema {
            read_block_type(kind, schema)?;
        }
        Some(NodeQuery { kind: kind.string()?, containing })
    })
}

/// A title, or `{ pattern = "…" }`.
pub fn read_heading(field: Field<'_>) -> Option<HeadingMatcher> {
    if field.is_table() {
        return field.table(|table| read_pattern(table.need("pattern")?, HeadingMatcher::pattern));
    }
    match field.filled()? {
        title if title.trim().is_empty() => {
            field.reject("the heading is blank", "give it some text")
        }
        title => Some(HeadingMatcher::title(title)),
    }
}

/// A pattern's text. The bound on a compiled one comes too late, as each `\w` takes kilobytes before.
pub fn read_pattern_text<'a>(field: Field<'_>, pattern: &'a str) -> Option<&'a str> {
    const MOST_KIB: usize = 32;
    if pattern.len() > MOST_KIB << 10 {
        let message = format!("the pattern is longer than the limit of {MOST_KIB} KiB");
        return field.reject(message, "split it among several requirements");
    }
    Some(pattern)
}

pub fn read_pattern<T>(
    field: Field<'_>,
    compile: impl Fn(&str) -> Result<T, regex::Error>,
) -> Option<T> {
    compile(read_pattern_text(field, field.text()?)?).map_or_else(
        |error| {
            // The earlier lines repeat the pattern, which is underlined anyway.
            let text = error.to_string();
            let cause = text.lines().last().unwrap_or_default().trim_start_matches("error: ");
            field.reject(
                format!("invalid pattern: {cause}"),
                "see https://docs.rs/regex for the syntax",
            )
        },
        Some,
    )
}

pub fn read_block_type(field: Field<'_>, schema: &Schema) -> Option<NodeType> {
    let name = field.text()?;
    match schema.node_types().find(|kind| kind.name() == name) {
        Some(kind) if schema.block_types().any(|block| block == kind) => Some(kind),
        Some(kind) => field.reject(
            format!("`{kind}` is inline content, not a block"),
            "name the block that holds it, such as `paragraph`",
        ),
        None => field.unknown("node type", schema.block_types().map(NodeType::name)),
    }
}
