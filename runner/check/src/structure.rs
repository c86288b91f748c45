//! Requirements on the types and attributes of nodes.

use docmuster_document::input::Table;
use docmuster_document::model::{NodeType, Place, differences};
use docmuster_document::names;
use docmuster_document::names::counted;
use docmuster_document::targeting::read_block_type;
use serde_json::Value;

use super::bounds::Bounds;
use super::read::Setting;
use super::{Findings, Rule};

pub(crate) struct HasType(NodeType);

impl HasType {
    pub(crate) fn read(table: &mut Table<'_>, setting: &Setting<'_>) -> Option<Self> {
        let field = table.need("type")?;
        let kind = read_block_type(field, setting.schema)?;
        let help = match &setting.aim {
            Some(aim) if aim.is_section => {
                "a section has no type; add a `path` into it, such as [0]".to_owned()
            }
            Some(aim) if !aim.types.contains(&kind) => {
                format!("it can be {}", names::list(&aim.types))
            }
            _ => return Some(Self(kind)),
        };
        field.reject(format!("the target can never be a `{kind}`"), help)
    }
}

impl Rule for HasType {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let (wanted, found) = (self.0, place.node.kind);
        if wanted != found {
            let message = format!("expected `{wanted}`, found `{found}`");
            findings.at_place(place, message).compared(wanted.name(), found.name());
        }
    }
}

pub(crate) struct ChildTypes(Vec<NodeType>);

impl ChildTypes {
    pub(crate) fn read(table: &mut Table<'_>, setting: &Setting<'_>) -> Option<Self> {
        let field = table.need("types")?;
        let kinds = field.list(|item| read_block_type(item, setting.schema))?;
        let parents = setting.aim.as_ref().map_or(&[][..], |aim| &aim.types);
        let fit = |&parent: &NodeType| setting.schema.check_children(parent, kinds.iter().copied());
        let help = match parents {
            _ if parents.is_empty() || parents.iter().any(|parent| fit(parent).is_ok()) => {
                return Some(Self(kinds));
            }
            [only] => fit(only).err()?.to_string(),
            _ => "no block that the path can end at holds these".to_owned(),
        };
        field.reject(format!("the target's children can never be {}", names::list(&kinds)), help)
    }
}

impl Rule for ChildTypes {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let found = || place.children().iter().map(|child| child.kind);
        let same = found().zip(&self.0).take_while(|(found, wanted)| found == *wanted).count();
        let (count, wanted_count) = (counted(place.range.len(), "block"), self.0.len());
        let finding = match (self.0.get(same), place.children().get(same)) {
            (None, None) => return,
            (Some(wanted), None) => {
                let place_name = place.name();
                findings.at_place(
                    place,
                    format!(
                        "{place_name} has {count}, expected {wanted_count}: `{wanted}` is missing"
                    ),
                )
            }
            (wanted, Some(child)) => {
                let wanted = wanted.map_or("no more blocks".to_owned(), |kind| format!("`{kind}`"));
                let path = place.child_path(place.range.start + same);
                findings.at_block(&path, format!("expected {wanted}, found `{}`", child.kind))
            }
        };
        let wanted: Vec<&str> = self.0.iter().map(|kind| kind.name()).collect();
        let actual: Vec<&str> = found().map(NodeType::name).collect();
        // Only the first wrong block is reported, and a baseline must not let it hide new ones.
        let hunks = differences(&actual, &wanted).into_iter();
        finding
            .known_as(format!("wrong blocks in {}", place.name()))
            .weighing(hunks.map(|hunk| hunk.old.len().max(hunk.new.len())).sum())
            .compared(wanted, actual);
    }
}

pub(crate) struct NodeCount {
    kind: NodeType,
    bounds: Bounds,
}

impl NodeCount {
    pub(crate) fn read(table: &mut Table<'_>, setting: &Setting<'_>) -> Option<Self> {
        let (field, bounds) = (table.need("type"), Bounds::read(table, None));
        let countable = || {
            setting
                .schema
                .node_types()
                .filter(|&kind| kind != setting.schema.top() && kind != NodeType::Text)
        };
        let name = field?.text()?;
        let kind = countable()
            .find(|kind| kind.name() == name)
            .or_else(|| field?.unknown("node type", countable().map(NodeType::name)));
        Some(Self { kind: kind?, bounds: bounds? })
    }
}

impl Rule for NodeCount {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let (mut count, mut first_surplus) = (0, None);
        place.walk(|path, node| {
            let own = (node.kind == self.kind && !std::ptr::eq(node, place.node))
                .then(|| node.span.map(|span| span.range()));
            let objects = node.inline().into_iter().flat_map(|inline| {
                let wanted = inline
                    .pieces()
                    .filter(|piece| piece.object.is_some_and(|object| object.kind == self.kind));
                wanted.map(|piece| inline.map.locate_range(piece.range()))
            });
            for bytes in own.into_iter().chain(objects) {
                count += 1;
                if count > self.bounds.max {
                    first_surplus.get_or_insert_with(|| (path.to_vec(), bytes));
                }
            }
        });
        let Err(missed) = self.bounds.check(count) else { return };
        let message =
            format!("{} has {count} of `{}`, expected {}", place.name(), self.kind, missed.wanted);
        let finding = match first_surplus {
            Some((path, bytes)) => findings.at_bytes(&path, bytes, message),
            None => findings.at_place(place, message),
        };
        finding.missed(&format!("of `{}` in {}", self.kind, place.name()), &missed);
    }
}

pub(crate) struct AttributeEquals {
    name: String,
    value: Value,
}

impl AttributeEquals {
    pub(crate) fn read(table: &mut Table<'_>, setting: &Setting<'_>) -> Option<Self> {
        let (attribute, value) = (table.need("attribute"), table.need("value"));
        let (attribute, name) = (attribute?, attribute?.text()?);
        let known = setting.aim.as_ref()?.attribute_names(setting.schema);
        if setting.aim.as_ref().is_some_and(|aim| aim.is_section) {
            return attribute
                .reject("a section has no attributes", "add a `path` or a `node` within it");
        }
        if !known.contains(name) {
            return attribute.reject(
                format!("the target has no attribute `{name}`"),
                names::suggest(name, known),
            );
        }

        Some(Self { name: name.to_owned(), value: value?.value().to_json() })
    }
}

impl Rule for AttributeEquals {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let (name, wanted, found) =
            (&self.name, &self.value, place.node.attrs.get(&self.name).unwrap_or(&Value::Null));
        if found != wanted {
            let message = format!("{} has `{name}` {found}, expected {wanted}", place.name());
            findings.at_place(place, message).compared(wanted.clone(), found.clone());
        }
    }
}
