//! Requirements on the types of blocks.

use super::read::Setting;
use super::{Findings, Rule};
use crate::input::Table;
use crate::model::{NodeType, Place};
use crate::names::{self, Named, counted};
use crate::protocol::read_block_type;

pub struct HasType(NodeType);

impl HasType {
    pub fn read(table: &mut Table<'_>, setting: &Setting<'_>) -> Option<Self> {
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
            let message = format!("expected `{wanted}` at {:?}, found `{found}`", place.path);
            findings.at_place(place, message).compared(wanted.name(), found.name());
        }
    }
}

pub struct ChildTypes(Vec<NodeType>);

impl ChildTypes {
    pub fn read(table: &mut Table<'_>, setting: &Setting<'_>) -> Option<Self> {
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
                let place_name = place.describe();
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
                findings.at_block(
                    &path,
                    format!("expected {wanted} at {path:?}, found `{}`", child.kind),
                )
            }
        };
        let wanted: Vec<&str> = self.0.iter().map(|kind| kind.name()).collect();
        finding.compared(wanted, found().map(Named::name).collect::<Vec<_>>());
    }
}
